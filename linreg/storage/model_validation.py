"""Consistency checks on a loaded model. A model that passes all of them can predict."""

from collections.abc import Mapping, Sized

import numpy as np

from linreg.core import limits
from linreg.core.column_kinds import ColumnKind
from linreg.core.messages import Message
from linreg.design.encoder import Encoder
from linreg.design.learning import list_numeric_bases
from linreg.design.transforms.base import ResolvedColumns, ScalarTransform
from linreg.model.effects import build_case_frame, build_typical_case
from linreg.model.model import Model
from linreg.model.prediction.cases import format_input_value
from linreg.parsing.dates import is_date_pattern
from linreg.solvers.registry import SOLVERS
from linreg.storage.errors import InconsistentModelError
from linreg.storage.formats.format_2.model import ModelSchema

_MAX_MAGNITUDE = 1e150


def validate_model_schema(schema: ModelSchema, encoder: Encoder) -> None:
    """Check that the fields of a saved model are consistent, before any array is built from them.

    Args:
        schema: The saved model.
        encoder: The encoder that was deserialized from `schema`.

    Raises:
        ValueError: If a check fails.
        LinregError: If the number of levels or columns exceeds its limit.
    """
    _validate_encoder(encoder)
    _validate_ranges(schema.training.ranges, encoder)
    _validate_shapes(schema, encoder)
    training = schema.training
    _require_condition(
        (1 if encoder.spec.penalty else len(schema.kept)) < training.rows_used <= training.rows_total,
        Message("its counts of rows are impossible"),
    )
    _require_condition(
        len(training.gap_rows) <= training.gap_count, Message("its count of missing values is impossible")
    )
    _require_condition(schema.outcome.solver in SOLVERS, Message("its solver is unknown"))
    for column_format in training.formats.values():
        pattern = column_format.date_pattern
        _require_condition(not pattern or is_date_pattern(pattern), Message("a date pattern cannot be used"))


@np.errstate(all="raise", under="ignore")
def validate_model_numerics(model: Model) -> None:
    """Evaluate the model once, to detect values such as a singular matrix or an out-of-range date.

    Args:
        model: A model whose schema passed `validate_model_schema`.

    Raises:
        ValueError: If a value is unusable.
        ArithmeticError: If the evaluation overflows or is undefined.
    """
    for name, bounds in model.training.ranges.items():
        _require_condition(
            np.isfinite(np.diff(bounds)) and all(format_input_value(model, name, bound) for bound in bounds),
            Message("a range is out of bounds"),
        )
    _validate_magnitudes(model)
    _require_condition(np.isfinite(model.gram_root).all(), Message("a stored matrix is singular"))
    _require_condition(
        all(sd == 0 or sd > 1e-300 for sd in model.training.standard_deviations),
        Message("a standard deviation is out of bounds"),
    )
    model.metrics()
    model.coefficients()
    model.standardised()
    model.predict(build_case_frame(model, [build_typical_case(model)]))


def _validate_magnitudes(model: Model) -> None:
    """A fit refuses any power whose square would overflow, so no fitted model has one."""
    _require_condition(
        np.abs(model.estimates.whitener).max() < _MAX_MAGNITUDE, Message("a stored matrix is singular")
    )
    for index in range(len(model.encoder.columns)):
        for (transform, _), centre, exponent in model.encoder.get_working_factors(index):
            values = [centre or 0.0]
            if isinstance(transform, ScalarTransform):
                values += transform.apply(np.array(model.training.ranges[transform.column])).tolist()
            is_bounded = max(map(abs, values)) < _MAX_MAGNITUDE ** (1 / exponent)
            _require_condition(is_bounded, Message("a range is out of bounds"))


def _validate_encoder(encoder: Encoder) -> None:
    spec = encoder.spec
    categories = {name: transform for transform in spec.transforms for name in transform.category_columns}
    kinds: dict[str, ColumnKind] = {
        name: "date" if name in encoder.date_columns else "number" for name in spec.inputs
    }
    columns = ResolvedColumns({name: name for name in spec.inputs}, kinds, categories)
    _require_condition(spec.target not in spec.inputs, Message("the target is an input"))
    _require_condition(encoder.date_columns <= set(spec.inputs), Message("the dates do not match"))
    _require_condition(
        all(transform.resolve_columns(columns) == transform for transform in spec.transforms),
        Message("an input is a number and a category"),
    )
    _require_condition(
        set(encoder.states) == set(spec.transforms) and all(encoder.levels.values()),
        Message("the levels do not match"),
    )
    _require_condition(
        set(encoder.centres) == set(list_numeric_bases(spec, encoder.states)),
        Message("the centres do not match"),
    )
    for levels in encoder.levels.values():
        limits.LEVELS.enforce(len(levels))
        _require_condition(len(set(levels)) == len(levels), Message("a level is repeated"))


def _validate_ranges(ranges: Mapping[str, tuple[float, float]], encoder: Encoder) -> None:
    _require_condition(
        set(ranges) == set(encoder.row_selector.numeric_columns), Message("the ranges do not match")
    )
    _require_condition(
        all(minimum <= maximum for minimum, maximum in ranges.values()), Message("a range is reversed")
    )
    _require_condition(
        all(not domain.excludes(ranges[name][0]) for name, domain in encoder.spec.domains.items()),
        Message("a range is outside its transform's domain"),
    )


def _validate_shapes(schema: ModelSchema, encoder: Encoder) -> None:
    indices, training, estimates = schema.kept, schema.training, schema.estimates
    column_count = len(encoder.columns)
    _require_condition(len(indices) > encoder.spec.intercept, Message("it has no coefficients"))
    is_ordered = list(indices) == sorted(set(indices)) and (indices[0] == 0) == encoder.spec.intercept
    _require_condition(
        is_ordered and max(indices + schema.left_out) < column_count,
        Message("its columns do not match its terms"),
    )
    matrices = [estimates.original_whitener, estimates.whitener]
    matrices += [] if estimates.robust_root is None else [estimates.robust_root]
    vectors: list[Sized] = [estimates.original, estimates.working, training.working_means, training.sds]
    vectors += [*matrices, *(row for matrix in matrices for row in matrix)]
    _require_condition(
        all(len(vector) == len(indices) for vector in vectors), Message("a list has the wrong length")
    )
    if variance := schema.uncertainty.variance:
        _require_condition(
            len(variance.knots) == len(variance.log_scales), Message("a list has the wrong length")
        )
        _require_condition(
            all(list(values) == sorted(values) for values in (variance.knots, variance.quantiles)),
            Message("a range is reversed"),
        )
    _require_condition(len(schema.redundant) < column_count, Message("too many columns are left out"))
    _require_condition(
        all(len(redundancy.relation) == column_count for redundancy in schema.redundant),
        Message("a list has the wrong length"),
    )


def _require_condition(condition: object, reason: Message) -> None:
    if not condition:
        raise InconsistentModelError(reason)

"""The effects of a model's inputs, computed as differences between complete cases.

Unlike a single coefficient, such a difference is also valid for logs, powers and interactions.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from linreg.core.arrays import FloatArray
from linreg.design.input_values import InputValues
from linreg.design.transforms.base import ScalarTransform, Transform
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.spline import Spline
from linreg.model.distributions import compute_t_quantile
from linreg.model.factors import compute_outputs, multiply_factors
from linreg.model.parameters import ModelParameters, RedundantColumn
from linreg.model.prediction.cases import to_timestamp

# A number or a level name for each input. Dates are in days since the epoch.
type Case = Mapping[str, float | str]

# The sentence on each input needs it.
_typical_cases: WeakKeyDictionary[ModelParameters, Case] = WeakKeyDictionary()


@dataclass(frozen=True)
class Difference:
    """A difference on the fitted scale. The bounds are NaN if the model has no standard errors."""

    estimate: float
    low: float
    high: float

    @property
    def is_consistent_with_zero(self) -> bool:
        """Whether the confidence interval contains zero."""
        return self.low <= 0 <= self.high


def compute_typical_outputs(model: ModelParameters, root: Transform) -> FloatArray | None:
    """Return a low, a central and a high value of the one-column transform `root`, if `model` records them.

    They are its mean ∓ SD, or the equivalent quantiles from the knots of its spline.
    """
    inputs = root.input_columns
    for index, column in enumerate(model.columns):
        if column.basis and column.input_columns == inputs and column.basis.transform == root:
            mean = model.encoder.get_offset(model.kept_indices[index]) + model.training.working_means[index]
            values: FloatArray = mean + model.training.standard_deviations[index] * np.arange(-1, 2)
            return values
    for transform, knots in model.encoder.states.items():
        if isinstance(transform, Spline) and transform.root == root:
            return np.quantile(np.array(knots, float), [0.16, 0.5, 0.84])
    return None


def compute_typical_values(model: ModelParameters, name: str) -> tuple[float, float, float]:
    """Return a low, a central and a high value of the numeric input `name`, within its range in `model`."""
    minimum, maximum = model.training.ranges[name]
    roots = [transform.root for transform in model.spec.transforms if transform.input_columns == (name,)]
    for root in sorted(roots, key=lambda root: not isinstance(root, Identity)):
        if isinstance(root, ScalarTransform) and (values := compute_typical_outputs(model, root)) is not None:
            low, middle, high = np.clip(root.invert(values), minimum, maximum).tolist()
            return low, middle, high
    # Half of the maximum replaces 0, which cannot be the denominator of a ratio.
    middle = model.encoder.fill_values.get(name, (minimum + maximum) / 2) or maximum / 2 or minimum / 2
    return (minimum + middle) / 2, middle, (middle + maximum) / 2


def round_input_value(model: ModelParameters, name: str, value: float) -> float:
    """Round `value` to about 1% of the range of the input `name` in `model`.

    The result is an integer for a date, and if both limits of the range are integers.
    """
    minimum, maximum = model.training.ranges[name]
    if minimum == maximum:
        return minimum
    decimals = 1 - math.floor(math.log10(maximum - minimum))
    if minimum > 0:
        decimals = max(decimals, 1 - math.floor(math.log10(value)))
    has_integer_range = minimum.is_integer() and maximum.is_integer() and maximum - minimum >= 1
    if has_integer_range or name in model.encoder.date_columns:
        decimals = min(decimals, 0)
    return min(max(round(value, decimals), minimum), maximum)


def build_typical_case(model: ModelParameters) -> dict[str, float | str]:
    """Return a case with each input of `model` at its rounded mean, or at its most frequent level."""
    if model not in _typical_cases:
        _typical_cases[model] = _compute_typical_case(model)
    return dict(_typical_cases[model])


def _compute_typical_case(model: ModelParameters) -> Case:
    case: dict[str, float | str] = {}
    for name in model.spec.inputs:
        if levels := model.encoder.levels.get(name):
            frequencies = np.zeros(len(levels))
            for column, mean in zip(model.columns, model.training.working_means, strict=True):
                if column.level_index is not None and column.input_columns == (name,):
                    frequencies[column.level_index] = mean
            frequencies[0] += 1 - frequencies.sum()
            case[name] = levels[int(frequencies.argmax())]
        else:
            case[name] = round_input_value(model, name, compute_typical_values(model, name)[1])
    return case


def encode_case_list(model: ModelParameters, cases: Sequence[Case]) -> FloatArray:
    """Return a matrix with a row for each working column of `model`, and a column for each of `cases`."""
    return model.encoder.encode_cases(_to_input_values(model, cases))


def _to_input_values(model: ModelParameters, cases: Sequence[Case]) -> InputValues:
    levels = model.encoder.levels
    numbers, codes = {}, {}
    for name in model.spec.inputs:
        values = [case[name] for case in cases]
        if name in levels:  # a ratio or a difference may vary a category as a number, which is then no level
            indices = [levels[name].index(value) if isinstance(value, str) else -1 for value in values]
            codes[name] = np.array(indices, np.int64)
            values = [math.nan if isinstance(value, str) else value for value in values]
        if name in model.spec.numeric_inputs:
            numbers[name] = np.array(values, float)
    return InputValues(len(cases), numbers, codes)


def compute_contrasts(
    model: ModelParameters,
    case: Case,
    transforms: Collection[Transform],
    changes: Sequence[tuple[Case, Case]],
) -> FloatArray:
    """Return the change in every working column, with a matrix column for each of `changes`.

    Args:
        model: The fitted model.
        case: A value for every input.
        transforms: The transforms that see the changes. The others see `case`, so that one part of a date can
            vary alone.
        changes: Pairs of replacements for values in `case`: the first and the second case of a difference.
    """
    encoder, varied = model.encoder, set(transforms)
    indices = [index for index, column in enumerate(encoder.columns) if varied & set(column.transforms)]
    fixed = {transform for index in indices for transform in encoder.columns[index].transforms} - varied
    changed_cases = [{**case, **change} for pair in changes for change in pair]
    outputs = {
        **compute_outputs(encoder, _to_input_values(model, [case]), fixed),
        **compute_outputs(encoder, _to_input_values(model, changed_cases), varied),
    }
    contrasts = np.zeros((len(encoder.columns), len(changes)))
    for index in indices:
        values = multiply_factors(encoder, index, outputs)
        contrasts[index] = values[1::2] - values[::2]
    return contrasts


def compute_differences(
    model: ModelParameters, contrasts: FloatArray, level: float
) -> list[Difference | None]:
    """Return the change in the fitted value of `model` for each column of the result of `compute_contrasts`.

    Intervals are at `level`. An item is None if redundant columns make that difference inestimable.
    """
    is_inestimable = np.isnan(contrasts).any(axis=0)
    for column in _find_confounded_columns(model):
        tolerance = 1e-6 * (np.abs(column.relation) @ np.abs(contrasts))
        is_inestimable |= np.abs(column.relation @ contrasts) > tolerance
    differences = estimate_contrasts(model, contrasts[model.kept_indices], level)
    return [
        None if is_skipped else item for item, is_skipped in zip(differences, is_inestimable, strict=True)
    ]


def estimate_contrasts(model: ModelParameters, contrasts: FloatArray, level: float) -> list[Difference]:
    """Apply `model` to each column of `contrasts`, which has a row for each kept working column.

    Intervals are at the confidence `level`.
    """
    estimates = model.estimates.working @ contrasts
    if model.outcome.is_exact_fit or model.spec.penalty:
        estimates[np.abs(estimates) < 1e-13 * model.training.target_sd] = 0
    margins = np.full(len(estimates), np.nan)
    if model.has_inference:
        roots = model.compute_covariance_root(contrasts.T @ model.estimates.whitener)
        margins = compute_t_quantile(level, model.inference_degrees_of_freedom) * np.linalg.norm(
            roots, axis=1
        )
        is_confounded = [column.name in model.confounded_columns for column in model.columns]
        # A confounded column has no valid interval, but holding it at its mean does no harm.
        deviations = contrasts - contrasts[:1] * model.training.working_means[:, None] * model.spec.intercept
        margins[np.abs(deviations[is_confounded]).any(axis=0)] = np.nan
    return [
        Difference(estimate, estimate - margin, estimate + margin)
        for estimate, margin in zip(estimates.tolist(), margins.tolist(), strict=True)
    ]


def _find_confounded_columns(model: ModelParameters) -> list[RedundantColumn]:
    """Return the redundant columns whose relation prevents one input from varying without another.

    An excluded copy of a single input is not among them: it is assumed to vary with that input.
    """
    inputs_by_column = {column.name: column.input_columns for column in model.encoder.columns}

    def is_copy(column: RedundantColumn) -> bool:
        source_inputs = {name for other in column.depends_on for name in inputs_by_column[other]}
        return len(source_inputs) <= 1 and not set(inputs_by_column[column.name]) <= set(model.fitted_inputs)

    return [column for column in model.redundant_columns if not is_copy(column)]


def build_case_frame(model: ModelParameters, cases: Sequence[Case]) -> pd.DataFrame:
    """Convert `cases` to a DataFrame for the `predict` method of `model`."""
    # A substitute value for an input that the lasso dropped would change the interval.
    dropped_inputs = list(set(model.fitted_inputs) - set(model.inputs))
    frame = pd.DataFrame(list(cases)).drop(columns=dropped_inputs, errors="ignore")
    for name in model.encoder.date_columns & set(frame.columns):
        frame[name] = to_timestamp(frame[name])
    return frame

"""Several models of one table, refitted where necessary so that all have the same rows."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from linreg.core.errors import LinregError
from linreg.core.formatting import format_row_count
from linreg.core.messages import Message, join_sentences
from linreg.evaluation.comparison.common_rows import CommonRowsSource
from linreg.evaluation.comparison.nesting import BlockTest, compute_block_test, has_same_response
from linreg.model.fitting import FitContext
from linreg.model.model import Model
from linreg.model.parameters import Metrics
from linreg.model.training_data import require_training_data
from linreg.model.uncertainty.summary import ErrorMethod
from linreg.sources.base import Source
from linreg.sources.factory import Data, create_source


@dataclass(frozen=True, eq=False)
class ComparedModel:
    """One model of a comparison.

    Attributes:
        model: The fit on the common rows.
        own_row_count: The number of rows that it uses by itself.
        metrics: The measures of fit of `model`.
        r_squared_change: R² minus that of the previous model. NaN if the two are not comparable.
        block_test: The test against the previous model, if one of them is nested in the other.
    """

    model: Model
    own_row_count: int
    metrics: Metrics
    r_squared_change: float = math.nan
    block_test: BlockTest | None = None

    @property
    def error_method(self) -> ErrorMethod:
        """The method of the standard errors, which is "none" wherever they are withheld."""
        has_errors = self.model.has_inference and not self.metrics.exact_fit
        return self.model.uncertainty.error_method if has_errors else "none"


type ModelComparison = Sequence[ComparedModel]


def compare_on_common_rows(models: Sequence[Model], source: Source) -> ModelComparison:
    """Compare each of `models`, which were fitted on `source`, with the one before it."""
    refitted_models = list(models)
    if len(models) > 1:
        common_source = CommonRowsSource(source, [model.encoder.row_selector for model in models])
        row_count = common_source.count_common_rows()
        if any(model.training.rows_used > row_count for model in models):
            source = common_source
            refitted_models = [_refit_model(model, source, row_count) for model in models]
    first = refitted_models[0]
    comparison = [ComparedModel(first, models[0].training.rows_used, first.metrics())]
    for original, (previous, model) in zip(models[1:], pairwise(refitted_models), strict=True):
        metrics = model.metrics()
        is_comparable = has_same_response(previous, model) and previous.spec.intercept == model.spec.intercept
        change = metrics.r_squared - comparison[-1].metrics.r_squared if is_comparable else math.nan
        block_test = compute_block_test(previous, model, source)
        comparison.append(ComparedModel(model, original.training.rows_used, metrics, change, block_test))
    return comparison


def validate_models(models: object, name: str = "models") -> list[Model]:
    """Return `models` as a list of one or more, or raise LinregError for the parameter `name`."""
    items = (
        list(models) if isinstance(models, Iterable) and not isinstance(models, pd.DataFrame) else [models]
    )
    valid_models = [item for item in items if isinstance(item, Model)]
    if not items or len(valid_models) < len(items):
        found = next((type(item).__name__ for item in items if not isinstance(item, Model)), "[]")
        raise LinregError(
            Message("{name} must be a list of models from lr.fit, got {found}.", name=name, found=found)
        )
    return valid_models


def compare_on_training_data(models: Sequence[Model], data: Data) -> ModelComparison:
    """As `compare_on_common_rows`, but raise LinregError unless all `models` were fitted on `data`."""
    source = create_source(data)
    for model in models:
        require_training_data(model, source)
    return compare_on_common_rows(models, source)


def build_model_comparison_frame(comparison: ModelComparison) -> pd.DataFrame:
    """Return the result of `linreg.compare_models` for `comparison`."""
    no_test = BlockTest(0, math.nan, math.nan, math.nan)
    rows = []
    for entry in comparison:
        metrics, test = entry.metrics, entry.block_test or no_test
        rows.append(
            {
                "rows_used": metrics.rows_used,
                "r_squared": metrics.r_squared,
                "adj_r_squared": metrics.adj_r_squared,
                "r_squared_change": entry.r_squared_change,
                "rmse": metrics.rmse,
                "df_residual": metrics.df_residual,
                "ss_residual": entry.model.outcome.residual_sum_of_squares,
                "df_change": test.column_count or math.nan,
                "ss_change": test.sum_of_squares,
                "f": test.f,
                "p": test.p,
                "standard_errors": entry.error_method,
            }
        )
    return pd.DataFrame(rows)


def _refit_model(model: Model, source: Source, row_count: int) -> Model:
    if model.training.rows_used == row_count:
        return model
    summary = Message(
        "The models cannot be compared on the same rows: they have {rows} in common.",
        rows=format_row_count(row_count),
    )
    if not row_count:
        advice = Message("Give them the same filters, or leave out inputs with many missing values.")
        raise LinregError(join_sentences([summary, advice]))
    try:
        return FitContext.create(source, model.spec).build_model()
    except LinregError as error:
        raise LinregError(join_sentences([summary, error.message])) from error

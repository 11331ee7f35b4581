"""The public function that searches for a more accurate model."""

from linreg.api.fitting import Features, Filters, Weights
from linreg.api.tables import RowNumbers
from linreg.core.display import format_as_html, format_as_text
from linreg.core.validation import reject_unknown_keywords
from linreg.design.resolution import build_spec
from linreg.design.terms import Feature
from linreg.evaluation.search.result import SearchResult
from linreg.evaluation.search.search import run_search
from linreg.sources.factory import Data, create_source
lazy from linreg.presentation import display

format_as_text.register(SearchResult, lambda result: display.format_search_text(result))
format_as_html.register(SearchResult, lambda result: display.format_search_html(result))


@reject_unknown_keywords
def search_model(
    data: Data,
    target: Feature,
    features: Features = None,
    intercept: bool = True,
    *,
    weights: Weights = None,
    filters: Filters = (),
    without_rows: RowNumbers = (),
    missing: str = "auto",
    robust: bool | None = None,
    time: str | bool | None = None,
    groups: str | bool | None = None,
    penalty: str | None = None,
    strength: float | None = None,
) -> SearchResult:
    """Search the target's scale, curves, categories, date parts, interactions and shrinkage together.

    The result has the `model`, the `steps` that lead to it, its `rmse` in an outer validation of the whole
    search, and the `initial_rmse` of the model that `fit` gives. If no gain is beyond chance, there are no
    steps. The same data always gives the same result.

    `data`, `target`, `features`, `intercept`, `weights`, `filters`, `without_rows`, `robust`, `time`,
    `groups`, `penalty` and `strength` are as for `fit`, and describe the initial model. Missing values are
    filled, so that no row is lost, unless `missing` is "drop".
    """
    source = create_source(data)
    spec = build_spec(
        source, target, features, intercept=intercept, weights=weights, filters=filters,
        without_rows=without_rows, missing=missing, robust=robust, time=time, groups=groups, penalty=penalty,
        strength=strength,
    )  # fmt: skip
    return run_search(source, spec, keeps_incomplete_rows=missing != "drop")

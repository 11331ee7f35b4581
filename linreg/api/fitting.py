"""The public functions that fit and assess a model."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from linreg.api.tables import RowNumbers
from linreg.core.display import format_as_html, format_as_text
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.validation import reject_unknown_keywords, validate_choice
from linreg.design.filters import RowFilter
from linreg.design.resolution import build_spec, resolve_spec
from linreg.design.rows.counts import choose_missing_rule
from linreg.design.spec import ModelSpec
from linreg.design.terms import Feature
from linreg.design.weights import Reciprocal
from linreg.model.fitting import FitContext, build_comparison_frame, solve_all
from linreg.model.model import Model
from linreg.solvers.registry import DESCENTS, SOLVERS, distribute_options
from linreg.solvers.scaling import SCALINGS
from linreg.sources.base import Source
from linreg.sources.factory import Data, create_source, is_dask_frame
lazy from linreg.evaluation.cross_validation import (
    CrossValidation,
    cross_validate_context,
)
lazy from linreg.evaluation.diagnostics.context import DiagnosticContext
lazy from linreg.evaluation.diagnostics.finding import Finding
lazy from linreg.evaluation.diagnostics.registry import run_checks
lazy from linreg.model.training_data import require_training_data
lazy from linreg.presentation import display
lazy from linreg.solvers.sweep import EXERCISE_RATES, SweepResult, run_sweep

type Features = Iterable[Feature] | Feature | None
type Filters = Iterable[RowFilter] | RowFilter | None
type Weights = str | Reciprocal | None

_DEFAULT_SWEEP_ITERATIONS = 100

# The lambdas defer the import of the presentation layer until a result is displayed.
format_as_text.register(Model, lambda model: display.format_model_text(model))
format_as_html.register(Model, lambda model: display.format_model_html(model))
format_as_text.register(SweepResult, lambda result: display.format_sweep_text(result))
format_as_html.register(SweepResult, lambda result: display.format_sweep_html(result))


@reject_unknown_keywords
def fit(
    data: Data,
    target: Feature,
    features: Features = None,
    intercept: bool = True,
    solver: str = "exact",
    scaling: str = "zscore",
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
    optimism: tuple[float, float] | None = None,
    alpha: float | None = None,
    iterations: int | None = None,
    stop: str | None = None,
    beta: float | None = None,
    batch_size: int | None = None,
    decay: float | None = None,
    seed: int | None = None,
) -> Model:
    """Fit a linear model.

    Args:
        data: A Table, a Scan, a pandas, polars or Dask DataFrame, or a mapping of columns.
        target: The column to predict, or `log` or `sqrt` of it.
        features: Column names and terms. By default, every column that is suitable as an input.
        intercept: Whether the model has an intercept.
        solver: "exact", "qr", "svd", "gd", "momentum" or "sgd".
        scaling: "zscore", "minmax" or "none". Results are always in original units.
        weights: The column of weights, or `reciprocal` of a column, for weighted least squares.
        filters: `LevelFilter` and `RangeFilter` values. Only the rows that pass all are fitted or scored.
        without_rows: The numbers of rows to exclude from the fit. They are still scored.
        missing: "drop" excludes a row that has a missing input. "indicator" fills the value and marks it.
            "auto" fills if `features` is None and dropping would cost over 10% of the rows and at least 20.
        robust: None chooses standard errors and ranges that suit the residuals. False gives the textbook's.
            True gives HC3 standard errors.
        time: The column that orders the rows. True for row order, False for no order, None to detect it.
        groups: The column that groups the rows. True for identical rows, False for none, None to detect it.
        penalty: "ridge" or "lasso".
        strength: The penalty's strength. By default, cross-validation chooses it.
        optimism: The two ratios with which a generated script reproduces the result of `search_model`.
        alpha: A descent's learning rate. By default, the solver chooses it.
        iterations: A descent's number of steps. By default, it runs until `stop` holds.
        stop: Ends a descent early: "converged", "precise" or "stalled".
        beta: The momentum coefficient, for "momentum".
        batch_size: The rows in each batch, for "sgd".
        decay: Step k uses the rate `alpha` / (1 + `decay` · k), for "sgd".
        seed: The seed of the random batches, for "sgd".
    """
    validate_choice("solver", solver, SOLVERS)
    validate_choice("scaling", scaling, SCALINGS)
    source = create_source(data)
    is_rule_deferred = missing == "auto" and features is None and is_dask_frame(data)
    missing = "drop" if is_rule_deferred else missing
    spec = build_spec(
        source, target, features, intercept=intercept, weights=weights, filters=filters,
        without_rows=without_rows, missing=missing, robust=robust, time=time, groups=groups, penalty=penalty,
        strength=strength, optimism=optimism,
    )  # fmt: skip
    options = _omit_none(
        alpha=alpha,
        iterations=iterations,
        stop=stop,
        beta=beta,
        batch_size=batch_size,
        decay=decay,
        seed=seed,
    )
    create_context = _create_context_and_choose_rule if is_rule_deferred else FitContext.create
    return create_context(source, spec).build_model(solver, scaling, **options)


@reject_unknown_keywords
def sweep(
    data: Data,
    target: Feature,
    features: Features = None,
    intercept: bool = True,
    *,
    alphas: Sequence[float] | float = EXERCISE_RATES,
    iterations: int | None = None,
    scaling: str = "zscore",
    solver: str = "gd",
    stop: str | None = None,
    weights: Weights = None,
    filters: Filters = (),
    without_rows: RowNumbers = (),
    missing: str = "auto",
    robust: bool | None = None,
    time: str | bool | None = None,
    groups: str | bool | None = None,
    penalty: str | None = None,
    strength: float | None = None,
    beta: float | None = None,
    batch_size: int | None = None,
    decay: float | None = None,
    seed: int | None = None,
) -> SweepResult:
    """Run one descent from θ = 0 for each of the learning rates `alphas`.

    `solver` is "gd", "momentum" or "sgd". Each run takes `iterations` steps, or ends when `stop` holds; with
    neither, it takes 100. `penalty` and `strength` must be None. The other parameters are as for `fit`.
    """
    validate_choice("solver", solver, DESCENTS)
    source = create_source(data)
    spec = build_spec(
        source, target, features, intercept=intercept, weights=weights, filters=filters,
        without_rows=without_rows, missing=missing, robust=robust, time=time, groups=groups, penalty=penalty,
        strength=strength,
    )  # fmt: skip
    problem = _create_unpenalised_context(source, spec).build_problem(scaling)
    if iterations is None and stop is None:
        iterations = _DEFAULT_SWEEP_ITERATIONS
    rates = np.atleast_1d(np.array(alphas, dtype=object)).tolist()
    options = _omit_none(beta=beta, batch_size=batch_size, decay=decay, seed=seed)
    return run_sweep(problem, solver, rates, iterations, stop, **options)


@reject_unknown_keywords
def compare(
    data: Data,
    target: Feature,
    features: Features = None,
    intercept: bool = True,
    *,
    scaling: str = "zscore",
    weights: Weights = None,
    filters: Filters = (),
    without_rows: RowNumbers = (),
    missing: str = "auto",
    robust: bool | None = None,
    time: str | bool | None = None,
    groups: str | bool | None = None,
    penalty: str | None = None,
    strength: float | None = None,
    alpha: float | None = None,
    iterations: int | None = None,
    stop: str | None = None,
    beta: float | None = None,
    batch_size: int | None = None,
    decay: float | None = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """Solve one problem with every solver, and return a row for each.

    The parameters are as for `fit`. Each descent takes those of `alpha`, `iterations`, `stop`, `beta`,
    `batch_size`, `decay` and `seed` that apply to it. `penalty` and `strength` must be None.
    """
    source = create_source(data)
    spec = build_spec(
        source, target, features, intercept=intercept, weights=weights, filters=filters,
        without_rows=without_rows, missing=missing, robust=robust, time=time, groups=groups, penalty=penalty,
        strength=strength,
    )  # fmt: skip
    context = _create_unpenalised_context(source, spec)
    options = _omit_none(
        alpha=alpha,
        iterations=iterations,
        stop=stop,
        beta=beta,
        batch_size=batch_size,
        decay=decay,
        seed=seed,
    )
    results = solve_all(context.build_problem(scaling), distribute_options(options))
    return build_comparison_frame(context, results)


@reject_unknown_keywords
def cross_validate(
    data: Data,
    target: Feature,
    features: Features = None,
    intercept: bool = True,
    *,
    folds: int | None = None,
    seed: int = 0,
    weights: Weights = None,
    filters: Filters = (),
    without_rows: RowNumbers = (),
    missing: str = "auto",
    robust: bool | None = None,
    time: str | bool | None = None,
    groups: str | bool | None = None,
    penalty: str | None = None,
    strength: float | None = None,
    optimism: tuple[float, float] | None = None,
) -> CrossValidation:
    """Measure a model's error on rows that it was not fitted on.

    `folds` is the number of folds, which `seed` assigns. By default, a series is validated on later rows,
    and grouped rows on whole groups. Otherwise each row is left out in turn, up to 20,000 rows; larger tables
    and penalised models use ten folds. The other parameters are as for `fit`.
    """
    source = create_source(data)
    spec = build_spec(
        source, target, features, intercept=intercept, weights=weights, filters=filters,
        without_rows=without_rows, missing=missing, robust=robust, time=time, groups=groups, penalty=penalty,
        strength=strength, optimism=optimism,
    )  # fmt: skip
    return cross_validate_context(FitContext.create_for_validation(source, spec, folds, seed))


def diagnose(model: Model, data: Data) -> list[Finding]:
    """Run every check on `model`, and return the findings, worst first. `data` must be its training data."""
    source = create_source(data)
    require_training_data(model, source)
    return run_checks(DiagnosticContext(FitContext.create(source, resolve_spec(model.spec, source))))


def _create_context_and_choose_rule(source: Source, spec: ModelSpec) -> FitContext:
    """Only a pass shows whether a Dask frame is complete, so let the fit that drops rows be that pass."""
    with suppress(LinregError):  # too few complete rows; any other error recurs below
        context = FitContext.create(source, spec)
        if (
            not context.least_squares.statistics.missing_row_count
            or choose_missing_rule(source, spec) == "drop"
        ):
            return context
    return FitContext.create(source, replace(spec, missing=choose_missing_rule(source, spec)))


def _create_unpenalised_context(source: Source, spec: ModelSpec) -> FitContext:
    if spec.penalty:
        raise LinregError(
            Message(
                "Learning rates and solvers are compared on ordinary least squares. Leave the penalty out."
            )
        )
    return FitContext.create(source, spec)


def _omit_none(**arguments: object) -> dict[str, object]:
    return {name: value for name, value in arguments.items() if value is not None}

"""The search as a whole: where it starts, whether its gain is real, and the model that it proposes."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from linreg.core import limits
from linreg.core.arrays import FloatArray
from linreg.core.errors import LinregError
from linreg.core.formatting import format_list
from linreg.core.messages import Message
from linreg.core.progress import report_progress
from linreg.design.resolution import resolve_spec
from linreg.design.rows.counts import count_rows
from linreg.design.spec import ModelSpec, SearchOptimism
from linreg.design.terms import Term, to_term
from linreg.design.transforms.identity import Identity
from linreg.evaluation.cross_validation import cross_validate_context
from linreg.evaluation.diagnostics.leakage import find_leaking_inputs
from linreg.evaluation.search.result import SearchResult
from linreg.evaluation.search.selection import Selection, select_terms
from linreg.evaluation.search.steps import Change, SearchPlan, SearchStep, Shrinkage
from linreg.evaluation.search.trial import Trial
from linreg.evaluation.search.validation import OuterErrors, SearchRunner, compute_rmse
from linreg.least_squares.solve import PenaltyRequiredError
from linreg.linalg.blas import limit_blas_threads
from linreg.model.fitting import FitContext
from linreg.model.uncertainty.summary import COVERAGE_LEVEL, Dependence
from linreg.sources.base import Source

_MIN_ROW_COUNT = 12
_MIN_GAIN, _MIN_TERMS_GAIN = 0.01, 0.005
# Paired t statistics. Shrinkage beats least squares even on noise, so a model must also beat the mean.
_MIN_T_OVER_INITIAL, _MIN_T_OVER_MEAN = 1.5, 2.5
# The share of the work that is complete after each stage.
_VALIDATION_END, _SEARCH_END = 0.7, 0.9


@limit_blas_threads()  # the products are small, and their rounding must not depend on the thread count
def run_search(source: Source, spec: ModelSpec, keeps_incomplete_rows: bool = True) -> SearchResult:
    """Search for a more accurate model of `source` than `spec`.

    Args:
        source: The table.
        spec: The resolved initial model. Its rows and its terms are kept, except for leaks.
        keeps_incomplete_rows: Fill missing values, even if `spec` drops their rows.
    """
    initial_spec = _build_initial_spec(source, spec, keeps_incomplete_rows)
    context, leaking_inputs = _fit_without_leaks(source, initial_spec)
    missing = "indicator" if keeps_incomplete_rows else spec.missing
    result = _search_context(context, missing, time.monotonic())
    return replace(result, leaking_inputs=leaking_inputs)


def _search_context(context: FitContext, missing: str, start_time: float) -> SearchResult:
    """Search from the fit in `context` for a model with the rule `missing`, within the time limit."""

    def report_stage(start: float, stop: float, fraction: float) -> None:
        limits.SEARCH_SECONDS.enforce(time.monotonic() - start_time, Message("Choose fewer inputs."))
        report_progress(Message("Searching for a better model"), start + (stop - start) * fraction)

    runner, least_squares, spec = SearchRunner(context), context.least_squares, context.spec
    if (
        least_squares.row_count < _MIN_ROW_COUNT
        or least_squares.elimination.is_exact_fit
        or not runner.can_validate
    ):
        return _build_initial_result(runner)
    errors = runner.validate_search(partial(report_stage, 0, _VALIDATION_END))
    has_new_terms = compute_rmse(errors.searched) < (1 - _MIN_TERMS_GAIN) * compute_rmse(errors.shrunk)
    if not has_new_terms:
        errors = replace(errors, searched=errors.shrunk)
    if not _is_gain_real(errors, context):
        return _build_initial_result(runner)
    steps = _search_all_rows(
        runner, errors, has_new_terms, partial(report_stage, _VALIDATION_END, _SEARCH_END)
    )
    robust = False if spec.robust is False else None  # a penalised fit has no standard errors to make robust
    searched_spec = replace(spec, missing=missing, robust=robust, optimism=SearchOptimism(1.0, 1.0))
    searched_context, plan = _fit_plan(context.source, SearchPlan(spec, steps, searched_spec))
    dependence, new_dependence = context.dependence, searched_context.dependence
    if dependence.kind == "independent" and new_dependence.kind != "independent":
        # The initial model's large errors hid the dependence, so the search used the wrong folds.
        dependent_context = replace(context, spec=_fix_dependence(spec, new_dependence))
        return _search_context(dependent_context, missing, start_time)
    if (dependence.kind, dependence.column) != (new_dependence.kind, new_dependence.column):
        plan = replace(plan, searched_spec=_fix_dependence(searched_spec, dependence))
        searched_context = replace(searched_context, spec=_fix_dependence(searched_context.spec, dependence))
    return _build_result(runner, searched_context, plan, errors)


def _build_initial_spec(source: Source, spec: ModelSpec, keeps_incomplete_rows: bool) -> ModelSpec:
    if spec.optimism:  # the outer validation could not allow for an earlier search of the same rows
        spec = replace(spec, target_transform=Identity(spec.target), terms=tuple(map(to_term, spec.inputs)))
        spec = resolve_spec(replace(spec, penalty=None, strength=None, optimism=None), source)
    if keeps_incomplete_rows and count_rows(source, spec).incomplete_count:
        return replace(spec, missing="indicator")
    return spec


def _fit_without_leaks(source: Source, spec: ModelSpec) -> tuple[FitContext, tuple[str, ...]]:
    leaking_inputs: tuple[str, ...] = ()
    while names := find_leaking_inputs(context := _fit_initial_spec(source, spec)):
        leaking_inputs += names
        for name in names:
            spec = spec.drop_input(name)
        if not spec.terms:
            raise LinregError(
                Message(
                    "Every input may give the answer away ({columns}), so there is nothing to search. Choose "
                    "inputs that you will know before {target}.",
                    columns=format_list(leaking_inputs),
                    target=spec.target,
                )
            )
    return context, leaking_inputs


def _fit_initial_spec(source: Source, spec: ModelSpec) -> FitContext:
    try:
        return FitContext.create_for_validation(source, spec)
    except PenaltyRequiredError:
        return FitContext.create_for_validation(source, replace(spec, penalty="ridge", robust=None))


def _is_gain_real(errors: OuterErrors, context: FitContext) -> bool:
    independent_share = 1.0
    if context.dependence.kind != "independent":
        independent_share = context.evidence.effective_row_count / len(context.evidence.sample)

    def is_better_than(other_errors: FloatArray, min_t: float) -> bool:
        # Absolute errors, since a few rows would dominate the variance of squared ones.
        gains = (np.abs(other_errors) - np.abs(errors.searched)) / (np.abs(other_errors).max() or 1.0)
        is_significant = gains.mean() * math.sqrt(independent_share * len(gains)) > min_t * gains.std()
        return bool(
            is_significant and compute_rmse(errors.searched) < (1 - _MIN_GAIN) * compute_rmse(other_errors)
        )

    return is_better_than(errors.initial, _MIN_T_OVER_INITIAL) and is_better_than(
        errors.mean, _MIN_T_OVER_MEAN
    )


def _search_all_rows(
    runner: SearchRunner, errors: OuterErrors, has_new_terms: bool, report_fraction: Callable[[float], None]
) -> tuple[SearchStep, ...]:
    scales = runner.encode_all_rows()
    if has_new_terms:
        return _list_steps(errors, *select_terms(scales, report_fraction))
    [base_trial] = Trial.create_all(scales[:1])
    return _list_steps(errors, base_trial, Selection(base_trial))


def _list_steps(errors: OuterErrors, base_trial: Trial, selection: Selection) -> tuple[SearchStep, ...]:
    """Share the gain in `errors` among the steps of `selection`, in proportion to their inner gains."""
    changes: list[Change] = [Shrinkage(selection.trial.multiplier)]
    log_gains = []
    if selection.base_trial is not base_trial:
        changes.append(selection.trial.data.scale)
        log_gains.append(max(math.log(base_trial.error / selection.base_trial.error), 0))
    for block, previous_error, error in selection.additions:
        changes.append(Term(tuple(factor.transform for factor in block)))
        log_gains.append(math.log(previous_error / max(error, 1e-9 * previous_error)))
    initial, shrunk, searched = map(compute_rmse, (errors.initial, errors.shrunk, errors.searched))
    shrunk = min(shrunk, initial) if any(log_gains) else searched
    shares = np.cumsum([0, *log_gains]) / (sum(log_gains) or 1)
    rmses = [initial, *(shrunk * (searched / shrunk) ** shares).tolist()]
    return tuple(
        SearchStep(change, 1 - rmse / previous_rmse, rmse)
        for change, previous_rmse, rmse in zip(changes, rmses, rmses[1:], strict=False)
    )


def _build_initial_result(runner: SearchRunner) -> SearchResult:
    context = runner.context
    score = cross_validate_context(context)
    rmse, plan = (score.on_kept_rows or score).rmse, SearchPlan(context.spec, (), context.spec)
    return SearchResult(context.build_model(), plan, rmse, rmse, score.method, runner.sample.row_count)


def _build_result(
    runner: SearchRunner, context: FitContext, plan: SearchPlan, errors: OuterErrors
) -> SearchResult:
    """Give `context`, the fit of `plan`, the error and the ranges that the outer `errors` imply."""
    optimism = _measure_optimism(errors.searched, runner.compute_own_errors(context))
    context = context.with_optimism(optimism)
    score = cross_validate_context(context)
    # The stated error differs from the outer one where the table was sampled, or its errors are growing.
    rmse = (score.on_kept_rows or score).rmse
    ratio = rmse / compute_rmse(errors.searched)
    plan = replace(
        plan,
        steps=tuple(replace(step, rmse=step.rmse * ratio) for step in plan.steps),
        searched_spec=replace(plan.searched_spec, optimism=optimism),
    )
    return SearchResult(
        context.build_model(),
        plan,
        rmse,
        compute_rmse(errors.initial) * ratio,
        runner.splitter.description,
        runner.sample.row_count,
    )


def _fit_plan(source: Source, plan: SearchPlan) -> tuple[FitContext, SearchPlan]:
    """The table can have more levels than the sample, so the last steps may pass a limit and be dropped."""
    try:
        return FitContext.create_for_validation(source, resolve_spec(plan.build_spec(), source)), plan
    except LinregError:
        if len(plan.steps) == 1:
            raise
    return _fit_plan(source, replace(plan, steps=plan.steps[:-1]))


def _fix_dependence(spec: ModelSpec, dependence: Dependence) -> ModelSpec:
    """Return `spec` with `dependence` named, so that its own residuals no longer choose the scheme."""
    role = dependence.column or True
    return replace(
        spec,
        time=role if dependence.kind == "time" else spec.time,
        groups=role if dependence.kind == "groups" else dependence.cluster_column or spec.groups,
    )


def _measure_optimism(outer_errors: FloatArray, own_errors: FloatArray) -> SearchOptimism:
    def summarise(errors: FloatArray) -> FloatArray:
        sizes = np.abs(errors)
        return np.array([compute_rmse(errors), sizes.mean(), np.quantile(sizes, COVERAGE_LEVEL)])

    outer, own = summarise(outer_errors), summarise(own_errors)
    error_ratio, *size_ratios = np.divide(outer, own, out=np.ones(3), where=(own > 0) & (outer > 0)).tolist()
    return SearchOptimism(error_ratio, max(1.0, *size_ratios))

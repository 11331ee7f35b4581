"""Cross-validation: the error of a model on rows that it was not fitted on."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.design.spec import ModelSpec
from linreg.evaluation.error_sums import compute_leave_one_out_baseline, sum_fold_errors
from linreg.evaluation.held_out import HeldOutPredictor
from linreg.least_squares.fold_fits import (
    build_single_fold_error,
    compute_fold_squared_errors,
    compute_fold_target_sums,
)
from linreg.least_squares.keyed_splitters import TimeSplitter
from linreg.least_squares.solution import LeastSquaresSolution
from linreg.least_squares.splitters import Splitter, choose_splitter
from linreg.linalg.blas import limit_blas_threads
from linreg.model.fitting import FitContext
from linreg.model.uncertainty.estimation import estimate_error_growth
from linreg.model.uncertainty.summary import Dependence
from linreg.sources.base import Source


@dataclass(frozen=True)
class CrossValidation:
    """A model's held-out error, in the target's original units.

    Attributes:
        rmse: The root mean squared error of the model.
        baseline_rmse: That of predicting the mean of the training rows.
        row_count: The number of scored rows.
        fold_count: The number of folds, or None for leave-one-out.
        unscored_row_count: The number of usable rows that have no held-out prediction.
        on_kept_rows: The score without the rows in `spec.without_rows`, if there are any.
        scheme: "leave_one_out", or the splitter's code.
        method: The scheme's label.
        dependence: The order or the groups that the folds follow.
    """

    rmse: float
    baseline_rmse: float
    row_count: int
    fold_count: int | None
    unscored_row_count: int = 0
    on_kept_rows: CrossValidation | None = None
    scheme: str = field(default="leave_one_out", repr=False)
    method: Message = field(default=Message("leaving out each row in turn"), repr=False)
    dependence: Dependence = field(default_factory=Dependence, repr=False)


@limit_blas_threads()
def cross_validate_context(context: FitContext) -> CrossValidation:
    """Score the fit in `context` on the folds that suit its rows, or by leave-one-out if it has none."""
    _reject_group_inputs(context)
    predictor = HeldOutPredictor(context)
    score = (
        _score_from_grams(context.validation, predictor) or _score_from_rows(context.source, [predictor])[0]
    )
    return _complete_score(score, context, context.spec)


def cross_validate_specs(source: Source, specs: Sequence[ModelSpec]) -> list[CrossValidation]:
    """Score `specs`, which have one target, on the same folds and the rows of `source` that all predict.

    The scheme is the one that suits the first spec.
    """
    return cross_validate_variants(FitContext.create_for_validation(source, specs[0]), specs[1:])


@limit_blas_threads()
def cross_validate_variants(context: FitContext, specs: Sequence[ModelSpec]) -> list[CrossValidation]:
    """As `cross_validate_specs`, for the spec of `context` and then `specs`. It reuses the fit if it can."""
    source, shared = context.source, _create_shared_context(context, specs)
    first = HeldOutPredictor(shared)
    predictors, solutions = [first], [shared.validation]
    for spec in specs:
        if rescaled := first.rescale_target(spec):
            predictors.append(rescaled)
        else:
            refit = FitContext.create_with_folds(source, spec, first.splitter, is_approximate=True)
            predictors.append(HeldOutPredictor(refit))
            solutions.append(refit.validation)
    gram_scores: list[CrossValidation | None] = [None] * len(predictors)
    if _predict_same_rows(predictors, source):
        gram_scores = list(map(_score_from_grams, solutions, predictors, strict=True))
    unscored = [predictor for predictor, score in zip(predictors, gram_scores, strict=True) if not score]
    row_scores = iter(_score_from_rows(source, unscored) if unscored else ())
    return [
        _complete_score(score or next(row_scores), context, predictor.spec)
        for score, predictor in zip(gram_scores, predictors, strict=True)
    ]


def _predict_same_rows(predictors: Sequence[HeldOutPredictor], source: Source) -> bool:
    """Return whether the folds of all `predictors` predict the same rows of `source`, at the same weights."""
    row_sets = {
        (
            None if item.row_count == source.row_count else item.encoder.row_selector.cache_key,
            item.spec.weights,
            item.spec.weight_exponent,
        )
        for item in predictors
    }
    return len(row_sets) == 1 and all(
        item.fold_predictor and not item.fold_predictor.null_vectors for item in predictors
    )


def _create_shared_context(context: FitContext, specs: Sequence[ModelSpec]) -> FitContext:
    """Return `context` if its folds suit `specs` too, and otherwise a refit on folds that do."""
    source, dependence, all_specs = context.source, context.dependence, [context.spec, *specs]
    # A model with a coefficient for each group cannot predict a group that was left out.
    is_group_input = dependence.kind == "groups" and any(
        dependence.column in spec.category_columns for spec in all_specs
    )
    if dependence.kind != "independent" and not is_group_input:
        return context
    splitter = choose_splitter(source, all_specs)
    if dependence.kind == "independent" and type(splitter) is type(context.least_squares.splitter):
        return context
    return FitContext.create_with_folds(source, context.spec, splitter, is_approximate=True)


def _reject_group_inputs(context: FitContext) -> None:
    if context.dependence.kind == "groups" and context.dependence.column in context.spec.category_columns:
        raise LinregError(
            Message(
                "{column} is an input, so the model cannot predict a new group. Leave it out of the inputs, "
                "or do not group the rows by it.",
                column=context.dependence.column,
            )
        )


def _complete_score(score: CrossValidation, context: FitContext, spec: ModelSpec) -> CrossValidation:
    """Add the dependence of `context`, and the error that a search or growth hides from the folds."""
    error_ratio = spec.optimism.error_ratio if spec.optimism else 1.0
    growth = 1.0
    if score.scheme == "time" and context.dependence.kind == "time" and context.fold_predictor:
        growth = estimate_error_growth(context.evidence, context.fold_predictor)
    return replace(
        score,
        rmse=score.rmse * error_ratio * growth,
        baseline_rmse=score.baseline_rmse * growth,
        on_kept_rows=score.on_kept_rows and _complete_score(score.on_kept_rows, context, spec),
        dependence=context.dependence if score.scheme == context.dependence.kind else Dependence(),
    )


def _build_score(
    rmse: float, baseline_rmse: float, row_count: int, splitter: Splitter | None
) -> CrossValidation:
    if splitter is None:
        return CrossValidation(rmse, baseline_rmse, row_count, None)
    return CrossValidation(
        rmse,
        baseline_rmse,
        row_count,
        splitter.fold_count,
        scheme=splitter.scheme,
        method=splitter.description,
    )


def _score_from_grams(
    least_squares: LeastSquaresSolution, predictor: HeldOutPredictor
) -> CrossValidation | None:
    """Return None unless the Gram matrices give the errors in original units, and the row count."""
    spec, fold_predictor = predictor.spec, predictor.fold_predictor
    if not fold_predictor or fold_predictor.null_vectors or not predictor.scored_folds:
        return None
    has_unscored_folds = len(predictor.scored_folds) < fold_predictor.splitter.fold_count
    if (
        spec.is_target_transformed
        or spec.without_rows
        or predictor.has_floor
        or (has_unscored_folds and spec.weights)
    ):
        return None
    scored_folds, target_sums = predictor.scored_folds, compute_fold_target_sums(least_squares)
    weight = float(target_sums[list(scored_folds), 0].sum())
    row_count = least_squares.row_count if spec.weights else round(weight)
    _require_scored_rows(row_count, predictor.splitter)
    squared_error = sum(
        float(compute_fold_squared_errors(least_squares, fold, fold_predictor.coefficients[fold, None])[0])
        for fold in scored_folds
    )
    is_zero = predictor.is_exact_fit and squared_error < 1e-20 * least_squares.explained_sum_of_squares
    rmse = 0.0 if is_zero else math.sqrt(squared_error / weight)
    baseline_rmse = _compute_fold_baseline(target_sums, scored_folds)
    return replace(
        _build_score(rmse, baseline_rmse, row_count, predictor.splitter),
        unscored_row_count=_count_rows_in_unscored_folds(target_sums[:, 0], predictor),
    )


def _count_rows_in_unscored_folds(fold_row_counts: FloatArray, predictor: HeldOutPredictor) -> int:
    """The first period of a series only trains, so its rows are not among those that were not predicted."""
    if not (splitter := predictor.splitter):
        return 0
    folds = range(isinstance(splitter, TimeSplitter), splitter.fold_count)
    return round(sum(float(fold_row_counts[fold]) for fold in folds if fold not in predictor.scored_folds))


def _require_scored_rows(row_count: int, splitter: Splitter | None) -> None:
    if row_count < 2 and isinstance(splitter, TimeSplitter):
        raise LinregError(
            Message(
                "The later rows cannot be predicted from the earlier ones: there are too few, or they have "
                "levels that no earlier row has. Add rows, or leave that category out."
            )
        )
    if row_count < 2:
        raise LinregError(
            Message("Too few rows to cross-validate: hardly any can be predicted from the others. Add rows.")
        )


def _score_from_rows(source: Source, predictors: Sequence[HeldOutPredictor]) -> list[CrossValidation]:
    """Score `predictors` on the rows that all predict, and on those of them that none sets aside."""
    first = predictors[0]
    subset_sums = sum_fold_errors(source, predictors)
    scored_folds = list(first.scored_folds) if first.splitter else [0]
    subset_scores = []
    for subset_index, sums in enumerate(subset_sums):
        scored_sums = sums[scored_folds].sum(axis=0)
        row_count, weight = int(scored_sums[0]), float(scored_sums[1])
        _require_scored_rows(row_count, first.splitter)
        if first.splitter:
            baseline_rmse = _compute_fold_baseline(sums[:, 1:4], first.scored_folds)
        else:
            baseline_rmse = compute_leave_one_out_baseline(source, predictors, subset_index, scored_sums)
        score = replace(
            _build_score(math.nan, baseline_rmse, row_count, first.splitter),
            unscored_row_count=int(scored_sums[-1]) + _count_rows_in_unscored_folds(sums[:, 0], first),
        )
        subset_scores.append([replace(score, rmse=math.sqrt(error / weight)) for error in scored_sums[4:-1]])
    return [
        replace(score, on_kept_rows=kept[0] if kept else None)
        for score, *kept in zip(*subset_scores, strict=True)
    ]


def _compute_fold_baseline(target_sums: FloatArray, scored_folds: Mapping[int, Sequence[int]]) -> float:
    """Return the RMSE of predicting each of `scored_folds` by the mean of its training folds.

    `target_sums` has a row for every fold: its weight, and the target's weighted sum and sum of squares.
    """
    weights, sums, _ = target_sums.T
    is_training = np.array([np.isin(range(len(weights)), folds) for folds in scored_folds.values()])
    scored_weights, scored_sums, scored_squares = target_sums[list(scored_folds)].T
    has_training_rows = is_training @ weights > 0
    if scored_weights[~has_training_rows].any():
        raise build_single_fold_error()
    means = np.divide(
        sums.sum() - ~is_training @ sums,
        weights.sum() - ~is_training @ weights,
        out=np.zeros(len(scored_folds)),
        where=has_training_rows,
    )
    squared_error = np.sum(scored_squares - 2 * means * scored_sums + scored_weights * means**2)
    return math.sqrt(max(squared_error, 0) / scored_weights.sum())

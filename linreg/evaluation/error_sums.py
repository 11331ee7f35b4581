"""The pass that sums the held-out errors of several models, on the rows that all of them predict."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from operator import add

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray
from linreg.core.messages import Message
from linreg.design.rows.selection import find_set_aside_rows
from linreg.evaluation.held_out import HeldOutPredictor, is_sampled_whole
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import Chunk


def sum_fold_errors(source: Source, predictors: Sequence[HeldOutPredictor]) -> FloatArray:
    """Return sums over the common rows of `predictors` in `source`, by subset and then by fold.

    The first subset has all of those rows. If a model sets rows aside, a second subset excludes them.
    The sums are the row count, the weight, the centred target, its square, and each model's squared error.
    Last is the number of the first model's usable rows that some model cannot predict.
    """
    return _run_pass(source, predictors, partial(_compute_fold_sums, predictors))


def compute_leave_one_out_baseline(
    source: Source, predictors: Sequence[HeldOutPredictor], subset_index: int, sums: FloatArray
) -> float:
    """Return the RMSE of predicting each row by the mean of the others.

    `sums` are those of the subset `subset_index` in `sum_fold_errors(source, predictors)`.
    """
    _, weight, target_sum, square_sum = sums[:4].tolist()
    if not predictors[0].spec.weights:
        return float(math.sqrt(max(square_sum - target_sum**2 / weight, 0) / weight) / (1 - 1 / weight))
    mean = predictors[0].target_mean + target_sum / weight
    map_chunk = partial(_compute_baseline_error, predictors, subset_index, mean, weight)
    return math.sqrt(_run_pass(source, predictors, map_chunk) / weight)


def _run_pass[T: (float, FloatArray)](
    source: Source, predictors: Sequence[HeldOutPredictor], map_chunk: Callable[[Chunk], T]
) -> T:
    columns = list(dict.fromkeys(name for predictor in predictors for name in predictor.required_columns))
    if is_sampled_whole(source):
        return map_chunk(source.read_run_sample(columns))
    values_per_row = 2 * max(len(predictor.encoder.columns) for predictor in predictors)
    job: MapReduceJob[T] = MapReduceJob(Message("Cross-validating"), columns, map_chunk, add, values_per_row)
    return source.run_job(job)


def _compute_common_errors(
    predictors: Sequence[HeldOutPredictor], chunk: Chunk
) -> tuple[FloatArray, FloatArray, BoolArray, list[BoolArray]]:
    """Return each model's errors on `chunk`, the first's weights, and masks of the common rows and subsets.

    The common rows include the usable rows of unscored folds, with errors of NaN, to train the baseline.
    """
    first, splitter = predictors[0], predictors[0].splitter
    model_errors, model_weights = zip(
        *(predictor.compute_errors(chunk) for predictor in predictors), strict=True
    )
    errors = np.array(model_errors)
    is_included = ~np.isnan(errors).any(axis=0)
    if splitter and len(first.scored_folds) < splitter.fold_count:
        is_scored = np.isin(splitter.assign_folds(chunk), list(first.scored_folds))
        is_included |= ~is_scored & np.all(model_weights, axis=0)
    masks = [model_weights[0] > 0]
    if set_aside := [find_set_aside_rows(item.spec, chunk) for item in predictors if item.spec.without_rows]:
        masks.append(masks[0] & ~np.any(set_aside, axis=0))
    return errors, model_weights[0], is_included, masks


@np.errstate(over="ignore", invalid="ignore")
def _compute_fold_sums(predictors: Sequence[HeldOutPredictor], chunk: Chunk) -> FloatArray:
    errors, weights, is_included, masks = _compute_common_errors(predictors, chunk)
    first, splitter = predictors[0], predictors[0].splitter
    target = chunk.get_floats(first.spec.target) - first.target_mean
    folds = splitter.assign_folds(chunk) if splitter else np.zeros(len(chunk), dtype=int)
    fold_count = splitter.fold_count if splitter else 1
    terms = [np.ones(len(chunk)), weights, weights * target, weights * target**2, *(weights * errors**2)]
    sums = []
    for mask in masks:
        bins = np.where(mask & is_included, folds, fold_count)  # the extra bin is discarded
        unscored_counts = np.bincount(folds[mask & ~is_included], minlength=fold_count)
        sums.append([*(np.bincount(bins, term, fold_count + 1)[:-1] for term in terms), unscored_counts])
    return np.array(sums, dtype=np.float64).transpose(0, 2, 1)


def _compute_baseline_error(
    predictors: Sequence[HeldOutPredictor], subset_index: int, mean: float, total_weight: float, chunk: Chunk
) -> float:
    _, weights, is_included, masks = _compute_common_errors(predictors, chunk)
    mask = masks[subset_index] & is_included
    errors = (chunk.get_floats(predictors[0].spec.target)[mask] - mean) / (1 - weights[mask] / total_weight)
    return float(weights[mask] @ errors**2)

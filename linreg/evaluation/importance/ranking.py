"""The ranking of inputs by how much the held-out error grows when each is replaced by its average."""

import math
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.design.leakage.sample import standardise_columns
from linreg.evaluation.importance.sample import EncodedSample

_MIN_OVERLAP_CORRELATION = 0.85
# Related inputs can have large coefficients that cancel. A ridge between them stops each from looking
# essential. The strongest is used whose squared error is within `_MAX_ERROR_RATIO` of the least.
_RIDGE_STRENGTHS = (0.3, 0.03, 0.003, 1e-9)
_MAX_ERROR_RATIO = 1.02
_MIN_EIGENVALUE = 1e-4
_ROUNDING_ERROR = 1e-12  # relative to the RMSE. It must not order the inputs that have no effect.


@dataclass(frozen=True)
class InputGroup:
    """One input, or several that overlap.

    Attributes:
        inputs: The names, with the most important first.
        importance: The increase in the held-out RMSE, in the target's original units, if all of `inputs` are
            replaced by their average. It is never negative.
    """

    inputs: tuple[str, ...]
    importance: float


@dataclass(frozen=True)
class InputRanking:
    """Every input of a model, in `groups` that are sorted by importance. `rmse` is the error with all."""

    groups: tuple[InputGroup, ...]
    rmse: float

    @property
    def importances(self) -> dict[str, float]:
        """The importance of each input, in order. Inputs that overlap have that of their group."""
        return {name: group.importance for group in self.groups for name in group.inputs}


def count_few_rows(row_count: int) -> int:
    """Return the number of rows, out of `row_count`, that is too small to decide a ranking or a sentence."""
    return min(max(5, row_count // 100), row_count // 15)


def rank_inputs(sample: EncodedSample) -> InputRanking:
    """Rank the inputs of the model of `sample`, each with all of its terms."""
    fitter = _RidgeFitter(sample)
    groups = _group_overlapping_inputs(sample, fitter)
    group_indices = {name: index for index, group in enumerate(groups) for name in group}
    columns = sample.model.encoder.columns
    scorer = _Scorer(
        sample, fitter.fit_folds([frozenset(map(group_indices.get, item.input_columns)) for item in columns])
    )
    ranked = [
        InputGroup(
            tuple(sorted(group, key=lambda name: -scorer.compute_importance([name])) if group[1:] else group),
            scorer.compute_importance(group),
        )
        for group in groups
    ]
    return InputRanking(tuple(sorted(ranked, key=lambda group: -group.importance)), scorer.rmse)


def _clip_extremes(values: FloatArray) -> FloatArray:
    """Limit the few values furthest from their row's median, so that a rare level cannot dominate."""
    ordered, count = np.sort(values), values.shape[-1]  # one vectorised sort is faster than two selections
    median = (ordered[..., (count - 1) // 2, None] + ordered[..., count // 2, None]) / 2
    # The values that are kept are a window of the sorted ones, so the bound is that of the narrowest window.
    window_count = count_few_rows(count) + 1
    distances = np.maximum(median - ordered[..., :window_count], ordered[..., -window_count:] - median)
    bound = distances.min(axis=-1, keepdims=True)
    np.minimum(np.maximum(values, median - bound, out=ordered), median + bound, out=ordered)
    return ordered


class _RidgeFitter:
    """Fits the standardised columns of `sample`, with a penalty on the variance of each block's part."""

    def __init__(self, sample: EncodedSample) -> None:
        model, self._sample = sample.model, sample
        self._means = sample.columns @ sample.weights
        minima, maxima = sample.columns.min(axis=1), sample.columns.max(axis=1)
        is_active = maxima > minima
        if model.spec.penalty == "lasso":
            is_active &= np.isin(range(len(minima)), model.kept_indices[model.estimates.original != 0])
        # Dividing by the range first keeps the squares finite.
        ranges = np.where(is_active, maxima - minima, np.inf)
        grams = []
        for indices in sample.fold_indices:
            part = np.vstack([sample.columns[:, indices], sample.target[indices]])
            part[:-1] -= self._means[:, None]
            part[:-1] /= ranges[:, None]
            part[0] = 1
            part *= np.sqrt(sample.weights[indices])
            grams.append(part @ part.T)
        deviations = np.where(is_active, np.sqrt(sum(gram.diagonal()[:-1] for gram in grams)), 1)
        self._scales = ranges * deviations
        gram_scales = np.append(deviations, 1)
        self._grams = np.array(grams) / np.outer(gram_scales, gram_scales)

    def fit_all_rows(self, blocks: Sequence[Hashable]) -> FloatArray:
        """Return the working coefficients for all rows. `blocks` has the block of each column."""
        return self._to_working(self._solve(self._grams.sum(axis=0), 0.03 * self._build_penalty(blocks)))

    def fit_folds(self, blocks: Sequence[Hashable]) -> FloatArray:
        """Return the working coefficients that predict each fold, or NaN for a fold that is not scored."""
        sample, penalty = self._sample, self._build_penalty(blocks)
        training_grams = [
            self._grams[list(sample.splitter.get_training_folds(fold))].sum(axis=0)
            for fold in range(len(self._grams))
        ]
        fits, squared_errors = [], []
        for strength in _RIDGE_STRENGTHS:
            fits.append(
                self._to_working(np.array([self._solve(gram, strength * penalty) for gram in training_grams]))
            )
        for predicted in _predict_folds(np.array(fits), sample):
            errors = sample.target - predicted
            is_scored = ~np.isnan(errors)
            squared_errors.append(_clip_extremes(errors[is_scored]) ** 2 @ sample.weights[is_scored])
        is_adequate = np.array(squared_errors) <= _MAX_ERROR_RATIO * min(squared_errors)
        return fits[int(is_adequate.argmax())]

    def _build_penalty(self, blocks: Sequence[Hashable]) -> FloatArray:
        indices = {block: index for index, block in enumerate(blocks)}
        block_indices = np.array([indices[block] for block in blocks])
        penalty: FloatArray = self._grams.sum(axis=0)[:-1, :-1] * (block_indices == block_indices[:, None])
        penalty += _MIN_EIGENVALUE * np.eye(len(blocks))
        penalty[0] = penalty[:, 0] = 0
        return penalty

    @staticmethod
    def _solve(gram: FloatArray, penalty: FloatArray) -> FloatArray:
        if not (weight := gram[0, 0]):
            return np.full(len(penalty), np.nan)
        return np.linalg.solve(gram[:-1, :-1] + weight * penalty, gram[:-1, -1])

    def _to_working(self, coefficients: FloatArray) -> FloatArray:
        working: FloatArray = coefficients / self._scales
        working[..., 0] = coefficients[..., 0] - working @ self._means
        return working


def _predict_folds(coefficients: FloatArray, sample: EncodedSample) -> FloatArray:
    """Predict each row of `sample` by the row of `coefficients` for its fold. Leading axes are kept."""
    products = coefficients.reshape(-1, len(sample.columns)) @ sample.columns
    predicted: FloatArray = products.reshape(*coefficients.shape[:-1], -1)[
        ..., sample.folds, np.arange(len(sample.folds))
    ]
    return predicted


class _Scorer:
    """Measures the held-out errors of the working `coefficients` for each fold of `sample`."""

    def __init__(self, sample: EncodedSample, coefficients: FloatArray) -> None:
        self._sample, self._coefficients = sample, coefficients
        predicted = _predict_folds(coefficients, sample)
        self._is_scored = ~np.isnan(predicted)
        self._predicted = predicted[self._is_scored]
        self._weights = sample.weights[self._is_scored] / sample.weights[self._is_scored].sum()
        folds = range(sample.splitter.fold_count)
        weights = sample.weights * [
            np.isin(sample.folds, sample.splitter.get_training_folds(i)) for i in folds
        ]
        self._training_weights = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        low, high = sample.target.min(), sample.target.max()
        self._bounds = 2 * low - high, 2 * high - low
        self._original_predicted = self._invert(self._predicted)
        errors = self._invert(sample.target[self._is_scored]) - self._original_predicted
        self._errors = _clip_extremes(errors)
        self.rmse = math.sqrt(self._errors**2 @ self._weights)

    def compute_importance(self, inputs: Collection[str]) -> float:
        """Return the increase in the RMSE if every factor that reads `inputs` is at its training mean."""
        sample = self._sample
        fold_parts = _clip_extremes(self._compute_fold_parts(inputs))
        fold_means = np.vecdot(fold_parts, self._training_weights)
        parts = (fold_parts[sample.folds, np.arange(len(sample.folds))] - fold_means[sample.folds])[
            self._is_scored
        ]
        shifts = self._original_predicted - self._invert(self._predicted - parts)
        increase = math.sqrt((self._errors + shifts) ** 2 @ self._weights) - self.rmse
        return increase if increase > _ROUNDING_ERROR * self.rmse else 0.0

    def _compute_fold_parts(self, inputs: Collection[str]) -> FloatArray:
        """Return the part of each row's prediction that `inputs` account for, under each fold's fit."""
        sample, columns = self._sample, self._sample.model.encoder.columns
        transforms = sample.find_transforms(inputs)
        indices = sample.find_columns(transforms)
        coefficients = self._coefficients[:, indices]
        other_factors = [[item for item in columns[i].transforms if item not in transforms] for i in indices]
        if not any(other_factors):  # the means would only add a constant for each fold
            return np.asarray(np.dot(coefficients, sample.columns[indices]))
        replaced = np.array([sample.multiply_factors(index, transforms) for index in indices])
        remaining = np.array(list(map(sample.multiply_factors, indices, other_factors, strict=True)))
        # Each fold has its own means. Its coefficients are arbitrary for values that it was not trained on.
        means = self._training_weights @ replaced.T
        parts: FloatArray = coefficients @ sample.columns[indices] - (coefficients * means) @ remaining
        return parts

    def _invert(self, values: FloatArray) -> FloatArray:
        """Convert to original units. One wild extrapolation on a log scale would otherwise overflow."""
        bounded = values.clip(*self._bounds)
        inverted: FloatArray = self._sample.model.spec.target_transform.invert(bounded)
        return inverted


def _group_overlapping_inputs(sample: EncodedSample, fitter: _RidgeFitter) -> list[list[str]]:
    """Group the inputs whose own effects are all highly correlated with each other."""
    names, columns = sample.model.spec.inputs, sample.model.encoder.columns
    coefficients = fitter.fit_all_rows([column.input_columns for column in columns])
    own_indices: dict[tuple[str, ...], list[int]] = {(name,): [] for name in names}
    for index, column in enumerate(columns):
        own_indices.get(column.input_columns, []).append(index)
    effects = [_clip_extremes(coefficients[own] @ sample.columns[own]) for own in own_indices.values()]
    standardised = standardise_columns(effects, len(sample.target))
    correlations = np.abs(standardised.T @ standardised)
    groups = [[index] for index in range(len(names))]
    pairs = np.argwhere(np.triu(correlations, 1) >= _MIN_OVERLAP_CORRELATION).tolist()
    for first, second in sorted(pairs, key=lambda pair: -correlations[*pair]):
        merged = sorted({*groups[first], *groups[second]})
        if correlations[np.ix_(merged, merged)].min() >= _MIN_OVERLAP_CORRELATION:
            for index in merged:
                groups[index] = merged
    return [[names[member] for member in group] for index, group in enumerate(groups) if group[0] == index]

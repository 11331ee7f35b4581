"""Detection of cases whose values are each in range, but whose combination is unlike the training rows."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, combinations, pairwise, starmap

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray, IntArray
from linreg.model.distributions import compute_t_quantile
from linreg.model.parameters import ModelParameters
from linreg.model.prediction.dropped_inputs import find_computable_columns

_FALSE_POSITIVE_RATE = 0.002
_MIN_EXPECTED_PAIR_COUNT = 5
MIN_EXCESS_SQUARED_DISTANCE = 4.0  # in squared standard deviations


class InputRelations:
    """The regression of each numeric input of `model` on the other inputs, without powers and products.

    Attributes:
        linear_indices: The indices in `model.columns` of the intercept and the required main effects.
        numeric_indices: Those of `linear_indices` that are an input, its log or its root, and not constant.
        residual_operator: Maps the linear columns of a case to each numeric input's standardised residual.
        means: The training mean of each numeric column.
        standard_deviations: The training standard deviation of each numeric column.
        threshold: The absolute standardised residual above which an input is anomalous.
    """

    def __init__(self, model: ModelParameters) -> None:
        columns, training = model.columns, model.training
        is_required = find_computable_columns(model, model.required_inputs)
        self.linear_indices = [
            index
            for index, column in enumerate(columns)
            if (column.is_intercept or column.is_main_effect)
            and is_required[index]
            and len(column.input_columns) < 2  # a ratio follows from its inputs, but not linearly
        ]
        degrees_of_freedom = training.rows_used - len(self.linear_indices) + 1
        # With more columns than rows, every new case is an unusual combination.
        self.numeric_indices = [
            index
            for index in (self.linear_indices if degrees_of_freedom > 1 else ())
            if columns[index].scalar_transform and training.standard_deviations[index] > 0
        ]
        whitener = model.estimates.whitener
        if len(self.linear_indices) < len(columns):
            whitener = np.linalg.inv(np.linalg.qr(model.gram_root[:, self.linear_indices], mode="r"))
        numeric_positions = np.searchsorted(self.linear_indices, self.numeric_indices)
        precision = whitener[numeric_positions] @ whitener.T
        diagonal = precision[np.arange(len(self.numeric_indices)), numeric_positions]
        scales = np.sqrt(degrees_of_freedom * training.total_weight / training.rows_used / diagonal)
        self.residual_operator = precision * scales[:, None]
        self.means = training.working_means[self.numeric_indices]
        self.standard_deviations = training.standard_deviations[self.numeric_indices]
        level = 1 - _FALSE_POSITIVE_RATE / max(len(self.numeric_indices), 1)
        self.threshold = compute_t_quantile(level, max(degrees_of_freedom, 1))

    def find_most_anomalous_feature(self, encoded: FloatArray) -> IntArray:
        """For each case in `encoded`, return the index of its most anomalous column, or -1 if it has none."""
        feature_indices = np.full(encoded.shape[1], -1)
        if self.numeric_indices:
            linear = encoded if len(self.linear_indices) == len(encoded) else encoded[self.linear_indices]
            conditional_scores = np.abs(self.residual_operator @ linear)
            candidates = np.flatnonzero(conditional_scores.max(axis=0) > self.threshold)
            conditional_scores = conditional_scores[:, candidates]
            values = encoded[:, candidates][self.numeric_indices]
            marginal_scores = (values - self.means[:, None]) / self.standard_deviations[:, None]
            is_anomalous = (conditional_scores > self.threshold) & (
                conditional_scores**2 > marginal_scores**2 + MIN_EXCESS_SQUARED_DISTANCE
            )
            best_indices = np.take(self.numeric_indices, (conditional_scores * is_anomalous).argmax(axis=0))
            feature_indices[candidates] = np.where(is_anomalous.any(axis=0), best_indices, -1)
        return feature_indices


def find_relation_violations(
    relation: FloatArray, column_magnitudes: FloatArray, encoded: FloatArray
) -> BoolArray:
    """Return a mask of the cases that violate a linear relation that held in every training row.

    Args:
        relation: The coefficients of a combination of the working columns that should be zero.
        column_magnitudes: The typical magnitude of each column in training, which scales the tolerance.
        encoded: A row for every working column, and a column for each case.
    """
    member_indices = np.flatnonzero(relation)
    coefficients, values = relation[member_indices], encoded[member_indices]
    tolerance = 1e-6 * (np.abs(coefficients) @ (np.abs(values) + column_magnitudes[member_indices, None]))
    is_violated: BoolArray = np.abs(coefficients @ values) > tolerance
    return is_violated


def find_unseen_pairs(model: ModelParameters) -> Iterator[tuple[str, str, BoolArray]]:
    """Yield the names of two categorical inputs of `model`, and a mask of their unseen pairs of levels.

    A pair counts only if independent inputs would be expected to produce it in several training rows.
    """
    if len(model.encoder.levels) < 2 or not model.spec.intercept:
        return
    training = model.training
    # At this scale, the product of two indicator columns is a row count.
    gram_root = model.gram_root * np.sqrt(training.rows_used / training.total_weight)
    level_indices = defaultdict(list)
    for index, column in enumerate(model.columns):
        if column.level_index is not None:
            level_indices[column.input_columns[0]].append(index)
    indicators = {}
    for name, levels in model.encoder.levels.items():
        is_dropped = name in model.fitted_inputs and name not in model.required_inputs
        if len(level_indices[name]) == len(levels) - 1 and not is_dropped:
            level_columns = gram_root[:, level_indices[name]]
            indicators[name] = np.column_stack([gram_root[:, 0] - level_columns.sum(axis=1), level_columns])
    if len(indicators) < 2:
        return
    matrix = np.hstack(list(indicators.values()))
    level_counts = gram_root[:, 0] @ matrix
    expected_counts = np.outer(level_counts, level_counts) / training.rows_used
    is_unseen = (np.abs(matrix.T @ matrix) < 1e-6) & (expected_counts > _MIN_EXPECTED_PAIR_COUNT)
    edges = pairwise(accumulate((block.shape[1] for block in indicators.values()), initial=0))
    slices = dict(zip(indicators, starmap(slice, edges), strict=True))
    for first, second in combinations(indicators, 2):
        if (mask := is_unseen[slices[first], slices[second]]).any():
            yield first, second, mask

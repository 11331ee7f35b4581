"""The prediction and its range as a function of one input, with the other inputs of a case fixed."""

from collections.abc import Collection

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.design.input_values import InputValues
from linreg.model.factors import compute_outputs, multiply_factors
from linreg.model.prediction.cases import ParsedCases
from linreg.model.prediction.intervals import IntervalEvaluator

_MAX_BLOCK_VALUES = 1_000_000  # of the encoded columns
_MAX_BLOCK_POINTS = 32_768  # so that a narrow block stays in the CPU cache


class InputVariation:
    """Applies `evaluator` to `cases` at other values of the input `name`, without parsing them again.

    The fixed columns are reduced to a few numbers for each case, so the cost of a point does not grow with
    the model's width. With R the covariance root and Q·T its varying columns, the variance at the varying
    values v and the fixed values f is ‖T·v + QᵀR·f‖², plus the part of ‖R·f‖² that lies outside Q.
    """

    @np.errstate(all="ignore")
    def __init__(self, evaluator: IntervalEvaluator, cases: ParsedCases, name: str) -> None:
        self.evaluator, self.cases, self.name = evaluator, cases, name
        model, columns = evaluator.model, evaluator.model.columns
        # With dropped inputs, the root depends on the case, so no column counts as fixed.
        self._indices = [
            index
            for index, column in enumerate(columns)
            if name in column.input_columns or evaluator.has_dropped_inputs
        ]
        self._transforms = {transform for index in self._indices for transform in columns[index].transforms}
        self._inputs = {name, *(other for item in self._transforms for other in item.input_columns)}
        if evaluator.has_dropped_inputs:
            return
        basis, self._triangle = np.linalg.qr(evaluator.covariance_root[:, self._indices])
        case_count, block_size = cases.values.row_count, _MAX_BLOCK_VALUES // len(model.encoder.columns)
        # For each case: the fitted value, the variance outside Q, and then QᵀR·f.
        self._fixed_parts = np.empty((2 + basis.shape[1], case_count))
        for start in range(0, case_count, block_size):
            indices = np.arange(start, min(start + block_size, case_count))
            encoded = model.encoder.encode_cases(_select_cases(cases.values, indices, model.spec.inputs))
            encoded = encoded[model.kept_indices]
            encoded[self._indices] = 0
            components = evaluator.covariance_root @ encoded
            projections = basis.T @ components
            variances = np.sum((components - basis @ projections) ** 2, axis=0)
            self._fixed_parts[:, indices] = np.vstack(
                [model.estimates.working @ encoded, variances, projections]
            )

    def compute_intervals(self, case_indices: IntArray, values: FloatArray) -> FloatArray:
        """Return the centres, lower bounds and upper bounds on the fitted scale, each shaped as `values`.

        Args:
            case_indices: The case for each row of `values`.
            values: A matrix of values of the input: numbers, or level indices for a category.
        """
        indices, flat_values = np.repeat(case_indices, values.shape[1]), values.ravel()
        block_size = min(_MAX_BLOCK_VALUES // max(len(self._indices), 1), _MAX_BLOCK_POINTS)
        intervals = np.empty((3, len(indices)))
        for start in range(0, len(indices), block_size):
            block = slice(start, start + block_size)
            intervals[:, block] = self._compute_block(indices[block], flat_values[block])
        return intervals.reshape(3, *values.shape)

    @np.errstate(all="ignore")
    def _compute_block(self, indices: IntArray, values: FloatArray) -> FloatArray:
        evaluator, model = self.evaluator, self.evaluator.model
        cases = _select_cases(self.cases.values, indices, self._inputs)
        numbers, codes = dict(cases.numbers), dict(cases.codes)
        if self.name in codes:
            codes[self.name] = values.astype(np.int16)
        else:
            numbers[self.name] = values
        weights = None if self.cases.weights is None else self.cases.weights[indices]
        if model.spec.weights == self.name and self.name in numbers:
            weights = model.spec.compute_weights(values)
        outputs = compute_outputs(model.encoder, InputValues(len(indices), numbers, codes), self._transforms)
        encoded = np.empty((len(self._indices), len(indices)))
        for row, index in zip(encoded, model.kept_indices[self._indices].tolist(), strict=True):
            row[:] = multiply_factors(model.encoder, index, outputs)
        if evaluator.has_dropped_inputs:
            return evaluator.compute_intervals(*evaluator.compute_moments(encoded, codes), weights)
        fixed = self._fixed_parts.take(indices, axis=1)
        components = np.dot(self._triangle, encoded) + fixed[2:]
        fitted = fixed[0] + np.dot(model.estimates.working[self._indices], encoded)
        variances = fixed[1] + np.einsum("ij,ij->j", components, components)
        return evaluator.compute_intervals(fitted, variances, weights)


def _select_cases(values: InputValues, indices: IntArray, names: Collection[str]) -> InputValues:
    return InputValues(
        len(indices),
        {name: values.numbers[name][indices] for name in names if name in values.numbers},
        {name: values.codes[name][indices] for name in names if name in values.codes},
    )

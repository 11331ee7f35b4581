"""Prediction of each row from the fit to its fold's training folds."""

import math

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.least_squares.fold_fits import compute_fold_coefficients
from linreg.least_squares.solution import LeastSquaresSolution
from linreg.least_squares.splitters import Splitter
from linreg.model.prediction.novelty import find_relation_violations


class FoldPredictor:
    """The held-out fits of `least_squares`, whose Gram matrices are those of the folds of `splitter`.

    `penalised_coefficients`, with a row for each fold, replace the least-squares ones. A penalised fit can
    predict every row, because it gives no weight to a column that its training rows do not determine.
    """

    def __init__(
        self,
        least_squares: LeastSquaresSolution,
        splitter: Splitter,
        penalised_coefficients: FloatArray | None = None,
    ) -> None:
        self.splitter = splitter
        self.coefficients, self.null_vectors = (
            compute_fold_coefficients(least_squares)
            if penalised_coefficients is None
            else (penalised_coefficients, [])
        )
        self._column_rms = least_squares.norms[least_squares.kept_indices] / math.sqrt(
            least_squares.total_weight
        )

    def predict_columns(self, columns: FloatArray, folds: IntArray) -> FloatArray:
        """Predict the rows that have these kept working `columns` and `folds`. NaN where no fit can."""
        predicted: FloatArray = np.einsum("ij,ji->i", self.coefficients[folds], columns)
        fold_rows: dict[int, tuple[IntArray, FloatArray]] = {}
        for fold, null_vector in self.null_vectors:
            if fold not in fold_rows:
                indices: IntArray = np.flatnonzero(folds == fold)
                fold_rows[fold] = indices, columns[:, indices]
            indices, fold_columns = fold_rows[fold]
            predicted[indices[find_relation_violations(null_vector, self._column_rms, fold_columns)]] = np.nan
        return predicted

"""A ridge fit that grows by one block of features at a time."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.linalg import blas

from linreg.core.arrays import BoolArray, FloatArray
from linreg.solvers.adaptive.evidence import BlockSystem, invert_root

_BLOCK_ROW_COUNT = 384


@dataclass(frozen=True, eq=False)
class RidgeFit:
    """The fit to some rows of a design, which has an array row for each feature.

    Attributes:
        is_training: The rows that it was fitted on.
        gram: The features' cross-products in those rows.
        whitener: W such that WᵀW is the inverse of `gram` plus the penalty.
        residuals: The target minus the fitted value, in every row.
        cost: The squared error in the training rows, plus the penalty.
        leverage: The leverage of each row, if it is kept.
    """

    is_training: BoolArray
    gram: FloatArray
    whitener: FloatArray
    residuals: FloatArray
    cost: float
    leverage: FloatArray | None

    @classmethod
    def create(
        cls,
        system: BlockSystem,
        strengths: FloatArray,
        design: FloatArray,
        target: FloatArray,
        is_training: BoolArray,
        has_leverage: bool = False,
    ) -> RidgeFit:
        """Solve `system`, which sums the rows `is_training` of `design` and `target`, under `strengths`."""
        coefficients, whitener = system.solve(strengths)
        leverage = _compute_leverage(whitener, design) if has_leverage else None
        residuals = target - coefficients @ design
        return cls(is_training, system.gram, whitener, residuals, system.compute_cost(coefficients), leverage)


def _compute_leverage(whitener: FloatArray, design: FloatArray) -> FloatArray:
    """SciPy's triangular product holds the GIL, so each call gets a small block of rows."""
    leverage = np.empty(design.shape[1])
    for start in range(0, len(leverage), _BLOCK_ROW_COUNT):
        block = slice(start, start + _BLOCK_ROW_COUNT)
        whitened = blas.dtrmm(1.0, whitener, design[:, block].T, side=1, lower=1, trans_a=1)
        leverage[block] = np.einsum("ij,ij->i", whitened, whitened)
    return leverage


class RidgeUpdate:
    """The effect on `fit`, the fit to `design`, of adding `features` with a penalty of `strength`.

    Attributes:
        whitened_features: The part of `features` that `design` does not explain, after whitening.
        residuals: The new residuals.
        leverage: The new leverage, if `fit` keeps it.
    """

    def __init__(self, fit: RidgeFit, design: FloatArray, features: FloatArray, strength: float) -> None:
        training_features = features * fit.is_training
        self._fit, self._cross, self._gram = fit, training_features @ design.T, training_features @ features.T
        whitened_cross = self._cross @ fit.whitener.T
        remainder = self._gram - whitened_cross @ whitened_cross.T
        self._whitener = invert_root(remainder + strength * np.eye(len(features)))
        self._projection = whitened_cross @ fit.whitener
        self.whitened_features = whitened = self._whitener @ (features - self._projection @ design)
        self._effects = self._whitener @ (training_features @ fit.residuals)
        self.residuals: FloatArray = fit.residuals - self._effects @ whitened
        self.leverage: FloatArray | None = (
            None if fit.leverage is None else fit.leverage + np.einsum("ij,ij->j", whitened, whitened)
        )

    def build_fit(self) -> RidgeFit:
        """Return the fit that has the features."""
        fit, cross, whitener = self._fit, self._cross, self._whitener
        return RidgeFit(
            fit.is_training,
            np.block([[fit.gram, cross.T], [cross, self._gram]]),
            np.block([[fit.whitener, np.zeros(cross.T.shape)], [-whitener @ self._projection, whitener]]),
            self.residuals,
            max(fit.cost - float(self._effects @ self._effects), 1e-12 * fit.cost),
            self.leverage,
        )

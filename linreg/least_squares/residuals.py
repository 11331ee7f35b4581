"""Residuals, leverage and other quantities that need a second pass, once the coefficients are known."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from operator import add

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.messages import Message
from linreg.design.encoder import Encoder
from linreg.design.rows.selection import SelectedRows
from linreg.least_squares.solution import LeastSquaresSolution
from linreg.linalg.double_double import compute_gram
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import Chunk

# A row with this leverage determines its own fitted value, as the only row of a level does.
MAX_LEVERAGE = 1 - 1e-9


@dataclass(frozen=True, eq=False)
class LinearPredictor:
    """The `working` coefficients and the `whitener` for the columns of `encoder` at `kept_indices`."""

    encoder: Encoder
    kept_indices: IntArray
    working_coefficients: FloatArray
    whitener: FloatArray

    @classmethod
    def from_solution(cls, solution: LeastSquaresSolution) -> LinearPredictor:
        """Return the predictor with the coefficients of `solution`."""
        return cls(solution.encoder, solution.kept_indices, solution.working_coefficients, solution.whitener)

    def evaluate_chunk(self, chunk: Chunk) -> FittedRows:
        """Apply the coefficients to the usable rows of `chunk`."""
        return FittedRows(self, self.encoder.row_selector(chunk))


class FittedRows:
    """The results of `predictor` on `rows`, computed lazily, on the scale of the transformed target."""

    def __init__(self, predictor: LinearPredictor, rows: SelectedRows) -> None:
        self.predictor, self.rows = predictor, rows
        encoder, kept_indices = predictor.encoder, predictor.kept_indices
        encoded = encoder.encode_rows(rows, is_weighted=False)
        self.columns: FloatArray = (
            encoded[:-1] if len(kept_indices) == len(encoded) - 1 else encoded[kept_indices]
        )
        self.target: FloatArray = encoded[-1] + encoder.target_centre
        self.weights = encoder.get_weights(rows)

    @cached_property
    def fitted(self) -> FloatArray:
        fitted: FloatArray = self.predictor.working_coefficients @ self.columns
        return fitted

    @cached_property
    def residuals(self) -> FloatArray:
        return self.target - self.fitted

    @cached_property
    def whitened(self) -> FloatArray:
        """The weighted columns, transformed to be orthonormal over all training rows."""
        whitened: FloatArray = self.predictor.whitener.T @ self.columns
        return whitened * np.sqrt(self.weights) if self.predictor.encoder.spec.weights else whitened

    @cached_property
    def leverage(self) -> FloatArray:
        leverage: FloatArray = np.einsum("ij,ij->j", self.whitened, self.whitened)
        return leverage

    @cached_property
    def held_out_residuals(self) -> FloatArray:
        """The leave-one-out residuals. NaN for a row that the other rows cannot predict."""
        return self.residuals / np.where(self.leverage < MAX_LEVERAGE, 1 - self.leverage, np.nan)

    def compute_score_gram(self, residual_sd: float) -> FloatArray:
        """Return these rows' part of the HC3 covariance. `residual_sd` is as for `compute_robust_root`."""
        residuals = np.nan_to_num(self.held_out_residuals * np.sqrt(self.weights), nan=residual_sd)
        score_gram: FloatArray = compute_gram(self.whitened * residuals)
        return score_gram


@dataclass(frozen=True)
class ErrorMeasures:
    """Training errors in the target's original units.

    Attributes:
        rmse: The root mean squared error.
        mae: The mean absolute error.
        smearing_factor: For a log target, Duan's smearing factor, which converts a median to a mean.
        smearing_variance: The variance that estimating that factor adds to the logarithm of a mean.
    """

    rmse: float
    mae: float
    smearing_factor: float
    smearing_variance: float


def measure_errors(predictor: LinearPredictor, source: Source) -> ErrorMeasures:
    """Measure the errors of `predictor` in one pass over `source`."""
    encoder, map_chunk = predictor.encoder, partial(_compute_error_sums, predictor)
    job = MapReduceJob(
        Message("Measuring errors"), encoder.spec.columns, map_chunk, add, len(encoder.columns)
    )
    row_count, weight, squared_error_sum, absolute_error_sum, *smearing_sums = source.run_job(job).tolist()
    ratio_sum, squared_ratio_sum, product_sum, squared_log_sum = smearing_sums
    factor = ratio_sum / weight
    variance = (squared_ratio_sum / factor**2 - 2 * product_sum / factor + squared_log_sum) / weight - 1
    return ErrorMeasures(
        math.sqrt(squared_error_sum / weight),
        absolute_error_sum / weight,
        factor,
        max(variance, 0) / row_count,
    )


@np.errstate(over="ignore")
def _compute_error_sums(predictor: LinearPredictor, chunk: Chunk) -> FloatArray:
    block, spec = predictor.evaluate_chunk(chunk), predictor.encoder.spec
    if spec.is_target_transformed:
        invert = spec.target_transform.invert
        errors, log_ratios = invert(block.target) - invert(block.fitted), block.residuals
    else:
        errors, log_ratios = block.residuals, np.zeros(len(block.rows))
    ratios = np.exp(np.clip(log_ratios, -300, 300))
    terms = np.array([errors**2, np.abs(errors), ratios, ratios**2, ratios * log_ratios, log_ratios**2])
    return np.array([len(errors), block.weights.sum(), *(terms @ block.weights)])


def compute_robust_root(predictor: LinearPredictor, source: Source, residual_sd: float) -> FloatArray:
    """Return K such that (S·K)(S·K)ᵀ is the HC3 covariance of the working coefficients.

    Args:
        predictor: The fit. S is its whitener.
        source: The training rows.
        residual_sd: Replaces the leave-one-out residual of a row whose leverage is 1, for which HC3 is 0/0.
    """
    encoder, map_chunk = predictor.encoder, partial(_compute_score_gram, predictor, residual_sd)
    score_gram = source.run_job(
        MapReduceJob(
            Message("Computing standard errors"),
            encoder.spec.columns,
            map_chunk,
            add,
            2 * len(encoder.columns),
        )
    )
    return compute_matrix_root(score_gram)


def compute_matrix_root(covariance: FloatArray) -> FloatArray:
    """Return a square matrix K such that K·Kᵀ is `covariance`, which may be singular."""
    eigenvalues, eigenvectors = np.linalg.eigh(covariance)
    return np.asarray(eigenvectors * np.sqrt(np.maximum(eigenvalues, 0)))


def _compute_score_gram(predictor: LinearPredictor, residual_sd: float, chunk: Chunk) -> FloatArray:
    return predictor.evaluate_chunk(chunk).compute_score_gram(residual_sd)

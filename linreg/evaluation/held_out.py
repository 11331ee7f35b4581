"""Prediction of each row from a fit that did not include it."""

import copy
from dataclasses import replace

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.design.rows.selection import find_set_aside_rows
from linreg.design.spec import ModelSpec
from linreg.least_squares.fold_fits import find_scored_folds
from linreg.least_squares.residuals import MAX_LEVERAGE, FittedRows, LinearPredictor
from linreg.model.fitting import FitContext
from linreg.sources.base import Source
from linreg.sources.chunk import Chunk
from linreg.sources.sampling import RUN_SAMPLE_ROW_COUNT

# A closer fit may be exact, which a projection in float64 cannot establish.
_MIN_RESIDUAL_RATIO = 1e-4


def is_sampled_whole(source: Source) -> bool:
    """Return whether the run sample of `source` has every row, so that it can replace a pass."""
    return source.row_count <= RUN_SAMPLE_ROW_COUNT


class HeldOutPredictor:
    """Predicts each row of `context` from its training folds, or from all other rows if it has no splitter.

    The rows in `spec.without_rows` are predicted too. Otherwise, excluding rows with large errors would
    always improve the score.
    """

    def __init__(self, context: FitContext) -> None:
        least_squares, spec = context.validation, context.spec
        encoder = least_squares.encoder
        self.spec, self.splitter, self.row_count = spec, least_squares.splitter, least_squares.row_count
        self.encoder = encoder.include_set_aside_rows() if spec.without_rows else encoder
        self.is_exact_fit = least_squares.elimination.is_exact_fit and not spec.penalty
        self.scored_folds = find_scored_folds(least_squares)
        self.fold_predictor = context.fold_predictor
        self.has_floor = spec.optimism is not None and least_squares.ranges[spec.target][0] >= 0
        self.target_mean = float(spec.target_transform.invert(least_squares.target_mean))
        self._predictor = replace(LinearPredictor.from_solution(least_squares), encoder=self.encoder)
        self._table_row_count = context.source.row_count
        # A small table is evaluated once, with the leverage that the fit has computed already.
        self._table_results: tuple[FittedRows, FloatArray] | None = None
        if is_sampled_whole(context.source) and not (self.splitter or spec.without_rows):
            block = context.evidence.sample.block
            self._table_results = block, block.target - block.held_out_residuals

    @property
    def required_columns(self) -> tuple[str, ...]:
        """The table columns that `compute_errors` reads."""
        return (*self.spec.columns, *(self.splitter.required_columns if self.splitter else ()))

    def rescale_target(self, spec: ModelSpec) -> HeldOutPredictor | None:
        """Return the predictor of `spec`, or None if that needs a refit.

        If `spec` differs only in the target's transform, the leverage is the same, and one projection onto
        the whitened columns gives the fitted values.
        """
        transform = spec.target_transform
        if self._table_results is None or spec != replace(self.spec, target_transform=transform):
            return None
        block, _ = self._table_results
        with np.errstate(all="ignore"):
            target, root_weights = transform.apply(block.rows.numbers[spec.target]), np.sqrt(block.weights)
            weighted = (target - target.mean() * spec.intercept) * root_weights
            residuals = weighted - block.whitened @ weighted @ block.whitened
        # The comparison is also false for a target outside the transform's domain, which the refit reports.
        if not np.linalg.norm(residuals) > _MIN_RESIDUAL_RATIO * np.linalg.norm(weighted):
            return None
        complements = np.where(block.leverage < MAX_LEVERAGE, 1 - block.leverage, np.nan)
        rescaled = copy.copy(self)
        rescaled.spec, rescaled.is_exact_fit = spec, False
        rescaled._table_results = block, target - residuals / root_weights / complements
        return rescaled

    @np.errstate(over="ignore")
    def compute_errors(self, chunk: Chunk) -> tuple[FloatArray, FloatArray]:
        """Return the error, in the target's original units, and the weight of each row of `chunk`.

        A row that cannot be predicted has an error of NaN. A row that is not usable also has a weight of 0.
        """
        is_table = len(chunk) == self._table_row_count
        block, predicted = (self._table_results if is_table else None) or self._predict_chunk(chunk)
        rows = block.rows
        actual = rows.numbers[self.spec.target]
        predicted = self.spec.target_transform.invert(predicted)
        row_errors = actual - (np.maximum(predicted, 0) if self.has_floor else predicted)
        if self.is_exact_fit:
            row_errors[np.abs(row_errors) < 1e-12 * np.abs(actual).max(initial=0)] = 0
        if rows.kept_indices is None:
            return row_errors, block.weights
        errors, weights = np.full(len(chunk), np.nan), np.zeros(len(chunk))
        errors[rows.kept_indices], weights[rows.kept_indices] = row_errors, block.weights
        return errors, weights

    def _predict_chunk(self, chunk: Chunk) -> tuple[FittedRows, FloatArray]:
        block = self._predictor.evaluate_chunk(chunk)
        if self.fold_predictor is None:
            is_set_aside = find_set_aside_rows(self.spec, block.rows.chunk)
            return block, np.where(is_set_aside, block.fitted, block.target - block.held_out_residuals)
        splitter = self.fold_predictor.splitter
        folds = splitter.assign_folds(splitter.select_required_columns(chunk, block.rows))
        return block, self.fold_predictor.predict_columns(block.columns, folds)

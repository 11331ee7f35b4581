"""Mergeable statistics of the residuals. One pass over all rows collects what every check needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.evaluation.probes import PowerProbe, evaluate_probes
from linreg.least_squares.residuals import MAX_LEVERAGE, FittedRows
from linreg.sources.chunk import Chunk, to_index_array

_EXTREME_ROW_COUNT = 25  # for each of residual, leverage and influence


@dataclass(frozen=True)
class ExtremeRows:
    """The rows with the largest residual, leverage or influence."""

    row_numbers: IntArray
    positions: IntArray
    residuals: FloatArray  # weighted, in residual SDs
    leverage: FloatArray
    whitened: FloatArray  # the whitened columns, with one matrix row for each data row

    @property
    def cooks_distances(self) -> FloatArray:
        """Cook's distance of each row."""
        column_count: int = self.whitened.shape[1]
        return self.residuals**2 * self.leverage / (1 - self.leverage) ** 2 / column_count

    def __getitem__(self, indices: IntArray) -> ExtremeRows:
        return ExtremeRows(*(values[indices] for values in vars(self).values()))

    def __add__(self, other: ExtremeRows) -> ExtremeRows:
        merged = ExtremeRows(
            *(np.concatenate(pair) for pair in zip(vars(self).values(), vars(other).values(), strict=True))
        )
        return merged[_find_extreme_indices(merged.residuals, merged.leverage)]


@dataclass(frozen=True)
class ResidualMoments:
    """Sums of powers of the studentised residuals, over the rows whose leverage is below 1."""

    row_count: int
    absolute_sum: float
    square_sum: float
    cube_sum: float
    held_out_square_sum: float  # of the leave-one-out residuals

    def __add__(self, other: ResidualMoments) -> ResidualMoments:
        return ResidualMoments(
            self.row_count + other.row_count,
            self.absolute_sum + other.absolute_sum,
            self.square_sum + other.square_sum,
            self.cube_sum + other.cube_sum,
            self.held_out_square_sum + other.held_out_square_sum,
        )


@dataclass(frozen=True)
class ResidualStatistics:
    """Sums over rows. Residuals are weighted, and in units of the residual SD.

    Attributes:
        moments: The sums of powers of the residuals.
        probe_column_products: The products of each weighted probe with the whitened columns.
        probe_residual_products: The product of each weighted probe with the residuals.
        probe_squares: The sum of squares of each weighted probe.
        spread_sums: Σv, Σv² and Σv·|studentised residual|, where v is each column, then the fitted value,
            then each probe.
        raw_target_sums: The weighted Σv·y for each column v, then Σy and Σy², where y is the target before
            its transform. All zero if the target has no transform.
        extreme_rows: The rows with the largest residual, leverage or influence.
    """

    moments: ResidualMoments
    probe_column_products: FloatArray
    probe_residual_products: FloatArray
    probe_squares: FloatArray
    spread_sums: FloatArray
    raw_target_sums: FloatArray
    extreme_rows: ExtremeRows

    def __add__(self, other: ResidualStatistics) -> ResidualStatistics:
        return ResidualStatistics(
            self.moments + other.moments,
            self.probe_column_products + other.probe_column_products,
            self.probe_residual_products + other.probe_residual_products,
            self.probe_squares + other.probe_squares,
            self.spread_sums + other.spread_sums,
            self.raw_target_sums + other.raw_target_sums,
            self.extreme_rows + other.extreme_rows,
        )


def compute_residual_statistics(
    block: FittedRows, probes: Sequence[PowerProbe], residual_sd: float
) -> ResidualStatistics:
    """Return the statistics of some training rows.

    Args:
        block: The results of the least-squares fit on those rows.
        probes: As for `evaluate_probes`.
        residual_sd: The unit of the residuals. It must not be 0.
    """
    spec, root_weights = block.predictor.encoder.spec, np.sqrt(block.weights)
    residuals = block.residuals * (root_weights / residual_sd)
    is_informative = block.leverage < MAX_LEVERAGE
    inflation = 1 / np.where(is_informative, 1 - block.leverage, np.inf)
    studentised = residuals * np.sqrt(inflation)
    magnitudes, squares = np.abs(studentised), studentised * studentised

    probe_values = evaluate_probes(block, probes)
    standardised_fitted = (block.fitted[None] - probes[-1].mean) / probes[-1].sd
    multipliers, uninformative_indices = (
        np.array([is_informative, magnitudes]),
        np.flatnonzero(~is_informative),
    )
    spread_sums = [
        _compute_spread_sums(values, multipliers, uninformative_indices)
        for values in (block.columns, standardised_fitted, probe_values)
    ]
    probe_squares = spread_sums[-1][:, 1]
    if spec.weights:
        probe_values *= root_weights
    if spec.weights or len(uninformative_indices):
        probe_squares = np.vecdot(probe_values, probe_values)
    raw_target_sums = np.zeros(len(block.columns) + 2)
    if spec.is_target_transformed:  # a leaking input may copy the raw target while the model fits its log
        raw_target = block.rows.numbers[spec.target]
        weighted = raw_target * block.weights
        raw_target_sums[:] = *(block.columns @ weighted), weighted.sum(), raw_target @ weighted
    extreme_indices = _find_extreme_indices(residuals, block.leverage)
    extreme_chunk = Chunk({}, block.rows.chunk.positions, block.rows.chunk.row_numbers)[extreme_indices]
    return ResidualStatistics(
        moments=ResidualMoments(
            int(is_informative.sum()),
            float(magnitudes.sum()),
            float(squares.sum()),
            float(squares @ studentised),
            float(squares @ inflation),
        ),
        probe_column_products=np.dot(probe_values, block.whitened.T),
        probe_residual_products=np.dot(probe_values, residuals),
        probe_squares=probe_squares,
        spread_sums=np.vstack(spread_sums),
        raw_target_sums=raw_target_sums,
        extreme_rows=ExtremeRows(
            to_index_array(extreme_chunk.row_numbers),
            to_index_array(extreme_chunk.positions),
            residuals[extreme_indices],
            block.leverage[extreme_indices],
            block.whitened[:, extreme_indices].T,
        ),
    )


def _find_extreme_indices(residuals: FloatArray, leverage: FloatArray) -> IntArray:
    candidates = np.flatnonzero(leverage < MAX_LEVERAGE)
    if len(candidates) <= _EXTREME_ROW_COUNT:
        return candidates
    if len(candidates) < len(leverage):
        residuals, leverage = residuals[candidates], leverage[candidates]
    studentised_squares = residuals**2 / (1 - leverage)
    scores = [studentised_squares, leverage, studentised_squares * leverage / (1 - leverage)]
    return candidates[np.unique(np.argpartition(scores, -_EXTREME_ROW_COUNT)[:, -_EXTREME_ROW_COUNT:])]


def _compute_spread_sums(
    values: FloatArray, multipliers: FloatArray, omitted_indices: IntArray
) -> FloatArray:
    """`multipliers` has a row of ones and a row of magnitudes. Both are 0 at `omitted_indices`."""
    if len(omitted_indices):
        values = values.copy()
        values[:, omitted_indices] = 0
    sums, products = (np.dot(values, row) for row in multipliers)
    return np.column_stack([sums, np.vecdot(values, values), products])

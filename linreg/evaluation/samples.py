"""Row samples for charts: all of a small table, or a uniform sample of a large one plus its extremes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import add

import numpy as np
import pandas as pd

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.formatting import format_rounded
from linreg.core.messages import Message, Text
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.least_squares.residuals import MAX_LEVERAGE
from linreg.model.model import Model
from linreg.model.prediction.cases import to_timestamp
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import CategoryCodes, Chunk, to_index_array
from linreg.sources.sampling import draw_positions, fetch_rows

MAX_POINTS = 500


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows selected from a table of `total_row_count` rows."""

    values: pd.DataFrame  # the table's columns, indexed by row number
    total_row_count: int

    @property
    def caption(self) -> Text:
        """The note that charts show only a sample. Empty if the sample has every row."""
        if len(self.values) >= self.total_row_count:
            return ""
        return Message(
            "The charts show about {sample_size} of the {total:,} rows: an even sample, plus the most "
            "extreme rows.",
            sample_size=format_rounded(len(self.values), 1),
            total=self.total_row_count,
        )


@dataclass(frozen=True, eq=False)
class FittedSample(Sample):
    """A sample of training rows, with a model's results for each.

    Attributes:
        fits: A row for each row of `values`. The columns `actual`, `predicted` and `held_out` are in
            original units; `fitted`, `residual`, `standardised`, `leverage` and `cook` refer to the fitted
            scale; `sampling_weight` is the number of training rows that the row represents. With a penalty,
            `leverage` and `cook` are 0, and `held_out` equals `predicted`.
        columns: The kept working columns.
    """

    row_results: pd.DataFrame
    columns: FloatArray


def sample_columns(source: Source, columns: Sequence[str]) -> Sample:
    """Sample `columns` of `source`, including the rows with each numeric column's minimum and maximum."""
    positions = _draw_uniform_positions(source, MAX_POINTS)
    if len(positions) < source.row_count:
        job = MapReduceJob(Message("Finding extremes"), columns, _find_column_extremes, add, 1)
        extremes = np.array(source.run_job(job))
        for column_index in np.unique(extremes[:, 0]) if len(extremes) else ():
            _, values, candidates = extremes[extremes[:, 0] == column_index].T
            positions = np.union1d(positions, candidates[[values.argmin(), values.argmax()]].astype(int))
    return Sample(build_frame(source, fetch_rows(source, columns, positions)), source.row_count)


def _draw_uniform_positions(source: Source, max_points: int) -> IntArray:
    return draw_positions(source.row_count, max_points, np.random.default_rng(0))


def _find_column_extremes(chunk: Chunk) -> list[tuple[float, float, float]]:
    """Return (column index, value, row position) for the minimum and maximum of each numeric column."""
    extremes: list[tuple[float, float, float]] = []
    for column_index, values in enumerate(chunk.columns.values()):
        if not isinstance(values, CategoryCodes) and len(values):
            indices = [values.argmin(), values.argmax()]
            if np.isnan(values[indices[0]]):
                indices = [] if np.isnan(values).all() else [np.nanargmin(values), np.nanargmax(values)]
            extremes += [(column_index, values[index], chunk.positions[index]) for index in indices]
    return extremes


def build_frame(source: Source, chunks: Sequence[Chunk]) -> pd.DataFrame:
    """Return `chunks` of `source` as one frame, indexed by row number."""

    def concatenate_column(name: str) -> object:
        values = np.concatenate(
            [
                np.array([*part.labels, None], dtype=object)[part.codes]
                if isinstance(part, CategoryCodes)
                else part.astype(float)
                for part in (chunk.columns[name] for chunk in chunks)
            ]
        )
        return to_timestamp(values) if source.kinds[name] == "date" else values

    row_numbers = np.concatenate([to_index_array(chunk.row_numbers) for chunk in chunks])
    return pd.DataFrame({name: concatenate_column(name) for name in chunks[0].columns}).set_axis(row_numbers)


def sample_fitted_rows(
    model: Model, source: Source, context: DiagnosticContext | None = None, max_points: int = MAX_POINTS
) -> FittedSample:
    """Sample the training rows, and evaluate a model on them.

    Args:
        model: The fitted model.
        source: Its training rows.
        context: If given, the rows with the largest residual, leverage and influence are included, and so
            is any column that orders or groups the rows.
        max_points: The approximate size of the uniform sample.
    """
    training = model.training
    uniform_positions = _draw_uniform_positions(source, max_points * source.row_count // training.rows_used)
    extreme_positions = uniform_positions[:0]
    if context and len(uniform_positions) < source.row_count:
        extreme_positions = context.residual_statistics.extreme_rows.positions
    names = list(
        dict.fromkeys([*model.spec.columns, *filter(None, [context.dependence.column if context else None])])
    )
    fetched_positions = np.union1d(uniform_positions, extreme_positions)
    chunks = fetch_rows(source, names, fetched_positions)
    blocks = [model.predictor.evaluate_chunk(chunk) for chunk in chunks]
    target = np.concatenate([block.target for block in blocks])
    fitted = np.concatenate([block.fitted for block in blocks])
    leverage = np.concatenate([block.leverage for block in blocks])
    weights = np.concatenate([block.weights for block in blocks])
    residuals = np.concatenate([block.residuals for block in blocks]) * (not model.outcome.is_exact_fit)
    positions = np.concatenate([to_index_array(block.rows.chunk.positions) for block in blocks])

    if model.spec.penalty:  # the leverage is that of least squares, and does not scale a penalised residual
        leverage = np.zeros_like(leverage)
        residual_sd = math.sqrt(model.outcome.residual_sum_of_squares / training.rows_used)
    else:
        residual_sd = model.residual_sd
    leverage_complement = np.where(leverage < MAX_LEVERAGE, 1 - leverage, np.nan)
    standardised = residuals * np.sqrt(weights) / (residual_sd or 1.0) / np.sqrt(leverage_complement)
    is_extreme = np.isin(positions, extreme_positions)
    rows_per_point = (training.rows_used - is_extreme.sum()) / max(int((~is_extreme).sum()), 1)
    targets = {"actual": target, "predicted": fitted, "held_out": target - residuals / leverage_complement}
    with np.errstate(over="ignore"):
        fits = {name: model.spec.target_transform.invert(values) for name, values in targets.items()}
    fits |= {
        "fitted": fitted,
        "residual": residuals,
        "standardised": standardised,
        "leverage": leverage,
        "cook": standardised**2 * leverage / leverage_complement / len(model.kept_indices),
        "sampling_weight": np.where(is_extreme, 1, rows_per_point),
    }
    frame = build_frame(source, chunks)[np.isin(fetched_positions, positions)]
    columns = np.concatenate([block.columns for block in blocks], axis=1)
    return FittedSample(frame, training.rows_used, pd.DataFrame(fits, index=frame.index), columns)

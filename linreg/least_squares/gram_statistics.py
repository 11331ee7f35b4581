"""The pass over the rows: the Gram matrices of the working columns and the target, with counts and ranges."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.messages import Message
from linreg.design.encoder import Encoder
from linreg.design.rows.selection import fill_empty_ranges
from linreg.least_squares.splitters import RandomRunSplitter, Splitter
from linreg.linalg.double_double import AnyPrecisionArray, compute_gram, match_precision
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import Chunk

MAX_LISTED_MISSING_ROWS = 50
_VALUES_PER_TILE = 360_448  # about 3 MB for each thread
_MIN_TILE_ROWS = 4096


@dataclass(frozen=True, eq=False)
class GramStatistics:
    """The sufficient statistics of a set of rows. Adding two gives those of both sets.

    Attributes:
        row_count: The number of usable rows.
        grams: A Gram matrix for each fold, or a single one if there is no splitter.
        ranges: The minimum and maximum of the numeric inputs, the target, the weights, and then each power
            or product.
        log_weight_sum: The sum of the logarithms of the weights.
        missing_row_count: The number of rows that have a missing value.
        missing_row_numbers: The first `MAX_LISTED_MISSING_ROWS` of those rows.
    """

    row_count: int
    grams: AnyPrecisionArray
    ranges: FloatArray
    log_weight_sum: float
    missing_row_count: int
    missing_row_numbers: IntArray

    def __add__(self, other: GramStatistics) -> GramStatistics:
        ranges = np.minimum(self.ranges, other.ranges)
        ranges[:, 1] = np.maximum(self.ranges[:, 1], other.ranges[:, 1])
        with np.errstate(all="ignore"):
            grams = self.grams + other.grams
        return GramStatistics(
            self.row_count + other.row_count,
            grams,
            ranges,
            self.log_weight_sum + other.log_weight_sum,
            self.missing_row_count + other.missing_row_count,
            np.concatenate([self.missing_row_numbers, other.missing_row_numbers])[:MAX_LISTED_MISSING_ROWS],
        )

    @property
    def fold_count(self) -> int:
        return len(self.grams)

    def sum_folds(self, folds: Iterable[int]) -> AnyPrecisionArray:
        """Return the Gram matrix of the rows in `folds`, which must not be empty."""
        first, *others = (self.grams[fold] for fold in folds)
        return sum(others, first)


def find_compound_columns(encoder: Encoder) -> list[int]:
    """Return the indices of the powers and products in `encoder`, whose ranges the pass must measure."""
    return [
        j
        for j, column in enumerate(encoder.columns)
        if column.has_numeric_factor and not column.scalar_transform
    ]


def accumulate_statistics(
    source: Source, encoder: Encoder, trend: FloatArray, exact: bool, splitter: Splitter | None
) -> GramStatistics:
    """Compute the statistics in one pass.

    Args:
        source: The table.
        encoder: Selects the rows and builds the working columns.
        trend: Approximate coefficients, whose fit is subtracted from the target before summing. This keeps
            the rounding error small relative to the residuals, even when the fit is close.
        exact: Compute in double-double precision.
        splitter: If given, each of its folds gets a Gram matrix.
    """
    columns = list(dict.fromkeys([*encoder.spec.columns, *(splitter.required_columns if splitter else ())]))
    map_chunk = partial(
        _compute_chunk_statistics, encoder, find_compound_columns(encoder), trend, exact, splitter
    )
    values_per_row = (len(encoder.columns) + 1) * (2 if exact else 1)
    if not exact and encoder.plain_centres is not None:
        values_per_row //= 2  # its tiles fit the cache, so larger blocks only save overhead
    statistics = source.run_job(
        MapReduceJob(Message("Fitting"), columns, map_chunk, GramStatistics.__add__, values_per_row)
    )
    return replace(statistics, ranges=fill_empty_ranges(statistics.ranges))


@np.errstate(all="ignore")  # an overflow is reported once, with its column's name, from the merged statistics
def _compute_chunk_statistics(
    encoder: Encoder,
    compound_indices: list[int],
    trend: FloatArray,
    exact: bool,
    splitter: Splitter | None,
    chunk: Chunk,
) -> GramStatistics:
    if not exact and (statistics := _compute_plain_statistics(encoder, trend, splitter, chunk)):
        return statistics
    rows = encoder.row_selector(chunk)
    matrix = encoder.encode_rows(rows, exact, allow_overwrite=True)
    if exact:
        for j in np.flatnonzero(trend):
            matrix[-1] -= matrix[j] * trend[j]
    else:
        matrix[-1] -= np.dot(trend, matrix[:-1])
    if splitter is None:
        grams = compute_gram(matrix)[None]
    else:
        grams = match_precision(matrix, np.zeros((splitter.fold_count, len(matrix), len(matrix))))
        for fold, indices in splitter.split_chunk(splitter.select_required_columns(chunk, rows)):
            grams[fold] += compute_gram(matrix[:, indices])
    ranges = rows.ranges
    if compound_indices:
        products = encoder.iterate_original_columns(rows.get_input_values(encoder.levels), compound_indices)
        ranges = np.vstack(
            [ranges, [(values.min(initial=np.inf), values.max(initial=-np.inf)) for values in products]]
        )
    log_weight_sum = float(np.log(encoder.get_weights(rows)).sum()) if encoder.spec.weights else 0.0
    return GramStatistics(
        len(rows),
        grams,
        ranges,
        log_weight_sum,
        len(rows.missing_row_numbers),
        rows.missing_row_numbers[:MAX_LISTED_MISSING_ROWS],
    )


def _compute_plain_statistics(
    encoder: Encoder, trend: FloatArray, splitter: Splitter | None, chunk: Chunk
) -> GramStatistics | None:
    """Return the statistics of a `chunk` that needs only centring, or None if it needs `encoder` in full.

    This common case has so little Python code for each step that it can work on tiles that stay in the CPU
    cache, which saves much of the time.
    """
    centres = encoder.plain_centres
    if centres is None or not len(chunk) or not (splitter is None or isinstance(splitter, RandomRunSplitter)):
        return None
    columns = [np.asarray(chunk.columns[name]) for name in encoder.spec.columns]
    width = len(columns) + 1
    tile_size = max(_VALUES_PER_TILE // width, _MIN_TILE_ROWS)
    grams, buffer = (
        np.zeros((splitter.fold_count if splitter else 1, width, width)),
        np.empty(width * tile_size),
    )
    minima, maxima = [], []
    np.setbufsize(1024)  # NumPy would buffer a tile's shorter rows; the caller's `errstate` restores it
    for fold, run in splitter.split_chunk(chunk) if splitter else [(0, slice(None))]:
        first, last, _ = run.indices(len(chunk))
        for start in range(first, last, tile_size):
            stop = min(start + tile_size, last)
            matrix = buffer[: width * (stop - start)].reshape(width, -1)
            matrix[0], numbers = 1, matrix[1:]
            np.concatenate([values[start:stop] for values in columns], out=numbers.reshape(-1))
            minima.append(numbers.min(axis=1))
            maxima.append(numbers.max(axis=1))
            if not np.isfinite(maxima[-1] - minima[-1]).all():
                return None
            numbers -= centres[:, None]
            matrix[-1] -= np.dot(trend, matrix[:-1])
            grams[fold] += compute_gram(matrix)
    ranges = np.column_stack([np.min(minima, axis=0), np.max(maxima, axis=0)])
    return GramStatistics(len(chunk), grams, ranges, 0.0, 0, np.zeros(0, dtype=np.int64))

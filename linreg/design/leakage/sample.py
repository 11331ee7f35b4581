"""The rows on which leaks are detected, and the statistics that the detectors share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.sources.base import SAMPLE_ROW_COUNT, Source
from linreg.sources.chunk import CategoryCodes, Chunk
from linreg.sources.sampling import draw_positions, fetch_rows

_MAX_DECIMALS = 10


@dataclass(frozen=True, eq=False)
class TargetSample:
    """Rows that have a target, in the table's order.

    Attributes:
        target: The target in original units.
        numbers: Each numeric or date input, with NaN for a missing value.
        codes: Each text input as the index of its level in sorted order, with NaN for a missing value.
        date_columns: The keys of `numbers` that hold dates.
    """

    target: FloatArray
    numbers: dict[str, FloatArray]
    codes: dict[str, FloatArray]
    date_columns: frozenset[str]

    @classmethod
    def create(cls, source: Source, target: str, chunks: Sequence[Chunk]) -> TargetSample:
        """Concatenate `chunks` of `source`, which all have the column `target` and the same inputs."""
        columns = {name: _concatenate_column(chunks, name) for name in chunks[0].columns}
        target_values = columns.pop(target)
        has_target = np.isfinite(target_values)
        columns = {name: values[has_target] for name, values in columns.items()}
        return cls(
            target_values[has_target],
            {name: values for name, values in columns.items() if source.kinds[name] != "text"},
            {name: values for name, values in columns.items() if source.kinds[name] == "text"},
            frozenset(name for name in columns if source.kinds[name] == "date"),
        )

    @property
    def measurements(self) -> dict[str, FloatArray]:
        """`numbers` without the dates."""
        return {name: values for name, values in self.numbers.items() if name not in self.date_columns}


def fetch_sample_chunks(source: Source, columns: Sequence[str]) -> list[Chunk]:
    """Return `columns` for a bounded sample of `source`. It is the same for a frame, a scan and Dask."""
    return fetch_rows(source, columns, draw_sample_positions(source))


def draw_sample_positions(source: Source) -> IntArray:
    """Return the positions of the rows that `fetch_sample_chunks` returns for `source`."""
    return draw_positions(source.row_count, SAMPLE_ROW_COUNT, np.random.default_rng(0))


def _concatenate_column(chunks: Sequence[Chunk], name: str) -> FloatArray:
    parts = [chunk.columns[name] for chunk in chunks]
    if categories := [part for part in parts if isinstance(part, CategoryCodes)]:
        return _rank_labels(categories)
    values = np.concatenate([chunk.get_floats(name) for chunk in chunks])
    return np.where(np.isfinite(values), values, np.nan)


def _rank_labels(parts: Sequence[CategoryCodes]) -> FloatArray:
    """Return the index of each row's label among the sorted labels that occur in `parts`, or NaN."""
    used_codes = [np.flatnonzero(np.bincount(part.codes[part.codes >= 0])).tolist() for part in parts]
    labels = {part.labels[code] for part, codes in zip(parts, used_codes, strict=True) for code in codes}
    ranks = {label: rank for rank, label in enumerate(sorted(labels))}
    columns = []
    for part, codes in zip(parts, used_codes, strict=True):
        part_ranks = np.full(len(part.labels) + 1, np.nan)
        part_ranks[codes] = [ranks[part.labels[code]] for code in codes]
        columns.append(part_ranks[part.codes])
    return np.concatenate(columns)


def estimate_resolution(values: FloatArray) -> float:
    """Return the power of ten to which the finite `values` are rounded, or else float32's resolution."""
    magnitude = float(np.abs(values).max(initial=0))
    with np.errstate(all="ignore"):
        for decimals in range(-3, _MAX_DECIMALS):
            scaled = values * 10.0**decimals
            # The tolerance covers decimals that were stored as float32.
            tolerance = np.minimum(2e-7 * np.abs(scaled), 0.05)
            if (np.abs(scaled - np.round(scaled)) <= tolerance).all():
                return max(10.0**-decimals, 2e-7 * magnitude)
    return 2e-7 * magnitude


def compute_ranks(values: FloatArray) -> FloatArray:
    """Return the rank of each of `values`, which has no NaN. Ties share their average rank."""
    _, indices, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: FloatArray = (np.cumsum(counts) - counts / 2)[indices]
    return ranks


def standardise_columns(columns: Sequence[FloatArray], row_count: int) -> FloatArray:
    """Return `columns` as a matrix of `row_count` rows, centred and of norm 1 or 0. NaN becomes the mean."""
    matrix = np.array(columns, dtype=float).reshape(len(columns), row_count).T
    is_present = ~np.isnan(matrix)
    matrix = np.where(is_present, matrix, 0)
    matrix /= np.abs(matrix).max(axis=0, initial=1e-300)  # squares cannot overflow
    matrix = (matrix - matrix.sum(axis=0) / np.maximum(is_present.sum(axis=0), 1)) * is_present
    norms = np.linalg.norm(matrix, axis=0)
    standardised: FloatArray = matrix / np.where(norms > 1e-12, norms, np.inf)
    return standardised

"""Selection of the rows of a chunk that a fit can use."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, compress
from operator import add, or_

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray, IntArray
from linreg.core.errors import LinregError
from linreg.core.formatting import format_number
from linreg.core.messages import Message, join_sentences
from linreg.design.filters import compute_filter_mask
from linreg.design.input_values import InputValues
from linreg.design.levels import Levels
from linreg.design.spec import ModelSpec
from linreg.design.transforms.arithmetic import Ratio
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import CategoryCodes, Chunk, select_indices, to_index_array
from linreg.sources.sampling import RUN_SAMPLE_ROW_COUNT, concatenate_chunks, draw_run_positions

# Fills a column that has no value in the rows used. It is in the domain of every transform.
EMPTY_COLUMN_VALUE = 1.0

_FINITE_ADVICE = Message("A fit needs finite numbers: correct it or leave it blank.")
_RECIPROCAL_ADVICE = Message(
    "Reciprocal weights need numbers above zero: filter out the other rows, or choose other weights."
)


@dataclass(frozen=True)
class SelectedRows:
    """The usable rows of a chunk.

    Attributes:
        chunk: Those rows, in the columns of the spec.
        matrix: A row of ones, and then a row for each of `RowSelector.numeric_columns`.
        numbers: The rows of `matrix`, by column name. Under `missing="indicator"`, an input may be NaN.
        categories: The category columns.
        ranges: The minimum and the maximum of each of `numbers`.
        kept_indices: The indices of these rows in the original chunk. None if every row was kept.
        missing_row_numbers: The rows that were dropped for a missing value, and for no other reason.
        is_complete: Whether no value in `matrix` is NaN.
    """

    chunk: Chunk
    matrix: FloatArray
    numbers: Mapping[str, FloatArray]
    categories: Mapping[str, CategoryCodes]
    ranges: FloatArray
    kept_indices: IntArray | None
    missing_row_numbers: IntArray
    is_complete: bool

    def __len__(self) -> int:
        return len(self.chunk)

    def get_input_values(self, levels: Mapping[str, Levels]) -> InputValues:
        """Return these rows with each category coded as indices into its `levels`."""
        codes = {name: levels[name].recode(category) for name, category in self.categories.items()}
        return InputValues(len(self), self.numbers, codes)


class RowSelector:
    """Drops the rows that `spec` sets aside or filters out, and those with a weight of 0.

    It also drops those with a missing value, unless `spec.missing` lets the encoder fill it.
    With `keeps_set_aside_rows`, it keeps each row in `spec.without_rows` whose values are valid.
    """

    def __init__(self, spec: ModelSpec, keeps_set_aside_rows: bool = False) -> None:
        self.spec, self._keeps_set_aside_rows = spec, keeps_set_aside_rows
        self.category_columns = list(spec.category_columns)
        numeric_columns = {*spec.numeric_inputs, spec.target, spec.weights}
        self.numeric_columns = [name for name in spec.columns if name in numeric_columns]
        self._denominators = [item.second for item in spec.variables if isinstance(item, Ratio)]

    @property
    def cache_key(self) -> Hashable:
        """Equal for two selectors that keep the same rows."""
        spec = self.spec
        columns = (frozenset(spec.columns), spec.target, spec.weights, frozenset(self._denominators))
        return columns, spec.missing, spec.filters, spec.without_rows, self._keeps_set_aside_rows

    def __call__(self, chunk: Chunk) -> SelectedRows:
        # Few, large NumPy calls: with one for each column, threads would contend for the GIL.
        columns = [np.ones(len(chunk)), *(np.asarray(chunk.columns[name]) for name in self.numeric_columns)]
        matrix = np.concatenate(columns, dtype=np.float64).reshape(len(columns), len(chunk))
        categories = {name: chunk.get_codes(name) for name in self.category_columns}
        minima = matrix[1:].min(axis=1, initial=np.inf)
        # NaN propagates to a column's minimum, so complete data needs no other search.
        incomplete_numbers = dict(
            compress(zip(self.numeric_columns, matrix[1:], strict=True), np.isnan(minima))
        )
        is_dropped, is_missing = self._find_dropped_rows(chunk, incomplete_numbers, categories)

        kept_indices = None
        missing_rows: IntArray = np.zeros(0, dtype=np.int64)
        if is_dropped.any():
            kept_indices = np.flatnonzero(~is_dropped)
            missing_indices = np.flatnonzero(is_missing)
            missing_rows = to_index_array(select_indices(chunk.row_numbers, missing_indices))
            categories = {name: category[kept_indices] for name, category in categories.items()}
            matrix = matrix.take(kept_indices, axis=1, mode="clip")
            minima = matrix[1:].min(axis=1, initial=np.inf)
        filtered_columns = {item.column: chunk.columns[item.column] for item in self.spec.filters}
        selected = Chunk(filtered_columns, chunk.positions, chunk.row_numbers)
        selected = selected if kept_indices is None else selected[kept_indices]
        numbers = dict(zip(self.numeric_columns, matrix[1:], strict=True))
        selected = replace(selected, columns={**selected.columns, **categories, **numbers})
        if is_complete := not np.isnan(minima).any():
            maxima = matrix[1:].max(axis=1, initial=-np.inf)
        else:
            minima = np.fmin.reduce(matrix[1:], axis=1, initial=np.inf)
            maxima = np.fmax.reduce(matrix[1:], axis=1, initial=-np.inf)
        ranges = np.column_stack([minima, maxima])
        rows = SelectedRows(
            selected, matrix, numbers, categories, ranges, kept_indices, missing_rows, is_complete
        )
        if len(rows):
            self._reject_invalid_values(rows)
        return rows

    def find_usable_rows(self, chunk: Chunk) -> IntArray:
        """Return the indices of the rows of `chunk` that a call would keep, without copying them."""
        categories = {name: chunk.get_codes(name) for name in self.category_columns}
        numbers = {name: np.asarray(chunk.columns[name]) for name in self.numeric_columns}
        return np.flatnonzero(~self._find_dropped_rows(chunk, numbers, categories)[0])

    def _find_dropped_rows(
        self, chunk: Chunk, numbers: Mapping[str, FloatArray], categories: Mapping[str, CategoryCodes]
    ) -> tuple[BoolArray, BoolArray]:
        """Return masks of the dropped rows, and of those among them that only have a missing value.

        `numbers` must include every numeric column that has a NaN.
        """
        spec, is_missing = self.spec, np.zeros(len(chunk), dtype=bool)
        for name, values in numbers.items():
            if spec.missing != "indicator" or name in (spec.target, spec.weights):
                is_missing |= np.isnan(values)
        if spec.missing != "indicator":
            for category in categories.values():
                is_missing |= category.codes < 0
            for name in self._denominators:
                is_missing |= chunk.get_floats(name) == 0
        is_excluded = self._find_excluded_rows(chunk)
        is_dropped = is_missing | is_excluded
        if spec.weights and spec.weight_exponent > 0:
            is_dropped |= chunk.get_floats(spec.weights) == 0
        return is_dropped, is_missing & ~is_excluded

    def _find_excluded_rows(self, chunk: Chunk) -> BoolArray:
        is_excluded = ~compute_filter_mask(self.spec.filters, chunk)
        if self.spec.without_rows:
            indices = np.flatnonzero(find_set_aside_rows(self.spec, chunk))
            if self._keeps_set_aside_rows:
                masks = [
                    is_invalid
                    for name in self.numeric_columns
                    for is_invalid, _ in self._check_values(name, chunk.get_floats(name)[indices])
                ]
                indices = indices[np.any(masks, axis=0)]
            is_excluded[indices] = True
        return is_excluded

    def _check_values(self, name: str, values: FloatArray) -> Iterator[tuple[BoolArray, Message]]:
        """Yield, for each rule on the column `name`, a mask of the `values` that break it, and its advice."""
        spec = self.spec
        yield np.isinf(values), _FINITE_ADVICE
        if domain := spec.domains.get(name):
            yield domain.excludes(values), domain.fit_advice
        if name == spec.weights and spec.weight_exponent < 0:
            yield values <= 0, _RECIPROCAL_ADVICE
        elif name == spec.weights:
            yield values < 0, Message("Weights must be zero or more.")

    def _reject_invalid_values(self, rows: SelectedRows) -> None:
        domains, weights = self.spec.domains, self.spec.weights
        for name, (minimum, maximum) in zip(self.numeric_columns, rows.ranges.tolist(), strict=True):
            # Every domain includes the positive numbers.
            is_restricted = minimum <= 0 and (name in domains or name == weights)
            if not is_restricted and minimum > -np.inf and maximum < np.inf:
                continue
            for is_invalid, advice in self._check_values(name, rows.numbers[name]):
                if is_invalid.any():
                    index = int(np.argmax(is_invalid))
                    problem = Message(
                        "{column} is {value} in row {row}.",
                        column=name,
                        value=format_number(rows.numbers[name][index]),
                        row=int(rows.chunk.row_numbers[index]),
                    )
                    raise LinregError(join_sentences([problem, advice]))


def find_set_aside_rows(spec: ModelSpec, chunk: Chunk) -> BoolArray:
    """Return whether each row of `chunk` is in `spec.without_rows`."""
    if not spec.without_rows:
        return np.zeros(len(chunk), dtype=bool)
    return np.isin(to_index_array(chunk.row_numbers), spec.without_rows)


def fill_empty_ranges(ranges: FloatArray) -> FloatArray:
    """Return `ranges`, a minimum and a maximum in each row, with `EMPTY_COLUMN_VALUE` for an empty one."""
    return np.where(ranges[:, :1] > ranges[:, 1:], EMPTY_COLUMN_VALUE, ranges)


def read_usable_runs(
    source: Source, selector: RowSelector, columns: Sequence[str], usable_count: int
) -> Chunk:
    """Return `source.read_run_sample(columns)`, unless `selector` would keep too little of it.

    If the `usable_count` rows are a small part of the table, the runs are drawn among them, in two passes.
    """
    # A quarter of the sample is enough for detection, but few usable rows should all be examined.
    min_fraction = 0.25 if usable_count > 10 * RUN_SAMPLE_ROW_COUNT else 0.5
    if source.row_count <= RUN_SAMPLE_ROW_COUNT or usable_count >= min_fraction * source.row_count:
        return source.read_run_sample(columns)
    task = Message("Sampling rows")
    count = partial(_count_usable_rows, selector)
    counts = source.run_job(MapReduceJob(task, columns, count, or_, len(columns)))
    starts = sorted(counts)
    first_ranks = dict(zip(starts, accumulate((counts[start] for start in starts), initial=0), strict=False))
    select = partial(_select_ranks, selector, first_ranks, draw_run_positions(usable_count))
    chunks = source.run_job(MapReduceJob(task, columns, select, add, len(columns)))
    return concatenate_chunks(chunks)


def _count_usable_rows(selector: RowSelector, chunk: Chunk) -> dict[int, int]:
    return {int(chunk.positions[0]): len(selector.find_usable_rows(chunk))} if len(chunk) else {}


def _select_ranks(
    selector: RowSelector, first_ranks: Mapping[int, int], ranks: IntArray, chunk: Chunk
) -> list[Chunk]:
    """A row's rank is its index among the usable rows. `first_ranks` is keyed by a chunk's first position."""
    if not len(chunk):
        return []
    indices = selector.find_usable_rows(chunk)
    offsets = ranks - first_ranks[int(chunk.positions[0])]
    return [chunk[indices[offsets[(offsets >= 0) & (offsets < len(indices))]]]]

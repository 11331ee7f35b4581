"""Counts of the rows that filters and missing values remove."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from linreg.core.arrays import BoolArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message, join_sentences
from linreg.design.rows.selection import find_set_aside_rows
from linreg.design.spec import ModelSpec
from linreg.design.transforms.arithmetic import Ratio
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import CategoryCodes, Chunk
from linreg.sources.scan_source import ScanSource

# missing="auto" keeps the incomplete rows if they are more than this fraction, and at least this many.
_MAX_DROPPED_FRACTION = 0.1
_MIN_FILLED_ROWS = 20


@dataclass(frozen=True)
class RowCounts:
    """What happens to the rows of a table that are not set aside. Adding two gives the counts of both.

    Attributes:
        filtered: The rows that each filter removes, of those that the earlier filters kept.
        candidate_count: The rows that pass the filters, and have a target and a weight.
        incomplete_count: Those of them that have a missing input.
        missing_by_column: Those of them in which each input is missing, or is a denominator of 0.
        sole_cause_by_column: Those of them in which that input is the only missing one.
    """

    filtered: tuple[int, ...]
    candidate_count: int
    incomplete_count: int
    missing_by_column: Counter[str]
    sole_cause_by_column: Counter[str]

    def __add__(self, other: RowCounts) -> RowCounts:
        return RowCounts(
            tuple(map(sum, zip(self.filtered, other.filtered, strict=True))),
            self.candidate_count + other.candidate_count,
            self.incomplete_count + other.incomplete_count,
            self.missing_by_column + other.missing_by_column,
            self.sole_cause_by_column + other.sole_cause_by_column,
        )

    @property
    def is_loss_large(self) -> bool:
        """Whether dropping the incomplete rows would cost over 10% of the rows, and at least 20."""
        is_large_fraction = self.incomplete_count > _MAX_DROPPED_FRACTION * self.candidate_count
        return is_large_fraction and self.incomplete_count >= _MIN_FILLED_ROWS


def count_rows(source: Source, spec: ModelSpec) -> RowCounts:
    """Count, in one cached pass over `source`, the rows that `spec` removes or would have to fill."""
    key = (
        RowCounts,
        spec.columns,
        spec.variables,
        spec.target,
        spec.weights,
        spec.filters,
        spec.without_rows,
    )
    if key not in source.level_cache:
        count = partial(_count_chunk_rows, spec)
        source.level_cache[key] = source.run_job(
            MapReduceJob(Message("Counting rows"), spec.columns, count, RowCounts.__add__, len(spec.columns))
        )
    counts: RowCounts = source.level_cache[key]
    return counts


def count_candidate_rows(source: Source, spec: ModelSpec) -> int:
    """Return about how many rows of `source` pass the filters of `spec`, and have its target."""
    is_reduced = spec.filters or find_missing_values(source.sample_rows([spec.target]), spec.target).any()
    return count_rows(source, spec).candidate_count if is_reduced else source.row_count


def choose_missing_rule(source: Source, spec: ModelSpec) -> str:
    """Return the rule that `missing="auto"` stands for, if `spec` has the default inputs of `source`."""
    is_filled = _has_missing_values(source, spec.inputs) and count_rows(source, spec).is_loss_large
    return "indicator" if is_filled else "drop"


def find_missing_values(chunk: Chunk, column: str) -> BoolArray:
    """Return whether each value of `column` in `chunk` is missing."""
    values = chunk.columns[column]
    return values.codes < 0 if isinstance(values, CategoryCodes) else np.isnan(values)


def find_missing_inputs(spec: ModelSpec, chunk: Chunk) -> Mapping[str, BoolArray]:
    """Return, for each input of `spec`, the rows of `chunk` where it is missing or a denominator of 0."""
    masks = {name: find_missing_values(chunk, name) for name in spec.inputs}
    for variable in spec.variables:
        if isinstance(variable, Ratio):
            masks[variable.second] |= chunk.get_floats(variable.second) == 0
    return masks


def build_no_rows_error(spec: ModelSpec, source: Source) -> LinregError:
    """Return the error for a `spec` that can use no row of `source`, naming the likely cause."""
    if not source.row_count:
        return LinregError(Message("The table has no rows. At least 3 are needed."))
    filtered = count_rows(source, replace(spec, without_rows=())).filtered
    if sum(filtered) == source.row_count:
        last_filter = spec.filters[np.flatnonzero(filtered)[-1]]
        return LinregError(
            Message(
                'The filter "{condition}" leaves no rows. Widen it or remove it.',
                condition=last_filter.description,
            )
        )
    sample = source.sample_rows(spec.columns)
    masks = {name: find_missing_values(sample, name) for name in spec.columns}
    masks |= find_missing_inputs(spec, sample)
    most_missing_column = max(masks, key=lambda name: masks[name].sum())
    summary = Message(
        "None of the {count:,} rows can be used with the chosen columns.", count=source.row_count
    )
    if masks[most_missing_column].any():
        cause = Message(
            "{column} has the most missing values: leave it out or fill it in.", column=most_missing_column
        )
    else:
        cause = Message("All were set aside.")
    return LinregError(join_sentences([summary, cause]))


def _has_missing_values(source: Source, columns: Sequence[str]) -> bool:
    """Spare complete data the counting pass. A loss large enough to matter shows in a sample."""
    if isinstance(source, ScanSource):
        return not source.scan.incomplete_columns.isdisjoint(columns)
    sample = source.read_run_sample(columns)
    return any(find_missing_values(sample, name).any() for name in columns)


def _count_chunk_rows(spec: ModelSpec, chunk: Chunk) -> RowCounts:
    is_kept = ~find_set_aside_rows(spec, chunk)
    filtered = []
    for row_filter in spec.filters:
        passes = row_filter.compute_mask(chunk)
        filtered.append(int(np.sum(is_kept & ~passes)))
        is_kept &= passes
    for name in filter(None, [spec.target, spec.weights]):
        is_kept &= ~find_missing_values(chunk, name)
    masks = {name: mask & is_kept for name, mask in find_missing_inputs(spec, chunk).items() if mask.any()}
    has_one, has_several = np.zeros((2, len(chunk)), dtype=bool)
    for mask in masks.values():
        has_several |= has_one & mask
        has_one |= mask
    is_sole_cause = ~has_several
    return RowCounts(
        tuple(filtered),
        int(np.count_nonzero(is_kept)),
        int(np.count_nonzero(has_one)),
        +Counter({name: int(np.count_nonzero(mask)) for name, mask in masks.items()}),
        +Counter({name: int(np.count_nonzero(mask & is_sole_cause)) for name, mask in masks.items()}),
    )

"""One pass over a file: convert every block according to a plan, and accumulate statistics."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from linreg.core import limits
from linreg.core.arrays import BoolArray
from linreg.core.messages import Text
from linreg.core.progress import report_progress
from linreg.io.cell_source import BlockRequest, CellSource
from linreg.io.layout.next_table import NextTable, NextTableFinder
from linreg.io.layout.non_data_rows import drop_non_data_rows, find_non_data_rows
from linreg.io.layout.row_statistics import RowStatistics
from linreg.io.layout.summary_rows import RowClassification
from linreg.io.notes.note import RowCounter
from linreg.io.streaming.columnar_copy import ColumnarCopy
from linreg.io.streaming.converted_chunk import ConvertedChunk
from linreg.io.suitability import is_possible_id_name
from linreg.io.value_statistics import ValueStatistics
from linreg.parsing.cells import CellBlock, Cells, to_text_array
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.conversion import convert_cells, find_unreadable_cells, find_used_markers
from linreg.parsing.format_inference import ColumnContext, FormatDecision
from linreg.parsing.format_statistics import FormatStatistics
from linreg.parsing.notations.durations import SECONDS_BY_UNIT, SECONDS_PER_DAY
from linreg.parsing.options import ReadOptions

_MAX_HEAD_BYTES = 32 << 20


@dataclass(frozen=True)
class ReadPlan:
    """How a pass parses the blocks, converts each column and treats the summary rows."""

    decisions: list[FormatDecision]
    request: BlockRequest
    row_classification: RowClassification

    @cached_property
    def formats(self) -> list[ColumnFormat]:
        """The format of each column."""
        return [decision.format for decision in self.decisions]


@dataclass
class InferenceResult:
    """The inputs of one pass, and the statistics and rows that it accumulated."""

    source: CellSource
    columns: Sequence[ColumnContext]
    options: ReadOptions
    plan: ReadPlan
    format_statistics: list[FormatStatistics]
    value_statistics: list[ValueStatistics]
    copy: ColumnarCopy | None  # every converted row. It is None in a pickled result
    row_count: int = 0
    last_row: int = 0
    retained_chunks: list[ConvertedChunk] = field(default_factory=list)
    retained_bytes: int = 0
    filled_indices: set[int] = field(default_factory=set)  # columns with a non-blank cell in a data row
    non_data_rows: dict[str, RowCounter] = field(default_factory=lambda: defaultdict(RowCounter))
    malformed_rows: dict[str, RowCounter] = field(default_factory=lambda: defaultdict(RowCounter))
    next_table: NextTable | None = None

    def parse_chunks(
        self, column_indices: Sequence[int], include_unreadable: bool
    ) -> Iterator[ConvertedChunk]:
        """Parse the file again, and yield its chunks.

        Args:
            column_indices: The columns to convert.
            include_unreadable: Whether to fill in each chunk's `unreadable_cells`.
        """
        counters = self.non_data_rows.values()
        dropped_rows = self.plan.row_classification.dropped_rows + [
            row for counter in counters for row in counter.row_numbers
        ]
        # If the number of every non-data row is known, the other columns need not be parsed to find them.
        has_all_row_numbers = all(counter.count == len(counter.row_numbers) for counter in counters)
        request, formats = self.plan.request, self.plan.formats
        if has_all_row_numbers:
            request = replace(request, column_indices=tuple(sorted(column_indices)) or (0,))
        for block in self.source.iterate_blocks(request):
            if not has_all_row_numbers:
                block = drop_non_data_rows(block, find_non_data_rows(block, self.source, self.options))
            block = block.filter_rows(~np.isin(block.row_numbers, dropped_rows))
            if not len(block.row_numbers):
                continue
            chunk = ConvertedChunk(block.row_numbers, {}, progress=block.progress)
            for index in column_indices:
                cells = prepare_cells(block.columns[index], self.columns[index])
                values = chunk.values[index] = convert_cells(cells, formats[index])
                if include_unreadable and self.value_statistics[index].unreadable_rows.count:
                    mask = find_unreadable_cells(cells, values, formats[index])
                    chunk.unreadable_cells[index] = (
                        {} if mask is None else _get_source_texts(block, index, mask)
                    )
            yield chunk


def prepare_cells(cells: Cells, column: ColumnContext) -> Cells:
    """Return `cells` with the missing-value markers of `column` made blank, and days in its time unit."""
    unit = column.training_format.time_unit if column.training_format else column.options.time_unit
    if unit and column.is_in_days and cells.numbers is not None:
        cells = Cells(cells.numbers * (SECONDS_PER_DAY / SECONDS_BY_UNIT[unit]))
    return cells.blank_markers(() if column.is_verbatim else column.missing_markers)


def run_pass(
    source: CellSource,
    columns: Sequence[ColumnContext],
    options: ReadOptions,
    plan: ReadPlan,
    head_statistics: Sequence[FormatStatistics],
    max_retained_rows: int | None,
    copy: ColumnarCopy | None,
    task: Text,
) -> tuple[InferenceResult, RowStatistics]:
    """Convert every block of a file, and return the statistics of its columns and of its rows.

    Args:
        source: The opened file.
        columns: The context of each of its columns.
        options: The user's overrides.
        plan: The formats to convert with, and the summary rows to drop.
        head_statistics: The statistics of each column in the first rows.
        max_retained_rows: The number of leading rows to retain, or None for all.
        copy: Its content is replaced by every converted row.
        task: The name under which progress is reported.
    """
    formats = plan.formats
    format_statistics = [
        column.create_statistics() if index in plan.request.text_indices else _seed_statistics(statistics)
        for index, (column, statistics) in enumerate(zip(columns, head_statistics, strict=True))
    ]
    value_statistics = [
        ValueStatistics(column_format, is_possible_id_name(column.name))
        for column_format, column in zip(formats, columns, strict=True)
    ]
    result = InferenceResult(source, columns, options, plan, format_statistics, value_statistics, copy)
    if copy:
        copy.clear()
    result.filled_indices.update(plan.request.missing_markers)
    row_statistics = RowStatistics(formats)
    value_indices = [
        index
        for index, statistics in enumerate(head_statistics)
        if statistics.number_counts or statistics.date_count
    ]
    finder = NextTableFinder(
        source.header_layout,
        () if source.has_only_records else value_indices,
        options.keep_rows + options.skip_rows,
    )
    line_count = 0
    for block in source.iterate_blocks(replace(plan.request, allows_single_block=max_retained_rows is None)):
        line_count += len(block.row_numbers)
        finder.add_block(block)
        non_data_masks = find_non_data_rows(block, source, options)
        for kind, mask in non_data_masks.items():
            result.non_data_rows[kind].add_rows(block.row_numbers[mask].tolist())
        block = drop_non_data_rows(block, non_data_masks)
        if max_retained_rows is None:
            # A blank row counts as a tenth: it takes time but no memory, and spreadsheets export millions.
            row_count = max(result.row_count + len(block.row_numbers), line_count // 10)
            limits.TABLE_CELLS.enforce(row_count * source.column_count)
        if len(block.row_numbers):
            is_data = ~np.isin(block.row_numbers, plan.row_classification.dropped_rows)
            result.filled_indices |= {
                index
                for index in block.columns.keys() - result.filled_indices
                if (block.columns[index].is_filled & is_data).any()
            }
            for index, cells in block.columns.items():
                used_markers = value_statistics[index].used_markers
                if markers := set(columns[index].options.missing) - used_markers:
                    used_markers |= find_used_markers(cells, markers, formats[index])
            cells_by_index = {
                index: prepare_cells(cells, columns[index]) for index, cells in block.columns.items()
            }
            block = replace(block, columns=cells_by_index)
            values = {index: convert_cells(cells, formats[index]) for index, cells in block.columns.items()}
            row_statistics.add_block(block, values)
            result.last_row = row_statistics.last_row
            _accumulate_block(result, block, values, is_data, max_retained_rows)
        report_progress(task, block.progress)
    result.next_table = finder.result
    return result, row_statistics


def _seed_statistics(head_statistics: FormatStatistics) -> FormatStatistics:
    """Copy what the parser's numeric output cannot show: missing-value markers, and a decimal point."""
    return FormatStatistics(
        reads_date_names=head_statistics.reads_date_names,
        missing_markers=dict(head_statistics.missing_markers),
        has_proven_decimal_point=head_statistics.count_number_styles(".")
        > head_statistics.count_number_styles(","),
    )


def _accumulate_block(
    result: InferenceResult,
    block: CellBlock,
    values: dict[int, Any],
    is_data: BoolArray,
    max_retained_rows: int | None,
) -> None:
    if not is_data.all():
        block = block.filter_rows(is_data)
        values = {
            index: array[is_data] if isinstance(array, np.ndarray) else array.filter(is_data)
            for index, array in values.items()
        }
    for row, kind in block.malformed_rows.items():
        result.malformed_rows[kind].add_rows([row])
    is_retained = max_retained_rows is None or (
        result.row_count < max_retained_rows and result.retained_bytes < _MAX_HEAD_BYTES
    )
    unreadable_cells = {}
    for index, cells in block.columns.items():
        statistics = result.value_statistics[index]
        result.format_statistics[index].add_cells(cells)
        statistics.add_values(values[index], cells)
        if statistics.format.kind == "text":
            continue
        is_unreadable = find_unreadable_cells(cells, values[index], statistics.format)
        if is_unreadable is not None and is_unreadable.any():
            statistics.add_unreadable_cells(cells, is_unreadable, block.row_numbers)
            if is_retained or result.copy:
                unreadable_cells[index] = _get_source_texts(block, index, is_unreadable)
    if result.copy and len(block.row_numbers):
        chunk = ConvertedChunk(block.row_numbers, values, unreadable_cells, block.progress)
        result.copy.append_batch(chunk.to_batch())
    if is_retained and len(block.row_numbers):
        stop = None if max_retained_rows is None else max_retained_rows - result.row_count
        retained_values = {index: array[:stop] for index, array in values.items()}
        result.retained_chunks.append(
            ConvertedChunk(block.row_numbers[:stop], retained_values, unreadable_cells)
        )
        result.retained_bytes += sum(map(_measure_decoded_bytes, values.values())) if stop else 0
    result.row_count += len(block.row_numbers)


def _measure_decoded_bytes(values: Any) -> int:
    return int((values if isinstance(values, np.ndarray) else to_text_array(values)).nbytes)


def _get_source_texts(block: CellBlock, column_index: int, mask: BoolArray) -> dict[int, str]:
    """Return the source text of the cells that `mask` selects, keyed by row number."""
    texts = block.columns[column_index].take_rows(np.flatnonzero(mask)).to_source_texts().to_pylist()
    return dict(zip(block.row_numbers[mask].tolist(), texts, strict=True))

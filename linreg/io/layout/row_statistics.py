"""The state that a pass accumulates to detect totals and footnotes: sums, labelled rows and the last rows.

A labelled row has a cell that could label a summary row, such as `Total` or `Mean`.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray, IntArray
from linreg.parsing.cells import CellBlock, Moments, compute_moments
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.tokens import SummaryKind

_TAIL_ROW_COUNT = 50
# In a column with more summary labels than this, they are category levels.
_MAX_LABELLED_ROWS = 2_000
# The values of a table are retained only if it has at most this many number cells.
_MAX_RETAINED_NUMBERS = 100_000

# Three rows, with a column for each number column: counts, sums and sums of squares.
type ColumnMoments = FloatArray


@dataclass(frozen=True)
class CandidateRow:
    """A row that may be a summary row or a footnote."""

    number: int  # as in the file, from 1
    texts: list[str]  # of all cells
    values: FloatArray  # of the number columns
    follows_blank: bool  # the previous row of the file was omitted, usually because it is blank
    is_malformed: bool  # its cells do not align with the header
    # The last three fields are set only for a labelled row.
    summary_kind: SummaryKind | None = None  # the kind of its label
    label_column: int = -1  # the index of the column that has its label
    preceding_moments: Any = None  # the ColumnMoments of the unlabelled rows above it

    @property
    def label(self) -> str:
        """The trimmed text of the label."""
        return self.texts[self.label_column].strip()

    @property
    def moments(self) -> ColumnMoments:
        """The moments of this row alone."""
        terms = np.nan_to_num(self.values)
        return np.array([~np.isnan(self.values), terms, terms * terms])


class _ConvertedBlock(NamedTuple):
    block: CellBlock
    values: dict[int, Any]  # by column index
    previous_row: int  # the number of the last row before the block, or 0

    def build_row(self, index: int, number_columns: Sequence[int]) -> CandidateRow:
        number = int(self.block.row_numbers[index])
        previous_row = int(self.block.row_numbers[index - 1]) if index else self.previous_row
        return CandidateRow(
            number,
            self.block.get_row_texts(index),
            np.array([self.values[column][index] for column in number_columns], dtype=float),
            follows_blank=0 < previous_row < number - 1,
            is_malformed=number in self.block.malformed_rows,
        )


def find_summary_labels(block: CellBlock) -> dict[int, BoolArray]:
    """Return a mask of the cells that could label a summary row, for each column of `block` that has any."""
    return {
        index: cells.token_groups.build_mask(lambda token: token.summary_kind)
        for index, cells in block.columns.items()
        if cells.has_texts and any(token.summary_kind for token in cells.token_groups.tokens)
    }


class RowStatistics:
    """Accumulates, in bounded memory, what `classify_rows` needs to know about a table.

    Args:
        formats: The format of each column.
    """

    def __init__(self, formats: Sequence[ColumnFormat]) -> None:
        self.column_kinds = [column_format.kind for column_format in formats]
        self.number_columns = [index for index, kind in enumerate(self.column_kinds) if kind == "number"]
        self.unlabelled_moments: ColumnMoments = np.zeros((3, len(self.number_columns)))
        self.labelled_moments: ColumnMoments = np.zeros_like(self.unlabelled_moments)
        self.filled_non_number_columns: set[int] = set()  # those with at least one filled cell
        self.last_row = 0  # the number of the last row that was added
        self.blank_run_count = 0  # the runs of omitted rows between the added rows
        # By label column. The entry is None once the column has exceeded _MAX_LABELLED_ROWS.
        self._labelled_rows: dict[int, list[CandidateRow] | None] = {}
        self._tail_blocks: deque[_ConvertedBlock] = deque()
        self._retained_blocks: list[tuple[IntArray, FloatArray]] = []  # row numbers and values
        self._number_cell_count = 0

    @np.errstate(all="ignore")
    def add_block(self, block: CellBlock, values: dict[int, Any]) -> None:
        """Add the next non-empty `block`, with its converted `values` by column index."""
        converted = _ConvertedBlock(block, values, self.last_row)
        columns = [values[index] for index in self.number_columns]
        self._number_cell_count += len(block.row_numbers) * len(columns)
        if 0 < self._number_cell_count <= _MAX_RETAINED_NUMBERS:
            self._retained_blocks.append((block.row_numbers, np.column_stack(columns)))
        if label_masks := find_summary_labels(block):
            has_label = np.logical_or.reduce(list(label_masks.values()))
            self.labelled_moments += _stack_moments(compute_moments(column[has_label]) for column in columns)
            self._record_labelled_rows(converted, label_masks, has_label)
            self.unlabelled_moments += _stack_moments(
                compute_moments(column[~has_label]) for column in columns
            )
        else:
            self.unlabelled_moments += _stack_moments(
                cells.moments
                if column is (cells := block.columns[index]).numbers
                else compute_moments(column)
                for index, column in zip(self.number_columns, columns, strict=True)
            )
        empty_columns = set(block.columns) - set(self.number_columns) - self.filled_non_number_columns
        self.filled_non_number_columns |= {
            index for index in empty_columns if block.columns[index].is_filled.any()
        }
        self.blank_run_count += 0 < self.last_row < int(block.row_numbers[0]) - 1
        if block.row_numbers[-1] - block.row_numbers[0] >= len(block.row_numbers):
            self.blank_run_count += int(np.count_nonzero(np.diff(block.row_numbers) > 1))
        self._tail_blocks.append(converted)
        # Discard the oldest block while the others hold enough rows.
        while (
            sum(len(tail.block.row_numbers) for tail in islice(self._tail_blocks, 1, None)) >= _TAIL_ROW_COUNT
        ):
            self._tail_blocks.popleft()
        self.last_row = int(block.row_numbers[-1])

    def get_retained_table(self, excluded_rows: Iterable[int]) -> tuple[IntArray, FloatArray]:
        """Return the row numbers and values of the rows that have a number and are not in `excluded_rows`.

        Both arrays are empty if the table is too large to retain.
        """
        if not 0 < self._number_cell_count <= _MAX_RETAINED_NUMBERS:
            return np.zeros(0, dtype=np.int64), np.zeros((0, len(self.number_columns)))
        row_numbers, values = map(np.concatenate, zip(*self._retained_blocks, strict=True))
        is_included = ~np.isin(row_numbers, list(excluded_rows)) & ~np.isnan(values).all(axis=1)
        return row_numbers[is_included], values[is_included]

    def get_labelled_rows(self) -> dict[int, CandidateRow]:
        """Return the labelled rows by row number, in order. A row with several labels has its leftmost."""
        rows_by_number = {
            row.number: row
            for _, rows in sorted(self._labelled_rows.items(), reverse=True)
            for row in rows or ()
        }
        return dict(sorted(rows_by_number.items()))

    def iterate_last_rows(self) -> Iterator[CandidateRow]:
        """Iterate over the last rows of the table in reverse order. Their labels are not set."""
        rows = (
            converted.build_row(index, self.number_columns)
            for converted in reversed(self._tail_blocks)
            for index in reversed(range(len(converted.block.row_numbers)))
        )
        return islice(rows, _TAIL_ROW_COUNT)

    def _record_labelled_rows(
        self, converted: _ConvertedBlock, label_masks: dict[int, BoolArray], has_label: BoolArray
    ) -> None:
        for label_column, mask in label_masks.items():
            rows, indices = self._labelled_rows.setdefault(label_column, []), np.flatnonzero(mask)
            if rows is None or len(rows) + len(indices) > _MAX_LABELLED_ROWS:
                self._labelled_rows[label_column] = None
                continue
            block_moments = np.zeros((len(indices), *self.unlabelled_moments.shape))
            for number_index, column in enumerate(self.number_columns):
                is_counted = ~has_label & ~np.isnan(converted.values[column])
                values = np.where(is_counted, converted.values[column], 0)
                for power, terms in enumerate((is_counted, values, values * values)):
                    block_moments[:, power, number_index] = np.cumsum(terms)[indices]
            groups = converted.block.columns[label_column].token_groups
            for index, moments in zip(indices.tolist(), self.unlabelled_moments + block_moments, strict=True):
                row = converted.build_row(index, self.number_columns)
                kind = groups.tokens[groups.codes[index]].summary_kind
                rows.append(
                    replace(row, summary_kind=kind, label_column=label_column, preceding_moments=moments)
                )


def _stack_moments(moments: Iterable[Moments]) -> ColumnMoments:
    return np.array(list(moments), dtype=float).reshape(-1, 3).T

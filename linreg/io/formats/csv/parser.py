"""Parses lines of text into a block of cells: with pandas if the rows are regular, else with `csv`."""

import csv
import io
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.core.arrays import BoolArray, IntArray
from linreg.io.cell_source import BlockRequest
from linreg.io.formats.csv.separator import get_delimiter, split_rows
from linreg.io.streaming.threads import map_on_threads
from linreg.parsing.cells import CellBlock, Cells, build_block, to_text_array
from linreg.parsing.overrides.values import ALIGNED_SEPARATOR, WHITESPACE_SEPARATOR

# Starts another pass over the bytes that were parsed.
type ChunkReader = Callable[[], Iterable[bytes]]

_TEXT_DTYPE = pd.ArrowDtype(pa.large_string())  # pandas fills it much faster than "str"
_END_MARKER = "\x02"  # an appended line, which becomes part of a cell if a quotation mark is open


class OpenQuoteError(Exception):
    """A chunk ends inside a quoted cell, which starts in the chunk's row at `row_index`."""

    def __init__(self, row_index: int) -> None:
        self.row_index = row_index


@dataclass(frozen=True)
class Parser:
    """Parses data rows into blocks whose rows are numbered from 0.

    Args:
        separator: The separator, as in `ReadOptions`.
        column_count: The number of cells in a well-formed row.
        request: Which columns to parse, and how.
        is_padded: Whether cells may start with spaces. Skipping them slows pandas by a fifth.
    """

    separator: str
    column_count: int
    request: BlockRequest
    is_padded: bool

    def parse_chunk(self, data: bytes, line_count: int) -> CellBlock:
        """Parse `data`, which holds `line_count` lines of UTF-8, or raise OpenQuoteError."""
        # A first row of zeros fixes the width, so that pandas rejects a longer row and never truncates one.
        zero_row = get_delimiter(self.separator).join("0" * self.column_count).encode() + b"\n"
        frame = None if b"\0" in data else self._read_frame(io.BytesIO(zero_row + data), 0, line_count + 1)
        block = None if frame is None else self._convert_frame(frame, 1, lambda: [data])
        conservative = replace(self, request=replace(self.request, missing_markers={}), is_padded=True)
        if not block and self != conservative:
            return conservative.parse_chunk(data, line_count)
        return block or _parse_irregular_rows(data, self.separator, self.column_count)

    def parse_file(
        self, path: Path, header_line_count: int, line_count: int, read_chunks: ChunkReader
    ) -> CellBlock | None:
        """Parse a whole file in one call, which is fastest. Return None unless every row is regular.

        Args:
            path: A UTF-8 file.
            header_line_count: The number of lines to skip.
            line_count: The number of lines after those.
            read_chunks: Reads those lines again, if their separators must be counted.
        """
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = self._read_frame(path, header_line_count, line_count)
        return None if frame is None else self._convert_frame(frame, 0, read_chunks)

    @property
    def _column_indices(self) -> list[int]:
        indices = self.request.column_indices
        return list(range(self.column_count) if indices is None else indices)

    def _read_frame(
        self, text: Path | io.BytesIO, skipped_count: int, line_count: int
    ) -> pd.DataFrame | None:
        if self.separator == ALIGNED_SEPARATOR:
            return None
        request, indices = self.request, self._column_indices
        markers: Any = {index: ["", *request.missing_markers.get(index, ())] for index in indices}
        text_indices = request.text_indices.intersection(indices)
        # Given any dtype, pandas concatenates the parts of a whole file on one thread.
        needs_dtypes = text_indices - request.word_indices if isinstance(text, Path) else text_indices
        try:
            frame = pd.read_csv(
                text,
                sep=r"\s+" if self.separator == WHITESPACE_SEPARATOR else get_delimiter(self.separator),
                header=None,
                skiprows=skipped_count,
                usecols=None if request.column_indices is None else indices,
                dtype=dict.fromkeys(text_indices, _TEXT_DTYPE) if needs_dtypes else None,
                na_values=markers if request.missing_markers else [""],
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=self.is_padded,
                compression=None,
                low_memory=isinstance(text, Path),  # pandas reads a path on threads only if this is on
            )
        except ValueError, OverflowError:
            return None
        return frame if frame.shape == (line_count, len(indices)) else None

    def _convert_frame(self, frame: pd.DataFrame, start: int, read_chunks: ChunkReader) -> CellBlock | None:
        """Return the rows of `frame` from index `start`, or None if pandas may have lost information."""
        items = list(zip(self._column_indices, (column for _, column in frame.items()), strict=True))
        items.sort(key=lambda item: item[1].dtype.kind in "fiu")  # text takes longest, so it starts first
        # A chunk, which starts with a row of zeros, is on a worker thread already.
        results = (map if start else map_on_threads)(partial(self._convert_column, start=start), items)
        columns = {
            index: cells for (index, _), cells in zip(items, results, strict=True) if cells is not None
        }
        if len(columns) < len(items):
            return None
        block = CellBlock(np.arange(len(frame) - start), dict(sorted(columns.items())))
        if self.request.column_indices is not None:
            return block
        return None if self._has_blanked_rows(block) or self._has_short_rows(block, read_chunks) else block

    def _convert_column(self, item: tuple[int, pd.Series[Any]], start: int) -> Cells | None:
        index, column = item
        if column.dtype.kind in "fiu" and index not in self.request.text_indices:
            numbers = np.asarray(column.values, dtype=float)[start:]
            numbers.setflags(write=True)  # safe, because the frame is discarded
            cells = Cells(numbers, has_lost_text=column.dtype.kind == "f")
        elif column.dtype in ("str", _TEXT_DTYPE):
            cells = Cells(texts=to_text_array(pa.array(column.array))[start:])
        elif index not in self.request.text_indices and (mixed_cells := _split_mixed_values(column)):
            cells = mixed_cells
        else:
            return None
        if cells.has_texts and not self.is_padded:
            encoded = None if self.request.is_verbatim else cells.encoded_texts
            texts = cells.texts if encoded is None else encoded.dictionary
            if pc.starts_with(texts, " ").true_count:
                return None
        if not self.request.is_verbatim:
            cells.compute_summaries()
        return cells

    def _has_blanked_rows(self, block: CellBlock) -> bool:
        """A row of `NA` that pandas made blank must not be classified as a blank row or a footnote."""
        if not self.request.missing_markers:
            return False
        filled_masks = [
            cells.is_filled
            for index, cells in block.columns.items()
            if index not in self.request.text_indices
        ]
        return not np.logical_or.reduce(filled_masks).all()

    def _has_short_rows(self, block: CellBlock, read_chunks: ChunkReader) -> bool:
        """pandas pads a short row silently, so count the separators of rows whose last cell is blank."""
        is_last_filled = block.columns[self.column_count - 1].is_filled
        if is_last_filled.all():
            return False
        is_any_filled = np.logical_or.reduce([cells.is_filled for cells in block.columns.values()])
        is_candidate = ~is_last_filled & is_any_filled
        if self.separator == WHITESPACE_SEPARATOR or not is_candidate.any():
            return bool(is_candidate.any())
        # pandas rejects a row that is too long. So if the total is as expected, no row is short.
        expected_count = self.column_count - 1
        total = sum(int(np.count_nonzero(_mark_separators(data, self.separator))) for data in read_chunks())
        if total == len(is_candidate) * expected_count:
            return False
        counts = np.concatenate([_count_separators_by_line(data, self.separator) for data in read_chunks()])
        return len(counts) != len(is_candidate) or bool((counts[is_candidate] != expected_count).any())


def _split_mixed_values(column: pd.Series[Any]) -> Cells | None:
    """Return the cells of a `column` that is text in the parts of a file that have a word, else numbers."""
    values = column.to_numpy(object)
    types = np.frompyfunc(type, 1, 1)(values)
    is_text = types == str  # noqa: E721
    if not is_text.any() or not set(types) <= {str, float, int}:
        return None
    try:
        numbers = np.where(is_text, np.nan, values).astype(float)
    except OverflowError:
        return None
    return Cells(numbers, to_text_array(pa.array(values, pa.large_string(), ~is_text)), has_lost_text=True)


def _mark_separators(data: bytes, separator: str) -> BoolArray:
    """Return a mask of the bytes that are separators outside quotation marks."""
    codes = np.frombuffer(data, np.uint8)
    is_separator: BoolArray = codes == ord(get_delimiter(separator))
    return is_separator & ~np.logical_xor.accumulate(codes == ord('"')) if b'"' in data else is_separator


def _count_separators_by_line(data: bytes, separator: str) -> IntArray:
    line_ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    return np.diff(np.searchsorted(np.flatnonzero(_mark_separators(data, separator)), line_ends), prepend=0)


def _parse_irregular_rows(data: bytes, separator: str, column_count: int) -> CellBlock:
    rows: list[list[str]] = []
    try:
        rows.extend(split_rows(io.StringIO(data.decode() + _END_MARKER, newline=None), separator))
    except csv.Error as error:  # a cell exceeds csv.field_size_limit()
        raise OpenQuoteError(len(rows)) from error
    if rows.pop() != [_END_MARKER]:
        raise OpenQuoteError(len(rows))
    malformed_rows = find_malformed_rows(rows, 0, separator, column_count)
    return replace(build_block(rows, 0, column_count), malformed_rows=malformed_rows)


def find_malformed_rows(
    rows: list[list[str]], first_row_number: int, separator: str, column_count: int
) -> dict[int, str]:
    """Map the number of each malformed row to its defect: "long", "joined" or "short".

    Args:
        rows: The cells of consecutive rows.
        first_row_number: The number of the first of them.
        separator: The separator that split them.
        column_count: The number of cells in a well-formed row.
    """
    defects = {}
    for row_number, row in enumerate(rows, first_row_number):
        if len(row) > column_count and any(cell.strip() for cell in row[column_count:]):
            defects[row_number] = "long"
        elif "\n" in "".join(row) and any(_has_embedded_rows(cell, separator, column_count) for cell in row):
            defects[row_number] = "joined"
        elif len(row) < column_count:
            defects[row_number] = "short"
    return defects


def _has_embedded_rows(cell: str, separator: str, column_count: int) -> bool:
    """Return whether an unintended quotation mark seems to have joined later lines into `cell`."""
    line_break_count = cell.count("\n")
    expected_count = line_break_count * (column_count - 1)
    return (
        line_break_count > 0
        and cell.count(separator) >= max(expected_count - column_count // 2, 1)
        and cell.count(f"{separator} ") < max(expected_count / 2, 1)
    )

"""The cells of a table as its file holds them, before any parsing or respelling."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from linreg.core.arrays import IntArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.io.assembly import translate_os_errors
from linreg.io.cell_source import BlockRequest, CellSource, InputFile
from linreg.io.column_names import get_header_labels
from linreg.io.formats.registry import open_cell_source
from linreg.io.origin import Origin
from linreg.io.scan import Scan
from linreg.io.streaming.columnar_copy import ColumnarCopy
from linreg.io.table import Table
from linreg.parsing.cells import Cells
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.levels import convert_free_text


class OriginalCells:
    """A reader of the original cells of `data`. An added or edited column comes from `Table.frame`.

    Attributes:
        text_formats: The formats of the columns that come from a text file, whose cells are untyped.
        header_names: Each column's name in its file, which differs from the key if `like=` respelled it.
    """

    def __init__(self, data: Table | Scan) -> None:
        self._table = data.head if isinstance(data, Scan) else data
        self._is_scan = isinstance(data, Scan)
        self._readers = [
            _OriginReader(origin, names)
            for origin in self._table.origins
            if (names := origin.names if self._is_scan else _find_unedited_columns(origin, self._table))
        ]
        self.text_formats = {
            name: reader.origin.formats[index]
            for reader in self._readers
            if reader.source.layout.separator is not None
            for index, name in reader.names.items()
        }
        self.header_names = {name: name for name in self._table.frame.columns}
        for reader in self._readers[:1]:
            labels = get_header_labels(reader.source)
            for index, name in reader.names.items():
                if labels[index] and labels[index] not in self.header_names.values():
                    self.header_names[name] = labels[index]

    def expect_second_pass(self) -> None:
        """Announce that the rows will be read twice, so that a large text file is parsed only once."""
        for reader in self._readers:
            reader.start_copy()

    def read_rows(self, indices: IntArray) -> pd.DataFrame:
        """Return the rows at ascending `indices`: positions in a `Table`, or row numbers in a `Scan`."""
        if self._is_scan:
            return self._readers[0].read_rows(indices)
        if (
            len(indices)
            and self._readers
            and list(self._readers[0].names.values()) == list(self._table.frame)
        ):
            return self._readers[0].read_rows(self._readers[0].origin.row_numbers[indices])
        frame = self._table.frame.iloc[indices].reset_index(drop=True)
        for reader in self._readers if len(indices) else ():
            for name, column in reader.read_rows(reader.origin.row_numbers[indices]).items():
                frame[name] = column
        return frame


def _find_unedited_columns(origin: Origin, table: Table) -> dict[int, str]:
    frame = table.frame
    return {
        index: name
        for index, name in origin.names.items()
        if name in frame and frame[name].equals(origin.frame[name])
    }


class _OriginReader:
    """A cursor over the rows of one file. A request for an earlier row starts another pass."""

    def __init__(self, origin: Origin, names: Mapping[int, str]) -> None:
        self.origin, self.names = origin, names
        with translate_os_errors(origin.snapshot.file):
            self._file = origin.snapshot.get_file()
            self.source = open_cell_source(
                self._file,
                origin.options,
                origin.expected_names,
                is_in_memory=False,
                expects_one_column=origin.expects_one_column,
            )
        self._frames: Iterator[pd.DataFrame] = iter(())
        self._buffer = pd.DataFrame()
        self._copy: ColumnarCopy | None = None
        self._uncopied_frames = _iterate_frames(self._file, self.source)

    def start_copy(self) -> None:
        """Keep the cells of a large text file in a columnar copy from the next pass on."""
        if not (self._copy or self.source.iterate_original_frames or isinstance(self._file.content, bytes)):
            self._copy = ColumnarCopy.create(self._file.name)

    def _start_pass(self) -> Iterator[pd.DataFrame]:
        if self._copy:
            return _iterate_through_copy(self._copy, self._uncopied_frames)
        return _iterate_frames(self._file, self.source)

    def read_rows(self, row_numbers: IntArray) -> pd.DataFrame:
        """Return the rows with these ascending `row_numbers`."""
        if not len(self._buffer) or row_numbers[0] < self._buffer.index[0]:
            self._frames, self._buffer = self._start_pass(), pd.DataFrame()
        parts = []
        while len(row_numbers):
            while not len(self._buffer) or self._buffer.index[-1] < row_numbers[0]:
                if (frame := next(self._frames, None)) is None:
                    raise LinregError(
                        Message("{file} has changed since it was read. Read it again.", file=self._file.name)
                    )
                self._buffer = frame[list(self.names)]
            count = int(np.searchsorted(row_numbers, self._buffer.index[-1], side="right"))
            positions = np.searchsorted(self._buffer.index, row_numbers[:count])
            first, last = positions[[0, -1]].tolist()
            # A slice copies no text.
            parts.append(
                self._buffer.iloc[slice(first, last + 1) if last - first == count - 1 else positions]
            )
            row_numbers = row_numbers[count:]
        return pd.concat(parts, ignore_index=True).rename(columns=self.names)


def _iterate_frames(file: InputFile, source: CellSource) -> Iterator[pd.DataFrame]:
    """Yield every row below the header, indexed by row number, with columns named by their index."""
    with translate_os_errors(file):
        if source.iterate_original_frames:
            yield from source.iterate_original_frames()
        else:
            request = BlockRequest(text_indices=frozenset(range(source.column_count)), is_verbatim=True)
            for block in source.iterate_blocks(request):
                columns = {index: _get_texts(cells) for index, cells in block.columns.items()}
                yield pd.DataFrame(columns, index=block.row_numbers, copy=False)


def _iterate_through_copy(copy: ColumnarCopy, remaining: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Yield the frames of text that `copy` holds, and then those of `remaining`, which are added to it."""
    for batch in copy.iterate_batches():
        row_numbers, *arrays = batch.columns
        columns = {index: pd.array(array, dtype="str") for index, array in enumerate(arrays)}
        yield pd.DataFrame(columns, index=row_numbers.to_numpy(), copy=False)
    for frame in remaining:
        texts = {str(index): pa.array(column.array, pa.string()) for index, column in frame.items()}
        copy.append_batch(pa.record_batch({"row": frame.index.to_numpy()} | texts))
        yield frame


def _get_texts(cells: Cells) -> Any:
    return convert_free_text(cells.to_source_texts(), ColumnFormat("text"), verbatim=True)

"""The interface between file formats and inference: a header, and blocks of cells on request."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from linreg.core.arrays import BoolArray, IntArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.table_names import TableName
from linreg.io.layout.header import HeaderLayout
from linreg.io.notes.note import Note
from linreg.io.streaming.threads import map_on_threads
from linreg.parsing.cells import CellBlock

type FileLocation = str | PathLike[str] | bytes

_BUFFER_BYTES = 1 << 19
_SEGMENT_BYTES = 32 * _BUFFER_BYTES  # the unit of work of a thread
_MAX_DISPLAYED_PATH_LENGTH = 200


@dataclass(frozen=True)
class ByteStatistics:
    """The results of one pass over a file's bytes, without decoding."""

    line_count: int
    is_ascii: bool
    is_regular: bool  # one kind of line ending, no NUL byte, and no final end-of-file character


@dataclass(frozen=True)
class InputFile:
    """A file on disk or in memory, with its display `name` and its `size` in bytes."""

    name: str
    content: Path | bytes
    size: int

    def open(self) -> io.BufferedIOBase:
        """Return a new binary stream over the content."""
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")

    def read(self, size: int = -1) -> bytes:
        """Return the first `size` bytes, or by default all of them."""
        with self.open() as stream:
            return stream.read(size)

    @cached_property
    def byte_statistics(self) -> ByteStatistics:
        """The statistics of the whole content. The first access reads the file."""
        starts = range(0, max(self.size, 1), _SEGMENT_BYTES)
        counts = (map_on_threads if len(starts) > 1 else map)(self._count_bytes, starts)
        line_feed_count, carriage_return_count, non_ascii_count, nul_count = map(
            sum, zip(*counts, strict=True)
        )
        with self.open() as stream:
            stream.seek(max(self.size - 1, 0))
            last_byte = stream.read(1)
        is_regular = carriage_return_count in (0, line_feed_count) and not nul_count and last_byte != b"\x1a"
        return ByteStatistics(line_feed_count + (last_byte != b"\n"), not non_ascii_count, is_regular)

    def _count_bytes(self, start: int) -> list[int]:
        """Count the line feeds, carriage returns, non-ASCII bytes and NULs in the segment at `start`."""
        counts = np.zeros(4, dtype=np.int64)
        buffer, mask = bytearray(_BUFFER_BYTES), np.empty(_BUFFER_BYTES, dtype=bool)
        with self.open() as stream:
            stream.seek(start)
            while stream.tell() < start + _SEGMENT_BYTES and (size := stream.readinto(buffer)):
                codes = np.frombuffer(buffer, np.int8, size)
                counts[0] += np.count_nonzero(np.equal(codes, ord("\n"), out=mask[:size]))
                if buffer.find(b"\r", 0, size) >= 0:
                    counts[1] += np.count_nonzero(np.equal(codes, ord("\r"), out=mask[:size]))
                if codes.min() <= 0:
                    counts[2:] += np.count_nonzero(codes < 0), np.count_nonzero(codes == 0)
        return list(map(int, counts))


@dataclass(frozen=True)
class Layout:
    """The settings that a file was read with, given or inferred. Those that do not apply are None."""

    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    encoding: str | None = None
    separator: str | None = None
    header: int | None = None
    units_row: int | None = None


@dataclass(frozen=True)
class BlockRequest:
    """Parser settings for a text file. Other formats use only `column_indices`."""

    text_indices: frozenset[int] = frozenset()  # the columns whose source text is needed
    # By column index, the markers that the parser may read as blank cells.
    missing_markers: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    # If given, the parser may skip the other columns and the detection of malformed rows.
    column_indices: tuple[int, ...] | None = None
    # Every row will be retained, so a single block of any size is acceptable.
    allows_single_block: bool = False
    # Those of `text_indices` whose first cells are mostly words or dates, which a parser leaves as text.
    word_indices: frozenset[int] = frozenset()
    is_verbatim: bool = False  # the cells will only be copied, so nothing about them is computed in advance


@dataclass(frozen=True)
class CellSource:
    """An opened file of any format. Each call of `iterate_blocks` starts a pass over the data rows."""

    layout: Layout
    header_layout: HeaderLayout
    column_count: int
    head: CellBlock  # the first data rows, with their source text
    iterate_blocks: Callable[[BlockRequest], Iterator[CellBlock]]
    notes: tuple[Note, ...] = ()
    # Parquet, Stata and SPSS files hold only records: no blank lines, titles or footnotes.
    has_only_records: bool = False
    category_indices: frozenset[int] = frozenset()  # the columns that the file declares to be categorical
    # Yields the rows in the types that the file stores, indexed by row number, with columns named by index.
    iterate_original_frames: Callable[[], Iterator[pd.DataFrame]] | None = None
    percent_indices: frozenset[int] = frozenset()  # the columns whose stored numbers are percentage points
    duration_indices: frozenset[int] = frozenset()  # the columns whose numbers are lengths of time in days
    # Builds the notes that name columns, from the names by column index.
    build_column_notes: Callable[[Mapping[int, str]], Iterable[Note]] | None = None

    def filter_rows(self, select_rows: Callable[[IntArray], BoolArray]) -> CellSource:
        """Return a source of the rows for whose numbers `select_rows` returns True."""

        def filter_block(block: CellBlock) -> CellBlock:
            return block.filter_rows(select_rows(block.row_numbers))

        def iterate_blocks(request: BlockRequest) -> Iterator[CellBlock]:
            blocks = map(filter_block, self.iterate_blocks(request))
            return (block for block in blocks if len(block.row_numbers))

        return replace(self, head=filter_block(self.head), iterate_blocks=iterate_blocks)


def find_file(location: FileLocation, name: str | None) -> InputFile:
    """Return the file for `location`, a path or the content itself. `name` overrides its display name."""
    if isinstance(location, bytes | bytearray | memoryview):
        return InputFile(name or TableName.BYTES, bytes(location), len(location))
    if not isinstance(location, str | PathLike):
        raise LinregError(
            Message("Expected a file's path or its bytes, not a {type}.", type=type(location).__name__)
        )
    displayed_path = str(location)[:_MAX_DISPLAYED_PATH_LENGTH]
    try:
        path = Path(location).expanduser()
        # Only a regular file is accepted: a pipe or a device cannot be read twice, and may be unbounded.
        if path.is_file():
            return InputFile(name or path.name, path.absolute(), path.stat().st_size)
        if path.exists():
            message = Message(
                "{path} is a folder or a device, not a file. Give the path of a file on this computer.",
                path=displayed_path,
            )
        else:
            message = Message(
                "{path} does not exist. Give the path of a file on this computer.", path=displayed_path
            )
    except OSError, ValueError, RuntimeError:
        message = Message(
            "{path} is not a path that can be opened. Give the path of a file on this computer.",
            path=displayed_path,
        )
    raise LinregError(message)

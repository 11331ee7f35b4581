"""Reads the rows below a text file's header, in chunks that are parsed on several threads."""

import csv
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from linreg.core import limits
from linreg.io.cell_source import BlockRequest, InputFile
from linreg.io.formats.csv.encoding import UndecodableError, is_utf8, iterate_utf8_chunks
from linreg.io.formats.csv.errors import build_decoding_error, build_open_quote_error
from linreg.io.formats.csv.parser import OpenQuoteError, Parser
from linreg.io.streaming.threads import map_on_threads
from linreg.parsing import cells
from linreg.parsing.cells import CellBlock

# Small enough to stay in the processor's cache, large enough to amortise a call to pandas.
CHUNK_BYTES = 4 << 20
_MAX_DYNAMIC_MMAP_BYTES = 31 << 20
_MEMORY_DIRECTORY = "/dev/shm"


@dataclass(frozen=True)
class _Chunk:
    data: bytes
    line_count: int
    progress: float


type _ParsedChunk = tuple[_Chunk, CellBlock | OpenQuoteError]


@dataclass
class BodyReader:
    """Makes passes over the data rows of one file.

    Args:
        file: The file to read.
        encoding: Its text encoding.
        separator: Its separator, as in `ReadOptions`.
        column_count: The number of cells in a well-formed row.
        header_line_count: The number of lines above the first data row.
        first_row_number: The number of the first data row.
        is_padded: Whether cells may start with spaces.
        is_regular: False after a pass that could not parse the file in a single call.
    """

    file: InputFile
    encoding: str
    separator: str
    column_count: int
    header_line_count: int
    first_row_number: int
    is_padded: bool
    is_regular: bool = True

    def iterate_blocks(self, request: BlockRequest) -> Iterator[CellBlock]:
        """Start a pass that parses the rows as `request` specifies."""
        # If only some columns are parsed, padding in the others could shift them undetected.
        is_padded = self.is_padded or request.column_indices is not None
        parser = Parser(self.separator, self.column_count, request, is_padded)
        block = self._parse_whole_file(parser) if request.allows_single_block and self.is_regular else None
        self.is_regular = block is not None
        return iter([block]) if block else self._iterate_chunk_blocks(parser)

    def _parse_whole_file(self, parser: Parser) -> CellBlock | None:
        """A shared server parses in chunks, which bounds the memory and the threads of one visitor."""
        if self.file.size <= CHUNK_BYTES or not is_utf8(self.encoding) or limits.is_shared_mode():
            return None
        statistics = self.file.byte_statistics
        line_count = statistics.line_count - self.header_line_count
        if not statistics.is_regular or line_count * self.column_count > limits.TABLE_CELLS.value:
            return None
        with _expose_as_path(self.file.content) as path:
            if path is None:
                return None
            block = parser.parse_file(
                path,
                self.header_line_count,
                line_count,
                lambda: (chunk.data for chunk in self._iterate_chunks()),
            )
        if block:
            np.add(block.row_numbers, self.first_row_number, out=block.row_numbers)
        return block

    def _iterate_chunk_blocks(self, parser: Parser) -> Iterator[CellBlock]:
        row_number = self.first_row_number
        # A chunk that ends inside a quoted cell, that cell's row, and the chunk's size when it was detected.
        pending: _Chunk | None = None
        quote_row_index = quote_offset = 0
        for chunk, result in self._parse_chunks(parser):
            if pending:  # this chunk starts inside the quoted cell, so its result is invalid
                merged = _Chunk(
                    pending.data + chunk.data, pending.line_count + chunk.line_count, chunk.progress
                )
                chunk, result = _parse_chunk(parser, merged)
            if isinstance(result, OpenQuoteError):
                if not pending or result.row_index != quote_row_index:
                    quote_row_index, quote_offset = result.row_index, len(chunk.data)
                elif len(chunk.data) - quote_offset > csv.field_size_limit():
                    raise build_open_quote_error(row_number + quote_row_index)
                pending = chunk
                continue
            pending = None
            malformed_rows = {row_number + index: defect for index, defect in result.malformed_rows.items()}
            yield CellBlock(result.row_numbers + row_number, result.columns, malformed_rows, chunk.progress)
            row_number += len(result.row_numbers)
        if pending:
            raise build_open_quote_error(row_number + quote_row_index)

    def _parse_chunks(self, parser: Parser) -> Iterator[_ParsedChunk]:
        parse_chunk, chunks = partial(_parse_chunk, parser), self._iterate_chunks()
        if self.file.size <= CHUNK_BYTES:
            return map(parse_chunk, chunks)
        # After it frees a block of this size, glibc reuses smaller ones instead of returning them to the
        # kernel. Page faults in the parser's buffers would otherwise take a quarter of the time.
        np.empty(_MAX_DYNAMIC_MMAP_BYTES, np.uint8)
        return map_on_threads(parse_chunk, chunks)

    def _iterate_chunks(self) -> Iterator[_Chunk]:
        """Yield the data lines. A chunk's line count is limited too, since short rows are padded."""
        max_lines = max(cells.MAX_BLOCK_CELLS // self.column_count, 1)
        line_offset = 0
        try:
            for data, progress in iterate_utf8_chunks(self.file, self.encoding, CHUNK_BYTES):
                data = _replace_lone_carriage_returns(data)
                is_line_end = np.frombuffer(data, np.uint8) == ord("\n")
                line_count = int(np.count_nonzero(is_line_end))
                skipped_count = min(max(self.header_line_count - line_offset, 0), line_count)
                line_offset += line_count
                if not skipped_count and 0 < line_count <= max_lines:
                    yield _Chunk(data, line_count, progress)
                    continue
                line_starts = np.append(0, np.flatnonzero(is_line_end) + 1)
                for start in range(skipped_count, line_count, max_lines):
                    end = min(start + max_lines, line_count)
                    yield _Chunk(data[line_starts[start] : line_starts[end]], end - start, progress)
        except UndecodableError:
            raise build_decoding_error(self.file, line_offset + 1) from None


@contextmanager
def _expose_as_path(content: Path | bytes) -> Iterator[Path | None]:
    """Yield a path to `content`, or None. pandas parses on threads only if it is given a path.

    Bytes go to an unnamed file in memory, if the system has room for one, so they never reach a disk.
    """
    with ExitStack() as stack:
        path = content if isinstance(content, Path) else None
        if isinstance(content, bytes):
            with suppress(OSError):
                stream = stack.enter_context(tempfile.TemporaryFile(buffering=0, dir=_MEMORY_DIRECTORY))
                if stream.write(content) == len(content):
                    path = Path(f"/proc/self/fd/{stream.fileno()}")
        yield path if path and path.exists() else None


def _parse_chunk(parser: Parser, chunk: _Chunk) -> _ParsedChunk:
    try:
        return chunk, parser.parse_chunk(chunk.data, chunk.line_count)
    except OpenQuoteError as error:
        return chunk, error


def _replace_lone_carriage_returns(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    codes = np.frombuffer(data, np.uint8)
    if codes[-1] != ord("\r") and (codes[np.flatnonzero(codes == ord("\r")) + 1] == ord("\n")).all():
        return data
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")

"""Reading a file of any size in chunks, through a `Scan`."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from linreg.core.arrays import IntArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.progress import report_progress
from linreg.io.assembly import InferredFile, infer_file, translate_os_errors
from linreg.io.cell_source import find_file
from linreg.io.column_names import TrainingFormats, validate_override_names
from linreg.io.notes.note import format_quoted, format_receipt_list
from linreg.io.origin import FileSignature, get_file_signature
from linreg.io.streaming.columnar_copy import ColumnarCopy
from linreg.io.streaming.converted_chunk import ConvertedChunk
from linreg.io.table import ReadMetadata, Table
from linreg.parsing.options import ReadOptions


@dataclass(frozen=True, eq=False, kw_only=True)
class Scan(ReadMetadata):
    """A file that stays on disk, as `scan` returns it. It also has the attributes of `ReadMetadata`.

    Attributes:
        path: The file's absolute path.
        head: Its first rows, at most 100,000.
        incomplete_columns: The columns that have a missing value anywhere in the file.
    """

    path: Path
    head: Table = field(repr=False)
    incomplete_columns: frozenset[str] = field(repr=False)
    _inferred_file: InferredFile = field(repr=False)
    _signature: FileSignature = field(repr=False)
    _revision: tuple[int, int] = field(repr=False)

    def chunks(self, columns: Iterable[str] | None = None) -> Iterator[pd.DataFrame]:
        """Read `columns`, by default all, in one pass over the file.

        Each frame has the dtypes of `head.frame`, and is indexed by the file's row numbers.
        """
        indices = self._find_column_indices(columns)
        for chunk in self._iterate_chunks(indices):
            yield self._build_frame(chunk, indices)

    def iterate_chunks_with_changes(self) -> Iterator[tuple[pd.DataFrame, dict[str, dict[int, str]]]]:
        """Yield each frame of `chunks`, with what `Table.get_changed_cells` returns for each column."""
        indices = self._find_column_indices(None)
        for chunk in self._iterate_chunks(indices, include_unreadable=True):
            changed_cells = self._inferred_file.find_changed_cells([chunk], chunk.row_numbers)
            yield self._build_frame(chunk, indices), changed_cells

    def iterate_arrays(self, columns: Iterable[str]) -> Iterator[tuple[IntArray, dict[str, Any]]]:
        """Like `chunks(columns)`, but yield the row numbers and arrays, which may be read-only views."""
        indices = self._find_column_indices(columns)
        for chunk in self._iterate_chunks(indices):
            yield chunk.row_numbers, self._inferred_file.build_columns([chunk], indices)

    def _build_frame(self, chunk: ConvertedChunk, column_indices: list[int]) -> pd.DataFrame:
        return self._inferred_file.build_frame([chunk], column_indices, pd.Index(chunk.row_numbers))

    def _find_column_indices(self, columns: Iterable[str] | None) -> list[int]:
        indices_by_name = {name: index for index, name in self._inferred_file.names.items()}
        names = list(dict.fromkeys(indices_by_name if columns is None else columns))
        for name in names:
            if name not in indices_by_name:
                raise LinregError(
                    Message(
                        "There is no column {column}. The columns are {columns}.",
                        column=format_quoted(str(name)),
                        columns=format_receipt_list(indices_by_name),
                    )
                )
        return [indices_by_name[name] for name in names]

    def _iterate_chunks(
        self, column_indices: list[int], include_unreadable: bool = False
    ) -> Iterator[ConvertedChunk]:
        inference = self._inferred_file.inference
        with translate_os_errors(self._inferred_file.file):
            if get_file_signature(self.path) != self._signature:
                raise LinregError(
                    Message("{file} has changed since it was scanned. Open it again.", file=self.name)
                )
            chunks: Iterator[ConvertedChunk]
            if inference.copy and _get_file_revision(self.path) == self._revision:
                batches = inference.copy.iterate_batches()
                chunks = (ConvertedChunk.from_batch(batch, column_indices) for batch in batches)
            else:
                chunks = inference.parse_chunks(column_indices, include_unreadable)
            for chunk in chunks:
                yield chunk
                report_progress(Message("Reading {file}", file=self.name), chunk.progress)


def _get_file_revision(path: Path) -> tuple[int, int]:
    """Return a value that changes even if a write restores the modification time, but also on a chmod."""
    status = path.stat()
    return status.st_ino, status.st_ctime_ns


def scan_file(
    path: str | PathLike[str],
    like: TrainingFormats | None = None,
    *,
    options: ReadOptions | None = None,
) -> Scan:
    """Infer a file's layout and formats as `read_table` does, but retain only its first rows.

    The converted rows go to a `ColumnarCopy`, which lives as long as the result.

    Args:
        path: The path of a CSV or Parquet file.
        like: The formats of a training table, with which to read a file of new cases.
        options: Overrides of the inferred layout and formats.
    """
    options, file = options or ReadOptions(), find_file(path, None)
    if not isinstance(file.content, Path):
        raise LinregError(Message("scan takes a file's path. Use read for bytes that are in memory already."))
    with translate_os_errors(file):
        signature, revision = get_file_signature(file.content), _get_file_revision(file.content)
    with ExitStack() as cleanup:  # a traceback would keep the copy alive
        if copy := ColumnarCopy.create(file.name):
            cleanup.callback(copy.close)
        inferred_file = infer_file(file, options, like, retain_all_rows=False, copy=copy)
        head = inferred_file.build_table(has_new_cases=like is not None)
        validate_override_names(options, list(head.formats))
        cleanup.pop_all()
    metadata = {attribute.name: getattr(head, attribute.name) for attribute in fields(ReadMetadata)}
    metadata["row_count"] = inferred_file.inference.row_count
    return Scan(
        **metadata,
        path=file.content,
        head=head,
        incomplete_columns=inferred_file.find_incomplete_columns(),
        _inferred_file=inferred_file,
        _signature=signature,
        _revision=revision,
    )

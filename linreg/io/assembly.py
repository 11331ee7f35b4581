"""Opening a file, running inference on it, and assembling the result into frames and a `Table`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linreg.core.arrays import IntArray
from linreg.core.errors import LinregError
from linreg.core.formatting import describe_os_error
from linreg.core.messages import Message, PluralMessage, join_sentences
from linreg.io.cell_source import InputFile
from linreg.io.column_names import TrainingFormats, build_column_contexts, get_header_labels, name_columns
from linreg.io.formats.registry import open_cell_source
from linreg.io.inference import infer_table
from linreg.io.notes.layout import build_layout_notes, build_transpose_notes
from linreg.io.notes.note import Note
from linreg.io.notes.rows import build_row_notes, reject_malformed_rows
from linreg.io.notes.values import build_value_notes, find_numeric_text_columns
from linreg.io.origin import FileSnapshot, Origin
from linreg.io.read_pass import InferenceResult
from linreg.io.streaming.columnar_copy import ColumnarCopy
from linreg.io.streaming.converted_chunk import ConvertedChunk, chain_texts, concatenate_arrays
from linreg.io.suitability import ColumnSummary, assess_suitability
from linreg.io.table import Table, build_unsuitable_notes
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.conventions import DecisionBasis
from linreg.parsing.format_inference import infer_formats
from linreg.parsing.levels import LevelMapping, convert_free_text, find_levels
from linreg.parsing.options import ReadOptions

_MAX_HEAD_ROWS = 100_000
_MAX_HEAD_CELLS = 2_000_000


@contextmanager
def translate_os_errors(file: InputFile) -> Iterator[None]:
    """Convert an OSError raised inside the `with` block to a LinregError that names `file`."""
    try:
        yield
    except OSError as error:
        cause = describe_os_error(error)
        raise LinregError(Message("{file} cannot be read: {cause}.", file=file.name, cause=cause)) from error


@dataclass(frozen=True)
class InferredFile:
    """A file after inference, with all that is needed to convert any of its chunks to a frame."""

    file: InputFile
    inference: InferenceResult
    names: dict[int, str]  # by column index in the file, as is `levels`
    levels: dict[int, LevelMapping]
    notes: list[Note]
    snapshot: FileSnapshot
    expected_names: tuple[str, ...]
    expects_one_column: bool

    def build_frame(
        self, chunks: Sequence[ConvertedChunk], column_indices: Sequence[int], row_index: pd.Index[Any]
    ) -> pd.DataFrame:
        """Return the result of `build_columns` as a writable frame that is indexed by `row_index`."""
        columns = {
            name: values.copy() if isinstance(values, np.ndarray) and not values.flags.writeable else values
            for name, values in self.build_columns(chunks, column_indices).items()
        }
        return pd.DataFrame(columns, index=row_index, copy=False)

    def build_columns(
        self, chunks: Sequence[ConvertedChunk], column_indices: Sequence[int]
    ) -> dict[str, Any]:
        """Concatenate the columns at `column_indices` of `chunks` into NumPy or pandas arrays, by name."""
        formats = self.inference.plan.formats
        columns = {}
        for index in column_indices:
            arrays = [chunk.values[index] for chunk in chunks]
            values: Any
            if formats[index].kind != "text":
                values = concatenate_arrays(arrays)
            elif index in self.levels:
                values = self.levels[index].to_categorical(arrays)
            else:
                is_verbatim = self.inference.columns[index].is_verbatim
                values = convert_free_text(chain_texts(arrays), formats[index], is_verbatim)
            columns[self.names[index]] = values
        return columns

    def build_table(self, *, has_new_cases: bool) -> Table:
        """Move the retained rows into a table that has the metadata of the whole file.

        With `has_new_cases`, no column is reported as an unsuitable input.
        """
        inference = self.inference
        chunks, inference.retained_chunks = inference.retained_chunks, []
        row_numbers = concatenate_arrays([chunk.row_numbers for chunk in chunks])
        unsuitable_reasons = {} if has_new_cases else self._find_unsuitable_reasons()
        frame = self.build_frame(chunks, list(self.names), pd.RangeIndex(len(row_numbers)))
        origin = Origin(
            snapshot=self.snapshot,
            options=replace(inference.options, sheet=inference.source.layout.sheet),
            expected_names=self.expected_names,
            expects_one_column=self.expects_one_column,
            names=self.names,
            formats=_infer_all_formats(inference),
            row_numbers=row_numbers,
            frame=frame.copy(deep=False),
        )
        return Table(
            name=self.file.name,
            row_count=len(row_numbers),
            formats={name: inference.plan.formats[index] for index, name in self.names.items()},
            notes=(*self.notes, *build_unsuitable_notes(unsuitable_reasons)),
            numeric_text_columns=find_numeric_text_columns(inference, self.names),
            unsuitable_reasons=unsuitable_reasons,
            options=inference.options,
            paths=(self.file.content.resolve(),) if isinstance(self.file.content, Path) else (),
            layout=inference.source.layout,
            changed_cells=self.find_changed_cells(chunks, row_numbers),
            frame=frame,
            row_numbers=row_numbers,
            origins=(origin,),
        )

    def find_changed_cells(
        self, chunks: Sequence[ConvertedChunk], row_numbers: IntArray
    ) -> dict[str, dict[int, str]]:
        """Return the source text of the respelled or unreadable cells of `chunks`.

        The result is keyed by column name, then by position in `row_numbers`, the rows of `chunks`.
        """
        return {
            name: self._find_column_changes(chunks, index, row_numbers) for index, name in self.names.items()
        }

    def _find_column_changes(
        self, chunks: Sequence[ConvertedChunk], column_index: int, row_numbers: IntArray
    ) -> dict[int, str]:
        levels = self.levels.get(column_index)
        if levels and levels.replacements:
            texts = chain_texts([chunk.values[column_index] for chunk in chunks])
            positions = np.flatnonzero(levels.find_replaced_cells(texts))
            return dict(zip(positions.tolist(), texts.take(positions).to_pylist(), strict=True))
        texts_by_row = {
            row: text
            for chunk in chunks
            for row, text in chunk.unreadable_cells.get(column_index, {}).items()
            if row <= row_numbers[-1]
        }
        if not texts_by_row:
            return {}
        positions = np.searchsorted(row_numbers, list(texts_by_row))
        return dict(zip(positions.tolist(), texts_by_row.values(), strict=True))

    def find_incomplete_columns(self) -> frozenset[str]:
        """Return the names of the columns that have a missing value in any row of the file."""
        row_count = self.inference.row_count
        return frozenset(
            name
            for index, name in self.names.items()
            if self._summarise_column(index).filled_count < row_count
        )

    def _summarise_column(self, index: int) -> ColumnSummary:
        return self.inference.value_statistics[index].summarise_column(
            self.inference.row_count, self.levels.get(index)
        )

    def _find_unsuitable_reasons(self) -> dict[str, Message]:
        reasons = {}
        for index, name in self.names.items():
            detects_codes = self.inference.columns[index].is_enabled("identifiers")
            if unsuitable := assess_suitability(name, self._summarise_column(index), detects_codes):
                reasons[name] = unsuitable.reason
        return reasons


def infer_file(
    file: InputFile,
    options: ReadOptions,
    like: TrainingFormats | None,
    *,
    retain_all_rows: bool,
    copy: ColumnarCopy | None = None,
    name_prefix: str = "x",
    expects_one_column: bool = False,
) -> InferredFile:
    """Open a file, and infer its layout, column names, formats and levels.

    Args:
        file: The file to read.
        options: The user's overrides.
        like: The formats of a training table, if the file holds new cases.
        retain_all_rows: Whether to hold every row in memory, and not only the first ones.
        copy: Receives every converted row.
        name_prefix: The prefix of the generated column names, if the file has no header.
        expects_one_column: Whether `1,5` is one number and not two cells, if the file has no header.
    """
    _validate_training_formats(like)
    expects_one_column |= [column_format.decimal for column_format in (like or {}).values()] == [","]
    with translate_os_errors(file):
        snapshot = FileSnapshot.from_file(file)
        source = open_cell_source(
            file, options, like or (), is_in_memory=retain_all_rows, expects_one_column=expects_one_column
        )
        labels = get_header_labels(source)
        max_retained_rows = (
            None if retain_all_rows else max(min(_MAX_HEAD_ROWS, _MAX_HEAD_CELLS // source.column_count), 1)
        )
        column_indices = [
            index for index, cells in source.head.columns.items() if labels[index] or cells.is_filled.any()
        ]
        # An unnamed column may have values only after the first rows, or contain only a footnote.
        # Inference is then repeated once with the corrected columns.
        for _ in range(2):
            names, name_notes = name_columns(source, column_indices, like, name_prefix)
            inference = infer_table(
                source,
                build_column_contexts(source, names, options, like),
                options,
                has_new_cases=like is not None,
                max_retained_rows=max_retained_rows,
                copy=copy,
                task=Message("Reading {file}", file=file.name),
            )
            column_indices = [
                index for index, label in enumerate(labels) if label or index in inference.filled_indices
            ]
            if column_indices == list(names):
                break
    reject_malformed_rows(file, inference)
    if not inference.row_count or not names:
        causes = source.build_column_notes(dict(enumerate(labels))) if source.build_column_notes else ()
        description = _describe_empty_table(file, source.header_layout.header_row)
        raise LinregError(join_sentences([description, *(note.message for note in causes)]))
    levels = _find_column_levels(inference)
    notes = [*build_layout_notes(inference, list(names.values())), *build_row_notes(inference), *name_notes]
    if blank_count := source.column_count - len(names):
        message = PluralMessage(
            "Left out {count:,} blank column.", "Left out {count:,} blank columns.", count=blank_count
        )
        notes.append(Note(message))
    notes += source.build_column_notes(names) if source.build_column_notes else ()
    notes += build_value_notes(inference, names, levels)
    notes += build_transpose_notes(inference, names) if like is None else ()
    return InferredFile(
        file, inference, names, levels, notes, snapshot, tuple(like or ()), expects_one_column
    )


def _validate_training_formats(like: object) -> None:
    if like is not None and not (
        isinstance(like, Mapping) and all(isinstance(value, ColumnFormat) for value in like.values())
    ):
        raise LinregError(Message("like= takes the formats of another table, such as table.formats."))


def _find_column_levels(inference: InferenceResult) -> dict[int, LevelMapping]:
    return {
        index: find_levels(statistics.spellings, column_format)
        for index, (statistics, column_format, column) in enumerate(
            zip(inference.value_statistics, inference.plan.formats, inference.columns, strict=True)
        )
        if column_format.kind == "text" and statistics.spellings is not None and not column.is_verbatim
    }


def _infer_all_formats(inference: InferenceResult) -> dict[int, ColumnFormat]:
    """Return a format for every column, including the verbatim ones.

    A verbatim column has no notes, so it stays text if its date order or decimal comma is ambiguous.
    """
    formats = dict(enumerate(inference.plan.formats))
    if any(column.is_verbatim for column in inference.columns):
        columns = [replace(column, is_verbatim=False) for column in inference.columns]
        decisions = infer_formats(columns, inference.format_statistics, inference.source.layout.separator)
        for index, decision in enumerate(decisions):
            is_ambiguous = decision.date_order_basis is DecisionBasis.GUESS or (
                decision.decimal_basis is DecisionBasis.GUESS and decision.format.decimal == ","
            )
            if inference.columns[index].is_verbatim and not is_ambiguous:
                formats[index] = decision.format
    return formats


def _describe_empty_table(file: InputFile, header_row: int) -> Message:
    if header_row:
        return Message(
            "{file} has no rows of data below its header on line {line}.", file=file.name, line=header_row
        )
    return Message("{file} has no rows of data.", file=file.name)

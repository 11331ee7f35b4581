"""Code shared by the formats that store codes with value labels: Stata and SPSS."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from linreg.core import limits
from linreg.core.messages import Message
from linreg.core.names import pair_names
from linreg.io.cell_source import CellSource
from linreg.io.formats.records import build_record_source
from linreg.io.formats.timestamps import build_timestamp_cells
from linreg.io.formats.value_labels import ValueLabels, disambiguate_labels, is_measurement, is_nonresponse
from linreg.io.notes.note import Note, format_quoted_list
from linreg.parsing.cells import CellBlock, Cells
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.levels import convert_free_text
from linreg.parsing.options import ReadOptions
from linreg.parsing.series import build_series_cells


def build_survey_source(
    frame: pd.DataFrame,
    labels_by_column: Mapping[str, Mapping[Any, str]],
    options: ReadOptions,
    notes: Sequence[Note] = (),
) -> CellSource:
    """Return the source of a survey file.

    Args:
        frame: The stored values, with codes and not labels.
        labels_by_column: The label of each code, by column name.
        options: The user's overrides.
        notes: The first lines of the receipt.
    """
    usable_labels = {
        name: {code: label for code, label in labels.items() if label.strip()}
        for name, labels in labels_by_column.items()
        if name in frame and (frame[name].dtype.kind in "fiu" or frame[name].dtype == "str")
    }
    labelled_frame = frame.copy(deep=False)
    label_notes = _apply_labels(labelled_frame, usable_labels, options)
    columns = [column for _, column in labelled_frame.items()]
    limits.UNPACKED_BYTES.enforce(sum(map(_count_characters, columns)))
    block = CellBlock(np.arange(len(frame)) + 1, dict(enumerate(map(_build_cells, columns))))
    return build_record_source(
        [str(name) for name in frame.columns],
        lambda _: iter([block]),
        lambda: _iterate_original_frames(frame, block),
        notes=[*notes, *label_notes],
    )


def _apply_labels(
    frame: pd.DataFrame, labels_by_column: Mapping[str, ValueLabels], options: ReadOptions
) -> list[Note]:
    """Replace codes by labels in `frame`, in place, and return the notes for the receipt.

    A measurement keeps its codes, except those of nonresponses.
    """
    numeric_overrides = [column.name for column in options.columns if column.kind == "number"]
    forced_numeric = pair_names(numeric_overrides, frame.columns).values()
    measurement_columns, ambiguous_columns = [], []
    for name, labels in labels_by_column.items():
        codes = frame[name].dropna().unique().tolist()
        applied: ValueLabels
        if name in forced_numeric or is_measurement(codes, labels):
            measurement_columns.append(name)
            applied = {
                code: labels[code] for code in codes if code in labels and is_nonresponse(labels[code])
            }
        else:
            applied = disambiguate_labels(labels)
            if any(applied.get(code) != labels.get(code) for code in codes):
                ambiguous_columns.append(name)
        if applied:
            values = pd.Series([applied.get(code, code) for code in codes], codes, dtype=object)
            frame[name] = frame[name].map(values)
    notes = []
    if measurement_columns:
        message = Message(
            "Codes are read, and not their labels, in {columns}.",
            columns=format_quoted_list(measurement_columns),
        )
        notes.append(Note(message, tuple(measurement_columns)))
    if ambiguous_columns:
        message = Message(
            "A label that several codes share is followed by its code in {columns}.",
            columns=format_quoted_list(ambiguous_columns),
        )
        notes.append(Note(message, tuple(ambiguous_columns)))
    return notes


def _build_cells(column: pd.Series[Any]) -> Cells:
    if column.dtype.kind == "M":
        with suppress(pa.ArrowInvalid):  # a fraction of a second, which only some cells would show
            return build_timestamp_cells(pa.array(column).cast(pa.timestamp("s")))
    return build_series_cells(column)


def _count_characters(column: pd.Series[Any]) -> int:
    if column.dtype.kind != "O":
        return 0
    if isinstance(column.dtype, pd.StringDtype):
        return int(column.str.len().sum())
    return sum(len(cell) for cell in column.to_numpy() if isinstance(cell, str))


def _iterate_original_frames(frame: pd.DataFrame, block: CellBlock) -> Iterator[pd.DataFrame]:
    """Yield the rows of `frame` in their stored types, with a value label wherever `block` has one."""
    frame = frame.set_axis(range(len(block.columns)), axis="columns").set_axis(block.row_numbers)
    for index, cells in block.columns.items():
        if cells.has_texts and frame[index].dtype.kind in "fiu":
            texts = replace(cells, numbers=None).to_source_texts()
            labels = pd.Series(convert_free_text(texts, ColumnFormat("text"), True), index=frame.index)
            frame[index] = labels.astype(object).where(labels.notna(), frame[index].astype(object))
    yield frame

"""SPSS files, with their value labels and user-missing values applied."""

from typing import Any

import pandas as pd

from linreg.core import limits
from linreg.core.messages import Message
from linreg.io.cell_source import CellSource, InputFile
from linreg.io.formats.file_format import FileFormat, OpenRequest
from linreg.io.notes.note import Note, format_quoted_list
lazy from linreg.io.formats.isolation import run_worker
lazy from linreg.io.formats.records import translate_read_errors
lazy from linreg.io.formats.survey import build_survey_source

_FORMAT_NAME = "SPSS"
_BYTES_PER_CELL = 64  # of the worker's memory, which holds each cell as a Python object


def _has_signature(prefix: bytes) -> bool:
    return prefix.startswith((b"$FL2@(#)", b"$FL3@(#)"))


def _open_source(file: InputFile, request: OpenRequest) -> CellSource:
    max_cells, max_columns = limits.TABLE_CELLS.value, limits.FILE_COLUMNS.value
    max_memory = limits.WORKBOOK_MEMORY.value + _BYTES_PER_CELL * max_cells
    with translate_read_errors(file, _FORMAT_NAME):
        response = run_worker("read_spss", file, max_memory, max_cells=max_cells, max_columns=max_columns)
        limits.FILE_COLUMNS.enforce(response["column_count"])
        limits.TABLE_CELLS.enforce(response["row_count"] * response["column_count"])
        frame = pd.DataFrame(response["columns"])
        notes = _blank_user_missing_values(frame, response["missing_ranges"])
        return build_survey_source(frame, response["value_labels"], request.options, notes)


SPSS = FileFormat(has_signature=_has_signature, open_source=_open_source, is_scannable=False)


def _blank_user_missing_values(frame: pd.DataFrame, ranges_by_column: dict[str, Any]) -> list[Note]:
    """Change `frame` in place, and return the note for the receipt."""
    columns = []
    for name, ranges in ranges_by_column.items():
        column, is_missing = frame[name], pd.Series(False, frame.index)
        # A date column's codes have been converted to dates, and cannot be compared with its ranges.
        for bounds in ranges if column.dtype.kind == "f" or column.dtype == "str" else ():
            is_missing |= column.between(bounds["lo"], bounds["hi"])
        if is_missing.any():
            frame[name] = column.mask(is_missing)
            columns.append(name)
    message = Message(
        "The values that the file declares to be missing are read as missing values in {columns}.",
        columns=format_quoted_list(columns),
    )
    return [Note(message, tuple(columns))] if columns else []

"""Stata files, with their value labels applied."""

import io
import re
import warnings
from typing import Literal

import pandas as pd
from pandas.io.stata import StataReader

from linreg.core import limits
from linreg.io.cell_source import CellSource, InputFile
from linreg.io.formats.file_format import FileFormat, OpenRequest
lazy from linreg.io.formats.records import build_damaged_file_error, translate_read_errors
lazy from linreg.io.formats.survey import build_survey_source
lazy from linreg.io.formats.value_labels import ValueLabels

_FORMAT_NAME = "Stata"
_SIGNATURE = re.compile(rb"<stata_dta>|[\x66-\x73][\x00-\x02]\x01")
_TAGGED_HEADER = re.compile(
    rb"<byteorder>(LSF|MSF)</byteorder><K>(.{2}|.{4})</K><N>(.{4}|.{8})</N>", re.DOTALL
)
_HEADER_BYTES = 200


def _has_signature(prefix: bytes) -> bool:
    return bool(_SIGNATURE.match(prefix))


def _open_source(file: InputFile, request: OpenRequest) -> CellSource:
    data = file.read()
    _check_header(file, data[:_HEADER_BYTES])
    with translate_read_errors(file, _FORMAT_NAME), warnings.catch_warnings(action="ignore"):
        return build_survey_source(*_read_codes_and_labels(data), request.options)


STATA = FileFormat(has_signature=_has_signature, open_source=_open_source, is_scannable=False)


def _check_header(file: InputFile, header: bytes) -> None:
    """Enforce the limits on the declared dimensions, before pandas allocates memory for them."""
    if match := _TAGGED_HEADER.search(header):
        is_big_endian, fields = match[1] == b"MSF", (match[2], match[3])
    elif header.startswith(b"<"):
        raise build_damaged_file_error(file, _FORMAT_NAME)
    else:
        is_big_endian, fields = header[1] == 1, (header[4:6], header[6 : 8 if header[0] == 102 else 10])
    byte_order: Literal["big", "little"] = "big" if is_big_endian else "little"
    column_count, row_count = (int.from_bytes(field, byte_order) for field in fields)
    limits.FILE_COLUMNS.enforce(column_count)
    limits.TABLE_CELLS.enforce(row_count * max(column_count, 1))


def _read_codes_and_labels(data: bytes) -> tuple[pd.DataFrame, dict[str, ValueLabels]]:
    """pandas' own conversion to labels rejects the whole file if two codes of one column share a label.

    pyreadstat would need a subprocess, and would leave monthly and quarterly dates as counts.
    """
    with StataReader(io.BytesIO(data), convert_categoricals=False) as reader:
        frame: pd.DataFrame = reader.read()  # type: ignore[attr-defined]  # missing from pandas-stubs
        label_sets = reader.value_labels()
        # pandas has no public accessor for the name of each column's label set.
        set_names: list[str] = vars(reader)["_lbllist"]
    return frame, {
        name: {int(code): label for code, label in label_sets[set_name].items()}
        for name, set_name in zip(frame.columns, set_names, strict=True)
        if set_name in label_sets and frame[name].dtype.kind in "fiu"
    }

"""The types of a text file's columns, for the output formats that have types."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linreg.export.tables.columns import are_all_matches, convert_column
from linreg.io.streaming.threads import map_on_threads
from linreg.parsing.column_format import ColumnFormat

# Digits that a number would not keep: a leading zero, more than Excel's 15, or a code such as 12E3.
_IDENTIFIER = r"^\s*(?:0\d+|[-+]?\d{16,}|\+\d{7,}|\d+[eE]\d+)\s*$"
_INTEGER = r"0|-?[1-9]\d{0,14}"
_DECIMAL = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]\d{1,2})?"
_OVER_FLOAT_PRECISION = r"[1-9](?:\.?\d){18}[\d.]*[1-9]"
_MIN_OVER_PRECISION_LENGTH = 20  # shorter cells skip that pattern, which is slow
_DATE = r"\d{4}-\d\d-\d\d"
_TIMESTAMP = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?"
_PATTERNS = frozendict(
    {pa.int64(): _INTEGER, pa.float64(): _DECIMAL, pa.date32(): _DATE, pa.timestamp("us"): _TIMESTAMP}
)


@dataclass(frozen=True)
class TextTypes:
    """How each output format converts the columns that were read as text.

    Attributes:
        cell_formats: For Excel, which has a type per cell: the columns to parse cell by cell.
        arrow_types: For Parquet and JSON: the columns in which every cell converts without loss.
    """

    cell_formats: Mapping[str, ColumnFormat] = field(default_factory=dict)
    arrow_types: Mapping[str, pa.DataType] = field(default_factory=dict)

    def cast_columns(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return `frame` with its columns cast to `arrow_types`."""
        frame = frame.copy(deep=False)
        for name, arrow_type in self.arrow_types.items():
            frame[name] = pd.arrays.ArrowExtensionArray(convert_column(frame[name], False).cast(arrow_type))
        return frame


def infer_text_types(frames: Iterable[pd.DataFrame], formats: Mapping[str, ColumnFormat]) -> TextTypes:
    """Infer the types of the columns in `formats` from all `frames`, so that every chunk gets the same."""
    cell_formats = {
        name: column_format
        for name, column_format in formats.items()
        # A cell such as 1.2M, 5:47 or 2024 Q1 has no equivalent number format, so it stays as typed.
        if column_format.kind in ("number", "date")
        and not (column_format.notations or column_format.time_unit)
    }
    candidates = {name: _list_candidate_types(column_format) for name, column_format in cell_formats.items()}

    def check_frame(frame: pd.DataFrame) -> dict[str, list[pa.DataType] | None]:
        return {
            name: _filter_types(convert_column(frame[name], False), types, formats[name])
            for name, types in candidates.copy().items()
        }

    for types_by_name in map_on_threads(check_frame, frames) if cell_formats else ():
        for name, types in types_by_name.items():
            if types is None:
                candidates.pop(name, None)
            elif name in candidates:
                candidates[name] = min(candidates[name], types, key=len)
    return TextTypes(
        {name: cell_formats[name] for name in candidates},
        {name: types[0] for name, types in candidates.items() if types},
    )


def _filter_types(
    texts: pa.Array, types: list[pa.DataType], column_format: ColumnFormat
) -> list[pa.DataType] | None:
    """Return those of `types` that hold all `texts`, or None if the texts include an identifier."""
    # Each type accepts a superset of the values of the previous one, and no identifier.
    for index, arrow_type in enumerate(types):
        if _is_lossless(texts, arrow_type):
            return types[index:]
    has_identifier = (
        column_format.kind == "number" and pc.match_substring_regex(texts, _IDENTIFIER).true_count
    )
    return None if has_identifier else []


def _list_candidate_types(column_format: ColumnFormat) -> list[pa.DataType]:
    if column_format.kind == "date":
        return [] if column_format.date_pattern else [pa.date32(), pa.timestamp("us")]
    return [pa.int64(), pa.float64()] if column_format.decimal == "." else [pa.int64()]


def _is_lossless(texts: pa.Array, arrow_type: pa.DataType) -> bool:
    if not are_all_matches(texts, _PATTERNS[arrow_type]):
        return False
    if arrow_type == pa.float64():
        long_texts = texts.filter(pc.greater_equal(pc.binary_length(texts), _MIN_OVER_PRECISION_LENGTH))
        return not pc.match_substring_regex(long_texts, _OVER_FLOAT_PRECISION).true_count
    try:
        texts.cast(arrow_type)
    except pa.ArrowInvalid:  # such as 2026-02-30
        return False
    return True

"""A table as an Excel file, compressed one chunk of rows at a time.

XlsxWriter holds a whole sheet in memory or in named temporary files, and shared mode allows neither.
It is therefore used for every part of the file except the sheet.
"""

import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
lazy from xlsxwriter import Workbook
lazy from xlsxwriter.utility import xl_col_to_name

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.messages import Message, join_sentences
from linreg.core.progress import report_progress
from linreg.export.excel.cell_xml import EXCEL_LIMIT_ADVICE, HEADING_STYLE, CellEncoder, encode_texts
from linreg.export.excel.cells import HEADER_STYLE, compute_column_width
from linreg.export.tables.columns import TEXT, concatenate_texts, convert_column, join_texts
from linreg.parsing.column_format import ColumnFormat

_CHUNK_CELLS = 100_000
_MIN_CHUNK_ROWS = 500  # each column of a chunk has a fixed cost
_MAX_COLUMNS = 16_384
_MAX_CELLS_WITHOUT_ZIP64 = 15_000_000  # older spreadsheet programs cannot open ZIP64
_WIDTH_SAMPLE_ROWS = 200
_SHEET_PART = "xl/worksheets/sheet1.xml"
_SHEET_START = (
    '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
    '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
    '<sheetViews><sheetView tabSelected="1" workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
)


def check_row_count(row_count: int) -> None:
    """Raise LinregError if a sheet cannot hold `row_count` rows."""
    limits.EXCEL_ROWS.enforce(row_count, EXCEL_LIMIT_ADVICE)


def write_xlsx(
    frames: Iterable[pd.DataFrame],
    stream: BinaryIO,
    row_count: int | None,
    text_formats: Mapping[str, ColumnFormat],
) -> None:
    """Write a workbook with one sheet.

    Args:
        frames: At least one frame. All have the same columns.
        stream: Receives the file.
        row_count: The total number of rows, or None if it is unknown.
        text_formats: The format of each text column whose cells are parsed as numbers or dates.
    """
    frames = iter(frames)
    first_frame = next(frames)
    if first_frame.shape[1] > _MAX_COLUMNS:
        message = Message(
            "The table has {column_count:,} columns, and an Excel sheet holds at most {maximum:,}.",
            column_count=first_frame.shape[1],
            maximum=_MAX_COLUMNS,
        )
        raise LinregError(join_sentences([message, EXCEL_LIMIT_ADVICE]))
    max_rows = limits.EXCEL_ROWS.value if row_count is None else row_count
    needs_zip64 = max_rows * first_frame.shape[1] > _MAX_CELLS_WITHOUT_ZIP64
    encoder = CellEncoder()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        with archive.open(_SHEET_PART, "w", force_zip64=needs_zip64) as sheet:
            sheet.write(f"{_SHEET_START}{_encode_widths(first_frame)}<sheetData>".encode())
            names = convert_column(
                pd.Series([str(name) for name in first_frame.columns], dtype=object), False
            )
            headings = encode_texts(names, HEADING_STYLE)
            byte_count = sheet.write(
                _encode_rows([headings.slice(index, 1) for index in range(len(headings))], 1, 1)
            )
            written_count = 0
            for chunk in iterate_chunks(chain([first_frame], frames)):
                check_row_count(written_count + len(chunk))
                cells = [
                    encoder.encode_column(column, text_formats.get(str(name)))
                    for name, column in chunk.items()
                ]
                content = _encode_rows(cells, written_count + 2, len(chunk))
                byte_count += len(content)
                if not needs_zip64 and byte_count > 0.9 * zipfile.ZIP64_LIMIT:
                    message = Message("The table has too much text for Excel.")
                    raise LinregError(join_sentences([message, EXCEL_LIMIT_ADVICE]))
                sheet.write(content)
                written_count += len(chunk)
                if row_count:
                    report_progress(Message("Writing the workbook"), written_count / row_count)
            sheet.write(b"</sheetData></worksheet>")
        with zipfile.ZipFile(_build_empty_workbook(encoder.number_formats)) as template:
            for name in template.namelist():
                if name != _SHEET_PART:
                    archive.writestr(name, template.read(name))


def iterate_chunks(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Split `frames` into chunks of rows, which bounds the memory needed to encode them."""
    for frame in frames:
        chunk_row_count = max(_CHUNK_CELLS // max(frame.shape[1], 1), _MIN_CHUNK_ROWS)
        for start in range(0, len(frame), chunk_row_count):
            yield frame.iloc[start : start + chunk_row_count]


def _encode_widths(frame: pd.DataFrame) -> str:
    """Excel displays ### for a number or a date that is wider than its column."""
    elements = []
    for number, (name, column) in enumerate(frame.items(), 1):
        if column.dtype.kind in "fiu":
            magnitudes = np.abs(column.to_numpy(dtype=float, na_value=np.nan))
            samples = [f"{magnitudes[magnitudes < 1e21].max(initial=0):.2f}"]
        else:
            samples = column.head(_WIDTH_SAMPLE_ROWS).tolist()
            if isinstance(column.dtype, pd.StringDtype) and column.notna().any():
                samples.append(column.iloc[column.str.len().argmax()])
        width = compute_column_width([name, *samples])
        elements.append(f'<col min="{number}" max="{number}" width="{width}" customWidth="1"/>')
    return f"<cols>{''.join(elements)}</cols>" if elements else ""


def _encode_rows(columns: list[pa.Array], first_row_number: int, row_count: int) -> pa.Buffer:
    row_numbers = pa.array(np.arange(first_row_number, first_row_number + row_count)).cast(TEXT)
    cells = [
        concatenate_texts(f'<c r="{xl_col_to_name(index)}', row_numbers, '"', column).fill_null("")
        for index, column in enumerate(columns)
    ]
    return join_texts(concatenate_texts('<row r="', row_numbers, '">', *cells, "</row>"))


def _build_empty_workbook(number_formats: list[str]) -> io.BytesIO:
    """XlsxWriter numbers styles in the order of their first use: the heading's, then `number_formats`."""
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Table")
        for row, style in enumerate([HEADER_STYLE, *({"num_format": code} for code in number_formats)]):
            sheet.write_blank(row, 0, None, workbook.add_format(style))
    return content

"""Selecting a workbook's sheet, and finding the table in it."""

import struct
import zipfile
import zlib
from collections.abc import Collection, Sequence
from dataclasses import replace
lazy from xml.parsers.expat import ExpatError

import numpy as np

from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.names import normalise_name
from linreg.io.cell_source import CellSource, InputFile, Layout
from linreg.io.formats.file_format import FileFormat, OpenRequest
from linreg.io.notes.note import Choice, Note, format_quoted, format_quoted_list
from linreg.parsing.options import ReadOptions
from linreg.parsing.tokens import classify_cell
lazy from linreg.io.formats.excel.displayed_cells import SheetEditor
lazy from linreg.io.formats.excel.loader import Workbook, load_workbook
lazy from linreg.io.formats.excel.markup import SheetMarkup
lazy from linreg.io.formats.excel.ods_markup import read_ods_markup
lazy from linreg.io.formats.excel.xls_markup import read_xls_markup
lazy from linreg.io.formats.excel.xlsx_markup import read_xlsx_markup
lazy from linreg.io.formats.grid import Grid, build_grid_source, find_grid_header, format_head_rows

# A zip archive (.xlsx, .ods), an empty one, and an OLE compound file (.xls).
_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0")
_MAX_SHEET_CHOICES = 5
_SCORED_ROW_COUNT = 30


def _has_signature(prefix: bytes) -> bool:
    return prefix.startswith(_SIGNATURES)


def _open_source(file: InputFile, request: OpenRequest) -> CellSource:
    options = request.options
    workbook = load_workbook(file, options.sheet)
    if not workbook.rows_by_sheet:
        raise LinregError(_describe_missing_sheet(file, options.sheet, workbook.sheet_names))
    sheet = _select_sheet(workbook, request)
    rows = workbook.rows_by_sheet[sheet]
    if not format_head_rows(rows, 1):
        raise LinregError(
            Message("The sheet {sheet} of {file} is empty.", sheet=format_quoted(sheet), file=file.name)
        )
    header_layout, markup = find_grid_header(rows, request), _read_markup(file, sheet, rows)
    editor = SheetEditor(rows, header_layout.first_data_row - 1, options)
    editor.blank_empty_formulas(markup.empty_formulas)
    editor.rescale_percent_cells(markup.percent_cells)
    editor.fill_merged_cells(workbook.merged_ranges.get(sheet, ()))
    if options.is_enabled("merged_numbers"):
        editor.fill_merged_cells(markup.merged_ranges)
    omitted_rows = editor.find_rows_to_omit(markup.hidden_rows)
    if other_sheets := [
        name for name in workbook.sheet_names if name != sheet and workbook.rows_by_sheet.get(name) != []
    ]:
        editor.notes.append(_build_sheet_note(sheet, other_sheets, options))
    source = replace(
        build_grid_source(rows, header_layout, Layout(sheet, workbook.sheet_names)),
        notes=tuple(editor.notes),
        build_column_notes=editor.build_column_notes,
        percent_indices=frozenset(editor.percent_indices),
    )
    return source.filter_rows(lambda numbers: ~np.isin(numbers, omitted_rows)) if omitted_rows else source


WORKBOOK = FileFormat(has_signature=_has_signature, open_source=_open_source, is_scannable=False)


def _read_markup(file: InputFile, sheet: str, rows: Grid) -> SheetMarkup:
    """calamine has already read the values, so markup that cannot be parsed is treated as absent."""
    try:
        if file.read(2) != b"PK":
            return read_xls_markup(file.read(), sheet)
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            if "content.xml" in archive.namelist():
                return read_ods_markup(archive, sheet, len(rows), len(rows[0]))
            return read_xlsx_markup(archive, sheet)
    except zipfile.BadZipFile, zlib.error, struct.error, ExpatError, SyntaxError, LookupError, ValueError:
        return SheetMarkup()


def _describe_missing_sheet(file: InputFile, sheet: str | int | None, sheet_names: Sequence[str]) -> Message:
    if sheet is None:
        return Message("{file} has no sheets.", file=file.name)
    quoted_sheet = format_quoted(str(sheet))
    if not sheet_names:
        return Message("{file} has no sheet {sheet}, or any other sheet.", file=file.name, sheet=quoted_sheet)
    return Message(
        "{file} has no sheet {sheet}. Its sheets are: {sheets}.",
        file=file.name,
        sheet=quoted_sheet,
        sheets=format_quoted_list(sheet_names),
    )


def _select_sheet(workbook: Workbook, request: OpenRequest) -> str:
    sheets = workbook.rows_by_sheet
    if request.options.sheet in sheets:
        return str(request.options.sheet)
    return max(
        sheets,
        key=lambda name: _score_sheet(sheets[name], request.expected_names, name in workbook.hidden_sheets),
    )


def _score_sheet(rows: Grid, expected_names: Collection[str], is_hidden: bool) -> tuple[float, ...]:
    """Return a sort key that prefers the expected columns, then a visible sheet, then more numbers."""
    head_rows = [row for row in format_head_rows(rows, _SCORED_ROW_COUNT) if any(row)]
    expected_keys = set(map(normalise_name, expected_names))
    # Of two sheets with all the inputs, the one without the target holds the new cases.
    match_count, extra_penalty = 0, 0
    for row in head_rows if expected_keys else ():
        keys = set(map(normalise_name, row)) - {""}
        match_count, extra_penalty = max(
            (match_count, extra_penalty), (len(keys & expected_keys), -len(keys - expected_keys))
        )
    head_cells = [cell for row in head_rows for cell in row if cell]
    value_fraction = sum(classify_cell(cell).is_value for cell in head_cells) / max(len(head_cells), 1)
    cell_count = sum(len(row) - row.count("") for row in rows)
    return (
        match_count,
        extra_penalty if match_count else 0,
        bool(cell_count) and not is_hidden,
        cell_count * (value_fraction + 0.01),
    )


def _build_sheet_note(sheet: str, other_sheets: Sequence[str], options: ReadOptions) -> Note:
    # Rows and columns belong to one sheet, so their overrides do not apply to another.
    value_options = ReadOptions(decimal=options.decimal, day_first=options.day_first, missing=options.missing)
    choices = tuple(
        Choice(Message("Read sheet {sheet}", sheet=format_quoted(name)), replace(value_options, sheet=name))
        for name in other_sheets[:_MAX_SHEET_CHOICES]
    )
    message = Message(
        "The sheet {sheet} was read, and not {other_sheets}.",
        sheet=format_quoted(sheet),
        other_sheets=format_quoted_list(other_sheets),
    )
    return Note(message, choices=choices)

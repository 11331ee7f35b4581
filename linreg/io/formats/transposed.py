"""A table of any format whose variables are in rows, as statistics offices publish them."""

import math
from dataclasses import replace
from itertools import takewhile

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.io.cell_source import BlockRequest, CellSource, InputFile
from linreg.io.column_names import get_header_labels
from linreg.io.formats.file_format import FileFormat, OpenRequest
from linreg.io.formats.grid import Grid, build_grid_source, find_grid_header
from linreg.io.notes.note import Choice, Note, format_receipt_rows
from linreg.parsing.cells import CellBlock, format_source_cell
from linreg.parsing.tokens import classify_cell


def open_transposed_source(file: InputFile, file_format: FileFormat, request: OpenRequest) -> CellSource:
    """Open `file` in `file_format` with rows as columns. The row options of `request` apply afterwards."""
    options = request.options
    source = file_format.open_source(file, OpenRequest(options.with_transpose(True), (), True, False))
    labels, layout = get_header_labels(source), source.header_layout
    rows: Grid = [labels] if any(labels) else []
    if layout.units_row:
        rows.append((list(layout.units) + [""] * source.column_count)[: source.column_count])
    omitted_rows = list(layout.title_rows)
    for block in source.iterate_blocks(BlockRequest(text_indices=frozenset(range(source.column_count)))):
        for row_number, row in zip(block.row_numbers.tolist(), _get_rows(block), strict=True):
            filled_count = len(row) - row.count("")
            # A title, a section's label or a footnote has one cell, and would become an empty column.
            if filled_count == 1 < len(row):
                omitted_rows.append(row_number)
            elif filled_count:
                _reject_long_row(file, block, row_number)
                rows.append(row)
                limits.FILE_COLUMNS.enforce(len(rows))
    if not rows:
        raise LinregError(Message("{file} has no rows of data.", file=file.name))
    columns = _select_name_column([list(column) for column in zip(*rows, strict=True)])
    choice = Choice(Message("Read it as it is"), options.with_transpose(False))
    notes = [*source.notes, Note(Message("Rows and columns were exchanged."), choices=(choice,))]
    # The file's columns are now rows, so their notes concern every model.
    column_notes = source.build_column_notes(dict(enumerate(labels))) if source.build_column_notes else ()
    notes += [replace(note, columns=()) for note in column_notes]
    if omitted_rows:
        message = Message(
            "Left out {rows} of the file: titles or notes.", rows=format_receipt_rows(omitted_rows)
        )
        notes.append(Note(message))
    return replace(
        build_grid_source(columns, find_grid_header(columns, request), source.layout), notes=tuple(notes)
    )


def _get_rows(block: CellBlock) -> Grid:
    columns = []
    for cells in block.columns.values():
        texts = [""] * len(cells) if cells.texts is None else cells.texts.to_pylist()
        numbers = [math.nan] * len(cells) if cells.numbers is None else cells.numbers.tolist()
        columns.append(
            [
                text.strip() if math.isnan(number) else number
                for text, number in zip(texts, numbers, strict=True)
            ]
        )
    return [list(row) for row in zip(*columns, strict=True)]


def _reject_long_row(file: InputFile, block: CellBlock, row_number: int) -> None:
    if block.malformed_rows.get(row_number) == "long":
        raise LinregError(
            Message(
                "Line {line} of {file} has more cells than the first line of the table.",
                line=row_number,
                file=file.name,
            )
        )


def _select_name_column(columns: Grid) -> Grid:
    """Of the leading text `columns`, such as country and indicator, keep the first that names each row.

    The others become blank, so that a row's number is still that of its column in the file.
    """
    name_count = len(list(takewhile(_has_only_words, columns[:-1])))
    name_index = next(
        (index for index in range(name_count) if len(set(columns[index])) == len(columns[0])), None
    )
    if name_index is None:
        return columns
    return [
        [""] * len(column) if name_index != index < name_count else column
        for index, column in enumerate(columns)
    ]


def _has_only_words(column: list[object]) -> bool:
    return not any(classify_cell(format_source_cell(cell)).is_value for cell in column)

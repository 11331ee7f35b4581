"""A table that is in memory as rows of Python values, as a worksheet is."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from linreg.io.cell_source import BlockRequest, CellSource, Layout
from linreg.io.formats.file_format import OpenRequest
from linreg.io.layout.header import HEAD_ROW_COUNT, HeaderLayout, find_header_layout
from linreg.parsing import cells
from linreg.parsing.cells import CellBlock, build_block, format_source_cell

type Grid = list[list[Any]]  # rows of equal length, in which an empty cell is ""


def find_grid_header(rows: Grid, request: OpenRequest) -> HeaderLayout:
    """Find the header of `rows`, with the options and the expected names of `request`."""
    head_rows = format_head_rows(rows, HEAD_ROW_COUNT + (request.options.header or 0))
    return find_header_layout(head_rows, request.options, request.expected_names)


def build_grid_source(rows: Grid, header_layout: HeaderLayout, layout: Layout) -> CellSource:
    """Return the source of the `rows` below `header_layout`, whose row numbers are added to `layout`."""
    body_start, width = header_layout.first_data_row - 1, len(rows[0])
    head_end = _find_head_end(rows, HEAD_ROW_COUNT + header_layout.header_row)

    def iterate_blocks(_: BlockRequest) -> Iterator[CellBlock]:
        block_rows = max(cells.MAX_BLOCK_CELLS // width, 1)
        for start in range(body_start, len(rows), block_rows):
            end = start + block_rows
            yield replace(build_block(rows[start:end], start + 1, width), progress=end / len(rows))

    def iterate_original_frames() -> Iterator[pd.DataFrame]:
        frame = pd.DataFrame(rows[body_start:], index=range(body_start + 1, len(rows) + 1), dtype=object)
        yield frame.where(frame != "", None)

    return CellSource(
        replace(layout, header=header_layout.header_row, units_row=header_layout.units_row),
        header_layout,
        width,
        build_block(rows[body_start:head_end], body_start + 1, width),
        iterate_blocks,
        iterate_original_frames=iterate_original_frames,
    )


def format_head_rows(rows: Grid, non_blank_count: int) -> list[list[str]]:
    """Return as text the first `rows`, up to the last of `non_blank_count` rows that are not blank."""
    return [
        [format_source_cell(cell) for cell in row] for row in rows[: _find_head_end(rows, non_blank_count)]
    ]


def _find_head_end(rows: Grid, non_blank_count: int) -> int:
    end = 0
    for row_number, row in enumerate(rows, 1):
        if row.count("") < len(row):
            end, non_blank_count = row_number, non_blank_count - 1
        if not non_blank_count:
            break
    return end

"""Tables of cases whose results stay visible on a narrow screen.

Streamlit's own tables cannot put a note on a line of its own, and wrap a Chinese heading at every character.
"""

from collections.abc import Callable, Sequence
from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from linreg.core.arrays import IntArray
from linreg.core.messages import Message, Text
from linreg.export.prediction_display import format_column
from linreg.ui.widgets.controls import render_view_toggle
from linreg.ui.widgets.text import render_caption

# A heading, and the text of each cell.
type Column = tuple[Text, Sequence[Text]]

_PAGE_ROW_COUNT = 20
_MAX_CASE_COLUMNS = 100
_STYLE = """<style>
.result-table { container-type: inline-size; overflow-x: auto; font-size: 0.875rem; }
.result-table table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
.result-table :is(th, td) {
    padding: 0.35rem 1.25rem 0.35rem 0; text-align: left; vertical-align: top; white-space: nowrap;
}
.result-table th { font-weight: 400; opacity: 0.75; }
.result-table tbody { border-top: 1px solid rgb(128 128 128 / 25%); }
.result-table td:nth-child(2) { font-weight: 600; }
.result-table :is(th, td) > div { max-width: 24em; overflow: hidden; text-overflow: ellipsis; }
.result-table .marked { background: rgb(213 94 0 / 12%); }
.result-table td.note { padding: 0 0 0.4rem; }
.result-table td.note > div {
    position: sticky; left: 0; box-sizing: border-box; width: 100cqw; max-width: none; padding-left: 0.5rem;
    border-left: 3px solid #E69F00; white-space: normal; overflow-wrap: anywhere;
}
@container (max-width: 760px) {
    .result-table :is(th, td) { padding-right: 0.6rem; }
    .result-table.batch :is(th, td):is(:first-child:not(.note), :nth-child(2)) > div { max-width: 28cqw; }
    .result-table.batch :is(th, td):nth-child(3) > div { width: 36cqw; white-space: normal; }
}
</style>"""


def render_result_table(
    columns: Sequence[Column],
    description: Text,
    notes: Sequence[str] | None = None,
    *,
    marks_first_row: bool = False,
) -> None:
    """Render a table whose first column identifies a row and whose second is its result.

    Args:
        columns: The columns. All text is escaped.
        description: The accessible name.
        notes: For a batch, whose third column is a range: the note below each row, or an empty string.
        marks_first_row: Whether the first row is highlighted.
    """

    def build_cell(tag: str, text: Text) -> str:
        escaped = escape(str(text))
        return f'<{tag}><div title="{escaped}">{escaped}</div></{tag}>'

    groups = []
    for index, cells in enumerate(zip(*(cells for _, cells in columns), strict=True)):
        lines = ["".join(build_cell("td", cell) for cell in cells)]
        if notes and notes[index]:
            lines.append(f'<td class="note" colspan="{len(columns)}"><div>{escape(notes[index])}</div></td>')
        opening = '<tbody class="marked">' if marks_first_row and index == 0 else "<tbody>"
        groups.append(opening + "".join(f"<tr>{line}</tr>" for line in lines) + "</tbody>")
    headings = "".join(build_cell("th", heading) for heading, _ in columns)
    classes = "result-table" if notes is None else "result-table batch"
    st.html(
        f'<div class="{classes}" role="region" tabindex="0" aria-label="{escape(str(description))}">{_STYLE}'
        f"<table><thead><tr>{headings}</tr></thead>{''.join(groups)}</table></div>"
    )


def render_batch_table(
    key: str,
    notes: pd.Series[str],
    get_rows: Callable[[IntArray], pd.DataFrame],
    get_results: Callable[[IntArray], Sequence[Column]],
    description: Text,
) -> None:
    """Render one page of a batch: each case's first column, its result, its range and then its other columns.

    Args:
        key: The prefix of the widget keys.
        notes: The note of every case.
        get_rows: Returns the cases at the given positions.
        get_results: Returns the result and the range of the cases at the given positions.
        description: The accessible name.
    """
    indices = np.arange(len(notes))
    noted_indices = np.flatnonzero(notes != "") if len(notes) > _PAGE_ROW_COUNT else indices[:0]
    if 0 < len(noted_indices) < len(notes) and render_view_toggle(
        Message("Only cases with a note"), f"{key} notes"
    ):
        indices = noted_indices
    table_container, page_count = st.container(), -(-len(indices) // _PAGE_ROW_COUNT)
    page = st.pagination(page_count, key=f"{key} page {page_count}") if page_count > 1 else 1
    indices = indices[(page - 1) * _PAGE_ROW_COUNT : page * _PAGE_ROW_COUNT]
    rows = get_rows(indices)
    columns: list[Column] = [
        (str(name), format_column(column).tolist())
        for name, column in rows.iloc[:, :_MAX_CASE_COLUMNS].items()
    ]
    with table_container:
        render_result_table(
            [*columns[:1], *get_results(indices), *columns[1:]], description, notes.iloc[indices].tolist()
        )
        if len(rows.columns) > _MAX_CASE_COLUMNS:
            render_caption(
                Message(
                    "These are the first {count} columns; the downloads have them all.",
                    count=_MAX_CASE_COLUMNS,
                )
            )

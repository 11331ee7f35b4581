"""The editor of row filters."""

import datetime
from collections.abc import Callable
from functools import partial

import streamlit as st

from linreg.core.errors import LinregError
from linreg.core.formatting import format_cell
from linreg.core.messages import Message, PluralMessage
from linreg.design.filters import Bound, LevelFilter, RangeFilter, RowFilter
from linreg.design.rows.counts import count_rows
from linreg.design.spec import ModelSpec
from linreg.sources.chunk import format_level
from linreg.ui.dispatch import amend, dispatch
from linreg.ui.pages.data.editor_rows import CONTROL_WIDTH, apply_edit, get_levels, open_row
from linreg.ui.state.actions import set_table_choice
from linreg.ui.state.results import SessionResults
from linreg.ui.state.term_actions import replace_filter
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.controls import render_bound_widget, render_select, render_text_field
from linreg.ui.widgets.errors import handle_errors
from linreg.ui.widgets.number_fields import render_number_field
from linreg.ui.widgets.text import render_caption

# The column that has a row in the editor, but no condition yet.
_NEW_COLUMN_KEY = "new filter column"
_BOUND_WIDTH = 150


def render_filter_editor(results: SessionResults) -> None:
    """Render a row for each filter of `results`, and the control that adds one."""
    spec, kinds = results.experiment.spec, results.dataset.source.kinds
    removed_counts: tuple[int, ...] = ()
    with handle_errors(lambda _: None):  # the summary below reports an invalid spec
        filter_spec = ModelSpec(spec.target_transform, (), filters=spec.filters)
        removed_counts = count_rows(results.dataset.source, filter_spec).filtered if spec.filters else ()
    rows: list[tuple[str, RowFilter | None]] = [
        (row_filter.column, row_filter) for row_filter in spec.filters
    ]
    new_column = results.state.view.get_choice(_NEW_COLUMN_KEY, "")
    if new_column in kinds and new_column not in dict(rows):
        rows.append((new_column, None))
    for index, (name, row_filter) in enumerate(rows):
        with open_row(name):
            _render_condition(results, index, name, row_filter)
            remove = partial(_set_filter, results, index, "", None)
            render_button(
                Message("Remove"), f"remove filter {index}", remove, icon=":material/close:", is_small=True
            )
            if index < len(removed_counts):
                render_caption(
                    PluralMessage(
                        "Removes {count:,} row.", "Removes {count:,} rows.", count=removed_counts[index]
                    )
                )
    render_select(
        Message("Add a filter on"),
        "add filter",
        None,
        {name: name for name in kinds if name not in dict(rows)},
        lambda name: dispatch(set_table_choice, _NEW_COLUMN_KEY, name),
        placeholder=Message("Choose a column"),
        width=CONTROL_WIDTH,
    )
    render_caption(Message("Only the rows that pass every filter are used to fit and test the model."))


def _set_filter(results: SessionResults, index: int, shown_column: str, row_filter: RowFilter | None) -> None:
    """An emptied condition is no filter, but `shown_column` keeps its row in the editor."""
    apply_edit(results, replace_filter(results.experiment.spec, index, row_filter))
    amend(set_table_choice, _NEW_COLUMN_KEY, "" if row_filter else shown_column)


def _render_condition(results: SessionResults, index: int, name: str, row_filter: RowFilter | None) -> None:
    kind, set_filter = results.dataset.source.kinds.get(name), partial(_set_filter, results, index, name)
    if kind is None or (kind == "text" and isinstance(row_filter, RangeFilter)):  # it can only be removed
        return
    if isinstance(row_filter, LevelFilter) or (row_filter is None and kind == "text"):
        levels = list(row_filter.levels) if row_filter else []
        widget = partial(
            st.multiselect,
            options=list(dict.fromkeys([*get_levels(results, name), *levels])),
            placeholder=str(Message("Choose the levels to keep")),
            width=2 * _BOUND_WIDTH + 8,
            wrap=True,
            label_visibility="collapsed",
        )
        render_bound_widget(
            widget,
            Message("Levels of {name} to keep", name=name),
            f"filter levels {index} {name}",
            levels,
            lambda chosen: set_filter(LevelFilter(name, chosen) if chosen else None),
        )
        return

    def set_bounds(low: Bound, high: Bound) -> None:
        set_filter(None if low is None and high is None else RangeFilter(name, low, high))

    low, high = (row_filter.low, row_filter.high) if row_filter else (None, None)
    frame = results.dataset.table.frame
    extremes = results.get_data_result(
        "column extremes", lambda: frame[name].agg(["min", "max"]).tolist(), name, max_entries=20
    )
    minimum, maximum = (format_cell(value) if kind != "number" else format_level(value) for value in extremes)
    render_bound = partial(_render_bound, kind == "date")
    render_bound(
        Message("From"), f"filter low {index} {name}", low, minimum, lambda bound: set_bounds(bound, high)
    )
    render_bound(
        Message("To"), f"filter high {index} {name}", high, maximum, lambda bound: set_bounds(low, bound)
    )


def _render_bound(
    is_date: bool,
    label: Message,
    key: str,
    bound: Bound,
    placeholder: str,
    on_change: Callable[[Bound], None],
) -> None:
    with st.container(width=_BOUND_WIDTH):
        if is_date or isinstance(bound, str):
            render_text_field(
                label,
                key,
                str(bound or ""),
                lambda text: on_change(_validate_date(text.strip())),
                placeholder=placeholder,
            )
        else:
            render_number_field(label, key, bound, on_change, is_optional=True, placeholder=placeholder)


def _validate_date(text: str) -> str | None:
    try:
        return text if text and datetime.datetime.fromisoformat(text) else None
    except ValueError:
        raise LinregError(Message("Type a date like 2026-04-03, not “{text}”.", text=text)) from None

"""The write-up: the models side by side, their analysis of variance, and the methods paragraph."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from linreg.core.errors import LinregError
from linreg.core.messages import Message, join_sentences
from linreg.presentation.tables.cells import render_rows
from linreg.presentation.tables.comparison import (
    build_anova_table,
    build_model_tables,
    build_regression_table,
)
from linreg.presentation.tables.document import DocumentTable, Row
from linreg.presentation.text.comparison_notes import describe_comparison_result, describe_last_test
from linreg.presentation.text.methods import describe_methods
from linreg.ui.components.clipboard import render_copy_button
from linreg.ui.pages.report.pins import get_comparison, render_pin_list, render_textbook_button
from linreg.ui.state.model_results import get_verdict_score
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.buttons import render_download_button
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.controls import render_view_toggle
from linreg.ui.widgets.errors import handle_errors
from linreg.ui.widgets.text import (
    render_bullets,
    render_caption,
    render_headline,
    render_label,
    render_section_header,
    render_table,
    render_text,
)
lazy from linreg.export.model_table.writer import TABLE_SERIALIZERS

_STARS_KEY, _STANDARDISED_KEY = "stars", "standardised"
_MAX_UNFOLDED_COEFFICIENTS = 15
_MAX_UNFOLDED_NOTE_LENGTH = 600
_FORMAT_NAMES = frozendict({".docx": "Word", ".tex": "LaTeX", ".html": "HTML", ".xlsx": "Excel"})


def render_model_tables(results: SessionResults) -> None:
    """Render the current and the pinned models of `results` side by side, and their downloads."""
    headline_container = st.container()
    render_pin_list(results)  # first, so that a pin which cannot be compared can be removed
    with st.container(), handle_errors():
        comparison = get_comparison(results)
        with headline_container:
            render_headline(describe_comparison_result(comparison))
            if test := describe_last_test(comparison):
                render_text(test)
        with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
            stars = render_view_toggle(Message("Significance stars"), _STARS_KEY)
            standardised = render_view_toggle(Message("Standardised values"), _STANDARDISED_KEY)
            render_textbook_button(results, comparison)
        regression_table = build_regression_table(comparison, stars, standardised)
        _render_regression_table(regression_table, len(comparison))
        if anova_table := build_anova_table(comparison):
            render_lazy_expander(anova_table.title, "open anova", partial(_render_anova_table, anova_table))
        _render_table_downloads([regression_table, *filter(None, [anova_table])])


def build_pin_tables(results: SessionResults) -> list[DocumentTable]:
    """Return the tables that the page shows for `results`, or none unless several models are compared."""
    try:
        comparison = get_comparison(results)
    except LinregError:  # the page says why
        return []
    stars, standardised = (
        results.state.view.get_choice(key, False) for key in (_STARS_KEY, _STANDARDISED_KEY)
    )
    return build_model_tables(comparison, stars, standardised) if len(comparison) > 1 else []


def render_methods(results: SessionResults) -> None:
    """Render the methods paragraph for the model of `results`."""
    render_section_header(Message("Methods"))
    score = None
    with suppress(LinregError):  # there are too few rows, or the model was saved without them
        score = get_verdict_score(results)
    paragraph = describe_methods(results.model, score)
    render_text(paragraph)
    render_copy_button(str(paragraph), Message("Copy the paragraph"), "copy methods")


def _render_regression_table(table: DocumentTable, model_count: int) -> None:
    def render_group(rows: Sequence[Sequence[str]], description: Message) -> None:
        render_table(render_rows(table.headings, rows), description)

    coefficient_rows, fit_rows = map(_merge_continuation_rows, table.row_groups)
    description = Message("The models side by side")
    if len(coefficient_rows) <= _MAX_UNFOLDED_COEFFICIENTS:
        render_group([*coefficient_rows, *fit_rows], description)
    else:
        render_group(fit_rows, description)
        label = Message("All {count:,} coefficients", count=len(coefficient_rows))
        render_lazy_expander(label, "open coefficients", partial(render_group, coefficient_rows, label))
    notes = table.notes[model_count:]  # the list of pins has described the models
    if len(str(paragraph := join_sentences(notes))) <= _MAX_UNFOLDED_NOTE_LENGTH:
        render_caption(paragraph)
    else:
        render_lazy_expander(
            Message("Notes on this table"), "open table notes", partial(render_bullets, notes)
        )


def _render_anova_table(table: DocumentTable) -> None:
    rows = [list(map(str, row)) for group in table.row_groups for row in group]
    render_table(render_rows(table.headings, rows), table.title)
    render_caption(join_sentences(table.notes))


def _merge_continuation_rows(rows: Iterable[Row]) -> list[list[str]]:
    """Append the cells of each row that has no label to those above it."""
    merged_rows: list[list[str]] = []
    for row in rows:
        if row[0]:
            merged_rows.append(list(map(str, row)))
        else:
            merged_rows[-1] = [
                f"{text} {cell}".strip() for text, cell in zip(merged_rows[-1], row, strict=True)
            ]
    return merged_rows


def _render_table_downloads(tables: Sequence[DocumentTable]) -> None:
    def serialize_tables(suffix: str) -> bytes:
        return TABLE_SERIALIZERS[suffix](tables)

    render_label(Message("Save these tables"))
    with st.container(horizontal=True):
        for suffix, name in _FORMAT_NAMES.items():
            render_download_button(
                name, f"download table{suffix}", f"table{suffix}", partial(serialize_tables, suffix)
            )

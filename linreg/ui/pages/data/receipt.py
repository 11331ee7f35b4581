"""The receipt: what was inferred, changed or omitted in reading a file."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from linreg.core.errors import LinregError
from linreg.core.formatting import format_labeled
from linreg.core.messages import Message
from linreg.io.errors import UnknownColumnError
from linreg.io.notes.note import Note
from linreg.parsing.options import ReadOptions
from linreg.ui.dispatch import bind_action, dispatch
from linreg.ui.pages.data.read_options import OptionsListener, render_column_options, render_file_options
from linreg.ui.state.actions import announce_change
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.loading import reread_upload
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import SessionState, Upload
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.text import escape_markdown

_MAX_VISIBLE_NOTES = 10


def render_receipt(results: SessionResults) -> None:
    """Render the receipt of the table of `results`, and for an upload the controls that override it."""
    data, upload = results.dataset.data, results.state.upload
    notes = list(enumerate(sorted(data.notes, key=lambda note: not note.ambiguous)))

    def reread_file(options: ReadOptions) -> None:
        dispatch(_apply_options, results.cache, options)

    def render_options(options: ReadOptions) -> None:
        render_file_options("read", options, data.layout, reread_file)
        render_column_options(list(data.formats), options, reread_file)

    with st.container(border=True, gap="xsmall"):
        size = escape_markdown(data.receipt_messages[0])
        st.markdown(str(format_labeled(f"**{escape_markdown(data.name)}**", size)))
        _render_notes(results, notes[:_MAX_VISIBLE_NOTES])
        if other_notes := notes[_MAX_VISIBLE_NOTES:]:
            render_lazy_expander(
                Message("More notes on how the file was read"),
                "open receipt",
                partial(_render_notes, results, other_notes),
            )
        if upload:
            render_lazy_expander(
                Message("Change how the file is read"),
                "open read options",
                partial(render_options, upload.options),
            )


def render_transpose_choice(cache: ResultCache, upload: Upload, on_change: OptionsListener) -> None:
    """If the receipt of `upload`, which could not be fitted, offers to transpose it, render that offer.

    `cache` holds its table, and `on_change` is called with the offered options.
    """
    try:
        notes = cache.get_dataset(upload).data.notes
    except LinregError:  # the file cannot be read, which its own error reports
        return
    for note in notes:
        for choice in note.choices:
            if choice.options.transpose and not upload.options.transpose:
                st.markdown(escape_markdown(note.message))
                render_button(
                    choice.message, "retry transposed", partial(on_change, choice.options), is_primary=True
                )


def _apply_options(state: SessionState, cache: ResultCache, options: ReadOptions) -> SessionState:
    """Another header or separator renames the columns, and their overrides must not block it."""
    try:
        return reread_upload(state, cache, options)
    except UnknownColumnError as error:
        message = Message("The settings of the columns that no longer exist were removed.")
        return announce_change(reread_upload(state, cache, error.valid_options), message)


def _render_notes(results: SessionResults, indexed_notes: Iterable[tuple[int, Note]]) -> None:
    state = results.state
    for note_index, note in indexed_notes:
        with st.container(horizontal=True, vertical_alignment="center"):
            icon = ":orange[:material/help:]" if note.ambiguous else ":gray[:material/check:]"
            st.markdown(f"{icon} {escape_markdown(note.message)}", width="stretch")
            for choice_index, choice in enumerate(note.choices if state.upload else ()):
                render_button(
                    choice.message,
                    f"choice {state.generation} {note_index} {choice_index}",
                    bind_action(_apply_options, results.cache, choice.options),
                    is_primary=note.ambiguous,
                    is_small=True,
                )

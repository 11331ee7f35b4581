"""The source of the table: an example, a file, pasted cells, synthetic data or a saved project."""

from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from linreg.core import limits
from linreg.core.capacity import reserve_file
from linreg.core.errors import LinregError, ServerBusyError
from linreg.core.messages import Message
from linreg.datasets.examples import EXAMPLES
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.experiment.playground import DrawnPoints
from linreg.io.cell_source import Layout
from linreg.parsing.options import ReadOptions
from linreg.ui.budget.server import REFUSED_FILE_TYPE
from linreg.ui.dispatch import bind_action, dispatch, get_store
from linreg.ui.navigation import PageId, request_page
from linreg.ui.pages.data.read_options import render_encoding_choices, render_file_options
from linreg.ui.pages.data.receipt import render_transpose_choice
from linreg.ui.pages.data.synthetic import render_synthetic_controls
from linreg.ui.state.actions import set_view_choice, update_view
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.loading import close_upload, open_example, open_project, select_data_source
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import PASTED_FILE_NAME, DataSource, SessionState, Upload
from linreg.ui.state.tables.uploads import (
    open_pending_upload,
    predict_pending_upload,
    refit_pending_upload,
    stage_upload,
)
from linreg.ui.widgets.buttons import render_button, render_uploader
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.controls import render_segmented_control, render_select
from linreg.ui.widgets.errors import run_callback, show_control_error
from linreg.ui.widgets.text import escape_markdown, render_caption, render_label

_PASTED_TEXT_KEY = "pasted text"
# A hash, so that no copy of the cells outlives Start over.
_SHOWN_HASH_KEY = "shown cells hash"
_UPLOADER_INDEX_KEY = "table uploader index"
# The hash of the last upload that was opened, and its `_Outcome` if it is still pending.
_ATTEMPT_KEY = "upload attempt"
_BATCH_TAB = ("predict tabs", 1)
_SOURCE_LABELS = frozendict(
    {
        DataSource.EXAMPLE: Message("Example"),
        DataSource.UPLOAD: Message("Upload"),
        DataSource.PASTE: Message("Paste"),
        DataSource.SYNTHETIC: Message("Mock data"),
        DataSource.PROJECT: Message("Open a project"),
        DataSource.PATH: Message("Large file"),
    }
)


class _Outcome(Enum):
    UNFINISHED = auto()  # the server was busy, or a rerun interrupted the read
    REJECTED = auto()


def render_source_selector(results: SessionResults) -> None:
    """Render the source selector, and the controls of the source that is selected in `results.state`."""
    state, cache = results.state, results.cache
    source = state.view.data_source or _infer_data_source(state)
    option_labels = dict(_SOURCE_LABELS)
    if limits.is_shared_mode():
        del option_labels[DataSource.PATH]
    render_segmented_control(
        Message("Where is the data?"),
        "data source",
        source,
        option_labels,
        lambda new_source: dispatch(select_data_source, cache, new_source),
    )
    with st.container():
        match source:
            case DataSource.EXAMPLE:
                data = state.experiment.data
                _render_example_select(cache, data if isinstance(data, str) else None)
                if isinstance(data, DrawnPoints):
                    render_caption(Message("The table holds the points that were drawn in the playground."))
            case DataSource.UPLOAD:
                _render_uploaders(state, cache)
            case DataSource.PASTE:
                _render_paste_form(state)
            case DataSource.SYNTHETIC:
                render_synthetic_controls(results)
            case DataSource.PROJECT:
                _render_project_uploader(cache)
            case DataSource.PATH:
                _render_path_form(state.generation)
        if state.pending_upload and state.is_refit_unconfirmed:
            _render_refit_question(cache, state.pending_upload)
        elif state.pending_upload:
            _render_retry_controls(cache, state.pending_upload)


def _infer_data_source(state: SessionState) -> DataSource:
    if state.upload is None:
        is_synthetic = isinstance(state.experiment.data, SyntheticDataConfig)
        return DataSource.SYNTHETIC if is_synthetic else DataSource.EXAMPLE
    if isinstance(state.upload.content, Path):
        return DataSource.PATH
    return DataSource.PASTE if state.upload.is_pasted else DataSource.UPLOAD


def _open_upload(upload: Upload) -> None:
    store = get_store()
    store.dispatch(stage_upload, upload)
    st.session_state[_ATTEMPT_KEY] = (hash(upload), _Outcome.UNFINISHED)
    try:
        store.dispatch(open_pending_upload, store.cache)
    except LinregError:
        st.session_state[_ATTEMPT_KEY] = (hash(upload), _Outcome.REJECTED)
        raise


def _render_example_select(cache: ResultCache, selected_name: str | None) -> None:
    render_select(
        Message("Example"),
        "example",
        selected_name,
        {name: example.title for name, example in EXAMPLES.items()},
        lambda name: dispatch(open_example, cache, name),
        placeholder=Message("Choose one to replace your table"),
        width=420,
    )
    if selected_name:
        render_caption(EXAMPLES[selected_name].description)


def _render_uploaders(state: SessionState, cache: ResultCache) -> None:
    """An uploader loses its file on a page change, so the session state keeps the content."""
    table_key, target_key = _get_table_uploader_key(state), f"target file {state.view.target_uploader_index}"
    table_column, target_column = st.columns([3, 2])
    with table_column:
        label = Message("Your table: CSV, text, Excel, ODS, Parquet, Stata or SPSS")
        render_uploader(label, table_key, partial(_handle_table_file, target_key))
        if state.upload and not state.pending_upload:
            # While the uploader shows the file, its × clicks this button: see components/click_relay.js.
            with st.container(key="hidden-removal" if st.session_state.get(table_key) else None):
                label = Message("Remove {name}", name=state.upload.name)
                on_click = bind_action(close_upload, cache)
                render_button(label, "remove table", on_click, icon=":material/close:", is_small=True)
    with target_column:
        label = Message("The target, only if it is in a file of its own")
        render_uploader(label, target_key, _handle_target_file)
    if limits.is_shared_mode():
        render_caption(
            Message(
                "Nobody else can see your file. This server holds it in memory while you are here, and "
                "stores nothing. This tab keeps a copy, so that you can reload; Start over erases it."
            )
        )


def _get_table_uploader_key(state: SessionState) -> str:
    """A new key empties the uploader, if it shows a file that is no longer open, as after an undo."""
    index = st.session_state.get(_UPLOADER_INDEX_KEY, 0)
    key = f"table file {index}" if index else "table file"
    file, upload = st.session_state.get(key), state.pending_upload or state.upload
    if not isinstance(file, UploadedFile) or (upload and upload.content == file.getvalue()):
        return key
    st.session_state[_UPLOADER_INDEX_KEY] = index + 1
    return f"table file {index + 1}"


def _handle_table_file(target_key: str, file: UploadedFile | None) -> None:
    if file is None:
        dispatch(stage_upload, None)
        return
    state = get_store().state
    upload, target_file = Upload(file.name, file.getvalue()), st.session_state.get(target_key)
    if state.upload and state.upload.target_content is not None and state.has_rows:
        # The file in the target uploader belongs to the previous table.
        dispatch(update_view, target_uploader_index=state.view.target_uploader_index + 1)
    elif target_file is not None and target_file.type != REFUSED_FILE_TYPE:
        upload = replace(upload, target_name=target_file.name, target_content=target_file.getvalue())
    _open_upload(upload)


def _handle_target_file(file: UploadedFile | None) -> None:
    state = get_store().state
    upload = state.pending_upload or (state.upload if state.has_rows else None)
    if upload is None or not isinstance(upload.content, bytes):
        return
    if file is not None:
        _open_upload(replace(upload, target_name=file.name, target_content=file.getvalue()))
    elif upload.target_content is not None:
        _open_upload(replace(upload, target_name=None, target_content=None))


def _render_paste_form(state: SessionState) -> None:
    def open_pasted_text() -> None:
        content = st.session_state[_PASTED_TEXT_KEY].encode(errors="replace")
        reserve_file(len(content))
        _open_upload(Upload(PASTED_FILE_NAME, content, is_pasted=True))

    upload = state.pending_upload or (state.suspended_state or state).upload
    cells = upload.content if upload and upload.is_pasted and isinstance(upload.content, bytes) else b""
    # Assigning on every run would erase text that has not been submitted.
    if _PASTED_TEXT_KEY not in st.session_state or st.session_state.get(_SHOWN_HASH_KEY) != hash(cells):
        st.session_state[_PASTED_TEXT_KEY] = cells.decode(errors="replace")
        st.session_state[_SHOWN_HASH_KEY] = hash(cells)
    with show_control_error(_PASTED_TEXT_KEY, keeps_focus=True), st.form("paste form", border=False):
        label = Message("Copy the cells in your spreadsheet, with their header row, and paste them here")
        st.text_area(escape_markdown(label), key=_PASTED_TEXT_KEY, height=160)
        st.form_submit_button(
            escape_markdown(Message("Use these cells")),
            key="submit pasted text",
            on_click=run_callback,
            args=(open_pasted_text, _PASTED_TEXT_KEY),
            type="primary",
        )


def _render_project_uploader(cache: ResultCache) -> None:
    render_uploader(
        Message("A project or a model saved from linreg"),
        "project file",
        lambda file: dispatch(open_project, cache, file.getvalue()) if file else None,
        size_limit=limits.SAVED_BYTES,
    )


def _render_path_form(generation: int) -> None:
    with show_control_error("path", keeps_focus=True), st.form("path form", border=False):
        label = Message("The path of a CSV or Parquet file on this computer")
        help_text = Message("It stays on disk and is read in pieces, so it can be larger than memory.")
        path_text = st.text_input(escape_markdown(label), key="path", help=escape_markdown(help_text)).strip()
        is_submitted = st.form_submit_button(
            escape_markdown(Message("Open")), key="submit path", type="primary"
        )
    # Not a callback, because callbacks run before the page has created its progress bar.
    if is_submitted and path_text:
        path = Path(path_text.strip('"')).expanduser()
        run_callback(partial(_open_upload, Upload(path.name, path, revision=generation)), "path")
        st.rerun()


def _render_refit_question(cache: ResultCache, upload: Upload) -> None:
    def predict_cases() -> None:
        dispatch(predict_pending_upload)
        dispatch(set_view_choice, *_BATCH_TAB)
        request_page(PageId.PREDICT)

    with st.container(border=True):
        render_label(
            Message(
                "{name} is not the table that the saved model was fitted on. What is it for?",
                name=upload.name,
            )
        )
        with st.container(horizontal=True):
            render_button(
                Message("Predict with the saved model"), "predict upload", predict_cases, is_primary=True
            )
            render_button(
                Message("Fit again on this file"), "refit upload", bind_action(refit_pending_upload, cache)
            )


def _render_retry_controls(cache: ResultCache, upload: Upload) -> None:
    def retry_upload(options: ReadOptions) -> None:
        _open_upload(replace(upload, options=options))

    render_caption(Message("{name} was not loaded. The data from before is still in use.", name=upload.name))
    attempted_hash, outcome = st.session_state.get(_ATTEMPT_KEY, (None, None))
    outcome = outcome if attempted_hash == hash(upload) else None
    if outcome is not _Outcome.REJECTED:
        render_button(Message("Try again"), "retry upload", partial(_open_upload, upload))
    render_encoding_choices(upload.content, upload.options, retry_upload)
    if outcome is not _Outcome.UNFINISHED:  # this reads the file, so it would enter the queue unasked
        with suppress(ServerBusyError):
            render_transpose_choice(cache, upload, retry_upload)
    render_button(
        Message("Open it anyway, and let me choose the inputs"),
        "open without inputs",
        bind_action(open_pending_upload, cache, with_inputs=False),
    )
    render_lazy_expander(
        Message("Try reading it another way"),
        "open retry options",
        partial(render_file_options, "retry", upload.options, Layout(), retry_upload),
    )

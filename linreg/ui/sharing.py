"""Links and project files. Their formats are imported lazily, which shortens the app's start."""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st

from linreg.core.errors import LinregError
from linreg.core.messages import Message, join_sentences
from linreg.experiment.experiment import Experiment
from linreg.ui.components.clipboard import render_copyable_code
from linreg.ui.navigation import DEFAULT_PAGE, PageId
from linreg.ui.state.actions import announce_change
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.case_values import export_experiment
from linreg.ui.state.loading import open_experiment
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import SessionState
from linreg.ui.state.store import SessionStore
from linreg.ui.widgets.buttons import render_download_button
from linreg.ui.widgets.errors import ErrorNotice, handle_errors, set_pending_error
from linreg.ui.widgets.text import escape_markdown, render_caption, render_label, render_text
lazy from linreg.storage.link import decode_link, encode_link
lazy from linreg.storage.project import Project, encode_project

_QUERY_PARAMETER = "x"
# When links had format 1, the default page was Data.
_FORMAT_1_PREFIX = "1."
# Not part of SessionState: after a reset of the store, the link in the URL must not be opened again.
_OPENED_LINK_KEY = "opened link"
_FILE_SUFFIXES = re.compile(r"\.[a-z]\w{0,6}(?:\.(?:gz|bz2|xz|zip|zst))?$", re.IGNORECASE)
_UNSAFE_CHARACTERS = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_MAX_STEM_LENGTH = 60


def open_query_link(store: SessionStore, page: PageId) -> None:
    """Open the experiment of the URL's link in `store`, once. `page` is the page that the URL selects."""
    if _QUERY_PARAMETER not in st.query_params:
        return
    link = st.query_params[_QUERY_PARAMETER]
    if page is DEFAULT_PAGE and link.startswith(_FORMAT_1_PREFIX):
        st.switch_page(PageId.DATA.script_path, query_params={_QUERY_PARAMETER: link})
    opened_link, opened_experiment = st.session_state.get(_OPENED_LINK_KEY, (None, None))
    if link == opened_link:
        # The link stays in the URL, for a reload, only while it describes the current experiment.
        if opened_experiment != store.state.experiment:
            close_query_link()
        return
    try:
        store.dispatch(_open_link, store.cache, decode_link(link))
        st.session_state[_OPENED_LINK_KEY] = (link, store.state.experiment)
    except LinregError as error:
        close_query_link()
        summary = (
            Message("That link could not be used, so this is the default experiment.")
            if store.state.experiment == Experiment()
            else Message("That link could not be used, so your work is unchanged.")
        )
        set_pending_error(ErrorNotice(join_sentences([summary, error.message])))


def close_query_link() -> None:
    """Remove the link from the URL, if it has one."""
    st.query_params.pop(_QUERY_PARAMETER, None)


def reopen_query_link() -> None:
    """Make the next `open_query_link` open the URL's link again, because the state has been replaced."""
    st.session_state.pop(_OPENED_LINK_KEY, None)


def _open_link(state: SessionState, cache: ResultCache, experiment: Experiment) -> SessionState:
    opened = open_experiment(state, cache, experiment)
    if opened.experiment == state.experiment:  # a reload
        return state
    if state.experiment == Experiment() or opened.notice:
        return opened
    return announce_change(opened, Message("The link has replaced your earlier experiment."))


def build_link_url(experiment: Experiment, page: PageId) -> str:
    """Return the URL that opens `experiment` on `page` of this server."""
    current_url = urlsplit(st.context.url or "")
    base_path = current_url.path.rstrip("/")
    parent_path, _, last_segment = base_path.rpartition("/")
    if last_segment in PageId and last_segment != DEFAULT_PAGE:
        base_path = parent_path
    path = f"{base_path}/{'' if page is DEFAULT_PAGE else page}"
    query = f"{_QUERY_PARAMETER}={encode_link(experiment)}"
    return current_url._replace(path=path, query=query, fragment="").geturl()


def render_share_menu(results: SessionResults, page: PageId) -> None:
    """Render the popover with a link to `page` and a project file, both for the state of `results`."""
    label = escape_markdown(Message("Copy link or save"))
    popover = st.popover(label, icon=":material/share:", key="open sharing", on_change="rerun")
    if not popover.open:
        return
    with popover, handle_errors():
        render_label(Message("Share a link"))
        if results.experiment.data is None:
            render_text(Message("Uploaded data never goes into a link. To share this work, save a project."))
        else:
            url = build_link_url(export_experiment(results), page)
            render_copyable_code(url, Message("Copy link"), "copy link", width=420)
            render_caption(
                Message(
                    "The link restores this experiment in any browser. Uploaded data never goes into a link."
                )
            )
        render_save_project(results, "menu")


def render_save_project(results: SessionResults, key_suffix: str) -> None:
    """Render the downloads of the project and the model of `results`, with `key_suffix` in their keys."""
    render_label(Message("Save the project"))
    state, upload = results.state, results.state.upload
    is_on_disk = upload is not None and isinstance(upload.content, Path)
    stem = _get_file_stem(results)
    with st.container(horizontal=True):
        render_download_button(
            Message("Save project with data"),
            f"save project {key_suffix}",
            f"{stem}.linreg.json",
            lambda: encode_project(_build_project(results, with_data=True)),
            is_disabled=is_on_disk or not state.has_rows,
        )
        render_download_button(
            Message("Save model only"),
            f"save model {key_suffix}",
            f"{stem}-model.linreg.json",
            lambda: encode_project(_build_project(results, with_data=False)),
        )
    caption = Message(
        "Both keep every choice. The model alone can predict, and holds none of your rows. To reopen "
        "either, drop it on the Data page."
    )
    note = Message("A file that was opened by its path stays on disk.") if is_on_disk else None
    render_caption(join_sentences([caption, note]))


def _get_file_stem(results: SessionResults) -> str:
    upload, data = results.state.upload, results.experiment.data
    name = upload.name if upload else data if isinstance(data, str) else results.dataset.source.name
    stem = _UNSAFE_CHARACTERS.sub("_", _FILE_SUFFIXES.sub("", name))
    return stem[:_MAX_STEM_LENGTH].strip(" .") or "project"


def _build_project(results: SessionResults, with_data: bool) -> Project:
    try:
        model = results.model
    except LinregError:
        if not with_data:
            raise
        model = None  # the data and the choices are saved even if they give no model
    experiment = export_experiment(results)
    project = Project(experiment if with_data else replace(experiment, data=None), model)
    if upload := results.state.upload:
        project = replace(
            project, file_name=upload.name, options=upload.options, target_name=upload.target_name
        )
        if with_data and isinstance(upload.content, bytes):
            project = replace(project, content=upload.content, target_content=upload.target_content)
    return project

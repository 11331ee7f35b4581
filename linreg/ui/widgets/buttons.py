"""Buttons, uploaders and downloads."""

import json
import math
import re
import time
from collections.abc import Callable
from dataclasses import replace

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from linreg.core import limits
from linreg.core.capacity import reserve_capacity, run_job
from linreg.core.errors import ServerBusyError
from linreg.core.messages import Message, Text
from linreg.ui.budget.memory import FILE_REFUSED_MESSAGE
from linreg.ui.budget.runs import get_session
from linreg.ui.budget.server import REFUSED_FILE_TYPE
from linreg.ui.components.file_delivery import deliver_file
from linreg.ui.dispatch import get_store
from linreg.ui.state.loading import open_project
from linreg.ui.widgets.control_registry import get_registry
from linreg.ui.widgets.errors import handle_errors, render_error, run_callback, show_control_error
from linreg.ui.widgets.text import escape_markdown
lazy from linreg.storage.document import is_saved_document

# The data editor debounces an edit, so the edit can reach the server after the click that ended it.
_EDIT_DEBOUNCE_SECONDS = 0.4
# Except on Windows, the uploader counts decimal megabytes.
_UPLOADER_MB = 1_000_000
_DOWNLOAD_MEMORY_RATIO = 2


def render_button(
    label: Text,
    key: str,
    on_click: Callable[[], object],
    *,
    icon: str | None = None,
    is_primary: bool = False,
    is_small: bool = False,
    is_disabled: bool = False,
) -> None:
    """Render a button.

    Args:
        label: The button's label.
        key: The widget key.
        on_click: Called before the next run. Its error is displayed below the button.
        icon: A Streamlit icon code.
        is_primary: Whether the button is highlighted.
        is_small: Whether the button is smaller than the default.
        is_disabled: Whether the button ignores clicks.
    """
    with show_control_error(key):
        st.button(
            escape_markdown(label),
            key=key,
            on_click=run_callback,
            args=(on_click, key),
            icon=icon,
            type="primary" if is_primary else "secondary",
            size="small" if is_small else None,
            disabled=is_disabled,
        )


def render_undo_button(key: str) -> None:
    """Render a button with the widget `key` that undoes the last change."""
    store = get_store()
    render_button(Message("Undo"), key, store.undo, icon=":material/undo:", is_disabled=not store.undo_states)


def render_uploader(
    label: Text,
    key: str,
    on_change: Callable[[UploadedFile | None], object],
    size_limit: limits.Limit = limits.FILE_BYTES,
) -> None:
    """Render a file uploader.

    Args:
        label: The uploader's label.
        key: The widget key.
        on_change: Called with the file, or with None when the file is removed. A project is opened instead.
        size_limit: The limit on the file's size.
    """

    def handle_change() -> None:
        file, store = st.session_state.get(key), get_store()
        if file and file.type == REFUSED_FILE_TYPE:
            raise ServerBusyError(FILE_REFUSED_MESSAGE)
        if file and is_saved_document(file.getvalue()):
            store.dispatch(open_project, store.cache, file.getvalue())
        else:
            on_change(file)

    # The uploader's own limit is rounded up, so app.css displays `size_limit` in its place.
    size_text = str(Message("Up to {size}", size=size_limit.format_amount(size_limit.value)))
    class_name = re.sub(r"[^\w-]", "-", f"st-key-{key}")
    st.html(f"<style>.{class_name} {{ --size-limit: {json.dumps(size_text, ensure_ascii=False)}; }}</style>")
    with show_control_error(key, keeps_focus=True):
        file = st.file_uploader(
            escape_markdown(label),
            key=key,
            on_change=run_callback,
            args=(handle_change, key),
            max_upload_size=math.ceil(size_limit.value / _UPLOADER_MB),
        )
    if file:
        get_session().uploader_keys[file.file_id] = key


def render_download_button(
    label: Text,
    key: str,
    file_name: str,
    build_content: Callable[[], bytes | str],
    *,
    is_primary: bool = False,
    is_disabled: bool = False,
) -> None:
    """Render a button that builds a file and downloads it.

    A callable passed to `st.download_button` belongs to the previous run, and its errors' text is logged.

    Args:
        label: The button's label.
        key: The widget key.
        file_name: The name of the downloaded file.
        build_content: Called in the rerun that the click starts, so it has every value typed earlier.
        is_primary: Whether the button is highlighted.
        is_disabled: Whether the button ignores clicks.
    """
    pending_downloads = get_registry().pending_downloads
    with st.container(width="content", gap="xsmall"):
        st.button(
            escape_markdown(label),
            key=key,
            on_click=lambda: pending_downloads.update({key: time.monotonic()}),
            icon=":material/download:",
            type="primary" if is_primary else "secondary",
            disabled=is_disabled,
        )
        if key not in pending_downloads or is_disabled:
            return
        with handle_errors(lambda notice: render_error(replace(notice, control_key=key))):
            with st.spinner(escape_markdown(Message("Preparing the file…"))):
                content = run_job(lambda: _build_download(build_content))
                time.sleep(max(pending_downloads[key] + _EDIT_DEBOUNCE_SECONDS - time.monotonic(), 0))
            deliver_file(file_name, content)


def _build_download(build_content: Callable[[], bytes | str]) -> bytes | str:
    """A file can hold every row as text, so it needs more memory than another job on the same table."""
    reserve_capacity(_DOWNLOAD_MEMORY_RATIO * get_store().cache.working_bytes)
    return build_content()

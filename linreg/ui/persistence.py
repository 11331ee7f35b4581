"""Keeps the session's state in its browser tab, and restores it in a new session.

Each run ends by sending the tab a snapshot, and the tab requests any file that it lacks. A new session is
hidden until the tab has either found no snapshot or sent it back, so a first visit needs no round trip.
"""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum, auto
from functools import partial
from uuid import uuid4

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from linreg.core.messages import Message, join_sentences
from linreg.ui.components.tab_storage import mount_tab_storage
from linreg.ui.dispatch import get_store
from linreg.ui.sharing import close_query_link, reopen_query_link
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.errors import ErrorKind, ErrorNotice, enter_app_context, handle_errors, render_error
from linreg.ui.widgets.fragments import fragment
from linreg.ui.widgets.text import escape_markdown, render_caption
lazy from linreg.ui.state.snapshot.encoding import Snapshot, SnapshotEncoder
lazy from linreg.ui.state.snapshot.restoring import CHUNK_BYTES, Restoration

_STATE_KEY = "persistence"
_RESTORE_KEY = "hidden-restore"
# Set by a tab that has a snapshot. It is only a hint: another tab shares it, and a proxy may remove it.
_COOKIE_NAME = "linreg_restore"
_MAX_INLINE_BYTES = 2**20  # a smaller file is stored in the same step as its snapshot
# If the component's script fails, the animation reveals the page.
_HIDING_STYLE = """<style>
html:not([data-linreg-session="{session_id}"]) .stMainBlockContainer {{ visibility: hidden; }}
html:not([data-linreg-session]) .stMainBlockContainer {{ animation: reveal-page 0s 10s forwards; }}
</style>"""


class _Phase(StrEnum):
    NEW = auto()  # the page is rendered, and the tab may still send a snapshot
    WAITING = auto()  # for the tab's snapshot
    RECEIVING = auto()  # the snapshot's files
    FAILED = auto()  # the tab keeps its copy until the user retries or continues without it
    SETTLED = auto()


@dataclass
class _Persistence:
    phase: _Phase
    session_id: str = field(default_factory=lambda: uuid4().hex)
    restoration: Restoration | None = None
    error: ErrorNotice | None = None
    encoder: SnapshotEncoder | None = None
    is_erased: bool = False
    sent_digests: frozenset[str] | None = frozenset()  # None after a restoration: the tab has every file


def restore_session() -> bool:
    """Continue the restoration of the tab's snapshot, and return whether the page can be rendered."""
    persistence = _get_persistence()
    if persistence.restoration and not persistence.restoration.next_chunk:
        with handle_errors(_fail_restoration), st.spinner(escape_markdown(Message("Restoring your work…"))):
            persistence.restoration.restore_store(get_store())
            persistence.sent_digests = None
            _settle_session()
    restoration, is_settled = persistence.restoration, persistence.phase is _Phase.SETTLED
    data = {
        "role": "restore",
        "sessionId": persistence.session_id,
        "phase": persistence.phase,
        "chunk": restoration.next_chunk if restoration else None,
        "chunkBytes": CHUNK_BYTES if restoration else None,
        "runId": None if is_settled else uuid4().hex,  # changed data makes the tab repeat a lost reply
    }
    mount_tab_storage(key=_RESTORE_KEY, data=data, on_reply_change=_handle_reply)
    if persistence.phase is _Phase.NEW:
        st.html(_HIDING_STYLE.format(session_id=persistence.session_id))
    if restoration:
        st.progress(restoration.progress, escape_markdown(Message("Restoring your work…")))
    is_restored = persistence.phase in (_Phase.NEW, _Phase.SETTLED)
    if not is_restored:
        _render_tab_fragment(None)
    return is_restored


def render_restoration_error() -> None:
    """Render the error of a failed restoration, if there is one, and the ways to proceed."""
    persistence = _get_persistence()
    if persistence.phase is not _Phase.FAILED or (error := persistence.error) is None:
        return

    def retry_restoration() -> None:
        persistence.phase = _Phase.WAITING

    reason = None if error.kind is ErrorKind.UNEXPECTED else error.message
    summary = Message("Your earlier work could not be restored in full.")
    render_error(ErrorNotice(join_sentences([summary, reason])))
    render_caption(Message("This tab keeps its copy until you continue without it."))
    with st.container(horizontal=True):
        render_button(Message("Try again"), "retry restoration", retry_restoration, is_primary=True)
        render_button(Message("Continue without it"), "abandon restoration", _discard_stored_copy)


def save_session() -> None:
    """Send the tab a snapshot of the current state. An unchanged default state is not stored."""
    _render_tab_fragment(_prepare_snapshot())


def _prepare_snapshot() -> Callable[[], None] | None:
    """Send the tab any large new file, and return the function that sends the snapshot, if one is due."""
    persistence, store = _get_persistence(), get_store()
    snapshot = None
    if not store.is_pristine:
        persistence.encoder = persistence.encoder or SnapshotEncoder()
        with handle_errors(_render_save_error):
            snapshot = persistence.encoder.encode_store(store)
        if snapshot is None:
            return None
    if not (persistence.encoder or persistence.is_erased):
        return None
    files, sent_digests = snapshot.files if snapshot else {}, persistence.sent_digests
    # A new file goes with its first snapshot. A reload could come before the tab has asked for it.
    new_digests = [] if sent_digests is None else [digest for digest in files if digest not in sent_digests]
    persistence.sent_digests = frozenset(files)
    with st.container():
        for digest in new_digests:
            if len(files[digest]) > _MAX_INLINE_BYTES:
                _send_file(f"new file {digest}", digest, files[digest])
    return partial(_send_snapshot, persistence.session_id, snapshot, new_digests, uuid4().hex)


def start_over() -> None:
    """Erase the session's state and the tab's copy of it."""
    get_store().reset()
    close_query_link()
    # Streamlit would keep every uploaded file until the session ends.
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)
    _discard_stored_copy()


def _get_persistence() -> _Persistence:
    if _STATE_KEY not in st.session_state:
        phase = _Phase.WAITING if st.context.cookies.get(_COOKIE_NAME) == "1" else _Phase.NEW
        st.session_state[_STATE_KEY] = _Persistence(phase)
    persistence: _Persistence = st.session_state[_STATE_KEY]
    return persistence


def _settle_session() -> None:
    persistence = _get_persistence()
    persistence.phase, persistence.restoration = _Phase.SETTLED, None
    reopen_query_link()


def _discard_stored_copy() -> None:
    """Make the next `save_session` replace the tab's copy, even with a default state."""
    persistence = _get_persistence()
    persistence.is_erased, persistence.encoder = True, None
    _settle_session()


def _fail_restoration(notice: ErrorNotice) -> None:
    persistence = _get_persistence()
    persistence.phase, persistence.restoration, persistence.error = _Phase.FAILED, None, notice


def _render_save_error(notice: ErrorNotice) -> None:
    summary = Message("This tab cannot keep your latest changes, so a reload would lose them.")
    render_error(ErrorNotice(join_sentences([summary, notice.message])))


def _handle_reply() -> None:
    with enter_app_context(_fail_restoration):
        persistence = _get_persistence()
        restoration, is_expected = persistence.restoration, persistence.phase in (_Phase.NEW, _Phase.WAITING)
        match st.session_state[_RESTORE_KEY].get("reply"):
            case {"snapshot": str(text)} if is_expected:
                persistence.restoration, persistence.phase = Restoration(text), _Phase.RECEIVING
            case {"snapshot": _} if is_expected:
                _settle_session()
            case {"chunk": [digest, offset], "fileSize": int(file_size), "text": str(text)}:
                if restoration and restoration.next_chunk == (digest, offset):
                    restoration.add_chunk(file_size, text)


@partial(fragment, run_every=timedelta(days=1))
def _render_tab_fragment(send_snapshot: Callable[[], None] | None) -> None:
    """A fragment, so that the request for a file does not rerun the page.

    Every run needs it: Streamlit reruns after a reconnection only if an automatic rerun is set. Otherwise the
    tab would keep showing a page whose session has expired.
    """
    if send_snapshot:
        send_snapshot()


def _send_snapshot(session_id: str, snapshot: Snapshot | None, new_digests: list[str], run_id: str) -> None:
    files = snapshot.files if snapshot else {}
    data = {
        "role": "save",
        "sessionId": session_id,
        "snapshot": snapshot.text if snapshot else None,
        "digests": list(files),
        "newDigests": new_digests,
        "inlineFiles": {
            digest: b64encode(files[digest]).decode()
            for digest in new_digests
            if len(files[digest]) <= _MAX_INLINE_BYTES
        },
        "runId": run_id,
    }
    requested_digests = mount_tab_storage(key="save session", data=data, on_request_change=lambda: None)[
        "request"
    ]
    for digest, content in files.items():
        if isinstance(requested_digests, list) and digest in requested_digests:
            _send_file(f"file {digest}", digest, content)


def _send_file(key: str, digest: str, content: bytes) -> None:
    mount_tab_storage(key=key, data=digest.encode() + content)

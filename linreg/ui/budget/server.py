"""The budget's hold on the Streamlit server: its sessions, the files that they upload, and their expiry."""

import asyncio
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import cast

import psutil
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import ScriptRunContext
from streamlit.runtime.state import SessionState as StreamlitSessionState
from streamlit.runtime.uploaded_file_manager import UploadedFile, UploadedFileManager, UploadedFileRec

from linreg.core import limits
from linreg.core.errors import ServerBusyError
from linreg.ui.budget.memory import MemoryBudget, read_budget_bytes
from linreg.ui.budget.scheduler import Scheduler
from linreg.ui.budget.visitor import Visitor
from linreg.ui.runtime.allocators import configure_allocators, release_memory
from linreg.ui.runtime.prefetch import PREFETCHER
from linreg.ui.runtime.setup import has_server

# The media type of an upload whose content was discarded on arrival.
REFUSED_FILE_TYPE = "application/x-linreg-refused"
_POLL_INTERVAL_SECONDS = 0.5
_MIN_RELEASE_INTERVAL_SECONDS = 5  # a full collection pauses every visitor
# A thread that releases the GIL waits this long to get it back from a computing one. The default is 5 ms.
_SWITCH_INTERVAL_SECONDS = 0.0005


@dataclass(eq=False)
class Session:
    """A Streamlit session, and its use of the budget.

    Attributes:
        id: Streamlit's id.
        visitor: Meters the session.
        file_manager: Holds the session's uploads.
        file_ids: The id of each file that has arrived.
        uploader_keys: The key of the uploader that has shown a file, by the file's id.
        page_id: The page of the last run.
        widget_state: Streamlit's state for the session, which is cleared when the session expires.
    """

    id: str
    visitor: Visitor
    file_manager: UploadedFileManager
    file_ids: set[str] = field(default_factory=set)
    uploader_keys: dict[str, str] = field(default_factory=dict)
    page_id: str = ""
    widget_state: StreamlitSessionState | None = None

    def list_uploads(self) -> list[bytes]:
        """Return the content of each file that Streamlit holds for the session."""
        return [file.data for file in self.file_manager.get_files(self.id, list(self.file_ids))]

    def remove_unused_uploads(self) -> None:
        """Remove the files that their uploaders no longer show. Streamlit would keep them until expiry."""
        if self.file_ids - self.uploader_keys.keys():  # a callback can hide its uploader, as a project's does
            for widget_key, value in st.session_state.items():
                if isinstance(value, UploadedFile):
                    self.uploader_keys[value.file_id] = str(widget_key)
        for file_id, key in list(self.uploader_keys.items()):
            file = st.session_state.get(key)
            if not isinstance(file, UploadedFile) or file.file_id != file_id:
                self.file_manager.remove_file(self.id, file_id)  # type: ignore[attr-defined]
                self.file_ids.discard(file_id)
                del self.uploader_keys[file_id]


class Server:
    """The scheduler and the sessions of this process. AppTest has no runtime, so it measures no memory."""

    def __init__(self) -> None:
        self._runtime = runtime.get_instance() if has_server() else None
        process = psutil.Process()
        memory = MemoryBudget(read_budget_bytes(), lambda: process.memory_info().rss if self._runtime else 0)
        self.scheduler = Scheduler(memory)
        self._sessions: dict[str, Session] = {}
        self._is_shared = limits.is_shared_mode()
        if self._runtime is None:
            return
        event_loop = cast(asyncio.Future[None], self._runtime.stopped).get_loop()
        self._expiry_task = asyncio.run_coroutine_threadsafe(self._expire_sessions(self._runtime), event_loop)
        if self._is_shared:
            self._intercept_uploads(self._runtime.uploaded_file_mgr)
            sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
            configure_allocators()

    def get_session(self, context: ScriptRunContext) -> Session:
        """Return the session that `context` belongs to, creating it on first use."""
        if (session := self._sessions.get(context.session_id)) is None:
            session = Session(context.session_id, Visitor(self.scheduler), context.uploaded_file_mgr)
            session.visitor.list_uploads = session.list_uploads
            if self._runtime and (app_session := self._runtime.get_app_session(session.id)):
                session.widget_state = app_session.session_state
            self._sessions[session.id], self.scheduler.memory.holders[session.id] = session, session.visitor
        return session

    def _intercept_uploads(self, file_manager: UploadedFileManager) -> None:
        """Streamlit stores an upload before any script runs, and has no hook with which to refuse it."""
        file_manager.add_file = partial(self._add_file, file_manager.add_file)  # type: ignore[attr-defined]

    def _add_file(
        self, store_file: Callable[[str, UploadedFileRec], None], session_id: str, file: UploadedFileRec
    ) -> None:
        if (session := self._sessions.get(session_id)) is None:  # it has rendered no uploader
            return
        try:
            session.visitor.reserve_file(len(file.data), None)
        except ServerBusyError:
            file = file._replace(data=b"", type=REFUSED_FILE_TYPE)
        session.file_ids.add(file.file_id)
        store_file(session_id, file)

    async def _expire_sessions(self, instance: runtime.Runtime) -> None:
        """Streamlit drops an expired session only when another one ends, so an idle server would keep it."""
        # `close_session` finds a session only until Streamlit's own timeout.
        timeout = st.get_option("server.disconnectedSessionTTL") - 3 * _POLL_INTERVAL_SECONDS
        has_garbage, next_release_time = False, 0.0
        while True:
            await asyncio.sleep(_POLL_INTERVAL_SECONDS)
            has_garbage |= self._close_expired_sessions(instance, timeout)
            if has_garbage and time.monotonic() >= next_release_time:
                release_memory()
                has_garbage, next_release_time = False, time.monotonic() + _MIN_RELEASE_INTERVAL_SECONDS

    def _close_expired_sessions(self, instance: runtime.Runtime, timeout: float) -> bool:
        now, disconnection_times = time.monotonic(), {}
        for session in list(self._sessions.values()):
            visitor = session.visitor
            is_connected = instance.is_active_session(session.id)
            visitor.disconnection_time = None if is_connected else visitor.disconnection_time or now
            if visitor.disconnection_time and not visitor.is_computing:
                disconnection_times[session] = visitor.disconnection_time
        if disconnection_times and self._is_shared and self.scheduler.memory.is_under_pressure:
            timeout = 0  # their tabs have copies
        expired_sessions = [
            session for session, start in disconnection_times.items() if now - start >= timeout
        ]
        for session in expired_sessions:
            PREFETCHER.stop()  # it would load the table again
            instance.close_session(session.id)
            del self._sessions[session.id], self.scheduler.memory.holders[session.id]
            # Streamlit can keep a reference to the last session that it served, and to its callbacks.
            session.file_manager.remove_session_files(session.id)
            if session.widget_state is not None:
                session.widget_state.clear()
            if session.visitor.store:
                session.visitor.store.reset()
        return bool(expired_sessions)


_server: Server | None = None
_server_lock = threading.Lock()


def get_server() -> Server:
    """Return the process's `Server`, creating it on first use."""
    global _server
    with _server_lock:
        _server = _server or Server()
        return _server

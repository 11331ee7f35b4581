"""Installs the run queue and the batching of messages in the Streamlit server.

Streamlit has no option or hook for either. If a release lacks the private names used here, the app runs
without them, and tests/browser/test_runtime.py fails.
"""

import asyncio
import gc
import threading
from functools import cache
from importlib import import_module
from typing import Any, cast

from streamlit import runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import ScriptRunner
from threadpoolctl import threadpool_limits

from linreg.ui.runtime.allocators import use_single_arena
from linreg.ui.runtime.batching import EventBatcher
from linreg.ui.runtime.run_queue import RunQueue
lazy from linreg.presentation.charts.chart import COMMON_TEMPLATES

# Longer than most runs, and short enough that several long ones in the queue do not stall the others.
_RUN_TIMEOUT_SECONDS = 0.2
# A shorter run arrives as one batch. A longer one still shows its first results, and its progress.
_MAX_MESSAGE_DELAY_SECONDS = 0.12
_BATCHING_METHOD_NAMES = (
    "_create_scriptrunner",
    "_on_scriptrunner_event",
    "_handle_scriptrunner_event_on_event_loop",
)
_PRELOADED_MODULES = (
    "scipy.special",
    "linreg.presentation.charts.cases",
    "linreg.presentation.charts.waterfall",
)
_setup_lock = threading.Lock()


def configure_runtime() -> None:
    """Configure the server for every later run, once."""
    if has_server():
        with _setup_lock:
            _configure_server()


def has_server() -> bool:
    """Return whether this process runs a Streamlit server. AppTest has none."""
    return runtime.exists() and type(runtime.get_instance()) is runtime.Runtime


def preload_modules() -> None:
    """Load the slow modules and templates of later pages, while the visitor reads one that has been sent."""
    if has_server():
        for name in _PRELOADED_MODULES:
            import_module(name)
        for build_template in COMMON_TEMPLATES:
            build_template()


@cache
def _configure_server() -> None:
    # No session has data yet. A full collection would traverse the libraries' objects for about 0.1 s.
    gc.freeze()
    use_single_arena()
    # Idle BLAS threads busy-wait, which takes a core from the browser or from other sessions. A pass over a
    # large table has its own threads.
    threadpool_limits(1, user_api="blas")
    if hasattr(ScriptRunner, "_run_script"):
        _install_run_queue(ScriptRunner)
    if all(hasattr(AppSession, name) for name in _BATCHING_METHOD_NAMES):
        _install_batching(AppSession, cast(asyncio.Future[None], runtime.get_instance().stopped).get_loop())


def _install_run_queue(runner_class: Any) -> None:
    queue = RunQueue(_RUN_TIMEOUT_SECONDS)
    runner_class._run_script = queue.enter_run()(runner_class._run_script)


def _install_batching(session_class: Any, event_loop: asyncio.AbstractEventLoop) -> None:
    create_runner = session_class._create_scriptrunner

    def create_batched_runner(session: Any, *args: Any, **kwargs: Any) -> None:
        if "_on_scriptrunner_event" not in vars(session):
            handle_event = session._handle_scriptrunner_event_on_event_loop
            batcher = EventBatcher(event_loop, handle_event, _MAX_MESSAGE_DELAY_SECONDS)
            session._on_scriptrunner_event = batcher.add_event
        create_runner(session, *args, **kwargs)

    session_class._create_scriptrunner = create_batched_runner

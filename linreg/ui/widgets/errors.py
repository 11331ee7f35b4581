"""Conversion of exceptions to messages, in page runs and in callbacks."""

import logging
import os
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from uuid import uuid4

import streamlit as st

from linreg.core import limits
from linreg.core.errors import LinregError, ServerBusyError
from linreg.core.languages import use_language
from linreg.core.messages import Message, Text
from linreg.ui.budget.runs import defer_callback, enter_budget
from linreg.ui.language import get_session_language
from linreg.ui.runtime.prefetch import PREFETCHER
from linreg.ui.state.results import MissingDataError
from linreg.ui.widgets.text import escape_markdown, render_info

UNEXPECTED_ERROR_MESSAGE = Message(
    "Something went wrong on our side. Your data and choices are still here: undo, or change a choice."
)
_STATE_KEY = "error state"


class ErrorKind(Enum):
    """The cause of an error, which decides how it is displayed."""

    INVALID_INPUT = auto()
    MISSING_DATA = auto()
    SERVER_BUSY = auto()
    UNEXPECTED = auto()


@dataclass(frozen=True)
class ErrorNotice:
    """An error to display. Unlike an exception, it has no traceback that would keep a table in memory."""

    message: Text
    kind: ErrorKind = ErrorKind.INVALID_INPUT
    control_key: str | None = None  # the widget whose callback raised the error


@dataclass
class ErrorState:
    """A session's callback error.

    Attributes:
        pending: The error that the next run displays.
        current: The error that the current run displays.
        is_rendered: Whether the current run has rendered `current`.
    """

    pending: ErrorNotice | None = None
    current: ErrorNotice | None = None
    is_rendered: bool = False


def render_error(notice: ErrorNotice) -> None:
    """Render `notice`. Missing data is information, not a fault."""
    if notice.kind is ErrorKind.MISSING_DATA:
        render_info(notice.message)
    elif notice.kind is ErrorKind.SERVER_BUSY:
        with st.container(gap="xsmall"):
            st.warning(escape_markdown(notice.message), icon=":material/hourglass_top:")
            if notice.control_key is None:  # any rerun repeats the page's own jobs
                st.button(escape_markdown(Message("Try again")), key=f"retry job {uuid4().hex}")
    else:
        st.error(escape_markdown(notice.message), icon=":material/error:")


@contextmanager
def handle_errors(on_error: Callable[[ErrorNotice], object] = render_error) -> Iterator[None]:
    """Catch any exception raised in the `with` block, and pass its notice to `on_error`."""
    try:
        yield
    except MissingDataError as error:
        on_error(ErrorNotice(error.message, ErrorKind.MISSING_DATA))
    except ServerBusyError as error:
        on_error(ErrorNotice(error.message, ErrorKind.SERVER_BUSY))
    except LinregError as error:
        on_error(ErrorNotice(error.message))
    except Exception as error:
        # An exception's text may quote a user's data, so only its type and stack are logged.
        stack_trace = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger("linreg").error("Unexpected %s\n%s", type(error).__name__, stack_trace)
        on_error(ErrorNotice(UNEXPECTED_ERROR_MESSAGE, ErrorKind.UNEXPECTED))


def get_error_state() -> ErrorState:
    """Return the session's error state, creating it on first use."""
    error_state: ErrorState = st.session_state.setdefault(_STATE_KEY, ErrorState())
    return error_state


def set_pending_error(notice: ErrorNotice) -> None:
    """Store `notice`, for the next run to display beside its control, or else under the page's header."""
    get_error_state().pending = notice


@contextmanager
def show_control_error(key: str, *, keeps_focus: bool = False) -> Iterator[None]:
    """Wrap the rendering of the widget `key`, and render the error of its callback directly below it.

    The widget and its error share a container, so that they take one cell of a grid. Adding the container
    remounts the widget, so it is always present if `keeps_focus`.
    """
    error_state = get_error_state()
    notice = error_state.current if error_state.current and error_state.current.control_key == key else None
    container: AbstractContextManager[object] = (
        st.container(gap="xsmall") if notice or keeps_focus else nullcontext()
    )
    with container:
        yield
        if notice:
            render_error(notice)
            error_state.is_rendered = True


@contextmanager
def enter_app_context(
    on_error: Callable[[ErrorNotice], object] = render_error, retry: Callable[[], object] | None = None
) -> Iterator[None]:
    """Apply the server's limits and the session's language, and pass any exception's notice to `on_error`.

    Context variables do not reach callbacks or fragment reruns, so each entry point must use this. If the
    block is a callback, `retry` repeats it after a wait in the queue.
    """
    is_shared = os.environ.get("LINREG_LOCAL") != "1"
    with (
        limits.use_shared_mode(is_shared),
        use_language(get_session_language()),
        handle_errors(on_error),
        enter_budget(retry),
    ):
        yield


def run_callback(callback: Callable[[], object], control_key: str | None = None) -> None:
    """Call `callback` inside `enter_app_context`. Its error is displayed beside the widget `control_key`."""
    PREFETCHER.stop()
    retry = partial(run_callback, callback, control_key)
    if defer_callback(retry):
        return
    with enter_app_context(lambda notice: set_pending_error(replace(notice, control_key=control_key)), retry):
        callback()

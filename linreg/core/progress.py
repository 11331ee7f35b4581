"""Progress reports from long operations. The caller decides how to display them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from linreg.core.capacity import check_capacity
from linreg.core.messages import Text

type ProgressListener = Callable[[str, float], None]

_listener: ContextVar[ProgressListener | None] = ContextVar("listener", default=None)


def report_progress(task: Text, fraction: float) -> None:
    """Tell the current listener, if there is one, that `fraction` (0 to 1) of `task` is complete."""
    check_capacity()
    if listener := _listener.get():
        listener(str(task), min(fraction, 1.0))


@contextmanager
def on_progress(listener: ProgressListener) -> Iterator[None]:
    """Report the progress of long operations inside the `with` block.

    Args:
        listener: Called as `listener(task, fraction)`, with the task's name and a fraction from 0 to 1.
    """
    with _listener.set(listener):
        yield

"""A first-in, first-out queue of script runs.

Streamlit starts a thread for every run at once. Dozens of threads that contend for the GIL take several times
the CPU time of the same runs in sequence, so a short burst would overload the server for good.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class _Run:
    started: threading.Event = field(default_factory=threading.Event)
    finished: threading.Event = field(default_factory=threading.Event)
    start_time: float = 0


class RunQueue:
    """Starts each run when the previous one has finished, or has run for `timeout_seconds`.

    The timeout keeps a long computation, or a run that waits, from blocking the other sessions.
    """

    def __init__(self, timeout_seconds: float) -> None:
        self._timeout_seconds = timeout_seconds
        self._lock = threading.Lock()
        self._last_run: _Run | None = None

    @contextmanager
    def enter_run(self) -> Iterator[None]:
        """Block until the run in the `with` block may start."""
        run = _Run()
        with self._lock:
            previous, self._last_run = self._last_run, run
        if previous:
            previous.started.wait()
            previous.finished.wait(previous.start_time + self._timeout_seconds - time.monotonic())
        run.start_time = time.monotonic()
        run.started.set()
        try:
            yield
        finally:
            run.finished.set()

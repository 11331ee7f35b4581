"""Computes the results of the analysis pages on a thread, while the user reads another page."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from linreg.core.progress import on_progress
from linreg.ui.state.results import SessionResults
lazy from linreg.ui.state.model_results import get_importance, get_verdict_score, split_findings
lazy from linreg.ui.state.predict.inputs import get_comparables

type Step = Callable[[SessionResults], object]

# The browser is still rendering the page during this time, and may need the other core.
_DELAY_SECONDS = 0.2
# What the Model and Predict pages need. The lambdas defer the imports, which the first page does not need.
ANALYSIS_STEPS: tuple[Step, ...] = (
    lambda results: get_verdict_score(results),
    lambda results: results.leakage_findings,
    lambda results: get_importance(results),
    lambda results: results.fitted_sample,
    lambda results: split_findings(results),
    lambda results: get_comparables(results),
)


class _Cancelled(BaseException):
    """Not an Exception, so that no handler caches a fallback for the interrupted result."""


class Prefetcher:
    """Fills the cache of one session at a time. Stop it before anything else uses that cache."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._is_cancelled = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, results: SessionResults, steps: Sequence[Step]) -> None:
        """Call each of `steps` on `results`, on a new thread."""
        with self._lock:
            self.stop()
            self._is_cancelled.clear()
            self._thread = threading.Thread(target=self._run_steps, args=(results, steps), daemon=True)
            self._thread.start()

    def stop(self) -> None:
        """Wait for the thread to end, after its current step or at that step's next progress report."""
        with self._lock:
            self._is_cancelled.set()
            if self._thread:
                self._thread.join()

    def _run_steps(self, results: SessionResults, steps: Sequence[Step]) -> None:
        self._is_cancelled.wait(_DELAY_SECONDS)
        # An error is not cached, so the page that needs the result raises it again, and reports it.
        with suppress(_Cancelled, Exception), on_progress(self._raise_if_cancelled):
            for step in steps:
                self._raise_if_cancelled()
                step(results)

    def _raise_if_cancelled(self, *_: object) -> None:
        if self._is_cancelled.is_set():
            raise _Cancelled


# One for the process, since a local server has one user.
PREFETCHER = Prefetcher()

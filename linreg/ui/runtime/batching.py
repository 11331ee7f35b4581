"""Send the messages of a script run to the browser in batches.

Streamlit sends each element as it is created. The browser then renders the whole page several times for one
run, and the server switches threads for every element.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial

from streamlit.runtime.scriptrunner import ScriptRunnerEvent


class EventBatcher:
    """Passes a script runner's events to `handle_event` on `loop`, in order.

    Messages wait until the run ends, for at most `max_delay_seconds`. The start of a run is passed at once,
    so that the browser shows that it is running.
    """

    def __init__(
        self, loop: asyncio.AbstractEventLoop, handle_event: Callable[..., object], max_delay_seconds: float
    ) -> None:
        self._loop, self._handle_event, self._max_delay_seconds = loop, handle_event, max_delay_seconds
        self._pending_calls: deque[Callable[[], object]] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._is_flush_scheduled = False

    def add_event(self, sender: object, event: ScriptRunnerEvent, **details: object) -> None:
        """Queue `event` from `sender`, with the handler's keywords `details`. Any thread may call this."""
        self._pending_calls.append(partial(self._handle_event, sender, event, **details))
        if self._loop.is_closed():
            return
        if event is not ScriptRunnerEvent.ENQUEUE_FORWARD_MSG:
            self._loop.call_soon_threadsafe(self._flush_events)
        elif not self._is_flush_scheduled:
            self._is_flush_scheduled = True
            self._loop.call_soon_threadsafe(self._start_timer)

    def _start_timer(self) -> None:
        self._timer = self._timer or self._loop.call_later(self._max_delay_seconds, self._flush_events)

    def _flush_events(self) -> None:
        if self._timer:
            self._timer.cancel()
        # Cleared first, so that an event that arrives during the loop is either handled or starts a timer.
        self._timer, self._is_flush_scheduled = None, False
        while self._pending_calls:
            self._pending_calls.popleft()()

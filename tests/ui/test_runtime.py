"""The queue of script runs, and the batching of their messages."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from streamlit.runtime.scriptrunner import ScriptRunnerEvent

from linreg.ui.runtime.batching import EventBatcher
from linreg.ui.runtime.run_queue import RunQueue

UNREACHED_TIMEOUT_SECONDS = 600
STARTED, MESSAGE = ScriptRunnerEvent.SCRIPT_STARTED, ScriptRunnerEvent.ENQUEUE_FORWARD_MSG
STOPPED = ScriptRunnerEvent.SCRIPT_STOPPED_WITH_SUCCESS


def test_runs_do_not_overlap():
    queue, events = RunQueue(UNREACHED_TIMEOUT_SECONDS), []

    def run_script(index):
        with queue.enter_run():
            events.append(index)
            threading.Event().wait(0.001)  # releases the GIL
            events.append(index)

    with ThreadPoolExecutor(8) as executor:
        list(executor.map(run_script, range(24)))
    assert events[::2] == events[1::2] and sorted(events[::2]) == list(range(24))


def test_a_run_that_exceeds_the_timeout_does_not_block_the_next():
    queue, events = RunQueue(0.01), []
    with queue.enter_run():
        with queue.enter_run():
            events.append("second run")
        events.append("end of the first run")
    assert events == ["second run", "end of the first run"]


def test_a_failed_run_releases_the_queue():
    queue = RunQueue(UNREACHED_TIMEOUT_SECONDS)
    with pytest.raises(ValueError), queue.enter_run():
        raise ValueError
    assert queue._last_run.finished.is_set()


def create_batcher(max_delay_seconds):
    events = asyncio.Queue()

    def handle_event(sender, event, forward_msg=None):
        events.put_nowait((event, forward_msg))

    return EventBatcher(asyncio.get_running_loop(), handle_event, max_delay_seconds), events


def test_messages_are_held_until_the_run_stops_and_keep_their_order():
    async def run_script():
        batcher, events = create_batcher(UNREACHED_TIMEOUT_SECONDS)
        await asyncio.to_thread(batcher.add_event, None, STARTED)
        assert await events.get() == (STARTED, None)
        for text in "ab":
            await asyncio.to_thread(batcher.add_event, None, MESSAGE, forward_msg=text)
        assert events.empty()
        await asyncio.to_thread(batcher.add_event, None, STOPPED)
        return [await events.get() for _ in range(3)]

    assert asyncio.run(run_script()) == [(MESSAGE, "a"), (MESSAGE, "b"), (STOPPED, None)]


def test_each_message_of_a_run_that_has_not_stopped_is_delivered():
    async def run_script():
        batcher, events = create_batcher(0.001)
        for text in "abc":
            await asyncio.to_thread(batcher.add_event, None, MESSAGE, forward_msg=text)
            assert await asyncio.wait_for(events.get(), 60) == (MESSAGE, text)

    asyncio.run(run_script())

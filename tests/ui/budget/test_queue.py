"""The queue, with a thread for each visitor. Events order the threads."""

import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from queue import SimpleQueue

import numpy as np
import pytest

from linreg.core import limits
from linreg.core.capacity import HEAVY_BYTES, reserve_capacity, run_job, use_meter
from linreg.core.errors import ServerBusyError
from linreg.core.limits import MB
from linreg.core.progress import report_progress
from linreg.ui.budget.memory import MEMORY_FULL_MESSAGE, MemoryBudget
from linreg.ui.budget.scheduler import QUEUE_FULL_MESSAGE, Scheduler
from linreg.ui.budget.visitor import MAX_LIGHT_SECONDS, JobAborted, Visitor
from linreg.ui.state.cache import ResultCache

TIMEOUT_SECONDS = 60


class Interruption(BaseException):
    """Stands for Streamlit's rerun and stop exceptions."""


def run_page(visitor, compute, on_wait=lambda position: None):
    """Return the result of the job `compute`, repeating its run after each abort, as the pages do."""
    while True:
        try:
            with use_meter(visitor), suppress(JobAborted):
                visitor.wait_for_turn(on_wait)
                return run_job(compute)
        finally:
            visitor.finish_run()


class ThreadedJob:
    """A job of `visitor` that reserves `memory_bytes`, and then runs until `finish`."""

    def __init__(self, pool, visitor, memory_bytes):
        self.visitor, self.events = visitor, SimpleQueue()
        self.may_finish, self.is_interrupted = threading.Event(), False
        self.future = pool.submit(self._run, memory_bytes)
        self.first_event = self.events.get(timeout=TIMEOUT_SECONDS)

    def wait_for_event(self, expected):
        while (event := self.events.get(timeout=TIMEOUT_SECONDS)) != expected:
            assert isinstance(event, int)

    def finish(self):
        self.may_finish.set()
        self.future.result(TIMEOUT_SECONDS)

    def interrupt(self):
        self.is_interrupted = True
        self.wait_for_event("interrupted")

    def _record_position(self, position):
        if self.is_interrupted:
            raise Interruption
        self.events.put(position)

    def _run(self, memory_bytes):
        def compute():
            reserve_capacity(memory_bytes)
            self.events.put("running")
            assert self.may_finish.wait(TIMEOUT_SECONDS)

        outcome = "finished"
        try:
            run_page(self.visitor, compute, self._record_position)
        except Interruption:
            outcome = "interrupted"
        except ServerBusyError as error:
            outcome = error.message
        self.events.put(outcome)


@pytest.fixture
def scheduler():
    """Large requests may total 650 MB: 85% of the budget, less the usage."""
    return Scheduler(MemoryBudget(1000 * MB, lambda: 200 * MB))


@pytest.fixture
def start_job(scheduler):
    jobs = []

    def start(memory_bytes=HEAVY_BYTES, visitor=None):
        jobs.append(ThreadedJob(pool, visitor or Visitor(scheduler), memory_bytes))
        return jobs[-1]

    with ThreadPoolExecutor(10) as pool:
        yield start
        for job in jobs:
            job.may_finish.set()
    assert scheduler.reserved_bytes == 0


@pytest.fixture
def slot_holders(start_job):
    jobs = [start_job() for _ in range(limits.HEAVY_JOB_COUNT)]
    assert {job.first_event for job in jobs} == {"running"}
    return jobs


def test_jobs_start_in_order_of_arrival(start_job, slot_holders):
    first, second, third = jobs = [start_job() for _ in range(3)]
    assert [job.first_event for job in jobs] == [1, 2, 3]
    slot_holders[0].finish()
    first.wait_for_event("running")
    third.wait_for_event(2)
    first.finish()
    second.wait_for_event("running")
    third.wait_for_event(1)


def test_a_light_job_passes_the_queue(start_job, slot_holders):
    start_job()
    assert [start_job(size).first_event for size in (MB, HEAVY_BYTES // 2)] == ["running", "running"]


def test_a_light_job_that_lacks_memory_waits_ahead_of_heavy_ones(scheduler, start_job, slot_holders):
    heavy = start_job()
    scheduler.memory.measure_usage = lambda: 990 * MB  # the running jobs have exceeded their estimates
    light = start_job(MB)
    scheduler.memory.measure_usage = lambda: 200 * MB
    assert (heavy.first_event, light.first_event) == (1, 1)
    slot_holders[0].finish()
    light.wait_for_event("running")


def test_an_interrupted_visitor_frees_its_position_and_its_next_run_resumes_it(start_job, slot_holders):
    first, second = start_job(), start_job()
    first.interrupt()
    second.wait_for_event(1)
    assert start_job(visitor=first.visitor).first_event == 1
    second.wait_for_event(2)


def test_a_visitor_who_had_a_turn_goes_to_the_back(start_job, slot_holders):
    start_job(), start_job()
    slot_holders[0].finish()
    start_job(visitor=slot_holders[0].visitor).wait_for_event(2)


def test_a_full_queue_refuses(start_job, slot_holders, monkeypatch):
    monkeypatch.setattr(limits, "MAX_QUEUE_LENGTH", 2)
    assert [start_job().first_event for _ in range(3)] == [1, 2, QUEUE_FULL_MESSAGE]


def test_a_job_waits_for_reserved_memory_and_no_later_one_overtakes_it(start_job):
    running, large, small = start_job(400 * MB), start_job(400 * MB), start_job()
    assert [job.first_event for job in (running, large, small)] == ["running", 1, 2]
    running.finish()
    large.wait_for_event("running")
    small.wait_for_event("running")


def test_a_job_that_cannot_fit_alone_is_refused(start_job):
    assert start_job(651 * MB).first_event == MEMORY_FULL_MESSAGE
    assert start_job(650 * MB).first_event == "running"


def test_nested_jobs_that_both_outgrow_the_memory_do_not_deadlock(scheduler):
    barrier = threading.Barrier(2, timeout=TIMEOUT_SECONDS)

    def run_visitor(name):
        attempts = []

        def compute():
            reserve_capacity(300 * MB)
            attempts.append(name)
            if len(attempts) == 1:
                barrier.wait()
            run_job(lambda: reserve_capacity(600 * MB))
            assert scheduler.reserved_bytes == 600 * MB
            return name

        return run_page(Visitor(scheduler), compute)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(run_visitor, "ab", timeout=TIMEOUT_SECONDS)) == ["a", "b"]


def test_nested_jobs_and_worker_threads_share_one_slot(scheduler, start_job):
    def compute():
        reserve_capacity(HEAVY_BYTES)
        context = copy_context()
        with ThreadPoolExecutor(3) as pool:
            futures = [
                pool.submit(context.copy().run, run_job, lambda: reserve_capacity(HEAVY_BYTES))
                for _ in range(3)
            ]
        assert [future.exception() for future in futures] == [None] * 3
        return run_job(lambda: [start_job().first_event, start_job().first_event], HEAVY_BYTES)

    assert run_page(Visitor(scheduler), compute) == ["running", 1]


def test_a_long_job_is_restarted_after_the_wait_and_holds_no_memory_during_it(
    scheduler, slot_holders, monkeypatch
):
    cpu_seconds, events, references = [0.0], [], []
    monkeypatch.setattr(time, "thread_time", lambda: cpu_seconds[0])

    def record_wait(position):
        events.append(("waiting", references[0]()))
        slot_holders[0].finish()

    def compute():
        events.append("started")
        references.append(weakref.ref(array := np.zeros(3)))
        for _ in range(3):
            cpu_seconds[0] += 0.6 * MAX_LIGHT_SECONDS
            with suppress(Exception):
                report_progress("task", 0.5)
            events.append("step")
        return len(array)

    assert run_page(Visitor(scheduler), compute, record_wait) == 3
    assert events == ["started", "step", ("waiting", None), "started", "step", "step", "step"]


@pytest.mark.parametrize(
    "limit", [limits.FILE_BYTES, limits.TABLE_CELLS, limits.MODEL_COLUMNS, limits.SAVED_BYTES]
)
def test_the_largest_allowed_input_needs_a_slot_and_a_small_one_does_not(scheduler, slot_holders, limit):
    with use_meter(Visitor(scheduler)):
        run_job(lambda: limit.enforce(limit.shared // 100))
        with pytest.raises(JobAborted):
            run_job(lambda: limit.enforce(limit.shared))


def test_a_refusal_is_not_cached_even_through_a_fallback(scheduler, slot_holders):
    cache, visitor = ResultCache(), Visitor(scheduler, has_left_queue=True)

    def compute():
        with suppress(Exception):
            reserve_capacity(HEAVY_BYTES)
            return "result"
        return "fallback"

    with use_meter(visitor), pytest.raises(ServerBusyError):
        cache.get_or_compute("houses", "kind", 0, compute)
    visitor.finish_run()
    slot_holders[0].finish()
    with use_meter(visitor):
        assert cache.get_or_compute("houses", "kind", 0, compute) == "result"
    visitor.finish_run()

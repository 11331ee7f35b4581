"""One session's use of the budget.

A job that cannot be granted at once aborts its whole run, and the next run starts by waiting in the queue. A
run that waited in place would keep its table in memory, through the variables on its stack.
"""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from linreg.core.capacity import HEAVY_BYTES
from linreg.core.errors import ServerBusyError
from linreg.core.messages import Message, Text
from linreg.ui.budget.scheduler import Scheduler, Ticket
from linreg.ui.state.store import SessionStore

# The CPU time that the jobs of one run may use without a slot.
MAX_LIGHT_SECONDS = 1.0
LEFT_QUEUE_MESSAGE = Message("You left the queue. Your table and your choices are kept.")


class JobAborted(BaseException):
    """Unwinds a run that must wait. Not an Exception, so that no fallback inside the job can catch it."""


@dataclass
class _Job:
    thread_id: int = field(default_factory=threading.get_ident)
    granted_bytes: int = -1  # below every request, so that the first one reaches the scheduler
    checkpoint_time: float = field(default_factory=lambda: time.thread_time())
    module_count: int = field(default_factory=lambda: len(sys.modules))

    def measure_cpu_seconds(self) -> float:
        """Return the CPU time since the last call, or 0 after an import, which a process pays for once."""
        previous_time, previous_count = self.checkpoint_time, self.module_count
        self.checkpoint_time, self.module_count = time.thread_time(), len(sys.modules)
        return self.checkpoint_time - previous_time if self.module_count == previous_count else 0


@dataclass(eq=False)
class Visitor:
    """The `CapacityMeter` and the `MemoryHolder` of one session.

    Attributes:
        scheduler: The server's scheduler.
        store: The session's store, once a page has run.
        list_uploads: Returns the contents of the files that Streamlit holds for the session.
        deferred_callbacks: An aborted callback and those that followed it, for the next page run to call.
        pending_bytes: The memory that an aborted job requested, or None if there is nothing to wait for.
        has_left_queue: Whether the current run's heavy jobs are refused, at the visitor's request.
        disconnection_time: The monotonic time at which the tab was found disconnected, or None.
        last_run_time: The monotonic time at which the last run ended.
    """

    scheduler: Scheduler
    store: SessionStore | None = None
    list_uploads: Callable[[], Iterable[bytes]] = tuple
    deferred_callbacks: list[Callable[[], object]] = field(default_factory=list)
    pending_bytes: int | None = None
    has_left_queue: bool = False
    disconnection_time: float | None = None
    last_run_time: float = -math.inf
    ticket: Ticket = field(default_factory=Ticket)
    _job: _Job | None = None
    _cpu_seconds: float = 0
    _is_waiting: bool = False  # stays set if a rerun interrupts the wait
    _run_bytes: int | None = None  # what the queue granted to the current run
    _refusal: Text | None = None  # why the queue refused the current run
    _incoming_bytes: WeakKeyDictionary[object, int] = field(default_factory=WeakKeyDictionary)

    @property
    def is_connected(self) -> bool:
        return self.disconnection_time is None

    @property
    def is_computing(self) -> bool:
        return self._job is not None or self.ticket.has_slot

    @property
    def has_large_cache(self) -> bool:
        return self.store is not None and self.store.cache.is_large

    def count_file_bytes(self) -> int:
        """Return the size of the session's files. A bytes object that has two references counts once."""
        contents = [*self.list_uploads(), *(self.store.list_file_contents() if self.store else ())]
        sizes = {id(content): len(content) for content in contents}
        return sum(sizes.values()) + sum(list(self._incoming_bytes.values()))

    def evict_results(self) -> bool:
        """Evict what the session can recompute, and return whether there was any."""
        return self.store is not None and self.store.cache.evict_results()

    def run_job[T](self, compute: Callable[[], T], memory_bytes: int) -> T:
        """See `core.capacity.run_job`."""
        if self._job:
            self._reserve(memory_bytes, needs_slot=False)
            return compute()
        self._job = job = _Job()
        try:
            self._reserve(memory_bytes, needs_slot=False)
            return compute()
        finally:
            self._job = None
            self._cpu_seconds += job.measure_cpu_seconds()
            self.scheduler.reduce_reservation(self.ticket, self._run_bytes or 0)

    def reserve_capacity(self, memory_bytes: int) -> None:
        """See `core.capacity.reserve_capacity`."""
        self._reserve(memory_bytes, needs_slot=memory_bytes >= HEAVY_BYTES)

    def reserve_file(self, byte_count: int, owner: object) -> None:
        """See `core.capacity.reserve_file`."""
        self.scheduler.memory.admit_file(self, byte_count, self.scheduler.reserved_bytes)
        if owner is not None:
            self._incoming_bytes[owner] = self._incoming_bytes.get(owner, 0) + byte_count

    def wait_for_turn(self, on_wait: Callable[[int], object]) -> None:
        """Wait in the queue, if a job was aborted. `on_wait` is as for `Scheduler.wait_for_turn`.

        A refusal is raised by the job when the run repeats it, so that it is displayed in the job's place.
        """
        memory_bytes, self.pending_bytes = self.pending_bytes, None
        if memory_bytes is None or self.has_left_queue:
            return
        self._is_waiting = True
        try:
            self.scheduler.wait_for_turn(self.ticket, memory_bytes, on_wait)
            self._run_bytes = memory_bytes
        except ServerBusyError as error:
            self._refusal = error.message
        self._is_waiting = False

    def finish_run(self) -> None:
        """End a run. If it was aborted, or interrupted in the queue, the next run keeps its position."""
        self.scheduler.release(self.ticket)
        if self.pending_bytes is None and not self._is_waiting:
            self.ticket.number = None
        self._cpu_seconds, self._is_waiting, self.has_left_queue = 0, False, False
        self._run_bytes = self._refusal = None
        self.last_run_time = time.monotonic()

    def _reserve(self, memory_bytes: int, needs_slot: bool) -> None:
        job = self._job
        if job is None or job.thread_id != threading.get_ident():  # a worker thread shares its job's grant
            return
        self._cpu_seconds += job.measure_cpu_seconds()
        needs_slot = (needs_slot or self._cpu_seconds > MAX_LIGHT_SECONDS) and not self.ticket.has_slot
        if not needs_slot and memory_bytes <= job.granted_bytes:
            return
        if needs_slot and self.has_left_queue:
            raise ServerBusyError(LEFT_QUEUE_MESSAGE)
        memory_bytes = max(memory_bytes, job.granted_bytes)
        is_covered = self._run_bytes is not None and memory_bytes <= self._run_bytes
        if not (is_covered or self.scheduler.try_acquire(self.ticket, memory_bytes, needs_slot)):
            if refusal := LEFT_QUEUE_MESSAGE if self.has_left_queue else self._refusal:
                raise ServerBusyError(refusal)
            self.pending_bytes = max(memory_bytes, self.pending_bytes or 0)
            raise JobAborted
        job.granted_bytes = memory_bytes

"""The slots for heavy work, the memory reserved for running jobs, and the queue for both.

A waiting ticket holds no slot and no reservation, so no two visitors can wait for each other.
"""

import sys
import threading
from bisect import insort
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from linreg.core import limits
from linreg.core.errors import ServerBusyError
from linreg.core.messages import Message
from linreg.ui.budget.memory import MAX_SMALL_BYTES, MEMORY_FULL_MESSAGE, MemoryBudget

QUEUE_FULL_MESSAGE = Message(
    "This server is busy, and its queue is full. Your table and your choices are kept. Please try again in "
    "a few minutes."
)
# Streamlit can stop a run only when the run calls it, so a waiting run calls it at this interval.
_POLL_INTERVAL_SECONDS = 0.25


@dataclass(eq=False)
class Ticket:
    """What one visitor holds.

    Attributes:
        number: The sort key in the queue, or None before the first request that may have to wait.
        has_slot: Whether the visitor holds a slot.
        reserved_bytes: The memory that the visitor's current job may still allocate.
    """

    number: int | None = None
    has_slot: bool = False
    reserved_bytes: int = 0


class Scheduler:
    """Grants slots in order of arrival, and reservations within `memory`. Every method is thread-safe."""

    def __init__(self, memory: MemoryBudget) -> None:
        self.memory = memory
        self._condition = threading.Condition()
        self._numbers = count()
        self._light_numbers = count(-sys.maxsize)  # a light job that lacks memory precedes every heavy one
        self._active_tickets: set[Ticket] = set()
        self._queue: list[Ticket] = []

    @property
    def reserved_bytes(self) -> int:
        """The total of all reservations."""
        return sum(ticket.reserved_bytes for ticket in list(self._active_tickets))

    def try_acquire(self, ticket: Ticket, memory_bytes: int, needs_slot: bool) -> bool:
        """Grant `ticket` its `memory_bytes`, and a slot if `needs_slot`, if that takes no wait."""
        needs_slot = needs_slot and not ticket.has_slot
        if not needs_slot and memory_bytes <= MAX_SMALL_BYTES:  # light work never waits for the lock
            has_room = self.memory.make_room(memory_bytes)
            if not has_room and ticket.number is None:
                ticket.number = next(self._light_numbers)
            return has_room
        with self._condition:
            if needs_slot and not self._is_next(ticket):
                return False
            return self._grant(ticket, memory_bytes, needs_slot)

    def wait_for_turn(self, ticket: Ticket, memory_bytes: int, on_wait: Callable[[int], object]) -> None:
        """Block until `ticket` has a slot and `memory_bytes`.

        `on_wait` is called repeatedly with the position, from 1. It may raise, which leaves the queue.

        Raises:
            ServerBusyError: The queue is full, or the memory would not suffice with no other job running.
        """
        with self._condition:
            self.release(ticket)
            number = self._get_number(ticket)
            if sum(self._get_number(other) < number for other in self._queue) >= limits.MAX_QUEUE_LENGTH:
                raise ServerBusyError(QUEUE_FULL_MESSAGE)
            insort(self._queue, ticket, key=self._get_number)
        try:
            timeout = 0.0
            while position := self._poll_queue(ticket, memory_bytes, timeout):
                on_wait(position)
                timeout = _POLL_INTERVAL_SECONDS
        finally:
            with self._condition:
                self._queue.remove(ticket)
                self._condition.notify_all()

    def reduce_reservation(self, ticket: Ticket, memory_bytes: int) -> None:
        """Reduce the reservation of `ticket` to `memory_bytes`, and keep its slot."""
        if ticket.has_slot:
            ticket.reserved_bytes = min(ticket.reserved_bytes, memory_bytes)
        else:
            self.release(ticket)

    def release(self, ticket: Ticket) -> None:
        """Release the slot and the reservation of `ticket`."""
        if ticket in self._active_tickets:
            with self._condition:
                ticket.has_slot, ticket.reserved_bytes = False, 0
                self._active_tickets.discard(ticket)
                self._condition.notify_all()

    def _poll_queue(self, ticket: Ticket, memory_bytes: int, timeout: float) -> int:
        """Return the position of `ticket`, or 0 once it has been granted its request."""
        with self._condition:
            self._condition.wait(timeout)
            if self._is_next(ticket):
                if self._grant(ticket, memory_bytes, needs_slot=True):
                    return 0
                if not self._active_tickets:
                    raise ServerBusyError(MEMORY_FULL_MESSAGE)
            return self._queue.index(ticket) + 1

    def _get_number(self, ticket: Ticket) -> int:
        if ticket.number is None:
            ticket.number = next(self._numbers)
        return ticket.number

    def _is_next(self, ticket: Ticket) -> bool:
        number = self._get_number(ticket)
        has_free_slot = sum(other.has_slot for other in self._active_tickets) < limits.HEAVY_JOB_COUNT
        return has_free_slot and (not self._queue or number <= self._get_number(self._queue[0]))

    def _grant(self, ticket: Ticket, memory_bytes: int, needs_slot: bool) -> bool:
        is_last_resort = ticket in self._queue and not self._active_tickets
        other_bytes = self.reserved_bytes - ticket.reserved_bytes
        if not self.memory.make_room(memory_bytes, other_bytes, evicts_all=is_last_resort):
            return False
        ticket.has_slot = ticket.has_slot or needs_slot
        ticket.reserved_bytes = max(ticket.reserved_bytes, memory_bytes)
        self._active_tickets.add(ticket)
        return True

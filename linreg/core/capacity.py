"""Requests for a share of a server's memory and processor time.

They go to the `CapacityMeter` of the current context. Only a shared server installs one (ui/budget/), so in
local mode, the API and the command line they do nothing.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

HEAVY_BYTES = 100 * 2**20


class CapacityMeter(Protocol):
    """Grants, delays or refuses one visitor's requests. The functions of this module document the methods."""

    def run_job[T](self, compute: Callable[[], T], memory_bytes: int) -> T: ...

    def reserve_capacity(self, memory_bytes: int) -> None: ...

    def reserve_file(self, byte_count: int, owner: object) -> None: ...


_meter: ContextVar[CapacityMeter | None] = ContextVar("meter", default=None)


@contextmanager
def use_meter(meter: CapacityMeter) -> Iterator[None]:
    """Send the requests inside the `with` block to `meter`."""
    with _meter.set(meter):
        yield


def is_metered() -> bool:
    """Return whether the current context has a meter."""
    return _meter.get() is not None


def run_job[T](compute: Callable[[], T], memory_bytes: int = 0) -> T:
    """Return the result of `compute`, with `memory_bytes` reserved for it. A nested job joins the outer one.

    A job that must wait is aborted with its whole run, which is repeated in its turn. It therefore holds no
    memory or lock in the queue, and its timeouts exclude the wait. `compute` must be safe to repeat.

    Raises:
        ServerBusyError: The queue or the memory is full, or the visitor left the queue.
    """
    meter = _meter.get()
    return meter.run_job(compute, memory_bytes) if meter else compute()


def reserve_capacity(memory_bytes: int) -> None:
    """Raise the current job's reservation to `memory_bytes`, and take a slot if that is HEAVY_BYTES or more.

    If the request cannot be granted at once, the job is aborted as `run_job` describes.
    """
    if meter := _meter.get():
        meter.reserve_capacity(memory_bytes)


def check_capacity() -> None:
    """Make the current job take a slot if it has used much CPU time. Call this in a long loop."""
    reserve_capacity(0)


def reserve_file(byte_count: int, owner: object = None) -> None:
    """Raise ServerBusyError unless the server can hold another file of `byte_count` bytes.

    If there is an `owner`, the bytes count as held until it is garbage collected.
    """
    if meter := _meter.get():
        meter.reserve_file(byte_count, owner)

"""The server's memory budget, and the eviction of cached results to stay within it.

Usage is the measured resident size of the process, so it includes whatever Streamlit and the allocators hold.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from linreg.core.errors import LinregError, ServerBusyError
from linreg.core.limits import MB
from linreg.core.messages import Message
from linreg.ui.runtime.allocators import release_memory, trim_allocators

BUDGET_VARIABLE = "LINREG_MEMORY_MB"
DEFAULT_BUDGET_MB, MIN_BUDGET_MB = 1024, 512
# A request up to this size is not reserved, and may use memory that is withheld from larger ones.
MAX_SMALL_BYTES = 16 * MB
_MAX_SMALL_FILE_BYTES = MB
# Shares of the budget: the usage up to which a request is granted, and the most that files may take.
_LARGE_REQUEST_SHARE, _SMALL_REQUEST_SHARE, _FILE_SHARE = 0.85, 0.95, 0.3

MEMORY_FULL_MESSAGE = Message(
    "This server does not have enough free memory for that right now. Your table and your choices are "
    "kept. Please try again in a few minutes, or use fewer columns."
)
FILE_REFUSED_MESSAGE = Message(
    "This server has no room for a file of that size right now. Your table and your choices are kept. "
    "Please try again in a few minutes, or use a smaller file."
)


class MemoryHolder(Protocol):
    """A visitor's files and cache."""

    @property
    def is_connected(self) -> bool: ...

    @property
    def is_computing(self) -> bool: ...

    @property
    def has_large_cache(self) -> bool: ...

    @property
    def last_run_time(self) -> float: ...

    def count_file_bytes(self) -> int: ...

    def evict_results(self) -> bool: ...


@dataclass
class MemoryBudget:
    """Decides whether an allocation fits.

    Attributes:
        total_bytes: The memory of the server's whole process tree.
        measure_usage: Returns the bytes in use.
        holders: Each visitor, by session id.
    """

    total_bytes: int
    measure_usage: Callable[[], int]
    holders: dict[str, MemoryHolder] = field(default_factory=dict)

    @property
    def is_under_pressure(self) -> bool:
        """Whether a large request would need an eviction, or the files exceed their share."""
        file_bytes = sum(holder.count_file_bytes() for holder in list(self.holders.values()))
        return file_bytes > _FILE_SHARE * self.total_bytes or not self.has_room(2 * MAX_SMALL_BYTES)

    def has_room(self, byte_count: int, reserved_bytes: int = 0) -> bool:
        """Return whether `byte_count` fits beside the `reserved_bytes` of other jobs, without eviction."""
        if byte_count <= MAX_SMALL_BYTES:
            return self.measure_usage() + byte_count <= _SMALL_REQUEST_SHARE * self.total_bytes
        return self.measure_usage() + reserved_bytes + byte_count <= _LARGE_REQUEST_SHARE * self.total_bytes

    def make_room(self, byte_count: int, reserved_bytes: int = 0, *, evicts_all: bool = False) -> bool:
        """Like `has_room`, after evicting as many caches as that takes.

        Only the large caches of visitors who are not computing are evicted, unless `evicts_all`.
        """
        return self._evict_until(lambda: self.has_room(byte_count, reserved_bytes), evicts_all)

    def admit_file(self, holder: MemoryHolder, byte_count: int, reserved_bytes: int) -> None:
        """Raise ServerBusyError unless `holder` may add a file of `byte_count` bytes.

        Files cannot be evicted, so their share is capped to leave memory in which to read them.
        `reserved_bytes` is as for `has_room`.
        """
        if byte_count <= _MAX_SMALL_FILE_BYTES:
            is_admitted = self.make_room(byte_count)
        else:
            quota = _FILE_SHARE * self.total_bytes
            connected_holders = [other for other in list(self.holders.values()) if other.is_connected]
            is_admitted = (
                holder.count_file_bytes() + byte_count <= quota / 2
                and sum(other.count_file_bytes() for other in connected_holders) + byte_count <= quota
                and self._evict_until(lambda: self.measure_usage() + reserved_bytes <= self.total_bytes)
            )
        if not is_admitted:
            raise ServerBusyError(FILE_REFUSED_MESSAGE)

    def _evict_until(self, is_sufficient: Callable[[], bool], evicts_all: bool = False) -> bool:
        if is_sufficient():
            return True
        trim_allocators()
        holders = list(self.holders.values())
        idle_holders = [holder for holder in holders if holder.has_large_cache and not holder.is_computing]
        for holder in sorted(idle_holders, key=lambda holder: (holder.is_connected, holder.last_run_time)):
            if is_sufficient():
                return True
            if holder.evict_results():
                release_memory()
        if evicts_all and not is_sufficient():
            for holder in holders:
                holder.evict_results()
            release_memory()
        return is_sufficient()


def read_budget_bytes() -> int:
    """Return the budget that the environment sets. Raises LinregError if the value is invalid."""
    text = os.environ.get(BUDGET_VARIABLE, str(DEFAULT_BUDGET_MB)).strip()
    if not text.isdecimal() or int(text) < MIN_BUDGET_MB:
        raise LinregError(
            Message(
                "{variable} must be a whole number of megabytes, {minimum} or more.",
                variable=BUDGET_VARIABLE,
                minimum=MIN_BUDGET_MB,
            )
        )
    return int(text) * MB

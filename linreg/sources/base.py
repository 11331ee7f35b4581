"""The interface to a table's rows, independent of where they are stored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from linreg.core.column_kinds import ColumnKind
from linreg.core.messages import Text
from linreg.parsing.column_format import ColumnFormat
from linreg.sources.chunk import Chunk

SAMPLE_ROW_COUNT = 2000
# About 5 MB of floats: small enough for the CPU cache, and large enough that Python's overhead is low.
_VALUES_PER_BLOCK = 730_000


@dataclass(frozen=True)
class MapReduceJob[T]:
    """One pass over the rows.

    Attributes:
        task: The label in progress reports.
        columns: The table columns to read.
        map_chunk: Computes the result for one block of rows.
        merge: Combines the results of two blocks, which it receives in row order.
        values_per_row: The number of floats that `map_chunk` works on for each row. It sets the block size.
    """

    task: Text
    columns: Sequence[str]
    map_chunk: Callable[[Chunk], T]
    merge: Callable[[T, T], T]
    values_per_row: int

    def split_into_blocks(self, chunk: Chunk) -> list[Chunk]:
        """Split `chunk` into blocks that fit in the CPU cache. An empty chunk gives one empty block."""
        size = min(max(_VALUES_PER_BLOCK // self.values_per_row // 4096, 1) * 4096, 131_072)
        return [chunk[start : start + size] for start in range(0, max(len(chunk), 1), size)]


class Source(ABC):
    """A table on which map-reduce jobs can run."""

    name: str
    row_count: int
    kinds: Mapping[str, ColumnKind]
    formats: Mapping[str, ColumnFormat]

    @cached_property
    def level_cache(self) -> dict[Hashable, Any]:
        """The category levels, cached because the fit, validation and diagnostics would each need a pass."""
        return {}

    @abstractmethod
    def run_job[T](self, job: MapReduceJob[T]) -> T:
        """Run `job` over all rows, and return the merged result."""

    @abstractmethod
    def read_head(self, columns: Sequence[str]) -> Chunk:
        """Return `columns` for the first rows, up to `SAMPLE_ROW_COUNT`."""

    def sample_rows(self, columns: Sequence[str]) -> Chunk:
        """Return `columns` for a cheap sample of rows. It may affect only a fit's rounding and speed."""
        return self.read_head(columns)

    @abstractmethod
    def read_run_sample(self, columns: Sequence[str]) -> Chunk:
        """Return `columns` at the positions of `draw_run_positions`, which every kind of source shares."""

    def request_run_sample(self, columns: Sequence[str]) -> None:  # noqa: B027
        """Announce a call of `read_run_sample` for `columns`, so that the next pass can collect them."""

    @abstractmethod
    def get_unsuitable_inputs(self) -> Mapping[str, Text]:
        """Return the columns to exclude from the default inputs, each with the reason."""

    def get_cautions(self, columns: Sequence[str]) -> Sequence[Text]:  # noqa: ARG002
        """Return the warnings about how `columns` were read."""
        return []

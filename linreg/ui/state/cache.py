"""One session's loaded tables and computed results. Any entry can be recomputed from the session state."""

from collections.abc import Callable, Collection, Hashable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import cast

from linreg.core import limits
from linreg.core.capacity import run_job
from linreg.design.spec import ModelSpec
from linreg.io.table import Table
from linreg.model.fitting import FitContext
from linreg.ui.state.dataset import Dataset, DatasetKey
from linreg.ui.state.session import DataKey

DEFAULT_MAX_ENTRIES = 3
# A spinner starts a thread, which costs more than most computations on a smaller table.
_MIN_SPINNER_CELLS = 100_000
_WORKING_BYTES_PER_CELL = 16
_MIN_LARGE_WORKING_BYTES = 4 * limits.MB
# These results are small and slow to compute, so they outlast an eviction.
_RETAINED_KINDS = ("search",)
_MISSING = sentinel("_MISSING")


@dataclass
class _Partition:
    dataset: Dataset | None = None
    results_by_kind: dict[str, dict[Hashable, object]] = field(default_factory=dict)
    table_working_bytes: int = 0

    def record_size(self, value: object) -> None:
        if isinstance(value, Table):
            byte_count = _WORKING_BYTES_PER_CELL * value.frame.size
            self.table_working_bytes = max(self.table_working_bytes, byte_count)

    @property
    def working_bytes(self) -> int:
        """An estimate of the memory that a computation on this data, or on a cached fit of it, allocates."""
        column_counts = (
            len(result.least_squares.encoder.columns)
            for results in list(self.results_by_kind.values())
            for result in list(results.values())
            if isinstance(result, FitContext)
        )
        model_bytes = int(limits.MODEL_COLUMNS.estimate_memory(max(column_counts, default=0)))
        return max(self.table_working_bytes, model_bytes)

    @property
    def is_large(self) -> bool:
        dataset = self.dataset
        return dataset is not None and dataset.data.row_count * len(dataset.data.formats) > _MIN_SPINNER_CELLS


class ResultCache:
    """Results, partitioned by the data that they were computed from.

    Each computation is a job of `core.capacity`. Another thread may call `evict_results` at any time.

    Args:
        show_spinner: Returns a context manager, which is active during each computation on a large table.
    """

    def __init__(self, show_spinner: Callable[[], AbstractContextManager[object]] = nullcontext) -> None:
        self._show_spinner = show_spinner
        self._partitions: dict[DataKey, _Partition] = {}

    @property
    def working_bytes(self) -> int:
        """An estimate of the memory that a computation on the largest table or model allocates."""
        return max((partition.working_bytes for partition in list(self._partitions.values())), default=0)

    @property
    def is_large(self) -> bool:
        """Whether `evict_results` could free a significant amount of memory."""
        return self.working_bytes >= _MIN_LARGE_WORKING_BYTES

    @property
    def has_large_table(self) -> bool:
        """Whether a loaded table is large enough for its computations to be noticeable."""
        return any(partition.is_large for partition in list(self._partitions.values()))

    def get_dataset(self, data_key: DatasetKey) -> Dataset:
        """Return the table that `data_key` identifies, loading it on first use."""
        partition = self._get_partition(data_key)
        if (dataset := partition.dataset) is None:
            partition.dataset = dataset = run_job(lambda: Dataset(data_key))
            partition.record_size(dataset.table)
        return dataset

    def get_or_compute[T](
        self,
        data_key: DataKey,
        kind: str,
        key: Hashable,
        compute: Callable[[], T],
        max_entries: int = DEFAULT_MAX_ENTRIES,
    ) -> T:
        """Return a cached result, or compute and store it.

        Args:
            data_key: The data that the result depends on.
            kind: The name of the result.
            key: Every other value that the result depends on.
            compute: Computes the result. It must hold messages, not rendered text, and be safe to repeat.
            max_entries: The number of results of this kind to keep. The oldest are evicted.
        """
        partition = self._get_partition(data_key)
        results = partition.results_by_kind.setdefault(kind, {})
        if (cached_result := results.get(key, _MISSING)) is not _MISSING:
            return cast(T, cached_result)

        def compute_with_spinner() -> T:
            with self._show_spinner() if partition.is_large else nullcontext():
                return compute()

        results[key] = result = run_job(compute_with_spinner, partition.working_bytes)
        partition.record_size(result)
        for evicted_key in list(results)[:-max_entries]:
            results.pop(evicted_key, None)
        return result

    def retain_data(self, data_keys: Collection[DataKey]) -> None:
        """Evict every table that is not in `data_keys`, with its results."""
        for data_key in list(self._partitions):
            if data_key not in data_keys:
                self._partitions.pop(data_key, None)

    def retain_specs(self, specs: Collection[ModelSpec]) -> None:
        """Evict each result whose key is, or starts with, a spec that is not in `specs`."""
        for partition in list(self._partitions.values()):
            for kind, results in list(partition.results_by_kind.items()):
                for key in list(results) if kind not in _RETAINED_KINDS else ():
                    spec = key[0] if isinstance(key, tuple) and key else key
                    if isinstance(spec, ModelSpec) and spec not in specs:
                        results.pop(key, None)

    def evict_results(self) -> bool:
        """Evict the tables and their results, and return whether there were any."""
        has_evicted = False
        for partition in list(self._partitions.values()):
            has_evicted |= partition.dataset is not None
            partition.dataset = None
            for kind, results in list(partition.results_by_kind.items()):
                if results and kind not in _RETAINED_KINDS:
                    has_evicted = True
                    results.clear()
        return has_evicted

    def _get_partition(self, data_key: DataKey) -> _Partition:
        return self._partitions.setdefault(data_key, _Partition())

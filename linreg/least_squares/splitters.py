"""Assignment of rows to folds, for cross-validation and for the selection of a penalty's strength."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from linreg.core import limits
from linreg.core.arrays import IntArray
from linreg.core.messages import Message
from linreg.core.validation import validate_integer
from linreg.design.rows.counts import count_candidate_rows
from linreg.design.rows.selection import SelectedRows
from linreg.design.spec import ModelSpec
from linreg.sources.base import Source
from linreg.sources.chunk import Chunk, to_index_array

DEFAULT_FOLD_COUNT = 10
# Leave-one-out needs no random numbers. Above this size, ten folds agree with it and are faster.
MAX_LEAVE_ONE_OUT_ROWS = 20_000

_MAX_PATTERN_LENGTH = 100_003  # prime, so that its period coincides with no period in the data
_MIN_RUN_COUNT = 400


class Splitter(ABC):
    """A validation scheme: the fold of each row, and the folds from which each fold is predicted.

    To add one, subclass this and return an instance from `choose_splitter`. It is sent to Dask workers, so
    it must be picklable.

    Attributes:
        scheme: A stable code for the scheme, such as "random_folds".
        fold_count: The number of folds, including any that are not scored.
        required_columns: The table columns that `assign_folds` reads. They need not be in the model.
    """

    scheme: ClassVar[str]
    fold_count: int
    required_columns: tuple[str, ...] = ()

    @property
    @abstractmethod
    def description(self) -> Message:
        """The scheme's label, such as "10-fold cross-validation"."""

    @abstractmethod
    def assign_folds(self, chunk: Chunk) -> IntArray:
        """Return a fold, from 0 to `fold_count` − 1, for each row of `chunk`.

        A row's fold may depend only on its position and its values in `required_columns`, which can be
        missing. Every source and every model then has the same folds, however the rows are chunked.
        """

    def get_training_folds(self, fold: int) -> Sequence[int]:
        """Return the folds that predict `fold`: by default, all others. Empty if `fold` is not scored."""
        return [other for other in range(self.fold_count) if other != fold]

    def split_chunk(self, chunk: Chunk) -> Iterator[tuple[int, slice | IntArray]]:
        """Yield (fold, row indices) pairs that partition `chunk`. Override it only for speed."""
        folds = self.assign_folds(chunk)
        for fold in range(self.fold_count):
            yield fold, np.flatnonzero(folds == fold)

    def select_required_columns(self, chunk: Chunk, rows: SelectedRows) -> Chunk:
        """Return `required_columns` for the `rows` that were selected from `chunk`."""
        indices = slice(None) if rows.kept_indices is None else rows.kept_indices
        columns = {name: chunk.columns[name][indices] for name in self.required_columns}
        return Chunk(columns, rows.chunk.positions, rows.chunk.row_numbers)


class RandomSplitter(Splitter):
    """Assigns each of `row_count` rows to one of `fold_count` folds, by a permutation drawn from `seed`."""

    scheme = "random_folds"

    def __init__(self, row_count: int, fold_count: int, seed: int = 0) -> None:
        self.fold_count = fold_count
        pattern_length = min(row_count, _MAX_PATTERN_LENGTH)
        self._pattern: IntArray = np.random.default_rng(seed).permutation(pattern_length) % fold_count

    @property
    def description(self) -> Message:
        return Message("{fold_count}-fold cross-validation", fold_count=self.fold_count)

    def assign_folds(self, chunk: Chunk) -> IntArray:
        return self._pattern[to_index_array(chunk.positions) % len(self._pattern)]


class RandomRunSplitter(RandomSplitter):
    """Assigns runs of consecutive rows to random folds.

    A run is a slice, so this avoids gathering each fold's rows, which would cost more than a large fit.
    """

    def __init__(self, row_count: int, fold_count: int, seed: int = 0) -> None:
        self._run_length = -(-row_count // max(_MIN_RUN_COUNT, 4 * fold_count))
        super().__init__(-(-row_count // self._run_length), fold_count, seed)

    def assign_folds(self, chunk: Chunk) -> IntArray:
        return self._pattern[to_index_array(chunk.positions) // self._run_length]

    def split_chunk(self, chunk: Chunk) -> Iterator[tuple[int, slice]]:
        positions = chunk.positions
        if not len(positions):
            return
        runs = np.arange(positions[0] // self._run_length, positions[-1] // self._run_length + 2)
        starts = runs * self._run_length
        is_range = isinstance(positions, range)
        edges = np.maximum(starts - positions[0], 0) if is_range else np.searchsorted(positions, starts)
        for run, start, stop in zip(runs, edges, edges[1:], strict=False):
            yield int(self._pattern[run]), slice(start, stop)


def choose_splitter(
    source: Source, specs: Sequence[ModelSpec], fold_count: int | None = None, seed: int = 0
) -> Splitter | None:
    """Return the splitter for cross-validation and penalty selection, or None for leave-one-out.

    Args:
        source: The table.
        specs: The models that will share the folds. If any has a penalty, leave-one-out is not used.
        fold_count: The requested number of folds. By default it depends on the table's size.
        seed: The seed of the random assignment.
    """
    row_count = candidate_count = source.row_count
    if row_count > MAX_LEAVE_ONE_OUT_ROWS:
        candidate_count = min(count_candidate_rows(source, spec) for spec in specs)
    is_large, is_penalised = candidate_count > MAX_LEAVE_ONE_OUT_ROWS, any(spec.penalty for spec in specs)
    if fold_count is None:
        is_leave_one_out = not is_penalised and not is_large
    else:
        fold_count = validate_integer("folds", fold_count, 2)
        is_leave_one_out = not is_penalised and fold_count >= candidate_count
        if not is_leave_one_out:
            advice = Message("To leave out each row in turn, pass the number of rows.")
            limits.FOLDS.enforce(fold_count, advice)
    if is_leave_one_out or not row_count:
        return None
    # In a table sorted by a category, one run could hold every row of a level and leave none for training.
    has_categories = any(transform.is_categorical for spec in specs for transform in spec.transforms)
    # Likewise, a few runs could hold all the rows that a filter keeps.
    is_dense = is_large and 2 * candidate_count >= row_count
    splitter_class = (
        RandomRunSplitter if is_dense and not (has_categories or is_penalised) else RandomSplitter
    )
    return splitter_class(
        row_count, min(fold_count or DEFAULT_FOLD_COUNT, row_count), validate_integer("seed", seed, 0)
    )

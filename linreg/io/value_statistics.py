"""Statistics of a column's converted values, accumulated over blocks in bounded memory."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from linreg.core.arrays import BoolArray, FloatArray, IntArray
from linreg.io.missing_codes import CodeCandidate, ExtremeValues, find_code_candidates
from linreg.io.notes.note import RowCounter
from linreg.io.suitability import ColumnSummary, are_levels_numbered
from linreg.parsing.cells import Cells, TextArray, to_text_array
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.levels import MAX_SPELLINGS, LevelMapping, convert_free_text

_MAX_UNREADABLE_TEXTS = 20


@dataclass
class ValueStatistics:
    """The range, spellings and unreadable cells of one column, which is converted with `format`."""

    format: ColumnFormat
    is_id_candidate: bool  # `is_integer`, `is_increasing` and `integers` are tracked only if this is true
    filled_count: int = 0
    lower_extremum: ExtremeValues = field(default_factory=lambda: ExtremeValues(1))
    upper_extremum: ExtremeValues = field(default_factory=lambda: ExtremeValues(-1))
    is_integer: bool = True
    is_increasing: bool = True
    integers: set[float] = field(default_factory=set)  # the first distinct ones
    spellings: Counter[str] | None = field(default_factory=Counter)  # None beyond MAX_SPELLINGS
    used_markers: set[str] = field(default_factory=set)  # those of the user's markers that occur
    unreadable_rows: RowCounter = field(default_factory=RowCounter)
    unreadable_texts: list[str] = field(default_factory=list)

    @property
    def minimum(self) -> float:
        """The smallest value, or infinity if there is none."""
        return self.lower_extremum.value

    @property
    def maximum(self) -> float:
        """The largest value, or negative infinity if there is none."""
        return -self.upper_extremum.value

    def add_values(self, values: Any, cells: Cells) -> None:
        """Accumulate one block of `values`, which were converted from `cells`."""
        if self.format.kind == "text":
            self._add_texts(values)
        elif self.format.kind == "date":
            self._add_numbers(values[~np.isnat(values)].astype(np.int64).astype(float))
        else:
            self._add_numbers(values, cells.finite_range if values is cells.numbers else None)

    def add_unreadable_cells(self, cells: Cells, is_unreadable: BoolArray, row_numbers: IntArray) -> None:
        """Record the `row_numbers`, and the first texts, of the `cells` that `is_unreadable` selects."""
        indices = np.flatnonzero(is_unreadable)
        self.unreadable_rows.add_rows(row_numbers[indices].tolist())
        capacity = _MAX_UNREADABLE_TEXTS - len(self.unreadable_texts)
        self.unreadable_texts += [cells.get_text(index) for index in indices[:capacity].tolist()]

    def find_missing_codes(self) -> list[CodeCandidate]:
        """Return the extreme values that may be missing-value codes."""
        if self.format.kind != "number" or self.format.time_unit:
            return []
        return find_code_candidates(self.lower_extremum, self.upper_extremum, self.filled_count)

    def summarise_column(self, row_count: int, levels: LevelMapping | None) -> ColumnSummary:
        """Return the summary of a column of `row_count` rows. `levels` is None unless it is categorical."""
        if levels:
            level_count = len(levels.dtype.categories)
            return ColumnSummary(
                row_count=row_count,
                filled_count=levels.filled_count,
                is_constant=level_count == 1,
                level_count=level_count,
                has_numbered_levels=self.is_id_candidate and are_levels_numbered(levels.dtype.categories),
            )
        if self.format.kind == "text":
            return ColumnSummary(
                row_count=row_count,
                filled_count=self.filled_count
                if self.spellings is None
                else self._count_spelled_cells(self.spellings),
                is_constant=False,
                level_count=MAX_SPELLINGS,
            )
        is_integer = self.is_id_candidate and self.is_integer and self.format.kind == "number"
        return ColumnSummary(
            row_count=row_count,
            filled_count=self.filled_count,
            is_constant=self.minimum == self.maximum,
            is_integer=is_integer,
            is_increasing=self.is_increasing,
            minimum=self.minimum,
            maximum=self.maximum,
            distinct_count=min(len(self.integers), MAX_SPELLINGS),
        )

    def _add_numbers(self, values: FloatArray, finite_range: tuple[float, float] | None = None) -> None:
        """`finite_range` is the minimum and maximum of `values`, if they are known to be all finite."""
        values = values if finite_range else values[~np.isnan(values)]
        if not len(values):
            return
        minimum, maximum = finite_range or (float(values.min()), float(values.max()))
        if self.is_id_candidate and self.is_integer:
            self.is_integer = bool((values == np.floor(values)).all())
            self.is_increasing &= bool(values[0] > self.maximum and (values[1:] > values[:-1]).all())
            # The first part usually fills the set, which saves hashing the others.
            for part in np.array_split(values, [2 * MAX_SPELLINGS]):
                if len(self.integers) < MAX_SPELLINGS:
                    self.integers.update(pd.unique(part)[:MAX_SPELLINGS].tolist())
        self.filled_count += len(values)
        self.lower_extremum.add_block(minimum, values)
        self.upper_extremum.add_block(-maximum, values)

    def _add_texts(self, texts: TextArray) -> None:
        """`filled_count` is kept only beyond MAX_SPELLINGS, since the levels give it until then."""
        if self.spellings is None:
            self.filled_count += int(self._find_filled(texts).sum())
            return
        # Testing the first texts avoids counting every distinct text of the block.
        if len(texts) <= 2 * MAX_SPELLINGS or len(texts[: 2 * MAX_SPELLINGS].unique()) <= MAX_SPELLINGS:
            distinct_texts, counts = texts.value_counts().flatten()
            if len(distinct_texts) <= MAX_SPELLINGS:
                self.spellings.update(dict(zip(distinct_texts.to_pylist(), counts.to_pylist(), strict=True)))
                if len(self.spellings) <= MAX_SPELLINGS:
                    return
                texts = texts[:0]
        self.filled_count = self._count_spelled_cells(self.spellings)
        self.spellings = None
        self._add_texts(texts)

    def _count_spelled_cells(self, spellings: Counter[str]) -> int:
        return sum(compress(spellings.values(), self._find_filled(to_text_array(list(spellings)))))

    def _find_filled(self, texts: TextArray) -> BoolArray:
        return ~np.asarray(convert_free_text(to_text_array(texts), self.format, verbatim=False).isna())

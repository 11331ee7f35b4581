"""Summary statistics for each column of a DataFrame."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg.core.column_kinds import ColumnKind

_MAX_LISTED_LEVELS = 4


@dataclass(frozen=True)
class NumberSummary:
    """Statistics of a numeric column. They are NaN if it has too few values."""

    name: str
    missing_count: int
    mean: float
    sd: float
    minimum: float
    maximum: float


@dataclass(frozen=True)
class DateSummary:
    """The range of a date column."""

    name: str
    missing_count: int
    minimum: pd.Timestamp
    maximum: pd.Timestamp


@dataclass(frozen=True)
class TextSummary:
    """The levels that occur in a text column."""

    name: str
    missing_count: int
    level_count: int
    most_frequent_levels: tuple[str, ...]


type ColumnSummary = NumberSummary | DateSummary | TextSummary


def compute_column_summaries(frame: pd.DataFrame, kinds: Mapping[str, ColumnKind]) -> list[ColumnSummary]:
    """Summarise each column of `frame` that `kinds` names, in the order of `kinds`."""
    return [_summarise_column(name, frame[name], kind) for name, kind in kinds.items()]


def _summarise_column(name: str, column: pd.Series[Any], kind: ColumnKind) -> ColumnSummary:
    missing_count = len(column) - int(column.count())
    if kind == "text":
        counts = column.value_counts()
        levels = counts.index[counts > 0]  # a categorical column may have unused categories
        return TextSummary(name, missing_count, len(levels), tuple(map(str, levels[:_MAX_LISTED_LEVELS])))
    if kind == "date":
        return DateSummary(name, missing_count, column.min(), column.max())
    values = column.astype(float)
    with np.errstate(all="ignore"):
        return NumberSummary(name, missing_count, values.mean(), values.std(), values.min(), values.max())

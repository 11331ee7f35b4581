"""Row filters. A model is fitted on, and scored on, only the rows that pass all of its filters."""

import datetime
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from linreg.core.arrays import BoolArray, FloatArray
from linreg.core.column_kinds import ColumnKind
from linreg.core.errors import LinregError
from linreg.core.formatting import format_list, format_number
from linreg.core.messages import Message
from linreg.design.levels import find_boolean_level
from linreg.sources.chunk import EPOCH, Chunk, format_level

type RowFilter = LevelFilter | RangeFilter
# A number, or a date in ISO format.
type Bound = float | str | None

_DATE_LENGTH = len("2026-04-03")


@dataclass(frozen=True, init=False)
class LevelFilter:
    """Keeps the rows in which `column` is one of `levels`."""

    column: str
    levels: tuple[str, ...]

    def __init__(self, column: str, levels: object) -> None:
        is_collection = isinstance(levels, Iterable) and not isinstance(levels, str)
        labels = list(map(format_level, levels if is_collection else [levels]))  # type: ignore[call-overload]
        if not labels:
            raise LinregError(Message("The filter on {column} needs at least one level.", column=column))
        object.__setattr__(self, "column", str(column))
        object.__setattr__(
            self, "levels", tuple(sorted(labels) if isinstance(levels, set) else dict.fromkeys(labels))
        )

    @property
    def description(self) -> Message:
        """The condition that a row must meet."""
        return Message(
            "{column} is {levels}", column=self.column, levels=format_list(self.levels, style="or")
        )

    def resolve_column(self, name: str, kind: ColumnKind) -> LevelFilter:
        """Return the filter for the table's column `name`. Raise LinregError if `kind` does not suit it."""
        if kind == "date":
            raise LinregError(Message("{column} holds dates: filter it by a range.", column=name))
        return LevelFilter(name, self.levels)

    def compute_mask(self, chunk: Chunk) -> BoolArray:
        """Return whether each row of `chunk` passes. A missing value does not."""
        category, levels = chunk.get_codes(self.column), set(self.levels)
        is_kept = [
            label in levels or find_boolean_level(label, self.levels) >= 0 for label in category.labels
        ]
        return np.array([*is_kept, False])[category.codes]


@dataclass(frozen=True, init=False)
class RangeFilter:
    """Keeps the rows in which the number or date `column` is from `low` to `high`, inclusive.

    Either bound may be None. A date is a `datetime.date`, a timestamp, or text such as "2026-04-03".
    If `high` is a date with no time, its whole day is kept.
    """

    column: str
    low: Bound
    high: Bound

    def __init__(self, column: str, low: object = None, high: object = None) -> None:
        object.__setattr__(self, "column", str(column))
        object.__setattr__(self, "low", _normalise_bound("low", low))
        object.__setattr__(self, "high", _normalise_bound("high", high))
        if self.low is None and self.high is None:
            raise LinregError(Message("The filter on {column} needs low, high or both.", column=column))

    @property
    def description(self) -> Message:
        """The condition that a row must meet."""
        params = {"column": self.column, "low": _format_bound(self.low), "high": _format_bound(self.high)}
        if self.low is not None and self.high is not None:
            return Message("{column} is from {low} to {high}", **params)
        if isinstance(self.low, str):
            return Message("{column} is {low} or later", **params)
        if isinstance(self.high, str):
            return Message("{column} is {high} or earlier", **params)
        if self.high is None:
            return Message("{column} is at least {low}", **params)
        return Message("{column} is at most {high}", **params)

    @property
    def has_date_bounds(self) -> bool:
        return isinstance(self.low, str) or isinstance(self.high, str)

    @property
    def has_whole_last_day(self) -> bool:
        return isinstance(self.high, str) and len(self.high) == _DATE_LENGTH

    @property
    def limits(self) -> tuple[float, float]:
        """The inclusive bounds as numbers, infinite where absent. Dates are days since 1970."""
        low, high = _to_number(self.low, -math.inf), _to_number(self.high, math.inf)
        return low, math.nextafter(high + 1, -math.inf) if self.has_whole_last_day else high

    def resolve_column(self, name: str, kind: ColumnKind) -> RangeFilter:
        """Return the filter for the table's column `name`. Raise LinregError if `kind` does not suit it."""
        bound_types = {type(bound) for bound in (self.low, self.high) if bound is not None}
        if kind == "text":
            raise LinregError(Message("{column} holds text: filter it by its levels.", column=name))
        if kind == "date" and float in bound_types:
            raise LinregError(
                Message("{column} holds dates, so low and high must be dates like 2026-04-03.", column=name)
            )
        if kind != "date" and str in bound_types:
            raise LinregError(
                Message("{column} holds numbers, so low and high must be numbers.", column=name)
            )
        if self.limits[0] > self.limits[1]:
            raise LinregError(
                Message(
                    "In the filter on {column}, low ({low}) is above high ({high}).",
                    column=name,
                    low=_format_bound(self.low),
                    high=_format_bound(self.high),
                )
            )
        return RangeFilter(name, self.low, self.high)

    def compute_mask(self, chunk: Chunk) -> BoolArray:
        """Return whether each row of `chunk` passes. A missing value does not."""
        return self.contains(chunk.get_floats(self.column))

    def contains(self, values: FloatArray) -> BoolArray:
        """Return whether each of `values` is within the bounds."""
        low, high = self.limits
        return (low <= values) & (values <= high)


def compute_filter_mask(filters: Sequence[RowFilter], chunk: Chunk) -> BoolArray:
    """Return whether each row of `chunk` passes all `filters`."""
    is_kept = np.ones(len(chunk), dtype=bool)
    for row_filter in filters:
        is_kept &= row_filter.compute_mask(chunk)
    return is_kept


def _normalise_bound(name: str, value: object) -> Bound:
    if value is None or value == (-math.inf if name == "low" else math.inf):
        return None
    with suppress(ValueError, OverflowError):
        if isinstance(value, Real) and math.isfinite(value):
            return float(value)
        if isinstance(value, str | datetime.date | np.datetime64):
            return _format_iso_date(value)
    raise LinregError(
        Message(
            "{name} must be a number or a date like 2026-04-03, got {value}.", name=name, value=repr(value)
        )
    )


def _format_iso_date(value: str | datetime.date | np.datetime64) -> str:
    """Text must be in ISO format, since 03/04/2026 is ambiguous."""
    timestamp = pd.Timestamp(datetime.datetime.fromisoformat(value) if isinstance(value, str) else value)
    if pd.isna(timestamp):
        raise ValueError(value)
    timestamp = timestamp.tz_localize(None)  # columns hold local clock times too
    has_time = len(value) > _DATE_LENGTH if isinstance(value, str) else timestamp != timestamp.normalize()
    return timestamp.isoformat(" ") if has_time else timestamp.date().isoformat()


def _to_number(bound: Bound, default: float) -> float:
    if isinstance(bound, str):
        return (pd.Timestamp(bound) - EPOCH) / pd.Timedelta(days=1)
    return default if bound is None else bound


def _format_bound(bound: Bound) -> str:
    if bound is None or isinstance(bound, str):
        return bound or ""
    return f"{bound:.0f}" if bound.is_integer() and abs(bound) < 10_000 else format_number(bound, 10)

"""The format in which the cells of one column are parsed."""

from dataclasses import dataclass
from typing import Literal

DEFAULT_LAST_YEAR = 2039

type FormatKind = Literal["number", "boolean", "date", "text"]
type DecimalMark = Literal[".", ","]
type TimeUnit = Literal["hours", "minutes"]
type CensoredValue = Literal["missing", "limit", "half"]
# With "debits", 50 DR is negative. With "credits", 50 CR is. "date_names" are quarters and translated months.
type Notation = Literal["multipliers", "debits", "credits", "flags", "limits", "date_names", "swapped_dates"]


@dataclass(frozen=True)
class ColumnFormat:
    """How to parse one column. Saved models store it: give a new field a default, and redefine none."""

    kind: FormatKind = "number"
    decimal: DecimalMark = "."
    day_first: bool | None = None  # None if no date depended on the order of day and month
    missing: tuple[str, ...] = ()  # missing-value markers and codes, in addition to the standard ones
    unit: str = ""  # removed from the numbers, such as "kg" or "$"
    keep_spellings: bool = False  # if True, AA, Aa and aa are three levels
    date_pattern: str = ""  # a strptime pattern that takes precedence over the inferred ones
    last_year: int = DEFAULT_LAST_YEAR  # the latest year that a two-digit year can mean
    notations: tuple[Notation, ...] = ()
    time_unit: TimeUnit | None = None  # set if the numbers are durations or times of day
    censored: CensoredValue = "missing"  # the value of a cell such as <30, with the notation "limits"
    is_utc: bool = False  # times with a zone are converted to UTC, and do not keep their local clock
    is_english_only: bool = False  # quarters, and month names in other languages, are unreadable

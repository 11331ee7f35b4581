"""The notation that a single text could be in, for decisions that come before a column's format is known."""

from functools import lru_cache
from typing import Literal

lazy from linreg.parsing.notations.date_names import is_named_date_shape
lazy from linreg.parsing.notations.durations import is_duration_shape
lazy from linreg.parsing.notations.marks import remove_marks

_MAX_NOTATION_LENGTH = 60


@lru_cache(maxsize=4096)
def classify_notation(text: str) -> Literal["date", "duration", "marks"] | None:
    """Return the notation of a `text` such as `1 mars 2024`, `1h 30m` or `16 (p)`, or None."""
    if len(text) > _MAX_NOTATION_LENGTH:
        return None
    if is_named_date_shape(text):
        return "date"
    if remove_marks(text):
        return "marks"
    return "duration" if is_duration_shape(text) else None

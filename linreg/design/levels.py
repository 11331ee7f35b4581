"""The levels of a category, and the matching of labels to them."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.errors import LinregError
from linreg.core.formatting import format_list
from linreg.core.messages import Message
from linreg.core.names import match_names, normalise_name
from linreg.parsing.tokens import BOOLEANS
from linreg.sources.chunk import CategoryCodes

# These levels name coefficients and are saved with the model, so they are not translated.
MISSING_LEVEL = "Missing"
OTHER_LEVEL = "Other"
# Levels that `read` keeps, but that `pandas.read_csv` turns into missing values.
NULL_LEVELS = ("NA", "None")

_TRUTH_VALUES = BOOLEANS | {"1": 1.0, "1.0": 1.0, "0": 0.0, "0.0": 0.0}


class Levels(tuple[str, ...]):
    """The levels of a category input, with the baseline first.

    Attributes:
        unseen_index: The level that serves an unknown label, or -1 if such a case has no prediction.
        missing_index: The same, for a missing value.
    """

    unseen_index = -1
    missing_index = -1

    def recode(self, category: CategoryCodes) -> IntArray:
        """Return the level index of each row of `category`, or -1."""
        indices = {level: index for index, level in enumerate(self)}
        known = (
            indices[label] if label in indices else find_boolean_level(label, self)
            for label in category.labels
        )
        recoded = [self.unseen_index if index < 0 else index for index in known]
        return np.array([*recoded, self.missing_index], dtype=np.int16)[category.codes]

    def to_numbers(self, codes: IntArray) -> FloatArray:
        """Return the number that each of `codes` stands for, or NaN."""
        return np.array([*map(_parse_level, self), math.nan])[codes]


def build_levels(labels: Sequence[str], common_level: str | None, is_pooled: bool, is_filled: bool) -> Levels:
    """Return `labels` as levels.

    Args:
        labels: The levels, in order.
        common_level: The most frequent level, which substitutes where no other level applies.
        is_pooled: Whether an unknown label gets a substitute.
        is_filled: Whether a missing value gets one.
    """
    levels = Levels(labels)

    def find_first(*candidates: str | None) -> int:
        return next((levels.index(label) for label in candidates if label in levels), -1)

    if is_pooled:
        levels.unseen_index = find_first(OTHER_LEVEL, common_level)
    if is_filled:
        pooled_level = OTHER_LEVEL if is_pooled else None
        levels.missing_index = find_first(MISSING_LEVEL, pooled_level, *NULL_LEVELS, common_level)
    return levels


def sort_levels(labels: Iterable[str]) -> list[str]:
    """Sort `labels` numerically if all are numbers, and otherwise by code point."""
    ordered = sorted(labels)
    try:
        return sorted(ordered, key=float)
    except ValueError:
        return ordered


def match_level(column: str, label: str, levels: Sequence[str]) -> str:
    """Return the spelling of `label` among the `levels` of `column`, or raise LinregError."""
    if matches := match_names([label], levels):
        return levels[matches[label][0]]
    if (index := find_boolean_level(label, levels)) >= 0:
        return levels[index]
    raise LinregError(
        Message(
            "{column} has no level {level} in the rows used. Its levels are {levels}.",
            column=column,
            level=label,
            levels=format_list(levels),
        )
    )


def find_boolean_level(label: str, levels: Sequence[str]) -> int:
    """Return the index in boolean `levels` of the truth value of `label`, or -1.

    A file labels a true value "1", and a DataFrame labels it "True".
    """
    if len(levels) > 4:
        return -1
    indices = [index for index, level in enumerate(levels) if level not in {MISSING_LEVEL, OTHER_LEVEL}]
    truth_values = [_TRUTH_VALUES.get(normalise_name(levels[index])) for index in indices]
    requested = _TRUTH_VALUES.get(normalise_name(label))
    if len(indices) > 2 or None in truth_values or truth_values.count(requested) != 1:
        return -1
    return indices[truth_values.index(requested)]


def _parse_level(level: str) -> float:
    try:
        return float(level)
    except ValueError:
        return _TRUTH_VALUES.get(normalise_name(level), math.nan)

"""A table for publication, independent of the file format that it is written in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from linreg.core.formatting import MISSING_VALUE_TEXT
from linreg.core.messages import Text

_MAX_DECIMALS = 8
_MAX_FIXED_MAGNITUDE = 1e15
SCIENTIFIC_DECIMALS = 3
MIN_P_VALUE = 0.001


@dataclass(frozen=True)
class NumberCell:
    """A number, which a spreadsheet stores with all of its digits.

    Attributes:
        value: A finite number.
        decimals: The decimals to display, or None for scientific notation.
        brackets: An opening and a closing bracket, or an empty string.
        stars: The marks that follow it.
        is_p_value: Whether a value below `MIN_P_VALUE` is displayed as that bound.
    """

    value: float
    decimals: int | None
    brackets: str = ""
    stars: str = ""
    is_p_value: bool = False

    @property
    def digits(self) -> str:
        """The formatted `value` alone."""
        if self.is_p_value and self.value < MIN_P_VALUE:
            return f"< {MIN_P_VALUE}"
        if self.decimals is None:
            return f"{self.value:.{SCIENTIFIC_DECIMALS}e}"
        return f"{self.value:z,.{self.decimals}f}"

    def __str__(self) -> str:
        return f"{self.brackets[:1]}{self.digits}{self.brackets[1:]}{self.stars}"


type Cell = NumberCell | Text
type Row = Sequence[Cell]


@dataclass(frozen=True)
class DocumentTable:
    """A table with a `title`, `headings`, `row_groups` that are separated by rules, and `notes` below it."""

    title: Text
    headings: Sequence[Text]
    row_groups: Sequence[Sequence[Row]]
    notes: Sequence[Text]

    @property
    def row_count(self) -> int:
        """The number of rows below the headings."""
        return sum(map(len, self.row_groups))


def count_decimals(value: float, digits: int) -> int:
    """Return the decimals that show `digits` significant digits of `value`, or 0 if it is 0 or not finite."""
    if not 0 < abs(value) < math.inf:
        return 0
    return max(digits - 1 - math.floor(math.log10(abs(value))), 0)


def create_number_cell(value: float, decimals: int, brackets: str = "", stars: str = "") -> Cell:
    """Return the cell of `value` with `decimals`, inside the pair of `brackets` and followed by `stars`."""
    if not math.isfinite(value):
        return MISSING_VALUE_TEXT
    is_fixed = decimals <= _MAX_DECIMALS and abs(value) < _MAX_FIXED_MAGNITUDE
    return NumberCell(float(value), decimals if is_fixed else None, brackets, stars)

"""Weights that are computed from a column."""

from dataclasses import dataclass

from linreg.core.validation import validate_number
from linreg.design.terms import require_column_name

MAX_RECIPROCAL_POWER = 10


@dataclass(frozen=True)
class Reciprocal:
    """Weights of 1 / `column` ** `power`."""

    column: str
    power: float


def reciprocal(column: str, power: float = 1) -> Reciprocal:
    """Weight each row by 1/x or 1/x², for a spread that grows with x. Pass the result as `weights`.

    Args:
        column: The name of a column whose values are all above zero. It may be an input or the target.
        power: The power of x, above 0 and below 10.
    """
    power = validate_number("power", power, above=0, below=MAX_RECIPROCAL_POWER)
    return Reciprocal(require_column_name(column, "reciprocal"), power)

"""Whether the marks in a column are a notation, and not units or parts of labels."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise

from linreg.core.names import normalise_name
from linreg.parsing.column_format import Notation
from linreg.parsing.format_statistics import FormatStatistics
from linreg.parsing.notations.codes import split_name_words
from linreg.parsing.tokens import CURRENCY_PATTERN, classify_text
lazy from linreg.parsing.notations.marks import MarkedNumber, MarkKind, get_exponent, is_credit, remove_marks

# These also mean metres, litres and tonnes, or label a flat or a size.
_AMBIGUOUS_MULTIPLIERS = frozenset(["m", "mm", "l", "L", "t", "T", "b", "B", "cr", "CR", "Cr"])
# Elsewhere mil is a million and mi a mile, so these count only beside another Spanish or Portuguese one.
_IBERIAN_ABBREVIATIONS = frozenset(["mil", "mi", "bi"])
_IBERIAN_MULTIPLIERS = _IBERIAN_ABBREVIATIONS | {
    "millón",
    "millones",
    "milhão",
    "milhões",
    "bilhão",
    "bilhões",
}
SIGN_LETTERS = frozenset("shdc")
_TEMPERATURE_NAME = re.compile(r"temp|kelvin|^t$")


def infer_mark_notations(statistics: FormatStatistics, name: str, is_number: bool) -> tuple[Notation, ...]:
    """Return the notations that the marks in `statistics` prove for the column `name`.

    With `is_number`, the user has declared the column to be numeric, so less evidence is needed.
    """
    if not statistics.marked_shapes:
        return ()
    notations: list[Notation] = []
    if _has_multipliers(statistics, name, is_number):
        notations.append("multipliers")
    signs = _count_marked(statistics, "sign")
    sign_marks = {number.marks["sign"].casefold() for number in signs}
    # Cr is also crore. A lone letter is a unit, 12C is a seat, and a mark that every cell has is no sign.
    is_crore = "multipliers" in notations and sign_marks == {"cr"}
    is_letter_pair = sign_marks == {"s", "h"} or (sign_marks == {"d", "c"} and statistics.has_long_numbers)
    if is_letter_pair or (sign_marks and not sign_marks & SIGN_LETTERS and not is_crore):
        if len(set(map(is_credit, sign_marks))) > 1:
            notations.append("debits")
        elif signs.total() < statistics.filled_count:
            notations.append("credits" if all(map(is_credit, sign_marks)) else "debits")
    if not (notations and _has_only_letter_flags(statistics)) and _has_flags(statistics, is_number):
        notations.append("flags")
    limits = _count_marked(statistics, "limits")
    # `>3` above 1, 2 and 3 is a level, as `<30` is beside other bands.
    is_measurement = statistics.has_long_numbers or any(len(number.token.digits) > 1 for number in limits)
    if limits and (is_number or (is_measurement and 4 * statistics.number_counts.total() >= limits.total())):
        notations.append("limits")
    return tuple(notations)


def _count_marked(statistics: FormatStatistics, kind: MarkKind) -> Counter[MarkedNumber]:
    counts: Counter[MarkedNumber] = Counter()
    for shape, count in statistics.marked_shapes.items():
        if number := remove_marks(shape, (kind,)):
            counts[number] += count
    return counts


def _has_multipliers(statistics: FormatStatistics, name: str, is_number: bool) -> bool:
    numbers = _count_marked(statistics, "multipliers")
    marks = {number.marks["multipliers"] for number in numbers}
    exponents = set(map(get_exponent, marks))
    has_currency = any(CURRENCY_PATTERN.fullmatch(number.token.unit) for number in numbers)
    is_known_pair = marks in ({"L", "Cr"}, {"L", "cr"}, {"m", "b"}, {"m", "B"})
    is_clear = has_currency or bool(marks - _AMBIGUOUS_MULTIPLIERS) or is_known_pair
    if not is_clear or (marks == {"K"} and _TEMPERATURE_NAME.search(normalise_name(name))):
        return False
    words = {mark.casefold() for mark in marks}
    if words & _IBERIAN_ABBREVIATIONS and not (len(words) > 1 and words <= _IBERIAN_MULTIPLIERS):
        return False
    # 3M beside 1Y is three months, and 4K beside 720p is a resolution.
    other_units = {unit for _, unit in statistics.remove_marks(("multipliers", "sign")).number_counts}
    other_units -= {"", *(number.token.unit for number in numbers)}
    if not all(map(CURRENCY_PATTERN.fullmatch, other_units)):
        return False
    if len(exponents) > 1:
        return is_number or has_currency or not _are_labels(numbers)
    # One multiplier in every cell, or in the name, is the column's unit.
    is_in_name = words <= set(split_name_words(name).split()[1:])
    if is_in_name or numbers.total() >= statistics.number_counts.total():
        return False
    # 950 continues below 1.2K, but 14 beside 12K may only lack its suffix.
    digit_count = statistics.max_unmarked_digits
    if exponents == {3} and digit_count == min(number.digit_count for number in numbers) >= 3:
        return False  # 295 beside 300 K
    return is_number or not digit_count or digit_count >= min(*exponents, 5)


def _are_labels(numbers: Collection[MarkedNumber]) -> bool:
    """Return whether `numbers` are integers with a letter and a gap in magnitude, like seats 14K and 3B."""
    if not all(
        number.token.digits.isdigit() and re.fullmatch("[A-Za-z]", number.marks["multipliers"])
        for number in numbers
    ):
        return False
    magnitudes = sorted({number.digit_count + number.exponent for number in numbers})
    return any(upper - lower >= 3 for lower, upper in pairwise(magnitudes))


def _has_only_letter_flags(statistics: FormatStatistics) -> bool:
    """The letters of `50 dr` and `2 b` are signs or multipliers, if the column has those."""
    return all(
        remove_marks(shape, ("sign", "multipliers"))
        for shape in statistics.marked_shapes
        if remove_marks(shape, ("flags",))
    )


def _has_flags(statistics: FormatStatistics, is_number: bool) -> bool:
    """A mark in every cell is a unit or a rating, as in 3*. Beside £1.20, 85p is in pence."""
    shapes = {
        shape: number for shape in statistics.marked_shapes if (number := remove_marks(shape, ("flags",)))
    }
    flagged_count = sum(statistics.marked_shapes[shape] for shape in shapes)
    if not shapes or flagged_count == statistics.filled_count:
        return False
    flags = {number.marks["flags"] for number in shapes.values()}
    flagged_units = {classify_text(shape).unit for shape in shapes}
    other_units = {unit for _, unit in statistics.number_counts} - flagged_units - {""}
    if not other_units <= {number.token.unit for number in shapes.values()} and any(map(str.isalpha, flags)):
        return False
    is_unit = len(flags) == 1 and min(flags).isalpha() and 2 * flagged_count >= statistics.filled_count
    is_measurement = statistics.has_long_numbers or statistics.max_unmarked_digits > 1
    return not is_unit and (is_number or is_measurement)

"""When new cells overrule their training format. One typo must not change how the other cells are parsed."""

from linreg.parsing.column_format import DecimalMark
from linreg.parsing.format_statistics import FormatStatistics

# This many contradicting cells are a convention, and not typos.
_MIN_CONVENTION_CELLS = 3
# The minimum where the file's separator supports the other format, and few cells are ambiguous.
_MIN_SUPPORTED_CELLS = 2
# The minimum for a convention whose decimal mark the file's separator does not support.
_MIN_CONVENTION_CELLS_UNSUPPORTED = 10
# The maximum number of ambiguous cells for each contradicting one. With three decimals and no trailing
# zeros, one number in ten is unambiguous: 1,25 beside 1,375.
_MAX_AMBIGUOUS_RATIO = 20
_SEPARATOR_BY_DECIMAL_MARK = frozendict({".": ",", ",": ";"})


def get_other_decimal(decimal: DecimalMark) -> DecimalMark:
    """Return the decimal mark that is not `decimal`."""
    return "," if decimal == "." else "."


def count_contradicting_numbers(statistics: FormatStatistics, training_decimal: DecimalMark) -> int:
    """Count the cells in `statistics` that prove the other mark, less those that prove `training_decimal`."""
    stored_point_count = max(statistics.stored_number_count, 1) if statistics.has_proven_decimal_point else 0
    point_count = statistics.count_number_styles(".") + stored_point_count
    excess_comma_count = statistics.count_number_styles(",") - point_count
    return max(excess_comma_count if training_decimal == "." else -excess_comma_count, 0)


def is_decimal_overruled(
    statistics: FormatStatistics, training_decimal: DecimalMark, separator: str | None
) -> bool:
    """Return whether the cells in `statistics` overrule `training_decimal` in a file with `separator`.

    `1650,5` alone overrules a point, because no other cell changes. `12,00` beside `10,000` and `9,000`
    does not. Fewer cells suffice if `separator` is the usual one for the other decimal mark.
    """
    contradicting_count = count_contradicting_numbers(statistics, training_decimal)
    ambiguous_count = statistics.count_number_styles("1,234", "1.234")
    if not contradicting_count or not ambiguous_count:
        return bool(contradicting_count)
    if separator == _SEPARATOR_BY_DECIMAL_MARK[get_other_decimal(training_decimal)]:
        return contradicting_count >= max(ambiguous_count, _MIN_SUPPORTED_CELLS) or _is_convention(
            contradicting_count, ambiguous_count, _MIN_CONVENTION_CELLS
        )
    return contradicting_count >= max(ambiguous_count, _MIN_CONVENTION_CELLS) or _is_convention(
        contradicting_count, ambiguous_count, _MIN_CONVENTION_CELLS_UNSUPPORTED
    )


def is_date_order_overruled(
    statistics: FormatStatistics, training_day_first: bool, separator: str | None
) -> bool:
    """Return whether the dates in `statistics` overrule the order `training_day_first`.

    A tie of several cells overrules it only in a delimited file, which has a `separator`: its receipt
    reports the change, whereas cells typed into the app have no receipt.
    """
    valid_count, swapped_valid_count = statistics.day_first_count, statistics.month_first_count
    if not training_day_first:
        valid_count, swapped_valid_count = swapped_valid_count, valid_count
    contradicting_count = swapped_valid_count - valid_count
    is_majority = contradicting_count > valid_count or (
        contradicting_count == valid_count >= _MIN_SUPPORTED_CELLS and separator is not None
    )
    return is_majority or _is_convention(contradicting_count, valid_count, _MIN_CONVENTION_CELLS)


def _is_convention(contradicting_count: int, ambiguous_count: int, min_cell_count: int) -> bool:
    return (
        contradicting_count >= min_cell_count
        and contradicting_count * _MAX_AMBIGUOUS_RATIO >= ambiguous_count
    )

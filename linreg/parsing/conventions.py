"""Inference of the regional conventions of a column: its decimal mark and its date order."""

from dataclasses import dataclass
from enum import Enum, auto

from linreg.parsing.column_format import ColumnFormat, DecimalMark
from linreg.parsing.dates import MONTH_COUNT
from linreg.parsing.format_statistics import FormatStatistics
from linreg.parsing.options import ColumnOptions
from linreg.parsing.tokens import CURRENCY_PATTERN
from linreg.parsing.training_format import (
    count_contradicting_numbers,
    get_other_decimal,
    is_date_order_overruled,
    is_decimal_overruled,
)


class DecisionBasis(Enum):
    """What determined a decimal mark or a date order."""

    COLUMN = auto()  # the column's cells, its training format or an override; or no cell is ambiguous
    FILE = auto()  # the other columns of the file
    GUESS = auto()  # nothing conclusive, so the user is offered both interpretations


@dataclass(frozen=True)
class FileConventions:
    """The conventions of a whole file, which resolve its ambiguous columns."""

    decimal: DecimalMark | None  # the mark that some column proves and none contradicts
    day_first: bool | None  # the order that some column proves and none contradicts
    is_continental: bool  # the separator is a semicolon, or some column proves a decimal comma
    is_from_spreadsheet: bool  # a workbook or pasted cells, which may display thousands separators
    has_thousands_points: bool  # suggested by a column that has both 1.200 and 950
    separator: str | None  # None unless the file is delimited text


def find_decimal_convention(
    statistics: FormatStatistics, training_format: ColumnFormat | None, separator: str | None
) -> DecimalMark | None:
    """Return the decimal mark that a column's `statistics` prove for its file, which has `separator`.

    Cells that contradict `training_format`, but are too few to overrule it, are typos and prove nothing.
    """
    if training_format and count_contradicting_numbers(statistics, training_format.decimal):
        is_overruled = is_decimal_overruled(statistics, training_format.decimal, separator)
        return get_other_decimal(training_format.decimal) if is_overruled else None
    return _find_proven_decimal(statistics)


def find_proven_date_order(statistics: FormatStatistics) -> bool | None:
    """Return whether more dates in `statistics` are valid day first than month first, or None for a tie."""
    if statistics.day_first_count == statistics.month_first_count:
        return None
    return statistics.day_first_count > statistics.month_first_count


def has_swapped_dates(statistics: FormatStatistics) -> bool:
    """Return whether `statistics` show dates that a spreadsheet half converted.

    One that expects the other order converts 05/04 wrongly, and leaves 25/04 as text.
    """
    iso_count, days = statistics.iso_date_count, statistics.iso_days
    both_orders_count, valid_count = sorted([statistics.day_first_count, statistics.month_first_count])
    text_count = valid_count - iso_count
    return (
        0 < iso_count == both_orders_count
        and max(days) <= MONTH_COUNT
        and text_count >= max(2, iso_count / 4)
        and not (days == {1} and iso_count > MONTH_COUNT)  # the first days of successive months
    )


def infer_decimal(
    statistics: FormatStatistics,
    options: ColumnOptions,
    training_format: ColumnFormat | None,
    conventions: FileConventions,
    detects_thousands_points: bool,
) -> tuple[DecimalMark, DecisionBasis]:
    """Return the decimal mark of a column, and what determined it.

    Args:
        statistics: The counts over the column's cells.
        options: The column's overrides, which take precedence.
        training_format: The column's format in the training data, if the cells are new cases.
        conventions: The conventions of the file, used if the cells are ambiguous.
        detects_thousands_points: Whether 850 in the same column shows that 1.100 is 1100.
    """
    if options.decimal:
        return options.decimal, DecisionBasis.COLUMN
    if training_format:
        return _infer_new_case_decimal(statistics, training_format.decimal, conventions)
    if proven_decimal := _find_proven_decimal(statistics):
        return proven_decimal, DecisionBasis.COLUMN
    has_thousands_points = (
        detects_thousands_points
        and not conventions.decimal
        and statistics.has_three_digit_integers
        and statistics.count_number_styles("1.234")
        and not statistics.count_number_styles("1,234")
    )
    # No price list has both 850 € and 1.1 € with three decimals.
    if has_thousands_points and any(CURRENCY_PATTERN.fullmatch(unit) for _, unit in statistics.number_counts):
        return ",", DecisionBasis.COLUMN
    if has_thousands_points and conventions.is_from_spreadsheet:
        return ",", DecisionBasis.GUESS
    return _infer_unproven_decimal(statistics, conventions)


def infer_date_order(
    statistics: FormatStatistics,
    options: ColumnOptions,
    training_format: ColumnFormat | None,
    conventions: FileConventions,
) -> tuple[bool | None, DecisionBasis]:
    """Return whether a column's dates are day first (None if no date depends on it), and what determined it.

    `statistics`, `options`, `training_format` and `conventions` are as for `infer_decimal`.
    """
    training_order = training_format.day_first if training_format else None
    proven_order = find_proven_date_order(statistics)
    # The cells contradict the training order, as 13/03/2024 does after month-first dates.
    if (
        options.day_first is None
        and {proven_order, training_order} == {True, False}
        and statistics.depends_on_date_order
    ):
        is_overruled = is_date_order_overruled(statistics, bool(training_order), conventions.separator)
        return proven_order if is_overruled else training_order, DecisionBasis.GUESS
    for day_first in (options.day_first, proven_order, training_order):
        if day_first is not None:
            return day_first, DecisionBasis.COLUMN
    # Dates with points, such as 01.02.2024, are day first.
    if statistics.has_dotted_dates:
        return True, DecisionBasis.COLUMN
    if not statistics.depends_on_date_order:
        return None, DecisionBasis.COLUMN
    # 03/04/2026 follows the other date columns. Without any, it is day first only in a continental file.
    if conventions.day_first is not None:
        return conventions.day_first, DecisionBasis.FILE
    return conventions.is_continental, DecisionBasis.GUESS


def _find_proven_decimal(statistics: FormatStatistics) -> DecimalMark | None:
    point_count, comma_count = statistics.count_number_styles("."), statistics.count_number_styles(",")
    # One or two cells such as 1,5 among many such as 1.234 are typos, and must not turn 1.234 into 1234.
    are_commas_typos = (
        comma_count <= 2
        and statistics.count_number_styles("1.234") > 10 * comma_count
        and not statistics.has_thousands_separators
    )
    if comma_count > point_count and not are_commas_typos:
        return ","
    return "." if point_count or statistics.has_proven_decimal_point else None


def _infer_new_case_decimal(
    statistics: FormatStatistics, training_decimal: DecimalMark, conventions: FileConventions
) -> tuple[DecimalMark, DecisionBasis]:
    """Keep `training_decimal`, unless cells contradict it, and they or the other columns overrule it."""
    ambiguous_count = statistics.count_number_styles("1,234", "1.234")
    other_decimal = get_other_decimal(training_decimal)
    if contradicting_count := count_contradicting_numbers(statistics, training_decimal):
        if conventions.decimal == other_decimal or is_decimal_overruled(
            statistics, training_decimal, conventions.separator
        ):
            is_conclusive = contradicting_count > ambiguous_count
            return other_decimal, DecisionBasis.COLUMN if is_conclusive else DecisionBasis.GUESS
    elif _find_proven_decimal(statistics) == training_decimal:
        return training_decimal, DecisionBasis.COLUMN
    # Integers in the training data proved no mark, and this file may come from another program.
    # So 1,234 is reported as ambiguous if the file suggests the other mark.
    suggested_decimal = conventions.decimal or ("," if conventions.is_continental else training_decimal)
    is_guess = ambiguous_count and (
        suggested_decimal != training_decimal or contradicting_count >= ambiguous_count
    )
    return training_decimal, DecisionBasis.GUESS if is_guess else DecisionBasis.COLUMN


def _infer_unproven_decimal(
    statistics: FormatStatistics, conventions: FileConventions
) -> tuple[DecimalMark, DecisionBasis]:
    """Choose the mark of a column whose cells prove neither, as 950, 1,234 and 1.234 do not."""
    has_ambiguous_comma = statistics.count_number_styles("1,234") > 0
    has_ambiguous_point = statistics.count_number_styles("1.234") > 0
    has_hundreds = statistics.has_three_digit_integers
    # In a file with decimal points, 1.234 needs no note, unless a value such as 950 suggests 1234.
    if conventions.decimal == "." and not has_ambiguous_comma and not has_hundreds:
        return ".", DecisionBasis.COLUMN
    # Otherwise the other columns decide: beside a column with 0,5, the cell 1.286 is 1286.
    if conventions.decimal:
        is_ambiguous = has_ambiguous_comma or has_ambiguous_point
        return conventions.decimal, DecisionBasis.FILE if is_ambiguous else DecisionBasis.COLUMN
    currencies = {unit[-1] for _, unit in statistics.number_counts if CURRENCY_PATTERN.fullmatch(unit)}
    # In a continental file, 1,286 is guessed to be 1.286, or 1286 if the column also has 950.
    if has_ambiguous_comma and conventions.is_continental:
        return "." if has_hundreds else ",", DecisionBasis.GUESS
    # In any other file 1,286 is 1286. That is conclusive beside 950 or after a dollar sign.
    if has_ambiguous_comma:
        is_conclusive = has_hundreds or statistics.has_stored_hundreds or currencies & set("$£¥")
        return ".", DecisionBasis.COLUMN if is_conclusive else DecisionBasis.GUESS
    # In a continental file, 399.900 is guessed to be 399900 if any column has both 2.104 and 852.
    if has_ambiguous_point and conventions.is_continental and conventions.has_thousands_points:
        return ",", DecisionBasis.GUESS
    # Otherwise 1.286 has a decimal point. That is a guess only if something suggests thousands separators.
    may_be_grouped = (
        conventions.is_continental or conventions.is_from_spreadsheet or has_hundreds or currencies
    )
    return ".", DecisionBasis.GUESS if has_ambiguous_point and may_be_grouped else DecisionBasis.COLUMN

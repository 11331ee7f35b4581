"""Inference of each column's format from its statistics, the other columns and the user's overrides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from linreg.parsing.column_format import ColumnFormat, FormatKind, Notation, TimeUnit
from linreg.parsing.conventions import (
    DecisionBasis,
    FileConventions,
    find_decimal_convention,
    find_proven_date_order,
    has_swapped_dates,
    infer_date_order,
    infer_decimal,
)
from linreg.parsing.conversion import normalise_unit
from linreg.parsing.format_statistics import FormatStatistics
from linreg.parsing.notations.codes import is_code_name, is_plain_id_name
from linreg.parsing.notations.mark_inference import infer_mark_notations
from linreg.parsing.notations.units import infer_unit
from linreg.parsing.options import ColumnOptions
from linreg.parsing.overrides.rules import ColumnRule, RuleSettings
from linreg.parsing.tokens import (
    AMBIGUOUS_MISSING_MARKERS,
    CURRENCY_PATTERN,
    FREE_TEXT_TOKEN,
)

_NA_LEVELS = ("NA", "None")


@dataclass(frozen=True)
class ColumnContext:
    """What is known about a column before its cells are read."""

    options: ColumnOptions  # includes the file-level overrides
    training_format: ColumnFormat | None = None  # set if the cells are new cases for a model
    is_verbatim: bool = False  # the cells are passed through, and their texts are not parsed
    file_rules: RuleSettings = frozendict()  # `options.rules` takes precedence
    displayed_unit: str = ""  # a unit that the file displays, although it stores plain numbers
    is_in_days: bool = False  # the stored numbers are lengths of time in days
    detected_codes: tuple[str, ...] = ()  # the missing-value codes that an earlier pass found

    @property
    def name(self) -> str:
        """The name of the column."""
        return self.options.name

    @property
    def missing_markers(self) -> tuple[str, ...]:
        """The missing-value markers of the overrides and of the training format, and the detected codes."""
        training_markers = self.training_format.missing if self.training_format else ()
        return self.options.missing + training_markers + self.detected_codes

    def is_enabled(self, rule: ColumnRule) -> bool:
        """Return whether `rule` has not been turned off for this column."""
        return self.options.rules.get(rule, self.file_rules.get(rule, True))

    def is_confirmed(self, rule: ColumnRule) -> bool:
        """Return whether the user has decided `rule` for this column, or confirmed it for the file."""
        return rule in self.options.rules or self.file_rules.get(rule, False)

    def create_statistics(self) -> FormatStatistics:
        """Return empty statistics for this column's cells."""
        is_english_only = self.training_format is not None and self.training_format.is_english_only
        return FormatStatistics(reads_date_names=self.is_enabled("date_names") and not is_english_only)


@dataclass(frozen=True)
class FormatDecision:
    """The inferred format of a column, and what determined its decimal mark and its date order."""

    format: ColumnFormat
    decimal_basis: DecisionBasis = DecisionBasis.COLUMN
    date_order_basis: DecisionBasis = DecisionBasis.COLUMN


def infer_formats(
    columns: Sequence[ColumnContext], column_statistics: Sequence[FormatStatistics], separator: str | None
) -> list[FormatDecision]:
    """Infer the formats of all `columns` of a file from their `column_statistics`.

    `separator` is the file's separator, or None if the cells do not come from delimited text.
    """
    notations = list(map(_infer_number_notations, columns, column_statistics, strict=True))
    column_statistics = list(map(FormatStatistics.remove_marks, column_statistics, notations, strict=True))
    conventions = _infer_file_conventions(columns, column_statistics, separator)
    decisions = [
        _infer_column_format(column, statistics, column_notations, conventions)
        for column, statistics, column_notations in zip(columns, column_statistics, notations, strict=True)
    ]
    number_markers = {
        key: marker
        for decision, statistics in zip(decisions, column_statistics, strict=True)
        if decision.format.kind == "number" and statistics.number_counts
        for key, marker in statistics.missing_markers.items()
        if key in AMBIGUOUS_MISSING_MARKERS
    }
    return [
        replace(decision, format=_add_missing_markers(decision.format, column, number_markers.values()))
        for decision, column in zip(decisions, columns, strict=True)
    ]


def _infer_file_conventions(
    columns: Sequence[ColumnContext], column_statistics: Sequence[FormatStatistics], separator: str | None
) -> FileConventions:
    # Only a column of mostly numbers proves a decimal mark, and only one of mostly dates proves an order.
    decimals = {
        find_decimal_convention(statistics, column.training_format, separator)
        for column, statistics in zip(columns, column_statistics, strict=True)
        if 2 * statistics.number_counts.total() > statistics.filled_count
    }
    date_orders = {
        find_proven_date_order(statistics)
        for statistics in column_statistics
        if _has_mostly_dates(statistics)
    }
    decimals.discard(None)
    date_orders.discard(None)
    return FileConventions(
        decimal=next(iter(decimals)) if len(decimals) == 1 else None,
        day_first=next(iter(date_orders)) if len(date_orders) == 1 else None,
        is_continental=separator == ";" or "," in decimals,
        is_from_spreadsheet=separator in (None, "\t"),
        has_thousands_points=any(
            statistics.has_three_digit_integers and statistics.count_number_styles("1.234")
            for statistics in column_statistics
        ),
        separator=separator,
    )


def _add_missing_markers(
    column_format: ColumnFormat, column: ColumnContext, number_markers: Iterable[str]
) -> ColumnFormat:
    """By default, `NA` is a level of a text column, unless it is among the file's `number_markers`."""
    markers = list(column.missing_markers)
    if column_format.kind == "text" and column.options.na_is_level is False:
        markers += [*_NA_LEVELS, *number_markers]
    elif column_format.kind == "text" and not (column.options.na_is_level or column.training_format):
        markers += number_markers
    return replace(column_format, missing=() if column.is_verbatim else tuple(sorted(set(markers))))


def _infer_number_notations(column: ColumnContext, statistics: FormatStatistics) -> tuple[Notation, ...]:
    if column.training_format:
        return column.training_format.notations if column.training_format.kind == "number" else ()
    if column.is_verbatim or not column.is_enabled("number_marks"):
        return ()
    return infer_mark_notations(statistics, column.name, column.options.kind == "number")


def _infer_column_format(
    column: ColumnContext,
    statistics: FormatStatistics,
    notations: tuple[Notation, ...],
    conventions: FileConventions,
) -> FormatDecision:
    if column.is_verbatim:
        # Only a typed file, such as a workbook, has numbers that were never text.
        has_only_stored_numbers = (
            statistics.number_counts
            and not statistics.missing_markers
            and statistics.stored_number_count == statistics.filled_count
        )
        return FormatDecision(ColumnFormat("number" if has_only_stored_numbers else "text"))
    options, training_format = column.options, column.training_format
    defaults = training_format or ColumnFormat()
    # 850K beside 1.100M says nothing about the point.
    detects_thousands_points = column.is_enabled("thousands_points") and "multipliers" not in notations
    decimal, decimal_basis = infer_decimal(
        statistics, options, training_format, conventions, detects_thousands_points
    )
    unit, number_count = infer_unit(column.name, training_format, statistics, decimal)
    time_unit = _infer_time_unit(column, statistics)
    kind = options.kind or (training_format.kind if training_format else None)
    kind = kind or ("number" if time_unit else _infer_kind(column, statistics, unit, number_count))
    if kind == "number":
        number_format = ColumnFormat(
            "number",
            decimal,
            unit="" if time_unit else unit or column.displayed_unit,
            notations=() if time_unit else notations,
            time_unit=time_unit,
            censored=options.censored or defaults.censored,
        )
        return FormatDecision(number_format, decimal_basis=decimal_basis)
    if kind == "date":
        return _infer_date_format(column, statistics, conventions)
    keep_spellings = defaults.keep_spellings if options.keep_spellings is None else options.keep_spellings
    return FormatDecision(ColumnFormat(kind, keep_spellings=keep_spellings))


def _infer_time_unit(column: ColumnContext, statistics: FormatStatistics) -> TimeUnit | None:
    if column.training_format:
        return column.training_format.time_unit
    durations = statistics.durations
    is_duration = (
        column.is_enabled("durations")
        and not column.options.date_pattern
        and durations.is_plausible(column.name)
        and _is_dominant(durations.counts.total(), statistics)
    )
    return column.options.time_unit or (durations.infer_unit(column.name) if is_duration else None)


def _infer_date_format(
    column: ColumnContext, statistics: FormatStatistics, conventions: FileConventions
) -> FormatDecision:
    options, defaults = column.options, column.training_format or ColumnFormat()
    day_first, order_basis = infer_date_order(statistics, options, column.training_format, conventions)
    pattern = options.date_pattern or defaults.date_pattern
    notations: list[Notation] = ["date_names"] if statistics.date_name_example else []
    if column.is_enabled("swapped_dates") and has_swapped_dates(statistics):
        notations.append("swapped_dates")
    date_format = ColumnFormat(
        "date",
        day_first=day_first,
        date_pattern=pattern,
        last_year=options.last_year or defaults.last_year,
        notations=tuple(notations),
        is_utc=defaults.is_utc or not column.is_enabled("local_time"),
        is_english_only=not statistics.reads_date_names,
    )
    return FormatDecision(date_format, date_order_basis=DecisionBasis.COLUMN if pattern else order_basis)


def holds_codes(column: ColumnContext, statistics: FormatStatistics) -> bool:
    """Return whether the integers in `statistics` are codes, by their zeros or by the name of `column`."""
    is_padded = statistics.has_padded_codes and not is_plain_id_name(column.name)
    return (
        not statistics.has_fractions
        and (is_padded or is_code_name(column.name, statistics.max_unmarked_digits))
        and column.is_enabled("identifiers")
    )


def _is_dominant(count: int, statistics: FormatStatistics) -> bool:
    """Return whether `count` is a majority of the filled cells, and either 80% or all but two of them."""
    other_count = statistics.filled_count - count
    return count > other_count and (other_count <= 2 or 4 * other_count <= count)


def _has_mostly_dates(statistics: FormatStatistics) -> bool:
    return _is_dominant(max(statistics.day_first_count, statistics.month_first_count), statistics)


def _infer_kind(
    column: ColumnContext, statistics: FormatStatistics, unit: str, number_count: int
) -> FormatKind:
    options = column.options
    if options.date_pattern:
        return "date"
    if not statistics.filled_count:
        return "text" if options.na_is_level else "number"
    # Any other word makes TRUE and FALSE two levels among several.
    if _is_dominant(statistics.boolean_count, statistics) and not statistics.word_count:
        return "boolean"
    # If every date could be two consecutive years, as in 2009-10 and 2010-11, they are not months.
    if _has_mostly_dates(statistics):
        is_label = statistics.year_range_count == statistics.date_count or statistics.has_month_like_codes
        return "text" if is_label else "date"
    if _has_numbered_levels(statistics, unit) or holds_codes(column, statistics):
        return "text"
    # A placeholder such as `not measured` may fill much of a column of measurements. The column is numeric
    # if it has at most three distinct words, and its numbers are as many as its words, or 20 and a fifth.
    word_count, words = statistics.word_count, statistics.word_frequencies
    is_measurement = (
        statistics.has_long_numbers
        and len(words) <= 3
        and FREE_TEXT_TOKEN.key not in words
        and number_count + word_count == statistics.filled_count
        and number_count >= min(word_count, max(20, word_count / 4))
    )
    return "number" if _is_dominant(number_count, statistics) or is_measurement else "text"


def _has_numbered_levels(statistics: FormatStatistics, unit: str) -> bool:
    """Return whether a text that is not a number in `unit` is too frequent to be a typo: 3 cells and 2%.

    Examples are `3+` among 0, 1 and 2, and `1.5Fin` among `1Story` and `2Story`.
    """
    has_word_unit = unit[:1].isalpha() and not CURRENCY_PATTERN.fullmatch(unit)
    if statistics.has_long_numbers and not has_word_unit:
        return False
    counts = [
        count
        for (_, cell_unit), count in statistics.number_counts.items()
        if normalise_unit(cell_unit) not in ("", normalise_unit(unit))
    ]
    counts += [
        count
        for word, count in statistics.word_frequencies.items()
        if any(map(str.isdigit, word)) or (has_word_unit and not statistics.has_long_numbers)
    ]
    return any(count >= max(3, statistics.filled_count / 50) for count in counts)

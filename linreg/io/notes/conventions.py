"""Notes on the notation of numbers, dates and missing values. Columns that share one share a note."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import Enum, auto

from linreg.core.messages import Message, Text
from linreg.io.notes.note import Choice, Note, format_quoted, format_quoted_list
from linreg.io.read_pass import InferenceResult
from linreg.parsing.conventions import DecisionBasis
from linreg.parsing.format_inference import FormatDecision
from linreg.parsing.format_statistics import FormatStatistics
from linreg.parsing.notations.mark_inference import SIGN_LETTERS
from linreg.parsing.tokens import MISSING_MARKERS


class _Convention(Enum):
    DECIMAL_COMMA = auto()
    THOUSANDS_MARKS = auto()
    PERCENT = auto()
    UNIT = auto()
    NEGATIVE_BRACKETS = auto()
    TRAILING_MINUS = auto()
    ACCOUNTING_ZERO = auto()
    BOOLEAN = auto()
    DATE_PATTERN = auto()
    DAY_FIRST = auto()
    MONTH_FIRST = auto()
    UNAMBIGUOUS_DATES = auto()
    UTC_TIMES = auto()
    LOCAL_TIMES = auto()
    MISSING_MARKER = auto()


# A convention, with its unit, date pattern or missing-value marker. The text is empty for the others.
type _ConventionKey = tuple[_Convention, str]


def build_convention_notes(inference: InferenceResult, names: Mapping[int, str]) -> Iterator[Note]:
    """Yield the notes on notation in `inference`, for the columns in `names`, which is keyed by index."""
    groups: dict[_ConventionKey, list[str]] = defaultdict(list)
    for index, name in names.items():
        decision = inference.plan.decisions[index]
        statistics = inference.format_statistics[index].remove_marks(decision.format.notations)
        for key in _find_conventions(decision, statistics, inference.value_statistics[index].used_markers):
            groups[key].append(name)
    for (convention, text), columns in groups.items():
        yield Note(_describe_convention(convention, text, format_quoted_list(columns)), tuple(columns))
    yield from _build_decimal_mark_notes(inference, names)
    yield from _build_date_order_notes(inference, names)
    yield from _build_mixed_unit_notes(inference, names)


def _find_conventions(
    decision: FormatDecision, statistics: FormatStatistics, user_markers: set[str]
) -> Iterator[_ConventionKey]:
    column_format = decision.format
    if column_format.kind == "number":
        yield from _find_number_conventions(decision, statistics)
    if column_format.kind == "boolean":
        yield _Convention.BOOLEAN, ""
    if column_format.date_pattern:
        yield _Convention.DATE_PATTERN, column_format.date_pattern
    elif column_format.kind == "date" and decision.date_order_basis is DecisionBasis.COLUMN:
        order = _Convention.DAY_FIRST if column_format.day_first else _Convention.MONTH_FIRST
        yield order if statistics.depends_on_date_order else _Convention.UNAMBIGUOUS_DATES, ""
    if column_format.kind == "date" and statistics.has_time_zones:
        yield _Convention.UTC_TIMES if column_format.is_utc else _Convention.LOCAL_TIMES, ""
    markers = {
        marker
        for key, marker in statistics.missing_markers.items()
        if column_format.kind != "text" or key in MISSING_MARKERS
    }
    for marker in sorted(markers.union(user_markers)):
        yield _Convention.MISSING_MARKER, marker


def _find_number_conventions(
    decision: FormatDecision, statistics: FormatStatistics
) -> Iterator[_ConventionKey]:
    column_format = decision.format
    if decision.decimal_basis is DecisionBasis.COLUMN:
        if column_format.decimal == "," and statistics.count_number_styles(",", "1,234"):
            yield _Convention.DECIMAL_COMMA, ""
        grouped_style = "1,234" if column_format.decimal == "." else "1.234"
        if statistics.has_thousands_separators or any(
            style == grouped_style for style, _ in statistics.number_counts
        ):
            yield _Convention.THOUSANDS_MARKS, ""
    if column_format.unit and any(unit for _, unit in statistics.number_counts):
        yield (
            (_Convention.PERCENT, "") if column_format.unit == "%" else (_Convention.UNIT, column_format.unit)
        )
    if statistics.has_parenthesised_negatives:
        yield _Convention.NEGATIVE_BRACKETS, ""
    if statistics.has_trailing_minus:
        yield _Convention.TRAILING_MINUS, ""
    if statistics.has_accounting_zeros:
        yield _Convention.ACCOUNTING_ZERO, ""


def _describe_convention(convention: _Convention, text: str, columns: Text) -> Message:
    quoted = format_quoted(text)
    messages = {
        _Convention.DECIMAL_COMMA: Message("Commas are decimal marks in {columns}.", columns=columns),
        _Convention.THOUSANDS_MARKS: Message(
            "Thousands separators were removed in {columns}.", columns=columns
        ),
        _Convention.PERCENT: Message(
            "Percentages are read as numbers (10% is 10) in {columns}.", columns=columns
        ),
        _Convention.UNIT: Message(
            "{unit} was removed from the numbers in {columns}.", unit=quoted, columns=columns
        ),
        _Convention.NEGATIVE_BRACKETS: Message(
            "Numbers in parentheses are negative in {columns}.", columns=columns
        ),
        _Convention.TRAILING_MINUS: Message(
            "Numbers with a minus sign after them are negative in {columns}.", columns=columns
        ),
        _Convention.ACCOUNTING_ZERO: Message(
            "A currency sign with only a dash is read as 0 in {columns}.", columns=columns
        ),
        _Convention.BOOLEAN: Message("True is read as 1 and false as 0 in {columns}.", columns=columns),
        _Convention.DATE_PATTERN: Message(
            "Dates are read as {pattern} in {columns}.", pattern=quoted, columns=columns
        ),
        _Convention.DAY_FIRST: Message("Dates are read day first in {columns}.", columns=columns),
        _Convention.MONTH_FIRST: Message("Dates are read month first in {columns}.", columns=columns),
        _Convention.UNAMBIGUOUS_DATES: Message("There are dates in {columns}.", columns=columns),
        _Convention.LOCAL_TIMES: Message(
            "Times are read as local times, ignoring the time zone, in {columns}.", columns=columns
        ),
        _Convention.UTC_TIMES: Message("Times were converted to UTC in {columns}.", columns=columns),
        _Convention.MISSING_MARKER: Message(
            "{marker} is read as a missing value in {columns}.", marker=quoted, columns=columns
        ),
    }
    return messages[convention]


def _build_decimal_mark_notes(inference: InferenceResult, names: Mapping[int, str]) -> Iterator[Note]:
    """Cover the columns whose own cells do not determine the decimal mark."""
    groups: dict[tuple[str, str, bool], list[str]] = defaultdict(list)
    for index, name in names.items():
        decision = inference.plan.decisions[index]
        if decision.decimal_basis is not DecisionBasis.COLUMN:
            statistics = inference.format_statistics[index].remove_marks(decision.format.notations)
            example = "1,234" if statistics.count_number_styles("1,234") else "1.234"
            groups[example, decision.format.decimal, decision.decimal_basis is DecisionBasis.GUESS].append(
                name
            )
    for (example, decimal, is_ambiguous), columns in groups.items():
        other_decimal = "," if decimal == "." else "."
        choices = tuple(
            Choice(
                Message("Read {example} as {value}", example=example, value=_describe_example(example, mark)),
                inference.options.with_columns(columns, decimal=mark),
            )
            for mark in (other_decimal, decimal)
        )
        params = {
            "columns": format_quoted_list(columns),
            "example": example,
            "value": _describe_example(example, decimal),
        }
        if is_ambiguous:
            message = Message(
                "In {columns}, a number like {example} is read as {value}, but could mean {alternative}.",
                alternative=_describe_example(example, other_decimal),
                **params,
            )
        elif decimal == ".":
            message = Message(
                "In {columns}, a number like {example} is read as {value}, "
                "as other columns have a decimal point.",
                **params,
            )
        else:
            message = Message(
                "In {columns}, a number like {example} is read as {value}, "
                "as other columns have a decimal comma.",
                **params,
            )
        yield Note(message, tuple(columns), is_ambiguous, choices)


def _describe_example(example: str, decimal: str) -> Text:
    """Return the value of `example`, which is "1,234" or "1.234", if the decimal mark is `decimal`."""
    return Message("1.234 (a little over one)") if decimal in example else "1234"


def _build_date_order_notes(inference: InferenceResult, names: Mapping[int, str]) -> Iterator[Note]:
    """Cover the columns whose own cells do not determine the order of day and month."""
    groups: dict[tuple[bool, bool], list[str]] = defaultdict(list)
    for index, name in names.items():
        decision = inference.plan.decisions[index]
        if decision.date_order_basis is not DecisionBasis.COLUMN:
            groups[bool(decision.format.day_first), decision.date_order_basis is DecisionBasis.GUESS].append(
                name
            )
    for (day_first, is_ambiguous), columns in groups.items():
        choices = tuple(
            Choice(
                Message("Read the day first") if is_day_first else Message("Read the month first"),
                inference.options.with_columns(columns, day_first=is_day_first),
            )
            for is_day_first in (not day_first, day_first)
        )
        message = _describe_date_order(format_quoted_list(columns), day_first, is_ambiguous)
        yield Note(message, tuple(columns), is_ambiguous, choices)


def _describe_date_order(columns: Text, day_first: bool, is_ambiguous: bool) -> Message:
    if day_first and is_ambiguous:
        return Message(
            "In {columns}, dates are read day first (03/04 is 3 April), but could be month first.",
            columns=columns,
        )
    if day_first:
        return Message(
            "In {columns}, dates are read day first (03/04 is 3 April), as in the other dates.",
            columns=columns,
        )
    if is_ambiguous:
        return Message(
            "In {columns}, dates are read month first (03/04 is 4 March), but could be day first.",
            columns=columns,
        )
    return Message(
        "In {columns}, dates are read month first (03/04 is 4 March), as in the other dates.", columns=columns
    )


def _build_mixed_unit_notes(inference: InferenceResult, names: Mapping[int, str]) -> Iterator[Note]:
    for index, name in names.items():
        units = {unit for _, unit in inference.format_statistics[index].number_counts}
        column, unit = inference.columns[index], inference.plan.formats[index].unit
        if not unit or not {"", unit} <= units or column.options.kind or column.displayed_unit:
            continue
        if unit == "%":
            message = Message(
                "Only some numbers in {column} have a % sign. "
                "10% is read as 10, so check that the others are not fractions.",
                column=format_quoted(name),
            )
        elif unit.isupper() and unit.lower() in SIGN_LETTERS and column.is_enabled("number_marks"):
            message = Message(
                "Only some numbers in {column} end in {unit}. "
                "It was removed, so check that it does not mark a debit or a credit.",
                column=format_quoted(name),
                unit=format_quoted(unit),
            )
        else:
            continue
        choice = Choice(
            Message("They are on the same scale"), inference.options.with_columns([name], kind="number")
        )
        yield Note(message, (name,), ambiguous=True, choices=(choice,))

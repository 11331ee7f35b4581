"""Notes on ambiguous dates: numbers that may be dates, and two-digit years."""

import re
from collections.abc import Iterator, Mapping

from linreg.core.messages import Message
from linreg.io.notes.note import Choice, Note, format_quoted
from linreg.io.read_pass import InferenceResult
from linreg.io.value_statistics import ValueStatistics
from linreg.parsing.cells import format_source_cell
from linreg.parsing.column_format import DEFAULT_LAST_YEAR
from linreg.parsing.format_statistics import FormatStatistics
from linreg.parsing.options import ReadOptions

_DATE_NAME = re.compile(
    r"date|datum|fecha|日期|\b(?:day|month|monat|mois|mes|period|periode)\b|\bweek", re.IGNORECASE
)
_MONTH_AND_YEAR = re.compile(r"(?:[1-9]|1[0-2])\.(?:19|20)\d\d?")  # 01.2020 is parsed as 1.202
# Excel reads these years as 19xx, and most other programs as 20xx.
_AMBIGUOUS_YEARS = frozenset(range(30, 69))


def build_date_notes(inference: InferenceResult, names: Mapping[int, str]) -> Iterator[Note]:
    """Yield the notes on dates in `inference`, for the columns in `names`, which is keyed by index."""
    options = inference.options
    for index, name in names.items():
        column, value_statistics = inference.columns[index], inference.value_statistics[index]
        if column.training_format:
            continue
        kind = value_statistics.format.kind
        if kind == "number" and not column.options.kind and _DATE_NAME.search(name):
            yield from _build_numeric_date_notes(name, value_statistics, options)
        if kind == "date" and not column.options.date_pattern:
            if column.options.day_first is None:
                yield from _build_year_first_notes(name, inference.format_statistics[index], options)
            if not column.options.last_year:
                yield from _build_century_notes(name, inference.format_statistics[index], options)


def _build_numeric_date_notes(name: str, statistics: ValueStatistics, options: ReadOptions) -> Iterator[Note]:
    minimum, maximum = statistics.minimum, statistics.maximum
    is_yyyymmdd = 1900_01_01 <= minimum <= maximum <= 2100_12_31
    is_month_and_year = all(
        _MONTH_AND_YEAR.fullmatch(format_source_cell(bound)) for bound in (minimum, maximum)
    )
    is_serial_date = 20_000 <= minimum <= maximum <= 60_000
    if is_yyyymmdd or is_month_and_year or is_serial_date:
        pattern = "%m.%Y" if is_month_and_year else None
        choices = (
            Choice(
                Message("Read it as dates"), options.with_columns([name], kind="date", date_pattern=pattern)
            ),
            Choice(Message("Keep the numbers"), options.with_columns([name], kind="number")),
        )
        message = Message(
            "{column} is read as numbers, but {value} may stand for a date.",
            column=format_quoted(name),
            value=format_source_cell(minimum),
        )
        # A serial date is linear in time, so reading it as a number does not distort a fit.
        yield Note(message, (name,), ambiguous=is_yyyymmdd or is_month_and_year, choices=choices)


def _build_year_first_notes(name: str, statistics: FormatStatistics, options: ReadOptions) -> Iterator[Note]:
    """Fewer distinct first fields than last fields suggest year/month/day, unless they are month ends."""
    first_fields, last_fields = statistics.leading_date_fields, statistics.two_digit_years
    if (
        first_fields
        and 12 < min(first_fields) < 28
        and len(first_fields) < len(last_fields)
        and last_fields <= set(range(1, 32))
    ):
        pattern = re.sub("%[dy]", lambda match: "%y" if match[0] == "%d" else "%d", statistics.date_pattern)
        choices = (
            Choice(Message("Read the year first"), options.with_columns([name], date_pattern=pattern)),
            Choice(Message("Read the day first"), options.with_columns([name], day_first=True)),
        )
        message = Message(
            "In {column}, the last number of each date is read as the year, but the first could be.",
            column=format_quoted(name),
        )
        yield Note(message, (name,), ambiguous=True, choices=choices)


def _build_century_notes(name: str, statistics: FormatStatistics, options: ReadOptions) -> Iterator[Note]:
    if not (ambiguous_years := statistics.two_digit_years & _AMBIGUOUS_YEARS):
        return
    short_year = min(ambiguous_years)
    if 2000 + short_year > DEFAULT_LAST_YEAR:
        year, alternative_year, alternative_last_year = 1900 + short_year, 2000 + short_year, 2068
    else:
        year, alternative_year, alternative_last_year = 2000 + short_year, 1900 + short_year, 2029
    choices = tuple(
        Choice(
            Message("Read {short_year} as {year}", short_year=short_year, year=full_year),
            options.with_columns([name], last_year=last_year),
        )
        for full_year, last_year in ((alternative_year, alternative_last_year), (year, DEFAULT_LAST_YEAR))
    )
    message = Message(
        "In {column}, the year {short_year} is read as {year}, but could mean {alternative}.",
        column=format_quoted(name),
        short_year=short_year,
        year=year,
        alternative=alternative_year,
    )
    yield Note(message, (name,), ambiguous=True, choices=choices)

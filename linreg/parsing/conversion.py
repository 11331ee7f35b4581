"""Conversion of cells to values, in the format that was inferred for their column."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from linreg.core.arrays import BoolArray, FloatArray
from linreg.core.names import normalise_name
from linreg.parsing.cells import Cells
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.dates import (
    DATE_TYPE,
    MONTH_COUNT,
    DateArray,
    extract_days,
    parse_dates,
    shift_to_century,
    swap_day_and_month,
)
from linreg.parsing.notations.durations import SECONDS_PER_DAY, fill_durations
from linreg.parsing.tokens import (
    ACCOUNTING_ZERO_KEY,
    BOOLEANS,
    MULTIPLIER_PATTERN,
    THOUSANDS_SEPARATORS,
    CellToken,
    allows_decimal_mark,
    classify_text,
)
lazy from linreg.parsing.notations.marks import get_mark_kinds, is_credit, remove_marks

# A spreadsheet's serial date counts days from this epoch. Only those from 1927 to 2119 are accepted.
_SERIAL_EPOCH = np.datetime64("1899-12-30", "us")
_MIN_SERIAL_DATE, _MAX_SERIAL_DATE = 10_000, 80_000
_CASE_SENSITIVE_UNIT_PATTERN = re.compile(r"(?:[mM](?:Wh?|Pa|Hz|[JVANΩ])|[MG][bB])\b")
# Accepted only in a column that is already known to be boolean.
_BOOLEAN_ALIASES = frozendict(yes=1.0, no=0.0, y=1.0, n=0.0, t=1.0, f=0.0)


def convert_cells(cells: Cells, column_format: ColumnFormat) -> Any:
    """Convert `cells` to floats or dates in `column_format`, with NaN or NaT where a cell is unreadable.

    A text column is returned as its texts, which are dictionary-encoded if they mostly repeat, because its
    levels are known only after the last block.
    """
    if column_format.kind == "text":
        encoded = cells.encoded_texts if cells.numbers is None else None
        return cells.to_source_texts() if encoded is None else encoded
    if column_format.kind == "date":
        return convert_to_dates(cells, column_format)
    return convert_to_numbers(cells, column_format)


def find_unreadable_cells(
    cells: Cells, values: NDArray[Any], column_format: ColumnFormat
) -> BoolArray | None:
    """Return a mask of the `cells` that are not blank, a value or a missing-value marker.

    `values` is their conversion in `column_format`. The result is None if no cell can be unreadable.
    """
    if not cells.has_texts and column_format.kind != "date":
        return None
    is_unreadable: BoolArray = np.isnan(values) & cells.is_filled
    if is_unreadable.any() and cells.has_texts:
        is_unreadable &= cells.token_groups.build_mask(lambda token: not token.is_missing_marker)
    if is_unreadable.any() and column_format.missing:
        is_unreadable &= ~np.isin(
            _parse_numbers(cells, column_format), _parse_missing_codes(column_format.missing)
        )
    return is_unreadable


def normalise_unit(unit: str) -> str:
    """Return a comparison key for `unit`. KG and kgs equal kg; M and m, MW and mW, and ms and m differ."""
    if MULTIPLIER_PATTERN.search(unit) or _CASE_SENSITIVE_UNIT_PATTERN.match(unit):
        return unit
    key = unit.casefold().replace(" ", "").rstrip(".") or unit
    return key.removesuffix("s") if len(key) > 2 else key


def convert_to_numbers(cells: Cells, column_format: ColumnFormat) -> FloatArray:
    """Convert `cells` in `column_format`, with NaN for unreadable cells, infinities and missing codes."""
    values = _parse_numbers(cells, column_format)
    if cells.finite_range and not column_format.missing:
        return values
    is_missing = np.isinf(values)
    if codes := _parse_missing_codes(column_format.missing):
        is_missing |= np.isin(values, codes)
    return np.where(is_missing, np.nan, values) if is_missing.any() else values


def convert_to_dates(cells: Cells, column_format: ColumnFormat) -> DateArray:
    """Convert `cells` in `column_format`, with NaT where a cell is not a date."""
    last_year = column_format.last_year
    if not cells.has_texts:
        dates = np.full(len(cells), "NaT", dtype=DATE_TYPE)
    else:
        date_cells = cells if column_format.is_english_only else cells.rewritten_dates or cells
        dates = date_cells.parse_dates(bool(column_format.day_first), column_format.is_utc).copy()
        has_short_year = date_cells.has_two_digit_year
        dates[has_short_year] = shift_to_century(dates[has_short_year], last_year)
        if "swapped_dates" in column_format.notations:
            is_swapped = cells.is_iso_date & ~np.isnat(dates) & (extract_days(dates) <= MONTH_COUNT)
            dates[is_swapped] = swap_day_and_month(dates[is_swapped])
    if cells.numbers is not None or any(token.kind == "number" for token in cells.token_groups.tokens):
        _fill_dates_from_numbers(dates, convert_to_numbers(cells, column_format))
    if pattern := column_format.date_pattern:
        texts = pc.utf8_trim_whitespace(cells.to_source_texts())
        pattern_dates = parse_dates(texts, pattern, column_format.is_utc)
        if "%y" in pattern:
            pattern_dates = shift_to_century(pattern_dates, last_year)
        dates = np.where(np.isnat(pattern_dates), dates, pattern_dates)
    return dates


def find_used_markers(cells: Cells, markers: Iterable[str], column_format: ColumnFormat) -> set[str]:
    """Return those of the missing-value `markers` that occur in `cells`, which have `column_format`."""
    keys = set() if cells.texts is None else set(map(normalise_name, cells.texts.unique().to_pylist()))
    is_number = column_format.kind == "number"
    numbers = _parse_numbers(cells, column_format) if is_number else cells.numbers
    return {
        marker
        for marker in markers
        if normalise_name(marker) in keys
        or (numbers is not None and np.isin(numbers, _parse_missing_codes([marker])).any())
    }


def _parse_missing_codes(markers: Iterable[str]) -> list[float]:
    """Return the missing-value `markers` that are numbers, such as -200."""
    codes = []
    for token in map(classify_text, markers):
        if token.kind == "number":
            allows_point = allows_decimal_mark(token.number_style, ".")
            digits = token.digits if allows_point else token.digits.replace(",", ".")
            try:
                codes.append(math.copysign(float(digits), -1 if token.is_negative else 1))
            except ValueError:
                continue  # a code such as 9,999 is matched as text only
    return codes


def _fill_dates_from_numbers(dates: DateArray, numbers: FloatArray) -> None:
    """Write into `dates` each serial date (45000), year (2024) and packed date (20240131) of `numbers`."""
    is_serial = (numbers >= _MIN_SERIAL_DATE) & (numbers <= _MAX_SERIAL_DATE)
    seconds = np.round(numbers[is_serial] * SECONDS_PER_DAY).astype("timedelta64[s]")
    dates[is_serial] = _SERIAL_EPOCH + seconds
    for minimum, maximum, pattern in ((1000, 2999, "%Y"), (1000_01_01, 2999_12_31, "%Y%m%d")):
        matches = (numbers >= minimum) & (numbers <= maximum) & (numbers == np.floor(numbers))
        if matches.any():
            dates[matches] = parse_dates(numbers[matches].astype(np.int64).astype(str), pattern)


class _NumberLayout(NamedTuple):
    prefix_length: int
    suffix_length: int
    factor: float
    exponent: int


def _find_number_layout(text: str, token: CellToken, column_format: ColumnFormat) -> _NumberLayout | None:
    """Return how to convert the cells of the shape `text`, with its `token`, or None if unreadable."""
    notations, factor, exponent = column_format.notations, 1.0, 0
    if notations and token.may_be_marked and (number := remove_marks(text, get_mark_kinds(notations))):
        token, marks, exponent = number.token, number.marks, number.exponent
        if "sign" in marks and is_credit(marks["sign"]) == ("credits" in notations):
            factor, token = -1.0, token._replace(is_negative=False)
        if "limits" in marks and column_format.censored == "half" and marks["limits"][0] in "<≤":
            factor /= 2
        if ("limits" in marks and column_format.censored == "missing") or (
            exponent and "e" in token.digits.lower()
        ):
            return None
    is_readable = (
        token.kind == "number"
        and token.key != ACCOUNTING_ZERO_KEY
        and allows_decimal_mark(token.number_style, column_format.decimal)
        and normalise_unit(token.unit) in ("", normalise_unit(column_format.unit))
    )
    if not is_readable:
        return None
    return _NumberLayout(
        token.prefix_length, token.suffix_length, -factor if token.is_negative else factor, exponent
    )


def _parse_numbers(cells: Cells, column_format: ColumnFormat) -> FloatArray:
    """Like `convert_to_numbers`, but infinities and missing codes are kept."""
    if cells.texts is None:
        assert cells.numbers is not None
        return cells.numbers
    if cells.numbers is None and (distinct := cells.distinct_cells):
        return _parse_numbers(distinct[0], column_format).take(distinct[1])
    values = np.full(len(cells), np.nan) if cells.numbers is None else cells.numbers.copy()
    groups, decimal = cells.token_groups, column_format.decimal
    codes_by_layout = defaultdict(list)
    for code, (text, token) in enumerate(zip(groups.texts, groups.tokens, strict=True)):
        if layout := _find_number_layout(text, token, column_format):
            codes_by_layout[layout].append(code)
    characters = set(
        "".join(groups.texts) if column_format.notations else "".join(token.digits for token in groups.tokens)
    )
    thousands_separators = characters & {*THOUSANDS_SEPARATORS, "," if decimal == "." else "."}
    for layout, codes in codes_by_layout.items():
        indices = np.flatnonzero(np.isin(np.arange(len(groups.texts)), codes)[groups.codes])
        digits = cells.normalised_texts.take(indices)
        if layout.prefix_length or layout.suffix_length:
            digits = pc.utf8_slice_codeunits(digits, layout.prefix_length, -layout.suffix_length or None)
        for separator in thousands_separators:
            digits = pc.replace_substring(digits, separator, "")
        if decimal == ",":
            digits = pc.replace_substring(digits, ",", ".")
        if layout.exponent:  # appended as text, because 1.032 * 1e6 is not exactly 1032000
            digits = pc.replace_substring_regex(digits, "^.+$", rf"\0e{layout.exponent}")
        values[indices] = layout.factor * digits.cast(pa.float64()).to_numpy()
    if column_format.time_unit:
        fill_durations(values, cells, column_format.time_unit)
    constants = {
        **BOOLEANS,
        **(_BOOLEAN_ALIASES if column_format.kind == "boolean" else {ACCOUNTING_ZERO_KEY: 0.0}),
    }
    for constant, constant_indices in groups.group_indices(lambda token: constants.get(token.key)):
        values[constant_indices] = constant
    return values

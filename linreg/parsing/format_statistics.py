"""The counts from which a column's format is inferred. They accumulate over blocks in bounded memory."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from linreg.core.arrays import FloatArray
from linreg.parsing.cells import Cells, TextArray, to_text_array
from linreg.parsing.dates import MONTH_COUNT, DateArray, extract_days, extract_years
from linreg.parsing.notations.durations import DurationStatistics
from linreg.parsing.tokens import ACCOUNTING_ZERO_KEY, CURRENCY_PATTERN, CellToken, NumberStyle, classify_text
lazy from linreg.parsing.notations.marks import get_mark_kinds, remove_marks

# Bounds the size of the counters of words and of units.
_MAX_COUNTER_KEYS = 50
_MAX_MARKED_SHAPES = 500
_MIN_PADDED_CODE_LENGTH = 5


@dataclass
class FormatStatistics:
    """Counts and flags over the cells of one column.

    A stored number is one that the file or the CSV parser supplied as a float, and not as text.
    """

    reads_date_names: bool = True  # quarters and translated month names count as dates

    # The number cells, by style and unit.
    number_counts: Counter[tuple[NumberStyle, str]] = field(default_factory=Counter)
    stored_number_count: int = 0  # the stored numbers, which are also counted above as plain
    has_lost_text: bool = False  # the CSV parser discarded the text of some numbers
    has_proven_decimal_point: bool = False  # cells whose text is not counted here had decimal points
    # Some number has more than two digits or a fraction, so the column is not only ranks or small counts.
    has_long_numbers: bool = False
    has_three_digit_integers: bool = False  # some number text is three digits, such as 950
    has_stored_hundreds: bool = False  # some stored number has a magnitude of at least 100
    has_thousands_separators: bool = (
        False  # some number has unambiguous thousands separators: 1,234.5 or 1 234
    )
    has_parenthesised_negatives: bool = False  # some negative number is written (5)
    has_trailing_minus: bool = False  # some negative number is written 5-
    has_accounting_zeros: bool = False  # some zero is written $ -
    has_fractions: bool = False  # some number is not an integer, as far as a sample shows
    has_padded_codes: bool = False  # some number is like 02134
    max_unmarked_digits: int = (
        0  # the most digits before the decimal mark, of a number with no unit but a currency
    )
    # The cells that may have marks, such as 1.2M and <30, by shape. They are also counted as written.
    marked_shapes: Counter[str] = field(default_factory=Counter)
    mark_examples: dict[str, str] = field(default_factory=dict)  # the first cell of each of those shapes
    durations: DurationStatistics = field(default_factory=DurationStatistics)

    date_count: int = 0  # the cells that have the shape of a date, valid or not
    day_first_count: int = 0  # the cells that are valid dates in day-first order
    month_first_count: int = 0  # the cells that are valid dates in month-first order
    depends_on_date_order: bool = False  # some cell parses differently in the two orders
    date_pattern: str = ""  # the day-first pattern of the first date
    has_dotted_dates: bool = False  # some date is written 01.02.2024
    has_time_zones: bool = False  # some time has a UTC offset
    year_range_count: int = 0  # the dates that could be two consecutive years, such as 2006-07
    two_digit_years: set[int] = field(default_factory=set)  # the two-digit years, as written
    # The first fields of dates such as 24/01/05, which could be the years instead.
    leading_date_fields: set[int] = field(default_factory=set)

    date_name_example: str = ""  # the first quarter or translated month name
    date_name_words: set[str] = field(default_factory=set)  # the letters of the first such texts
    iso_date_count: int = 0  # the valid dates such as 2024-03-01
    iso_days: set[int] = field(default_factory=set)  # their days of the month

    boolean_count: int = 0  # the cells such as TRUE and false
    word_count: int = 0  # the cells that are not blank, a value or a missing-value marker
    word_frequencies: Counter[str] = field(default_factory=Counter)  # of the first distinct words, by key
    missing_markers: dict[str, str] = field(default_factory=dict)  # the first text of each marker, by key

    @property
    def filled_count(self) -> int:
        """The number of cells that are neither blank nor a missing-value marker."""
        return self.number_counts.total() + self.boolean_count + self.date_count + self.word_count

    @property
    def has_month_like_codes(self) -> bool:
        """Whether the dates are codes such as SET-10 and SET-12: one month in capitals, in several years."""
        is_code = re.fullmatch(r"[A-Z]{3,6}[- ]\d\d", self.date_name_example) is not None
        return is_code and len(self.date_name_words) == 1 and len(self.two_digit_years) > 1

    def count_number_styles(self, *styles: NumberStyle) -> int:
        """Return the number of cells that are numbers in any of `styles`."""
        return sum(count for (style, _), count in self.number_counts.items() if style in styles)

    def add_cells(self, cells: Cells) -> None:
        """Update the statistics with the `cells` of one block."""
        if cells.numbers is not None:
            self._add_stored_numbers(cells.numbers, cells.finite_range)
            self.has_lost_text |= cells.has_lost_text
        if not cells.has_texts:
            return
        if any(token.may_be_marked for token in cells.token_groups.tokens):
            cells = self._add_notations(cells)
        groups = cells.token_groups
        for text, token, count in zip(groups.texts, groups.tokens, groups.counts, strict=True):
            if token.kind == "number":
                self._add_number_texts(text, token, count)
            elif token.is_missing_marker:
                self.missing_markers.setdefault(token.key, text.strip())
            elif token.kind == "boolean":
                self.boolean_count += count
            elif token.kind == "word":
                self.word_count += count
                if len(self.word_frequencies) < _MAX_COUNTER_KEYS or token.key in self.word_frequencies:
                    self.word_frequencies[token.key] += count
            elif token.kind == "date":
                self.date_count += count
                self.date_pattern = self.date_pattern or token.date_patterns[0]
                self.has_dotted_dates |= token.date_patterns[0].startswith("%d.")
                self.has_time_zones |= "%z" in token.date_patterns[0]
        if any(token.kind == "date" for token in groups.tokens):
            day_first_dates = cells.parse_dates(day_first=True)
            month_first_dates = cells.parse_dates(day_first=False)
            self.day_first_count += int(np.count_nonzero(~np.isnat(day_first_dates)))
            self.month_first_count += int(np.count_nonzero(~np.isnat(month_first_dates)))
            self.depends_on_date_order |= not np.array_equal(
                day_first_dates, month_first_dates, equal_nan=True
            )
            iso_dates = day_first_dates[cells.is_iso_date & ~np.isnat(day_first_dates)]
            self.iso_date_count += len(iso_dates)
            # A day above 12 proves that none was swapped, and the first dates usually include one.
            for dates in (iso_dates[:100], iso_dates):
                if max(self.iso_days, default=0) <= MONTH_COUNT:
                    self.iso_days.update(np.unique(extract_days(dates)).tolist())
            self._add_years(cells, np.where(np.isnat(day_first_dates), month_first_dates, day_first_dates))

    def remove_marks(self, notations: tuple[str, ...]) -> FormatStatistics:
        """Return the statistics that the cells would have without the marks of `notations`."""
        if not notations:
            return self
        result = replace(
            self, number_counts=self.number_counts.copy(), word_frequencies=self.word_frequencies.copy()
        )
        for shape, count in self.marked_shapes.items():
            if number := remove_marks(shape, get_mark_kinds(notations)):
                token = classify_text(shape)
                if token.kind == "number":
                    result.number_counts -= Counter({(token.number_style, token.unit): count})
                else:
                    result.word_count -= count
                    result.word_frequencies -= Counter({token.key: count})
                result._add_number_texts(shape, number.token, count)
        return result

    def _add_notations(self, cells: Cells) -> Cells:
        """Return `cells` with their date names rewritten."""
        groups = cells.token_groups
        for code, (text, token) in enumerate(zip(groups.texts, groups.tokens, strict=True)):
            has_capacity = len(self.marked_shapes) < _MAX_MARKED_SHAPES or text in self.marked_shapes
            if token.may_be_marked and has_capacity and remove_marks(text):
                self.marked_shapes[text] += groups.counts[code]
                if text not in self.mark_examples:
                    self.mark_examples[text] = cells.get_text(int(np.argmax(groups.codes == code))).strip()
        self.durations.add_cells(cells)
        if not (self.reads_date_names and (rewritten := cells.rewritten_dates)):
            return cells
        if len(self.date_name_words) < 2:
            self.date_name_words.update("".join(filter(str.isalpha, text)) for text in groups.texts if text)
        if not self.date_name_example and len(
            changed := cells.texts.filter(pc.not_equal(cells.texts, rewritten.texts))
        ):
            self.date_name_example = changed[0].as_py().strip()
        return rewritten

    def _add_years(self, cells: Cells, dates: DateArray) -> None:
        years = extract_years(dates[cells.has_two_digit_year & ~np.isnat(dates)])
        self.two_digit_years.update(np.unique(years % 100).tolist())
        prefixes = pc.utf8_slice_codeunits(_select_date_texts(cells, "%d.%m.%y.*"), 0, 2).unique().to_pylist()
        self.leading_date_fields.update(int(prefix.rstrip("-/.")) for prefix in prefixes)
        year_months = _select_date_texts(cells, "%Y[-/]%m")
        is_year_range = (_parse_field(year_months, 0, 4) + 1) % 100 == _parse_field(year_months, 5, 7)
        self.year_range_count += int(np.count_nonzero(is_year_range))

    def _add_stored_numbers(self, numbers: FloatArray, finite_range: tuple[float, float] | None) -> None:
        if not finite_range:
            if np.isinf(numbers).any():
                self.missing_markers.setdefault("inf", "inf")
            numbers = numbers[np.isfinite(numbers)]
        if not len(numbers):
            return
        self.number_counts["plain", ""] += len(numbers)
        self.stored_number_count += len(numbers)
        max_magnitude = max(map(abs, finite_range or (numbers.min(), numbers.max())))
        self.has_stored_hundreds |= bool(max_magnitude >= 100)
        self.max_unmarked_digits = max(
            self.max_unmarked_digits, len(str(math.floor(max_magnitude)).lstrip("0"))
        )
        self.has_fractions |= bool((numbers[:100] % 1).any())
        # The first 100 numbers usually include a fraction, which saves a pass over the others.
        self.has_long_numbers = (
            self.has_long_numbers
            or self.has_stored_hundreds
            or any((sample != np.floor(sample)).any() for sample in (numbers[:100], numbers))
        )

    def _add_number_texts(self, text: str, token: CellToken, count: int) -> None:
        key = token.number_style, token.unit
        # With this many distinct units the cells are words: in `12 Elm Street`, the street is not a unit.
        if token.unit and key not in self.number_counts and len(self.number_counts) >= _MAX_COUNTER_KEYS:
            self.word_count += count
            return
        self.number_counts[key] += count
        self.has_long_numbers |= len(token.digits) > 2
        self.has_three_digit_integers |= len(token.digits) == 3 and token.digits.isdigit()
        self.has_fractions |= not token.digits.isdigit()
        self.has_padded_codes |= token.digits[0] == "0" and len(token.digits) >= _MIN_PADDED_CODE_LENGTH
        if not token.unit or CURRENCY_PATTERN.fullmatch(token.unit):
            integer_part = re.sub(r"[.,](?:\d{1,2}|\d{4,})$|\D", "", token.digits)
            self.max_unmarked_digits = max(self.max_unmarked_digits, len(integer_part.lstrip("0")))
        self.has_parenthesised_negatives |= token.is_negative and "(" in text
        self.has_trailing_minus |= token.is_negative and text.rstrip().endswith(("-", "−", "–"))
        self.has_accounting_zeros |= token.key == ACCOUNTING_ZERO_KEY
        separators = [character for character in token.digits if character not in "0123456789eE+-"]
        self.has_thousands_separators |= len(separators) > 1 or (
            bool(separators) and separators[0] not in ".,"
        )


def _select_date_texts(cells: Cells, regex: str) -> TextArray:
    """Return the trimmed texts whose day-first strptime pattern matches `regex`."""
    mask = cells.token_groups.build_mask(lambda token: re.fullmatch(regex, token.date_patterns[0]))
    return pc.utf8_trim_whitespace(cells.normalised_texts.filter(mask)) if mask.any() else to_text_array([])


def _parse_field(texts: TextArray, start: int, stop: int) -> Any:
    return pc.utf8_slice_codeunits(texts, start, stop).cast("int64").to_numpy()

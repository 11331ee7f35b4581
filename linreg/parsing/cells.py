"""The unconverted cells of a file, in blocks of rows."""

import datetime
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linreg.core.arrays import BoolArray, FloatArray, IntArray
from linreg.core.names import normalise_name
from linreg.parsing.dates import DATE_TYPE, DateArray
from linreg.parsing.token_groups import TokenGroups, get_utf8_buffers, group_by_shape
from linreg.parsing.tokens import FULL_WIDTH_TO_ASCII
lazy from linreg.parsing.notations.date_names import is_named_date_shape, rewrite_date
lazy from linreg.parsing.notations.numeric_dates import parse_matching_dates

type TextArray = Any  # a pyarrow array of large_string without nulls
type Moments = tuple[int, float, float]

# The maximum size of a block, which bounds the memory of a scan.
MAX_BLOCK_CELLS = 500_000
_SAMPLE_SIZE = 1_000
_FULL_WIDTH_LEAD_BYTE = 0xEF  # in UTF-8


@dataclass(frozen=True, eq=False)
class Cells:
    """The cells of one column in one block. A cell is its number if it has one, and otherwise its text."""

    numbers: FloatArray | None = None  # NaN where the cell is not a number
    texts: TextArray = None  # "" where the cell is a number or blank
    # The CSV parser converted the numbers from text, which may have had a decimal point, and discarded it.
    has_lost_text: bool = False
    _date_cache: dict[tuple[int, bool], DateArray] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.numbers) if self.numbers is not None else len(self.texts)

    @property
    def has_texts(self) -> bool:
        """Whether `texts` is not None. A subclass may compute them only on demand."""
        return self.texts is not None

    @cached_property
    def finite_range(self) -> tuple[float, float] | None:
        """The minimum and maximum if every cell is a finite number, in which case most checks are skipped."""
        if (
            self.numbers is None
            or not len(self.numbers)
            or not math.isfinite(minimum := float(self.numbers.min()))
        ):
            return None
        return (minimum, maximum) if math.isfinite(maximum := float(self.numbers.max())) else None

    @cached_property
    def moments(self) -> Moments:
        """The result of `compute_moments` for `numbers`."""
        return compute_moments(np.zeros(0) if self.numbers is None else self.numbers)

    @cached_property
    def normalised_texts(self) -> TextArray:
        """The texts with full-width digits and signs converted to ASCII."""
        if not (get_utf8_buffers(self.texts)[1] == _FULL_WIDTH_LEAD_BYTE).any():
            return self.texts
        return to_text_array([text.translate(FULL_WIDTH_TO_ASCII) for text in self.texts.to_pylist()])

    @cached_property
    def encoded_texts(self) -> pa.DictionaryArray | None:
        """The texts as a dictionary if they mostly repeat, as category levels do, and otherwise None."""
        if len(self) <= 2 * _SAMPLE_SIZE or len(self.texts[:_SAMPLE_SIZE].unique()) >= _SAMPLE_SIZE / 2:
            return None
        encoded = self.texts.dictionary_encode()
        return encoded if len(encoded.dictionary) < len(self) / 2 else None

    @cached_property
    def distinct_cells(self) -> tuple[Cells, IntArray] | None:
        """If there are `encoded_texts`: the distinct texts, and the index of each cell among them."""
        encoded = self.encoded_texts
        return None if encoded is None else (Cells(texts=encoded.dictionary), encoded.indices.to_numpy())

    @cached_property
    def token_groups(self) -> TokenGroups:
        """The texts, grouped by shape and classified."""
        if not (distinct := self.distinct_cells):
            return group_by_shape(self.normalised_texts)
        groups = distinct[0].token_groups
        codes = groups.codes.take(distinct[1])
        return TokenGroups(codes, groups.texts, groups.tokens, np.bincount(codes).tolist())

    @cached_property
    def is_filled(self) -> BoolArray:
        """A mask of the cells that are not blank."""
        if self.finite_range:
            return np.ones(len(self), dtype=bool)
        is_filled = np.zeros(len(self), dtype=bool) if self.numbers is None else ~np.isnan(self.numbers)
        if self.has_texts:
            is_filled |= self.token_groups.build_mask(lambda token: token.kind != "blank")
        return is_filled

    @cached_property
    def has_two_digit_year(self) -> BoolArray:
        """A mask of the texts that are dates with a two-digit year."""
        return self.token_groups.build_mask(lambda token: "%y" in token.date_patterns[0])

    @cached_property
    def is_iso_date(self) -> BoolArray:
        """A mask of the texts such as 2024-03-01, which is also how a workbook's date cells are formatted."""
        return self.token_groups.build_mask(lambda token: token.date_patterns[0].startswith("%Y-%m-%d"))

    @cached_property
    def rewritten_dates(self) -> Cells | None:
        """These cells with quarters and translated month names in English, or None if they have none."""
        groups = self.token_groups
        is_named = np.array(
            [
                token.may_be_marked and is_named_date_shape(text)
                for text, token in zip(groups.texts, groups.tokens, strict=True)
            ],
            dtype=bool,
        )
        if not is_named.any():
            return None
        mask = pa.array(is_named[groups.codes])
        encoded = self.normalised_texts.filter(mask).dictionary_encode()
        replacements = to_text_array(list(map(rewrite_date, encoded.dictionary.to_pylist())))
        return Cells(self.numbers, pc.replace_with_mask(self.texts, mask, replacements.take(encoded.indices)))

    def parse_dates(self, day_first: bool, is_utc: bool = False) -> DateArray:
        """Parse the texts in the order given by `day_first`, with NaT where a text is not a date.

        The result is cached, because both format inference and conversion need it.
        """
        if distinct := self.distinct_cells:
            return distinct[0].parse_dates(day_first, is_utc).take(distinct[1])
        groups = self.token_groups
        depends_on_order = any(len(set(token.date_patterns)) > 1 for token in groups.tokens)
        pattern_index = int(depends_on_order and not day_first)
        if (key := (pattern_index, is_utc)) not in self._date_cache:
            dates = self._date_cache[key] = np.full(len(self), "NaT", dtype=DATE_TYPE)
            for pattern, indices in groups.group_indices(
                lambda token: token.date_patterns[pattern_index] or None
            ):
                texts = self.normalised_texts
                texts = texts if len(indices) == len(texts) else texts.take(indices)
                dates[indices] = parse_matching_dates(texts, pattern, is_utc)
        return self._date_cache[key]

    def compute_summaries(self) -> None:
        """Fill the caches that every pass reads, so that a worker thread can do it in advance."""
        _ = self.finite_range, self.moments, self.has_texts and self.token_groups

    def take_rows(self, indices: IntArray) -> Cells:
        """Return the cells at `indices`."""
        numbers = None if self.numbers is None else self.numbers[indices]
        return Cells(numbers, None if self.texts is None else self.texts.take(indices), self.has_lost_text)

    def blank_markers(self, markers: Sequence[str]) -> Cells:
        """Return these cells with each text that matches one of `markers` replaced by a blank."""
        if not markers or self.texts is None:
            return self
        keys = set(map(normalise_name, markers))
        matches = [text for text in self.texts.unique().to_pylist() if normalise_name(text) in keys]
        texts = pc.if_else(pc.is_in(self.texts, to_text_array(matches)), "", self.texts)
        return Cells(self.numbers, to_text_array(texts), self.has_lost_text)

    def to_source_texts(self) -> TextArray:
        """Return every cell as text. Numbers are formatted by `format_source_cell`."""
        if self.numbers is None:
            return self.texts
        formatted = to_text_array([format_source_cell(number) for number in self.numbers.tolist()])
        return formatted if self.texts is None else pc.if_else(np.isnan(self.numbers), self.texts, formatted)

    def get_text(self, index: int) -> str:
        """Return the cell at `index` as text."""
        text = "" if self.texts is None else str(self.texts[index].as_py())
        return text or ("" if self.numbers is None else format_source_cell(float(self.numbers[index])))


@dataclass(frozen=True, eq=False)
class CellBlock:
    """The cells of a range of rows."""

    row_numbers: IntArray  # as in the file, from 1
    columns: dict[int, Cells]  # by column index
    # By row number, the defect of each row that does not align with the header: "long", "short" or "joined".
    malformed_rows: dict[int, str] = field(default_factory=dict)
    progress: float = 1.0  # the fraction of the file that has been read after this block

    def filter_rows(self, mask: BoolArray) -> CellBlock:
        """Return the rows for which `mask` is True."""
        if mask.all():
            return self
        indices = np.flatnonzero(mask)
        columns = {index: cells.take_rows(indices) for index, cells in self.columns.items()}
        removed_rows = set(self.row_numbers[~mask].tolist()) if self.malformed_rows else set()
        malformed_rows = {
            row: defect for row, defect in self.malformed_rows.items() if row not in removed_rows
        }
        return CellBlock(self.row_numbers[indices], columns, malformed_rows, self.progress)

    def get_row_texts(self, index: int) -> list[str]:
        """Return the cells of the row at `index` in this block, as text."""
        return [cells.get_text(index) for cells in self.columns.values()]


@np.errstate(all="ignore")
def compute_moments(numbers: FloatArray) -> Moments:
    """Return the count, sum and sum of squares of those `numbers` that are not NaN."""
    if np.isnan(total := np.einsum("i->", numbers)):
        numbers = numbers[~np.isnan(numbers)]
        total = np.einsum("i->", numbers)
    return len(numbers), float(total), float(np.einsum("i,i", numbers, numbers))


def to_text_array(values: Any) -> TextArray:
    """Convert `values`, a sequence of strings or a pyarrow array, to a TextArray. Nulls become ""."""
    array = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values, pa.large_string())
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    if array.type != pa.large_string():
        array = array.cast(pa.large_string())
    return array.fill_null("") if array.null_count else array


def format_source_cell(value: object) -> str:
    """Format the `value` of a workbook or DataFrame cell as a user would type it: 3.0 becomes "3"."""
    if isinstance(value, str):
        return value
    if isinstance(value, (bool, np.bool_)):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return "" if value is None else str(value)


def build_cells(values: Sequence[Any]) -> Cells:
    """Build the cells of one column from Python `values` of any mix of types."""
    types = set(map(type, values))
    if types <= {str}:
        return Cells(texts=to_text_array(values))
    if types <= {float, int}:
        return Cells(np.array(values, dtype=float))
    number_mask = [type(value) in (float, int, np.float64) for value in values]
    texts = to_text_array(
        [
            "" if is_number else format_source_cell(value)
            for value, is_number in zip(values, number_mask, strict=True)
        ]
    )
    if not any(number_mask):
        return Cells(texts=texts)
    numbers = [value if is_number else np.nan for value, is_number in zip(values, number_mask, strict=True)]
    return Cells(np.array(numbers, dtype=float), texts)


def build_block(rows: Sequence[Sequence[Any]], first_row: int, column_count: int) -> CellBlock:
    """Build a block from `rows`, numbered from `first_row` and truncated or padded to `column_count`."""
    columns = list(zip_longest(*(row[:column_count] for row in rows), fillvalue=""))
    columns += [("",) * len(rows)] * (column_count - len(columns))
    return CellBlock(np.arange(first_row, first_row + len(rows)), dict(enumerate(map(build_cells, columns))))

"""The first rows of a file, and their comparison with the data rows below them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from linreg.parsing.tokens import CellToken, TokenKind, classify_cell
lazy from linreg.parsing.notations.shapes import classify_notation

# A cell of a units row, such as `[kg]`, `in euros`, `m/s` or `-`.
_UNIT_PATTERN = re.compile(
    r"[(\[].*[)\]]|in .+|units?:?|.*[%°$€£¥/²³].*|[-–KCFht]"
    r"|[kcmµμnMG]?(?:m[23]?|g|s|l|L|W|Wh|Pa|N|J|V|A|Hz|bar|mol)"
    r"|(?i:usd|eur|gbp|ft|in|lbs?|oz|min|sec|hrs?|hours|days|years|yrs?|sq\.? ?ft|mph|pp[mb]|count|pcs|deg)"
)
_MAX_UNIT_LENGTH = 39
_YEAR_PATTERN = re.compile(r"(?:1[89]|2[01])\d\d")
_FLAGGED_YEAR_PATTERN = re.compile(rf"({_YEAR_PATTERN.pattern}) ?(?:\*+|\([a-z]{{1,4}}\.?\))")


def has_only_years(texts: Sequence[str]) -> bool:
    """Return whether all `texts` are years from 1800 to 2199."""
    return all(map(_YEAR_PATTERN.fullmatch, texts))


class HeadRow:
    """One of the first rows of a file, with its cells classified.

    Args:
        number: The row's number in the file, from 1.
        cells: The text of each cell.
    """

    def __init__(self, number: int, cells: Sequence[str]) -> None:
        self.number, self.cells = number, cells
        self.tokens: dict[int, CellToken] = {}  # of the filled cells, by column index
        for index, cell in enumerate(cells):
            if cell and (token := classify_cell(cell)).kind != "blank":
                self.tokens[index] = token

    @property
    def first_text(self) -> str:
        """The trimmed text of the first filled cell."""
        return self.cells[next(iter(self.tokens))].strip()

    @property
    def first_token(self) -> CellToken:
        """The token of the first filled cell."""
        return next(iter(self.tokens.values()))

    @property
    def word_notations(self) -> dict[int, str | None]:
        """The notation of each word, such as "duration" for `5:47`, or None, by column index."""
        return {
            index: classify_notation(token.key) if token.has_digits else None
            for index, token in self.tokens.items()
            if token.kind == "word"
        }

    @property
    def number_texts(self) -> list[str]:
        """The trimmed texts of the numbers that have no unit."""
        indices = [index for index, token in self.tokens.items() if token.kind == "number" and not token.unit]
        return [self.cells[index].strip() for index in indices]

    @property
    def texts(self) -> list[str]:
        """The trimmed texts of the filled cells."""
        return [self.cells[index].strip() for index in self.tokens]


class BodyProfile:
    """The columns, kinds and units of a typical data row.

    Args:
        rows: The non-blank rows to sample. They may start with titles and the header.
        reads_notations: Whether a row such as `Oslo,5:47` can be data, although it has only words.
    """

    def __init__(self, rows: list[HeadRow], reads_notations: bool) -> None:
        self._reads_notations = reads_notations
        # Prefer rows that have a value and several cells. Skip the first third, which may be titles.
        value_rows = [row for row in rows if any(token.is_value for token in row.tokens.values())]
        if reads_notations and len(value_rows) == 1:  # it may be a header such as `name,5K`, above durations
            later_rows = [row for row in rows if row.number > value_rows[0].number]
            value_rows += [row for row in later_rows if any(row.word_notations.values())]
        rows = value_rows or rows
        max_width = max(len(row.tokens) for row in rows)
        rows = [row for row in rows if len(row.tokens) > 1 or max_width == 1] or rows
        self.rows = rows[len(rows) // 3 if len(rows) > 2 else -1 :]
        filled_counts = Counter(index for row in self.rows for index in row.tokens)
        # The columns that at least half of the sampled rows fill.
        self.used_columns = {
            index for index, count in filled_counts.items() if 2 * count >= len(self.rows)
        } or set(filled_counts)
        # The most frequent kind, and the units, of each value column: one that is not mostly words.
        self.value_kinds: dict[int, TokenKind] = {}
        self.units: dict[int, set[str]] = {}
        for index in filled_counts:
            tokens = [row.tokens[index] for row in self.rows if index in row.tokens]
            kind_counts = Counter(token.kind for token in tokens if not token.is_missing_marker)
            if kind_counts and (kind := kind_counts.most_common(1)[0][0]) != "word":
                self.value_kinds[index], self.units[index] = kind, {token.unit for token in tokens}

    def is_wide(self, row: HeadRow) -> bool:
        """Return whether `row` fills most of the used columns, or all but the first, as `,y` does."""
        filled_count = len(self.used_columns & row.tokens.keys())
        is_only_first_blank = (
            filled_count == len(self.used_columns) - 1 and min(self.used_columns) not in row.tokens
        )
        return filled_count > 0 and (2 * filled_count > len(self.used_columns) or is_only_first_blank)

    def count_values(self, row: HeadRow) -> int:
        """Count the cells of `row` that are in a value column and match its kind."""
        return self._match_value_columns(row).count(True)

    def count_words(self, row: HeadRow) -> int:
        """Count the cells of `row` that are in a value column and do not match its kind."""
        return self._match_value_columns(row).count(False)

    def has_numeric_names(self, row: HeadRow) -> bool:
        """Return whether the numbers in `row` are column names, such as years or wavelengths.

        They must form a series, and at most a quarter of the cells below them may look like them.
        """
        texts = row.number_texts
        if self._reads_notations and len(texts) == 1:  # the series may end in a flagged year: `2019,2020 (p)`
            texts += [match[1] for text in row.texts if (match := _FLAGGED_YEAR_PATTERN.fullmatch(text))]
        if len(texts) < 2 or not all(text.isdecimal() and len(text) < 9 for text in texts):
            return False
        steps = {int(current) - int(previous) for previous, current in pairwise(texts)}
        if are_years := has_only_years(texts) and len(set(texts)) == len(texts):
            # Distinct years beside another cell, as in `land,2019,2022`, or in steps of 1, 5 or 10.
            is_series = len(texts) < len(row.tokens) or steps <= {1, -1, 5, 10}
        else:
            # Equal increasing steps: three integers from 0, as in `0,1,2`, or five from any other start.
            is_series = len(steps) == 1 and min(steps) > 0 and len(texts) >= (3 if texts[0] == "0" else 5)
        if not is_series:
            return False
        columns = [index for index, token in row.tokens.items() if token.kind == "number"]
        other_rows = [other for other in self.rows if other is not row]
        body_texts = [
            other.cells[index].strip() for other in other_rows for index in columns if index in other.tokens
        ]
        similar_count = sum(has_only_years([text]) if are_years else text.isdecimal() for text in body_texts)
        return bool(other_rows) and 4 * similar_count <= len(body_texts)

    def is_units_row(self, row: HeadRow) -> bool:
        """Return whether `row` has no value, and at least half of its words in value columns are units."""
        if any(token.is_value for token in row.tokens.values()):
            return False
        texts = [
            row.cells[index].strip()
            for index, token in row.tokens.items()
            if not token.is_missing_marker and index in self.value_kinds
        ]
        if texts:
            unit_count = sum(
                len(text) <= _MAX_UNIT_LENGTH and bool(_UNIT_PATTERN.fullmatch(text)) for text in texts
            )
            return 2 * unit_count >= len(texts)
        # In `,-,-` a dash means "no unit". A data row with missing numbers would still have its label.
        return set(row.texts) <= {"-", "–"} and any(
            self.value_kinds.get(index) != "number" for index in self.used_columns - row.tokens.keys()
        )

    def _match_value_columns(self, row: HeadRow) -> list[bool]:
        """For each non-missing cell of `row` in a value column, return whether it matches the column."""
        return [
            token.kind == self.value_kinds[index]
            # `2019 sales` is a name: it parses as a number, but with a word that is no unit of the column.
            and not (token.unit not in self.units[index] and token.unit[:1].isalpha())
            for index, token in row.tokens.items()
            if index in self.value_kinds and not token.is_missing_marker
        ]

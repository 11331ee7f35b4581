"""Detection of a second table below the first: a header after a blank row or a title."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from linreg.core.arrays import BoolArray
from linreg.core.names import normalise_name
from linreg.io.layout.head_rows import HeadRow, has_only_years
from linreg.io.layout.header import HeaderLayout
from linreg.parsing.cells import CellBlock
from linreg.parsing.tokens import is_ruled_line

_CONTEXT_ROW_COUNT = 6
_MAX_CANDIDATES = 200
_CONTINUATION = re.compile(r"\b(?:page|seite|página|pagina) ?\d|\b(?:continued|cont'd|contd|fortsetzung)\b")


@dataclass(frozen=True)
class NextTable:
    """The start of another table. Rows are numbered as in the file, from 1."""

    first_row: int  # of its title, or of its header if it has none
    header_row: int
    caption: str  # its title, or the names in its header
    has_same_header: bool


class NextTableFinder:
    """Searches the blocks of one pass for the first `NextTable`, and stores it in `result`.

    Args:
        layout: The header of the first table.
        value_indices: Its number and date columns.
        data_rows: Rows that the user has declared not to start a table.
    """

    def __init__(
        self, layout: HeaderLayout, value_indices: Collection[int], data_rows: Collection[int]
    ) -> None:
        self.result: NextTable | None = None
        self._layout, self._value_indices, self._data_rows = layout, value_indices, data_rows
        self._previous_block: CellBlock | None = None
        self._candidate_count = 0
        self._pending: NextTable | None = None  # it counts once a row with a value follows it

    def add_block(self, block: CellBlock) -> None:
        """Search the next `block`, which still has its blank rows."""
        if self.result or not self._value_indices:
            return
        columns = [block.columns[index] for index in self._value_indices]
        has_value = np.ones(len(block.row_numbers), dtype=bool)
        if not any(cells.finite_range for cells in columns):
            has_value, word_counts = np.zeros_like(has_value), np.zeros(len(has_value), dtype=int)
            for cells in columns:
                if cells.numbers is not None:
                    has_value |= ~np.isnan(cells.numbers)
                if cells.texts is not None:
                    has_value |= cells.token_groups.build_mask(lambda token: token.is_value)
                    word_counts += cells.token_groups.build_mask(lambda token: token.kind == "word")
            is_candidate = ~has_value & (word_counts > 0)
            # A header of years has values. It follows a title and a blank row, which have none.
            is_candidate[2:] |= has_value[2:] & ~has_value[1:-1] & ~has_value[:-2]
            self._search_headers(block, is_candidate)
        if self._pending and (has_value & (block.row_numbers > self._pending.header_row)).any():
            self.result = self._pending
        self._previous_block = block

    def _search_headers(self, block: CellBlock, is_candidate: BoolArray) -> None:
        for index in np.flatnonzero(is_candidate)[: _MAX_CANDIDATES - self._candidate_count].tolist():
            if not self._pending:
                self._candidate_count += 1
                self._pending = self._find_table_start(self._get_rows_upwards(block, index))

    def _get_rows_upwards(self, block: CellBlock, index: int) -> list[HeadRow]:
        """Return the row at `index`, followed by the few rows above it."""
        locations = [(block, above) for above in range(index, -1, -1)[:_CONTEXT_ROW_COUNT]]
        if previous := self._previous_block:
            indices = range(len(previous.row_numbers))[::-1][: _CONTEXT_ROW_COUNT - len(locations)]
            locations += [(previous, above) for above in indices]
        return [HeadRow(int(part.row_numbers[row]), part.get_row_texts(row)) for part, row in locations]

    def _find_table_start(self, rows: Sequence[HeadRow]) -> NextTable | None:
        header, *rows_above = rows
        names = [normalise_name(text) for text in header.texts]
        has_same_header = names == [normalise_name(label) for label in self._layout.labels if label.strip()]
        years = header.number_texts
        has_years = len(years) > 1 and has_only_years(years) and _are_consecutive(years)
        is_name_row = len(set(names)) == len(names) > 1 and all(
            token.kind == "word" or (has_years and token.kind == "number") for token in header.tokens.values()
        )
        if header.number in self._data_rows or not (has_same_header or is_name_row):
            return None
        titles: list[HeadRow] = []
        has_blank_row = False
        for row in rows_above:
            if all(map(is_ruled_line, row.texts)):
                has_blank_row = True
            elif len(row.tokens) == 1 and not (has_blank_row and titles) and self._is_title(row):
                titles.append(row)
            else:
                break
        # A header that is repeated with no title, or with the title of a later page, continues the table.
        keys = {normalise_name(row.first_text) for row in titles}
        is_continued = keys <= set(map(normalise_name, self._layout.titles)) or any(
            map(_CONTINUATION.search, keys)
        )
        # With no blank row, one word among numbers may be a placeholder below a row of gaps.
        has_titled_names = bool(titles) and len(header.tokens.keys() & self._value_indices) > 1
        is_separated = (has_blank_row and bool(titles)) if has_years else (has_blank_row or has_titled_names)
        if is_continued if has_same_header else not is_separated:
            return None
        if not titles:
            return NextTable(header.number, header.number, ", ".join(header.texts), has_same_header)
        return NextTable(titles[-1].number, header.number, titles[-1].first_text, has_same_header)

    def _is_title(self, row: HeadRow) -> bool:
        is_word = row.first_token.kind == "word" or row.first_token.unit[:1].isalpha()
        return not row.first_text.startswith("#") and (is_word or has_only_years(row.texts))


def _are_consecutive(years: Sequence[str]) -> bool:
    return all(map(str.isdecimal, years)) and all(abs(int(a) - int(b)) == 1 for a, b in pairwise(years))

"""What a sheet displays but calamine does not report. Each workbook format has a module that finds it."""

import re
from dataclasses import dataclass, field

type RowsByColumn = dict[int, list[int]]  # row indices by column index, both from 0
type CellRange = tuple[tuple[int, int], tuple[int, int]]  # (top, left), (bottom, right), inclusive, from 0

BUILTIN_PERCENT_FORMATS = (9, 10)
_FORMAT_LITERAL = re.compile(r'"[^"]*"|[\\_*].')


@dataclass(frozen=True)
class SheetMarkup:
    """The cells and rows of one sheet that have each property."""

    percent_cells: RowsByColumn = field(default_factory=dict)
    empty_formulas: RowsByColumn = field(default_factory=dict)
    hidden_rows: list[int] = field(default_factory=list)  # indices from 0
    merged_ranges: list[CellRange] = field(default_factory=list)  # only those that calamine omits


def is_percent_format(format_code: str) -> bool:
    """Return whether Excel's `format_code` displays a number multiplied by 100."""
    return "%" in _FORMAT_LITERAL.sub("", format_code)

"""Rendering and alignment of table cells."""

from collections.abc import Iterable, Sequence

import pandas as pd

from linreg.core.formatting import format_number
from linreg.core.messages import Text

type TableColumn = tuple[Text, Iterable[Text]]  # the heading and the cells


def render_columns(columns: Iterable[TableColumn]) -> pd.DataFrame:
    """Return a DataFrame with the rendered heading and cells of each of `columns`."""
    return pd.DataFrame({str(heading): [str(cell) for cell in cells] for heading, cells in columns})


def render_rows(headings: Sequence[Text], rows: Iterable[Sequence[Text]]) -> pd.DataFrame:
    """Return a DataFrame with the rendered `headings` and `rows`."""
    return pd.DataFrame([list(map(str, row)) for row in rows], columns=list(map(str, headings)))


def format_numbers(values: Iterable[float | None], digits: int = 4) -> list[str]:
    """Format each of `values` with at least `digits` significant digits."""
    return [format_number(value, digits) for value in values]


def is_text_column(cells: Iterable[str]) -> bool:
    """Return whether the rendered `cells` are left-aligned: one starts with a letter or is marked ★."""
    return any(cell[:1].isalpha() or "★" in cell for cell in cells)

"""Conversions between the batch cases in the session state and the tables that they describe."""

from collections.abc import Sequence

import pandas as pd

from linreg.io.read import read_table
from linreg.io.table import Table
from linreg.model.prediction.cases import select_rows_without_target
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import BatchCases, BlankTargetRows, CaseFile, TypedRows


def to_typed_rows(frame: pd.DataFrame) -> TypedRows:
    """Return the text cells of `frame` as plain values."""
    rows = (tuple(None if pd.isna(cell) else str(cell) for cell in row) for row in frame.to_numpy())
    return TypedRows(tuple(frame.columns), tuple(rows))


def to_frame(typed_rows: TypedRows) -> pd.DataFrame:
    """Return `typed_rows` as a frame of text columns."""
    return pd.DataFrame(list(typed_rows.rows), columns=list(typed_rows.columns), dtype="str")


def add_missing_columns(typed_rows: TypedRows, names: Sequence[str]) -> TypedRows:
    """Return `typed_rows` with an empty column appended for each of `names` that it lacks."""
    missing_names = tuple(name for name in names if name not in typed_rows.columns)
    empty_cells = (None,) * len(missing_names)
    return TypedRows(typed_rows.columns + missing_names, tuple(row + empty_cells for row in typed_rows.rows))


def read_case_file(results: SessionResults, case_file: CaseFile) -> Table:
    """Return the table of `case_file`, from the cache of `results` if possible."""
    upload = case_file.upload
    return results.get_data_result(
        "case file",
        lambda: read_table(
            upload.content, name=upload.name, like=dict(case_file.formats), options=upload.options
        ),
        case_file,
        max_entries=1,
    )


def load_cases(results: SessionResults, cases: BatchCases) -> Table | pd.DataFrame:
    """Return the rows that `cases` describes. `results` supplies the cache and the training table."""
    match cases:
        case CaseFile():
            return read_case_file(results, cases)
        case TypedRows():
            return to_frame(cases).dropna(how="all").reset_index(drop=True)
        case BlankTargetRows(target):
            table = results.dataset.table
            return results.get_data_result(
                "blank target rows", lambda: _select_blank_rows(table, target), target, max_entries=1
            )


def _select_blank_rows(table: Table, target: str) -> pd.DataFrame:
    """The row numbers become a column, unless the table has a column of that name."""
    rows = select_rows_without_target(table, target)
    return rows.reset_index(drop=rows.index.name in rows)

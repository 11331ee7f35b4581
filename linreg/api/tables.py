"""The public functions that open or generate a table."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Literal

from linreg.core.validation import reject_unknown_keywords
from linreg.datasets.synthetic import DEFAULT_COEFFICIENTS, SyntheticDataConfig
from linreg.io.cell_source import FileLocation
from linreg.io.column_names import TrainingFormats
from linreg.io.read import read_table
from linreg.io.scan import Scan, scan_file
from linreg.io.table import Table
from linreg.parsing.options import ReadOptions, merge_options

type RowNumbers = Iterable[int] | int
type MissingMarkers = Iterable[str | float] | str | float
type ColumnOverrides = Mapping[str, Mapping[str, object] | str]

# An override that is not given keeps its value from `options`. None resets it to automatic.
UNSET = sentinel("UNSET")


@reject_unknown_keywords
def read(
    source: FileLocation,
    target_file: FileLocation | None = None,
    *,
    name: str | None = None,
    like: TrainingFormats | None = None,
    options: ReadOptions | None = None,
    sheet: str | int | UNSET | None = UNSET,
    encoding: str | UNSET | None = UNSET,
    separator: str | UNSET | None = UNSET,
    header: int | UNSET | None = UNSET,
    units_row: int | UNSET | None = UNSET,
    keep_rows: RowNumbers | UNSET | None = UNSET,
    skip_rows: RowNumbers | UNSET | None = UNSET,
    decimal: Literal[".", ","] | UNSET | None = UNSET,
    day_first: bool | UNSET | None = UNSET,
    missing: MissingMarkers | UNSET | None = UNSET,
    columns: ColumnOverrides | UNSET | None = UNSET,
    transpose: bool | UNSET | None = UNSET,
    rules: Mapping[str, bool] | UNSET | None = UNSET,
) -> Table:
    """Read a whole file. Its layout and formats are inferred, unless an override sets them.

    Args:
        source: The file's path, or its bytes.
        target_file: A file with one column, which is appended as the last.
        name: The table's name in messages. By default, the file's name.
        like: The `formats` of a training table, by which to read a file of new cases.
        options: A set of overrides, such as a receipt's choice. The keywords below replace its values.
        sheet: A workbook's sheet, by name or by number from 1.
        encoding: The name of a text encoding.
        separator: One character, or "tab", "spaces", "aligned" or "none".
        header: The number of the header row, or 0 for none.
        units_row: The number of the row of units, or 0 for none.
        keep_rows: Rows to keep, although they look like totals or notes.
        skip_rows: Rows to leave out.
        decimal: The decimal mark of every column.
        day_first: Whether 03/04 is 3 April, in every column.
        missing: Additional texts or codes that mean a missing value.
        columns: Overrides for single columns, such as `{"zip": {"kind": "text"}}`.
        transpose: Whether the variables are in rows. The row options then refer to the transposed table.
        rules: Inference rules to confirm or turn off, such as `{"missing_codes": False}`.
    """
    overrides = _omit_unset(
        sheet=sheet, encoding=encoding, separator=separator, header=header, units_row=units_row,
        keep_rows=keep_rows, skip_rows=skip_rows, decimal=decimal, day_first=day_first, missing=missing,
        columns=columns, transpose=transpose, rules=rules,
    )  # fmt: skip
    return read_table(source, target_file, name=name, like=like, options=merge_options(options, overrides))


@reject_unknown_keywords
def scan(
    path: str | PathLike[str],
    like: TrainingFormats | None = None,
    *,
    options: ReadOptions | None = None,
    sheet: str | int | UNSET | None = UNSET,
    encoding: str | UNSET | None = UNSET,
    separator: str | UNSET | None = UNSET,
    header: int | UNSET | None = UNSET,
    units_row: int | UNSET | None = UNSET,
    keep_rows: RowNumbers | UNSET | None = UNSET,
    skip_rows: RowNumbers | UNSET | None = UNSET,
    decimal: Literal[".", ","] | UNSET | None = UNSET,
    day_first: bool | UNSET | None = UNSET,
    missing: MissingMarkers | UNSET | None = UNSET,
    columns: ColumnOverrides | UNSET | None = UNSET,
    transpose: bool | UNSET | None = UNSET,
    rules: Mapping[str, bool] | UNSET | None = UNSET,
) -> Scan:
    """Open the CSV or Parquet file at `path` as `read` would, keeping only its first rows in memory.

    `like`, `options`, `sheet`, `encoding`, `separator`, `header`, `units_row`, `keep_rows`, `skip_rows`,
    `decimal`, `day_first`, `missing`, `columns`, `transpose` and `rules` are as for `read`.
    """
    overrides = _omit_unset(
        sheet=sheet, encoding=encoding, separator=separator, header=header, units_row=units_row,
        keep_rows=keep_rows, skip_rows=skip_rows, decimal=decimal, day_first=day_first, missing=missing,
        columns=columns, transpose=transpose, rules=rules,
    )  # fmt: skip
    return scan_file(path, like, options=merge_options(options, overrides))


@reject_unknown_keywords
def mock(
    rows: int = 100,
    noise: float = 0.0,
    seed: int = 0,
    coefficients: Sequence[float] = DEFAULT_COEFFICIENTS,
    *,
    correlation: float = 0.0,
    scale_ratio: float = 1.0,
    outliers: float = 0.0,
    curve: float = 0.0,
    uneven: float = 0.0,
) -> Table:
    """Generate a table from a known formula, with inputs that are uniform on [0, 1).

    Args:
        rows: The number of rows.
        noise: The standard deviation of the errors.
        seed: The seed of the random generator.
        coefficients: The intercept, and then one slope for each input.
        correlation: The correlation between each pair of inputs.
        scale_ratio: The range of the last input divided by that of the first.
        outliers: The share of rows whose target is shifted by ten standard deviations.
        curve: The coefficient of an added term (x1 − 0.5)².
        uneven: The noise at x1 = 1 is 1 + `uneven` times the noise at x1 = 0.
    """
    config = SyntheticDataConfig(
        rows, noise, seed, tuple(coefficients), correlation, scale_ratio, outliers, curve, uneven
    )
    return config.generate_table()


def _omit_unset(**arguments: object) -> dict[str, object]:
    return {name: value for name, value in arguments.items() if value is not UNSET}

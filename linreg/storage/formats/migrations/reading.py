"""The migration of reading overrides and column formats."""

from collections.abc import Iterable, Mapping

from linreg.storage.formats import format_1
from linreg.storage.formats.format_2.reading import ColumnFormatSchema, ColumnOptionsSchema, ReadOptionsSchema

# The rules that change a table, and that the reader of format 1 did not have.
_LATER_RULES = (
    *("missing_codes", "number_marks", "thousands_points", "durations", "date_names", "swapped_dates"),
    *("local_time", "identifiers", "header_rows", "first_table", "percent_cells", "merged_numbers"),
    "empty_formulas",
)


def migrate_read_options(options: format_1.ReadOptionsSchema) -> ReadOptionsSchema:
    """Convert the `options` of a project. They read its file as format 1 did."""
    return ReadOptionsSchema(
        **options.model_dump(exclude={"columns"}),
        columns=tuple(map(_migrate_column_options, options.columns)),
        rules=dict.fromkeys(_LATER_RULES, False),
    )


def _migrate_column_options(options: format_1.ColumnOptionsSchema) -> ColumnOptionsSchema:
    # In format 1, this kind also confirmed that a possible code is a real value.
    rules = {"missing_codes": False} if options.kind == "number" else {}
    return ColumnOptionsSchema(**options.model_dump(), rules=rules)


def migrate_column_format(column_format: format_1.ColumnFormatSchema) -> ColumnFormatSchema:
    """Convert the `column_format` of a training column."""
    is_date = column_format.kind == "date"
    return ColumnFormatSchema(**column_format.model_dump(), is_utc=is_date, is_english_only=is_date)


def migrate_column_formats(
    formats: Mapping[str, format_1.ColumnFormatSchema], date_columns: Iterable[str]
) -> dict[str, ColumnFormatSchema]:
    """Convert `formats`. A model of a DataFrame has none, but its `date_columns` were in UTC too."""
    date_format = ColumnFormatSchema(kind="date", is_utc=True, is_english_only=True)
    migrated = {name: migrate_column_format(entry) for name, entry in formats.items()}
    return migrated | {name: date_format for name in date_columns if name not in formats}

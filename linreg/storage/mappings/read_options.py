"""The mapping of reading options and column formats."""

from linreg.core import limits
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.options import ColumnOptions, ReadOptions
from linreg.storage.formats.format_2.reading import ColumnFormatSchema, ColumnOptionsSchema, ReadOptionsSchema


def serialize_read_options(options: ReadOptions) -> ReadOptionsSchema:
    """Convert reading options to the current format.

    Args:
        options: The reading overrides for a file.

    Returns:
        The schema object.

    Raises:
        ValidationError: If `options` has a value that the format cannot hold.
    """
    return ReadOptionsSchema(
        sheet=options.sheet,
        encoding=options.encoding,
        separator=options.separator,
        header=options.header,
        units_row=options.units_row,
        keep_rows=options.keep_rows,
        skip_rows=options.skip_rows,
        decimal=options.decimal,
        day_first=options.day_first,
        missing=options.missing,
        columns=tuple(_serialize_column_options(column) for column in options.columns),
        transpose=options.transpose,
        rules=dict(options.rules),
    )


def deserialize_read_options(schema: ReadOptionsSchema) -> ReadOptions:
    """Build reading options from the current format.

    Args:
        schema: The saved options.

    Returns:
        The validated options.

    Raises:
        LinregError: If an option is invalid, or the number of columns exceeds its limit.
    """
    limits.FILE_COLUMNS.enforce(len(schema.columns))
    return ReadOptions(
        sheet=schema.sheet,
        encoding=schema.encoding,
        separator=schema.separator,
        header=schema.header,
        units_row=schema.units_row,
        keep_rows=schema.keep_rows,
        skip_rows=schema.skip_rows,
        decimal=schema.decimal,
        day_first=schema.day_first,
        missing=schema.missing,
        columns=tuple(_deserialize_column_options(column) for column in schema.columns),
        transpose=schema.transpose,
        rules=frozendict(schema.rules),
    )


def serialize_column_format(column_format: ColumnFormat) -> ColumnFormatSchema:
    """Convert a column format to the current format.

    Args:
        column_format: How one training column was parsed.

    Returns:
        The schema object.

    Raises:
        ValidationError: If `column_format` has a value that the format cannot hold.
    """
    return ColumnFormatSchema(
        kind=column_format.kind,
        decimal=column_format.decimal,
        day_first=column_format.day_first,
        missing=column_format.missing,
        unit=column_format.unit,
        keep_spellings=column_format.keep_spellings,
        date_pattern=column_format.date_pattern,
        last_year=column_format.last_year,
        notations=column_format.notations,
        time_unit=column_format.time_unit,
        censored=column_format.censored,
        is_utc=column_format.is_utc,
        is_english_only=column_format.is_english_only,
    )


def deserialize_column_format(schema: ColumnFormatSchema) -> ColumnFormat:
    """Build a column format from the current format.

    Args:
        schema: The saved column format.

    Returns:
        The format with which to parse the column in new cases.
    """
    return ColumnFormat(
        kind=schema.kind,
        decimal=schema.decimal,
        day_first=schema.day_first,
        missing=schema.missing,
        unit=schema.unit,
        keep_spellings=schema.keep_spellings,
        date_pattern=schema.date_pattern,
        last_year=schema.last_year,
        notations=schema.notations,
        time_unit=schema.time_unit,
        censored=schema.censored,
        is_utc=schema.is_utc,
        is_english_only=schema.is_english_only,
    )


def _serialize_column_options(options: ColumnOptions) -> ColumnOptionsSchema:
    return ColumnOptionsSchema(
        name=options.name,
        kind=options.kind,
        decimal=options.decimal,
        day_first=options.day_first,
        missing=options.missing,
        na_is_level=options.na_is_level,
        keep_spellings=options.keep_spellings,
        date_pattern=options.date_pattern,
        last_year=options.last_year,
        time_unit=options.time_unit,
        censored=options.censored,
        rules=dict(options.rules),
    )


def _deserialize_column_options(schema: ColumnOptionsSchema) -> ColumnOptions:
    return ColumnOptions(
        name=schema.name,
        kind=schema.kind,
        decimal=schema.decimal,
        day_first=schema.day_first,
        missing=schema.missing,
        na_is_level=schema.na_is_level,
        keep_spellings=schema.keep_spellings,
        date_pattern=schema.date_pattern,
        last_year=schema.last_year,
        time_unit=schema.time_unit,
        censored=schema.censored,
        rules=frozendict(schema.rules),
    )

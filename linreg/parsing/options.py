"""The user's overrides of the inferred layout and formats."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.names import pair_names
from linreg.parsing.column_format import CensoredValue, DecimalMark, TimeUnit
from linreg.parsing.dates import is_date_pattern
from linreg.parsing.overrides.rules import COLUMN_RULES, RULES, Rule, RuleSettings, parse_rule_settings
from linreg.parsing.overrides.values import (
    convert_to_list,
    is_text_encoding,
    parse_missing_marker,
    parse_row_number,
    parse_separator,
    validate_choice,
    validate_flag,
)


@dataclass(frozen=True)
class ColumnOptions:
    """Overrides for one column. An option that is None is inferred.

    Args:
        name: The name of the column.
        kind: The type of its values.
        decimal: Its decimal mark.
        day_first: Whether 03/04 is 3 April.
        missing: Additional markers and codes for a missing value.
        na_is_level: Whether `NA` and `None` are levels of a text column, and not missing values.
        keep_spellings: Whether texts that differ only in case or final punctuation are separate levels.
        date_pattern: A strptime pattern for its dates.
        last_year: The latest year that a two-digit year can mean.
        time_unit: The unit in which its durations are read. 5:47 is 5.78 of that unit.
        censored: What a cell such as `<30` becomes: a missing value, the limit, or half of it.
        rules: The inference rules to confirm (True) or turn off (False) in it.
    """

    name: str
    kind: Literal["number", "text", "date"] | None = None
    decimal: DecimalMark | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()
    na_is_level: bool | None = None
    keep_spellings: bool | None = None
    date_pattern: str | None = None
    last_year: int | None = None
    time_unit: TimeUnit | None = None
    censored: CensoredValue | None = None
    rules: RuleSettings = frozendict()

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise LinregError(
                Message(
                    "The option columns must be keyed by column names, not {value}.", value=repr(self.name)
                )
            )
        if self.kind not in (None, "number", "text", "date"):
            raise LinregError(
                Message("The option kind must be number, text or date, not {value}.", value=repr(self.kind))
            )
        validate_flag("na_is_level", self.na_is_level)
        validate_flag("keep_spellings", self.keep_spellings)
        if self.date_pattern is not None and not is_date_pattern(self.date_pattern):
            raise LinregError(
                Message(
                    "The option date_pattern must be a pattern such as {example}, not {value}.",
                    example="%y/%m/%d",
                    value=repr(self.date_pattern),
                )
            )
        if self.last_year is not None and not (
            type(self.last_year) is int and 1800 <= self.last_year <= 2200
        ):
            raise LinregError(
                Message(
                    "The option last_year must be a year from 1800 to 2200, not {value}.",
                    value=repr(self.last_year),
                )
            )
        validate_choice("time_unit", self.time_unit, ("hours", "minutes"))
        validate_choice("censored", self.censored, ("missing", "limit", "half"))
        _normalise_value_options(self)


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for a file. An option that is None is inferred. Rows are numbered as in the file, from 1.

    Args:
        sheet: The name of a worksheet, or its number from 1.
        encoding: The name of a text encoding.
        separator: One character, or a name such as "tab", "aligned" or "none".
        header: The row of column names, or 0 if there is none.
        units_row: The row of units below the header, or 0 if there is none.
        keep_rows: Rows to read as data, even if they look like totals, comments or footnotes.
        skip_rows: Rows to omit.
        decimal: The decimal mark of every column.
        day_first: Whether 03/04 is 3 April, in every column.
        missing: Additional markers and codes for a missing value, in every column.
        columns: Overrides for single columns. A mapping such as `{"zip": {"kind": "text"}}` is converted.
        transpose: Whether the variables are in rows. The row options then refer to the transposed table.
        rules: The inference rules to confirm (True) or turn off (False), by name.
    """

    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    header: int | None = None
    units_row: int | None = None
    keep_rows: tuple[int, ...] = ()
    skip_rows: tuple[int, ...] = ()
    decimal: DecimalMark | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()
    columns: tuple[ColumnOptions, ...] = ()
    transpose: bool | None = None
    rules: RuleSettings = frozendict()

    def __post_init__(self) -> None:
        if self.sheet is not None and type(self.sheet) not in (str, int):
            raise LinregError(
                Message(
                    "The option sheet must be a sheet's name, or its number from 1, not {value}.",
                    value=repr(self.sheet),
                )
            )
        if self.encoding is not None and not is_text_encoding(self.encoding):
            raise LinregError(
                Message(
                    "The option encoding must be a name such as utf-8 or cp1250, not {value}.",
                    value=repr(self.encoding),
                )
            )
        object.__setattr__(self, "separator", parse_separator(self.separator))
        for name in ("header", "units_row"):
            if (row := getattr(self, name)) is not None:
                object.__setattr__(self, name, parse_row_number(name, row, minimum=0))
        for name in ("keep_rows", "skip_rows"):
            rows = {parse_row_number(name, row, minimum=1) for row in convert_to_list(getattr(self, name))}
            object.__setattr__(self, name, tuple(sorted(rows)))
        if conflicting_rows := set(self.keep_rows) & set(self.skip_rows):
            raise LinregError(
                Message(
                    "Row {row} is in both keep_rows and skip_rows. Remove it from one.",
                    row=min(conflicting_rows),
                )
            )
        validate_flag("transpose", self.transpose)
        object.__setattr__(self, "columns", _parse_columns(self.columns))
        _normalise_value_options(self)

    def get_column_options(self, name: str) -> ColumnOptions:
        """Return the overrides for the column `name`, which are empty if it has none."""
        return next((column for column in self.columns if column.name == name), None) or ColumnOptions(name)

    def with_column(self, name: str, **changes: Any) -> ReadOptions:
        """Return a copy with `changes` applied to the column `name`: `with_column("zip", kind="text")`."""
        _reject_unknown_options(changes, ColumnOptions)
        updated = replace(self.get_column_options(name), **changes)
        others = tuple(column for column in self.columns if column.name != name)
        return replace(self, columns=others if updated == ColumnOptions(name) else (*others, updated))

    def with_columns(self, names: Sequence[str], **changes: Any) -> ReadOptions:
        """Return a copy with `changes` applied to the columns `names`. `missing` and `rules` are added."""
        matched_names = pair_names([column.name for column in self.columns], names)
        entries = {matched_names.get(column.name, column.name): vars(column) for column in self.columns}
        for name in names:
            entry = entries.get(name, {})
            markers = entry.get("missing", ()) + changes.get("missing", ())
            rules = {**entry.get("rules", {}), **changes.get("rules", {})}
            entries[name] = entry | changes | {"missing": markers, "rules": rules}
        return self.with_changes(columns={name: entry | {"name": name} for name, entry in entries.items()})

    def with_changes(self, **changes: Any) -> ReadOptions:
        """Return a copy with `changes` applied to the file-level options."""
        _reject_unknown_options(changes, ReadOptions)
        return replace(self, **changes)

    def with_rule(self, rule: Rule, setting: bool | None) -> ReadOptions:
        """Return a copy in which `rule` is confirmed, turned off, or with a `setting` of None automatic."""
        return self.with_changes(rules={**self.rules, rule: setting})

    def with_transpose(self, transpose: bool) -> ReadOptions:
        """Return a copy with `transpose`, and without the overrides of rows and columns, which it moves."""
        return replace(
            self, transpose=transpose, header=None, units_row=None, keep_rows=(), skip_rows=(), columns=()
        )

    def is_enabled(self, rule: Rule) -> bool:
        """Return whether `rule` has not been turned off for the file."""
        return self.rules.get(rule, True)

    def with_kept_rows(self, rows: Iterable[int]) -> ReadOptions:
        """Return a copy with `rows` added to `keep_rows` and removed from `skip_rows`."""
        keep_rows = {*self.keep_rows, *rows}
        return self.with_changes(keep_rows=keep_rows, skip_rows=set(self.skip_rows) - keep_rows)

    def with_skipped_rows(self, rows: Iterable[int]) -> ReadOptions:
        """Return a copy with `rows` added to `skip_rows` and removed from `keep_rows`."""
        skip_rows = {*self.skip_rows, *rows}
        return self.with_changes(skip_rows=skip_rows, keep_rows=set(self.keep_rows) - skip_rows)


def merge_options(options: ReadOptions | None, overrides: Mapping[str, Any]) -> ReadOptions:
    """Return `options`, or the defaults if it is None, with the keyword `overrides` applied."""
    if options is not None and not isinstance(options, ReadOptions):
        raise LinregError(
            Message("The option options must be a ReadOptions, not {value}.", value=repr(options))
        )
    return (options or ReadOptions()).with_changes(**overrides)


def _reject_unknown_options(names: Iterable[str], options_class: type[ColumnOptions | ReadOptions]) -> None:
    accepted = [field.name for field in fields(options_class) if field.name != "name"]
    for name in names:
        if name not in accepted:
            raise LinregError(
                Message(
                    "There is no reading option “{name}”. The options are {options}.",
                    name=name,
                    options=", ".join(accepted),
                )
            )


def _normalise_value_options(options: ColumnOptions | ReadOptions) -> None:
    """Validate the options that both classes have, and convert `missing` to a tuple of distinct strings."""
    if options.decimal not in (None, ".", ","):
        raise LinregError(
            Message("The option decimal must be “.” or “,”, not {value}.", value=repr(options.decimal))
        )
    validate_flag("day_first", options.day_first)
    markers = map(parse_missing_marker, convert_to_list(options.missing))
    object.__setattr__(options, "missing", tuple(dict.fromkeys(markers)))
    accepted_rules = RULES if isinstance(options, ReadOptions) else COLUMN_RULES
    object.__setattr__(options, "rules", parse_rule_settings(options.rules, accepted_rules))


def _parse_columns(value: Any) -> tuple[ColumnOptions, ...]:
    """Convert a mapping by name, or a list, to options sorted by name. A string entry is a `kind`."""
    entries = (
        value.items() if isinstance(value, Mapping) else [(None, entry) for entry in convert_to_list(value)]
    )
    columns = {}
    for name, entry in entries:
        if isinstance(entry, str) and name is not None:
            entry = {"kind": entry}
        if isinstance(entry, Mapping):
            changes = {key: option for key, option in entry.items() if key != "name"}
            _reject_unknown_options(changes, ColumnOptions)
            entry = ColumnOptions(entry.get("name", name), **changes)
        if not isinstance(entry, ColumnOptions):
            raise LinregError(
                Message(
                    "The option columns must be like {example}, not {value}.",
                    example='{"zip": {"kind": "text"}}',
                    value=repr(entry),
                )
            )
        columns[entry.name] = entry
    return tuple(columns[name] for name in sorted(columns))

"""The options that override how a file is read, opening the table, and its receipt."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import click

from linreg.cli.options import OptionFactory, Params, define_choice, define_option, define_section
from linreg.cli.terminal import join_lines
from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.formatting import format_labeled
from linreg.core.messages import Message
from linreg.io.assembly import translate_os_errors
from linreg.io.cell_source import find_file
from linreg.io.column_names import TrainingFormats
from linreg.io.formats.registry import detect_file_format
from linreg.io.notes.note import Note
from linreg.io.read import read_table
from linreg.io.scan import Scan, scan_file
from linreg.io.table import Table
from linreg.parsing.options import ColumnOptions, ReadOptions
from linreg.parsing.overrides.rules import COLUMN_RULES, RULES

# A larger table is scanned, so that the memory of a command is bounded.
MAX_IN_MEMORY_BYTES = 256 * limits.MB
MAX_IN_MEMORY_CELLS = 25_000_000


@dataclass(frozen=True)
class _Flag:
    """The option that sets one field, and the keywords that stand for the field's values."""

    name: str
    values_by_keyword: Mapping[str, object] = frozendict()

    def parse_value(self, argument: object) -> object:
        """Return the field's value for an `argument` that click has parsed."""
        return self.values_by_keyword.get(argument, argument) if isinstance(argument, str) else argument

    def format_value(self, value: object) -> str:
        """Return the argument that gives the field `value`."""
        keywords = {field_value: keyword for keyword, field_value in self.values_by_keyword.items()}
        return keywords.get(value, str(value))


_DATE_ORDERS = frozendict({"day-first": True, "month-first": False})
_BOOLEANS = frozendict(yes=True, no=False)
_DECIMAL_MARKS = frozendict(point=".", comma=",")
# By field of ReadOptions.
_FILE_FLAGS = frozendict(
    sheet=_Flag("--sheet"),
    encoding=_Flag("--encoding"),
    separator=_Flag("--separator"),
    header=_Flag("--header"),
    units_row=_Flag("--units-row"),
    keep_rows=_Flag("--keep-row"),
    skip_rows=_Flag("--skip-row"),
    decimal=_Flag("--decimal", _DECIMAL_MARKS),
    day_first=_Flag("--dates", _DATE_ORDERS),
    missing=_Flag("--missing"),
)
# By field of ColumnOptions.
_COLUMN_FLAGS = frozendict(
    kind=_Flag("--column-kind"),
    decimal=_Flag("--column-decimal", _DECIMAL_MARKS),
    day_first=_Flag("--column-dates", _DATE_ORDERS),
    missing=_Flag("--column-missing"),
    na_is_level=_Flag("--column-na-is-level", _BOOLEANS),
    keep_spellings=_Flag("--column-keep-spellings", _BOOLEANS),
    date_pattern=_Flag("--column-date-pattern"),
    last_year=_Flag("--column-last-year"),
    time_unit=_Flag("--column-time-unit"),
    censored=_Flag("--column-censored"),
)


def _define_column_option(
    field: str, metavar: str, help_text: Message, value_type: type = str
) -> OptionFactory:
    # A decimal mark may also be given as the character itself.
    is_choice = "|" in metavar and field != "decimal"
    return define_option(
        f"{_COLUMN_FLAGS[field].name} column_{field}",
        f"COL {metavar}",
        help_text,
        type=(str, click.Choice(metavar.split("|")) if is_choice else value_type),
        multiple=True,
    )


READ_OPTIONS = define_section(
    Message("Reading the file (each overrides a guess; rows are numbered as in the file)"),
    define_option(
        "--scan", None, Message("Read CSV or Parquet in chunks. This is automatic for large files.")
    ),
    define_option("--sheet", "NAME", Message("A workbook's sheet, by name or by number from 1.")),
    define_option("--encoding", "NAME", Message("The text encoding, such as utf-8, cp1250 or shift_jis.")),
    define_option(
        "--separator",
        "MARK",
        Message("One character, or comma, semicolon, tab, pipe, spaces, aligned or none."),
    ),
    define_option("--header", "ROW", Message("The row of column names; 0 for none."), type=int),
    define_option("--units-row", "ROW", Message("The row of units; 0 for none."), type=int),
    define_option(
        "--keep-row keep_rows",
        "ROW",
        Message("Keep a row that was left out. Repeatable."),
        type=int,
        multiple=True,
    ),
    define_option(
        "--skip-row skip_rows", "ROW", Message("Leave a row out. Repeatable."), type=int, multiple=True
    ),
    define_option("--decimal", "point|comma", Message("The decimal mark.")),
    define_choice("--dates day_first", _DATE_ORDERS, Message("How to read a date such as 03/04/2026.")),
    define_option(
        "--missing", "MARK", Message("Text or a code that means a missing value. Repeatable."), multiple=True
    ),
    define_option("--transpose", None, Message("The variables are in rows.")),
    define_option(
        "--rule rules",
        "NAME yes|no",
        Message("Confirm an inference rule, or turn it off: {rules}.", rules=", ".join(RULES)),
        type=(click.Choice(RULES), click.Choice(list(_BOOLEANS))),
        multiple=True,
    ),
    _define_column_option("kind", "number|text|date", Message("The type of one column.")),
    _define_column_option("decimal", "point|comma", Message("One column's decimal mark.")),
    _define_column_option("day_first", "|".join(_DATE_ORDERS), Message("One column's order of dates.")),
    _define_column_option(
        "missing", "MARK", Message("Text or a code that means a missing value in one column.")
    ),
    _define_column_option(
        "na_is_level", "|".join(_BOOLEANS), Message("Whether NA and None are levels in one column.")
    ),
    _define_column_option(
        "keep_spellings",
        "|".join(_BOOLEANS),
        Message("Whether AA, Aa and aa are different levels in one column."),
    ),
    _define_column_option(
        "date_pattern", "PATTERN", Message("How one column's dates are written, such as %y/%m/%d.")
    ),
    _define_column_option(
        "last_year", "YEAR", Message("The latest year that two digits can mean in one column."), int
    ),
    _define_column_option("time_unit", "hours|minutes", Message("The unit of one column's durations.")),
    _define_column_option(
        "censored", "missing|limit|half", Message("How to read a cell such as <30 in one column.")
    ),
    define_option(
        "--column-rule column_rules",
        "COL NAME yes|no",
        Message("Confirm an inference rule in one column, or turn it off."),
        type=(str, click.Choice(COLUMN_RULES), click.Choice(list(_BOOLEANS))),
        multiple=True,
    ),
)


@dataclass(frozen=True)
class ReadArguments:
    """The values of `READ_OPTIONS`."""

    options: ReadOptions
    scan: bool

    @classmethod
    def from_params(cls, params: Params) -> ReadArguments:
        """Validate and convert the reading options in `params`."""
        changes = {field: flag.parse_value(params[field]) for field, flag in _FILE_FLAGS.items()}
        rules = {rule: _BOOLEANS[answer] for rule, answer in params["rules"]}
        options = ReadOptions().with_changes(**changes, transpose=params["transpose"] or None, rules=rules)
        for column, rule, answer in params["column_rules"]:
            options = options.with_columns([column], rules={rule: _BOOLEANS[answer]})
        for field, flag in _COLUMN_FLAGS.items():
            for column, argument in params[f"column_{field}"]:
                value = flag.parse_value(argument)
                if field == "missing":
                    value = (*options.get_column_options(column).missing, value)
                options = options.with_column(column, **{field: value})
        return cls(options, params["scan"])


def open_table(
    path: str,
    arguments: ReadArguments,
    *,
    target_file: str | None = None,
    like: TrainingFormats | None = None,
) -> Table | Scan:
    """Scan a file if its format allows that and it is large or `--scan` is given. Otherwise read it.

    Args:
        path: The file to open.
        arguments: The reading options.
        target_file: A second file that holds the target.
        like: The formats of a training table, by which to read new cases.
    """
    if target_file and arguments.scan:
        raise LinregError(Message("--scan reads one file. Leave it out, or put the target in the same file."))
    if not target_file and _is_scan_preferred(path, arguments.scan):
        return scan_file(path, like, options=arguments.options)
    return read_table(path, target_file, like=like, options=arguments.options)


def _is_scan_preferred(path: str, is_requested: bool) -> bool:
    file = find_file(path, None)
    with translate_os_errors(file):
        file_format = detect_file_format(file)
    if not file_format.is_scannable:
        return False
    if is_requested or file.size > MAX_IN_MEMORY_BYTES:
        return True
    return file_format.count_cells is not None and file_format.count_cells(file) > MAX_IN_MEMORY_CELLS


def format_receipt(table: Table | Scan) -> str:
    """Render the receipt of `table`. Each note that needs a decision is followed by its options."""
    current_flags = format_read_flags(table.options)
    lines = [str(format_labeled(table.name, table.receipt_messages[0]))]
    for note in table.notes:
        lines.append(f"- {note.message}")
        for choice in note.choices if note.ambiguous or _is_switch(note, table.options) else ():
            if added_flags := [
                flag for flag in format_read_flags(choice.options) if flag not in current_flags
            ]:
                lines.append(f"    {format_labeled(choice.message, ' '.join(added_flags))}")
    return join_lines(lines)


def _is_switch(note: Note, options: ReadOptions) -> bool:
    """Return whether `note` offers to transpose the table or to undo a missing-value code."""
    return any(
        choice.options.transpose != options.transpose
        or any("missing_codes" in choice.options.get_column_options(name).rules for name in note.columns)
        for choice in note.choices
    )


def format_read_flags(options: ReadOptions) -> list[str]:
    """Return the command-line options that give `options`, each quoted for a shell."""
    flags = list(_iterate_flags(options, _FILE_FLAGS))
    flags += ["--transpose"] if options.transpose else []
    flags += _iterate_rule_flags(options, "--rule")
    for column in options.columns:
        flags += _iterate_flags(column, _COLUMN_FLAGS, column.name)
        flags += _iterate_rule_flags(column, "--column-rule", column.name)
    return flags


def _iterate_rule_flags(options: ReadOptions | ColumnOptions, *leading_arguments: str) -> Iterator[str]:
    for rule, setting in options.rules.items():
        yield shlex.join([*leading_arguments, rule, "yes" if setting else "no"])


def _iterate_flags(
    options: ReadOptions | ColumnOptions, flags: Mapping[str, _Flag], *leading_arguments: str
) -> Iterator[str]:
    for field, flag in flags.items():
        values = getattr(options, field)
        for value in values if isinstance(values, tuple) else [values]:
            if value is not None:
                yield shlex.join([flag.name, *leading_arguments, flag.format_value(value)])

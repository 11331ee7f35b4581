"""The options that specify a model: its target, terms, rows and uncertainty."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, fields, replace

from linreg.cli.options import Params, define_choice, define_option, define_section
from linreg.cli.read_options import ReadArguments, open_table
from linreg.cli.term_options import TERM_OPTIONS, TermArguments, TermBuilder, define_repeated_option
from linreg.core.errors import LinregError
from linreg.core.formatting import format_list
from linreg.core.messages import Message
from linreg.design.filters import LevelFilter, RangeFilter, RowFilter
from linreg.design.resolution import build_spec, find_column
from linreg.design.rows.counts import choose_missing_rule
from linreg.design.spec import MISSING_RULES, ModelSpec
from linreg.design.terms import Feature
from linreg.design.transforms.log import log
from linreg.design.transforms.sqrt import sqrt
from linreg.design.weights import reciprocal
from linreg.io.scan import Scan
from linreg.io.table import Table
from linreg.sources.base import Source
from linreg.sources.factory import create_source

_EXCLUSIVE_FIELDS = (
    ("log_target", "sqrt_target"),
    ("weights", "reciprocal_weights"),
    ("robust", "textbook"),
    ("time", "row_order", "no_time"),
    ("groups", "group_duplicates", "no_groups"),
)

_add_term_options = define_section(
    Message("Target and inputs (repeat an option for each column)"),
    define_option("--target -t", "COL", Message("The column to predict.")),
    define_option(
        "--target-file", "FILE", Message("A second file that holds the target, a row for each row.")
    ),
    *TERM_OPTIONS,
    define_option("--log-target", None, Message("Fit the log of the target.")),
    define_option("--sqrt-target", None, Message("Fit the square root of the target, which may be 0.")),
    define_option("--no-intercept", None, Message("Force the fit through zero.")),
)
_add_row_options = define_section(
    Message("Rows and their weights"),
    define_repeated_option(
        "--filter filter_levels",
        "COL LEVEL",
        Message("Keep the rows with this level. Repeat for more levels."),
    ),
    define_repeated_option(
        "--filter-low filter_lows",
        "COL VALUE",
        Message("Keep the rows from this number or date (2026-04-03) on."),
    ),
    define_repeated_option(
        "--filter-high filter_highs", "COL VALUE", Message("Keep the rows up to this number or date.")
    ),
    define_option(
        "--set-aside set_aside_rows",
        "ROW",
        Message("Fit without this row, but still score it."),
        type=int,
        multiple=True,
    ),
    define_choice(
        "--missing-rule",
        ["auto", *MISSING_RULES],
        Message(
            "Drop a row with a missing input, or fill it in and flag it. Auto fills if the default inputs "
            "would lose many rows."
        ),
        default="auto",
    ),
    define_option("--weights", "COL", Message("A column of weights.")),
    define_option(
        "--reciprocal-weights",
        "COL POWER",
        Message("Weights of 1 / COL to this POWER, such as 1 or 2."),
        type=(str, float),
    ),
)
_add_uncertainty_options = define_section(
    Message("Standard errors and intervals (by default, chosen from the residuals)"),
    define_option(
        "--robust", None, Message("Robust standard errors (HC3), which allow for errors of unequal size.")
    ),
    define_option("--textbook", None, Message("Classical standard errors and intervals, on any data.")),
    define_option("--time", "COL", Message("The rows are a series, in the order of this column.")),
    define_option("--row-order", None, Message("The rows are a series, in the order of the file.")),
    define_option("--no-time", None, Message("The rows are not a series.")),
    define_option("--groups", "COL", Message("This column groups the rows, as a patient or a store does.")),
    define_option("--group-duplicates", None, Message("Identical rows form a group.")),
    define_option("--no-groups", None, Message("The rows are not grouped.")),
)


def _add_spec_options(command: Callable[..., None]) -> Callable[..., None]:
    return _add_term_options(_add_row_options(_add_uncertainty_options(command)))


SPEC_OPTIONS = _add_spec_options


@dataclass(frozen=True)
class SpecArguments(TermArguments):
    """The values of the argument FILE and of `SPEC_OPTIONS`, with column names as they were typed."""

    file: str
    target: str | None
    target_file: str | None
    log_target: bool
    sqrt_target: bool
    no_intercept: bool
    filter_levels: tuple[tuple[str, str], ...]
    filter_lows: tuple[tuple[str, str], ...]
    filter_highs: tuple[tuple[str, str], ...]
    set_aside_rows: tuple[int, ...]
    missing_rule: str
    weights: str | None
    reciprocal_weights: tuple[str, float] | None
    robust: bool
    textbook: bool
    time: str | None
    row_order: bool
    no_time: bool
    groups: str | None
    group_duplicates: bool
    no_groups: bool

    @classmethod
    def from_params(cls, params: Params) -> SpecArguments:
        """Select this class's fields from `params`."""
        return cls(**{field.name: params[field.name] for field in fields(cls)})


def load_table_and_spec(
    arguments: SpecArguments,
    read_arguments: ReadArguments,
    *,
    penalty: str | None = None,
    strength: float | None = None,
) -> tuple[Table | Scan, Source, ModelSpec]:
    """Open the table, and return it with its source and a spec that is resolved against it.

    Args:
        arguments: The file, the target and the terms.
        read_arguments: How to read the file.
        penalty: The name of a penalty.
        strength: The strength of the penalty. None selects it by cross-validation.
    """
    _reject_conflicts(arguments)
    table = open_table(arguments.file, read_arguments, target_file=arguments.target_file)
    source = create_source(table)
    columns = list(source.kinds)
    if arguments.target is None and not arguments.target_file:
        raise LinregError(
            Message(
                "Say which column to predict, with --target. The columns are {columns}.",
                columns=format_list(columns, 30),
            )
        )
    target = columns[-1] if arguments.target is None else find_column(source, arguments.target)
    reserved_columns = [find_column(source, name) for name in (arguments.weights, arguments.groups) if name]
    scaled_target: Feature = (
        log(target) if arguments.log_target else sqrt(target) if arguments.sqrt_target else target
    )
    spec = build_spec(
        source,
        scaled_target,
        TermBuilder(source, arguments).build_terms(target, reserved_columns),
        intercept=not arguments.no_intercept,
        weights=reciprocal(*arguments.reciprocal_weights)
        if arguments.reciprocal_weights
        else arguments.weights,
        filters=_build_filters(source, arguments),
        without_rows=arguments.set_aside_rows,
        missing=arguments.missing_rule,
        robust=_combine_flags(arguments.robust, arguments.textbook),
        time=arguments.time or _combine_flags(arguments.row_order, arguments.no_time),
        groups=arguments.groups or _combine_flags(arguments.group_duplicates, arguments.no_groups),
        penalty=penalty,
        strength=strength,
    )
    if arguments.missing_rule == "auto" and not arguments.inputs:
        spec = replace(spec, missing=choose_missing_rule(source, spec))
    return table, source, spec


def _reject_conflicts(arguments: SpecArguments) -> None:
    for names in _EXCLUSIVE_FIELDS:
        flags = [f"--{name.replace('_', '-')}" for name in names if getattr(arguments, name)]
        if len(flags) > 1:
            raise LinregError(Message("Choose only one of {options}.", options=format_list(flags)))


def _combine_flags(is_on: bool, is_off: bool) -> bool | None:
    return True if is_on else False if is_off else None


def _build_filters(source: Source, arguments: SpecArguments) -> list[RowFilter]:
    levels: dict[str, list[str]] = defaultdict(list)
    for name, level in arguments.filter_levels:
        levels[find_column(source, name)].append(level)
    lows, highs = (
        {find_column(source, name): _parse_bound(text) for name, text in pairs}
        for pairs in (arguments.filter_lows, arguments.filter_highs)
    )
    return [
        *(LevelFilter(name, labels) for name, labels in levels.items()),
        *(RangeFilter(name, lows.get(name), highs.get(name)) for name in lows | highs),
    ]


def _parse_bound(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text

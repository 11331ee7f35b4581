"""The options that several commands share, and their grouping into sections of --help."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from linreg.cli.help_text import DescribedOption
from linreg.core.formatting import format_list
from linreg.core.messages import Message, Text, join_sentences
from linreg.solvers.descent import STOP_RULES
from linreg.solvers.registry import DESCENTS
from linreg.solvers.scaling import SCALINGS

# The values that click has parsed, by parameter name.
type Params = Mapping[str, Any]
type Decorator = Callable[[Callable[..., None]], Callable[..., None]]
# Takes the title of a section, and returns the decorator that adds the option to it.
type OptionFactory = Callable[[Text], Decorator]

_SOLVER_OPTION_HELP = frozendict(
    {
        "beta": Message("The share of the last step that is carried into the next, from 0 to below 1."),
        "batch_size": Message("Rows in each batch."),
        "decay": Message("How fast the rate shrinks; 0 keeps it fixed."),
        "seed": Message("The seed for the random batches."),
    }
)
# Each option that is specific to some descents, with the names of those descents.
_SOLVERS_BY_OPTION = frozendict(
    {
        option: [name for name, solver in DESCENTS.items() if option in solver.option_names]
        for descent in DESCENTS.values()
        for option in descent.option_names
    }
)


def define_option(names: str, metavar: str | None, help_text: Text, **settings: Any) -> OptionFactory:
    """Define an option to pass to `define_section`.

    Args:
        names: Its flags, and optionally its parameter name, separated by spaces.
        metavar: The placeholder for its value in the help. None defines a boolean flag.
        help_text: Its description in the help.
        **settings: Other arguments of `click.option`.
    """
    settings |= {"is_flag": True} if metavar is None else {"metavar": metavar}
    return lambda title: click.option(
        *names.split(), cls=DescribedOption, section=title, description=help_text, **settings
    )


def define_choice(
    names: str, choices: Iterable[str], help_text: Text, default: str | None = None
) -> OptionFactory:
    """Define an option that takes one of `choices`, or else `default`.

    `names` and `help_text` are as for `define_option`.
    """
    values = list(choices)
    return define_option(
        names, "|".join(values), help_text, type=click.Choice(values), default=default, show_default=True
    )


def define_section(title: Text, *options: OptionFactory) -> Decorator:
    """Return a decorator that adds `options` to a command, under `title` in its help."""

    def add_options(command: Callable[..., None]) -> Callable[..., None]:
        for build_decorator in reversed(options):
            command = build_decorator(title)(command)
        return command

    return add_options


def _define_solver_option(name: str, solvers: list[str]) -> OptionFactory:
    annotation = inspect.signature(DESCENTS[solvers[0]].build_method).parameters[name].annotation
    value_type = int if annotation in (int, int | None) else float
    help_text = join_sentences(
        [Message("For {solvers}.", solvers=format_list(solvers)), _SOLVER_OPTION_HELP.get(name)]
    )
    return define_option(f"--{name.replace('_', '-')}", "N", help_text, type=value_type)


ALPHA_OPTION = define_option(
    "--alpha", "RATE", Message("A descent's learning rate. By default it picks its own."), type=float
)
DESCENT_OPTIONS = (
    define_choice("--scaling", SCALINGS, Message("How the solver scales the inputs."), default="zscore"),
    define_option(
        "--iterations",
        "N",
        Message("Run exactly this many iterations, unless --stop ends it sooner."),
        type=int,
    ),
    define_choice(
        "--stop",
        STOP_RULES,
        Message("End a descent on convergence, well past convergence, or when its cost stops falling."),
    ),
    *(_define_solver_option(name, solvers) for name, solvers in _SOLVERS_BY_OPTION.items()),
)
RANGE_OPTIONS = (
    define_option(
        "--level",
        "SHARE",
        Message("The confidence level of every interval."),
        type=float,
        default=0.95,
        show_default=True,
    ),
    define_option("--average", None, Message("Predict the average of such cases, not one new case.")),
)
JSON_OPTION = define_option("--json as_json", None, Message("Print JSON instead of tables."))


def get_solver_options(params: Params) -> dict[str, Any]:
    """Return the solver options in `params` that the user set. The solver registry defines their names."""
    names = ["alpha", "iterations", "stop", *_SOLVERS_BY_OPTION]
    return {name: params[name] for name in names if params.get(name) is not None}


def expand_paths(*paths: str | None) -> list[Path]:
    """Return those of `paths` that were given, with `~` expanded."""
    return [Path(path).expanduser() for path in paths if path]

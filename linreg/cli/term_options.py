"""The options that select the inputs and their terms. A column name is never parsed as an expression."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product

import click

from linreg.cli.options import OptionFactory, define_option
from linreg.core.errors import LinregError
from linreg.core.formatting import format_list
from linreg.core.messages import Message
from linreg.design.resolution import find_column, get_default_inputs
from linreg.design.terms import Term, interact, label_factor, to_term
from linreg.design.transforms.arithmetic import difference, ratio
from linreg.design.transforms.category import category
from linreg.design.transforms.date_part import DATE_PARTS, date_part
from linreg.design.transforms.log import log
from linreg.design.transforms.number import number
from linreg.design.transforms.power import poly
from linreg.design.transforms.spline import spline
from linreg.design.transforms.sqrt import sqrt
from linreg.sources.base import Source


def define_repeated_option(
    names: str, metavar: str, help_text: Message, *value_types: object
) -> OptionFactory:
    """Define a repeatable option with one value for each word of `metavar`, of `value_types` or else text.

    `names` and `help_text` are as for `define_option`.
    """
    settings = {"type": value_types} if value_types else {"nargs": len(metavar.split())}
    return define_option(names, metavar, help_text, multiple=True, **settings)


_define = define_repeated_option
TERM_OPTIONS = (
    _define("--input -i inputs", "COL", Message("An input. By default, every suitable column.")),
    _define("--without excluded_columns", "COL", Message("Leave a column out of the default inputs.")),
    _define("--log log_columns", "COL", Message("Use the log of this input.")),
    _define("--sqrt sqrt_columns", "COL", Message("Use the square root of this input.")),
    _define("--poly degrees", "COL DEGREE", Message("Use this input's powers up to DEGREE."), str, int),
    _define(
        "--spline splines", "COL DF", Message("Use a natural cubic spline with DF coefficients."), str, int
    ),
    _define(
        "--category category_columns",
        "COL",
        Message("Treat this input's numbers as the levels of a category."),
    ),
    _define("--baseline baselines", "COL LEVEL", Message("A category, and the level to compare with.")),
    _define(
        "--min-count min_counts",
        "COL N",
        Message("A category whose levels with under N rows become Other."),
        str,
        int,
    ),
    _define(
        "--date-part date_parts",
        "COL PART",
        Message("Use a part of this date: {parts}.", parts=format_list(DATE_PARTS, style="or")),
        str,
        click.Choice(DATE_PARTS),
    ),
    _define("--ratio ratios", "COL COL", Message("Add the first column divided by the second.")),
    _define("--difference differences", "COL COL", Message("Add the first column minus the second.")),
    _define(
        "--interact interactions",
        "COL COL",
        Message('Two inputs, and their product. Also takes the name of a term, such as "weekday(day)".'),
    ),
    _define("--interact3 triples", "COL COL COL", Message("Three inputs, and their product.")),
)


@dataclass(frozen=True)
class TermArguments:
    """The values of `TERM_OPTIONS`, with column names as they were typed."""

    inputs: tuple[str, ...]
    excluded_columns: tuple[str, ...]
    log_columns: tuple[str, ...]
    sqrt_columns: tuple[str, ...]
    degrees: tuple[tuple[str, int], ...]
    splines: tuple[tuple[str, int], ...]
    category_columns: tuple[str, ...]
    baselines: tuple[tuple[str, str], ...]
    min_counts: tuple[tuple[str, int], ...]
    date_parts: tuple[tuple[str, str], ...]
    ratios: tuple[tuple[str, str], ...]
    differences: tuple[tuple[str, str], ...]
    interactions: tuple[tuple[str, str], ...]
    triples: tuple[tuple[str, str, str], ...]


class TermBuilder:
    """Converts `arguments` to terms on the columns of `source`."""

    def __init__(self, source: Source, arguments: TermArguments) -> None:
        self._source, self._arguments = source, arguments
        self._degrees, self._splines = self._find_keys(arguments.degrees), self._find_keys(arguments.splines)
        baselines, min_counts = self._find_keys(arguments.baselines), self._find_keys(arguments.min_counts)
        categories = dict.fromkeys([*self._find_columns(arguments.category_columns), *baselines, *min_counts])
        # The form that replaces each column, before any powers or spline. A date can have several parts.
        self._forms: dict[str, list[Term]] = {}
        for name in self._find_columns(arguments.log_columns):
            self._add_form(name, log(name))
        for name in self._find_columns(arguments.sqrt_columns):
            self._add_form(name, sqrt(name))
        for name in categories:
            self._add_form(name, category(name, baselines.get(name), min_counts.get(name)))
        for name, part in arguments.date_parts:
            self._add_form(find_column(source, name), date_part(find_column(source, name), part))
        self._derived = [
            *(ratio(*self._find_columns(pair)) for pair in arguments.ratios),
            *(difference(*self._find_columns(pair)) for pair in arguments.differences),
        ]

    def build_terms(self, target: str, reserved_columns: Sequence[str]) -> list[Term]:
        """Return the terms for `target`. `reserved_columns` are no default inputs.

        A column that any option transforms is an input, whether or not `--input` names it.
        """
        arguments = self._arguments
        named_terms = self._list_named_terms()
        products = [
            [name if name in named_terms else find_column(self._source, name) for name in names]
            for names in (*arguments.interactions, *arguments.triples)
        ]
        inputs, excluded = (
            self._find_columns(arguments.inputs),
            self._find_columns(arguments.excluded_columns),
        )
        factor_columns = [name for names in products for name in names if name not in named_terms]
        transformed = [*self._forms, *self._degrees, *self._splines, *factor_columns]
        if conflicts := [name for name in excluded if name in transformed or name in inputs]:
            raise LinregError(
                Message(
                    "{column} is both an input and left out by --without. Choose one.", column=conflicts[0]
                )
            )
        columns = inputs or get_default_inputs(self._source, target, *reserved_columns, *excluded)
        terms = [
            term for name in dict.fromkeys(columns + transformed) for term in self._build_main_effects(name)
        ]
        # A date whose parts are used keeps its trend only if --input asks for it.
        terms += [to_term(name) for name in inputs if name in self._find_keys(arguments.date_parts)]
        for names in products:
            factors = [
                [named_terms[name]] if name in named_terms else self._build_factors(name) for name in names
            ]
            terms += [reduce(interact, combination) for combination in product(*factors)]
        return [*terms, *self._derived]

    def _list_named_terms(self) -> dict[str, Term]:
        """Return the terms that a product may name by their label. The name of a column takes precedence."""
        columns = [*self._forms, *self._degrees, *self._splines]
        terms = [
            term for name in columns for term in (*self._get_forms(name), *self._build_main_effects(name))
        ]
        named_terms = {label_factor(term.transforms[0]): term for term in (*terms, *self._derived)}
        named_terms |= {f"number({name})": number(name) for name in self._forms}
        return {label: term for label, term in named_terms.items() if label not in self._source.kinds}

    def _get_forms(self, name: str) -> list[Term]:
        return self._forms.get(name) or [to_term(name)]

    def _build_factors(self, name: str) -> list[Term]:
        """A product takes a column's spline, but not its powers."""
        forms = self._get_forms(name)
        return [spline(form, self._splines[name]) for form in forms] if name in self._splines else forms

    def _build_main_effects(self, name: str) -> list[Term]:
        factors = self._build_factors(name)
        return [poly(factor, self._degrees[name]) for factor in factors] if name in self._degrees else factors

    def _add_form(self, name: str, form: Term) -> None:
        forms, function = self._forms.setdefault(name, []), form.transforms[0].function_name
        if forms and (earlier := forms[0].transforms[0].function_name) != function:
            raise LinregError(
                Message(
                    "{column} cannot be a {first} and a {second}. Choose one.",
                    column=name,
                    first=earlier,
                    second=function,
                )
            )
        forms.append(form)

    def _find_columns(self, names: Iterable[str]) -> list[str]:
        return [find_column(self._source, name) for name in names]

    def _find_keys[T](self, pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
        return {find_column(self._source, name): value for name, value in pairs}

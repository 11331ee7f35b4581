"""The expansion of terms into design columns."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from linreg.core import limits
from linreg.core.messages import Message
from linreg.core.names import deduplicate_name
from linreg.design.spec import ModelSpec
from linreg.design.terms import Term
from linreg.design.transforms.base import Basis, ScalarTransform, Transform, TransformState, Variable
from linreg.design.transforms.category import Category
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.missing import MissingIndicator
from linreg.design.transforms.number import Number

INTERCEPT = "Intercept"
_COLUMN_LIMIT_ADVICE = Message("Choose fewer inputs, levels or interactions.")

# Bases with their exponents, in canonical order. Empty for the intercept.
type Monomial = tuple[tuple[Basis, int], ...]
# The same without the output indices, so that the columns of one category or spline share it.
type _Signature = frozenset[tuple[Transform, int]]


@dataclass(frozen=True)
class DesignColumn:
    """One column of the design matrix.

    Attributes:
        name: Its unique name in the table of coefficients.
        term: The unique label of the term that it belongs to.
        monomial: The product that defines it. Code outside `design` uses the properties instead.
    """

    name: str
    term: str
    monomial: Monomial = ()

    @property
    def is_intercept(self) -> bool:
        return not self.monomial

    @cached_property
    def basis(self) -> Basis | None:
        """The transform output that it equals. None for the intercept, a power or a product."""
        return self.monomial[0][0] if len(self.monomial) == 1 and self.monomial[0][1] == 1 else None

    @property
    def is_main_effect(self) -> bool:
        """Whether it is one output of one transform, with no power or product."""
        return self.basis is not None

    @cached_property
    def transforms(self) -> tuple[Transform, ...]:
        """The transforms whose outputs it multiplies. For a power, that is the base."""
        return tuple(basis.transform for basis, _ in self.monomial)

    @property
    def has_numeric_factor(self) -> bool:
        return not all(transform.is_categorical for transform in self.transforms)

    @property
    def has_indicator_factor(self) -> bool:
        return any(transform.is_categorical for transform in self.transforms)

    @property
    def is_numeric_main_effect(self) -> bool:
        return self.is_main_effect and self.has_numeric_factor

    @property
    def scalar_transform(self) -> ScalarTransform | None:
        """Its transform, if it is an increasing function of one input."""
        transform = self.basis and self.basis.transform
        return transform if isinstance(transform, ScalarTransform) else None

    @cached_property
    def level_index(self) -> int | None:
        """The level that it indicates, if it is the main effect of a category column."""
        return self.basis.output_index if self.basis and isinstance(self.basis.transform, Category) else None

    @property
    def is_missing_indicator(self) -> bool:
        """Whether it marks the rows in which a number was filled."""
        return self.basis is not None and isinstance(self.basis.transform, MissingIndicator)

    @cached_property
    def unchanged_input(self) -> str | None:
        """The input column that it equals, if it is one without any transform."""
        transform = self.basis and self.basis.transform
        return transform.column if isinstance(transform, Identity) else None

    @cached_property
    def input_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for transform in self.transforms for name in transform.input_columns))


def expand_terms(
    spec: ModelSpec, states: Mapping[Transform, TransformState], indicated: Collection[Variable] = ()
) -> tuple[DesignColumn, ...]:
    """Return the constant and then the columns of each term of `spec`, given the learned `states`.

    The constant is included even if the model has no intercept. Each of the `indicated` variables gets a
    missing-value indicator, in the first term that reads it.
    """
    columns: dict[Monomial, tuple[str, str]] = {(): (INTERCEPT, INTERCEPT)}
    present = {signature for term in spec.terms for signature in _list_signatures(term, states)}
    if spec.intercept:
        present.add(frozenset())
    for term, label in label_terms(spec):
        for name, monomial in _list_columns(term, states, present):
            columns.setdefault(monomial, (name, label))
            limits.MODEL_COLUMNS.enforce(len(columns) - 1, _COLUMN_LIMIT_ADVICE)
        for variable in (item for transform in term.transforms for item in transform.variables):
            if variable in indicated:
                indicator = MissingIndicator(variable)
                columns.setdefault(((Basis(indicator), 1),), (indicator.label, label))
        if not term.is_interaction and term.transforms[0].is_categorical:
            present.add(frozenset())  # a full set of indicators sums to the constant
    names = _deduplicate_names(name for name, _ in columns.values())
    return tuple(
        DesignColumn(name, label, monomial)
        for name, (monomial, (_, label)) in zip(names, columns.items(), strict=True)
    )


def label_terms(spec: ModelSpec) -> list[tuple[Term, str]]:
    """Pair each term of `spec` with a unique label. A table column may be named "a:b" or "log(x)"."""
    return list(zip(spec.terms, _deduplicate_names(term.label for term in spec.terms), strict=True))


def find_highest_powers(columns: Sequence[DesignColumn]) -> dict[Basis, int]:
    """Return the highest exponent of each basis among `columns`, ignoring interactions."""
    factors = [column.monomial[0] for column in columns if len(column.monomial) == 1]
    return dict(sorted(factors, key=lambda factor: factor[1]))


def find_sole_transform(columns: Sequence[DesignColumn], input_column: str) -> Transform | None:
    """Return the transform of `input_column` if `columns` are linear in one output of it, and else None."""
    factors = {
        (basis, exponent)
        for column in columns
        for basis, exponent in column.monomial
        if input_column in basis.transform.input_columns and not column.is_missing_indicator
    }
    match list(factors):
        case [(basis, 1)]:
            return basis.transform
    return None


def _list_signatures(term: Term, states: Mapping[Transform, TransformState]) -> Iterator[_Signature]:
    """Yield the signature of every product that the columns of `term` span."""
    yield frozenset((factor, 1) for factor in term.factors)
    options = []
    for transform in term.transforms:
        bases = map(transform.get_basis, range(len(transform.get_column_names(states[transform]))))
        options.append({(Basis(basis.transform), exponent) for basis, exponent in bases})
    limits.MODEL_COLUMNS.enforce(math.prod(map(len, options)), _COLUMN_LIMIT_ADVICE)
    yield from map(_build_signature, product(*options))
    match term.transforms:
        case (Category(column, min_count=None),):
            yield frozenset([(Number(column), 1)])


def _list_columns(
    term: Term, states: Mapping[Transform, TransformState], present: Collection[_Signature]
) -> Iterator[tuple[str, Monomial]]:
    """Yield the name and the monomial of each column that `term` needs, given the `present` signatures."""
    names = [transform.get_column_names(states[transform]) for transform in term.transforms]
    contrasted = [
        len(labels) > 1 and t.is_categorical for t, labels in zip(term.transforms, names, strict=True)
    ]
    min_count = math.prod(len(labels) - flag for labels, flag in zip(names, contrasted, strict=True))
    limits.MODEL_COLUMNS.enforce(min_count, _COLUMN_LIMIT_ADVICE)
    for indices in product(*(range(len(labels)) for labels in names)):
        factors = [transform.get_basis(i) for transform, i in zip(term.transforms, indices, strict=True)]
        # A baseline's indicator is redundant if the model has the same product without that category.
        if not any(
            contrasted[position] and _build_signature(factors[:position] + factors[position + 1 :]) in present
            for position, index in enumerate(indices)
            if index == 0
        ):
            yield (
                ":".join(labels[i] for labels, i in zip(names, indices, strict=True)),
                _build_monomial(factors),
            )


def _build_signature(factors: Iterable[tuple[Basis, int]]) -> _Signature:
    exponents: Counter[Transform] = Counter()
    for basis, exponent in factors:
        exponents[basis.transform] += exponent
    return frozenset(exponents.items())


def _build_monomial(factors: Iterable[tuple[Basis, int]]) -> Monomial:
    exponents: Counter[Basis] = Counter()
    for basis, exponent in factors:
        exponents[basis] += exponent
    if len(exponents) == 1:
        return tuple(exponents.items())
    return tuple(sorted(exponents.items(), key=lambda factor: _get_sort_key(factor[0])))


def _get_sort_key(basis: Basis) -> tuple[bool, tuple[str, ...], str, int, str]:
    transform = basis.transform
    key = (transform.is_categorical, transform.input_columns, transform.function_name, basis.output_index)
    return *key, repr(transform)


def _deduplicate_names(names: Iterable[str]) -> list[str]:
    unique_names: dict[str, None] = {}
    for name in names:
        unique_names[deduplicate_name(name, unique_names)] = None
    return list(unique_names)

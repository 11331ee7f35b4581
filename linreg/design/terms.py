"""The terms of a model. They are typed values: user text is never evaluated."""

from dataclasses import dataclass

from linreg.core.errors import LinregError
from linreg.core.messages import Message, Text
from linreg.design.transforms.base import Transform
from linreg.design.transforms.identity import Identity

MAX_FACTORS = 6


@dataclass(frozen=True)
class Term:
    """One transform, or the product of several."""

    transforms: tuple[Transform, ...]

    @property
    def is_interaction(self) -> bool:
        return len(self.transforms) > 1

    @property
    def factors(self) -> frozenset[Transform]:
        """Its transforms without their curves. A term is marginal to any term whose factors include these."""
        return frozenset(transform.root for transform in self.transforms)

    @property
    def label(self) -> str:
        return (
            ":".join(map(label_factor, self.transforms)) if self.is_interaction else self.transforms[0].label
        )

    @property
    def description(self) -> Text:
        return self.label if self.is_interaction else self.transforms[0].description

    @property
    def input_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for transform in self.transforms for name in transform.input_columns))


type Feature = str | int | Term


def label_factor(transform: Transform) -> str:
    """Return the label of `transform` in a product, where a power must be told from its base."""
    if transform.get_basis(0)[0].transform == transform:
        return transform.label
    return f"{transform.function_name}({transform.label}, {transform.arguments[-1]})"


def to_term(feature: Feature) -> Term:
    """Return `feature` as a term. A column name becomes its identity transform."""
    return feature if isinstance(feature, Term) else Term((Identity(str(feature)),))


def interact(first: Feature, second: Feature) -> Term:
    """Use the product of two terms. It is the product alone, so list the terms themselves too.

    Args:
        first: The name of a column, or any term, including another product.
        second: The other factor, in the same form.
    """
    transforms = (*to_term(first).transforms, *to_term(second).transforms)
    if len(transforms) > MAX_FACTORS:
        raise LinregError(
            Message(
                "A product can have up to {maximum} factors, got {count}.",
                maximum=MAX_FACTORS,
                count=len(transforms),
            )
        )
    return Term(transforms)


def require_single_transform(feature: Feature, function_name: str) -> Transform:
    """Return the transform of `feature`. For a product or a curve, raise an error naming `function_name`."""
    term = to_term(feature)
    transform = term.transforms[0]
    if term.is_interaction or transform.root != transform:
        raise LinregError(
            Message(
                "{function} takes a column name or a term that gives one number, not the term {term}.",
                function=function_name,
                term=term.label,
            )
        )
    return transform


def require_column_name(feature: Feature, function_name: str) -> str:
    """Return `feature` as a column name. Raise LinregError for `function_name` if it is any other term."""
    term = to_term(feature)
    match term.transforms:
        case (Identity(column),):
            return column
    raise LinregError(
        Message(
            "{function} takes a column name, not the term {term}.", function=function_name, term=term.label
        )
    )

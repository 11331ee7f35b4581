"""The steps that a search proposes, and the spec that any subset of them gives."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from linreg.core.formatting import format_percent
from linreg.core.messages import Message
from linreg.design.spec import ModelSpec
from linreg.design.terms import Term
from linreg.design.transforms.base import ScalarTransform, Transform
from linreg.design.transforms.category import Category
from linreg.design.transforms.date_part import RecurringPart
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.log import Log
from linreg.design.transforms.spline import Spline
from linreg.design.transforms.sqrt import Sqrt
from linreg.evaluation.search.options import build_base_terms

_MIN_STATED_GAIN = 0.001


@dataclass(frozen=True)
class Shrinkage:
    """The adaptive penalty at `strength`, with rare levels pooled."""

    strength: float


type Change = Shrinkage | ScalarTransform | Term


@dataclass(frozen=True, repr=False)
class SearchStep:
    """One change to the model.

    Attributes:
        change: The penalty, the target's new scale, or a term to add.
        gain: The share by which it lowers the error that the earlier steps leave.
        rmse: The error after it, in the target's original units.
    """

    change: Change
    gain: float
    rmse: float

    @property
    def action(self) -> Message:
        """The change in words, such as "Treat Hour as a category"."""
        match self.change:
            case Shrinkage():
                return Message("Shrink uncertain coefficients towards zero")
            case Term(transforms=(transform,)):
                return _describe_main_effect(transform)
            case Term(transforms=(first, second, *_)):
                return _describe_product(first, second)
            case Log(column):
                return Message("Fit the logarithm of {target}", target=column)
            case Sqrt(column):
                return Message("Fit the square root of {target}", target=column)
        return Message("Fit {target} on its own scale", target=self.change.label)

    @property
    def description(self) -> Message:
        """The change and its gain."""
        if self.gain < _MIN_STATED_GAIN and not isinstance(self.change, Term):
            return Message("{action}: no gain by itself, but later steps build on it", action=self.action)
        gain = format_percent(min(self.gain, 0.99), 2 if self.gain >= 0.01 else 1)
        return Message("{action}: {gain} less error", action=self.action, gain=gain)

    def __repr__(self) -> str:
        return str(self.description)


@dataclass(frozen=True)
class SearchPlan:
    """The `steps` that lead on from `initial_spec`.

    Attributes:
        initial_spec: The model with no step.
        steps: The changes, in the order in which they were found.
        searched_spec: Has the options, such as `optimism`, that every searched model needs.
    """

    initial_spec: ModelSpec
    steps: tuple[SearchStep, ...]
    searched_spec: ModelSpec = field(repr=False)

    def build_spec(self, disabled_indices: Collection[int] = ()) -> ModelSpec:
        """Return the unresolved spec with every step but those at `disabled_indices`.

        Where a disabled step supplied a factor of a later product, the product uses the input as it is.
        """
        changes = [step.change for i, step in enumerate(self.steps) if i not in disabled_indices]
        if not changes:
            return self.initial_spec
        disabled = {step.change for step in self.steps} - set(changes)
        spec = self.searched_spec
        for change in changes:
            if isinstance(change, Shrinkage):
                terms = build_base_terms(spec)
                spec = replace(spec, terms=terms, penalty="adaptive", strength=change.strength)
            elif isinstance(change, Term):
                spec = replace(spec, terms=(*spec.terms, *_list_added_terms(change, disabled)))
            else:
                spec = replace(spec, target_transform=change)
        return spec


def _list_added_terms(term: Term, disabled: Collection[Change]) -> list[Term]:
    factors = []
    for transform in term.transforms:
        is_disabled = Term((transform,)) in disabled
        if is_disabled and isinstance(transform, RecurringPart):
            return []
        # In a product, a bare name follows the options of its category.
        is_bare = is_disabled or (term.is_interaction and transform.category_columns)
        factors.append(Identity(transform.input_columns[0]) if is_bare else transform)
    return [Term(tuple(factors))]


def _describe_main_effect(transform: Transform) -> Message:
    column = transform.input_columns[0]
    match transform:
        case Category():
            return Message("Treat {column} as a category", column=column)
        case Log():
            return Message("Add the logarithm of {column}", column=column)
        case Sqrt():
            return Message("Add the square root of {column}", column=column)
        case RecurringPart():
            return Message("Add {input}", input=_name_factor(transform))
    return Message("Fit a curve for {column}", column=column)


def _describe_product(first: Transform, second: Transform) -> Message:
    if first.is_categorical and not second.is_categorical:
        first, second = second, first
    names = {"first": _name_factor(first), "second": _name_factor(second)}
    if isinstance(first, Spline):
        return Message("Let the curve of {first} depend on {second}", **names)
    if isinstance(second, Spline):
        return Message("Let the curve of {second} depend on {first}", **names)
    return Message("Add an interaction between {first} and {second}", **names)


def _name_factor(transform: Transform) -> Message | str:
    if not isinstance(transform, RecurringPart):
        return transform.root.label
    column = transform.column
    return {
        "hour": Message("the hour of {column}", column=column),
        "weekday": Message("the day of the week of {column}", column=column),
        "weekend": Message("whether {column} is a weekend", column=column),
        "month": Message("the month of {column}", column=column),
        "quarter": Message("the quarter of {column}", column=column),
    }[transform.part]

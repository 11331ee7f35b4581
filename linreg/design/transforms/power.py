"""Powers of a scalar transform."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from linreg.core import limits
from linreg.core.messages import Message, Text
from linreg.core.validation import validate_integer
from linreg.design.input_values import InputValues
from linreg.design.terms import Feature, Term, require_single_transform
from linreg.design.transforms.base import (
    Basis,
    Domain,
    ResolvedColumns,
    Transform,
    TransformArgument,
    TransformState,
    Variable,
)
from linreg.design.transforms.number import resolve_as_number


@dataclass(frozen=True)
class Power(Transform):
    """The powers 1 to `degree` of `base`. Create it with `build_power`, which omits it for degree 1."""

    base: Transform
    degree: int

    function_name = "poly"

    @property
    def input_columns(self) -> tuple[str, ...]:
        return self.base.input_columns

    @property
    def root(self) -> Transform:
        return self.base

    @property
    def variables(self) -> tuple[Variable, ...]:
        return self.base.variables

    @property
    def arguments(self) -> tuple[TransformArgument, ...]:
        return (self.base, self.degree)

    @property
    def label(self) -> str:
        return self.base.label

    @property
    def description(self) -> Text:
        return Message("{label} up to power {degree}", label=self.label, degree=self.degree)

    @property
    def domains(self) -> Mapping[str, Domain]:
        return self.base.domains

    @property
    def notation_note(self) -> Message | None:
        return self.base.notation_note

    def resolve_columns(self, columns: ResolvedColumns) -> Transform:
        limits.POWER.enforce(self.degree)
        return Power(resolve_as_number(self.base, columns), self.degree)

    def get_column_names(self, state: TransformState) -> Sequence[str]:  # noqa: ARG002
        return [self.label, *(f"{self.label}^{exponent}" for exponent in range(2, self.degree + 1))]

    def encode_chunk(self, values: InputValues, state: TransformState) -> Sequence[NDArray[Any]]:
        (base_values,) = self.base.encode_chunk(values, state)
        return [base_values**exponent for exponent in range(1, self.degree + 1)]

    def get_basis(self, output_index: int) -> tuple[Basis, int]:
        return Basis(self.base), output_index + 1


def build_power(base: Transform, degree: int) -> Transform:
    """Return the powers of `base` up to `degree`. For degree 1 that is `base` itself."""
    return base if degree == 1 else Power(base, degree)


def split_power(transform: Transform) -> tuple[Transform, int]:
    """Return the base and the degree of `transform`: the inverse of `build_power`."""
    return (transform.base, transform.degree) if isinstance(transform, Power) else (transform, 1)


def poly(column: Feature, degree: int) -> Term:
    """Use a column and its powers: x, x^2 and so on.

    Args:
        column: The name of a column, or a term that gives one number, such as `log` of one.
        degree: The highest power, from 1 to 12.
    """
    degree = validate_integer("degree", degree)
    limits.POWER.enforce(degree)
    return Term((build_power(require_single_transform(column, "poly"), degree),))

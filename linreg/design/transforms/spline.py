"""Natural cubic splines.

The basis is cumulative: each column is a smooth ramp that rises from 0 at the first knot to 1 at the last.
The columns therefore have one scale whatever the spacing of the knots, and a ridge penalty on their
coefficients pulls the curve towards a flat line.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.interpolate import BSpline

from linreg.core.arrays import FloatArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.validation import validate_integer
from linreg.design.input_values import InputValues
from linreg.design.terms import Feature, Term, require_single_transform
from linreg.design.transforms.base import (
    Domain,
    ResolvedColumns,
    TrainingData,
    Transform,
    TransformArgument,
    TransformState,
    Variable,
)
from linreg.design.transforms.number import resolve_as_number

DEFAULT_SPLINE_DF = 4
MAX_SPLINE_DF = 30


class SplinePieces(NamedTuple):
    """The basis as polynomials. Piece `i` applies to a value that has `i` knots at or below it.

    Output `j` is the sum over `k` of `coefficients[j, i, k] * ((x - origins[i]) / width) ** k`. The first
    and the last piece are straight.
    """

    origins: FloatArray
    width: float
    coefficients: FloatArray


@dataclass(frozen=True)
class Spline(Transform):
    """A natural cubic spline of `base`, with up to `df` columns. Its state is the sorted knots."""

    base: Transform
    df: int

    function_name = "spline"

    @property
    def input_columns(self) -> tuple[str, ...]:
        return self.base.input_columns

    @property
    def variables(self) -> tuple[Variable, ...]:
        return self.base.variables

    @property
    def arguments(self) -> tuple[TransformArgument, ...]:
        return (self.base, self.df)

    @property
    def label(self) -> str:
        return f"spline({self.base.label})"

    @property
    def root(self) -> Transform:
        return self.base

    @property
    def domains(self) -> Mapping[str, Domain]:
        return self.base.domains

    @property
    def notation_note(self) -> Message:
        return Message(
            "spline(name)[k] is part k of a smooth curve (a natural cubic spline). Each part rises from 0 to "
            "1 across the data."
        )

    def resolve_columns(self, columns: ResolvedColumns) -> Transform:
        return Spline(resolve_as_number(self.base, columns), self.df)

    def learn_state(self, data: TrainingData) -> TransformState:
        (values,) = self.base.encode_chunk(data.sample, ())
        return tuple(_choose_knots(values[np.isfinite(values)], self.df + 1).tolist())

    def is_valid_state(self, state: TransformState) -> bool:
        is_numeric = all(isinstance(knot, float) for knot in state)
        return is_numeric and 2 <= len(state) <= self.df + 1 and list(state) == sorted(set(state))

    def get_column_names(self, state: TransformState) -> Sequence[str]:
        return [f"{self.label}[{number}]" for number in range(1, len(state))]

    def encode_chunk(self, values: InputValues, state: TransformState) -> Sequence[NDArray[Any]]:
        (x,) = self.base.encode_chunk(values, ())
        origins, width, coefficients = compute_spline_pieces(state)
        pieces = np.searchsorted(origins[1:], x, side="right")
        offsets = (x - origins[pieces]) / width
        outputs = coefficients[:, :, 3].take(pieces, axis=1)
        for exponent in (2, 1, 0):
            outputs *= offsets
            outputs += coefficients[:, :, exponent].take(pieces, axis=1)
        return list(outputs)


@lru_cache(maxsize=512)
def compute_spline_pieces(state: TransformState) -> SplinePieces:
    """Return the polynomial pieces of the basis whose knots are `state`."""
    knots = np.array(state, dtype=float)
    width = float(knots[-1] - knots[0])
    unit_knots = (knots - knots[0]) / width
    padded = np.pad(unit_knots, 3, mode="edge")
    # Each column is one step between neighbouring B-spline coefficients. The two outer steps are tied to
    # their neighbours, so that the second derivative is zero at both ends.
    steps = np.pad(np.eye(len(knots) - 1), ((1, 1), (0, 0)))
    steps[0, 0] = padded[4] / padded[5]
    steps[-1, -1] = (1 - padded[-5]) / (1 - padded[-6])
    weights = np.pad(np.cumsum(steps, axis=0), ((1, 0), (0, 0))) / steps.sum(axis=0)
    basis = BSpline(padded, weights, 3)
    unit_origins = np.append(0.0, unit_knots)
    taylor_terms = [basis(unit_origins, nu=order) / factorial for order, factorial in enumerate((1, 1, 2, 6))]
    coefficients = np.array(taylor_terms).T
    coefficients[:, [0, -1], 2:] = 0
    return SplinePieces(np.append(knots[0], knots), width, coefficients)


def _choose_knots(values: FloatArray, knot_count: int) -> FloatArray:
    """Return evenly spaced quantiles of `values`, or of their distinct values if ties merge some."""
    distinct = np.unique(values)
    if len(distinct) < 2:  # the column is constant, and will be left out as redundant
        start = distinct[0] if len(distinct) else 0.0
        return np.array([start, start + max(abs(float(start)), 1.0)])
    probabilities = np.linspace(0, 1, min(knot_count, len(distinct)))
    knots: FloatArray = np.quantile(values, probabilities)
    if len(distinct) <= knot_count or len(np.unique(knots)) < len(knots):
        return np.unique(np.quantile(distinct, probabilities))
    return knots


def spline(column: Feature, df: int = DEFAULT_SPLINE_DF) -> Term:
    """Use a smooth curve of a column: a natural cubic spline, which is straight beyond the data.

    Args:
        column: The name of a column, or a term that gives one number, such as `log` of one.
        df: The number of coefficients, from 1 to 30. The knots are `df` + 1 evenly spaced quantiles.
    """
    df = validate_integer("df", df)
    if df > MAX_SPLINE_DF:
        raise LinregError(
            Message(
                "df must be an integer from 1 to {maximum}, got {value}.", maximum=MAX_SPLINE_DF, value=df
            )
        )
    return Term((Spline(require_single_transform(column, "spline"), df),))

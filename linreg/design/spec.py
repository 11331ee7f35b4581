"""The specification of a model: its target, terms, rows and options."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.design.filters import RowFilter
from linreg.design.terms import Term
from linreg.design.transforms.arithmetic import BinaryTransform
from linreg.design.transforms.base import Domain, ScalarTransform, Transform, Variable
from linreg.design.transforms.category import Category
from linreg.design.transforms.identity import Identity

PENALTIES = ("ridge", "lasso", "adaptive")
MISSING_RULES = ("drop", "indicator")


class SearchOptimism(NamedTuple):
    """How far cross-validation understates the errors of terms that a search chose on the same rows.

    Attributes:
        error_ratio: The RMSE in the outer validation of the search, divided by the model's own held-out RMSE.
        range_ratio: The factor by which the ranges must widen to cover the errors of the outer validation.
    """

    error_ratio: float
    range_ratio: float


@dataclass(frozen=True)
class ModelSpec:
    """What to fit. `resolve_spec` validates it against a table.

    Attributes:
        target_transform: The target column, and the scale on which it is fitted.
        terms: The terms, in the order of their coefficients.
        intercept: Whether the model has an intercept.
        weights: The column that gives the weights.
        weight_exponent: A row's weight is its value in `weights` to this power: -2 for 1/x².
        filters: The conditions that a row must meet to be fitted or scored.
        without_rows: The numbers of the rows that are excluded from the fit.
        missing: "drop" excludes a row with a missing input. "indicator" keeps it.
        robust: None chooses standard errors and ranges that suit the residuals. False gives the textbook's.
            True gives HC3 standard errors.
        time: The column that orders the rows. True for row order, False for no order, None to detect it.
        groups: The column that groups the rows. True for identical rows, False for none, None to detect it.
        penalty: One of `PENALTIES`, or None for least squares.
        strength: The penalty's strength. None lets cross-validation choose.
        optimism: Set if a search chose the terms on these rows.
    """

    target_transform: ScalarTransform
    terms: tuple[Term, ...]
    intercept: bool = True
    weights: str | None = None
    weight_exponent: float = 1.0
    filters: tuple[RowFilter, ...] = ()
    without_rows: tuple[int, ...] = ()
    missing: str = "drop"
    robust: bool | None = None
    time: str | bool | None = None
    groups: str | bool | None = None
    penalty: str | None = None
    strength: float | None = None
    optimism: SearchOptimism | None = None

    @property
    def target(self) -> str:
        """The name of the target column."""
        return self.target_transform.column

    @property
    def target_label(self) -> str:
        return self.target_transform.label

    @property
    def is_target_transformed(self) -> bool:
        """Whether the model is fitted on another scale than the target's original units."""
        return not isinstance(self.target_transform, Identity)

    @cached_property
    def transforms(self) -> tuple[Transform, ...]:
        """The distinct transforms in `terms`."""
        return tuple(dict.fromkeys(transform for term in self.terms for transform in term.transforms))

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for transform in self.transforms for name in transform.input_columns))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Every table column that a fit reads: the inputs, the target, the weights and those filtered."""
        return tuple(dict.fromkeys([*self.inputs, self.target, *self.case_columns]))

    @cached_property
    def case_columns(self) -> tuple[str, ...]:
        """The columns that a prediction reads: the inputs, and any weights and filtered columns."""
        names = [self.weights, *(row_filter.column for row_filter in self.filters)]
        return tuple(dict.fromkeys([*self.inputs, *(name for name in names if name and name != self.target)]))

    @property
    def reserved_columns(self) -> tuple[str, ...]:
        """The columns whose role keeps them out of the default inputs: plain weights, and groups."""
        names = [self.weights if self.weight_exponent == 1 else None, self.groups]
        return tuple(name for name in names if isinstance(name, str))

    @cached_property
    def numeric_inputs(self) -> tuple[str, ...]:
        """The inputs that some term reads as numbers or dates. One may be in `category_columns` too."""
        transforms = [transform for transform in self.transforms if not transform.category_columns]
        return tuple(dict.fromkeys(name for transform in transforms for name in transform.input_columns))

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """Everything that the terms read that can be missing."""
        return tuple(dict.fromkeys(item for transform in self.transforms for item in transform.variables))

    @cached_property
    def derived_variables(self) -> tuple[BinaryTransform, ...]:
        """The ratios and the differences among `variables`."""
        return tuple(variable for variable in self.variables if isinstance(variable, BinaryTransform))

    @cached_property
    def ranged_inputs(self) -> frozenset[str]:
        """The inputs that can be extrapolated. A date that only gives its weekday or month cannot."""
        return frozenset(
            name for item in self.transforms if not item.is_categorical for name in item.input_columns
        )

    @cached_property
    def filled_variables(self) -> tuple[Variable, ...]:
        """The variables that need a substitute: for a missing value, or for a level that was pooled."""
        if self.missing == "indicator":
            return self.variables
        pooled = [item for item in self.variables if isinstance(item, Category) and item.min_count]
        return (*pooled, *(category.column for category in pooled if category.column in self.variables))

    @cached_property
    def category_columns(self) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(name for transform in self.transforms for name in transform.category_columns)
        )

    @cached_property
    def domains(self) -> Mapping[str, Domain]:
        """The narrowest domain of each input, or of the target, that a transform restricts."""
        transforms = (*self.transforms, self.target_transform)
        pairs = [pair for transform in transforms for pair in transform.domains.items()]
        return dict(sorted(pairs, key=lambda pair: (pair[1].minimum, not pair[1].includes_minimum)))

    def compute_weights(self, values: FloatArray) -> FloatArray:
        """Convert `values` of the column `weights` to weights. A value that gives no weight becomes NaN.

        A reciprocal weight depends on the magnitude, so that the range of a new case is continuous near 0.
        """
        if self.weight_exponent == 1:
            return values
        with np.errstate(over="ignore"):
            return np.where(values != 0, np.abs(values), np.nan) ** self.weight_exponent

    def compute_case_weights(self, weights: FloatArray | None, fitted: FloatArray) -> FloatArray | None:
        """Return the `weights` of new cases. Those that follow the target come from the `fitted` values."""
        if self.weights != self.target:
            return weights
        return self.compute_weights(self.target_transform.invert(fitted))

    def to_ordinary(self) -> ModelSpec:
        """Return the spec for ordinary least squares, which has the same Gram statistics."""
        return replace(self, robust=False, time=None, groups=None, penalty=None, strength=None, optimism=None)

    def drop_input(self, column: str) -> ModelSpec:
        """Return the spec without any term that reads `column`."""
        return replace(self, terms=tuple(term for term in self.terms if column not in term.input_columns))

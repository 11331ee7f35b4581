"""The transforms that a search may try for each input, and for the target."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.design.spec import ModelSpec
from linreg.design.terms import Term
from linreg.design.transforms.base import ScalarTransform, Transform
from linreg.design.transforms.category import Category
from linreg.design.transforms.date_part import PART_LEVELS, RecurringPart
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.log import Log
from linreg.design.transforms.spline import Spline
from linreg.design.transforms.sqrt import Sqrt

MIN_LEVEL_COUNT = 2
_MIN_SPLINE_DF, _MAX_SPLINE_DF, _ROWS_PER_SPLINE_DF = 3, 7, 40
_MAX_CATEGORY_VALUES, _MIN_CATEGORY_VALUE_COUNT = 31, 3
_MIN_CONCAVE_VALUES = 6


def build_base_terms(spec: ModelSpec) -> tuple[Term, ...]:
    """Return the terms of `spec` with rare levels pooled, and with the main effects that products lack."""
    main_roots = {term.transforms[0].root for term in spec.terms if not term.is_interaction}
    main_effects = [
        Term((transform,))
        for transform in spec.transforms
        if transform.root not in main_roots and not set(transform.input_columns) & set(spec.category_columns)
    ]
    return tuple(Term(tuple(map(_pool_levels, term.transforms))) for term in (*main_effects, *spec.terms))


def remove_baselines(terms: Sequence[Term]) -> tuple[Term, ...]:
    """Return `terms` without their chosen baselines, which a subset of the rows may lack."""

    def remove_baseline(transform: Transform) -> Transform:
        return replace(transform, baseline=None) if isinstance(transform, Category) else transform

    return tuple(Term(tuple(map(remove_baseline, term.transforms))) for term in terms)


def list_target_scales(spec: ModelSpec, minimum: float) -> list[ScalarTransform]:
    """Return the scale of `spec`, and then the others that suit a target whose lowest value is `minimum`."""
    scales: list[ScalarTransform] = [spec.target_transform]
    if spec.intercept:  # on another scale, a fit through the origin would mean something else
        scales.append(Identity(spec.target))
        scales += [Sqrt(spec.target)] if minimum >= 0 else []
        scales += [Log(spec.target)] if minimum > 0 else []
    return list(dict.fromkeys(scales))


def list_input_options(
    spec: ModelSpec, numbers: Mapping[str, FloatArray], dates: frozenset[str], minima: Mapping[str, float]
) -> list[Transform]:
    """Return the transforms to try for the inputs that `spec` uses as they are.

    Args:
        spec: The model from which the search starts.
        numbers: The numeric inputs in the training rows, with NaN for a missing value.
        dates: The inputs that are dates.
        minima: The lowest value of each numeric input in the whole table, on which the result is fitted.
    """
    options: list[Transform] = []
    for term in spec.terms:
        match term.transforms:
            case (Identity(name),):
                values = numbers[name][~np.isnan(numbers[name])]
                distinct, counts = np.unique(values, return_counts=True)
                if name not in dates:
                    options += _list_concave_options(name, values, distinct, minima[name])
                if not spec.intercept or len(distinct) < 3:  # a curve or a category would add a constant
                    continue
                df = int(np.clip(len(values) // _ROWS_PER_SPLINE_DF, _MIN_SPLINE_DF, _MAX_SPLINE_DF))
                options.append(Spline(Identity(name), min(df, len(distinct) - 1)))
                if name in dates:
                    options += [RecurringPart(name, part) for part in PART_LEVELS]
                elif _can_be_category(spec, name, counts):
                    options.append(Category(name, min_count=1))
    return [option for option in options if option not in spec.transforms]


def _pool_levels(transform: Transform) -> Transform:
    if not isinstance(transform, Category) or transform.min_count:
        return transform
    # A chosen baseline must stay a level. A count of 1 pools nothing, and still serves an unseen level.
    return replace(transform, min_count=MIN_LEVEL_COUNT if transform.baseline is None else 1)


def _can_be_category(spec: ModelSpec, name: str, counts: IntArray) -> bool:
    return bool(
        len(counts) <= _MAX_CATEGORY_VALUES
        and counts.min() >= _MIN_CATEGORY_VALUE_COUNT
        and name not in {spec.groups, spec.time, spec.weights}  # new cases have new values of these
        and sum(name in term.input_columns for term in spec.terms) == 1
    )


def _list_concave_options(
    name: str, values: FloatArray, distinct: FloatArray, minimum: float
) -> list[Transform]:
    """Return the log or the square root, unless a new case could well fall outside its domain."""
    if len(distinct) < _MIN_CONCAVE_VALUES or minimum < 0 or distinct[-1] <= 2 * minimum:
        return []
    low, middle = np.quantile(values, [0.1, 0.3])
    has_lower_edge = low - minimum <= middle - low
    if not has_lower_edge and minimum < (low - minimum) / 4:
        return []
    is_clear_of_zero = 2 * minimum > distinct[_MIN_CONCAVE_VALUES - 1]
    return [Log(name) if is_clear_of_zero else Sqrt(name)]

"""How far each input moves a prediction from the average: for one case, and across the training rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.design.encoder import WorkingFactor
from linreg.design.input_values import InputValues
from linreg.model.factors import compute_outputs, list_factor_transforms
from linreg.model.parameters import ModelParameters

type _Inputs = tuple[str, ...]

# Gauss-Legendre quadrature on [-1, 1]. It is exact for a product of up to 32 factors.
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(16)


@dataclass(frozen=True)
class WaterfallStep:
    """One step, which ends at the running total `end`. `inputs` has two names for a ratio."""

    inputs: tuple[str, ...]
    end: float


@dataclass(frozen=True)
class Waterfall:
    """Running totals in the target's original units, so that their differences sum to `prediction − start`.

    Attributes:
        start: The mean fitted value of the training rows, converted to original units.
        steps: The largest contributions, in decreasing order of size on the fitted scale.
        remainder: All other contributions as one step, if there are any.
        unadjusted: The total after those. It is `prediction`, unless that is floored or a transformed mean.
        prediction: The prediction.
    """

    start: float
    steps: tuple[WaterfallStep, ...]
    remainder: WaterfallStep | None
    unadjusted: float
    prediction: float


def compute_contributions(model: ModelParameters, case: InputValues) -> dict[_Inputs, float]:
    """Return how far each input of `model` moves the single `case` from the mean, on the fitted scale.

    A product is shared among its factors. As a step of its own, it would depend on the baseline levels, and
    cancel against its main effects.
    """
    contributions: defaultdict[_Inputs, float] = defaultdict(float)
    for inputs, amount in _iterate_contributions(model, case):
        if inputs and set(inputs) <= set(model.inputs):
            contributions[inputs] += amount
    return dict(contributions)


def _iterate_contributions(model: ModelParameters, case: InputValues) -> Iterator[tuple[_Inputs, float]]:
    encoder, column_means = model.encoder, model.training.working_means
    deviations = encoder.encode_cases(case)[model.kept_indices, 0] - column_means
    outputs = compute_outputs(encoder, case, list_factor_transforms(encoder, model.spec.inputs))
    # A main effect gives a factor's exact mean. Otherwise a number has its centre, and a level has none.
    means = dict(encoder.centres) | {
        column.basis: mean + encoder.get_offset(index)
        for column, index, mean in zip(model.columns, model.kept_indices, column_means, strict=True)
        if column.basis
    }
    for column, index, coefficient, deviation in zip(
        model.columns, model.kept_indices, model.estimates.working, deviations, strict=True
    ):
        factors = [item for item in encoder.get_working_factors(index) for _ in range(item.exponent)]
        if len(column.monomial) < 2 or any(item.basis not in means for item in factors):
            yield column.input_columns, float(coefficient * deviation)
            continue
        values = [outputs[item.basis.transform][item.basis.output_index][0] for item in factors]
        shares = _compute_shapley_values(factors, values, [means[item.basis] for item in factors])
        shares += (deviation - shares.sum()) / len(shares)  # the covariance of the factors
        for factor, share in zip(factors, shares, strict=True):
            yield factor.basis.transform.input_columns, float(coefficient * share)


def _compute_shapley_values(
    factors: Sequence[WorkingFactor], values: Sequence[float], means: Sequence[float]
) -> FloatArray:
    """Return each share of the change in the product of `factors`, as they go from `means` to `values`."""
    changes = np.subtract(values, means, dtype=float)
    starts = np.subtract(means, [factor.centre or 0.0 for factor in factors])
    path = starts[:, None] + changes[:, None] * (1 + _NODES) / 2
    slopes = np.array([np.delete(path, index, axis=0).prod(axis=0) for index in range(len(factors))])
    shares: FloatArray = changes * (slopes @ _NODE_WEIGHTS) / 2
    return shares


def compute_waterfall(
    model: ModelParameters, case: InputValues, prediction: float, max_steps: int
) -> Waterfall:
    """Split the `prediction` of `model` for the single `case` into at most `max_steps` steps.

    Contributions add on the fitted scale, and each running total is converted back. With a log target, each
    step therefore multiplies the total before it.
    """
    entries = sorted(compute_contributions(model, case).items(), key=lambda entry: -abs(entry[1]))
    mean_fitted_value = model.estimates.working @ model.training.working_means
    totals = np.cumsum([mean_fitted_value, *(value for _, value in entries)])
    start, *ends = model.spec.target_transform.invert(totals).tolist()
    steps = [WaterfallStep(inputs, end) for (inputs, _), end in zip(entries, ends, strict=True)]
    remainder = None
    if len(steps) > max_steps:
        steps, others = steps[: max_steps - 1], steps[max_steps - 1 :]
        names = dict.fromkeys(name for step in others for name in step.inputs)
        remainder = WaterfallStep(tuple(names), ends[-1])
    return Waterfall(start, tuple(steps), remainder, ends[-1] if ends else start, prediction)


def compute_contribution_variances(model: ModelParameters) -> dict[str, float]:
    """Return the variance over the training rows of the terms of each input. It needs only `model`."""
    variances, columns = {}, model.columns
    for name in model.inputs:
        coefficients = model.estimates.working * [name in column.input_columns for column in columns]
        mean_square = np.sum((model.gram_root @ coefficients) ** 2) / model.training.total_weight
        variances[name] = max(float(mean_square - (model.training.working_means @ coefficients) ** 2), 0.0)
    return variances

"""Inputs that rebuild the target together: cost and profit, or price per m² and area."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.design.leakage.sample import TargetSample, estimate_resolution, standardise_columns

_MIN_ROWS, _MAX_ROWS = 12, 500
_MAX_OPERANDS = 8
_MIN_R_SQUARED = 0.995
_MIN_MATCH_FRACTION = 0.9  # of the rows; allows for a few mistyped ones
_MAX_FRACTION, _MAX_PERCENTAGE = 2.0, 200.0  # the largest rates
_UNIT_FACTORS = np.array([1.0, 1e-3, 1e3, 1e-6, 1e6])


@dataclass(frozen=True)
class TargetFormula:
    """A formula that gives the target to within rounding.

    Attributes:
        kind: Whether it adds and subtracts its inputs, multiplies and divides them, or does both.
        columns: The inputs. The first is the least correlated with the target, as a margin or a rate is.
    """

    kind: Literal["sum", "product", "mixed"]
    columns: tuple[str, ...]


class _Operand(NamedTuple):
    """The `values` of one input, or of an expression in `columns`, and the bound of their rounding errors."""

    columns: tuple[str, ...]
    values: FloatArray
    resolutions: FloatArray


def find_target_formula(sample: TargetSample) -> TargetFormula | None:
    """Return a sum or a product of several inputs of `sample` that equals its target, if there is one."""
    if len(sample.measurements) < 2 or len(sample.target) < _MIN_ROWS:
        return None
    step = math.ceil(len(sample.target) / _MAX_ROWS)
    inputs = [_create_operand((name,), values[::step]) for name, values in sample.measurements.items()]
    target = _create_operand((), sample.target[::step])
    if columns := _search_formula([*inputs, target], is_product=False):
        return TargetFormula("sum", columns)
    if columns := _search_formula([*inputs, target], is_product=True):
        return TargetFormula("product", columns)
    columns = _search_formula([*inputs, *_list_rate_factors(inputs), target], is_product=True)
    columns = columns or _search_formula(
        [*inputs, _multiply_best_pair(inputs, target), target], is_product=False
    )
    return TargetFormula("mixed", columns) if columns else None


def _create_operand(columns: tuple[str, ...], values: FloatArray) -> _Operand:
    return _Operand(columns, values, np.full(len(values), estimate_resolution(values[~np.isnan(values)])))


def _list_rate_factors(inputs: Sequence[_Operand]) -> list[_Operand]:
    """Return 1 + rate and 1 − rate for each of `inputs` that could be a markup or a discount."""
    factors = []
    for columns, values, resolutions in inputs:
        magnitude = np.nanmax(np.abs(values), initial=0)
        if 0 < magnitude <= _MAX_PERCENTAGE:
            unit = 1 if magnitude <= _MAX_FRACTION else 100
            factors += [_Operand(columns, 1 + sign * values / unit, resolutions / unit) for sign in (1, -1)]
    return factors


@np.errstate(all="ignore")
def _multiply_best_pair(inputs: Sequence[_Operand], target: _Operand) -> _Operand:
    """Return the product of the two `inputs` whose logs best predict that of `target`, such as a subtotal."""
    logs = _compute_logs(np.array([operand.values for operand in (*inputs, target)]))
    first, second = (inputs[index] for index in _find_best_pair(_compute_correlations(logs)))
    # The coarser factor is taken to be exact, as a count is.
    resolutions = np.minimum(
        first.resolutions * np.abs(second.values), second.resolutions * np.abs(first.values)
    )
    product = first.values * second.values
    return _Operand(
        (*first.columns, *second.columns), np.where(np.isfinite(product), product, np.nan), resolutions
    )


def _compute_logs(values: FloatArray) -> FloatArray:
    return np.log(np.where(values != 0, np.abs(values), np.nan))


def _compute_correlations(values: FloatArray) -> FloatArray:
    standardised = standardise_columns(list(values), values.shape[1])
    correlations: FloatArray = standardised.T @ standardised
    return correlations


@np.errstate(all="ignore")
def _search_formula(operands: Sequence[_Operand], is_product: bool) -> tuple[str, ...]:
    """Return the inputs of a formula for the last of `operands`. Start from the best pair, and add others."""
    original = np.array([operand.values for operand in operands])
    values = _compute_logs(original) if is_product else original
    correlations = _compute_correlations(values)
    remainder, selected = correlations, _find_best_pair(correlations)
    for step in range(min(_MAX_OPERANDS, len(operands) - 1)):
        if step >= len(selected):
            variances = remainder.diagonal()[:-1]
            selected.append(
                int(np.argmax(np.where(variances > 1e-9, remainder[-1, :-1] ** 2 / variances, 0)))
            )
        index = selected[step]
        if remainder[index, index] <= 1e-9:
            break
        remainder = remainder - np.outer(remainder[index], remainder[index]) / remainder[index, index]
        # Filled values add to the remainder, so it only screens out hopeless sets.
        if step and remainder[-1, -1] < 0.5:
            rows = [*selected, -1]
            resolutions = np.array([operands[row].resolutions for row in rows])
            matches = _match_formula(original[rows], values[rows], resolutions, is_product)
            indices = sorted((selected[i] for i in matches), key=lambda i: abs(correlations[i, -1]))
            columns = [name for i in indices for name in operands[i].columns]
            if len(set(columns)) == len(columns) > 1:  # a polynomial in one input may be a real law
                return tuple(columns)
    return ()


def _find_best_pair(correlations: FloatArray) -> list[int]:
    inputs, target = correlations[:-1, :-1], correlations[:-1, -1]
    determinants = 1 - inputs**2
    explained = target**2 + target[:, None] ** 2 - 2 * inputs * target * target[:, None]
    r_squared = np.where(determinants > 1e-9, explained / determinants, 0)
    return [int(index) for index in np.unravel_index(np.argmax(r_squared), r_squared.shape)]


def _match_formula(
    original: FloatArray, values: FloatArray, resolutions: FloatArray, is_product: bool
) -> list[int]:
    """Return the indices of the operands if the last row of `values` is a simple combination of the others.

    For a product, `values` holds the logs of `original`. Any other coefficients may be a real law.
    """
    is_complete = ~np.isnan(values).any(axis=0)
    if is_complete.sum() < max(_MIN_ROWS, len(values) + 5):
        return []
    original, values, resolutions = (matrix[:, is_complete] for matrix in (original, values, resolutions))
    standardised = standardise_columns(list(values), values.shape[1])
    slopes = np.linalg.lstsq(standardised[:, :-1], standardised[:, -1])[0]
    if np.sum((standardised[:, -1] - standardised[:, :-1] @ slopes) ** 2) > 1 - _MIN_R_SQUARED:
        return []
    sds = values.std(axis=1)
    estimates = np.nan_to_num(slopes * sds[-1] / sds[:-1])
    for coefficients in _list_simple_coefficients(estimates, is_product):
        combination = np.append(coefficients, -1)
        errors = combination @ values
        if is_product:  # a constant factor converts units
            errors -= np.median(errors)
        tolerances = np.abs(combination) @ (resolutions / np.abs(original) if is_product else resolutions)
        is_match = np.mean(np.abs(errors) <= tolerances) >= _MIN_MATCH_FRACTION
        # An operand that varies less than the errors has its coefficient by chance.
        min_part_sd = (np.abs(combination) * sds)[combination != 0].min()
        is_precise = np.median(np.abs(errors)) < min(0.05 * sds[-1], 0.5 * min_part_sd)
        if is_match and is_precise and np.count_nonzero(coefficients) > 1:
            return np.flatnonzero(coefficients).tolist()
    return []


def _list_simple_coefficients(estimates: FloatArray, is_product: bool) -> list[FloatArray]:
    """Round `estimates` to small exponents for a product, and otherwise to signs, in any common units."""
    if is_product:
        return [np.clip(np.round(estimates), -2, 2)]
    factors = _UNIT_FACTORS[np.abs(np.abs(estimates)[:, None] / _UNIT_FACTORS - 1).argmin(axis=1)]
    return [np.clip(np.round(estimates / unit), -1, 1) * unit for unit in (1.0, factors)]

"""Probes: higher powers of the inputs, with which the checks look for curvature and uneven spread."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray
from linreg.design.columns import find_highest_powers
from linreg.least_squares.residuals import FittedRows
from linreg.model.model import Model
from linreg.model.uncertainty.evidence import ResidualEvidence
from linreg.model.uncertainty.sample import ResidualSample

_MIN_SCREENED_ROWS = 100_000
# The smallest fault that a check reports has a z score of about 14 in the sample.
_MIN_SAMPLE_Z_SCORE = 3.5
# In standard deviations. In a wider column, rows that the sample lacks can dominate a power.
_MAX_SCREENED_RANGE = 12


@dataclass(frozen=True)
class PowerProbe:
    """A candidate regressor, `((x - mean) / sd) ** power`, that should be uncorrelated with the residuals."""

    column_index: int | None  # the kept working column that is x, or None for the fitted value
    power: int
    mean: float
    sd: float


def list_probes(model: Model, evidence: ResidualEvidence) -> list[PowerProbe]:
    """Return the next two powers of each numeric input of `model`, and then the square of the fitted value.

    In a large table, it omits the inputs for which the sample of `evidence` rules out a reportable fault.
    """
    least_squares, columns = evidence.sample.least_squares, model.columns
    means, sds = model.training.working_means, model.training.standard_deviations
    highest_powers = find_highest_powers(columns)
    probes = [
        PowerProbe(index, highest_powers[column.basis] + step, means[index], sds[index])
        for index, column in enumerate(columns)
        if column.basis and column.scalar_transform and sds[index] > 0
        for step in (1, 2)
    ]
    coefficients = model.estimates.working
    covariance = least_squares.covariance[np.ix_(model.kept_indices, model.kept_indices)]
    fitted_sd = math.sqrt(max(coefficients @ covariance @ coefficients, 0))
    probes.append(PowerProbe(None, 2, float(coefficients @ means), fitted_sd or 1.0))
    # Under weights, rows that the sample lacks can dominate the fit.
    is_screened = least_squares.row_count >= _MIN_SCREENED_ROWS and not model.spec.weights
    if not (is_screened and evidence.sample.is_informative and evidence.dependence.kind == "independent"):
        return probes
    has_long_tail = np.ptp(least_squares.compute_column_ranges(), axis=1) > _MAX_SCREENED_RANGE * sds
    required_indices = {None, *np.flatnonzero(has_long_tail).tolist()}
    is_correlated = _find_correlated_probes(evidence.sample, probes)
    required_indices |= {probes[index].column_index for index in np.flatnonzero(is_correlated)}
    return [probe for probe in probes if probe.column_index in required_indices]


def evaluate_probes(block: FittedRows, probes: Sequence[PowerProbe]) -> FloatArray:
    """Return each of `probes` for the rows of `block`.

    `probes` has two consecutive powers of each column in turn, and then one power of the fitted value.
    """
    values, lower_probes, last = np.empty((len(probes), len(block.rows))), probes[:-1:2], probes[-1]
    standardised = block.columns[np.array([probe.column_index for probe in lower_probes], dtype=int)]
    standardised -= np.array([probe.mean for probe in lower_probes])[:, None]
    standardised *= 1 / np.array([probe.sd for probe in lower_probes])[:, None]
    lower_powers = np.square(standardised, out=values[:-1:2])
    for index, probe in enumerate(lower_probes):
        for _ in range(probe.power - 2):
            lower_powers[index] *= standardised[index]
    np.multiply(lower_powers, standardised, out=values[1::2])
    values[-1] = ((block.fitted - last.mean) / last.sd) ** last.power
    return values


@np.errstate(all="ignore")
def _find_correlated_probes(sample: ResidualSample, probes: Sequence[PowerProbe]) -> BoolArray:
    """Return whether each of `probes` could be correlated with the residuals of `sample`, or their size."""
    block, values = sample.block, evaluate_probes(sample.block, probes)
    residuals = np.array([np.nan_to_num(sample.studentised), sample.scores])
    weighted, whitened = values * np.sqrt(block.weights), block.whitened
    slopes = np.linalg.lstsq(whitened @ whitened.T, whitened @ weighted.T)[0]
    correlations = np.hstack(
        [
            _correlate_rows(weighted - slopes.T @ whitened, residuals),
            _correlate_rows(values, np.abs(residuals)),
        ]
    )
    # NaN rules nothing out.
    is_small: BoolArray = np.abs(correlations) * math.sqrt(len(sample)) < _MIN_SAMPLE_Z_SCORE
    return np.asarray(~is_small.all(axis=1))


def _correlate_rows(first: FloatArray, second: FloatArray) -> FloatArray:
    first, second = (rows - rows.mean(axis=1, keepdims=True) for rows in (first, second))
    correlations: FloatArray = (
        first @ second.T / np.sqrt(np.outer(np.vecdot(first, first), np.vecdot(second, second)))
    )
    return correlations

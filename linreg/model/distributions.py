"""Quantiles and p-values. They use `scipy.special`, which imports four times faster than `scipy.stats`."""

import math
from typing import cast
lazy from statistics import NormalDist

import numpy as np
lazy from scipy import special

from linreg.core.arrays import FloatArray, IntArray

# From here, Hill's (1970) transformation of t to a normal deviate is accurate to rounding. A large fit then
# does not import SciPy, which takes longer than the fit.
_MIN_NORMAL_DEGREES_OF_FREEDOM = 8000


def compute_t_quantile(level: float, degrees_of_freedom: float) -> float:
    """Return the upper quantile of a two-sided interval at `level`, for t with `degrees_of_freedom`."""
    if not _MIN_NORMAL_DEGREES_OF_FREEDOM <= degrees_of_freedom < math.inf:
        return float(-special.stdtrit(degrees_of_freedom, (1 - level) / 2))
    z, shifted_df = compute_normal_quantile(level), degrees_of_freedom - 0.5
    deviance = (z / (1 + (z * z + 3) / (48 * shifted_df**2))) ** 2
    return math.sqrt(degrees_of_freedom * math.expm1(deviance / shifted_df))


def compute_normal_quantile(level: float) -> float:
    """Return the upper quantile of a two-sided interval at `level`, for the standard normal distribution."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def compute_t_p_value[T: (float, FloatArray)](t: T, degrees_of_freedom: float) -> T:
    """Return the two-sided p-value of the statistic `t` with `degrees_of_freedom`."""
    p_value: T
    if _MIN_NORMAL_DEGREES_OF_FREEDOM <= degrees_of_freedom < math.inf:
        shifted_df = degrees_of_freedom - 0.5
        deviance = shifted_df * np.log1p(np.minimum(abs(t), 1e100) ** 2 / degrees_of_freedom)
        z = np.sqrt(deviance) * (1 + (deviance + 3) / (48 * shifted_df**2))
        p_value = cast(T, np.vectorize(math.erfc, otypes=[float])(z / math.sqrt(2))[()])
    else:
        p_value = 2 * special.stdtr(degrees_of_freedom, -abs(t))
    return p_value


def compute_f_p_value[T: (float, FloatArray)](f: T, numerator_df: float, denominator_df: float) -> T:
    """Return the p-value of the statistic `f` with `numerator_df` and `denominator_df` degrees of freedom."""
    is_large = _MIN_NORMAL_DEGREES_OF_FREEDOM <= denominator_df < math.inf
    if is_large and isinstance(f, float) and 0 < f < 1e300 / numerator_df and numerator_df % 1 == 0:
        return _sum_f_tail(f, int(numerator_df), denominator_df)
    p_value: T = special.fdtrc(numerator_df, denominator_df, f)
    return p_value


def _sum_f_tail(f: float, numerator_df: int, denominator_df: float) -> float:
    """Sum Iₓ(a, b) by its recurrence in b, from 0, or from t's tail if `numerator_df` is odd."""
    a, ratio, is_odd = denominator_df / 2, numerator_df * f / denominator_df, numerator_df % 2
    log_complement = math.log(ratio / (1 + ratio))
    log_term, p_value = -a * math.log1p(ratio), 0.0
    if is_odd:  # Γ(a + ½) / Γ(a) is √a·exp(−1/8a) to rounding
        log_term += (log_complement + math.log(4 * a / math.pi)) / 2 - 1 / (8 * a)
        p_value = float(compute_t_p_value(math.sqrt(numerator_df * f), denominator_df))
    for index in range(numerator_df // 2):
        p_value += math.exp(log_term)
        b = index + is_odd / 2
        log_term += log_complement + math.log((a + b) / (b + 1))
    return min(p_value, 1.0)


def compute_binomial_tail(successes: IntArray, trial_count: int, probabilities: FloatArray) -> FloatArray:
    """Return the probability of at least `successes` in `trial_count` trials, for each of `probabilities`."""
    tail: FloatArray = special.bdtrc(successes - 1, trial_count, probabilities)
    return tail

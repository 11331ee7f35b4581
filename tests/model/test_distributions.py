import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from linreg.model.distributions import compute_f_p_value, compute_t_p_value, compute_t_quantile

DEGREES_OF_FREEDOM = [1, 7999, 8000, 12_345.6, 1e6, 1e12, np.inf]


@pytest.mark.parametrize("degrees_of_freedom", DEGREES_OF_FREEDOM)
def test_t_p_values_match_scipy(degrees_of_freedom):
    t = np.array([0, -0.3, 1.96, -4, 8, np.inf, np.nan])
    expected = 2 * stats.t.sf(abs(t), degrees_of_freedom)
    np.testing.assert_allclose(compute_t_p_value(t, degrees_of_freedom), expected, rtol=1e-11)
    for value in (20.0, 37.0):
        expected = 2 * stats.t.sf(value, degrees_of_freedom)
        assert compute_t_p_value(value, degrees_of_freedom) == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("degrees_of_freedom", DEGREES_OF_FREEDOM)
@pytest.mark.parametrize("level", [0.01, 0.5, 0.95, 0.999999])
def test_t_quantiles_match_scipy(level, degrees_of_freedom):
    expected = stats.t.isf((1 - level) / 2, degrees_of_freedom)
    assert compute_t_quantile(level, degrees_of_freedom) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("denominator_df", [7999, 8000, 12_345.6, 1e6])
@pytest.mark.parametrize("numerator_df", [1, 2, 3, 24, 25, 1999])
def test_f_p_values_match_scipy(numerator_df, denominator_df):
    for f in (0.0, 1e-9, 0.9, 1.1, 1.6, 1e6, np.inf):
        expected = stats.f.sf(f, numerator_df, denominator_df)
        assert compute_f_p_value(f, numerator_df, denominator_df) == pytest.approx(expected, rel=1e-9, abs=0)


def test_a_large_fit_does_not_import_scipy():
    program = (
        "import sys, numpy, linreg; x, y = numpy.random.default_rng(0).normal(size=(2, 20_000));"
        "linreg.fit({'x': x, 'y': x + y}, 'y').coefficients(); sys.exit('scipy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)

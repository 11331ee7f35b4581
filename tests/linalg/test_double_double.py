from fractions import Fraction

import numpy as np
import pytest

from linreg.linalg.double_double import DoubleDouble, compute_gram, compute_sqrt


def to_fractions(values):
    convert = np.vectorize(Fraction, otypes=[object])
    return convert(values.hi) + convert(values.lo)


@pytest.mark.parametrize("operation", ["__add__", "__sub__", "__mul__", "__truediv__"])
def test_arithmetic_has_thirty_correct_digits(operation):
    rng = np.random.default_rng(0)
    a, b = DoubleDouble(rng.uniform(2, 3, 50)) / 3.0, DoubleDouble(rng.uniform(20, 30, 50)) / 7.0
    expected = getattr(to_fractions(a), operation)(to_fractions(b))
    assert np.abs(to_fractions(getattr(a, operation)(b)) / expected - 1).max() < 1e-30


def test_the_gram_matrix_has_thirty_correct_digits_over_several_blocks():
    rows = compute_sqrt(np.random.default_rng(1).uniform(0.5, 1, (2, 9000)) * [[1e12], [1e-12]])
    expected = to_fractions(rows) @ to_fractions(rows).T
    assert np.abs(to_fractions(compute_gram(rows)) / expected - 1).max() < 1e-30


def test_the_gram_matrix_is_exact_for_indicators_beside_full_precision_rows():
    rng = np.random.default_rng(2)
    values = np.vstack([rng.integers(0, 2, (3, 200)), np.zeros(200), rng.uniform(1, 2, 200)])
    expected = to_fractions(DoubleDouble(values)) @ to_fractions(DoubleDouble(values)).T
    assert (np.abs(to_fractions(compute_gram(DoubleDouble(values))) - expected) <= 1e-30 * expected).all()

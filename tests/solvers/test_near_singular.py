"""Fits far from the least-squares optimum stay accurate when that optimum has huge, cancelling terms."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr

YEARS = np.arange(1990.0, 2030.0)
FRAME = pd.DataFrame({"x": YEARS, "y": np.sin(YEARS / 5) + 0.1 * np.random.default_rng(0).normal(size=40)})


def build_zscores(degree):
    powers = YEARS[:, None] ** np.arange(1, degree + 1)
    return (powers - powers.mean(axis=0)) / powers.std(axis=0, ddof=1)


def assert_fitted_values(model, expected):
    assert model.predict(FRAME)["prediction"].to_numpy() == pytest.approx(expected, abs=1e-8)
    assert model.metrics().rmse == pytest.approx(np.sqrt(np.mean((FRAME["y"] - expected) ** 2)), rel=1e-8)


@pytest.mark.parametrize("degree", [3, 6, 8, 12])
def test_ridge_on_powers_of_a_year_matches_the_closed_form(degree):
    z, y = build_zscores(degree), FRAME["y"].to_numpy()
    slopes = np.linalg.solve(z.T @ z / 40 + 0.1 * np.eye(degree), z.T @ y / 40)
    model = lr.fit(FRAME, "y", [lr.poly("x", degree)], penalty="ridge", strength=0.1)
    assert_fitted_values(model, y.mean() + z @ slopes)


@pytest.mark.parametrize("degree", [3, 6, 8, 12])
def test_descent_on_powers_of_a_year_matches_a_plain_loop(degree):
    z = np.column_stack([np.ones(40), build_zscores(degree)])
    theta = np.zeros(degree + 1)
    for _ in range(50):
        theta -= 0.05 * z.T @ (z @ theta - FRAME["y"].to_numpy()) / 40
    model = lr.fit(FRAME, "y", [lr.poly("x", degree)], solver="gd", alpha=0.05, iterations=50)
    assert_fitted_values(model, z @ theta)


@pytest.mark.parametrize("degree", [6, 8, 12])
def test_lasso_on_powers_of_a_year_predicts_from_its_own_coefficients(degree):
    model = lr.fit(FRAME, "y", [lr.poly("x", degree)], penalty="lasso", strength=0.001)
    expected = np.polynomial.polynomial.polyval(YEARS, model.coefficients()["estimate"].to_numpy())
    assert_fitted_values(model, expected)
    assert model.metrics().rmse < FRAME["y"].std(ddof=0)

import json

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.design.resolution import build_spec
from linreg.least_squares.solve import solve_least_squares
from linreg.sources.factory import create_source
from tests.references import compute_exact_powers, count_correct_digits, solve_exact_least_squares

NIST_DATASETS = [
    "Norris",
    "Pontius",
    "NoInt1",
    "NoInt2",
    "Filip",
    "Longley",
    *(f"Wampler{k}" for k in range(1, 6)),
]


@pytest.mark.parametrize("name", NIST_DATASETS)
def test_nist_certified_values_are_reproduced(reference, name):
    certified = json.loads((reference / "nist/certified.json").read_text())[name]
    features = certified["degree"] and [lr.poly("x", certified["degree"])]
    model = lr.fit(lr.read(reference / f"nist/{name}.csv"), "y", features, intercept=certified["intercept"])
    assert count_correct_digits(model.coefficients()["estimate"], certified["coefficients"]) >= 13
    assert count_correct_digits(model.coefficients()["std_error"], certified["std_errors"]) >= 12
    assert count_correct_digits(model.metrics().residual_sd, certified["residual_sd"]) >= 12
    assert count_correct_digits(model.metrics().r_squared, certified["r_squared"]) >= 12


def generate_timestamps(rng, row_count):
    t = 1.7e9 + np.sort(rng.uniform(0, 600, row_count))
    return {"t": t}, 5 + 0.05 * (t - 1.7e9) + rng.normal(size=row_count)


def generate_nearly_collinear_inputs(rng, row_count):
    a = rng.normal(size=row_count)
    columns = {"a": a, "b": a + 1e-9 * rng.normal(size=row_count), "c": rng.normal(size=row_count)}
    return columns, sum(columns.values()) + 0.1 * rng.normal(size=row_count)


def generate_mildly_collinear_inputs(rng, row_count):
    a = rng.normal(size=row_count)
    columns = {"a": a, "b": a + 0.05 * rng.normal(size=row_count)}
    return columns, 2 + sum(columns.values()) + 0.01 * rng.normal(size=row_count)


def generate_disparate_scales(rng, row_count):
    columns = {"big": 1e10 * rng.uniform(1, 2, row_count), "small": 1e-10 * rng.uniform(1, 2, row_count)}
    return columns, 3 + 2e-10 * columns["big"] + 5e10 * columns["small"] + 0.1 * rng.normal(size=row_count)


def generate_nearly_exact_fit(rng, row_count):
    columns = {"a": rng.uniform(0, 10, row_count), "b": rng.uniform(0, 10, row_count)}
    return columns, 1 + 2 * columns["a"] + 3 * columns["b"] + 1e-10 * rng.normal(size=row_count)


def generate_precomputed_year_powers(rng, row_count):
    year = rng.integers(1990, 2025, row_count).astype(float)
    return {f"y{k}": year**k for k in (1, 2, 3)}, np.sin(year / 9) + 0.1 * rng.normal(size=row_count)


def generate_extreme_outlier(rng, row_count):
    a = rng.normal(size=row_count)
    a[1] = 1e9
    columns = {"a": a, "b": rng.normal(size=row_count)}
    return columns, 1 + sum(columns.values()) + rng.normal(size=row_count)


ILL_CONDITIONED_GENERATORS = [
    generate_timestamps,
    generate_nearly_collinear_inputs,
    generate_mildly_collinear_inputs,
    generate_disparate_scales,
    generate_nearly_exact_fit,
    generate_precomputed_year_powers,
    generate_extreme_outlier,
]


@pytest.mark.parametrize("row_count", [40, 9000])
@pytest.mark.parametrize("generate_data", ILL_CONDITIONED_GENERATORS)
@pytest.mark.parametrize("variant", ["plain", "weighted", "no intercept"])
def test_ill_conditioned_problems_have_twelve_correct_digits(generate_data, row_count, variant):
    rng = np.random.default_rng(row_count)
    columns, y = generate_data(rng, row_count)
    weights = rng.uniform(0.1, 5, row_count) if variant == "weighted" else None
    frame = pd.DataFrame({**columns, "y": y, "w": weights})
    intercept = variant != "no intercept"
    model = lr.fit(
        frame, "y", list(columns), intercept, weights=None if weights is None else "w", robust=False
    )
    estimates, errors = solve_exact_least_squares(
        [np.ones(row_count)] * intercept + list(columns.values()), y, weights
    )
    assert count_correct_digits(model.coefficients()["estimate"], estimates) >= 12
    assert count_correct_digits(model.coefficients()["std_error"], errors) >= 12


@pytest.mark.parametrize("row_count", [60, 5000])
@pytest.mark.parametrize("degree", [2, 3, 5, 8])
def test_powers_of_calendar_years_have_twelve_correct_digits(row_count, degree):
    rng = np.random.default_rng(degree)
    year = 1990 + 35 * rng.random(row_count)
    y = np.sin(year / 3) + 0.01 * rng.normal(size=row_count)
    coefficients = lr.fit(
        pd.DataFrame({"year": year, "y": y}), "y", [lr.poly("year", degree)], robust=False
    ).coefficients()
    estimates, errors = solve_exact_least_squares(compute_exact_powers(year, degree), y)
    assert count_correct_digits(coefficients["estimate"], estimates) >= 12
    assert count_correct_digits(coefficients["std_error"], errors) >= 12


def test_a_model_wider_than_one_panel_has_thirteen_correct_digits():
    rng = np.random.default_rng(1)
    inputs = rng.integers(-50, 50, (90, 36)).astype(float)
    inputs[:, 35] = inputs[:, 2] + rng.integers(-1, 2, 90) * 2.0**-22
    y = rng.integers(-99, 99, 90)
    coefficients = lr.fit(pd.DataFrame(inputs).assign(y=y), "y").coefficients()
    estimates, errors = solve_exact_least_squares([np.ones(90), *inputs.T], y)
    assert (
        min(
            count_correct_digits(coefficients["estimate"], estimates),
            count_correct_digits(coefficients["std_error"], errors),
        )
        >= 13
    )


@pytest.mark.parametrize(
    ("generate_data", "is_exact"),
    [
        (generate_timestamps, False),
        (generate_disparate_scales, False),
        (generate_nearly_collinear_inputs, True),
    ],
)
def test_only_ill_conditioned_large_data_uses_double_double_arithmetic(generate_data, is_exact):
    columns, y = generate_data(np.random.default_rng(0), 50_000)
    source = create_source(pd.DataFrame({**columns, "y": y}))
    assert solve_least_squares(source, build_spec(source, "y", list(columns))).is_exact_arithmetic == is_exact


@pytest.mark.parametrize("noise", [1e-3, 1])
def test_a_coefficient_near_zero_among_collinear_inputs_has_twelve_correct_digits(noise):
    rng = np.random.default_rng(3)
    inputs = rng.normal(size=12_000) + 0.04 * rng.normal(size=(3, 12_000))
    columns, y = [np.ones(12_000), *inputs], 5 + inputs[0] + inputs[1] + noise * rng.normal(size=12_000)
    y -= 0.99 * solve_exact_least_squares(columns, y)[0][3] * inputs[2]
    coefficients = lr.fit(pd.DataFrame(inputs.T).assign(y=y), "y").coefficients()
    assert count_correct_digits(coefficients["estimate"], solve_exact_least_squares(columns, y)[0]) >= 12


def test_many_levels_use_float64_and_have_twelve_correct_digits():
    rng = np.random.default_rng(0)
    x, level = rng.normal(size=3000), rng.integers(0, 25, 3000)
    source = create_source(pd.DataFrame({"x": x, "g": level, "y": (y := x + rng.normal(size=3000))}))
    least_squares = solve_least_squares(source, build_spec(source, "y", ["x", lr.category("g")]))
    assert not least_squares.is_exact_arithmetic
    columns = [np.ones(3000), x, *(1.0 * (level == k) for k in range(1, 25))]
    assert (
        count_correct_digits(least_squares.original_coefficients, solve_exact_least_squares(columns, y)[0])
        >= 12
    )


@pytest.mark.parametrize("difference_scale", [1e-8, 1e-10, 1e-12, 1e-13])
@pytest.mark.parametrize("seed", range(4))
def test_nearly_identical_inputs_leave_the_target_statistics_accurate(seed, difference_scale):
    rng = np.random.default_rng(seed)
    a = rng.normal(size=60)
    frame = pd.DataFrame({"a": a, "b": a + difference_scale * rng.normal(size=60)})
    frame["y"] = y = a + rng.normal(size=60)
    model = lr.fit(frame, "y")
    # The same column space, in a well-conditioned basis.
    basis = np.column_stack([np.ones(60), a, (frame["b"] - a) / difference_scale])
    residuals = y - basis @ np.linalg.lstsq(basis, y)[0]

    assert model.training.target_sd == pytest.approx(y.std(ddof=1), rel=1e-12)
    assert model.training.target_mean == pytest.approx(y.mean(), abs=1e-12)
    assert model.metrics().r_squared == pytest.approx(1 - residuals.var() / y.var(), rel=1e-9)
    assert "leakage" not in [finding.code for finding in lr.diagnose(model, frame)]
    baseline_errors = [y[row] - np.delete(y, row).mean() for row in range(60)]
    expected_rmse = np.sqrt(np.mean(np.square(baseline_errors)))
    assert lr.cross_validate(frame, "y").baseline_rmse == pytest.approx(expected_rmse, rel=1e-9)
    assert lr.cross_validate(frame, "y", folds=5).baseline_rmse == pytest.approx(expected_rmse, rel=0.05)

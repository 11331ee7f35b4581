"""The two course exercises. The expected values were verified in Octave and R."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg as lr
from linreg.solvers.registry import SOLVERS

HOUSE = pd.DataFrame({"area": [1650], "bedrooms": [3]})
EXPECTED_CURVES = {
    0.01: (6.4300749595e10, 2.5565815256e10, "unfinished"),
    0.03: (6.1759853666e10, 5.4273117728e9, "unfinished"),
    0.1: (5.3294079419e10, 2.0649922459e9, "unfinished"),
    0.3: (3.2769251590e10, 2.0432819670e9, "converged"),
    1: (3.6685044051e9, 2.0432800506e9, "converged"),
    1.3: (1.1547303335e10, 2.9640256642e9, "unfinished"),
}


@pytest.fixture(scope="module")
def houses():
    return lr.example("houses")


def test_the_six_cost_curves_match_the_reference(houses):
    sweep = lr.sweep(houses, target="price")
    assert [run.alpha for run in sweep.runs] == list(EXPECTED_CURVES)
    for run, (first_cost, cost_at_49, status) in zip(sweep.runs, EXPECTED_CURVES.values(), strict=True):
        assert run.costs[[0, 1, 49]] == approx([6.5591548106e10, first_cost, cost_at_49], rel=1e-10)
        assert (run.status, len(run.costs), run.thetas.shape) == (status, 101, (101, 3))
    assert sweep.best.alpha == 1
    assert sweep.best.thetas[-1] == approx([340412.659574, 110631.050279, -6649.474271], abs=1e-6)


def test_the_stability_limit_and_suggested_rate_match_the_reference(houses):
    sweep = lr.sweep(houses, target="price")
    assert (sweep.limit, sweep.suggested) == approx((1.3099495, 1.0217391), abs=1e-7)
    assert lr.sweep(houses, target="price", scaling="none").limit == approx(4.3282e-7, rel=1e-4)


@pytest.mark.parametrize("solver", [name for name in SOLVERS if name != "sgd"])
def test_the_prediction_matches_the_reference(houses, solver):
    model = lr.fit(houses, target="price", solver=solver)
    assert model.coefficients()["estimate"].tolist() == approx(
        [89597.909543, 139.210674, -8738.019112], rel=1e-8
    )
    assert model.predict(HOUSE).iloc[0].tolist() == [
        approx(293081.464335, abs=1e-4), approx(158238.17, abs=0.01), approx(427924.76, abs=0.01), "",
    ]  # fmt: skip


def test_the_inference_matches_the_reference(houses):
    model = lr.fit(houses, target="price")
    assert model.coefficients()["std_error"].tolist() == approx(
        [41767.418661, 14.7950986, 15450.695855], rel=1e-8
    )
    assert (model.metrics().r_squared, model.metrics().residual_sd) == approx(
        (0.732945018, 66069.578469), rel=1e-9
    )
    assert model.predict(HOUSE, average=True).iloc[0, 1:3].tolist() == approx(
        [271807.12, 314355.81], abs=0.01
    )
    assert lr.cross_validate(houses, target="price").rmse == approx(68174.778393, abs=1e-6)


def test_a_cost_plateau_is_not_reported_as_convergence(houses):
    model = lr.fit(houses, target="price", solver="gd", scaling="none", alpha=1e-7, iterations=1500)
    result = model.predict(HOUSE).iloc[0]
    assert (model.status, result["prediction"]) == ("unfinished", approx(272884.43, abs=0.01))
    assert "unfinished" in result["note"]


def test_the_course_files_equal_the_example(reference):
    table = lr.read(reference / "housing/ex3x.dat", target_file=reference / "housing/ex3y.dat")
    assert np.array_equal(table.frame, lr.example("houses").frame)


def test_descent_recovers_the_coefficients_of_mock_data():
    run = lr.sweep(lr.mock(), target="y", alphas=[0.2], scaling="none", stop="stalled").runs[0]
    assert run.status == "converged"
    assert run.thetas[-1] == approx([3.2, 1.5, 0.3], abs=1e-12)
    assert 2000 < run.iterations < 5000
    assert run.costs[-1] < 1e-25
    costs_above_rounding_error = run.costs[run.costs > 1e-22]
    assert (np.diff(np.log(costs_above_rounding_error)) < 0).all()


def test_a_rate_for_the_summed_gradient_diverges_on_more_rows():
    run = lr.sweep(
        lr.mock(rows=700), target="y", alphas=[2 * 700 * 0.001], scaling="none", stop="stalled"
    ).runs[0]
    assert run.status == "diverged"
    assert run.iterations > 1

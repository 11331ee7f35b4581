"""Statuses and stop rules mean the same for every descent."""

import numpy as np
import pytest
from pytest import approx

import linreg as lr
from linreg.core import limits
from linreg.presentation.text.sweep import describe_run, describe_sweep
from tests.messages import assert_message
from tests.references import run_reference_descent, scale_columns

HOUSES = lr.example("houses")
MIN_COST = 2.0432800506e9


def sweep_houses(**options):
    return lr.sweep(HOUSES, "price", **options)


@pytest.mark.parametrize("options", [{}, {"solver": "sgd", "batch_size": 47}])
def test_full_size_batches_converge_with_batch_descent(options):
    inputs, target = scale_columns(HOUSES.frame[["area", "bedrooms"]], "zscore"), HOUSES.frame["price"]
    differences = (
        run_reference_descent(inputs, target, 1, 100)[1] - np.linalg.lstsq(inputs, target)[0]
    ) @ inputs.T
    assert np.argmax(np.sqrt(np.mean(differences**2, axis=1)) <= 1e-6 * target.std()) == 24
    runs = sweep_houses(alphas=[0.1, 1, 1.3101], **options).runs
    assert [run.status for run in runs] == ["unfinished", "converged", "diverged"]
    assert runs[1].converged_at == sweep_houses(alphas=1, stop="converged", **options).best.iterations == 24


def test_a_stochastic_run_is_settled_and_not_converged():
    sweep = sweep_houses(alphas=[0.001, 0.3, 0.6], iterations=2000, solver="sgd")
    assert [run.status for run in sweep.runs] == ["unfinished", "settled", "settled"]
    expected = [np.flatnonzero(run.costs > 1.001 * MIN_COST)[-1] + 1 for run in sweep.runs[1:]]
    assert [(run.converged_at, run.settled_at) for run in sweep.runs[1:]] == [(None, k) for k in expected]
    assert sweep.best.settled_at == min(expected)
    assert_message(describe_sweep(sweep), "settled near the answer")
    assert "★ fastest" in repr(sweep) and "onverged" not in repr(sweep)


def test_a_settled_solver_agrees():
    row = lr.compare(HOUSES, "price").loc["sgd"]
    assert (row["status"], row["agrees"], row["reason"]) == ("settled", True, "")
    assert row["distance"] > 1e-6 and row["cost"] == approx(MIN_COST, rel=1e-3)


@pytest.mark.parametrize("beta", [None, 0, 0.5, 0.9, 0.99])
@pytest.mark.parametrize("features", [["area"], ["area", "bedrooms"]])
def test_momentum_stalls_only_after_convergence(beta, features):
    options = {"features": features, "solver": "momentum", "beta": beta}
    limit = sweep_houses(**options).limit
    alphas = [0.03, 0.3, 1, 0.9 * limit, 0.995 * limit]
    for run in sweep_houses(alphas=alphas, stop="stalled", **options).runs:
        assert (run.status, run.has_stalled) == ("converged", True)


@pytest.mark.parametrize("batch_size", [4, 16, None])
@pytest.mark.parametrize("seed", [0, 1])
def test_mini_batches_do_not_stall_before_they_settle(batch_size, seed):
    sweep = sweep_houses(alphas=0.3, solver="sgd", batch_size=batch_size, seed=seed, stop="stalled")
    assert sweep.best.status == "settled"


def test_mini_batches_at_a_fixed_rate_stall_before_they_settle():
    row = lr.compare(HOUSES, "price", alpha=0.3, batch_size=4, decay=0, stop="stalled").loc["sgd"]
    assert row["status"] == "unfinished" and 100 < row["iterations"] < 20_000
    assert row["reason"].startswith("Stalled")


def test_the_iteration_cap_is_not_reported_as_a_stall():
    stall_step = sweep_houses(alphas=1, stop="stalled").best.iterations
    for iterations, expected in [
        (stall_step - 1, f"It stopped at the maximum of {stall_step - 1} iterations."),
        (stall_step, f"The cost had stopped falling by iteration {stall_step}."),
    ]:
        sweep = sweep_houses(alphas=1, stop="stalled", iterations=iterations)
        assert str(describe_run(sweep, sweep.best)) == f"Converged in 24 iterations. {expected}"


def test_defaults_are_within_the_limits_for_the_widest_model():
    rng = np.random.default_rng(0)
    columns = {f"x{index}": rng.normal(size=1500) for index in range(limits.MODEL_COLUMNS.shared - 1)}
    columns["y"] = columns["x0"] + rng.normal(size=1500)
    with limits.use_shared_mode():
        assert lr.compare(columns, "y")["agrees"].all()
        assert lr.sweep(columns, "y", stop="converged").best.status == "converged"

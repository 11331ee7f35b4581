import numpy as np
import pytest
from pytest import approx

import linreg as lr
from linreg.solvers.gd import compute_required_iterations
from linreg.solvers.scaling import SCALINGS
from tests.references import generate_shops, run_reference_descent, scale_columns


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize(
    ("solver", "options"), [("gd", {}), ("momentum", {"beta": 0.7}), ("sgd", {"batch_size": 47})]
)
def test_a_sweep_matches_the_reference_descent(scaling, solver, options):
    frame = lr.example("houses").frame
    rows = scale_columns(frame[["area", "bedrooms"]], scaling)
    limit = 2 / np.linalg.eigvalsh(rows.T @ rows / 47).max()
    alphas = [limit * fraction for fraction in (0.01, 0.5, 0.99, 1.01)]
    sweep = lr.sweep(frame, "price", alphas=alphas, iterations=60, scaling=scaling, solver=solver, **options)
    assert sweep.limit == approx(limit * (1 + options.get("beta", 0)))
    for run in sweep.runs:
        costs, thetas = run_reference_descent(rows, frame["price"], run.alpha, 60, options.get("beta", 0))
        assert run.costs == approx(costs, rel=1e-9)
        assert run.thetas == approx(thetas, rel=1e-9, abs=1e-9 * np.abs(thetas).max(axis=0).min())


@pytest.mark.parametrize("scaling", SCALINGS)
def test_powers_and_levels_are_scaled_as_in_the_reference_descent(scaling):
    frame = generate_shops(40)
    columns = frame[["a"]].assign(square=frame["a"] ** 2, old=1.0 * (frame["h"] == "old"))
    run = lr.sweep(frame, "y", [lr.poly("a", 2), "h"], alphas=[1e-4], iterations=20, scaling=scaling).runs[0]
    assert run.thetas == approx(
        run_reference_descent(scale_columns(columns, scaling), frame["y"], 1e-4, 20)[1], rel=1e-9
    )


def test_a_rate_above_the_limit_is_diverged_before_the_cost_increases():
    sweep = lr.sweep(lr.example("houses"), "price", alphas=[1.3101, 1e6, 1e90], iterations=10)
    assert [run.status for run in sweep.runs] == ["diverged"] * 3
    assert sweep.runs[0].costs[-1] < sweep.runs[0].costs[0]
    assert all(np.isfinite(run.costs).all() for run in sweep.runs)
    assert sweep.best is None


def test_momentum_raises_the_stability_limit():
    sweep = lr.sweep(
        lr.example("houses"), "price", alphas=[1.96, 1.97], iterations=9000, solver="momentum", beta=0.5
    )
    assert [run.status for run in sweep.runs] == ["converged", "diverged"]
    assert sweep.runs[1].costs[-1] > sweep.runs[1].costs[0]


@pytest.mark.parametrize(("data", "target"), [(lr.example("houses"), "price"), (lr.mock(noise=0.3), "y")])
@pytest.mark.parametrize("scaling", ["zscore", "minmax"])
def test_predicted_iterations_equal_actual_iterations(data, target, scaling):
    limit = lr.sweep(data, target, scaling=scaling).limit
    alphas = limit * np.array([0.05, 0.2, 0.5, 0.8, 0.995])
    sweep = lr.sweep(data, target, alphas=alphas, scaling=scaling, stop="converged")
    assert [run.status for run in sweep.runs] == ["converged"] * 5
    assert compute_required_iterations(sweep.problem, alphas).tolist() == [
        run.iterations for run in sweep.runs
    ]
    assert compute_required_iterations(sweep.problem, np.array([limit, 2 * limit])).tolist() == [
        np.inf,
        np.inf,
    ]


def test_an_ill_conditioned_descent_is_unfinished_at_the_default_cap():
    model = lr.fit(lr.example("houses"), "price", solver="gd", scaling="none")
    assert (model.status, model.outcome.iterations) == ("unfinished", 100_000)
    assert model.coefficients()["p"].isna().all()


def test_mini_batches_are_seeded():
    costs = [
        lr.sweep(generate_shops(), "y", alphas=[0.1], solver="sgd", batch_size=8, seed=seed).runs[0].costs
        for seed in (1, 1, 2)
    ]
    assert np.array_equal(costs[0], costs[1]) and not np.array_equal(costs[0], costs[2])


@pytest.mark.parametrize("noise", [0, 1e-3, 1])
@pytest.mark.parametrize("row_count", [100, 40_000])
def test_mini_batch_defaults_settle_or_converge(noise, row_count):
    frame = lr.mock(row_count, noise, coefficients=[3, 1, -2, 0.5, 4], correlation=0.5).frame.sort_values("y")
    assert lr.fit(frame, "y", solver="sgd").status == ("settled" if noise else "converged")

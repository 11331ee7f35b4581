"""The NumPy script stops at the same iteration as the library."""

import pytest
from pytest import approx

import linreg as lr
from linreg.experiment.experiment import Experiment, TrainingSettings
from linreg.export.script import generate_numpy_script
from tests.export.helpers import run_script


def run_script_and_sweep(settings, alpha):
    """Return the script's variables and the library's sweep."""
    houses = lr.example("houses")
    script = generate_numpy_script(lr.fit(houses, "price"), Experiment(settings=settings), alpha, None)
    return run_script(script), lr.sweep(
        houses, "price", alphas=alpha, solver=settings.solver, **settings.get_solver_options()
    )


@pytest.mark.parametrize(
    ("solver", "options", "alpha", "iteration_tolerance"),
    [
        ("gd", {}, 1, 3),
        ("gd", {}, 1.35, 0),
        ("momentum", {}, 1, 13),
        ("momentum", {"beta": 0.9}, 0.3, 100),
        ("momentum", {"beta": 0.5}, 2, 0),
        ("sgd", {"batch_size": 47}, 1, 3),
    ],
)
def test_stalled_stop_matches_the_library(solver, options, alpha, iteration_tolerance):
    variables, sweep = run_script_and_sweep(
        TrainingSettings(solver, iterations=5000, stop="stalled", **options), alpha
    )
    costs, expected = variables["costs"], sweep.runs[0].costs
    # Rounding decides the window in which the last digit of the cost stops changing.
    assert len(costs) == approx(len(expected), abs=iteration_tolerance) and len(costs) < 5000
    assert costs[-1] == approx(expected[-1], rel=1e-9)


@pytest.mark.parametrize("stop", ["converged", "stalled"])
def test_sgd_stops_near_the_minimum_cost(stop):
    variables, sweep = run_script_and_sweep(TrainingSettings("sgd", iterations=20_000, stop=stop), 0.6)
    assert variables["decay"] == approx(sweep.settings["decay"])
    assert len(variables["costs"]) < 20_000
    assert variables["costs"][-1] == approx(2.0432800506e9, rel=1e-3)

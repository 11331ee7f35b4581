"""`linreg sweep` and `linreg compare`. Other programs read their JSON, so its keys are fixed."""

import pandas as pd
from pytest import approx

HOUSES = ("data/houses.csv", "--target", "price")


def test_sweep_json_keys(json_cli):
    result = json_cli("sweep", *HOUSES, "--solver", "sgd", "--alpha", 0.6, "--iterations", 500)
    assert list(result) == [
        "receipt", "notes", "solver", "scaling", "terms", "best", "limit", "suggested", "runs"
    ]  # fmt: skip
    (run,) = result["runs"]
    assert list(run) == ["verdict", "alpha", "status", "costs", "thetas", "converged_at", "settled_at"]
    assert (run["alpha"], run["status"], run["converged_at"]) == (0.6, "settled", None)
    assert run["costs"][run["settled_at"]] == approx(2.0432800506e9, rel=1e-3)
    assert (len(run["costs"]), len(run["thetas"]), len(run["thetas"][0])) == (501, 501, 3)


def test_compare_json_keys(json_cli):
    result = json_cli("compare", *HOUSES, "--alpha", 1.4)
    assert list(result) == ["receipt", "notes", "solvers"]
    solvers = result["solvers"]
    assert list(solvers) == ["exact", "qr", "svd", "gd", "momentum", "sgd"]
    for solver in solvers.values():
        assert list(solver) == [
            "status", "iterations", "seconds", "cost", "distance", "agrees", "reason", "coefficients"
        ]  # fmt: skip
    assert (solvers["exact"]["iterations"], solvers["exact"]["cost"]) == (None, approx(2.0432800506e9))
    assert list(solvers["exact"]["coefficients"].values()) == approx([89597.909543, 139.210674, -8738.019112])
    assert [solvers["gd"][key] for key in ("status", "cost", "distance", "agrees", "coefficients")] == [
        "diverged", None, None, False, None
    ]  # fmt: skip
    assert (solvers["sgd"]["status"], solvers["sgd"]["agrees"]) == ("settled", True)


def test_sweep_marks_the_fastest_rate(cli, json_cli):
    assert "α = 1 is the fastest" in cli("sweep", *HOUSES).stdout
    document = json_cli("sweep", *HOUSES, "--alpha", 0.01, "--alpha", 1, "--alpha", 1.4, "--iterations", 50)
    assert [run["status"] for run in document["runs"]] == ["unfinished", "converged", "diverged"]
    costs = document["runs"][1]["costs"]
    assert (len(costs), costs[0]) == (
        51,
        approx((pd.read_csv("data/houses.csv")["price"] ** 2).mean() / 2),
    )


def test_compare_gives_each_descent_its_own_options(cli, json_cli):
    assert "All 6 solvers agree" in cli("compare", *HOUSES).stdout
    solvers = json_cli("compare", *HOUSES, "--alpha", 1.5, "--beta", 0.5, "--iterations", 200)["solvers"]
    assert (solvers["gd"]["status"], solvers["gd"]["coefficients"], solvers["qr"]["iterations"]) == (
        "diverged",
        None,
        None,
    )
    assert solvers["momentum"]["coefficients"]["area"] == approx(139.21067)

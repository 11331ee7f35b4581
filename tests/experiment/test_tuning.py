"""Tuned settings must work when they are run again, and exist whenever the limits allow batch descent."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.core import limits
from linreg.experiment.tuning import tune_descent
from linreg.presentation.text.sweep import describe_run
from linreg.solvers.registry import DESCENTS


def build_problem(data, target):
    return lr.sweep(data, target, iterations=1).problem


def run_settings(data, target, settings):
    options = {"solver": settings.solver, "alphas": settings.alphas, **settings.get_solver_options()}
    return lr.sweep(data, target, **options).runs[0]


@pytest.mark.parametrize("solver", DESCENTS)
@pytest.mark.parametrize("example", ["houses", "runners"])
def test_tuned_settings_agree_when_run_again(solver, example):
    table = lr.example(example)
    target = table.frame.columns[-1]
    settings = tune_descent(build_problem(table, target), solver).settings
    assert run_settings(table, target, settings).status in ("converged", "settled")


def test_batch_descent_may_use_more_than_the_default_cap(reference):
    """This table needs about 162,000 iterations: above the default cap of 100,000, but within the limit."""
    frame = pd.read_csv(reference / "tables" / "Fish.csv")
    with limits.use_shared_mode():
        problem = build_problem(frame, "Width")
        tuned = tune_descent(problem, "gd")
        tuned.settings.validate_fields()
    inputs = pd.get_dummies(frame.drop(columns="Width"), drop_first=True).to_numpy(float)
    residual_sum = np.linalg.lstsq(np.column_stack([np.ones(len(frame)), inputs]), frame["Width"])[1][0]
    assert tuned.settings.iterations > 100_000
    assert tuned.result.cost == pytest.approx(residual_sum / (2 * len(frame)), rel=1e-9)


@pytest.mark.parametrize(("decay", "is_named"), [(5.0, True), (0.0, False), (1e-4, False)])
def test_decay_is_named_only_when_it_stalls_a_run(decay, is_named):
    sweep = lr.sweep(lr.example("houses"), "price", solver="sgd", alphas=[0.05], decay=decay, iterations=60)
    assert sweep.runs[0].status == "unfinished"
    assert ("Stalled by the decay" in str(describe_run(sweep, sweep.runs[0]))) == is_named

"""Tables that are built from computed results."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.evaluation.column_summary import compute_column_summaries
from linreg.experiment.worked_example import compute_worked_step, evaluate_first_rows
from linreg.model.fitting import FitContext
from linreg.presentation.tables.columns import build_column_summary_table
from linreg.presentation.tables.model import build_metric_table
from linreg.presentation.tables.sweep import build_iteration_log, build_sweep_table
from linreg.presentation.text.sweep import describe_run
from linreg.presentation.worked_example import build_worked_parameter_table
from linreg.sources.factory import create_source


def test_sweep_table_marks_the_fastest_rate():
    sweep = lr.sweep(lr.example("houses"), "price", alphas=[0.01, 1, 1.3, 3])
    table = build_sweep_table(sweep)
    assert table["Rate α"].tolist() == ["0.01", "1 ★ fastest", "1.3", "3"]
    assert table["Outcome"].tolist() == [str(describe_run(sweep, run)) for run in sweep.runs]


def test_iteration_log_gradient_determines_the_next_theta():
    sweep = lr.sweep(lr.mock(), "y", alphas=[0.2], scaling="none", iterations=5)
    log = build_iteration_log(sweep, sweep.runs[0]).to_numpy()
    assert log[0, 1] == pytest.approx(-lr.mock().frame["y"].mean())
    assert log[1:, 5:] == pytest.approx(log[:-1, 5:] - 0.2 * log[:-1, 1:4])


def test_metric_table_includes_mae_only_if_it_was_computed():
    houses = lr.example("houses")
    model = lr.fit(houses, "price")
    assert "MAE" not in build_metric_table(model, model.metrics())["Measure"].tolist()
    assert "MAE" in build_metric_table(model, model.metrics(houses))["Measure"].tolist()


def test_column_summary_of_each_kind():
    frame = pd.DataFrame(
        {
            "size": [1, 2, 3, np.nan],
            "day": pd.to_datetime(["2020-01-02", "2020-01-01", None, None]),
            "level": pd.Categorical(["b", "a", "b", None], categories=["a", "b", "unused"]),
        }
    )
    table = build_column_summary_table(compute_column_summaries(frame, create_source(frame).kinds))
    assert table.to_numpy().tolist() == [
        ["size", "numbers", "1", "2", "1", "1", "3"],
        ["day", "dates", "2", "–", "–", "2020-01-01", "2020-01-02"],
        ["level", "2 levels: b and a", "1", "–", "–", "–", "–"],
    ]


def test_worked_step_reproduces_the_next_theta():
    houses = lr.example("houses")
    model, sweep = lr.fit(houses, "price"), lr.sweep(houses, "price", alphas=[0.1])
    first_rows = evaluate_first_rows(FitContext.create(create_source(houses), model.spec), model)
    table = build_worked_parameter_table(compute_worked_step(sweep, sweep.runs[0], 2, first_rows))
    new_theta = table["New θ"].str.replace(",", "").astype(float).to_numpy()
    assert new_theta == pytest.approx(sweep.runs[0].thetas[3])

"""Whole generated scripts with every option set. Their keywords are public API and must not change."""

from dataclasses import fields

import pandas as pd
import pytest

import linreg as lr
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.experiment.experiment import Experiment, TrainingSettings
from linreg.export.script import DataOrigin, generate_numpy_script, generate_script
from linreg.parsing.options import ColumnOptions, ReadOptions
from tests.export.helpers import run_script

FILE_SCRIPT = """\
import linreg as lr

table = lr.read(
    "shops.xlsx",
    target_file="sales.txt",
    sheet="2026",
    encoding="cp1250",
    separator=";",
    header=2,
    units_row=3,
    keep_rows=[9],
    skip_rows=[4, 5],
    decimal=",",
    day_first=True,
    missing=["-200"],
    transpose=True,
    rules={"first_table": False},
    columns={"opened": {"kind": "date", "decimal": ".", "day_first": False, "missing": ["x"], \
"na_is_level": True, "keep_spellings": False, "date_pattern": "%y/%m/%d", "last_year": 2050, \
"time_unit": "hours", "censored": "half", "rules": {"durations": False}}},
)
print(table.receipt)

model = lr.fit(
    table,
    target=lr.log("sales"),
    features=[lr.poly("area", 2), lr.log("spend"), lr.category("floor", baseline="2"), "opened", \
lr.interact("area", lr.log("spend"))],
    intercept=False,
    weights="visits",
    without_rows=[3, 7],
    robust=True,
)
print(model.coefficients(level=0.8))
print(model.metrics())

case = {"area": 1050.0, "spend": 20.5, "floor": "3", "opened": "2021-01-01"}
found = model.predict(case, level=0.8, average=True)
print(found.to_string())
"""
MOCK_SCRIPT = """\
import linreg as lr

table = lr.mock(
    rows=50,
    noise=0.1,
    seed=3,
    coefficients=[1.0, -2.0],
    correlation=0.5,
    scale_ratio=10.0,
    outliers=0.02,
    curve=0.3,
    uneven=2.0,
)
print(table.receipt)

model = lr.fit(table, target="y", features=["x1"], penalty="ridge", strength=0.5)
print(model.coefficients())
print(model.metrics())

case = {"x1": 0.25}
found = model.predict(case)
print(found.to_string())
"""
DESCENT_SCRIPT = """\
import linreg as lr

table = lr.example("houses")
print(table.receipt)

race = lr.sweep(
    table,
    target="price",
    features=["area", "bedrooms"],
    alphas=[0.1, 0.3],
{options})
print(race)

model = lr.fit(
    table,
    target="price",
    features=["area", "bedrooms"],
{options}    alpha=0.3,
)
print(model.coefficients())
print(model.metrics())

case = {{"area": 1650.0, "bedrooms": 3.0}}
found = model.predict(case)
print(found.to_string())
"""
NUMPY_SCRIPT = """\
import numpy as np

import linreg as lr  # only to read the table

table = lr.read("shops.csv")
rows = table.frame[~np.isin(table.row_numbers, [3])]
rows = rows.dropna(subset=["area", "spend", "sales", "visits"])
rows = rows[rows["visits"] > 0]
w = rows["visits"].to_numpy(float)
w = w / w.mean()
X = rows[["area", "spend"]].to_numpy(float)
y = np.log(rows["sales"].to_numpy(float))
m = len(y)

# Put the inputs on one scale, so that one rate suits them all.
centre = w @ X / m
scale = np.sqrt(w @ (X - w @ X / m) ** 2 / (m - 1))
Z = np.column_stack([np.ones(m), (X - centre) / scale])  # the column of ones is for the intercept


def cost(theta):
    return np.sum(w * (Z @ theta - y) ** 2) / (2 * m)


alpha = 0.3
curvatures = np.linalg.eigvalsh((w * Z.T) @ Z / m)
exact = np.linalg.lstsq(Z * np.sqrt(w)[:, None], y * np.sqrt(w))[0]
# These batches are drawn more simply than the app's, so the path is alike but not the same.
batch_size, decay = 8, 0.0
if batch_size < m and cost(exact) > 1e-25 * cost(0 * exact):  # shrink the steps, to settle in the noise
    batch_curvature = np.max(w * np.sum(Z**2, axis=1)) * (1 / batch_size - 1 / m)
    safe_alpha = 1 / (curvatures[-1] + batch_curvature)
    decay = safe_alpha * max(curvatures[0], 0) / max(2, np.log(cost(0 * exact) / cost(exact)) / 2)
random = np.random.default_rng(4)
near = 1e-6 * np.sqrt(w @ (y - w @ y / m) ** 2 / (m - 1))
if batch_size < m:  # random batches only settle near the lowest cost
    near = max(near, np.sqrt(2 * 1e-3 * cost(exact)))
theta = np.zeros(Z.shape[1])
costs = [cost(theta)]
for step in range(500):
    batch = random.choice(m, batch_size, replace=False)
    errors = Z[batch] @ theta - y[batch]
    gradient = Z[batch].T @ (w[batch] * errors) / batch_size
    theta = theta - alpha / (1 + decay * step) * gradient
    costs.append(cost(theta))
    if not costs[-1] < 1e12 * costs[0]:  # diverged
        break
    if np.sqrt(np.mean(w * (Z @ (theta - exact)) ** 2)) <= near:
        break
print("cost:", costs[0], "->", costs[-1])

# Undo the scaling, to get coefficients in the table's own units.
slopes = theta[1:] / scale
intercept = theta[0] - slopes @ centre
print("intercept:", intercept)
print("slopes:", slopes)

case = np.array([1050.0, 20.5])
prediction = np.exp(intercept + slopes @ case)
print("prediction:", prediction)
"""


def assert_no_default_field(instance):
    """A field added later must be added to the snapshot, and so to the generated script."""
    assert [field.name for field in fields(instance) if getattr(instance, field.name) == field.default] == []


def test_script_with_every_reading_and_model_option(shops):
    column_options = ColumnOptions(
        "opened",
        "date",
        ".",
        False,
        ("x",),
        True,
        False,
        "%y/%m/%d",
        2050,
        time_unit="hours",
        censored="half",
        rules={"durations": False},
    )
    options = ReadOptions(
        "2026",
        "cp1250",
        ";",
        2,
        3,
        (9,),
        (4, 5),
        ",",
        True,
        ("-200",),
        (column_options,),
        transpose=True,
        rules={"first_table": False},
    )
    assert_no_default_field(column_options)
    assert_no_default_field(options)
    log_spend = lr.log("spend")
    features = [
        lr.poly("area", 2),
        log_spend,
        lr.category("floor", 2),
        "opened",
        lr.interact("area", log_spend),
    ]
    model = lr.fit(
        shops, lr.log("sales"), features, intercept=False, weights="visits", without_rows=[3, 7], robust=True
    )
    case = (("area", 1050.0), ("spend", 20.5), ("floor", "3"), ("opened", 18_628.0))
    experiment = Experiment(None, model.spec, level=0.8, average=True, case=case)
    assert generate_script(model, experiment, DataOrigin("shops.xlsx", options, "sales.txt")) == FILE_SCRIPT


def test_script_with_every_mock_and_penalty_option():
    config = SyntheticDataConfig(50, 0.1, 3, (1.0, -2.0), 0.5, 10.0, 0.02, 0.3, 2.0)
    assert_no_default_field(config)
    model = lr.fit(config.generate_table(), "y", penalty="ridge", strength=0.5)
    assert generate_script(model, Experiment(config, model.spec, case=(("x1", 0.25),)), None) == MOCK_SCRIPT


@pytest.mark.parametrize(
    ("solver", "solver_arguments"),
    [("gd", []), ("momentum", ["beta=0.5"]), ("sgd", ["batch_size=8", "decay=0.01", "seed=4"])],
)
def test_script_with_every_descent_option(solver, solver_arguments):
    settings = TrainingSettings(solver, (0.1, 0.3), 20, "minmax", "converged", 0.5, 8, 0.01, 4)
    model = lr.fit(lr.example("houses"), "price", solver=solver, alpha=0.3, iterations=20)
    arguments = [
        f'solver="{solver}"',
        'scaling="minmax"',
        "iterations=20",
        'stop="converged"',
        *solver_arguments,
    ]
    expected = DESCENT_SCRIPT.format(options="".join(f"    {argument},\n" for argument in arguments))
    assert generate_script(model, Experiment(settings=settings, followed=0.3), None) == expected


def test_numpy_script_with_weights_log_target_and_sgd(shops):
    model = lr.fit(shops, lr.log("sales"), ["area", "spend"], weights="visits", without_rows=[3])
    settings = TrainingSettings("sgd", iterations=500, stop="converged", batch_size=8, seed=4)
    experiment = Experiment(None, model.spec, settings, case=(("area", 1050.0), ("spend", 20.5)))
    assert (
        generate_numpy_script(model, experiment, 0.3, DataOrigin("shops.csv", is_scanned=True))
        == NUMPY_SCRIPT
    )


def test_scripts_for_pasted_cells_run_without_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pasted_text = (
        '面积 \\ \'\'\'\tnote\ty\r\n1,5\t{x}\t4\r\n2,5\t"""a"""\t6\r\n3,5\tb\u2028c\t8\r\n5,5\td\t12'
    )
    table = lr.read(pasted_text.encode(), name="Pasted cells", decimal=",")
    input_name = table.frame.columns[0]
    model = lr.fit(table, "y", [input_name])
    experiment = Experiment(None, model.spec, case=((input_name, 10.0),))
    origin = DataOrigin("Pasted cells", ReadOptions(decimal=","), pasted_text=pasted_text)
    script_globals = run_script(generate_script(model, experiment, origin))
    pd.testing.assert_frame_equal(script_globals["table"].frame, table.frame)
    assert script_globals["found"]["prediction"][0] == pytest.approx(21)
    script_globals = run_script(generate_numpy_script(model, experiment, 1.0, origin))
    assert script_globals["prediction"] == pytest.approx(21)

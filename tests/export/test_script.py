"""Generated scripts reproduce the results of the library when they are run."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.experiment.experiment import Experiment, TrainingSettings
from linreg.export.script import DataOrigin, generate_numpy_script, generate_script
from linreg.parsing.options import ReadOptions
from tests.design.rentals import EVERY_TERM, ROW_OPTIONS, generate_rentals
from tests.export.helpers import run_script

SPECIAL_NAMES = ['"); raise SystemExit #', 'it\'s "{x}" \\', "{{ 价格 }} ''' %s"]


@pytest.fixture
def special_names_file(tmp_path, monkeypatch):
    """A table and its origin, with a missing-value code, a weight of 0 and names that need escaping."""
    monkeypatch.chdir(tmp_path)
    frame = lr.mock(30, noise=0.3).frame.set_axis(SPECIAL_NAMES, axis=1).assign(w=np.resize([1, 2, 0, 3], 30))
    frame.iloc[4, 0] = -999
    frame.to_csv("it's.csv", index=False)
    options = ReadOptions(header=1, columns={SPECIAL_NAMES[0]: {"missing": [-999]}})
    return lr.read("it's.csv", options=options), DataOrigin("it's.csv", options)


def test_both_scripts_predict_the_reference_price():
    model = lr.fit(lr.example("houses"), "price", solver="gd", alpha=1, iterations=100)
    experiment = Experiment()
    assert run_script(generate_script(model, experiment, None))["found"]["prediction"][0] == pytest.approx(
        293_081.46, abs=0.005
    )
    assert run_script(generate_numpy_script(model, experiment, 1.0, None))["prediction"] == pytest.approx(
        293_081.46, abs=0.005
    )


@pytest.mark.parametrize(
    "name", ["every term", "log target", "no intercept", "robust", "ridge", "unfinished"]
)
def test_the_script_reproduces_each_kind_of_model(name, models, shops, tmp_path):
    shops.to_parquet(tmp_path / "shops.parquet")
    spec = models[name].spec
    solver_options = {"solver": "gd", "alpha": 0.1, "iterations": 20} if name == "unfinished" else {}
    spec_options = {
        key: getattr(spec, key) for key in ("intercept", "weights", "without_rows", "robust", "penalty")
    }
    target = lr.log("sales") if spec.is_target_transformed else "sales"
    model = lr.fit(lr.read(tmp_path / "shops.parquet"), target, spec.terms, **spec_options, **solver_options)
    case = (
        ("area", 1050.0),
        ("spend", 20.0),
        ("kind", "=1+1"),
        ("floor", "3"),
        ("opened", 18_628.0),
        ("twice", 2100.0),
    )
    experiment = Experiment(
        None, spec, TrainingSettings(iterations=20), 0.1, level=0.8, average=True, case=case
    )
    variables = run_script(
        generate_script(
            model, experiment, DataOrigin(str(tmp_path / "shops.parquet"), is_scanned=name == "robust")
        )
    )
    pd.testing.assert_frame_equal(variables["model"].coefficients(), model.coefficients(), rtol=1e-9)
    expected = model.predict(dict(case) | {"opened": pd.Timestamp("2021-01-01")}, 0.8, True)
    pd.testing.assert_frame_equal(variables["found"], expected, rtol=1e-9)


def test_script_generates_the_same_synthetic_data():
    config = SyntheticDataConfig(50, 0.0, 3, (1.0, -2.0, 0.5, 4.0), correlation=0.5)
    model = lr.fit(config.generate_table(), "y")
    variables = run_script(generate_script(model, Experiment(config, model.spec), None))
    assert variables["model"].coefficients()["estimate"].tolist() == pytest.approx([1, -2, 0.5, 4])
    assert variables["table"].frame.equals(config.generate_table().frame)


def test_column_names_are_escaped_as_string_literals(special_names_file):
    table, origin = special_names_file
    model = lr.fit(table, SPECIAL_NAMES[2], SPECIAL_NAMES[:2])
    variables = run_script(generate_script(model, Experiment(None, model.spec), origin))
    assert variables["model"].coefficients().equals(model.coefficients())


@pytest.mark.parametrize("model_options", [{}, {"intercept": False}, {"weights": "w", "without_rows": [3]}])
@pytest.mark.parametrize(
    "settings",
    [
        TrainingSettings(),
        TrainingSettings(scaling="minmax", iterations=7),
        TrainingSettings(scaling="none"),
        TrainingSettings(iterations=5000, stop="converged"),
        TrainingSettings(iterations=5000, stop="precise"),
        TrainingSettings("momentum"),
        TrainingSettings("momentum", scaling="minmax", beta=0.5),
        TrainingSettings("sgd", batch_size=100, decay=0.01),
    ],
)
def test_numpy_script_has_the_same_costs_as_the_library(settings, model_options, special_names_file):
    table, origin = special_names_file
    spec_options = {
        "target": lr.log(SPECIAL_NAMES[2]) if "weights" in model_options else SPECIAL_NAMES[2],
        "features": SPECIAL_NAMES[:2],
    }
    solver_options = {"solver": settings.solver, "scaling": settings.scaling, **settings.get_solver_options()}
    model = lr.fit(table, **spec_options, **model_options, **solver_options, alpha=0.2)
    variables = run_script(generate_numpy_script(model, Experiment(None, model.spec, settings), 0.2, origin))
    (expected,) = lr.sweep(table, **spec_options, **model_options, **solver_options, alphas=[0.2]).runs
    assert variables["costs"] == pytest.approx(expected.costs.tolist(), rel=1e-9)
    case = dict(zip(SPECIAL_NAMES, variables["case"], strict=False))
    assert variables["prediction"] == pytest.approx(model.predict(case)["prediction"][0], rel=1e-9)


def test_there_is_no_numpy_script_unless_the_inputs_are_plain_numbers(shops):
    for feature in [lr.log("area"), lr.poly("area", 2), "kind", "opened", lr.interact("area", "spend")]:
        assert generate_numpy_script(lr.fit(shops, "sales", [feature]), Experiment(), 0.1, None) is None


@pytest.fixture
def incomplete_file(tmp_path):
    """The table and origin of a file that has every kind of column, and missing values."""
    generate_rentals(missing_share=0.1).to_csv(tmp_path / "rentals.csv", index=False)
    return lr.read(tmp_path / "rentals.csv"), DataOrigin(str(tmp_path / "rentals.csv"))


def test_the_script_reproduces_every_term_and_option(incomplete_file):
    table, origin = incomplete_file
    options = ROW_OPTIONS | {"time": "day", "groups": False, "optimism": (1.1, 1.2)}
    model = lr.fit(table, lr.sqrt("y"), EVERY_TERM, **options)
    variables = run_script(generate_script(model, Experiment(None, model.spec), origin))
    assert variables["model"].spec == model.spec
    assert variables["found"].equals(model.predict(variables["case"]))


def test_numpy_script_filters_fills_and_weights_as_the_library_does(incomplete_file):
    table, origin = incomplete_file
    arguments = {"target": lr.sqrt("y"), "features": ["a", "b", "hour"], **ROW_OPTIONS}
    model = lr.fit(table, **arguments, solver="gd", alpha=0.2, iterations=100)
    variables = run_script(generate_numpy_script(model, Experiment(None, model.spec), 0.2, origin))
    (expected,) = lr.sweep(table, **arguments, alphas=[0.2]).runs
    assert variables["costs"] == pytest.approx(expected.costs.tolist(), rel=1e-9)
    case = dict(zip(model.inputs, variables["case"], strict=False))
    assert variables["prediction"] == pytest.approx(model.predict(case)["prediction"][0], rel=1e-9)

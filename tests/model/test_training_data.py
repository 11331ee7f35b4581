"""`metrics` and `diagnose` accept the training rows from any source, and no other rows."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import linreg as lr
from tests.messages import raises_message

OPTIONS = [
    {},
    {"weights": "w", "robust": True},
    {"penalty": "lasso", "strength": 0.5},
    {"solver": "gd", "iterations": 3},
    {"solver": "svd", "scaling": "none"},
    {"intercept": False},
]
FEATURES = [lr.poly("a", 2), "b", "twice_b", "g", lr.category("flag")]


def build_frame(row_count=60):
    rng = np.random.default_rng(0)
    a, b, w = rng.uniform(1, 9, (3, row_count))
    g, flag = rng.choice(["p", "q", "r"], row_count), rng.random(row_count) > 0.5
    y = 5 + 2 * a + b + rng.normal(size=row_count)
    return pd.DataFrame({"a": a, "b": b, "twice_b": 2 * b, "g": g, "flag": flag, "w": w, "y": y})


@pytest.mark.parametrize("options", OPTIONS)
def test_modified_rows_are_rejected(options):
    frame = build_frame()
    model = lr.fit(frame, "y", FEATURES, **options)
    modified_frames = [frame.assign(**{name: np.roll(frame[name], 1)}) for name in frame.columns.drop("w")]
    modified_frames += [
        frame[1:],
        frame[:0],
        frame.assign(a=frame["a"] + 1),
        frame.assign(y=frame["y"] * 1.001),
    ]
    modified_frames += [frame.replace({"g": {"p": "other"}}), frame.assign(b="text")]
    modified_frames.append(frame.assign(b=frame["b"] + 0.001 * (frame.index == 5)))
    for modified_frame in modified_frames:
        with raises_message("not fitted on these rows"):
            model.metrics(modified_frame)
        with raises_message("not fitted on these rows"):
            lr.diagnose(model, modified_frame)


@pytest.mark.parametrize("options", OPTIONS)
def test_the_same_rows_are_accepted_from_any_source(options, tmp_path):
    frame, path = build_frame(5000), tmp_path / "rows.csv"
    frame.to_csv(path, index=False)
    lr.save(lr.fit(frame, "y", FEATURES, **options), tmp_path / "model.json")
    model = lr.load(tmp_path / "model.json")
    errors = (frame["y"] - model.predict(frame)["prediction"]).abs()
    expected = np.average(errors, weights=frame["w"] if "weights" in options else None)
    for data in (frame[::-1], lr.read(path), lr.scan(path), pd.read_csv(path), dd.from_pandas(frame, 3)):
        assert model.metrics(data).mae == pytest.approx(expected)


@pytest.mark.parametrize(("offset", "degree", "noise"), [(1.7e9, 3, 1), (1.7e9, 3, 0), (0, 10, 1e-9)])
def test_ill_conditioned_training_rows_are_accepted(offset, degree, noise):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 100, 3000)
    frame = pd.DataFrame({"x": x + offset, "y": (x - 40) ** 3 / 1000 + noise * rng.normal(size=3000)})
    model = lr.fit(frame, "y", [lr.poly("x", degree)])
    assert model.metrics(frame[::-1]).mae <= model.metrics().rmse + 1e-12


@pytest.mark.parametrize("solver", ["gd", "momentum"])
def test_the_rows_of_an_exact_fit_by_descent_are_accepted(solver):
    table = lr.mock()
    model = lr.fit(table, "y", solver=solver, stop="converged")
    assert model.outcome.is_exact_fit and model.metrics(table).mae == 0


def test_the_rows_of_a_ridge_on_cancelling_powers_are_accepted():
    frame = build_frame().assign(a=lambda rows: rows["a"] + 2000)
    model = lr.fit(frame, "y", [lr.poly("a", 5), "b"], penalty="ridge", strength=0.01)
    expected = (frame["y"] - model.predict(frame)["prediction"]).abs().mean()
    assert model.metrics(frame).mae == pytest.approx(expected)

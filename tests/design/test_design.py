import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import linreg as lr
from tests.messages import raises_message
from tests.references import generate_shops


def set_row_7(value):
    return {"a": lambda frame: frame["a"].mask(frame.index == 7, value)}


def test_coefficient_names():
    model = lr.fit(generate_shops(), "y", ["a", lr.interact("a", "h"), lr.poly("a", 2), lr.log("b"), "h"])
    assert model.coefficients().index.tolist() == ["Intercept", "a", "a^2", "log(b)", "h[old]", "a:h[old]"]


def test_column_names_that_collide_with_term_names_are_numbered():
    frame = generate_shops().rename(columns={"b": "Intercept", "w": "a^2"})
    names = lr.fit(frame, "y", [lr.poly("a", 2), "Intercept", "a^2"]).coefficients().index
    assert names.tolist() == ["Intercept", "a", "a^2", "Intercept (2)", "a^2 (2)"]


@pytest.mark.parametrize(
    ("columns", "arguments", "msgid", "params"),
    [
        ({}, {"target": "g"}, "The target {column} holds text", {"column": "g"}),
        ({}, {"target": "yy"}, "no column named {name}", {"name": "yy"}),
        ({}, {"target": "yy"}, "Did you mean {name}", {"name": "y"}),
        ({}, {"features": []}, "no input", {}),
        ({}, {"features": ["a", "y"]}, "{column} is the target", {"column": "y"}),
        ({}, {"features": [lr.log("g")]}, "{column} is a category", {"column": "g"}),
        ({}, {"features": [lr.poly("g", 2)]}, "{column} is a category", {"column": "g"}),
        ({}, {"features": [lr.category("g", "west")]}, "no level {level}", {"level": "west"}),
        (set_row_7(0), {"features": [lr.log("a")]}, "in row {row}", {"column": "a", "value": "0", "row": 7}),
        ({"y": -pd.col("y")}, {"target": lr.log("y")}, "have a log", {"column": "y"}),
        (set_row_7(np.inf), {}, "in row {row}", {"column": "a", "value": "∞", "row": 7}),
        ({"a": pd.col("a") * 1e200}, {}, "too large", {"column": "a"}),
        ({"a": pd.col("a") * 1e-200}, {}, "too small", {"column": "a"}),
        ({"w": -pd.col("w")}, {"weights": "w"}, "Weights must be zero or more", {}),
        ({"y": 0.1}, {}, "in every row", {"value": "0.1"}),
        ({"a": 0.1}, {"features": ["a"]}, "is constant", {}),
        ({"a": np.nan}, {"features": ["a", "b"]}, "has the most missing values", {"column": "a"}),
        ({}, {"solver": "magic"}, "must be {choices}", {"name": "solver", "value": "'magic'"}),
        ({}, {"alpah": 0.1}, "has no option", {"owner": "fit", "name": "alpah"}),
        ({}, {"alpha": 0.1}, "has no option", {"name": "alpha"}),
        ({}, {"solver": "gd", "alpha": -1}, "must be a number above", {"name": "alpha", "above": 0}),
        ({}, {"solver": "gd", "iterations": 10**9}, "past the limit", {"maximum": "5,000,000"}),
        ({}, {"solver": "gd", "alpha": 5}, "diverged", {}),
        ({}, {"solver": "gd", "alpha": 5}, "Rate too high", {}),
    ],
)
def test_errors_name_the_cause(columns, arguments, msgid, params):
    with raises_message(msgid, **params):
        lr.fit(generate_shops().assign(**columns), **{"target": "y", **arguments})


@pytest.mark.parametrize("row_count", [0, 1, 2])
def test_too_few_rows(row_count):
    with raises_message("rows"):
        lr.fit(generate_shops().iloc[:row_count], "y", ["a", "b"])


@pytest.mark.parametrize("row_count", [60, 6000])
@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_redundant_columns_are_found_whatever_their_units(row_count, unit):
    frame = generate_shops(row_count).assign(
        mix=lambda f: unit * (0.3 * f["a"] - f["b"] / 7 + 1e4), flat=0.1 * unit
    )
    model = lr.fit(frame, "y", ["a", "w", "flat", "b", "mix"])
    assert [(item.name, item.depends_on) for item in model.redundant_columns] == [
        ("flat", ()),
        ("mix", ("a", "b")),
    ]
    expected = smf.ols("y ~ a + w + b", frame).fit()
    assert model.coefficients()["estimate"].tolist() == approx(expected.params.tolist(), rel=1e-9)
    assert model.predict(frame[["a", "w", "b"]])["prediction"].tolist() == approx(
        expected.fittedvalues.tolist()
    )
    assert not model.predict(frame)["note"].str.contains("prediction may be unreliable").any()


def test_a_power_of_a_redundant_column_is_still_fitted():
    frame = generate_shops().assign(twice=lambda f: 2 * f["a"] + 1)
    coefficients = lr.fit(frame, "y", ["a", lr.poly("twice", 2)]).coefficients()
    assert coefficients.index.tolist() == ["Intercept", "a", "twice^2"]
    assert coefficients["estimate"].tolist() == approx(
        smf.ols("y ~ a + I(twice**2)", frame).fit().params.tolist()
    )


def test_levels_come_from_the_rows_used():
    frame = generate_shops()
    frame.loc[frame["g"] == "east", "a"] = np.nan
    assert lr.fit(frame, "y", ["a", "g"]).coefficients().index.tolist() == ["Intercept", "a", "g[south]"]


@pytest.mark.parametrize("dtype", ["int8", "Int64", "float32", "object", "double[pyarrow]"])
def test_any_number_type(dtype):
    x = np.arange(20, 120, 5)
    frame = pd.DataFrame({0: pd.Series(x).astype(dtype), 1: 3.0 + x**2})
    assert lr.fit(frame, 1, [lr.poly(0, 2)]).coefficients()["estimate"].tolist() == [3, 0, 1]


def test_only_rows_of_the_table_can_be_set_aside():
    table = lr.read(b"x,y\n1,3\n2,5\n3,8\n4,9\n5,11\n")
    assert lr.fit(table, "y", without_rows=[4]).coefficients()["estimate"].tolist() == pytest.approx([1, 2])
    with raises_message("cannot be set aside", rows=[1, 7]):
        lr.fit(table, "y", without_rows=[1, 4, 7])

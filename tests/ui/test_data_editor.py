"""The editors of terms and filters on the Data page."""

import json

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.design.transforms.category import Category
from linreg.design.transforms.log import Log
from linreg.design.transforms.spline import Spline
from linreg.design.transforms.sqrt import Sqrt
from linreg.ui.widgets.controls import NONE_OPTION
from tests.design.rentals import generate_rentals


@pytest.fixture
def frame():
    return generate_rentals(missing_share=0.05)


@pytest.fixture
def editor(app, frame):
    app.upload_table("rentals.csv", frame.to_csv(index=False))
    return app.set_open("open transforms").set_open("open filters")


def add_term(app, operator, first, second):
    app.set_value("operator", operator).set_value("first factor", first).set_value("second factor", second)
    return app.click_button("add interaction")


def test_the_editor_builds_every_kind_of_term(editor, frame):
    editor.set_value("transform a", (Spline, 1)).set_value("df a", 3).set_value(
        "transform hour", (Category, 1)
    )
    editor.set_value("min count street", 5).set_value("parts day", ["weekend"]).set_value(
        "transform day", NONE_OPTION
    )
    editor.set_value("target scale", Sqrt).set_value("weights", lr.reciprocal("y", 2))
    add_term(editor, "ratio", "a", "b")
    add_term(editor, "product", "spline(a)", "number(hour)")
    add_term(editor, "product", "spline(a) × hour", "weekend(day)")
    spline, weekend = lr.spline("a", 3), lr.date_part("day", "weekend")
    product = lr.interact(spline, lr.number("hour"))
    features = [spline, "b", lr.category("hour"), lr.category("street", min_count=5), "open", weekend]
    features += [lr.ratio("a", "b"), product, lr.interact(product, weekend)]
    expected = lr.fit(frame, lr.sqrt("y"), features, weights=lr.reciprocal("y", 2), missing="indicator")
    assert (editor.results.spec, editor.errors) == (expected.spec, [])
    assert editor.click_button("add interaction").has_error("The model already has")


def test_an_edit_that_cannot_be_fitted_is_refused(editor):
    spec = editor.state.experiment.spec
    assert editor.set_value("transform b", (Log, 1)).has_error("Only numbers above zero have a log")
    assert editor.state.experiment.spec == spec


def test_each_filter_shows_the_rows_that_it_removes(editor, frame):
    editor.set_value("add filter", "open").set_value("filter levels 0 open", ["Open"])
    editor.set_value("add filter", "day").set_value("filter low 1 day", "2023-07-01")
    is_open = frame["open"] == "Open"
    is_kept = is_open & (frame["day"] >= "2023-07-01")
    assert editor.has_message("Removes {count:,} row", count=(~is_open).sum())
    assert editor.has_message("Removes {count:,} row", count=is_open.sum() - is_kept.sum())
    assert editor.set_value("filter high 1 day", "2023-01-01").has_error("is above high")
    assert editor.has_row_count(is_kept.sum(), 400)
    assert editor.set_value("filter low 1 day", "").has_row_count(is_open.sum(), 400)
    assert editor.click_button("remove filter 0").has_row_count(400, 400)


def test_a_table_with_more_columns_than_rows(app):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 45))).add_prefix("x")
    app.upload_table("wide.csv", frame.assign(y=frame["x7"] + frame["x30"]).to_csv(index=False))
    assert app.click_button("use ridge").results.model.is_wide
    inputs = app.click_button("shortlist inputs").results.spec.inputs
    assert (len(inputs), {"x7", "x30"} - set(inputs)) == (6, set())
    assert app.click_button("clear inputs").has_message("Choose at least one input")
    assert len(app.click_button("default inputs").results.spec.inputs) == 45


def test_redundant_input_has_no_line(app, frame):
    rows = frame[["a", "b", "y"]].dropna().round()
    rows.insert(2, "total_length", rows["a"] + rows["b"])
    app.upload_table("lengths.csv", rows.to_csv(index=False))
    assert app.has_message("has no line", inputs="total_length")
    layer_counts = [len(json.loads(chart.proto.spec)["layer"]) for chart in app.test.get("vega_lite_chart")]
    assert layer_counts == [2, 2, 1]

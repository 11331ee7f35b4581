"""The Predict page: the profiler, the explanation, the batch table and inverse prediction."""

import html
import io
import re

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.ui.state.actions import update_spec
from linreg.ui.state.case_values import get_case_values
from linreg.ui.state.predict.unknowns import update_inverse
from linreg.ui.state.session import Upload
from linreg.ui.widgets import buttons

BATCH_TAB, INVERSE_TAB = 1, 2


def open_tab(app, index):
    return app.open_page("predict").select_tab("predict tabs", index)


def get_table_rows(app):
    """Return the text of each cell of the page's result table, by row."""
    (table,) = (element.proto.body for element in app.test.get("html") if "<table>" in element.proto.body)
    return [
        [html.unescape(cell) for cell in re.findall(r"<div[^>]*>(.*?)</div>", row)]
        for row in re.findall(r"<tr>(.*?)</tr>", table)
    ]


def generate_wide_frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 12)).round(2)).add_prefix("x")
    return frame.assign(y=(frame.iloc[:, 6:] @ 2.0 ** np.arange(6) + rng.normal(0, 0.1, 200)).round(3))


def test_house_case_is_explained(app):
    app.open_page("predict")
    assert "Predicted price: 293,081.46" in app.text
    assert app.has_message("The average {target} is", start="340,413", end="293,081")
    assert app.has_message("The largest contribution", amount="-48,819")  # 139.2107 · (1650 − 2000.68)
    headings, case, *comparables = get_table_rows(app)
    assert headings == ["Row", "price", "area", "bedrooms"] and case[1:] == ["293,081", "1650", "3"]
    assert len(comparables) == 5 and all(abs(int(row[2]) - 1650) < 140 for row in comparables)


def test_invalid_case_keeps_its_fields(app):
    app.open_page("predict").set_value("case number area", "big")
    assert "area is not a number" in app.text and not app.test.get("vega_lite_chart")
    assert len(app.set_value("case number area", 2000).test.get("vega_lite_chart")) == 3
    app.set_value("case number bedrooms", "")
    assert "bedrooms is missing" in open_tab(app, INVERSE_TAB).text and not app.errors


def test_wide_model_shows_the_important_inputs_and_folds_the_others(app):
    app.upload_table("wide.csv", generate_wide_frame().to_csv(index=False))
    for page in ("compare", "predict"):
        keys = [field.key for field in app.open_page(page).test.text_input]
        assert keys == [f"case number x{index}" for index in range(11, 5, -1)]
    assert len(app.set_open("open other inputs").test.text_input) == 12
    assert len(app.set_value("profile input", "x3").test.get("vega_lite_chart")) == 8


def test_model_without_data_has_everything_but_comparables(app, tmp_path):
    lr.save(lr.fit(generate_wide_frame(), "y"), tmp_path / "model.json")
    app.upload_project((tmp_path / "model.json").read_bytes()).open_page("predict")
    assert app.test.text_input[0].key == "case number x11" and len(app.test.get("vega_lite_chart")) == 7
    assert app.has_message("The average {target} is") and not app.has_message("most similar rows")
    assert open_tab(app, INVERSE_TAB).has_message("the estimated {name} is", name="x11")


def test_empty_fields_are_filled_if_the_model_fills_missing_values(app, shops_csv):
    app.upload_table("shops.csv", shops_csv).store.dispatch(update_spec, missing="indicator")
    app.open_page("predict").set_value("case number a", "").set_value("case level g", "")
    assert app.has_message("The largest contribution") and app.has_message("most similar rows")
    assert "Prediction" in app.open_page("compare").test.table[0].value


def test_default_case_passes_the_filters(app):
    app.store.dispatch(update_spec, filters=(lr.RangeFilter("area", low=2500),))
    assert get_case_values(app.results)["area"] >= 2500
    app.store.dispatch(update_spec, filters=(lr.RangeFilter("area", high=2500),))
    assert get_case_values(app.results) == {"area": 1650, "bedrooms": 3}


def test_batch_table_has_the_results_first_and_keeps_text_as_text(app):
    lines = ["name,area,bedrooms", *["<img src=x>,1650,3"] * 24, "last,,3"]
    open_tab(app, BATCH_TAB).upload_file(f"cases file {app.state.generation}", "new.csv", "\n".join(lines))
    headings, first, *others = get_table_rows(app)
    assert headings == ["name", "Prediction", "95% interval", "area", "bedrooms"] and len(others) == 19
    assert first == ["<img src=x>", "293,081.46", "158,238.17 to 427,924.76", "1650", "3"]
    assert not any("<img" in element.proto.body for element in app.test.get("html"))
    assert get_table_rows(app.set_value("cases notes", True))[1:] == [
        ["last", "", "", "", "3"],
        ["No prediction: area is missing."],
    ]


def test_inverse_prediction_follows_the_target_and_the_fixed_inputs(app):
    open_tab(app, INVERSE_TAB).set_value("target value", "293,081.464335")
    assert app.has_message("the estimated {name} is", name="area", estimates=["1,650"])
    app.set_value("case number bedrooms", 4)
    assert app.has_message("the estimated {name} is", estimates=["1,712.77"])  # 1650 + 8738.019 / 139.2107
    assert app.set_value("unknown input", "bedrooms").has_message("too weak") and "-∞ to ∞" in app.text
    assert app.set_value("target value", "").has_error("as a number")


@pytest.mark.parametrize("source", ["pasted", "file"])
def test_batch_of_unknowns(app, monkeypatch, source):
    contents = []
    monkeypatch.setattr(buttons, "deliver_file", lambda _, content: contents.append(content))
    open_tab(app, INVERSE_TAB).set_open("open unknowns")
    if source == "pasted":
        app.set_value("pasted targets", "293,081.464335\nnone\n")
    else:
        app.set_value("case number bedrooms", 5)
        content = "price,bedrooms\n293081.464335,3\n,3\n"
        app.upload_file(f"unknowns file {app.state.generation}", "targets.csv", content)
    assert app.has_message("was found for", solved_count=1, count=2) and "1 has a note." in app.text
    assert app.has_message("Fixed at the values above") == (source == "pasted")
    app.click_button("download solutions.xlsx").click_button("download solutions.csv")
    for frame in (
        pd.read_excel(io.BytesIO(contents[0]), engine="openpyxl"),
        pd.read_csv(io.BytesIO(contents[1])),
    ):
        assert frame["estimate"].tolist() == pytest.approx([1650, np.nan], nan_ok=True)


def test_pasted_unknowns_may_have_chinese_separators(app):
    open_tab(app, INVERSE_TAB).set_open("open unknowns").set_value("pasted targets", "250000；300000、350000")
    assert app.has_message("was found for", solved_count=3, count=3)


def test_stored_file_can_be_removed_after_its_uploader_forgot_it(app):
    app.store.dispatch(update_inverse, file=Upload("targets.csv", b"price\n300000\n"))
    assert open_tab(app, INVERSE_TAB).set_open("open unknowns").has_message("was found for", solved_count=1)
    assert app.click_button(f"remove unknowns file {app.state.generation}").state.view.inverse.file is None


def test_comparables_are_named(app):
    lines = [
        "shop,x,y",
        *(f"Shop {n * 7919:x},{n * n % 31},{2 * (n * n % 31) + n % 3}" for n in range(1, 16)),
    ]
    headings, _, *rows = get_table_rows(app.upload_table("shops.csv", "\n".join(lines)).open_page("predict"))
    assert headings == ["Row", "y", "shop", "x"]
    assert [f"{shop},{x},{y}" for _, y, shop, x in rows] == [lines[int(row[0]) - 1] for row in rows]


def test_constant_column_does_not_name_the_comparables(app):
    lines = ["city,shop,x,y", *(f"Tianjin,Shop {n * 7919:x},{n * n % 31},{n % 7}" for n in range(1, 16))]
    headings, *_ = get_table_rows(app.upload_table("shops.csv", "\n".join(lines)).open_page("predict"))
    assert headings == ["Row", "y", "shop", "x"]


def test_redundant_input_without_a_field_gets_no_note():
    frame = generate_wide_frame().assign(total=lambda rows: rows["x0"] + rows["x1"])
    model = lr.fit(frame, "y", ["x0", "x1", "total"], missing="indicator")
    assert model.predict({"x0": 1, "x1": 1})["note"][0] == ""
    notes = model.predict({"x0": 1, "x1": 1, "total": [np.nan, 2, 0]})["note"]
    assert notes.str.contains("followed exactly from").tolist() == [False, False, True]


def test_range_that_covers_every_training_value_is_described(app):
    open_tab(app, INVERSE_TAB)
    assert not app.has_message("covers every value")
    app.set_value("unknown input", "bedrooms")
    assert app.has_message("covers every value", name="bedrooms") and "(1 to 5)" in app.text

"""The new case: how typed text is parsed, and that every output uses the same values."""

import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm

from linreg.design.transforms.category import Category
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.log import Log
from linreg.experiment.lessons import LESSONS
from linreg.storage.link import encode_link
from linreg.ui.state.actions import update_spec
from linreg.ui.state.case_values import get_parsed_case, set_case_value
from linreg.ui.state.session import CaseSource, DataSource
from linreg.ui.widgets import buttons
from tests.ui.driver import AppSession, unescape_markdown

INPUT_NAMES = list("abcdefgh")


def build_wide_frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(3, 0.4, (80, 8)).round(2), columns=INPUT_NAMES)
    return frame.assign(y=(frame.sum(axis=1) * rng.lognormal(0, 0.05, 80)).round(2))


def get_field_texts(app):
    fields = app.open_page("compare").test.text_input
    return {field.key.removeprefix("case number "): field.value for field in fields}


def get_headline_value(app):
    return float(
        unescape_markdown(app.open_page("compare").test.subheader[0].value)
        .rpartition(" ")[2]
        .replace(",", "")
    )


def get_scripts(app):
    return [block.value for block in app.open_page("report").test.code if block.language == "python"]


def reopen_project(content):
    return AppSession().upload_project(content)


@pytest.fixture
def downloader(monkeypatch):
    """Return a function that clicks a download button on the Report page and returns the file's content."""
    contents = []
    monkeypatch.setattr(buttons, "deliver_file", lambda _, content: contents.append(content))

    def click_download(app, key):
        app.open_page("report").click_button(key)
        return contents.pop()

    return click_download


@pytest.mark.parametrize("typed_text", ["1650,5", "1,650.5", "1.650,5", "1 650,5"])
def test_typed_number_is_parsed_as_a_cell_and_echoed(app, typed_text):
    app.open_page("compare").set_value("case number area", typed_text)
    assert "Predicted price: 293,151.07" in app.text  # 293,081.4643 + 0.5 · 139.2107
    assert app.has_message("was read as", text=typed_text, value="1650.5")
    assert app.test.get_by_key("case number area").value == "1650.5"


@pytest.mark.parametrize(
    ("typed_text", "expected_note"),
    [("", "area is missing"), ("12k", "area is not a number"), ("1e999", "area is not a number")],
)
def test_invalid_text_gives_no_prediction_on_the_page_or_in_the_script(typed_text, expected_note):
    app = AppSession(expand_all=True).open_page("compare").set_value("case number area", typed_text)
    assert f"No prediction: {expected_note}" in app.text and "Predicted price:" not in app.text
    script_globals = {}
    exec(get_scripts(app)[0], script_globals)
    assert expected_note in script_globals["found"]["note"][0]
    assert get_field_texts(app)["area"] == typed_text


@pytest.mark.parametrize("typed_text", ["", "12k"])
def test_invalid_text_gives_no_prediction_in_the_workbook_or_the_report(app, downloader, typed_text):
    app.open_page("compare").set_value("case number area", typed_text)
    sheet = openpyxl.load_workbook(
        io.BytesIO(downloader(app, "download workbook")), data_only=True
    ).worksheets[0]
    assert any(str(cell).startswith("No prediction: area") for row in sheet.values for cell in row)
    assert "No prediction: area" in downloader(app, "download report")


def test_percent_sign_follows_the_training_scale(app):
    app.select_source(DataSource.SYNTHETIC).open_page("compare").set_value("case number x1", "25%")
    assert app.has_message("was read as", text="25%", value="0.25")


def test_emptied_date_is_missing(app):
    frame = build_wide_frame()[["a", "y"]].assign(day=pd.date_range("2025-01-13", periods=80))
    app.upload_table("dated.csv", frame.to_csv(index=False)).set_value("inputs", ["a", "day"])
    app.open_page("compare").set_value("case date day", None)
    assert app.has_message("No prediction: {column} is missing", column="day")


def test_field_uses_the_training_decimal_mark(app):
    app.upload_table("comma.csv", build_wide_frame()[["a", "y"]].to_csv(index=False, sep=";", decimal=","))
    app.open_page("compare").set_value("case number a", "21,125")
    assert get_parsed_case(app.results) == {"a": 21.125} and get_field_texts(app) == {"a": "21,125"}


@pytest.mark.parametrize("input_count", [3, 8])
@pytest.mark.parametrize("is_edited", [False, True])
def test_unedited_fields_survive_spec_changes_and_reopening(input_count, is_edited, downloader):
    frame = build_wide_frame()[[*INPUT_NAMES[:input_count], "y"]]
    app = AppSession(expand_all=True).upload_table("wide.csv", frame.to_csv(index=False))
    if is_edited:
        app.open_page("compare").set_value("case number a", 25)
        assert list(dict(app.state.experiment.case)) == INPUT_NAMES[:input_count]
    expected = get_field_texts(app)
    app.open_page("data").set_value("target scale", Log).set_value("transform b", (Log, 1)).set_value(
        "transform c", (Identity, 2)
    )
    app.store.dispatch(update_spec, without_rows=tuple(range(2, 30)))
    assert get_field_texts(app) == expected
    del expected["c"]
    app.open_page("data").set_value("inputs", list(expected))
    assert get_field_texts(app) == expected
    assert get_field_texts(reopen_project(downloader(app, "save model page"))) == expected
    assert get_field_texts(reopen_project(downloader(app, "save project page"))) == expected
    assert get_field_texts(app.open_page("data").set_value("inputs", ["b"])) == {"b": expected["b"]}


def test_every_output_predicts_the_case_on_screen(downloader):
    frame = build_wide_frame()
    app = AppSession(expand_all=True).select_source(DataSource.PASTE)
    app.test.get_by_key("pasted text").set_value(frame.to_csv(index=False, sep="\t"))
    app.click_button("submit pasted text").set_value("target scale", Log).open_page("compare").set_value(
        "case number a", "25,5"
    )
    values = [float(text) for text in get_field_texts(app).values()]
    reference_fit = sm.OLS(np.log(frame["y"]), sm.add_constant(frame[INPUT_NAMES])).fit()
    expected = np.exp(reference_fit.params @ [1, *values])
    assert get_headline_value(app) == pytest.approx(expected, abs=0.005)

    script, numpy_script = get_scripts(app.open_page("train"))
    script_globals = {}
    exec(script, script_globals)
    assert script_globals["found"]["prediction"][0] == pytest.approx(expected)
    exec(numpy_script, script_globals)
    assert script_globals["case"].tolist() == values
    assert f"{expected:.2f}" in downloader(app, "download report")
    sheet = openpyxl.load_workbook(
        io.BytesIO(downloader(app, "download workbook")), data_only=True
    ).worksheets[0]
    assert pytest.approx(expected) in [
        cell for row in sheet.values for cell in row if isinstance(cell, float)
    ]


def test_link_of_an_unedited_lesson_opens_as_the_lesson():
    lesson = LESSONS["correlated"]
    app = AppSession(x=encode_link(lesson.experiment)).open_page("compare").set_open("open sharing")
    link = re.search(r"x=(.*)", app.test.code[0].value)[1]
    assert str(lesson.question) in AppSession(x=link).open_page("train").text


def test_reopened_unedited_case_still_reports_blank_target_rows(app, downloader):
    frame = build_wide_frame()
    frame.loc[3, "y"] = np.nan
    app.upload_table("wide.csv", frame.to_csv(index=False)).open_page("compare")
    reopened = reopen_project(downloader(app, "save project page")).open_page("report")
    assert reopened.has_message("your rows with a blank", target="y")


def test_value_survives_a_switch_between_number_and_category():
    app = AppSession(expand_all=True).open_page("compare").set_value("case number bedrooms", 4)
    app.open_page("data").set_value("transform bedrooms", (Category, 1)).open_page("compare")
    assert app.test.get_by_key("case level bedrooms").value == "4"
    app.set_value("case level bedrooms", "2").open_page("data").set_value("transform bedrooms", (Identity, 1))
    assert get_field_texts(app)["bedrooms"] == "2"


@pytest.mark.parametrize("text", ["", "abc"])
def test_invalid_number_is_accepted_when_a_lasso_dropped_every_input(expanded_app, text):
    expanded_app.store.dispatch(update_spec, penalty="lasso", strength=1e6)
    app = expanded_app.open_page("compare").set_value("case number area", text)
    assert app.has_message("Coefficients, in original units") and not app.errors
    app.open_page("predict").select_tab("predict tabs", 2).select_tab("predict tabs", 1)
    app.set_value("cases source", CaseSource.TYPED).open_page("report").open_page("learn")


def test_unknown_level_is_accepted_when_a_lasso_dropped_every_input(app, shops_csv):
    app.upload_table("shops.csv", shops_csv).set_value("inputs", ["a", "g"])
    app.store.dispatch(update_spec, penalty="lasso", strength=1e6)
    app.store.dispatch(set_case_value, app.store.cache, "g", "unknown")
    assert app.open_page("compare").has_message("Coefficients, in original units") and not app.errors

"""The rendered HTML report, and the arguments of `write_report`."""

import gettext
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import polars as pl
import pytest
lazy from playwright.sync_api import sync_playwright

import linreg as lr
from linreg.core.languages import Language, use_language
from linreg.experiment.experiment import TrainingSettings
from linreg.export.report import render_report
from tests.messages import raises_message


class ParsedHtml(HTMLParser):
    """The tags, attributes and text of an HTML document."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.text += " " + text


@pytest.fixture(scope="module")
def houses_report():
    table, cases = lr.example("houses"), pd.DataFrame({"area": [1650], "bedrooms": [3]})
    return render_report(lr.fit(table, "price"), table, cases=cases, settings=TrainingSettings())


def test_sections_are_in_order(houses_report):
    text = ParsedHtml(houses_report).text
    parts = [
        "about 68,000",
        "about 126,000",
        "293,081.46",
        "area matters most",
        "about 139 more in price",
        "Checks",
        "α = 1 is the fastest",
    ]
    indices = [text.index(part) for part in [*parts, "All 6 solvers agree", "47 rows, 3 columns", "Method"]]
    assert indices == sorted(indices)


def test_first_printed_page_has_the_verdict_and_the_prediction(houses_report, tmp_path):
    browser = shutil.which("chromium")
    if not browser or not shutil.which("pdftotext"):
        pytest.skip("chromium or pdftotext is not installed")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page(offline=True)
        page.set_content(houses_report)
        page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True)
    pdf_text = subprocess.run(["pdftotext", tmp_path / "report.pdf", "-"], capture_output=True, check=True)
    first_page, second_page, *_ = (" ".join(page.split()) for page in pdf_text.stdout.decode().split("\f"))
    assert all(part in first_page for part in ["off by about 68,000", "293,081.46", "Actual price"])
    assert "What the model says" in second_page


def test_names_and_cells_are_escaped_and_no_resource_is_linked(shops):
    names = {
        "area": "<script>alert(1)</script>",
        "kind": '"><img src=x>',
        "sales": "</title></svg><b>$ {{ 1 }}",
    }
    frame = shops.rename(columns=names).replace("ab", "<iframe>")[list(names.values())]
    page = ParsedHtml(render_report(lr.fit(frame, names["sales"]), frame, cases=frame))
    assert all(name in page.text for name in [*names.values(), "<iframe>", "The first 8 of 160 cases"])
    assert not {"script", "img", "image", "iframe", "b", "link", "a"} & set(page.tags)
    assert not [name for name, _ in page.attributes if name in ("src", "href", "xlink:href")]
    ids = [value for name, value in page.attributes if name == "id"]
    assert len(ids) == len(set(ids))
    assert page.tags.count("svg") >= 8


def test_default_cases_are_the_rows_with_a_blank_target(cases):
    table = lr.read(cases / "rmse.csv")
    text = ParsedHtml(render_report(lr.fit(table, "y"), table)).text
    assert "Predicted y: 5.8. 95% prediction interval for one new case: 1.675" in text
    assert "5 of 6 rows used" in text


def test_leakage_warning_precedes_the_predictions(cases, disabled_charts):
    table = lr.read(cases / "messy.xlsx")
    inputs = [*lr.fit(table, "Sales").inputs, "Commission"]
    text = ParsedHtml(render_report(lr.fit(table, "Sales", inputs), table)).text
    assert text.index("Commission may give the answer away") < text.index("Predicted Sales")
    assert "Left out row 64" in text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("log target", "Typical (median) sales"),
        ("ridge", "ridge penalty has strength"),
        ("unfinished", "descent is unfinished"),
    ],
)
def test_model_options_and_solver_status_are_reported(name, expected, models, shops):
    settings = TrainingSettings("momentum", (50.0,), scaling="minmax")
    text = ParsedHtml(render_report(models[name], shops, settings=settings)).text
    assert expected in text
    assert "Every rate diverged" in text


def test_an_exact_fit_from_a_scan_has_a_report(tmp_path):
    lr.mock().frame.to_csv(tmp_path / "mock.csv", index=False)
    scan = lr.scan(tmp_path / "mock.csv")
    lr.write_report(lr.fit(scan, "y"), scan, tmp_path / "report.html")
    assert "y = 3.2 + 1.5 × x1 + 0.3 × x2" in (tmp_path / "report.html").read_text("utf-8")


def test_data_other_than_the_training_table_is_rejected(models, shops):
    with raises_message("not fitted on these rows"):
        render_report(models["robust"], shops.assign(sales=np.sqrt(shops["sales"])))


@pytest.fixture
def disabled_charts(monkeypatch):
    monkeypatch.setattr("linreg.export.report.render_svgs", lambda charts: {})


@pytest.mark.parametrize("input_count", [6, 7, 80])
def test_every_input_of_every_case_is_shown(input_count, disabled_charts):
    names = [f"x{index}" for index in range(input_count)]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, input_count + 1)), columns=[*names, "y"])
    values = np.arange(10 * input_count).reshape(10, input_count) + 1000.0625
    text = ParsedHtml(
        render_report(lr.fit(frame, "y"), frame, cases=pd.DataFrame(values, columns=names))
    ).text
    indices = [text.index(f" {value} ") for value in values.flat]
    assert indices == sorted(indices)


@pytest.mark.parametrize(("solver", "has_curves"), [("exact", False), ("qr", False), ("momentum", True)])
def test_cost_curves_need_a_descent(solver, has_curves, disabled_charts):
    table = lr.example("houses")
    text = ParsedHtml(render_report(lr.fit(table, "price", solver=solver), table)).text
    assert ("Cost curves" in text, "Solver comparison" in text) == (has_curves, has_curves)


def test_pins_stand_beside_the_model(disabled_charts, tmp_path):
    table, path = lr.example("houses"), tmp_path / "report.html"
    lr.write_report(lr.fit(table, "price"), table, path, pins=[lr.fit(table, "price", ["area"])])
    text = ParsedHtml(path.read_text("utf-8")).text
    assert all(
        part in text for part in ["Model 2: Model 1, plus bedrooms.", "134.53", "Analysis of variance"]
    )


def test_wide_model_has_an_appendix_and_one_note_on_its_redundant_columns(disabled_charts):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 41))).add_prefix("x")
    frame = frame.join(2 * frame.iloc[:, 1:9].add_suffix(" doubled"))
    text = ParsedHtml(render_report(lr.fit(frame, "x0"), frame)).text
    assert text.index("Methods") < text.index("Appendix") < text.index("Coefficients")
    assert text.partition("Predictions")[0].count("left out") == 1


def test_weight_of_a_case_is_shown(models, shops, new_shops, disabled_charts):
    cases = new_shops[:1].assign(visits=7.125)
    assert " 7.125 " in ParsedHtml(render_report(models["log target"], shops, cases=cases)).text


@pytest.mark.parametrize("name", ["report.html", "model.xlsx"])
def test_unknown_option_is_rejected(name, models, shops, tmp_path):
    with pytest.raises(TypeError, match="levle"):
        lr.write_report(models["robust"], shops, tmp_path / name, levle=0.9)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options", [{"cases": {"area": 1000}}, {"settings": TrainingSettings()}, {"pins": ["model"]}]
)
def test_workbook_rejects_the_options_of_the_html_report(options, models, shops, tmp_path):
    with raises_message("applies to the .html report only"):
        lr.write_report(models["robust"], shops, tmp_path / "model.xlsx", **options)


@pytest.mark.parametrize("convert", [dict, frozendict, pl.DataFrame, pl.LazyFrame])
def test_data_and_cases_may_be_a_mapping_or_a_polars_frame(convert, disabled_charts):
    data = convert({"x": [1, 2, 3, 4, 5, 6], "y": [2, 4, 5, 4, 5, None]})
    model = lr.fit(data, "y")
    assert "Predicted y: 5.8." in ParsedHtml(render_report(model, data)).text
    assert "Predicted y: 8.2." in ParsedHtml(render_report(model, data, cases=convert({"x": [10]}))).text


def test_inputs_that_the_lasso_dropped_are_not_required(shops, disabled_charts):
    model = lr.fit(shops, "sales", ["spend", "visits", "kind"], penalty="lasso", strength=20)
    assert model.inputs == ("spend",)
    assert "Predicted sales: " in ParsedHtml(render_report(model, shops, cases={"spend": 20})).text


class MarkupTranslations(gettext.NullTranslations):
    """Translates every message to itself, prefixed with a tag that must be escaped."""

    def gettext(self, message):
        return f"<i>{message}"


def test_headings_are_translated_and_row_numbers_do_not_depend_on_them(disabled_charts):
    data = pd.DataFrame({"x": range(6), "y": [2, 4, 5, 4, 5, None]}, index=range(12_000, 12_006))
    model = lr.fit(data, "y")
    with use_language(Language(MarkupTranslations(), "en_GB")):
        page = ParsedHtml(render_report(model, data))
    assert all(f"<i>{text}" in page.text for text in ["Predicting y", "Checks", "Method", "Row", "Low"])
    assert " 12005 " in page.text
    assert "i" not in page.tags

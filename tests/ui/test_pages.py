"""The main workflows of each page."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linreg as lr
from linreg.core.formatting import format_amount
from linreg.design.transforms.identity import Identity
from linreg.design.transforms.log import Log
from linreg.experiment.experiment import Experiment, TrainingSettings
from linreg.experiment.lessons import LESSONS
from linreg.storage.link import encode_link
from linreg.storage.project import Project, encode_project
from linreg.ui.navigation import PageId
from linreg.ui.state import results
from linreg.ui.state.session import DataSource
from linreg.ui.widgets.errors import UNEXPECTED_ERROR_MESSAGE
from tests.messages import find_messages
from tests.references import generate_shops
from tests.ui.driver import AppSession

WORKED_STEP_TAB, MISTAKES_TAB, TRUE_COEFFICIENTS_TAB = 1, 2, 3
ONE_CASE_TAB, MANY_CASES_TAB = 0, 1


def click_first_fix(app, finding_code):
    return app.click_button(next(key for key in app.button_keys if key.startswith(f"fix {finding_code} ")))


def test_every_page_has_content_in_a_new_session(app):
    expected_texts = {
        PageId.PLAYGROUND: "gradient descent",
        PageId.DATA: "47 rows, 3 columns",
        PageId.TRAIN: "α = 1 is the fastest",
        PageId.COMPARE: "Predicted price: 293,081.46",
        PageId.MODEL: "typically off by about 68,000",
        PageId.LEARN: "expand its squared error",
        PageId.PREDICT: "Predicted price: 293,081.46",
        PageId.REPORT: "47 rows",
    }
    for page in PageId:
        assert expected_texts[page] in app.open_page(page).text
        assert not app.errors


def test_every_rendered_expander_and_tab_has_content(expanded_app, shops_csv):
    app = expanded_app.upload_table("shops.csv", shops_csv)
    for page in list(PageId)[1:]:  # the playground is one component
        app.open_page(page)
        assert app.test.expander or app.tab_groups or page is PageId.COMPARE, page
        assert all(expander.key and expander.children for expander in app.test.expander), page
        assert not app.errors
        for key, labels in app.tab_groups.items():
            for index in range(len(labels)):
                tabs = app.select_tab(key, index).test.get_by_key(key).tabs
                assert [tab.label for tab in tabs if tab.children] == [labels[index]]
                assert not app.errors
    assert set(app.container_states) == {"preview tabs", "train tabs", "learn tabs", "predict tabs"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("name,town\nAl,Rome\nBo,Oslo\nCy,Rome\n", "no column of numbers"),
        ("x,y\n1,2\n2,5\n", "3 rows"),
    ],
)
def test_invalid_file_is_explained_and_the_previous_data_stays(app, content, cause):
    assert cause in app.upload_table("bad.csv", content).errors[0]
    assert "293,081.46" in app.open_page("compare").text


def test_text_target_is_rejected(app, cases):
    app.upload_table("levels.csv", (cases / "levels.csv").read_bytes()).set_value("target", "region")
    assert app.has_error("holds text", column="region")
    assert app.test.get_by_key("target").value == "y"


def test_table_with_too_many_inputs_opens_without_inputs(app, cases):
    assert "at least 6 rows" in app.upload_table("wide.csv", (cases / "wide.csv").read_bytes()).errors[0]
    app.click_button("open without inputs").set_value("inputs", ["a"])
    assert app.has_spec("y", ["a"]) and app.has_row_count(3, 3)


def test_second_exercise_opens_with_one_click(app):
    app.open_page("train").click_button("exercise mock").set_open("open iteration log")
    assert "θ₀ (Intercept) = 3.20000, θ₁ (x1) = 1.50000 and θ₂ (x2) = 0.30000" in app.text
    assert app.has_message("α = 2 · 100 · 0.001 = 0.2")
    assert "x1 | 1.5 | 1.5" in app.open_page("compare").text


def test_term_controls_give_the_same_model_as_the_api(expanded_app, shops_csv):
    app = expanded_app.upload_table("shops.csv", shops_csv)
    app.set_value("weights", "w").set_value("inputs", ["a", "b", "g"])
    app.set_value("transform a", (Identity, 2)).set_value("transform b", (Log, 1))
    app.set_value("baseline g", "south").set_value("target scale", Log)
    app.set_value("second factor", "g").click_button("add interaction")
    features = [lr.poly("a", 2), lr.log("b"), lr.category("g", "south"), lr.interact("a", "g")]
    expected = lr.fit(generate_shops(), lr.log("y"), features, weights="w").coefficients()
    pd.testing.assert_frame_equal(app.results.model.coefficients(), expected)
    assert app.open_page("compare").has_message("Typical (median)", target="y")


def test_missing_value_code_is_flagged_beside_results_and_fixed_by_one_click(app):
    frame = generate_shops(80)[["a", "y"]].round(2)
    frame.loc[8, "a"] = 999  # a code that occurs once could be real
    app.upload_table("coded.csv", frame.to_csv(index=False))
    for page in ("train", "compare", "model"):
        assert any("999" in warning.value for warning in app.open_page(page).test.warning)
    app.open_page("data").click_button(f"choice {app.state.generation} 0 0")
    assert app.open_page("model").has_row_count(79, 80)


def test_fix_can_be_undone(app):
    click_first_fix(app.set_value("example", "braking").open_page("model"), "curvature")
    assert "speed^2" in app.text and app.has_message("no problem large enough")
    assert app.click_button("undo notice").has_message("is curved")


def test_pinned_model_is_compared_with_a_penalised_one(expanded_app):
    app = expanded_app.open_page("model").click_button("pin").set_value("penalty", "lasso")
    assert "2 (current) | Model 1, with a lasso penalty" in app.text
    assert app.has_message("penalised fit has no standard errors or p values")


def test_rows_with_a_blank_target_are_predicted(expanded_app, cases):
    app = expanded_app.upload_table("rmse.csv", (cases / "rmse.csv").read_bytes()).open_page("predict")
    html = " ".join(
        element.proto.body for element in app.select_tab("predict tabs", MANY_CASES_TAB).test.get("html")
    )
    assert re.search(r">5\.8<.*1\.6751.*9\.9249", html, re.DOTALL)


def test_common_mistakes_give_the_known_wrong_answers(app):
    app.open_page("learn").select_tab("learn tabs", MISTAKES_TAB)
    for answer in ("299,347.10", "182,861,697", "292,195.80", "272,884.43", "109,447.80 and -6,578.35"):
        assert answer in app.text


@pytest.mark.parametrize("iteration", [1, 17])
def test_worked_step_matches_the_run(app, iteration):
    app.open_page("learn").select_tab("learn tabs", WORKED_STEP_TAB)
    app.set_value("followed", 0.1).set_value("iteration", iteration)
    _, rows, step = (
        table.value.iloc[:, 1:].map(lambda cell: float(cell.replace(",", ""))) for table in app.test.table
    )
    thetas = lr.sweep(lr.example("houses"), "price", alphas=[0.1]).runs[0].thetas
    assert step["New θ"].tolist() == approx(thetas[iteration], rel=1e-7)
    assert (step["Old θ"] - 0.1 * step.iloc[:, 1] / 47).tolist() == approx(thetas[iteration], rel=1e-6)
    assert rows["Prediction h"].tolist() == approx(
        rows.iloc[:, :3].to_numpy() @ thetas[iteration - 1], rel=1e-6
    )


def test_refitted_intervals_have_nominal_coverage(app):
    app.select_source(DataSource.SYNTHETIC).set_value("mock noise", 0.3)
    app.select_tab("synthetic preview tabs", TRUE_COEFFICIENTS_TAB).set_value("simulate refits", True)
    (message,) = set(find_messages(app.rendered_messages, "new samples", draw_count=100))
    assert str(message) in app.text and 88 <= message.params["covered_count"] <= 100


@pytest.mark.parametrize("name", LESSONS)
def test_lesson_opens_from_its_link(name):
    lesson = LESSONS[name]
    app = AppSession(expand_all=True, x=encode_link(lesson.experiment)).open_page("train")
    assert app.state.experiment == lesson.experiment
    assert str(lesson.question) in app.text and not app.errors


@pytest.mark.parametrize(
    ("link", "msgid", "params"),
    [
        ("nonsense", "link could not be used", {}),
        (
            encode_link(Experiment(settings=TrainingSettings(iterations=500_000))),
            "past the limit",
            {"maximum": "200,000"},
        ),
    ],
)
def test_invalid_link_opens_the_default_experiment(link, msgid, params):
    app = AppSession(x=link)
    assert app.has_error(msgid, **params) and app.state.experiment == Experiment()


def test_project_without_data_predicts_and_accepts_its_file(app, shops_csv):
    app.upload_table("shops.csv", shops_csv).set_value("inputs", ["a", "g"])
    app.open_page("train").set_value("iterations", 33)
    content = encode_project(Project(app.state.experiment, app.results.model, "shops.csv"))
    expected = format_amount(
        lr.fit(generate_shops(), "y", ["a", "g"]).predict({"a": 4, "g": "east"})["prediction"][0]
    )

    reopened = AppSession().upload_project(content).open_page("compare")
    assert expected in reopened.set_value("case number a", 4.0).set_value("case level g", "east").text
    assert "is associated with about 3.11 more in y" in reopened.open_page("model").text
    assert reopened.open_page("train").has_message("saved without its data", name="shops.csv")
    assert not reopened.errors
    reopened.upload_table("other.csv", "a,y\n1,2\n2,3\n3,5\n")
    assert reopened.has_error("no column named", columns=["g"])
    reopened.upload_table("shops.csv", shops_csv).open_page("train")
    assert reopened.has_spec("y", ["a", "g"]) and reopened.test.get_by_key("iterations").value == "33"


def test_only_local_mode_opens_files_by_path(monkeypatch, cases):
    shared_labels = AppSession().test.get_by_key("data source").options
    monkeypatch.setenv("LINREG_LOCAL", "1")
    app = AppSession().select_source(DataSource.PATH)
    assert app.test.get_by_key("data source").format_func(DataSource.PATH) not in shared_labels
    app.test.get_by_key("path").set_value(str(cases / "rmse.csv"))
    assert app.click_button("submit path").has_row_count(5, 6)
    assert not any(app.open_page(page).errors for page in PageId)


def test_setting_past_a_limit_is_rejected_and_changes_nothing(app):
    app.open_page("train").set_value("iterations", 150_000)
    assert app.has_error("past the limit", maximum="200,000")
    assert app.test.get_by_key("iterations").value == "100"


def test_unexpected_error_shows_a_generic_message_and_logs_no_data(app, monkeypatch, caplog):
    private_text = "salary " + str(np.int64(98_765))

    def raise_error(*_, **__):
        raise ValueError(private_text)

    monkeypatch.setattr(results, "run_sweep", raise_error)
    app.test.switch_page("pages/train.py").run()
    assert app.errors == [str(UNEXPECTED_ERROR_MESSAGE)] and not app.test.exception
    assert "ValueError" in caplog.text and private_text not in caplog.text
    assert "undo change" in app.button_keys
    monkeypatch.undo()
    assert "293,081.46" in app.open_page("compare").text


def test_prediction_from_a_leaking_input_has_a_warning(app, cases):
    app.upload_table("messy.xlsx", (cases / "messy.xlsx").read_bytes())
    assert "Commission" not in app.results.model.inputs
    app.set_value("inputs", [*app.results.model.inputs, "Commission"])
    assert app.open_page("compare").has_message("Do not rely", columns=["Commission"])
    assert (
        not click_first_fix(app.open_page("model"), "leakage").open_page("compare").has_message("Do not rely")
    )


def test_report_uses_the_cases_last_predicted(expanded_app, shops_csv):
    app = expanded_app.upload_table("shops.csv", shops_csv).set_value("inputs", ["a"])
    app.upload_cases("a\n1\n2\n3\n")
    assert app.open_page("report").has_message("cases under “Many cases”", count=3)
    app.open_page("predict").select_tab("predict tabs", ONE_CASE_TAB).set_value("case number a", 4.0)
    assert app.open_page("report").has_message("It predicts the case shown on the Predict page")

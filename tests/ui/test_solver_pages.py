"""How the Train and Compare pages report the status of a run, and what a link restores of them."""

import numpy as np
import pandas as pd
import pytest

import linreg as lr
from linreg.experiment.experiment import Experiment, SharedView, TrainingSettings
from linreg.experiment.lessons import LESSONS
from linreg.storage.link import encode_link
from tests.ui.driver import AppSession


def test_settled_run_is_labelled_and_needs_no_fix(app):
    app.open_page("train").set_open("open descent options").set_value("descent", "sgd")
    assert app.set_value("iterations", 500).has_message("is the fastest: it settled near the answer")
    assert "suggest rates" not in app.button_keys
    assert app.open_page("compare").has_message("solvers agree.", solver_count=6)
    assert app.has_message("Yes: settled near the answer")
    assert "align solvers" not in app.button_keys


def test_suggested_rates_stay_within_the_step_limit(app):
    app.open_page("train").set_value("rates", ["3"]).set_value("iterations", 50_000)
    assert app.click_button("suggest rates").errors == []
    assert len(app.results.sweep.runs) == 6


def test_diverged_run_predicts_nothing_until_the_solvers_are_aligned(app):
    app.open_page("train").set_value("rates", ["3"]).open_page("compare")
    assert app.has_message("None: it diverged") and app.has_message("Rate too high")
    assert app.click_button("align solvers").has_message("solvers agree.", solver_count=6)


def test_unfinished_run_is_labelled(app):
    app.open_page("train").set_value("scaling", "none").set_value("rates", ["1e-7"])
    app.set_value("iterations", 1500).open_page("compare")
    assert app.has_message("(unfinished)", value="272,884.43") and app.has_message("No scaling")
    assert app.click_button("align solvers").has_message("solvers agree.", solver_count=6)


def test_rates_and_scaling_need_no_pass_over_the_rows(app, monkeypatch):
    app.open_page("train")
    monkeypatch.setattr(app.results.dataset.source, "run_job", None)
    assert "α = 0.7" in app.set_value("rates", ["0.7"]).set_value("scaling", "minmax").text


def test_alignment_names_each_change_and_can_be_undone(app):
    app.open_page("train").set_value("scaling", "none").set_value("rates", ["1e-7"]).open_page("compare")
    experiment = app.state.experiment
    app.click_button("align solvers")
    assert app.has_message("changed from", setting="Scaling", old="None", new="Z-score")
    assert app.has_message("changed from", setting="Learning rates", old="1e-7")
    assert not app.has_message("changed from", setting="Iterations")
    app.store.undo()
    assert app.state.experiment == experiment


def test_alignment_of_an_impossible_descent_is_not_offered(app):
    x = np.linspace(0, 1, 40)
    frame = pd.DataFrame({"a": x, "b": x + 1e-3 * np.cos(30 * x), "y": x + np.cos(30 * x) + np.sin(90 * x)})
    app.upload_table("close.csv", frame.to_csv(index=False)).open_page("compare").click_button(
        "align solvers"
    )
    assert app.state.experiment.settings == TrainingSettings()
    assert app.has_message("Even at its best rate", limit=200_000) and app.has_message(
        "reaches the answer by", solver="Momentum"
    )
    assert "align solvers" not in app.button_keys


def test_verdicts_and_log_give_original_units(app):
    app.open_page("train").click_button("exercise mock").set_value("scaling", "zscore")
    (row,) = app.test.table[0].value.to_dict("records")
    assert row["θ, original units"] == "3.2, 1.5, 0.3" != row["θ, scaled"]
    log = app.set_open("open iteration log").test.dataframe[0].value
    assert log.iloc[-1, -3:].tolist() == pytest.approx([3.2, 1.5, 0.3])
    assert log.iloc[-1, -6] == pytest.approx(lr.mock().frame["y"].mean())


def test_lesson_stays_until_it_is_left(app):
    question = str(LESSONS["houses"].question)
    app.open_page("train").click_button("exercise houses").set_value("iterations", 30)
    assert question in app.open_page("compare").open_page("train").text
    assert question not in app.click_button("leave lesson").text
    assert app.state.experiment.settings.iterations == 30


def test_link_reopens_the_shared_view(app):
    app.open_page("train").set_value("x axis", 2).select_tab("train tabs", 2)
    shared = AppSession(x=encode_link(app.state.experiment)).open_page("train")
    assert shared.has_message("All three end at the same model")
    assert [shared.test.get_by_key(key).value for key in ("x axis", "y axis")] == [2, 1]


def test_invalid_view_in_a_link_selects_the_defaults():
    view = SharedView("no such tab", "none", (7, 7), ("nothing",), 10**9)
    app = AppSession(x=encode_link(Experiment(lesson="no such lesson", view=view))).open_page("train")
    assert [app.test.get_by_key(key).value for key in ("x axis", "y axis")] == [1, 2] and not app.errors

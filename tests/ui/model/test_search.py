"""The search on the Model page."""

import pytest

from linreg.core import limits
from linreg.export.script import DataOrigin, generate_script
from linreg.ui.navigation import PageId
from tests.evaluation.search.tables import generate_frame

OUTCOME = "The search found a model with {gain} less error: about {error} instead of {initial_error}."


@pytest.fixture
def model_page(app):
    content = generate_frame(250).to_csv(index=False).encode()
    return app.upload_table("rows.csv", content).open_page(PageId.MODEL)


def test_nothing_changes_until_the_model_is_accepted_and_undo_restores_it(model_page):
    initial_spec = model_page.results.spec
    model_page.click_button("start search")
    assert model_page.has_message(OUTCOME)
    assert model_page.results.spec == initial_spec
    model_page.click_button("accept search")
    assert model_page.results.model.spec.penalty == "adaptive"
    assert not model_page.errors
    model_page.store.undo()
    model_page.run_script()
    assert model_page.results.spec == initial_spec
    model_page.click_button("dismiss search")
    assert "start search" in model_page.button_keys


def test_a_step_that_is_off_is_left_out(model_page):
    model_page.click_button("start search").set_value("search step 1", False)
    assert model_page.has_message("With the selected steps, the error is about {error}.")
    result = model_page.results.get_spec_result("search", pytest.fail)
    terms = model_page.click_button("accept search").results.spec.terms
    assert [step.change in terms for step in result.steps[1:4]] == [False, True, True]


def test_the_script_reproduces_the_accepted_model(model_page, tmp_path):
    results = model_page.click_button("start search").click_button("accept search").results
    frame = results.dataset.table.frame
    frame.to_csv(tmp_path / "rows.csv", index=False)
    variables = {}
    exec(
        generate_script(results.model, results.experiment, DataOrigin(str(tmp_path / "rows.csv"))), variables
    )
    assert variables["model"].predict(frame).equals(results.model.predict(frame))


def test_a_search_without_a_gain_offers_nothing(app):
    app.open_page(PageId.MODEL).click_button("start search")
    assert app.has_message("The search found no model that is reliably better.")
    assert "accept search" not in app.button_keys


def test_a_search_past_the_time_limit_is_not_repeated(model_page, monkeypatch):
    monkeypatch.setattr(limits, "SEARCH_SECONDS", limits.Limit(limits.SEARCH_SECONDS.description, -1, -1))
    assert model_page.click_button("start search").errors
    model_page.run_script()
    assert not model_page.errors
    assert "start search" in model_page.button_keys

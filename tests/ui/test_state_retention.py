"""Choices persist across pages, tables and targets, and are not applied to a different table."""

import io

import pandas as pd

from linreg.design.transforms.log import Log
from linreg.experiment.experiment import TrainingSettings
from linreg.experiment.lessons import LESSONS
from linreg.storage.link import encode_link
from linreg.ui.state.actions import update_spec
from linreg.ui.state.session import CaseSource, DataSource
from linreg.ui.state.snapshot.encoding import SnapshotEncoder
from tests.references import generate_shops
from tests.ui.driver import AppSession, clear_transient_fields, restore_snapshot


def test_choices_persist_across_pages(app):
    app.open_page("train").set_value("rates", ["0.01", "0.5"])
    app.set_value("scaling", "minmax").set_value("iterations", 7)
    app.open_page("compare").set_value("case number area", 2000.0).open_page("data").open_page("train")
    assert app.test.get_by_key("rates").value == ["0.01", "0.5"]
    assert app.test.get_by_key("iterations").value == "7"
    # 89597.9095 + 139.210674·2000 − 8738.0191·3
    assert "Predicted price: 341,805.20" in app.open_page("compare").text


def test_upload_is_restored_after_two_lessons(app, shops_csv):
    app.upload_table("shops.csv", shops_csv).set_value("inputs", ["a"])
    app.open_page("train").click_button("exercise houses").click_button("exercise mock")
    assert app.test.get_by_key("restore state").label == "Back to shops.csv"
    assert "shops.csv: y from a." in app.click_button("restore state").text


def test_synthetic_config_is_restored_after_an_example(app):
    app.select_source(DataSource.SYNTHETIC).set_value("mock row_count", 500).select_source(DataSource.EXAMPLE)
    assert app.select_source(DataSource.SYNTHETIC).has_row_count(500, 500)


def test_batch_cases_are_restored_after_a_lesson(expanded_app, shops_csv):
    app = expanded_app.upload_table("shops.csv", shops_csv).set_value("inputs", ["a"])
    app.upload_cases("a\n1\n2\n3\n").open_page("train")
    app.click_button("exercise houses").click_button("restore state")
    assert app.open_page("predict").has_message("cases predicted", predicted_count=3, count=3)


def test_corrected_file_keeps_the_spec_but_not_the_excluded_rows(app, shops_csv):
    app.upload_table("shops.csv", shops_csv).set_value("target", "b").set_value("inputs", ["a", "g"])
    app.store.dispatch(update_spec, without_rows=(5,))
    app.upload_table("fixed.csv", generate_shops()[1:].to_csv(index=False))
    assert app.has_spec("b", ["a", "g"]) and app.has_row_count(149, 149)


def test_column_that_a_correction_makes_suitable_becomes_an_input(app):
    frame = generate_shops()[["a", "b", "y"]]
    assert app.upload_table("shops.csv", frame.assign(b=1.5).to_csv(index=False)).has_spec("y", ["a"])
    assert app.upload_table("fixed.csv", frame.to_csv(index=False)).has_spec("y", ["a", "b"])


def test_returning_to_a_target_restores_its_experiment(expanded_app, shops_csv):
    app = expanded_app.upload_table("shops.csv", shops_csv).set_value("inputs", ["a", "b"])
    expected = app.set_value("transform b", (Log, 1)).set_value("target scale", Log).state.experiment
    assert app.set_value("target", "b").set_value("target", "y").state.experiment == expected


def test_returning_to_a_sheet_restores_its_spec(expanded_app):
    workbook = io.BytesIO()
    with pd.ExcelWriter(workbook) as writer:
        generate_shops().to_excel(writer, sheet_name="Shops", index=False)
        generate_shops(20)[["b", "w"]].to_excel(writer, sheet_name="Other", index=False)
    app = expanded_app.upload_table("shops.xlsx", workbook.getvalue()).set_value("inputs", ["a"])
    for target, terms in [("w", ["b"]), ("y", ["a"])]:
        assert app.click_button(f"choice {app.state.generation} 0 0").has_spec(target, terms)


def test_lesson_settings_are_reset_by_an_upload(shops_csv):
    app = AppSession(x=encode_link(LESSONS["scaling"].experiment))
    assert app.state.experiment.settings.scaling == "none"
    assert app.upload_table("shops.csv", shops_csv).state.experiment.settings == TrainingSettings()


def test_state_of_a_long_session_is_equal_after_a_restore(expanded_app, shops_csv):
    app = expanded_app.select_source(DataSource.SYNTHETIC).upload_table("shops.csv", shops_csv)
    app.set_value("inputs", ["a", "b"]).set_value("transform b", (Log, 1)).set_value("read skip_rows", "3")
    app.open_page("train").select_tab("train tabs", 2).set_value("minmax value", "99")
    app.open_page("compare").set_value("case number a", "4,5")
    app.open_page("predict").select_tab("predict tabs", 1).set_value("cases source", CaseSource.TYPED)
    app.set_value("cases source", CaseSource.FILE).upload_cases("a,b\n1,20\n2,21\n")
    app.open_page("model").click_button("pin").set_value("penalty", "ridge")
    state = app.open_page("train").click_button("exercise mock").state
    suspended = state.suspended_state
    assert suspended.batch.typed_rows and suspended.batch.predicted_cases
    assert suspended.history and suspended.view.typed_texts

    # A new session has an empty cache, so it recomputes every result from the state alone.
    restored = AppSession(expand_all=True)
    restore_snapshot(SnapshotEncoder().encode_store(app.store), restored.store)
    assert clear_transient_fields(restored.state) == clear_transient_fields(state)
    texts = [
        session.run_script().click_button("restore state").open_page("model").text
        for session in (app, restored)
    ]
    assert texts[0] == texts[1]

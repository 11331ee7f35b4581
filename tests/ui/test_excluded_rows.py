"""A row number in `without_rows` must never be applied to a table in which it means another row."""

import io

import pandas as pd
import pytest

from linreg.storage.project import Project, encode_project
from linreg.ui.state.actions import apply_spec, update_experiment, update_spec
from linreg.ui.state.session import DataSource
from tests.references import generate_shops
from tests.ui.driver import AppSession


def exclude_row(app, row_number):
    app.store.dispatch(update_spec, without_rows=(row_number,))
    app.store.dispatch(update_experiment, pins=(app.results.spec,))
    app.store.dispatch(apply_spec, app.results.spec.drop_input("a"))


def get_excluded_rows(app):
    state = app.state
    specs = [state.experiment.spec, *state.experiment.pins]
    return {row for spec in specs for row in spec.without_rows}


@pytest.fixture
def two_sheet_app(expanded_app):
    workbook = io.BytesIO()
    with pd.ExcelWriter(workbook) as writer:
        generate_shops()[:80].to_excel(writer, sheet_name="First", index=False)
        generate_shops()[80:].to_excel(writer, sheet_name="Second", index=False)
    return expanded_app.upload_table("shops.xlsx", workbook.getvalue())


def test_another_sheet_clears_excluded_rows(two_sheet_app):
    exclude_row(two_sheet_app, 5)
    assert two_sheet_app.set_value("read sheet", "Second").has_row_count(70, 70)
    assert get_excluded_rows(two_sheet_app) == set()


def test_restored_target_does_not_restore_rows_of_another_sheet(two_sheet_app):
    exclude_row(two_sheet_app, 5)
    two_sheet_app.run_script().set_value("target", "b").set_value("read sheet", "Second")
    assert get_excluded_rows(two_sheet_app.set_value("target", "y")) == set()


def test_rereading_keeps_an_excluded_row_while_it_exists(expanded_app, shops_csv):
    app = expanded_app.upload_table("shops.csv", shops_csv)
    exclude_row(app, 5)
    assert get_excluded_rows(app.set_value("read skip_rows", "3")) == {5}
    assert get_excluded_rows(app.set_value("read skip_rows", "3, 5")) == set()


def test_new_synthetic_data_clears_excluded_rows_of_pins(app):
    app.select_source(DataSource.SYNTHETIC)
    exclude_row(app, 5)
    assert get_excluded_rows(app.set_value("mock seed", 1)) == set()


def test_project_without_data_excludes_rows_only_from_its_training_table(app, shops_csv):
    app.upload_table("shops.csv", shops_csv)
    exclude_row(app, 5)
    content = encode_project(Project(app.run_script().state.experiment, app.results.model, "shops.csv"))
    for frame, expected in [(generate_shops(), {5}), (generate_shops()[::-1], set())]:
        reopened = AppSession().upload_project(content).upload_table("shops.csv", frame.to_csv(index=False))
        if not expected:
            reopened.click_button("refit upload")
        assert reopened.state.has_rows and get_excluded_rows(reopened) == expected

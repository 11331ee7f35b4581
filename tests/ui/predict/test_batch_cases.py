"""Batch cases persist while they are valid, and the report never uses removed ones."""

import pandas as pd
import pytest
import streamlit as st

from linreg.ui.state.actions import update_batch
from linreg.ui.state.session import CaseSource, TypedRows
from linreg.ui.state.term_actions import set_inputs
from tests.references import generate_shops


def open_editor(app, typed_rows=None):
    app.store.amend(update_batch, source=CaseSource.TYPED, typed_rows=typed_rows)
    return app.open_page("predict").select_tab("predict tabs", 1)


@pytest.mark.parametrize("content", [None, "unrelated\n1\n"], ids=["removed", "invalid"])
def test_previous_case_file_is_not_reported(expanded_app, content):
    app = expanded_app.upload_cases("area,bedrooms\n1500,3\n")
    assert app.state.batch.predicted_cases
    if content is None:
        app.set_value(f"cases file {app.state.generation}", None)
    else:
        app.upload_cases(content)
    assert app.state.batch.predicted_cases is None


def test_empty_source_clears_the_predicted_cases(expanded_app):
    app = open_editor(expanded_app)
    assert app.state.batch.predicted_cases
    assert app.set_value("cases source", CaseSource.FILE).state.batch.predicted_cases is None


def test_deleting_every_typed_row_clears_the_predicted_cases(expanded_app, monkeypatch):
    app = open_editor(expanded_app)
    assert app.state.batch.predicted_cases
    monkeypatch.setattr(st, "data_editor", lambda frame, **_: frame[:0])  # AppTest cannot edit cells
    assert app.run_script().state.batch.predicted_cases is None


def test_typed_column_is_restored_with_its_input(expanded_app):
    expected = TypedRows(("area", "bedrooms"), (("1500", "2"), ("2500", "4")))
    app = open_editor(expanded_app, expected)
    app.store.dispatch(set_inputs, ["area"])
    assert app.run_script().state.batch.predicted_cases == TypedRows(("area",), (("1500",), ("2500",)))
    app.store.dispatch(set_inputs, ["area", "bedrooms"])
    assert app.run_script().state.batch.predicted_cases == expected
    app.store.dispatch(update_batch, typed_rows=TypedRows(("bedrooms",), (("2",),)), initial_rows=None)
    assert app.run_script().state.batch.predicted_cases == TypedRows(("area", "bedrooms"), ((None, "2"),))


def test_editor_strips_a_zero_fraction_from_numbers_only(expanded_app):
    frame = pd.DataFrame(
        {"port": ["USB 3.0", "USB 2.0"] * 75, "count": [1, 2, 2] * 50, "y": generate_shops()["y"].to_numpy()}
    )
    app = open_editor(expanded_app.upload_table("ports.csv", frame.to_csv(index=False)))
    ((port, count),) = app.state.batch.typed_rows.rows
    assert port in ("USB 3.0", "USB 2.0") and not count.endswith(".0")


def test_opening_the_editor_is_not_an_undo_step(app):
    assert not open_editor(app).run_script().store.undo_states

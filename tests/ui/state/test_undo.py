"""The undo history of the store."""

import pytest

from linreg.core import limits
from linreg.core.messages import Message
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.experiment.lessons import LESSONS
from linreg.ui.state import actions, loading
from linreg.ui.state.session import InverseState, Upload
from linreg.ui.state.store import MAX_UNDO_STEPS, SessionStore
from linreg.ui.state.term_actions import set_inputs


@pytest.fixture
def store():
    return SessionStore()


def test_undo_and_redo_traverse_every_kind_of_change(store, shops_csv):
    changes = [
        (actions.set_penalty, "ridge"),
        (loading.open_synthetic_data, store.cache, SyntheticDataConfig(77)),
        (loading.open_experiment, store.cache, LESSONS["scaling"].experiment),
        (loading.open_text_table, store.cache, "shops.csv", shops_csv),
        (set_inputs, ["a"]),
    ]
    expected = [(store.state.experiment, store.state.upload)]
    for change in changes:
        store.dispatch(*change)
        expected.append((store.state.experiment, store.state.upload))
    for move, states in [(store.undo, expected[-2::-1]), (store.redo, expected[1:])]:
        for state in [*states, states[-1]]:
            move()
            assert (store.state.experiment, store.state.upload) == state


def test_inverse_prediction_inputs_are_undo_steps(store):
    expected = InverseState(pasted_text="1\n2", file=Upload("targets.csv", b"price\n1\n"))
    store.dispatch(set_inputs, ["area"])
    store.dispatch(actions.update_view, inverse=expected)
    store.dispatch(actions.update_view, inverse=InverseState())
    store.undo()
    assert store.state.view.inverse == expected and store.state.experiment.spec.inputs == ("area",)


def test_display_choices_are_not_undo_steps(store):
    store.dispatch(set_inputs, ["area"])
    store.dispatch(actions.set_view_choice, "stars", True)
    store.dispatch(actions.set_table_choice, "goal", 2.5)
    store.undo()
    view = store.state.view
    assert not store.undo_states and view.get_choice("stars", False) and view.get_choice("goal", 0.0) == 2.5
    assert view.get_choice("goal", "text") == "text"
    store.dispatch(loading.open_example, store.cache, "rents")
    assert store.state.view.choices and not store.state.view.table_choices and not store.redo_states


def test_notice_lasts_until_the_next_change(app):
    app.store.dispatch(lambda state: actions.announce_change(set_inputs(state, ["area"]), Message("Done.")))
    app.store.dispatch(actions.set_view_choice, "stars", True)
    assert app.run_script().has_message("Done.")
    assert not app.click_button("undo notice").has_message("Done.")
    assert app.state.experiment.spec.inputs == ("area", "bedrooms")


def test_history_is_bounded_in_steps_and_in_file_bytes(store, shops_csv, monkeypatch):
    for iterations in range(1, MAX_UNDO_STEPS + 5):
        store.dispatch(actions.update_settings, iterations=iterations)
    assert len(store.undo_states) == MAX_UNDO_STEPS
    size = len(shops_csv) + 10
    monkeypatch.setattr(limits, "FILE_BYTES", limits.Limit(Message("File size"), size, size))
    for index in range(5):
        store.dispatch(loading.open_text_table, store.cache, str(index), shops_csv + "\n" * index)
    assert [state.upload.name for state in store.undo_states] == ["2", "3"]

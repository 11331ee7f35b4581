"""The snapshot that a browser tab keeps: its round trip, and its treatment as untrusted input."""

import base64
import json
import zlib
from dataclasses import replace

import pytest

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.storage.compression import compress_to_text
from linreg.ui.state import actions, loading
from linreg.ui.state.results import MissingDataError
from linreg.ui.state.session import InverseState, TypedRows, Upload
from linreg.ui.state.snapshot.encoding import SnapshotEncoder
from linreg.ui.state.store import SessionStore
from linreg.ui.state.tables import uploads
from tests.messages import raises_message
from tests.ui.driver import clear_transient_fields, restore_snapshot


@pytest.fixture
def store(shops_csv):
    store = SessionStore()
    store.dispatch(loading.open_text_table, store.cache, "shops.csv", shops_csv)
    return store


def edit_snapshot(snapshot, path, value):
    node = document = json.loads(zlib.decompress(base64.urlsafe_b64decode(snapshot.text + "==")))
    *parent_keys, last_key = path.split(".")
    for key in parent_keys:
        node = node[key]
    node[last_key] = value
    return replace(snapshot, text=compress_to_text(json.dumps(document).encode(), 1))


def test_choices_keep_their_types_and_undo_survives(store):
    store.dispatch(actions.set_view_choice, "values", (1, 1.0, True, None, ("a",)))
    store.dispatch(actions.update_view, inverse=InverseState("a", "4", 3, "1\n2", Upload("y.csv", b"y\n1\n")))
    restored = restore_snapshot(SnapshotEncoder().encode_store(store))
    assert clear_transient_fields(restored.state) == clear_transient_fields(store.state)
    assert repr(restored.state.view.choices) == repr(store.state.view.choices)
    restored.undo()
    restored.undo()
    assert restored.state.experiment.data == "houses"


@pytest.mark.parametrize(
    ("path", "value", "msgid"),
    [
        ("state.upload.path", "table.csv", "cannot open files by path"),
        ("state.experiment.settings.iterations", 150_000, "past the limit"),
        ("state.last_synthetic.data.rows", 10**6, "past the limit"),
        ("state.upload", None, "is damaged"),
        ("state.view.data_source", "network", "is damaged"),
        ("state.batch.typed_rows", {"columns": ["a"], "rows": [[]]}, "is damaged"),
        ("version", 3, "is damaged"),
    ],
)
def test_edited_snapshot_is_refused_in_shared_mode(store, path, value, msgid):
    snapshot = edit_snapshot(SnapshotEncoder().encode_store(store), path, value)
    with limits.use_shared_mode(), raises_message(msgid):
        restore_snapshot(snapshot)


@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n2,4\n3,7\n"])
def test_lost_or_changed_file_is_absent(store, content):
    snapshot = SnapshotEncoder().encode_store(store)
    restored = restore_snapshot(replace(snapshot, files=dict.fromkeys(snapshot.files, content)))
    assert restored.state.experiment == store.state.experiment
    with pytest.raises(MissingDataError, match="shops.csv"):
        restored.results.get_problem()


def test_invalid_undo_step_does_not_prevent_the_restoration(store):
    store.dispatch(actions.update_settings, iterations=150_000)
    store.dispatch(actions.update_settings, iterations=7)
    snapshot = SnapshotEncoder().encode_store(store)
    with limits.use_shared_mode():
        restored = restore_snapshot(snapshot)
    assert restored.state.experiment == store.state.experiment
    assert [state.experiment.settings.iterations for state in restored.undo_states] == [100, 100]


def test_pending_upload_is_restored(store):
    pending_upload = Upload("Pasted cells", b"x\ty\n1\ttypo", is_pasted=True)
    store.dispatch(lambda state: replace(state, pending_upload=pending_upload, is_refit_unconfirmed=True))
    state = restore_snapshot(SnapshotEncoder().encode_store(store)).state
    assert state.pending_upload == pending_upload and state.is_refit_unconfirmed


def test_lost_file_of_cases_is_named(store):
    store.dispatch(actions.update_batch, file=Upload("cases.csv", b"a\n1\n"))
    snapshot = SnapshotEncoder().encode_store(store)
    assert restore_snapshot(snapshot).notice is None
    restored = restore_snapshot(replace(snapshot, files=dict.fromkeys(snapshot.files, b"")))
    assert "Upload cases.csv again" in str(restored.notice)


def test_unsaved_state_is_reported(app, monkeypatch):
    monkeypatch.setattr(limits, "SAVED_VALUES", replace(limits.SAVED_VALUES, shared=10))
    app.store.dispatch(actions.update_settings, iterations=7)
    assert app.run_script().has_error("a reload would lose them")


def test_restored_tab_index_replaces_that_of_the_mounted_tabs(app):
    app.open_page("predict").store.reset(actions.set_view_choice(app.state, "predict tabs", 1))
    assert "cases source" in app.run_script().test.session_state
    assert app.state.view.choices["predict tabs"] == 1


def test_path_is_reopened_and_keeps_its_choices_if_the_file_is_gone(store, shops_csv, tmp_path):
    path, restored = tmp_path / "large.csv", SessionStore()
    path.write_text(shops_csv)
    store.dispatch(uploads.stage_upload, Upload(path.name, path))
    store.dispatch(uploads.open_pending_upload, store.cache)
    snapshot = SnapshotEncoder().encode_store(store)
    assert restore_snapshot(snapshot).results.model.training.rows_used == 150
    path.unlink()
    with pytest.raises(LinregError):
        restore_snapshot(snapshot, restored)
    assert restored.state.experiment == store.state.experiment and not restored.state.has_rows


def test_undo_steps_are_omitted_if_they_would_exceed_the_limit_on_values(store):
    for text in "abc":
        store.dispatch(actions.update_batch, typed_rows=TypedRows(("a",) * 100, ((text,) * 100,) * 2000))
    with limits.use_shared_mode():
        restored = restore_snapshot(SnapshotEncoder().encode_store(store))
    assert restored.state.batch == store.state.batch and not restored.undo_states

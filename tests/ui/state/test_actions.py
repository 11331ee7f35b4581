"""The actions and the result cache, without Streamlit."""

import gc
import subprocess
import sys
import weakref
from dataclasses import replace

import pytest

from linreg.core import limits
from linreg.core.errors import LinregError
from linreg.core.paths import APP_DIRECTORY
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.parsing.options import ReadOptions
from linreg.storage.project import Project, encode_project
from linreg.ui.state import actions, loading
from linreg.ui.state.batch_cases import load_cases, to_frame, to_typed_rows
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.case_values import get_case_values, set_case_text
from linreg.ui.state.results import MissingDataError
from linreg.ui.state.session import (
    PASTED_FILE_NAME,
    BatchState,
    BlankTargetRows,
    CaseSource,
    SessionState,
    TypedRows,
    Upload,
)
from linreg.ui.state.snapshot.encoding import SnapshotEncoder
from linreg.ui.state.store import SessionStore
from linreg.ui.state.tables import uploads
from linreg.ui.state.tables.synthetic_actions import set_coefficient, set_input_count
from linreg.ui.state.term_actions import set_inputs, set_target
from tests.messages import raises_message
from tests.ui.driver import clear_transient_fields, restore_snapshot


@pytest.fixture
def store():
    return SessionStore()


def open_upload(store, upload):
    store.dispatch(uploads.stage_upload, upload)
    store.dispatch(uploads.open_pending_upload, store.cache)


def test_state_package_does_not_import_streamlit():
    directory = APP_DIRECTORY / "linreg/ui/state"
    names = [
        ".".join(path.relative_to(directory).with_suffix("").parts) for path in directory.rglob("[a-z]*.py")
    ]
    assert names
    imports = "".join(f"import linreg.ui.state.{name}; " for name in names)
    code = f"{imports}import sys; assert 'streamlit' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=APP_DIRECTORY, check=True)


def test_action_is_a_function_of_the_state():
    state = SessionState()
    first, second = (set_target(state, ResultCache(), "area") for _ in range(2))
    assert first == second and first.experiment.spec.target == "area"
    assert state == SessionState()


def test_rejected_action_leaves_the_state_unchanged(store):
    with limits.use_shared_mode(), raises_message("past the limit"):
        store.dispatch(actions.update_settings, iterations=150_000)
    assert store.state == SessionState()


def test_failed_upload_stays_pending_and_can_be_retried(store):
    upload = Upload("short.csv", b"x,y\n1,2\n2,5\n")
    with pytest.raises(LinregError):
        open_upload(store, upload)
    assert store.state == SessionState(pending_upload=upload)
    store.dispatch(uploads.open_pending_upload, store.cache, with_inputs=False)
    assert (store.state.upload, store.state.pending_upload) == (upload, None)
    assert store.state.experiment.spec.terms == ()


def test_synthetic_actions_edit_the_coefficients(store):
    assert set_input_count(store.state, store.cache, 4) is store.state
    store.dispatch(loading.open_synthetic_data, store.cache, SyntheticDataConfig())
    store.dispatch(set_input_count, store.cache, 4)
    store.dispatch(set_coefficient, store.cache, 1, 7.0)
    assert store.state.experiment.data.coefficients == (3.2, 7.0, 0.3, 2.0, -1.0)
    assert list(store.results.model.inputs) == ["x1", "x2", "x3", "x4"]


def test_typed_text_belongs_to_one_table(store):
    store.dispatch(set_case_text, store.cache, "area", " 1650,5 ")
    assert get_case_values(store.results) == {"area": 1650.5, "bedrooms": 3.0}
    assert store.state.view.typed_texts == {"area": (1650.5, "1650,5")}
    store.dispatch(loading.open_example, store.cache, "rents")
    assert not store.state.view.typed_texts


def test_typed_rows_round_trip_and_drop_empty_rows(store):
    typed_rows = TypedRows(("a", "b"), (("1", None), (None, None), ("", "$2")))
    assert to_typed_rows(to_frame(typed_rows)) == typed_rows
    assert load_cases(store.results, typed_rows)["a"].tolist() == ["1", ""]


def test_saved_model_is_a_plain_value_and_has_no_table(store, shops_csv):
    open_upload(store, Upload(PASTED_FILE_NAME, shops_csv.encode(), is_pasted=True))
    model = store.results.model
    content = encode_project(Project(store.state.experiment, model, PASTED_FILE_NAME))
    store.dispatch(loading.open_project, store.cache, content)
    restored = restore_snapshot(SnapshotEncoder().encode_store(store))
    assert clear_transient_fields(restored.state) == clear_transient_fields(store.state)
    assert restored.state.upload.is_pasted
    assert restored.results.model.coefficients().equals(model.coefficients())
    with pytest.raises(MissingDataError):
        restored.results.get_problem()


def test_only_the_current_and_the_suspended_tables_stay_in_memory(store, shops_csv):
    references = []

    def track_results():
        references.append((weakref.ref(store.results.dataset), weakref.ref(store.results.fit_context)))
        gc.collect()
        return [any(reference() is not None for reference in pair) for pair in references]

    assert track_results() == [True]
    open_upload(store, Upload("shops.csv", shops_csv.encode()))
    assert track_results() == [False, True]
    store.dispatch(loading.reread_upload, store.cache, ReadOptions(skip_rows=(3,)))
    assert track_results() == [False, False, True]
    store.dispatch(loading.open_example, store.cache, "rents")
    assert track_results() == [False, False, True, True]
    store.dispatch(loading.restore_state)
    assert track_results() == [False, False, True, False, True]


def test_results_of_a_file_with_the_same_name_are_not_reused(store, tmp_path):
    path = tmp_path / "line.csv"
    for slope in (2, 5):
        path.write_text("x,y\n" + "".join(f"{x},{slope * x}\n" for x in (1, 3, 4, 8, 6)))
        upload = Upload(path.name, path, revision=store.state.generation)
        open_upload(store, upload)
        assert store.results.model.coefficients()["estimate"]["x"] == pytest.approx(slope)
    open_upload(store, replace(upload, content=b"x,y\n1,7\n3,21\n4,28\n8,56\n6,42\n"))
    assert store.results.model.coefficients()["estimate"]["x"] == pytest.approx(7)


def test_cache_evicts_the_oldest_result_of_a_kind():
    cache, computed_keys = ResultCache(), []
    for key in (1, 2, 1, 3, 2, 1):
        cache.get_or_compute("houses", "kind", key, lambda key=key: computed_keys.append(key), max_entries=2)
    assert computed_keys == [1, 2, 3, 1]


def test_blank_target_rows_are_cleared_by_another_target(store):
    store.dispatch(actions.update_batch, predicted_cases=BlankTargetRows("price"))
    assert set_target(store.state, store.cache, "price").batch == store.state.batch
    assert set_target(store.state, store.cache, "area").batch.predicted_cases is None


def test_batch_inputs_persist_when_the_table_is_reloaded(store, shops_csv):
    expected = BatchState(CaseSource.TYPED, Upload("new.csv", b"a\n1\n"), None, TypedRows(("a",), (("1",),)))
    open_upload(store, Upload("shops.csv", shops_csv.encode()))
    state = replace(store.state, batch=expected)
    for options in (ReadOptions(skip_rows=(3,)), ReadOptions(header=0, skip_rows=(1,))):
        assert loading.reread_upload(state, store.cache, options).batch == expected
    state = loading.open_synthetic_data(state, store.cache, SyntheticDataConfig())
    assert state.batch == BatchState()
    assert set_coefficient(replace(state, batch=expected), store.cache, 1, 7.0).batch == expected


def test_corrected_file_inherits_column_overrides_except_contradicted_formats(store):
    rows = "".join(f"{index % 3},{index * 7 % 11}.5,{index * index % 17}\n" for index in range(40))
    open_upload(store, Upload("zones.csv", f"zone,x,y\n{rows}".encode()))
    options = ReadOptions(skip_rows=(3,), columns={"zone": {"kind": "text"}, "x": {"decimal": "."}})
    store.dispatch(loading.reread_upload, store.cache, options)
    store.dispatch(set_inputs, ["zone"])
    expected_spec = store.state.experiment.spec
    corrected = f"zone,x,y\n{rows}1,2.5,3\n".replace(",", ";").replace(".", ",")
    open_upload(store, Upload("fixed.csv", corrected.encode()))
    assert store.state.upload.options == ReadOptions(columns={"zone": "text"})
    assert store.state.experiment.spec == expected_spec
    open_upload(store, Upload("other.csv", f"zone,width,y\n{rows}".encode()))
    assert store.state.upload.options == ReadOptions()


def test_model_without_a_file_name_uses_its_training_name(store, shops_csv):
    open_upload(store, Upload("shops.csv", shops_csv.encode()))
    content = encode_project(Project(store.state.experiment, store.results.model))
    store.dispatch(loading.open_project, store.cache, content)
    store.dispatch(loading.open_example, store.cache, "rents")
    assert store.state.suspended_state.upload.name == "shops.csv"

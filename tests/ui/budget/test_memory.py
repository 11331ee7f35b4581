"""Eviction, and the admission of files. Usage is simulated: 100 MB for each loaded table."""

import weakref

import pytest
import streamlit as st
from streamlit.proto.Common_pb2 import FileURLs
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFile, UploadedFileRec

from linreg.core.errors import LinregError, ServerBusyError
from linreg.core.limits import MB
from linreg.datasets.synthetic import SyntheticDataConfig
from linreg.ui.budget.memory import BUDGET_VARIABLE, MemoryBudget, read_budget_bytes
from linreg.ui.budget.scheduler import Scheduler
from linreg.ui.budget.server import Session
from linreg.ui.budget.visitor import Visitor
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.results import get_fit_context
from linreg.ui.state.session import SessionState, Upload
from linreg.ui.state.store import SessionStore

LARGE_TABLE = SyntheticDataConfig(row_count=100_000, coefficients=(1.0, 2.0, 3.0))


class Owner:
    """Stands for a restoration."""


@pytest.fixture
def datasets():
    """The tables that are in memory, by visitor."""
    return weakref.WeakValueDictionary()


@pytest.fixture
def memory(datasets):
    return MemoryBudget(1000 * MB, lambda: 100 * MB * len(datasets))


@pytest.fixture
def add_visitor(memory, datasets):
    scheduler = Scheduler(memory)

    def add(name, data_key=None, **fields):
        visitor = memory.holders[name] = Visitor(scheduler, SessionStore(), **fields)
        if data_key:
            datasets[name] = visitor.store.cache.get_dataset(data_key)
        return visitor

    return add


def test_eviction_takes_the_disconnected_then_the_longest_idle_and_stops(memory, datasets, add_visitor):
    add_visitor("recent", LARGE_TABLE, last_run_time=2)
    add_visitor("idle", LARGE_TABLE, last_run_time=1)
    add_visitor("disconnected", LARGE_TABLE, last_run_time=3, disconnection_time=4)
    assert memory.make_room(550 * MB) and len(datasets) == 3
    assert memory.make_room(650 * MB) and set(datasets) == {"recent", "idle"}
    assert memory.make_room(750 * MB) and set(datasets) == {"recent"}


def test_small_and_busy_caches_are_evicted_only_as_a_last_resort(memory, datasets, add_visitor):
    add_visitor("small", "houses")
    add_visitor("busy", LARGE_TABLE).ticket.has_slot = True
    assert not memory.make_room(850 * MB) and len(datasets) == 2
    assert memory.make_room(850 * MB, evicts_all=True) and not datasets


def test_an_evicted_result_is_recomputed_but_a_search_is_kept(add_visitor):
    visitor = add_visitor("visitor")
    results = visitor.store.results
    results.get_spec_result("search", lambda: "found")
    model = results.model
    assert visitor.evict_results() and not visitor.evict_results()
    assert results.model is not model and results.model.coefficients().equals(model.coefficients())
    assert results.get_spec_result("search", pytest.fail) == "found"


def test_the_estimate_for_a_job_falls_when_a_wide_model_is_evicted():
    cache, data_key = ResultCache(), SyntheticDataConfig(row_count=50, coefficients=(1.0,) * 20)
    dataset = cache.get_dataset(data_key)
    table_bytes = cache.working_bytes
    get_fit_context(cache, dataset, dataset.resolve_spec(dataset.build_default_spec()))
    assert cache.working_bytes > table_bytes
    cache.retain_specs([])
    assert cache.working_bytes == table_bytes


def test_files_count_once_whether_streamlit_the_state_or_the_history_holds_them(add_visitor):
    current, undone, redone, unread = (bytes(size) for size in (1000, 200, 30, 4))
    visitor = add_visitor("visitor", list_uploads=lambda: [current, unread])
    states = [SessionState(upload=Upload("a.csv", content)) for content in (current, undone, redone)]
    visitor.store.reset(states[0], states[:2])
    visitor.store.redo_states.append(states[2])
    assert visitor.count_file_bytes() == 1234


def test_an_upload_is_removed_even_if_its_callback_hid_its_uploader(add_visitor, monkeypatch):
    manager = MemoryUploadedFileManager("/upload")
    opened, arriving = (UploadedFileRec(name, name, "", name.encode()) for name in ("opened", "arriving"))
    session = Session("session", add_visitor("visitor"), manager, {opened.file_id, arriving.file_id})
    for file in (opened, arriving):
        manager.add_file(session.id, file)
    monkeypatch.setattr(st, "session_state", {"project file": UploadedFile(opened, FileURLs())})
    session.remove_unused_uploads()
    assert sorted(session.list_uploads()) == [arriving.data, opened.data]
    st.session_state.clear()  # Streamlit drops the value of a widget that the run did not render
    session.remove_unused_uploads()
    assert session.list_uploads() == [arriving.data]


def test_files_have_a_quota_for_each_visitor_and_for_all(add_visitor):
    first, second, third = (add_visitor(name) for name in "abc")
    first_owner, second_owner = Owner(), Owner()
    first.reserve_file(150 * MB, first_owner)
    with pytest.raises(ServerBusyError):
        first.reserve_file(2 * MB, None)
    second.reserve_file(150 * MB, second_owner)
    with pytest.raises(ServerBusyError):
        third.reserve_file(2 * MB, None)
    third.reserve_file(MB, None)
    first.disconnection_time = 1
    third.reserve_file(150 * MB, None)
    with pytest.raises(ServerBusyError):
        second.reserve_file(2 * MB, None)
    del second_owner
    second.reserve_file(150 * MB, None)


@pytest.mark.parametrize("byte_count", [1000, 20 * MB])
def test_no_file_is_admitted_to_a_full_server(memory, add_visitor, byte_count):
    memory.measure_usage = lambda: 1001 * MB
    with pytest.raises(ServerBusyError):
        add_visitor("visitor").reserve_file(byte_count, None)


def test_the_budget_is_read_from_the_environment(monkeypatch):
    monkeypatch.delenv(BUDGET_VARIABLE, raising=False)
    assert read_budget_bytes() == 2**30
    monkeypatch.setenv(BUDGET_VARIABLE, "690")
    assert read_budget_bytes() == 690 * MB
    for text in ("", "1 GB", "-690", "1"):
        monkeypatch.setenv(BUDGET_VARIABLE, text)
        with pytest.raises(LinregError, match=BUDGET_VARIABLE):
            read_budget_bytes()

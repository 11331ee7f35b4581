"""The queue and its refusals on the pages: in page runs, callbacks and downloads."""

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from streamlit.proto.WidgetStates_pb2 import WidgetStates
from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx

from linreg.core import limits
from linreg.core.capacity import HEAVY_BYTES, reserve_capacity, run_job
from linreg.core.errors import LinregError
from linreg.core.limits import MB
from linreg.core.messages import Message
from linreg.ui import shell
from linreg.ui.budget import runs, server, visitor
from linreg.ui.budget.memory import MEMORY_FULL_MESSAGE
from linreg.ui.budget.scheduler import QUEUE_FULL_MESSAGE, Ticket
from linreg.ui.budget.visitor import LEFT_QUEUE_MESSAGE
from linreg.ui.navigation import PageId
from linreg.ui.widgets import buttons
from tests.ui.driver import AppSession, unescape_markdown


class BusyServer:
    """Other visitors hold every slot from `occupy_slots` until the page shows a position in the queue.

    If there are `interruptions`, the next one is called instead, and the slots stay occupied.
    """

    def __init__(self, monkeypatch):
        self.monkeypatch, self.positions, self.interruptions = monkeypatch, [], []
        self.scheduler = server.get_server().scheduler
        self.tickets = [Ticket() for _ in range(limits.HEAVY_JOB_COUNT)]
        monkeypatch.setattr(runs, "render_label", self._record_position)

    def occupy_slots(self, *, is_queue_full=False, is_every_job_heavy=False):
        assert all(self.scheduler.try_acquire(ticket, 0, needs_slot=True) for ticket in self.tickets)
        if is_queue_full:
            self.monkeypatch.setattr(limits, "MAX_QUEUE_LENGTH", 0)
        if is_every_job_heavy:
            self.monkeypatch.setattr(visitor, "MAX_LIGHT_SECONDS", -1)

    def release_slots(self):
        for ticket in self.tickets:
            self.scheduler.release(ticket)

    def _record_position(self, message):
        self.positions.append(message.params["position"])
        if self.interruptions:
            self.interruptions.pop(0)()
        else:
            self.release_slots()


@pytest.fixture
def busy_server(monkeypatch):
    monkeypatch.setattr(server, "_server", None)
    monkeypatch.setattr(visitor, "MAX_LIGHT_SECONDS", float("inf"))  # no test depends on the machine's speed
    return BusyServer(monkeypatch)


@pytest.fixture
def app(busy_server):
    return AppSession()


def list_warnings(app):
    return [unescape_markdown(warning.value) for warning in app.test.warning]


def run_heavy_job():
    run_job(lambda: reserve_capacity(HEAVY_BYTES))


def request_click(key):
    """Make the current run end at its next yield point, as a click on the button `key` does."""
    context, states = get_script_run_ctx(), WidgetStates()
    states.widgets.add(id=context.session_state._state.get_widget_id_from_key(key), trigger_value=True)
    context.script_requests.request_rerun(
        RerunData(widget_states=states, page_script_hash=context.page_script_hash)
    )


@pytest.fixture
def add_buttons(monkeypatch):
    """Return a function that adds a button to every page for each keyword, whose value is its callback."""
    render_toolbar = shell.render_toolbar

    def add_to_toolbar(**callbacks):
        def render_buttons(*args):
            render_toolbar(*args)
            for key, callback in callbacks.items():
                buttons.render_button(key, key, callback)

        monkeypatch.setattr(shell, "render_toolbar", render_buttons)

    return add_to_toolbar


@pytest.fixture
def calls(app, busy_server, add_buttons):
    """The keys of the buttons "heavy" and "light", in the order in which their callbacks complete."""
    keys = []
    add_buttons(heavy=lambda: (run_heavy_job(), keys.append("heavy")), light=lambda: keys.append("light"))
    app.run_script()
    busy_server.occupy_slots()
    return keys


def test_a_click_during_the_wait_is_applied_after_the_waiting_callback(app, busy_server, calls):
    busy_server.interruptions = [lambda: request_click("light")]
    app.click_button("heavy")
    assert (calls, busy_server.positions) == (["heavy", "light"], [1, 1])
    app.run_script()
    assert calls == ["heavy", "light"]


def test_a_click_during_the_wait_can_change_the_language(app, busy_server, calls):
    language_key = next(key for key in app.button_keys if key.startswith("language "))
    busy_server.interruptions = [lambda: request_click(language_key)]
    app.click_button("heavy")
    assert (calls, f"language {app.language.tag}") == (["heavy"], language_key)


def test_leaving_the_queue_refuses_only_the_heavy_callback(app, busy_server, calls):
    busy_server.interruptions = [lambda: request_click("light"), lambda: request_click("leave queue")]
    app.click_button("heavy")
    assert (calls, list_warnings(app)) == (["light"], [str(LEFT_QUEUE_MESSAGE)])


def test_a_page_change_during_the_wait_reports_the_abandoned_callback(app, busy_server, calls):
    busy_server.interruptions = [lambda: st.switch_page(PageId.LEARN.script_path)]
    app.click_button("heavy")
    assert (calls, list_warnings(app)) == ([], [str(LEFT_QUEUE_MESSAGE)])


def test_the_error_of_a_callback_survives_the_wait_of_its_page(app, busy_server, add_buttons):
    def raise_error():
        raise LinregError(Message("Choose fewer inputs."))

    add_buttons(invalid=raise_error)
    app.run_script().store.cache.evict_results()
    busy_server.occupy_slots(is_every_job_heavy=True)
    app.click_button("invalid")
    assert (app.errors, busy_server.positions) == (["Choose fewer inputs."], [1])
    assert app.test.session_state["error state"].current  # AppTest keeps the elements of an aborted run
    assert not app.run_script().errors


def test_a_refused_table_is_requested_and_reported_once(app, busy_server):
    app.store.cache.evict_results()
    busy_server.occupy_slots(is_queue_full=True, is_every_job_heavy=True)
    assert list_warnings(app.open_page(PageId.MODEL)) == [str(QUEUE_FULL_MESSAGE)]


def test_a_callback_waits_in_the_page_run_and_makes_one_undo_step(app, busy_server, shops_csv):
    app.select_source("upload")
    busy_server.occupy_slots(is_every_job_heavy=True)
    app.upload_file("table file", "shops.csv", shops_csv)
    assert busy_server.positions == [1]
    assert (app.state.upload.name, app.results.dataset.data.row_count) == ("shops.csv", 150)
    assert len(app.store.undo_states) == 1
    busy_server.occupy_slots()  # the run has released its slot


def test_a_refused_upload_keeps_the_table_and_can_be_tried_again(app, busy_server, shops_csv):
    experiment = app.select_source("upload").state.experiment
    busy_server.occupy_slots(is_queue_full=True, is_every_job_heavy=True)
    app.upload_file("table file", "shops.csv", shops_csv)
    assert str(QUEUE_FULL_MESSAGE) in list_warnings(app)
    assert (app.state.upload, app.state.experiment) == (None, experiment)
    busy_server.release_slots()
    assert app.click_button("retry upload").state.upload.name == "shops.csv"


def test_a_refused_search_is_not_repeated_until_it_is_tried_again(app, busy_server):
    busy_server.occupy_slots(is_queue_full=True)
    app.open_page(PageId.MODEL).click_button("start search")
    assert str(QUEUE_FULL_MESSAGE) in list_warnings(app)
    busy_server.release_slots()
    assert "The search found" in app.click_button("retry search").text


def test_a_search_reserves_memory_for_the_cells_of_its_sample(app, busy_server):
    frame = pd.DataFrame(np.random.default_rng(0).integers(1000, size=(4000, 101))).add_prefix("x")
    app.upload_table("wide.csv", frame.to_csv(index=False)).open_page(PageId.MODEL)
    memory = busy_server.scheduler.memory
    memory.measure_usage = lambda: int(0.85 * memory.total_bytes) - 210 * MB
    assert str(MEMORY_FULL_MESSAGE) not in list_warnings(app.run_script())
    assert str(MEMORY_FULL_MESSAGE) in list_warnings(app.click_button("start search"))


def test_a_report_waits_but_a_small_download_does_not(app, busy_server, monkeypatch):
    files = {}
    monkeypatch.setattr(buttons, "deliver_file", files.__setitem__)
    busy_server.occupy_slots()
    app.open_page(PageId.REPORT).click_button("download workbook")
    assert (list(files), busy_server.positions) == (["model.xlsx"], [])
    app.click_button("download report")
    assert (len(files), busy_server.positions) == (2, [1])
    assert "<svg" in list(files.values())[1]


def test_a_page_refused_for_memory_recovers(app, busy_server):
    state, memory = app.state, busy_server.scheduler.memory
    memory.measure_usage = lambda: memory.total_bytes
    assert str(MEMORY_FULL_MESSAGE) in list_warnings(app.open_page(PageId.MODEL))
    memory.measure_usage = lambda: 100 * MB
    app.click_button(next(key for key in app.button_keys if key.startswith("retry job")))
    assert str(MEMORY_FULL_MESSAGE) not in list_warnings(app)
    assert "start search" in app.button_keys and app.state == state


def test_local_mode_has_no_queue(busy_server, monkeypatch):
    monkeypatch.setenv("LINREG_LOCAL", "1")
    busy_server.occupy_slots(is_queue_full=True, is_every_job_heavy=True)
    assert "The search found" in AppSession().open_page(PageId.MODEL).click_button("start search").text

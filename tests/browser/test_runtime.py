"""The hooks into Streamlit's private methods, which only a real server has."""

from tests.browser.driver import BrowserSession, run_server

SCRIPT = """
import inspect

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from linreg.ui.runtime.setup import configure_runtime

configure_runtime()
st.container(key="toolbar").button("Rerun")
session = runtime.get_instance().get_app_session(get_script_run_ctx().session_id)
st.text(f"Handler: {session._on_scriptrunner_event.__qualname__}")
generators = [getattr(frame.frame.f_locals.get("self"), "func", None) for frame in inspect.stack()]
st.text(f"Wrappers: {[generator.__qualname__ for generator in generators if generator]}")
"""


def test_a_rerun_is_queued_and_its_messages_are_batched(browser, tmp_path):
    script = tmp_path / "runtime_app.py"
    script.write_text(SCRIPT)
    with run_server(script) as (address, _):
        session = BrowserSession(browser, address).open_url("/").click_text("Rerun")
        session.page.get_by_text("EventBatcher.add_event").wait_for()
        assert "RunQueue.enter_run" in session.text

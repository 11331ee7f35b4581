"""Fragment reruns, which AppTest does not perform."""

import re

from tests.browser.driver import PROJECT_DIRECTORY, BrowserSession, run_server

SCRIPT = """
import streamlit as st

from linreg.core import limits
from linreg.ui.widgets.fragments import fragment


@fragment
def render_allocation():
    if st.button("Allocate"):
        limits.MOCK_ROWS.enforce(limits.MOCK_ROWS.shared + 1)


st.session_state["run count"] = st.session_state.get("run count", 0) + 1
st.container(key="toolbar").text(f"Page runs: {st.session_state['run count']}")
render_allocation()
"""


def test_fragment_rerun_has_the_limits_of_shared_mode(browser, tmp_path):
    script = tmp_path / "fragment_app.py"
    script.write_text(SCRIPT)
    with run_server(script) as (address, _):
        text = BrowserSession(browser, address).open_url("/").click_text("Allocate").text
    assert "Page runs: 1" in text and "100,001 is past the limit of 100,000" in text


def test_fragment_rerun_has_the_language_of_its_session(browser, tmp_path):
    script = tmp_path / "fragment_app.py"
    script.write_text(SCRIPT)
    with run_server(script) as (address, _):
        text = BrowserSession(browser, address, locale="zh-CN").open_url("/").click_text("Allocate").text
    assert "Page runs: 1" in text and "100,001" in text and re.search("[一-鿿]", text)


def test_every_fragment_uses_the_wrapper():
    paths = [*PROJECT_DIRECTORY.glob("linreg/**/*.py"), *PROJECT_DIRECTORY.glob("pages/*.py")]
    users = [path.name for path in paths if re.search(r"\bst\.(fragment|dialog)\b", path.read_text("utf-8"))]
    assert users == ["fragments.py"]

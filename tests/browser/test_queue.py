"""The queue and the refusals in a browser, where runs are interrupted and fragments rerun."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import BrowserSession, run_server
from tests.browser.playground_driver import PlaygroundDriver
from tests.references import generate_shops

# The app, and a URL parameter with which another tab sets the state of the server.
SCRIPT = """
import streamlit as st

from linreg.core import limits
from linreg.core.capacity import HEAVY_BYTES, reserve_capacity, run_job
from linreg.ui.budget import server, visitor
from linreg.ui.budget.runs import allow_queueing
from linreg.ui.budget.scheduler import Ticket
from linreg.ui.navigation import run_navigation
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.errors import enter_app_context
from linreg.ui.widgets.fragments import fragment


def count_job():
    run_job(lambda: reserve_capacity(HEAVY_BYTES))
    st.session_state["job count"] = st.session_state.get("job count", 0) + 1


@fragment
def render_jobs():
    render_button("In a callback", "callback", count_job)
    if st.toggle("In the body"):
        count_job()
    st.text(f"Jobs: {st.session_state.get('job count', 0)}")


command = st.query_params.get("command")
if command is None:
    run_navigation()
elif command == "fragment":
    st.session_state["navigated"] = True
    with enter_app_context(), allow_queueing("fragment"), st.container(key="toolbar"):
        render_jobs()
else:
    with limits.use_shared_mode():
        scheduler = server.get_server().scheduler
    tickets = vars(scheduler).setdefault("tickets", [Ticket() for _ in range(limits.HEAVY_JOB_COUNT)])
    visitor.MAX_LIGHT_SECONDS = -1 if command == "occupy for all" else float("inf")
    scheduler.memory.total_bytes = 1 if command == "exhaust" else 2**40
    for ticket in tickets:
        if command.startswith("occupy"):
            scheduler.wait_for_turn(ticket, 0, lambda position: None)
        else:
            scheduler.release(ticket)
    st.container(key="toolbar").text("Done")
"""
TIMEOUT_MS = 90_000


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory):
    script = tmp_path_factory.mktemp("queue") / "queue_app.py"
    script.write_text(SCRIPT)
    with run_server(script) as (address, _):
        yield address


@pytest.fixture
def send_command(browser, address):
    session = BrowserSession(browser, address)
    session.open_url("/?command=release")
    yield lambda command: session.open_url(f"/?command={command}")
    session.context.close()


def expect_text(session, text):
    expect(session.page.get_by_text(text).first).to_be_visible(timeout=TIMEOUT_MS)


def expect_position(session, position):
    expect_text(session, f"You are number {position} in the queue.")


def start_search(session, expected_position):
    session.page.get_by_role("button", name="Find a better model").click()
    expect_position(session, expected_position)


def test_a_position_is_freed_by_leaving_by_a_page_change_and_by_a_disconnection(
    session_factory, send_command
):
    first, second = session_factory("/model"), session_factory("/model")
    send_command("occupy")
    start_search(first, 1)
    start_search(second, 2)
    expect(first.page.locator(".st-key-toolbar")).to_have_css("position", "fixed")  # the theme still applies
    first.page.get_by_role("button", name="Leave the queue").click()
    expect_text(first, "You left the queue.")
    expect_position(second, 1)
    first.wait_until_idle().page.get_by_role("button", name="Try again").click()
    expect_position(first, 2)
    second.open_page("Data")
    expect_position(first, 1)
    second.page.get_by_test_id("stTopNavLink").filter(has_text="Model").click()
    expect_position(second, 2)
    first.page.close()
    expect_position(second, 1)
    send_command("release")
    expect_text(second, "The search found")
    assert "in the queue" not in second.wait_until_idle().text


def test_a_fragment_and_its_callback_wait(session_factory, send_command):
    session = session_factory("/?command=fragment")
    for job_count, label in enumerate(("In a callback", "In the body"), start=1):
        send_command("occupy")
        session.page.get_by_text(label).click()
        expect_position(session, 1)
        send_command("release")
        expect_text(session, f"Jobs: {job_count}")
        session.wait_until_idle()


def test_a_refused_upload_and_a_refused_restore_lose_nothing(session_factory, send_command, tmp_path):
    shops_path, other_path = tmp_path / "shops.csv", tmp_path / "other.csv"
    generate_shops().to_csv(shops_path, index=False)
    generate_shops().head(99).to_csv(other_path, index=False)
    session = session_factory().click_text("Upload").upload_file(shops_path)
    send_command("exhaust")
    assert "no room for a file of that size" in session.upload_file(other_path).text
    session.page.reload()
    expect_text(session, "This tab keeps its copy")
    send_command("occupy for all")
    session.page.get_by_role("button", name="Try again").click()
    expect_position(session, 1)
    send_command("release")
    expect_text(session, "Remove shops.csv")


def test_a_waiting_upload_survives_a_click_on_another_control(session_factory, send_command, tmp_path):
    generate_shops().to_csv(shops_path := tmp_path / "shops.csv", index=False)
    session = session_factory().click_text("Upload")
    send_command("occupy for all")
    session.page.locator("input[type=file]").first.set_input_files(shops_path)
    expect_position(session, 1)
    session.page.get_by_role("button", name="Start over").click()
    send_command("release")
    expect(session.page.get_by_text("Remove shops.csv").first).to_be_attached(timeout=TIMEOUT_MS)


def test_drawn_points_reach_the_data_page_after_a_wait(session_factory, send_command):
    playground = PlaygroundDriver(session_factory("/", reduced_motion="reduce"))
    playground.root.get_by_role("button", name="Draw your own points").click()
    for point in [(2, 3), (8, 7), (4, 9)]:
        playground.page.mouse.click(*playground.get_pixel("fit", point))
    playground.page.mouse.move(0, 0)
    session = playground.session.wait_until_idle()
    send_command("occupy for all")
    playground.root.get_by_role("button", name="Use these points as my table").click()
    expect_position(session, 1)
    send_command("release")
    expect_text(session, "3 of 3 rows")

"""A tab keeps its work over a reload, a disconnection and a restart, and no other tab can read it."""

from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from linreg.design.spec import ModelSpec
from linreg.design.terms import to_term
from linreg.design.transforms.identity import Identity
from linreg.experiment.experiment import Experiment, TrainingSettings
from linreg.parsing.options import ReadOptions
from linreg.storage.link import encode_link
from linreg.storage.project import Project, decode_project, encode_project
from tests.browser.driver import BrowserSession, run_server
from tests.references import generate_shops

SESSION_TIMEOUT_SECONDS = 1
CONTENT = generate_shops().to_csv(index=False).encode()
SPEC = ModelSpec(Identity("y"), (to_term("a"), to_term("b")))
EXPERIMENT = Experiment(None, SPEC, TrainingSettings(iterations=7), pins=(SPEC.drop_input("b"),))
PROJECT = Project(EXPERIMENT, None, "shops.csv", ReadOptions(skip_rows=(3,)), CONTENT)
EXPOSE_SOCKET = """window.WebSocket = class extends WebSocket {
    constructor(...args) { super(...args); window.socket = this; }
}"""
DROP_FILE_REQUESTS = """const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
    if (!new TextDecoder().decode(data).includes('"request"')) send.call(this, data);
}"""
READ_DATABASE = """async () => {
    const wait = request => new Promise(resolve => { request.onsuccess = () => resolve(request.result); });
    const database = await wait(indexedDB.open("linreg"));
    const entries = await wait(database.transaction("contents").objectStore("contents").getAll());
    return entries.map(entry => new TextDecoder().decode(entry.ciphertext));
}"""
BLOCK_STORAGE = """for (const name of ["sessionStorage", "indexedDB"]) Object.defineProperty(window, name, {
    get() { throw new DOMException("", "SecurityError"); }
})"""
ADVANCE_CLOCK = """const getTime = Date.now, offset = Number(sessionStorage.offset ?? 0);
Date.now = () => getTime() + offset;
sessionStorage.offset = 25 * 3600 * 1000;  // from the next load
"""
FILL_SESSION_STORAGE = """for (let size = 1 << 22, index = 0; size >= 1; index++) {
    try { sessionStorage.setItem(`filler ${index}`, "x".repeat(size)); } catch { size >>= 1; }
}"""
GET_SNAPSHOT = "(history.state?.['linreg.snapshot'] ?? sessionStorage.getItem('linreg.snapshot'))"


def upload_content(session, name, content):
    return session.upload_file({"name": name, "mimeType": "text/plain", "buffer": content})


def open_work(session, init_script=EXPOSE_SOCKET):
    session.context.add_init_script(init_script)
    upload_content(session.open_url().click_text("Upload"), "work.json", encode_project(PROJECT))
    previous_snapshot = session.open_page("Compare").page.evaluate(GET_SNAPSHOT)
    session.enter_text("a", "4.25")
    session.page.wait_for_function(f"previous => {GET_SNAPSHOT} !== previous", arg=previous_snapshot)
    return session


def get_session_id(session):
    return session.page.evaluate("document.documentElement.dataset.linregSession")


def wait_for_new_session(session, previous_id):
    expect(session.page.locator("html")).not_to_have_attribute(
        "data-linreg-session", previous_id, timeout=90_000
    )
    return get_session_id(session.wait_until_idle())


def reload_page(session):
    session.page.reload()
    return session.wait_until_idle()


def assert_work_is_restored(session, output_directory):
    assert urlsplit(session.page.url).path == "/compare" and "149 of 149 rows" in session.text
    expect(session.page.get_by_label("a", exact=True)).to_have_value("4.25")
    path = session.click_text("Copy link or save").download_file("Save project with data", output_directory)
    session.click_text("Copy link or save")
    project = decode_project(path.read_bytes())
    assert path.name == "shops.linreg.json" and project.experiment.case[0] == ("a", 4.25)
    assert replace(project, model=None, experiment=replace(project.experiment, case=())) == PROJECT


@pytest.mark.parametrize("is_local", [False, True])
def test_work_survives_a_reload_a_disconnection_and_a_restart(browser, tmp_path, is_local):
    environment = {
        "LINREG_LOCAL": str(int(is_local)),
        "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": str(SESSION_TIMEOUT_SECONDS),
    }
    with run_server(**environment) as (address, _):
        session = reload_page(open_work(BrowserSession(browser, address)))
        assert_work_is_restored(session, tmp_path)

        session_id = get_session_id(session)
        session.context.clear_cookies()  # as a proxy may do
        session.page.evaluate("socket.close()")
        session.context.set_offline(True)
        session.page.wait_for_timeout(3000 * SESSION_TIMEOUT_SECONDS)
        session.context.set_offline(False)
        session_id = wait_for_new_session(session, session_id)
        assert_work_is_restored(session, tmp_path)
    with run_server(port=urlsplit(address).port, **environment):
        wait_for_new_session(session, session_id)
        assert_work_is_restored(session, tmp_path)
        expect(session.click_text("Undo").page.get_by_label("a", exact=True)).not_to_have_value("4.25")
        assert not session.errors
        session.context.close()


def test_a_reload_before_the_tab_can_request_an_upload_keeps_it(browser, address):
    session = BrowserSession(browser, address)
    session.context.add_init_script(DROP_FILE_REQUESTS)
    session.open_url().click_text("Upload").page.wait_for_function(GET_SNAPSHOT)
    previous_snapshot = session.page.evaluate(GET_SNAPSHOT)
    upload_content(session, "shops.csv", CONTENT)
    session.page.wait_for_function(f"previous => {GET_SNAPSHOT} !== previous", arg=previous_snapshot)
    assert "150 of 150 rows used" in session.open_url("/model").text
    session.context.close()


def test_failed_restoration_keeps_the_stored_copy_and_can_be_retried(browser, address, tmp_path):
    session = open_work(BrowserSession(browser, address))
    page, snapshot = session.page, session.page.evaluate(GET_SNAPSHOT)
    page.evaluate("sessionStorage['linreg.snapshot'] = sessionStorage['linreg.snapshot'].slice(0, 99)")
    page.goto(f"{address}/compare?x={encode_link(Experiment(settings=TrainingSettings(iterations=9)))}")
    page.get_by_role("button", name="Try again").click(timeout=90_000)
    page.get_by_text("Start over", exact=True).wait_for()
    assert "could not be restored" in session.text and "price" not in session.text
    assert page.evaluate(GET_SNAPSHOT) == snapshot[:99] and len(page.evaluate(READ_DATABASE)) == 1

    page.evaluate("text => sessionStorage.setItem('linreg.snapshot', text)", snapshot)
    assert_work_is_restored(session.open_url("/compare"), tmp_path)

    page.evaluate("sessionStorage['linreg.snapshot'] = 'corrupt'")
    page.reload()
    page.get_by_role("button", name="Continue without it").click(timeout=90_000)
    assert "293,081.46" in session.wait_until_idle().text and page.evaluate(READ_DATABASE) == []
    session.context.close()


def test_full_storage_keeps_the_choices_and_start_over_erases_them(browser, address):
    session = BrowserSession(browser, address)
    devtools = session.context.new_cdp_session(session.page)
    devtools.send("Storage.overrideQuotaForOrigin", {"origin": address, "quotaSize": 1})
    reload_page(open_work(session, FILL_SESSION_STORAGE))
    assert "Open shops.csv again" in session.text and "price" not in session.text
    session.click_text("Start over").click_text("Erase and start over").page.goto("about:blank")
    # Not `history.go`: the navigation can destroy the context of `evaluate` before that returns.
    data_entry = devtools.send("Page.getNavigationHistory")["entries"][-3]  # it had a snapshot
    devtools.send("Page.navigateToHistoryEntry", {"entryId": data_entry["id"]})
    session.page.wait_for_url("**/data")
    assert "shops" not in session.wait_until_idle().text and not session.errors
    session.context.close()


def test_other_tabs_and_browsers_see_nothing_and_start_over_erases(browser, address, session_factory):
    session = open_work(BrowserSession(browser, address))
    first_tab, session.page = session.page, session.context.new_page()
    for other in (session.open_url("/compare"), session_factory("/compare")):
        assert "293,081.46" in other.text and "shops" not in other.text
    [stored_text] = session.page.evaluate(READ_DATABASE)
    assert len(stored_text) > len(CONTENT) / 2 and CONTENT[20:40].decode() not in stored_text

    # A tab that `window.open` creates copies sessionStorage, as a duplicated tab does.
    with first_tab.expect_popup() as popup:
        first_tab.evaluate("void window.open(location.href)")
    session.page = popup.value
    assert "shops.csv" in session.wait_until_idle().text
    session.click_text("Start over").click_text("Erase and start over")
    session.page = first_tab
    assert "149 of 149 rows" in reload_page(session).text

    session.click_text("Start over").click_text("Erase and start over")
    assert first_tab.evaluate(READ_DATABASE) == []
    assert not [key for key in first_tab.evaluate("Object.keys(sessionStorage)") if "linreg" in key]
    assert "293,081.46" in reload_page(session).text
    session.context.close()


@pytest.mark.parametrize("init_script", [BLOCK_STORAGE, ADVANCE_CLOCK], ids=["blocked", "expired"])
def test_absent_file_is_requested_by_name(browser, address, tmp_path, init_script):
    session = reload_page(open_work(BrowserSession(browser, address), init_script))
    assert "Open shops.csv again" in session.text and "price" not in session.text
    upload_content(session.open_page("Data"), "shops (1).csv", CONTENT)
    assert "149 of 149 rows" in session.open_page("Compare").text
    expect(session.page.get_by_label("a", exact=True)).to_have_value("4.25")
    session.context.close()


def test_small_file_is_kept_without_webcrypto_and_a_link_can_be_undone(browser, address, tmp_path):
    session = open_work(BrowserSession(browser, address), "delete Crypto.prototype.subtle")
    assert session.page.evaluate(READ_DATABASE) == []
    assert "293,081.46" in session.open_url(f"/compare?x={encode_link(Experiment())}").text
    assert_work_is_restored(reload_page(session).click_text("Undo"), tmp_path)
    session.context.close()

"""Fixtures for the tests that use a real browser and server."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import (
    CHROMIUM_FLAGS,
    TIMEOUT_MILLISECONDS,
    BrowserSession,
    find_chromium,
    run_server,
)

expect.set_options(timeout=TIMEOUT_MILLISECONDS)


@pytest.fixture(scope="module")
def browser():
    if not (path := find_chromium()):
        pytest.skip("no Chromium on PATH or in LINREG_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="module")
def address(browser):
    with run_server() as (address, _):
        yield address


@pytest.fixture
def session_factory(browser, address):
    """A function that opens a new session. Teardown asserts no page error and no external request."""
    sessions = []

    def open_session(path="/data", **options):
        sessions.append(BrowserSession(browser, address, **options))
        return sessions[-1].open_url(path)

    yield open_session
    for session in sessions:
        session.context.close()
    assert [error for session in sessions for error in session.errors] == []
    allowed_prefixes = (address, f"blob:{address}", "data:")
    assert [
        url for session in sessions for url in session.requests if not url.startswith(allowed_prefixes)
    ] == []

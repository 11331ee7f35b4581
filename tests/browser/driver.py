"""A Streamlit server on the loopback interface, and a Playwright driver for it."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from streamlit.proto.BackMsg_pb2 import BackMsg

PROJECT_DIRECTORY = Path(__file__).parent.parent.parent
TIMEOUT_MILLISECONDS = 90_000  # for a loaded machine
MAX_SELECT_ATTEMPTS = 3
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]
# Streamlit's page reports "notRunning" from a rerun request until the server replies, however late that is.
TRACK_RERUNS_SCRIPT = """rerunTag => {
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) {
        if (data[0] === rerunTag) {
            window.isRerunPending = true;
            for (const type of ["message", "close"]) {
                this.addEventListener(type, () => { window.isRerunPending = false; }, {once: true});
            }
        }
        send.call(this, data);
    };
}"""
RERUN_TAG = BackMsg(rerun_script={}).SerializeToString()[0]
# It counts polls, not time: a blocked main thread delays them along with the page's own debounce timers.
IS_IDLE_SCRIPT = """() => {
    const toolbar = document.querySelector('[data-test-script-state=notRunning] .st-key-toolbar');
    const isBusy = window.isRerunPending
        || !toolbar?.checkVisibility({visibilityProperty: true})
        || Number(document.documentElement.dataset.linregStorageTasks)
        || document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
        || document.querySelector('[data-testid=stFileChipIconSpinner]')
        || document.querySelector('[data-testid=stVegaLiteChart]:not(:has(.marks))')
        || document.getAnimations().some(({effect, playState}) =>
            playState === 'running' && effect?.target?.matches('details'));
    window.idlePollCount = isBusy ? 0 : (window.idlePollCount ?? 0) + 1;
    if (window.idlePollCount <= 16) return false;
    window.idlePollCount = 0;
    return true;
}"""


def find_chromium():
    """Return the path of a Chromium executable, or None."""
    names = ["chromium", "chromium-browser", "google-chrome"]
    return os.environ.get("LINREG_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def find_free_port():
    """Return an unused loopback port."""
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def run_server(script=PROJECT_DIRECTORY / "app.py", log=subprocess.DEVNULL, port=None, **environment):
    """Run `script` with extra `environment` and output to `log`, and yield the address and the process.

    The server is in shared mode unless `environment` sets LINREG_LOCAL. `port` defaults to a free one.
    """
    port = port or find_free_port()
    options = {"port": port, "address": "127.0.0.1", "allowedHosts": "127.0.0.1", "headless": "true"}
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        str(script),
        *(f"--server.{name}={value}" for name, value in options.items()),
    ]
    process = subprocess.Popen(
        command, cwd=PROJECT_DIRECTORY, env=os.environ | environment, stdout=log, stderr=log
    )
    address = f"http://127.0.0.1:{port}"
    try:
        wait_for_server(address, process)
        yield address, process
    finally:
        process.kill()
        process.wait()


def wait_for_server(address, process):
    """Poll the health endpoint at `address` until it responds. Fail if `process` exits first."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(3000):
        try:
            opener.open(f"{address}/_stcore/health", timeout=5).close()
            return
        except OSError:
            assert process.poll() is None, "the server stopped"
            time.sleep(0.02)
    raise TimeoutError("the server did not start")


class BrowserSession:
    """A context of `browser`, created with `options`, for the server at `address`.

    Each method that acts waits until the page is idle, and returns the session.
    """

    def __init__(self, browser, address, **options):
        self.address = address
        self.context = browser.new_context(**{"viewport": {"width": 1366, "height": 900}, **options})
        self.context.set_default_timeout(TIMEOUT_MILLISECONDS)
        self.context.add_init_script(f"({TRACK_RERUNS_SCRIPT})({RERUN_TAG})")
        self.page = self.context.new_page()
        self.requests, self.errors = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def wait_until_idle(self):
        """Wait until no run is pending or running, and no element is stale, loading or expanding."""
        self.page.wait_for_function(IS_IDLE_SCRIPT, polling=25)
        return self

    def open_url(self, path="/data"):
        """Load `path`, which is absolute or relative to the server."""
        self.page.goto(path if path.startswith("http") else self.address + path)
        return self.wait_until_idle()

    def open_page(self, name):
        """Click the navigation link of the page called `name`."""
        self.page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
        self.page.get_by_role("heading", name=name, exact=True).wait_for()
        return self.wait_until_idle()

    def click_text(self, label):
        """Click the first visible element whose text is `label`."""
        self.page.get_by_text(label, exact=True).locator("visible=true").first.click()
        return self.wait_until_idle()

    def toggle_expander(self, label):
        """Click the expander whose label contains `label`."""
        self.page.locator("summary").filter(has_text=label).click()
        return self.wait_until_idle()

    def upload_file(self, path, index=0):
        """Give the file at `path` to the uploader at `index`."""
        with self.page.expect_response(
            lambda response: "upload_file" in response.url and response.request.method == "PUT"
        ):
            self.page.locator("input[type=file]").nth(index).set_input_files(path)
        return self.wait_until_idle()

    def enter_text(self, label, value):
        """Type `value` into the field `label`, and press Enter."""
        field = self.page.get_by_label(label, exact=True).and_(self.page.locator("input"))
        field.fill(str(value))
        field.press("Enter")
        return self.wait_until_idle()

    def select_option(self, label, option):
        """Select `option` in the select box `label`."""
        select_box = self.page.get_by_role("combobox", name=label).first
        # Any scroll event closes the list, and Playwright's own scrolling can deliver one after the click.
        for remaining_attempts in reversed(range(MAX_SELECT_ATTEMPTS)):
            if select_box.get_attribute("aria-expanded") != "true":
                select_box.click()
            try:
                self.page.get_by_role("option", name=option, exact=True).click(timeout=10_000)
                break
            except PlaywrightTimeoutError:
                if not remaining_attempts:
                    raise
        self.page.keyboard.press("Escape")
        return self.wait_until_idle()

    def get_download_button(self, label):
        """Return the locator of the download button `label`."""
        return (
            self.page.locator("button:visible")
            .filter(has_text=re.compile(rf"^download\s*{re.escape(label)}"))
            .first
        )

    def download_file(self, label, output_directory):
        """Click the download button `label`, save the file in `output_directory`, and return its path."""
        with self.page.expect_download() as download_info:
            self.get_download_button(label).click()
        path = output_directory / download_info.value.suggested_filename
        download_info.value.save_as(path)
        return path

    @property
    def text(self):
        """The text of the main area."""
        return self.page.get_by_test_id("stMain").inner_text()

    def get_chart_marks(self, kind, chart_index=0):
        """Return the locator of the marks of `kind` that the chart at `chart_index` has drawn."""
        return (
            self.page.get_by_test_id("stVegaLiteChart")
            .nth(chart_index)
            .locator(f"g.role-mark.mark-{kind} path")
        )

"""The pages in a real browser, compared with a minimal Streamlit app: `python -m benchmarks.pages`."""

import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import sync_playwright

from benchmarks.reference_tables import REFERENCE_DIRECTORY
from benchmarks.timing import RATIO_HEADER, format_duration, format_times, print_table
from tests.browser.driver import (
    CHROMIUM_FLAGS,
    MAX_SELECT_ATTEMPTS,
    PROJECT_DIRECTORY,
    BrowserSession,
    find_chromium,
    run_server,
)

BENCHMARK_DIRECTORY = Path(__file__).parent
ROW_COUNTS = (47, 1_000_000)
INPUTS = ("a", "b", "c", "d")
LAUNCH_COUNT = 3  # at each size; a page opens for the first time only once in a launch
ROUND_COUNT = 2  # of every change, in each launch
SELECT_TIMEOUT_MS = 3000
LAUNCH_LABEL = "Launch to first chart"
CHANGES = ("Add a rate", "Change the scaling", "Remove an input", "Add an input", "Change a case")
WIDE_TABLE = REFERENCE_DIRECTORY / "AmesHousing.txt"
WIDE_TABLE_PAGES = ("Model", "Predict", "Report")
ENVIRONMENT = {
    "LINREG_LOCAL": "1",
    "STREAMLIT_SERVER_MAX_UPLOAD_SIZE": "1024",
    "PYTHONDONTWRITEBYTECODE": "",  # an installed linreg is compiled once, not at every launch
}


def write_table(directory, row_count):
    rng = np.random.default_rng(row_count)
    inputs = rng.normal([2000, 30, 5, 100], [600, 10, 2, 25], (row_count, len(INPUTS)))
    target = inputs @ [0.1, -2, 15, 0.8] + rng.normal(0, 30, row_count)
    path = directory / f"{row_count}.csv"
    pd.DataFrame(inputs, columns=INPUTS).assign(y=target).round(2).to_csv(path, index=False)
    return path


def wait_for_paint(page):
    """Wait until `page` is idle. Return the Unix times of the input event and of the last paint."""
    times = page.wait_for_function("paintTimer.getResult()", polling=50, timeout=120_000).json_value()
    if errors := page.locator(
        "[data-testid=stException], [data-testid=stAlertContentError]"
    ).all_inner_texts():
        raise RuntimeError(f"The page shows an error: {errors}")
    return (times["inputTime"] or 0) / 1000, times["paintTime"] / 1000


def measure_paint_time(page, action):
    """Return the seconds from `action` to the last change in the charts or in the text."""
    page.evaluate("paintTimer.reset()")
    action()
    input_time, paint_time = wait_for_paint(page)
    return paint_time - input_time


@contextmanager
def launch_app(browser, script):
    """Start a server for `script`. Yield a browser session, and the seconds from launch to first chart."""
    session = BrowserSession(browser, address=None)
    session.page.add_init_script(path=BENCHMARK_DIRECTORY / "paint_timer.js")
    start = time.time()
    with run_server(script, **ENVIRONMENT) as (address, _), session.context:
        session.page.goto(address)
        yield session, wait_for_paint(session.page)[1] - start


def open_page(page, name):
    return measure_paint_time(page, page.get_by_test_id("stTopNavLink").filter(has_text=name).click)


def select_option(page, label, option):
    """The list is opened first, so only the click that commits the choice is timed."""
    select_box = page.get_by_role("combobox", name=label)
    choice = page.get_by_role("option", name=option, exact=True)
    for _ in range(MAX_SELECT_ATTEMPTS):  # a late scroll event closes the list
        if select_box.get_attribute("aria-expanded") != "true":
            select_box.click()
        with suppress(PlaywrightTimeoutError):
            choice.hover(timeout=SELECT_TIMEOUT_MS)
            seconds = measure_paint_time(page, lambda: choice.click(timeout=SELECT_TIMEOUT_MS))
            page.keyboard.press("Escape")
            return seconds
    raise TimeoutError(f"The option {option!r} of {label!r} did not stay open")


def enter_value(page, field, value):
    field.fill(str(value))
    seconds = measure_paint_time(page, lambda: field.press("Enter"))
    page.keyboard.press("Escape")
    return seconds


def download_report(page):
    page.evaluate("paintTimer.reset()")
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("button", name="Report").locator("visible=true").click()
    download.value.path()
    return time.time() - page.evaluate("paintTimer.getInputTime()") / 1000


def upload_table(session, table):
    page = session.click_text("Upload").page
    return measure_paint_time(page, lambda: page.locator("input[type=file]").first.set_input_files(table))


def reload_page(page):
    """Return the seconds until the tab has restored its session, and has painted its charts."""
    start = time.time()
    page.reload()
    page.get_by_test_id("stVegaLiteChart").first.wait_for(timeout=120_000)
    return wait_for_paint(page)[1] - start


def measure_first_loads(session, table):
    yield "First opening of Data", open_page(session.page, "Data")
    yield "Upload a CSV file", upload_table(session, table)
    for name in ("Train", "Compare", "Learn", "Model", "Predict", "Report"):
        yield f"First opening of {name}", open_page(session.page, name)
    yield "Download the report", download_report(session.page)


def measure_changes(page, round_index):
    """Yield (label, seconds) for each change. Each round reorders the inputs, so no result is cached."""
    name = INPUTS[round_index]
    open_page(page, "Data")
    yield "Remove an input", measure_paint_time(page, page.get_by_role("button", name=f"Remove {name}").click)
    yield "Add an input", select_option(page, "From (the inputs)", name)
    open_page(page, "Train")
    yield (
        "Add a rate",
        enter_value(page, page.get_by_role("combobox", name="Learning rates"), f"0.0{round_index + 5}"),
    )
    yield "Change the scaling", select_option(page, "Scaling", ("Min-max", "Z-score")[round_index % 2])
    open_page(page, "Predict")
    yield "Change a case", enter_value(page, page.get_by_label("a", exact=True), 1000 + round_index)


def measure_launch(browser, table):
    """Yield (label, seconds, baseline seconds or None) for each operation of one launch."""
    with (
        launch_app(browser, BENCHMARK_DIRECTORY / "baseline_app.py") as (baseline, baseline_launch_seconds),
        launch_app(browser, PROJECT_DIRECTORY / "app.py") as (session, launch_seconds),
    ):
        yield LAUNCH_LABEL, launch_seconds, baseline_launch_seconds
        rates = (step / 100 for step in range(2, 100))

        def measure_baseline_change():
            return enter_value(baseline.page, baseline.page.get_by_test_id("stNumberInputField"), next(rates))

        measure_baseline_change()  # a slow first rerun would inflate the baseline
        for label, seconds in measure_first_loads(session, table):
            yield label, seconds, None
        for round_index in range(ROUND_COUNT):
            for label, seconds in measure_changes(session.page, round_index):
                yield label, seconds, measure_baseline_change()
        yield "Reload Predict", reload_page(session.page), None


def measure_wide_table(browser):
    """Yield (label, seconds) for each view of `WIDE_TABLE`, in one launch."""
    with launch_app(browser, PROJECT_DIRECTORY / "app.py") as (session, _):
        page = session.page
        open_page(page, "Data")
        yield "Upload", upload_table(session, WIDE_TABLE)
        for prefix in ("First", "Second"):
            for name in WIDE_TABLE_PAGES:
                yield f"{prefix} opening of {name}", open_page(page, name)
        open_page(page, "Predict")
        yield "Change a case", enter_value(page, page.get_by_test_id("stTextInput").first.locator("input"), 8)


def run_benchmarks():
    """Yield the rows of the result table, from median times."""
    samples, baseline = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        for row_count in ROW_COUNTS:
            table = write_table(Path(directory), row_count)
            for _ in range(LAUNCH_COUNT):
                for label, seconds, baseline_seconds in measure_launch(browser, table):
                    size = "" if label == LAUNCH_LABEL else f", {row_count:,} × {len(INPUTS)}"
                    samples[label, size].append(seconds)
                    baseline[size] += [baseline_seconds] if baseline_seconds else []
        for _ in range(LAUNCH_COUNT if WIDE_TABLE.exists() else 0):
            for label, seconds in measure_wide_table(browser):
                samples[label, ", Ames"].append(seconds)
    for (label, size), times in samples.items():
        seconds = median(times)
        if label in (LAUNCH_LABEL, *CHANGES) and size in baseline:
            baseline_seconds = median(baseline[size])
            ratio = f"{seconds / baseline_seconds:.2f}× the bare app's"
            yield label + size, f"{ratio} {format_times(seconds, baseline_seconds)}"
        else:
            yield label + size, format_duration(seconds)


if __name__ == "__main__":
    print_table(RATIO_HEADER, run_benchmarks())

"""Behaviour of controls that depends on the browser: timing of commits, remounting and the clipboard."""

import json
import re

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

import linreg as lr
from linreg.core import limits
from linreg.storage.project import decode_project
from tests.browser.driver import PROJECT_DIRECTORY
from tests.references import generate_shops

CLIPBOARD_PERMISSIONS = ["clipboard-read", "clipboard-write"]


def fill_without_commit(session, label, text):
    session.page.get_by_label(label, exact=True).and_(session.page.locator("input")).fill(text)


def fill_first_cell(session, text):
    grid, position = session.page.get_by_test_id("stDataFrame").first, {"x": 120, "y": 52}
    grid.click(position=position)
    session.wait_until_idle()
    grid.dblclick(position=position)
    session.page.locator("#portal textarea, .gdg-input").first.fill(text)


def copy_with_button(session, label):
    session.page.get_by_role("button", name=label, exact=True).click()
    component = session.page.get_by_role("button", name=label, exact=True).locator("+ span")
    expect(component).to_have_text("Copied.")
    return session.page.evaluate("readClipboard()")


def open_with_clipboard(session_factory, path):
    session = session_factory(path, permissions=CLIPBOARD_PERMISSIONS)
    session.page.evaluate(
        "() => { window.readClipboard = navigator.clipboard.readText.bind(navigator.clipboard) }"
    )
    return session


def test_download_straight_after_typing_has_the_typed_value(session_factory, tmp_path):
    session = session_factory().click_text("Mock data")
    for row_count in (7, 60_000, 12):
        fill_without_commit(session, "Rows", str(row_count))
        frame = pd.read_csv(session.download_file("Download this data", tmp_path))
        pd.testing.assert_frame_equal(frame, lr.mock(row_count).frame)
        session.wait_until_idle()


def test_project_saved_straight_after_typing_has_the_typed_case(session_factory, tmp_path):
    session = session_factory("/compare")
    fill_without_commit(session, "area", "1650,5")
    session.page.get_by_role("button", name="Copy link or save").click()
    project = decode_project(session.download_file("Save project with data", tmp_path).read_bytes())
    assert project.experiment.case == (("area", 1650.5), ("bedrooms", 3.0))


def test_predictions_downloaded_straight_after_a_cell_edit_have_the_edit(session_factory, tmp_path):
    session = session_factory("/predict").click_text("Many cases").click_text("Type or paste")
    fill_first_cell(session, "2000")
    assert pd.read_csv(session.download_file("CSV", tmp_path))["area"].tolist() == [2000]


def test_cell_edit_keeps_the_typed_column_of_a_removed_input(session_factory, tmp_path):
    def open_editor():
        return session.open_page("Predict").click_text("Many cases")

    session = session_factory()
    open_editor().click_text("Type or paste").open_page("Data")
    session.page.get_by_role("button", name="Remove area").click()
    session.wait_until_idle()
    open_editor()
    fill_first_cell(session, "5")
    session.page.keyboard.press("Enter")
    session.wait_until_idle()
    session.open_page("Data").select_option("From (the inputs)", "area")
    cases = pd.read_csv(open_editor().download_file("CSV", tmp_path))
    assert cases[["area", "bedrooms"]].to_numpy().tolist() == [[1650, 5]]


def test_consecutive_downloads_each_start_once(session_factory, tmp_path):
    session, file_names = session_factory("/report"), []
    session.page.on("download", lambda download: file_names.append(download.suggested_filename))
    assert openpyxl.load_workbook(session.download_file("Live workbook", tmp_path)).worksheets
    session.download_file("Save project with data", tmp_path)
    session.toggle_expander("Show the code")
    assert file_names == ["model.xlsx", "houses.linreg.json"]


def test_emptied_field_gives_no_prediction(session_factory):
    session = session_factory("/compare").enter_text("area", "")
    assert "No prediction: area is missing." in session.text and "Predicted price:" not in session.text


def test_control_on_two_pages_shows_the_stored_value(session_factory):
    session = (
        session_factory("/model")
        .toggle_expander("Coefficients, tests and measures of fit")
        .open_page("Compare")
    )
    selector = session.page.get_by_role("combobox", name="Confidence level")
    expect(selector).to_have_value("95% interval")
    session.select_option("Confidence level", "80% interval").open_page("Model").toggle_expander(
        "Coefficients, tests and measures of fit"
    )
    expect(selector).to_have_value("80% interval")


@pytest.mark.parametrize("has_clipboard_api", [True, False])
def test_copied_link_restores_the_experiment(session_factory, has_clipboard_api):
    session = (
        open_with_clipboard(session_factory, "/compare")
        .enter_text("area", 2000)
        .click_text("Copy link or save")
    )
    if not has_clipboard_api:
        session.page.evaluate("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
    assert "Predicted price: 341,805.20" in session_factory(copy_with_button(session, "Copy link")).text


@pytest.mark.parametrize(
    ("path", "expander", "labels"),
    [
        ("/model", None, ["Copy the equation"]),
        ("/report", "Show the code", ["Copy the code", "Copy the NumPy code"]),
    ],
)
def test_equation_and_scripts_can_be_copied(session_factory, path, expander, labels):
    session = open_with_clipboard(session_factory, path)
    if expander:
        session.toggle_expander(expander)
    blocks = session.page.get_by_test_id("stCode").locator("code")
    for index, label in enumerate(labels):
        assert copy_with_button(session, label).strip() == blocks.nth(index).text_content().strip()


def test_tables_have_no_unguarded_export(session_factory):
    session = session_factory().click_text("Rows")
    session.page.get_by_test_id("stDataFrame").hover()
    expect(session.page.get_by_role("button", name="Search")).to_have_count(1)
    expect(session.page.get_by_role("button", name="Download as CSV")).to_have_count(0)


def test_replacing_a_file_keeps_it_for_undo_and_its_cross_closes_it(session_factory):
    session = session_factory().click_text("Upload")
    for row_count in (20, 30):
        content = generate_shops(row_count)[["a", "y"]].to_csv(index=False).encode()
        session.upload_file({"name": f"{row_count}.csv", "mimeType": "text/csv", "buffer": content})
    assert "30.csv has replaced 20.csv" in session.text
    session.page.get_by_test_id("stFileChipDeleteBtn").get_by_role("button").click()
    assert "30.csv was removed" in session.wait_until_idle().text and "30 rows" not in session.text


def test_released_link_opens_on_data_and_the_phone_menu_closes(session_factory):
    link = next(
        iter(json.loads((PROJECT_DIRECTORY / "tests/storage/format_1/links.json").read_text()).values())
    )
    page = session_factory(f"/?x={link}", viewport={"width": 390, "height": 720}).page
    expect(page.get_by_role("heading", name="Data", exact=True)).to_be_visible()
    page.get_by_test_id("stExpandSidebarButton").click()
    page.get_by_test_id("stSidebarNavLink").filter(has_text="Learn").click()
    expect(page.get_by_role("heading", name="Learn", exact=True)).to_be_visible(timeout=60_000)
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")


def test_file_at_the_size_limit_uploads_and_start_over_frees_it(session_factory, tmp_path):
    def count_buffered_bytes():
        metrics = session.page.evaluate("fetch('/_stcore/metrics').then(response => response.text())")
        return sum(map(int, re.findall(r"UploadedFileManager.* (\d+)", metrics)))

    content = generate_shops(2550)[["a", "y"]].assign(note="x" * 10_000).to_csv(index=False).encode()
    assert 25_000_000 < len(content) <= limits.FILE_BYTES.shared
    session = session_factory().click_text("Upload")
    (tmp_path / "large.csv").write_bytes(content)  # Playwright decodes a buffer slowly, in the page
    session.upload_file(tmp_path / "large.csv")
    assert "Remove large.csv" in session.open_page("Learn").open_page("Data").text
    session.click_text("Start over").click_text("Erase and start over")
    assert count_buffered_bytes() < len(content)  # read once, because the server caches this metric


@pytest.mark.parametrize("width", [860, 1024, 1200])
def test_every_page_link_fits_beside_the_toolbar(width, session_factory):
    page = session_factory(viewport={"width": width, "height": 720}).page
    last_link = page.get_by_test_id("stTopNavLink").filter(has_text="Report")
    expect(last_link).to_be_in_viewport(ratio=0.99)
    link_box, toolbar_box = last_link.bounding_box(), page.locator(".st-key-toolbar").bounding_box()
    assert link_box["x"] + link_box["width"] <= toolbar_box["x"]

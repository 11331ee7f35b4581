"""End-to-end workflows in a real browser."""

import io
import re
import time

import openpyxl
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

import linreg as lr
from linreg.experiment.experiment import Experiment, TrainingSettings
from linreg.presentation.charts.style import assign_rate_colours
from linreg.storage.link import encode_link
from tests.browser.driver import BrowserSession, run_server
from tests.browser.playground_driver import PlaygroundDriver


@pytest.fixture(params=["original", "generated"])
def exercise_files(request, tmp_path):
    if request.param == "original":
        directory = request.getfixturevalue("reference") / "housing"
    else:
        directory, rows = tmp_path, lr.example("houses").frame.to_numpy()
        (directory / "ex3x.dat").write_text("".join(f"   {a:.7e}   {b:.7e}\n" for a, b, _ in rows))
        (directory / "ex3y.dat").write_text("".join(f"   {y:.7e}\n" for *_, y in rows))
    return directory / "ex3x.dat", directory / "ex3y.dat"


def get_solver_row(session, name):
    return session.page.get_by_role("row").filter(has_text=name).first


def get_table_texts(session):
    return session.page.get_by_test_id("stTable").all_inner_texts()


def test_direct_link_works_on_a_fresh_server(browser):
    with run_server() as (address, _):
        session = BrowserSession(browser, address).open_url("/compare")
        assert "Predicted price: 293,081.46" in session.text
        expect(session.page.get_by_test_id("stTopNavLink")).to_have_count(8)
        expect(session.page.get_by_test_id("stSidebar")).to_have_count(0)
        session.context.close()


def test_first_exercise_from_separate_input_and_target_files(session_factory, exercise_files):
    session = (
        session_factory()
        .click_text("Upload")
        .upload_file(exercise_files[0])
        .upload_file(exercise_files[1], index=1)
    )
    assert "y from x1 and x2. 47 of 47 rows used" in session.text
    session.open_page("Train")
    expect(session.get_chart_marks("line")).to_have_count(6)
    assert "1 ★ fastest" in session.text
    session.open_page("Compare").enter_text("x1", 1650).enter_text("x2", 3)
    for solver in ("Normal equations", "Gradient descent, α = 1"):
        expect(get_solver_row(session, solver)).to_contain_text("293,081.46")


def test_second_exercise_cost_falls_below_1e_minus_20_on_a_log_axis(session_factory):
    session = session_factory("/train").click_text("Exercise 2: a known formula")
    labels = (
        session.page.get_by_test_id("stVegaLiteChart").locator("g.role-axis-label text").all_text_contents()
    )
    assert min(float(label.replace(",", "").replace("−", "-")) or 1 for label in labels) < 1e-20
    expect(session.get_chart_marks("line")).to_have_count(1)


def test_lesson_link_and_edited_link_restore_the_same_sweep(session_factory):
    session = session_factory("/learn").click_text("Lessons")
    lesson_url = session.page.get_by_role("link", name="Link for a class").nth(2).get_attribute("href")
    session.page.get_by_role("button", name="Start the lesson").nth(2).click()
    session.page.get_by_role("heading", name="Train").wait_for()
    table_texts = get_table_texts(session.wait_until_idle())
    assert "Diverged" in table_texts[-1] and get_table_texts(session_factory(lesson_url)) == table_texts
    assert re.search(r"about \d{3},000,000 iterations", session.text)  # the lesson opens the scaling tab

    session.enter_text("Iterations", 250).enter_text("Learning rates α (pick, or type your own)", "2e-7")
    session.page.keyboard.press("Escape")
    changed = get_table_texts(session)
    link = session.click_text("Copy link or save").page.get_by_test_id("stCode").inner_text()
    assert "2e-7" in changed[-1] and get_table_texts(session_factory(link)) == changed


def test_step_slider_moves_all_three_panels_without_a_rerun(session_factory):
    path = PlaygroundDriver(session_factory("/train", reduced_motion="reduce"))
    path.root.scroll_into_view_if_needed()

    def seek_step(step):
        path.root.locator(".scrubber").fill(str(step))
        expect(path.root.locator(".step-counter")).to_have_text(f"Step {step}")
        return [
            canvas.evaluate("canvas => canvas.toDataURL()") for canvas in path.root.locator("canvas").all()
        ]

    path.session.context.set_offline(True)
    initial_images = seek_step(1)
    assert [old != new for old, new in zip(initial_images, seek_step(20), strict=True)] == [True] * 3


def test_messy_workbook_workflow_from_upload_to_reopened_project(session_factory, cases, tmp_path):
    session = session_factory().click_text("Upload").upload_file(cases / "messy.xlsx")
    assert "59 of 60 rows used" in session.text and "Total" in session.text
    assert "Sales from Region, Area [m2] and Ad spend" in session.text
    omission_note = "it is a transformed copy of Sales, so it would give the answer away"
    assert f"Commission is left out by default: {omission_note}" in session.text
    session.select_option("From (the inputs)", "Commission")
    assert "Do not rely on this yet: Commission" in session.open_page("Model").text
    text = session.click_text("Drop Commission").text.replace(omission_note, "")
    assert "give the answer away" not in text and "Do not rely" not in text
    verdict = session.page.locator("h3").first.inner_text()

    session.open_page("Predict").click_text("Many cases")
    assert "105,738.78" in session.text and "LATAM" in session.text and "far outside" in session.text
    for predictions in (
        pd.read_csv(session.download_file("CSV", tmp_path)),
        pd.read_excel(session.download_file("Excel", tmp_path), engine="openpyxl"),
    ):
        assert predictions["prediction"][0] == pytest.approx(105_738.78, abs=0.01)

    report = session.open_page("Report").download_file("Report", tmp_path).read_text(encoding="utf-8")
    assert "105,738.78" in report and "59 of 60 rows used" in report
    workbook = openpyxl.load_workbook(
        io.BytesIO(session.download_file("Live workbook", tmp_path).read_bytes())
    )
    assert any(cell.data_type == "f" for row in workbook.worksheets[0].iter_rows() for cell in row)

    project = session.download_file("Save project with data", tmp_path)
    reopened = session_factory().click_text("Open a project").upload_file(project)
    assert "Sales from Region, Area [m2] and Ad spend" in reopened.text
    assert verdict in reopened.open_page("Model").text

    next_month = tmp_path / "next.csv"
    next_month.write_text("Region,Area [m2],Ad spend,Sales\nEU,200,10000,107738.78\n")
    reopened.open_page("Predict").click_text("Many cases").click_text("A file").upload_file(next_month)
    assert "typically off by about 2,000" in reopened.text
    assert "messy" not in session_factory().text


def test_cost_curves_have_tooltips_and_follow_the_rates(session_factory):
    session = session_factory("/train").enter_text("Learning rates α (pick, or type your own)", "0.5")
    session.page.keyboard.press("Escape")
    expect(session.get_chart_marks("line")).to_have_count(7)
    colours = [line.get_attribute("stroke") for line in session.get_chart_marks("line").all()]
    assert len(set(colours)) == 7 and colours[5] == "#0072B2"  # α = 1 keeps its fixed colour
    box = session.page.locator("g.role-mark.mark-rule line").nth(49).bounding_box()
    session.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 40)
    expect(session.page.locator("#vg-tooltip-element")).to_contain_text("2.55658e+10")


def test_rate_has_one_colour_in_every_chart(session_factory):
    settings = TrainingSettings(alphas=(1e-8, 5e-8, 1e-7), scaling="none")  # not in alphabetical order
    session = session_factory(f"/train?x={encode_link(Experiment(settings=settings))}")
    legends = [
        [
            (entry.text_content(), entry.locator("g.role-legend-symbol path").get_attribute("stroke"))
            for entry in legend.locator("g.role-scope > g").all()
        ]
        for legend in session.page.locator("g.role-legend-entry").all()
    ]
    expected = assign_rate_colours(settings.alphas)
    assert legends[0] == list(zip(["1e-8", "5e-8", "1e-7"], expected["colours"], strict=True))
    path_runs = PlaygroundDriver(session).evaluate("controller.stage.scene.runs")
    path_runs.sort(key=lambda run: run["thetas"][1])  # the first step is proportional to the rate
    assert [run["colour"] for run in path_runs] == expected["colours"]


def test_link_survives_a_reload_until_the_experiment_changes(session_factory):
    session = session_factory(
        f"/train?x={encode_link(Experiment(settings=TrainingSettings(alphas=(0.25,))))}"
    )
    session.page.reload()
    assert "0.25" in session.wait_until_idle().page.get_by_test_id("stTable").inner_text()
    assert "x=" not in session.enter_text("Iterations", 250).page.url


def test_table_memory_is_released_after_the_session_expires(browser):
    # The allocator may retain 10 to 40 MB. Only local mode allows a table that is much larger than that.
    row_count = 2_000_000
    table_bytes = row_count * 21 * 8
    with run_server(STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="3", LINREG_LOCAL="1") as (address, process):
        get_memory_info = psutil.Process(process.pid).memory_info
        session = BrowserSession(browser, address).open_url().click_text("Mock data").enter_text("Inputs", 20)
        initial_rss = get_memory_info().rss
        session.enter_text("Rows", row_count)
        assert get_memory_info().rss > initial_rss + table_bytes
        session.context.close()
        for _ in range(300):
            if get_memory_info().rss < initial_rss + table_bytes / 3:
                break
            time.sleep(0.1)
        assert get_memory_info().rss < initial_rss + table_bytes / 3

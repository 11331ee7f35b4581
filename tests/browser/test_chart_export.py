"""Saving a chart as PNG or SVG, and a table of models as a Word file."""

from xml.etree import ElementTree

import docx
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.references import generate_shops


def save_first_chart(session, image_format, output_directory):
    marks = session.page.get_by_test_id("stVegaLiteChart").first.locator(".marks")
    marks.evaluate("element => element.scrollIntoView({block: 'center'})")
    marks.hover()
    # A click during the toolbar's transition makes Playwright scroll, which moves the pointer off the chart.
    button = session.page.get_by_role("button", name=f"Save as {image_format}").first
    expect(button.locator("xpath=ancestor::*[@data-testid='stElementToolbar']")).to_have_css("opacity", "1")
    session.wait_until_idle()
    with session.page.expect_download() as download_info:
        button.click()
    path = output_directory / download_info.value.suggested_filename
    download_info.value.save_as(path)
    return path


@pytest.mark.parametrize(("path", "axis_title"), [("/model", "Actual price"), ("/train", "Cost J")])
def test_a_chart_is_saved_in_both_formats(path, axis_title, session_factory, tmp_path):
    session = session_factory(path)
    svg_path, png_path = (save_first_chart(session, name, tmp_path) for name in ("SVG", "PNG"))
    assert (svg_path.suffix, png_path.suffix) == (".svg", ".png")
    svg = ElementTree.parse(svg_path).getroot()
    assert axis_title in "".join(svg.itertext())
    with Image.open(png_path) as image:
        assert image.width == pytest.approx(3 * float(svg.get("width")), abs=3)
        assert image.getchannel("A").getextrema() == (255, 255)
        assert image.convert("L").getextrema()[0] < 200


def test_a_chart_on_a_canvas_is_saved_with_its_points(session_factory, tmp_path):
    generate_shops(400).to_csv(tmp_path / "shops.csv", index=False)
    session = session_factory("/data").click_text("Upload").upload_file(tmp_path / "shops.csv")
    session.page.get_by_test_id("stVegaLiteChart").first.locator("canvas").wait_for()
    svg = ElementTree.parse(save_first_chart(session, "SVG", tmp_path)).getroot()
    assert sum(element.get("fill-opacity") == "0.6" for element in svg.iter()) == 400


def test_the_table_is_saved_for_word(session_factory, tmp_path):
    document = docx.Document(session_factory("/report").download_file("Word", tmp_path))
    assert ["area", "139.21"] in [[cell.text for cell in row.cells] for row in document.tables[0].rows]

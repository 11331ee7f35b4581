"""The profiler's pointer gestures, and the batch table on a phone."""

import pytest


def get_area(session):
    return float(session.page.get_by_label("area", exact=True).input_value())


def test_click_and_drag_in_a_plot_set_the_input(session_factory):
    session = session_factory("/predict")
    line = session.get_chart_marks("line").first.bounding_box()
    other_line = session.get_chart_marks("line", 1).first.get_attribute("d")
    mouse, y = session.page.mouse, line["y"] + line["height"] / 2

    def get_x(area):
        return line["x"] + line["width"] * (area - 852) / (4478 - 852)

    mouse.move(get_x(1650), y)
    mouse.down()
    mouse.move(get_x(3000), y, steps=5)
    mouse.up()
    assert get_area(session.wait_until_idle()) == 3000
    assert "Predicted price: 481,015.87" in session.text  # 293,081.4643 + 1350 · 139.210674
    assert session.get_chart_marks("line", 1).first.get_attribute("d") != other_line
    for _ in range(2):  # the second click repeats the last selection
        session.enter_text("area", 1650)
        mouse.click(get_x(2000), y)
        assert get_area(session.wait_until_idle()) == 2000


def test_batch_results_fit_on_a_phone(session_factory, tmp_path):
    rows = [
        f"{'很长的小区名称' * 4}{n},{40 + n},{n % 3},{'' if n > 17 else 2e6 + 9e4 * n + n * n % 7}"
        for n in range(21)
    ]
    (tmp_path / "rents.csv").write_text("\n".join(["小区名称,建筑面积平方米,卧室数量,总价", *rows]), "utf-8")
    session = session_factory().click_text("Upload").upload_file(tmp_path / "rents.csv")
    session.open_page("Predict").click_text("Many cases").page.set_viewport_size(
        {"width": 390, "height": 720}
    )
    table = session.wait_until_idle().page.locator(".result-table")
    results = table.locator("td:is(:nth-child(2), :nth-child(3)) > div, td.note > div")
    assert table.locator("td.note").count() == 3
    for cell in results.all():
        box = cell.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 390
        assert cell.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    heights = [heading.bounding_box()["height"] for heading in table.locator("th > div").all()]
    assert heights == pytest.approx([min(heights)] * 6, abs=5)

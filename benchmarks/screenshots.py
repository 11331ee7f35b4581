"""Take the manual's screenshots from the real app: `python -m benchmarks.screenshots`."""

from io import BytesIO

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser.driver import CHROMIUM_FLAGS, PROJECT_DIRECTORY, BrowserSession, find_chromium, run_server

IMAGE_DIRECTORY = PROJECT_DIRECTORY / "docs" / "images"
VIEWPORT = {"width": 1280, "height": 2000}  # tall enough that no page scrolls
MARGIN_PIXELS = 14


def save_screenshot(session, name, last_element, first_element=None):
    """Save the page as `name`, down to the locator `last_element`, from `first_element` or else the top."""
    session.page.mouse.move(0, 0)
    session.wait_until_idle()
    top = first_element.bounding_box()["y"] - MARGIN_PIXELS if first_element else 0
    box = last_element.bounding_box()
    height = box["y"] + box["height"] + MARGIN_PIXELS - top
    content = session.page.screenshot(clip={"x": 0, "y": top, "width": VIEWPORT["width"], "height": height})
    Image.open(BytesIO(content)).save(IMAGE_DIRECTORY / f"{name}.webp", lossless=True, quality=100, method=5)


def save_screenshots(session):
    """Save a screenshot of each page that the manual shows."""
    page = session.open_url("/train").page
    save_screenshot(session, "train", page.get_by_text("rates below"))
    page.locator(".step-counter:not(:empty)").wait_for()
    save_screenshot(session, "path", page.locator(".stage"), page.get_by_role("tablist"))
    session.open_page("Compare")
    save_screenshot(session, "compare", page.get_by_test_id("stTable").first)
    session.open_page("Predict")
    save_screenshot(session, "predict", page.get_by_text("The first row is the prediction"))
    session.open_page("Data").select_option("Example", "Braking distance (a curve)").open_page("Model")
    save_screenshot(session, "model", page.get_by_test_id("stVegaLiteChart").nth(1))
    session.open_page("Data").click_text("Upload").upload_file(PROJECT_DIRECTORY / "tests/cases/messy.xlsx")
    save_screenshot(session, "data", page.locator("summary").filter(has_text="Keep rows where"))


if __name__ == "__main__":
    with run_server(LINREG_LOCAL="1") as (address, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        save_screenshots(BrowserSession(browser, address, viewport=VIEWPORT, reduced_motion="reduce"))
        browser.close()

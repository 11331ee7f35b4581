"""The playground's CPU time per animation frame: `python -m benchmarks.playground.frames`.

A frame rate would measure the machine's load. At 60 frames a second, a frame has 16.7 ms. Without a GPU, the
main thread's time includes rasterising the canvases.
"""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from benchmarks.timing import print_table
from tests.browser.driver import CHROMIUM_FLAGS, BrowserSession, find_chromium, run_server
from tests.browser.playground_driver import FRAME_COUNTER_SCRIPT, PlaygroundDriver

FRAME_COUNT = 90


@contextmanager
def open_playground(**options):
    """Yield a driver for the playground of a new server, in a browser context with `options`."""
    with run_server() as (address, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        session = BrowserSession(browser, address, viewport={"width": 1280, "height": 720}, **options)
        yield PlaygroundDriver(session.open_url("/"))
        browser.close()


def measure_frames(playground, label, move_pointer=None):
    """Return a table row for `label`: the playback, or else the drag that `move_pointer` performs."""
    page = playground.session.wait_until_idle().page
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.evaluate("window.frameCount = 0")
    if move_pointer:
        move_pointer()
    else:
        playground.evaluate("controller.stage.player.startPlayback(0)")
        page.wait_for_function(f"window.frameCount >= {FRAME_COUNT}", polling=500)
    seconds = {item["name"]: item["value"] for item in devtools.send("Performance.getMetrics")["metrics"]}
    frame_count = page.evaluate("window.frameCount")
    devtools.detach()
    return label, *(
        f"{1000 * seconds[name] / frame_count:.1f} ms" for name in ("ScriptDuration", "TaskDuration")
    )


def run_benchmarks():
    """Yield a table row for each kind of animation."""
    with open_playground() as playground:
        mouse = playground.page.mouse
        playground.page.evaluate(FRAME_COUNTER_SCRIPT)

        def drag_from(x, y):
            mouse.move(x, y)
            mouse.down()
            mouse.move(x - 120, y + 120, steps=FRAME_COUNT)
            mouse.up()

        yield measure_frames(playground, "Batch descent")
        playground.select_option("All three")
        yield measure_frames(playground, "A race")
        house = playground.get_pixel("fit", (4478, 699_900))
        yield measure_frames(playground, "Dragging a point in a race", lambda: drag_from(*house))
        playground.select_option("3-D")
        yield measure_frames(playground, "A race in 3-D")
        yield measure_frames(playground, "Turning the 3-D surface", lambda: drag_from(750, 250))


if __name__ == "__main__":
    print_table(("Animation", "Script", "Whole main thread"), run_benchmarks())

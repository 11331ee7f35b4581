"""The playground in a real browser. Reduced motion keeps it still, except where a test needs it to move."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import linreg as lr
from tests.browser.playground_driver import FRAME_COUNTER_SCRIPT, PlaygroundDriver

DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 720}
SCALING_LABELS = {"minmax": "Min-max", "zscore": "Z-score", "none": "None"}
LARGEST_HOUSE = (4478, 699_900)


@pytest.fixture
def open_playground(session_factory):
    def open_path(path="/", **options):
        return PlaygroundDriver(
            session_factory(path, **{"viewport": DESKTOP, "reduced_motion": "reduce"} | options)
        )

    return open_path


def assert_iterates_match_sweep(playground, scaling, **options):
    rate, limit, (descent,) = playground.evaluate(
        "[controller.experiment.rate, controller.experiment.problem.limit, controller.experiment.descents]"
    )
    frame = pd.DataFrame(playground.points, columns=["x", "y"])
    iterations = len(descent["costs"]) - 1
    sweep = lr.sweep(frame, "y", ["x"], alphas=[rate], iterations=iterations, scaling=scaling, **options)
    (run,) = sweep.runs
    assert iterations >= 3
    np.testing.assert_allclose(descent["thetas"], run.thetas, rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(descent["costs"], run.costs, rtol=1e-9)
    assert limit == pytest.approx(sweep.problem.stability_limit, rel=1e-10)
    assert (descent["status"], descent["endStep"]) == (run.status, run.converged_at or iterations)
    return run.status


def test_iterates_match_the_sweep(open_playground):
    playground = open_playground()
    assert playground.points == lr.example("houses").frame[["area", "price"]].to_numpy().tolist()
    statuses = set()
    for scaling, label in SCALING_LABELS.items():
        playground.select_option(label)
        for rate_position in (0.4, 0.76, 0.88):
            playground.set_slider("rate", rate_position)
            statuses.add(assert_iterates_match_sweep(playground, scaling))
    assert statuses == {"converged", "unfinished", "diverged"}
    assert "past the limit of 4.328e−7" in playground.status
    playground.select_option("Min-max")
    playground.drag_point("fit", LARGEST_HOUSE, (3000, 100_000))
    playground.select_option("Momentum")
    playground.set_slider("beta", 0.7)
    assert assert_iterates_match_sweep(playground, "minmax", solver="momentum", beta=0.7) == "converged"


def test_challenges_check_themselves_and_the_line_can_be_dragged(open_playground):
    playground = open_playground()
    for title, solve in [
        (
            "Under ten steps",
            lambda: (playground.select_option("Z-score"), playground.set_slider("rate", 0.568)),
        ),
        ("Over the edge", lambda: playground.set_slider("rate", 0.808)),
        ("Win the race", lambda: playground.set_slider("beta", 0.6)),
    ]:
        playground.root.get_by_role("button", name=title).click()
        playground.root.get_by_role("button", name="best").click()
        assert "solved" not in playground.status
        solve()
        assert f"Challenge solved: {title}" in playground.status

    playground.root.get_by_role("button", name="Back to the start").click()
    playground.page.locator(".panels").scroll_into_view_if_needed()
    playground.drag_point("fit", (2500, 0), (2500, 100_000))  # the initial line
    assert playground.evaluate("controller.settings.start") == pytest.approx([100_000, 0], abs=5000)


def test_mini_batch_steps_match_a_plain_loop(open_playground):
    """With batches of one, each step must use one point, and each pass must use every point."""
    playground = open_playground()
    playground.root.get_by_role("button", name="Draw your own points").click()
    assert "A line needs two" in playground.status
    for point in [(2, 3), (8, 7), (4, 9)]:
        playground.page.mouse.click(*playground.get_pixel("fit", point))
    playground.select_option("Mini-batch")
    playground.set_slider("batch", 1)
    playground.set_slider("rate", 0.4)
    rate, (descent,) = playground.evaluate("[controller.experiment.rate, controller.experiment.descents]")
    (x_min, _), (x_max, _), _ = playground.points
    rows = [(np.array([1, (x - x_min) / (x_max - x_min)]), y) for x, y in playground.points]
    thetas, row_indices = np.array(descent["thetas"]), []
    for step, theta in enumerate(thetas[:9]):
        step_size = rate / (1 + descent["decay"] * step)
        candidates = [theta - step_size * (theta @ inputs - y) * inputs for inputs, y in rows]
        (row_index,) = np.flatnonzero([np.allclose(candidate, thetas[step + 1]) for candidate in candidates])
        row_indices.append(row_index)
    assert np.sort(np.reshape(row_indices, (3, 3))).tolist() == [[0, 1, 2]] * 3
    playground.set_slider("batch", 3)
    assert_iterates_match_sweep(playground, "minmax", solver="sgd", batch_size=3)


def test_drag_sends_nothing_until_its_release(open_playground):
    playground = open_playground()
    page = playground.page
    page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        window.sentCount = 0;
        WebSocket.prototype.send = function (data) { window.sentCount++; send.call(this, data); };
    }""")
    slope = playground.evaluate("controller.experiment.problem.statistics.slope")
    for panel, start, end in [("fit", LARGEST_HOUSE, (4000, 50_000)), ("surface", (0, 0), (400_000, 50_000))]:
        page.evaluate("window.sentCount = 0")
        request_count, settings = len(playground.session.requests), playground.evaluate("controller.settings")
        playground.drag_point(panel, start, end, is_released=False)
        page.wait_for_timeout(500)  # longer than the delay before a change is sent
        assert playground.evaluate("controller.settings") != settings
        assert playground.evaluate("controller.experiment.problem.statistics.slope") < 0.8 * slope
        assert (page.evaluate("window.sentCount"), len(playground.session.requests)) == (0, request_count)
        page.mouse.up()
        page.wait_for_function("window.sentCount > 0")
        playground.session.wait_until_idle()
    page.get_by_role("button", name="Undo").first.click()
    playground.wait_until("controller.settings.start.every(coefficient => coefficient === 0)")
    assert list(LARGEST_HOUSE) not in playground.points


def test_drawn_points_solve_a_challenge_and_reach_a_link_and_the_data_page(open_playground):
    playground = open_playground()
    page = playground.page
    playground.root.get_by_role("button", name="Flip the slope").click()
    playground.drag_point("fit", (8, 5.2), (8, 4.5))
    assert "solved" not in playground.status
    playground.drag_point("fit", playground.points[-1], (9.5, 0.5))
    assert "Challenge solved: Flip the slope" in playground.status
    page.mouse.dblclick(*playground.get_pixel("fit", (3, 4.9)))
    page.locator(".fit canvas").press("+")
    page.locator(".fit canvas").press("Shift+ArrowUp")
    playground.select_option("3-D")
    points, settings = playground.points, playground.evaluate("controller.settings")
    assert len(points) == 7 and [3, 4.9] not in points and points[-1][1] > 5.2

    page.mouse.move(0, 0)
    playground.session.wait_until_idle()
    page.get_by_test_id("stPopoverButton").first.click()
    link = page.get_by_test_id("stCode").inner_text().strip()
    shared = open_playground(link)
    assert shared.evaluate("controller.settings") == settings
    shared.root.get_by_role("button", name="Use these points as my table").click()
    shared.page.get_by_role("heading", name="Data", exact=True).wait_for()
    assert "7 of 7 rows" in shared.session.wait_until_idle().text


def test_phone_runs_above_the_fold_and_stops_when_unseen_or_finished(open_playground):
    playground = open_playground(viewport=PHONE, has_touch=True, is_mobile=True)
    page = playground.page
    for selector in ["h1", ".st-key-entries", ".fit canvas", ".surface canvas", ".cost canvas", ".play"]:
        box = page.locator(selector).bounding_box()
        assert box["y"] + box["height"] <= PHONE["height"] and box["x"] + box["width"] <= PHONE["width"]
    assert playground.evaluate("controller.stage.player.hasEnded")  # reduced motion shows the end at once
    page.touchscreen.tap(*playground.get_pixel("fit", (4000, 100_000)))
    assert len(playground.points) == 48
    devtools = page.context.new_cdp_session(page)
    for event_type, y in [("touchStart", 100_000), ("touchMove", 200_000), ("touchMove", 300_000)]:
        touch = dict(zip("xy", playground.get_pixel("fit", (4000, y)), strict=True))
        devtools.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": [touch]})
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert playground.points[-1] == pytest.approx([4000, 300_000], rel=0.05)

    page.evaluate(FRAME_COUNTER_SCRIPT)
    page.emulate_media(reduced_motion="no-preference")
    playground.select_option("All three")
    page.locator(".panels").scroll_into_view_if_needed()
    page.wait_for_function("window.frameCount > 3")
    page.get_by_role("button", name="Win the race").evaluate("card => card.scrollIntoView()")
    playground.wait_until_frames_stop()
    assert playground.evaluate("controller.stage.player.isPlaying")
    page.locator(".scrubber").fill("490")
    playground.root.get_by_role("button", name="Play").click()
    page.locator(".panels").scroll_into_view_if_needed()
    playground.wait_until("controller.stage.player.hasEnded")
    playground.wait_until_frames_stop()


def test_train_path_replays_the_servers_iterates(open_playground):
    path = open_playground("/train", viewport=PHONE)
    sweep = lr.sweep(lr.example("houses"), "price", iterations=100)
    runs = path.evaluate("controller.stage.scene.runs")
    assert sorted(run["thetas"] for run in runs) == sorted(run.thetas[:, 1:].tolist() for run in sweep.runs)
    slider, contours = (path.page.locator(name).bounding_box() for name in (".scrubber", ".surface canvas"))
    assert contours["y"] + contours["height"] - slider["y"] < PHONE["height"] - 100
    for name in ["Back to the start", "Take one step"]:
        path.root.get_by_role("button", name=name).click()
    path.page.locator(".cost .readout").filter(has_text="3,669,000,000").wait_for()  # J at point 1, α = 1
    with path.page.expect_download() as download:
        path.root.get_by_role("button", name="Save the panels").click()
    assert len(Image.open(BytesIO(download.value.path().read_bytes())).getcolors(10**6)) > 100

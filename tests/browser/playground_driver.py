"""Operates the playground with a real pointer, and reads the state of its controller."""

# Counts the playground's animation frames in `window.frameCount`.
FRAME_COUNTER_SCRIPT = """(() => {
    const requestFrame = window.requestAnimationFrame;
    window.frameCount = 0;
    window.requestAnimationFrame = callback => {
        window.frameCount += String(callback).includes("renderFrame");
        return requestFrame(callback);
    };
})()"""


class PlaygroundDriver:
    """The playground, or the Train page's path, in the BrowserSession `session`."""

    def __init__(self, session):
        self.session, self.page = session, session.page
        self.root = self.page.locator(".stage")
        self.page.locator(".step-counter:not(:empty)").wait_for()

    def evaluate(self, expression):
        """Return the value of the JavaScript `expression`, in which `controller` is the controller."""
        return self.root.evaluate(f"({{controller}}) => {expression}")

    def wait_until(self, expression):
        """Wait until `expression`, as for `evaluate`, is true."""
        self.page.wait_for_function(
            f"({{controller}}) => {expression}", arg=self.root.element_handle(), polling=50, timeout=90_000
        )

    def wait_until_frames_stop(self):
        """Wait for 30 frames in which FRAME_COUNTER_SCRIPT counts no request."""
        self.page.wait_for_function(
            """() => {
                window.unusedFrameCount = window.frameCount ? 0 : (window.unusedFrameCount ?? 0) + 1;
                window.frameCount = 0;
                if (window.unusedFrameCount < 30) return false;
                window.unusedFrameCount = 0;
                return true;
            }"""
        )

    def get_pixel(self, panel, point):
        """Return the page coordinates of `point`, in the units of `panel`, which is "fit" or "surface"."""
        box = self.page.locator(f".{panel} canvas").bounding_box()
        x, y = self.evaluate(f"controller.stage.plots.{panel}.toPixel({list(point)})")
        return box["x"] + x, box["y"] + y

    def drag_point(self, panel, start, end, is_released=True):
        """Drag the mouse from `start` to `end`, which are as for `get_pixel`."""
        start_pixel, end_pixel = self.get_pixel(panel, start), self.get_pixel(panel, end)
        self.page.mouse.move(*start_pixel)
        self.page.mouse.down()
        self.page.mouse.move(*end_pixel, steps=4)
        if is_released:
            self.page.mouse.up()

    def select_option(self, label):
        """Select the scaling, method or view `label`."""
        self.root.get_by_role("radio", name=label, exact=True).check()

    def set_slider(self, name, value):
        """Move the slider `name`, which is "rate", "beta" or "batch", to `value`."""
        self.root.locator(f"#{name}").fill(str(value))

    @property
    def points(self):
        """The current points."""
        return self.evaluate("controller.points")

    @property
    def status(self):
        """The text of the status line."""
        return self.root.get_by_role("status").filter(has=self.page.locator(".verdict")).inner_text()

"""Record a README's animation from the real playground: `python -m benchmarks.playground.animation [zh]`."""

import sys
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.playground.frames import open_playground
from benchmarks.screenshots import IMAGE_DIRECTORY
from linreg.core.languages import find_language, use_language
from linreg.core.messages import Message

FRAME_MILLISECONDS = 100
MARGIN_PIXELS = 14
# Gives the playground one frame for each screenshot, however long the screenshots take.
MANUAL_CLOCK_SCRIPT = f"""(() => {{
    const requestFrame = window.requestAnimationFrame;
    let callbacks = [], time = performance.now();
    window.requestAnimationFrame = callback =>
        String(callback).includes("renderFrame") ? callbacks.push(callback) : requestFrame(callback);
    window.advanceFrame = () => {{
        time += {FRAME_MILLISECONDS};
        for (const callback of callbacks.splice(0)) callback(time);
    }};
}})()"""


class Recorder:
    """Collects screenshots of `playground`, with the pointer drawn on them."""

    def __init__(self, playground):
        self.page, self.frames, self.pointer = playground.page, [], None
        self.page.evaluate(MANUAL_CLOCK_SCRIPT)
        top, bottom = (
            self.page.locator(name).bounding_box() for name in (".st-key-introduction", ".controls")
        )
        self.clip = {
            "x": bottom["x"] - MARGIN_PIXELS,
            "y": top["y"] - 4,
            "width": bottom["width"] + 2 * MARGIN_PIXELS,
            "height": bottom["y"] + bottom["height"] - top["y"] + 10,
        }

    def record_frames(self, count):
        """Record `count` frames."""
        for _ in range(count):
            self.page.evaluate("advanceFrame()")
            frame = Image.open(BytesIO(self.page.screenshot(clip=self.clip))).convert("RGB")
            if self.pointer is not None:
                centre = tuple(self.pointer - (self.clip["x"], self.clip["y"]))
                ImageDraw.Draw(frame, "RGBA").circle(centre, 13, (0, 0, 0, 45), (0, 0, 0, 150), 2)
            self.frames.append(frame)

    def record_drag(self, start, end, count):
        """Record a drag from the pixel `start` to `end` in `count` frames."""
        self.page.mouse.move(*start)
        self.page.mouse.down()
        for self.pointer in np.linspace(start, end, count):
            self.page.mouse.move(*self.pointer)
            self.record_frames(1)
        self.page.mouse.up()
        self.pointer = None

    def record_click(self, label):
        """Record a click on the option whose English label is `label`."""
        box = self.page.get_by_role("radio", name=str(Message(label)), exact=True).bounding_box()
        centre = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.record_drag(centre, centre, 2)


def record_animation(language):
    """Return the frames of a descent, an edit, a change of scaling and a race in 3-D, in `language`."""
    with use_language(language), open_playground(locale=language.tag) as playground:
        recorder = Recorder(playground)
        playground.evaluate("controller.stage.player.startPlayback(0)")
        recorder.record_frames(44)
        recorder.record_drag(*(playground.get_pixel("fit", (4478, y)) for y in (699_900, 130_000)), 10)
        recorder.record_frames(5)
        recorder.record_click("Z-score")
        recorder.record_frames(20)
        recorder.record_click("All three")
        recorder.record_click("3-D")
        recorder.record_drag((760, 420), (715, 425), 12)
        recorder.record_frames(20)
    return recorder.frames


def save_animation(frames, path):
    """Write `frames` to `path`. Regular key frames clear the traces that lossy frames leave."""
    options = {"duration": FRAME_MILLISECONDS, "quality": 72, "method": 4, "kmin": 7, "kmax": 8}
    frames[0].save(path, save_all=True, append_images=frames[1:], **options)
    print(f"{path}: {len(frames)} frames, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    language = find_language(sys.argv[1] if sys.argv[1:] else None)
    name = "playground.webp" if language.tag == "en" else f"playground.{language.tag}.webp"
    save_animation(record_animation(language), IMAGE_DIRECTORY / name)

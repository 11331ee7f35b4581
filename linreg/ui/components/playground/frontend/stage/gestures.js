/** @file Drags, taps and arrow keys on a canvas, for a mouse, a finger or a keyboard. */

import { computeDistance } from "./numbers.js";

/** @import {Pair} from "./types.js" */
/** @typedef {{onMove: (pixel: Pair) => void, onRelease?: (pixel: Pair, hasMoved: boolean) => void}} Drag */
/**
 * @typedef {object} Gestures
 * @property {(pixel: Pair, reach: number, isTouch: boolean) => Drag | null} findDrag
 *   Return the drag of whatever is within `reach` pixels of `pixel`, or null. It has no side effect.
 * @property {(pixel: Pair) => void} onTap Called for a click or tap where there is nothing to drag.
 * @property {(offset: Pair) => void} onArrowKey Called with a displacement in pixels.
 */

const MIN_DRAG_PIXELS = 3;
/** @type {Record<string, Pair>} */
const ARROW_DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Report the input on `canvas` to `gestures`.
 * @param {HTMLCanvasElement} canvas
 * @param {Gestures} gestures
 */
export function bindGestures(canvas, gestures) {
  /** @type {{pointerId: number, origin: Pair, pixel: Pair, drag: Drag | null, hasMoved: boolean} | null} */
  let press = null;
  /** @type {(event: PointerEvent) => Pair} */
  const getPixel = ({ clientX, clientY }) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  /** @type {(event: PointerEvent) => Drag | null} */
  const findDrag = (event) => {
    const isTouch = event.pointerType === "touch";
    return gestures.findDrag(getPixel(event), isTouch ? 18 : 10, isTouch);
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    const pixel = getPixel(event);
    press = { pointerId: event.pointerId, origin: pixel, pixel, drag: findDrag(event), hasMoved: false };
    canvas.setPointerCapture(event.pointerId);
    if (press.drag) canvas.style.cursor = "grabbing";
  });
  // A swipe that starts on nothing draggable scrolls the page.
  canvas.addEventListener("touchstart", (event) => press?.drag && event.preventDefault(), { passive: false });
  canvas.addEventListener("pointermove", (event) => {
    if (!press) canvas.style.cursor = findDrag(event) ? "grab" : "";
    if (press?.pointerId !== event.pointerId) return;
    press.pixel = getPixel(event);
    press.hasMoved ||= computeDistance(press.pixel, press.origin) >= MIN_DRAG_PIXELS;
    if (press.hasMoved) press.drag?.onMove(press.pixel);
  });
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (press?.pointerId !== event.pointerId) return;
    const { drag, pixel, hasMoved } = press;
    press = null;
    canvas.style.cursor = "";
    if (drag) drag.onRelease?.(pixel, hasMoved);
    else if (!hasMoved && event.type === "pointerup") gestures.onTap(pixel);
  };
  canvas.addEventListener("keydown", (event) => {
    const direction = ARROW_DIRECTIONS[event.key];
    if (!direction || event.altKey || event.metaKey) return;
    event.preventDefault();
    const distance = event.shiftKey ? 30 : 6;
    gestures.onArrowKey([distance * direction[0], distance * direction[1]]);
  });
}

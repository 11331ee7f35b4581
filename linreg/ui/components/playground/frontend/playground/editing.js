/** @file The gestures that edit the points, the initial line and the initial θ. */

import { computeDistance } from "../stage/numbers.js";
import { convertThetaToLine } from "./descent.js";
import { getHandlePoints, getLineAt, getPointOnLine } from "./line_view.js";

/** @import {Drag, Gestures} from "../stage/gestures.js" */
/** @import {Pair} from "../stage/types.js" */
/** @import {Playground} from "./main.js" */

const DOUBLE_TAP_MILLISECONDS = 400;
// A point that is released this far outside the canvas is removed. A smaller overshoot is probably a slip.
const REMOVAL_MARGIN_PIXELS = 30;

/** Edits the points and the initial line of a playground, in its first panel. */
export class PointEditor {
  /** The index of the point that the keyboard edits, or −1. */
  selectedIndex = -1;
  #playground;
  #plot;
  #lastTap = { index: -1, time: 0 };

  /** @param {Playground} playground */
  constructor(playground) {
    this.#playground = playground;
    this.#plot = playground.stage.plots.fit;
    const { canvas } = this.#plot;
    canvas.addEventListener("keydown", (event) => this.#handleKey(event));
    canvas.onfocus = () => canvas.matches(":focus-visible") && this.#selectNeighbour(0);
    canvas.onblur = () => this.#selectPoint(-1);
  }

  /** @type {Gestures["findDrag"]} */
  findDrag(pixel, reach) {
    const { points, experiment, stage } = this.#playground;
    const { toPixel } = this.#plot;
    const distances = points.map((point) => computeDistance(toPixel(point), pixel));
    const pointDistance = Math.min(...distances);
    if (experiment) {
      const line = getLineAt(experiment, stage.player.displayedPosition);
      const handles = getHandlePoints(this.#plot, line);
      const isNearest = (/** @type {Pair} */ point) =>
        computeDistance(toPixel(point), pixel) < Math.min(reach, pointDistance);
      const handleIndex = handles.findIndex(isNearest);
      if (handleIndex >= 0) return this.#createLineDrag(pixel, handles, [handleIndex]);
      const isOnLine = isNearest(getPointOnLine(line, this.#plot.toData(pixel)[0]));
      if (isOnLine && pointDistance > reach / 2) return this.#createLineDrag(pixel, handles, [0, 1]);
    }
    return pointDistance < reach ? this.#createPointDrag(distances.indexOf(pointDistance)) : null;
  }

  /** @type {Gestures["onTap"]} */
  onTap(pixel) {
    const { points, data } = this.#playground;
    if (points.length >= data.maxPointCount) {
      this.#playground.showNotice(data.labels.tooManyPoints);
      return;
    }
    this.selectedIndex = points.length;
    this.#playground.commitChanges({ points: [...points, this.#plot.toData(pixel)] });
  }

  /** @type {Gestures["onArrowKey"]} */
  onArrowKey([xOffset, yOffset]) {
    const { points } = this.#playground;
    const point = points[this.selectedIndex];
    if (!point) return;
    const pixel = this.#plot.toPixel(point);
    const [x, y] = this.#plot.toData([pixel[0] + xOffset, pixel[1] + yOffset]);
    const moved = /** @type {Pair} */ (xOffset ? [x, point[1]] : [point[0], y]);
    this.#playground.commitChanges({ points: points.with(this.selectedIndex, moved) });
  }

  /** @param {KeyboardEvent} event */
  #handleKey(event) {
    const { left, top, width, height } = this.#plot.area;
    if (event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") this.#selectNeighbour(event.shiftKey ? -1 : 1);
    else if (event.key === "+" || event.key === "Insert") this.onTap([left + width / 2, top + height / 2]);
    else if ((event.key === "Delete" || event.key === "Backspace") && this.selectedIndex >= 0) {
      this.#removePoint(this.selectedIndex);
      this.#selectNeighbour(0);
    } else return;
    event.preventDefault();
  }

  /** @param {number} offset The number of points to move by, from left to right. */
  #selectNeighbour(offset) {
    const { points } = this.#playground;
    const order = [...points.keys()].sort((first, second) => points[first][0] - points[second][0]);
    const rank = order.indexOf(this.selectedIndex);
    this.#selectPoint(order.at(rank < 0 ? 0 : (rank + offset) % order.length) ?? -1);
  }

  /** @param {number} index */
  #selectPoint(index) {
    this.selectedIndex = index;
    this.#playground.stage.requestFrame();
  }

  /** @param {number} index */
  #removePoint(index) {
    this.selectedIndex = -1;
    this.#lastTap.index = -1;
    this.#playground.commitChanges({ points: this.#playground.points.toSpliced(index, 1) });
  }

  /** @type {(index: number) => Drag} */
  #createPointDrag(index) {
    const [playground, plot] = [this.#playground, this.#plot];
    const { points } = playground;
    const isOutside = (/** @type {Pair} */ [x, y]) =>
      Math.max(-x, -y, x - plot.width, y - plot.height) > REMOVAL_MARGIN_PIXELS;
    return {
      onMove: (pixel) => {
        this.selectedIndex = isOutside(pixel) ? -1 : index;
        const moved = isOutside(pixel) ? points.toSpliced(index, 1) : points.with(index, plot.toData(pixel));
        playground.previewChanges({ points: moved });
      },
      onRelease: (_, hasMoved) => {
        const time = performance.now();
        if (hasMoved) playground.commitChanges({});
        else if (this.#lastTap.index === index && time - this.#lastTap.time < DOUBLE_TAP_MILLISECONDS) {
          this.#removePoint(index);
        } else {
          this.#lastTap = { index, time };
          this.#selectPoint(index);
        }
      },
    };
  }

  /**
   * Return the drag that moves the `handles` at `movedIndices` vertically, and so sets the initial line.
   * @type {(origin: Pair, handles: Pair[], movedIndices: number[]) => Drag}
   */
  #createLineDrag(origin, handles, movedIndices) {
    const [playground, plot] = [this.#playground, this.#plot];
    return {
      onMove: (pixel) => {
        const shift = plot.toData(pixel)[1] - plot.toData(origin)[1];
        const [y0, y1] = handles.map(([, y], index) => (movedIndices.includes(index) ? y + shift : y));
        const slope = (y1 - y0) / (handles[1][0] - handles[0][0]);
        playground.previewStart([y0 - slope * handles[0][0], slope]);
      },
      onRelease: (pixel, hasMoved) => (hasMoved ? playground.commitAndReplay({}) : this.onTap(pixel)),
    };
  }
}

/**
 * Return the gestures that set the initial θ of `playground` on its contours.
 * @param {Playground} playground
 * @returns {Gestures}
 */
export function createStartGestures(playground) {
  const getPlot = () => playground.stage.plots.surface;
  const getStartPixel = () => getPlot().toPixel(playground.experiment?.descents[0].thetas[0] ?? [0, 0]);
  /** @type {(pixel: Pair) => void} */
  const moveStart = (pixel) => {
    const scaler = playground.experiment?.problem.scaler;
    if (scaler) playground.previewStart(convertThetaToLine(getPlot().toData(pixel), scaler));
  };
  /** @type {(pixel: Pair) => void} */
  const dropStart = (pixel) => {
    moveStart(pixel);
    playground.commitAndReplay({});
  };
  return {
    // A finger must start on the marker, so that a swipe elsewhere can scroll the page.
    findDrag: (pixel, reach, isTouch) =>
      isTouch && computeDistance(pixel, getStartPixel()) > 1.5 * reach
        ? null
        : { onMove: moveStart, onRelease: dropStart },
    onTap: dropStart,
    onArrowKey: ([xOffset, yOffset]) => {
      const [x, y] = getStartPixel();
      dropStart([x + xOffset, y + yOffset]);
    },
  };
}

/** @file A canvas with axes, and the marks that are drawn on it. */

import { clampNumber, computeLinearTicks, computeLogTicks, formatTicks } from "./numbers.js";

/** @import {Domain, Pair, Theme} from "./types.js" */
/** @typedef {{colour: string, width?: number, opacity?: number, dash?: number[]}} LineStyle */

const PLOT_MARGINS = { left: 40, right: 10, top: 4, bottom: 22 };
const MAX_PIXEL_OFFSET = 1e6; // a canvas drops a path with coordinates near the float32 limit

/**
 * Make `polylines` the path of `context`. A converging run has many points in one pixel, which are skipped.
 * @param {CanvasRenderingContext2D} context
 * @param {Pair[][]} polylines
 */
export function tracePolylines(context, polylines) {
  context.beginPath();
  for (const polyline of polylines) {
    let [lastX, lastY] = polyline[0];
    context.moveTo(lastX, lastY);
    polyline.forEach(([x, y], index) => {
      if (Math.abs(x - lastX) + Math.abs(y - lastY) < 1 && index < polyline.length - 1) return;
      context.lineTo(x, y);
      [lastX, lastY] = [x, y];
    });
  }
}

export class Plot {
  /** @type {Domain} */
  domain = { x: [0, 1], y: [0, 1] };
  isLogY = false;
  width = 0;
  height = 0;
  #leftMargin = PLOT_MARGINS.left;
  #backdrop = document.createElement("canvas");
  #backdropKey = "";
  #previousKey = "";

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Theme} theme
   */
  constructor(canvas, theme) {
    this.canvas = canvas;
    this.theme = theme;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  /** The rectangle inside the axes, in CSS pixels. */
  get area() {
    const left = this.#leftMargin;
    const { top } = PLOT_MARGINS;
    const [right, bottom] = [this.width - PLOT_MARGINS.right, this.height - PLOT_MARGINS.bottom];
    return { left, top, right, bottom, width: right - left, height: bottom - top };
  }

  /** The width of the area divided by its height. It ignores the tick labels, which depend on it. */
  get aspectRatio() {
    return Math.max(this.width - PLOT_MARGINS.left - PLOT_MARGINS.right, 1) / Math.max(this.area.height, 1);
  }

  /** Match the canvas's resolution to its size on the screen. */
  resizeCanvas() {
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    for (const canvas of [this.canvas, this.#backdrop]) {
      canvas.width = Math.max(Math.round(this.width * devicePixelRatio), 1);
      canvas.height = Math.max(Math.round(this.height * devicePixelRatio), 1);
    }
    this.#backdropKey = "";
  }

  /** @type {(point: Pair) => Pair} */
  toPixel = ([x, y]) => {
    const { left, bottom, width, height } = this.area;
    const [[x0, x1], [y0, y1]] = [this.domain.x, this.domain.y];
    const yFraction = this.isLogY ? Math.log(y / y0) / Math.log(y1 / y0) : (y - y0) / (y1 - y0);
    return [
      clampNumber(left + (width * (x - x0)) / (x1 - x0), -MAX_PIXEL_OFFSET, MAX_PIXEL_OFFSET),
      clampNumber(bottom - height * yFraction, -MAX_PIXEL_OFFSET, MAX_PIXEL_OFFSET),
    ];
  };

  /**
   * Return the point of a linear domain that is nearest to `pixel`, without the digits below one pixel.
   * @param {Pair} pixel
   * @returns {Pair}
   */
  toData([x, y]) {
    const { left, bottom, width, height } = this.area;
    /** @type {(bounds: Pair, offset: number, length: number) => number} */
    const convertOffset = ([minimum, maximum], offset, length) => {
      const pixelSize = (maximum - minimum) / length;
      const unit = 10 ** Math.floor(Math.log10(pixelSize));
      const value = minimum + pixelSize * clampNumber(offset, 0, length);
      return Number((Math.round(value / unit) * unit).toPrecision(15));
    };
    return [convertOffset(this.domain.x, x - left, width), convertOffset(this.domain.y, bottom - y, height)];
  }

  /**
   * Start a frame with the layer that `drawLayer` draws. It is redrawn only if the domain, the theme or
   * `dependencies` have changed.
   * @param {unknown} dependencies
   * @param {() => void} drawLayer
   */
  drawBackdrop(dependencies, drawLayer) {
    const { context, canvas } = this;
    const key = JSON.stringify([dependencies, this.domain, this.isLogY, this.theme]);
    context.reset();
    if (key === this.#backdropKey) context.drawImage(this.#backdrop, 0, 0);
    context.scale(canvas.width / this.width, canvas.height / this.height);
    context.lineJoin = context.lineCap = "round";
    if (key === this.#backdropKey) return;
    this.#backdropKey = "";
    context.save();
    drawLayer();
    context.restore();
    // The copy forces the layer to be rasterised now, which is wasted while it changes in every frame.
    const isStable = key === this.#previousKey;
    this.#previousKey = key;
    if (!isStable) return;
    const backdropContext = this.#backdrop.getContext("2d");
    backdropContext?.reset();
    backdropContext?.drawImage(canvas, 0, 0);
    this.#backdropKey = key;
  }

  /** Draw the tick labels and the grid. This sets the left margin, so it precedes every other mark. */
  drawAxes({ hasIntegerX = false } = {}) {
    const { context, domain, theme } = this;
    const yTicks = (this.isLogY ? computeLogTicks : computeLinearTicks)(
      domain.y,
      Math.max(this.area.height / 55, 3),
    );
    const yLabels = formatTicks(yTicks, theme.languageTag);
    context.font = `11px ${theme.fontFamily}`;
    const labelWidth = Math.max(...yLabels.map((label) => context.measureText(label).width));
    this.#leftMargin = clampNumber(labelWidth + 10, PLOT_MARGINS.left, this.width / 3);
    const { left, right, top, bottom, width } = this.area;
    const xTicks = computeLinearTicks(domain.x, Math.max(width / 80, 2)).filter(
      (tick) => !hasIntegerX || Number.isInteger(tick),
    );
    const gridStyle = { colour: theme.text, width: 1, opacity: 0.07 };
    const textStyle = { size: 11, opacity: 0.68 };
    yTicks.forEach((tick, index) => {
      const [, y] = this.toPixel([domain.x[0], tick]);
      this.drawSegment([left, y], [right, y], gridStyle);
      this.drawText(yLabels[index], [left - 6, Math.max(y, 6)], { ...textStyle, align: "right" });
    });
    formatTicks(xTicks, theme.languageTag).forEach((label, index) => {
      const [x] = this.toPixel([xTicks[index], domain.y[0]]);
      this.drawSegment([x, top], [x, bottom], gridStyle);
      const labelX = Math.min(x, this.width - context.measureText(label).width / 2 - 2);
      this.drawText(label, [labelX, bottom + 11], { ...textStyle, align: "center" });
    });
  }

  /**
   * Write the axis titles inside the corners of the area, which leaves it more room than margins would.
   * @param {string} xTitle
   * @param {string} yTitle
   */
  drawTitles(xTitle, yTitle) {
    const { left, right, top, bottom } = this.area;
    this.drawText(`${xTitle} →`, [right - 5, bottom - 10], { align: "right" });
    this.drawText(`↑ ${yTitle}`, [left + 5, top + 11]);
  }

  /** Restrict the following marks to the area. */
  clipToArea() {
    const { left, top, width, height } = this.area;
    this.context.beginPath();
    this.context.roundRect(left, top, width, height, 4);
    this.context.clip();
  }

  /**
   * @param {string} text
   * @param {Pair} pixel
   * @param {{size?: number, opacity?: number, align?: CanvasTextAlign}} style
   */
  drawText(text, [x, y], { size = this.width < 260 ? 11 : 12, opacity = 0.8, align = "left" } = {}) {
    const { context, theme } = this;
    context.font = `${size}px ${theme.fontFamily}`;
    context.textAlign = align;
    context.textBaseline = "middle";
    context.fillStyle = theme.text;
    context.globalAlpha = opacity;
    context.fillText(text, x, y, this.area.width - 10);
    context.globalAlpha = 1;
  }

  /**
   * Stroke each of `polylines`, which are in pixels.
   * @param {Pair[][]} polylines
   * @param {LineStyle} style
   */
  drawLines(polylines, { colour, width = 2, opacity = 1, dash = [] }) {
    const { context } = this;
    tracePolylines(context, polylines);
    context.strokeStyle = this.theme.series[colour] ?? colour;
    context.lineWidth = width;
    context.globalAlpha = opacity;
    context.setLineDash(dash);
    context.stroke();
    context.setLineDash([]);
    context.globalAlpha = 1;
  }

  /** @type {(start: Pair, end: Pair, style: LineStyle) => void} */
  drawSegment(start, end, style) {
    this.drawLines([[start, end]], style);
  }

  /**
   * Draw a circle at each of `pixels`.
   * @param {Pair[]} pixels
   * @param {{radius: number, fill?: string, outline?: string, width?: number, opacity?: number}} style
   */
  drawDots(pixels, { radius, fill = "", outline = "", width = 1.5, opacity = 1 }) {
    const { context, theme } = this;
    context.globalAlpha = opacity;
    context.fillStyle = theme.series[fill] ?? fill;
    context.strokeStyle = theme.series[outline] ?? outline;
    context.lineWidth = width;
    for (const [x, y] of pixels) {
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      if (fill) context.fill();
      if (outline) context.stroke();
    }
    context.globalAlpha = 1;
  }
}

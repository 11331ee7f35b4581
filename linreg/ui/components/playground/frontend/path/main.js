/** @file The Train page's path: it replays descents that the server has computed. */

import { renderLegend } from "../stage/dom.js";
import { computePaddedExtent, getFramesAround, interpolateNumber } from "../stage/numbers.js";
import { getController, Stage } from "../stage/stage.js";

/** @import {Plot} from "../stage/plot.js" */
/** @import {Component, Labels, Scene} from "../stage/types.js" */
/**
 * A sample of rows in order of `x`, with the fitted values of the followed run.
 * @typedef {object} Fit
 * @property {number[]} x The only input if `isCurve`, or else the actual values.
 * @property {number[]} actual
 * @property {number[][]} fitted The fitted values in each frame.
 * @property {boolean} isCurve
 * @property {[string, string]} axisTitles
 * @property {string} colour
 */
/** @typedef {{scene: Scene, fit: Fit, legend: {label: string, colour: string}[], labels: Labels}} PathData */

/** @type {(plot: Plot, fit: Fit, position: number) => void} */
function drawFittedValues(plot, { x, actual, fitted, isCurve, axisTitles, colour }, position) {
  plot.domain = { x: computePaddedExtent(x, 0.06), y: computePaddedExtent([0, ...actual], 0.1) };
  const [before, after, fraction] = getFramesAround(fitted, position);
  const toPixels = (/** @type {number[]} */ values) => values.map((y, index) => plot.toPixel([x[index], y]));
  plot.drawBackdrop(axisTitles, () => {
    plot.drawAxes();
    plot.drawTitles(...axisTitles);
  });
  plot.clipToArea();
  const actualPixels = toPixels(actual);
  const fittedPixels = toPixels(
    before.map((value, index) => interpolateNumber(value, after[index], fraction)),
  );
  const residuals = actualPixels.map((pixel, index) => [pixel, fittedPixels[index]]);
  plot.drawLines(residuals, { colour, width: 1, opacity: 0.4 });
  if (isCurve) {
    plot.drawDots(actualPixels, { radius: 3, fill: plot.theme.text, opacity: 0.55 });
    plot.drawLines([fittedPixels], { colour, width: 3 });
  } else {
    const diagonal = plot.domain.x.map((bound) => plot.toPixel([bound, bound]));
    plot.drawLines([diagonal], { colour: plot.theme.text, width: 1.2, opacity: 0.55, dash: [5, 5] });
    plot.drawDots(fittedPixels, { radius: 3.2, fill: colour });
  }
}

class PathViewer {
  #root;
  #data;

  /**
   * @param {HTMLElement} root
   * @param {PathData} data
   */
  constructor(root, data) {
    this.#root = root;
    this.#data = data;
    /** @type {Stage} */
    this.stage = new Stage(root, {
      drawFit: (plot, position) => drawFittedValues(plot, this.#data.fit, position),
      onViewChange: (is3d) => this.stage.setView(is3d),
    });
    this.stage.setView(false);
  }

  /** @param {PathData} data */
  receiveData(data) {
    this.#data = data;
    this.stage.updateAppearance(data.labels);
    renderLegend(this.#root, data.legend);
    this.stage.setScene(data.scene);
  }

  dispose() {
    this.stage.dispose();
  }
}

/** @param {Component<Uint8Array>} component Its data is PathData, as JSON. */
export default function mountPath({ parentElement, data: bytes }) {
  /** @type {PathData} */
  const data = JSON.parse(new TextDecoder().decode(bytes));
  const [viewer, dispose] = getController(parentElement, (root) => new PathViewer(root, data));
  viewer.receiveData(data);
  return dispose;
}

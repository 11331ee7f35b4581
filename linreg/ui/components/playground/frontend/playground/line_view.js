/** @file The points, the moving line and its residuals. */

import {
  computeExtent,
  computePaddedExtent,
  getFramesAround,
  interpolateNumber,
  interpolatePair,
} from "../stage/numbers.js";
import { convertThetaToLine } from "./descent.js";

/** @import {Plot} from "../stage/plot.js" */
/** @import {Domain, Pair} from "../stage/types.js" */
/** @import {Descent} from "./descent.js" */
/** @import {Experiment} from "./experiment.js" */

/** @type {Domain} */
export const FREEHAND_DOMAIN = { x: [0, 10], y: [-0.6, 10] };
/** The positions of the line's two handles, as fractions of the x axis. */
const HANDLE_FRACTIONS = [0.06, 0.86];
const TRAIL_LENGTH = 5;

/**
 * Return the domain for `points`. It includes y = 0, the default initial line, unless that would flatten them.
 * @param {Pair[]} points
 * @returns {Domain}
 */
export function computePointDomain(points) {
  const yValues = points.map(([, y]) => y);
  const [yMin, yMax] = computeExtent(yValues);
  const isNearZero = Math.max(yMin, -yMax) <= 2 * (yMax - yMin);
  const xValues = points.map(([x]) => x);
  return {
    x: computePaddedExtent(xValues, 0.1),
    y: computePaddedExtent(isNearZero ? [0, ...yValues] : yValues, 0.12),
  };
}

/** @type {(line: Pair, x: number) => Pair} */
export const getPointOnLine = ([intercept, slope], x) => [x, intercept + slope * x];

/** @type {(plot: Plot, line: Pair) => Pair[]} */
export const getHandlePoints = (plot, line) =>
  HANDLE_FRACTIONS.map((fraction) => getPointOnLine(line, interpolateNumber(...plot.domain.x, fraction)));

/**
 * Return the intercept and slope of `descent` at `position`, in original units.
 * @type {(experiment: Experiment, position: number, descent?: Descent) => Pair}
 */
export function getLineAt({ problem, descents }, position, descent = descents[descents.length - 1]) {
  return convertThetaToLine(interpolatePair(...getFramesAround(descent.thetas, position)), problem.scaler);
}

/**
 * @param {Plot} plot
 * @param {object} view
 * @param {Pair[]} view.points
 * @param {Experiment | null} view.experiment
 * @param {number} view.position
 * @param {[string, string]} view.axisTitles
 * @param {number} view.selectedIndex The index of the highlighted point, or −1.
 */
export function drawLineView(plot, { points, experiment, position, axisTitles, selectedIndex }) {
  const { theme, toPixel } = plot;
  plot.drawBackdrop(axisTitles, () => {
    plot.drawAxes();
    plot.drawTitles(...axisTitles);
  });
  const radius = (points.length > 100 ? 3 : points.length > 20 ? 4.2 : 6) * (plot.height < 200 ? 0.8 : 1);
  const projectLine = (/** @type {Pair} */ line) =>
    plot.domain.x.map((x) => toPixel(getPointOnLine(line, x)));
  const drawPoints = () => {
    plot.drawDots(points.map(toPixel), { radius, fill: theme.point, outline: theme.background, width: 1 });
    const selected = points.slice(selectedIndex, selectedIndex + 1);
    plot.drawDots(selected.map(toPixel), { radius: radius + 4, outline: theme.text });
  };
  plot.clipToArea();
  if (!experiment) {
    drawPoints();
    return;
  }

  const { problem, descents } = experiment;
  const [line, colour] = [getLineAt(experiment, position), descents[descents.length - 1].method];
  const lastFrame = descents[0].thetas.length - 1;
  for (let age = 0; age < TRAIL_LENGTH && descents.length === 1; age++) {
    const frame = Math.floor(position) - age;
    if (frame < 0 || position >= lastFrame) break;
    const opacity = 0.3 * (1 - (position - frame) / TRAIL_LENGTH);
    plot.drawLines([projectLine(getLineAt(experiment, frame))], { colour, width: 1.2, opacity });
  }
  const residuals = points.map((point) => [toPixel(point), toPixel(getPointOnLine(line, point[0]))]);
  plot.drawLines(residuals, { colour, width: 1.2, opacity: points.length > 100 ? 0.25 : 0.45 });
  const exactLine = convertThetaToLine(problem.surface.optimum, problem.scaler);
  plot.drawLines([projectLine(exactLine)], { colour: theme.text, width: 1.3, opacity: 0.6, dash: [5, 5] });
  drawPoints();
  for (const descent of descents) {
    plot.drawLines([projectLine(getLineAt(experiment, position, descent))], {
      colour: descent.method,
      width: 3,
    });
  }
  const handleStyle = { radius: 5.5, fill: theme.background, outline: colour, width: 2.5 };
  plot.drawDots(getHandlePoints(plot, line).map(toPixel), handleStyle);
}

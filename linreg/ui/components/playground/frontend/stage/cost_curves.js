/** @file The cost of each run against the step. */

import { clampNumber, getFramesAround, interpolateNumber, interpolatePair } from "./numbers.js";

/** @import {Plot} from "./plot.js" */
/** @import {Run, Scene} from "./types.js" */

// The step axis grows with the playback, so that the first steps are not compressed by a long tail.
const MIN_VISIBLE_STEPS = 20;

/**
 * Return the step of `run` at the fractional frame index `position`.
 * @param {Run} run
 * @param {number} position
 */
export function getStepAt({ steps, costs }, position) {
  return steps
    ? interpolateNumber(...getFramesAround(steps, position))
    : Math.min(position, costs.length - 1);
}

/**
 * Draw the cost curves of `scene`, with a dot at `position`.
 * @param {Plot} plot
 * @param {Scene} scene
 * @param {number} position
 */
export function drawCostCurves(plot, { runs, surface, costDomain, isLogCost }, position) {
  const lastStep = Math.max(...runs.map((run) => getStepAt(run, run.costs.length)), 1);
  const step = Math.max(...runs.map((run) => getStepAt(run, position)));
  plot.domain = { x: [0, 1.04 * Math.min(Math.max(1.3 * step, MIN_VISIBLE_STEPS), lastStep)], y: costDomain };
  plot.isLogY = isLogCost;
  const { text, background } = plot.theme;
  plot.drawBackdrop(surface.minCost, () => {
    plot.drawAxes({ hasIntegerX: true });
    if (surface.minCost < costDomain[0]) return;
    const [[left, y], { right }] = [plot.toPixel([0, surface.minCost]), plot.area];
    plot.drawSegment([left, y], [right, y], { colour: text, width: 1, opacity: 0.55, dash: [4, 4] });
  });
  for (const run of runs) {
    const { colour, isMuted } = run;
    const pixels = run.costs.map((cost, index) =>
      plot.toPixel([getStepAt(run, index), clampNumber(cost, costDomain[0], 1e3 * costDomain[1])]),
    );
    const dot = interpolatePair(...getFramesAround(pixels, position));
    const visited = [...pixels.slice(0, Math.floor(position) + 1), dot];
    plot.context.save();
    plot.clipToArea();
    plot.drawLines([pixels], { colour, width: 1.2, opacity: 0.3 });
    plot.drawLines([visited], { colour, width: isMuted ? 1.3 : 2.4, opacity: isMuted ? 0.7 : 1 });
    plot.context.restore();
    if (dot[1] >= 0) plot.drawDots([dot], { radius: isMuted ? 3.5 : 5, fill: colour, outline: background });
  }
}

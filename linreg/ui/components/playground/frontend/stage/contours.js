/** @file The cost surface from above, as filled contours. */

import { computeContourShape, computeRadius, drawPaths, getLevelColour, LEVEL_COUNT } from "./surface.js";

/** @import {Plot} from "./plot.js" */
/** @import {Scene, Surface} from "./types.js" */

// The major axis of an ill-conditioned problem is too long for a canvas. Beyond this, it looks the same.
const MAX_SEMI_AXIS_PIXELS = 30_000;

/**
 * Draw the contours of `scene` over the domain of `plot`, and the paths at `position`.
 * @param {Plot} plot
 * @param {Scene} scene
 * @param {number} position
 */
export function drawContours(plot, scene, position) {
  plot.drawBackdrop([scene.surface, scene.axisTitles], () => {
    plot.drawAxes();
    plot.clipToArea();
    drawBands(plot, scene.surface);
    plot.drawTitles(...scene.axisTitles);
  });
  plot.clipToArea();
  drawPaths(plot, scene, position, plot.toPixel);
}

/**
 * @param {Plot} plot
 * @param {Surface} surface
 */
function drawBands(plot, surface) {
  const { context, domain, area, theme } = plot;
  const maxRadius = Math.max(...domain.x.flatMap((x) => domain.y.map((y) => computeRadius(surface, [x, y]))));
  const { minorAngle, minorAxis, majorAxis } = computeContourShape(surface, [
    (domain.x[1] - domain.x[0]) / area.width,
    (domain.y[0] - domain.y[1]) / area.height,
  ]);
  const [x, y] = plot.toPixel(surface.optimum);
  context.strokeStyle = theme.text;
  context.lineWidth = 1;
  for (let level = LEVEL_COUNT; level >= 1; level--) {
    const radius = 1.01 * maxRadius * (level / LEVEL_COUNT) ** 1.5;
    const majorPixels = Math.min(radius * majorAxis, MAX_SEMI_AXIS_PIXELS);
    context.beginPath();
    context.ellipse(x, y, radius * minorAxis, majorPixels, minorAngle, 0, 2 * Math.PI);
    context.fillStyle = getLevelColour(theme, level);
    context.fill();
    context.globalAlpha = 0.13;
    context.stroke();
    context.globalAlpha = 1;
  }
}

/** @file The geometry and the marks that the contours and the 3-D surface share. */

import {
  clampNumber,
  computeExtent,
  getFramesAround,
  interpolateNumber,
  interpolatePair,
} from "./numbers.js";

/** @import {Plot} from "./plot.js" */
/** @import {Domain, Pair, Scene, Surface, Theme} from "./types.js" */

export const LEVEL_COUNT = 14;
// Up to this ratio of the two columns' norms, both axes have one scale, so that a round bowl looks round.
const MAX_NORM_RATIO = 4;
const MAX_STEP_DOTS = 60;

/**
 * Return ‖R·offset‖: the excess cost at `offset` from the optimum is half of its square.
 * @type {(surface: Surface, offset: Pair) => number}
 */
export const computeOffsetRadius = ({ root: [a, b, c] }, [x, y]) => Math.hypot(a * x + b * y, c * y);

/** @type {(surface: Surface, theta: Pair) => number} */
export const computeRadius = (surface, theta) =>
  computeOffsetRadius(surface, [theta[0] - surface.optimum[0], theta[1] - surface.optimum[1]]);

/**
 * Return the colour of the band inside the contour `level`, from 1 to LEVEL_COUNT.
 * @param {Theme} theme
 * @param {number} level
 */
export function getLevelColour({ lowCost, highCost }, level) {
  const fraction = ((level - 1) / (LEVEL_COUNT - 1)) ** 0.8;
  const channels = lowCost.map((low, index) => interpolateNumber(low, highCost[index], fraction));
  return `rgb(${channels.map(Math.round).join(" ")})`;
}

/**
 * Return a domain around `landmarks` for a plot of `surface` with `aspectRatio`.
 * @param {Surface} surface
 * @param {Pair[]} landmarks
 * @param {number} aspectRatio
 * @returns {Domain}
 */
export function computeSurfaceDomain({ root: [a, b, c] }, landmarks, aspectRatio) {
  const normRatio = Math.hypot(b, c) / Math.abs(a);
  const stretch = normRatio / clampNumber(normRatio, 1 / MAX_NORM_RATIO, MAX_NORM_RATIO);
  const [x0, x1] = computeExtent(landmarks.map(([x]) => x));
  const [y0, y1] = computeExtent(landmarks.map(([, y]) => y));
  const halfWidth = 0.64 * Math.max(x1 - x0, (y1 - y0) * stretch * aspectRatio) || 1;
  const halfHeight = halfWidth / aspectRatio / stretch;
  const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
  return { x: [x - halfWidth, x + halfWidth], y: [y - halfHeight, y + halfHeight] };
}

/**
 * Return the direction and the semi-axes of the contour of radius 1, where one unit of each axis spans
 * `unitSizes` of its parameter.
 * @param {Surface} surface
 * @param {Pair} unitSizes
 */
export function computeContourShape({ root }, [xUnit, yUnit]) {
  const [a, b, c] = [root[0] * xUnit, root[1] * yUnit, root[2] * yUnit];
  const [xx, xy, yy] = [a * a, a * b, b * b + c * c];
  const maxSingularValue = Math.sqrt((xx + yy) / 2 + Math.hypot((xx - yy) / 2, xy));
  return {
    minorAngle: Math.atan2(2 * xy, xx - yy) / 2,
    minorAxis: 1 / maxSingularValue,
    majorAxis: maxSingularValue / Math.abs(a * c), // the determinant avoids a cancelling subtraction
  };
}

/**
 * Draw the optimum of `scene`, and each run's path and ball at `position`.
 * @param {Plot} plot
 * @param {Scene} scene
 * @param {number} position
 * @param {(theta: Pair) => Pair} projectTheta Returns the pixel of θ.
 */
export function drawPaths(plot, { surface, runs }, position, projectTheta) {
  const { text, background } = plot.theme;
  const size = plot.width < 260 ? 0.75 : 1;
  const balls = runs.map(({ thetas, colour, isMuted }) => {
    const pixels = thetas.map(projectTheta);
    const visited = pixels.slice(0, Math.floor(position) + 1);
    const ball = projectTheta(interpolatePair(...getFramesAround(thetas, position)));
    const opacity = isMuted ? 0.8 : 1;
    plot.drawLines([pixels.slice(visited.length - 1)], { colour, width: 1, opacity: 0.5 * opacity });
    plot.drawLines([[...visited, ball]], { colour, width: (isMuted ? 1.4 : 2.2) * size, opacity });
    plot.drawDots(visited.slice(1, MAX_STEP_DOTS), { radius: 2.4 * size, fill: colour, opacity });
    return ball;
  });
  plot.drawDots([projectTheta(runs[0].thetas[0])], { radius: 6 * size, fill: background, outline: text });
  runs.forEach(({ colour, isMuted }, index) => {
    const radius = (isMuted ? 5 : 7.5) * size;
    if (!isMuted) plot.drawDots([balls[index]], { radius: 2 * radius, fill: colour, opacity: 0.22 });
    plot.drawDots([balls[index]], { radius, fill: colour, outline: "#fff", width: 2 * size });
  });
  const [x, y] = projectTheta(surface.optimum);
  const crossStyle = { colour: text, width: 1.6 };
  plot.drawSegment([x - 4.5 * size, y], [x + 4.5 * size, y], crossStyle);
  plot.drawSegment([x, y - 4.5 * size], [x, y + 4.5 * size], crossStyle);
}

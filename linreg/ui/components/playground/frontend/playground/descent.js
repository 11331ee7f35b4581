/** @file Gradient descent for an intercept and one slope. It follows the conventions of linreg.solvers. */

import { computeExtent } from "../stage/numbers.js";
import { computeRadius } from "../stage/surface.js";

/** @import {Pair, Surface} from "../stage/types.js" */
/** @typedef {{centre: number, scale: number}} Scaler The scaled input is z = (x − centre) / scale. */
/** @typedef {NonNullable<ReturnType<typeof computeStatistics>>} Statistics */
/** @typedef {ReturnType<typeof buildProblem>} Problem */
/** @typedef {{method: string, rate: number, start: Pair, beta: number, batchSize: number}} DescentOptions */
/**
 * @typedef {object} Descent
 * @property {string} method "gd", "momentum" or "sgd".
 * @property {Pair[]} thetas Entry k is θ after k updates.
 * @property {number[]} costs
 * @property {"converged" | "settled" | "unfinished" | "diverged"} status
 * @property {number} endStep The step from which it has converged or settled, or else its last step.
 * @property {number} decay
 */

export const MAX_STEPS = 1000;
const MAX_STOCHASTIC_STEPS = 500; // such a run never converges, so it always takes them all
const CONVERGED_DISTANCE = 1e-6; // as a fraction of the target's standard deviation
const SETTLED_COST_FRACTION = 1e-3;
// Momentum and mini-batches can pass through the optimum, so they must stay near it for this long.
const CONFIRMATION_STEPS = 30;
const MAX_COST_RATIO = 1e4; // a diverging run has then left every panel

/** @type {(values: number[]) => number} */
const computeMean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/**
 * Return the moments and the least-squares line of `points`, or null if they determine no line.
 * @param {Pair[]} points
 */
export function computeStatistics(points) {
  const xValues = points.map(([x]) => x);
  const [xMin, xMax] = computeExtent(xValues);
  const [xMean, yMean] = [computeMean(xValues), computeMean(points.map(([, y]) => y))];
  const xVariance = computeMean(xValues.map((x) => (x - xMean) ** 2));
  if (!(xMin < xMax && xVariance > 0)) return null;
  const slope = computeMean(points.map(([x, y]) => (x - xMean) * (y - yMean))) / xVariance;
  const minCost = computeMean(points.map(([x, y]) => (y - yMean - slope * (x - xMean)) ** 2)) / 2;
  const sampleFactor = points.length / (points.length - 1);
  const xSd = Math.sqrt(sampleFactor * xVariance);
  const ySd = Math.sqrt(sampleFactor * computeMean(points.map(([, y]) => (y - yMean) ** 2)));
  return { points, xMin, xMax, xMean, yMean, xVariance, xSd, ySd, slope, minCost };
}

/**
 * @param {Statistics} statistics
 * @param {string} scaling "zscore", "minmax" or "none".
 * @returns {Scaler}
 */
export function getScaler({ xMean, xSd, xMin, xMax }, scaling) {
  if (scaling === "zscore") return { centre: xMean, scale: xSd };
  return scaling === "minmax" ? { centre: xMin, scale: xMax - xMin } : { centre: 0, scale: 1 };
}

/**
 * Return the cost surface of `statistics` under `scaler`, with the rates that its eigenvalues determine.
 * @param {Statistics} statistics
 * @param {Scaler} scaler
 */
export function buildProblem(statistics, scaler) {
  const { xMean, yMean, xVariance, slope, minCost } = statistics;
  const [zMean, zVariance] = [(xMean - scaler.centre) / scaler.scale, xVariance / scaler.scale ** 2];
  const zMeanSquare = zMean ** 2 + zVariance;
  const maxEigenvalue = (1 + zMeanSquare) / 2 + Math.hypot((1 - zMeanSquare) / 2, zMean);
  const minEigenvalue = zVariance / maxEigenvalue; // the Hessian's determinant is zVariance
  /** @type {Surface} */
  const surface = {
    root: [1, zMean, Math.sqrt(zVariance)],
    optimum: [yMean - slope * (xMean - scaler.centre), slope * scaler.scale],
    minCost,
  };
  const [limit, bestRate] = [2 / maxEigenvalue, 2 / (minEigenvalue + maxEigenvalue)];
  return { statistics, scaler, surface, minEigenvalue, maxEigenvalue, limit, bestRate };
}

/** @type {(line: Pair, scaler: Scaler) => Pair} */
export const convertLineToTheta = ([intercept, slope], { centre, scale }) => [
  intercept + slope * centre,
  slope * scale,
];

/** @type {(theta: Pair, scaler: Scaler) => Pair} */
export const convertThetaToLine = ([theta0, theta1], { centre, scale }) => [
  theta0 - (theta1 / scale) * centre,
  theta1 / scale,
];

/**
 * Return the gradient of the cost over all points, as RᵀR·(θ − optimum).
 * @type {(surface: Surface, theta: Pair) => Pair}
 */
export function computeGradient({ root: [, zMean, zSd], optimum }, theta) {
  const slopeError = theta[1] - optimum[1];
  const meanResidual = theta[0] - optimum[0] + zMean * slopeError;
  return [meanResidual, zMean * meanResidual + zSd * zSd * slopeError];
}

/**
 * Yield `points` without end, shuffled on each pass. The seed is fixed, so that a link replays the same run.
 * @param {Pair[]} points
 * @returns {Generator<Pair, never>}
 */
function* iterateShuffled(points) {
  const order = [...points];
  let randomState = 12_345;
  while (true) {
    for (let index = order.length - 1; index >= 0; index--) {
      randomState = (randomState * 48_271) % 2_147_483_647; // Park and Miller's generator
      const otherIndex = randomState % (index + 1);
      [order[index], order[otherIndex]] = [order[otherIndex], order[index]];
      yield order[index];
    }
  }
}

/**
 * Return a function that computes the gradient on the next `batchSize` points of `problem`.
 * @type {(problem: Problem, batchSize: number) => (theta: Pair) => Pair}
 */
function createBatchGradient({ statistics, scaler }, batchSize) {
  const shuffledPoints = iterateShuffled(statistics.points);
  return ([theta0, theta1]) => {
    let [sum0, sum1] = [0, 0];
    for (let count = 0; count < batchSize; count++) {
      const [x, y] = shuffledPoints.next().value;
      const z = (x - scaler.centre) / scaler.scale;
      const residual = theta0 + theta1 * z - y;
      sum0 += residual;
      sum1 += residual * z;
    }
    return [sum0 / batchSize, sum1 / batchSize];
  };
}

/**
 * Descend until the run converges, leaves the panels or reaches its maximum length.
 * The update is v ← βv + ∇J(θ), then θ ← θ − α·v / (1 + decay·k).
 * @param {Problem} problem
 * @param {DescentOptions} options `start` is the initial θ.
 * @returns {Descent}
 */
export function runDescent(problem, { method, rate, start, beta, batchSize }) {
  const { surface, statistics } = problem;
  const momentum = method === "momentum" ? beta : 0;
  const isStochastic = method === "sgd" && batchSize < statistics.points.length;
  const decay = isStochastic ? (rate * problem.minEigenvalue) / 2 : 0;
  const isUnstable = !isStochastic && rate >= (1 + momentum) * problem.limit;
  /** @type {(theta: Pair) => Pair} */
  const getGradient = isStochastic
    ? createBatchGradient(problem, batchSize)
    : (theta) => computeGradient(surface, theta);
  const computeExcess = (/** @type {Pair} */ theta) => computeRadius(surface, theta) ** 2 / 2;
  const convergedExcess = (CONVERGED_DISTANCE * (statistics.ySd || Math.abs(statistics.yMean) || 1)) ** 2 / 2;
  const [thetas, excesses] = [[start], [computeExcess(start)]];
  const maxExcess = MAX_COST_RATIO * (surface.minCost + Math.max(excesses[0], computeExcess([0, 0])));
  let [theta, velocity, convergedStreak] = [start, [0, 0], 0];
  for (let step = 0; step < (isStochastic ? MAX_STOCHASTIC_STEPS : MAX_STEPS); step++) {
    convergedStreak = excesses[step] <= convergedExcess ? convergedStreak + 1 : 0;
    if (convergedStreak >= (momentum ? CONFIRMATION_STEPS : 1) && !isUnstable && !isStochastic) break;
    if (excesses[step] > maxExcess && (isUnstable || isStochastic)) break;
    const [gradient, stepSize] = [getGradient(theta), rate / (1 + decay * step)];
    velocity = [momentum * velocity[0] + gradient[0], momentum * velocity[1] + gradient[1]];
    theta = [theta[0] - stepSize * velocity[0], theta[1] - stepSize * velocity[1]];
    const excess = computeExcess(theta);
    if (!Number.isFinite(excess)) break;
    thetas.push(theta);
    excesses.push(excess);
  }

  const costs = excesses.map((excess) => surface.minCost + excess);
  const lastStep = costs.length - 1;
  const descent = { method, thetas, costs, decay, endStep: lastStep };
  const hasCostDoubled = costs[lastStep] > 2 * Math.max(costs[0], surface.minCost + convergedExcess);
  if (isUnstable || (isStochastic && hasCostDoubled)) return { ...descent, status: "diverged" };
  const threshold = Math.max(convergedExcess, isStochastic ? SETTLED_COST_FRACTION * surface.minCost : 0);
  const endStep = excesses.findLastIndex((excess) => excess > threshold) + 1;
  if (endStep > lastStep - (isStochastic ? CONFIRMATION_STEPS : 0))
    return { ...descent, status: "unfinished" };
  const status = isStochastic ? "settled" : "converged";
  return {
    method,
    decay,
    status,
    endStep,
    thetas: thetas.slice(0, endStep + 1),
    costs: costs.slice(0, endStep + 1),
  };
}

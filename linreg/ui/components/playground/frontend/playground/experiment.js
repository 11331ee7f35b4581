/** @file The descents that follow from the settings, and the scene that shows them. */

import { easeInOut, interpolateGeometrically, interpolateNumber, interpolatePair } from "../stage/numbers.js";
import { buildProblem, computeGradient, convertLineToTheta, getScaler, runDescent } from "./descent.js";

/** @import {Labels, Pair, Scene} from "../stage/types.js" */
/** @import {Descent, Problem, Statistics} from "./descent.js" */
/** @import {Settings} from "./settings.js" */
/** @typedef {{problem: Problem, rate: number, descents: Descent[]}} Experiment */
/** @typedef {{scaling: string, rate: number, progress: number}} Transition A change from these settings. */

// Batch descent is last, so that it is drawn on top and its line is the one that can be dragged.
const RACE_METHODS = ["sgd", "momentum", "gd"];

/**
 * Run the descents of `settings` on the points of `statistics`.
 * @param {Statistics} statistics
 * @param {Settings} settings
 * @param {Transition | null} transition If given, the scaling is between its scaling and that of `settings`.
 * @returns {Experiment}
 */
export function runExperiment(statistics, settings, transition) {
  let problem = buildProblem(statistics, getScaler(statistics, settings.scaling));
  let { rate } = settings;
  if (transition) {
    const progress = easeInOut(transition.progress);
    const [from, to] = [buildProblem(statistics, getScaler(statistics, transition.scaling)), problem];
    const scale = interpolateGeometrically(from.scaler.scale, to.scaler.scale, progress);
    // The valley's shape depends on the mean of z in standard deviations, which can span many magnitudes.
    const offset = interpolateNumber(
      Math.asinh(from.surface.root[1] / from.surface.root[2]),
      Math.asinh(to.surface.root[1] / to.surface.root[2]),
      progress,
    );
    const centre = statistics.xMean - Math.sinh(offset) * Math.sqrt(statistics.xVariance);
    problem = buildProblem(statistics, { centre, scale });
    rate = problem.limit * interpolateNumber(transition.rate / from.limit, rate / to.limit, progress);
  }
  const start = convertLineToTheta(settings.start, problem.scaler);
  const options = { rate, start, beta: settings.beta, batchSize: settings.batch_size };
  const methods = settings.method === "race" ? RACE_METHODS : [settings.method];
  return { problem, rate, descents: methods.map((method) => runDescent(problem, { ...options, method })) };
}

/**
 * @param {Experiment} experiment
 * @param {Labels} labels
 * @returns {Scene}
 */
export function buildScene({ problem, descents }, labels) {
  const { surface, limit, scaler } = problem;
  const isScaled = scaler.centre !== 0 || scaler.scale !== 1;
  /** @type {Pair[]} */
  const starts = [[0, 0], descents[0].thetas[0]];
  // The axes hold the first step at any stable rate, so that they stay still while the rate changes.
  const farthestSteps = starts.map((start) => {
    const gradient = computeGradient(surface, start);
    return /** @type {Pair} */ ([start[0] - limit * gradient[0], start[1] - limit * gradient[1]]);
  });
  const initialCost = Math.max(descents[0].costs[0], 2 * surface.minCost) || 1;
  const peakCost = Math.max(initialCost, ...descents.map(({ costs }) => Math.max(...costs)));
  const maxCost = 1.4 * Math.min(peakCost, 300 * initialCost);
  const minCost = Math.max(surface.minCost, initialCost * 1e-8);
  return {
    surface,
    runs: descents.map(({ method, thetas, costs }) => ({ colour: method, thetas, costs })),
    landmarks: [...starts, ...farthestSteps, interpolatePair([0, 0], surface.optimum, 1.3)],
    axisTitles: isScaled
      ? [labels.scaledInterceptAxis, labels.scaledSlopeAxis]
      : [labels.interceptAxis, labels.slopeAxis],
    costDomain: [minCost * (minCost / maxCost) ** 0.16, maxCost],
    isLogCost: true,
  };
}

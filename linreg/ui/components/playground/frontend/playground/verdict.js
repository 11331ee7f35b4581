/** @file The sentences that say how the descents end, and why. */

import { fillTemplate } from "../stage/dom.js";
import { formatNumber } from "../stage/numbers.js";
import { MAX_STEPS } from "./descent.js";
import { getRateMarks } from "./rates.js";

/** @import {Labels} from "../stage/types.js" */
/** @import {Descent} from "./descent.js" */
/** @import {Experiment} from "./experiment.js" */
/** @import {Settings} from "./settings.js" */

// Above this ratio of the eigenvalues, no rate brings batch descent to the optimum within MAX_STEPS.
const MAX_PRACTICAL_CONDITION_NUMBER = MAX_STEPS / 6;

/**
 * Return the key of the label that explains `descent`.
 * @type {(experiment: Experiment, descent: Descent) => string}
 */
function selectVerdict({ problem, rate }, { status, decay, method, endStep, costs }) {
  if (status === "diverged") {
    if (decay) return "noisyDivergence";
    if (method === "momentum") return "momentumDivergence";
    return rate < 1.003 * problem.limit ? "atLimit" : "divergence";
  }
  if (status === "settled") return "settlement";
  if (status === "converged") {
    const isZigzag = method !== "momentum" && rate > 0.75 * problem.limit && endStep > 10;
    return isZigzag ? "zigzagConvergence" : "convergence";
  }
  if (!decay && costs[endStep] < 1.0001 * problem.surface.minCost) return "nearConvergence";
  if (problem.maxEigenvalue > MAX_PRACTICAL_CONDITION_NUMBER * problem.minEigenvalue) return "narrowValley";
  if (decay) return "noise";
  if (method === "momentum") return "slowMomentum";
  return rate > problem.bestRate ? "overshoot" : "shortSteps";
}

/**
 * Return the sentence about `experiment`. In a race that has no divergence, the legend says it all.
 * @param {Experiment} experiment
 * @param {Settings} settings
 * @param {Labels} labels
 */
export function describeExperiment(experiment, settings, labels) {
  const { problem, rate, descents } = experiment;
  const diverged = descents.findLast(({ status }) => status === "diverged");
  const descent = diverged ?? descents[0];
  const { limit } = getRateMarks(problem, { ...settings, method: descent.method });
  const text = fillTemplate(labels[selectVerdict(experiment, descent)], {
    rate: formatNumber(rate, 3),
    limit: formatNumber(limit, 4),
    step: descent.endStep,
    factor: formatNumber(rate * problem.maxEigenvalue - 1, 3),
    decay: formatNumber(descent.decay, 2),
  });
  return { text: diverged || descents.length === 1 ? text : "", hasDiverged: Boolean(diverged) };
}

/**
 * Return the legend of a race, with each descent's result. A single descent has none.
 * @type {(experiment: Experiment | null, labels: Labels) => {label: string, colour: string}[]}
 */
export function buildRaceLegend(experiment, labels) {
  if (!experiment || experiment.descents.length === 1) return [];
  return experiment.descents.toReversed().map(({ method, status, endStep, decay }) => ({
    label: fillTemplate(labels[decay && status === "unfinished" ? "jittering" : status], {
      method: labels[method],
      step: endStep,
    }),
    colour: method,
  }));
}

/** @file The learning rates that the slider offers and marks. */

import { roundToDigits } from "../stage/numbers.js";

/** @import {Problem} from "./descent.js" */
/** @import {Settings} from "./settings.js" */

/** The position of the stability limit along the slider, whose scale is quadratic. */
export const LIMIT_POSITION = 0.8;
// Near enough to the limit to zigzag visibly.
const DEFAULT_LIMIT_FRACTION = 0.88;

/** @type {(problem: Problem) => number} */
export const getDefaultRate = ({ limit }) => roundToDigits(DEFAULT_LIMIT_FRACTION * limit, 2);

/** @type {(position: number, limit: number) => number} */
export const convertPositionToRate = (position, limit) =>
  roundToDigits(limit * (position / LIMIT_POSITION) ** 2, 3);

/** @type {(rate: number, limit: number) => number} */
export const convertRateToPosition = (rate, limit) => Math.min(LIMIT_POSITION * Math.sqrt(rate / limit), 1);

/**
 * Return the stability limit and the best rate. Momentum raises both by a factor of 1 + β. Mini-batches have
 * no sharp limit, so they and a race get those of batch descent.
 * @param {Problem} problem
 * @param {Settings} settings
 */
export function getRateMarks(problem, { method, beta }) {
  const factor = method === "momentum" ? 1 + beta : 1;
  const [limit, bestRate] = [factor * problem.limit, factor * problem.bestRate];
  const unit = 10 ** (Math.floor(Math.log10(bestRate)) - 2);
  // It is rounded down, because in a narrow valley it is within rounding error of the limit.
  return { limit, bestRate: roundToDigits(Math.floor((bestRate / unit) * (1 - 1e-9)) * unit, 3) };
}

/**
 * Return `rate`, unless the limit has changed so much that it would be off the slider or almost at its start.
 * Then return the rate with the same ratio to the new limit.
 * @type {(rate: number, previousLimit: number, limit: number) => number}
 */
export function carryRate(rate, previousLimit, limit) {
  const isComparable = Math.abs(Math.log10(limit / previousLimit)) < 0.5;
  return isComparable ? rate : roundToDigits((rate * limit) / previousLimit, 3);
}

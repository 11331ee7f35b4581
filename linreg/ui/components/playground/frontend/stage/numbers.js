/** @file Interpolation, axis ticks and number formats. */

/** @import {Pair} from "./types.js" */

/** @type {Map<string, Intl.NumberFormat>} */
const numberFormats = new Map();
/** @type {Record<string, string>} The text of each type of part from `Intl.NumberFormat.formatToParts`. */
const NUMBER_SYMBOLS = {
  decimal: ".",
  group: ",",
  minusSign: "−",
  exponentSeparator: "e",
  exponentMinusSign: "−",
};

/** @type {(value: number, minimum: number, maximum: number) => number} */
export const clampNumber = (value, minimum, maximum) => Math.min(Math.max(value, minimum), maximum);

/** @type {(start: number, end: number, fraction: number) => number} */
export const interpolateNumber = (start, end, fraction) => start + (end - start) * fraction;

/** @type {(start: number, end: number, fraction: number) => number} */
export const interpolateGeometrically = (start, end, fraction) => start * (end / start) ** fraction;

/** @type {(start: Pair, end: Pair, fraction: number) => Pair} */
export const interpolatePair = (start, end, fraction) => [
  interpolateNumber(start[0], end[0], fraction),
  interpolateNumber(start[1], end[1], fraction),
];

/** @type {(fraction: number) => number} */
export const easeInOut = (fraction) => fraction * fraction * (3 - 2 * fraction);

/** @type {(first: Pair, second: Pair) => number} */
export const computeDistance = (first, second) => Math.hypot(first[0] - second[0], first[1] - second[1]);

/** @type {(values: number[]) => Pair} */
export const computeExtent = (values) => [Math.min(...values), Math.max(...values)];

/** @type {(value: number, digits: number) => number} */
export const roundToDigits = (value, digits) => Number(value.toPrecision(digits));

/**
 * Return the two entries of `frames` around the fractional index `position`, and the fraction between them.
 * After the last frame, both are the last entry.
 * @template T
 * @param {T[]} frames
 * @param {number} position
 * @returns {[T, T, number]}
 */
export function getFramesAround(frames, position) {
  const lastIndex = frames.length - 1;
  const index = Math.min(Math.floor(position), lastIndex);
  return [frames[index], frames[Math.min(index + 1, lastIndex)], Math.min(position - index, 1)];
}

/**
 * Return the extent of `values`, widened on each side by `fraction` of its length.
 * @param {number[]} values
 * @param {number} fraction
 * @returns {Pair}
 */
export function computePaddedExtent(values, fraction) {
  const [minimum, maximum] = computeExtent(values);
  const margin = fraction * (maximum - minimum) || Math.abs(maximum) / 2 || 1;
  return [minimum - margin, maximum + margin];
}

/**
 * Return about `count` multiples of 1, 2 or 5 times a power of ten within `bounds`.
 * @param {Pair} bounds
 * @param {number} count
 */
export function computeLinearTicks([minimum, maximum], count) {
  const roughStep = (maximum - minimum) / count;
  const power = 10 ** Math.floor(Math.log10(roughStep));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power * 1.45 >= roughStep) ?? 10);
  const first = Math.ceil(minimum / step);
  const length = clampNumber(Math.floor(maximum / step) - first + 1, 0, 3 * count);
  return Array.from({ length }, (_, index) => (first + index) * step + 0); // adding 0 turns −0 into 0
}

/**
 * Return about `count` ticks for a logarithmic axis over `bounds`.
 * @param {Pair} bounds
 * @param {number} count
 */
export function computeLogTicks([minimum, maximum], count) {
  const [low, high] = [Math.log10(minimum), Math.log10(maximum)];
  if (high - low < 1) return computeLinearTicks([minimum, maximum], count);
  const mantissas = 2 * (high - low) <= count + 1 ? [1, 3] : [1];
  const stride = Math.ceil((high - low) / (count + 1));
  const ticks = [];
  for (let exponent = Math.floor(low / stride) * stride; exponent <= high; exponent += stride) {
    ticks.push(...mantissas.map((mantissa) => mantissa * 10 ** exponent));
  }
  return ticks.filter((tick) => tick >= minimum && tick <= maximum);
}

/**
 * `languageTag` selects only the compact units: the separators are the same in every language.
 * @param {number} value
 * @param {Intl.NumberFormatOptions} options
 */
function applyNumberFormat(value, options, languageTag = "en") {
  const key = JSON.stringify([languageTag, options]);
  const format =
    numberFormats.get(key) ?? new Intl.NumberFormat(languageTag, { ...options, numberingSystem: "latn" });
  numberFormats.set(key, format);
  return format
    .formatToParts(value)
    .map((part) => NUMBER_SYMBOLS[part.type] ?? part.value)
    .join("");
}

/**
 * Format `value` with `digits` significant digits, in scientific notation if it is very large or small.
 * @param {number} value
 */
export function formatNumber(value, digits = 4) {
  const isExtreme = value !== 0 && !(Math.abs(value) >= 1e-4 && Math.abs(value) < 1e15);
  const notation = isExtreme ? "scientific" : "standard";
  return applyNumberFormat(value, { notation, maximumSignificantDigits: digits });
}

/**
 * Format all the `ticks` of one axis in the same notation.
 * @param {number[]} ticks
 * @param {string} languageTag Selects the compact units: 600K in English, and 60万 in Chinese.
 */
export function formatTicks(ticks, languageTag) {
  const [smallest, largest] = computeExtent(ticks.filter(Boolean).map(Math.abs));
  const isExtreme = smallest < 1e-4 || largest >= 1e15;
  const isYear = smallest >= 1800 && largest <= 2200;
  const notation = isExtreme ? "scientific" : largest >= 1e4 ? "compact" : "standard";
  /** @type {Intl.NumberFormatOptions} */
  const options = { notation, maximumSignificantDigits: 12, useGrouping: !isYear };
  return ticks.map((tick) => (tick ? applyNumberFormat(tick, options, languageTag) : "0"));
}

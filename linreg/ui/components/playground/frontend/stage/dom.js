/** @file Access to the component's elements, text and theme. */

/** @import {Labels, Theme} from "./types.js" */

export const reducedMotionQuery = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * Return the first descendant of `parent` that matches `selector`.
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} elementClass The class that the element must have.
 * @returns {T}
 */
export function findElement(parent, selector, elementClass) {
  const element = parent.querySelector(selector);
  if (element instanceof elementClass) return element;
  throw new Error(`No ${elementClass.name} matches the selector ${selector}`);
}

/**
 * Set the text of the descendant of `parent` that matches `selector`. An unchanged text is not announced again.
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {string} text
 */
export function setText(parent, selector, text) {
  const element = findElement(parent, selector, HTMLElement);
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Replace each placeholder in `template` with its entry of `values`.
 * @param {string} template
 * @param {Record<string, string | number>} values
 */
export function fillTemplate(template, values) {
  return template.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/**
 * Fill the elements under `root` from `labels`: `data-label` names their text, and `data-name` their
 * accessible name.
 * @param {HTMLElement} root
 * @param {Labels} labels
 */
export function applyLabels(root, labels) {
  root.lang = labels.languageTag;
  for (const element of root.querySelectorAll("[data-label], [data-name]")) {
    if (!(element instanceof HTMLElement)) continue;
    const { label, name } = element.dataset;
    if (label) element.textContent = labels[label];
    if (name) element.ariaLabel = labels[name];
    if (name && element instanceof HTMLButtonElement) element.title = labels[name];
  }
}

/**
 * Replace the legend under `root` with one entry for each of `items`.
 * @param {HTMLElement} root
 * @param {{label: string, colour: string}[]} items A `colour` is as in a Run.
 */
export function renderLegend(root, items) {
  const entries = items.map(({ label, colour }) => {
    const entry = document.createElement("li");
    entry.textContent = label;
    entry.style.setProperty("--swatch", CSS.supports("color", colour) ? colour : `var(--${colour})`);
    return entry;
  });
  findElement(root, ".legend", HTMLElement).replaceChildren(...entries);
}

/** @type {(colour: string) => number[]} */
const parseChannels = (colour) => (colour.match(/[\d.]+/g) ?? []).slice(0, 3).map(Number);

/**
 * Select the light or dark palette of `root` to suit the app's text colour, and return it.
 * @param {HTMLElement} root
 * @returns {Theme}
 */
export function resolveTheme(root) {
  const style = getComputedStyle(root);
  root.dataset.theme = parseChannels(style.color)[1] > 127 ? "dark" : "light";
  const getProperty = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
  return {
    text: style.color,
    background: getProperty("panel"),
    point: getProperty("point"),
    lowCost: parseChannels(getProperty("low-cost")),
    highCost: parseChannels(getProperty("high-cost")),
    series: Object.fromEntries(["gd", "momentum", "sgd"].map((name) => [name, getProperty(name)])),
    fontFamily: style.fontFamily,
    languageTag: root.lang || "en",
  };
}

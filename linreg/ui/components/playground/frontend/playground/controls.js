/** @file The playground's sliders, selectors and buttons, and its status line. */

import { fillTemplate, findElement, renderLegend, setText } from "../stage/dom.js";
import { formatNumber } from "../stage/numbers.js";
import { convertPositionToRate, convertRateToPosition, getRateMarks } from "./rates.js";
import { buildRaceLegend, describeExperiment } from "./verdict.js";

/** @import {Playground} from "./main.js" */
/** @import {Settings} from "./settings.js" */

const MIN_TABLE_ROWS = 3; // a model needs one row more than it has coefficients

/**
 * Connect the controls under `root` to `playground`.
 * @param {HTMLElement} root
 * @param {Playground} playground
 */
export function bindControls(root, playground) {
  const getMarks = () =>
    playground.experiment && getRateMarks(playground.experiment.problem, playground.settings);
  /** @type {(selector: string, getChanges: (value: number) => Partial<Settings>) => void} */
  const bindSlider = (selector, getChanges) => {
    const slider = findElement(root, `${selector} input`, HTMLInputElement);
    slider.oninput = () => playground.previewChanges(getChanges(slider.valueAsNumber));
    slider.onchange = () => playground.commitAndReplay({});
  };
  /** @type {(selector: string, onSelect: (value: string) => void) => void} */
  const bindSelector = (selector, onSelect) => {
    findElement(root, selector, HTMLElement).onchange = ({ target }) =>
      onSelect(/** @type {HTMLInputElement | HTMLSelectElement} */ (target).value);
  };
  /** @type {(selector: string, onClick: () => void) => void} */
  const bindButton = (selector, onClick) => {
    findElement(root, selector, HTMLButtonElement).onclick = onClick;
  };

  bindSlider(".rate", (position) => ({ rate: convertPositionToRate(position, getMarks()?.limit ?? 1) }));
  bindSlider(".beta", (beta) => ({ beta }));
  bindSlider(".batch", (batchSize) => ({ batch_size: batchSize }));
  bindSelector(".scaling", (scaling) => playground.changeScaling(scaling));
  bindSelector(".method", (method) => playground.commitAndReplay({ method }));
  bindSelector(".input", (inputName) => playground.changeInput(inputName));
  bindButton(".best", () =>
    playground.commitAndReplay({ rate: getMarks()?.bestRate ?? playground.settings.rate }),
  );
  bindButton(".clear", () => playground.loadPreset({ points: [], is_freehand: true, start: [0, 0] }));
  bindButton(".restore", () => playground.loadPreset({ points: null, is_freehand: false, start: [0, 0] }));
  bindButton(".export", () => playground.exportPoints());
}

/**
 * Show the state of `playground` in the controls under `root`.
 * @param {HTMLElement} root
 * @param {Playground} playground
 */
export function renderControls(root, playground) {
  const { settings, experiment, points, data } = playground;
  const { labels } = data;
  const getElement = (/** @type {string} */ selector) => findElement(root, selector, HTMLElement);
  const getButton = (/** @type {string} */ selector) => findElement(root, selector, HTMLButtonElement);
  /** @type {(selector: string, value: number, text: string) => void} */
  const renderSlider = (selector, value, text) => {
    const slider = findElement(root, `${selector} input`, HTMLInputElement);
    const [minimum, maximum] = [Number(slider.min), Number(slider.max)];
    slider.valueAsNumber = value;
    slider.ariaValueText = text;
    slider.disabled = !experiment;
    slider.style.setProperty("--fill", String((slider.valueAsNumber - minimum) / (maximum - minimum)));
    setText(root, `${selector} output`, text);
  };

  const marks = experiment ? getRateMarks(experiment.problem, settings) : { limit: 1, bestRate: 0 };
  renderSlider(".rate", convertRateToPosition(settings.rate, marks.limit), formatNumber(settings.rate, 3));
  renderSlider(".beta", settings.beta, formatNumber(settings.beta));
  renderSlider(".batch", settings.batch_size, formatNumber(settings.batch_size));
  getElement(".marks").hidden = !experiment;
  getElement(".marks").style.setProperty(
    "--best",
    String(convertRateToPosition(marks.bestRate, marks.limit)),
  );
  setText(root, ".best", fillTemplate(labels.bestMark, { rate: formatNumber(marks.bestRate, 3) }));
  setText(root, ".limit", fillTemplate(labels.limitMark, { rate: formatNumber(marks.limit, 4) }));
  findElement(root, `.scaling [value=${settings.scaling}]`, HTMLInputElement).checked = true;
  findElement(root, `.method [value=${settings.method}]`, HTMLInputElement).checked = true;
  getElement(".beta").hidden = !["momentum", "race"].includes(settings.method);
  getElement(".batch").hidden = !["sgd", "race"].includes(settings.method);

  getElement(".input").hidden = settings.is_freehand || data.inputs.length < 2;
  getButton(".clear").disabled = !points.length;
  getButton(".restore").disabled = !settings.points && settings.start.every((coefficient) => !coefficient);
  getButton(".export").hidden = !settings.points || !experiment || points.length < MIN_TABLE_ROWS;
  setText(root, ".source", settings.is_freehand ? "" : data.caption);

  const verdict = experiment && describeExperiment(experiment, settings, labels);
  setText(root, ".verdict", verdict ? verdict.text : labels.noLine);
  root.classList.toggle("diverged", Boolean(verdict?.hasDiverged));
  renderLegend(root, buildRaceLegend(experiment, labels));
}

/**
 * Fill the selector of the input under `root` from the data of `playground`.
 * @param {HTMLElement} root
 * @param {Playground} playground
 */
export function renderInputOptions(root, { data }) {
  const options = data.inputs.map((name) => new Option(name, name, false, name === data.inputName));
  findElement(root, ".input", HTMLSelectElement).replaceChildren(...options);
}

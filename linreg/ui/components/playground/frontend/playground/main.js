/** @file The playground: it applies each change of the settings to the descents, the panels and the controls. */

import { fillTemplate, findElement, reducedMotionQuery, setText } from "../stage/dom.js";
import { bindGestures } from "../stage/gestures.js";
import { formatNumber } from "../stage/numbers.js";
import { getController, Stage } from "../stage/stage.js";
import { ChallengeBoard } from "./challenges.js";
import { bindControls, renderControls, renderInputOptions } from "./controls.js";
import { buildProblem, computeStatistics, getScaler } from "./descent.js";
import { createStartGestures, PointEditor } from "./editing.js";
import { buildScene, runExperiment } from "./experiment.js";
import { computePointDomain, drawLineView, FREEHAND_DOMAIN, getLineAt } from "./line_view.js";
import { carryRate, getDefaultRate } from "./rates.js";
import { SettingsStore } from "./settings.js";

/** @import {Plot} from "../stage/plot.js" */
/** @import {Component, Labels, Pair} from "../stage/types.js" */
/** @import {Experiment, Transition} from "./experiment.js" */
/** @import {Settings} from "./settings.js" */
/**
 * @typedef {object} PlaygroundData
 * @property {Pair[]} sample
 * @property {string[]} inputs
 * @property {string} inputName
 * @property {[string, string]} axisTitles
 * @property {string} caption
 * @property {number} maxPointCount
 * @property {Omit<Settings, "rate"> & {rate: number | null}} settings
 * @property {Labels} labels
 */

const TRANSITION_SECONDS = 0.9;

export class Playground {
  /** @type {Experiment | null} Null while the points determine no line. */
  experiment = null;
  /** @type {Experiment | null} During a change of scaling, this is between the old experiment and the new. */
  #shownExperiment = null;
  /** @type {Transition | null} */
  #transition = null;
  /** @type {Pair[]} */
  #committedPoints = [];
  #root;
  #component;
  #editor;
  #challenges;
  #listeners = new AbortController();

  /**
   * @param {HTMLElement} root
   * @param {Component<PlaygroundData>} component
   */
  constructor(root, component) {
    this.#root = root;
    this.#component = component;
    // The time makes each value new, so that the server gets settings that it had before an Undo.
    this.store = new SettingsStore(this.#resolveSettings(), (settings) =>
      this.#component.setStateValue("change", { settings: JSON.stringify(settings), time: Date.now() }),
    );
    this.stage = new Stage(root, {
      drawFit: (plot, position) => this.#drawFit(plot, position),
      onViewChange: (is3d) => this.commitChanges({ is_3d: is3d }),
      advanceTime: (seconds) => this.#advanceTransition(seconds),
      contourGestures: createStartGestures(this),
    });
    this.#editor = new PointEditor(this);
    this.#challenges = new ChallengeBoard(root, this);
    bindGestures(this.stage.plots.fit.canvas, this.#editor);
    bindControls(root, this);
    const options = { signal: this.#listeners.signal };
    root.addEventListener("pointerdown", () => this.store.setPointerDown(true), options);
    root.addEventListener("pointerleave", ({ buttons }) => buttons || this.store.flushChanges(), options);
    const releasePointer = () => this.store.setPointerDown(false);
    for (const type of ["pointerup", "pointercancel"]) window.addEventListener(type, releasePointer, options);
    root.addEventListener("change", releasePointer, options); // a select's popup swallows the pointerup
  }

  get data() {
    return this.#component.data;
  }

  get settings() {
    return this.store.settings;
  }

  get points() {
    return this.settings.points ?? this.data.sample;
  }

  /** @param {Component<PlaygroundData>} component */
  receiveComponent(component) {
    const hasNewLabels = JSON.stringify(component.data.labels) !== JSON.stringify(this.data.labels);
    this.#component = component;
    this.stage.updateAppearance(this.data.labels);
    if (hasNewLabels) {
      this.#showExperiment(this.#shownExperiment);
      this.showNotice(this.#challenges.activeTask);
    }
    if (this.store.receiveSettings(this.#resolveSettings())) {
      renderInputOptions(this.#root, this);
      this.#showCommitted();
      this.stage.player.replayRun();
    }
    renderControls(this.#root, this);
    this.#challenges.renderCards();
  }

  /** @param {Partial<Settings>} changes */
  previewChanges(changes) {
    this.store.previewChanges(changes);
    this.#transition = null;
    this.stage.domainMode = "frozen";
    this.#updateExperiment();
    renderControls(this.#root, this);
  }

  /** @param {Pair} start The initial intercept and slope. */
  previewStart(start) {
    this.previewChanges({ start });
    this.stage.player.seekFrame(0);
  }

  /** @param {Partial<Settings>} changes */
  commitChanges(changes) {
    const previousPoints = this.#committedPoints;
    this.store.previewChanges(changes);
    this.store.commitChanges();
    this.#showCommitted();
    this.#challenges.checkSolutions(previousPoints);
  }

  /** @param {Partial<Settings>} changes */
  commitAndReplay(changes) {
    this.commitChanges(changes);
    this.stage.player.replayRun();
  }

  /**
   * Apply `changes` with the default rate for their points, and without checking the challenges.
   * @param {Partial<Settings> | null} changes Null keeps the settings.
   */
  loadPreset(changes) {
    if (changes) {
      this.store.previewChanges(changes);
      this.store.previewChanges({ rate: this.#computeDefaultRate(this.settings) });
      this.store.commitChanges();
    }
    this.#showCommitted();
    if (changes) this.stage.player.replayRun();
  }

  /** @param {string} scaling */
  changeScaling(scaling) {
    const { experiment, settings } = this;
    if (!experiment) return this.loadPreset({ scaling });
    const { statistics } = experiment.problem;
    const [previousLimit, limit] = [settings.scaling, scaling].map(
      (name) => buildProblem(statistics, getScaler(statistics, name)).limit,
    );
    const rate = carryRate(settings.rate, previousLimit, limit);
    this.commitAndReplay({ scaling, rate });
    if (rate !== settings.rate) {
      this.showNotice(fillTemplate(this.data.labels.rateCarried, { rate: formatNumber(rate, 3) }));
    }
    if (reducedMotionQuery.matches) return;
    this.#transition = { scaling: settings.scaling, rate: settings.rate, progress: 0 };
    this.#advanceTransition(0);
  }

  /** @param {string} inputName The server answers with this input's sample. */
  changeInput(inputName) {
    this.store.previewChanges({ input_name: inputName });
    this.store.commitChanges();
    this.store.flushChanges();
  }

  exportPoints() {
    this.store.dispose();
    this.#component.setTriggerValue("export", JSON.stringify(this.settings));
  }

  /**
   * Show `text` until the next change.
   * @param {string} text
   * @param {"info" | "success"} tone
   */
  showNotice(text, tone = "info") {
    setText(this.#root, ".notice", text);
    findElement(this.#root, ".notice", HTMLElement).dataset.tone = tone;
  }

  dispose() {
    this.#listeners.abort();
    this.stage.dispose();
    this.store.dispose();
  }

  /** @returns {Settings} */
  #resolveSettings() {
    const { settings } = this.data;
    return { ...settings, rate: settings.rate ?? this.#computeDefaultRate(settings) };
  }

  /** @param {Pick<Settings, "points" | "scaling">} settings */
  #computeDefaultRate({ points, scaling }) {
    const statistics = computeStatistics(points ?? this.data.sample);
    if (statistics) return getDefaultRate(buildProblem(statistics, getScaler(statistics, scaling)));
    return scaling === "none" ? 0.01 : 1; // stable for any points on the freehand axes
  }

  #showCommitted() {
    this.#transition = null;
    this.#committedPoints = this.points;
    this.stage.plots.fit.domain = this.settings.is_freehand
      ? FREEHAND_DOMAIN
      : computePointDomain(this.data.sample);
    this.stage.domainMode = "eased";
    this.stage.setView(this.settings.is_3d);
    this.#updateExperiment();
    this.showNotice(this.#challenges.activeTask);
    renderControls(this.#root, this);
  }

  #updateExperiment() {
    const statistics = computeStatistics(this.points);
    this.experiment = statistics && runExperiment(statistics, this.settings, null);
    this.#showExperiment(this.experiment);
  }

  /** @param {Experiment | null} experiment */
  #showExperiment(experiment) {
    this.#shownExperiment = experiment;
    this.stage.setScene(experiment && buildScene(experiment, this.data.labels));
  }

  /** @param {number} seconds */
  #advanceTransition(seconds) {
    if (!this.#transition || !this.experiment) return false;
    this.#transition.progress += seconds / TRANSITION_SECONDS;
    if (this.#transition.progress >= 1) this.#transition = null;
    this.stage.domainMode = this.#transition ? "immediate" : "eased";
    this.#showExperiment(runExperiment(this.experiment.problem.statistics, this.settings, this.#transition));
    return true;
  }

  /** @type {(plot: Plot, position: number) => void} */
  #drawFit(plot, position) {
    const [{ points, data }, experiment] = [this, this.#shownExperiment];
    /** @type {[string, string]} */
    const axisTitles = this.settings.is_freehand ? ["x", "y"] : data.axisTitles;
    drawLineView(plot, {
      points,
      experiment,
      position,
      axisTitles,
      selectedIndex: this.#editor.selectedIndex,
    });
    let equation = "";
    if (experiment) {
      const [intercept, slope] = getLineAt(experiment, Math.floor(position));
      const slopeTerm = `${slope < 0 ? "−" : "+"} ${formatNumber(Math.abs(slope))} × ${axisTitles[0]}`;
      equation = `${axisTitles[1]} = ${formatNumber(intercept)} ${slopeTerm}`;
    }
    setText(this.#root, ".equation", equation);
  }
}

/** @param {Component<PlaygroundData>} component */
export default function mountPlayground(component) {
  const [playground, dispose] = getController(
    component.parentElement,
    (root) => new Playground(root, component),
  );
  playground.receiveComponent(component);
  return dispose;
}

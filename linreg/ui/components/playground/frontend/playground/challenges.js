/** @file The challenges, each with the settings that it starts from and the check of its solution. */

import { fillTemplate, findElement, reducedMotionQuery, setText } from "../stage/dom.js";
import { computeStatistics } from "./descent.js";

/** @import {Pair} from "../stage/types.js" */
/** @import {Experiment} from "./experiment.js" */
/** @import {Playground} from "./main.js" */
/** @import {Settings} from "./settings.js" */
/**
 * @typedef {object} Challenge
 * @property {Partial<Settings>} setup
 * @property {(experiment: Experiment, settings: Settings, previousPoints: Pair[]) => boolean} isSolved
 */

/** @type {Pair[]} */
const GENTLE_SLOPE_POINTS = [3.6, 4.9, 4.1, 5.3, 4.6, 5.9, 5.2].map((y, index) => [index + 2, y]);
/** @type {Partial<Settings>} */
const VALLEY_SETUP = { method: "gd", scaling: "minmax", start: [0, 0] };

/** @type {Record<string, Challenge>} */
const CHALLENGES = {
  tenSteps: {
    setup: VALLEY_SETUP,
    isSolved: ({ descents }, { start }) =>
      start.every((coefficient) => coefficient === 0) &&
      descents.some(({ status, endStep }) => status === "converged" && endStep > 0 && endStep < 10),
  },
  flip: {
    setup: { ...VALLEY_SETUP, points: GENTLE_SLOPE_POINTS, is_freehand: true },
    isSolved: ({ problem: { statistics } }, _, previousPoints) => {
      const { points, slope } = statistics;
      const movedPoints = points.filter((point, index) => String(point) !== String(previousPoints[index]));
      const isOneMove = points.length === previousPoints.length && movedPoints.length === 1;
      return isOneMove && slope * (computeStatistics(previousPoints)?.slope ?? 0) < 0;
    },
  },
  edge: {
    setup: VALLEY_SETUP,
    isSolved: ({ problem, rate, descents }) =>
      rate < 1.05 * problem.limit &&
      descents.some(({ method, status }) => method === "gd" && status === "diverged"),
  },
  race: {
    setup: { ...VALLEY_SETUP, method: "race", beta: 0.1 },
    isSolved: ({ descents }) => {
      const [batch, momentum] = ["gd", "momentum"].map((name) =>
        descents.find(({ method }) => method === name),
      );
      if (!batch || batch.status === "diverged" || momentum?.status !== "converged") return false;
      return 3 * momentum.endStep < batch.endStep;
    },
  },
};

/** @type {Set<string>} It outlives the component, so that progress survives a visit to another page. */
const solvedChallenges = new Set();

export class ChallengeBoard {
  #playground;
  #root;
  #activeName = "";

  /**
   * @param {HTMLElement} root
   * @param {Playground} playground
   */
  constructor(root, playground) {
    this.#root = root;
    this.#playground = playground;
    for (const name of Object.keys(CHALLENGES))
      this.#getCard(name).onclick = () => this.#startChallenge(name);
  }

  /**
   * Mark every challenge that the user's last change has solved.
   * @param {Pair[]} previousPoints The points before that change.
   */
  checkSolutions(previousPoints) {
    const { experiment, settings } = this.#playground;
    for (const [name, { isSolved }] of Object.entries(CHALLENGES)) {
      const isOpen = name === this.#activeName || !solvedChallenges.has(name);
      if (!isOpen || !experiment || !isSolved(experiment, settings, previousPoints)) continue;
      solvedChallenges.add(name);
      if (name === this.#activeName) this.#activeName = "";
      const { labels } = this.#playground.data;
      const values = { title: labels[`${name}Title`], explanation: labels[`${name}Solution`] };
      this.#playground.showNotice(fillTemplate(labels.challengeSolved, values), "success");
    }
    this.renderCards();
  }

  /** The task of the challenge that was started and is not solved yet, or "". */
  get activeTask() {
    return this.#activeName && this.#playground.data.labels[`${this.#activeName}Task`];
  }

  renderCards() {
    const { labels } = this.#playground.data;
    for (const name of Object.keys(CHALLENGES)) {
      const [card, isSolved] = [this.#getCard(name), solvedChallenges.has(name)];
      card.classList.toggle("solved", isSolved);
      card.ariaPressed = String(name === this.#activeName);
      setText(card, "strong", labels[`${name}Title`]);
      setText(card, "span", labels[isSolved ? `${name}Solution` : `${name}Task`]);
    }
  }

  /** @param {string} name */
  #getCard(name) {
    return findElement(this.#root, `[data-challenge=${name}]`, HTMLButtonElement);
  }

  /** @param {string} name */
  #startChallenge(name) {
    this.#activeName = name === this.#activeName ? "" : name;
    this.#playground.loadPreset(this.#activeName ? CHALLENGES[name].setup : null);
    this.renderCards();
    const behavior = reducedMotionQuery.matches ? "instant" : "smooth";
    findElement(this.#root, ".panels", HTMLElement).scrollIntoView({ behavior, block: "nearest" });
  }
}

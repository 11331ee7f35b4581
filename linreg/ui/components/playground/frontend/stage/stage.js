/** @file The three panels and their animation loop, which runs only while something visible moves. */

import { drawContours } from "./contours.js";
import { drawCostCurves, getStepAt } from "./cost_curves.js";
import { applyLabels, fillTemplate, findElement, reducedMotionQuery, resolveTheme, setText } from "./dom.js";
import { bindGestures } from "./gestures.js";
import { downloadPanels } from "./image_export.js";
import { formatNumber, getFramesAround, interpolatePair } from "./numbers.js";
import { Player } from "./player.js";
import { Plot } from "./plot.js";
import { computeSurfaceDomain } from "./surface.js";
import { drawSurface3d, INITIAL_CAMERA, turnCamera } from "./surface_3d.js";

/** @import {Gestures} from "./gestures.js" */
/** @import {Labels, Pair, Scene} from "./types.js" */
/**
 * @typedef {object} StageOwner
 * @property {(plot: Plot, position: number) => void} drawFit
 * @property {(is3d: boolean) => void} onViewChange
 * @property {(seconds: number) => boolean} [advanceTime] Return whether the owner is still animating.
 * @property {Gestures} [contourGestures]
 */

// A hidden tab gets no frames, so its playback resumes where it stopped.
const MAX_FRAME_SECONDS = 0.1;
const DOMAIN_EASING_SECONDS = 0.09;

export class Stage {
  /** @type {Scene | null} */
  scene = null;
  /** @type {Labels} */
  labels = {};
  /** @type {"eased" | "immediate" | "frozen"} How the contours' axes follow the scene. */
  domainMode = "eased";
  #is3d = false;
  #camera = INITIAL_CAMERA;
  #root;
  #owner;
  #observers;
  #frameId = 0;
  #previousTime = 0;
  #isOnScreen = true;
  #hasDomain = false;

  /**
   * @param {HTMLElement} root
   * @param {StageOwner} owner
   */
  constructor(root, owner) {
    this.#root = root;
    this.#owner = owner;
    const theme = resolveTheme(root);
    const createPlot = (/** @type {string} */ name) =>
      new Plot(findElement(root, `.${name} canvas`, HTMLCanvasElement), theme);
    this.plots = { fit: createPlot("fit"), surface: createPlot("surface"), cost: createPlot("cost") };
    this.player = new Player(root, () => this.requestFrame());
    bindGestures(this.plots.surface.canvas, this.#createSurfaceGestures());
    findElement(root, ".save", HTMLButtonElement).onclick = () => downloadPanels(root, this.plots.fit.theme);
    findElement(root, ".view", HTMLElement).onchange = () =>
      owner.onViewChange(findElement(root, ".view [value=surface]", HTMLInputElement).checked);

    const resizeObserver = new ResizeObserver(() => this.#resizePlots());
    const intersectionObserver = new IntersectionObserver((entries) => {
      this.#isOnScreen = Boolean(entries.at(-1)?.isIntersecting);
      this.requestFrame();
    });
    for (const plot of Object.values(this.plots)) resizeObserver.observe(plot.canvas);
    intersectionObserver.observe(findElement(root, ".panels", HTMLElement));
    this.#observers = [resizeObserver, intersectionObserver];
    document.fonts.ready.then(() => this.#resizePlots());
  }

  /**
   * Apply `labels` and the app's current theme.
   * @param {Labels} labels
   */
  updateAppearance(labels) {
    this.labels = labels;
    applyLabels(this.#root, labels);
    const theme = resolveTheme(this.#root);
    for (const plot of Object.values(this.plots)) plot.theme = theme;
    this.requestFrame();
  }

  /** @param {Scene | null} scene Null if there is no line to fit. */
  setScene(scene) {
    this.scene = scene;
    this.player.setLastFrame(Math.max(0, ...(scene?.runs ?? []).map((run) => run.costs.length - 1)));
    this.requestFrame();
  }

  /** @param {boolean} is3d */
  setView(is3d) {
    this.#is3d = is3d;
    this.#root.dataset.view = is3d ? "surface" : "contours";
    findElement(this.#root, `.view [value=${this.#root.dataset.view}]`, HTMLInputElement).checked = true;
    this.requestFrame();
  }

  requestFrame() {
    if (this.#isOnScreen) this.#frameId ||= requestAnimationFrame((time) => this.#renderFrame(time));
  }

  dispose() {
    for (const observer of this.#observers) observer.disconnect();
    cancelAnimationFrame(this.#frameId);
    this.#isOnScreen = false;
  }

  #resizePlots() {
    for (const plot of Object.values(this.plots)) plot.resizeCanvas();
    this.#hasDomain = false;
    this.#drawPanels(0); // resizing clears a canvas, so waiting for the next frame would flicker
    this.requestFrame();
  }

  /** @returns {Gestures} */
  #createSurfaceGestures() {
    const getContourGestures = () => (this.#is3d || !this.scene ? undefined : this.#owner.contourGestures);
    /** @type {(offset: Pair, camera?: typeof INITIAL_CAMERA) => void} */
    const turnBy = (offset, camera = this.#camera) => {
      this.#camera = turnCamera(camera, offset);
      this.requestFrame();
    };
    return {
      findDrag: (origin, reach, isTouch) => {
        if (!this.#is3d) return getContourGestures()?.findDrag(origin, reach, isTouch) ?? null;
        const camera = this.#camera;
        return { onMove: ([x, y]) => turnBy([x - origin[0], y - origin[1]], camera) };
      },
      onTap: (pixel) => getContourGestures()?.onTap(pixel),
      onArrowKey: ([x, y]) =>
        this.#is3d ? turnBy([2 * x, 2 * y]) : getContourGestures()?.onArrowKey([x, y]),
    };
  }

  /** @param {number} time In milliseconds. */
  #renderFrame(time) {
    const seconds = this.#previousTime ? Math.min((time - this.#previousTime) / 1000, MAX_FRAME_SECONDS) : 0;
    const isOwnerAnimating = this.#owner.advanceTime?.(seconds);
    if (!isOwnerAnimating) this.player.advanceTime(seconds);
    const isEasing = this.#drawPanels(seconds);
    const isAnimating = (isOwnerAnimating || isEasing || this.player.isPlaying) && this.#isOnScreen;
    this.#previousTime = isAnimating ? time : 0;
    this.#frameId = 0;
    if (isAnimating) this.requestFrame();
  }

  /**
   * Draw every panel, and return whether the contours' axes are still moving.
   * @param {number} seconds The time since the previous frame.
   */
  #drawPanels(seconds) {
    const { scene, labels, player, plots } = this;
    if (!plots.surface.width) return false;
    const position = player.displayedPosition;
    const frame = Math.floor(position);
    const step = Math.max(0, ...(scene?.runs ?? []).map((run) => getStepAt(run, frame)));
    const stepText = fillTemplate(labels.stepCounter, { step: formatNumber(step, 9) });
    const lastRun = scene?.runs.at(-1);
    setText(this.#root, ".step-counter", stepText);
    setText(
      this.#root,
      ".cost .readout",
      lastRun ? formatNumber(getFramesAround(lastRun.costs, frame)[0]) : "",
    );
    player.renderControls(labels, stepText);
    this.#owner.drawFit(plots.fit, position);
    if (!scene) {
      for (const plot of [plots.surface, plots.cost]) plot.context.reset();
      return false;
    }
    const isEasing = this.#moveDomain(scene, seconds);
    if (this.#is3d) drawSurface3d(plots.surface, scene, position, this.#camera);
    else drawContours(plots.surface, scene, position);
    drawCostCurves(plots.cost, scene, position);
    return isEasing;
  }

  /**
   * Move the contours' axes towards those that suit `scene`, and return whether they have further to go.
   * @param {Scene} scene
   * @param {number} seconds
   */
  #moveDomain({ surface, landmarks }, seconds) {
    const plot = this.plots.surface;
    if (this.domainMode === "frozen" && this.#hasDomain) return false;
    const [current, target] = [plot.domain, computeSurfaceDomain(surface, landmarks, plot.aspectRatio)];
    const gaps = /** @type {const} */ (["x", "y"]).flatMap((axis) =>
      target[axis].map(
        (bound, index) => (bound - current[axis][index]) / (target[axis][1] - target[axis][0]),
      ),
    );
    const gap = Math.max(...gaps.map(Math.abs));
    const canEase = this.#hasDomain && this.domainMode === "eased" && !reducedMotionQuery.matches;
    const isEasing = canEase && gap > 0.002 && gap < 10;
    const fraction = 1 - Math.exp(-seconds / DOMAIN_EASING_SECONDS);
    plot.domain = isEasing
      ? {
          x: interpolatePair(current.x, target.x, fraction),
          y: interpolatePair(current.y, target.y, fraction),
        }
      : target;
    this.#hasDomain = true;
    return isEasing;
  }
}

/**
 * Return the controller of the component in `parentElement`. Streamlit calls a component's function again
 * whenever its data or the theme changes, so the controller is created once and kept on the root element.
 * @template {{dispose: () => void}} T
 * @param {ShadowRoot} parentElement
 * @param {(root: HTMLElement) => T} createController
 * @returns {[T, () => void]} The controller, and the cleanup function for Streamlit.
 */
export function getController(parentElement, createController) {
  /** @type {HTMLElement & {controller?: T}} */
  const root = findElement(parentElement, ".stage", HTMLElement);
  root.controller ??= createController(root);
  const disposeController = () => {
    root.controller?.dispose();
    root.controller = undefined;
  };
  return [root.controller, disposeController];
}

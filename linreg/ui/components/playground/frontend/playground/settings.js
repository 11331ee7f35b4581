/** @file The settings, and their exchange with the server. */

/** @import {Pair} from "../stage/types.js" */
/**
 * The fields of linreg.experiment.playground.PlaygroundSettings.
 * @typedef {object} Settings
 * @property {string | null} input_name
 * @property {number} sample_digest
 * @property {Pair[] | null} points
 * @property {boolean} is_freehand
 * @property {number} rate
 * @property {Pair} start
 * @property {string} scaling
 * @property {string} method
 * @property {number} beta
 * @property {number} batch_size
 * @property {boolean} is_3d
 */

const SEND_DELAY_MILLISECONDS = 200;

/**
 * The browser owns the settings while the page is open. The server keeps a copy, for links and for a return
 * to the page, and replaces them only when it has others: after a link, an Undo or a change of table.
 */
export class SettingsStore {
  /** @type {string[]} What the server last sent, and then what it may yet echo, as JSON. */
  #exchanged = [];
  #committed;
  #timeoutId = 0;
  #isPointerDown = false;
  #hasUnsentChange = false;
  #sendSettings;

  /**
   * @param {Settings} settings
   * @param {(settings: Settings) => void} sendSettings
   */
  constructor(settings, sendSettings) {
    this.settings = this.#committed = settings;
    this.#sendSettings = sendSettings;
  }

  /**
   * Adopt the server's `settings`, unless they are an echo. Return whether they were adopted.
   * @param {Settings} settings
   */
  receiveSettings(settings) {
    const json = JSON.stringify(settings);
    const index = this.#exchanged.indexOf(json);
    if (index >= 0) {
      this.#exchanged.splice(0, index);
      return false;
    }
    this.#exchanged = [json];
    this.#hasUnsentChange = false;
    this.settings = this.#committed = settings;
    return true;
  }

  /**
   * Apply `changes` without recording them, as during a drag.
   * @param {Partial<Settings>} changes
   */
  previewChanges(changes) {
    this.settings = { ...this.settings, ...changes };
  }

  /** Send the previewed changes soon, as one step of the app's undo history. */
  commitChanges() {
    if (JSON.stringify(this.settings) === JSON.stringify(this.#committed)) return;
    this.#committed = this.settings;
    this.#hasUnsentChange = true;
    this.#scheduleSend();
  }

  /**
   * Nothing is sent while a pointer is down, because a rerun of the page could interrupt a drag.
   * @param {boolean} isPointerDown
   */
  setPointerDown(isPointerDown) {
    this.#isPointerDown = isPointerDown;
    this.#scheduleSend();
  }

  /** Send any unsent change now. */
  flushChanges() {
    clearTimeout(this.#timeoutId);
    if (!this.#hasUnsentChange) return;
    this.#hasUnsentChange = false;
    this.#exchanged.push(JSON.stringify(this.#committed));
    this.#sendSettings(this.#committed);
  }

  dispose() {
    clearTimeout(this.#timeoutId);
  }

  #scheduleSend() {
    clearTimeout(this.#timeoutId);
    if (!this.#isPointerDown)
      this.#timeoutId = setTimeout(() => this.flushChanges(), SEND_DELAY_MILLISECONDS);
  }
}

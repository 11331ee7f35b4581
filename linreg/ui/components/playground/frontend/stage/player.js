/** @file The playback position, and the buttons and slider that control it. */

import { findElement, reducedMotionQuery } from "./dom.js";
import { clampNumber, easeInOut } from "./numbers.js";

/** @import {Labels} from "./types.js" */

// Playback accelerates, because a descent changes most in its first steps.
const INITIAL_FRAMES_PER_SECOND = 2;
const ACCELERATION_PER_SECOND = 0.3;

export class Player {
  /** The fractional index of the current frame. */
  position = 0;
  lastFrame = 0;
  isPlaying = false;
  #playButton;
  #slider;
  #onChange;

  /**
   * @param {HTMLElement} root
   * @param {() => void} onChange Called when a control has changed the position or started the playback.
   */
  constructor(root, onChange) {
    this.#onChange = onChange;
    this.#playButton = findElement(root, ".play", HTMLButtonElement);
    this.#slider = findElement(root, ".scrubber", HTMLInputElement);
    this.#playButton.onclick = () => {
      if (this.isPlaying) this.seekFrame(Math.round(this.position));
      else this.startPlayback(this.hasEnded ? 0 : this.position);
    };
    findElement(root, ".step", HTMLButtonElement).onclick = () =>
      this.seekFrame(Math.floor(this.position) + 1);
    findElement(root, ".reset", HTMLButtonElement).onclick = () => this.seekFrame(0);
    this.#slider.oninput = () => this.seekFrame(this.#slider.valueAsNumber);
  }

  get hasEnded() {
    return this.position >= this.lastFrame;
  }

  /** The position to draw. It slows down at each step, or jumps between steps for reduced motion. */
  get displayedPosition() {
    const frame = Math.floor(this.position);
    return reducedMotionQuery.matches ? frame : frame + easeInOut(this.position - frame);
  }

  /**
   * Pause at `frame`.
   * @param {number} frame
   */
  seekFrame(frame) {
    this.position = clampNumber(frame, 0, this.lastFrame);
    this.isPlaying = false;
    this.#onChange();
  }

  /** @param {number} position */
  startPlayback(position) {
    this.position = position;
    this.isPlaying = true;
    this.#onChange();
  }

  /** Play from the start without being asked to. For reduced motion, show the end instead. */
  replayRun() {
    if (reducedMotionQuery.matches) this.seekFrame(this.lastFrame);
    else this.startPlayback(0);
  }

  /**
   * Change the length of the playback. One that had ended stays at its end.
   * @param {number} lastFrame
   */
  setLastFrame(lastFrame) {
    this.position = this.hasEnded ? lastFrame : Math.min(this.position, lastFrame);
    this.lastFrame = lastFrame;
  }

  /** @param {number} seconds */
  advanceTime(seconds) {
    if (!this.isPlaying) return;
    const speed = INITIAL_FRAMES_PER_SECOND + ACCELERATION_PER_SECOND * this.position;
    this.position = Math.min(this.position + seconds * speed, this.lastFrame);
    this.isPlaying = !this.hasEnded;
  }

  /**
   * @param {Labels} labels
   * @param {string} stepText The slider's value for a screen reader.
   */
  renderControls(labels, stepText) {
    const action = this.isPlaying ? "pause" : "play";
    if (this.#playButton.ariaLabel !== labels[action]) {
      this.#playButton.dataset.action = action;
      this.#playButton.ariaLabel = this.#playButton.title = labels[action];
    }
    this.#slider.max = String(this.lastFrame);
    this.#slider.valueAsNumber = Math.floor(this.position);
    this.#slider.ariaValueText = stepText;
    this.#slider.style.setProperty("--fill", String(Math.floor(this.position) / (this.lastFrame || 1)));
  }
}

/** @file Saves the panels as one PNG image. */

import { findElement } from "./dom.js";

/** @import {Theme} from "./types.js" */

/**
 * Download the canvases under `root`, in their layout and with their titles, on the background of `theme`.
 * @param {HTMLElement} root
 * @param {Theme} theme
 */
export function downloadPanels(root, theme) {
  const bounds = findElement(root, ".panels", HTMLElement).getBoundingClientRect();
  const image = document.createElement("canvas");
  [image.width, image.height] = [bounds.width * devicePixelRatio, bounds.height * devicePixelRatio];
  const context = /** @type {CanvasRenderingContext2D} */ (image.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.fillStyle = theme.background;
  context.fillRect(0, 0, bounds.width, bounds.height);
  context.fillStyle = theme.text;
  context.font = `600 14px ${theme.fontFamily}`;
  for (const panel of root.querySelectorAll(".panel")) {
    const canvas = findElement(panel, "canvas", HTMLCanvasElement);
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const [x, y] = [Math.round(left - bounds.left), Math.round(top - bounds.top)];
    context.fillText(findElement(panel, "h2", HTMLElement).textContent, x + 12, y - 10, width - 24);
    context.drawImage(canvas, x, y, width, height);
  }
  Object.assign(document.createElement("a"), { href: image.toDataURL(), download: "descent.png" }).click();
}

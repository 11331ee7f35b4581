/** @file The cost surface in three dimensions, in an orthographic projection. */

import { clampNumber } from "./numbers.js";
import { tracePolylines } from "./plot.js";
import {
  computeContourShape,
  computeOffsetRadius,
  computeRadius,
  drawPaths,
  getLevelColour,
  LEVEL_COUNT,
} from "./surface.js";

/** @import {Plot} from "./plot.js" */
/** @import {Pair, Scene} from "./types.js" */
/** @typedef {{azimuth: number, elevation: number}} Camera The angles are in radians. */

/** @type {Camera} */
export const INITIAL_CAMERA = { azimuth: 0.14, elevation: 0.56 };
const RAY_COUNT = 60;
const RIM_HEIGHT = 1.1;

/**
 * Return `camera` after a drag by `offset` pixels.
 * @type {(camera: Camera, offset: Pair) => Camera}
 */
export const turnCamera = ({ azimuth, elevation }, [x, y]) => ({
  azimuth: azimuth + x / 90,
  elevation: clampNumber(elevation + y / 140, 0.1, Math.PI / 2),
});

/** Maps θ to a floor from −1 to 1 around the optimum, and the floor to the pixels of a plot. */
class Projection {
  /**
   * @param {Plot} plot
   * @param {Scene} scene
   * @param {Camera} camera
   */
  constructor(plot, { surface, landmarks }, { azimuth, elevation }) {
    const [a, b, c] = surface.root;
    this.surface = surface;
    this.rimRadius = 1.1 * Math.max(...landmarks.map((theta) => computeRadius(surface, theta))) || 1;
    /** @type {Pair} Half of the rim's extent along each parameter. */
    this.unitSizes = [(this.rimRadius * Math.hypot(b, c)) / Math.abs(a * c), this.rimRadius / Math.abs(c)];
    this.cosAzimuth = Math.cos(azimuth);
    this.sinAzimuth = Math.sin(azimuth);
    this.cosElevation = Math.cos(elevation);
    this.sinElevation = Math.sin(elevation);
    const projectedHeight = 2.8 * this.sinElevation + RIM_HEIGHT * this.cosElevation;
    this.scale = Math.min(plot.width / 2.5, plot.height / projectedHeight);
    this.origin = [plot.width / 2, plot.height / 2 + 0.5 * this.scale * RIM_HEIGHT * this.cosElevation];
  }

  /** @type {(point: Pair) => number} */
  getRadius([u, v]) {
    return computeOffsetRadius(this.surface, [u * this.unitSizes[0], v * this.unitSizes[1]]);
  }

  /**
   * Return the pixel of the surface above `point`, or of the floor if `isOnFloor`.
   * @param {Pair} point
   * @returns {Pair}
   */
  projectPoint(point, isOnFloor = false) {
    const height = isOnFloor ? 0 : RIM_HEIGHT * Math.min(this.getRadius(point) / this.rimRadius, 100) ** 2;
    const x = point[0] * this.cosAzimuth - point[1] * this.sinAzimuth;
    const depth = point[0] * this.sinAzimuth + point[1] * this.cosAzimuth;
    const y = depth * this.sinElevation + height * this.cosElevation;
    return [this.origin[0] + this.scale * x, this.origin[1] - this.scale * y];
  }

  /** @type {(theta: Pair) => Pair} */
  projectTheta = ([x, y]) => {
    const [[x0, y0], [xUnit, yUnit]] = [this.surface.optimum, this.unitSizes];
    return this.projectPoint([(x - x0) / xUnit, (y - y0) / yUnit]);
  };
}

/**
 * Draw the surface of `scene` as `camera` sees it, and the paths at `position`.
 * @param {Plot} plot
 * @param {Scene} scene
 * @param {number} position
 * @param {Camera} camera
 */
export function drawSurface3d(plot, scene, position, camera) {
  const projection = new Projection(plot, scene, camera);
  plot.drawBackdrop([scene.surface, scene.landmarks, scene.axisTitles, camera], () => {
    drawFloor(plot, projection);
    drawMesh(plot, projection);
    drawFloorTitles(plot, projection, scene.axisTitles);
  });
  drawPaths(plot, scene, position, projection.projectTheta);
}

/** @type {(plot: Plot, projection: Projection) => void} */
function drawFloor(plot, projection) {
  const gridLines = [-1, -0.5, 0, 0.5, 1].flatMap((offset) => [
    [-1, 1].map((end) => projection.projectPoint([offset, end], true)),
    [-1, 1].map((end) => projection.projectPoint([end, offset], true)),
  ]);
  plot.drawLines(gridLines, { colour: plot.theme.text, width: 1, opacity: 0.16 });
}

/** @type {(plot: Plot, projection: Projection, titles: [string, string]) => void} */
function drawFloorTitles(plot, projection, titles) {
  /** @type {Pair[]} */
  const anchors = [
    [0, -1.15 * Math.sign(projection.cosAzimuth)],
    [-1.15 * Math.sign(projection.sinAzimuth || 1), 0],
  ];
  anchors.forEach((anchor, index) => {
    const [x, y] = projection.projectPoint(anchor, true);
    plot.context.font = `12px ${plot.theme.fontFamily}`;
    const margin = Math.min(plot.context.measureText(titles[index]).width / 2 + 4, plot.width / 2);
    plot.drawText(titles[index], [clampNumber(x, margin, plot.width - margin), y + 4], { align: "center" });
  });
}

/**
 * Return rays from the optimum to the rim, each with a floor point on every contour.
 * @type {(projection: Projection) => Pair[][]}
 */
function buildRays({ surface, unitSizes, rimRadius }) {
  const { minorAngle, minorAxis, majorAxis } = computeContourShape(surface, unitSizes);
  const [cosine, sine] = [Math.cos(minorAngle), Math.sin(minorAngle)];
  return Array.from({ length: RAY_COUNT + 1 }, (_, index) => {
    const phase = (2 * Math.PI * index) / RAY_COUNT;
    const [across, along] = [minorAxis * Math.cos(phase), majorAxis * Math.sin(phase)];
    return Array.from({ length: LEVEL_COUNT + 1 }, (_, level) => {
      const radius = (rimRadius * level) / LEVEL_COUNT;
      return [radius * (across * cosine - along * sine), radius * (across * sine + along * cosine)];
    });
  });
}

/**
 * Draw the bowl. The near wall is translucent, so that the floor of the bowl shows.
 * @type {(plot: Plot, projection: Projection) => void}
 */
function drawMesh(plot, projection) {
  const { context, theme } = plot;
  const rays = buildRays(projection);
  tracePolylines(context, [rays.map((ray) => projection.projectPoint(ray[LEVEL_COUNT], true))]);
  context.fillStyle = "rgb(0 0 0 / 8%)"; // the shadow on the floor
  context.fill();
  const faces = rays.slice(1).flatMap((ray, index) =>
    ray.slice(1).map((point, innerLevel) => {
      const corners = [ray[innerLevel], point, rays[index][innerLevel + 1], rays[index][innerLevel]];
      const pixels = corners.map((corner) => projection.projectPoint(corner));
      const [[x0, y0], [x1, y1], [x2, y2], [x3, y3]] = pixels;
      const isNearWall = (x2 - x0) * (y3 - y1) < (y2 - y0) * (x3 - x1);
      return { pixels, isNearWall, level: innerLevel + 1, hasRib: index % 3 === 2 };
    }),
  );
  // The bowl is convex, so its near wall covers its far wall, and neither covers itself.
  for (const isNear of [false, true]) {
    const wall = faces.filter(({ isNearWall }) => isNearWall === isNear);
    context.globalAlpha = isNear ? 0.45 : 1;
    for (const [level, band] of Map.groupBy(wall, (face) => face.level)) {
      tracePolylines(
        context,
        band.map(({ pixels }) => pixels),
      );
      // The rim keeps some colour, so that it is distinct from the panel.
      context.fillStyle = getLevelColour(theme, 1 + 0.7 * (level - 1));
      context.fill();
    }
    const edges = wall.map(({ pixels, hasRib }) => pixels.slice(hasRib ? 0 : 1, 3));
    plot.drawLines(edges, { colour: theme.text, width: 0.7, opacity: isNear ? 0.1 : 0.18 });
  }
  const rim = rays.map((ray) => projection.projectPoint(ray[LEVEL_COUNT]));
  plot.drawLines([rim], { colour: theme.point, width: 1.2, opacity: 0.7 });
}

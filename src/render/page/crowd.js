// Hundreds of lines as one picture. They are counted into pixels here, as a browser strokes them too slowly for a drag.

import { areAlike, isLive, isShown } from "./data.js";
import { html } from "./dom.js";

/** @import { Series } from "./data.js" */
/** @import { Frame } from "./lines.js" */

/** For each count of the saved lines and of the present ones in a pixel, up to 15, its colour. It suits a dark page too. */
const crowdColours = new Uint32Array(256);
const crowdBytes = new Uint8ClampedArray(crowdColours.buffer);
for (let counts = 1; counts < 256; counts++) {
  const blue = 1 - 0.72 ** (counts % 16);
  const grey = (1 - 0.94 ** Math.floor(counts / 16)) * (1 - blue);
  const colour = [31, 131, 198].map((part) => (blue * part + grey * 136) / (blue + grey));
  crowdBytes.set([...colour, 255 * (blue + grey)], 4 * counts);
}

const DOT = 4;

/** @typedef {{width: number, height: number, zoom: number}} Size In the picture's own pixels, which `zoom` make one of the page's. */

/**
 * Counts how many lines cross each pixel. It marks where each starts and ends in a column, and then sums down the columns.
 * @param {Series[]} all
 * @param {Frame} frame
 * @param {Size} size
 * @param {Int32Array} counts
 */
function countLines(all, frame, { width, zoom }, counts) {
  counts.fill(0);
  const radius = Math.round(DOT * zoom);
  /** @type {[number[], number[]]} */
  let [knownLevels, columns] = [[], []];
  for (const { levels, values } of all) {
    if (!areAlike(levels, knownLevels)) {
      [knownLevels, columns] = [levels, levels.map((level) => Math.floor(zoom * frame.x(level)))];
    }
    // Heights are in 1024ths of a pixel, so that the inner loop has only whole numbers.
    let column = -1;
    let y = 0;
    for (let index = 0; index < values.length; index++) {
      if (!isShown(values[index], frame.options)) {
        column = -1;
        continue;
      }
      const nextColumn = columns[index];
      const nextY = (1024 * zoom * frame.y(values[index])) | 0;
      if (column < 0 && (index + 1 === values.length || !isShown(values[index + 1], frame.options))) {
        for (let step = 1 - radius; step < radius; step++) {
          const half = Math.round(Math.sqrt(radius ** 2 - step ** 2));
          counts[((nextY >> 10) - half) * width + nextColumn + step] += 3;
          counts[((nextY >> 10) + half) * width + nextColumn + step] -= 3;
        }
      } else if (column >= 0) {
        const steps = Math.max(nextColumn - column, 1);
        const slope = ((nextY - y) / steps) | 0;
        // Where many points share a column, only those that leave the pixel add to the line.
        if (column === nextColumn && nextY >> 10 === y >> 10) continue;
        for (const end = column + steps; column < end; column++, y += slope) {
          counts[((slope < 0 ? y + slope : y) >> 10) * width + column]++;
          counts[(((slope < 0 ? y : y + slope) >> 10) + 1) * width + column]--;
        }
      }
      column = nextColumn;
      y = nextY;
    }
  }
  for (let pixel = width; pixel < counts.length; pixel++) counts[pixel] += counts[pixel - width];
}

/**
 * Fresh memory costs a drag more than the counting does, so each chart keeps its own. Most steps leave
 * the axes alone, and so the saved lines too.
 * @typedef {{canvas: HTMLCanvasElement, image: ImageData, present: Int32Array, saved: Int32Array, look: unknown[]}} Surface
 * @type {Map<string, Surface>}
 */
const surfaces = new Map();

/** @type {(stat: string, size: Size) => Surface} */
function surfaceFor(stat, { width, height }) {
  const old = surfaces.get(stat);
  if (old?.image.width === width && old.image.height === height) return old;
  const canvas = /** @type {HTMLCanvasElement} */ (html("canvas", { width, height }));
  const [present, saved] = [new Int32Array(width * height), new Int32Array(width * height)];
  const surface = { canvas, image: new ImageData(width, height), present, saved, look: [] };
  if (isLive) surfaces.set(stat, surface);
  return surface;
}

/**
 * @param {string} stat
 * @param {Series[]} all
 * @param {Frame} frame
 * @param {[number, number]} room
 */
export function crowdOf(stat, all, frame, room) {
  const zoom = Math.min(devicePixelRatio, 1.5);
  const size = { width: Math.round(room[0] * zoom), height: Math.round(room[1] * zoom), zoom };
  const surface = surfaceFor(stat, size);
  const { canvas, image, present, saved } = surface;
  countLines(all, frame, size, present);
  const before = all.flatMap((series) => series.saved ?? []);
  const look = [frame.left, `${frame.levels.ticks}`, `${frame.values.ticks.map((tick) => [tick, frame.y(tick)])}`, ...before];
  if (!areAlike(look, surface.look)) countLines(before, frame, size, saved);
  surface.look = look;
  const pixels = new Uint32Array(image.data.buffer);
  for (let pixel = 0; pixel < pixels.length; pixel++) {
    pixels[pixel] = crowdColours[16 * Math.min(saved[pixel], 15) + Math.min(present[pixel], 15)];
  }
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  return canvas;
}

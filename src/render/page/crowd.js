// Hundreds of lines as one picture. They are counted into pixels here, as a browser strokes them too slowly for a drag.

import { isShown } from "./data.js";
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
 * How many lines cross each pixel. It marks where each starts and ends in a column, and then sums down the columns.
 * @param {Series[]} all
 * @param {Frame} frame
 * @param {Size} size
 */
function countsOf(all, frame, { width, height, zoom }) {
  const counts = new Int32Array(width * height);
  const radius = Math.round(DOT * zoom);
  /** @type {[number[], number[]]} */
  let [knownLevels, columns] = [[], []];
  for (const { levels, values } of all) {
    if (levels.length !== knownLevels.length || levels.some((level, index) => level !== knownLevels[index])) {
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
  return counts;
}

/** The saved lines of each chart, by the first of them. Most steps of a drag leave the axes alone. @type {WeakMap<Series, {look: string, counts: Int32Array}>} */
const savedCounts = new WeakMap();

/** @type {(saved: Series[], frame: Frame, size: Size) => Int32Array | undefined} */
function countsOfSaved(saved, frame, size) {
  if (saved.length === 0) return undefined;
  const ticks = frame.values.ticks.map((tick) => [tick, frame.y(tick)]);
  const look = JSON.stringify([size, frame.options, frame.left, frame.levels.ticks, ticks, saved.map(({ entity }) => entity)]);
  const old = savedCounts.get(saved[0]);
  const counts = old?.look === look ? old.counts : countsOf(saved, frame, size);
  savedCounts.set(saved[0], { look, counts });
  return counts;
}

/**
 * @param {Series[]} all
 * @param {Frame} frame
 * @param {[number, number]} room
 */
export function crowdOf(all, frame, room) {
  const zoom = Math.min(devicePixelRatio, 1.5);
  const [width, height] = room.map((pixels) => Math.round(pixels * zoom));
  const present = countsOf(all, frame, { width, height, zoom });
  const saved = countsOfSaved(all.flatMap((series) => series.saved ?? []), frame, { width, height, zoom });
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let pixel = 0; pixel < pixels.length; pixel++) {
    const old = saved ? saved[pixel] : 0;
    if (old | present[pixel]) pixels[pixel] = crowdColours[16 * Math.min(old, 15) + Math.min(present[pixel], 15)];
  }
  const canvas = /** @type {HTMLCanvasElement} */ (html("canvas", { width, height }));
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  return canvas;
}

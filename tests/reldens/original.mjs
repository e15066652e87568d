// Runs the original generators, from the folder named by NODE_PATH.
// As a program: node original.mjs JOB INPUT [PLAYERS]
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

// Only `require` looks in NODE_PATH.
const generators = createRequire(import.meta.url)("@reldens/game-data-generator");

/** @type {Record<string, string>} */
const CLASSES = {
  "attributes-per-level": "AttributesPerLevel",
  "players-experience-per-level": "PlayersExperiencePerLevel",
  "monsters-experience-per-level": "MonstersExperiencePerLevel",
};

/**
 * @param {string} job
 * @param {string} input The path of the generator's input.
 * @param {string} [players] The path of the players' table, for monsters.
 * @returns {Promise<void>}
 */
export async function generate(job, input, players) {
  const read = (/** @type {string} */ path) => JSON.parse(readFileSync(path, "utf8"));
  const levels = players === undefined ? {} : { levelsExperienceByKey: read(players) };
  await new generators[CLASSES[job]]({ ...read(input), ...levels }).generate();
}

if (process.argv[1] === import.meta.filename) {
  const [job, input, players] = process.argv.slice(2);
  generate(job, input, players);
}

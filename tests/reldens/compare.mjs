// Gives levelmod and the original generators the same seeded random inputs, and compares the bytes.
// node compare.mjs BINARY, in an empty folder.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { generate } from "./original.mjs";
import { number, random } from "./random.mjs";

const ROUNDS = 100;
const NAMES = ["hp", "mAtk", "7", "10", "007", "élan", 'a "b"', "x/y", "dodge", "tab\t", "__v"];

/**
 * @template T
 * @param {readonly (string | number)[]} keys
 * @param {number} share How many of the keys to take, from 0 to 1.
 * @param {() => T} value
 * @returns {Record<string, T>}
 */
function some(keys, share, value) {
  return Object.fromEntries(keys.filter(() => random() < share).map((key) => [key, value()]));
}

/** @returns {object} An input whose ranges each have one outcome. */
function attributes() {
  const templateBase = { life: number(1, 1e4), ...some(NAMES, 0.4, () => number(-50, 500)) };
  const scale = () => {
    const end = number(-3, 30);
    return random() < 0.5 ? end : { min: end, max: end };
  };
  return {
    templateBase,
    typeTemplates: some(NAMES, 0.3, () => some(Object.keys(templateBase), 0.7, scale)),
    typesVariations: some(NAMES, 0.3, () => ({ min: number(0, 3), max: number(1, 5) })),
    maxLevel: number(1, 40),
    typeScaleFactorRandom: random(),
    ...some(["scaleDivisor", "levelDivisor"], 0.5, () => number(2, 30)),
    ...some(["setBaseAsInitialLevel"], 0.5, () => random() < 0.7),
  };
}

const LEVELS = Array.from({ length: 80 }, (_, level) => level);

/** @returns {object} */
function players() {
  return {
    startExp: number(1, 5000),
    baseGrowthFactor: number(1, 3),
    maxLevel: number(1, 90),
    baseGrowthFactorPerLevel: some(LEVELS, 0.08, () => number(0.8, 2)),
    ...some(["growthIncrease"], 0.6, () => (random() - 0.4) / 50),
  };
}

/** @returns {object} */
function monsters() {
  return {
    variations: some(NAMES, 0.3, () => number(1, 60)),
    decrementProportionPerLevel: some(LEVELS, 0.1, () => number(0, 3)),
  };
}

/**
 * @param {string} binary
 * @param {string} job
 * @param {object} input
 * @param {string[]} extra The players' table, for monsters.
 * @returns {Promise<boolean>} Whether both wrote the same bytes.
 */
async function agree(binary, job, input, extra) {
  const output = `generated/${job}.json`;
  writeFileSync("input.json", JSON.stringify({ ...input, jsonFileName: `${job}.json` }));
  rmSync(output, { force: true });
  await generate(job, "input.json", extra[0]);
  const theirs = readFileSync(output);
  rmSync(output);
  execFileSync(binary, ["reldens", job, "input.json", ...extra], { stdio: "pipe" });
  const isSame = theirs.equals(readFileSync(output));
  if (!isSame) {
    console.log(`${job} differs on ${JSON.stringify(input)}`);
  }
  return isSame;
}

/**
 * @param {string} binary
 * @returns {Promise<void>}
 */
async function main(binary) {
  const verdicts = [];
  for (let round = 0; round < ROUNDS; round += 1) {
    const table = "generated/players-experience-per-level.json";
    verdicts.push(
      await agree(binary, "attributes-per-level", attributes(), []),
      await agree(binary, "players-experience-per-level", players(), []),
      await agree(binary, "monsters-experience-per-level", monsters(), [table]),
    );
  }
  const failed = verdicts.filter((isSame) => !isSame).length;
  console.log(`reldens: ${verdicts.length - failed} passed, ${failed} failed`);
  process.exitCode = failed === 0 ? 0 : 1;
}

main(process.argv[2]);

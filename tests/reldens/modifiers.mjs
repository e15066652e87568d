// Levels players up with Reldens' own modifiers, and compares each stat with levelmod's.
// node modifiers.mjs BINARY, in an empty folder.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { number, random } from "./random.mjs";

const { Modifier } = createRequire(import.meta.url)("@reldens/modifiers");

const OPERATIONS = [1, 2, 3, 4, 5, 6, 7, 9];
const ROUNDS = 25;
const LAST_LEVEL = 30;

/**
 * @param {string} binary
 * @param {number} operation
 * @returns {boolean}
 */
function agree(binary, operation) {
  const start = number(-50, 500);
  const player = { hp: start };
  const theirs = [start];
  /** @type {Record<number, object>} */
  const levels = { 1: { mage: { hp: 99 } } };
  for (let level = 2; level <= LAST_LEVEL; level += 1) {
    const value = number(-20, 60);
    const hasCell = random() < 0.9;
    levels[level] = { mage: hasCell ? { hp: value } : {} };
    if (hasCell) {
      new Modifier({ key: "inc_hp", propertyKey: "hp", operation, value }).apply(player);
    }
    theirs.push(player.hp);
  }
  const input = JSON.stringify({ operationId: operation, statsByVariation: { player: levels } });
  writeFileSync("stats.json", input);
  const call = ["eval", "stats.json", `--base=hp=${start}`, "--format=json"];
  const printed = execFileSync(binary, call, { stdio: "pipe", encoding: "utf8" });
  /** @type {{ stats: { hp: number } }[]} */
  const ours = JSON.parse(printed).entities[0].levels;
  const isSame = theirs.every((value, row) => ours[row].stats.hp === value);
  if (!isSame) {
    console.log(`from ${start}, the stats differ on ${input}`);
  }
  return isSame;
}

const verdicts = OPERATIONS.flatMap((operation) =>
  Array.from({ length: ROUNDS }, () => agree(process.argv[2], operation)),
);
const failed = verdicts.filter((isSame) => !isSame).length;
console.log(`reldens modifiers: ${verdicts.length - failed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;

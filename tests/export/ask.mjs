// Answers the questions of compare.py from Balance.ts, once that is compiled.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const balance = await import(pathToFileURL("Balance.js").href);

for (const question of readFileSync("questions", "utf8").split("\x1e").slice(0, -1)) {
  const [kind, entity, stat, number, worn, given] = question.split("\x1f");
  const effects = worn.split("\x1d").slice(0, -1);
  const words = given.split("\x1d");
  /** @type {Record<string, number>} */
  const inputs = {};
  for (let next = 1; next < words.length; next += 2) {
    inputs[words[next - 1]] = Number(words[next]);
  }
  console.log(`= ${balance[kind](entity, stat, Number(number), effects, inputs) ?? "none"}`);
}

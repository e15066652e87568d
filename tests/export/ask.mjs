// Answers the questions of compare.py from Balance.ts, once that is compiled.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const balance = await import(pathToFileURL("Balance.js").href);

for (const question of readFileSync("questions", "utf8").split("\x1e").slice(0, -1)) {
  const [kind, entity, stat, number, worn, given] = question.split("\x1f");
  const effects = worn.split("\x1d").slice(0, -1);
  const pairs = [...given.matchAll(/([^\x1d]*)\x1d([^\x1d]*)\x1d/g)];
  const inputs = Object.fromEntries(pairs.map(([, name, value]) => [name, Number(value)]));
  console.log(`= ${balance[kind](entity, stat, Number(number), effects, inputs) ?? "none"}`);
}

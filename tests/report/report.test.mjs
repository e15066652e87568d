// Uses the HTML report as a designer would. `run` sets LEVELMOD and CHROMIUM.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Browser, Locator, Page } from "playwright-core" */

const HOSTILE = "</script><img src=x onerror=alert(1)>";
const MONSTERS = {
  templateBase: { hp: 10, atk: 5 },
  typeTemplates: { melee: { hp: { min: 10, max: 20 }, atk: 3 }, [HOSTILE]: { hp: 4, atk: 1 } },
  typesVariations: { normal: { min: 1, max: 1 }, boss: { min: 3, max: 3 } },
  maxLevel: 20,
};

/** @type {(count: number, kind: string, stat: string) => string} */
const members = (count, kind, stat) =>
  Array.from({ length: count }, (_, n) => `"${kind}${n + 1}": (extends: "${kind}", inputs: {"${stat}": ${n + 1}}),`).join("");
const FIGHTS = `(version: 1, entities: {
  "hero": (template: true, levels: "1..9"), ${members(2, "hero", "might")}
  "rat": (template: true, levels: "1..9", stats: {"hp": "10 * size * level"}), ${members(40, "rat", "size")}
  "duel": (roles: {"a": (of: ["hero"]), "b": (of: ["rat1", "rat2"])}, stats: {"hits": "b.hp / a.might"}),
  "war": (extends: "duel", roles: {"b": (of: ["rat"])}),
})`;

const folder = mkdtempSync(join(tmpdir(), "levelmod-report-"));
/** @type {Browser} */
let browser;

before(async () => {
  const { LEVELMOD, CHROMIUM } = process.env;
  assert.ok(LEVELMOD && CHROMIUM, "start this with tests/report/run");
  writeFileSync(join(folder, "monsters.json"), JSON.stringify(MONSTERS));
  execFileSync(LEVELMOD, ["plot", "monsters.json", "-o", "report.html"], { cwd: folder });
  writeFileSync(join(folder, "fights.ron"), FIGHTS);
  for (const name of ["duel", "war"]) {
    execFileSync(LEVELMOD, ["plot", "fights.ron", "--entity", name, "-o", `${name}.html`], { cwd: folder });
  }
  // Playwright itself turns off Chromium's background networking, updates and sync.
  browser = await chromium.launch({
    executablePath: CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/**
 * Tests a fresh page, which must log no error, open no dialog and request nothing.
 * @param {string} name
 * @param {(page: Page) => Promise<void>} use
 */
function pageTest(name, use, file = "report.html") {
  const address = pathToFileURL(join(folder, file)).href;
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(15_000);
    /** @type {string[]} */
    const faults = [];
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.url() !== address && faults.push(request.url()));
    page.on("dialog", (dialog) => {
      faults.push(`dialog: ${dialog.message()}`);
      return dialog.dismiss();
    });
    await page.goto(address);
    await use(page);
    await page.close();
    assert.deepEqual(faults, []);
  });
}

/**
 * @param {Page} page
 * @param {string} stat
 */
async function chart(page, stat) {
  const figure = page.locator("figure", {
    has: page.getByRole("heading", { name: stat, exact: true }),
  });
  await figure.locator(".plot").waitFor();
  return figure;
}

/** @param {Locator} row */
function cells(row) {
  return row.locator("td").allTextContents();
}

/** @param {Locator} element */
async function centre(element) {
  const box = await element.boundingBox();
  assert.ok(box);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/**
 * Points above the label of `level`, and reads an entity's row of the tooltip.
 * @param {Page} page
 * @param {string} stat
 * @param {number} level
 * @param {string} entity
 */
async function hover(page, stat, level, entity) {
  const label = (await chart(page, stat))
    .locator("text.middle")
    .getByText(`${level}`, { exact: true });
  const { x, y } = await centre(label);
  await page.mouse.move(x, y - 100);
  const tooltip = page.getByRole("tooltip");
  assert.equal(await tooltip.locator("h3").textContent(), `${stat} at level ${level}`);
  const [, , value, band] = await cells(tooltip.locator("tr", { hasText: entity }));
  return { value: Number(value), band };
}

pageTest("hovering shows the values at a level", async (page) => {
  // 5 × (1 + 3/10) × (1 + 10/10) × 3, and 10 × (1 + 4/10) × (1 + 20/10).
  assert.deepEqual(await hover(page, "atk", 10, "boss/melee"), { value: 39, band: "" });
  assert.equal((await hover(page, "hp", 20, `normal/${HOSTILE}`)).value, 42);
  await page.mouse.move(0, 0);
  assert.ok(await page.getByRole("tooltip").isHidden());
});

pageTest("a band runs from the lowest draw to the highest", async (page) => {
  // Reldens counts `min` twice, so the scale is 20 to 30: 10 × (1 + scale/10) × (1 + 10/10) × 3.
  const { value, band } = await hover(page, "hp", 10, "boss/melee");
  assert.equal(band, "180 to 240");
  assert.ok(value >= 180 && value <= 240);
  assert.equal(await (await chart(page, "hp")).locator(".band").count(), 2);
  assert.equal(await (await chart(page, "atk")).locator(".band").count(), 0);
  await page.getByLabel("Lowest to highest draw").uncheck();
  assert.equal(await (await chart(page, "hp")).locator(".band").count(), 0);
});

pageTest("the filters choose entities and stats", async (page) => {
  await page.getByLabel("Filter entities").fill("MELEE boss");
  await page.getByText("1 of 4 entities, 2 of 2 stats").waitFor();
  assert.deepEqual(await (await chart(page, "hp")).locator(".legend li").allTextContents(), [
    "boss/melee",
  ]);
  await page.getByLabel("Filter stats").fill("atk, mana");
  await page.getByText("1 of 4 entities, 1 of 2 stats").waitFor();
  assert.deepEqual(await page.locator("figure h2").allTextContents(), ["atk"]);
  await page.getByLabel("Filter entities").fill("dragon");
  await page.getByText("Nothing matches the filter.").waitFor();
});

pageTest("on the log scale, equal ratios are equally far apart", async (page) => {
  await page.getByLabel("Log scale").check();
  const ticks = (await chart(page, "hp")).locator("text.end");
  // hp runs from 10 × 1.4 × 1.1 = 15.4 to 10 × 4 × 3 × 3 = 360.
  assert.deepEqual(await ticks.allTextContents(), ["10", "20", "50", "100", "200", "500"]);
  const [ten, twenty, , hundred, twoHundred] = await Promise.all((await ticks.all()).map(centre));
  assert.ok(Math.abs(ten.y - twenty.y - (hundred.y - twoHundred.y)) < 1);
});

pageTest("the table has every level, and sorts", async (page) => {
  await page.getByRole("radio", { name: "Table" }).check();
  const rows = page.locator("#table tbody tr");
  assert.equal(await rows.count(), 4 * 20);
  const headings = await page.locator("#table th").allTextContents();
  await page.getByRole("button", { name: "atk" }).click();
  const top = await cells(rows.first());
  // 5 × 1.3 × 3 × 3 is 58.5.
  assert.deepEqual([top[0], top[1], top[headings.indexOf("atk")]], ["boss/melee", "20", "59"]);
  assert.match(top[headings.indexOf("hp")], /^\d+ \(270 to 360\)$/);
});

pageTest("the findings are listed", async (page) => {
  await page.getByRole("radio", { name: "Findings" }).check();
  const finding = page.locator("#findings .warning", { hasText: "random-falls" }).first();
  assert.match(await finding.innerText(), /monsters\.json:\d+:\d+/);
});

pageTest("a name that looks like markup is shown as text", async (page) => {
  const names = await (await chart(page, "hp")).locator(".legend li").allTextContents();
  assert.ok(names.includes(`boss/${HOSTILE}`));
  for (const name of ["Table", "Findings", "Charts"]) {
    await page.getByRole("radio", { name }).check();
    assert.equal(await page.locator("img").count(), 0);
  }
});

pageTest(
  "the slider moves a heat map's level, and a filter leaves it there",
  async (page) => {
    const values = () => page.locator(".heat td.value").allTextContents();
    assert.deepEqual(await values(), ["10", "20", "5", "10"]);
    await page.getByRole("slider").fill("2");
    assert.equal(await page.locator(".heat output").textContent(), "3");
    assert.deepEqual(await values(), ["30", "60", "15", "30"]);
    await page.getByLabel("Filter entities").fill("hero2");
    await page.getByText("Highest: 30 for hero2 and rat2.").waitFor();
    assert.deepEqual(await values(), ["15", "30"]);
  },
  "duel.html",
);

pageTest(
  "a large heat map names the pair under the pointer",
  async (page) => {
    const box = await page.locator(".heat canvas").boundingBox();
    assert.ok(box);
    await page.mouse.move(box.x + box.width - 3, box.y + box.height - 3);
    assert.equal(await page.getByRole("tooltip").textContent(), "hero2 and rat40hits: 200");
  },
  "war.html",
);

// Uses the HTML report as a designer would.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { HOSTILE, LEVELMOD, WIDE_MAP, centre, folderWith, isFirefox, members, visit } from "./browser.mjs";

/** @import { BrowserContextOptions, Locator, Page } from "playwright-core" */

const MONSTERS = {
  templateBase: { hp: 10, atk: 5 },
  typeTemplates: { melee: { hp: { min: 10, max: 20 }, atk: 3 }, [HOSTILE]: { hp: 4, atk: 1 } },
  typesVariations: { normal: { min: 1, max: 1 }, boss: { min: 3, max: 3 } },
  maxLevel: 20,
};

const FIGHTS = `(version: 1, entities: {
  "hero": (template: true, levels: "1..9"), ${members(2, "hero", "might")}
  "rat": (template: true, levels: "1..9", stats: {"hp": "10 * size * level"}), ${members(40, "rat", "size")}
  "duel": (roles: {"a": (of: ["hero"]), "b": (of: ["rat1", "rat2"])}, stats: {"hits": "b.hp / a.might"}),
  "war": (extends: "duel", roles: {"b": (of: ["rat"])}),
})`;

/**
 * Tests the report of some rules, or else of the monsters.
 * @param {string} name
 * @param {(page: Page, folder: string) => Promise<void>} use
 * @param {{rules?: string, flags?: string, screen?: BrowserContextOptions}} options
 */
function pageTest(name, use, { rules, flags, screen } = {}) {
  test(name, async () => {
    const file = rules ? "rules.ron" : "monsters.json";
    const cwd = folderWith({ [file]: rules ?? JSON.stringify(MONSTERS) });
    execFileSync(LEVELMOD, ["plot", file, "-o", "report.html", ...(flags?.split(" ") ?? [])], { cwd, stdio: "pipe" });
    await visit(pathToFileURL(join(cwd, "report.html")).href, (page) => use(page, cwd), screen);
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
  { rules: FIGHTS, flags: "--entity duel" },
);

pageTest(
  "a large heat map names the pair under the pointer",
  async (page) => {
    const box = await page.locator(".heat canvas").boundingBox();
    assert.ok(box);
    await page.mouse.move(box.x + box.width - 3, box.y + box.height - 3);
    assert.equal(await page.getByRole("tooltip").textContent(), "hero2 and rat40hits: 200");
  },
  { rules: FIGHTS, flags: "--entity war" },
);

/** @type {(levels: string, stats: string) => string} */
const hero = (levels, stats) => `(version: 1, entities: {"hero": (levels: "${levels}", stats: {${stats}})})`;

pageTest(
  "steep growth opens on a log scale, with short labels on either scale",
  async (page) => {
    const labels = async (/** @type {string} */ stat) => (await chart(page, stat)).locator("text.end").allTextContents();
    // The cost ends at 15 × 1.15^1000, which is 7.5e61. The chance falls from 50% to 0.5^1000, which is 9e-302.
    assert.deepEqual(await labels("cost"), ["1", "1e7", "1e14", "1e21", "1e28", "1e35", "1e42", "1e49", "1e56", "1e63"]);
    assert.equal(new Set(await labels("chance")).size, (await labels("chance")).length);
    assert.ok((await labels("chance")).every((label) => /^(100|1e-\d+)%$/.test(label)));
    assert.deepEqual(await labels("hp"), ["0", "200", "400", "600", "800", "1000"]);
    await page.getByLabel("Log scale").check();
    await page.getByLabel("Log scale").uncheck();
    assert.deepEqual(await labels("cost"), ["0", "2e61", "4e61", "6e61", "8e61"]);
    const line = (await (await chart(page, "cost")).locator(".plot path.line").getAttribute("d")) ?? "";
    const corners = line.slice(1).split(" ").map((corner) => corner.split(",").map(Number));
    assert.ok(corners.slice(1).every(([x, y], index) => x >= corners[index][0] && y <= corners[index][1]));
  },
  { rules: hero("1..1000", `"cost": (base: "15 * 1.15 ^ level", format: Thousands), "chance": (base: "0.5 ^ level", format: Percent), "hp": "level"`) },
);

const FORMATS = ["Thousands", "Percent", "Short"].flatMap((format) => [`format: ${format}`, `format: ${format}, places: 2`]);
const SIZES = ["0.000012345", "0.125", "1.005", "-12.34567", "999.96", "1234567.891", "2.5e13", "3e20"];

pageTest(
  "a value has the format that eval gives it",
  async (page, cwd) => {
    await page.getByRole("radio", { name: "Table" }).check();
    const shown = await page.locator("#table tbody tr").first().locator("td").allTextContents();
    const table = execFileSync(LEVELMOD, ["eval", "--format", "markdown"], { cwd, encoding: "utf8" });
    const row = table.trim().split("\n").at(-1) ?? "";
    assert.deepEqual(shown.slice(2), row.split("|").map((cell) => cell.trim()).slice(-1 - FORMATS.length * SIZES.length, -1));
  },
  { rules: hero("1..1", FORMATS.flatMap((format, a) => SIZES.map((size, b) => `"s${a}_${b}": (base: ${size}, ${format})`)).join()) },
);

pageTest(
  "a log scale names the true lowest of a heat map, and what it leaves out",
  async (page) => {
    await page.getByLabel("Log scale").check();
    await page.getByText("Lowest: -400 for hero1 and rat500.").waitFor();
    // Rats from 100, 200, 300, 400 and 500 on: 401 + 301 + 201 + 101 + 1.
    await page.getByText("1005 values of 0 or less left out of the log scale").waitFor();
  },
  { rules: WIDE_MAP, flags: "--entity war" },
);

pageTest(
  "a wide heat map has labels, keys and a table, on a narrow screen too",
  async (page) => {
    const tooltip = () => page.getByRole("tooltip").textContent();
    assert.deepEqual(await page.locator(".heat .down span").allTextContents(), ["hero1", "hero2", "hero3", "hero4", "hero5"]);
    const label = page.locator(".heat .across span").getByText("rat250", { exact: true });
    await label.evaluate((element) => element.scrollIntoView({ inline: "end" }));
    await page.mouse.move((await centre(label)).x, (await centre(page.locator(".heat .down span").nth(2))).y);
    assert.equal(await tooltip(), "hero3 and rat250lead: 50");
    await page.mouse.move(0, 0);
    await page.getByRole("button", { name: "Highest: 499 for hero5 and rat1." }).click();
    assert.equal(await tooltip(), "hero5 and rat1lead: 499");
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("ArrowUp");
    assert.equal(await tooltip(), "hero4 and rat2lead: 398");
    await page.getByRole("radio", { name: "Table" }).check();
    assert.deepEqual(await cells(page.locator(".heat tr", { hasText: "rat499" })), ["-399", "-299", "-199", "-99", "1"]);
  },
  { rules: WIDE_MAP, flags: "--entity war", screen: { viewport: { width: 390, height: 800 }, deviceScaleFactor: 2.5 } },
);

const LONG = "the_ancient_and_most_terrible_dragon_of_the_northern_wastes_and_beyond_";
const PARTY = `(version: 1, inputs: {"vigor": 5}, entities: {
  "hero": (template: true, levels: "1..3", stats: {"hp": "vigor * level", "damage": "level", "mage_power": "2 * level"}),
  "mage": (extends: "hero"), "archmage": (extends: "hero"), "Knight": (extends: "hero"),
  "foe": (template: true, levels: "1..3", stats: {"hp": "10 * level"}),
  "Night Boar": (extends: "foe"), "Boar": (extends: "foe"), "${LONG}red": (extends: "foe"), "${LONG}blue": (extends: "foe"),
  "fight": (roles: {"a": (of: ["hero"]), "b": (of: ["foe"])}, stats: {"hits": "b.hp / a.damage + level"}),
}, expect: [(entity: "mage", that: "hp >= 5")])`;

pageTest(
  "a filter takes a whole name before a part of one, and a pattern",
  async (page) => {
    /** @type {(text: string, count: number) => Promise<string[]>} */
    const filter = async (text, count) => {
      await page.getByLabel("Filter entities").fill(text);
      await page.getByText(`${count} of 19 entities`).waitFor();
      return page.locator(".heat th").allTextContents();
    };
    assert.deepEqual(await filter("mage", 5), ["Night Boar", "Boar", `${LONG}red`, `${LONG}blue`, "mage"]);
    assert.deepEqual(await filter("night boar", 4), ["Night Boar", "mage", "archmage", "Knight"]);
    assert.deepEqual(await filter("fight/mage/*oar", 2), ["Night Boar", "Boar", "mage"]);
    await filter("mage, Boar", 8);
    assert.equal(await page.locator(".heat td.value").count(), 4 + 2);
  },
  { rules: PARTY, flags: "--entity hero --entity foe --entity fight" },
);

pageTest(
  "the findings are those with the setting, and the notes are on the page",
  async (page) => {
    await page.locator("#remarks").getByText("setting `spare` changes nothing that is shown").waitFor();
    await page.getByRole("radio", { name: "Findings" }).check();
    await page.locator("#findings .error", { hasText: "hp >= 5" }).waitFor();
  },
  { rules: PARTY.replace(`"vigor": 5`, `"vigor": 5, "spare": 1`), flags: "--set vigor=1 --set spare=2" },
);

pageTest(
  "a bestiary that is met at another level is one heat map",
  async (page) => {
    await page.getByText("Each is at its own level.").waitFor();
    // The rat of level 3 meets heroes of level 1, and that of level 6 heroes of level 4.
    assert.deepEqual(await page.locator(".heat td.value").allTextContents(), ["30", "15", "15", "7.5"]);
  },
  {
    rules: `(version: 1, inputs: {"gap": 2}, entities: {
      "hero": (template: true, levels: "1..9", stats: {"hit": "might * level"}), ${members(2, "hero", "might")}
      "rat": (template: true, stats: {"hp": "10 * level"}), "a": (extends: "rat", levels: "3..3"), "b": (extends: "rat", levels: "6..6"),
      "duel": (roles: {"we": (of: ["hero"]), "foe": (of: ["rat"], level: "level + gap")}, stats: {"hits": "foe.hp / we.hit"}),
    })`,
    flags: "--entity duel",
  },
);

pageTest(
  "a tap shows a value until the next, and long names show their ends",
  async (page) => {
    const plot = (await chart(page, "hp")).locator(".plot");
    // Firefox cannot be sent a real touch from here.
    const tap = async (/** @type {Locator} */ element) => {
      if (!isFirefox) return element.tap();
      const { x: clientX, y: clientY } = await centre(element);
      for (const type of ["pointerdown", "pointerup", "pointerleave"]) {
        await element.dispatchEvent(type, { pointerType: "touch", clientX, clientY });
      }
    };
    await tap(plot);
    assert.match((await page.getByRole("tooltip").innerText()) ?? "", /hp at level 2[^]*20/);
    for (const name of await page.locator(".legend li, #tooltip .name").all()) {
      assert.ok(await name.evaluate((it) => it.scrollWidth <= it.clientWidth + 1 && it.getBoundingClientRect().right <= 390));
    }
    await tap(page.locator("h1"));
    assert.ok(await page.getByRole("tooltip").isHidden());
  },
  { rules: PARTY, flags: "--entity foe", screen: { viewport: { width: 390, height: 800 }, hasTouch: !isFirefox } },
);

pageTest(
  "a reload keeps the view",
  async (page) => {
    await page.getByRole("radio", { name: "Table" }).check();
    await page.getByRole("slider").fill("2");
    await page.getByLabel("Filter entities").fill("hero2");
    await page.getByText("Highest: 30 for hero2 and rat2.").waitFor();
    await page.getByRole("button", { name: "hits", exact: true }).click();
    await page.reload();
    await page.getByText("Highest: 30 for hero2 and rat2.").waitFor();
    assert.deepEqual(await cells(page.locator("#table tbody tr").first()), ["duel/hero2/rat2", "9", "90"]);
  },
  { rules: FIGHTS, flags: "--entity duel" },
);

pageTest(
  "the labels of a wide map tell long names apart",
  async (page) => {
    const labels = await page.locator(".heat .down span").allTextContents();
    assert.deepEqual(labels, [1, 2, 3, 4, 5].map((rank) => `Palad… rank ${rank} of th…`));
  },
  { rules: WIDE_MAP.replace(/"hero(\d)"/g, '"Paladin of rank $1 of the Silver Order"'), flags: "--entity war" },
);

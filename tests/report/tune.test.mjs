// Tunes the example game in a browser, as a designer would. `run` sets LEVELMOD, CHROMIUM and GAME.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

/** @import { Browser, Page } from "playwright-core" */

const { LEVELMOD = "", CHROMIUM = "", GAME = "" } = process.env;
const HOSTILE = "</script><img src=x onerror=alert(1)>";

/** @type {Browser} */
let browser;

before(async () => {
  assert.ok(LEVELMOD && CHROMIUM && GAME, "start this with tests/report/run");
  browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
});

after(() => browser?.close());

/**
 * @typedef {object} Desk
 * @property {Page} page
 * @property {(file: string) => string} read
 * @property {(file: string, old: string, text: string) => void} edit
 * @property {(selector: string, text: string | RegExp) => Promise<void>} shows
 * @property {(input: string, value: string) => Promise<void>} type
 * @property {() => void} stop
 */

/**
 * Tests a fresh copy of the game. The page must log no error, and ask nothing of another address.
 * @param {string} name
 * @param {(desk: Desk) => Promise<void>} use
 */
function tuneTest(name, use) {
  test(name, async () => {
    const folder = mkdtempSync(join(tmpdir(), "levelmod-tune-"));
    cpSync(GAME, folder, { recursive: true });
    const server = spawn(LEVELMOD, ["tune", "emberfall.ron", "--no-open"], { cwd: folder });
    const address = String(await once(server.stdout, "data")).trim();
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    page.setDefaultTimeout(30_000);
    /** @type {string[]} */
    const faults = [];
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
    const read = (/** @type {string} */ file) => readFileSync(join(folder, file), "utf8");
    try {
      await page.goto(address);
      await use({
        page,
        read,
        edit: (file, old, text) => writeFileSync(join(folder, file), read(file).replace(old, text)),
        shows: (selector, hasText) => page.locator(selector).filter({ hasText }).first().waitFor(),
        type: (input, value) =>
          page.getByRole("complementary").getByLabel(`${input} as a number`, { exact: true }).fill(value),
        stop: () => server.kill("SIGINT"),
      });
      assert.deepEqual(faults, []);
    } finally {
      await page.close();
      server.kill();
      rmSync(folder, { recursive: true });
    }
  });
}

tuneTest("a field takes a number as its cell does, or leaves the input alone", async ({ page, shows }) => {
  const field = page.getByLabel("ogre.bulk as a number");
  /** @param {string} text */
  const enter = async (text) => {
    await field.selectText();
    await field.pressSequentially(text);
    await field.press("Enter");
  };
  await enter("8%");
  await shows("#change-list", "2.5 → 0.08");
  await enter("1,3");
  await shows(".input [role=alert]", "“1,3” is no number here");
  await shows("#change-list", "2.5 → 0.08");
  assert.equal(await field.inputValue(), "0.08");
  await enter("1,250");
  await shows("#change-list", "2.5 → 1250");
});

tuneTest("a drag turns an expectation red, Solve mends it, and Save writes just the number", async (desk) => {
  const { page, shows } = desk;
  const original = desk.read("monsters.csv");
  await shows("#expected-count", "none failing");
  const box = await page.getByRole("slider", { name: "ogre.bulk" }).boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width, box.y + box.height / 2, { steps: 8 });
  await page.mouse.up();
  await shows("#change-list", "2.5 → 5");
  await shows("#expectations .fails", /median_of.*worst for ogre/);
  await page.locator(".saved .line").first().waitFor({ state: "attached" });

  await page.getByLabel("Solve for ogre.bulk").check();
  await page.getByLabel("Lowest ogre.bulk").fill("2.6");
  await page.getByRole("button", { name: "Solve" }).click();
  await shows("#message", "Solved");
  await shows("#expected-count", "none failing");
  const solved = await page.getByLabel("ogre.bulk as a number").inputValue();
  // Twice the median, which is the wolf's 1.4, is too much.
  assert.ok(Number(solved) >= 2.6 && Number(solved) < 2.8, solved);

  await page.getByRole("button", { name: "Save" }).click();
  await shows("#message", "Saved 1 number in monsters.csv");
  await shows("#change-count", "No unsaved changes");
  assert.equal(desk.read("monsters.csv"), original.replace("2.5", solved));
});

tuneTest("changes survive a reload, and can be undone and reset", async ({ page, shows, type }) => {
  await type("knight.vigor", "20");
  await type("rogue.might", "30");
  await page.reload();
  await shows("#change-count", "2 unsaved changes");
  await page.getByRole("radio", { name: "Table" }).check();
  // 60 + 4 × 20, which was 120.
  await shows("#table td", "120 140");
  await page.getByRole("button", { name: "Undo" }).click();
  await shows("#change-count", "1 unsaved change");
  await page.getByRole("button", { name: "Reset", exact: true }).click();
  await page.locator("#table del").first().waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Undo" }).click();
  await shows("#change-list", "15 → 20");
});

tuneTest("a point and a cell are explained, and the working follows a change", async ({ page, shows, type }) => {
  await page.locator("figure:has(h2:text-is('xp')) .plot").click();
  await shows("#working-title", /^xp of (knight|rogue) at level 1\d = /);
  await page.locator(".heat tr:has-text('rogue/iron_sword') td").nth(2).click();
  await shows("#working-title", "blows_to_win of fight/rogue/iron_sword/ogre at level 1 = 5");
  await type("ogre.bulk", "5");
  await shows("#working-title", "at level 1 = 10");
  await shows("#steps tr", /bulk = 5.*monsters\.csv/);
});

tuneTest("an edit elsewhere shows at once, and Save does not overwrite it", async (desk) => {
  const { page, shows, type } = desk;
  await type("knight.vigor", "20");
  desk.edit("emberfall.ron", '"vigor": 15', '"vigor": 16');
  await shows("#change-list", "The file now has 16");
  await page.getByRole("button", { name: "Save" }).click();
  await shows("#message", /Not saved: .* was changed to 16 /);
  assert.match(desk.read("emberfall.ron"), /"vigor": 16/);

  desk.edit("emberfall.ron", '"might": 17', '"might": 18');
  await page.getByRole("button", { name: "Keep mine" }).click();
  await page.getByRole("button", { name: "Save" }).click();
  await shows("#change-count", "No unsaved changes");
  assert.match(desk.read("emberfall.ron"), /"vigor": 20[^]*"might": 18/);
});

tuneTest("a broken file shows its errors over the last good charts, until it is mended", async (desk) => {
  const { page, shows, type } = desk;
  await type("wolf.bulk", "1.5");
  desk.edit("emberfall.ron", "40 * bulk", "40 * blk");
  await shows("#alert", /emberfall\.ron:43: there is no stat or input `blk`/);
  await shows(".legend", "boss/ogre");
  await page.getByRole("button", { name: "Save" }).click();
  await shows("#message", "the files would have an error");
  desk.edit("emberfall.ron", "40 * blk", "40 * bulk");
  await page.locator("#alert").waitFor({ state: "hidden" });
  await shows("#change-list", "1.4 → 1.5");
});

tuneTest("names stay text", async ({ page, shows, type, edit }) => {
  edit("monsters.csv", "wolf", HOSTILE);
  await type(`${HOSTILE}.bulk`, "9");
  await shows("#expectations .fails", HOSTILE);
  await page.reload();
  await shows("#change-list", HOSTILE);
  assert.equal(await page.locator("img").count(), 0);
});

tuneTest("every control works from the keyboard", async ({ page, shows, read }) => {
  /** @param {string} selector */
  const tabTo = async (selector) => {
    for (let presses = 0; !(await page.locator(`:focus:is(${selector})`).count()); presses++) {
      assert.ok(presses < 150, `Tab does not lead to ${selector}`);
      await page.keyboard.press("Tab");
    }
  };
  /** @param {string[]} keys */
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await tabTo("#input-filter");
  await page.keyboard.type("knight vig");
  await press("Tab", "Space", "Tab", "ArrowRight", "ArrowRight", "Tab", "ArrowUp");
  await shows("#change-list", "15 → 18");
  await press("Control+z");
  await shows("#change-list", "15 → 17");
  await tabTo("#solve");
  await press("Enter");
  await shows("#change-count", "No unsaved changes");
  await tabTo("#undo");
  await press("Enter");
  await tabTo("#save");
  await press("Enter");
  await shows("#message", "Not saved: there would be a new fault");
  assert.match(read("emberfall.ron"), /"vigor": 15/);

  await tabTo(".plot");
  await press("ArrowRight", "ArrowRight", "ArrowDown", "Enter");
  await shows("#working-title", "hp of rogue at level 2");
  await tabTo(".cells");
  await press("ArrowRight", "ArrowRight", "ArrowDown", "Enter");
  await shows("#working-title", "of fight/knight/steel_sword/wolf");
  await press("Escape");
  await page.locator("#working").waitFor({ state: "hidden" });
  await tabTo("#show-charts");
  await press("ArrowRight");
  await tabTo("#table");
  await press("ArrowDown", "ArrowDown", "Enter");
  await shows("#working-title", "hp of knight at level 2");
});

tuneTest("the page says that the server has stopped", async ({ page, shows, type, stop }) => {
  await type("knight.vigor", "20");
  await shows("#expectations .fails", "hp == 483");
  stop();
  await shows("#alert", "The server has stopped");
  assert.ok(await page.locator("#panel[inert]").count());
});

tuneTest("a clicked value offers a slider for a number inside its formula, which Save writes", async (desk) => {
  const { page, shows } = desk;
  await page.getByRole("radio", { name: "Table" }).check();
  await page.locator("#table td").filter({ hasText: /^120$/ }).first().click();
  await shows("#working-title", "hp of knight at level 1 = 120");
  await page.locator("#behind").getByLabel(/^60 in .* as a number/).fill("62");
  await shows("#working-title", "= 122");
  // The game expects 483 at level 20, which leaves room for a tenth.
  await page.locator("#behind").getByLabel(/^60 in .* as a number/).fill("60.1");
  await shows("#working-title", "= 120");
  await page.getByRole("button", { name: "Save" }).click();
  await shows("#message", "Saved 1 number");
  assert.match(desk.read("emberfall.ron"), /60\.1 \+ 4 \* vigor/);
});

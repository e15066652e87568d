// Tunes a game in a browser, as a designer would.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { GAME, HOSTILE, LEVELMOD, WIDE_MAP, centre, folderWith, members, visit } from "./browser.mjs";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

/**
 * @typedef {object} Desk
 * @property {Page} page
 * @property {(file: string) => string} read
 * @property {(file: string, old: string, text: string) => void} edit
 * @property {(selector: string, text: string | RegExp) => Promise<void>} shows
 * @property {(input: string, value: string) => Promise<void>} type
 * @property {() => void} stop
 * @property {(use: (desk: Desk) => Promise<void>) => Promise<void>} again Tunes the same files anew.
 */

/**
 * @param {string} cwd
 * @param {string} file
 * @param {(desk: Desk) => Promise<void>} use
 * @param {BrowserContextOptions} [screen]
 */
async function tune(cwd, file, use, screen) {
  const server = spawn(LEVELMOD, [file, "--no-open"], { cwd, env: { ...process.env, XDG_STATE_HOME: `${cwd}-state` } });
  const address = String(await once(server.stdout, "data")).trim();
  const read = (/** @type {string} */ file) => readFileSync(join(cwd, file), "utf8");
  /** @type {(page: Page) => Desk} */
  const deskAt = (page) => ({
    page,
    read,
    edit: (file, old, text) => writeFileSync(join(cwd, file), read(file).replace(old, text)),
    shows: (selector, hasText) => page.locator(selector).filter({ hasText }).first().waitFor(),
    type: (input, value) => page.getByRole("complementary").getByLabel(`${input} as a number`, { exact: true }).fill(value),
    stop: () => server.kill("SIGINT"),
    again: (use) => tune(cwd, file, use),
  });
  try {
    await visit(address, (page) => use(deskAt(page)), screen);
  } finally {
    server.kill();
  }
}

/**
 * Tests some rules, or else a fresh copy of the example game.
 * @param {string} name
 * @param {(desk: Desk) => Promise<void>} use
 * @param {{rules?: string, screen?: BrowserContextOptions}} options
 */
function tuneTest(name, use, { rules, screen } = {}) {
  test(name, async () => {
    const folder = folderWith(rules ? { "rules.ron": rules } : {});
    if (!rules) cpSync(GAME, folder, { recursive: true });
    await tune(folder, rules ? "rules.ron" : "emberfall.ron", use, screen);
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
  const tabTo = async (selector, key = "Tab") => {
    for (let presses = 0; !(await page.locator(`:focus:is(${selector})`).count()); presses++) {
      assert.ok(presses < 150, `Tab does not lead to ${selector}`);
      await page.keyboard.press(key);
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
  await tabTo("#show-charts", "Shift+Tab");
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

const SMALL = `(version: 1, inputs: {"k": 15, "twice": "2 * k", "gap": 3}, entities: {
  "hero": (template: true, levels: "1..2", stats: {"hp": (base: "100 * twice * might", format: Thousands)}), ${members(2, "hero", "might")}
  "rat": (template: true, levels: "1..2"), ${members(2, "rat", "size")}
  "fight": (roles: {"a": (of: ["hero"]), "b": (of: ["rat"])}, stats: {"odds": (base: "a.might / (b.size - gap)", format: Percent)}),
}, expect: [(entity: "hero1", that: "hp >= 3000")])`;

/** @type {(page: Page, name: string) => Promise<void>} */
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

tuneTest(
  "fights that divide by zero are marked, and the rest follows the files",
  async ({ page, shows, edit, type }) => {
    const values = () => page.locator(".heat td.value").allTextContents();
    edit("rules.ron", '"gap": 3', '"gap": 2');
    await shows("#alert", "Some numbers cannot be computed");
    await shows(".heat", "2 values in red cannot be computed");
    assert.deepEqual(await values(), ["-100%", "error", "-200%", "error"]);
    const errors = await page.locator("#alert p").allTextContents();
    assert.deepEqual(errors, [...new Set(errors)]);
    await type("gap", "0");
    await page.locator("#alert").waitFor({ state: "hidden" });
    await shows(".bars", "fight/hero2/rat2");
    await page.locator(".heat td.value").nth(1).click();
    await shows("#working-title", "odds of fight/hero1/rat2 at level 1 = 50%");
    assert.equal(await page.locator("#steps td.value").first().innerText(), "50%");
    await shows("#expectations", "is 3,000");
  },
  { rules: SMALL },
);

tuneTest(
  "a click on a wide map explains the cell of the tooltip, and so does Highest",
  async ({ page, shows }) => {
    const field = page.locator(".heat .field");
    await field.scrollIntoViewIfNeeded();
    const { x, y } = await centre(page.locator(".heat .cells"));
    for (const step of [0.1, 3.9, 4.4, 7.7]) {
      await page.mouse.move(x + 100 + step, y + 30);
      const [hero, rat] = (await page.locator("#tooltip h3").innerText()).split(" and ");
      await page.mouse.down();
      await page.mouse.up();
      await shows("#working-title", `of war/${hero}/${rat} at`);
      await page.keyboard.press("Escape");
    }
    await page.getByRole("button", { name: "Highest" }).click();
    await shows("#working-title", "lead of war/hero5/rat1 at level 1 = 499");
  },
  { rules: WIDE_MAP, screen: { deviceScaleFactor: 1.75 } },
);

tuneTest(
  "Solve leaves a formula alone in a sound game, and a message goes when it is outdated",
  async ({ page, shows, type, edit }) => {
    const goes = () => page.locator("#message p").waitFor({ state: "detached" });
    await page.getByLabel("Solve for twice").check();
    await press(page, "Solve");
    await shows("#message", "Every expectation holds as it is");
    await shows("#change-count", "No unsaved changes");

    await page.getByLabel("Solve for k").check();
    await type("k", "10");
    await press(page, "Solve");
    await shows("#message", "Solved");
    await shows("#change-count", "No unsaved changes");
    await press(page, "Undo");
    await goes();

    await press(page, "Save");
    await shows("#message", "Not saved");
    edit("rules.ron", ">= 3000", ">= 2000");
    await goes();
  },
  { rules: SMALL },
);

tuneTest(
  "a drag is followed during a long Solve, and is not overwritten",
  async ({ page, shows, type }) => {
    await page.getByLabel("Solve for k").check();
    await page.getByLabel("Keep k whole").uncheck();
    await press(page, "Solve");
    await shows("#message", "Solving");
    await type("k", "1000");
    await shows("#expected-count", "none failing");
    await shows("#message", "Solve has stopped");
    await shows("#solve", "Solve");
    assert.equal(await page.locator("#change-list .value").innerText(), "15 → 1000");
  },
  {
    rules: `(version: 1, inputs: {"k": 15}, entities: {"hero": (levels: "1..20000", stats: {"xp": "previous(xp, 0) + k + level ^ 0.3"})},
      expect: [(entity: "hero", levels: "20000..", that: "xp > 2e7")])`,
  },
);

tuneTest(
  "a clash stays guarded through Solve, and through the number of the file",
  async ({ page, shows, type, edit, read }) => {
    await type("k", "10");
    edit("rules.ron", '"k": 15', '"k": 20');
    await shows("#change-list", "The file now has 20");
    await page.getByLabel("Solve for k").check();
    await press(page, "Solve");
    await shows("#message", "Solved");
    for (const passed of ["20", "21"]) await type("k", passed);
    await shows("#change-list", "The file now has 20");
    await press(page, "Save");
    await shows("#message", /Not saved: .* was changed to 20 /);
    assert.match(read("rules.ron"), /"k": 20/);
  },
  { rules: SMALL },
);

tuneTest(
  "an emptied field keeps its number, and typing outlasts an edit of the file",
  async ({ page, shows, edit }) => {
    const field = page.getByLabel("k as a number", { exact: true });
    await field.click();
    for (const key of ["End", "Backspace", "Backspace", "Tab"]) await page.keyboard.press(key);
    assert.equal(await field.inputValue(), "15");
    await shows("#change-count", "No unsaved changes");

    await field.selectText();
    await page.keyboard.type("2.");
    edit("rules.ron", '"gap": 3', '"gap": 3, "new": 1');
    await page.getByLabel("new as a number").waitFor();
    await page.keyboard.type("7");
    await shows("#change-list", "15 → 2.7");

    await field.fill("16");
    await page.keyboard.press("Control+s");
    await shows("#message", "Saved 1 number");
    for (const key of ["End", "Backspace", "Backspace", "Tab"]) await page.keyboard.press(key);
    assert.equal(await field.inputValue(), "16");
  },
  { rules: SMALL },
);

tuneTest(
  "there is redo, and the findings follow the changes",
  async ({ page, shows, type }) => {
    await page.getByRole("radio", { name: "Findings" }).check();
    await type("k", "10");
    await shows("#findings .error", "hp >= 3000");
    await press(page, "Undo");
    await page.locator("#findings .error").waitFor({ state: "detached" });
    await page.keyboard.press("Control+Shift+Z");
    await shows("#change-list", "15 → 10");
    await press(page, "Undo");
    await type("gap", "4");
    assert.equal(await page.locator("#redo").getAttribute("aria-disabled"), "true");
  },
  { rules: SMALL },
);

tuneTest(
  "changes that were not saved are offered the next time",
  async ({ page, type, stop, shows, again }) => {
    await type("k", "20");
    await page.waitForResponse(/keep$/);
    await shows(".bars", "4,000");
    stop();
    await shows("#alert", "It will offer the changes");
    await again(async ({ page, shows }) => {
      await shows("#offer", "1 change from last time, not saved: k → 20");
      await shows("#change-count", "No unsaved changes");
      await press(page, "Restore");
      await shows("#change-list", "15 → 20");
      await press(page, "Save");
      await shows("#message", "Saved 1 number");
    });
    await again(async ({ page, shows }) => {
      await shows("#change-count", "No unsaved changes");
      assert.ok(await page.locator("#offer").isHidden());
    });
  },
  { rules: SMALL },
);

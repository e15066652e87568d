// What the browser tests share. `run` sets LEVELMOD, GAME, and BROWSER to Chromium's path or Firefox's.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { chromium, firefox } from "playwright-core";

/** @import { BrowserContextOptions, Locator, Page } from "playwright-core" */

export const { LEVELMOD = "", BROWSER = "", GAME = "" } = process.env;
export const HOSTILE = "</script><img src=x onerror=alert(1)>";
export const isFirefox = BROWSER.includes("firefox");

assert.ok(LEVELMOD && BROWSER && GAME, "start this with tests/report/run");

// Playwright itself turns off each browser's background networking, updates and sync.
const browser = isFirefox
  ? await firefox.launch({ executablePath: BROWSER, channel: "moz-firefox" })
  : await chromium.launch({ executablePath: BROWSER, args: ["--disable-gpu", "--disable-quic"] });
const root = mkdtempSync(join(tmpdir(), "levelmod-page-"));

after(async () => {
  await browser.close();
  rmSync(root, { recursive: true });
});

/** @param {Record<string, string>} files */
export function folderWith(files) {
  const folder = mkdtempSync(join(root, "game-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

/**
 * Uses a fresh page, which must log no error, open no dialog and ask nothing of another address.
 * @param {string} address
 * @param {(page: Page) => Promise<void>} use
 * @param {BrowserContextOptions} [screen]
 */
export async function visit(address, use, screen) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...screen });
  page.setDefaultTimeout(30_000);
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(address) || request.url() === "data:," || faults.push(request.url()));
  page.on("dialog", (dialog) => {
    faults.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  try {
    await page.goto(address);
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

/** @param {Locator} element */
export async function centre(element) {
  const box = await element.boundingBox();
  assert.ok(box);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/**
 * `count` entities of a kind, in which an input counts up from 1.
 * @type {(count: number, kind: string, input: string) => string}
 */
export const members = (count, kind, input) =>
  Array.from({ length: count }, (_, n) => `"${kind}${n + 1}": (extends: "${kind}", inputs: {"${input}": ${n + 1}}),`).join("");

/**
 * 5 heroes and 500 rats. A fight's `lead` is 100 × the hero's number, less the rat's.
 */
export const WIDE_MAP = `(version: 1, entities: {
  "hero": (template: true, levels: "1..2"), ${members(5, "hero", "might")}
  "rat": (template: true, levels: "1..2"), ${members(500, "rat", "size")}
  "war": (roles: {"a": (of: ["hero"]), "b": (of: ["rat"])}, stats: {"lead": "100 * a.might - b.size"}),
})`;

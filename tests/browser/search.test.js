import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import axe from "axe-core";
import { build, open, project } from "./site.js";

const rows = [10, 11, 1].map((number) => `| **F1-R${number}** | It MUST follow F1-R1, and F1-R1 again. |`).join("\n");
const filler = (page) => Array.from({ length: 1500 }, (_, word) => `w${(page * 131 + word * 17) % 9000}x common`).join(" ");
const site = build(
  project({
    "rules.md": `# Rules\n\n| ID | Text |\n|---|---|\n${rows}`,
    "adr/0007-tea.md": "# Brew tea\n\nAlways.",
    "scripts.md": "# Scripts\n\n## Latin\n\nUn café <b>très</b> fort, `<img src=x>`.\n\n## Cyrillic\n\nНовый выпуск.\n\n## Japanese\n\nこれは仕様書です。",
    "data/junit.xml": "<testsuite><testcase classname='kettle' name='boils_water'/></testsuite>",
    ...Object.fromEntries(Array.from({ length: 80 }, (_, page) => [`long/${page}.md`, `# Long ${page}\n\n${filler(page)}`])),
  }),
);

async function search(t, query) {
  const page = await open(t, `${site.url}adr/0007-tea.html`);
  await page.keyboard.press("/");
  assert.deepEqual(page.requests.filter((url) => url.includes("search")), [], "nothing loads before the first keystroke");
  await page.keyboard.insertText(query);
  await page.getByRole("status").getByText(/result/).waitFor();
  return page;
}

for (const [query, first] of [
  ["f1-r1", "rules.html#F1-R1"],
  ["ADR 7", "adr/0007-tea.html"],
  ["CAFE tres", "scripts.html#latin"],
  ["выпу", "scripts.html#cyrillic"],
  ["仕様", "scripts.html#japanese"],
  ["boils wat", "report/suites/default.html#check-kettle"],
]) {
  test(`“${query}” finds ${first} first, from file://`, async (t) => {
    const href = await (await search(t, query)).locator(".finder a").first().evaluate((link) => link.href);
    assert.ok(first.includes("check") ? href.startsWith(site.url + first) : href === site.url + first, href);
  });
}

test("an excerpt marks the match, stays text, and is accessible", async (t) => {
  const page = await search(t, "cafe");
  assert.equal(await page.locator(".finder mark").innerText(), "café");
  assert.match(await page.locator(".finder a").innerText(), /<img src=x>/);
  await page.evaluate(axe.source);
  assert.deepEqual((await page.evaluate(() => window.axe.run({ preload: false }))).violations.map(({ id }) => id), []);
});

test("the keyboard alone reaches any result", async (t) => {
  const page = await search(t, "F1-R1");
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL(/rules\.html#F1-R10$/);
});

// Verifies: PB-R25
test("a first query on 1.5 MB of text loads under 300 kB", async (t) => {
  const page = await search(t, "w17x common");
  const loaded = page.requests.filter((url) => url.includes("search")).map((url) => statSync(new URL(url)).size);
  assert.equal(await page.locator(".finder a").count(), 8);
  assert.ok(loaded.reduce((sum, size) => sum + size) < 300_000, String(loaded));
});

// Call-outs and tabs, which need no script.
import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { build, open, project } from "./site.js";

const text = `# Fares

??? tip "Folded"
    Hidden words.

=== "Adult"
    Two coins.

=== "Child"
    ## A-R1 Free

    No coins.
`;
const url = `${build(project({ "docs/index.md": text })).url}index.html`;

/** Whether the folded text, the first tab and the second tab can be seen. */
const shown = (page) => Promise.all(["Hidden words.", "Two coins.", "No coins."].map((words) => page.locator("main").getByText(words).isVisible()));

test("tabs and folded call-outs open without JavaScript", async (t) => {
  const page = await open(t, url, { javaScriptEnabled: false });
  assert.deepEqual(await shown(page), [false, true, false]);
  await page.getByText("Folded").click();
  await page.getByText("Child").press("Enter");
  assert.deepEqual(await shown(page), [true, false, true]);
});

test("a link into a closed tab shows it, and paper shows everything", async (t) => {
  const page = await open(t, `${url}#A-R1`);
  assert.deepEqual(await shown(page), [false, true, true]);
  await page.goto(url);
  await page.emulateMedia({ media: "print" });
  assert.deepEqual(await shown(page), [true, true, true]);
});

for (const colorScheme of ["light", "dark"]) {
  test(`they have no axe violations on a phone, in ${colorScheme}`, async (t) => {
    const page = await open(t, url, { colorScheme, viewport: { width: 360, height: 700 } });
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
    assert.deepEqual(violations.map(({ id }) => id), []);
  });
}

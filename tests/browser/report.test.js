import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build, open, project } from "./site.js";

const site = build();
const phone = { viewport: { width: 360, height: 740 } };

// Verifies: PB-R27
test("every page that shows evidence as green warns once it has expired", async (t) => {
  const root = project({
    "book.toml": "[proofbook]\nrelease = '1.0'",
    "content/a.md": "# A\n\n| ID | Text |\n|--|--|\n| **A-R1** | Tea. |",
    "content/adr/0001-tea.md": "# Tea\n\nStatus: accepted\n\n## Decision\n\nA-R1",
    "data/s.csv": "service,assertion,observed,ran_at\ns,a,check-failed,2026-01-01\n",
    "data/links.toml": "[[link]]\nsubject = 'service/s'\nrequirements = ['A-R1']\nshows = 'red-proof'",
    "data/releases/1.0.toml": "goals = ['A-R1']",
  });
  const before = build(root, "--as-of", "2026-01-01");
  const { url } = build(root, "--as-of", "2026-01-02", "--previous", `${before.folder}/report/report.json`);
  const reports = ["index", "changes", "decisions", "requirements/index", "requirements/A-R1", "releases/index", "releases/1.0", "services/index", "services/s"];
  for (const [today, isWarned] of [["2026-01-03", false], ["2026-03-01", true]]) {
    const page = await open(t, `${url}a.html`, { today });
    for (const name of ["a", "adr/0001-tea", ...reports.map((name) => `report/${name}`)]) {
      await page.goto(`${url}${name}.html`);
      assert.equal(await page.getByText("This page is out of date").isVisible(), isWarned, `${name} on ${today}`);
    }
  }
});

test("the masthead of a blocked release says that it is out of date too", async (t) => {
  const page = await open(t, `${site.url}index.html`, { today: "2028-01-01" });
  assert.match(await page.locator(".chip.release").innerText(), /blocked[^]*out of date/);
});

test("on a phone, no verdict is out of sight in a table of expectations, changes or services", async (t) => {
  const page = await open(t, `${site.url}index.html`, phone);
  for (const name of ["plugins/locker", "changes", "services/index"]) {
    await page.goto(`${site.url}report/${name}.html`);
    const edges = await page.evaluate(() => {
      document.querySelectorAll("main details").forEach((details) => (details.open = true));
      return Array.from(document.querySelectorAll("main td"), (cell) => cell.getBoundingClientRect().right);
    });
    assert.ok(edges.length && Math.max(...edges) <= 360, `${name}: ${Math.max(...edges)}`);
  }
  const heading = await page.locator("td[data-heading=Tried]").first().evaluate((cell) => getComputedStyle(cell, "::before").content);
  assert.match(heading, /Tried/);
});

test("without script, a picture fits a phone and its nodes are links", async (t) => {
  const page = await open(t, `${site.url}report/requirements/LOCK-R3.html`, { ...phone, javaScriptEnabled: false });
  const nodes = await page.locator(".picture a").all();
  assert.ok(nodes.length > 2);
  for (const node of nodes) {
    const { x, width } = await node.boundingBox();
    assert.ok(x >= 0 && x + width <= 360);
  }
  await nodes[0].click();
  assert.match(await page.locator("h1").innerText(), /ADR-/);
});

// Verifies: PB-R43
test("the record needs no other file", async (t) => {
  const copy = `${project({})}/record.html`;
  copyFileSync(`${site.folder}/report/record.html`, copy);
  const page = await open(t, pathToFileURL(copy).href);
  assert.deepEqual(page.requests, [pathToFileURL(copy).href]);
  assert.ok(await page.getByText("straight from its box").first().isVisible());
});

test("on a phone, a heading that takes two lines stays within its own cell", async (t) => {
  const page = await open(t, `${site.url}report/libraries/quillwire/cells/truncation.long-answer/ollama.html`, phone);
  await page.addStyleTag({ content: "[data-heading]::before { font-size: 1.1rem; }" });
  const spills = await page.locator("td[data-heading]").evaluateAll((cells) => cells.map((cell) => parseFloat(getComputedStyle(cell, "::before").height) - cell.offsetHeight));
  assert.ok(spills.length && Math.max(...spills) <= 0, String(spills));
});

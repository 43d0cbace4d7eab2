import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import axe from "axe-core";
import { build, host, open, project, repository } from "./site.js";

const site = build(repository, "--base-url", "/spec");
const all = readdirSync(site.folder, { recursive: true }).filter((name) => name.endsWith(".html") && name !== "404.html");
// Requirement and cell pages are many and alike; a few of each stand for the rest.
const pages = all.filter((name) => !/requirements\/[A-Z]|cells\//.test(name) || /LOCK-R3|LEND-R4|OPS-R1|chatterbolt.*ollama/.test(name));
// The example has no plans, so this service stands for those that do.
const planned = `${build(`${repository}/tests/stored/plans-v1`, "--as-of", "2026-12-27").url}report/services/s.html`;
// Nor does it have another tool's layout, code or claims.
const code = "// Implements: loans/loans-end\nfunction dueDateOfALoanThatWasRenewedMoreThanOnce() {\n  return 14;\n}\n";
const mutants = ["Killed", "Survived"].map((status) => ({ mutatorName: "Block", status, location: { start: { line: 3 } } }));
const traced = build(project({
  "book.toml": "[proofbook]\nsources = ['src']\nrelease = '1.0.0'\n[proofbook.claims]\ncheckouts = ['.']\nmeets-goals = true\n[[proofbook.spec]]\npath = 'specs'\nsyntax = 'openspec'\n",
  "specs/loans/spec.md": "# Loans\n\n## Requirements\n\n### Requirement: Loans end\nA loan SHALL end.\n\n### Requirement: A member who has kept a tool for too long is reminded\nA text SHALL be sent.\n",
  "status.toml": "[[requirement]]\nid = 'loans/a-member-who-has-kept-a-tool-for-too-long-is-reminded'\nstate = 'done'\n",
  "src/loans.js": code,
  "src/loans.test.js": "// Verifies: loans/loans-end\ntest('ends', () => {});\n",
  "data/releases/1.0.0.toml": "goals = ['loans/loans-end', 'loans/a-member-who-has-kept-a-tool-for-too-long-is-reminded']",
  "data/suites/unit/junit.xml": "<testsuite><testcase classname='src/loans.test.js' name='ends'/></testsuite>",
  "data/suites/unit/mutation.json": JSON.stringify({ schemaVersion: "2", files: { "src/loans.js": { source: code, mutants } } }),
}));
const tracedPages = readdirSync(traced.folder, { recursive: true }).filter((name) => /(spec|requirements\/.*|releases\/.*|report\/index)\.html$/.test(name));
const others = [planned, ...tracedPages.map((name) => traced.url + name)];

for (const colorScheme of ["light", "dark"]) {
  test(`no page has an accessibility violation in the ${colorScheme} theme`, async (t) => {
    const page = await open(t, `${site.url}index.html`, { colorScheme });
    const found = [];
    for (const name of [...pages, ...others]) {
      await page.goto(new URL(name, site.url).href);
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => {
        document.querySelectorAll("main details").forEach((details) => (details.open = true));
        return window.axe.run({ preload: false, resultTypes: ["violations"] });
      });
      found.push(...violations.map(({ id, nodes }) => `${name}: ${id}: ${nodes[0].html.slice(0, 120)}`));
    }
    assert.deepEqual(found, []);
  });
}

test("no page scrolls sideways at 360 px", async (t) => {
  const page = await open(t, `${site.url}index.html`, { viewport: { width: 360, height: 740 } });
  for (const name of [...all, ...others]) {
    await page.goto(new URL(name, site.url).href);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, name);
  }
});

// Verifies: PB-R24
test("without script, a phone can use the menu and read a declared failure", async (t) => {
  const page = await open(t, `${site.url}index.html`, { javaScriptEnabled: false, viewport: { width: 360, height: 740 } });
  assert.equal(await page.getByRole("button", { name: "Search" }).isVisible(), false);
  for (const name of ["Evidence", "Plugins", "locker"]) {
    await page.getByRole("button", { name: "Menu" }).click();
    await page.getByRole("navigation", { name: "Site" }).getByRole("link", { name, exact: true }).click();
  }
  assert.ok(await page.getByText("straight from its box").isVisible());
});

// Verifies: PB-R23
test("a reader can walk from an ADR to a declared failure and back without the sidebar", async (t) => {
  const page = await open(t, `${site.url}30-decisions/0003-declare-known-failures.html`);
  await page.locator("#pb-dependents .rows").getByRole("link", { name: "LOCK-R3" }).click();
  await page.locator("main svg").getByRole("link", { name: "locker:pin-changed" }).click();
  await page.locator(":target").getByRole("link", { name: "failing as declared" }).click();
  assert.match(await page.locator("h1").innerText(), /ADR-0003/);
});

// Verifies: PB-R23
test("the site and its 404 page work under a sub-path, at any depth", async (t) => {
  const base = await host(t, site.folder, "/spec/");
  const page = await open(t, `${base}no/such/page`);
  assert.equal(await page.locator(".masthead").evaluate((element) => getComputedStyle(element).position), "sticky");
  await page.getByRole("link", { name: "front page" }).click();
  await page.getByRole("link", { name: "The locker plugin" }).click();
  assert.equal(page.url(), `${base}report/plugins/locker.html`);
});

test("printed, the readiness page is a sign-off record", async (t) => {
  const page = await open(t, `${site.url}report/index.html`);
  await page.emulateMedia({ media: "print" });
  const printed = await page.locator("body").innerText();
  assert.match(printed, /data\/waivers\.toml\s+[0-9a-f]{64}/);
  assert.match(printed, /Reviewed by/);
  assert.doesNotMatch(printed, /All contents/);
});

test("no table is squeezed until its short words break", async (t) => {
  const page = await open(t, `${site.url}index.html`);
  const brokenWords = () =>
    Array.from(document.querySelectorAll("main :is(th, td), main :is(th, td) *")).flatMap(({ childNodes }) =>
      Array.from(childNodes).flatMap((node) =>
        Array.from(node.nodeValue?.matchAll(/\b[a-z]{2,12}\b/gi) ?? []).flatMap(({ 0: word, index }) => {
          const range = new Range();
          range.setStart(node, index);
          range.setEnd(node, index + word.length);
          return range.getClientRects().length > 1 ? [word] : [];
        }),
      ),
    );
  for (const name of pages) {
    await page.goto(site.url + name);
    assert.deepEqual(await page.evaluate(brokenWords), [], name);
  }
});

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { build, open, project } from "./site.js";

const site = build();
const shown = (page) => page.locator("[data-filtered] tbody tr:not(.caption):visible").allInnerTexts();

/** More requirements than fit on one page. The last word of each is far from its start. */
function large() {
  const row = (area, number) => `| **A${area}-R${number}** | ${"The kettle MUST boil. ".repeat(20)} end${area}x${number}x |\n`;
  const page = (area) => `# Area ${area}\n\n| ID | Text |\n|--|--|\n${Array.from({ length: 100 }, (_, at) => row(area, at + 1)).join("")}`;
  return build(project(Object.fromEntries(Array.from({ length: 15 }, (_, at) => [`a${at + 1}.md`, page(at + 1)]))));
}

test("a choice that no row has shows no rows, and says why", async (t) => {
  const page = await open(t, `${site.url}report/services/index.html?verdict=failed`);
  assert.deepEqual(await shown(page), []);
  assert.match(await page.locator(".filtered").innerText(), /^None of the \d+ rows is one where verdict is “failed”/);
  await page.getByRole("button", { name: "Clear the filter" }).click();
  assert.ok((await shown(page)).length > 4);
});

test("a filtered table says so on paper", async (t) => {
  const page = await open(t, `${site.url}report/requirements/index.html?standing=failing`);
  await page.emulateMedia({ media: "print" });
  const count = (await shown(page)).length;
  assert.match(await page.locator("main").innerText(), new RegExp(`\\n${count} of \\d+ rows, where standing is “failing”\\.\\s*\\n`));
});

test("the matrix counts and searches only what it shows", async (t) => {
  const page = await open(t, `${site.url}report/libraries/index.html?library=quillwire&provider=ollama`);
  const grades = (await shown(page)).map((row) => row.match(/[A-Z]{4,}/)?.[0]).filter((grade) => grade && grade !== "UNSUPPORTED");
  const passes = grades.filter((grade) => grade === "PASS").length;
  assert.equal(await page.locator("th[data-library=quillwire] small").innerText(), `passes ${passes} of ${grades.length} shown`);
  await page.goto(`${site.url}report/libraries/index.html?q=CRASH`);
  assert.notDeepEqual(await shown(page), []);
  await page.getByLabel("Library").selectOption("quillwire");
  assert.deepEqual(await shown(page), []);
});

// Verifies: PB-R44
test("a filter covers the whole text of the rows on every page", async (t) => {
  const page = await open(t, `${large().url}report/requirements/index.html`);
  assert.equal(await page.getByRole("link", { name: "A15-R100", exact: true }).count(), 0);
  await page.locator("form.filters input").fill("end15x100x");
  await page.getByText("1 of 1500 rows").waitFor();
  await page.getByRole("link", { name: "A15-R100", exact: true }).click();
  await page.locator(":target", { hasText: "A15-R100" }).waitFor();
});

test("a filter says when some pages of its table could not be loaded", async (t) => {
  const { folder, url } = large();
  rmSync(`${folder}/report/requirements/page/rows-1.js`);
  const page = await open(t, `${url}report/requirements/index.html?q=kettle`, { missing: /rows-1\.js/ });
  await page.getByText("could not be loaded, so rows are missing").waitFor();
});

test("a filter takes several values, from its address or from its form", async (t) => {
  const table = `${site.url}report/requirements/index.html`;
  const page = await open(t, `${table}?standing=failing`);
  const failing = await shown(page);
  await page.goto(`${table}?standing=no-evidence`);
  const both = [...failing, ...(await shown(page))].sort();
  assert.ok(failing.length && both.length > failing.length);
  await page.locator("select[name=standing]").last().selectOption("failing");
  assert.deepEqual((await shown(page)).sort(), both);
  assert.equal(page.url(), `${table}?standing=no-evidence,failing`);
  for (const query of ["standing=failing,no-evidence", "standing=failing&standing=no-evidence"]) {
    await page.goto(`${table}?${query}`);
    assert.deepEqual((await shown(page)).sort(), both);
    assert.match(await page.locator(".filtered").innerText(), /standing is “failing” or “no evidence”/);
  }
  await page.getByRole("button", { name: "Clear the filter" }).click();
  assert.deepEqual([page.url(), await page.locator("select[name=standing]").count()], [table, 1]);
});

for (const count of [12, 700]) {
  test(`among ${count} tests, a path finds a test, Enter opens the test, and Back keeps the filter`, async (t) => {
    const one = (name, more = 'classname="tests.test_fees"') => `<testcase ${more} name="${name}"/>`;
    const rest = Array.from({ length: count }, (_, at) => one(`test_${at}`, 'classname="tests.test_mail"'));
    const cases = [...rest, one("test_rounds_down"), one("test_rounds_down_twice"), one("opens", 'classname="till" file="web/door.test.js"')];
    const { url } = build(project({ "content/a.md": "# A", "data/suites/unit/a.xml": `<testsuite>${cases.join("")}</testsuite>` }));
    const page = await open(t, `${url}report/suites/unit.html`);
    const [field, id] = [page.locator("form.names input"), "tests/test_fees.py::test_rounds_down"];
    for (const [typed, found] of [["door.test.js", 1], ["test_fees.py", 2], [id, 1]]) {
      await field.fill(typed);
      await page.locator("form.names output", { hasText: `${found} found` }).waitFor();
    }
    await field.press("Enter");
    await page.locator(":target", { hasText: /test_rounds_down$/ }).waitFor();
    await page.goBack();
    await page.locator("form.names output", { hasText: "1 found" }).waitFor();
    assert.equal(await field.inputValue(), id);
  });
}

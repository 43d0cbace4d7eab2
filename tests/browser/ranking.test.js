import assert from "node:assert/strict";
import { test } from "node:test";
import { ask, status } from "./reader.js";
import { build, open, project } from "./site.js";

const table = (rows) => `| ID | Text |\n|---|---|\n${Object.entries(rows).map(([id, text]) => `| **${id}** | ${text} |\n`).join("")}`;
const record = (title, state, more = "") => `# ${title}\n\n## Status\n\n${state}\n\n## Decision\n\nWe keep orders in a queue. ${more}`;
const chatter = (page) => `# Notes ${page}\n\n## Rounds\n\n${"The night shift walks the yard and writes down what it saw. ".repeat(9)} The boiler was cold, and a tap had a leak.`;
const site = build(
  project({
    "boiler.md": `# Boiler safety\n\n${table({ "B1-R10": "A leak MUST close the valve.", "B1-R2": "The panel MUST warn while water is leaking.", "B1-R1": "The flame MUST be watched.", "B11-R1": "It MUST be serviced." })}`,
    "pumps.md": `# Pumps\n\n## Priming\n\nFill the housing before the impeller turns.\n\n## Noise\n\nA worn impeller rattles.\n\n${table({ "P1-R1": "A worn impeller MUST be reported." })}`,
    "adr/0001-paper.md": record("Paper slips", "Accepted"),
    "adr/0002-cards.md": record("Punched cards", "Rejected"),
    "adr/0003-screen.md": record("Wall screens", "Accepted\n\nSupersedes ADR-0001"),
    "data/suites/kettle/junit.xml": "<testsuite><testcase classname='kettle' name='boils'/><testcase classname='kettle' name='impeller_worn'/></testsuite>",
    ...Object.fromEntries(Array.from({ length: 12 }, (_, page) => [`notes/${page}.md`, chatter(page)])),
  }),
);
const start = (t) => open(t, `${site.url}pumps.html`);

test("a requirement is found by any form of its words, together with its page's title", async (t) => {
  const page = await start(t);
  for (const query of ["boiler leak", "when the boiler leaks", "boiler leaked", "Boilers leaking?"]) {
    assert.deepEqual((await ask(page, query)).slice(0, 2).sort(), ["boiler.html#B1-R10", "boiler.html#B1-R2"], query);
  }
});

test("a page's title finds the page before its parts", async (t) => {
  assert.equal((await ask(await start(t), "boiler safety"))[0], "boiler.html");
});

test("a section that opens with a word, or dwells on it, comes before one that mentions it", async (t) => {
  const sections = { passing: "Oil. Belts and belts.", opens: "Belts. Oil and oil.", dwells: "Oil. Belts, belts, belts and belts." };
  const root = project({ "a.md": `# A\n\n${Object.entries(sections).map(([name, text]) => `## ${name}\n\n${text} ${"And so on. ".repeat(20)}\n\n`).join("")}` });
  assert.equal((await ask(await open(t, `${build(root).url}a.html`), "belt"))[2], "a.html#passing");
});

test("the start of an id lists the ids, in their natural order", async (t) => {
  const page = await start(t);
  assert.deepEqual((await ask(page, "B1-R")).slice(0, 3), ["boiler.html#B1-R1", "boiler.html#B1-R2", "boiler.html#B1-R10"]);
  assert.deepEqual((await ask(page, "adr-")).slice(0, 3), ["adr/0001-paper.html", "adr/0002-cards.html", "adr/0003-screen.html"]);
});

test("a slip of one letter is forgiven wherever it is, and is named", async (t) => {
  const page = await start(t);
  for (const slip of ["ousing", "mousing", "housng", "houasing", "huosing", "housimg", "ohusing"]) {
    assert.deepEqual(await ask(page, slip), ["pumps.html#priming"], slip);
    assert.match(await status(page).innerText(), new RegExp(`“${slip}” was read as “housing”`));
  }
  assert.deepEqual(await ask(page, "hoozing"), []);
});

test("when nothing has every word, the closest results say what they lack", async (t) => {
  const page = await start(t);
  assert.equal((await ask(page, "impeller rattles underwater"))[0], "pumps.html#noise");
  assert.match(await status(page).innerText(), /No result has every word/);
  assert.equal(await page.locator(".finder .lacking").first().innerText(), "Without: underwater");
});

test("a query of nothing but common words still finds them", async (t) => {
  assert.deepEqual((await ask(await start(t), "while")), ["boiler.html#B1-R2"]);
});

test("a requirement comes before prose and checks, a subject before its checks, and a decision in force before others", async (t) => {
  const page = await start(t);
  assert.equal((await ask(page, "worn impeller"))[0], "pumps.html#P1-R1");
  assert.equal((await ask(page, "kettle"))[0], "report/suites/kettle.html");
  assert.equal((await ask(page, "orders queue"))[0], "adr/0003-screen.html#decision");
  for (const id of ["ADR-0001", "ADR-0002"]) {
    await ask(page, id);
    assert.equal(await page.locator(".finder small").first().innerText(), "Decision, not in force", id);
  }
});

test("generated pages are found, and a site without evidence offers only its lists", async (t) => {
  const page = await start(t);
  for (const [query, first] of [["decision log", "decisions"], ["data files", "files"], ["method", "method"]]) {
    assert.equal((await ask(page, query))[0], `report/${first}.html`);
  }
  const plain = await open(t, `${build(project({ "adr/0001-paper.md": record("Paper slips", "Accepted") })).url}index.html`);
  assert.deepEqual(await ask(plain, "release ready"), []);
  await ask(plain, "decision log");
  await plain.keyboard.press("Enter");
  await plain.locator("h1", { hasText: "Decision log" }).waitFor();
});

test("words are stemmed in the language of the book", async (t) => {
  const root = project({ "book.toml": "[book]\nlanguage = 'de'", "a.md": "# A\n\nDie Häuser.", "b.md": "# B\n\nDes Hauses." });
  assert.deepEqual((await ask(await open(t, `${build(root).url}a.html`), "Hauses")), ["b.html", "a.html"]);
});

test("two words also find the one word, and a word that the site lacks finds the two", async (t) => {
  const pages = { backup: "# Backups\n\nA backup holds the settings.", apart: "# Apart\n\nGo back, and look up.", kill: "# Network\n\nThe killswitch trips.", login: "# Doors\n\nThe login page.", logic: "# Rules\n\nThe logic is set up once.", half: "# Tea\n\nSet part of the table." };
  const page = await open(t, `${build(project(Object.fromEntries(Object.entries(pages).map(([name, text]) => [`${name}.md`, text])))).url}apart.html`);
  for (const query of ["back up", "back-up", "back up my settings"]) assert.deepEqual((await ask(page, query)).slice(0, 1), ["backup.html"], query);
  assert.ok((await ask(page, "back up")).includes("apart.html"), "the two words are still found");
  assert.equal((await ask(page, "log in"))[0], "login.html");
  assert.deepEqual(await ask(page, "kill switch"), ["kill.html"]);
  assert.deepEqual([await status(page).innerText(), await page.locator(".finder mark").innerText()], ["1 result.", "killswitch"]);
  assert.deepEqual(await ask(page, "a part"), ["half.html"]);
  assert.deepEqual(await ask(page, "setup"), ["logic.html"]);
  assert.match(await status(page).innerText(), /“setup” was read as “set up”/);
});

test("a section of a decision that is not in force says so", async (t) => {
  const page = await start(t);
  await ask(page, "orders queue");
  const labels = await page.locator(".finder small").allInnerTexts();
  assert.deepEqual(labels.sort(), ["Not in force · Paper slips", "Not in force · Punched cards", "Wall screens"]);
});

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { ask, assertAccessible, isInSight, listed, status } from "./reader.js";
import { build, host, open, project } from "./site.js";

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
  await assertAccessible(page);
});

test("the keyboard alone reaches any result", async (t) => {
  const page = await search(t, "F1-R1");
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL(/rules\.html#F1-R10$/);
});

// Verifies: PB-R25
test("a first query on 1.5 MB of text loads under 200 kB", async (t) => {
  const page = await search(t, "w17x common");
  const loaded = page.requests.filter((url) => url.includes("search")).map((url) => statSync(new URL(url)).size);
  assert.equal(await page.locator(".finder a").count(), 8);
  assert.ok(loaded.reduce((sum, size) => sum + size) < 200_000, String(loaded));
});

test("opening the box again selects the old query, and typing returns the list to its top", async (t) => {
  const page = await open(t, `${site.url}rules.html`, { viewport: { width: 1280, height: 500 } });
  await ask(page, "F1-R10");
  await page.keyboard.press("Enter");
  await page.waitForURL(/#F1-R10$/);
  await page.keyboard.press("/");
  await page.keyboard.type("common");
  assert.equal(await page.getByRole("searchbox").inputValue(), "common");
  await status(page).getByText("80 results").waitFor();
  await page.locator(".finder a").last().scrollIntoViewIfNeeded();
  assert.equal(await isInSight(page.locator(".finder a").first()), false);
  await page.keyboard.type(" w17x");
  await status(page).getByText("with some").waitFor();
  assert.ok(await isInSight(page.locator(".finder a").first()));
});

test("the search is kept on the page of a result, and after Back", async (t) => {
  const page = await search(t, "cafe");
  await page.keyboard.press("Enter");
  await page.waitForURL(/scripts\.html#latin$/);
  for (const arrive of [() => page.reload(), () => page.goBack()]) {
    await arrive();
    await page.keyboard.press("/");
    await status(page).getByText("1 result").waitFor();
    assert.deepEqual([await page.getByRole("searchbox").inputValue(), await listed(page)], ["cafe", ["scripts.html#latin"]]);
  }
});

test("a result that is opened in another tab leaves the list open, and typing on a result edits the query", async (t) => {
  const page = await search(t, "cafe");
  await page.locator(".finder a").click({ modifiers: ["ControlOrMeta"] });
  assert.ok(await page.locator(".finder a").isVisible());
  await page.getByRole("searchbox").focus();
  for (const key of ["ArrowDown", "s", "ArrowDown", "Backspace", "ArrowDown", "Space", "x"]) await page.keyboard.press(key);
  assert.equal(await page.getByRole("searchbox").inputValue(), "cafe x");
});

for (const slow of ["search.js", "search-rank.js", "search/index.js"]) {
  test(`Enter waits for ${slow}`, async (t) => {
    const page = await open(t, `${await host(t, site.folder, "/")}rules.html`);
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await page.route(`**/proofbook/${slow}`, (route) => released.then(() => route.continue()));
    const asked = page.waitForRequest(`**/proofbook/${slow}`);
    await page.keyboard.press("/");
    await page.keyboard.insertText("cafe");
    await asked;
    await page.keyboard.press("Enter");
    assert.equal(await status(page).innerText(), "Searching…");
    release();
    await page.waitForURL(/scripts\.html#latin$/);
  });
}

const refuse = (route) => route.abort();
const sendAnotherScript = (route) => route.fulfill({ contentType: "text/javascript", body: "" });
for (const [what, pattern, fail] of [
  ["of terms that does not load", "**/search/w*.js", refuse],
  ["of text that does not load", "**/search/p*.js", refuse],
  ["that holds something else", "**/search/w*.js", sendAnotherScript],
]) {
  test(`a shard ${what} is an error in place of the old results, and can be tried again`, async (t) => {
    const page = await open(t, `${await host(t, site.folder, "/")}rules.html`);
    assert.match((await ask(page, "w17x"))[0], /^long\//);
    await page.route(pattern, fail);
    await page.getByRole("searchbox").fill("выпуск");
    await page.keyboard.press("Enter");
    await status(page).getByText("could not be loaded").waitFor();
    assert.ok(await isInSight(status(page)));
    assert.deepEqual(await listed(page), []);
    assert.match(page.url(), /rules\.html$/);
    await assertAccessible(page);
    await page.unroute(pattern);
    await page.getByRole("button", { name: "Try again" }).click();
    await status(page).getByText("1 result").waitFor();
    assert.deepEqual(await listed(page), ["scripts.html#cyrillic"]);
  });
}

for (const script of ["search.js", "search-forms.js", "search/index.js"]) {
  test(`if ${script} does not load, the box says so, and Enter tries again`, async (t) => {
    const page = await open(t, `${await host(t, site.folder, "/")}rules.html`);
    await page.route(`**/proofbook/${script}`, refuse, { times: 1 });
    await page.keyboard.press("/");
    await page.keyboard.insertText("cafe");
    await page.getByRole("button", { name: "Try again" }).waitFor();
    assert.match(await status(page).innerText(), /could not be loaded/);
    await page.keyboard.press("Enter");
    await page.waitForURL(/scripts\.html#latin$/);
  });
}

for (const colorScheme of ["light", "dark"]) {
  test(`on a phone, search fits the screen and has a button to close it, in the ${colorScheme} theme`, async (t) => {
    const page = await open(t, `${site.url}rules.html`, { colorScheme, viewport: { width: 360, height: 640 }, hasTouch: true });
    await page.getByRole("button", { name: "Search" }).tap();
    await ask(page, "common w17x");
    await page.getByRole("button", { name: "Show more" }).tap();
    await page.locator(".finder a").nth(15).scrollIntoViewIfNeeded();
    await assertAccessible(page);
    const close = page.getByRole("button", { name: "Close" });
    assert.ok((await isInSight(close)) && (await isInSight(page.getByRole("searchbox"))));
    await close.tap();
    assert.equal(await page.locator(".finder").isVisible(), false);
  });
}

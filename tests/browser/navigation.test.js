import assert from "node:assert/strict";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { isInSight } from "./reader.js";
import { build, executablePath, host, open, project } from "./site.js";

const PHONE = { width: 360, height: 640 };
const text = (paragraphs) => "Some words.\n\n".repeat(paragraphs);
const site = build(
  project({
    "README.md": "# Home",
    "long.md": `# Long\n\n${text(5)}## One\n\n${text(60)}## Two\n\n### Three\n\n${text(40)}| ID | Text |\n|---|---|\n| **C2-R2** | It MUST hold. |\n\n${text(40)}## Four\n\nShort.\n\n## Five\n\nShort.`,
    "cases.md": `# Cases\n\n<p id="Same">Upper</p>\n\n<p id="same">Lower</p>\n\n<p id="Été">Summer</p>`,
    ...Object.fromEntries(Array.from({ length: 30 }, (_, page) => [`page-${page + 10}.md`, `# Page ${page + 10}`])),
  }),
);

test("a page that Back takes from the browser's cache has the present theme, and its menu is shut", async (t) => {
  const browser = await chromium.launch({ executablePath, ignoreDefaultArgs: ["--disable-back-forward-cache"] });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: PHONE, colorScheme: "light" });
  await page.goto(`${await host(t, site.folder, "/")}index.html`);
  await page.evaluate(() => addEventListener("pageshow", ({ persisted }) => persisted && console.log(JSON.stringify({
    scheme: getComputedStyle(document.documentElement).colorScheme,
    isMenuShown: document.querySelector(".sidebar").checkVisibility(),
  }))));
  await page.getByRole("button", { name: "Menu" }).click();
  await page.getByRole("navigation", { name: "Site" }).getByRole("link", { name: "Long" }).click();
  await page.getByRole("heading", { name: "Long" }).waitFor();
  await page.getByRole("button", { name: /light and dark/ }).click();
  // Only a page that was kept alive still has the listener, so this message shows that it came from the cache.
  const restored = page.waitForEvent("console", (message) => message.text().startsWith("{"));
  await page.evaluate(() => history.back());
  assert.deepEqual(JSON.parse((await restored).text()), { scheme: "dark", isMenuShown: false });
});

test("on a phone, the menu opens at the current page", async (t) => {
  const page = await open(t, `${site.url}page-38.html`, { viewport: PHONE });
  await page.getByRole("button", { name: "Menu" }).click();
  await page.waitForFunction(() => document.querySelector(".sidebar").scrollTop > 0);
  assert.ok(await isInSight(page.locator(".sidebar [aria-current=page]")));
});

test("“On this page” marks the section that is being read, however it was reached", async (t) => {
  const page = await open(t, `${site.url}long.html`);
  const marked = async () => {
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    return page.locator(".sections [aria-current]").allInnerTexts();
  };
  for (const name of ["Four", "Five", "Two", "Three", "One"]) {
    await page.locator(".sections").getByRole("link", { name }).click();
    assert.deepEqual(await marked(), [name]);
  }
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  assert.deepEqual(await marked(), ["Five"]);
  await page.evaluate(() => scrollTo(0, document.querySelector("#two").offsetTop - 600));
  assert.deepEqual(await marked(), ["One"], "going up, into the end of a section");
  await page.evaluate(() => scrollTo(0, 0));
  assert.deepEqual(await marked(), []);
});

test("Tab goes through the header without moving the page", async (t) => {
  const page = await open(t, `${site.url}long.html`);
  await page.evaluate(() => scrollTo(0, 1500));
  for (const stop of [".skip", ".masthead .name", ".tool.search", ".tool.theme"]) {
    await page.keyboard.press("Tab");
    assert.ok(await isInSight(page.locator(`${stop}:focus`)), stop);
    assert.equal(await page.evaluate(() => scrollY), 1500, stop);
  }
});

test("a fragment in another case leads to its id, unless it is an id itself", async (t) => {
  const page = await open(t, `${site.url}long.html#c2-r2`);
  await page.waitForURL(/#C2-R2$/);
  assert.ok(await isInSight(page.locator(":target")));
  await page.goto(`${site.url}cases.html#same`);
  assert.equal(await page.locator(":target").innerText(), "Lower");
  await page.evaluate(() => (location.hash = "éTÉ"));
  assert.equal(await page.locator(":target").innerText(), "Summer");
});

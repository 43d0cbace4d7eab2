import assert from "node:assert/strict";
import { test } from "node:test";
import { isInSight } from "./reader.js";
import { build, open, project } from "./site.js";

const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
const table = (name) => `| Name |${" Column |".repeat(9)}\n|${"---|".repeat(10)}\n| ${name} |${" Something |".repeat(8)} Last |\n`;
const site = build(
  project({
    "README.md": `# Home\n\n[${"A long link to another page. ".repeat(30)}](code.md)`,
    "code.md": `# Code\n\n\`\`\`sh\ncurl https://example.org/${"long/".repeat(30)}install.sh\n\`\`\``,
    "tables.md": `# Tables\n\n${table("Kettle")}\n${table(`\`${"a_very_long_name_".repeat(6)}\``)}`,
  }),
);

for (const [device, options] of [["a phone", PHONE], ["a desktop", {}]]) {
  test(`on ${device}, Copy covers no code`, async (t) => {
    const page = await open(t, `${site.url}code.html`, options);
    await page.locator("main pre").hover();
    const copy = page.getByRole("button", { name: "Copy" });
    const [button, code] = [await copy.boundingBox(), await page.locator("pre code").boundingBox()];
    assert.ok(await isInSight(copy));
    assert.ok(button.y + button.height <= code.y);
  });
}

for (const javaScriptEnabled of [true, false]) {
  test(`a tap beside the open menu only closes the menu, ${javaScriptEnabled ? "with" : "without"} script`, async (t) => {
    const page = await open(t, `${site.url}index.html`, { ...PHONE, javaScriptEnabled });
    const link = page.locator("main a");
    const { x, y, width } = await link.boundingBox();
    await page.getByRole("button", { name: "Menu" }).tap();
    await page.locator(".sidebar").waitFor();
    const spot = await link.evaluate((link) => Array.from(link.getClientRects()).sort((a, b) => b.right - a.right)[0].toJSON());
    assert.ok(x + width > 322 && spot.top >= y, "the link reaches past the menu");
    await page.touchscreen.tap(spot.right - 1, spot.top + spot.height / 2);
    await page.locator(".sidebar").waitFor({ state: "hidden" });
    // This waits until the link can be tapped, and fails if the first tap has already left the page.
    await link.tap({ position: { x: 20, y: 8 }, timeout: 5000 });
    await page.waitForURL(/code\.html$/);
  });
}

test("the first column of a wide table stays, and leaves room for the last", async (t) => {
  const page = await open(t, `${site.url}tables.html`, PHONE);
  const tables = await page.locator(".scroll").all();
  assert.equal(tables.length, 2);
  for (const scroller of tables) {
    assert.ok(await scroller.evaluate((element) => (element.scrollBy(9999, 0), element.scrollLeft > 300)));
    for (const cell of [scroller.locator("td").first(), scroller.getByText("Last")]) assert.ok(await isInSight(cell));
  }
});

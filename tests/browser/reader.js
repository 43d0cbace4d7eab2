// Uses the search box as a reader does, and checks what is on the screen.
import assert from "node:assert/strict";
import axe from "axe-core";

export const status = (page) => page.locator(".finder [role=status]");

/** The address of each result, from the site's root. */
export const listed = (page) =>
  page.locator(".finder a").evaluateAll((links) => links.map((link) => link.getAttribute("href").slice(document.documentElement.dataset.root.length)));

/** Types a query into an empty box, and gives the results. */
export async function ask(page, query) {
  if (!(await page.locator(".finder").isVisible())) await page.keyboard.press("/");
  await page.getByRole("searchbox", { name: "Search" }).fill("");
  await page.locator(".finder [role=status]:empty").waitFor({ state: "attached" });
  await page.keyboard.insertText(query);
  await status(page).getByText(/result/).waitFor();
  return listed(page);
}

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
}

/** Whether all of an element is in the window, with nothing over its middle. */
export const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight && element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
  });

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { test } from "node:test";
import { build, open, project } from "./site.js";

/** The width of the text on a sheet of A4, in pixels. */
const SHEET = { viewport: { width: 688, height: 1000 } };
const steps = Array.from({ length: 16 }, (_, step) => `S${step}[Step number ${step}]`).join(" --> ");
const root = project({
  "content/README.md": "# Home",
  // Raw HTML has the page sanitized, which the parts of the diagram must survive.
  "content/guide/wide.md": `# Wide <b>steps</b>\n\n\`\`\`mermaid\nflowchart LR\n${steps}\n\`\`\`\n\n\`\`\`mermaid\nflowchart LR\nA --> B\n\`\`\``,
});
const git = (line) => execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.org", ...line.split(" ")], { cwd: root, encoding: "utf8" }).trim();
for (const line of ["init -q", "add .", "commit -q --no-gpg-sign -m First"]) git(line);
const site = build(root, "--as-of", "2026-12-21");

test("the print page says what it is a print of, and its contents lead to its chapters", async (t) => {
  const page = await open(t, `${site.url}print.html`);
  await page.emulateMedia({ media: "print" });
  const [commit, cover] = [git("rev-parse HEAD"), await page.locator(".cover").innerText()];
  assert.match(cover, new RegExp(`As of\\s+2026-12-21\\s+Commit\\s+${commit} \\([-0-9]+\\)\\s+Contents\\s+Home\\s+§.1\\s+Guide\\s+Wide steps\\s+§.2$`));
  const footer = await page.locator("html").evaluate((html) => getComputedStyle(html).getPropertyValue("--print-of"));
  assert.equal(footer, `"As of 2026-12-21 · commit ${commit.slice(0, 7)}"`);
  await page.locator(".cover").getByRole("link", { name: "Wide steps" }).click();
  assert.match(await page.locator(":target").innerText(), /^§.2\s+Wide steps/);

  appendFileSync(`${root}/content/README.md`, "\n\nMore.");
  await page.goto(`${build(root).url}print.html`);
  assert.match(await page.locator(".cover").innerText(), /with uncommitted changes/);
});

for (const name of ["print.html", "report/record.html"]) {
  test(`each sheet of ${name} has its number`, async (t) => {
    const page = await open(t, site.url + name);
    // Chromium draws each piece of text in a PDF with a font, so the footer shows as text that goes when its rule does.
    const size = async () => (await page.pdf()).length;
    const numbered = await size();
    await page.addStyleTag({ content: "@page { @bottom-right { content: none; } }" });
    assert.ok((await size()) < numbered);
  });
}

test("on paper, a wide diagram is repeated in parts that can be read, and that leave nothing out", async (t) => {
  const page = await open(t, `${site.url}print.html`, SHEET);
  assert.equal(await page.locator(".diagram-parts").isVisible(), false);
  await page.emulateMedia({ media: "print" });
  const [width, height] = await page.locator(".diagram img").first().evaluate((image) => ["width", "height"].map((side) => Number(image.getAttribute(side))));
  const parts = await page.locator(".diagram-parts img").evaluateAll((images) => images.map((image) => ({ ...image.getBoundingClientRect().toJSON(), at: parseFloat(getComputedStyle(image).objectPosition) / 100 })));
  let reached = 0;
  for (const part of parts) {
    const scale = part.height / height;
    const [shown, start] = [part.width / scale, part.at * (width - part.width / scale)];
    assert.ok(scale > 0.6 && start <= reached, JSON.stringify(part));
    reached = start + shown;
  }
  assert.equal(Math.round(reached), width);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, isInSight } from "./reader.js";
import { build, host, open, project } from "./site.js";

const mermaid = (source) => `# Drawing\n\n\`\`\`mermaid\n${source}\n\`\`\`\n`;
const DARK = "fill:#222,color:#fff";
const coloured = {
  style: `flowchart LR\nA[Night] --> B[Day]\nstyle A ${DARK}`,
  named: "flowchart LR\nA[Night] --> B[Day]\nstyle A color: white, fill: #222",
  class: `flowchart LR\nA[Night]:::dim --> B[Day]\nclassDef dim ${DARK}`,
  subgraph: `flowchart LR\nsubgraph S [Night]\nB[Day]\nend\nstyle S ${DARK}`,
  "subgraph-class": `flowchart LR\nsubgraph S [Night]\nB[Day]\nend\nclassDef dim ${DARK}\nclass S dim`,
  state: `stateDiagram-v2\nNight --> Day\nclassDef dim ${DARK}\nclass Night dim`,
  classes: `classDiagram\nNight <|-- Day\nstyle Night ${DARK}`,
  "classes-class": `classDiagram\nclass Night:::dim\nNight <|-- Day\nclassDef dim ${DARK}`,
  entities: `erDiagram\nNight ||--o{ Day : ends\nstyle Night ${DARK}`,
};
const site = build(
  project({
    "wide.md": mermaid(`flowchart LR\n${Array.from({ length: 16 }, (_, step) => `S${step}[Step number ${step}]`).join(" --> ")}`),
    "labels.md": mermaid('flowchart LR\nsubgraph S ["Out of scope — stated, and not ignored"]\nA[(Household member<br>downloads + media)]\nend'),
    "small.md": mermaid("flowchart LR\nA --> B"),
    ...Object.fromEntries(Object.entries(coloured).map(([name, source]) => [`${name}.md`, mermaid(source)])),
  }),
);

for (const name of Object.keys(coloured)) {
  test(`text has the colour that its author gave it: ${name}`, async (t) => {
    const page = await open(t, `${site.url}${name}.html`, { colorScheme: "dark" });
    const [src, filter] = await page.locator(".diagram img").evaluate((image) => [image.src, getComputedStyle(image).filter]);
    assert.equal(filter, "none");
    await page.goto(src);
    const fill = (word) => page.evaluate((word) => getComputedStyle(Array.from(document.querySelectorAll("text, tspan")).findLast((it) => it.textContent.trim() === word)).fill, word);
    assert.equal(await fill("Night"), "rgb(255, 255, 255)");
    assert.notEqual(await fill("Day"), "rgb(255, 255, 255)");
  });
}

async function view(t, options) {
  const page = await open(t, `${site.url}wide.html`, options);
  await page.locator(".diagram > a").focus();
  await page.keyboard.press("Enter");
  const image = page.locator(".viewer img");
  await image.waitFor();
  return { page, image, fitted: await image.boundingBox() };
}

test("only a diagram that is cut off says so", async (t) => {
  for (const [name, isCut] of [["wide", true], ["small", false]]) {
    const page = await open(t, `${site.url}${name}.html`);
    await page.getByText("more to the side").waitFor({ state: isCut ? "visible" : "hidden" });
    assert.ok(await page.locator(".diagram img").evaluate((image) => image.width >= 0.74 * image.getAttribute("width")));
    assert.deepEqual(page.requests.filter((url) => url.includes("viewer")), []);
  }
});

for (const [colorScheme, width] of [["light", 1280], ["dark", 360]]) {
  test(`the viewer shows all of a diagram, in the ${colorScheme} theme at ${width} px`, async (t) => {
    const { page, image } = await view(t, { colorScheme, viewport: { width, height: 700 } });
    for (const shown of [image, ...(await page.locator(".viewer button").all())]) assert.ok(await isInSight(shown));
    const [paper, behind] = await page.locator("body, .viewer").evaluateAll((both) => both.map((it) => getComputedStyle(it).backgroundColor));
    assert.equal(behind, paper);
    assert.equal(await image.evaluate((it) => getComputedStyle(it).filter.includes("invert")), colorScheme === "dark");
    await assertAccessible(page);
    await page.getByRole("button", { name: "Close" }).click();
    assert.equal(await page.locator(".diagram > a:focus").count(), 1);
  });
}

test("the keyboard zooms and pans", async (t) => {
  const { page, image, fitted } = await view(t);
  for (const key of "++") await page.keyboard.press(key);
  const zoomed = await image.boundingBox();
  assert.ok(zoomed.width > fitted.width * 1.5);
  await page.keyboard.press("ArrowRight");
  assert.ok((await image.boundingBox()).x < zoomed.x - 50);
  await page.keyboard.press("0");
  assert.deepEqual(await image.boundingBox(), fitted);
  await page.keyboard.press("Escape");
  assert.equal(await image.isVisible(), false);
});

test("the wheel zooms about the pointer, and dragging pans", async (t) => {
  const { page, image, fitted } = await view(t);
  const [x, y] = [400, fitted.y + fitted.height / 2];
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, -600);
  await page.waitForFunction((width) => document.querySelector(".viewer img").width > width * 2, fitted.width);
  const zoomed = await image.boundingBox();
  assert.ok(Math.abs((x - zoomed.x) / zoomed.width - (x - fitted.x) / fitted.width) < 0.005);
  await page.mouse.down();
  await page.mouse.move(x + 200, y);
  await page.mouse.up();
  assert.equal(Math.round((await image.boundingBox()).x - zoomed.x), 200);
});

test("two fingers zoom", async (t) => {
  const { page, image, fitted } = await view(t, { viewport: { width: 360, height: 700 }, hasTouch: true });
  const session = await page.context().newCDPSession(page);
  for (const [type, apart] of [["touchStart", 40], ["touchMove", 120]]) {
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: [-1, 1].map((side, id) => ({ id, x: 180 + side * apart, y: 400 })) });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  assert.equal(Math.round((await image.boundingBox()).width / fitted.width), 3);
});

test("if the viewer does not load, a click opens the drawing itself", async (t) => {
  const page = await open(t, `${await host(t, site.folder, "/")}small.html`);
  await page.route("**/viewer.js", (route) => route.abort());
  await page.route("**/favicon.ico", (route) => route.abort());
  await page.locator(".diagram > a").click();
  await page.waitForURL(/\.svg$/);
});

test("Back closes the viewer, and a viewer that was closed leaves nothing in the history", async (t) => {
  const page = await open(t, `${site.url}small.html`);
  await page.goto(`${site.url}wide.html`);
  for (const close of [() => page.goBack(), () => page.keyboard.press("Escape")]) {
    await page.locator(".diagram > a").click();
    await page.locator(".viewer").waitFor();
    await close();
    await page.locator(".viewer").waitFor({ state: "hidden" });
    await page.waitForFunction(() => history.state === null);
    assert.match(page.url(), /wide\.html$/);
  }
  await page.goBack();
  assert.match(page.url(), /small\.html$/);
});

test("labels stay within the drawing, even in a wide font", async (t) => {
  const page = await open(t, `${site.url}labels.html`);
  await page.goto(await page.locator(".diagram img").evaluate((image) => image.src));
  const cut = await page.evaluate(() => {
    document.querySelector("style").append("* { font-family: 'DejaVu Sans', Verdana !important; }");
    const { x, width } = document.documentElement.viewBox.baseVal;
    const [left, right] = [x, x + width].map((edge) => new DOMPoint(edge).matrixTransform(document.documentElement.getScreenCTM()).x);
    return Array.from(document.querySelectorAll("text"), (text) => text.getBoundingClientRect()).map((box) => box.left < left || box.right > right);
  });
  assert.deepEqual(cut, [false, false]);
});

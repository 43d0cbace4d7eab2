// Builds sites with the real binary, and opens them in the Chromium on PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const binary = process.env.PROOFBOOK ?? path.resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "debug/proofbook");
const scratch = mkdtempSync(path.join(tmpdir(), "proofbook-browser-"));

const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)));
export const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
assert.ok(executablePath, "Install Chromium, or name it in CHROMIUM.");
const browser = await chromium.launch({ executablePath });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

export function project(files) {
  const root = mkdtempSync(path.join(scratch, "project-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), text);
  }
  return root;
}

export function build(root = repository, ...flags) {
  const folder = mkdtempSync(path.join(scratch, "site-"));
  execFileSync(binary, ["build", root, "--dest-dir", folder, ...flags]);
  return { folder, url: `${pathToFileURL(folder)}/` };
}

/** Serves a site as a Pages host does: under a sub-path, with 404.html for whatever is missing. */
export async function host(t, folder, base) {
  const types = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };
  const server = createServer(({ url }, response) => {
    const wanted = path.join(folder, decodeURIComponent(url.split("?")[0]).slice(base.length).replace(/(^|\/)$/, "$1index.html"));
    const file = url.startsWith(base) && existsSync(wanted) ? wanted : path.join(folder, "404.html");
    response.writeHead(file === wanted ? 200 : 404, { "content-type": types[path.extname(file)] }).end(readFileSync(file));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}${base}`;
}

/** A page that fails its test on a script error, a request to another host, or a missing asset that `missing` does not match. */
export async function open(t, url, { today = "2026-12-21", missing, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
  const page = await context.newPage();
  const faults = [];
  page.requests = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("response", (response) => !response.ok() && response.request().resourceType() !== "document" && faults.push(response.url()));
  page.on("requestfailed", (request) => request.failure().errorText.includes("NOT_FOUND") && faults.push(request.url()));
  page.on("request", (request) => (/^(file:|data:|http:\/\/127\.0\.0\.1)/.test(request.url()) ? page.requests : faults).push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults.filter((fault) => !missing?.test(fault)), []);
  });
  await page.clock.setFixedTime(today);
  await page.goto(url);
  return page;
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { ask } from "./reader.js";
import { build, open, project } from "./site.js";

// It has only what the first release's script needed of a page, and none of our stylesheets.
const base = `<!doctype html><html lang="en" data-root="{{ root }}"><head><meta charset="utf-8"><title>Ours</title>
<script src="{{ root }}proofbook/site.js"></script>{% block head %}{% endblock %}</head><body>
<button class="tool search" data-results="{{ site.search_results }}">Search</button>
{% block aside %}{% endblock %}<main>{% block main %}{% endblock %}</main>{% block footer %}{% endblock %}</body></html>`;

test("search and the viewer work in a project's own base.html", async (t) => {
  const root = project({ "book.toml": "", "templates/base.html": base, "content/deep/a.md": "# A\n\nIt leaks.\n\n```mermaid\nflowchart LR\nA --> B\n```" });
  const page = await open(t, `${build(root).url}deep/a.html`);
  assert.equal(await page.title(), "Ours");
  assert.deepEqual(await ask(page, "leaking"), ["deep/a.html"]);
  await page.keyboard.press("Escape");
  await page.locator(".diagram > a").click();
  await page.locator(".viewer img").waitFor();
});

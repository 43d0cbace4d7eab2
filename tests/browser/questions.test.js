import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { example, manual } from "./questions.js";
import { ask } from "./reader.js";
import { build, open, repository } from "./site.js";

/** Whether a result is the place. Once a heading is reworded its anchor is gone, and its page stands for it. */
function isAt(place, { folder }) {
  const [file, anchor] = place.split("#");
  const isOnPage = readFileSync(`${folder}/${file}`, "utf8").includes(` id="${anchor}"`);
  return (result) => (anchor && isOnPage ? result === place : result.split("#")[0] === file);
}

for (const [name, root, questions] of [["manual", `${repository}/docs`, manual], ["example", repository, example]]) {
  test(`each question about the ${name} is answered in the first five results`, async (t) => {
    const site = build(root);
    const page = await open(t, `${site.url}index.html`);
    const missed = [];
    for (const [question, place] of questions) {
      const results = await ask(page, question);
      const rank = results.findIndex(isAt(place, site)) + 1;
      t.diagnostic(`${rank || "-"}: ${question}`);
      if (rank < 1 || rank > 5) missed.push({ question, place, results });
    }
    assert.deepEqual(missed, []);
  });
}

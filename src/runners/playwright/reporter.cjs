// A Playwright reporter that writes the results beside this file, in the form of `Written` in `written.rs`.

const { writeFileSync } = require("node:fs");
const { join, sep } = require("node:path");

/**
 * @typedef {{ message?: string, value?: string, stack?: string, attempt?: number }} Thrown
 * @typedef {{ status: string, duration: number, errors: Thrown[], stdout: unknown[], stderr: unknown[] }} Attempt
 * @typedef {{
 *   titlePath(): string[], outcome(): string, expectedStatus: string, location: { line: number },
 *   annotations: { type: string, description?: string }[], results: Attempt[],
 * }} Test
 */

/** @param {Thrown} thrown */
function failure(thrown) {
  return { message: thrown.message ?? thrown.value ?? "", trace: thrown.stack ?? "", attempt: thrown.attempt };
}

/** @param {Test} test @returns {[string, Thrown[]]} The test's status, and the errors to report with that status. */
function ending(test) {
  const errors = test.results.flatMap(({ errors }, attempt) => errors.map((error) => ({ ...error, attempt })));
  switch (test.outcome()) {
    case "expected":
      return ["passed", []];
    case "flaky":
      return ["passed", errors];
    case "skipped":
      return [test.expectedStatus === "skipped" ? "skipped" : "did-not-run", []];
    default:
      return ["failed", errors.length > 0 ? errors : [{ message: "Expected to fail, but passed." }]];
  }
}

/** @param {Test} test */
function written(test) {
  const [, project, file, ...titles] = test.titlePath();
  const [status, errors] = ending(test);
  const isExpectedFailure = test.outcome() === "expected" && test.expectedStatus === "failed";
  const annotations = test.annotations.filter(({ type }) => type !== "fail" || isExpectedFailure);
  const printed = (/** @type {"stdout" | "stderr"} */ stream) => (status === "failed" ? test.results.flatMap((attempt) => attempt[stream]).join("") : "");
  return {
    project,
    file: file.split(sep).join("/"),
    name: titles.join(" › "),
    line: test.location.line,
    ms: test.results.at(-1)?.duration,
    status,
    reason: annotations.find(({ type }) => type === "skip" || type === "fixme")?.description,
    errors: errors.map(failure),
    stdout: printed("stdout"),
    stderr: printed("stderr"),
    properties: annotations.map(({ type, description }) => [type, String(description ?? "")]),
  };
}

module.exports = class {
  /** @type {Thrown[]} */
  errors = [];
  /** @type {{ allTests(): Test[] } | undefined} */
  root;

  printsToStdio() {
    return false;
  }

  /** @param {unknown} _config @param {{ allTests(): Test[] }} root */
  onBegin(_config, root) {
    this.root = root;
  }

  /** @param {Thrown} thrown */
  onError(thrown) {
    this.errors.push(thrown);
  }

  onExit() {
    const results = { tests: this.root?.allTests().map(written), errors: this.errors.map(failure) };
    writeFileSync(join(__dirname, "results.json"), JSON.stringify(results));
  }
};

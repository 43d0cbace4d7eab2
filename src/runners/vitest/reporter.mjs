// Vitest's own JUnit reporter, writing beside this file whatever the project's `outputFile` says.

import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

// proofbook fills in these two.
const PROJECT = "./project";
const REPORT = "junit.xml";

/** @param {string} name A module of the project's Vitest. */
async function load(name) {
  const path = createRequire(join(PROJECT, "package.json")).resolve(name);
  return import(/* @vite-ignore */ pathToFileURL(path).href);
}

// The reporters moved to `vitest/node` in version 4.1.
const JUnitReporter = (await load("vitest/node")).JUnitReporter ?? (await load("vitest/reporters")).JUnitReporter;

export default class extends JUnitReporter {
  constructor() {
    super({ outputFile: REPORT });
  }
}

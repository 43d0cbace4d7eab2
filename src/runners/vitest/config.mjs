// The project's own Vitest configuration, with one more reporter.
// proofbook fills in the two paths.

import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const PROJECT_CONFIG = "./project-config.mjs";
const REPORTER = "./reporter.mjs";

/** @param {object} environment Vite's mode and command. */
export default async function config(environment) {
  // Vite loads the file as it would without us, whichever kind of module the file is.
  const vitest = createRequire(PROJECT_CONFIG).resolve("vitest/package.json");
  const vite = await import(pathToFileURL(createRequire(vitest).resolve("vite")).href);
  const { config: own } = await (vite.default ?? vite).loadConfigFromFile(environment, PROJECT_CONFIG);
  const reporters = [own.test?.reporters ?? "default"].flat();
  return { ...own, test: { ...own.test, reporters: [...reporters, REPORTER] } };
}

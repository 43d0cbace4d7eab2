// Notes whether a test file ran to its end. Node reports a file that calls `process.exit(0)` as passed.

const { spawnSync } = require("node:child_process");
const { appendFileSync, existsSync, readFileSync } = require("node:fs");
const { join, relative } = require("node:path");

// Node sets this variable in the process that it starts for each test file.
const isTestFile = Boolean(process.env.NODE_TEST_CONTEXT);

// Behind a wrapper, a control's filter cannot be passed to Node. So each test file is started again with the filter.
const filter = join(__dirname, "filter.txt");
if (isTestFile && !process.env.PROOFBOOK_FILTERED && existsSync(filter)) {
  const args = [...process.execArgv, readFileSync(filter, "utf8"), ...process.argv.slice(1)];
  const env = { ...process.env, PROOFBOOK_FILTERED: "1" };
  process.exit(spawnSync(process.execPath, args, { env, stdio: "inherit" }).status ?? 1);
}

if (isTestFile) {
  const [, file = ""] = process.argv;
  const names = [file, relative(process.cwd(), file)];
  const mentionsRunner = existsSync(file) && /["']node:test["']/.test(readFileSync(file, "utf8"));
  let hasEnded = process.execArgv.includes("--test-force-exit");
  process.on("beforeExit", () => (hasEnded = true));
  process.on("exit", (status) => {
    const { moduleLoadList = [] } = /** @type {{ moduleLoadList?: string[] }} */ (process);
    const asTests = hasEnded || status !== 0 ? "ended" : "quit";
    // A file may exit before it loads `node:test`, to skip its tests.
    const asScript = mentionsRunner ? "ended" : "script";
    const ending = moduleLoadList.includes("NativeModule test") ? asTests : asScript;
    const lines = names.map((name) => `${ending} ${name}\n`);
    appendFileSync(join(__dirname, "endings.txt"), lines.join(""));
  });
}

// With all files in one process, Node obeys `.only` unasked, and does not report the other tests.
if (/isolation[= ]none/.test(process.execArgv.join(" ")) && !process.execArgv.includes("--test-only")) {
  const { test, describe } = require("node:test");
  for (const kind of [test, describe]) {
    kind.only = () => {
      throw new Error("`.only` keeps the other tests from running. Remove it.");
    };
  }
}

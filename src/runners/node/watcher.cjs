// Notes whether a test file ran to its end. Node reports a file that calls `process.exit(0)` as passed.

const { appendFileSync } = require("node:fs");
const { join, relative } = require("node:path");

// Node sets this variable in the process that it starts for each test file.
if (process.env.NODE_TEST_CONTEXT) {
  const [, file = ""] = process.argv;
  const names = [file, relative(process.cwd(), file)];
  let hasEnded = process.execArgv.includes("--test-force-exit");
  process.on("beforeExit", () => (hasEnded = true));
  process.on("exit", (status) => {
    const { moduleLoadList = [] } = /** @type {{ moduleLoadList?: string[] }} */ (process);
    const asTests = hasEnded || status !== 0 ? "ended" : "quit";
    const ending = moduleLoadList.includes("NativeModule test") ? asTests : "script";
    const lines = names.map((name) => `${ending} ${name}\n`);
    appendFileSync(join(__dirname, "endings.txt"), lines.join(""));
  });
}

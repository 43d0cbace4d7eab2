// Notes whether a test file ran to its end. Node reports a file that calls `process.exit(0)` as passed.

const { appendFileSync } = require("node:fs");
const { join } = require("node:path");

// Node sets this variable in the process that it starts for each test file.
if (process.env.NODE_TEST_CONTEXT) {
  let hasEnded = process.execArgv.includes("--test-force-exit");
  process.on("beforeExit", () => (hasEnded = true));
  process.on("exit", (status) => {
    const { moduleLoadList = [] } = /** @type {{ moduleLoadList?: string[] }} */ (process);
    if (moduleLoadList.includes("NativeModule test")) {
      const ending = hasEnded || status !== 0 ? "ended" : "quit";
      appendFileSync(join(__dirname, "endings.txt"), `${ending} ${process.argv[1]}\n`);
    }
  });
}

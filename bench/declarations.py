#!/usr/bin/env python3
"""Times what declared failures cost `gate` and `run`, and prints medians as Markdown.

It needs `cargo build --profile dist`, git, GNU time, and pytest and node on PATH.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import workloads
from run import HEADER, PROOFBOOK, Job, compare, proofbook
from runs import commit

PAGE = {"content/README.md": "# Code\n"}
TESTS = 200
# Each test takes this long, so that a suite lasts about as long as a small real one.
TEST_SECONDS = 0.02


def many_errors(scratch: Path, rounds: int) -> None:
    for title in ("Errors in one test, undeclared", "Declared with `says`", "Declared with a constraint for each"):
        jobs = []
        for count in (500, 10_000):
            errors = [f"row {number} has the wrong fee" for number in range(count)]
            failures = "".join(f'<failure message="{error}"/>' for error in errors)
            report = f'<testsuite><testcase classname="fees" name="rows">{failures}</testcase></testsuite>'
            files: dict[str, object] = {**PAGE, "data/suites/unit/junit.xml": report}
            if "constraint" in title:
                entry = '[[declaration]]\nsubject = "suite/unit"\nassertion = "fees::rows"\nreason = "Known."\n'
                files["data/declarations.toml"] = "".join(f'{entry}constraint = "{error}"\n' for error in errors)
            root = workloads.save(Path(tempfile.mkdtemp(dir=scratch)) / "project", files)
            if "says" in title:
                declare(root, "fees::rows")
            jobs.append(proofbook(root, f"gate, {count:,} errors", "gate", fresh=False))
        compare(title, jobs, rounds, scratch)


def declare(root: Path, check: str) -> None:
    command = [PROOFBOOK, "declare", "unit", check, "--reason", "Known.", "--root", root]
    subprocess.run(command, check=True, capture_output=True)


def suite(scratch: Path, command: str, tests: dict[str, str], known: str, rounds: int) -> None:
    """`tests` has one failing test, whose id is `known`."""
    saved = f'[proofbook.suite.unit]\ncommand = "{command}"\n'
    files: dict[str, object] = {**PAGE, **tests, "book.toml": saved, ".gitignore": "/data/suites\n__pycache__\n"}
    root = workloads.save(Path(tempfile.mkdtemp(dir=scratch)) / "project", files)
    commit(root)
    os.chdir(root)
    alone = Job(command, ["sh", "-c", f"{command}; true"])
    # The runs of earlier rounds would be read too, so each round starts with none.
    run = Job("proofbook run", [PROOFBOOK, "run", "unit"], root / "data/suites")
    compare(f"{TESTS} tests, no declaration", [alone, run], rounds, scratch)
    declare(root, known)
    subprocess.run(run.command, check=True, capture_output=True)
    compare(f"{TESTS} tests, one declared", [alone, run], rounds, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    python = f"""import time, pytest
@pytest.mark.parametrize("n", range({TESTS}))
def test_fee(n):
    time.sleep({TEST_SECONDS})
    assert n != 7
"""
    script = f"""for (let n = 0; n < {TESTS}; n++) require("node:test")(`fee ${{n}}.`, async () => {{
  await new Promise((end) => setTimeout(end, {TEST_SECONDS * 1000}));
  require("assert").notEqual(n, 7);
}});
"""
    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        many_errors(Path(folder), rounds)
        suite(Path(folder), "pytest", {"test_fees.py": python}, "test_fees::test_fee[7]", rounds)
        suite(Path(folder), "node --test", {"fees.test.js": script}, "fee 7.", rounds)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times what recording costs in a large repository, and prints medians as Markdown.

It needs `cargo build --profile dist`, git and GNU time.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import workloads
from run import HEADER, PROOFBOOK, Job, compare, proofbook

SUITES = 10
RUNS = 30
CASES_IN_A_RUN = 200
UNTRACKED = 500


def git(root: Path, *args: str) -> None:
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *args], cwd=root, check=True)


def commit(root: Path) -> None:
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-q", "-m", "Start")


def kept_runs(scratch: Path, files: int, rounds: int) -> None:
    root = workloads.repository(scratch / "repository", files, SUITES, CASES_IN_A_RUN)
    commit(root)
    os.chdir(root)
    for number in range(UNTRACKED):
        (root / f"src/part{number % max(1, files // 100)}/new{number}.py").write_text(f"NEW = {number}\n", encoding="utf-8")
    alone = Job("the command alone", ["cp", "samples/1.xml", "junit1.xml"])
    first = Job("proofbook run", [PROOFBOOK, "run", "s1"], root / "data")
    compare(f"{files:,} files, no kept run", [alone, first], rounds, scratch)
    for number in range(RUNS):
        # Each run of a suite is of other code than the last. A tag keeps it from being pruned.
        (root / "src/part0/file0.py").write_text(f"VERSION = {number}\n", encoding="utf-8")
        git(root, "commit", "-q", "-a", "-m", "Change")
        git(root, "tag", f"v{number}")
        subprocess.run([PROOFBOOK, "run"], check=True, capture_output=True)
    kept = len(list(root.glob("data/suites/*/run-*")))
    gate = proofbook(root, "proofbook gate", "gate", fresh=False)
    compare(f"{files:,} files, {kept} kept runs", [Job("git status", ["git", "status"]), gate], rounds, scratch)
    compare("One more run", [alone, Job("proofbook run", [PROOFBOOK, "run", "s1"])], rounds, scratch)


def many_reports(scratch: Path, rounds: int) -> None:
    """As Maven writes them: one small report for each class."""
    runs, gates = [], []
    for count in (1000, 10_000):
        suite = '[proofbook.suite.unit]\ncommand = "find out -type f -exec touch {} +"\nreport = "out"\n'
        files: dict[str, object] = {"content/README.md": "# Code\n", ".gitignore": "/out\n/data\n", "book.toml": suite}
        for number in range(count):
            files[f"out/TEST-{number}.xml"] = f'<testsuite><testcase classname="Class{number}" name="passes"/></testsuite>'
        root = workloads.save(scratch / f"reports{count}", files)
        commit(root)
        os.chdir(root)
        subprocess.run([PROOFBOOK, "run"], check=True, capture_output=True)
        gates.append(proofbook(root, f"{count:,} reports", "gate", fresh=False))
        # The runs of earlier rounds would be read too, so each round starts with none.
        runs.append(Job(f"{count:,} reports", [PROOFBOOK, "run", "unit", "--root", root], root / "data"))
    compare("gate", gates, rounds, scratch)
    compare("run", runs, rounds, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=15)
    args = parser.parse_args()
    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        kept_runs(Path(folder), args.files, args.rounds)
        many_reports(Path(folder), args.rounds)


if __name__ == "__main__":
    main()

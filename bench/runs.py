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

RUNS = 50
CASES_IN_A_RUN = 200


def commit(root: Path) -> None:
    git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-q", "--allow-empty", "-m", "Change"]):
        subprocess.run([*git, *step], cwd=root, check=True)


def runner(shard: int) -> list[str]:
    """A test command that takes almost no time, so that what is measured is the recording."""
    return ["cp", f"samples/{shard}.xml", f"junit{shard}.xml"]


def recording(shard: int) -> list[str]:
    return [str(PROOFBOOK), "run", "unit", "--shard", f"{shard}/{RUNS}", "--report", f"junit{shard}.xml", "--", *runner(shard)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        root = workloads.repository(scratch / "repository", args.files, RUNS, CASES_IN_A_RUN)
        os.chdir(root)
        for shard in range(1, RUNS + 1):
            # Each run is of a commit of its own, as when evidence is committed.
            commit(root)
            subprocess.run(recording(shard), check=True, capture_output=True)
        commit(root)
        gate = proofbook(root, f"proofbook gate, {RUNS} runs", "gate", fresh=False)
        jobs = [Job("git status", ["git", "status"]), Job("the command alone", runner(1)), Job("proofbook run", recording(1)), gate]
        compare(f"{args.files:,} files", jobs, args.rounds, scratch)
        for number in range(100):
            (root / f"src/part0/file{number}.py").write_text("changed = True\n", encoding="utf-8")
        compare("100 of them modified", jobs, args.rounds, scratch)


if __name__ == "__main__":
    main()

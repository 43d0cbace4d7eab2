#!/usr/bin/env python3
"""Times a large suite with 30 builds of history beside one with none, and a smaller one beside Allure 3.

It needs `cargo build --profile dist` and GNU time. Allure is left out unless `allure` is on PATH.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import workloads
from run import HEADER, Job, compare, proofbook

BUILDS = 30


def with_history(root: Path, count: int) -> Job:
    """Builds it 30 times, each on the last report. The job is one more build, of a new run."""
    last = root / "last.json"
    plain = proofbook(root)
    job = Job(f"proofbook build, after {BUILDS} builds", [*plain.command, "--previous", last, "--history-only"], plain.output)
    for build in range(BUILDS):
        workloads.suite(root, count, build)
        subprocess.run(job.command, check=True, capture_output=True)
        shutil.copy(root / "book/report/report.json", last)
    workloads.suite(root, count, BUILDS)
    return job


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        plain = proofbook(workloads.suite(scratch / "plain", args.cases, BUILDS))
        compare(f"{args.cases:,} cases", [plain, with_history(scratch / "history", args.cases)], args.rounds, scratch)
        largest = max(page.stat().st_size for page in (scratch / "history/book").rglob("*.html"))

        small = workloads.suite(scratch / "small", 10_000, BUILDS)
        # Allure looks for its results, and writes its site, under the current folder.
        os.chdir(small)
        allure = Job("allure generate", ["allure", "generate", "data/suites/unit", "--output", "allure"], small / "allure")
        compare("10,000 cases", [proofbook(small), allure], args.rounds, scratch)
        print(f"\nThe largest page with history has {largest / 1000:.0f} kB.")


if __name__ == "__main__":
    main()

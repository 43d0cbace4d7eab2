#!/usr/bin/env python3
"""Times `pull` from local remotes: after many pushes of one large suite, and with many other repositories.

It needs `cargo build --profile dist` and git. `git clone` of the same data is timed beside it.
"""

import argparse
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import workloads
from run import PROOFBOOK
from runs import git

SUITE = '[proofbook.suite.unit]\ncommand = "cp next.xml junit.xml"\nreport = "junit.xml"\n'
PUSHES_FOR_EACH_TAG = 50


def tool(root: Path, *args: str) -> None:
    """Exit 1 of `run` means a failed test, which the workload has on purpose."""
    done = subprocess.run([PROOFBOOK, *args], cwd=root, capture_output=True, text=True, check=False)
    if done.returncode > (args[0] == "run"):
        raise SystemExit(f"proofbook {args[0]} failed:\n{done.stdout}{done.stderr}")


def seconds(work: Callable[..., object], *args: object) -> float:
    started = time.perf_counter()
    work(*args)
    return time.perf_counter() - started


def published(scratch: Path, name: str, files: dict[str, object]) -> Path:
    """A repository with these files and a saved suite, and its bare remote."""
    usual: dict[str, object] = {"content/README.md": "# Home\n", ".gitignore": "/data\n/*.xml\n", "book.toml": SUITE}
    root, remote = workloads.save(scratch / name, usual | files), scratch / "remotes" / name
    git(root, "init", "-q", "--bare", "-b", "main", str(remote))
    for words in (["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-qm", "Start"], ["remote", "add", "origin", remote.as_uri()]):
        git(root, *words)
    git(root, "push", "-q", "origin", "main")
    return root


def run_suite(root: Path, tests: int, chance: random.Random, failing: float) -> None:
    """Each test takes another time in each run, as real tests do, so no two reports are alike."""
    failure = '<failure message="assert 6 == 5">tests/test_fees.py:12: AssertionError</failure>'
    cases = "".join(
        f'<testcase classname="tests.test_module{number // 25}" name="test_rule_{number}_holds" time="{chance.random():.3f}">'
        f'{failure if chance.random() < failing else ""}</testcase>\n' for number in range(tests))
    (root / "next.xml").write_text(f"<testsuite>\n{cases}</testsuite>\n", encoding="utf-8")
    tool(root, "run", "unit")


def clone(scratch: Path, name: str, *flags: str) -> Path:
    into = scratch / "clone"
    shutil.rmtree(into, ignore_errors=True)
    git(scratch, "clone", "-q", *flags, (scratch / "remotes" / name).as_uri(), str(into))
    return into


def packed_mb(root: Path) -> float:
    return sum(file.stat().st_size for file in (root / ".git/objects").rglob("*") if file.is_file()) / 1e6


def many_pushes(scratch: Path, pushes: int, tests: int, rounds: int) -> None:
    root, chance, times = published(scratch, "large", {"fees.py": "CAP = 0\n"}), random.Random(1), []
    for number in range(1, pushes + 1):
        (root / "fees.py").write_text(f"CAP = {number}\n", encoding="utf-8")
        git(root, "commit", "-qam", "Change")
        if number % PUSHES_FOR_EACH_TAG == 0:
            git(root, "tag", f"v{number}")
        git(root, "push", "-q", "--tags", "origin", "main")
        run_suite(root, tests, chance, 0 if number == pushes else 0.001)
        times.append(seconds(tool, root, "push"))
    pulls = [seconds(tool, clone(scratch, "large", "--depth=1"), "pull") for _ in range(rounds)]
    tool(scratch / "clone", "gate")
    kept = len(list((scratch / "clone/.proofbook").rglob("run.toml")))
    clones = [seconds(clone, scratch, "large", "--depth=1", "--branch=proofbook-evidence") for _ in range(rounds)]
    added = packed_mb(clone(scratch, "large")) - packed_mb(clone(scratch, "large", "--single-branch"))
    print(f"After {pushes} pushes of {tests:,} tests, the branch has {kept} runs, and adds {added:.1f} MB to a clone.")
    print(f"A fresh pull: {median(pulls):.2f} s. git clone of the branch: {median(clones):.2f} s. A late push: {median(times[-20:]):.2f} s.")


def many_repositories(scratch: Path, count: int, rounds: int) -> None:
    """Each repository has 200 files, and has pushed five runs of 1,000 tests."""
    say, chance, names = workloads.Prose(), random.Random(2), [f"part{number}" for number in range(count)]
    for name in names:
        root = published(scratch, name, {f"src/file{number}.py": f'"""{say(300)}"""\n' for number in range(200)})
        for _ in range(5):
            run_suite(root, 1000, chance, 0)
            tool(root, "push")
    published(scratch, "spec", {"book.toml": "".join(f'[proofbook.repository.{name}]\nurl = "../{name}"\n' for name in names)})
    first, second, clones = [], [], []
    for _ in range(rounds):
        root = clone(scratch, "spec")
        first.append(seconds(tool, root, "pull"))
        second.append(seconds(tool, root, "pull"))
        tool(root, "gate")
        clones.append(sum(seconds(clone, scratch, name, "--depth=1", "--no-single-branch") for name in names))
    print(f"{count} repositories: the first pull {median(first):.2f} s, and a second {median(second):.2f} s ({median(second) / median(first):.2f}x).")
    print(f"git clone of each in turn: {median(clones):.2f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, default in (("--pushes", 500), ("--tests", 10_000), ("--repositories", 20), ("--rounds", 5)):
        parser.add_argument(flag, type=int, default=default)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        many_repositories(Path(folder), args.repositories, args.rounds)
        many_pushes(Path(folder), args.pushes, args.tests, args.rounds)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times `run` on a large report, and a build in a repository, in turns with another proofbook.

It needs `cargo build --profile dist`, git and GNU time.
"""

import argparse
import os
import tempfile
from pathlib import Path

import workloads
from run import HEADER, PROOFBOOK, Job, compare
from runs import commit

CASES = 100_000
PAGES = 2000
TOKEN = "Made9UpQx41Lw7Rd"


def report(root: Path, said: str) -> Path:
    """A repository with one report to copy. One case in forty fails, and its message starts with `said`."""
    shards = sorted((workloads.suite(root / "made", CASES, 0) / "data/suites/unit").iterdir())
    whole = "".join(shard.read_text(encoding="utf-8") for shard in shards).replace('message="', f'message="{said}')
    files = {"README.md": "# Code\n", ".gitignore": "/junit.xml\n/data\n", "../sample.xml": f"<testsuites>{whole}</testsuites>"}
    commit(workloads.save(root / "project", files))
    return root / "project"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the proofbook to compare with, built with the same profile")
    parser.add_argument("--rounds", type=int, default=21)
    args = parser.parse_args()
    programs = {"the other": args.other.resolve(), "this one": Path(PROOFBOOK).resolve()}
    os.environ["PARTNER"] = TOKEN
    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for title, said in [("no credential", ""), ("a credential in each failure", f"{TOKEN} password=Made2Up ")]:
            os.chdir(report(scratch / title, said))
            command = ["run", "unit", "--report", "junit.xml", "--", "cp", "../sample.xml", "junit.xml"]
            # The runs of earlier rounds would be read too, so each round starts with none.
            jobs = [Job(name, [it, *command], Path("data")) for name, it in programs.items()]
            compare(f"{CASES:,} cases, {title}", jobs, args.rounds, scratch)
        root = workloads.for_proofbook(scratch / "pages", workloads.markdown(PAGES))
        commit(workloads.save(root, {".gitignore": "/book\n*.pem\n", "content/deploy.pem": TOKEN}))
        jobs = [Job(name, [it, "build", root, "--as-of", str(workloads.AS_OF)], root / "book") for name, it in programs.items()]
        compare(f"{PAGES:,} pages", jobs, args.rounds, scratch)


if __name__ == "__main__":
    main()

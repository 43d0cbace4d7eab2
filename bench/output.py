#!/usr/bin/env python3
"""Builds suites whose tests print a great deal, and prints the size of the largest page of each suite.

It needs `cargo build --profile dist` and GNU time. It fails if a page is over 500 kB.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

import workloads
from run import HEADER, compare, proofbook

PAGE_LIMIT = 500_000
LOG = "2026-06-30 INFO till: opened drawer <7> for member 1042\n"


def suite(root: Path, count: int, output: str, has_failed: bool = True) -> Path:
    """A project with `count` tests, each of which prints `output`. No two tests fail with the same message."""
    printed = f"<system-out>{escape(output)}</system-out>"
    failures = (f'<failure message="short by {number}"/>' if has_failed else "" for number in range(count))
    cases = "".join(f'<testcase classname="till" name="t{number}">{failure}{printed}</testcase>' for number, failure in enumerate(failures))
    return workloads.save(root, {"content/README.md": "# Till\n", "data/suites/unit/junit.xml": f"<testsuite>{cases}</testsuite>"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=10_000)
    parser.add_argument("--megabytes", type=int, default=50, help="the size of the one large output")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        roots = {
            f"{args.cases:,} passes that print 5 kB": suite(scratch / "passes", args.cases, LOG * 90, has_failed=False),
            f"{args.cases:,} failures that print 5 kB": suite(scratch / "failures", args.cases, LOG * 90),
            f"one failure that prints {args.megabytes} MB": suite(scratch / "large", 1, LOG * (args.megabytes * 10**6 // len(LOG))),
            "100 failures that print 100 kB of quotation marks": suite(scratch / "quotes", 100, '"' * 100_000),
        }
        compare("Output", [proofbook(root, title) for title, root in roots.items()], args.rounds, scratch)
        largest = {title: max(page.stat().st_size for page in (root / "book/report/suites").rglob("*.html")) for title, root in roots.items()}
    print()
    for title, size in largest.items():
        print(f"With {title}, the largest page has {size / 1000:.0f} kB.")
    if max(largest.values()) > PAGE_LIMIT:
        sys.exit("A page is over 500 kB.")


if __name__ == "__main__":
    main()

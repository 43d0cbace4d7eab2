#!/usr/bin/env python3
"""Times `diff main` beside `gate`, and `suggest` on suites of two sizes.

It needs `cargo build --profile dist`, git and GNU time. With `--before`, it also times a build beside another binary's.
"""

import argparse
import tempfile
from pathlib import Path

import workloads
from run import HEADER, PROOFBOOK, Job, compare, proofbook
from runs import git

PAGES = 2000
REQUIREMENTS = 5000


def on_a_branch(root: Path) -> Path:
    """The pages on `main`, and a branch that rewords the requirements of ten of them."""
    workloads.save(workloads.for_proofbook(root, workloads.markdown(PAGES)), {".gitignore": "/book\n"})
    for words in (["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-qm", "Pages"], ["gc", "-q"], ["switch", "-qc", "topic"]):
        git(root, *words)
    for page in sorted(root.glob("content/part1/*.md"))[:10]:
        page.write_text(page.read_text(encoding="utf-8").replace("MUST", "MAY"), encoding="utf-8")
    git(root, "commit", "-qam", "Reword")
    return root


def unlinked(root: Path, tests: int) -> Path:
    """Requirements of 25 words and tests of six, with the same few common words, and no link."""
    say = workloads.Prose()
    files = {}
    for page in range(REQUIREMENTS // 50):
        rows = "".join(f"| **P{page}-R{row}** | {say(25)} |\n" for row in range(1, 51))
        files[f"content/page{page}.md"] = f"# Page\n\n| ID | Text |\n|--|--|\n{rows}"
    cases = "".join(f'<testcase classname="tests.module{number // 25}" name="test_{say(6).replace(" ", "_")}"/>\n' for number in range(tests))
    return workloads.save(root, files | {"data/suites/unit/junit.xml": f"<testsuite>\n{cases}</testsuite>\n"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--before", type=Path, help="an earlier proofbook binary")
    args = parser.parse_args()
    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        root = on_a_branch(scratch / "branch")
        diff = Job("proofbook diff main", [PROOFBOOK, "diff", "main", "--root", root, "--as-of", str(workloads.AS_OF)])
        compare(f"{PAGES:,} pages", [proofbook(root, "proofbook gate", "gate", False), diff], args.rounds, scratch)
        if args.before:
            now = proofbook(root)
            compare(f"{PAGES:,} pages", [Job("the earlier build", [args.before, *now.command[1:]], now.output), now], args.rounds, scratch)
        jobs = [Job(f"proofbook suggest, {tests:,} tests", [PROOFBOOK, "suggest", "--root", unlinked(scratch / str(tests), tests)]) for tests in (5000, 50_000)]
        compare(f"{REQUIREMENTS:,} requirements", jobs, args.rounds, scratch)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Builds each kind of input at its usual size, and at four and ten times that, and prints how the CPU time grows.

It needs `cargo build --profile dist`. Growth that is linear is at most 4 and 10, since every build also has a fixed cost.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import NamedTuple

import workloads
from run import PROOFBOOK
from runs import commit

SCALES = (1, 4, 10)
UNIT = "data/suites/unit"


class Input(NamedTuple):
    name: str
    usual: int
    write: Callable[[Path, int], object]
    # A word that report.json must hold once for each item, which shows that the input was understood.
    sign: str


def each(count: int, template: str) -> str:
    """The template, once for each number. `#` stands for the number."""
    return "".join(template.replace("#", str(number)) for number in range(1, count + 1))


def files(count: int, name: str, template: str) -> dict[str, str]:
    return {name.replace("#", str(number)): template.replace("#", str(number)) for number in range(1, count + 1)}


def rules(count: int) -> dict[str, str]:
    """Requirements A-R1 and so on, fifty to a page."""
    rows = each(count, "| **A-R#** | It MUST work. |\n").splitlines(keepends=True)
    return {f"content/rules{at}.md": "| Id | Text |\n|---|---|\n" + "".join(rows[at : at + 50]) for at in range(0, count, 50)}


def junit(count: int, inner: str = "", per_class: int = 1) -> dict[str, str]:
    cases = "".join(f'<testcase classname="tests.part#" name="test_{case}">{inner}</testcase>' for case in range(per_class))
    return {f"{UNIT}/junit.xml": f"<testsuite>{each(count, cases)}</testsuite>"}


def saving(make: Callable[[int], Mapping[str, object]]) -> Callable[[Path, int], object]:
    return lambda root, count: workloads.save(root, make(count))


def report(name: str, opening: str, case: str, closing: str) -> Callable[[Path, int], object]:
    return saving(lambda count: {f"{UNIT}/{name}": (opening + each(count, case) + closing).replace("COUNT", str(count))})


def glob_links(count: int) -> Mapping[str, object]:
    link = '[[link]]\nsubject = "suite/unit"\nassertion = "*.part#::*"\nrequirements = ["A-R#"]\n'
    return rules(count) | junit(count, per_class=10) | {"data/links.toml": each(count, link)}


def waivers(count: int) -> Mapping[str, object]:
    waiver = '[[waiver]]\ncode = "blind"\nsubject = "service/s"\nassertion = "c#"\nreason = "Known."\nexpires = 2030-01-01\n'
    sweep = "service,assertion,observed,ran_at\n" + each(count, f"s,c#,check-passed,{workloads.AS_OF}\n")
    return {"data/sweep.csv": sweep, "data/waivers.toml": each(count, waiver)}


def declarations(count: int) -> Mapping[str, object]:
    entry = '[[declaration]]\nsubject = "suite/unit"\nassertion = "tests.part#::test_0"\nconstraint = "off by #."\nreason = "Known."\ndecision = "ADR-0001"\n'
    policy = {"data/declarations.toml": each(count, entry), "content/adr/0001-known.md": "# Known\n"}
    return junit(count, '<failure message="off by #."/>') | policy


def plans(count: int) -> Mapping[str, object]:
    plan = 'service = "s#"\n[[check]]\nid = "c"\nrun = "test ! -f bad"\nknown-bad = "touch bad"\n'
    return files(count, "plans/s#.toml", plan) | {"book.toml": '[proofbook]\nplans = ["plans"]\n'}


def citations(count: int) -> Mapping[str, object]:
    tests = {name: text.replace("//", "#") for name, text in files(count, "tests/part#.py", "// Verifies: A-R#\ndef test_0():\n    pass\n").items()}
    return rules(count) | junit(count) | tests | {"book.toml": '[proofbook]\nsources = ["tests"]\n'}


def layouts(count: int) -> Mapping[str, object]:
    specs = files(count, "specs/part#/spec.md", "Part\n===\n\n- **FR-001**: It MUST work.\n")
    return specs | {"book.toml": '[[proofbook.spec]]\npath = "specs"\nsyntax = "spec-kit"\n'}


def claims(count: int) -> Mapping[str, object]:
    tracker = each(count, '[[requirement]]\nid = "A-R#"\nstate = "done"\n')
    return rules(count) | {"status.toml": tracker, "book.toml": '[proofbook.claims]\ncheckouts = ["."]\n'}


def archive(root: Path, count: int) -> None:
    (root / UNIT).mkdir(parents=True)
    with zipfile.ZipFile(root / UNIT / "reports.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for name, text in files(count, "TEST-#.xml", '<testsuite><testcase classname="c#" name="a"/></testsuite>').items():
            packed.writestr(name, text)


def recorded_runs(root: Path, count: int) -> None:
    workloads.repository(root, 100, count, 20)
    saved = '[proofbook.suite.unit]\ncommand = "cp samples/{shard}.xml junit.xml"\nreport = "junit.xml"\n'
    (root / "book.toml").write_text(saved, encoding="utf-8")
    commit(root)
    for shard in range(1, count + 1):
        subprocess.run([PROOFBOOK, "run", "unit", "--shard", f"{shard}/{count}"], cwd=root, check=True, capture_output=True)


def history(root: Path, count: int) -> None:
    workloads.save(root, junit(count))
    subprocess.run([PROOFBOOK, "build", root, "--dest-dir", root / "last"], check=True, capture_output=True)
    workloads.save(root, junit(count, '<failure message="off"/>'))


GO = '{"Action":"run","Package":"p","Test":"Test#"}\n{"Action":"pass","Package":"p","Test":"Test#"}\n'
CARGO_END = "\ntest result: ok. COUNT passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.10s\n"
TRX = '<UnitTestResult testId="#" testName="Shop.Test#" outcome="Passed"/>'
PASSED = '"outcome":"passed"'
INPUTS = [
    Input("Glob links, with ten tests each", 1000, saving(glob_links), '"standing":"passing"'),
    Input("Waivers", 2000, saving(waivers), '"reason":"Known."'),
    Input("Declarations", 500, saving(declarations), '"outcome":"failing-as-declared"'),
    Input("Recorded runs", 20, recorded_runs, '"state":"complete"'),
    Input("Reports in an archive", 500, archive, PASSED),
    Input("Test plans", 50, saving(plans), '"red_proof":"untried"'),
    Input("Cited test files", 500, saving(citations), '"standing":"passing"'),
    Input("Spec Kit features", 200, saving(layouts), '"standing":"no-evidence"'),
    Input("Claims", 1000, saving(claims), '"standing":"claimed"'),
    Input("Failures with a history", 2000, history, '"history":"PF"'),
    Input("Go tests", 5000, report("go.json", '{"Action":"start","Package":"p"}\n', GO, '{"Action":"pass","Package":"p"}\n'), PASSED),
    Input("TAP tests", 5000, report("a.tap", "TAP version 13\n1..COUNT\n", "ok # - test #\n", ""), PASSED),
    Input("cargo tests", 5000, report("a.log", "     Running unittests src/lib.rs (target/debug/deps/a-0123456789abcdef)\n\nrunning COUNT tests\n", "test t# ... ok\n", CARGO_END), PASSED),
    Input("TRX tests", 5000, report("a.trx", "<TestRun><Results>", TRX, '</Results><ResultSummary outcome="Completed"/></TestRun>'), PASSED),
]


def cpu_seconds(root: Path) -> float:
    """Of one build. After the first, no file is written, so the disk plays little part."""
    previous = root / "last/report/report.json"
    flags = ["--previous", str(previous), "--history-only"] if previous.exists() else []
    flags += [] if (root / ".git").exists() or previous.exists() else ["--as-of", str(workloads.AS_OF)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([PROOFBOOK, "build", root, *flags], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(kind: Input, count: int, rounds: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        root = workloads.save(Path(folder), {"content/README.md": "# Home\n"})
        kind.write(root, count)
        seconds = median([cpu_seconds(root) for _ in range(rounds + 1)][1:])
        written = json.dumps(json.loads((root / "book/report/report.json").read_bytes()), separators=(",", ":"))
        if written.count(kind.sign) < count:
            sys.exit(f"{kind.name}: report.json has {kind.sign} {written.count(kind.sign)} times, and not {count}.")
        return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="a part of an input's name")
    args = parser.parse_args()
    print("| Input | Usual size | CPU time | At 4 times the size | At 10 times |\n|---|--:|--:|--:|--:|")
    for kind in (kind for kind in INPUTS if args.only.lower() in kind.name.lower()):
        usual, *larger = (measure(kind, kind.usual * scale, args.rounds) for scale in SCALES)
        print(f"| {kind.name} | {kind.usual:,} | {usual:.2f} s | " + " | ".join(f"{seconds / usual:.1f}×" for seconds in larger) + " |", flush=True)


if __name__ == "__main__":
    main()

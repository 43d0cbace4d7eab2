#!/usr/bin/env python3
"""Times citations in 2,000 source files beside a build of 2,000 pages, and prints medians as Markdown.

It needs `cargo build --profile dist` and GNU time.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import workloads
from run import HEADER, compare, proofbook

FILES = 2000
# Each has ten lines with the comment above it, so a file has 200.
FUNCTIONS_IN_A_FILE = 20
REQUIREMENTS = 500
REQUIREMENTS_ON_A_PAGE = 10


class Language(NamedTuple):
    """Templates, in which `$file` and `$name` are filled in."""

    path: str
    opening: str
    comment: str
    test: str
    statement: str
    ending: str
    closing: str
    reported_class: str


LANGUAGES = [
    Language("tests/$file.py", "", "#", "def $name():", "    $a = fee($b, 3)", "    assert $a == 37\n", "", "tests.$file"),
    Language("src/$file.rs", "", "//", "#[test] fn $name() {", "    let $a = fee($b, 3);", "    assert_eq!($a, 37);\n}", "", "shop::$file"),
    Language("web/$file.test.ts", "", "//", "it('$name', () => {", "  const $a = fee($b, 3);", "  expect($a).toBe(37);\n});", "", "web/$file.test.ts"),
    Language("go/$file/a_test.go", "package a\n", "//", "func $name(t *testing.T) {", "\t$a := fee($b, 3)", "\tcheck(t, $a, 37)\n}", "", "shop/go/$file"),
    Language("java/$file.java", "class $file {\n", "//", "@Test void $name() {", "  var $a = fee($b, 3);", "  assertEquals(37, $a);\n}", "}\n", "$file"),
]


def project(root: Path, citations: int, cited_files: int) -> Path:
    """Tests in five languages, all reported as passed. The citations are dealt out evenly to the first `cited_files`."""
    say, cases = workloads.Prose(), ""
    files = {"book.toml": '[proofbook]\nsources = ["."]\n', "Cargo.toml": '[package]\nname = "shop"\n', "go.mod": "module shop\n", "src/lib.rs": ""}
    for first in range(1, REQUIREMENTS, REQUIREMENTS_ON_A_PAGE):
        rows = "".join(f"| **A-R{first + row}** | {say(5)} MUST {say(15)}. |\n" for row in range(REQUIREMENTS_ON_A_PAGE))
        files[f"content/topic{first}.md"] = f"# {say(3)}\n\n| Id | Text |\n|---|---|\n{rows}"
    for number in range(FILES):
        language, file = LANGUAGES[number % len(LANGUAGES)], f"part{number}"
        own = range(number, citations, cited_files) if number < cited_files else range(0)
        text = language.opening
        for function in range(FUNCTIONS_IN_A_FILE):
            name = f"{'Test' if language.path.endswith('.go') else 'test'}_{number}_{function}"
            ids = [f"A-R{citation % REQUIREMENTS + 1}" for citation in own[function::FUNCTIONS_IN_A_FILE]]
            comment = f"Verifies: {', '.join(ids)}" if ids else say(6)
            lines = [f"{language.comment} {comment}", language.test, *[language.statement] * 6, language.ending, ""]
            text += "\n".join(lines).replace("$name", name).replace("$a", f"{say(1)}_a").replace("$b", f"{say(1)}_b")
            cases += f'<testcase classname="{language.reported_class}" name="{name}"/>\n'.replace("$file", file) if ids else ""
        files[language.path.replace("$file", file)] = (text + language.closing).replace("$file", file)
    return workloads.save(root, files | {"data/suites/unit/junit.xml": f"<testsuite>\n{cases}</testsuite>\n"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        jobs = [proofbook(workloads.for_proofbook(scratch / "pages", workloads.markdown(FILES)), f"{FILES:,} pages")]
        shapes = {(count, files): scratch / f"{count}-{files}" for count, files in [(500, 500), (5000, 500), (5000, FILES), (50_000, FILES)]}
        jobs += [proofbook(project(root, *shape), f"{shape[0]:,} citations in {shape[1]:,} files") for shape, root in shapes.items()]
        compare("proofbook build", jobs, args.rounds, scratch)
        for (count, _), root in shapes.items():
            found = json.loads((root / "book/report/report.json").read_text(encoding="utf-8"))["citations"]
            if sum(len(citation["checks"]) for citation in found) != count:
                sys.exit(f"Not every citation in {root.name} was joined to its test.")


if __name__ == "__main__":
    main()

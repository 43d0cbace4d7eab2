//! The command that a failing test's page shows, pasted into a shell.

use std::process::Command;

use crate::projects::{self, Files, Sample};
use crate::{Trial, project::*};

/// Runs the suite, and then the command of its one failed test. In `files`, that test writes `target` to the file
/// `ran`, and a test with a longer name writes `other`. Gives the suite's page.
fn runs_only_that_test(sample: &'static Sample, command: &str, files: Files) -> String {
    let trial = Trial::new(sample);
    let ran = trial.project.root.with_file_name("ran");
    for (path, text) in files {
        trial.add(&[(path, &text.replace("RAN", &format!("{ran:?}")))]);
    }
    trial.run(&format!("run unit --save {command}"), 1);
    assert_holds(&trial.project.read("../ran"), &["target", "other"]);
    trial.project.remove("../ran");
    trial.project.build(0);
    let page = trial.project.text("report/suites/unit.html");
    let (_, rest) =
        page.split_once("from the top of the repository\n").unwrap_or_else(|| panic!("{page}"));
    let line = rest.lines().next().unwrap();
    println!("{line}");
    let output =
        trial.with_tools(Command::new("sh").args(["-c", line]).current_dir(&trial.project.root));
    assert!(!output.status.success() && trial.project.has("../ran"), "{line}\n{output:?}");
    assert_eq!(trial.project.read("../ran"), "target", "{line}");
    page
}

const PYTHON: Files = &[
    ("api/pytest.ini", "[pytest]\n"),
    (
        "api/tests/test_fees.py",
        "import logging, pytest\nclass TestCap:\n    @pytest.mark.parametrize('text', [\"it's $a::b [é]\", 'plain'])\n    def test_caps(self, text):\n        \
         open(RAN, 'a').write('other' if text == 'plain' else 'target')\n        \
         print('opened', len(text), 'tills')\n        logging.error('lost %d coins', 3)\n        assert text == 'plain'\n",
    ),
];

#[test]
fn pytest() {
    for command in ["-- pytest -q api/tests", "--dir api -- python -m pytest --tb short tests"] {
        let page = runs_only_that_test(&projects::PYTEST, command, PYTHON);
        assert_holds(&page, &["opened 14 tills", "lost 3 coins"]);
        assert_lacks(&page, &["opened 5 tills"]);
    }
}

/// The tests, for a runner that `$start` imports.
macro_rules! script {
    ($start:literal) => {
        concat!(
            $start,
            "\ndescribe('a till', () => {\n  it(`won't add $1 (a+b)`, () => { console.log('opened', 2, 'tills'); appendFileSync(RAN, 'target'); throw Error('no'); });\n});\n",
            "it(`won't add $1 (a+b) twice`, () => { appendFileSync(RAN, 'other'); });\n"
        )
    };
}

/// With the runner's own command, and with a script of `package.json`.
fn directly_and_behind_npm(sample: &'static Sample, files: Files) -> String {
    runs_only_that_test(sample, "-- npm test", files);
    runs_only_that_test(sample, &format!("-- {}", sample.command), files)
}

#[test]
fn jest() {
    const FILES: Files = &[
        ("package.json", r#"{"scripts": {"test": "jest --ci"}}"#),
        ("[id]/a b.test.js", script!("const { appendFileSync } = require('fs');")),
    ];
    directly_and_behind_npm(&projects::JEST, FILES);
}

#[test]
fn vitest() {
    const FILES: Files = &[
        ("package.json", r#"{"scripts": {"test": "vitest"}}"#),
        (
            "[id]/a b.test.mjs",
            script!("import { appendFileSync } from 'fs';\nimport { describe, it } from 'vitest';"),
        ),
    ];
    assert_holds(&directly_and_behind_npm(&projects::VITEST, FILES), &["opened 2 tills"]);
}

#[test]
fn mocha() {
    const FILES: Files = &[
        ("package.json", r#"{"scripts": {"test": "mocha"}}"#),
        ("test/a b.js", script!("const { appendFileSync } = require('fs');")),
    ];
    directly_and_behind_npm(&projects::MOCHA, FILES);
}

#[test]
fn playwright() {
    const FILES: Files = &[
        ("package.json", r#"{"scripts": {"test": "playwright test"}}"#),
        ("playwright.config.js", "module.exports = { projects: [{ name: 'wide one' }] };\n"),
        (
            "e2e/a b.spec.js",
            script!(
                "const { appendFileSync } = require('fs');\nconst it = require('@playwright/test').test, describe = it.describe;"
            ),
        ),
    ];
    assert_holds(&directly_and_behind_npm(&projects::PLAYWRIGHT, FILES), &["opened 2 tills"]);
}

#[test]
fn node() {
    const FILES: Files = &[(
        "test/a b.js",
        script!(
            "const { appendFileSync } = require('fs');\nconst { describe, it } = require('node:test');"
        ),
    )];
    runs_only_that_test(&projects::NODE, "-- node --test test", FILES);
}

#[test]
fn go() {
    const FILES: Files = &[(
        "cap/cap_test.go",
        "package cap\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\n\
         func note(word string) { file, _ := os.OpenFile(RAN, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); file.WriteString(word) }\n\n\
         func TestCap(t *testing.T) {\n\tt.Run(\"it's a+b\", func(t *testing.T) { println(\"opened\", 2, \"tills\"); note(\"target\"); t.Error(\"no\") })\n}\n\n\
         func TestCaps(t *testing.T) { note(\"other\") }\n",
    )];
    assert_holds(
        &runs_only_that_test(&projects::GO, "-- go test -tags db ./...", FILES),
        &["opened 2 tills"],
    );
}

#[test]
fn cargo_and_nextest() {
    const FILES: Files = &[(
        "tests/cap.rs",
        "fn note(word: &str) {\n    let mut file = std::fs::File::options().append(true).create(true).open(RAN).unwrap();\n    \
         std::io::Write::write_all(&mut file, word.as_bytes()).unwrap();\n}\n\
         mod fees {\n    #[test]\n    fn caps() { println!(\"opened {} tills\", 2); crate::note(\"target\"); panic!(); }\n    \
         #[test]\n    fn caps_twice() { crate::note(\"other\"); }\n}\n",
    )];
    for sample in [&projects::CARGO, &projects::NEXTEST] {
        let page = runs_only_that_test(sample, &format!("-- {}", sample.command), FILES);
        assert_holds(&page, &["opened 2 tills"]);
    }
}

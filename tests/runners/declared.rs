//! A declared failure with each real runner: it excuses that failure alone, and hides no other.

use super::projects::{self, Files, Sample};
use super::{Trial, project::*};

/// Tests for a sample's product: `first`, then a nested one with `odd` in its name, then `later`.
/// With the fee at 1 or 2, the nested test fails in the same words at two different statements.
/// With any other fee but 3, it fails on a value that its runner shortens.
struct Suite {
    sample: &'static Sample,
    tests: (&'static str, &'static str),
    /// Files with which the suite fails outside any test.
    outside: Files,
    /// The flag, and the files, with which the runner stops at its first failure.
    fail_fast: (&'static str, Files),
    /// The arguments that choose a shard.
    shard: &'static str,
}

macro_rules! script {
    ($head:literal, $group:literal, $test:literal, $truth:literal, $equal:literal) => {
        concat!(
            $head,
            "\nconst wide = (fee) => ({ a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: { i: { j: { fee } } } });\n",
            "const equal = ", $equal, ";\n",
            $test, "('first', () => {});\n",
            $group, "('till (a+b)', () => {\n  ", $group, "('--inner', () => {\n",
            "    ", $test, "('-odd [x]* é|$', () => {\n",
            "      const [one, two] = [fee !== 1, fee !== 2];\n",
            "      ", $truth, "(one, true);\n      ", $truth, "(two, true);\n",
            "      equal(wide(fee), wide(3));\n    });\n",
            "    ", $test, "('later', () => {});\n  });\n});\n",
        )
    };
}

const PYTEST: Suite = Suite {
    sample: &projects::PYTEST,
    tests: (
        "test_till.py",
        "import pytest\nfrom fee import fee\n\ndef wide(fee):\n    return {**dict.fromkeys('abcdefgh'), 'set': {'x', 'y', 'z', str(fee)}}\n\n\
         def test_first():\n    pass\n\nclass TestTill:\n    class TestInner:\n        @pytest.mark.parametrize('name', ['-odd (a+b)::c.d'])\n\
         \x20       def test_fee(self, name):\n            one, two = fee != 1, fee != 2\n            assert one\n            assert two\n\
         \x20           assert wide(fee) == wide(3)\n\n        def test_later(self):\n            pass\n",
    ),
    outside: projects::PYTEST.faults[0].1,
    fail_fast: ("-x", &[("pytest.ini", "[pytest]\naddopts = --maxfail=1\n")]),
    shard: "--splits {shards} --group {shard}",
};

const VITEST: Suite = Suite {
    sample: &projects::VITEST,
    tests: (
        "till.test.mjs",
        script!(
            "import { describe, expect, test } from 'vitest';\nimport { fee } from './fee.cjs';",
            "describe",
            "test",
            "equal",
            "(a, b) => expect(a).toEqual(b)"
        ),
    ),
    outside: &[
        ("vitest.config.mjs", "export default { test: { globalSetup: './end.mjs' } };\n"),
        ("end.mjs", "export function teardown() { process.exitCode = 1; }\n"),
    ],
    fail_fast: ("--bail 1", &[("vitest.config.mjs", "export default { test: { bail: 1 } };\n")]),
    shard: "--shard={shard}/{shards} --passWithNoTests",
};

const JEST: Suite = Suite {
    sample: &projects::JEST,
    tests: (
        "till.test.js",
        script!(
            "const { fee } = require('./fee.cjs');",
            "describe",
            "test",
            "equal",
            "(a, b) => expect(a).toEqual(b)"
        ),
    ),
    outside: &[
        ("jest.config.js", "module.exports = { globalTeardown: './end.js' };\n"),
        ("end.js", "module.exports = () => { process.exitCode = 1; };\n"),
    ],
    fail_fast: ("--bail", &[("jest.config.js", "module.exports = { bail: 1 };\n")]),
    shard: "--shard={shard}/{shards} --passWithNoTests",
};

const MOCHA: Suite = Suite {
    sample: &projects::MOCHA,
    tests: (
        "test/till.js",
        script!(
            "const { fee } = require('../fee.cjs');",
            "describe",
            "it",
            "equal",
            "(actual, expected) => { if (!require('util').isDeepStrictEqual(actual, expected)) throw Object.assign(Error('not equal'), { actual, expected }); }"
        ),
    ),
    outside: &[
        (".mocharc.json", r#"{"require": "./end.cjs"}"#),
        ("end.cjs", "exports.mochaGlobalTeardown = () => { throw Error('dropped'); };\n"),
    ],
    fail_fast: ("--bail", &[(".mocharc.json", r#"{"bail": true}"#)]),
    shard: "",
};

const PLAYWRIGHT: Suite = Suite {
    sample: &projects::PLAYWRIGHT,
    tests: (
        "till.spec.js",
        script!(
            "const { expect, test } = require('@playwright/test');\nconst { fee } = require('./fee.cjs');",
            "test.describe",
            "test",
            "equal",
            "(a, b) => expect(a).toEqual(b)"
        ),
    ),
    outside: projects::PLAYWRIGHT.faults[1].1,
    fail_fast: (
        "-x",
        &[("playwright.config.js", "module.exports = { maxFailures: 1, retries: 1 };\n")],
    ),
    shard: "--fully-parallel --shard={shard}/{shards}",
};

const NODE: Suite = Suite {
    sample: &projects::NODE,
    tests: (
        "till.test.js",
        script!(
            "const { describe, test } = require('node:test');\nconst { fee } = require('./fee.cjs');",
            "describe",
            "test",
            "equal",
            "require('assert').deepStrictEqual"
        ),
    ),
    outside: projects::NODE.faults[0].1,
    fail_fast: ("", &[]),
    shard: "--test-shard={shard}/{shards}",
};

const GO: Suite = Suite {
    sample: &projects::GO,
    tests: (
        "till_test.go",
        "package till\n\nimport \"testing\"\n\nfunc Test_first(t *testing.T) {}\n\nfunc same(t *testing.T, a, b any) {\n\tt.Helper()\n\tif a != b {\n\t\tt.Fatalf(\"%v is not %v\", a, b)\n\t}\n}\n\n\
         func Test_till(t *testing.T) {\n\tt.Run(\"-odd (a+b) [x]|$\", func(t *testing.T) {\n\t\tt.Log(\"started\", t.TempDir())\n\
         \t\tsame(t, fee != 1, true)\n\t\tsame(t, fee != 2, true)\n\t\tsame(t, fee, 3)\n\t})\n\tt.Run(\"later\", func(t *testing.T) {})\n}\n",
    ),
    outside: projects::GO.faults[0].1,
    fail_fast: ("-failfast", &[]),
    shard: "",
};

const CARGO: Suite = Suite {
    sample: &projects::CARGO,
    tests: (
        "tests/till.rs",
        "#[test]\nfn first() {}\n\nmod group {\n    mod inner {\n        #[test]\n        fn odd() {\n            println!(\"started {:?}\", std::time::Instant::now());\n\
         \x20           assert_eq!(till::fee() != 1, true);\n            assert_eq!(till::fee() != 2, true);\n            assert_eq!(till::fee(), 3);\n        }\n\n\
         \x20       #[test]\n        fn odd_but_later() {}\n    }\n}\n",
    ),
    outside: &[
        (
            "Cargo.toml",
            "[package]\nname = \"till\"\nedition = \"2021\"\n\n[[test]]\nname = \"own\"\nharness = false\n",
        ),
        ("tests/own.rs", "fn main() {\n    std::process::exit(1);\n}\n"),
    ],
    fail_fast: ("", &[]),
    shard: "",
};

const NEXTEST: Suite = Suite {
    sample: &projects::NEXTEST,
    outside: &[(
        ".config/nextest.toml",
        "experimental = ['setup-scripts']\n[scripts.setup.seed]\ncommand = 'false'\n\n[[profile.default.scripts]]\nfilter = 'test(first)'\nsetup = 'seed'\n",
    )],
    fail_fast: (
        "--fail-fast -j1",
        &[(".config/nextest.toml", "[profile.default]\nfail-fast = true\n")],
    ),
    shard: "--partition count:{shard}/{shards}",
    ..CARGO
};

impl Trial {
    /// A saved suite whose odd test fails as declared. Also gives that test's id.
    fn declared(suite: &Suite, command: &str) -> (Self, String) {
        let trial = Self::new(suite.sample);
        trial.add(&[suite.tests]);
        trial.set_fee("4");
        trial.run(&format!("run unit --save {command}"), 1);
        let outcomes = trial.project.outcomes();
        let failed = outcomes.iter().filter_map(|it| it.strip_suffix(" failed"));
        let id = failed.into_iter().find(|id| id.contains("odd")).unwrap().to_owned();
        trial.declare(&id, "--reason=Known.");
        (trial, id)
    }

    fn declare(&self, id: &str, flag: &str) {
        let output =
            self.project.command("declare").args([flag, "--", "unit", id]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    #[track_caller]
    fn is_ready(&self) -> String {
        let printed = self.run("run unit", 0);
        assert_holds(&self.run("gate", 0), &["2 tests passed, and ", " as declared."]);
        printed
    }

    fn save(&self, suite: &Suite, more: &str) {
        let command = toml::Value::from(format!("{} {more}", suite.sample.command));
        self.project.write("book.toml", format!("[proofbook.suite.unit]\ncommand = {command}\n"));
    }
}

fn one_failure_is_excused_and_hides_no_other(suite: &Suite) {
    let (mut trial, id) = Trial::declared(suite, &format!("-- {}", suite.sample.command));
    assert_eq!(trial.project.blockers(), "unconfirmed-exit");
    let has_control = trial.is_ready().contains("Running the control");
    assert_eq!(has_control, suite.sample.key != "pytest");

    let (path, tests) = suite.tests;
    trial.add(&[(path, &format!("\n\n\n{tests}"))]);
    trial.variables.extend([("CI", "true"), ("RUST_BACKTRACE", "1"), ("FORCE_COLOR", "1")]);
    trial.is_ready();
    trial.variables.clear();

    let (flag, files) = suite.fail_fast;
    trial.add(files);
    trial.save(suite, flag);
    trial.is_ready();
    files.iter().for_each(|(path, _)| trial.project.remove(path));
    trial.save(suite, "");

    trial.set_fee("99");
    trial.run("run unit", 1);
    assert_holds(&trial.run("gate", 1), &["another way", "99"]);
    trial.set_fee("2");
    trial.run("run unit", 1);
    trial.declare(&id, "--update");
    trial.is_ready();
    trial.set_fee("1");
    trial.run("run unit", 1);
    assert_holds(&trial.run("gate", 1), &["It now says “> "]);

    trial.set_fee("2");
    trial.add(suite.outside);
    trial.run("run unit", 1);
    assert_ne!(trial.project.blockers(), "");
}

macro_rules! for_each_suite {
    ($($name:ident: $suite:ident),*) => {$(
        #[test]
        fn $name() {
            one_failure_is_excused_and_hides_no_other(&$suite);
        }
    )*};
}

for_each_suite!(pytest: PYTEST, vitest: VITEST, jest: JEST, mocha: MOCHA, playwright: PLAYWRIGHT, node: NODE, go: GO, cargo: CARGO, nextest: NEXTEST);

// Verifies: PB-R50
#[test]
fn each_shard_is_confirmed_by_itself() {
    for suite in [&PYTEST, &VITEST, &JEST, &PLAYWRIGHT, &NODE, &NEXTEST] {
        let (trial, _) = Trial::declared(suite, &format!("-- {}", suite.sample.command));
        trial.save(suite, suite.shard);
        let run_both = || ["1/2", "2/2"].map(|it| trial.exit_of(&format!("run unit --shard {it}")));
        assert_eq!(run_both(), [0, 0], "{}", suite.sample.key);
        assert_holds(&trial.run("gate", 0), &["2 tests passed, and 1 fails as declared."]);
        trial.add(suite.outside);
        run_both();
        assert_ne!(trial.project.blockers(), "", "{}", suite.sample.key);
    }
}

#[test]
fn a_runner_behind_a_wrapper_gets_its_control() {
    for suite in [&PYTEST, &JEST, &VITEST, &NODE, &CARGO] {
        let Sample { key, command, .. } = suite.sample;
        let script = format!("PYTHONPATH=. {} \"$@\"", command.trim_end_matches(" -q"));
        let (trial, _) = Trial::declared(suite, &format!("--runner {key} -- sh -c '{script}' sh"));
        assert_holds(&trial.is_ready(), &["control exit 0"]);
    }
}

#[test]
fn the_control_keeps_the_users_filter_and_reports() {
    for (suite, arguments) in [
        (&VITEST, "--report r.xml -- npx vitest -t . --reporter=junit --outputFile=r.xml"),
        (&JEST, "-- npx jest -t . --json --outputFile=r.xml"),
        (&MOCHA, "--report r.xml -- npx mocha -g . -R xunit -O output=r.xml"),
        (
            &PLAYWRIGHT,
            "--report r.xml -- PLAYWRIGHT_JUNIT_OUTPUT_FILE=r.xml npx playwright test --grep-invert none --reporter=junit",
        ),
        (
            &NODE,
            "--report r.xml -- node --test --test-name-pattern=. --test-reporter=junit --test-reporter-destination=r.xml",
        ),
    ] {
        let (trial, _) = Trial::declared(suite, arguments);
        assert_holds(&trial.is_ready(), &["control exit 0"]);
        assert_holds(&trial.project.read("r.xml"), &["fail"]);
    }
    let (trial, _) = Trial::declared(&PLAYWRIGHT, "-- npx playwright test");
    let (files, own) = projects::PLAYWRIGHT.own_report.unwrap();
    trial.add(files);
    trial.is_ready();
    assert_holds(&trial.project.read(own), &["<failure"]);
}

#[test]
fn a_suite_with_only_its_declared_test_is_confirmed() {
    for (suite, filter) in
        [(&PLAYWRIGHT, "-g odd"), (&NEXTEST, "-E 'test(/odd$/)'"), (&GO, "-run /odd -skip first")]
    {
        let (trial, _) = Trial::declared(suite, &format!("-- {} {filter}", suite.sample.command));
        assert_holds(&trial.run("run unit", 0), &["control exit"]);
    }
}

#[test]
fn pytest_runs_once_with_workers_and_a_coverage_threshold() {
    let (trial, _) = Trial::declared(&PYTEST, "-- pytest -n2 --cov=fee --cov-fail-under=100");
    assert_lacks(&trial.is_ready(), &["control"]);
    trial.add(&[("fee.py", "fee = 4\n\ndef unused():\n    return 1\n")]);
    assert_holds(&trial.run("run unit", 1), &["Something failed outside the tests"]);
}

#[test]
fn a_second_error_that_is_chained_to_the_declared_one_blocks() {
    let test = "from fee import fee\n\ndef test_odd():\n    try:\n        assert fee == 4, 'torn'\n\
        \x20   finally:\n        raise ValueError('refused')\n";
    let suite = Suite { tests: ("test_till.py", test), ..PYTEST };
    let (trial, _) = Trial::declared(&suite, "-- pytest");
    trial.run("run unit", 0);
    trial.set_fee("5");
    assert_holds(&trial.run("run unit", 1), &["It now also says “AssertionError: torn”"]);
}

#[test]
fn under_jest_a_committed_only_blocks() {
    let trial = Trial::new(&projects::JEST);
    trial.add(&[("a.test.js", "// test.only('one')\ntest.skip('one', () => {});\n")]);
    trial.run("run unit --save -- npx jest", 0);
    trial.add(&[("a.test.js", "test.only('one', () => {});\ntest('two', () => {});\n")]);
    assert_holds(&trial.run("run unit", 1), &["`.only` keeps the other tests from running"]);
}

#[test]
fn under_node_a_subtest_can_be_declared_and_its_parents_own_failure_blocks() {
    let test = "const { fee } = require('./fee.cjs');\nrequire('node:test')('till', async (t) => {\n\
        await t.test('odd', () => { throw Error('refused'); });\n  await t.test('later', () => {});\n\
        if (fee === 5) throw Error('torn');\n});\n";
    let suite = Suite { tests: ("till.test.js", test), ..NODE };
    let (trial, _) = Trial::declared(&suite, "-- node --test");
    trial.run("run unit", 0);
    trial.set_fee("5");
    assert_holds(&trial.run("run unit", 1), &["outside any test: till: Error: torn"]);
}

/// Declares the odd test with the fee at 4. Each later fee must block, with these words.
fn blocks_at(
    base: &Suite,
    tests: (&'static str, &'static str),
    flags: &str,
    later: &[(&str, &str)],
) {
    let suite = Suite { tests, ..*base };
    let (mut trial, _) = Trial::declared(&suite, &format!("-- {} {flags}", suite.sample.command));
    trial.variables.extend([("CI", "true"), ("GITHUB_ACTIONS", "true")]);
    trial.run("run unit", 0);
    for (fee, words) in later {
        trial.set_fee(fee);
        assert_holds(&trial.run("run unit", 1), &[words]);
    }
}

#[test]
fn another_subtest_that_fails_in_the_same_words_blocks() {
    let test = "import os\nfrom fee import fee\n\ndef test_odd(subtests):\n    for row in (4, 5):\n\
        \x20       with subtests.test(row=row):\n            is_fine = row != fee\n            assert is_fine or os.environ.get('NO')\n";
    for flags in ["", "-n1"] {
        blocks_at(&PYTEST, ("test_till.py", test), flags, &[("5", "now says “(row=5)”")]);
    }
}

#[test]
fn more_soft_failures_block_and_a_retry_in_ci_does_not() {
    let test = "import { expect, test } from 'vitest';\nimport { fee } from './fee.cjs';\n\
        test('odd', { retry: process.env.CI ? 2 : 0 }, () => {\n  for (const row of [4, 5]) expect.soft(row <= fee).toBe(false);\n\
        throw Error('torn', { cause: Error('refused') });\n});\n";
    blocks_at(&VITEST, ("till.test.mjs", test), "", &[("5", "now also says")]);
}

#[test]
fn under_mocha_another_cause_or_another_first_attempt_blocks() {
    let test = "const { fee } = require('../fee.cjs');\nlet tries = 0;\nit('odd', () => {\n\
        throw Error(fee === 6 && !tries++ ? 'lost' : 'torn', { cause: Error(fee === 5 ? 'denied' : 'refused') });\n}).retries(1);\n";
    blocks_at(&MOCHA, ("test/till.js", test), "", &[("5", "denied"), ("6", "lost")]);
}

#[test]
fn a_fault_that_only_the_declared_test_brings_out_blocks() {
    let test = "const { fee } = require('./fee.cjs');\nrequire('node:test')('odd', () => {\n\
        setTimeout(() => { if (fee === 5) throw Error('late'); }, 50);\n  throw Error('torn');\n});\n";
    blocks_at(&NODE, ("till.test.js", test), "", &[("5", "after its test had ended")]);

    let test = "test('odd', () => {\n  require('./fee.cjs');\n  throw Error('torn');\n});\n";
    let flags = r#"--coverage --coverageDirectory=out '--coverageThreshold={ "global": { "functions": 100 } }'"#;
    blocks_at(&JEST, ("till.test.js", test), flags, &[("() => 4", "below a threshold")]);
}

#[test]
fn a_script_with_a_report_of_its_own_gets_its_control() {
    let trial = Trial::new(&projects::MOCHA);
    trial
        .add(&[("package.json", r#"{"scripts": {"test": "mocha -R xunit -O output=out/r.xml"}}"#)]);
    trial.set_fee("4");
    trial.run("run unit --save --report out/r.xml -- npm test", 1);
    trial.declare("Mocha Tests::rounds", "--reason=Known.");
    assert_holds(&trial.run("run unit", 0), &["control exit 0"]);
}

//! proofbook with each of the nine real test runners, which `.ci/run` installs.
//!
//! With `CAPTURE` set, what each runner wrote is kept in `tests/captured/`, where `cargo test` replays it.
#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]
#![cfg(unix)]

mod declared;
mod one_test;
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../it/project.rs"]
mod project;
mod projects;
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../it/recorder.rs"]
mod recorder;

use std::path::Path;
use std::process::{Command, Output, Stdio};

use project::*;
use projects::Sample;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

struct Trial {
    project: Project,
    sample: &'static Sample,
    variables: Vec<(&'static str, &'static str)>,
}

impl Trial {
    fn new(sample: &'static Sample) -> Self {
        let project = Project::repository();
        let ignored = "/book\n/data/*/*/run-*/\n/node_modules\n/target\n/Cargo.lock\n/out\n/test-results\n__pycache__\n";
        project.write(".gitignore", ignored);
        let packages = Path::new(REPOSITORY).join("tests/runners/node_modules");
        std::os::unix::fs::symlink(packages, project.root.join("node_modules")).unwrap();
        let trial = Self { project, sample, variables: Vec::new() };
        trial.add(sample.files);
        trial.set_fee("3");
        trial
    }

    fn add(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(path, text)| self.project.write(path, text));
        self.project.commit();
    }

    fn set_fee(&self, value: &str) {
        let (path, text) = self.sample.product;
        self.add(&[(path, &text.replace("FEE", value))]);
    }

    /// Gives all that proofbook and the runner printed.
    #[track_caller]
    fn run(&self, line: &str, exit: i32) -> String {
        let output = self.output_of(line);
        let printed =
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(exit), "proofbook {line}\n{printed}");
        printed
    }

    fn exit_of(&self, line: &str) -> i32 {
        self.output_of(line).status.code().unwrap()
    }

    fn output_of(&self, line: &str) -> Output {
        let words = shlex::split(line).unwrap();
        self.with_tools(self.project.command(&words[0]).args(&words[1..]))
    }

    /// Runs `command` with the runners on its `PATH`.
    fn with_tools(&self, command: &mut Command) -> Output {
        let tools = ["target/python/bin", "target/go/bin"].map(|it| Path::new(REPOSITORY).join(it));
        let inherited = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths(tools.into_iter().chain(std::env::split_paths(&inherited)));
        command
            .env("PATH", path.unwrap())
            .env("CGO_ENABLED", "0")
            .env("NO_COLOR", "1")
            .stdin(Stdio::null());
        // Python would take an edit within the same second for no edit.
        command
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .env("RUST_BACKTRACE", "0")
            .env_remove("CI")
            .env_remove("CARGO_TARGET_DIR");
        command.envs(self.variables.clone()).output().unwrap()
    }

    /// Runs the saved suite, which must end well only if `ending` is "passed". Gives what was printed.
    #[track_caller]
    fn end_as(&self, ending: &str) -> String {
        let printed = self.run("run unit", i32::from(ending != "passed"));
        assert_eq!(self.project.blockers().is_empty(), ending == "passed", "{ending}\n{printed}");
        if std::env::var_os("CAPTURE").is_some() {
            self.capture(ending, &printed);
        }
        printed
    }

    /// Keeps the runner's output, its report and its exit status, without any path of this machine.
    fn capture(&self, ending: &str, printed: &str) {
        let report = self.project.build(0);
        let (run, folder) = (
            &report.0["runs"][0],
            format!("{REPOSITORY}/tests/captured/{}/{ending}", self.sample.key),
        );
        let places = [(self.project.root.to_str().unwrap(), "/project"), (REPOSITORY, "/tools")];
        let keep = |name: &str, text: &str| {
            let text =
                places.iter().fold(text.to_owned(), |text, (own, plain)| text.replace(own, plain));
            let text = text.replace(std::env::home_dir().unwrap().to_str().unwrap(), "/home");
            let text = regex::Regex::new(
                r#" (?:hostname|timestamp)="[^"]+"|"Time":"[^"]+",|/tmp/proofbook-\w+"#,
            )
            .unwrap()
            .replace_all(&text, "");
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(format!("{folder}/{name}"), &*text).unwrap();
        };
        keep(
            "console.txt",
            printed.rsplit_once(" The run of suite/unit").unwrap().0.trim_end_matches(['✓', '✗']),
        );
        if let Some(file) = run["files"][0].as_str() {
            keep("report.txt", &self.project.read(file));
        }
        let checks = self
            .project
            .outcomes()
            .join("\n")
            .replace(self.project.root.to_str().unwrap(), "/project");
        keep("expected.txt", &format!("exit {}\n{checks}\n", run["exit"]));
    }
}

fn the_command_alone_is_enough(sample: &'static Sample) {
    let (trial, command) = (Trial::new(sample), sample.command);
    trial.run(&format!("run unit -- {command} {}", sample.filter), 1);
    assert_eq!(trial.project.blockers(), "incomplete-run");

    trial.run(&format!("run unit --save -- {command}"), 0);
    let printed = trial.end_as("passed");
    assert_holds(&printed, &[sample.prints, "2 passed, exit 0"]);
    assert_lacks(&printed, &["quiet", "\"Action\""]);
    assert_eq!(trial.project.git("status --porcelain"), "M book.toml");

    trial.set_fee("4");
    trial.run(&format!("run unit -- {command} {}", sample.filter), 0);
    assert_eq!(trial.project.blockers(), "other-code");
    assert_holds(&trial.end_as("failed"), &["rounds", "1 failed, exit"]);
    assert_eq!(trial.project.blockers(), "failed");

    trial.set_fee("(");
    trial.end_as("unloadable");
    trial.set_fee("3");
    assert_holds(&trial.run("run", 0), &["Skipped"]);
    for (ending, files) in sample.faults {
        trial.add(files);
        trial.end_as(ending);
        files.iter().for_each(|(path, _)| trial.project.remove(path));
    }
    if let Some((files, own)) = sample.own_report {
        trial.add(files);
        assert_holds(&trial.run("run", 0), &["2 passed, exit 0"]);
        assert!(trial.project.has(own), "{own}");
    }
}

macro_rules! for_each_runner {
    ($($name:ident: $sample:ident),*) => {$(
        #[test]
        fn $name() {
            the_command_alone_is_enough(&projects::$sample);
        }
    )*};
}

for_each_runner!(pytest: PYTEST, vitest: VITEST, jest: JEST, mocha: MOCHA, playwright: PLAYWRIGHT, node: NODE, go: GO, cargo: CARGO, nextest: NEXTEST);

#[test]
fn a_runner_behind_npm_is_found_in_its_script() {
    for sample in [
        &projects::VITEST,
        &projects::JEST,
        &projects::MOCHA,
        &projects::PLAYWRIGHT,
        &projects::NODE,
    ] {
        let trial = Trial::new(sample);
        let script = sample.command.trim_start_matches("npx ");
        trial.add(&[(
            "package.json",
            &serde_json::json!({ "scripts": { "test": script } }).to_string(),
        )]);
        let printed = trial.run("run unit --save -- npm test", 0);
        assert_holds(&printed, &["2 passed, exit 0"]);
        assert_holds(&trial.project.read("book.toml"), &[&format!("runner = \"{}\"", sample.key)]);
    }
}

#[test]
fn a_script_keeps_its_own_reporters_and_cannot_hide_tests() {
    for (sample, script, exit, said) in [
        (&projects::NODE, "node --test --test-reporter=spec", 0, "2 passed"),
        (&projects::VITEST, "vitest run --reporter=json --outputFile=out/own.json", 0, "2 passed"),
        (&projects::JEST, "jest --json --outputFile=out/own.json", 0, "2 passed"),
        (&projects::JEST, "jest --onlyChanged", 1, "With `--onlyChanged`"),
        (
            &projects::NODE,
            "node --test till.test.js; node --test till.test.js",
            1,
            "started the runner 2 times",
        ),
    ] {
        let trial = Trial::new(sample);
        let manifest = serde_json::json!({ "scripts": { "test": script } }).to_string();
        trial.add(&[("package.json", &manifest), ("out/keep", "")]);
        assert_holds(&trial.run("run unit --save -- npm test", exit), &[said]);
        assert_eq!(trial.project.has("out/own.json"), script.contains("own.json"));
    }
}

#[test]
fn a_runner_s_memory_of_earlier_runs_leaves_out_no_test() {
    let trial = Trial::new(&projects::PYTEST);
    trial.add(&[("pytest.ini", "[pytest]\naddopts = --lf\n")]);
    trial.set_fee("4");
    trial.run("run unit --save -- pytest", 1);
    trial.set_fee("3");
    assert_holds(&trial.run("run", 0), &["2 passed, exit 0"]);

    let trial = Trial::new(&projects::GO);
    trial.run("run unit --save -- go test ./...", 0);
    assert_lacks(&trial.run("run unit", 0), &["(cached)"]);
}

#[test]
fn a_profile_that_a_variable_chooses_may_not_leave_tests_out() {
    let mut trial = Trial::new(&projects::NEXTEST);
    trial.add(&[(".config/nextest.toml", "[profile.quick]\ndefault-filter = 'test(adds)'\n")]);
    trial.variables.push(("NEXTEST_PROFILE", "quick"));
    assert_holds(&trial.run("run unit --save -- cargo nextest run", 1), &["leaves tests out"]);
    trial.run("run unit --save -- cargo nextest run --profile quick", 0);
}

#[test]
fn a_command_that_differs_only_in_its_report_flags_is_the_saved_one() {
    let trial = Trial::new(&projects::PYTEST);
    trial.project.write("book.toml", "[proofbook.suite.unit]\ncommand = 'pytest'");
    trial.run("run unit --report out/r.xml -- pytest --junitxml out/r.xml", 0);
    assert_eq!(trial.project.blockers(), "");
}

#[test]
fn under_node_a_helper_is_skipped_and_a_plain_script_passes() {
    let trial = Trial::new(&projects::NODE);
    trial.add(&[
        ("test/helper.js", "exports.one = 1;\n"),
        ("early.test.js", "process.exit(0);\nrequire('node:test')('fails', () => { throw 1; });\n"),
        ("plain.test.js", "require('assert').ok(1);\nprocess.exit(0);\n"),
    ]);
    trial.run("run unit --save -- node --test", 0);
    assert_eq!(
        trial.project.outcomes(),
        [
            "adds passed",
            "early.test.js skipped",
            "plain.test.js::whole file passed",
            "rounds passed",
            "test/helper.js skipped"
        ]
    );
}

#[test]
fn under_vitest_an_expected_failure_and_a_retry_are_no_plain_passes() {
    let trial = Trial::new(&projects::VITEST);
    trial.add(&[(
        "a.test.mjs",
        "import { expect, test } from 'vitest';\nlet tries = 0;\n\
         test.fails('known', () => expect(1).toBe(2));\n\
         test.skip.fails('left', () => {});\n\
         test('shaky', { retry: 1 }, () => expect(++tries).toBe(2));\n",
    )]);
    let printed = trial.run("run unit --save -- npx vitest", 0);
    assert_holds(&printed, &["Flaky, after failing on the same code: a.test.mjs::shaky."]);
    assert_eq!(
        trial.project.outcomes()[..3],
        [
            "a.test.mjs::known failing-as-declared",
            "a.test.mjs::left skipped",
            "a.test.mjs::shaky passed"
        ]
    );
}

#[test]
fn an_expected_failure_that_passed_once_is_cleared_by_a_rerun() {
    let trial = Trial::new(&projects::PYTEST);
    trial.add(&[(
        "test_known.py",
        "import os, pytest\n@pytest.mark.xfail(strict=True)\n\
         def test_known():\n    assert os.path.exists('../mended')\n",
    )]);
    trial.project.write("../mended", "");
    trial.run("run unit --save -- pytest", 1);
    trial.project.remove("../mended");
    assert_holds(&trial.run("run", 0), &["Flaky, after failing on the same code: test_known"]);
    assert_holds(&trial.run("gate", 0), &["1 fails as declared", "and then failed as expected"]);
}

#[test]
fn the_gate_says_how_to_save_a_command_that_can_run_every_test() {
    let trial = Trial::new(&projects::PYTEST);
    trial.run("run unit --save -- pytest --lf -q", 1);
    assert_holds(&trial.run("gate", 1), &[": proofbook run unit --save -- pytest -q\n"]);
}

#[test]
fn under_node_a_computed_title_in_another_file_is_no_rival_of_a_cited_test() {
    let trial = Trial::new(&projects::NODE);
    trial.add(&[
        ("book.toml", "[proofbook]\nsources = ['.']\n"),
        ("content/rules.md", &rules(&["One."])),
        ("a.test.mjs", "import { describe, test } from 'node:test';\ndescribe('till', () => {\n  // Verifies: A-R1\n  test('opens', () => {});\n});\n"),
        ("b.test.js", "const { test } = require('node:test');\nfor (const title of ['x']) test(title, () => {});\n"),
    ]);
    trial.run("run unit --save -- node --test", 0);
    let report = trial.project.build(0);
    assert_eq!(report.standings(), "passing");
    assert_eq!(report.check(UNIT, "till::opens", "location"), "a.test.mjs");
}

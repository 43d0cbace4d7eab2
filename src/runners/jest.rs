//! Jest. It has no JUnit reporter of its own, so its JSON is turned into a report.

use std::{fs, io};

use serde::Deserialize;

use super::habits::Habits;
use super::launch::Launch;
use super::output::falls_short;
use super::written::{Error, Test, Written};
use super::{Runner, depends_on};
use crate::source::regex;

const OUTPUT_FILE: &[&str] = &["--outputFile="];
const FILE_FAILED: &str = "Test suite failed to run";

pub const RUNNER: Runner = Runner {
    key: "jest",
    programs: &[("jest", "")],
    usual_command: |folder| depends_on(folder, "jest").then_some("npx jest"),
    filters: &["-t=", "--testNamePattern="],
    never_whole: &[
        "-o",
        "--onlyChanged",
        "-f",
        "--onlyFailures",
        "--changedSince=",
        "--lastCommit",
        "--listTests",
    ],
    report_flags: &["--reporters=", "--json", "--outputFile="],
    ask_for_report,
    summary: Some("Test Suites: "),
    failed_summary: Some("Tests: +[1-9][0-9]* failed, "),
    signs: &[
        (
            |text| {
                regex!(r"(?m)^Test Suites: (.*) of ([0-9]+) total$")
                    .captures_iter(text)
                    .any(falls_short)
            },
            "Jest stopped before it had run every test file. Leave out `--bail`.",
        ),
        (
            |text| regex!(&format!("(?m)^ +● {FILE_FAILED}$")).is_match(text),
            "Jest could not run a test file.",
        ),
    ],
    not_loaded: Some("(?:Error: )?No tests? (?:files )?(?:were )?found|.*Test suite failed to run"),
    ran_none_or_some: Some(("No tests? (?:files )?(?:were )?found", r"[1-9]\d* passed")),
    // These are the habits of the package jest-junit.
    habits: Some(Habits {
        is_shown_by: |element| element.attribute("name") == "jest tests",
        has_untitled_tests: true,
        if_left_out_of_total: Some("It is a `test.todo`."),
        ..Habits::PLAIN
    }),
    is_stand_in: |case| case.id.contains(FILE_FAILED),
    ..Runner::PLAIN
};

fn ask_for_report(launch: &mut Launch) -> io::Result<()> {
    launch.expect_junit();
    if !launch.args().has(&["--json"]) {
        launch.add(["--json"]);
    }
    if !launch.args().has(OUTPUT_FILE) {
        launch.add([&format!("--outputFile={}", launch.scratch("jest.json"))]);
    }
    // The user's own file may be left over from an earlier run, so its age is compared with this one's.
    launch.helper("started", "")?;
    launch.finishers.push(write_report);
    Ok(())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Results {
    test_results: Vec<FileResult>,
    #[serde(default)]
    was_interrupted: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileResult {
    name: String,
    #[serde(default)]
    message: String,
    assertion_results: Vec<TestResult>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TestResult {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    duration: Option<f64>,
    failure_messages: Option<Vec<String>>,
    invocations: usize,
    /// Whether it is a `test.failing`, which passes when its body fails.
    failing: bool,
}

fn write_report(launch: &Launch) -> io::Result<Vec<String>> {
    let path = launch.folder.join(launch.args().value(OUTPUT_FILE).unwrap_or_default());
    let started = fs::metadata(launch.scratch("started"))?.modified()?;
    if !fs::metadata(&path).and_then(|it| it.modified()).is_ok_and(|written| written >= started) {
        return Ok(Vec::new());
    }
    let results: Results = serde_json::from_slice(&fs::read(path)?)?;
    let mut written = Written::default();
    for file in results.test_results {
        let name = launch.relative(&file.name);
        if let Some((_, why)) = file.message.split_once(FILE_FAILED) {
            written.errors.push(Error::from_stack(&format!("{name}: {}", why.trim())));
        }
        written.tests.extend(file.assertion_results.into_iter().map(|it| test(it, &name)));
    }
    launch.write_junit(&written)?;
    Ok(results.was_interrupted.then(|| "Jest was interrupted.".into()).into_iter().collect())
}

fn test(result: TestResult, file: &str) -> Test {
    let has_passed = result.status == "passed";
    let mut errors: Vec<_> =
        result.failure_messages.iter().flatten().map(|stack| Error::from_stack(stack)).collect();
    if has_passed && result.invocations > 1 {
        errors.push(Error::from_stack("An earlier attempt failed."));
    }
    let is_skipped = matches!(&*result.status, "pending" | "todo" | "skipped" | "disabled");
    let expected = (has_passed && result.failing).then(|| ("fail".into(), "test.failing".into()));
    Test {
        file: file.into(),
        name: [result.ancestor_titles, vec![result.title]].concat().join(" > "),
        ms: result.duration,
        reason: if result.status == "todo" { "It is a `test.todo`.".into() } else { String::new() },
        status: if is_skipped { "skipped".into() } else { result.status },
        properties: expected.into_iter().collect(),
        errors,
        ..Test::default()
    }
}

//! Jest. It has no JUnit reporter of its own, so proofbook turns Jest's JSON into a report.

use std::path::Path;
use std::{fs, io};

use serde::Deserialize;

use super::habits::Habits;
use super::launch::{Finished, Launch};
use super::names;
use super::one_test::OneTest;
use super::project_files::depends_on;
use super::results::Failure;
use super::runner::{MarkedSource, Runner, falls_short};
use super::written::{Error, Test, Written};
use crate::source::text;
use crate::words::regex;

const OUTPUT_FILE: &[&str] = &["--outputFile="];
const FILE_FAILED: &str = "Test suite failed to run";

pub const RUNNER: Runner = Runner {
    key: "jest",
    programs: &[("jest", "")],
    usual_command: |folder| depends_on(folder, "jest").then_some("npx jest"),
    filters: names::FULL_NAME_FILTERS,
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
    has_many_reporters: true,
    keep_going: |launch| launch.replace(&["--bail", "-b"], "--bail=0"),
    leave_out,
    only_test,
    no_test: Some((1, "No tests found")),
    summary: Some("Test Suites: "),
    failed_summary: Some("Tests: +[1-9][0-9]* failed, "),
    signs: &[
        (
            |text| falls_short(regex!(r"(?m)^Test Suites: (.*) of ([0-9]+) total$"), text),
            "Jest stopped before it had run every test file. Leave out `--bail`.",
        ),
        (
            |text| regex!(&format!("(?m)^ +● {FILE_FAILED}$")).is_match(text),
            "Jest could not run a test file, or one of the file's hooks failed.",
        ),
        (
            |text| regex!(r"(?mi)^Jest: .*coverage.* (?:threshold|not found)").is_match(text),
            "Jest's coverage is below a threshold.",
        ),
    ],
    not_loaded: Some("(?:Error: )?No tests? (?:files )?(?:were )?found|.*Test suite failed to run"),
    ran_none_or_some: Some(("No tests? (?:files )?(?:were )?found", r"[1-9]\d* passed")),
    marked_source,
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

/// The source lines in `trace`, and the index of the failing one. Jest and Playwright print it as `> 12 | code`.
fn marked_source(trace: &str) -> Option<MarkedSource> {
    let numbered: Vec<_> = regex!(r"(?m)^ *(>?) *[0-9]+ \|(.*)").captures_iter(trace).collect();
    let marked = numbered.iter().position(|line| &line[1] == ">")?;
    Some((numbered.iter().map(|line| line[2].to_owned()).collect(), marked))
}

fn only_test(test: &OneTest) -> Option<Vec<String>> {
    // Jest reads a path as a regular expression, in which an unescaped dot does no harm.
    let file = regex!(r"^-|[\\^$*+?()\[\]{}|]").replace_all(test.halves()?.0, r"\$0");
    let is_switch = regex!("^-i$|^--(?:ci|runInBand|coverage|verbose|silent|forceExit)$");
    // These flags change what a path means.
    let by_path = ["--runTestsByPath", "--findRelatedTests"];
    let mut all = test.script.into_iter().chain([test.args]);
    let options = test.args.options(|flag| is_switch.is_match(flag).then_some(false)).words;
    let filter = format!("--testNamePattern={}", names::only_full_name(&test.case.id));
    (!all.any(|args| args.has(&by_path))).then(|| [vec![filter, file.into()], options].concat())
}

fn leave_out(launch: &mut Launch, ids: &[String]) -> io::Result<()> {
    launch.leave_out_by_full_name(ids)?;
    launch.remove(&["--coverageDirectory="]);
    let flag = format!("--coverageDirectory={}", launch.scratch("coverage"));
    launch.add_unless(&["--coverageDirectory="], &flag);
    launch.report_only_to_console("--reporters=default");
    Ok(())
}

fn ask_for_report(launch: &mut Launch) -> io::Result<()> {
    launch.expect_junit();
    launch.add_unless(&["--json"], "--json");
    launch.add_unless(OUTPUT_FILE, &format!("--outputFile={}", launch.scratch("jest.json")));
    // The user's own output file may be left over from an earlier run. This empty file marks when the run started.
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
    /// Whether the test is a `test.failing`, which passes when its body fails.
    failing: bool,
}

fn write_report(launch: &Launch) -> Finished {
    let path = launch.folder.join(launch.args().value(OUTPUT_FILE).unwrap_or_default());
    let started = fs::metadata(launch.scratch("started"))?.modified()?;
    if !fs::metadata(&path).and_then(|file| file.modified()).is_ok_and(|time| time >= started) {
        return Ok(None);
    }
    let results: Results = serde_json::from_slice(&fs::read(path)?)?;
    let mut written = Written::default();
    for file in results.test_results {
        let name = launch.relative(&file.name);
        let has_skips = file.assertion_results.iter().any(|result| result.status == "pending");
        if has_skips && has_only(&file.name) {
            let why = format!("{name}: `.only` keeps the other tests from running. Remove it.");
            written.errors.push(Error::from_stack(&why));
        }
        if let Some((_, why)) = file.message.split_once(FILE_FAILED) {
            written.errors.push(Error::from_stack(&format!("{name}: {}", why.trim())));
        }
        written.tests.extend(file.assertion_results.into_iter().map(|result| test(result, &name)));
    }
    launch.write_junit(&written)?;
    Ok(results.was_interrupted.then(|| "Jest was interrupted.".into()))
}

/// Whether the test file uses `.only`. Jest has no flag to forbid it, and reports the file's other tests as skipped.
fn has_only(path: &str) -> bool {
    let focused =
        regex!(r"(?m)^\s*(?:(?:it|test|describe)(?:\.concurrent)?\.only|fit|fdescribe)[.(`]");
    let comment = regex!(r"(?ms)^\s*/\*.*?\*/");
    text::read(Path::new(path))
        .is_ok_and(|source| focused.is_match(&comment.replace_all(&source, "")))
}

fn test(result: TestResult, file: &str) -> Test {
    let has_passed = result.status == "passed";
    let stacks = result.failure_messages.unwrap_or_default();
    let mut errors: Vec<_> = stacks.iter().map(|stack| Error::from_stack(stack)).collect();
    if has_passed && result.invocations > 1 {
        errors.push(Error::from_stack(Failure::UNEXPLAINED));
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

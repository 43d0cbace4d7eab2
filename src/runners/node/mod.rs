//! `node --test`.
//!
//! Node reports a file in which it saw no test as one passing test, named by the file's path. That
//! file may be a helper, a plain script of assertions, or a test file that called `process.exit(0)`.
//! The path is absolute in Node 20, and from the working folder in later versions.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use super::args::by_patterns;
use super::launch::{Finished, Launch};
use super::names;
use super::one_test::{OneTest, as_operand};
use super::project_files::text_of;
use super::results::{Case, Ended};
use super::runner::Runner;
use crate::redact::Scrubber;
use crate::source::walk::slashes;
use crate::words::{first_few, regex};

const VARIABLE: &str = "NODE_OPTIONS";
const NAME_PATTERN: &str = "--test-name-pattern=";
const REPORTER: &str = "--test-reporter=";
const DESTINATION: &str = "--test-reporter-destination=";
/// `watcher.cjs` writes here how each test file ended, once by its absolute path and once by its relative path.
const ENDINGS: &str = "endings.txt";
const NO_TEST: &str = "The file has no test.";
const LATE_ERROR: &str = r"(?m)^[#ℹ] .* generated asynchronous activity after the test ended";

pub const RUNNER: Runner = Runner {
    key: "node",
    programs: &[("node", "--test"), ("tsx", "--test")],
    usual_command: |folder| {
        let manifest = text_of(folder, "package.json");
        regex!(r"\bnode [^\n]*--test\b").is_match(&manifest).then_some("node --test")
    },
    filters: &[NAME_PATTERN, "--test-skip-pattern=", "--test-only"],
    never_whole: &["--test-rerun-failures="],
    variable: Some(VARIABLE),
    shares_variable: true,
    selectors: &["--test-shard="],
    report_flags: &[REPORTER, DESTINATION],
    load_helper: |launch, _| {
        let watcher = launch.helper("watcher.cjs", include_str!("watcher.cjs"))?;
        add(launch, &[format!("--require={watcher}")]);
        launch.finishers.push(name_files_that_quit);
        Ok(())
    },
    ask_for_report,
    has_many_reporters: true,
    leave_out,
    only_test,
    summary: Some("[#ℹ] duration_ms "),
    signs: &[(
        |text| regex!(LATE_ERROR).is_match(text),
        "Node caught an error after its test had ended.",
    )],
    not_loaded: Some(
        r"(?:# )?Error(?: \[\w+\])?: Cannot find (?:module|package)|Could not find '/|#?\s+at (?:wrapSafe|compileSourceTextModule|ModuleLoader\.moduleStrategy)\b",
    ),
    // Node wraps the error that the test threw in an error of its own, whose form depends on Node's version.
    whole_error: |trace| {
        let (_, cause) = trace.split_once("ERR_TEST_FAILURE")?.1.split_once("\n  cause: ")?;
        let bookkeeping = regex!(
            r"(?m)^ {4}(?:generatedMessage|operator|diff): .*|^ {4}code: 'ERR_ASSERTION',|^ {0,2}\}$"
        );
        Some(bookkeeping.replace_all(cause, "").into())
    },
    // A file that throws while loading looks like a failed test. Only `ERR_ASSERTION` shows that an assertion failed.
    broke_before_its_tests: |_, _, output| {
        regex!(r"(?m)^(?:not ok [0-9]+ - |✖ )\S+\.[cm]?[jt]s(?: \(.*\))?$").is_match(output)
            && !output.contains("ERR_ASSERTION")
    },
    is_stand_in: is_file,
    doubt_a_pass,
    ..Runner::PLAIN
};

/// Adds flags for Node. Behind a wrapper they go in `NODE_OPTIONS`, as they would follow a path and be ignored.
fn add(launch: &mut Launch, flags: &[String]) {
    if launch.is_direct() {
        flags.iter().rev().for_each(|flag| launch.add_first([flag]));
    } else {
        let quoted = flags.iter().map(|flag| format!(" {}", serde_json::Value::from(&**flag)));
        let options = launch.variable(VARIABLE) + &quoted.collect::<String>();
        launch.variables.push((VARIABLE.into(), options));
    }
}

/// A subtest runs only if its parents do, and a report does not tell a parent test from a `describe`. So the pattern
/// matches the parents too, and the rest of the test's group runs with the test.
fn only_test(test: &OneTest) -> Option<Vec<String>> {
    let with_value =
        regex!("^-[rC]$|^--(?:import|require|(?:experimental-)?loader|env-file|conditions)$");
    let without = regex!("^--(?:test|test-force-exit|enable-source-maps|no-.*|experimental-.*)$");
    let options = test.direct_args()?.options(|flag| by_patterns(flag, with_value, without));
    // Newer versions of Node report an absolute path, and read a path as a glob.
    let file = match test.case.file.as_deref()? {
        file if regex!(r"^(?:[/\\]|\w+:)").is_match(file) => {
            (test.find_file)(&test.case.place.as_ref()?.path.name)?
        }
        file => file.into(),
    };
    // A title may itself hold `::`, so the pattern takes any row of the id's parts.
    let titles: Vec<_> = test.case.id.split("::").map(names::literally).collect();
    let filter = format!(r"{NAME_PATTERN}^\s*(?:(?:{})[\s:]*)+$", titles.join("|"));
    let args = [options.certain()?, vec![filter, as_operand(&file)]].concat();
    (!file.contains(['*', '?', '[', '{'])).then_some(args)
}

/// Leaves out the tests `ids`. Node runs a test if a pattern matches its title, a parent's title, or those joined by
/// spaces. So our pattern excludes all of these, which also leaves out the parent and tests with the same title.
fn leave_out(launch: &mut Launch, ids: &[String]) -> io::Result<()> {
    let mut titles = BTreeSet::from(["<root>".to_owned(), String::new()]);
    for id in ids {
        let parts: Vec<_> = id.split("::").collect();
        launch.filtered_titles.extend(parts.iter().map(|part| (*part).to_owned()));
        // A title may itself hold `::`, so any run of neighbouring parts may be one title.
        let patterns: Vec<_> = parts.into_iter().map(names::literally).collect();
        let spans = (1..=patterns.len()).flat_map(|length| patterns.windows(length));
        titles.extend(spans.map(|span| span.join(r"(?:\s*::\s*|\s+)")));
    }
    let own = launch.take_filter(&[NAME_PATTERN])?.into_iter().map(names::unslashed);
    let pattern = names::all_but(titles.into_iter(), own.reduce(|all, next| all + "|" + &next));
    let flag = format!("{NAME_PATTERN}{pattern}");
    if launch.is_direct() {
        launch.add_first([&flag]);
    } else {
        launch.helper("filter.txt", &flag)?;
    }
    if launch.reports.is_empty() {
        launch.remove(RUNNER.report_flags);
    }
    Ok(())
}

fn ask_for_report(launch: &mut Launch) -> io::Result<()> {
    let reporters = launch.args().values(&[REPORTER]);
    let files = launch.args().values(&[DESTINATION]);
    let mut own = reporters.iter().zip(&files).filter(|(_, file)| !file.starts_with("std"));
    if let Some((_, file)) = own.find(|(reporter, _)| **reporter == "junit") {
        launch.reports.push((*file).into());
        return Ok(());
    }
    // Once there are two reporters, each needs a destination.
    let console = match (reporters.is_empty(), files.is_empty()) {
        (true, _) => vec![format!("{REPORTER}spec"), format!("{DESTINATION}stdout")],
        (false, true) => vec![format!("{DESTINATION}stdout")],
        (false, false) => Vec::new(),
    };
    // Node imports a reporter, and on Windows an import needs a URL.
    let path = slashes(&launch.helper("reporter.cjs", include_str!("reporter.cjs"))?);
    let reporter = format!("{REPORTER}file:///{}", path.trim_start_matches('/'));
    let ours = vec![reporter, format!("{DESTINATION}{}", launch.expect_junit())];
    add(launch, &[ours, console].concat());
    launch.finishers.push(settle_files_without_tests);
    Ok(())
}

fn name_files_that_quit(launch: &Launch) -> Finished {
    let endings = fs::read_to_string(launch.scratch(ENDINGS)).unwrap_or_default();
    let files = endings.lines().filter_map(|line| line.strip_prefix("quit "));
    let files = files.filter(|file| Path::new(file).is_absolute());
    let files: Vec<_> = files.map(|file| launch.relative(file)).collect();
    let fault = format!(
        "`process.exit(0)` ended a test file before its tests had ended, so Node lost their results: {}. To end a file that hangs, pass `--test-force-exit` in its place.",
        first_few(&files)
    );
    Ok((!files.is_empty()).then_some(fault))
}

/// Rewrites the passing case that Node reports for a file without tests, naming the file by its relative path. A plain
/// script named like `a.test.js` keeps its pass. Any other file that ran to its end becomes a skip.
fn settle_files_without_tests(launch: &Launch) -> Finished {
    let Ok(report) = fs::read_to_string(launch.junit()) else { return Ok(None) };
    let endings = fs::read_to_string(launch.scratch(ENDINGS)).unwrap_or_default();
    let bare_case = regex!(r#"<testcase name="([^"]*)"([^>]*)/>"#);
    let settled = bare_case.replace_all(&report, |case: &regex::Captures| {
        let path = quick_xml::escape::unescape(&case[1]).unwrap_or_default();
        let mut endings = endings.lines().filter_map(|line| line.split_once(' '));
        let name = quick_xml::escape::escape(launch.relative(&path));
        match endings.find(|(_, file)| *file == path).map(|(ending, _)| ending) {
            None | Some("quit") => case[0].to_owned(),
            Some("script") if is_named_like_a_test(&path) => {
                format!(r#"<testcase classname="{name}" name="whole file"/>"#)
            }
            Some(_) => {
                format!(r#"<testcase name="{name}"><skipped message="{NO_TEST}"/></testcase>"#)
            }
        }
    });
    fs::write(launch.junit(), settled.as_bytes()).map(|()| None)
}

/// Whether `case` reports a whole file. A test may be titled `index.js`, so a relative path counts only if it looks
/// like a test file (`a.test.js`, `test/a.js`) and the case has a duration, which Node always gives.
fn is_file(case: &Case) -> bool {
    let id = case.id.written();
    let is_found = || is_named_like_a_test(id) || regex!(r"(?:^|[/\\])test[/\\]").is_match(id);
    let is_absolute = || regex!(r"^(?:/|[A-Za-z]:\\)[^:]*\.[cm]?[jt]s$").is_match(id);
    let is_relative = || regex!(r"^[^:\s]+\.[cm]?[jt]s$").is_match(id) && is_found();
    id.ends_with('s') && (is_absolute() || case.duration_ms.is_some() && is_relative())
}

fn is_named_like_a_test(path: &str) -> bool {
    regex!(r"(?:(?:^|[/\\])test(?:-[^/\\]*)?|[._-](?:test|spec))\.[cm]?[jt]s$").is_match(path)
}

/// Corrects the pass of a file that had no test: `a.test.js` counts as never run, and `helper.js` as skipped.
fn doubt_a_pass(case: &mut Case, scrub: &Scrubber) {
    if is_file(case) {
        let why = "Node saw no test in this file, as happens when a test calls `process.exit(0)`.";
        case.ended = match is_named_like_a_test(case.id.written()) {
            true => Ended::NeverRan(scrub.text(why)),
            false => Ended::Skipped(scrub.text(NO_TEST)),
        };
    }
}

//! `node --test`.
//!
//! Node reports a file in which it saw no test as one passing test, named by the file's path. That
//! file may be a helper, a plain script of assertions, or a test file that called `process.exit(0)`.
//! The path is absolute in Node 20, and from the working folder in later versions.

use std::path::Path;
use std::{fs, io};

use super::launch::Launch;
use super::results::{Case, Ended};
use super::{Runner, text_of};
use crate::source::regex;
use crate::verdict::{Scrubber, first_few};

const VARIABLE: &str = "NODE_OPTIONS";
const REPORTER: &str = "--test-reporter=";
const DESTINATION: &str = "--test-reporter-destination=";
/// `watcher.cjs` writes here how each test file ended: one line with its absolute path, and one with its relative path.
const ENDINGS: &str = "endings.txt";
const NO_TEST: &str = "The file has no test.";

pub const RUNNER: Runner = Runner {
    key: "node",
    programs: &[("node", "--test"), ("tsx", "--test")],
    usual_command: |folder| {
        regex!(r"\bnode [^\n]*--test\b")
            .is_match(&text_of(folder, "package.json"))
            .then_some("node --test")
    },
    filters: &["--test-name-pattern=", "--test-skip-pattern=", "--test-only"],
    never_whole: &["--test-rerun-failures="],
    variable: Some(VARIABLE),
    shares_variable: true,
    selectors: &["--test-shard="],
    report_flags: &[REPORTER, DESTINATION],
    guard: |launch| {
        let watcher = launch.helper("watcher.cjs", include_str!("watcher.cjs"))?;
        add(launch, &[format!("--require={watcher}")]);
        launch.finishers.push(name_files_that_quit);
        Ok(())
    },
    ask_for_report,
    summary: Some("[#ℹ] duration_ms "),
    not_loaded: Some(
        r"(?:# )?Error(?: \[\w+\])?: Cannot find (?:module|package)|Could not find '/|#?\s+at (?:wrapSafe|compileSourceTextModule|ModuleLoader\.moduleStrategy)\b",
    ),
    is_stand_in: is_file,
    doubt_a_pass,
    ..Runner::PLAIN
};

/// Node ignores flags after a path, which is where a wrapper would put ours.
fn add(launch: &mut Launch, flags: &[String]) {
    if launch.is_direct() {
        flags.iter().rev().for_each(|flag| launch.add_first([flag]));
    } else {
        let quoted = flags.iter().map(|flag| format!(" {}", serde_json::Value::from(&**flag)));
        let options = launch.variable(VARIABLE) + &quoted.collect::<String>();
        launch.variables.push((VARIABLE.into(), options));
    }
}

fn ask_for_report(launch: &mut Launch) -> io::Result<()> {
    let (reporters, files) =
        (launch.args().values(&[REPORTER]), launch.args().values(&[DESTINATION]));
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
    let ours = vec![format!("{REPORTER}junit"), format!("{DESTINATION}{}", launch.expect_junit())];
    add(launch, &[ours, console].concat());
    launch.finishers.push(settle_files_without_tests);
    Ok(())
}

fn name_files_that_quit(launch: &Launch) -> io::Result<Vec<String>> {
    let endings = fs::read_to_string(launch.scratch(ENDINGS)).unwrap_or_default();
    let files = endings.lines().filter_map(|line| line.strip_prefix("quit "));
    let files = files.filter(|file| Path::new(file).is_absolute());
    let files: Vec<_> = files.map(|file| launch.relative(file)).collect();
    let fault = format!(
        "`process.exit(0)` ended a test file before its tests had ended, so Node lost their results: {}. To end a file that hangs, pass `--test-force-exit` in its place.",
        first_few(&files)
    );
    Ok(Vec::from_iter((!files.is_empty()).then_some(fault)))
}

/// Names each such file from the command's folder. Only a plain script that is named like a test has passed.
fn settle_files_without_tests(launch: &Launch) -> io::Result<Vec<String>> {
    let Ok(report) = fs::read_to_string(launch.junit()) else { return Ok(Vec::new()) };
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
    fs::write(launch.junit(), settled.as_bytes()).map(|()| Vec::new())
}

/// A test may be titled `index.js`, so a relative path must be one that Node finds by itself, and timed as Node does.
fn is_file(case: &Case) -> bool {
    let id = case.id.written();
    let is_found = || is_named_like_a_test(id) || regex!(r"(?:^|[/\\])test[/\\]").is_match(id);
    id.ends_with('s')
        && (regex!(r"^(?:/|[A-Za-z]:\\)[^:]*\.[cm]?[jt]s$").is_match(id)
            || case.duration_ms.is_some()
                && regex!(r"^[^:\s]+\.[cm]?[jt]s$").is_match(id)
                && is_found())
}

fn is_named_like_a_test(path: &str) -> bool {
    regex!(r"(?:(?:^|[/\\])test(?:-[^/\\]*)?|[._-](?:test|spec))\.[cm]?[jt]s$").is_match(path)
}

/// A report alone does not say why a file had no test, so the file's name decides.
fn doubt_a_pass(case: &mut Case, scrub: &Scrubber) {
    if is_file(case) {
        case.ended = match is_named_like_a_test(case.id.written()) {
            true => Ended::NeverRan(scrub.text(
                "Node saw no test in this file, as happens when a test calls `process.exit(0)`.",
            )),
            false => Ended::Skipped(scrub.text(NO_TEST)),
        };
    }
}

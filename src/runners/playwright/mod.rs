//! Playwright Test. A reporter of ours runs beside the project's own reporters, whose files stay where they are.

use std::io;

use super::habits::Habits;
use super::launch::Launch;
use super::names;
use super::one_test::OneTest;
use super::project_files::depends_on;
use super::runner::Runner;
use crate::words::regex;

const STOPPED: &str = "Testing stopped early after";
const ERROR_OUTSIDE: &str = r"(?m)^ +[0-9]+ errors? (?:was|were) not a part of any test";

pub const RUNNER: Runner = Runner {
    key: "playwright",
    programs: &[("playwright", "test")],
    usual_command: |folder| depends_on(folder, "@playwright/test").then_some("npx playwright test"),
    filters: &["-g=", "--grep=", "-G=", "--grep-invert=", "--test-list=", "--test-list-invert="],
    filter_word: super::vitest::RUNNER.filter_word,
    never_whole: &["--list", "--last-failed", "--only-changed"],
    report_flags: &["--reporter=", "--add-reporter="],
    guard: |launch| launch.add(["--forbid-only"]),
    ask_for_report: |launch| {
        let helper = launch.helper("reporter.cjs", include_str!("reporter.cjs"))?;
        // Only the newest versions have `--add-reporter`. This variable adds a reporter in every version.
        launch.variables.push(("PW_TEST_REPORTER".into(), helper));
        launch.expect_results();
        Ok(())
    },
    has_many_reporters: true,
    keep_going: |launch| launch.replace(&["-x", "--max-failures"], "--max-failures=0"),
    leave_out,
    only_test,
    no_test: Some((1, "Error: No tests found")),
    summary: Some("Running [0-9]+ tests? using "),
    signs: &[
        (
            |text| text.contains(STOPPED),
            "Playwright stopped at a failure, so later tests never ran. Leave out `-x` and `--max-failures`.",
        ),
        (
            |text| regex!(r"(?m)^Timed out waiting \S+ for the test suite to run").is_match(text),
            "Playwright reached its global timeout, and wrote the unfinished tests as skips.",
        ),
        (
            |text| regex!(ERROR_OUTSIDE).is_match(text) && ran_to_its_end(text),
            "Playwright had an error outside any test.",
        ),
        (
            |text| regex!(r"(?m)^ +[0-9]+ did not run$").is_match(text) && ran_to_its_end(text),
            "Playwright did not run the tests that come after a failed one in a serial group, or that depend on it.",
        ),
    ],
    // The error is cut before `Call log:`, because that log depends on how long Playwright waited.
    steady_part: |error| Some(&error[..regex!("(?m)^Call log:").find(error)?.start()]),
    advice: Some(
        r" *Call log:(?:\n +(?:-|[0-9]+ ×) .*)*| +attachment #[0-9]+: .*(?:\n.*){1,8}?\n +─+| +Error Context: .*| *(?:\[.*\] › )?\S+:[0-9]+:[0-9]+ .*(?:› .*|─+) *",
    ),
    between_attempts: Some(" +Retry #[0-9]+ ─+"),
    habits: Some(Habits {
        is_shown_by: |root| root.name == "testsuites" && root.has("id") && root.has("skipped"),
        hosts_are_projects: true,
        ..Habits::PLAIN
    }),
    ..Runner::PLAIN
};

/// A pattern for one test. Playwright matches a pattern against project, file, titles and tags, joined by spaces.
fn pattern(id: &str) -> String {
    const TAGS: &str = r"(?:\s+@\S+)*";
    let (file, titles) = id.split_once("::").unwrap_or(("", id));
    let mut parts = vec![names::literally(file).replace('/', r"[\\/]")];
    parts.extend(titles.split(" › ").map(names::literally));
    format!(r"(?:^|\s){}{TAGS}\s*$", parts.join(&format!(r"{TAGS}\s+(?:›\s+)?")))
}

/// The pattern names the file too, so the suite's paths can stay.
fn only_test(test: &OneTest) -> Option<Vec<String>> {
    let mut args = test.args.0.to_vec();
    // A second `--project` would add to the projects that the suite has chosen.
    let has_projects =
        test.script.into_iter().chain([test.args]).any(|args| args.has(&["--project="]));
    let project = test.case.env.as_ref().filter(|_| !has_projects);
    args.extend(project.map(|project| format!("--project={project}")));
    args.push(format!("--grep={}", pattern(&test.case.id)));
    Some(args)
}

fn leave_out(launch: &mut Launch, ids: &[String]) -> io::Result<()> {
    let patterns = ids.iter().map(|id| pattern(id));
    let own = launch.take_filter(&["-G=", "--grep-invert="])?.pop().map(names::unslashed);
    let pattern = patterns.chain(own).collect::<Vec<_>>().join("|");
    // Playwright empties its output folder on start. The control gets its own, so the main run's traces are kept.
    let output = format!("--output={}", launch.scratch("output"));
    launch.add([&format!("--grep-invert={pattern}"), "--pass-with-no-tests", &output]);
    launch.report_only_to_console("--reporter=dot");
    Ok(())
}

fn ran_to_its_end(output: &str) -> bool {
    !output.contains(STOPPED) && !output.contains("Timed out waiting")
}

//! Playwright Test. A reporter of ours runs beside the project's own, and diverts none of their files.

use super::habits::Habits;
use super::{Runner, depends_on};
use crate::source::regex;

pub const RUNNER: Runner = Runner {
    key: "playwright",
    programs: &[("playwright", "test")],
    usual_command: |folder| depends_on(folder, "@playwright/test").then_some("npx playwright test"),
    filters: &["-g=", "--grep=", "-G=", "--grep-invert=", "--test-list=", "--test-list-invert="],
    filter_word: super::vitest::RUNNER.filter_word,
    never_whole: &["--list", "--last-failed", "--only-changed"],
    report_flags: &["--reporter=", "--add-reporter="],
    guard: |launch| {
        launch.add(["--forbid-only"]);
        Ok(())
    },
    ask_for_report: |launch| {
        let helper = launch.helper("reporter.cjs", include_str!("reporter.cjs"))?;
        // Only the newest versions have `--add-reporter`, and this variable does the same in all.
        launch.variables.push(("PW_TEST_REPORTER".into(), helper));
        launch.expect_results();
        Ok(())
    },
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
            |text| {
                regex!(r"(?m)^ +[0-9]+ errors? (?:was|were) not a part of any test").is_match(text)
                    && ran_to_its_end(text)
            },
            "Playwright had an error outside any test.",
        ),
        (
            |text| regex!(r"(?m)^ +[0-9]+ did not run$").is_match(text) && ran_to_its_end(text),
            "Playwright did not run the tests that come after a failed one in a serial group, or that depend on it.",
        ),
    ],
    // What follows depends on how long Playwright waited.
    steady_part: |error| Some(&error[..regex!("(?m)^Call log:").find(error)?.start()]),
    habits: Some(Habits {
        is_shown_by: |it| it.name == "testsuites" && it.has("id") && it.has("skipped"),
        hosts_are_projects: true,
        ..Habits::PLAIN
    }),
    ..Runner::PLAIN
};

const STOPPED: &str = "Testing stopped early after";

fn ran_to_its_end(output: &str) -> bool {
    !output.contains(STOPPED) && !output.contains("Timed out waiting")
}

//! Mocha. It takes only one reporter, so a helper script listens beside the project's own reporter.

use super::names;
use super::project_files::depends_on;
use super::runner::Runner;
use crate::words::regex;

pub const RUNNER: Runner = Runner {
    key: "mocha",
    programs: &[("mocha", ""), ("_mocha", "")],
    usual_command: |folder| depends_on(folder, "mocha").then_some("npx mocha"),
    filters: &["-g=", "--grep=", "-f=", "--fgrep="],
    never_whole: &["--dry-run"],
    report_flags: &["--reporter=", "-R=", "--reporter-option=", "--reporter-options=", "-O="],
    variable: Some("MOCHA_OPTIONS"),
    selectors: &["--ignore=", "--exclude=", "--spec=", "--config="],
    fail_fast: &["--bail", "-b"],
    guard: |launch| launch.add(["--forbid-only"]),
    ask_for_report: |launch| {
        let helper = launch.helper("listener.cjs", include_str!("listener.cjs"))?;
        launch.add(["--require", &helper]);
        launch.expect_results();
        Ok(())
    },
    has_many_reporters: true,
    keep_going: |launch| {
        launch.remove(RUNNER.fail_fast);
        launch.add(["--no-bail"]);
    },
    leave_out: |launch, ids| {
        launch.helper("left-out.json", &serde_json::to_string(ids)?)?;
        let helper = launch.helper("leave_out.cjs", include_str!("leave_out.cjs"))?;
        launch.add(["--require", &helper]);
        launch.report_only_to_console("--reporter=dot");
        Ok(())
    },
    // The paths stay, because Mocha loads set-up files in the same way as test files.
    only_test: |test| {
        let filter = format!("--grep={}", names::only_full_name(&test.case.id));
        let args = test.args.without(&["--invert", "-i"]).into_iter().map(String::from);
        Some(args.chain([filter]).collect())
    },
    summary: Some(r" +[0-9]+ passing \("),
    failed_summary: Some("  [1-9][0-9]* failing$"),
    not_loaded: Some(r"\s*Exception during run:"),
    // Mocha reports a failed hook as a test, and leaves out the tests that the hook kept from running.
    is_stand_in: |case| {
        regex!(r#""(?:before|after) (?:all|each)" hook(?:$|:| for "| in ")|Uncaught error outside test suite"#)
            .is_match(&case.id)
    },
    ..Runner::PLAIN
};

/// Whether the check with this id is a failed hook that kept other tests from running.
pub fn stops_other_tests(id: &str) -> bool {
    regex!(r#""(?:before all|before each|after each)" hook(?:$|:| for "| in ")"#).is_match(id)
}

/// The start of the id of a test outside any `describe`, from the `classname` that Mocha's own reporter gives it.
pub const NO_GROUP: &str = "Mocha Tests::";

//! The type that each runner's module fills in.

use std::io;
use std::path::Path;

use super::args::Args;
use super::habits::Habits;
use super::launch::Launch;
use super::one_test::OneTest;
use super::results::{Case, Ended, Said, TestReport};
use crate::diagnostic::Problem;
use crate::redact::Scrubber;
use crate::words::regex;

/// One test runner. In its lists of flags, a flag that ends in `=` takes a value, after `=` or as the next word.
pub struct Runner {
    /// The runner's name in `book.toml`.
    pub key: &'static str,
    /// Each way to start the runner: a program and a word that must follow, as in `("go", "test")` or `("jest", "")`.
    pub(super) programs: &'static [(&'static str, &'static str)],
    /// The usual command, if the project in this folder seems to use this runner.
    pub(super) usual_command: fn(&Path) -> Option<&'static str>,

    /// The flags that choose tests by name.
    pub(super) filters: &'static [&'static str],
    /// Finds an argument, other than a flag, that chooses tests by name, such as `fees` in `cargo test fees`.
    pub(super) filter_word: for<'a> fn(Args<'a>) -> Option<&'a str>,
    /// The flags that run no test, or choose tests by what happened earlier, such as `--last-failed`.
    pub(super) never_whole: &'static [&'static str],
    /// The environment variable that the runner reads as more arguments.
    pub(super) variable: Option<&'static str>,
    /// Whether other programs read `variable` too. The variable is then recorded only if its value chooses tests.
    pub(super) shares_variable: bool,
    /// The flags that choose tests by file or tag, such as `-m`. In `variable`, they make a saved suite's run partial.
    pub(super) selectors: &'static [&'static str],
    /// The flags that only ask for a report.
    pub(super) report_flags: &'static [&'static str],
    /// The flags that stop the runner at the first failure, if the runner's output does not show the stop.
    pub(super) fail_fast: &'static [&'static str],

    /// Adds the flags that every run needs, such as `--forbid-only`, which fails a run if a test has `.only`.
    pub(super) guard: fn(&mut Launch),
    /// Has the runner load a script of ours that watches the run. It is given the ids of the declared tests.
    pub(super) load_helper: fn(&mut Launch, &[String]) -> io::Result<()>,
    /// Has the runner print the values in a failure without shortening them, both in CI and elsewhere.
    pub(super) show_whole_values: fn(&mut Launch),
    /// Adds what makes the runner write a report.
    pub(super) ask_for_report: fn(&mut Launch) -> io::Result<()>,
    /// Whether projects choose among many reporters for this runner, so that a test's id depends on the reporter.
    pub(super) has_many_reporters: bool,
    /// Switches fail-fast off, for a suite in which some tests are declared to fail.
    pub(super) keep_going: fn(&mut Launch),
    /// Leaves out the tests with these ids, for a control. Unless the user has named a report, this also switches off
    /// the project's reporters, which would overwrite their reports of the whole run.
    pub(super) leave_out: fn(&mut Launch, &[String]) -> io::Result<()>,
    /// The arguments with which the runner runs one test, in place of the suite's. `None` if they cannot be known.
    pub(super) only_test: fn(&OneTest) -> Option<Vec<String>>,
    /// The runner's exit status when there is no test, and a regular expression for the line that says so.
    pub(super) no_test: Option<(i64, &'static str)>,

    /// The faults that the end of the runner's output shows, and its report does not.
    pub(super) signs: &'static [Sign],
    /// A regular expression for a line that the runner prints exactly once in each run.
    pub(super) summary: Option<&'static str>,
    /// A regular expression for the start of the line in which the runner counts failed tests.
    pub(super) failed_summary: Option<&'static str>,
    /// A regular expression for the start of a line which says that no test was found or could be loaded.
    pub(super) not_loaded: Option<&'static str>,
    /// Regular expressions for two lines of output: one that says no test ran, and one that says some did.
    pub(super) ran_none_or_some: Option<(&'static str, &'static str)>,
    /// Whether this command, exit status and output show that the runner broke before any test failed.
    pub(super) broke_before_its_tests: fn(&str, i32, &str) -> bool,
    /// Picks the lines that state the error from a failure's text. `None` if the text is not in this runner's form.
    pub(super) error_lines: fn(&str) -> Option<String>,
    /// Cuts an error before the part that varies with settings, such as a backtrace. `None` if it finds no such part.
    pub(super) steady_part: fn(&str) -> Option<&str>,
    /// Cuts the error's full text out of a trace, to use in place of the message. `None` for another runner's trace.
    pub(super) whole_error: fn(&str) -> Option<String>,
    /// A regular expression for lines of a failure that depend on the runner's settings or on timing.
    pub(super) advice: Option<&'static str>,
    /// A regular expression for the line between two attempts that are joined in one failure.
    pub(super) between_attempts: Option<&'static str>,
    /// A regular expression for the runner's note that it cut a failure short, such as "Full output truncated".
    pub(super) hides_lines: Option<&'static str>,
    /// Picks the lines of source code that the runner printed in a failure's trace.
    pub(super) marked_source: fn(&str) -> Option<MarkedSource>,
    /// A regular expression for a failure message with no detail, such as "Failed". The trace is then read instead.
    pub(super) empty_message: Option<&'static str>,
    /// Given a source file's path and one of its lines, says whether the line only logs and reports no error.
    pub(super) only_logs: fn(&str, &str) -> bool,

    /// The reader for the runner's output, if that output serves as the report.
    pub own_format: Option<OwnFormat>,
    /// How the runner's JUnit XML differs from that of other runners.
    pub(super) habits: Option<Habits>,
    /// How a test ended, where the runner says so in a skip's type or a failure's message.
    pub(super) ending: fn(&Said, &Scrubber) -> Option<Ended>,
    /// Whether this case reports a file or a hook that failed, and not a test.
    pub(super) is_stand_in: fn(&Case) -> bool,
    /// Corrects a case that the runner reports as a pass, if the test did not really pass.
    pub(super) doubt_a_pass: fn(&mut Case, &Scrubber),
}

/// A test for one fault in the end of a command's output, and the message to show if the test finds that fault.
type Sign = (fn(&str) -> bool, &'static str);

/// Lines of source code, and the index of the line that is marked as failing.
pub type MarkedSource = (Vec<String>, usize);

pub struct OwnFormat {
    /// Whether a text is in this format. The `bool` says whether console output counts as a report in this file, as it
    /// does in a file that `--data` names. That keeps an unrelated log from being read as a report.
    pub recognises: fn(&str, bool) -> bool,
    pub read: fn(&str, &Scrubber) -> Result<TestReport, Problem>,
}

impl Runner {
    /// A runner of which nothing is known. Each runner's module overrides the fields that apply to it.
    pub(super) const PLAIN: Self = Self {
        key: "",
        programs: &[],
        usual_command: |_| None,
        filters: &[],
        filter_word: |_| None,
        never_whole: &[],
        variable: None,
        shares_variable: false,
        selectors: &[],
        report_flags: &[],
        fail_fast: &[],
        guard: |_| {},
        load_helper: |_, _| Ok(()),
        show_whole_values: |_| {},
        ask_for_report: |_| Ok(()),
        has_many_reporters: false,
        keep_going: |_| {},
        leave_out: |_, _| Ok(()),
        only_test: |_| None,
        no_test: None,
        signs: &[],
        summary: None,
        failed_summary: None,
        not_loaded: None,
        ran_none_or_some: None,
        broke_before_its_tests: |_, _, _| false,
        error_lines: |_| None,
        steady_part: |_| None,
        whole_error: |_| None,
        advice: None,
        between_attempts: None,
        hides_lines: None,
        marked_source: |_| None,
        empty_message: None,
        only_logs: |_, _| false,
        own_format: None,
        habits: None,
        ending: |_, _| None,
        is_stand_in: |_| false,
        doubt_a_pass: |_, _| {},
    };
}

/// A flag, word or variable that keeps a command from running the whole suite, such as `-k` in `pytest -k fees`.
pub struct Narrowing {
    /// The flag or the word, as a person would look for it in the command.
    pub by: String,
    /// Whether the command picks the same tests each time, so that a team may save it as a suite.
    pub can_be_saved: bool,
}

/// The first of `args` that keeps `runner` from running the whole suite.
pub fn by_arguments(runner: &Runner, args: &[String]) -> Option<Narrowing> {
    let args = Args(args);
    let by_name = || args.first_of(runner.filters).or_else(|| (runner.filter_word)(args));
    let found = args.first_of(runner.never_whole).map(|flag| (flag, false));
    let (by, can_be_saved) = found.or_else(|| Some((by_name()?, true)))?;
    Some(Narrowing { by: by.into(), can_be_saved })
}

/// Whether `text` has a summary such as "1 failed | 2 passed (5)" whose counts add up to less than its total.
/// The pattern `summary` captures the counts, and then the total.
pub fn falls_short(summary: &regex::Regex, text: &str) -> bool {
    summary.captures_iter(text).any(|line| {
        let counts = regex!("([0-9]+) [a-z]").captures_iter(&line[1]);
        let sum = counts.filter_map(|count| count[1].parse().ok()).fold(0, usize::saturating_add);
        line[2].parse().is_ok_and(|total: usize| sum < total)
    })
}

//! The habits of a runner that change how its JUnit XML is read.

use crate::source::xml::Element;

pub struct Habits {
    /// Whether a `testsuites` or `testsuite` element shows that this runner wrote the report.
    pub(super) is_shown_by: fn(&Element) -> bool,
    pub counts_lines_from_zero: bool,
    /// Whether one test may have several cases: one for a failed teardown, and an empty one per failed attempt.
    pub repeats_cases: bool,
    /// Whether the runner adds no `<property>` of its own. If so, one named `fail` does not mean an expected failure.
    pub has_only_users_properties: bool,
    /// Whether the runner writes a test whose title is empty as a case with no name.
    pub has_untitled_tests: bool,
    /// Whether a suite's `hostname` is an environment, such as a browser. Other runners put the machine there.
    pub hosts_are_projects: bool,
    /// Whether the report's total counts assertions, and not tests.
    pub counts_assertions: bool,
    /// Set if a suite's total of 0 means that its listed tests never ran. The text is the reason that users see.
    pub if_none_is_counted: Option<&'static str>,
    /// Set if a case with neither a status nor a time never ran. The text is the reason that users see.
    pub if_only_listed: Option<&'static str>,
    /// Set if a case that took no time, and that its suite's total omits, was skipped. The text is the skip's reason.
    pub if_left_out_of_total: Option<&'static str>,
    /// Set if a pass that took no time may be a test that never ran, although the total counts it.
    pub instant_passes: Option<InstantPasses>,
    /// Takes what the runner adds out of a test's output.
    pub own_output: fn(String) -> String,
}

pub struct InstantPasses {
    /// Whether a pass that took no time is doubted only if the report also has a failure, as after Vitest's `--bail`.
    pub needs_a_failure: bool,
    /// The end of the sentence "The report lists 3 passing tests that took no time, …".
    pub clause: &'static str,
}

impl Habits {
    pub const PLAIN: Self = Self {
        is_shown_by: |_| false,
        counts_lines_from_zero: false,
        repeats_cases: false,
        has_only_users_properties: false,
        has_untitled_tests: false,
        hosts_are_projects: false,
        counts_assertions: false,
        if_none_is_counted: None,
        if_only_listed: None,
        if_left_out_of_total: None,
        instant_passes: None,
        own_output: |output| output,
    };
}

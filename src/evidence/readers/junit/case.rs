//! How one case ended, from its children and attributes.

use crate::evidence::readers::printed::Printed;
use crate::redact::{Scrubber, Text};
use crate::runners::marks::{self, Said};
use crate::runners::results::{Case, Ended, Failure};
use crate::source::keyword;

/// A child element of a case that says how the test ended, such as `<failure>` or `<skipped>`.
pub struct Mark {
    pub element: String,
    pub kind: String,
    pub message: String,
    pub text: String,
    pub attempt: usize,
}

impl Mark {
    pub fn is_failure(&self) -> bool {
        self.element == "failure" || self.element == "error"
    }

    /// The element's `message` attribute; or, if it has none, its text.
    fn words(&self) -> &str {
        if self.message.is_empty() { self.text.trim() } else { &self.message }
    }

    pub fn failure(&self, scrub: &Scrubber) -> Failure {
        let message = if self.words().is_empty() { &self.kind } else { &self.message };
        Failure {
            kind: scrub.text(&self.kind),
            message: scrub.text(message),
            trace: scrub.text(&self.text),
            attempt: self.attempt,
            ..Failure::default()
        }
    }
}

/// A case whose element has not closed yet.
#[derive(Default)]
pub struct OpenCase {
    /// The case so far, with the fields that its attributes and properties give.
    pub case: Case,
    pub is_nameless: bool,
    /// The values of the attributes `status` and `result`, if the case has them.
    pub words: Vec<String>,
    pub marks: Vec<Mark>,
    pub printed: Printed,
    /// The reason in the case's property `fail`, which says that the test failed as its author expects.
    pub expected_to_fail: Option<String>,
    /// Whether `classname` and `name` are equal, as CTest writes them.
    pub is_own_class: bool,
    /// Whether the attribute `time` is a plain `0`.
    pub took_no_time: bool,
    /// The reason to show if the report only lists the test without running it, as in a dry run.
    pub why_never_run: Option<&'static str>,
}

impl OpenCase {
    pub fn ending(&self, scrub: &Scrubber) -> Ended {
        let skip = self.marks.iter().find(|mark| mark.element == "skipped");
        // node writes "true" where no reason was given.
        let reason = skip.map(Mark::words).filter(|reason| *reason != "true").unwrap_or_default();
        let failures: Vec<_> = self.marks.iter().filter(|mark| mark.is_failure()).collect();
        let special = |said: Said| marks::ending(&said, scrub);
        let never_ran =
            |mark: &&Mark| mark.element == "error" && special(Said::Error(&mark.message)).is_some();
        let is_catch2_tag = reason.contains("!mayfail") || reason.contains("!shouldfail");
        match (&failures[..], skip.map(|skip| &*skip.kind)) {
            ([], Some(_)) if self.could_not_start(reason) => {
                Ended::NeverRan(scrub.text(&format!("It could not be started: {reason}")))
            }
            ([], Some(kind)) => special(Said::Skip { kind, reason })
                .unwrap_or_else(|| Ended::Skipped(scrub.text(reason))),
            ([], None) => self.without_marks(scrub),
            (_, Some(kind)) if kind == "todo" || is_catch2_tag => {
                Ended::ExpectedFailure(scrub.text(reason))
            }
            ([first, ..], _) if failures.iter().all(never_ran) => {
                special(Said::Error(&first.message)).unwrap_or(Ended::Failed)
            }
            ([only], _) => special(Said::Failure(only.words())).unwrap_or(Ended::Failed),
            _ => Ended::Failed,
        }
    }

    /// CTest writes a test that it could not start as a skip. The message of a real skip starts with `SKIP_`.
    fn could_not_start(&self, reason: &str) -> bool {
        let is_ctest_fault =
            self.is_own_class && !matches!(reason, "" | "Disabled") && !reason.starts_with("SKIP_");
        let is_missing = reason.starts_with("Unable to find") || reason == "Required Files Missing";
        self.words.iter().any(|word| word == "notrun") && (is_ctest_fault || is_missing)
    }

    fn without_marks(&self, scrub: &Scrubber) -> Ended {
        let (mut is_skipped, mut unknown) = (false, None);
        for word in self.words.iter().map(|word| keyword(word)) {
            match &*word {
                "fail" | "failed" | "failure" | "error" | "errored" | "broken" | "crashed"
                | "timeout" | "timed-out" => return Ended::Failed,
                "notrun" | "not-run" | "disabled" | "skip" | "skipped" | "suppressed"
                | "ignored" | "pending" | "todo" | "excluded" => is_skipped = true,
                "run" | "ran" | "executed" | "complete" | "completed" | "finished" | "ok"
                | "pass" | "passed" | "success" | "successful" | "succeeded" => {}
                _ => unknown = unknown.or(Some(word)),
            }
        }
        let doubt =
            |word| format!("The runner's status is `{word}`, which does not say that it passed.");
        match (unknown.map(doubt).as_deref().or(self.why_never_run), &self.expected_to_fail) {
            _ if is_skipped => Ended::Skipped(Text::default()),
            (Some(why), _) => Ended::NeverRan(scrub.text(why)),
            (None, Some(reason)) => Ended::ExpectedFailure(scrub.text(reason)),
            (None, None) => Ended::Passed,
        }
    }
}

//! What a test report says, in types that no longer depend on its format.

use std::sync::Arc;

use crate::redact::{Scrubber, Text};
use crate::source::date::Moment;
use crate::words::counted;

#[derive(Default)]
pub struct TestReport {
    /// The oldest timestamp in the file.
    pub ran_at: Option<Moment>,
    pub cases: Vec<Case>,
    /// Failures that belong to no case.
    pub outside: Vec<Text>,
    /// Set if the run did not finish. It says how the report shows that, as in "a test started and never ended".
    pub cut_off: Option<Text>,
    /// Set if the report's totals and its cases disagree. It says how, as in "counts 3 tests and lists 2".
    pub unlisted: Option<Text>,
    /// How many tests appear only in the totals, as neither passed nor failed (CTRF's `other`), and have no case.
    pub undecided: usize,
}

impl TestReport {
    /// Whether the report shows anything that makes a runner exit with an error. An expected or flaky failure does not.
    pub fn has_failure(&self) -> bool {
        !self.outside.is_empty() || self.cases.iter().any(Case::has_failed)
    }
}

#[derive(Default)]
pub struct Case {
    pub id: Text,
    pub ended: Ended,
    /// Every failure, those of earlier attempts included.
    pub failures: Vec<Failure>,
    /// Whether the test passed only on a retry.
    pub flaky: bool,
    /// Whether the test failed here, and passed in an earlier run of the same code.
    pub has_passed_before: bool,
    /// Whether the test failed only because a subtest did. A subtest's id is the test's id, a `/`, and more.
    pub fails_with_subtests: bool,
    /// Whether the test and a subtest both failed. The test's failure text may then be only its logs, and not an error.
    pub has_failed_subtest: bool,
    pub cites: Vec<Citation>,
    /// The file of the test, if the report gives one. The path may be one on the machine that ran the test.
    pub file: Option<Arc<str>>,
    /// The line that the report gives with that file, counted from 1.
    pub line: Option<u32>,
    /// Where the test is in the repository. `evidence/places` fills this in after the report is read.
    pub place: Option<Place>,
    pub duration_ms: Option<u32>,
    /// The environment that the report itself gives the test, such as a Playwright project.
    pub env: Option<Text>,
    /// Whether this pass may be a test that never ran, because the runner writes both alike, as passes of no duration.
    pub may_not_have_run: bool,
    /// Whether `may_not_have_run` is set only because this may be a `test.todo`, which the test's source can rule out.
    pub may_be_todo: bool,
    /// `None` for a test that passed or was skipped.
    pub clues: Option<Box<Clues>>,
}

/// What helps a person to fix a test. No verdict depends on this help.
#[derive(Default)]
pub struct Clues {
    /// What the test printed, with one entry for each stream that is not blank.
    pub output: Vec<(Stream, Text)>,
    /// The shell command that runs this test again. `evidence/places` fills this in after the report is read.
    pub command: Option<Text>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
    /// The report does not keep the two streams apart.
    Both,
}

impl Case {
    /// Whether the test neither passed nor was skipped.
    pub fn needs_clues(&self) -> bool {
        !matches!(self.ended, Ended::Passed | Ended::Skipped(_))
    }

    /// Keeps what the test printed. For a test that passed or was skipped, `pieces` is not even read.
    pub fn keep_output(
        &mut self,
        pieces: impl IntoIterator<Item = (Stream, impl AsRef<str>)>,
        scrub: &Scrubber,
    ) {
        if !self.needs_clues() {
            return;
        }
        // The pieces are joined before they are redacted, because a private key takes several lines.
        let mut streams =
            [Stream::Output, Stream::Error, Stream::Both].map(|own| (own, String::new()));
        for (stream, piece) in pieces {
            let (whole, piece) = (&mut streams[stream as usize].1, piece.as_ref());
            whole.extend([piece, if piece.ends_with('\n') { "" } else { "\n" }]);
        }
        for (stream, whole) in streams {
            let text = scrub.text(&whole);
            if !text.is_empty() {
                self.clues.get_or_insert_default().output.push((stream, text));
            }
        }
    }

    pub fn has_run(&self) -> bool {
        !matches!(self.ended, Ended::Skipped(_))
    }

    /// Whether the test ended in a way for which a runner exits with an error.
    pub fn has_failed(&self) -> bool {
        matches!(self.ended, Ended::Failed | Ended::NeverRan(_) | Ended::UnexpectedPass(_))
    }
}

pub struct Place {
    pub path: Arc<SourcePath>,
    pub line: Option<u32>,
}

/// A file, named from the top of the repository as far as that is known.
#[derive(PartialEq, Eq)]
pub struct SourcePath {
    pub name: Text,
    /// Whether the site may link to the file. False if `name` is known to lack some of its folders.
    pub can_be_linked: bool,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&crate::diagnostic::place(&self.path.name, self.line.map(|line| line as usize)))
    }
}

#[derive(Default, PartialEq, Eq)]
pub enum Ended {
    #[default]
    Passed,
    Failed,
    /// The test's set-up or collection failed, or the runner cannot tell how the test ended.
    NeverRan(Text),
    Skipped(Text),
    /// The runner expected the test to fail, for this reason, and the test failed.
    ExpectedFailure(Text),
    /// The test is marked as one that must fail, such as a strict `xfail`, and it passed. The text is the reason.
    UnexpectedPass(Text),
}

#[derive(Clone, Default)]
pub struct Failure {
    /// The type of the error, where the runner gives it apart from the message.
    pub kind: Text,
    pub message: Text,
    pub trace: Text,
    /// The separate errors, if the runner joined several into this one failure.
    pub parts: Vec<Failure>,
    /// Which attempt at the test had this error. The errors of one attempt are next to one another.
    pub attempt: usize,
    /// How many lines at the start of `trace` are what the test printed before it failed.
    pub printed_lines: usize,
    /// The source code of the statements that failed. `evidence/places` fills this in after the report is read.
    pub statements: Vec<Text>,
    /// The file and line that raised the error, outside any library. `evidence/places` fills this in. The path may be
    /// one on the machine that ran the test, so it is only compared, and never published.
    pub origin: Option<Box<str>>,
}

impl Failure {
    /// The message for a failed attempt at a test, where the runner has not kept its error.
    pub const UNEXPLAINED: &str = "An earlier attempt failed.";

    /// Whether the report says nothing of how the test failed.
    pub fn is_unexplained(&self) -> bool {
        self.words().is_empty() && self.kind.is_empty() || &*self.message == Self::UNEXPLAINED
    }

    /// The message, or the trace if there is no message.
    pub fn words(&self) -> &Text {
        if self.message.is_empty() { &self.trace } else { &self.message }
    }

    /// Divides a test's failures into those of each attempt.
    pub fn by_attempt(failures: &[Self]) -> impl Iterator<Item = &[Self]> {
        failures.chunk_by(|a, b| a.attempt == b.attempt)
    }

    /// Appends `more` to `failures`, numbering its attempts after those that are already there.
    pub fn add_attempts(failures: &mut Vec<Self>, more: &[Self]) {
        for errors in Self::by_attempt(more) {
            let attempt = failures.last().map_or(0, |last| last.attempt.wrapping_add(1));
            failures.extend(errors.iter().map(|error| Self { attempt, ..error.clone() }));
        }
    }

    /// The separate errors of this failure, or the failure itself if it has no parts.
    pub fn errors(&self) -> &[Self] {
        if self.parts.is_empty() { std::slice::from_ref(self) } else { &self.parts }
    }

    pub fn headline(&self) -> String {
        self.words().first_line().into_owned()
    }
}

/// The ids of the requirements or decisions that a test cites in its report entry.
#[derive(Clone)]
pub enum Citation {
    Requirements(Text),
    Decisions(Text),
}

impl Citation {
    pub fn new(key: &str, ids: impl FnOnce() -> Text) -> Option<Self> {
        match key.trim().to_lowercase().trim_end_matches('s') {
            "requirement" => Some(Self::Requirements(ids())),
            "decision" => Some(Self::Decisions(ids())),
            _ => None,
        }
    }
}

/// What a report says of how a test ended.
pub enum Said<'a> {
    Skip {
        kind: &'a str,
        reason: &'a str,
    },
    /// The message of an error. Some formats keep errors, such as a broken set-up, apart from failures.
    Error(&'a str),
    Failure(&'a str),
}

/// A clause that says how a report's total and its cases disagree, such as "counts 3 tests and lists 2".
pub fn unlisted(total: usize, listed: usize, scrub: &Scrubber) -> Text {
    scrub.text(&format!("counts {} and lists {listed}", counted(total, "test")))
}

/// The outcome of a test whose status, `word`, is not passed, failed or skipped. Such a test counts as never run.
pub fn undecided(word: &str, message: &str, scrub: &Scrubber) -> Ended {
    Ended::NeverRan(scrub.text(&format!("The runner's status is `{word}`. {}", message.trim())))
}

/// A message, if a report's totals count more failures than its cases show.
pub fn unshown(total: usize, shown: usize, scrub: &Scrubber) -> Option<Text> {
    let hidden = counted(total.checked_sub(shown).filter(|hidden| *hidden > 0)?, "failure");
    Some(scrub.text(&format!("The summary counts {hidden} that no test shows.")))
}

/// `number` rounded to whole milliseconds. `None` if it is negative, huge or not a number.
pub fn milliseconds(number: f64) -> Option<u32> {
    (0.0..f64::from(u32::MAX)).contains(&number).then(|| number.round() as u32)
}

/// Reads seconds as milliseconds. Surefire writes `1,234.5`, and some runners write a decimal comma, as in `1,5`.
pub fn seconds_as_ms(written: &str) -> Option<u32> {
    let mended = || written.replace(',', if written.contains('.') { "" } else { "." }).parse();
    milliseconds(written.parse().or_else(|_| mended()).map(|seconds: f64| seconds * 1000.0).ok()?)
}

//! Checks that were run against something broken, and the services that own them.

use jiff::Timestamp;

use super::file_marks::Marks;
pub use crate::plan::Method;
use crate::plan::{Breakage, Plan};
use crate::redact::Text;
use crate::source::date::Moment;
use crate::verdict::{RedProof, Subject};

/// One try of one check, from a row of a red-proof file or a line in a log of the tool ringer.
#[derive(Default)]
pub struct Trial {
    /// `None` if the folder of the trial's file gives the subject.
    pub subject: Option<Subject>,
    pub assertion: Text,
    pub ran_at: Option<Moment>,
    pub line: Option<usize>,
    pub broken: Option<Broken>,
    pub baseline: Option<Baseline>,
    /// Whether the check passed on a version that is known to be correct, as under ringer's `--prove-pass`.
    pub passes_good_work: Option<bool>,
    /// The verdict as the tool that ran the trial wrote it, such as `conformant`.
    pub word: Option<Text>,
    pub output: Text,
    /// The check's command or request, as it was when the trial ran.
    pub asked: Option<Text>,
    pub is_smoke: bool,
    /// Whether the trial was part of a sweep, which tries whole folders of plans. `None` if the file does not say.
    pub is_of_a_sweep: Option<bool>,
    /// `None` if the result has no fingerprint of its check.
    pub stamp: Option<Stamp>,
    /// `None` if the result does not say which code was tried.
    pub code: Option<TriedCode>,
}

/// The code that was checked out when a trial ran.
pub struct TriedCode {
    pub commit: String,
    pub committed_at: Timestamp,
    /// The files of code that differed from the commit.
    pub uncommitted: Marks,
}

impl Trial {
    pub fn breakage(&self) -> Option<Breakage<'_>> {
        self.broken.as_ref().map(Broken::breakage)
    }
}

/// Identifies the check that a result is of, as that check was when the trial ran.
#[derive(Default)]
pub struct Stamp {
    pub fingerprint: String,
    /// The path of the check's plan, from the top of the plan's repository.
    pub plan: Option<Text>,
    pub repository: Option<String>,
    /// The name of the data file that was read from `plan`, if that path exists.
    pub plan_file: Option<String>,
    /// Whether `plan` is, or was, a plan of this project. Only then can a check be reported as gone from the plan.
    pub is_from_here: bool,
}

pub struct ReadPlan {
    pub plan: Plan,
    /// Whether the configuration's `plans` lists the plan. If not, it was read only because a result names it.
    pub is_listed: bool,
}

#[derive(Default)]
pub struct Broken {
    pub method: Method,
    /// What was broken. Trials of a check are repeats of one another if they share this and `method`.
    pub broke: Option<Text>,
    /// The command that did the breaking.
    pub command: Option<Text>,
    pub observed: Observed,
    pub secrets: Secrets,
    pub image: Option<Text>,
    pub stated: Option<RedProof>,
    pub exit: Option<i32>,
    pub timed_out: bool,
    pub missed_files: bool,
    /// Why the trial went wrong, according to the tool that ran it.
    pub note: Option<Text>,
}

impl Broken {
    pub fn breakage(&self) -> Breakage<'_> {
        (self.method, self.broke.as_ref())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Observed {
    DidNotBoot,
    CheckFailed,
    CheckPassed,
    Inconclusive,
    Error,
    #[default]
    NotTried,
}

impl Observed {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::DidNotBoot => "the service did not boot",
            Self::CheckFailed => "the check failed",
            Self::CheckPassed => "the check still passed",
            Self::Inconclusive => "the check gave no answer",
            Self::Error => "the trial went wrong",
            Self::NotTried => "nothing was broken",
        }
    }

    /// Whether the trial had a usable result: the check passed, the check failed, or the service did not boot.
    pub fn is_an_answer(self) -> bool {
        matches!(self, Self::DidNotBoot | Self::CheckFailed | Self::CheckPassed)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Secrets {
    Real,
    Dummy,
    #[default]
    Unstated,
}

/// How the check ended when nothing was broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    Passed,
    Failed,
    Error,
}

/// What a ringer manifest says of one check.
pub struct Task {
    pub key: Text,
    pub check: Option<Text>,
    pub known_bad: Option<Text>,
    pub verified: Option<Text>,
}

#[derive(PartialEq)]
pub struct Lifecycle {
    pub stage: Stage,
    pub epic: Option<Text>,
    pub domain: Option<Text>,
    /// Why no red-proof is asked of the service.
    pub exempt: Option<Text>,
    pub planless: bool,
    /// The service's page in the specification.
    pub page: Option<Text>,
    /// The checks and dependencies whose red-proofs no longer count.
    pub dropped: Vec<Text>,
}

impl Lifecycle {
    /// Whether the service is expected to have a plan, and red-proofs of that plan's checks.
    pub fn is_red_provable(&self) -> bool {
        self.exempt.is_none() && !self.planless && self.stage != Stage::Retired
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Delivery,
    Hypercare,
    Accepted,
    Retired,
}

impl Stage {
    pub const WORDS: [(&str, Self); 4] = [
        ("delivery", Self::Delivery),
        ("hypercare", Self::Hypercare),
        ("accepted", Self::Accepted),
        ("retired", Self::Retired),
    ];

    pub fn word(self) -> &'static str {
        Self::WORDS[self as usize].0
    }
}

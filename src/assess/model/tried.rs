//! A stored trial, paired with the current definition of its check in a plan.

use crate::evidence::DataFile;
use crate::evidence::facts::trials::{Broken, Trial};
use crate::plan::{self, Plan};
use crate::redact::Text;
use crate::verdict::{Freshness, RedProof, RunState};

/// One `[[check]]` of a plan.
#[derive(Clone, Copy)]
pub struct Planned<'a> {
    pub file: &'a DataFile,
    pub plan: &'a Plan,
    pub check: &'a plan::Check,
}

#[derive(Clone, Copy)]
pub struct Tried<'a> {
    pub file: &'a DataFile,
    pub trial: &'a Trial,
    pub fit: Fit,
    /// The trial's check as it is today, if a plan in this checkout has that check.
    pub now: Option<Planned<'a>>,
    /// The plan that the result names, if that plan is in this checkout and is for the same subject.
    pub own_plan: Option<&'a Plan>,
}

/// How the check that a trial ran compares with the current definition of that check in its plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// The result has no fingerprint.
    Unstated,
    /// The plan is not in this checkout, or cannot be read.
    Unknown,
    Same,
    Changed,
    /// The plan no longer has the check, or no longer breaks the same thing for the check.
    Gone,
    /// Like `Gone`, but the trial last showed the check to be blind. Deleting the trial must not hide that.
    GoneBlind,
}

impl Fit {
    pub fn is_outdated(self) -> bool {
        matches!(self, Self::Changed | Self::Gone | Self::GoneBlind)
    }
}

/// The newest results for which `is_wanted` is true. Results that tie, and undated results, are all included.
pub fn newest<'a>(all: &[Tried<'a>], is_wanted: impl Fn(&Tried) -> bool) -> Vec<Tried<'a>> {
    let wanted = all.iter().filter(|tried| is_wanted(tried)).copied();
    let latest = wanted.clone().filter_map(|tried| tried.trial.ran_at).max();
    let is_older = |at| latest.is_some_and(|latest| latest.is_after(at));
    wanted.filter(|tried| !tried.trial.ran_at.is_some_and(is_older)).collect()
}

/// One trial of a check, with its verdict.
pub struct Judged<'a> {
    pub file: &'a DataFile,
    pub trial: &'a Trial,
    pub broken: &'a Broken,
    pub verdict: RedProof,
    pub why: String,
    /// What to do about the check, if the trial shows it to be blind or is inconclusive.
    pub advice: Option<String>,
    /// Whether the trial is recent enough. This goes by age alone, and `fit` says whether the check has changed.
    pub freshness: Freshness,
    pub fit: Fit,
    /// The failure that the plan expects, if the check has not changed since the trial.
    pub fails_with: Option<&'a Text>,
    /// Whether the trial counts for the red-proof. Trials that do not count are shown as history.
    pub decides: bool,
    pub run_state: RunState,
}

impl Judged<'_> {
    /// Whether this recent trial shows that the check, as its plan has it today, can fail.
    pub fn is_a_current_proof(&self) -> bool {
        self.fit == Fit::Same
            && self.verdict == RedProof::Proved
            && self.freshness == Freshness::Current
    }
}

//! One test or assertion of one subject, with everything that was reported about it.

use super::{
    CheckId, Finding, History, Judged, Listing, Planned, Rejudged, See, Source, Statement, Summary,
};
use crate::evidence::facts::plugin::{Definition, ReportedProof};
use crate::evidence::facts::trials::Task;
use crate::plan::Breakage;
use crate::redact::Text;
use crate::runners::results::{Case, Failure, Place, Stream};
use crate::source::date::Moment;
use crate::spec::{DecisionId, RequirementId};
use crate::verdict::{Declaration, Fault, Freshness, Outcome, OutcomeKind, RedProof, State};

/// The declarations with `flaky` that are in force for a check.
#[derive(Clone)]
pub struct Quarantine {
    pub terms: Vec<Declaration>,
    /// Whether the test passed after an attempt that failed in a way that is not declared.
    pub has_other_attempt: bool,
}

#[derive(Default)]
pub struct Check<'a> {
    pub id: Text,
    /// Where the check is in the assessment. This is set once its subject's checks are in order.
    pub at: CheckId,
    pub summary: Summary,
    /// What each report says of the check. Reports never replace each other, so there may be several.
    pub statements: Vec<Statement<'a>>,
    pub quarantine: Option<Box<Quarantine>>,
    pub definition: Option<&'a Definition>,
    pub rejudged: Option<Box<Rejudged>>,
    /// Newest first.
    pub trials: Vec<Judged<'a>>,
    pub task: Option<&'a Task>,
    /// The check as a plan in this checkout has it today.
    pub planned: Option<Planned<'a>>,
    /// The things that the check's plans say to break, such as a dependency, for which there is no trial yet.
    pub untried: Vec<Breakage<'a>>,
    /// Whether the check has changed in its plan since it was last tried.
    pub is_changed: bool,
    /// Whether the check only has to pass with nothing broken, and needs no red-proof.
    pub is_smoke: bool,
    /// Reasons to suspect, from its plan, that the check cannot fail, such as "it tests only the status".
    pub signs: Vec<String>,
    /// A sentence for each report whose verdict on the check differs from what proofbook works out from the same data.
    pub mismatches: Vec<String>,
    pub requirements: Vec<RequirementId>,
    pub decisions: Vec<DecisionId>,
    pub history: History,
    pub listing: Listing,
    /// The position in [`super::Verdicts::causes`] of the group of tests that fail in the same way as this test.
    pub cause: Option<usize>,
}

impl<'a> Check<'a> {
    /// How many reports of one check, and how many of its failures and outputs, a page shows.
    pub const SHOWN: usize = 8;

    /// The id as the runner wrote it, and then the redacted id if that differs.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        [self.id.written()].into_iter().chain(self.id.is_redacted().then_some(&*self.id))
    }

    pub fn state(&self) -> State {
        self.summary.state
    }

    /// A finding that points the reader to this check.
    pub fn finding<'f>(&self, fault: Fault) -> Finding<'f> {
        Finding::new(fault, See::Check(self.at))
    }

    /// What the check tests, in its author's words.
    pub fn title(&self) -> Option<&'a Text> {
        let defined = self.definition.and_then(|definition| definition.title.as_ref());
        let reported = || self.proofs().find_map(|proof| proof.title.as_ref());
        defined.or_else(reported).or(self.task.and_then(|task| task.verified.as_ref()))
    }

    /// The check's entries in a plugin's reports.
    pub fn proofs(&self) -> impl Iterator<Item = &'a ReportedProof> + '_ {
        self.statements.iter().filter_map(|statement| match statement.source {
            Source::Proof(_, proof) => Some(proof),
            _ => None,
        })
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome_among(|_| true)
    }

    /// The outcome with the highest precedence, among the statements for which `is_wanted` is true.
    pub fn outcome_among(&self, is_wanted: impl Fn(&Statement) -> bool) -> Option<&Outcome> {
        let counting = self.statements.iter().filter(|statement| !statement.is_set_aside);
        let wanted = counting.filter(|statement| is_wanted(statement));
        Outcome::deciding(wanted.map(|statement| &statement.outcome))
    }

    pub fn kind(&self) -> Option<OutcomeKind> {
        self.outcome().map(Outcome::kind)
    }

    /// The declarations that excuse the outcome. For a check that passed, the declarations of its quarantine.
    pub fn declarations(&self) -> &[Declaration] {
        match (self.outcome(), &self.quarantine) {
            (Some(Outcome::Passed), Some(quarantine)) => &quarantine.terms,
            (outcome, _) => outcome.map_or(&[], Outcome::declarations),
        }
    }

    /// Whether the check is declared to be flaky, and has passed or failed as declared.
    pub fn is_quarantined(&self) -> bool {
        self.quarantine.is_some() && self.declarations().iter().any(|terms| terms.is_flaky)
    }

    /// Whether the check looks flaky: it has switched between pass and fail more than once, has needed a retry, or has
    /// both passed and failed on this code.
    pub fn has_flipped(&self) -> bool {
        self.history.unsteadiness() > 0
            || self.cases().any(|case| case.flaky || case.has_passed_before)
    }

    /// The statement that gives the check its outcome, when several reports have the check.
    pub fn deciding(&self) -> Option<&Statement<'a>> {
        let outcome = self.outcome()?;
        self.statements.iter().find(|statement| std::ptr::eq(&statement.outcome, outcome))
    }

    pub fn deciding_trials(&self) -> impl Iterator<Item = &Judged<'a>> {
        self.trials.iter().filter(|trial| trial.decides)
    }

    /// The worst verdict of the check's trials that count. A planned trial that has not run counts as `Untried`.
    pub fn red_proof(&self) -> Option<RedProof> {
        let verdicts = self.deciding_trials().map(|trial| trial.verdict);
        let all = verdicts.chain(self.untried.iter().map(|_| RedProof::Untried));
        let could_have_one = !self.is_smoke && (!self.trials.is_empty() || self.planned.is_some());
        all.max_by_key(|verdict| verdict.badness()).or(could_have_one.then_some(RedProof::Untried))
    }

    pub fn freshness(&self) -> Option<Freshness> {
        let ages = self.deciding_trials().map(|trial| trial.freshness);
        let all = ages.chain(self.is_changed.then_some(Freshness::Changed));
        all.max_by_key(|freshness| freshness.badness())
    }

    /// Whether the check has a current red-proof and does not look blind. A check can be proved and still have `signs`,
    /// if it was proved only by its service failing to boot.
    pub fn is_proved_and_current(&self) -> bool {
        self.red_proof() == Some(RedProof::Proved)
            && self.freshness() == Some(Freshness::Current)
            && self.signs.is_empty()
    }

    /// Whether the check failed, or could not be run, the last time that it ran with nothing broken.
    pub fn has_bad_baseline(&self) -> bool {
        self.statements.iter().any(|statement| statement.is_baseline() && !statement.has_passed())
    }

    /// The first of the check's baselines that is too old to count.
    pub fn stale_baseline(&self) -> Option<&Statement<'a>> {
        self.statements.iter().find(|statement| statement.is_baseline() && statement.is_stale)
    }

    pub fn is_stale(&self) -> bool {
        self.freshness() == Some(Freshness::Stale)
            || self.statements.iter().any(|statement| statement.is_stale)
    }

    /// The date of the oldest trial that counts. For a check with no such trial, the date of its outcome.
    pub fn ran_at(&self) -> Option<Moment> {
        match self.freshness() {
            Some(_) => self.deciding_trials().filter_map(|trial| trial.trial.ran_at).min(),
            None => self.deciding()?.ran_at,
        }
    }

    pub fn cases(&self) -> impl Iterator<Item = &'a Case> + '_ {
        self.statements.iter().filter_map(Statement::case)
    }

    /// The check's failures in all reports. Retries often fail in the same words, and such repeats are left out.
    pub fn failures(&self) -> Vec<&'a Failure> {
        let mut failures: Vec<_> = self.cases().flat_map(|case| &case.failures).collect();
        failures.dedup_by_key(|failure| (&failure.message, &failure.trace));
        failures
    }

    /// What the test printed wherever it did not pass, apart from a text that only repeats a failure's trace.
    pub fn output(&self) -> Vec<(&Statement<'a>, Stream, &'a Text)> {
        let mut all = Vec::new();
        for (statement, case) in self.statements.iter().filter_map(|own| Some((own, own.case()?))) {
            let printed = case.clues.iter().flat_map(|clues| &clues.output);
            let is_new = |text: &Text| case.failures.iter().all(|failure| failure.trace != *text);
            let printed = printed.filter(|(_, text)| is_new(text));
            all.extend(printed.map(|(stream, text)| (statement, *stream, text)));
        }
        all
    }

    /// The command that runs only this test again. The command of the [`Self::deciding`] statement is preferred.
    pub fn command(&self) -> Option<&'a Text> {
        let mut statements = self.deciding().into_iter().chain(&self.statements);
        statements.find_map(|statement| statement.case()?.clues.as_ref()?.command.as_ref())
    }

    /// The test's file and line, and the statement that gives them. The [`Self::deciding`] statement is preferred.
    pub fn place(&self) -> Option<(&Statement<'a>, &'a Place)> {
        let mut statements = self.deciding().into_iter().chain(&self.statements);
        statements.find_map(|statement| Some((statement, statement.case()?.place.as_ref()?)))
    }

    /// The longest duration that any report gives for the test.
    pub fn duration_ms(&self) -> Option<u32> {
        self.cases().filter_map(|case| case.duration_ms).max()
    }

    pub fn has_twin(&self) -> bool {
        self.statements.iter().any(|statement| statement.has_twin)
    }

    pub fn is_flaky(&self) -> bool {
        self.cases().any(|case| case.flaky)
    }

    /// The names of the files that report the check, each once.
    pub fn files(&self) -> Vec<&'a str> {
        let stated = self.statements.iter().map(|statement| statement.file);
        let files = stated.chain(self.trials.iter().map(|trial| trial.file));
        let mut names: Vec<_> = files.map(|file| file.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Whether the check counts as evidence for or against the release. A skipped test and a passed smoke check do not.
    pub fn has_verdict(&self) -> bool {
        let claims_nothing = self.is_smoke && self.kind() == Some(OutcomeKind::Passed);
        self.has_outcome() && !claims_nothing || self.freshness().is_some()
    }

    pub fn has_outcome(&self) -> bool {
        !self.statements.iter().all(Statement::is_skipped)
    }

    /// Whether the check has an outcome besides a baseline from `proofbook prove`. Such a baseline says nothing of
    /// the subject's other tests, or of the code as it is today.
    pub fn is_reported(&self) -> bool {
        self.statements.iter().any(|statement| match statement.source {
            Source::Baseline(trial) if trial.stamp.is_some() => false,
            _ => !statement.is_skipped(),
        })
    }

    /// Whether the check is a plain passed or skipped test, which a page can show in one line.
    pub fn is_brief(&self) -> bool {
        let is_bare_test = self.trials.is_empty() && self.cases().count() == self.statements.len();
        is_bare_test
            && self.planned.is_none()
            && matches!(self.kind(), Some(OutcomeKind::Passed | OutcomeKind::Skipped))
            && !self.is_flaky()
            && self.quarantine.is_none()
            && !self.has_twin()
    }
}

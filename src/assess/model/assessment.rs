//! Everything that was concluded from one project.

use jiff::civil::Date;

use super::{Gate, ReleaseGoals, Trace, Verdicts};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::verdict::{Code, Freshness};

pub struct Assessment<'a> {
    pub project: &'a Project,
    /// In order of kind, then of name.
    pub subjects: Box<[Verdicts<'a>]>,
    pub trace: Trace<'a>,
    /// Oldest first.
    pub releases: Vec<ReleaseGoals<'a>>,
    pub gate: Gate<'a>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Assessment<'a> {
    /// The release whose goals are required.
    pub fn gated_release(&self) -> Option<&ReleaseGoals<'a>> {
        self.releases.iter().find(|it| self.project.config.policy.gates(&it.release.version))
    }

    /// The first release after the last whose file says that it is out.
    pub fn next_release(&self) -> Option<&ReleaseGoals<'a>> {
        let last_out = self.releases.iter().rposition(|it| it.release.is_out());
        self.releases.get(last_out.map_or(0, |at| at + 1))
    }

    /// Without any, the project is a plain documentation site.
    pub fn has_evidence(&self) -> bool {
        !self.subjects.is_empty()
            || self.gate.is_ready()
            || self
                .gate
                .findings()
                .iter()
                .any(|finding| finding.blocks() && finding.code != Code::NoEvidence)
    }

    /// The last day on which every current proof among `subjects` is still current.
    pub fn good_until<'s>(
        &self,
        subjects: impl IntoIterator<Item = &'s Verdicts<'s>>,
    ) -> Option<Date> {
        let policy = &self.project.config.policy;
        let last_days = subjects.into_iter().flat_map(|subject| {
            let trials =
                subject.checks.iter().flat_map(|check| &check.trials).filter(|trial| trial.decides);
            let trials = trials.filter_map(|trial| trial.trial.ran_at);
            let mutations = subject.mutations.iter().filter_map(|score| score.run.ran_at);
            let statements = subject.checks.iter().flat_map(|check| &check.statements);
            let outcomes = statements.filter_map(|statement| statement.ran_at);
            (trials
                .chain(mutations)
                .map(|at| Freshness::last_day(at.day, policy.red_proof_max_age_days)))
            .chain(outcomes.map(|at| Freshness::last_day(at.day, policy.outcome_max_age_days)))
        });
        last_days.filter(|day| *day >= policy.as_of).min()
    }
}

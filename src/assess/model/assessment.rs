//! Everything that was concluded from one project.

use foldhash::{HashMap, HashSet};

use super::{Gate, Goal, ReleaseGoals, Trace, Verdicts};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::spec::{Provision, RequirementId};
use crate::verdict::{Code, Label, Subject};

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
    pub fn verdicts_of(&self, subject: &Subject) -> Option<&Verdicts<'a>> {
        let at = self.subjects.binary_search_by_key(&subject, |verdicts| &verdicts.subject);
        self.subjects.get(at.ok()?)
    }

    /// The release that the gate was asked to check, whose goals must be met.
    pub fn gated_release(&self) -> Option<&ReleaseGoals<'a>> {
        self.releases.iter().find(|goals| self.project.config.policy.gates(&goals.release.version))
    }

    /// For each requirement or decision that is a goal, each release that has the goal. A successor counts as a goal
    /// wherever a goal that it replaced does.
    pub fn goals_by_provision(&self) -> HashMap<Provision, Vec<(&ReleaseGoals<'a>, &Goal)>> {
        let mut all = HashMap::<_, Vec<(&ReleaseGoals, _)>>::default();
        for release in &self.releases {
            // A requirement's own entry comes before the entries of the goals that it replaced.
            let own = release.goals.iter().filter_map(|goal| Some((goal.of?, goal)));
            let through = release
                .goals
                .iter()
                .flat_map(|goal| goal.through.iter().map(move |of| (*of, goal)));
            for (of, goal) in own.chain(through) {
                let known = all.entry(of).or_default();
                if known.last().is_none_or(|(last, _)| !std::ptr::eq(*last, release)) {
                    known.push((release, goal));
                }
            }
        }
        all
    }

    /// The release after the newest release whose file says that it has shipped.
    pub fn next_release(&self) -> Option<&ReleaseGoals<'a>> {
        let last_out = self.releases.iter().rposition(|goals| goals.release.is_out());
        self.releases.get(last_out.map_or(0, |at| at + 1))
    }

    /// The label with which every page shows a requirement's standing.
    pub fn label_of(&self, at: RequirementId) -> Label {
        self.project.spec.requirements[at].label(self.trace.standings[at.0])
    }

    /// Returns `of`, then every requirement on which their standings depend, directly or not, without repeats.
    pub fn grounds(&self, of: impl IntoIterator<Item = Provision>) -> Vec<Provision> {
        let mut seen = HashSet::default();
        let mut all: Vec<_> = of.into_iter().filter(|of| seen.insert(*of)).collect();
        let mut done = 0;
        while let Some(&of) = all.get(done) {
            let (spec, linked) = (&self.project.spec, self.trace.linked_of(of));
            let parts = match of {
                Provision::Requirement(_) => {
                    spec.with_successors(linked.map_or(&[], |linked| &linked.children))
                }
                Provision::Decision(at) => spec.under_decision(at),
            };
            let parts = parts.into_iter().map(Provision::Requirement);
            all.extend(parts.filter(|part| seen.insert(*part)));
            done += 1;
        }
        all
    }

    /// Whether the project has any evidence. Without evidence, the project is a plain documentation site.
    pub fn has_evidence(&self) -> bool {
        let mut blocking = self.gate.findings.iter().filter(|finding| finding.blocks());
        !self.subjects.is_empty()
            || self.gate.is_ready()
            || blocking.any(|finding| finding.code != Code::NoEvidence)
    }
}

//! Every verdict of one subject.

use std::ops::Index;

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Binding, CellId, Check, CheckId, Dossier, Finding, Graded, Library, RunVerdict, See,
    ShardFault, Statement, SubjectId,
};
use crate::evidence::DataFile;
use crate::evidence::facts::mutation::MutationRun;
use crate::redact::Text;
use crate::verdict::{Fault, Grade, RunState, Status, Subject};

pub struct Verdicts<'a> {
    pub subject: Subject,
    pub at: SubjectId,
    pub dossier: Dossier<'a>,
    /// The checks in the order in which pages list them, with failures first.
    pub checks: Vec<Check<'a>>,
    /// For each cause that several tests fail with, the positions of those tests in `checks`.
    pub causes: Vec<Vec<usize>>,
    pub library: Library<'a>,
    pub mutations: Vec<Score<'a>>,
    pub runs: Vec<RunVerdict<'a>>,
    pub shard_faults: Vec<ShardFault>,
    /// The environments of the subject's outcomes, in order. `None` stands for outcomes with no environment.
    pub envs: Vec<Option<Text>>,
    /// Why the gate ignores the subject, such as "It is retired." `None` for a gated subject, which can block.
    pub ungated: Option<String>,
    pub escalation: Option<Escalation>,
    /// What the gate says of the subject. This is `Blocked` until the gate has been decided.
    pub status: Status,
}

impl<'a> Verdicts<'a> {
    pub fn is_gated(&self) -> bool {
        self.ungated.is_none()
    }

    /// A finding about this subject, which points the reader to the subject's page.
    pub fn finding<'f>(&self, fault: Fault) -> Finding<'f> {
        Finding::new(fault, See::Subject(self.at)).about(Some(&self.subject))
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement<'a>> {
        self.checks.iter().flat_map(|check| &check.statements)
    }

    /// Each cell of a library's newest version, with its id.
    pub fn cells(&self) -> impl Iterator<Item = (CellId, &Graded<'a>)> {
        (0..).map(|at| CellId(self.at, at)).zip(self.library.cells())
    }

    pub fn run_of(&self, file: &DataFile) -> Option<&RunVerdict<'a>> {
        let is_file = |own: &&DataFile| std::ptr::eq(*own, file);
        self.runs.iter().find(|verdict| verdict.run.files.iter().any(is_file))
    }

    pub fn has_verdict(&self) -> bool {
        self.checks.iter().any(Check::has_verdict)
            || self.library.cells().iter().any(|cell| cell.grade != Grade::Unsupported)
            || !self.mutations.is_empty()
    }

    /// A sentence on why some of the subject's results may be missing, such as "suite/unit lacks a shard."
    pub fn gap(&self, names_one_check: bool) -> Option<String> {
        let is_incomplete = |verdict: &RunVerdict| verdict.state == RunState::Incomplete;
        let lacks = if self.dossier.has_unreadable() {
            "has evidence that cannot be read"
        } else if !self.shard_faults.is_empty() {
            "lacks a shard"
        } else if self.lacks_saved_run() {
            "has no run of its saved command"
        } else if !names_one_check && self.runs.iter().any(is_incomplete) {
            "has a run that is incomplete"
        } else {
            return None;
        };
        Some(format!("{} {lacks}.", self.subject))
    }

    /// Each check, by its id as the runner wrote it and by its id as it is published.
    pub fn checks_by_spelling(&self) -> foldhash::HashMap<&str, CheckId> {
        self.checks.iter().flat_map(|check| check.spellings().map(|id| (id, check.at))).collect()
    }

    /// Whether the subject is a saved suite whose command, as it is saved today, has never been run.
    pub fn lacks_saved_run(&self) -> bool {
        self.dossier.saved.is_some() && !self.dossier.runs.iter().any(|run| run.is_saved_command())
    }

    /// Whether the subject must be run before anything is known of its results on this code.
    pub fn lacks_run_of_this_code(&self) -> bool {
        let is_of_other_code = |run: &RunVerdict| matches!(run.binding, Binding::OtherCode(_));
        self.lacks_saved_run() || self.runs.iter().any(is_of_other_code)
    }

    /// Whether one of the subject's runs is incomplete, absent or of other code.
    pub fn has_unsound_run(&self) -> bool {
        !self.shard_faults.is_empty()
            || self.lacks_saved_run()
            || self.runs.iter().any(|verdict| verdict.state.is_unsound())
    }
}

impl<'a> Index<SubjectId> for [Verdicts<'a>] {
    type Output = Verdicts<'a>;

    fn index(&self, id: SubjectId) -> &Verdicts<'a> {
        &self[id.0]
    }
}

impl<'a> Index<CheckId> for [Verdicts<'a>] {
    type Output = Check<'a>;

    fn index(&self, CheckId(subject, at): CheckId) -> &Check<'a> {
        &self[subject].checks[at]
    }
}

impl<'a> Index<CellId> for [Verdicts<'a>] {
    type Output = Graded<'a>;

    fn index(&self, CellId(subject, at): CellId) -> &Graded<'a> {
        &self[subject].library.cells()[at]
    }
}

/// The result of one mutation run.
pub struct Score<'a> {
    pub file: &'a DataFile,
    pub run: &'a MutationRun,
    /// The share of mutants that were noticed, in per cent; or why there is none.
    pub percent: Result<f64, &'static str>,
    /// Whether the report is too old. A mutation report needs no date, and is never stale without a date.
    pub is_stale: bool,
}

/// How a service's findings should be filed in an issue tracker. proofbook does not file them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Escalation {
    /// As a defect on the service's epic, while the service is still being delivered.
    Snag,
    Incident,
}

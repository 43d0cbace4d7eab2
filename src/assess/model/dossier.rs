//! The facts about one subject.

use std::collections::{BTreeMap, BTreeSet};

use super::{Run, Tried};
use crate::config::Suite;
use crate::evidence::facts::{grading, mutation, plugin, policy, trials};
use crate::evidence::{DataFile, Fetched};
use crate::plan::Plan;
use crate::redact::Text;
use crate::runners::results::TestReport;
use crate::verdict::Subject;

/// Everything that the data says of one subject.
#[derive(Default)]
pub struct Dossier<'a> {
    pub reports: Vec<(&'a DataFile, &'a plugin::ProofReport)>,
    pub manifests: Vec<(&'a DataFile, &'a plugin::Manifest)>,
    pub target: Option<&'a plugin::Target>,
    pub trials: Vec<Tried<'a>>,
    /// The subject's plans that the configuration lists under `plans`.
    pub plans: Vec<(&'a DataFile, &'a Plan)>,
    pub lifecycle: Option<&'a trials::Lifecycle>,
    pub grades: Vec<(&'a DataFile, &'a grading::Results)>,
    pub tests: Vec<(&'a DataFile, &'a TestReport)>,
    pub mutations: Vec<(&'a DataFile, &'a mutation::MutationRun)>,
    pub declarations: Vec<(&'a DataFile, &'a policy::DeclarationEntry)>,
    pub runs: Vec<Run<'a>>,
    /// The environments in which `expect` requires the subject to report.
    pub expected_envs: Vec<&'a str>,
    /// The subject's table in the configuration, if the subject is a saved suite.
    pub saved: Option<&'a Suite>,
    /// The environment variable, if any, whose test filter made the saved command's newest run leave out tests.
    pub last_narrowed_by: Option<&'a str>,
    /// The other repository from which the subject's results come.
    pub repository: Option<&'a Fetched>,
    pub is_registered: bool,
    /// The manifest that the plugin registry names for the subject.
    pub named_manifest: Option<&'a Text>,
    pub is_expected: bool,
    pub has_folder: bool,
    /// The unreadable files that may have been the subject's evidence.
    pub unreadable: Vec<&'a DataFile>,
}

impl<'a> Dossier<'a> {
    pub fn has_unreadable(&self) -> bool {
        !self.unreadable.is_empty()
    }

    /// Whether the lifecycle file says that the service needs no red-proof.
    pub fn is_exempt(&self) -> bool {
        self.lifecycle.is_some_and(|lifecycle| lifecycle.exempt.is_some())
    }

    pub fn lists(&self, plan: &Plan) -> bool {
        self.plans.iter().any(|(_, listed)| std::ptr::eq(*listed, plan))
    }

    /// The checks and dependencies that the subject's lifecycle entry and plans list under `dropped`, each once.
    pub fn dropped(&self) -> BTreeSet<&'a Text> {
        let named = self.trials.iter().filter_map(|tried| tried.own_plan);
        let plans = self.plans.iter().map(|(_, plan)| *plan).chain(named);
        let of_lifecycle = self.lifecycle.into_iter().flat_map(|lifecycle| &lifecycle.dropped);
        plans.flat_map(|plan| &plan.dropped).chain(of_lifecycle).collect()
    }

    /// The files that give the subject verdicts or define its checks, in order of name.
    pub fn files(&self) -> Vec<&'a DataFile> {
        let mut files: Vec<_> = (self.reports.iter().map(|(file, _)| *file))
            .chain(self.manifests.iter().map(|(file, _)| *file))
            .chain(self.trials.iter().map(|tried| tried.file))
            .chain(self.plans.iter().map(|(file, _)| *file))
            .chain(self.grades.iter().map(|(file, _)| *file))
            .chain(self.tests.iter().map(|(file, _)| *file))
            .chain(self.mutations.iter().map(|(file, _)| *file))
            .collect();
        files.sort_by_key(|file| &file.name);
        files.dedup_by_key(|file| &file.name);
        files
    }
}

pub type Dossiers<'a> = BTreeMap<Subject, Dossier<'a>>;

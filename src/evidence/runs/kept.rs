//! One recorded run, and what has been worked out about it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::config::Layout;
use crate::evidence::facts::file_marks::Mark;
use crate::evidence::facts::run::{RunRecord, Tested};
use crate::evidence::{code::Checkout, file::DataFile};
use crate::route::url;
use crate::verdict::{Kind, Role, Subject};

/// How a run came to be here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    /// The run lies in the project's data.
    Local,
    /// The run is from the project's evidence branch.
    Pulled,
    /// The run belongs to another repository.
    Fetched,
}

/// A run that has a record, whether it counts or not.
pub struct KeptRun {
    /// From the project's root.
    pub folder: String,
    /// The file that holds the run's record.
    pub(super) path: PathBuf,
    pub arrival: Arrival,
    pub subject: Subject,
    pub record: Arc<RunRecord>,
    pub tested: Tested,
    /// Whether the run is of this code, except that some untracked code which the run had is gone.
    pub(super) has_lost_untracked: bool,
    /// Whether the run was made on the checked-out branch. Such a run is preferred for showing what has changed.
    pub is_on_this_branch: bool,
    pub role: Role,
    /// Whether the run used its suite's saved command, as `book.toml` has that command today.
    pub is_saved_command: bool,
    /// Whether the run is incomplete unless the other shards of its suite have reported too.
    pub needs_its_shards: bool,
    /// Whether this is the last run of a command that has not been run on this code, in a suite that is not saved.
    pub could_be_owed: bool,
    /// Whether a later run's pass is flaky because of a failure in this run.
    pub shows_a_flake: bool,
}

impl KeptRun {
    pub(super) fn of(file: &DataFile, layout: &Layout) -> Option<Self> {
        Some(Self {
            record: file.record()?.clone(),
            folder: file.folder().into(),
            path: file.path.clone(),
            arrival: if file.path.starts_with(&layout.pulled) {
                Arrival::Pulled
            } else {
                Arrival::Local
            },
            subject: file.home.subject(Kind::Suite),
            tested: Tested::Unstated,
            has_lost_untracked: false,
            is_on_this_branch: false,
            role: Role::OtherCode,
            is_saved_command: false,
            needs_its_shards: false,
            could_be_owed: false,
            shows_a_flake: false,
        })
    }

    /// Works out whether the run tested the code of `checkout`. `outputs` are the untracked files that runs wrote.
    pub(super) fn compare_with(&mut self, checkout: &Checkout, outputs: &HashSet<Mark>) {
        let is_same = checkout.has_code_of(&self.record, outputs);
        self.tested = if is_same { Tested::SameCode } else { Tested::OtherCode(Box::default()) };
        self.has_lost_untracked = is_same && checkout.has_lost_untracked(&self.record, outputs);
        self.is_on_this_branch =
            self.record.commit.as_ref().is_some_and(|commit| checkout.descends_from(commit));
    }

    pub fn has_this_code(&self) -> bool {
        matches!(self.tested, Tested::SameCode)
    }

    /// The name of the run's folder, which `proofbook clean --run` takes.
    pub fn id(&self) -> &str {
        url::split(&self.folder).1
    }

    /// The run's environment in lower case, for comparing.
    pub fn env(&self) -> Option<String> {
        self.record.env.as_deref().map(str::to_lowercase)
    }

    /// A key that is equal for runs of the same part of a suite: the same command, shard and environment.
    pub fn part(&self) -> impl Ord + use<> {
        let command = self.record.definition.clone().or_else(|| self.record.command_id.clone());
        // A record that names no command cannot be taken for a rerun of another.
        (self.env(), self.record.split(), command.unwrap_or_else(|| self.folder.clone()))
    }
}

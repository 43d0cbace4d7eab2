//! Which of the kept runs count. No run replaces another: each is given a [`Role`].
//!
//! `choose` does that from the records alone, so that the reports of other code are never opened.
//! `settle` then reads what the runs of this code mean for one another.

mod choose;
mod folder;
mod settle;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub use folder::{RunFolder, gather, listed_by};

use super::code::{self, Checkout, Checkouts};
use super::facts::Fact;
use super::facts::run::{RunRecord, Tested};
use super::file::{DataFile, Home, Ignored};
use super::found::Found;
use crate::config::{Config, RECORD, is_run_folder};
use crate::route::url;
use crate::source::{limits, text};
use crate::verdict::{Kind, Role, Subject};

/// A run that has a record, whether it counts or not.
pub struct KeptRun {
    /// From the project's root.
    pub folder: String,
    /// The file that holds its record.
    path: PathBuf,
    pub subject: Subject,
    pub record: Arc<RunRecord>,
    pub tested: Tested,
    /// Whether it was made on the branch that is checked out. Such a run is the better one to compare with.
    pub is_on_this_branch: bool,
    pub role: Role,
    /// Whether it ran a suite's saved command, as that is saved now.
    pub is_saved_command: bool,
    /// Whether the other shards of its split must have reported too.
    pub needs_its_shards: bool,
    /// Whether the suite is not saved, and this run is the last of a command that has not been run on this code.
    pub could_be_owed: bool,
}

/// The only runs that `proofbook run` needs to look at.
pub struct Focus<'f> {
    pub subject: &'f Subject,
    /// The folder of the run that it has just recorded.
    pub new: &'f Path,
    /// Whether that run is to be judged as if there were no other.
    pub alone: bool,
}

/// The runs whose records are among `files`, in order of folder, each with its role so far.
pub(super) fn choose(
    files: &[DataFile],
    config: &Config,
    checkouts: Option<&Checkouts>,
    focus: Option<&Focus>,
) -> Vec<KeptRun> {
    let mut runs: Vec<_> = files.iter().filter_map(KeptRun::of).collect();
    let outputs = code::outputs(runs.iter().map(|run| &*run.record));
    runs.retain(|run| focus.is_none_or(|focus| focus.takes(run)));
    let checkout_of =
        |run: &KeptRun| checkouts.map_or(Err(Tested::Unstated), |it| it.of(&run.record, &run.path));
    // Finding a checkout may read it, which is done once and not by each thread.
    let found: Vec<_> = runs.iter().map(checkout_of).collect();
    let compared = runs.par_iter_mut().zip(found).map(|(run, checkout)| {
        run.is_on_this_branch = checkout.as_ref().is_ok_and(|it| it.descends_from(&run.record));
        let compare = |it: Arc<Checkout>| match it.has_code_of(&run.record, &outputs) {
            true => (Tested::SameCode, it.has_lost_untracked(&run.record, &outputs)),
            false => (Tested::OtherCode(Box::default()), false),
        };
        let (tested, has_lost_untracked) = checkout.map_or_else(|why| (why, false), compare);
        run.tested = tested;
        has_lost_untracked
    });
    let has_lost_untracked: Vec<_> = compared.collect();
    prefer_exact_runs(&mut runs, &has_lost_untracked);

    let mut by_subject = BTreeMap::<_, Vec<_>>::new();
    runs.iter_mut().for_each(|run| by_subject.entry(run.subject.clone()).or_default().push(run));
    let is_the_projects = |run: &KeptRun| {
        let is_known =
            || checkout_of(run).map_or(run.record.code.is_none(), |it| it.knows(&run.record));
        run.path.starts_with(&config.layout.runs) && is_known()
    };
    for (subject, mut runs) in by_subject {
        match focus.is_some_and(|focus| focus.alone) {
            true => runs.iter_mut().for_each(|run| run.role = Role::Counts),
            false => choose::roles(&subject, &mut runs, config, is_the_projects),
        }
    }

    let owed = runs.iter_mut().filter(|run| run.role.is_shown());
    for run in owed.filter(|run| matches!(run.tested, Tested::OtherCode(_))) {
        let difference = checkout_of(run).map(|it| it.difference(&run.record, &outputs));
        run.tested = Tested::OtherCode(Box::new(difference.unwrap_or_default()));
    }
    runs.sort_by(|a, b| a.folder.cmp(&b.folder));
    runs
}

/// A test job has tools of its own, so a run can still count when one of its untracked files is gone.
/// But if the same checkout also ran the suite without the file, the two runs are of different code.
fn prefer_exact_runs(runs: &mut [KeptRun], has_lost_untracked: &[bool]) {
    let is_exact =
        |at: &usize| matches!(runs[*at].tested, Tested::SameCode) && !has_lost_untracked[*at];
    let exact: Vec<_> = (0..runs.len()).filter(is_exact).collect();
    for at in (0..runs.len()).filter(|at| has_lost_untracked[*at]) {
        let run = &runs[at];
        let outranks = |other: &KeptRun| {
            (&other.subject, other.env(), &other.record.checkout)
                == (&run.subject, run.env(), &run.record.checkout)
                && (other.record.definition.is_some() && other.record.narrowed_by.is_none()
                    || other.part() == run.part())
        };
        if exact.iter().any(|other| outranks(&runs[*other])) {
            runs[at].tested = Tested::OtherCode(Box::default());
        }
    }
}

/// Settles the roles, and takes out of the evidence each run and each file that then counts for nothing.
pub(super) fn keep_what_counts(
    kept: &mut [KeptRun],
    folders: &mut Vec<RunFolder>,
    files: &mut Vec<DataFile>,
    ignored: &mut Vec<Ignored>,
) {
    let mut spent = settle::settle(kept, folders, files);
    let shown: HashSet<_> =
        kept.iter().filter(|it| it.role.is_shown()).map(|it| &*it.folder).collect();
    let idle: Vec<_> =
        folders.extract_if(.., |it| it.record.is_some() && !shown.contains(&*it.name)).collect();
    spent.extend(idle.iter().filter_map(|folder| folder.record));

    spent.extend(originals(files, folders, &idle));

    let idle: HashSet<_> = idle.iter().map(|folder| &*folder.name).collect();
    ignored.retain(|it| !idle.contains(url::split(&it.name).0));
    let staying: Vec<_> = (0..files.len()).filter(|at| !spent.contains(at)).collect();
    let new_place = |at: &usize| staying.binary_search(at).ok();
    for folder in folders {
        folder.record = folder.record.as_ref().and_then(new_place);
        folder.files = folder.files.iter().filter_map(new_place).collect();
    }
    let mut places = 0..;
    files.retain(|_| places.next().is_some_and(|at| !spent.contains(&at)));
}

/// A command may write its report into the data, where `run` leaves the original beside its own copy.
/// Gives the place of each such original.
fn originals(files: &[DataFile], shown: &[RunFolder], idle: &[RunFolder]) -> Vec<usize> {
    let mut copied = BTreeMap::<_, Vec<_>>::new();
    for record in shown.iter().chain(idle).filter_map(|folder| Some(&files[folder.record?])) {
        listed_by(record)
            .for_each(|(_, hash)| copied.entry(hash).or_default().push(record.home.owner()));
    }
    let recorded: HashSet<_> = shown.iter().chain(idle).flat_map(|folder| &folder.files).collect();
    let is_original = |at: &usize| {
        let (file, owners) = (&files[*at], copied.get(&*files[*at].sha256_of_lines));
        // The same bytes in another subject's own folder are that subject's report.
        let is_copied = owners
            .is_some_and(|all| file.home.owner().is_none() || all.contains(&file.home.owner()));
        file.is_report() && !recorded.contains(at) && is_copied
    };
    (0..files.len()).filter(is_original).collect()
}

impl KeptRun {
    fn of(file: &DataFile) -> Option<Self> {
        let Some(Fact::Run(record)) = file.fact() else { return None };
        Some(Self {
            folder: file.folder().into(),
            path: file.path.clone(),
            subject: file.home.subject(Kind::Suite),
            record: record.clone(),
            tested: Tested::Unstated,
            is_on_this_branch: false,
            role: Role::OtherCode,
            is_saved_command: false,
            needs_its_shards: false,
            could_be_owed: false,
        })
    }

    /// The name of its folder, by which `proofbook clean --run` knows it.
    pub fn id(&self) -> &str {
        url::split(&self.folder).1
    }

    /// Its environment, in one spelling.
    pub fn env(&self) -> Option<String> {
        self.record.env.as_deref().map(str::to_lowercase)
    }

    /// Runs with the same value ran the same part of their suite.
    pub fn part(&self) -> impl Ord + use<> {
        let command = self.record.definition.clone().or_else(|| self.record.command_id.clone());
        // A record that names no command cannot be taken for a rerun of another.
        (self.env(), self.record.split(), command.unwrap_or_else(|| self.folder.clone()))
    }
}

impl Focus<'_> {
    /// The registry may rename a plugin's folder, and never a suite's.
    pub(super) fn may_be_in(&self, home: &Home) -> bool {
        self.subject.kind() != Kind::Suite || home.subject(Kind::Suite) == *self.subject
    }

    /// Of another subject's runs, only a record that lists untracked outputs is worth parsing.
    pub(super) fn needs(&self, file: &Found) -> bool {
        let lists_outputs = |record: Vec<u8>| memchr::memmem::find(&record, b"written").is_some();
        self.may_be_in(&file.home)
            || !is_run_folder(url::split(&file.name).0)
            || file.file_name() == RECORD
                && text::read_bytes(&file.path, limits::EVIDENCE_BYTES).is_ok_and(lists_outputs)
    }

    fn takes(&self, run: &KeptRun) -> bool {
        run.path.starts_with(self.new) || !self.alone && run.subject == *self.subject
    }
}

//! Which of the recorded runs count. No run replaces another: each is given a [`Role`].
//!
//! `choose` gives the roles from the records alone, so that the reports of other code are never opened. `settle` then
//! compares the reports of the runs that tested this code.

mod choose;
mod folder;
mod kept;
mod settle;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

pub use folder::{RunFolder, gather};
pub use kept::{Arrival, KeptRun};

use super::code::{Checkout, Checkouts};
use super::facts::run::Tested;
use super::file::{DataFile, Ignored};
use super::found::Found;
use super::home::Home;
use crate::config::{Config, RECORD, is_run_folder};
use crate::route::url;
use crate::source::{limits, text};
use crate::verdict::{Kind, Role, Subject};

/// The only runs that `proofbook run` needs to look at.
pub struct Focus<'f> {
    pub subject: &'f Subject,
    /// The folder of the run that has just been recorded.
    pub new: &'f Path,
    /// Whether the new run is to be judged as if there were no other.
    pub alone: bool,
}

/// The runs whose records are among `files`, sorted by folder, each with a role that `settle` may still change.
pub(super) fn choose(
    files: &[DataFile],
    config: &Config,
    checkouts: Option<&Checkouts>,
    focus: Option<&Focus>,
) -> Vec<KeptRun> {
    let mut runs: Vec<_> =
        files.iter().filter_map(|file| KeptRun::of(file, &config.layout)).collect();
    // These are the untracked files that runs have written, each as its run left it.
    let outputs = runs.iter().flat_map(|run| run.record.written.iter()).collect();
    runs.retain(|run| focus.is_none_or(|focus| focus.takes(run)));
    let checkout_of = |run: &KeptRun| checkouts.ok_or(Tested::Unstated)?.of(&run.record, &run.path);
    // Finding a checkout may read it from git, so that is done here once, and not by each thread below.
    let found: Vec<_> = runs.iter().map(checkout_of).collect();
    runs.par_iter_mut().zip(found).for_each(|(run, checkout)| match checkout {
        Ok(checkout) => run.compare_with(&checkout, &outputs),
        Err(why) => run.tested = why,
    });
    prefer_exact_runs(&mut runs);

    let is_the_projects = |run: &KeptRun| {
        let knows = |checkout: Arc<Checkout>| checkout.knows(&run.record);
        run.arrival == Arrival::Pulled
            || run.path.starts_with(&config.layout.runs)
                && checkout_of(run).map_or(run.record.code.is_none(), knows)
    };
    if focus.is_some_and(|focus| focus.alone) {
        runs.iter_mut().for_each(|run| run.role = Role::Counts);
    } else {
        choose::roles(&mut runs, config, is_the_projects);
    }

    let owed = runs.iter_mut().filter(|run| run.role.is_shown());
    for run in owed.filter(|run| matches!(run.tested, Tested::OtherCode(_))) {
        let difference = checkout_of(run).map(|here| here.difference(&run.record, &outputs));
        run.tested = Tested::OtherCode(Box::new(difference.unwrap_or_default()));
    }
    runs.sort_by(|a, b| a.folder.cmp(&b.folder));
    runs
}

/// A CI test job has untracked tools that the gate's job lacks, so a run can count when an untracked file is gone. But
/// if the same checkout also ran the suite without that file, the run with the file is marked as of other code.
fn prefer_exact_runs(runs: &mut [KeptRun]) {
    let is_exact = |run: &&KeptRun| run.has_this_code() && !run.has_lost_untracked;
    for at in 0..runs.len() {
        let run = &runs[at];
        let outranks = |other: &KeptRun| {
            (&other.subject, other.env(), &other.record.checkout)
                == (&run.subject, run.env(), &run.record.checkout)
                && (other.record.definition.is_some() && other.record.narrowed_by.is_none()
                    || other.part() == run.part())
        };
        if run.has_lost_untracked && runs.iter().filter(is_exact).any(outranks) {
            runs[at].tested = Tested::OtherCode(Box::default());
        }
    }
}

/// Gives each run its final role, and removes from the evidence the runs and files that no longer count.
pub(super) fn keep_what_counts(
    kept: &mut [KeptRun],
    folders: &mut Vec<RunFolder>,
    files: &mut Vec<DataFile>,
    ignored: &mut Vec<Ignored>,
) {
    let mut spent = HashSet::<usize>::from_iter(settle::settle(kept, folders, files));
    let shown = kept.iter().filter(|run| run.role.is_shown());
    let shown: HashSet<_> = shown.map(|run| &run.folder).collect();
    spent.extend(originals(files, folders));
    let mut hidden = HashSet::new();
    for folder in folders.extract_if(.., |run| run.record.is_some() && !shown.contains(&run.name)) {
        spent.extend(folder.record);
        hidden.insert(folder.name);
    }
    ignored.retain(|file| !hidden.contains(url::split(&file.name).0));
    let staying: Vec<_> = (0..files.len()).filter(|at| !spent.contains(at)).collect();
    folders.iter_mut().for_each(|folder| folder.renumber(|at| staying.binary_search(&at).ok()));
    let mut places = 0..;
    files.retain(|_| places.next().is_some_and(|at| !spent.contains(&at)));
}

/// If a command writes its report into a data folder, `proofbook run` copies it and leaves the original there too.
/// Gives the index in `files` of each such original, so that the report is not counted twice.
fn originals(files: &[DataFile], folders: &[RunFolder]) -> Vec<usize> {
    let mut copied = BTreeMap::<_, Vec<_>>::new();
    for record in folders.iter().filter_map(|folder| Some(&files[folder.record?])) {
        for (_, hash) in record.listed_reports() {
            copied.entry(hash).or_default().push(record.home.owner());
        }
    }
    let recorded: HashSet<_> = folders.iter().flat_map(|folder| &folder.files).collect();
    let is_original = |at: &usize| {
        let (file, owner) = (&files[*at], files[*at].home.owner());
        let owners = copied.get(&*file.sha256_of_lines);
        // The same bytes in another subject's own folder are that subject's report.
        let is_copied = owners.is_some_and(|owners| owner.is_none() || owners.contains(&owner));
        file.is_report() && !recorded.contains(at) && is_copied
    };
    (0..files.len()).filter(is_original).collect()
}

impl Focus<'_> {
    /// Whether `home` may hold runs of the subject. For a plugin any folder
    /// may, as the registry can give it another id.
    pub(super) fn may_be_in(&self, home: &Home) -> bool {
        self.subject.kind() != Kind::Suite || home.subject(Kind::Suite) == *self.subject
    }

    /// Whether `file` must be read. From another subject's runs, only a record that lists written files is needed.
    pub(super) fn needs(&self, file: &Found) -> bool {
        let lists_outputs = |record: Vec<u8>| memchr::memmem::find(&record, b"written").is_some();
        self.may_be_in(&file.home)
            || !is_run_folder(file.folder())
            || file.file_name() == RECORD
                && text::read_bytes(&file.path, limits::EVIDENCE_BYTES).is_ok_and(lists_outputs)
    }

    fn takes(&self, run: &KeptRun) -> bool {
        run.path.starts_with(self.new) || !self.alone && run.subject == *self.subject
    }
}

//! A temporary checkout of a revision, and what the checkout borrows from the user's own.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::config::{Config, Layout, SWEEPS, is_run_folder};
use crate::diagnostic::{Fallible, Problem};
use crate::evidence::code::{Checkout, Checkouts};
use crate::evidence::{Arrival, KeptRun};
use crate::project::Project;
use crate::publish::cannot_write;
use crate::source::date::Moment;
use crate::source::git::{Revision, Tree};
use crate::source::walk;
use crate::spec::summary;

/// The exit status of a process that Ctrl-C stopped.
const INTERRUPTED: i32 = 130;
/// Removing a folder mostly waits for the disk, so more threads than processors help.
const REMOVING_THREADS: usize = 8;

/// A temporary folder that is also removed if the user presses Ctrl-C.
pub fn scratch() -> Fallible<TempDir> {
    let folder = tempfile::Builder::new().prefix("proofbook-diff-").tempdir();
    let folder = folder.map_err(|error| cannot_write(&std::env::temp_dir(), &error))?;
    let path = folder.path().to_owned();
    // Without the handler, an interrupt only leaves a temporary folder behind.
    drop(ctrlc::set_handler(move || {
        // git may still be writing files, so one attempt may not remove them all.
        let _ = (0..20).find(|_| fs::remove_dir_all(&path).is_ok());
        std::process::exit(INTERRUPTED);
    }));
    Ok(folder)
}

pub struct Copy {
    /// The revision's name, as the user gave it.
    pub name: String,
    pub revision: Revision,
    pub top: PathBuf,
    pub committed_on: Option<Date>,
}

impl Copy {
    /// Checks out a revision of the repository at `original`, in a folder of the same name inside `scratch`.
    pub fn new(name: &str, revision: Revision, original: &Path, scratch: &Path) -> Fallible<Self> {
        let top = walk::resolve(scratch).join(original.file_name().unwrap_or("top".as_ref()));
        revision.check_out(original, &top).map_err(|why| {
            let commit = &revision.commit;
            let hint = format!(
                "If this is a partial clone, `git diff --stat {commit}` fetches the files."
            );
            Problem::new(format!("`{name}` cannot be read: {why}"), hint).error("bad-revision", "")
        })?;
        let committed_on = revision.committed_at(original).map(|at| Moment::from(at).day);
        Ok(Self { name: name.into(), revision, top, committed_on })
    }

    /// Removes the copy. Whatever is left goes with the temporary folder.
    pub fn remove(&self) {
        let threads = ThreadPoolBuilder::new().num_threads(REMOVING_THREADS).build();
        threads.into_iter().for_each(|threads| threads.install(|| remove_in_parallel(&self.top)));
    }

    /// The place in the copy of a path in the user's checkout. `None` if the path is outside the repository.
    pub fn place_of(&self, path: &Path, here: &Layout) -> Option<PathBuf> {
        let place = self.top.join(path.strip_prefix(&here.repository).ok()?);
        // The revision may have a link that leads out of the copy.
        Some(walk::resolve(&place)).filter(|place| place.starts_with(&self.top))
    }

    pub fn has(&self, path: &Path, here: &Layout) -> bool {
        self.place_of(path, here).is_some_and(|place| place.exists())
    }

    /// The configuration file of a project that has since been moved: the one file of that name which only the revision has.
    pub fn moved_config(&self, here: &Layout) -> Option<PathBuf> {
        let tree = Tree::at(&self.top, &self.revision.commit)?;
        let is_gone = |path: &Path| {
            path.file_name() == here.config_file.file_name() && !here.repository.join(path).exists()
        };
        let gone: Vec<_> = tree.paths().filter(|path| is_gone(Path::new(&**path))).collect();
        let [only] = &gone[..] else { return None };
        Some(self.top.join(&**only))
    }

    /// Copies in the generated pages that the specification reads. git ignores them, so no revision has them, and a
    /// revision would otherwise be blocked for lacking them.
    pub fn borrow_generated_pages(&self, here: &Project) -> Fallible<()> {
        let layout = &here.config.layout;
        let summary = layout.src.join(summary::FILE);
        let pages = here.spec.pages.iter().flat_map(|page| page.files().map(PathBuf::from));
        let ignored =
            pages.chain([summary]).filter(|path| layout.ignores.has(path) && path.is_file());
        for from in ignored {
            let Some(to) = self.place_of(&from, layout).filter(|to| !to.exists()) else { continue };
            let folder = to.parent().map_or(Ok(()), fs::create_dir_all);
            folder
                .and_then(|()| fs::copy(&from, &to))
                .map_err(|error| cannot_write(&to, &error))?;
        }
        Ok(())
    }

    /// Copies in the stored runs that tested the revision's code, and returns them. `then` is the revision's configuration.
    pub fn borrow_runs<'p>(&self, here: &'p Project, then: &Config) -> Fallible<Vec<&'p KeptRun>> {
        let runs = self.runs_of_this_code(here, then).unwrap_or_default();
        runs.iter().try_for_each(|run| self.borrow_run(run, &here.config.layout, &then.layout))?;
        Ok(runs)
    }

    /// A run may also have had untracked code, which is often a scratch file, and sometimes the very change that is under
    /// review. Such a run is used only if its suite has no better run, nothing failed in the run, and nobody has committed the
    /// untracked code since.
    fn runs_of_this_code<'p>(&self, here: &'p Project, then: &Config) -> Option<Vec<&'p KeptRun>> {
        let all = &here.evidence.kept_runs;
        let recorded: Vec<_> = all
            .iter()
            .filter(|run| is_run_folder(&run.folder) && run.arrival != Arrival::Fetched)
            .collect();
        recorded.first()?;
        let outputs: HashSet<_> = all.iter().flat_map(|run| run.record.written.iter()).collect();
        let code = Checkout::new(Tree::at(&self.top, &self.revision.commit)?, then);
        let same = recorded.into_iter().filter(|run| code.has_code_of(&run.record, &outputs));
        let (mut others, mut runs): (Vec<_>, Vec<_>) =
            same.partition(|run| code.has_lost_untracked(&run.record, &outputs));
        others.retain(|other| {
            !runs.iter().any(|run| (&run.subject, run.part()) == (&other.subject, other.part()))
        });
        if !others.is_empty() {
            let now = Checkouts::new(&here.config).at(&here.config.layout.repository).ok()?;
            let is_harmless = |KeptRun { record, .. }: &KeptRun| {
                let is_committed_since = |mark| now.tracks(mark) && !code.tracks(mark);
                [record.exit, record.control.exit].contains(&Some(0))
                    && !record.untracked.iter().any(is_committed_since)
            };
            // If one such run of a suite cannot be used, a pass beside it would hide a failure.
            let doubted: Vec<_> =
                others.iter().filter(|run| !is_harmless(run)).map(|run| &run.subject).collect();
            runs.extend(others.iter().filter(|run| !doubted.contains(&&run.subject)));
        }
        Some(runs)
    }

    /// Copies a run's folder into the revision's data, unless the revision has the run already.
    fn borrow_run(&self, run: &KeptRun, here: &Layout, then: &Layout) -> Fallible<()> {
        let from = walk::resolve(&here.root.join(&run.folder));
        let names = [run.subject.kind().plural(), run.subject.name(), run.id()];
        let to = walk::resolve(&then.runs.join(PathBuf::from_iter(names)));
        // A run in an archive has no folder to copy.
        if self.has(&from, here) || to.exists() || !to.starts_with(&self.top) || !from.is_dir() {
            return Ok(());
        }
        copy_folder(&from, &to)
    }

    /// Copies in the pulled sweeps, from which the revision takes the trials of its own history.
    pub fn borrow_sweeps(&self, here: &Layout, then: &Layout) -> Fallible<()> {
        let (from, to) = (here.pulled.join(SWEEPS), walk::resolve(&then.pulled.join(SWEEPS)));
        if from.is_dir() && to.starts_with(&self.top) { copy_folder(&from, &to) } else { Ok(()) }
    }
}

fn copy_folder(from: &Path, to: &Path) -> Fallible<()> {
    let copy = |entry: walkdir::Result<walkdir::DirEntry>| -> io::Result<()> {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).unwrap_or(Path::new("")));
        match entry.file_type() {
            kind if kind.is_dir() => fs::create_dir_all(target),
            kind if kind.is_file() => fs::copy(entry.path(), target).map(drop),
            _ => Ok(()),
        }
    };
    WalkDir::new(from).into_iter().try_for_each(copy).map_err(|error| cannot_write(to, &error))
}

/// Follows no link. Files of one folder are removed in turn, because the system locks the folder for each.
fn remove_in_parallel(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let (folders, files): (Vec<_>, Vec<_>) =
        entries.partition(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    folders.par_iter().for_each(|entry| remove_in_parallel(&entry.path()));
    files.iter().for_each(|entry| drop(fs::remove_file(entry.path())));
    drop(fs::remove_dir(folder));
}

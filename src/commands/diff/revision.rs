//! Judges the project at a git revision.
//!
//! The revision is judged in a temporary checkout, as a fresh clone of it would be, together with the stored runs that
//! tested its code. Other results that git does not track may be of any code, so their subjects are not compared.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::assess::snapshot::snapshot;
use crate::assess::{Assessment, Verdicts, assess};
use crate::commands::shared::never_freed;
use crate::config::{Config, Layout, Need, Options, is_run_folder};
use crate::diagnostic::{Diagnostic, Fallible, Problem};
use crate::evidence::code::Checkout;
use crate::evidence::facts::Fact;
use crate::evidence::facts::snapshot::{Commit, Origin, Snapshot};
use crate::evidence::{DataFile, KeptRun, each_fact};
use crate::project::Project;
use crate::publish::cannot_write;
use crate::source::date::Moment;
use crate::source::git::{Revision, Tree};
use crate::source::walk;
use crate::verdict::{Role, Subject};

/// The exit status of a process that Ctrl-C stopped.
const INTERRUPTED: i32 = 130;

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

/// A temporary checkout of one revision.
pub struct Copy {
    /// The revision's name, as the user gave it.
    name: String,
    revision: Revision,
    top: PathBuf,
    committed_on: Option<Date>,
}

impl Copy {
    /// Checks out a revision of the repository at `original`, in a folder of the same name inside `scratch`.
    pub fn new(name: &str, revision: Revision, original: &Path, scratch: &Path) -> Fallible<Self> {
        let top = walk::resolve(scratch).join(original.file_name().unwrap_or("top".as_ref()));
        revision.check_out(original, &top).map_err(|why| {
            let hint = format!(
                "If this is a partial clone, `git diff --stat {}` fetches the files.",
                revision.commit
            );
            Problem::new(format!("`{name}` cannot be read: {why}"), hint).error("bad-revision", "")
        })?;
        let committed_on = revision.committed_at(original).map(|at| Moment::from(at).day);
        Ok(Self { name: name.into(), revision, top, committed_on })
    }

    /// `here` is the assessment of the working tree, which holds the stored runs.
    pub fn judge(self, here: &Assessment, options: &Options) -> Fallible<Snapshot> {
        let judged = self.project(here.project, options).and_then(|project| {
            let Some(project) = project.map(never_freed) else {
                let (label, decisions) = (self.name.clone(), Some(Vec::new()));
                return Ok(Snapshot {
                    origin: Origin::NoProject,
                    label,
                    decisions,
                    ..Snapshot::default()
                });
            };
            let loose = self.with_loose_results(here);
            let judge = || {
                let then = never_freed(assess(project)?);
                let unknown = unknown(here, then, loose);
                Ok(Snapshot { origin: Origin::Revision, unknown, ..snapshot(then, &self.name) })
            };
            // Judging reads no file, so the copy is removed meanwhile. Whatever is left goes with the temporary folder.
            rayon::join(judge, || fs::remove_dir_all(&self.top)).0
        });
        let commit = Some(Commit { id: self.revision.commit.clone(), has_changes: false });
        let in_revision = |error: Diagnostic| Diagnostic {
            file: format!("{}:{}", self.name, error.file),
            ..error
        };
        Ok(Snapshot { commit, ..judged.map_err(in_revision)? })
    }

    /// The place in the copy of a path in the user's checkout. `None` if the path is outside the repository.
    fn place_of(&self, path: &Path, layout: &Layout) -> Option<PathBuf> {
        let place = self.top.join(path.strip_prefix(&layout.repository).ok()?);
        // The revision may have a link that leads out of the copy.
        Some(walk::resolve(&place)).filter(|place| place.starts_with(&self.top))
    }

    /// `None` if the revision lacks the project's folder or its configuration file.
    fn project(&self, here: &Project, given: &Options) -> Fallible<Option<Project>> {
        let layout = &here.config.layout;
        let Some(root) = self.place_of(&layout.root, layout).filter(|root| root.is_dir()) else {
            return Ok(None);
        };
        // A configuration file that git does not keep is the same for every revision.
        let own = &layout.config_file;
        let is_kept = own.starts_with(&layout.repository) && !layout.ignores.has(own);
        let file = if is_kept { self.place_of(own, layout) } else { Some(own.clone()) };
        let file = file.filter(|file| file.exists());
        if file.is_none() && here.config.file.is_some() {
            return Ok(None);
        }
        let config = file.filter(|_| given.config.is_some() || !is_kept);
        let options = Options { root, config, as_of: given.as_of, ..Options::default() };
        let mut config = Config::load(&options)?;
        let runs = self.runs_of_this_code(here, &config);
        if !runs.is_empty() {
            runs.iter().try_for_each(|run| self.bring(run, layout, &config.layout))?;
            // `data` may have a glob that matches the new folders.
            config = Config::load(&options)?;
        }
        // The revision is judged as it was. Otherwise every old revision would be blocked by stale evidence.
        let days = runs.iter().filter_map(|run| Some(run.record.began()?.day));
        let last_day = days.chain(self.committed_on).max();
        if let Some(day) = last_day.filter(|_| given.as_of.is_none() && !config.policy.pinned) {
            config.policy.as_of = day.min(config.policy.today);
        }
        let mut project = Project::load(config)?;
        if let Some(wanted) = &given.release {
            // A revision may be older than the release's version file, and then has no goals to meet.
            project.config.policy.release = Some(wanted.clone());
            let mut releases = each_fact!(project.evidence, Fact::Release);
            let is_known = releases.any(|(_, known)| project.config.policy.gates(&known.version));
            project.config.policy.release.take_if(|_| !is_known);
        }
        Ok(Some(project))
    }

    /// The stored runs that tested exactly the revision's code. A run that also had untracked code is left out, because
    /// that code may be the very change that is under review.
    fn runs_of_this_code<'p>(&self, here: &'p Project, config: &Config) -> Vec<&'p KeptRun> {
        let all = &here.evidence.kept_runs;
        let mut runs: Vec<_> = all.iter().filter(|run| is_run_folder(&run.folder)).collect();
        if runs.is_empty() {
            return runs;
        }
        let outputs: HashSet<_> = all.iter().flat_map(|run| run.record.written.iter()).collect();
        let code = Tree::at(&self.top, &self.revision.commit)
            .map(|tree| Checkout::new(tree, config).exact());
        runs.retain(|run| {
            code.as_ref().is_some_and(|code| code.has_code_of(&run.record, &outputs))
        });
        runs
    }

    /// Copies a run's folder into the revision's data, unless the revision has the run already.
    fn bring(&self, run: &KeptRun, here: &Layout, then: &Layout) -> Fallible<()> {
        let from = walk::resolve(&here.root.join(&run.folder));
        let subject = [run.subject.kind().plural(), run.subject.name(), run.id()];
        let to =
            walk::resolve(&subject.iter().fold(then.runs.clone(), |path, name| path.join(name)));
        let is_committed = self.place_of(&from, here).is_some_and(|place| place.exists());
        // A run in an archive has no folder to copy.
        if is_committed || to.exists() || !to.starts_with(&self.top) || !from.is_dir() {
            return Ok(());
        }
        let copy = |entry: walkdir::Result<walkdir::DirEntry>| -> io::Result<()> {
            let entry = entry?;
            let target = to.join(entry.path().strip_prefix(&from).unwrap_or(Path::new("")));
            match entry.file_type() {
                kind if kind.is_dir() => fs::create_dir_all(target),
                kind if kind.is_file() => fs::copy(entry.path(), target).map(drop),
                _ => Ok(()),
            }
        };
        WalkDir::new(&from)
            .into_iter()
            .try_for_each(copy)
            .map_err(|error| cannot_write(&to, &error))
    }

    /// The subjects that have results in a file which belongs neither to a recorded run nor to any commit. A new file
    /// that git would add does not count: it is a part of the change.
    fn with_loose_results<'a>(&self, here: &'a Assessment) -> BTreeSet<&'a Subject> {
        let layout = &here.project.config.layout;
        let is_loose = |file: &&DataFile| {
            let mut given = layout.data.iter().filter(|root| root.need == Need::Argument);
            let is_apart = !file.path.starts_with(&layout.repository)
                || given.any(|root| file.path.starts_with(&root.path))
                || layout.ignores.has(&file.path);
            is_apart
                && !is_run_folder(file.folder())
                && !self.place_of(&file.path, layout).is_some_and(|place| place.exists())
        };
        let has_loose = |verdicts: &&Verdicts| verdicts.dossier.files().iter().any(is_loose);
        here.subjects.iter().filter(has_loose).map(|verdicts| &verdicts.subject).collect()
    }
}

/// The subjects whose results at the revision are not at hand: those in `loose`, and those that lack a run of its code.
fn unknown<'a>(
    here: &'a Assessment,
    then: &'a Assessment,
    loose: BTreeSet<&'a Subject>,
) -> Vec<String> {
    let (Project { config, evidence, .. }, mut all) = (here.project, loose);
    let not_run = then.subjects.iter().filter(|verdicts| verdicts.lacks_run_of_this_code());
    all.extend(not_run.map(|verdicts| &verdicts.subject));
    // Nothing says whether the revision had a suite that is not saved. A suite that only the working tree saves is new.
    let has_run = |subject| then.verdicts_of(subject).is_some_and(|known| !known.runs.is_empty());
    let recorded = evidence.kept_runs.iter().filter(|run| run.role != Role::Retired);
    let recorded = recorded.map(|run| &run.subject);
    all.extend(
        recorded.filter(|subject| config.policy.suite(subject).is_none() && !has_run(subject)),
    );
    all.into_iter().map(ToString::to_string).collect()
}

//! Judges the project at a git revision.
//!
//! The revision is judged in a temporary checkout, as a fresh clone of it would be, together with the stored runs that
//! tested its code. Other results that git does not track may be of any code, so their subjects are not compared.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::copy::Copy;
use crate::assess::snapshot::snapshot;
use crate::assess::{Assessment, Verdicts, assess};
use crate::commands::shared::never_freed;
use crate::config::{Config, Need, Options, is_run_folder};
use crate::diagnostic::{Diagnostic, Fallible};
use crate::evidence::facts::Fact;
use crate::evidence::facts::snapshot::{Commit, Origin, Snapshot};
use crate::evidence::{Arrival, DataFile, each_fact};
use crate::project::Project;
use crate::verdict::{Role, Subject};

/// The day as of which a revision is judged, unless the user names a day.
#[derive(Clone, Copy, PartialEq)]
pub enum AsOf {
    /// The day of the revision's commit or last run. The old side tells how things stood, so its evidence does not age.
    ItsOwnDay,
    /// The new side tells whether to ship, so its evidence ages as in the gate.
    Today,
}

/// Judges the revision, and removes its copy. `here` is the assessment of the working tree, which holds the stored runs.
pub fn judge(copy: Copy, here: &Assessment, options: &Options, as_of: AsOf) -> Fallible<Snapshot> {
    let judged = load(&copy, here.project, options, as_of).and_then(|project| {
        let Some(project) = project.map(never_freed) else {
            let (label, decisions) = (copy.name.clone(), Some(Vec::new()));
            return Ok(Snapshot {
                origin: Origin::NoProject,
                label,
                decisions,
                ..Snapshot::default()
            });
        };
        let loose = with_loose_results(&copy, here);
        let judge = || {
            let then = never_freed(assess(project)?);
            let unknown = unknown(here, then, loose);
            Ok(Snapshot { origin: Origin::Revision, unknown, ..snapshot(then, &copy.name) })
        };
        // Judging reads no file, so the copy is removed meanwhile.
        rayon::join(judge, || copy.remove()).0
    });
    let in_revision =
        |error: Diagnostic| Diagnostic { file: format!("{}:{}", copy.name, error.file), ..error };
    let commit = Some(Commit { id: copy.revision.commit.clone(), has_changes: false });
    Ok(Snapshot { commit, ..judged.map_err(in_revision)? })
}

/// The project's folder in the copy, and its configuration file if that is not the usual one. `None` if the copy has no project.
fn locate(
    copy: &Copy,
    Config { layout, file, .. }: &Config,
    given: &Options,
) -> Option<(PathBuf, Option<PathBuf>)> {
    let (own, root) =
        (&layout.config_file, copy.place_of(&layout.root, layout).filter(|root| root.is_dir()));
    if file.is_none() {
        Some((root?, None))
    } else if copy.has(own, layout) {
        Some((root?, copy.place_of(own, layout).filter(|_| given.config.is_some())))
    } else if !own.starts_with(&layout.repository) || layout.ignores.has(own) {
        // A configuration file that git does not keep is the same for every revision.
        Some((root?, Some(own.clone())))
    } else {
        let moved = copy.moved_config(layout)?;
        Some((moved.parent()?.into(), given.config.as_ref().map(|_| moved.clone())))
    }
}

fn load(copy: &Copy, here: &Project, given: &Options, as_of: AsOf) -> Fallible<Option<Project>> {
    let Some((root, config)) = locate(copy, &here.config, given) else { return Ok(None) };
    copy.borrow_generated_pages(here)?;
    let options = Options { root, config, as_of: given.as_of, ..Options::default() };
    let mut config = Config::load(&options)?;
    let runs = copy.borrow_runs(here, &config)?;
    if !runs.is_empty() {
        // `data` may have a glob that matches the new folders.
        config = Config::load(&options)?;
    }
    copy.borrow_sweeps(&here.config.layout, &config.layout)?;
    // Both sides use the same checkouts of other repositories, so that only this repository's changes show.
    config.layout.store.clone_from(&here.config.layout.store);
    let days = runs.iter().filter_map(|run| Some(run.record.began()?.day));
    let last_day = days.chain(copy.committed_on).max().filter(|_| as_of == AsOf::ItsOwnDay);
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

/// The subjects that have results in a file which belongs neither to a recorded run nor to any commit. A new file that
/// git would add does not count: it is a part of the change.
fn with_loose_results<'a>(copy: &Copy, here: &'a Assessment) -> BTreeSet<&'a Subject> {
    let layout = &here.project.config.layout;
    let is_loose = |file: &&DataFile| {
        let mut given = layout.data.iter().filter(|root| root.need == Need::Argument);
        let is_apart = !file.path.starts_with(&layout.repository)
            || given.any(|root| file.path.starts_with(&root.path))
            || layout.ignores.has(&file.path);
        is_apart
            && !file.path.starts_with(&layout.store)
            && !is_run_folder(file.folder())
            && !copy.has(&file.path, layout)
    };
    let has_loose = |verdicts: &&Verdicts| verdicts.dossier.files().iter().any(is_loose);
    here.subjects.iter().filter(has_loose).map(|verdicts| &verdicts.subject).collect()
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
    let recorded = evidence.kept_runs.iter().filter(|run| match run.arrival {
        Arrival::Local => run.role != Role::Retired,
        Arrival::Pulled => run.role.is_of_this_code(),
        Arrival::Fetched => false,
    });
    let recorded = recorded.map(|run| &run.subject);
    all.extend(
        recorded.filter(|subject| config.policy.suite(subject).is_none() && !has_run(subject)),
    );
    // The checkout at hand may be of another `url` or `ref` than the revision names.
    let is_at_hand =
        |name| evidence.repositories.iter().any(|now| now.name() == name && now.lack.is_none());
    let absent = then.project.evidence.repositories.iter().filter(|other| other.lack.is_some());
    let absent = absent.filter(|other| other.is_needed() || is_at_hand(other.name()));
    let absent = absent.map(|other| format!("the repository {}", other.name()));
    all.into_iter().map(ToString::to_string).chain(absent).collect()
}

//! `proofbook clean`: removing the runs that tested another version of the code, or any one run that the user names.

use std::path::PathBuf;

use super::run::folder;
use super::shared::{Exit, ProjectArgs, subject};
use crate::config::{Config, is_run_folder};
use crate::diagnostic::{Fallible, Problem, suggest};
use crate::evidence::code::Checkouts;
use crate::evidence::facts::run::Tested;
use crate::evidence::{Arrival, Evidence, KeptRun};
use crate::glob;
use crate::output::terminal::{entry, out};
use crate::publish::is_locked;
use crate::verdict::{Role, Subject};
use crate::words::counted;

/// Remove the recorded runs of other code
#[derive(clap::Args)]
#[command(after_help = "Examples:
  proofbook clean
  proofbook clean --run run-20270104-093012-5f2d459e0c    One run, as `proofbook list runs` names it")]
pub struct Args {
    /// Only the runs of this subject, such as unit or service/api
    #[arg(value_parser = subject)]
    subject: Option<Subject>,
    /// Remove just this run, whichever code it tested (repeatable)
    #[arg(long, value_name = "ID")]
    run: Vec<String>,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn execute(Args { subject, run: ids, project }: Args) -> Fallible<Exit> {
    let config = &Config::load(&project.into())?;
    let evidence = Evidence::load_runs(config, &Checkouts::new(config), None);
    let is_asked_for = |run: &&KeptRun| subject.as_ref().is_none_or(|only| *only == run.subject);
    let runs: Vec<_> = evidence.kept_runs.iter().filter(is_asked_for).collect();
    let unsaved = subject.filter(|subject| config.policy.suite(subject).is_none());
    if let Some(subject) = unsaved.filter(|_| runs.is_empty() && ids.is_empty()) {
        let known = evidence.kept_runs.iter().map(|run| run.subject.name());
        let hint = suggest(subject.name(), known, "`proofbook list runs` shows the subjects.");
        return Err(Problem::new(format!("{subject} has no runs"), hint).error("bad-usage", ""));
    }
    let chosen: Fallible<Vec<_>> = match &ids[..] {
        [] => Ok(runs.into_iter().filter(is_of_other_code).map(Chosen::Run).collect()),
        ids => ids.iter().map(|id| find(config, &evidence, &runs, id)).collect(),
    };
    let (mut removed, mut with_other_files, mut not_ours) = (0, String::new(), String::new());
    for chosen in chosen? {
        let path = |run: &KeptRun| config.layout.root.join(&run.folder);
        let (has_other_files, path) = match chosen {
            Chosen::Run(run) if !folder::can_remove(config, run) => {
                let why = "`proofbook run` did not record this run here, so it stays.";
                not_ours.extend((!is_locked(&path(run))).then(|| entry(&run.folder, why)));
                continue;
            }
            Chosen::Run(run) => (folder::remove(&path(run), &run.record)?, path(run)),
            Chosen::Damaged(path) => (folder::set_aside(&path)?, path),
        };
        removed += 1;
        let why = "It holds files that may be your own, so the folder stays.";
        with_other_files.extend(has_other_files.then(|| entry(&config.layout.name(&path), why)));
    }
    let which = if ids.is_empty() { " of other code" } else { "" };
    out(&format!("Removed {}{which}.\n{with_other_files}{not_ours}", counted(removed, "run")))?;
    Ok(Exit::Yes)
}

fn is_of_other_code(run: &&KeptRun) -> bool {
    match (run.role, &run.tested) {
        _ if run.arrival != Arrival::Local => false,
        (_, Tested::Refused(_)) | (Role::Retired, Tested::SameCode) => false,
        (role, _) => !role.is_of_this_code(),
    }
}

enum Chosen<'r> {
    Run(&'r KeptRun),
    /// The folder of a run whose record is gone or cannot be read.
    Damaged(PathBuf),
}

/// `id` is the name of a run's folder, or that folder's path from the project's root.
fn find<'r>(
    config: &Config,
    evidence: &Evidence,
    runs: &[&'r KeptRun],
    id: &str,
) -> Fallible<Chosen<'r>> {
    let refuse = |message: &str, hint: &str| Problem::new(message, hint).error("bad-usage", id);
    let id = id.trim_end_matches('/');
    let named: Vec<_> = runs.iter().filter(|run| run.id() == id || run.folder == id).collect();
    match named[..] {
        [run] if run.arrival == Arrival::Pulled => Err(refuse(
            "this run is on the evidence branch, so the next `pull` would bring it back",
            &format!("To remove it for everyone, run `proofbook push --drop {}`.", run.id()),
        )),
        [run] if is_locked(&config.layout.root.join(&run.folder)) => {
            Err(refuse("this run is still going", "Stop it, or wait until it has ended."))
        }
        [run] if !folder::can_remove(config, run) => Err(refuse(
            "`proofbook run` did not record this run in this project, so its files are not removed",
            "Write a new run in its place, or list its folder under `exclude`.",
        )),
        [run] => Ok(Chosen::Run(run)),
        [] => {
            let name = Some(crate::route::url::split(id).1).filter(|name| is_run_folder(name));
            let path =
                name.and_then(|name| glob::find(&config.layout.runs, &format!("*/*/{name}")).pop());
            let is_unread = |path: &PathBuf| evidence.kept_run(&config.layout.name(path)).is_none();
            let damaged = path.filter(|path| is_unread(path) && !is_locked(path));
            let hint = "`proofbook list runs` shows the id of each.";
            damaged.map(Chosen::Damaged).ok_or_else(|| refuse("there is no such run", hint))
        }
        _ => {
            let hint = "Give the path of its folder from the project's root.";
            Err(refuse("several runs have this id", hint))
        }
    }
}

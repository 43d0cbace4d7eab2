//! Finds the two sides of a comparison. Each is a file, a snapshot's label, a git revision or the working tree.

use std::path::Path;

use super::copy::{Copy, scratch};
use super::revision::{self, AsOf};
use crate::assess::snapshot::snapshot;
use crate::assess::{Assessment, assess};
use crate::commands::shared::{never_freed, report_losses};
use crate::commands::snapshot::snapshot_path;
use crate::config::{Config, Options};
use crate::diagnostic::{Diagnostic, Fallible, Problem};
use crate::evidence::facts::snapshot::{Origin, Snapshot};
use crate::evidence::readers::snapshot::{self as reader, scrubbed};
use crate::project::Project;
use crate::redact::Scrubber;
use crate::runners::command::quoted;
use crate::source::git::{self, Revision};
use crate::source::walk;

enum Side {
    Stored(&'static Snapshot),
    /// A git revision, unless a snapshot that is not in its usual place has this label.
    Named(String),
    WorkingTree,
}

/// With no `new`, the second side is the working tree, and a revision is taken from where the branch left it.
pub fn load(
    old: &Path,
    new: Option<&Path>,
    options: &Options,
    names_a_project: bool,
) -> Fallible<[&'static Snapshot; 2]> {
    // Comparing two files needs no project, so a broken project in the current folder must not stop the command.
    if let Some(new) = new.filter(|new| is_file(old) && is_file(new) && !names_a_project) {
        let scrub = Scrubber::default();
        return Ok([reader::load(old, &scrub)?, reader::load(new, &scrub)?].map(never_freed));
    }
    let config = Config::load(options)?;
    match [find(old, &config)?, new.map_or(Ok(Side::WorkingTree), |new| find(new, &config))?] {
        [Side::Stored(old), Side::Stored(new)] => Ok([old, new]),
        sides => judge(sides, config, options),
    }
}

fn judge(
    [old, new]: [Side; 2],
    config: Config,
    options: &Options,
) -> Fallible<[&'static Snapshot; 2]> {
    let top = config.layout.is_in_repository.then(|| config.layout.repository.clone());
    let scratch = scratch()?;
    let check_out = |side: &Side, folder: &str| {
        let (Side::Named(name), Some(top)) = (side, &top) else { return None };
        let revision = match (Revision::named(top, name)?, &new) {
            (tip, Side::WorkingTree) => tip.fork_point(top).ok_or_else(|| no_fork_point(name, top)),
            (named, _) => Ok(named),
        };
        Some(revision.and_then(|at| Copy::new(name, at, top, &scratch.path().join(folder))))
    };
    // Checking out is the slow part, so it starts before the project's snapshots are known.
    let ((old_copy, new_copy), project) =
        rayon::join(|| (check_out(&old, "old"), check_out(&new, "new")), || Project::load(config));
    let project = never_freed(project?);
    let here = never_freed(assess(project)?);
    report_losses(here);
    let finish = |side: &Side, copy: Option<Fallible<Copy>>, as_of| match side {
        Side::Stored(stored) => Ok(*stored),
        Side::WorkingTree => Ok(never_freed(of_working_tree(here))),
        Side::Named(name) => {
            match project.evidence.history().into_iter().find(|old| old.label == *name) {
                Some(stored) => Ok(stored),
                None => {
                    let copy = copy.ok_or_else(|| not_found(name, project))??;
                    let judged = revision::judge(copy, here, options, as_of)?;
                    Fallible::Ok(never_freed(scrubbed(judged, &project.config.scrubber)))
                }
            }
        }
    };
    let (old, new) = rayon::join(
        || finish(&old, old_copy, AsOf::ItsOwnDay),
        || finish(&new, new_copy, AsOf::Today),
    );
    Ok([old?, new?])
}

/// A sentence for each side that is a file or a snapshot, though a branch has the same name. A branch under review could
/// add such a file, and so choose what it is compared with.
///
/// # Errors
/// If the name is like `origin/main`. CI uses such names, and nobody reads a sentence in a job that passed.
pub fn hidden_branches(
    sides: [(Option<&Path>, &Snapshot); 2],
    options: &Options,
) -> Fallible<Vec<String>> {
    let (root, mut sentences) = (walk::resolve(&options.root), Vec::new());
    let Some(top) = git::top(&root) else { return Ok(sentences) };
    let stored = sides.into_iter().filter(|(_, side)| side.origin == Origin::Stored);
    for name in stored.filter_map(|(name, _)| name?.to_str()) {
        let remedy = "Name the branch's commit, or remove the snapshot.";
        if git::has_ref(top, &format!("remotes/{name}")) {
            let problem = Problem::new("a snapshot has the name of a remote's branch", remedy);
            return Err(problem.error("bad-revision", name));
        } else if git::has_ref(top, &format!("heads/{name}")) {
            sentences.push(format!("The branch `{name}` was not compared, because a snapshot has the same name. {remedy}"));
        }
    }
    Ok(sentences)
}

fn of_working_tree(here: &Assessment) -> Snapshot {
    let unknown = here.subjects.iter().filter(|verdicts| verdicts.lacks_run_of_this_code());
    Snapshot {
        origin: Origin::WorkingTree,
        unknown: unknown.map(|verdicts| verdicts.subject.to_string()).collect(),
        ..snapshot(here, "the working tree")
    }
}

/// Whether an argument names a file. A folder does not count, because a folder may be named like a snapshot's label.
fn is_file(name: &Path) -> bool {
    name.exists() && !name.is_dir()
}

fn find(name: &Path, config: &Config) -> Fallible<Side> {
    if is_file(name) {
        return Ok(Side::Stored(never_freed(reader::load(name, &config.scrubber)?)));
    }
    let name = name.to_string_lossy();
    // Looking in the usual place first saves reading the project, and gives the real error if the file is damaged.
    let usual = snapshot_path(config, &name);
    let found = usual.is_file().then(|| reader::load(&usual, &config.scrubber)).transpose()?;
    let found = found.filter(|snapshot| snapshot.label == name);
    Ok(found.map_or_else(|| Side::Named(name.into()), |found| Side::Stored(never_freed(found))))
}

fn not_found(name: &str, Project { config, evidence, .. }: &Project) -> Diagnostic {
    let labels: Vec<_> = evidence.history().iter().map(|old| format!("`{}`", old.label)).collect();
    let labels = match &labels[..] {
        [] => "This project has no snapshot.".into(),
        all => format!("The snapshots' labels are {}.", all.join(", ")),
    };
    let top = &config.layout.repository;
    let branch = name.strip_prefix("origin/").unwrap_or(name);
    let is_plain =
        branch.starts_with(char::is_alphanumeric) && !branch.contains(['~', '^', ':', ' ']);
    let advice = if !config.layout.is_in_repository {
        "The project is in no git repository. Name another project with `--root`.".into()
    } else if let Some((old, new)) =
        name.split_once("..").filter(|(old, _)| !old.is_empty() && !name.contains("/.."))
    {
        let new = new.trim_start_matches('.');
        format!("Give the sides apart, as in `proofbook diff {}`.", [old, new].join(" ").trim())
    } else if git::has_ref(top, &format!("remotes/origin/{name}")) {
        format!("Did you mean `origin/{name}`?")
    } else {
        let deepen = if git::is_shallow(top) { " --unshallow" } else { "" };
        let refspec = quoted(&format!("{branch}:refs/remotes/origin/{branch}"));
        match is_plain {
            true => format!(
                "To get a branch, run `git fetch{deepen} origin {refspec}`, and name `origin/{branch}`. To get a tag or a commit, run `git fetch{deepen} --tags origin`."
            ),
            false => format!("To get more commits, run `git fetch{deepen} --tags origin`."),
        }
    };
    let message = "this file does not exist, and no snapshot or git revision has this name";
    Problem::new(message, format!("{advice} {labels}")).error("bad-snapshot", name)
}

fn no_fork_point(name: &str, top: &Path) -> Diagnostic {
    let (cause, hint) = match git::is_shallow(top) {
        true => (
            "this shallow clone lacks the commit at which the branch left",
            "Run `git fetch --unshallow`. In GitHub Actions, check out with `fetch-depth: 0`."
                .into(),
        ),
        false => (
            "the checked-out branch has no commit in common with",
            format!("Name both sides, as in `proofbook diff {} HEAD`.", quoted(name)),
        ),
    };
    Problem::new(format!("{cause} `{name}`"), hint).error("bad-revision", "")
}

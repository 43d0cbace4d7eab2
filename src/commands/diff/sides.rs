//! Finds the two sides of a comparison. Each is a file, a snapshot's label, a git revision or the working tree.

use std::path::Path;

use super::revision::{self, Copy};
use crate::assess::snapshot::snapshot;
use crate::assess::{Assessment, assess};
use crate::commands::shared::report_losses;
use crate::commands::snapshot::snapshot_path;
use crate::config::{Config, Options};
use crate::diagnostic::{Diagnostic, Fallible, Problem};
use crate::evidence::facts::Fact;
use crate::evidence::facts::snapshot::{Origin, Snapshot};
use crate::evidence::readers::snapshot::{self as reader, scrubbed};
use crate::evidence::{Evidence, Reading};
use crate::project::Project;
use crate::redact::Scrubber;
use crate::runners::command::quoted;
use crate::source::git::{self, Revision};

/// A side that has been found, and may not have been judged yet.
enum Side {
    Stored(Box<Snapshot>),
    /// A revision, with the name that the user gave it.
    Revision(String, Revision),
    WorkingTree,
}

/// With no `new`, the second side is the working tree, and a revision is taken from where the branch left it.
pub fn load(
    old: &Path,
    new: Option<&Path>,
    options: &Options,
    names_a_project: bool,
) -> Fallible<[Snapshot; 2]> {
    // Comparing two files needs no project, so a broken project in the current folder must not stop the command.
    if let Some(new) = new.filter(|new| is_file(old) && is_file(new) && !names_a_project) {
        let scrub = Scrubber::default();
        return Ok([reader::load(old, &scrub)?, reader::load(new, &scrub)?]);
    }
    let config = Config::load(options)?;
    let sides = match (find(old, &config)?, new) {
        (old, Some(new)) => [old, find(new, &config)?],
        (Side::Revision(name, tip), None) => {
            let fork = tip.fork_point(&config.layout.repository);
            let fork = fork.ok_or_else(|| no_fork_point(&name, &config))?;
            [Side::Revision(name, fork), Side::WorkingTree]
        }
        (old, None) => [old, Side::WorkingTree],
    };
    match sides {
        [Side::Stored(old), Side::Stored(new)] => Ok([*old, *new]),
        sides => judge(sides, config, options),
    }
}

fn judge([old, new]: [Side; 2], config: Config, options: &Options) -> Fallible<[Snapshot; 2]> {
    let (top, scratch) = (config.layout.repository.clone(), revision::scratch()?);
    let check_out = |side: &Side, folder: &str| match side {
        Side::Revision(name, at) => {
            Copy::new(name, at, &top, &scratch.path().join(folder)).map(Some)
        }
        _ => Ok(None),
    };
    let (project, copies) = rayon::join(
        || Project::load(config),
        || Fallible::Ok((check_out(&old, "old")?, check_out(&new, "new")?)),
    );
    // The process is about to end, and freeing a large project piece by piece takes a while.
    let (project, (old_copy, new_copy)) = (Box::leak(Box::new(project?)), copies?);
    let here = &*Box::leak(Box::new(assess(project)?));
    report_losses(here);
    let finish = |side: Side, copy: Option<Copy>| match (side, copy) {
        (Side::Stored(stored), _) => Ok(*stored),
        (_, Some(copy)) => Ok(scrubbed(copy.judge(here, options)?, &here.project.config.scrubber)),
        (_, None) => Fallible::Ok(of_working_tree(here)),
    };
    let (old, new) = rayon::join(|| finish(old, old_copy), || finish(new, new_copy));
    Ok([old?, new?])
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
        return Ok(Side::Stored(reader::load(name, &config.scrubber)?.into()));
    }
    let name = name.to_string_lossy();
    // Looking in the usual place first saves reading other snapshots, and gives the real error if the file is damaged.
    let usual = snapshot_path(config, &name);
    let found = usual.is_file().then(|| reader::load(&usual, &config.scrubber)).transpose()?;
    if let Some(found) = found.filter(|snapshot| snapshot.label == name) {
        return Ok(Side::Stored(found.into()));
    }
    let mut labels = Vec::new();
    for file in Evidence::load_snapshots(config).files {
        match file.reading {
            Reading::Fact(Fact::Snapshot(found)) if found.label == name => {
                return Ok(Side::Stored(found.into()));
            }
            Reading::Fact(Fact::Snapshot(other)) => {
                labels.push((other.as_of, other.sequence, other.label))
            }
            _ => {}
        }
    }
    labels.sort();
    let layout = &config.layout;
    match layout.is_in_repository.then(|| Revision::named(&layout.repository, &name)).flatten() {
        Some(revision) => Ok(Side::Revision(name.into(), revision)),
        None => Err(not_found(&name, labels.iter().map(|(.., label)| &**label), config)),
    }
}

fn not_found<'l>(name: &str, labels: impl Iterator<Item = &'l str>, config: &Config) -> Diagnostic {
    let labels: Vec<_> = labels.map(|label| format!("`{label}`")).collect();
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
    } else if git::has_remote_branch(top, name) {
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

fn no_fork_point(name: &str, config: &Config) -> Diagnostic {
    let (cause, hint) = match git::is_shallow(&config.layout.repository) {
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

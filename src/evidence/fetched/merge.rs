//! Adds another repository's evidence to ours, under names that cannot be taken for ours.

use std::collections::HashMap;

use super::Fetched;
use crate::config::Layout;
use crate::diagnostic::Problem;
use crate::evidence::facts::Fact;
use crate::evidence::{Arrival, DataFile, Evidence, Reading, conflicts, each_fact, problems};
use crate::route::url;

/// Whether a file of another repository counts here. Its results and its declarations do. Its links, waivers, releases
/// and the like are about its own specification and its own gate.
fn counts(file: &DataFile) -> bool {
    use Fact::{Accepted, Lifecycle, Links, Registry, Release, Snapshot, Tracker, Waivers};
    !matches!(
        file.fact(),
        Some(
            Links(_)
                | Waivers(_)
                | Accepted(_)
                | Release(_)
                | Snapshot(_)
                | Tracker(_)
                | Registry(_)
                | Lifecycle(_)
        )
    )
}

/// Gives each file and subject in `evidence` the name that it has here. `own` is the layout of the repository's project.
pub fn rename(evidence: &mut Evidence, repository: &Fetched, own: &Layout) {
    let (root, name) = (repository.name_of(&own.root), repository.name());
    let rename = |path: &mut String| *path = url::join(&root, path);
    keep_files(evidence, counts);
    for file in &mut evidence.files {
        let own_name = file.name.clone();
        rename(&mut file.name);
        file.home = file.home.of_repository(name);
        match &mut file.reading {
            Reading::Fact(Fact::Declarations(entries)) => {
                entries
                    .iter_mut()
                    .for_each(|entry| entry.subject = entry.subject.of_repository(name));
            }
            Reading::Fact(Fact::Trials(trials)) => {
                for trial in trials {
                    trial.subject =
                        trial.subject.as_ref().map(|subject| subject.of_repository(name));
                    trial
                        .stamp
                        .iter_mut()
                        .filter_map(|stamp| stamp.plan_file.as_mut())
                        .for_each(rename);
                }
            }
            Reading::Fact(Fact::Plan(read)) => {
                read.plan.subject = read.plan.subject.of_repository(name);
                let mut files = read.plan.checks.iter().flat_map(|check| &check.files);
                if files.any(|path| !path.starts_with(&repository.top)) {
                    let problem =
                        Problem::new("a check of it has files outside its repository", "");
                    file.reading = Reading::Unreadable(problem);
                }
            }
            Reading::Unrecognised(why) => *why = why.replace(&own_name, &file.name),
            _ => {}
        }
    }
    for run in &mut evidence.runs {
        rename(&mut run.name);
        run.home = run.home.of_repository(name);
    }
    for run in &mut evidence.kept_runs {
        rename(&mut run.folder);
        (run.subject, run.arrival) = (run.subject.of_repository(name), Arrival::Fetched);
    }
    evidence.filed.iter_mut().for_each(|subject| *subject = subject.of_repository(name));
    evidence.absent.iter_mut().for_each(|(_, entry)| rename(entry));
}

/// Adds the evidence of `others`, which has been renamed.
pub fn all(evidence: &mut Evidence, others: Vec<Evidence>) {
    if others.is_empty() {
        return;
    }
    for mut other in others {
        for file in &mut other.files {
            if let Reading::Unreadable(problem) = &mut file.reading {
                problem.hint = "Mend it in its own repository, and run `proofbook pull`.".into();
            }
        }
        refuse_shared_checks(&mut other, evidence);
        other.runs.iter_mut().for_each(|run| run.renumber(|at| Some(at + evidence.files.len())));
        evidence.files.append(&mut other.files);
        evidence.runs.append(&mut other.runs);
        evidence.kept_runs.append(&mut other.kept_runs);
        evidence.filed.append(&mut other.filed);
        evidence.absent.append(&mut other.absent);
    }
    keep_files(evidence, |_| true);
    evidence.kept_runs.sort_by(|a, b| a.folder.cmp(&b.folder));
    conflicts::mark_unreadable(&mut evidence.files);
    evidence.diagnostics.extend(evidence.files.iter().flat_map(problems));
}

/// Makes a plan of `other` unreadable if a plan of `known` has the same check. Only a check's newest trial counts, so one
/// repository's proof could otherwise hide that the other's check is blind.
fn refuse_shared_checks(other: &mut Evidence, known: &Evidence) {
    let checks = each_fact!(known, Fact::Plan).flat_map(|(file, read)| {
        read.plan.checks.iter().map(move |check| ((&read.plan.subject, &*check.id), file))
    });
    let checks: HashMap<_, _> = checks.collect();
    for file in &mut other.files {
        let Some(Fact::Plan(read)) = file.fact() else { continue };
        let subject = &read.plan.subject;
        let shared = read.plan.checks.iter().find_map(|check| {
            let first =
                checks.get(&(subject, &*check.id)).filter(|first| first.path != file.path)?;
            Some(format!("{} has the check `{}` of {subject} too", first.name, &*check.id))
        });
        let hint = "Rename the check or its subject in one of the two repositories.";
        shared
            .into_iter()
            .for_each(|message| file.reading = Reading::Unreadable(Problem::new(message, hint)));
    }
}

/// Keeps the files that `is_wanted` accepts, in order of name.
fn keep_files(evidence: &mut Evidence, is_wanted: fn(&DataFile) -> bool) {
    let mut places = vec![None; evidence.files.len()];
    let mut files: Vec<_> =
        evidence.files.drain(..).enumerate().filter(|(_, file)| is_wanted(file)).collect();
    files.sort_by(|(_, a), (_, b)| a.name.cmp(&b.name));
    for (old, file) in files {
        places[old] = Some(evidence.files.len());
        evidence.files.push(file);
    }
    evidence.runs.iter_mut().for_each(|run| run.renumber(|at| places[at]));
}

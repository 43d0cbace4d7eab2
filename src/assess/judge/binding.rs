//! Whether a run is known to have tested the code in this checkout.

use crate::assess::model::{Binding, Dossier, Run};
use crate::config::Config;
use crate::evidence::DataFile;
use crate::evidence::facts::Fact;
use crate::evidence::facts::run::{Difference, RunRecord, Tested};
use crate::verdict::{Kind, Role, Subject};
use crate::version::short;
use crate::words::first_few;

const NOTHING_TRACKED: &str =
    "its record names no commit, because git tracked nothing of the project when it ran";

pub fn of(run: &Run, subject: &Subject, dossier: &Dossier, config: &Config) -> Binding {
    // Trials and grades need not match a commit: a trial is checked against its plan, and a grade names its version.
    let is_tied_otherwise =
        |file: &DataFile| matches!(file.fact(), Some(Fact::Trials(_) | Fact::Grades(_)));
    if run.reports().next().is_some() && run.reports().all(is_tied_otherwise) {
        return Binding::Exempt;
    }
    let is_exempt_there = dossier.repository.is_some_and(|other| other.takes_any_commit(subject));
    if config.policy.takes_any_commit(subject) || is_exempt_there {
        let owed = run.record().filter(|_| run.role() == Role::Owed).map(commit_of);
        let how =
            |commit| format!("It tested {commit}, and the suite's newest run tested other code.");
        return owed.map(how).map_or(Binding::Exempt, Binding::OtherCode);
    }
    // Outside a git repository, and with no hash of the code in any record, there is nothing to compare a run with.
    let has_hash =
        || dossier.runs.iter().filter_map(Run::record).any(|record| record.code.is_some());
    let must_be_bound =
        subject.kind() == Kind::Suite && (config.layout.is_in_repository || has_hash());
    let why = match (run.record(), run.tested) {
        (None, _) => {
            let names = first_few(&run.reports().map(|file| &*file.name).collect::<Vec<_>>());
            format!("no record says which code was tested for {names}, or how that run ended")
        }
        (Some(record), Tested::SameCode) => {
            return rewritten(record).map_or(Binding::SameCode, Binding::OtherCode);
        }
        (Some(record), Tested::OtherCode(difference)) => {
            return Binding::OtherCode(other_code(record, difference));
        }
        (_, Tested::Refused(reason)) => format!("the checkout cannot be read: {reason}"),
        (_, Tested::Unstated) if config.layout.is_in_repository => NOTHING_TRACKED.into(),
        (_, Tested::Unstated) => {
            "its record names no commit, as happens outside a git checkout".into()
        }
        (Some(RunRecord { repository: Some(name), .. }), Tested::Elsewhere) => {
            format!(
                "it ran in {name}, and neither `sources` nor `data` leads to a checkout of that"
            )
        }
        _ => "it ran in a git checkout, and there is none here to compare it with".into(),
    };
    Binding::Unbound { why, must_be_bound }
}

fn commit_of(record: &RunRecord) -> &str {
    record.commit.as_deref().map_or("an unnamed commit", short)
}

fn other_code(record: &RunRecord, difference: &Difference) -> String {
    let (tested, here) = (commit_of(record), short(&difference.here));
    let mut sentences = vec![match here.starts_with(tested) {
        true => format!("It tested {tested}, and this checkout has other uncommitted changes."),
        false => format!("It tested {tested}, and this checkout is at {here}."),
    }];
    let lists = [
        (format!("Changed since {tested}"), &difference.differing),
        ("Untracked, and new or changed".into(), &difference.untracked),
        ("No longer executable".into(), &difference.no_longer_executable),
        ("Uncommitted when it ran".into(), &difference.modified),
    ];
    let lists = lists.iter().filter(|(_, paths)| !paths.is_empty());
    sentences.extend(lists.map(|(heading, paths)| format!("{heading}: {}.", first_few(paths))));
    let lost = "An untracked file that it had is gone.";
    sentences.extend(difference.has_lost_untracked.then(|| lost.into()));
    sentences.extend(rewritten(record));
    sentences.join(" ")
}

/// Sentences that name the tracked files which changed while the run was going, if any did.
fn rewritten(record: &RunRecord) -> Option<String> {
    let paths: Vec<_> = record.rewritten.iter().map(|path| &**path).collect();
    let fault = "Changed while it ran, so it may have tested other code than it names";
    let remedy = "Change such a file before the run, or list it under `not-code`.";
    (!paths.is_empty()).then(|| format!("{fault}: {}. {remedy}", first_few(&paths)))
}

//! Turns the facts of a project into outcomes, red-proofs, standings, findings and changes.
//!
//! The phases are `group`, `judge`, `trace` and `decide`, and they share only the types in `model`. All are
//! pure functions of a loaded project. The pages, `report.json` and the exit code all show one
//! [`Assessment`], so they cannot disagree.

mod decide;
mod expiry;
mod group;
mod history;
mod judge;
mod model;
#[cfg(test)]
mod properties;
mod trace;

pub use decide::coverage::Coverage;
pub use decide::narrowed;
pub use decide::one_run::RunAnswer;
pub use decide::steps::rerun;
pub use expiry::Expiry;
pub use history::change::{Change, Part};
pub use history::comparison::{Comparison, Headline, Section};
pub use history::past::{Past, Wording, Wordings};
pub use history::subjects::grade as change_of_grade;
pub use history::wording::{Edit, Piece};
pub use history::{policy::policy, snapshot, trend};
pub use judge::declarable;
#[cfg(any(fuzzing, test))]
pub use judge::plugin::place;
pub use judge::runs::{FIRST_STOPPED_EXIT, LAST_SIGNAL_EXIT, SIGNAL_EXIT};
pub use judge::steady::changing_parts;
pub use judge::summary::is_due_a_trial;
pub use judge::trial;
pub use model::*;
pub use trace::matcher::named_by;
pub use trace::{reasons::why, suggestions};

use crate::config::{Config, Suite};
use crate::diagnostic::{self, Fallible};
use crate::evidence::Evidence;
use crate::project::Project;

/// Runs every phase. Fails if the release whose goals are required has no version file.
pub fn assess(project: &Project) -> Fallible<Assessment<'_>> {
    let Project { config, spec, evidence, sources } = project;
    let mut diagnostics = [&config.diagnostics[..], &spec.diagnostics].concat();
    diagnostics.extend(evidence.diagnostics.iter().chain(&sources.diagnostics).cloned());

    let mut subjects = verdicts(config, evidence);
    diagnostics.extend(subjects.iter().flat_map(judge::plugin::out_of_step));
    let mut findings = Vec::new();
    let mut trace = trace::all(project, &mut subjects, &mut findings, &mut diagnostics);
    decide::findings::raise(project, &subjects, &mut findings);
    let releases = trace::goals::judge_all(project, &subjects, &trace, &findings);
    decide::findings::goals::raise(project, &releases, &mut findings)?;

    let gate = decide::gate(project, &subjects, &trace, &releases, findings);
    diagnostics.extend(decide::findings::plans::warnings(&gate, &subjects));
    decide::statuses(&gate, &mut subjects);
    trace::decisions::governed(&subjects, &gate, &mut trace);

    diagnostic::sort(&mut diagnostics);
    Ok(Assessment { project, subjects, trace, releases, gate, diagnostics })
}

/// Runs only the `group` and `judge` phases, which need no specification. The subjects' `status` is not set yet.
pub fn verdicts<'a>(config: &'a Config, evidence: &'a Evidence) -> Box<[Verdicts<'a>]> {
    judge::all(config, evidence, group::gather(evidence, &config.policy))
}

/// Judges the one recorded run in `folder`.
pub fn one_run(config: &Config, evidence: &Evidence, folder: &str) -> Option<RunAnswer> {
    // Skip the destructors: the process is about to exit, and freeing many checks one by one is slow.
    let subjects = std::mem::ManuallyDrop::new(verdicts(config, evidence));
    decide::one_run::answer(config, &subjects, folder)
}

/// The saved suites that need no new run in `env`, because they have a complete, recent, passing run of this code.
pub fn settled_suites<'c>(
    config: &'c Config,
    evidence: &Evidence,
    env: Option<&str>,
) -> Vec<&'c Suite> {
    decide::one_run::settled_suites(config, &verdicts(config, evidence), env)
}

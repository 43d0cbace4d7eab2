//! Which earlier runs a new one replaces.

use std::collections::HashSet;

use super::{command, folder};
use crate::config::Config;
use crate::diagnostic::Fallible;
use crate::evidence::code::Checkout;
use crate::evidence::facts::Fact;
use crate::evidence::facts::run::{RunRecord, Tested, is_same_env};
use crate::evidence::facts::tests::{Case, Ended};
use crate::evidence::{Evidence, RunFolder, each_fact};
use crate::route::url::is_in;

/// What became of the earlier runs of the same environment and shard.
#[derive(Default)]
pub struct Earlier {
    pub replaced: usize,
    /// How many still count, because they are of another command.
    pub kept: usize,
    /// The folders of replaced runs that stay, because they hold someone's own files.
    pub with_other_files: Vec<String>,
    /// The folders of outdated runs that still count, because someone recorded them by hand.
    pub made_by_hand: Vec<String>,
}

/// Removes those of the runs in the folders `earlier` that the new run in `folder` replaces.
pub fn earlier_runs(
    config: &Config,
    folder: &str,
    earlier: &[String],
    evidence: &Evidence,
    checkout: Option<&Checkout>,
) -> Fallible<Earlier> {
    let mut done = Earlier::default();
    for run in evidence.runs.iter().filter(|run| earlier.contains(&run.name)) {
        let is_replaced = replaces(config, folder, run, evidence, checkout);
        match is_replaced.zip(run.record(&evidence.files)) {
            Some((true, record)) if folder::is_ours(&run.name, record) => {
                let has_others = folder::remove(&config.layout.root.join(&run.name), record)?;
                done.replaced += 1;
                done.with_other_files.extend(has_others.then(|| run.name.clone()));
            }
            Some((true, _)) => done.made_by_hand.push(run.name.clone()),
            Some((false, _)) => done.kept += 1,
            None => {}
        }
    }
    Ok(done)
}

/// Whether the run in `folder` replaces an earlier one. `None` if that is of another environment or shard.
///
/// Two jobs of a matrix look just like a retry, and a run of one test must not erase a failed run
/// of them all. So only the same command replaces a run of the same code. Nor does another command
/// replace a run of other code if it has fewer tests or leaves out one that failed, since those
/// have not been run on this code.
fn replaces(
    config: &Config,
    folder: &str,
    earlier: &RunFolder,
    evidence: &Evidence,
    checkout: Option<&Checkout>,
) -> Option<bool> {
    let new = evidence.runs.iter().find(|run| run.name == folder)?.record(&evidence.files)?;
    let old = earlier.record(&evidence.files)?;
    let tested_other_code = |checkout: &Checkout| {
        checkout.is_repository_of(old) && matches!(checkout.compare(old), Tested::OtherCode { .. })
    };
    let is_narrower = || {
        // `evidence` holds the new run's reports, and only the record of an earlier one.
        let of_earlier = Evidence::load_some(config, |file| is_in(&earlier.name, file));
        let before = || cases_in(&of_earlier, &earlier.name);
        let now = ids(cases_in(evidence, folder));
        let failed =
            before().filter(|it| matches!(it.ended, Ended::Failed | Ended::UnexpectedPass(_)));
        now.len() < ids(before()).len() || !ids(failed).is_subset(&now)
    };
    (is_same_env(old.env.as_deref(), new.env.as_deref()) && old.shard == new.shard).then(|| {
        command_id(old) == command_id(new)
            || checkout.is_some_and(tested_other_code) && !is_narrower()
    })
}

/// Which words of a command are redacted depends on the environment. The command's id does not.
fn command_id(record: &RunRecord) -> Option<String> {
    let of_words = || Some(command::id("", record.command.as_ref()?.written()));
    record.command_id.clone().or_else(of_words)
}

/// The tests in a run's reports.
fn cases_in<'e>(evidence: &'e Evidence, folder: &str) -> impl Iterator<Item = &'e Case> {
    let reports =
        each_fact!(evidence, Fact::Tests).filter(move |(file, _)| is_in(folder, &file.name));
    reports.flat_map(|(_, report)| &report.cases)
}

fn ids<'e>(cases: impl Iterator<Item = &'e Case>) -> HashSet<&'e str> {
    cases.map(|case| &*case.id).collect()
}

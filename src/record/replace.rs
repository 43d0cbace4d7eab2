//! Which earlier runs a new one replaces.

use std::collections::HashSet;

use crate::config::Config;
use crate::evidence::code::Checkout;
use crate::evidence::facts::Fact;
use crate::evidence::facts::run::{Tested, is_same_env};
use crate::evidence::facts::tests::{Case, Ended};
use crate::evidence::{Evidence, RunFolder, each_fact};
use crate::route::url::is_in;

/// Whether the run in `folder` replaces an earlier one. `None` if that is of another environment or shard.
///
/// Two jobs of a matrix look just like a retry, and a run of one test must not erase a failed run
/// of them all. So only the same command replaces a run of the same code. Nor does another command
/// replace a run of other code if it has fewer tests or leaves out one that failed, since those
/// have not been run on this code.
pub fn replaces(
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
        (&old.command, &old.command_id) == (&new.command, &new.command_id)
            || checkout.is_some_and(tested_other_code) && !is_narrower()
    })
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

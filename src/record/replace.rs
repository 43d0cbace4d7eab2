//! Which earlier runs a new one replaces.

use std::collections::HashSet;

use crate::config::Config;
use crate::evidence::code::Checkout;
use crate::evidence::facts::Fact;
use crate::evidence::facts::run::{Tested, is_same_env};
use crate::evidence::{Evidence, RunFolder, each_fact};

/// Whether the run in `folder` replaces an earlier one. `None` if that is of another environment or shard.
///
/// Two jobs of a matrix look just like a retry, and a run of one test must not erase a failed run
/// of them all. So only the same command replaces a run of the same code. Nor does a run of only
/// some of its tests replace one of other code, since the others have not been run on this code.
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
        let (now, before) = (tests_in(config, folder), tests_in(config, &earlier.name));
        now.len() < before.len() && now.is_subset(&before)
    };
    (is_same_env(old.env.as_deref(), new.env.as_deref()) && old.shard == new.shard).then(|| {
        (&old.command, &old.command_id) == (&new.command, &new.command_id)
            || checkout.is_some_and(tested_other_code) && !is_narrower()
    })
}

/// The ids of the tests in a run's reports.
fn tests_in(config: &Config, folder: &str) -> HashSet<String> {
    let inside = format!("{folder}/");
    let evidence = Evidence::load_some(config, |file| file.starts_with(&inside));
    let cases = each_fact!(evidence, Fact::Tests).flat_map(|(_, report)| &report.cases);
    cases.map(|case| String::from(&*case.id)).collect()
}

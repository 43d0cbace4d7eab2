//! Removing old runs as new ones arrive. A run that anyone may still need stays.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use super::folder;
use crate::config::Config;
use crate::evidence::code::Checkout;
use crate::evidence::facts::run::Tested;
use crate::evidence::{Arrival, KeptRun};
use crate::source::git::{self, Tree};
use crate::verdict::Role;

/// Besides the runs of the present code, a subject keeps the runs of this many of the latest versions of the code.
const CODES_KEPT: usize = 20;
/// An old run is kept if a branch or tag has the code that it tested. This file in the run's folder names that commit.
const KEPT_FOR: &str = ".proofbook-kept-for";

/// `runs` belong to one subject, and `top` is the top folder of the repository that they tested.
/// A run that cannot be removed now is tried again after the next run.
pub fn prune(config: &Config, runs: &[KeptRun], top: Option<&Path>) {
    // The runs of one version of the code are removed together. Otherwise a pass could outlast an earlier failure.
    let mut by_code = BTreeMap::<_, Vec<_>>::new();
    for run in runs.iter().filter(|run| run.arrival == Arrival::Local) {
        by_code.entry(run.record.code.as_ref().unwrap_or(&run.folder)).or_default().push(run);
    }
    let is_spare = |run: &&KeptRun| {
        let may_be_this_code = matches!(run.tested, Tested::SameCode | Tested::Refused(_));
        let is_spent = match run.role {
            Role::OtherCode | Role::Retired => !may_be_this_code,
            Role::Superseded => run.record.code.is_none(),
            _ => false,
        };
        is_spent && !run.could_be_owed && folder::can_remove(config, run)
    };
    let mut old: Vec<_> = by_code.into_values().filter(|runs| runs.iter().all(is_spare)).collect();
    old.sort_by_key(|runs| runs.iter().map(|run| run.record.began()).max());
    old.truncate(old.len().saturating_sub(CODES_KEPT));
    if old.is_empty() {
        return;
    }
    let Some(tips) = top.map_or(Some(Vec::new()), git::tips) else { return };
    let tips =
        tips.into_iter().map(|(commit, second)| Tip { commit, second, files: OnceCell::new() });
    let tips: Vec<_> = tips.collect();
    let tracked = git::tracked_in(&config.layout.runs);
    let tracked: HashSet<_> = tracked.iter().filter_map(|file| file.parent()).collect();
    let path = |run: &KeptRun| config.layout.root.join(&run.folder);
    let is_of_a_tip = |run: &KeptRun| {
        let known = fs::read_to_string(path(run).join(KEPT_FOR)).unwrap_or_default();
        if tips.iter().any(|tip| tip.commit == known) {
            return true;
        }
        let found = top.and_then(|top| tips.iter().find(|tip| tip.has_code_of(run, top, config)));
        // `KEPT_FOR` is only a cache that saves listing the commit's files again, so a failed write does no harm.
        found.inspect(|tip| drop(fs::write(path(run).join(KEPT_FOR), &tip.commit))).is_some()
    };
    for runs in old {
        if !runs.iter().any(|run| tracked.contains(&*path(run)) || is_of_a_tip(run)) {
            runs.iter().for_each(|run| drop(folder::remove(&path(run), &run.record)));
        }
    }
}

/// The commit of a branch or a tag.
struct Tip<'c> {
    commit: String,
    /// When the commit was made, in seconds since 1970.
    second: i64,
    /// The commit's files, which are listed on first use. `None` if git cannot list them.
    files: OnceCell<Option<Checkout<'c>>>,
}

impl<'c> Tip<'c> {
    fn has_code_of(
        &self,
        KeptRun { record, .. }: &KeptRun,
        top: &Path,
        config: &'c Config,
    ) -> bool {
        // A run can only have tested the commit that was checked out, or changes that were committed after it began.
        let began = record.began().and_then(|at| at.as_second()).unwrap_or(i64::MIN);
        let is_possible = self.second >= began || record.commit.as_ref() == Some(&self.commit);
        let list = || Tree::at(top, &self.commit).map(|tree| Checkout::new(tree, config));
        let has_code = |files: &Checkout| files.has_code_of(record, &HashSet::new());
        is_possible && self.files.get_or_init(list).as_ref().is_some_and(has_code)
    }
}

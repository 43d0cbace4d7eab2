//! The entries that `links.toml` has lost between two snapshots.
//!
//! A requirement keeps its standing when its link is moved to an easier test, so no verdict shows such a change.

use std::collections::{BTreeMap, BTreeSet};

use super::change::{Change, ChangeKind};
use crate::evidence::facts::stored_policy::StoredPolicy;
use crate::spec::ids;
use crate::words::first_few;

/// One change for each requirement or decision that lost a link.
pub fn changes(was: &StoredPolicy, now: &StoredPolicy) -> Vec<Change> {
    if was.links == now.links {
        return Vec::new();
    }
    let (before, after, nothing) = (by_id(was), by_id(now), BTreeSet::new());
    let each = before.iter().filter_map(|(id, before)| {
        let after = after.get(id).unwrap_or(&nothing);
        let [lost, gained] = [before - after, after - before].map(Vec::from_iter);
        let mut message = format!("It is no longer linked to {}.", first_few(&lost));
        if !gained.is_empty() {
            message += &format!(" It is now linked to {}.", first_few(&gained));
        }
        (!lost.is_empty()).then(|| Change::new(ChangeKind::Weaker, message).of(id))
    });
    each.collect()
}

/// The links of each id, with ranges expanded, so that rewriting a list as a range is no change.
fn by_id(policy: &StoredPolicy) -> BTreeMap<String, BTreeSet<&str>> {
    let mut all = BTreeMap::<_, BTreeSet<_>>::new();
    for (written, targets) in &policy.links {
        for id in ids::expand(written).unwrap_or_default() {
            all.entry(id).or_default().extend(targets.iter().map(String::as_str));
        }
    }
    all
}

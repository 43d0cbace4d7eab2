//! Folds the cases of a parametrised test into one line, for a person to read.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::change::{Change, ChangeKind};
use crate::runners::cases;

/// Changes that say the same thing of several cases of one test. Or just one change.
struct Alike<'c> {
    first: &'c Change,
    /// The glob for the test's cases. `None` if the change is not about a case.
    glob: Option<String>,
    cases: BTreeSet<&'c str>,
}

/// Each line, with the number of changes that the line stands for. The order of `changes` is kept.
pub fn fold<'c>(changes: impl Iterator<Item = &'c Change>) -> Vec<(Change, usize)> {
    let (mut groups, mut places) = (Vec::<Alike>::new(), HashMap::default());
    for change in changes {
        let id = change.assertion.as_deref().unwrap_or_default();
        let (mut at, split) = (groups.len(), cases::split(id));
        if let Some((test, _)) = split {
            at = *places.entry((change.kind, &change.subject, test, &change.message)).or_insert(at);
        }
        if at == groups.len() {
            groups.push(Alike {
                first: change,
                glob: split.and_then(|_| cases::glob(id)),
                cases: BTreeSet::new(),
            });
        }
        groups[at].cases.insert(split.unwrap_or_default().1);
    }
    let renamed = renamed(&groups);
    let new_names: BTreeSet<_> = renamed.values().collect();
    let kept = groups.iter().enumerate().filter(|(at, _)| !new_names.contains(at));
    let lines = kept.map(|(at, Alike { first, glob, cases })| {
        let (mut line, count) = ((*first).clone(), cases.len());
        if count > 1 {
            line.assertion.clone_from(glob);
            line.message = match renamed.get(&at).and_then(|new| groups[*new].glob.as_ref()) {
                Some(new) => format!("Its {count} cases are no longer reported. It may have been renamed to `{new}`, which is new and has the same cases."),
                None => format!("Each of {count} cases: {}", first.message),
            };
        }
        (line, count)
    });
    lines.collect()
}

/// For each vanished test, the place of the one new test in its subject that has the same cases.
fn renamed(groups: &[Alike]) -> HashMap<usize, usize> {
    let mut by_cases = HashMap::<_, [Vec<usize>; 2]>::default();
    for (at, group) in groups.iter().enumerate().filter(|(_, group)| group.cases.len() > 1) {
        let side = match group.first.kind {
            ChangeKind::Vanished if group.first.message == super::checks::GONE => 0,
            ChangeKind::Added => 1,
            _ => continue,
        };
        by_cases.entry((&group.first.subject, &group.cases)).or_default()[side].push(at);
    }
    let pairs = by_cases.into_values().filter_map(|[gone, new]| match (&gone[..], &new[..]) {
        ([gone], [new]) => Some((*gone, *new)),
        _ => None,
    });
    pairs.collect()
}

//! The waivers and declarations that a later snapshot has, and an earlier snapshot lacks.

use foldhash::{HashMap, HashSet};

use super::change::{Change, ChangeKind};
use crate::evidence::facts::snapshot::Snapshot;
use crate::evidence::facts::stored_policy::{StoredExcuse, StoredPolicy};

/// A waiver or a declaration, from a file or from a waived finding.
#[derive(Clone, Copy)]
struct Excuse<'s> {
    /// The ids of the subject, the check and the requirement.
    ids: [Option<&'s str>; 3],
    excuses: &'s str,
    reason: &'s str,
    expires: Option<&'s str>,
}

impl<'s> Excuse<'s> {
    fn stored(entry: &'s StoredExcuse) -> Self {
        Self {
            ids: [&entry.subject, &entry.assertion, &entry.requirement].map(Option::as_deref),
            excuses: &entry.excuses,
            reason: &entry.reason,
            expires: entry.expires.as_deref(),
        }
    }

    /// Orders excuses by how long they last. An excuse with no last day lasts longest.
    fn length(&self) -> (bool, Option<&'s str>) {
        (self.expires.is_none(), self.expires)
    }

    fn until(&self) -> String {
        self.expires.map_or("with no end date".into(), |day| format!("until {day}"))
    }
}

/// The excuses in `after` that are new, or that last longer than before.
fn new_or_longer<'s>(before: Vec<Excuse<'s>>, mut after: Vec<Excuse<'s>>) -> Vec<Excuse<'s>> {
    let mut longest = HashMap::default();
    for excuse in before {
        let length = longest.entry((excuse.ids, excuse.excuses)).or_insert(excuse.length());
        *length = excuse.length().max(*length);
    }
    after.retain(|excuse| longest.get(&(excuse.ids, excuse.excuses)) < Some(&excuse.length()));
    after
}

/// The new entries of one file of excuses. Empty unless both snapshots store their policy.
fn new_entries<'s>(
    sides: [&'s Snapshot; 2],
    entries: fn(&StoredPolicy) -> &Vec<StoredExcuse>,
) -> Vec<Excuse<'s>> {
    let [Some(was), Some(now)] = sides.map(|side| side.policy.as_ref()) else { return Vec::new() };
    let [before, after] = [was, now].map(|side| entries(side).iter().map(Excuse::stored).collect());
    new_or_longer(before, after)
}

fn waived(snapshot: &Snapshot) -> Vec<Excuse<'_>> {
    let each = snapshot.release.findings.iter().filter_map(|finding| {
        let waiver = finding.waiver.as_ref()?;
        let (reason, expires) = (&*waiver.reason, waiver.expires.as_deref());
        Some(Excuse { ids: finding.ids(), excuses: &finding.code, reason, expires })
    });
    each.collect()
}

/// Each finding that is newly waived, also by an old waiver; and each new waiver that waives nothing yet.
pub fn waivers(old: &Snapshot, new: &Snapshot) -> Vec<Change> {
    let mut all = Vec::new();
    // Where results are not at hand, the findings differ for that reason alone.
    if old.unknown.is_empty() && new.unknown.is_empty()
        || old.policy.is_none()
        || new.policy.is_none()
    {
        all = new_or_longer(waived(old), waived(new));
    }
    let terms = |excuse: &Excuse<'_>| {
        (
            excuse.ids[0].map(String::from),
            excuse.excuses.to_owned(),
            excuse.reason.to_owned(),
            excuse.until(),
        )
    };
    let told: HashSet<_> = all.iter().map(terms).collect();
    let entries = new_entries([old, new], |policy| &policy.waivers);
    all.extend(entries.into_iter().filter(|entry| !told.contains(&terms(entry))));
    let change = |excuse: Excuse| {
        let message =
            format!("`{}` is waived {}: {}", excuse.excuses, excuse.until(), excuse.reason);
        Change::new(ChangeKind::NewWaiver, message).about(excuse.ids).named(excuse.excuses)
    };
    all.into_iter().map(change).collect()
}

/// The new entries of `declarations.toml`, except those of which `told` already tells. So a declaration is listed even
/// if its test has not run, or if only its last day or its expected failure changed.
pub fn declarations(old: &Snapshot, new: &Snapshot, told: &[Change]) -> Vec<Change> {
    let told = told.iter().filter(|change| change.kind == ChangeKind::NewDeclaration);
    let mut told: HashSet<_> = told.map(Change::ids).collect();
    let entries = new_entries([old, new], |policy| &policy.declarations).into_iter();
    let each = entries.filter(|entry| told.insert(entry.ids)).map(|entry| {
        let message = format!("It is declared to fail, {}. {}", entry.until(), entry.reason);
        Change::new(ChangeKind::NewDeclaration, message).about(entry.ids)
    });
    each.collect()
}

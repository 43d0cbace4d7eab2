//! What became of each decision record between two snapshots.

use super::change::{Change, ChangeKind};
use super::pairs::pairs;
use crate::config::DecisionStatus;
use crate::evidence::facts::snapshot::Decision;
use crate::words::first_few;

/// At most one change for each record.
pub fn changes(old: &[Decision], new: &[Decision]) -> Vec<Change> {
    let each = pairs(old, new, |record| &record.id).filter_map(|(id, before, after)| {
        let record = after.or(before)?;
        let mut change = match (before, after) {
            (Some(before), Some(after)) => edit(before, after)?,
            (None, _) => {
                Change::new(ChangeKind::NewDecision, format!("is new, and {}.", status(record)))
            }
            (_, None) => Change::new(ChangeKind::RemovedDecision, "is gone."),
        };
        let mut touched = record.decides.clone();
        let earlier = before.iter().flat_map(|record| &record.decides);
        touched.extend(earlier.filter(|id| !record.decides.contains(id)).cloned());
        change.message = format!("“{}” {}", record.title, change.message);
        if !touched.is_empty() {
            change.message += &format!(" It touches {}.", first_few(&touched));
        }
        Some(change.of(id))
    });
    each.collect()
}

/// The record's status, as words to follow its title.
fn status(record: &Decision) -> String {
    match record.status.as_deref() {
        _ if !record.superseded_by.is_empty() => {
            format!("is superseded by {}", first_few(&record.superseded_by))
        }
        Some(word) if word != DecisionStatus::Other.key() => format!("is {word}"),
        _ => "has no known status".into(),
    }
}

fn edit(before: &Decision, after: &Decision) -> Option<Change> {
    let (was, now) = (status(before), status(after));
    let hashes = before.fingerprint.as_ref().zip(after.fingerprint.as_ref());
    let is_reworded = hashes.is_some_and(|(was, now)| was != now) || before.title != after.title;
    let earlier = was.replacen("is ", "was ", 1).replacen("has ", "had ", 1);
    let message = match (was != now, is_reworded) {
        (true, true) => format!("{earlier}, and now {now}. Its wording changed too."),
        (true, false) => format!("{earlier}, and now {now}."),
        (false, true) => format!("{now}, and its wording changed."),
        (false, false) => return None,
    };
    let words = before.text.as_ref().zip(after.text.as_ref());
    let words = words.filter(|(was, now)| is_reworded && was != now);
    let (old, new) = words.unzip();
    Some(Change::new(ChangeKind::ChangedDecision, message).worded(old, new))
}

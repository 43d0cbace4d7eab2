//! What became of the gate's answer between two snapshots: the findings that began or ceased to block.

use foldhash::{HashMap, HashSet};

use super::change::{Change, ChangeKind};
use crate::evidence::facts::snapshot::{Finding, Snapshot};
use crate::verdict::Code;

/// `others` are the changes of every other part, among which the cause of a cleared finding is looked for.
pub fn changes(old: &Snapshot, new: &Snapshot, others: &[Change]) -> Vec<Change> {
    let (was_ready, Some(is_ready)) = (old.answer(), new.answer()) else { return Vec::new() };
    if is_ready {
        return if was_ready == Some(false) { cleared(old, new, others) } else { Vec::new() };
    }
    let kind = if was_ready.is_some() { ChangeKind::NewBlocker } else { ChangeKind::Blocker };
    let before: HashSet<_> = blockers(old).filter(|_| was_ready.is_some()).map(identity).collect();
    let fresh = blockers(new).filter(|finding| !before.contains(&identity(finding)));
    let each = fresh.map(|finding| Change {
        regression: was_ready == Some(true),
        ..about(finding, kind, &finding.message)
    });
    each.collect()
}

fn blockers(snapshot: &Snapshot) -> impl Iterator<Item = &Finding> {
    snapshot.release.findings.iter().filter(|finding| finding.blocks())
}

fn identity(finding: &Finding) -> (&str, [Option<&str>; 3]) {
    (&finding.code, finding.ids())
}

fn about(finding: &Finding, kind: ChangeKind, sentence: &str) -> Change {
    let message = format!("`{}`: {sentence}", finding.code);
    Change::new(kind, message.trim_end_matches([':', ' '])).about(finding.ids())
}

/// Each finding that blocked before, with why it no longer blocks.
fn cleared(old: &Snapshot, new: &Snapshot, others: &[Change]) -> Vec<Change> {
    let findings = new.release.findings.iter();
    let remaining: HashMap<_, _> = findings.map(|finding| (identity(finding), finding)).collect();
    // The changes are in order of seriousness, so the first that is about a topic is kept.
    let by_topic: HashMap<_, _> =
        others.iter().rev().map(|change| (change.ids(), change)).collect();
    let release = others.iter().find(|change| change.topic() == "release");
    let each = blockers(old).map(|finding| {
        let [subject, ..] = finding.ids();
        let of_subject = || by_topic.get(&[subject, None, None]).filter(|_| subject.is_some());
        let own = by_topic.get(&finding.ids()).filter(|_| finding.ids() != [None; 3]);
        let of_goals = release.as_ref().filter(|_| finding.code == Code::GoalUnmet.key());
        let cause = match (remaining.get(&identity(finding)), own.or_else(of_subject).or(of_goals))
        {
            (Some(same), _) if same.waiver.is_some() => "It is still there, and is now waived.",
            (Some(_), _) => "It is still there, and is now only a notice.",
            (None, Some(change)) => &change.message,
            (None, None) => "The gate no longer finds this.",
        };
        about(finding, ChangeKind::Unblocked, cause)
    });
    each.collect()
}

//! How many checks were good, and how many bad, in each snapshot; and how strong its tests were.

use std::collections::HashSet;

use super::scores::Percent;
use super::{changes, checks};
use crate::evidence::facts::snapshot::{Snapshot, verdict};
use crate::verdict::{Code, Grade, Label, State, Tone};

/// Every tone up to `Claim`, which no check has.
const TONES: usize = Tone::Claim as usize;

/// How many checks and cells had each tone.
pub fn tally(snapshot: &Snapshot) -> [usize; TONES] {
    let mut counts = [0; TONES];
    // The first snapshots stored no state. They keep the age of a test report only as a finding,
    // which casts doubt on its whole subject.
    let stale: HashSet<_> = (snapshot.release.findings.iter())
        .filter(|it| it.code == Code::StaleEvidence.key())
        .filter_map(|it| Some((it.subject.as_ref()?, it.assertion.as_ref())))
        .collect();
    for subject in &snapshot.subjects {
        let checks = subject.assertions.iter().map(|it| {
            let is_stale = it.state.is_none()
                && [None, Some(&it.id)].iter().any(|id| stale.contains(&(&subject.id, *id)));
            match tone(checks::state(it).map(State::label)) {
                tone if is_stale && tone != Tone::Bad => Tone::Doubt,
                tone => tone,
            }
        });
        let cells = changes::newest_grades(Some(subject)).into_iter();
        let cells = cells.map(|(_, word)| tone(verdict(word).map(Grade::label)));
        checks.chain(cells).for_each(|tone| counts[tone as usize] += 1);
    }
    counts
}

/// How many checks passed only on a retry. `None` if the snapshot says that of no check.
pub fn flaky(snapshot: &Snapshot) -> Option<usize> {
    let all = snapshot.subjects.iter().flat_map(|it| &it.assertions);
    let said = all.clone().filter_map(checks::is_flaky).map(usize::from).reduce(|a, b| a + b);
    said.or((all.count() == 0).then_some(0))
}

/// The score of all its conclusive mutation reports together; empty if it has none. `None` if the
/// snapshot does not say.
pub fn mutation_score(snapshot: &Snapshot) -> Option<String> {
    let each = snapshot.subjects.iter().map(|it| it.mutations.as_ref());
    let reports = each.collect::<Option<Vec<_>>>()?.into_iter().flatten();
    let score = Percent::of(reports.filter(|it| it.score.is_some()));
    Some(score.map(|it| it.to_string()).unwrap_or_default())
}

/// A word that this release does not know is a doubt.
fn tone(label: Option<Label>) -> Tone {
    label.map_or(Tone::Doubt, |it| it.tone)
}

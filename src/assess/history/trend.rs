//! For each snapshot: how many checks were good or bad, how many were flaky, and the mutation score.

use std::collections::HashSet;

use super::scores::Percent;
use super::{checks, subjects};
use crate::evidence::facts::snapshot::{Snapshot, verdict};
use crate::verdict::{Code, Grade, Label, State, Tone};

/// How many [`Tone`]s (colours of verdict) a check can have: all but the last, `Claim`, which is for requirements.
const TONES: usize = Tone::Claim as usize;

/// How many of the snapshot's checks and cells had each [`Tone`], such as good or bad.
pub fn tally(snapshot: &Snapshot) -> [usize; TONES] {
    let mut counts = [0; TONES];
    // The oldest snapshots store no state for a check, so staleness is read from their `stale-evidence` findings. Such
    // a finding that names no check applies to every check of its subject.
    let stale: HashSet<_> = (snapshot.release.findings.iter())
        .filter(|finding| finding.code == Code::StaleEvidence.key())
        .filter_map(|finding| Some((finding.subject.as_ref()?, finding.assertion.as_ref())))
        .collect();
    for subject in &snapshot.subjects {
        let checks = subject.assertions.iter().map(|check| {
            let is_stale = check.state.is_none()
                && [None, Some(&check.id)].iter().any(|id| stale.contains(&(&subject.id, *id)));
            match tone(checks::state(check).map(State::label)) {
                tone if is_stale && tone != Tone::Bad => Tone::Doubt,
                tone => tone,
            }
        });
        let cells = subjects::newest_grades(Some(subject)).into_iter();
        let cells = cells.map(|(_, word)| tone(verdict(word).map(Grade::label)));
        checks.chain(cells).for_each(|tone| counts[tone as usize] += 1);
    }
    counts
}

/// How many checks passed only on a retry. `None` if the snapshot does not record flakiness.
pub fn flaky(snapshot: &Snapshot) -> Option<usize> {
    let all = snapshot.subjects.iter().flat_map(|subject| &subject.assertions);
    let said = all.clone().filter_map(checks::is_flaky).map(usize::from).reduce(|a, b| a + b);
    said.or((all.count() == 0).then_some(0))
}

/// The score of all the snapshot's conclusive mutation reports together. The text is empty if there are no
/// such reports. `None` if the snapshot does not record mutation reports.
pub fn mutation_score(snapshot: &Snapshot) -> Option<String> {
    let each = snapshot.subjects.iter().map(|subject| subject.mutations.as_ref());
    let reports = each.collect::<Option<Vec<_>>>()?.into_iter().flatten();
    let score = Percent::of(reports.filter(|report| report.score.is_some()));
    Some(score.map(|score| score.to_string()).unwrap_or_default())
}

/// The tone of a stored verdict. A verdict that this version does not know has no label, and gets `Tone::Doubt`.
fn tone(label: Option<Label>) -> Tone {
    label.map_or(Tone::Doubt, |label| label.tone)
}

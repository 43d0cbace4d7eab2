//! What became of each subject's checks, grades and scores between two snapshots.

use std::collections::BTreeMap;

use super::change::{Change, ChangeKind};
use super::movement::{Move, movement};
use super::pairs::pairs;
use super::{checks, scores};
use crate::evidence::facts::snapshot::{Snapshot, Subject};
use crate::verdict::Grade;
use crate::version;

/// At most one change for each check. A subject whose results are not known on both sides is left out.
pub fn changes(old: &Snapshot, new: &Snapshot) -> Vec<Change> {
    let mut changes = Vec::new();
    for (id, before, after) in pairs(&old.subjects, &new.subjects, |subject| &subject.id) {
        if old.unknown.iter().chain(&new.unknown).any(|unknown| unknown == id) {
            continue;
        }
        // Long lists are cut for display, so a fall in the mutation score comes before the checks that turned flaky.
        let scores = scores::changes(before, after).into_iter().map(|moved| (None, Some(moved)));
        let [checks_before, checks_after] =
            [before, after].map(|side| side.map_or(&[][..], |subject| &subject.assertions));
        let of_checks = pairs(checks_before, checks_after, |check| &check.id)
            .map(|(check, before, after)| (Some(check), checks::change(before, after)));
        let [cells_before, cells_after] = [before, after].map(newest_grades);
        let of_cells =
            pairs(&cells_before, &cells_after, |(cell, _)| cell).map(|(id, old, new)| {
                (Some(id), grade(old.map(|cell| cell.1), new.map(|cell| cell.1)))
            });
        for (check, moved) in scores.chain(of_checks).chain(of_cells) {
            let Some((kind, message)) = moved else { continue };
            changes.push(Change::new(kind, message).about([Some(id), check, None]));
        }
    }
    changes
}

/// The change in one cell's grade. A new cell is a regression only if its grade would raise a finding.
pub fn grade(before: Option<&str>, after: Option<&str>) -> Option<Move> {
    let good = if before.is_none() { Grade::Unsupported } else { Grade::Pass };
    let (kind, message) = movement("It", before, after, Grade::badness, good)?;
    let (None, Some(grade)) = (before, after) else { return Some((kind, message)) };
    let kind = if kind.part().is_regression() { kind } else { ChangeKind::Added };
    Some((kind, format!("It is new, and graded {grade}.")))
}

/// Each cell of a library's newest version, with its grade.
pub fn newest_grades(subject: Option<&Subject>) -> Vec<(String, &str)> {
    let mut by_version = BTreeMap::<&str, Vec<_>>::new();
    for graded in subject.iter().flat_map(|subject| &subject.grades) {
        let cell = format!("{}/{}", graded.scenario, graded.provider);
        by_version.entry(&graded.version).or_default().push((cell, &*graded.grade));
    }
    let mut versions: Vec<_> = by_version.into_iter().collect();
    version::sort(&mut versions, |(version, _)| version);
    versions.pop().map(|(_, cells)| cells).unwrap_or_default()
}

//! What became of a subject's mutation scores between two snapshots.

use std::collections::BTreeMap;
use std::fmt;

use super::change::ChangeKind;
use super::movement::Move;
use crate::config::is_run_folder;
use crate::evidence::facts::snapshot::{Mutation, Subject};

/// A mutation score, in hundredths of a per cent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Percent(u32);

impl Percent {
    /// The score of several reports together. `None` if any of the reports is inconclusive.
    pub fn of<'m>(reports: impl IntoIterator<Item = &'m Mutation>) -> Option<Self> {
        let (mut noticed, mut survived) = (0.0, 0.0);
        for report in reports {
            report.score?;
            noticed += report.killed as f64 + report.timed_out as f64;
            survived += report.survived as f64;
        }
        let tested = noticed + survived;
        (tested > 0.0).then(|| Self((noticed / tested * 10_000.0).round() as u32))
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", f64::from(self.0) / 100.0)
    }
}

/// Two groups of mutation reports to compare: `[old snapshot's, new snapshot's]`.
type Sides<'s> = [Vec<&'s Mutation>; 2];

/// The changes in a subject's mutation scores. A report is compared with the earlier report of the same name. A tool's
/// remaining reports are pooled, so that renaming or splitting a report does not show as a change.
pub fn changes(before: Option<&Subject>, after: Option<&Subject>) -> Vec<Move> {
    let mut by_name = BTreeMap::<_, Sides>::new();
    for (side, subject) in [before, after].into_iter().enumerate() {
        let Some(subject) = subject else { continue };
        let Some(reports) = &subject.mutations else { return Vec::new() };
        for report in reports {
            by_name.entry((&*report.tool, lasting_name(report))).or_default()[side].push(report);
        }
    }
    let mut compared = BTreeMap::<_, Sides>::new();
    for ((tool, name), [old, new]) in by_name {
        let name = (!old.is_empty() && !new.is_empty()).then_some(name);
        let sides = compared.entry((tool, name)).or_default();
        sides[0].extend(old);
        sides[1].extend(new);
    }
    let has_several = compared.len() > 1;
    compared.values().filter_map(|sides| change(sides, has_several)).collect()
}

/// The report's path without its run folder, whose name differs each time. This matches a report across snapshots.
fn lasting_name(report: &Mutation) -> Vec<&str> {
    report.file.split('/').filter(|part| !is_run_folder(part)).collect()
}

fn change([old, new]: &Sides, names_file: bool) -> Option<Move> {
    let Mutation { tool, file, .. } = new.first().or(old.first())?;
    let source = if names_file { format!("{tool}, {file}") } else { tool.clone() };
    let [was, now] = [old, new].map(|reports| Percent::of(reports.iter().copied()));
    let (kind, what) = match (was, now) {
        _ if was == now => return None,
        (Some(was), Some(now)) if now < was => {
            (ChangeKind::Weaker, format!("fell from {was} to {now}"))
        }
        (Some(was), Some(now)) => (ChangeKind::Other, format!("rose from {was} to {now}")),
        (Some(was), None) if new.is_empty() => {
            (ChangeKind::Weaker, format!("was {was}, and its report is gone"))
        }
        (Some(was), None) => (ChangeKind::Weaker, format!("was {was}, and the new run gives none")),
        (None, now) => (ChangeKind::Other, format!("is {}, where there was none", now?)),
    };
    Some((kind, format!("Its mutation score ({source}) {what}.")))
}

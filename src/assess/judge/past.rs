//! Each check's history: what the previous report says of it, and this build's outcome. No verdict depends on it.

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;

use crate::assess::model::{Check, History, RunVerdict, Source};
use crate::evidence::facts::Snapshot;
use crate::evidence::facts::snapshot::{Assertion, Stored, verdict};
use crate::verdict::{Mark, Outcomes, Subject};

pub fn extend(
    subject: &Subject,
    runs: &[RunVerdict],
    previous: Option<&Snapshot>,
    as_of: Date,
    checks: &mut [Check],
) {
    let then = previous
        .and_then(|it| Some((it.as_of, it.subjects.iter().find(|old| old.id == subject.id())?)));
    let by_id: HashMap<_, _> =
        then.iter().flat_map(|it| &it.1.assertions).map(|it| (&*it.id, it)).collect();
    let files = previous.and_then(|it| it.evidence.as_ref());
    let seen = files.map(|all| all.iter().filter_map(|it| it.sha256.as_deref()).collect());
    for check in checks {
        let Some(mark) = check.kind().map(|it| Mark::of(it, check.is_flaky())) else { continue };
        let (mut before, since) = then
            .zip(by_id.get(&*check.id))
            .map(|((day, _), old)| stored(old, day))
            .unwrap_or_default();
        // If the reports' hashes cannot show whether this is a new build, it counts as new only if
        // its outcome differs from the last.
        let is_same_build = seen
            .as_ref()
            .and_then(|seen| was_seen(check, runs, seen))
            .unwrap_or(before.marks().last() == Some(&mark));
        if is_same_build {
            before = before.without_newest();
        }
        let today = check.deciding().and_then(|it| it.ran_at).map_or(as_of, |it| it.day);
        check.history = History {
            outcomes: before.then(mark),
            failing_since: mark.is_failing().then(|| since.unwrap_or(today)),
        };
    }
}

/// Whether each report of `check`, and each record of those, has one of these hashes. `None` if it has no report.
fn was_seen(check: &Check, runs: &[RunVerdict], hashes: &HashSet<&str>) -> Option<bool> {
    let reported = check.statements.iter().filter(|it| !matches!(it.source, Source::Silence));
    let files = reported.flat_map(|it| {
        let record = it.run.and_then(|at| runs.get(at.0)?.run.record);
        record.map(|(file, _)| file).into_iter().chain([it.file])
    });
    files.map(|file| hashes.contains(&*file.sha256)).reduce(|a, b| a && b)
}

/// Its outcomes up to `day`; and since when it had been failing, if it was.
fn stored(old: &Assertion, day: Date) -> (Outcomes, Option<Date>) {
    let only = old
        .outcome
        .as_deref()
        .and_then(verdict)
        .map(|it| Outcomes::default().then(Mark::of(it, false)));
    let outcomes = match old.history {
        Stored::Whole(outcomes) => outcomes,
        Stored::Absent => only.unwrap_or_default(),
        Stored::Damaged => Outcomes::default(),
    };
    let since = if let Stored::Whole(since) = old.failing_since { since } else { day };
    (outcomes, outcomes.marks().last().is_some_and(|it| it.is_failing()).then_some(since))
}

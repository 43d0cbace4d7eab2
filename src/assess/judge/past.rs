//! Each check's history: its outcomes in the previous `report.json`, and in this build. No verdict depends on this.

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;

use crate::assess::model::{Check, History, RunVerdict};
use crate::evidence::facts::Snapshot;
use crate::evidence::facts::snapshot::{Assertion, FirstFailure, Stored, verdict};
use crate::verdict::{Mark, Outcomes, Subject};

pub fn extend(
    subject: &Subject,
    runs: &[RunVerdict],
    previous: Option<&Snapshot>,
    as_of: Date,
    checks: &mut [Check],
) {
    let subjects = previous.iter().flat_map(|report| &report.subjects);
    let then = subjects.filter(|old| old.id == subject.id()).take(1);
    let by_id: HashMap<_, _> =
        then.flat_map(|old| &old.assertions).map(|old| (&*old.id, old)).collect();
    let files = previous.and_then(|report| report.evidence.as_ref());
    let seen = files.map(|all| all.iter().filter_map(|file| file.sha256.as_deref()).collect());
    for check in checks {
        let Some(mark) = check.kind().map(|kind| Mark::of(kind, check.is_flaky())) else {
            continue;
        };
        let old = by_id.get(&*check.id).zip(previous);
        let (mut before, earlier) =
            old.map(|(old, then)| stored(old, then.as_of)).unwrap_or_default();
        // Building the site again from the same reports must not add to the history, so replace the newest entry then.
        // If the reports' hashes cannot show that, assume it when the outcome equals the newest entry.
        let by_hashes = seen.as_ref().and_then(|seen| was_seen(check, runs, seen));
        if by_hashes.unwrap_or(before.marks().last() == Some(&mark)) {
            before = before.without_newest();
        }
        let outcomes = before.then(mark);
        let now = || mark.is_failing().then(|| failure_now(check, runs, as_of));
        let first_failure = earlier.or_else(now).filter(|_| outcomes.ends_failing()).map(Box::new);
        check.history = History { outcomes, first_failure };
    }
}

fn failure_now(check: &Check, runs: &[RunVerdict], as_of: Date) -> FirstFailure {
    let result = check.deciding();
    let record = result.and_then(|result| runs.get(result.run?.0)?.run.record());
    FirstFailure {
        day: result.and_then(|result| result.ran_at).map_or(as_of, |at| at.day),
        commit: record.and_then(|record| record.commit.clone()),
    }
}

/// Whether the previous build, whose files have `hashes`, had all this check's reports and records. `None` if none.
fn was_seen(check: &Check, runs: &[RunVerdict], hashes: &HashSet<&str>) -> Option<bool> {
    let reported = check.statements.iter().filter(|statement| !statement.is_silence());
    let files = reported.flat_map(|statement| {
        let record = statement.run.and_then(|at| runs.get(at.0)?.run.record);
        record.map(|(file, _)| file).into_iter().chain([statement.file])
    });
    files.map(|file| hashes.contains(&*file.sha256)).reduce(|a, b| a && b)
}

/// A check's history from the previous report, dated `day`; and its first failure, if it was failing.
fn stored(old: &Assertion, day: Date) -> (Outcomes, Option<FirstFailure>) {
    let only = old.outcome.as_deref().and_then(verdict);
    let outcomes = match (&old.history, only) {
        (Stored::Whole(outcomes), _) => *outcomes,
        (Stored::Absent, Some(only)) => Outcomes::default().then(Mark::of(only, false)),
        (Stored::Absent | Stored::Damaged, _) => Outcomes::default(),
    };
    // Earlier releases stored only `failing_since`.
    let day = if let Stored::Whole(since) = old.failing_since { since } else { day };
    let first =
        || old.first_failure.as_deref().cloned().unwrap_or(FirstFailure { day, commit: None });
    (outcomes, outcomes.ends_failing().then(first))
}

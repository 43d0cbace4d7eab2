//! Adding this push's outcomes to the history on the branch.

use std::collections::BTreeMap;

use jiff::civil::Date;

use crate::assess::{Check, Verdicts};
use crate::config::Config;
use crate::evidence::facts::history::{CheckHistory, FORMAT, History, SubjectHistory};
use crate::evidence::pulled;

/// A job may push only some suites or shards, so a check that a push lacks keeps its history for this many days.
const DAYS_ABSENT: i32 = 90;

/// The new content of the history's file. `None` if the file need not change.
pub fn updated<'v>(
    subjects: impl Iterator<Item = &'v Verdicts<'v>>,
    config: &Config,
) -> Option<Vec<u8>> {
    let (stored, today) = (pulled::history(&config.layout), config.policy.today);
    let is_damaged = matches!(stored, Some(Err(_)));
    let before = stored.and_then(Result::ok).map(|history| history.subjects).unwrap_or_default();
    let current = subjects.filter(|verdicts| !verdicts.lacks_run_of_this_code());
    let mut after: BTreeMap<_, _> =
        current.map(|verdicts| (verdicts.subject.to_string(), of(verdicts))).collect();
    after.retain(|_, subject| !subject.checks.is_empty());
    if after.is_empty() && !is_damaged {
        return None;
    }
    for (id, earlier) in &before {
        let same_files =
            || SubjectHistory { files: earlier.files.clone(), ..SubjectHistory::default() };
        carry_absent(earlier, after.entry(id.clone()).or_insert_with(same_files), today);
    }
    after.retain(|_, subject| !subject.checks.is_empty());
    let has_changed = is_damaged || after != before;
    let history = History { format: FORMAT.into(), day: today, subjects: after };
    has_changed.then(|| serde_json::to_vec(&history).unwrap_or_default())
}

fn of(verdicts: &Verdicts) -> SubjectHistory {
    let records = verdicts.runs.iter().filter_map(|verdict| Some(verdict.run.record?.0));
    let mut files: Vec<_> = verdicts
        .dossier
        .files()
        .into_iter()
        .chain(records)
        .map(|file| file.sha256.clone())
        .collect();
    files.sort();
    files.dedup();
    let entry = |Check { id, history, .. }: &Check| {
        let (outcomes, first_failure) = (history.outcomes, history.first_failure.clone());
        (String::from(&**id), CheckHistory { outcomes, first_failure, absent_since: None })
    };
    let with_outcome =
        verdicts.checks.iter().filter(|check| !check.history.outcomes.marks().is_empty());
    SubjectHistory { files, checks: with_outcome.map(entry).collect() }
}

fn carry_absent(earlier: &SubjectHistory, now: &mut SubjectHistory, today: Date) {
    for (id, check) in &earlier.checks {
        let since = check.absent_since.unwrap_or(today);
        if !now.checks.contains_key(id) && (today - since).get_days() <= DAYS_ABSENT {
            now.checks
                .insert(id.clone(), CheckHistory { absent_since: Some(since), ..check.clone() });
        }
    }
}

//! When evidence was made, if it does not say itself.
//! Never from mtime or git: a fresh clone would make every proof new.

use std::collections::HashMap;

use jiff::civil::Date;

use super::facts::Fact;
use super::file::{DataFile, Reading};
use super::runs::RunFolder;
use crate::config::Policy;
use crate::diagnostic::Problem;
use crate::route::url;
use crate::source::date::{self, Moment};

/// Gives the date of each record to those of its reports that have none.
pub fn date_reports(files: &mut [DataFile], runs: &[RunFolder], policy: &Policy) {
    for run in runs {
        let ran_at = run.record(files).and_then(|record| record.ran_at);
        let is_cached = run.record(files).is_some_and(|record| record.is_cached);
        let date = |own: &mut Option<Moment>| *own = own.or(ran_at);
        for at in &run.files {
            match &mut files[*at].reading {
                Reading::Fact(Fact::Tests(report)) => {
                    // A build tool vouches for the old report that it leaves alone, and a clock may be wrong.
                    let is_trusted = !is_cached && !policy.is_in_the_future(report.ran_at);
                    report.ran_at =
                        report.ran_at.filter(|_| is_trusted).or(ran_at).or(report.ran_at)
                }
                Reading::Fact(Fact::Mutation(run)) => date(&mut run.ran_at),
                Reading::Fact(Fact::Proofs(report)) => date(&mut report.ran_at),
                Reading::Fact(Fact::Grades(results)) => date(&mut results.ran_at),
                Reading::Fact(Fact::Trials(trials)) => {
                    trials.iter_mut().for_each(|it| date(&mut it.ran_at))
                }
                _ => {}
            }
        }
    }
}

/// Dates each trial: from its file, else a `run.toml` beside it, else the file's name.
pub fn date_trials(files: &mut [DataFile], as_of: Date) {
    let beside: HashMap<String, Moment> = files
        .iter()
        .filter_map(|file| match file.reading {
            Reading::Fact(Fact::RunDate(moment)) => Some((file.folder().to_owned(), moment)),
            _ => None,
        })
        .collect();
    // A day's grace, for time zones.
    let latest = as_of.tomorrow().unwrap_or(as_of);
    for file in files {
        let Reading::Fact(Fact::Trials(trials)) = &mut file.reading else { continue };
        let (folder, name) = url::split(&file.name);
        let fallback = beside
            .get(folder)
            .copied()
            .or_else(|| Some(Moment { day: date::find_iso(name)?, time: None }));
        for trial in trials.iter_mut() {
            trial.ran_at = trial.ran_at.or(fallback);
        }
        let future = trials
            .iter()
            .find_map(|trial| Some((trial.ran_at.filter(|at| at.day > latest)?.day, trial.line)));
        if let Some((day, line)) = future {
            let message = format!("it is dated {day}, which is after the as-of date {as_of}");
            file.reading = Reading::Unreadable(
                Problem::new(
                    message,
                    "Correct the date: a run in the future would never go stale.",
                )
                .at(line),
            );
        }
    }
}

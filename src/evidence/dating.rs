//! Dates for evidence that has no date of its own. They never come from a file's modification time or from git, because
//! a fresh clone would then make every proof new.

use std::collections::HashMap;

use jiff::civil::Date;

use super::facts::Fact;
use super::facts::run::RunRecord;
use super::file::{DataFile, Reading};
use super::runs::RunFolder;
use crate::config::Policy;
use crate::diagnostic::Problem;
use crate::route::url;
use crate::source::date::{self, Moment};

/// Gives the date in each run's record to the reports of that run that have no date, or a doubtful one.
pub fn date_reports(files: &mut [DataFile], runs: &[RunFolder], policy: &Policy) {
    for run in runs {
        let Some(&RunRecord { ran_at, is_cached, .. }) = run.record(files) else { continue };
        let date = |own: &mut Option<Moment>| *own = own.or(ran_at);
        for at in &run.files {
            let file = &mut files[*at];
            if ran_at.is_some() {
                file.bad_date = None;
            }
            let Reading::Fact(fact) = &mut file.reading else { continue };
            match fact {
                // The run's date wins if a build tool reused a cached report, or if the report is dated in the future.
                Fact::Tests(report) if is_cached || policy.is_in_the_future(report.ran_at) => {
                    report.ran_at = ran_at.or(report.ran_at)
                }
                Fact::Tests(report) => date(&mut report.ran_at),
                Fact::Mutation(run) => date(&mut run.ran_at),
                Fact::Proofs(report) => date(&mut report.ran_at),
                Fact::Grades(results) => date(&mut results.ran_at),
                Fact::Trials(trials) => trials.iter_mut().for_each(|trial| date(&mut trial.ran_at)),
                _ => {}
            }
        }
    }
}

/// Dates each trial that has no date: from a `run.toml` in the same folder, or else from the name of its file.
pub fn date_trials(files: &mut [DataFile], as_of: Date) {
    let run_dates = files.iter().filter_map(|file| match file.fact()? {
        Fact::RunDate(moment) => Some((file.folder().to_owned(), *moment)),
        _ => None,
    });
    let run_dates: HashMap<_, _> = run_dates.collect();
    for file in files {
        let Reading::Fact(Fact::Trials(trials)) = &mut file.reading else { continue };
        let (folder, name) = url::split(&file.name);
        let from_name = || Some(Moment { day: date::find_iso(name)?, time: None });
        let fallback = run_dates.get(folder).copied().or_else(from_name);
        trials.iter_mut().for_each(|trial| trial.ran_at = trial.ran_at.or(fallback));
        let mut dates = trials.iter().filter_map(|trial| Some((trial.ran_at?, trial.line)));
        if let Some((Moment { day, .. }, line)) = dates.find(|(at, _)| at.is_in_the_future(as_of)) {
            let message = format!("it is dated {day}, which is after the as-of date {as_of}");
            let hint = "Correct the date: a run in the future would never go stale.";
            file.reading = Reading::Unreadable(Problem::new(message, hint).at(line));
        }
    }
}

//! Where each test and each surviving mutant is in the repository.

mod frames;
mod logs;
mod repository;
mod reruns;
mod statements;

use std::collections::HashSet;

use super::facts::Fact;
use super::file::{DataFile, Reading};
use super::runs::RunFolder;
use crate::config::Config;
use crate::redact::Text;
use crate::runners::results::{Case, Place};
use repository::Repository;

/// Removes log lines from each failure, and notes which statements of the test's source failed. `current` has the
/// folders of the runs that tested this code. Only in their reports do line numbers match the checkout.
pub fn read_failures_with_source(files: &mut [DataFile], config: &Config, current: &HashSet<&str>) {
    let mut repository = Repository::new(config);
    for file in files {
        let has_source = current.contains(file.folder());
        for case in file.tests_mut().into_iter().flat_map(|report| &mut report.cases) {
            logs::leave_out(case, &mut repository);
            for failure in &mut case.failures {
                let mut found = Vec::new();
                if has_source {
                    found = statements::from_source(failure, case.id.written(), &mut repository);
                }
                if found.is_empty() {
                    found.extend(statements::as_printed(failure));
                }
                failure.statements = found.iter().map(|code| config.scrubber.text(code)).collect();
                failure.origin = frames::origin(failure, case.id.written());
            }
        }
    }
}

pub fn settle(files: &mut [DataFile], runs: &[RunFolder], config: &Config) {
    let mut repository = Repository::new(config);
    for file in files.iter_mut() {
        match &mut file.reading {
            Reading::Fact(Fact::Tests(report)) => {
                for case in &mut report.cases {
                    case.place = of_case(case, &mut repository);
                }
            }
            Reading::Fact(Fact::Mutation(run)) => {
                let mut find =
                    |file: &Text| Some((file.clone(), repository.find(file.written(), "")?));
                run.paths = run.survivors.iter().filter_map(|mutant| find(&mutant.file)).collect();
            }
            _ => {}
        }
    }
    reruns::add(files, runs, config, &repository);
}

/// The file and line that the report gives for a test. If the report lacks either, it is taken from the frame of the
/// test's failure that is likeliest to be in the test itself.
fn of_case(case: &Case, repository: &mut Repository) -> Option<Place> {
    let given = case.file.as_deref().and_then(|file| repository.find(file, ""));
    let line = case.line.filter(|line| *line > 0);
    let Some(failure) = case.failures.first().filter(|_| given.is_none() || line.is_none()) else {
        return given.map(|path| Place { path, line });
    };
    let id = case.id.written();
    // Go's trace also holds the test's logs, so the test's last error is searched first.
    let texts = failure.parts.last().map(|part| &part.trace).into_iter();
    let texts = texts.chain([&failure.trace, &failure.message]);
    let frames = texts.flat_map(|text| frames::of(text.written(), id));
    let mut places: Vec<_> = frames.filter_map(|frame| repository.place_of(&frame)).collect();
    // In a report made from Go's output, a test's logs come before its error.
    let first_file = failure.trace.split(':').next().unwrap_or_default();
    if failure.parts.is_empty() && first_file.ends_with(".go") {
        places.reverse();
    }
    let Some(path) = given else {
        return places.into_iter().min_by_key(|place| frames::test_file_rank(&place.path.name, id));
    };
    places.into_iter().find(|place| place.path == path).or(Some(Place { path, line }))
}

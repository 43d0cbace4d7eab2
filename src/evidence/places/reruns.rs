//! Gives each test that did not pass the command that runs it again, from the top of the repository.

use super::repository::Repository;
use crate::config::Config;
use crate::evidence::facts::run::RunRecord;
use crate::evidence::file::DataFile;
use crate::evidence::runs::RunFolder;
use crate::redact::MARK_START;
use crate::route::url;
use crate::runners::command::quoted;
use crate::runners::one_test::{SuiteCommand, as_operand};
use crate::runners::results::Case;
use crate::source::walk;

/// A command of more bytes is not shown. Nor is one worked out for a test with a longer id than `LONGEST_ID`.
const LONGEST_COMMAND: usize = 2000;
const LONGEST_ID: usize = 500;

pub fn add(files: &mut [DataFile], runs: &[RunFolder], config: &Config, repository: &Repository) {
    for run in runs {
        let reports = run.files.iter().filter_map(|at| files[*at].tests());
        let is_needed = reports.flat_map(|report| &report.cases).any(Case::needs_clues);
        let record = run.record(files).filter(|_| is_needed);
        let Some((suite, dir)) = record.and_then(|record| suite_command(record, config)) else {
            continue;
        };
        for at in &run.files {
            let cases = files[*at].tests_mut().into_iter().flat_map(|report| &mut report.cases);
            for case in cases.filter(|case| case.needs_clues()) {
                let line = line_for(case, &suite, &dir, repository);
                // A command in which something was redacted would not run the test.
                let command = line.map(|line| config.scrubber.text(&line));
                if let Some(command) = command.filter(|command| !command.contains(MARK_START)) {
                    case.clues.get_or_insert_default().command = Some(command);
                }
            }
        }
    }
}

/// The run's command, and its folder from the top of the repository.
fn suite_command(record: &RunRecord, config: &Config) -> Option<(SuiteCommand, String)> {
    let (root, top) = (&config.layout.root, &config.layout.repository);
    let own = record.dir.as_deref().unwrap_or_default();
    let dir = url::join(&walk::relative(root, top), own);
    if record.is_of_another_repository() || own.starts_with('/') || dir.starts_with("..") {
        return None;
    }
    let has_our_report = record.asked_for.as_ref().is_some_and(Vec::is_empty);
    let suite =
        SuiteCommand::new(&record.words()?, record.runner(), &top.join(&dir), has_our_report);
    Some((suite?, dir))
}

fn line_for(
    case: &Case,
    suite: &SuiteCommand,
    dir: &str,
    repository: &Repository,
) -> Option<String> {
    if case.id.is_redacted() || case.id.contains(MARK_START) || case.id.len() > LONGEST_ID {
        return None;
    }
    let find_file = |ending: &str| {
        let mut files = repository.ending_with(ending);
        files.retain(|file| dir.is_empty() || url::is_in(dir, file));
        // Among several, take the file that the failure names, or else the one at that very path from `dir`.
        let named = case.place.as_ref().map(|place| place.path.name.to_string());
        let mut likeliest = named.into_iter().chain([url::join(dir, ending)]);
        let file = match files[..] {
            [only] => only.into(),
            _ => likeliest.find(|file| files.contains(&&**file))?,
        };
        Some(url::relative(&url::join(dir, "file"), &file))
    };
    let line = match (suite.for_test(case, &find_file)?, dir) {
        (line, "") => line,
        (line, dir) => format!("(cd {} && {line})", quoted(&as_operand(dir))),
    };
    (line.len() <= LONGEST_COMMAND && !line.contains(char::is_control)).then_some(line)
}

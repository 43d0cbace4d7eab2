//! Builds the POSIX shell commands that a finding suggests as its fix, such as `proofbook run unit --env linux`.

use crate::assess::model::{Check, Run, Step, Verdicts};
use crate::config::{STORE, is_run_folder};
use crate::evidence::facts::run::{RunRecord, Shard};
use crate::route::url;
use crate::runners::command;
use crate::verdict::{Kind, Role, Subject};

fn name(subject: &Subject) -> String {
    command::quoted(subject.as_typed())
}

/// Runs a suite's saved command.
pub fn run_saved(subject: &Subject, env: Option<&str>, shard: Option<Shard>) -> Step {
    let mut line = format!("proofbook run {}", name(subject));
    if let Some(env) = env {
        // Write `--env=-x` for a name that starts with a dash, so that the name is not parsed as a flag.
        let separator = if env.starts_with('-') { "=" } else { " " };
        line += &format!(" --env{separator}{}", command::quoted(env));
    }
    line.extend(
        shard.filter(|part| *part != Shard::WHOLE).map(|shard| format!(" --shard {shard}")),
    );
    Step::new(line)
}

/// Repeats `run` on the code in this checkout. `None` if the run's record does not say how.
pub fn again(subject: &Subject, run: &Run) -> Option<Step> {
    let record = run.record()?;
    match run.kept?.is_saved_command {
        true => Some(run_saved(subject, record.env.as_deref(), record.shard)),
        false => recording(subject, run, &record.words()?, false),
    }
}

/// Repeats a run that has a result for `check`, preferring a run that counts.
pub fn rerun(verdicts: &Verdicts, check: &Check) -> Option<Step> {
    if verdicts.dossier.repository.is_some() {
        return None;
    }
    let statements = check.deciding().into_iter().chain(&check.statements);
    let runs = statements.filter_map(|statement| Some(&verdicts.runs[statement.run?.0].run));
    again(&verdicts.subject, runs.min_by_key(|run| run.role() != Role::Counts)?)
}

/// Saves the command of `run` as the whole suite, and runs it.
pub fn save(subject: &Subject, run: &Run) -> Option<Step> {
    let record = run.record().filter(|record| record.split() == Shard::WHOLE)?;
    let words = record.words().filter(|_| subject.kind() == Kind::Suite)?;
    let can_be_saved = command::narrowing(&words, record.runner()).is_none_or(|by| by.can_be_saved);
    recording(subject, run, &words, true).filter(|_| can_be_saved)
}

/// If the command of `run` has a test filter that cannot be saved, such as pytest's `--lf`, returns a step that saves
/// the command without its filters. Otherwise `None`.
pub fn save_whole(subject: &Subject, run: &Run) -> Option<Step> {
    let record = run.record()?;
    let words = record.words()?;
    command::narrowing(&words, record.runner()).filter(|filter| !filter.can_be_saved)?;
    recording(subject, run, &command::without_narrowing(&words, record.runner())?, true)
}

/// Runs the command of a partial run again, without the filters that left tests out.
pub fn whole(subject: &Subject, run: &Run) -> Option<Step> {
    let record = run.record()?;
    recording(subject, run, &command::without_narrowing(&record.words()?, record.runner())?, false)
}

/// Saves and runs `usual`, the test command guessed from the project's files, for a suite with no recorded command.
pub fn save_usual(subject: &Subject, usual: Option<&str>) -> Step {
    let start = format!("proofbook run {} --save", name(subject));
    Step { dir: Some(String::new()), end: command::after_save(usual), ..Step::new(start) }
}

/// Removes one run. `None` if `proofbook run` did not record it.
pub fn remove(run: &Run) -> Option<Step> {
    let folder = run.folder.filter(|folder| is_run_folder(folder))?;
    let is_ours = run.record().is_none_or(|record| record.is_ours(folder));
    let command = if url::is_in(STORE, folder) { "push --drop" } else { "clean --run" };
    is_ours.then(|| Step::new(format!("proofbook {command} {}", url::split(folder).1)))
}

/// Like [`remove`], but the command is shown after the words "If that run was a mistake".
pub fn remove_mistake(run: &Run) -> Option<Step> {
    Some(remove(run)?.when("If that run was a mistake"))
}

/// Removes a subject's runs of other code.
pub fn clean(subject: &Subject) -> Step {
    Step::new(format!("proofbook clean {}", name(subject)))
}

/// Whether the record's command starts a known runner.
pub fn has_known_runner(record: &RunRecord) -> bool {
    let words = record.words().unwrap_or_default();
    command::find(command::split_variables(&words).1, record.runner()).is_some()
}

fn recording(subject: &Subject, run: &Run, words: &[String], saves: bool) -> Option<Step> {
    let folder = run.folder?;
    let record = run.record().filter(|record| record.is_ours(folder))?;
    let mut flags = Vec::from_iter(saves.then(|| "--save".to_owned()));
    flags.extend(record.runner().iter().flat_map(|runner| ["--runner".into(), runner.key.into()]));
    let copies = record.reports.iter().flatten().map(|(name, _)| name.replace("stdout.txt", "-"));
    let reports: Vec<String> = match &record.asked_for {
        Some(reports) => reports.iter().map(ToString::to_string).collect(),
        // A version 1 `run.toml` lacks the `--report` arguments, so use the names of the stored reports instead.
        None => copies.collect(),
    };
    flags.extend(reports.into_iter().flat_map(|report| ["--report".into(), report]));
    let start = run_saved(subject, record.env.as_deref(), record.shard).start;
    Some(Step {
        dir: Some(record.dir.as_deref().unwrap_or_default().into()),
        end: format!(" -- {}", command::line(words)),
        ..Step::new(format!("{start} {}", command::line(&flags)).trim_end().into())
    })
}

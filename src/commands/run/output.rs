//! The summary that `proofbook run` prints after each run.

use super::job::Job;
use crate::assess::RunAnswer;
use crate::evidence::facts::run::Shard;
use crate::evidence::readers::run::RunToml;
use crate::output::terminal::{DIM, entry, inert, style};
use crate::runners::command;
use crate::verdict::{OutcomeKind, Role, Status};
use crate::version::short;
use crate::words::{abridge, counted, first_few};

/// The summary names only this many failures, because the runner has just printed them all in full.
const FAILURES_NAMED: usize = 5;

pub fn summary(job: &Job, record: &RunToml, answer: &RunAnswer, role: Role) -> String {
    let mut text = headline(job, record, answer, role);
    text.extend(answer.faults.iter().map(|fault| entry("", fault)));
    for (what, why) in answer.failures.iter().take(FAILURES_NAMED) {
        text += &entry(&abridge(what, 200), &abridge(why, 600));
    }
    if answer.failures.len() > FAILURES_NAMED {
        text += &format!("  … and {} more.\n", answer.failures.len() - FAILURES_NAMED);
    }
    let list = |title: &str, tests: &[String]| {
        (!tests.is_empty()).then(|| entry("", &format!("{title}: {}.", first_few(tests))))
    };
    text.extend(list("Flaky, after failing on the same code", &answer.flaky));
    text.extend(list("Gone since the previous run", &record.vanished));
    text.extend(caveats(job, record, role).iter().map(|line| entry("", line)));
    text
}

fn headline(job: &Job, record: &RunToml, answer: &RunAnswer, role: Role) -> String {
    let has = |kind: OutcomeKind| answer.counts[kind as usize] > 0;
    let (status, verdict) = if !answer.faults.is_empty() {
        (Status::Blocked, "is incomplete")
    } else if !answer.failures.is_empty() && answer.counts == [0; 5] && answer.quarantined == 0 {
        (Status::Blocked, "finished, with no results")
    } else if has(OutcomeKind::Failed) {
        (Status::Blocked, "finished, and failed")
    } else if !answer.failures.is_empty() {
        (Status::Blocked, "finished, and would block")
    } else if has(OutcomeKind::FailingAsDeclared) {
        (Status::Excused, "finished, with declared failures")
    } else if answer.quarantined > 0 {
        (Status::Excused, "finished")
    } else if !has(OutcomeKind::Passed) || role == Role::NotTheSuite {
        (Status::NoVerdict, "finished")
    } else {
        (Status::Ready, "finished")
    };
    let mut name = job.subject.to_string();
    name.extend(job.request.env.as_ref().map(|env| format!(" in {env}")));
    name.extend(job.request.shard.map(|shard| format!(", shard {shard},")));
    let counts = OutcomeKind::ALL.iter().map(|kind| kind.label().word).zip(answer.counts);
    let counts =
        counts.chain([("quarantined", answer.quarantined)]).filter(|(_, count)| *count > 0);
    let mut numbers: String = counts.map(|(word, count)| format!("{count} {word}, ")).collect();
    numbers += &format!("exit {}", record.exit.unwrap_or_default());
    numbers.extend(record.control_exit.map(|exit| format!(", control exit {exit}")));
    let (glyph, style) = (status.label().glyph, style(status.label().tone));
    format!("\n{style}{glyph} The run of {} {verdict}:{style:#} {numbers}.\n", inert(&name))
}

/// The lines that explain why a run cannot stand for its suite, or why an earlier run stays in force.
fn caveats(job: &Job, record: &RunToml, role: Role) -> Vec<String> {
    let subject = inert(job.subject.id());
    let only_failures = format!("This run cannot stand for {subject}: only its failures count.");
    let no_report = "The command wrote no report, so the earlier run of this code stays in force.";
    match (&record.narrowed_by, job.suite.filter(|_| job.saved.is_none())) {
        _ if role == Role::NoReport => vec![no_report.into()],
        (_, Some(suite)) => {
            let Shard { number, of } = job.request.split();
            let within =
                |dir: &str| if dir.is_empty() { "".into() } else { format!(" (in {dir})") };
            let saved = command::line(&suite.command(number, of)) + &within(&suite.dir);
            let own = record.command.clone().unwrap_or_default()
                + &within(record.dir.as_deref().unwrap_or_default());
            vec![only_failures, format!("Saved command: {saved}"), format!("This command: {own}")]
        }
        (Some(by), None) if role != Role::Partial => {
            vec![format!("`{by}` narrowed it. {only_failures}")]
        }
        _ => Vec::new(),
    }
}

/// Says where the run was recorded. `masked` names the variables whose values were taken out of the reports.
pub fn footer(record: &RunToml, masked: &[String], untracked: &[String], folder: &str) -> String {
    let code = match (record.commit.as_deref().map(short), record.modified.len()) {
        (None, _) => "with no commit, since git knows of none here".into(),
        (Some(commit), 0) => format!("at {commit}"),
        (Some(commit), count) => format!("at {commit} with {}", counted(count, "modified file")),
    };
    let mut recorded = format!("{DIM}Recorded in {}, {code}.{DIM:#}\n", inert(folder));
    if !untracked.is_empty() {
        let names = inert(&first_few(untracked));
        recorded += &format!(
            "`proofbook push` will refuse this run, until you commit these files or have git ignore them: {names}.\n"
        );
    }
    match &*first_few(masked) {
        _ if masked.is_empty() => recorded,
        names => {
            format!("{DIM}Redacted from its reports: the value of {names}.{DIM:#}\n{recorded}")
        }
    }
}

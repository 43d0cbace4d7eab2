//! One run in a few lines, and one check across environments.

use serde::Serialize;

use super::CheckLine;
use super::trial::unless_doubtful;
use crate::assess::{Binding, Check, ExcusedExit, RunVerdict, Statement, Verdicts};
use crate::redact::Text;
use crate::site::context::Site;
use crate::verdict::{Label, Role, RunState, Tone};
use crate::version::short;
use crate::words::{abridge, counted, first_few};

const NOT_RECORDED: Label =
    Label { key: "not-recorded", glyph: "?", tone: Tone::Doubt, word: "not recorded", meaning: "" };

#[derive(Serialize)]
pub struct RunView<'a> {
    subject: &'a str,
    url: String,
    label: Label,
    env: Option<&'a Text>,
    shard: Option<String>,
    commit: Option<&'a str>,
    short_commit: Option<&'a str>,
    /// The words after the commit, which say whether the run tested the code in this checkout.
    relation: &'static str,
    /// The files that had uncommitted changes.
    modified: String,
    ending: String,
    ran_at: Option<String>,
    command: Option<String>,
    reports: String,
}

impl<'a> RunView<'a> {
    pub fn new(site: &Site, verdicts: &'a Verdicts, verdict: &'a RunVerdict) -> Self {
        let (run, record) = (&verdict.run, verdict.run.record());
        let commit = record.and_then(|record| record.commit.as_deref());
        let modified = record.map_or(&[][..], |record| &record.modified);
        let modified: Vec<_> = modified.iter().map(|path| &**path).collect();
        let is_fetched = verdicts.dossier.repository.is_some();
        Self {
            subject: verdicts.subject.id(),
            url: site.addresses.subject(verdicts.at),
            label: match verdict.state {
                _ if run.role() == Role::AddsFailures => Role::AddsFailures.label(),
                RunState::Complete if run.folder.is_none() => NOT_RECORDED,
                state => state.label(),
            },
            env: run.env(),
            shard: record.and_then(|record| record.shard).map(|shard| shard.to_string()),
            commit,
            short_commit: commit.map(short),
            relation: match verdict.binding {
                Binding::SameCode if is_fetched => "the same code as was fetched",
                Binding::OtherCode(_) if is_fetched => "other code than was fetched",
                Binding::SameCode => "the same code as this checkout",
                Binding::OtherCode(_) => "other code than this checkout holds",
                Binding::Unbound { .. } => "which could not be compared with this checkout",
                Binding::Exempt => "which need not be this code",
            },
            modified: first_few(&modified),
            ending: ending(verdict),
            ran_at: record.and_then(|record| record.ran_at).map(|at| match at.time {
                Some(time) => format!("{} {} UTC", at.day, time.strftime("%H:%M")),
                None => at.day.to_string(),
            }),
            command: record.and_then(|record| Some(abridge(record.command.as_ref()?, 300).into())),
            reports: counted(run.reports().count(), "report"),
        }
    }
}

/// A sentence that says how the run ended.
fn ending(RunVerdict { run, excused_exit, .. }: &RunVerdict) -> String {
    let Some(record) = run.record() else { return "How it ended is unknown.".into() };
    if run.role() == Role::AddsFailures {
        return "It does not stand for the suite, and no later run has cleared its failures."
            .into();
    }
    let Some(exit) = record.exit else { return "It never ended.".into() };
    let remark = match excused_exit {
        Some(ExcusedExit::Confirmed) => {
            ", and a second run without its declared tests showed no other failure"
        }
        Some(ExcusedExit::Unconfirmed) => ", which only declared failures explain",
        None if exit == 0 && run.has_failure() => {
            ", so its exit status does not count its failed tests"
        }
        None => "",
    };
    format!("It exited with {exit}{remark}.")
}

/// A row of the table that has a column for each environment.
#[derive(Serialize)]
pub struct EnvRow<'a> {
    check: CheckLine<'a>,
    /// Whether the check has a card above the table. The check's anchor is then on the card.
    has_card: bool,
    /// The outcome in each environment. `None` where no report from the environment has the check.
    cells: Vec<Option<Label>>,
}

impl<'a> EnvRow<'a> {
    pub fn new(site: &Site<'a>, verdicts: &Verdicts, check: &'a Check) -> Self {
        let cell = |env: &Option<Text>| {
            let outcome = check.outcome_among(|said| said.env == *env && said.run.is_some())?;
            let mut statements = check.statements.iter().filter(|said| said.env == *env);
            Some(unless_doubtful(outcome.kind().label(), statements.any(Statement::is_doubtful)))
        };
        Self {
            check: CheckLine::on_its_page(site, check),
            has_card: !check.is_brief(),
            cells: verdicts.envs.iter().map(cell).collect(),
        }
    }
}

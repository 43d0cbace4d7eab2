//! What `proofbook run` says of one run, by the same rules as the gate.
//!
//! Faults that only other runs could settle are left out, such as a shard that is still to come.

use std::collections::BTreeMap;

use super::findings::subject;
use crate::assess::model::{
    Check, Finding, Run, RunId, RunVerdict, Statement, Verdicts, same_cause,
};
use crate::config::{Config, Suite};
use crate::diagnostic::Problem;
use crate::evidence::Reading;
use crate::evidence::facts::run::{Shard, Tested, is_same_env};
use crate::verdict::{Code, Level, OutcomeKind, Role, Trait};

#[derive(Default)]
pub struct RunAnswer {
    /// Why the run is incomplete, as sentences.
    pub faults: Vec<String>,
    /// What blocks in the run. Each pair is the name of a check or a file, and a sentence that says why.
    pub failures: Vec<(String, String)>,
    /// How many of the run's results had each outcome, in the order of [`OutcomeKind::ALL`].
    pub counts: [usize; 5],
    /// The tests that passed only on a retry, or that failed in an earlier run of this code.
    pub flaky: Vec<String>,
    /// The quarantined tests that passed. They are left out of `counts`.
    pub quarantined: usize,
    /// Whether a control run is needed: the run finished, and only declared failures explain its non-zero exit status.
    pub needs_control: bool,
    /// Whether the run has test reports, and none of those reports holds a result.
    pub has_only_empty_reports: bool,
}

impl RunAnswer {
    pub fn is_good(&self) -> bool {
        self.faults.is_empty() && self.failures.is_empty()
    }
}

/// Judges the run that is stored in `folder`. `None` if no subject has that run.
pub fn answer(config: &Config, subjects: &[Verdicts], folder: &str) -> Option<RunAnswer> {
    let mut answer = None::<RunAnswer>;
    for verdicts in subjects {
        let mut runs = RunId::each(&verdicts.runs);
        let Some((id, verdict)) = runs.find(|(_, other)| other.run.folder == Some(folder)) else {
            continue;
        };
        let answer = answer.get_or_insert_with(|| of_files(verdict));
        let own = OwnRun { verdicts, id, verdict };
        own.add_checks(answer);
        let twins =
            verdicts.shard_faults.iter().filter(|fault| fault.run == id && fault.has_same_tests);
        answer.faults.extend(twins.map(|fault| fault.message.clone()));

        let mut findings = Vec::new();
        subject::raise(config, verdicts, &mut findings);
        for finding in findings.into_iter().filter(|finding| own.has(finding)) {
            let blocks = config.policy.level_of(finding.code, finding.usual_level) == Level::Block;
            if blocks && (!finding.follows_from_run || answer.faults.is_empty()) {
                answer.failures.push((finding.assertion.unwrap_or_default(), finding.message));
            }
        }
    }
    answer
}

fn of_files(verdict: &RunVerdict) -> RunAnswer {
    let unreadable = verdict.run.files.iter().filter_map(|file| {
        let Reading::Unreadable(Problem { message, hint, .. }) = &file.reading else { return None };
        Some((file.name.clone(), format!("It cannot be read: {message}. {hint}")))
    });
    let mut reports = verdict.run.files.iter().map(|file| file.tests());
    RunAnswer {
        faults: verdict.faults.clone(),
        failures: unreadable.collect(),
        needs_control: verdict.excused_exit.is_some() && verdict.faults.is_empty(),
        has_only_empty_reports: !verdict.run.files.is_empty()
            && reports.all(|report| report.is_some_and(|report| report.cases.is_empty())),
        ..RunAnswer::default()
    }
}

/// The run that is being judged, with the verdicts of its subject.
struct OwnRun<'r, 'a> {
    verdicts: &'r Verdicts<'a>,
    id: RunId,
    verdict: &'r RunVerdict<'a>,
}

impl OwnRun<'_, '_> {
    fn is_unsplit(&self) -> bool {
        self.verdict.run.record().is_some_and(|record| record.split() == Shard::WHOLE)
    }

    /// Whether a bad result that this run did not report still makes this run fail. Examples are an earlier run's
    /// failure of a test that this run did not pass, and a declaration that does not match this run's results.
    fn answers_for(&self, statement: &Statement, has_the_check: bool) -> bool {
        let run = &self.verdict.run;
        let is_whole_suite = run.is_saved_command() && self.is_unsplit();
        match statement.run.map(|RunId(at)| &self.verdicts.runs[at].run) {
            Some(other) => {
                other.role() == Role::AddsFailures
                    && is_whole_suite
                    && is_same_env(other.env_label(), run.env_label())
            }
            None if !statement.is_silence() => false,
            None if statement.outcome.kind() == OutcomeKind::Failed => has_the_check,
            // A declared test that did not run may belong to another shard, command or environment.
            None => is_whole_suite && run.env().is_none(),
        }
    }

    /// Of the tests that fail with one cause, only the first is listed among the failures.
    fn add_checks(&self, answer: &mut RunAnswer) {
        // For each cause: the index of its first test's failure, and how many other tests have that cause.
        let mut causes = BTreeMap::<usize, (usize, usize)>::new();
        for check in &self.verdicts.checks {
            let listed = answer.failures.len();
            self.add_check(check, answer);
            let Some(cause) = check.cause.filter(|_| answer.failures.len() > listed) else {
                continue;
            };
            let (first, others) = causes.entry(cause).or_insert((listed, 0));
            if *first != listed {
                *others += 1;
                answer.failures.truncate(listed);
            }
        }
        for (first, others) in causes.into_values().filter(|(_, others)| *others > 0) {
            answer.failures[first].0 += &format!(" ({})", same_cause(others));
        }
    }

    fn add_check(&self, check: &Check, answer: &mut RunAnswer) {
        let is_own = |statement: &&Statement| statement.run == Some(self.id);
        let mut own: Vec<_> = check.statements.iter().filter(is_own).collect();
        // A runner may write one result in two formats, which counts once. Two results in the
        // same file are different tests with one id, and both count.
        own.dedup_by(|a, b| a.file.name != b.file.name && a.outcome.kind() == b.outcome.kind());
        for statement in &own {
            match statement.outcome.kind() {
                OutcomeKind::Passed if check.quarantine.is_some() => answer.quarantined += 1,
                kind => answer.counts[kind as usize] += 1,
            }
        }
        let is_flaky = own.iter().filter_map(|statement| statement.case()).any(|case| case.flaky);
        answer.flaky.extend(is_flaky.then(|| check.id.to_string()));

        let is_bad = |statement: &&Statement| statement.outcome.kind().is_bad();
        let mut bad: Vec<_> = own.iter().copied().filter(is_bad).collect();
        if bad.is_empty() && self.verdict.faults.is_empty() {
            let mut others = check.statements.iter().filter(is_bad);
            bad.extend(others.find(|other| self.answers_for(other, !own.is_empty())));
        }
        for statement in bad {
            let mut why = statement.outcome.explain();
            if statement.run.is_some_and(|run| run != self.id) {
                why = format!(
                    "It failed in another run of this code, and this run did not pass it. {why}"
                );
            }
            answer.failures.push((check.id.to_string(), why));
        }
    }

    /// Whether a finding is about this run, and is not already listed as a fault of the run or a failed check.
    fn has(&self, finding: &Finding) -> bool {
        let run = &self.verdict.run;
        let is_said_already = finding.code == Code::IncompleteRun
            || finding.check.is_some() && finding.code.has(Trait::BadOutcome);
        let is_of_its_files = finding.file.is_some_and(|name| {
            run.file() == Some(name) || run.files.iter().any(|file| file.name == name)
        });
        // A run with no results is a fault. But `missing-evidence` may only mean that the saved command has not run,
        // and that is not the fault of this run, which ran another command.
        let shows_nothing = finding.code == Code::MissingEvidence
            && !self.verdicts.lacks_saved_run()
            && finding.file.is_none()
            && self.is_unsplit()
            && !self.verdicts.has_verdict();
        !is_said_already && (is_of_its_files || shows_nothing)
    }
}

/// The saved suites that need no new run in `env`, because they have a complete, recent, passing run of this code.
pub fn settled_suites<'c>(
    config: &'c Config,
    subjects: &[Verdicts],
    env: Option<&str>,
) -> Vec<&'c Suite> {
    let is_in_env = |run: &Run| is_same_env(run.env_label(), env);
    let counts =
        |run: &&Run| run.is_saved_command() && run.role() == Role::Counts && is_in_env(run);
    let is_good = |run: &Run| {
        let answer = || answer(config, subjects, run.folder?);
        matches!(run.tested, Tested::SameCode) && answer().is_some_and(|answer| answer.is_good())
    };
    let is_settled = |Verdicts { dossier, shard_faults, .. }: &Verdicts| {
        let mut runs = dossier.runs.iter().filter(counts).peekable();
        runs.peek().is_some()
            && runs.all(is_good)
            && !shard_faults.iter().any(|fault| is_in_env(&dossier.runs[fault.run.0]))
    };
    let verdicts_of =
        |suite: &Suite| subjects.iter().find(|verdicts| verdicts.subject == suite.subject);
    config.policy.suites.iter().filter(|suite| verdicts_of(suite).is_some_and(is_settled)).collect()
}

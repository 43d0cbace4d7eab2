//! What `proofbook run` says of the run that it has just recorded, by the same rules as the gate.
//!
//! It leaves aside whatever only other runs could settle, such as a shard that is still to come.

use std::collections::BTreeSet;

use super::findings::subject;
use crate::assess::model::{RunId, SubjectId, Verdicts};
use crate::config::Config;
use crate::evidence::Reading;
use crate::verdict::{Code, Level, OutcomeKind};

#[derive(Default)]
pub struct RunAnswer {
    /// Why it is incomplete, as sentences.
    pub faults: Vec<String>,
    /// What blocks in it: a check or a file, and why.
    pub failures: Vec<(String, String)>,
    /// How many of its results had each outcome, in the order of [`OutcomeKind::ALL`].
    pub counts: [usize; 5],
    /// What it leaves in doubt, as sentences.
    pub doubts: BTreeSet<String>,
}

impl RunAnswer {
    pub fn is_good(&self) -> bool {
        self.faults.is_empty() && self.failures.is_empty()
    }
}

/// `None` if no subject has the run in `folder`.
pub fn answer(config: &Config, subjects: &[Verdicts], folder: &str) -> Option<RunAnswer> {
    let mut answer = None::<RunAnswer>;
    for (id, verdicts) in SubjectId::each(subjects) {
        let Some((run, verdict)) =
            RunId::each(&verdicts.runs).find(|(_, it)| it.run.folder == Some(folder))
        else {
            continue;
        };
        let answer = answer.get_or_insert_with(|| {
            let unreadable = verdict.run.files.iter().filter_map(|file| match &file.reading {
                Reading::Unreadable(problem) => Some((
                    file.name.clone(),
                    format!("It cannot be read: {}. {}", problem.message, problem.hint),
                )),
                _ => None,
            });
            RunAnswer {
                faults: verdict.faults.clone(),
                failures: unreadable.collect(),
                ..RunAnswer::default()
            }
        });
        answer.doubts.extend(verdict.doubts().map(|(_, why)| why.into()));
        for check in &verdicts.checks {
            let mut own: Vec<_> =
                check.statements.iter().filter(|it| it.run == Some(run)).collect();
            // A runner may write one result in two formats, which counts once. Two results in the
            // same file are different tests with one id, and both count.
            own.dedup_by(|a, b| a.file.name != b.file.name && a.outcome.kind() == b.outcome.kind());
            for outcome in own.iter().map(|it| &it.outcome) {
                answer.counts[outcome.kind() as usize] += 1;
                if matches!(outcome.kind(), OutcomeKind::Failed | OutcomeKind::Unproven) {
                    answer.failures.push((check.id.to_string(), outcome.explain()));
                }
            }
        }
        let mut findings = Vec::new();
        subject::raise(config, id, verdicts, &mut findings);
        let others = findings.into_iter().filter(|it| {
            let is_said_above = it.code == Code::IncompleteRun
                || it.check.is_some()
                    && matches!(it.code, Code::Failed | Code::Unproven | Code::BaselineFailed);
            let is_its_own = verdict.run.files.iter().any(|file| it.file == Some(&file.name));
            is_its_own
                && !is_said_above
                && it.code.default_level() == Level::Block
                && config.policy.level(it.code) == Level::Block
        });
        answer.failures.extend(others.map(|it| (it.assertion.unwrap_or_default(), it.message)));
    }
    answer
}

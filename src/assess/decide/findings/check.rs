//! The findings that one check raises.

use std::collections::BTreeSet;

use crate::assess::decide::steps;
use crate::assess::model::{Check, Dossier, Finding, Fit, Run, Source, Statement, Step, Verdicts};
use crate::config::Policy;
use crate::runners::results::Ended;
use crate::verdict::{
    Cause, Declaration, Fault, Freshness, Looseness, Outcome, OutcomeKind, RedProof, Role,
};
use crate::words::first_few;

pub fn outcome<'a>(check: &Check<'a>, verdicts: &Verdicts, findings: &mut Vec<Finding<'a>>) {
    let Some(statement) = check.deciding() else { return };
    let (outcome, why) = (&statement.outcome, statement.outcome.explain());
    let line = if let Source::Baseline(trial) = statement.source { trial.line } else { None };
    let (elsewhere, commands) = in_another_run(check, verdicts).unwrap_or_default();
    let finding = |fault: Fault| check.finding(fault).at(&statement.file.name, line);
    let bad_outcome = |fault: Fault| Finding {
        cause: check.cause,
        ..finding(fault).cleared_by(commands.clone())
    };
    let in_full = || {
        let within = envs_with(check, outcome.kind()).map(|envs| format!("In {envs}: "));
        format!("{}{why}{elsewhere}", within.unwrap_or_default())
    };
    // `baseline-failed` can be waived or made a notice, so it is used only if all the check's failures are baselines.
    let mut failures = check.statements.iter().filter(|other| other.outcome.cause().is_some());
    let is_of_baselines = failures.all(Statement::is_baseline);
    let of_outcome = match outcome {
        _ if check.is_quarantined() => {
            let terms: Vec<_> = check.declarations().iter().map(Declaration::explain).collect();
            Some(finding(Fault::Quarantined { has_passed: statement.has_passed(), terms: &terms }))
        }
        Outcome::Passed => None,
        Outcome::Failed(..) if is_of_baselines => {
            findings.push(finding(Fault::BaselineFailed { how: &why }));
            check.statements.iter().find_map(|other| match &other.outcome {
                Outcome::Unproven(why) => Some(bad_outcome(Fault::NoOutcome { why })),
                _ => None,
            })
        }
        Outcome::Failed(cause, _) => {
            let mut failed = bad_outcome(failure(*cause, statement.source, &in_full()));
            if let Some(misfit) = &statement.misfit {
                failed.difference = misfit.difference.clone();
                failed = failed.at(&misfit.file.name, misfit.line);
            }
            Some(failed)
        }
        Outcome::Unproven(_) => Some(bad_outcome(Fault::NoOutcome { why: &in_full() })),
        Outcome::Skipped(reason) if statement.has_twin => {
            Some(finding(Fault::SkippedTwin { reason: &reason.first_line() }))
        }
        Outcome::Skipped(reason) => Some(finding(Fault::Skipped { reason: &reason.first_line() })),
        Outcome::FailingAsDeclared(_) => Some(finding(Fault::FailingAsDeclared { terms: &why })),
    };
    findings.extend(of_outcome);
    if outcome.declarations().iter().any(|terms| terms.looseness == Some(Looseness::CutShort)) {
        findings.push(finding(Fault::FailureCutShort {}));
    } else if outcome.is_loose() {
        findings.push(finding(Fault::NoConstraint {}));
    }
    if check.is_flaky() && check.quarantine.as_ref().is_none_or(|terms| terms.has_other_attempt) {
        let has_passed = check.cases().any(|case| case.flaky && case.ended == Ended::Passed);
        findings.push(finding(Fault::Flaky { has_passed }));
    }
    // Report an old baseline, unless a stale red-proof's finding covers it already. An old test report is not handled
    // here: it gets one finding for the whole report.
    if check.deciding_trials().all(|judged| judged.freshness != Freshness::Stale) {
        let ran_at = check.stale_baseline().and_then(|baseline| baseline.ran_at);
        findings.extend(ran_at.map(|at| finding(Fault::OldBaseline { day: at.day })));
    }
}

/// Picks the fault for a failed check. Their remedies differ, since `proofbook declare` suits only some failures.
fn failure<'f>(cause: Cause, source: Source, how: &'f str) -> Fault<'f> {
    match (cause, source) {
        (Cause::StaleDeclaration, _) => Fault::NoLongerFails { how },
        (Cause::UndeclaredFailure, Source::Test(_)) => Fault::TestFailsOtherwise { how },
        (Cause::UndeclaredFailure, _) => Fault::CheckFailsOtherwise { how },
        (Cause::InvalidDeclaration, _) => Fault::InvalidDeclaration { how },
        (Cause::Assertion, Source::Proof(..)) => Fault::PluginFailed { how },
        (Cause::Assertion, _) => Fault::CheckFailed { how },
    }
}

/// A failure counts until a later run of the same code passes that test. If the check's failure is left over from an
/// earlier run, returns a sentence that names that run, and the commands that repeat or remove that run.
fn in_another_run(check: &Check, verdicts: &Verdicts) -> Option<(String, Vec<Step>)> {
    let failed = check.deciding().filter(|statement| statement.outcome.kind().is_bad())?;
    let run = &verdicts.runs[failed.run?.0].run;
    let mut passes = check.statements.iter().filter(|statement| statement.has_passed());
    let has_passed = passes.any(|pass| pass.run != failed.run && pass.env == failed.env);
    let (folder, subject) = (run.folder?, &verdicts.subject);
    let is_later = |other: &Run| {
        let follows = other.record().zip(run.record()).is_some_and(|(new, old)| new.follows(old));
        follows && other.role() == Role::Counts && other.env() == run.env()
    };
    let was_rerun =
        verdicts.runs.iter().any(|other| is_later(&other.run) && other.faults.is_empty());
    let mut remove = steps::remove_mistake(run);
    let saved = || steps::run_saved(subject, run.env_label(), None);
    let again = || steps::again(subject, run);
    let (sentence, again) = match (run.role(), verdicts.dossier.saved) {
        (Role::AddsFailures, Some(_)) if was_rerun => {
            remove = remove.map(|step| step.when("If that test is no longer in the suite"));
            let saved = saved().when("Once the suite runs that test");
            ("and the saved command has since run without passing it", Some(saved))
        }
        (Role::AddsFailures, Some(_)) => {
            ("and no later run of the saved command has passed it", Some(saved()))
        }
        (Role::AddsFailures, None) => ("and no later run has passed it", again()),
        _ if has_passed => ("and passed in another run", again()),
        // A plain `proofbook run` would not replace this failure, so offer the command that has `--env`.
        _ if run.env().is_some() => {
            return Some((String::new(), vec![again()?.when("To test that environment again")]));
        }
        _ => return None,
    };
    let commands = again.into_iter().chain(remove).collect();
    Some((format!(" (It failed in {folder}, {sentence}.)"), commands))
}

pub fn red_proof<'a>(check: &Check<'a>, policy: &Policy, findings: &mut Vec<Finding<'a>>) {
    for how in &check.mismatches {
        let tried = check.deciding_trials().next().map(|judged| judged.file);
        let file =
            tried.or(check.deciding().map(|statement| statement.file)).map(|file| &*file.name);
        findings.push(Finding { file, ..check.finding(Fault::Mismatch { how }) });
    }
    // Each fault is raised, not only the worst, so that waiving one fault does not hide another.
    for judged in check.deciding_trials() {
        let (broke, why) = (judged.broken.broke.as_deref(), &*judged.why);
        let advice = judged.advice.as_deref().filter(|_| judged.fit == Fit::GoneBlind);
        let of_verdict = match judged.verdict {
            RedProof::Blind => Some(Fault::StillPassed { why, advice: advice.unwrap_or_default() }),
            RedProof::Inconclusive => Some(Fault::InconclusiveTrial { why }),
            RedProof::Proved | RedProof::Untried => None,
        };
        let limit = policy.red_proof_max_age_days;
        let is_stale = judged.freshness == Freshness::Stale;
        let of_age = match judged.trial.ran_at {
            None => Some(Fault::UndatedTrial { file: &judged.file.name }),
            Some(at) => is_stale.then_some(Fault::OldTrial { broke, day: at.day, limit }),
        };
        for fault in of_verdict.into_iter().chain(of_age) {
            let finding = check.finding(fault).at(&judged.file.name, judged.trial.line);
            findings.push(finding.telling_apart(&[broke.unwrap_or_default()]));
        }
    }
}

pub fn untried<'a>(check: &Check<'a>, dossier: &Dossier) -> Option<Finding<'a>> {
    if check.red_proof() != Some(RedProof::Untried) || check.is_changed || dossier.is_exempt() {
        return None;
    }
    let against: Vec<_> =
        check.untried.iter().filter_map(|(_, broke)| Some(&**(*broke)?)).collect();
    let finding = check.finding(match check.untried.is_empty() {
        true => Fault::NothingBroken {},
        false => Fault::NoTrial { against: &against },
    });
    let Some(planned) = check.planned else { return Some(finding) };
    Some(finding.at(&planned.file.name, planned.check.line))
}

/// The `skipped` finding for a test that one report skips, although it passed or failed as declared in another.
pub fn outranked_skip<'a>(check: &Check<'a>) -> Option<Finding<'a>> {
    let skip = check.statements.iter().find(|statement| statement.is_skipped())?;
    let (Outcome::Skipped(reason), Outcome::Passed | Outcome::FailingAsDeclared(_)) =
        (&skip.outcome, check.outcome()?)
    else {
        return None;
    };
    let envs = envs_with(check, OutcomeKind::Skipped);
    let (place, reason) = (envs.as_ref().unwrap_or(&skip.file.name), &reason.first_line());
    let finding = check.finding(Fault::SkippedIn { place, reason }).at(&skip.file.name, None);
    Some(Finding { envs, ..finding })
}

/// The environments in which a check had an outcome of this kind.
fn envs_with(check: &Check, kind: OutcomeKind) -> Option<String> {
    let alike = check.statements.iter().filter(|statement| statement.outcome.kind() == kind);
    let envs: BTreeSet<_> = alike.filter_map(|statement| statement.env.as_deref()).collect();
    (!envs.is_empty()).then(|| first_few(&Vec::from_iter(envs)))
}

/// Whether the check's outcome would be different without the runs that are incomplete or of other code.
/// That includes a declared test that is only unproven because such a run never reported it.
pub fn follows_from_run(check: &Check) -> bool {
    let is_sound = |statement: &Statement| !statement.run_state.is_unsound();
    let has_sound_report =
        check.statements.iter().any(|statement| is_sound(statement) && !statement.is_silence());
    let sound = check.outcome_among(|statement| has_sound_report && is_sound(statement));
    sound.map(Outcome::kind) != check.kind()
}

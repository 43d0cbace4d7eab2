//! Works out each check's red-proof: which of its trials count, and whether the check was edited after them.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::checks::Checks;
use super::trial::{advice_for_blind, advice_for_inconclusive, advice_without_plan, verdict};
use crate::assess::model::{
    Check, Dossier, Fit, Judged, Planned, Source, Statement, Tried, newest,
};
use crate::config::Policy;
use crate::evidence::facts::Fact;
use crate::evidence::facts::trials::{Baseline, Broken, Observed, Task, Trial};
use crate::evidence::{Evidence, each_fact};
use crate::redact::Text;
use crate::verdict::{Cause, Outcome, RedProof, RunState};
use crate::words::{abridge, one_line};

/// How many bytes of a failed baseline's output are included in the failure message.
const QUOTED_BYTES: usize = 300;

/// The tasks in the manifests of ringer, an external tool that runs trials, by manifest folder and check id.
pub struct Tasks<'a>(HashMap<(&'a str, &'a str), Option<&'a Task>>);

impl<'a> Tasks<'a> {
    pub fn new(evidence: &'a Evidence) -> Self {
        let mut by_key = HashMap::default();
        for (file, tasks) in each_fact!(evidence, Fact::Tasks) {
            for task in tasks {
                // If two manifests disagree on a key, neither is kept, since either might show the wrong command.
                let agrees = |known: &&Task| {
                    (&known.check, &known.known_bad) == (&task.check, &task.known_bad)
                };
                let known = by_key.entry((file.folder(), &*task.key)).or_insert(Some(task));
                *known = known.filter(agrees);
            }
        }
        Self(by_key)
    }
}

pub fn judge<'a>(
    dossier: &Dossier<'a>,
    tasks: &Tasks<'a>,
    policy: &Policy,
    checks: &mut Checks<'a>,
) {
    let dropped = dossier.dropped();
    let mut by_check = BTreeMap::<&Text, Vec<Tried>>::new();
    for tried in dossier.trials.iter().filter(|tried| !is_dropped(tried, &dropped, dossier)) {
        by_check.entry(&tried.trial.assertion).or_default().push(*tried);
    }
    // Skip a check that has only ringer's `--prove-pass` results, which give neither an outcome nor a red-proof.
    let has_verdict =
        |Tried { trial, .. }: &Tried| trial.broken.is_some() || trial.baseline.is_some();
    for (id, rows) in by_check.into_iter().filter(|(_, rows)| rows.iter().any(has_verdict)) {
        let check = checks.entry(id);
        check.task = rows.iter().rev().find_map(|row| *tasks.0.get(&(row.file.folder(), &**id))?);
        judge_check(check, &rows, policy);
    }
    for &(file, plan) in &dossier.plans {
        for planned in &plan.checks {
            note_untried(checks.entry(&planned.id), Planned { file, plan, check: planned });
        }
    }
}

/// Whether a `dropped` list removes this result. A trial that is still in its plan cannot be dropped, or `dropped`
/// would be a waiver that never expires. The exception is that a service's lifecycle file can drop any trial of a plan
/// that the `plans` setting does not list.
fn is_dropped(tried: &Tried, dropped: &BTreeSet<&Text>, dossier: &Dossier) -> bool {
    let check = &*tried.trial.assertion;
    let broke = tried.trial.breakage().and_then(|(_, broke)| broke);
    let pair = broke.map(|broke| format!("{check}/{}", &**broke));
    let names = [Some(check), broke.map(|broke| &**broke), pair.as_deref()];
    let names_it = |entry: &Text| names.contains(&Some(entry));
    match tried.now.filter(|_| matches!(tried.fit, Fit::Same | Fit::Changed)) {
        None => dropped.iter().copied().any(names_it),
        Some(now) if dossier.lists(now.plan) => false,
        Some(_) => {
            dossier.lifecycle.is_some_and(|lifecycle| lifecycle.dropped.iter().any(names_it))
        }
    }
}

fn note_untried<'a>(check: &mut Check<'a>, planned: Planned<'a>) {
    check.planned.get_or_insert(planned);
    check.is_smoke = planned.check.is_smoke;
    // List what has not been broken yet. Skip this if a result has no fingerprint, as its dependency names may differ.
    if !check.is_changed && check.deciding_trials().all(|judged| judged.fit != Fit::Unstated) {
        let tried: Vec<_> =
            check.deciding_trials().map(|judged| judged.broken.breakage()).collect();
        let untried = planned.check.breakages().filter(|breakage| !tried.contains(breakage));
        check.untried.extend(untried);
    }
}

fn judge_check<'a>(check: &mut Check<'a>, rows: &[Tried<'a>], policy: &Policy) {
    let latest = newest(rows, |_| true);
    check.planned = latest.iter().chain(rows).find_map(|tried| tried.now);
    check.is_smoke = match check.planned {
        Some(planned) => planned.check.is_smoke,
        None => latest.iter().all(|tried| tried.trial.is_smoke),
    };
    let is_outdated = check.planned.is_some() && latest.iter().all(|row| row.fit.is_outdated());

    // A baseline from before the check was edited counts only until the edited check is tried. For a smoke check, such
    // an outdated baseline counts only if it did not pass.
    let counts = |tried: &Tried| is_outdated || !tried.fit.is_outdated();
    let baselines = newest(rows, |tried| tried.trial.baseline.is_some() && counts(tried));
    let voids_a_pass = check.is_smoke && is_outdated;
    for tried in &baselines {
        if !(voids_a_pass && tried.trial.baseline == Some(Baseline::Passed)) {
            state_baseline(check, tried, policy);
        }
    }
    let on_good_work = newest(rows, |tried| tried.trial.passes_good_work.is_some());
    let can_pass = on_good_work.iter().filter_map(|tried| tried.trial.passes_good_work).min();
    let baselines = baselines.iter().filter_map(|tried| tried.trial.baseline);
    let latest_baseline = baselines.max_by_key(|baseline| *baseline != Baseline::Passed);

    let mut series = BTreeMap::<_, Vec<Tried>>::new();
    for tried in rows {
        series.entry(tried.trial.breakage()).or_default().push(*tried);
    }
    for rows in series.values() {
        judge_series(check, rows, latest_baseline, can_pass, policy);
    }
    check.trials.sort_by_key(|judged| std::cmp::Reverse(judged.trial.ran_at));
    check.is_changed = !check.is_smoke
        && (is_outdated || check.deciding_trials().any(|judged| judged.fit == Fit::Changed));
}

fn state_baseline<'a>(check: &mut Check<'a>, tried: &Tried<'a>, policy: &Policy) {
    let Tried { file, trial, .. } = *tried;
    let outcome = baseline_outcome(trial);
    // A sweep writes one result for each dependency, and each repeats the same baseline. Add that baseline once.
    let is_repeat = |other: &Statement| {
        std::ptr::eq(other.file, file) && other.ran_at == trial.ran_at && other.outcome == outcome
    };
    if !check.statements.iter().any(is_repeat) {
        let statement = Statement::undated(file, outcome, Source::Baseline(trial));
        check.statements.push(statement.dated(trial.ran_at, policy));
    }
}

/// Judges one series of trials: `rows` all broke the same thing in the same way.
fn judge_series<'a>(
    check: &mut Check<'a>,
    rows: &[Tried<'a>],
    latest_baseline: Option<Baseline>,
    can_pass: Option<bool>,
    policy: &Policy,
) {
    let was_tried = |broken: &Broken| {
        broken.observed != Observed::NotTried
            || !matches!(broken.stated, None | Some(RedProof::Untried))
    };
    let deciding = newest(rows, |tried| tried.trial.broken.as_ref().is_some_and(was_tried));
    for &Tried { file, trial, fit, now, .. } in rows {
        let Some(broken) = &trial.broken else { continue };
        let decides = match fit {
            Fit::Gone => false,
            Fit::GoneBlind => true,
            _ => deciding.iter().any(|other| std::ptr::eq(other.trial, trial)),
        };
        let baseline = trial.baseline.or(latest_baseline);
        let (mut verdict, mut why) = verdict(broken, baseline, can_pass);
        if let Some(stated) = broken.stated.filter(|stated| *stated != verdict) {
            let (said, found) = (stated.label().word, verdict.label().word);
            why = format!("{} states {said}, but its row gives {found}. {why}", file.name);
            check.mismatches.extend(decides.then(|| why.clone()));
            verdict = std::cmp::max_by_key(verdict, stated, |verdict| verdict.badness());
        }
        let unchanged = now.filter(|_| fit == Fit::Same);
        check.trials.push(Judged {
            file,
            trial,
            broken,
            verdict,
            why,
            advice: match verdict {
                RedProof::Blind if trial.stamp.is_none() => Some(advice_without_plan(broken)),
                RedProof::Blind => {
                    Some(advice_for_blind(&trial.assertion, broken, fit != Fit::GoneBlind))
                }
                RedProof::Inconclusive => Some(advice_for_inconclusive(broken, baseline, can_pass)),
                RedProof::Proved | RedProof::Untried => None,
            },
            freshness: policy.red_proof_freshness(trial.ran_at),
            fit,
            fails_with: unchanged.and_then(|planned| planned.check.fails_with.as_ref()),
            decides,
            run_state: RunState::Complete,
        });
    }
}

fn baseline_outcome(trial: &Trial) -> Outcome {
    // If the trial broke something, `output` is from the broken run and not the baseline, except for a smoke check.
    let output = match trial.broken {
        None => trial.output.first_line(),
        Some(_) if trial.is_smoke && !trial.output.is_empty() => {
            format!("It got: {}", abridge(&one_line(&trial.output), QUOTED_BYTES)).into()
        }
        Some(_) => "".into(),
    };
    let why = |start| format!("{start} {output}").trim().into();
    match trial.baseline {
        Some(Baseline::Passed) => Outcome::Passed,
        Some(Baseline::Failed) => {
            Outcome::Failed(Cause::Assertion, why("It fails with nothing broken."))
        }
        _ => Outcome::Unproven(why("Its baseline could not be run.")),
    }
}

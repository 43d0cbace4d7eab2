//! The last phase, which turns the verdicts into findings, the gate's answer and the status of each subject.

pub mod coverage;
pub mod findings;
mod keys;
pub mod one_run;
pub mod steps;
mod waivers;

use std::collections::BTreeSet;

use super::model::{
    Finding, Gate, OnClaims, ReleaseGoals, See, Step, Tally, Trace, Verdicts, status,
};
use crate::config::Policy;
use crate::glob::Pattern;
use crate::project::Project;
use crate::spec::{Provision, Spec};
use crate::verdict::{Code, Fault, GoalState, Kind, Standing, Status, Subject, Trait};
use crate::words::first_few;

/// Gives each finding its level, applies waivers, and puts the findings in order.
pub fn gate<'a>(
    project: &'a Project,
    subjects: &[Verdicts<'a>],
    trace: &Trace,
    releases: &[ReleaseGoals],
    mut findings: Vec<Finding<'a>>,
) -> Gate<'a> {
    let policy = &project.config.policy;
    let lack = no_evidence(subjects.iter(), Fault::NoResult {});
    let gated = releases.iter().filter(|goals| policy.gates(&goals.release.version));
    let goals = gated.flat_map(|release| &release.goals);
    let has_claims = || policy.claims_meet_goals && trace.standings.contains(&Standing::Claimed);
    let on_claims = OnClaims {
        claimed_goals: goals.filter(|goal| goal.state == GoalState::MetByClaim).count(),
        is_all: lack.is_some() && has_claims(),
    };
    let usual = || project.config.layout.usual_test_command();
    let first_run = || match policy.suites.is_empty() {
        true if !project.evidence.repositories.is_empty() => findings::repositories::pull(),
        true => steps::save_usual(&Subject::new(Kind::Suite, "unit"), usual()),
        false => Step::new("proofbook run".into()),
    };
    // Suggest a command for a first run only if there are no runs. An unusable run's finding has its own command.
    let has_no_run = subjects.iter().all(|verdicts| verdicts.runs.is_empty());
    let lack = lack.filter(|_| !on_claims.is_all);
    findings.extend(lack.map(|finding| finding.cleared_by(has_no_run.then(first_run))));
    for finding in &mut findings {
        finding.level = policy.level_of(finding.code, finding.usual_level);
        finding.wording = finding.requirement.as_deref().and_then(|id| wording(&project.spec, id));
    }
    let stale = waivers::apply(project, subjects, &mut findings);
    findings::repositories::suggest_pull(subjects, &mut findings);
    leave_out_consequences(subjects, &mut findings);
    set_aside_ungated(policy, subjects, &mut findings);
    findings.extend(stale);
    findings.sort_by(|a, b| order(a).cmp(&order(b)));
    let mut findings = fold(findings);
    keys::assign(&mut findings);
    let has_goals = releases.iter().any(|release| !release.goals.is_empty());
    Gate {
        version: policy.release.as_deref(),
        findings,
        on_claims,
        tally: Tally::of(subjects.iter()),
        are_goals_unchecked: has_goals && policy.release.is_none(),
    }
}

fn wording<'a>(spec: &'a Spec, id: &str) -> Option<&'a str> {
    let requirement = spec.requirements.position(id).map(Provision::Requirement);
    let named = requirement.or_else(|| spec.decisions.named(id).map(Provision::Decision));
    named.map(|of| spec.text_of(of))
}

/// The gate for only those subjects that match one of `patterns`.
pub fn narrowed<'a>(gate: &Gate<'a>, patterns: &[Pattern], subjects: &[Verdicts<'a>]) -> Gate<'a> {
    let is_chosen =
        |subject: &Subject| patterns.iter().any(|pattern| pattern.matches(subject.id()));
    let chosen = || subjects.iter().filter(|verdicts| is_chosen(&verdicts.subject));
    let unmatched = patterns.iter().filter_map(|pattern| {
        let matching = subjects.iter().filter(|verdicts| pattern.matches(verdicts.subject.id()));
        no_evidence(matching, Fault::NoResultFor { glob: pattern.as_str() })
    });
    let kept = gate.findings.iter().filter(|finding| {
        is_about_project(finding)
            || finding.subject.as_ref().is_some_and(is_chosen)
            || chosen().any(|verdicts| may_be_about(finding, verdicts))
    });
    let mut findings: Vec<_> = unmatched.chain(kept.cloned()).collect();
    findings.sort_by(|a, b| order(a).cmp(&order(b)));
    keys::assign(&mut findings);
    Gate { findings, tally: Tally::of(chosen()), ..*gate }
}

/// Stores the status of each subject. A subject is ready only if the gate, [`narrowed`] to that subject, is ready.
pub fn statuses(gate: &Gate, subjects: &mut [Verdicts]) {
    let by_subject = gate.by_subject();
    let is_project_blocked =
        gate.findings.iter().filter(|finding| finding.blocks()).any(is_about_project);
    for verdicts in subjects {
        let own = by_subject.get(&verdicts.subject).map_or(&[][..], Vec::as_slice);
        verdicts.status = match status(own.iter().copied()) {
            _ if verdicts.dossier.has_unreadable() => Status::Blocked,
            Status::Blocked => Status::Blocked,
            _ if verdicts.ungated.is_some() => Status::NotGated,
            _ if !verdicts.has_verdict() => Status::NoVerdict,
            _ if is_project_blocked => Status::BlockedElsewhere,
            status => status,
        };
    }
}

/// Whether a finding is about the whole project, and so counts against every subject. `no-evidence` is left out,
/// because whether there is evidence is worked out again for the subjects that are asked about.
fn is_about_project(finding: &Finding) -> bool {
    finding.subject.is_none() && finding.code != Code::NoEvidence
}

/// Whether a finding is about an unreadable file that may have been this subject's evidence.
fn may_be_about(finding: &Finding, verdicts: &Verdicts) -> bool {
    finding.code == Code::UnreadableEvidence
        && verdicts.dossier.unreadable.iter().any(|file| finding.file == Some(&file.name))
}

/// While a subject's run blocks because it is incomplete, absent or of other code, drops the findings that this may
/// have caused, such as its failed tests. If the run's finding is waived or made a notice, they stay and can block.
fn leave_out_consequences(subjects: &[Verdicts], findings: &mut Vec<Finding>) {
    let never_run = subjects.iter().filter(|verdicts| verdicts.lacks_saved_run());
    let never_run: Vec<_> = never_run.map(|verdicts| Some(&verdicts.subject)).collect();
    let is_of_a_run = |finding: &&Finding| {
        let Finding { code, subject, .. } = finding;
        let is_absent = *code == Code::MissingEvidence && never_run.contains(&subject.as_ref());
        finding.blocks() && !finding.follows_from_run && (is_absent || code.has(Trait::UnsoundRun))
    };
    let blocking = findings.iter().filter(is_of_a_run);
    let blocked: BTreeSet<_> = blocking.map(|finding| finding.subject.clone()).collect();
    findings.retain(|finding| !(finding.follows_from_run && blocked.contains(&finding.subject)));
}

fn order<'f>(Finding { level, code, subject, waiver, .. }: &'f Finding) -> impl Ord + 'f {
    (level, waiver.is_none(), code, subject, waiver.map(|waiver| waiver.line))
}

fn no_evidence<'a, 's>(
    mut subjects: impl Iterator<Item = &'s Verdicts<'s>>,
    fault: Fault,
) -> Option<Finding<'a>> {
    let has_any = subjects.any(|verdicts| verdicts.is_gated() && verdicts.has_verdict());
    (!has_any).then(|| Finding::new(fault, See::Rules))
}

/// Replaces the findings of each subject that is not gated with one `not-gated` finding.
fn set_aside_ungated(policy: &Policy, subjects: &[Verdicts], findings: &mut Vec<Finding>) {
    for verdicts in subjects {
        let Some(why) = &verdicts.ungated else { continue };
        let own = findings.extract_if(.., |finding| {
            finding.subject.as_ref() == Some(&verdicts.subject) && !finding.code.is_fixed()
        });
        let fault = match own.filter(Finding::blocks).count() {
            0 => Fault::NotGated { why },
            count => Fault::NotGatedWithBlockers { why, count },
        };
        let finding = verdicts.finding(fault);
        findings.push(Finding { level: policy.level(finding.code), ..finding });
    }
}

/// Merges a subject's findings with the same [`Trait::Counted`] code, such as `skipped`. `findings` must be sorted.
fn fold(findings: Vec<Finding<'_>>) -> Vec<Finding<'_>> {
    let alike = findings.chunk_by(|a, b| a.code.has(Trait::Counted) && order(a) == order(b));
    let folded = alike.map(|same| {
        let mut first = same[0].clone();
        if same.len() > 1 {
            let names: Vec<_> = same.iter().filter_map(name_in_a_list).collect();
            first.count = same.iter().map(|finding| finding.count).sum();
            first.message = format!("{} in all: {}.", first.count, first_few(&names));
            first = Finding {
                assertion: None,
                requirement: None,
                check: None,
                wording: None,
                file: None,
                line: None,
                ..first
            };
        }
        first
    });
    folded.collect()
}

fn name_in_a_list(finding: &Finding) -> Option<String> {
    let name = finding.assertion.as_deref().or(finding.requirement.as_deref()).or(finding.file)?;
    Some(finding.envs.as_ref().map_or_else(|| name.into(), |envs| format!("{name} (in {envs})")))
}

//! The goals of each release, met and unmet.

use std::collections::BTreeSet;

use super::reasons::Reasons;
use crate::assess::model::{Finding, Goal, ReleaseGoals, Trace, Verdicts};
use crate::evidence::each_fact;
use crate::evidence::facts::Fact;
use crate::project::Project;
use crate::spec::Provision;
use crate::verdict::{GoalState, Standing, Trait};
use crate::version;

/// Judges the goals of every release. `findings` are needed because they show whether any evidence was lost.
pub fn judge_all<'a>(
    project: &'a Project,
    subjects: &[Verdicts],
    trace: &Trace,
    findings: &[Finding],
) -> Vec<ReleaseGoals<'a>> {
    let why_claims_fail = why_claims_fail(project, subjects, findings);
    let reasons = Reasons { spec: &project.spec, subjects, trace };
    let judge = Judge { project, trace, reasons, why_claims_fail };
    let releases = each_fact!(project.evidence, Fact::Release).map(|(file, release)| {
        let (mut goals, mut seen) = (Vec::new(), BTreeSet::new());
        for written in &release.goals {
            match project.spec.select_goal(written) {
                Ok(selected) => {
                    let new = selected.into_iter().filter(|of| seen.insert(*of));
                    goals.extend(new.map(|of| judge.goal(of)));
                }
                Err(what) => goals.push(Goal {
                    id: written.to_string(),
                    of: None,
                    through: Vec::new(),
                    state: GoalState::Unmet,
                    label: GoalState::Unmet.label(),
                    why: format!("The release names {what}."),
                }),
            }
        }
        ReleaseGoals { file, release, goals }
    });
    let mut releases: Vec<_> = releases.collect();
    version::sort(&mut releases, |goals| &goals.release.version);
    releases
}

/// Why claims cannot meet goals in this project, or `None` if they can. They cannot while any evidence is lost, even if
/// that finding is waived or a notice. Otherwise, losing a report would turn a failing goal into a claimed one.
fn why_claims_fail(
    project: &Project,
    subjects: &[Verdicts],
    findings: &[Finding],
) -> Option<String> {
    if !project.config.policy.claims_meet_goals {
        return Some("a claim meets no goal without `meets-goals`".into());
    }
    let ungated = subjects.iter().filter(|verdicts| !verdicts.is_gated());
    let ungated: BTreeSet<_> = ungated.map(|verdicts| Some(&verdicts.subject)).collect();
    let mut losses = findings.iter().filter(|finding| finding.code.has(Trait::LostEvidence));
    let loss = losses.find(|finding| !ungated.contains(&finding.subject.as_ref()))?;
    let whose = loss.subject.as_ref().map_or("the project", |subject| subject.id());
    Some(format!("claims meet no goal while {whose} has the finding `{}`", loss.code.key()))
}

struct Judge<'j> {
    project: &'j Project,
    trace: &'j Trace<'j>,
    reasons: Reasons<'j>,
    why_claims_fail: Option<String>,
}

impl Judge<'_> {
    /// Judges one goal. A superseded goal is judged by its successors, and by their successors in turn.
    fn goal(&self, goal: Provision) -> Goal {
        let spec = &self.project.spec;
        let (mut pending, mut seen) = (vec![(goal, false)], BTreeSet::from([goal]));
        let (mut faults, mut standings) = (Vec::new(), Vec::new());
        while let Some((of, has_claimed_forerunner)) = pending.pop() {
            let name =
                if of == goal { "It".into() } else { format!("Its successor {}", spec.id_of(of)) };
            // If a superseded requirement is claimed as done, so is each of its successors that has no evidence.
            let standing = match self.trace.standing(of) {
                Standing::NoEvidence if has_claimed_forerunner => Standing::Claimed,
                standing => standing,
            };
            match (spec.void_as(of), spec.successors_of(of)) {
                (Some(word), _) => faults.push(format!("{name} is {word}.")),
                (_, Some(successors)) if successors.is_empty() => {
                    faults.push(format!("{name} is superseded by nothing."))
                }
                (_, Some(successors)) => {
                    let is_claimed = standing == Standing::Claimed;
                    for successor in successors {
                        match successor {
                            Ok(next) if seen.insert(next) => pending.push((next, is_claimed)),
                            Ok(_) => {}
                            Err(id) => faults.push(format!("Its successor {id} is not defined.")),
                        }
                    }
                }
                (None, None) => match self.lack(of, standing) {
                    Some(lack) => {
                        faults.push(format!("{name} {lack}."));
                        faults.extend(self.reasons.cause(of, standing));
                    }
                    None => standings.push(standing),
                },
            }
        }
        let (state, why) = if !faults.is_empty() {
            (GoalState::Unmet, faults.join(" "))
        } else if standings.is_empty() {
            (GoalState::Unmet, "Its successors lead in a circle.".into())
        } else if standings.contains(&Standing::Claimed) {
            (GoalState::MetByClaim, String::new())
        } else if standings.contains(&Standing::Excepted) {
            (GoalState::MetWithException, GoalState::MetWithException.label().meaning.into())
        } else if seen.len() > 1 {
            (GoalState::Met, "It is met through its successors.".into())
        } else {
            (GoalState::Met, String::new())
        };
        let is_in_force = spec.void_as(goal).is_none() && spec.successors_of(goal).is_none();
        let label = if is_in_force { self.trace.standing(goal).label() } else { state.label() };
        let through = seen.into_iter().collect();
        Goal { id: spec.id_of(goal).into(), of: Some(goal), through, state, label, why }
    }

    /// Why a claim cannot meet this goal, if the goal was failing in the last snapshot or report: its check is gone.
    fn lost_check(&self, of: Provision) -> Option<String> {
        let (evidence, id) = (&self.project.evidence, self.project.spec.id_of(of));
        let failing = Standing::Failing.label().key;
        let mut snapshots = evidence.history().pop().into_iter().chain(evidence.previous());
        let before = snapshots.find(|before| {
            before.requirements.iter().any(|old| old.id == id && old.standing == failing)
        })?;
        let remedy = "Restore its report, or take a new snapshot";
        Some(format!("the check that failed it in {} is gone. {remedy}", before.label))
    }

    /// Why this standing does not meet the goal, as words to follow "It", such as "has no evidence". `None` if it does.
    fn lack(&self, of: Provision, standing: Standing) -> Option<String> {
        let Project { config, spec, .. } = self.project;
        match (standing, of) {
            (Standing::Claimed, _) => {
                let why = self.why_claims_fail.clone().or_else(|| self.lost_check(of))?;
                Some(format!("is only claimed, and {why}"))
            }
            (Standing::NoEvidence, Provision::Requirement(at)) if config.claims.is_some() => {
                let claim = self.trace.claims.get(&at).copied().unwrap_or_default();
                Some(format!("has no evidence. It is {}", claim.clause()))
            }
            (Standing::NoEvidence, Provision::Decision(at))
                if !spec.decisions[at].decides.is_empty() =>
            {
                Some("decides a requirement that has no evidence".into())
            }
            (Standing::NoEvidence, _) => Some("has no evidence".into()),
            _ => (!standing.meets_a_goal()).then(|| format!("is {}", standing.label().word)),
        }
    }
}

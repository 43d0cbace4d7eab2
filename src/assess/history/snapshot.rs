//! Converts an assessment to a snapshot. `report.json` is built from the same structures.

use super::policy::policy;
use crate::assess::model::{
    Assessment, Check, Finding, Gate, ReleaseGoals, Score, Verdicts, Version,
};
use crate::evidence::facts::policy::Waiver;
use crate::evidence::facts::snapshot::{
    self as stored, SNAPSHOT_FORMAT, Snapshot, Stored, StoredDeclaration, Word,
};
use crate::redact::Text;
use crate::spec::decision::Relation;
use crate::spec::{DecisionId, Provision, RequirementId, Spec};
use crate::verdict::{Excuse, Label, Outcome};
use crate::version;

/// The snapshot has no commit, because an assessment does not know the commit.
pub fn snapshot(assessment: &Assessment, label: &str) -> Snapshot {
    let project = assessment.project;
    let last_sequence = project.evidence.history().iter().map(|old| old.sequence).max();
    let terms = |waiver: &Waiver| stored::Waiver {
        reason: waiver.reason.to_string(),
        expires: waiver.expires.map(|day| day.to_string()),
    };
    // Only a library's newest version is gated, so only that version is kept.
    let subjects = assessment.subjects.iter().map(|verdicts| {
        let newest = verdicts.library.versions.last();
        subject(verdicts, verdicts.checks.iter().map(assertion).collect(), newest)
    });
    let requirements = RequirementId::each(&project.spec.requirements.all);
    let decisions = DecisionId::each(&project.spec.decisions.all);
    Snapshot {
        format: SNAPSHOT_FORMAT.into(),
        label: label.into(),
        sequence: last_sequence.unwrap_or(0).saturating_add(1),
        as_of: project.config.policy.as_of,
        release: release(&assessment.gate, |each| finding(each, each.waiver.map(terms))),
        subjects: subjects.collect(),
        requirements: requirements.map(|(at, _)| requirement(assessment, at)).collect(),
        goals: goals(assessment, label),
        decisions: Some(decisions.map(|(at, _)| decision(&project.spec, at)).collect()),
        policy: Some(policy(assessment)),
        ..Snapshot::default()
    }
}

fn goals(assessment: &Assessment, label: &str) -> Option<stored::Goals> {
    let is_named = |goals: &&ReleaseGoals| version::same(&goals.release.version, label);
    let release = assessment.releases.iter().find(is_named).or(assessment.gated_release())?;
    let each = release.goals.iter().map(|goal| stored::Goal {
        id: goal.id.clone(),
        standing: word(goal.label),
        state: word(goal.state.label()),
    });
    Some(stored::Goals { version: release.release.version.to_string(), each: each.collect() })
}

fn word(label: Label) -> Word {
    label.key.into()
}

pub fn release<'g, F>(gate: &'g Gate, finding: impl Fn(&'g Finding) -> F) -> stored::Release<F> {
    let findings = gate.findings.iter().map(finding).collect();
    let (version, status) = (gate.version.map(String::from), Some(word(gate.status().label())));
    stored::Release { version, ready: gate.is_ready(), status, findings }
}

pub fn finding<W>(finding: &Finding, waiver: Option<W>) -> stored::Finding<W> {
    stored::Finding {
        code: finding.code.key().into(),
        level: finding.level.key().into(),
        subject: finding.subject.as_ref().map(ToString::to_string),
        assertion: finding.assertion.clone(),
        requirement: finding.requirement.clone(),
        waiver,
        message: finding.message.clone(),
    }
}

pub fn requirement(assessment: &Assessment, at: RequirementId) -> stored::Requirement {
    let spec = &assessment.project.spec;
    let requirement = &spec.requirements[at];
    stored::Requirement {
        id: requirement.id.clone(),
        standing: word(assessment.trace.standings[at.0].label()),
        fingerprint: Some(requirement.fingerprint.clone()),
        text: Some(spec.wording_of(Provision::Requirement(at)).into()),
        checks: Some(assessment.trace.linked.get(&at).map_or(0, |linked| linked.items.len())),
        state: Some(requirement.state.key().into()),
    }
}

pub fn decision(spec: &Spec, at: DecisionId) -> stored::Decision {
    let record = &spec.decisions[at];
    let successors = record.related(Relation::SupersededBy);
    stored::Decision {
        id: record.id.clone(),
        title: record.title.clone(),
        status: record.status.map(|status| status.key().into()),
        superseded_by: successors.map(|other| spec.decisions[other].id.clone()).collect(),
        decides: record.decides.iter().map(|at| spec.requirements[*at].id.clone()).collect(),
        fingerprint: Some(record.fingerprint.clone()),
        text: Some(spec.wording_of(Provision::Decision(at)).into()),
    }
}

pub fn subject<'v, A>(
    verdicts: &Verdicts,
    assertions: A,
    versions: impl IntoIterator<Item = &'v Version<'v>>,
) -> stored::Subject<A> {
    let grades = versions.into_iter().flat_map(|version| {
        version.cells.iter().map(|graded| stored::Graded {
            version: version.results.version.to_string(),
            scenario: graded.cell.scenario.to_string(),
            provider: graded.cell.provider.to_string(),
            tier: graded.cell.tier.to_string(),
            grade: word(graded.grade.label()),
            stored_grade: graded.cell.word.to_string(),
        })
    });
    let mutations = Some(verdicts.mutations.iter().map(mutation).collect());
    let id = verdicts.subject.to_string();
    stored::Subject { id, assertions, grades: grades.collect(), mutations }
}

fn mutation(score: &Score) -> stored::Mutation {
    stored::Mutation {
        tool: score.run.tool.into(),
        file: score.file.name.clone(),
        score: score.percent.ok().map(|percent| (percent * 100.0).round() / 100.0),
        killed: score.run.killed(),
        timed_out: score.run.timed_out(),
        survived: score.run.survivors.len(),
    }
}

pub fn assertion(check: &Check) -> stored::Assertion {
    stored::Assertion {
        id: String::from(&*check.id),
        outcome: check.kind().map(|kind| word(kind.label())),
        red_proof: check.red_proof().map(|verdict| word(verdict.label())),
        freshness: check.freshness().map(|age| word(age.label())),
        state: Some(word(check.state().label())),
        flaky: Some(check.is_flaky()),
        declared: declared(check),
        history: Stored::Absent,
        failing_since: Stored::Absent,
        first_failure: None,
    }
}

fn declared(check: &Check) -> Vec<StoredDeclaration> {
    if let Some(Outcome::FailingAsDeclared(Excuse::Loose(reason))) = check.outcome() {
        return vec![StoredDeclaration { reason: reason.to_string(), ..Default::default() }];
    }
    let text = |text: &Option<Text>| text.as_ref().map(ToString::to_string);
    let each = check.declarations().iter().map(|terms| StoredDeclaration {
        fixture: text(&terms.fixture),
        constraint: Some(terms.constraint.to_string()),
        place: text(&terms.place),
        expected: text(&terms.expected),
        held: Some(terms.held.to_string()),
        reason: terms.reason.to_string(),
        decision: text(&terms.decision),
        env: text(&terms.env),
        flaky: terms.is_flaky,
        expires: terms.expires.map(|day| day.to_string()),
    });
    each.collect()
}

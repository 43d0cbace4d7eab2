//! Converts the rules of an assessment to the form that a snapshot stores.

use std::collections::BTreeMap;

use crate::assess::model::{Assessment, ReleaseGoals};
use crate::config::{DecisionStatus, Suite};
use crate::evidence::facts::Fact;
use crate::evidence::facts::policy::{DeclarationEntry, Shows, Waiver};
use crate::evidence::facts::stored_policy::{SavedSuite, StoredExcuse, StoredPolicy};
use crate::evidence::{Evidence, each_fact};
use crate::project::Project;
use crate::redact::Scrubber;
use crate::source::sha256;

const HASH_DIGITS: usize = 16;

pub fn policy(assessment: &Assessment) -> StoredPolicy {
    let Project { config, evidence, .. } = assessment.project;
    let (policy, layout) = (&config.policy, &config.layout);
    let goals = |ReleaseGoals { release, goals, .. }: &ReleaseGoals| {
        (release.version.to_string(), goals.iter().map(|goal| goal.id.clone()).collect())
    };
    let written = |ReleaseGoals { release, .. }: &ReleaseGoals| {
        (release.version.to_string(), release.goals.iter().map(ToString::to_string).collect())
    };
    let levels = policy.levels.iter().map(|(code, level)| (code.key().into(), level.key().into()));
    let exempt = (assessment.subjects.iter())
        .filter(|verdicts| !verdicts.is_gated() || verdicts.dossier.is_exempt());
    let accepted =
        config.status_aliases.iter().filter(|(_, status)| **status == DecisionStatus::Accepted);
    let declarations = each_fact!(evidence, Fact::Declarations).flat_map(|(_, entries)| entries);
    let waivers = each_fact!(evidence, Fact::Waivers).flat_map(|(_, entries)| entries);
    StoredPolicy {
        goals: assessment.releases.iter().map(goals).collect(),
        written_goals: assessment.releases.iter().map(written).collect(),
        levels: levels.collect(),
        expect: policy.expect.iter().map(ToString::to_string).collect(),
        not_code: layout.not_code.clone(),
        any_commit: policy.any_commit.iter().map(|glob| glob.as_str().into()).collect(),
        exclude: layout.exclude_globs.clone(),
        suites: policy.suites.iter().map(|saved| suite(saved, &config.scrubber)).collect(),
        repositories: evidence
            .repositories
            .iter()
            .map(|other| (other.name().into(), other.wanted.terms()))
            .collect(),
        outcome_max_age_days: policy.outcome_max_age_days,
        red_proof_max_age_days: policy.red_proof_max_age_days,
        as_of: policy.pinned.then(|| policy.as_of.to_string()),
        claims_meet_goals: policy.claims_meet_goals,
        accepted_as: accepted.map(|(word, _)| word.clone()).collect(),
        exempt: exempt.map(|verdicts| verdicts.subject.to_string()).collect(),
        links: links(evidence),
        declarations: declarations.map(declaration).collect(),
        waivers: waivers.map(waiver).collect(),
    }
}

fn links(evidence: &Evidence) -> BTreeMap<String, Vec<String>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for link in each_fact!(evidence, Fact::Links).flat_map(|(_, links)| links) {
        let purpose = if link.shows == Shows::RedProof { "the red-proof of " } else { "" };
        let target = format!("{purpose}`{}` in {}", link.assertion_text, link.subject.as_str());
        for id in link.requirements.iter().chain(&link.decisions) {
            all.entry(id.to_string()).or_default().push(target.clone());
        }
    }
    all
}

fn suite(suite: &Suite, scrub: &Scrubber) -> SavedSuite {
    let keys = suite.keys().map(|(key, value)| (key.into(), scrub.text(&value).to_string()));
    let (subject, definition) = (suite.subject.to_string(), suite.definition.clone());
    SavedSuite { subject, definition, keys: keys.collect() }
}

fn declaration(entry: &DeclarationEntry) -> StoredExcuse {
    let failure = serde_json::json!([entry.env, entry.constraint, entry.says, entry.is_flaky]);
    StoredExcuse {
        subject: Some(entry.subject.to_string()),
        assertion: Some(entry.assertion.to_string()),
        requirement: None,
        excuses: sha256(failure.to_string().as_bytes(), HASH_DIGITS),
        reason: entry.reason.to_string(),
        expires: entry.expires.map(|day| day.to_string()),
    }
}

fn waiver(entry: &Waiver) -> StoredExcuse {
    StoredExcuse {
        subject: entry.subject.as_ref().map(ToString::to_string),
        assertion: entry.assertion.as_ref().map(ToString::to_string),
        requirement: entry.requirement.as_ref().map(ToString::to_string),
        excuses: entry.code.to_string(),
        reason: entry.reason.to_string(),
        expires: entry.expires.map(|day| day.to_string()),
    }
}

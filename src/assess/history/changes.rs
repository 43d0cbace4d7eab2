//! What changed between two snapshots.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use crate::evidence::facts::snapshot::{
    Assertion, Finding, Snapshot, StoredDeclaration, Subject, verdict,
};
use crate::verdict::{Freshness, Grade, OutcomeKind, RedProof, Standing, Tone, counted, version};

/// In the order in which a reviewer should read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    Worse,
    NewDeclaration,
    NewWaiver,
    Vanished,
    Reworded,
    Fixed,
    Other,
    Added,
}

impl ChangeKind {
    pub fn is_regression(self) -> bool {
        self <= Self::Vanished
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Worse => "Got worse",
            Self::NewDeclaration => "New declarations",
            Self::NewWaiver => "New or extended waivers",
            Self::Vanished => "Vanished or now skipped",
            Self::Reworded => "Reworded requirements",
            Self::Fixed => "Fixed",
            Self::Other => "Other changes",
            Self::Added => "New checks",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Worse => Tone::Bad,
            Self::NewDeclaration | Self::NewWaiver => Tone::Declared,
            Self::Vanished | Self::Reworded => Tone::Doubt,
            Self::Fixed => Tone::Good,
            Self::Other | Self::Added => Tone::Quiet,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub regression: bool,
    pub subject: Option<String>,
    pub assertion: Option<String>,
    pub requirement: Option<String>,
    pub message: String,
}

impl Change {
    pub fn topic(&self) -> String {
        [&self.subject, &self.assertion, &self.requirement]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(" · ")
    }
}

pub fn summary(changes: &[Change]) -> String {
    let regressions = changes.iter().filter(|change| change.regression).count();
    match (regressions, changes.len() - regressions) {
        (0, 0) => "Nothing changed".into(),
        (0, others) => format!("No regression, and {}", counted(others, "other change")),
        (_, others) => format!(
            "{}, and {}",
            counted(regressions, "regression"),
            counted(others, "other change")
        ),
    }
}

pub fn between(old: &Snapshot, new: &Snapshot) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut note = |subject: Option<&str>,
                    assertion: Option<&str>,
                    requirement: Option<&str>,
                    (kind, message): (ChangeKind, String)| {
        let [subject, assertion, requirement] =
            [subject, assertion, requirement].map(|id| id.map(str::to_owned));
        changes.push(Change {
            kind,
            regression: kind.is_regression(),
            subject,
            assertion,
            requirement,
            message,
        });
    };
    for (id, before, after) in pairs(&old.subjects, &new.subjects, |subject| &subject.id) {
        let [checks_before, checks_after] =
            [before, after].map(|subject| subject.map_or(&[][..], |it| &it.assertions));
        for (check, before, after) in pairs(checks_before, checks_after, |assertion| &assertion.id)
        {
            assertion(before, after)
                .into_iter()
                .for_each(|change| note(Some(id), Some(check), None, change));
        }
        let [cells_before, cells_after] = [before, after].map(newest_grades);
        for (cell, before, after) in pairs(&cells_before, &cells_after, |(cell, _)| cell) {
            grade(before.map(|it| it.1), after.map(|it| it.1))
                .into_iter()
                .for_each(|change| note(Some(id), Some(cell), None, change));
        }
    }
    for (id, before, after) in
        pairs(&old.requirements, &new.requirements, |requirement| &requirement.id)
    {
        let hashes = before
            .and_then(|it| it.fingerprint.as_ref())
            .zip(after.and_then(|it| it.fingerprint.as_ref()));
        let reworded = hashes
            .filter(|(before, after)| before != after)
            .map(|_| (ChangeKind::Reworded, "Its wording changed.".into()));
        let moved = standing(before.map(|it| &*it.standing), after.map(|it| &*it.standing));
        moved.into_iter().chain(reworded).for_each(|change| note(None, None, Some(id), change));
    }
    for finding in &new.release.findings {
        if let Some(waiver) = finding
            .waiver
            .as_ref()
            .filter(|_| !old.release.findings.iter().any(|before| is_waived_alike(before, finding)))
        {
            let message = format!(
                "`{}` is waived until {}: {}",
                finding.code,
                waiver.expires.as_deref().unwrap_or("further notice"),
                waiver.reason
            );
            note(
                finding.subject.as_deref(),
                finding.assertion.as_deref(),
                finding.requirement.as_deref(),
                (ChangeKind::NewWaiver, message),
            );
        }
    }
    changes.sort_by_key(|change| change.kind);
    changes
}

/// Each id of either list, with its entry in both.
fn pairs<'a, T>(
    old: &'a [T],
    new: &'a [T],
    id: impl Fn(&'a T) -> &'a String,
) -> Vec<(&'a str, Option<&'a T>, Option<&'a T>)> {
    let mut unmatched: HashMap<_, _> = old.iter().map(|item| (id(item), item)).collect();
    let mut all: Vec<_> = new
        .iter()
        .map(|item| (id(item).as_str(), unmatched.remove(id(item)), Some(item)))
        .collect();
    all.extend(
        old.iter()
            .filter(|item| unmatched.contains_key(id(item)))
            .map(|item| (id(item).as_str(), Some(item), None)),
    );
    all
}

fn is_waived_alike(before: &Finding, now: &Finding) -> bool {
    let is_same = (&before.code, &before.subject, &before.assertion, &before.requirement)
        == (&now.code, &now.subject, &now.assertion, &now.requirement);
    is_same
        && before
            .waiver
            .as_ref()
            .zip(now.waiver.as_ref())
            .is_some_and(|(before, now)| now.expires <= before.expires)
}

/// A move between two words of one scale. A word that this release does not know counts as the worst.
fn movement(
    before: Option<&str>,
    after: Option<&str>,
    badness: impl Fn(&str) -> Option<u8>,
    good: u8,
) -> Option<(ChangeKind, String)> {
    let rank = |word: &str| badness(word).unwrap_or(u8::MAX);
    let say = |word: &str| if word == "red-proved" { word.into() } else { word.replace('-', " ") };
    Some(match (before, after) {
        _ if before == after => return None,
        (Some(before), Some(after)) => {
            let kind = match rank(after) {
                now if now > rank(before) => ChangeKind::Worse,
                now if now <= good => ChangeKind::Fixed,
                _ => ChangeKind::Other,
            };
            (kind, format!("It was {}, and is now {}.", say(before), say(after)))
        }
        (Some(before), None) => {
            (ChangeKind::Vanished, format!("It was {}, and that verdict is gone.", say(before)))
        }
        (None, after) => (
            if rank(after?) <= good { ChangeKind::Added } else { ChangeKind::Worse },
            format!("It is new, and {}.", say(after?)),
        ),
    })
}

fn assertion(before: Option<&Assertion>, after: Option<&Assertion>) -> Vec<(ChangeKind, String)> {
    let Some(after) = after else {
        return vec![(ChangeKind::Vanished, "It is no longer reported.".into())];
    };
    let is_known = |now: &&StoredDeclaration| {
        before.iter().flat_map(|it| &it.declared).any(|old| {
            (&old.fixture, &old.constraint, &old.place)
                == (&now.fixture, &now.constraint, &now.place)
        })
    };
    let was = before.and_then(|it| it.outcome.as_deref());
    let new_declaration = after.declared.iter().find(|now| !is_known(now));
    let outcome = match after.outcome.as_deref().and_then(verdict) {
        Some(OutcomeKind::FailingAsDeclared)
            if was != after.outcome.as_deref() || new_declaration.is_some() =>
        {
            let reason = new_declaration.or(after.declared.first()).map_or("", |it| &it.reason);
            Some((
                ChangeKind::NewDeclaration,
                format!("It is now failing as declared. {reason}").trim().into(),
            ))
        }
        Some(OutcomeKind::Skipped) if before.is_none() => {
            Some((ChangeKind::Added, "It is new, and skipped.".into()))
        }
        Some(OutcomeKind::Skipped) if was != after.outcome.as_deref() => {
            Some((ChangeKind::Vanished, "It is now skipped.".into()))
        }
        _ => movement(
            was,
            after.outcome.as_deref(),
            |word| verdict(word).map(OutcomeKind::badness),
            0,
        ),
    };
    let was_proved = before.and_then(|it| it.red_proof.as_deref());
    let tolerated = if was_proved.is_none() { RedProof::Untried } else { RedProof::Proved };
    let red_proof = movement(
        was_proved,
        after.red_proof.as_deref(),
        |word| verdict(word).map(RedProof::badness),
        tolerated.badness(),
    );
    // Deleting a trial mends nothing.
    let is_hidden = was_proved.and_then(verdict) == Some(RedProof::Blind)
        && after.red_proof.as_deref().and_then(verdict) == Some(RedProof::Untried);
    let red_proof = red_proof
        .map(|(kind, message)| (if is_hidden { ChangeKind::Worse } else { kind }, message));
    let freshness = movement(
        before.and_then(|it| it.freshness.as_deref()),
        after.freshness.as_deref(),
        |word| verdict(word).map(Freshness::badness),
        0,
    );
    let freshness =
        freshness.filter(|(kind, _)| matches!(kind, ChangeKind::Worse | ChangeKind::Fixed));
    let mut changes: Vec<_> = [outcome, red_proof, freshness].into_iter().flatten().collect();
    changes.dedup_by(|next, kept| next.0 == ChangeKind::Added && kept.0 == ChangeKind::Added);
    changes
}

/// A new cell is a regression only if it would raise a finding.
pub fn grade(before: Option<&str>, after: Option<&str>) -> Option<(ChangeKind, String)> {
    let good = if before.is_none() { Grade::Unsupported } else { Grade::Pass };
    movement(before, after, |word| verdict(word).map(Grade::badness), good.badness())
}

fn standing(before: Option<&str>, after: Option<&str>) -> Option<(ChangeKind, String)> {
    let [none, claimed, suspect] =
        [Standing::NoEvidence, Standing::Claimed, Standing::Suspect].map(|it| it.label().key);
    match (before.unwrap_or(none), after) {
        (before, None) => (before != none)
            .then(|| (ChangeKind::Other, "It had evidence, and is no longer defined.".into())),
        (before, Some(after)) if after == none && before != none => {
            Some((ChangeKind::Worse, "Nothing is linked to it any more.".into()))
        }
        // Its checks are gone, whatever they said.
        (before, Some(after))
            if after == claimed && ![none, claimed, suspect].contains(&before) =>
        {
            Some((
                ChangeKind::Worse,
                "Nothing is linked to it any more. It is only claimed.".into(),
            ))
        }
        (before, after) => movement(
            Some(before),
            after,
            |word| verdict(word).map(Standing::badness),
            Standing::Passing.badness(),
        )
        .map(|(kind, message)| (kind, message.replace("was no evidence", "had no evidence"))),
    }
}

/// Each cell of a library's newest version, with its grade.
pub fn newest_grades(subject: Option<&Subject>) -> Vec<(String, &str)> {
    let mut by_version = BTreeMap::<&str, Vec<_>>::new();
    for graded in subject.iter().flat_map(|it| &it.grades) {
        by_version
            .entry(&graded.version)
            .or_default()
            .push((format!("{}/{}", graded.scenario, graded.provider), &*graded.grade));
    }
    let mut versions: Vec<_> = by_version.into_iter().collect();
    version::sort(&mut versions, |(version, _)| version);
    versions.pop().map(|(_, cells)| cells).unwrap_or_default()
}

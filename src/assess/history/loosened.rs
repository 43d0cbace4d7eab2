//! How the goals and the settings of a later snapshot ask for less than those of an earlier snapshot.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::change::{Change, ChangeKind};
use super::pairs::pairs;
use crate::evidence::facts::snapshot::{Origin, Snapshot, verdict};
use crate::evidence::facts::stored_policy::{SavedSuite, StoredPolicy, hashed};
use crate::spec::ids;
use crate::verdict::{Code, Level};
use crate::version;
use crate::words::first_few;

/// Each release's version, with the ids of its goals. An early snapshot has the goals of one release at most.
pub fn goals_by_release(snapshot: &Snapshot) -> Vec<(&str, Vec<&str>)> {
    let Some(policy) = &snapshot.policy else {
        let each = snapshot.goals.iter();
        return each
            .map(|goals| (&*goals.version, goals.each.iter().map(|goal| &*goal.id).collect()))
            .collect();
    };
    let each = policy.goals.iter();
    each.map(|(version, ids)| (&**version, ids.iter().map(String::as_str).collect())).collect()
}

pub fn dropped_goals(old: &Snapshot, new: &Snapshot) -> Vec<Change> {
    let now = goals_by_release(new).into_iter();
    let now: Vec<_> = now.map(|(version, ids)| (version, HashSet::from_iter(ids))).collect();
    let unmet = unmet_goals(old);
    let mut changes = Vec::new();
    for (release, before) in goals_by_release(old) {
        let after = now.iter().find(|(version, _)| version::same(version, release));
        // An early snapshot that lacks a release says nothing of that release.
        if after.is_none() && new.policy.is_none() {
            continue;
        }
        let written = after.map(|(version, _)| written_goals(new, version)).unwrap_or_default();
        let is_kept =
            |id: &&str| after.is_some_and(|(_, ids)| ids.contains(id)) || written.contains(*id);
        for id in before.into_iter().filter(|id| !is_kept(id)) {
            let mut message = format!("It is no longer a goal of {release}.");
            if unmet.contains(id) && old.answer().is_some() {
                message += " It was unmet.";
            }
            let others = now.iter().filter(|(_, ids)| ids.contains(id));
            let others: Vec<_> = others.map(|(version, _)| version).collect();
            if !others.is_empty() {
                message += &format!(" It is a goal of {}.", first_few(&others));
            }
            changes.push(Change::new(ChangeKind::DroppedGoal, message).of(id).named(release));
        }
    }
    changes
}

/// A release's entries as they are written, and the ids in its ranges. A range or a glob that matches nothing is itself
/// an unmet goal, and is not dropped when someone defines its requirements.
fn written_goals(snapshot: &Snapshot, version: &str) -> HashSet<String> {
    let entries =
        snapshot.policy.iter().filter_map(|policy| policy.written_goals.get(version)).flatten();
    entries
        .flat_map(|entry| ids::expand(entry).unwrap_or_default().into_iter().chain([entry.clone()]))
        .collect()
}

/// The goals of the gated release that were unmet.
fn unmet_goals(snapshot: &Snapshot) -> BTreeSet<&str> {
    let findings = snapshot.release.findings.iter();
    let unmet = findings.filter(|finding| finding.code == Code::GoalUnmet.key());
    unmet.filter_map(|finding| finding.requirement.as_deref()).collect()
}

/// Empty unless both snapshots store their policy.
pub fn settings(old: &Snapshot, new: &Snapshot) -> Vec<Change> {
    let (Some(was), Some(now)) = (&old.policy, &new.policy) else { return Vec::new() };
    let mut all = Vec::from_iter(release(old, new));
    all.extend(lowered_levels(was, now));
    for (key, before, after, effect) in [
        ("not-code", &was.not_code, &now.not_code, "A change there needs no new run."),
        ("any-commit", &was.any_commit, &now.any_commit, "Its runs may be of other code."),
        (
            "status-aliases",
            &was.accepted_as,
            &now.accepted_as,
            "An ADR with that status counts as accepted.",
        ),
    ] {
        let added = after.iter().filter(|entry| !before.contains(entry));
        all.extend(added.map(|entry| looser(key, format!("It now lists `{entry}`. {effect}"))));
    }
    let excluded: HashSet<_> = was.exclude.iter().map(|entry| hashed(entry)).collect();
    for entry in now.exclude.iter().filter(|entry| !excluded.contains(&hashed(entry))) {
        let what = if hashed(entry) == *entry { "more files".into() } else { format!("`{entry}`") };
        all.push(looser("exclude", format!("It now lists {what}. Nothing there is read.")));
    }
    // A saved suite must report, whether `expect` lists the suite or not.
    let is_saved = |id: &String| now.suites.iter().any(|suite| suite.subject == *id);
    for id in was.expect.iter().filter(|id| !now.expect.contains(id) && !is_saved(id)) {
        all.push(looser("expect", format!("It no longer lists `{id}`.")));
    }
    for (key, before, after) in [
        ("outcome-max-age-days", was.outcome_max_age_days, now.outcome_max_age_days),
        ("red-proof-max-age-days", was.red_proof_max_age_days, now.red_proof_max_age_days),
    ] {
        let message = || format!("It rose from {before} to {after}, so older evidence counts.");
        all.extend((after > before).then(|| looser(key, message())));
    }
    if let Some(day) = now.as_of.as_ref().filter(|_| was.as_of.is_none() || now.as_of < was.as_of) {
        all.push(looser("as-of", format!("The date is now fixed at {day}, so nothing expires.")));
    }
    if now.claims_meet_goals && !was.claims_meet_goals {
        all.push(looser("meets-goals", "A claim now meets a goal, with no check.".into()));
    }
    let was_there = |id: &&String| old.subjects.iter().any(|subject| subject.id == **id);
    for id in now.exempt.iter().filter(|id| !was.exempt.contains(id)).filter(was_there) {
        all.push(of_subject(id, "It is now exempt from red-proofs, or is not gated.".into()));
    }
    for (name, before) in &was.repositories {
        let message = match now.repositories.get(name) {
            None => format!("The repository {name} is no longer named."),
            Some(after) if after != before => {
                format!("The repository {name} was {before}, and is now {after}.")
            }
            Some(_) => continue,
        };
        all.push(looser("repository", message));
    }
    let suites = pairs(&was.suites, &now.suites, |suite| &suite.subject);
    all.extend(
        suites.filter_map(|(id, before, after)| Some(of_subject(id, suite(before?, after)?))),
    );
    all
}

fn looser(key: &str, message: String) -> Change {
    Change::new(ChangeKind::LooserPolicy, message).named(key)
}

fn of_subject(id: &str, message: String) -> Change {
    Change::new(ChangeKind::LooserPolicy, message).about([Some(id), None, None])
}

/// Moving on to a later release loosens nothing, unless an unmet goal is left behind. A stored snapshot may have been
/// taken with `--release`, so it is no news if the later side names no release.
fn release(old: &Snapshot, new: &Snapshot) -> Option<Change> {
    let was = old.release.version.as_deref()?;
    let now = new.release.version.as_deref();
    if now.is_some_and(|now| version::same(was, now)) {
        return None;
    }
    let mut left_behind = unmet_goals(old);
    for (version, ids) in goals_by_release(new) {
        if now.is_some_and(|now| version::same(now, version)) {
            let ids = HashSet::from_iter(ids);
            left_behind.retain(|id| !ids.contains(id));
        }
    }
    let instead = now.map(|now| format!(", and those of {now} are")).unwrap_or_default();
    let mut message = format!("The goals of {was} are no longer required{instead}.");
    if !left_behind.is_empty() {
        let state = if old.answer().is_some() { "were unmet" } else { "are not known to be met" };
        message += &format!(" These {state}: {}.", first_few(&Vec::from_iter(left_behind)));
    } else if now.is_some_and(|now| version::is_later(now, was)) {
        return Some(Change::new(ChangeKind::Other, message).named("release"));
    } else if now.is_none() && old.origin == Origin::Stored {
        return None;
    }
    Some(looser("release", message))
}

fn lowered_levels(was: &StoredPolicy, now: &StoredPolicy) -> Vec<Change> {
    let set = |policy: &StoredPolicy, code: Code| verdict::<Level>(policy.levels.get(code.key())?);
    let lowered = Code::ALL.iter().filter(|code| {
        let level = |policy| set(policy, **code).unwrap_or(code.default_level());
        level(now) > level(was)
    });
    lowered
        .map(|code| looser(code.key(), "This finding blocked, and is now a notice.".into()))
        .collect()
}

/// What changed in a saved suite. Any key can narrow a suite, so any change counts.
fn suite(before: &SavedSuite, after: Option<&SavedSuite>) -> Option<String> {
    let Some(after) = after else { return Some("The saved suite was removed.".into()) };
    let keys: BTreeSet<_> = before.keys.keys().chain(after.keys.keys()).collect();
    let sentences = keys.into_iter().filter_map(|key| {
        Some(match (before.keys.get(key), after.keys.get(key)) {
            (Some(was), Some(now)) if was != now => {
                format!("Its `{key}` was `{was}`, and is now `{now}`.")
            }
            (Some(was), None) => format!("Its `{key}` was `{was}`, and is now unset."),
            (None, Some(now)) => format!("Its `{key}` is now `{now}`."),
            _ => return None,
        })
    });
    let message = sentences.collect::<Vec<_>>().join(" ");
    let message =
        if message.is_empty() { "A redacted part of its keys changed.".into() } else { message };
    (before.definition != after.definition).then_some(message)
}

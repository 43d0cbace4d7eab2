//! What became of each requirement between two snapshots: its wording and its standing.

use foldhash::{HashMap, HashSet};

use super::change::{Change, ChangeKind};
use super::loosened::goals_by_release;
use super::movement::{Move, movement};
use super::pairs::pairs;
use crate::evidence::facts::snapshot::{Requirement, Snapshot, verdict};
use crate::spec::RequirementState;
use crate::verdict::Standing;

/// `unlinked` has the ids of the requirements that lost an entry of `links.toml`.
pub fn changes(old: &Snapshot, new: &Snapshot, unlinked: &HashSet<&str>) -> Vec<Change> {
    let goals: HashSet<_> = goals_by_release(old).into_iter().flat_map(|(_, ids)| ids).collect();
    let all: Vec<_> = pairs(&old.requirements, &new.requirements, |stored| &stored.id).collect();
    let added = all.iter().filter(|(_, before, _)| before.is_none());
    let added: HashMap<_, _> =
        added.filter_map(|(id, _, after)| Some(((*after)?.fingerprint.as_ref()?, *id))).collect();
    let mut changes = Vec::new();
    for (id, before, after) in all {
        let found = match (before, after) {
            (None, Some(after)) => vec![addition(after, new)],
            (Some(before), None) => {
                let twin = before.fingerprint.as_ref().and_then(|hash| added.get(hash));
                vec![removal(before, goals.contains(id), twin.copied())]
            }
            (Some(before), Some(after)) => {
                let moved = standing(known(before, old), known(after, new));
                let moved = moved.map(|(kind, message)| match kind {
                    ChangeKind::Fixed if rests_on_less(before, after, unlinked.contains(id)) => {
                        let message = format!(
                            "{message} But a check that it rested on is no longer linked to it."
                        );
                        Change::new(ChangeKind::DroppedCheck, message)
                    }
                    _ => Change::new(kind, message),
                });
                let was_unmet = known(before, old)
                    .and_then(verdict)
                    .is_some_and(|was| !Standing::meets_a_goal(was));
                moved
                    .into_iter()
                    .chain(rewording(before, after, goals.contains(id), was_unmet))
                    .collect()
            }
            (None, None) => Vec::new(),
        };
        changes.extend(found.into_iter().map(|change| change.of(id)));
    }
    changes
}

/// The requirement's standing. `None` if the standing may be poor only because some results are not at hand.
fn known<'s>(requirement: &'s Requirement, side: &Snapshot) -> Option<&'s str> {
    let standing = verdict(&requirement.standing);
    let lacks_results = matches!(standing, Some(Standing::Unproven | Standing::NoEvidence));
    (!lacks_results || side.unknown.is_empty()).then_some(&requirement.standing)
}

/// Whether the requirement has fewer checks than before; or has as many, after one of its links was replaced.
fn rests_on_less(before: &Requirement, after: &Requirement, has_lost_a_link: bool) -> bool {
    let Some((was, now)) = before.checks.zip(after.checks) else { return false };
    now < was || now == was && has_lost_a_link
}

fn addition(requirement: &Requirement, side: &Snapshot) -> Change {
    let message = match verdict(&requirement.standing) {
        Some(Standing::NoEvidence) => "It is new, and has no evidence.".into(),
        Some(standing) if known(requirement, side).is_some() => {
            format!("It is new, and is {}.", Standing::label(standing).word)
        }
        _ => "It is new, and its standing is not known.".into(),
    };
    Change::new(ChangeKind::NewRequirement, message).worded(None, requirement.text.as_ref())
}

/// What made a requirement count, as words to follow "It". `None` if it was no goal, and had no evidence.
fn weight(requirement: &Requirement, was_a_goal: bool) -> Option<&'static str> {
    match (was_a_goal, requirement.standing != Standing::NoEvidence.label().key) {
        (true, true) => Some("was a goal and had evidence"),
        (true, false) => Some("was a goal"),
        (false, true) => Some("had evidence"),
        (false, false) => None,
    }
}

/// `twin` is a new requirement with the same wording, which may be this requirement under another id.
fn removal(requirement: &Requirement, was_a_goal: bool, twin: Option<&str>) -> Change {
    let (kind, message) = match weight(requirement, was_a_goal) {
        Some(what) => {
            (ChangeKind::DroppedRequirement, format!("It {what}, and is no longer defined."))
        }
        None => (ChangeKind::RemovedRequirement, "It is no longer defined.".into()),
    };
    let twin =
        twin.map(|id| format!(" {id} is new, and has the same wording.")).unwrap_or_default();
    Change::new(kind, message + &twin).worded(requirement.text.as_ref(), None)
}

fn rewording(
    before: &Requirement,
    after: &Requirement,
    was_a_goal: bool,
    was_unmet: bool,
) -> Option<Change> {
    if before.fingerprint.as_ref()? == after.fingerprint.as_ref()? {
        return None;
    }
    let (was, now) = (before.text.as_ref(), after.text.as_ref());
    // Nothing is asked of a withdrawn requirement. A superseded one is judged by its successors, which may ask for less.
    let state = after
        .state
        .as_deref()
        .filter(|_| before.state.as_deref() == Some(RequirementState::Active.key()));
    let retired_as = state.filter(|state| {
        *state == RequirementState::Withdrawn.key()
            || was_unmet && *state == RequirementState::Superseded.key()
    });
    let reworded = |message| Change::new(ChangeKind::Reworded, message);
    Some(match (weight(before, was_a_goal).zip(retired_as), was, now) {
        (Some((what, state)), ..) => {
            let message = format!("It {what}, and is now {state}.");
            Change::new(ChangeKind::DroppedRequirement, message).worded(was, now)
        }
        (_, Some(_), Some(_)) if was == now => reworded("Only its markup or its links changed."),
        (_, Some(_), Some(_)) => reworded("Its wording changed.").worded(was, now),
        (_, None, _) => {
            reworded("Its wording changed. The old wording is not known.").worded(None, now)
        }
        (_, _, None) => {
            reworded("Its wording changed. The new wording is not known.").worded(was, None)
        }
    })
}

fn standing(before: Option<&str>, after: Option<&str>) -> Option<Move> {
    let key = |standing: Standing| standing.label().key;
    let [none, claimed, suspect] =
        [Standing::NoEvidence, Standing::Claimed, Standing::Suspect].map(key);
    let (before, after) = (before?, after?);
    let message = if after == none && before != none {
        "Nothing is linked to it any more."
    } else if after == claimed && ![none, claimed, suspect].contains(&before) {
        // A requirement that had checks and now has only a claim is worse, even if those checks failed.
        "Nothing is linked to it any more. It is only claimed."
    } else {
        return movement("It", Some(before), Some(after), Standing::badness, Standing::Passing);
    };
    Some((ChangeKind::Worse, message.into()))
}

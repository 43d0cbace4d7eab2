//! What became of one check between two snapshots.

use super::change::ChangeKind;
use super::movement::{Move, joined, movement};
use crate::evidence::facts::snapshot::{Assertion, StoredDeclaration, verdict};
use crate::verdict::{Freshness, OutcomeKind, RedProof, State, Tone};

/// The states that comparing outcomes and red-proofs would miss. A test of other code still has the outcome `passed`.
const HIDDEN_STATES: [State; 5] =
    [State::Incomplete, State::OtherCode, State::Unbound, State::Stale, State::BlindShape];

pub const GONE: &str = "It is no longer reported.";

pub fn change(before: Option<&Assertion>, after: Option<&Assertion>) -> Option<Move> {
    let Some(after) = after else {
        return Some((ChangeKind::Vanished, GONE.into()));
    };
    let Some(before) = before else { return added(after) };
    // A quarantined test is expected to go between passing and failing.
    let stays_quarantined = is_quarantined(before) && is_quarantined(after);
    let declared = declaration(Some(before), after);
    let moves = [
        declared.or_else(|| outcome(before, after).filter(|_| !stays_quarantined)),
        red_proof(before, after),
        freshness(before, after),
        flakiness(before, after).filter(|_| !stays_quarantined),
    ];
    let mut moves: Vec<_> = moves.into_iter().flatten().collect();
    if !moves.iter().any(|(kind, _)| *kind == ChangeKind::Worse) {
        moves.extend(hidden_state(before, after));
    }
    // If the check regressed, leave out its changes that are neither better nor worse.
    if moves.iter().any(|(kind, _)| *kind <= ChangeKind::Vanished) {
        moves.retain(|(kind, _)| *kind != ChangeKind::Other);
    }
    let (kind, message) = joined(moves)?;
    let changed = [(&before.outcome, &after.outcome), (&before.red_proof, &after.red_proof)];
    let is_told = |state: State| {
        changed.iter().any(|(was, now)| was != now && now.as_deref() == Some(state.label().key))
    };
    // A check is not called fixed while it has another fault.
    Some(match state(after).filter(|state| is_faulty(*state) && kind > ChangeKind::Weaker) {
        Some(state) if kind == ChangeKind::Fixed || !is_told(state) => {
            (ChangeKind::Other, format!("{message} But it {}.", state.predicate()))
        }
        _ => (kind, message),
    })
}

/// The check's state in a snapshot. The oldest format stores no state, so it is derived from the check's most serious
/// verdict. `None` if the stored value is one that this version of proofbook does not know.
pub fn state(check: &Assertion) -> Option<State> {
    check.state.as_deref().map_or_else(|| most_pressing_verdict(check), verdict)
}

fn most_pressing_verdict(check: &Assertion) -> Option<State> {
    let words = [&check.outcome, &check.red_proof, &check.freshness].into_iter().flatten();
    let states = words
        .filter(|word| !matches!(&***word, "current" | "untried"))
        .map(|word| if word == "changed" { Some(State::Changed) } else { verdict(word) });
    let flaky = (check.flaky == Some(true)).then_some(State::Flaky);
    let states = states.collect::<Option<Vec<_>>>()?.into_iter().chain(flaky);
    states.min_by_key(|state| *state as u8).or(Some(State::Untried))
}

/// Whether the check passed only on a retry. `None` if the snapshot does not say.
pub fn is_flaky(check: &Assertion) -> Option<bool> {
    check.flaky.or_else(|| {
        let state: State = verdict(check.state.as_deref()?)?;
        // Only the most serious state is stored, so a state such as `failed` does not show whether the check was flaky.
        (state as u8 >= State::Flaky as u8).then_some(state == State::Flaky)
    })
}

fn is_quarantined(check: &Assertion) -> bool {
    state(check) == Some(State::Quarantined)
}

fn is_faulty(state: State) -> bool {
    matches!(state.label().tone, Tone::Bad | Tone::Doubt)
}

/// Whether nothing is wrong with a check in this state. A flaky test is accepted, because it did pass.
fn is_sound(state: State) -> bool {
    !is_faulty(state) || state == State::Flaky
}

/// The change for a new check. It is `Worse` only if its outcome or red-proof is bad, not if only its run is unusable.
fn added(check: &Assertion) -> Option<Move> {
    let is_bad = most_pressing_verdict(check).is_none_or(|state| !is_sound(state));
    let (kind, predicate) = match state(check) {
        Some(State::Declared | State::Quarantined) => return declaration(None, check),
        Some(state) if is_bad => (ChangeKind::Worse, state.predicate()),
        Some(state) if is_faulty(state) => (ChangeKind::Weaker, state.predicate()),
        Some(state) => (ChangeKind::Added, state.predicate()),
        None => (ChangeKind::Worse, "has a verdict that this version does not know"),
    };
    let new = (kind, format!("It is new, and {predicate}."));
    joined([new].into_iter().chain(declaration(None, check)))
}

fn declaration(before: Option<&Assertion>, after: &Assertion) -> Option<Move> {
    let excuse = |check: &Assertion| match check.outcome.as_deref().and_then(verdict) {
        _ if is_quarantined(check) => Some(State::Quarantined),
        Some(OutcomeKind::FailingAsDeclared) => Some(State::Declared),
        _ => None,
    };
    let now = excuse(after)?;
    let is_same = |a: &StoredDeclaration, b: &StoredDeclaration| {
        (&a.fixture, &a.constraint, &a.place) == (&b.fixture, &b.constraint, &b.place)
    };
    let known = before.map_or(&[][..], |check| &check.declared);
    let new = after.declared.iter().find(|now| !known.iter().any(|old| is_same(old, now)));
    (new.is_some() || before.and_then(excuse) != Some(now)).then(|| {
        let reason = new.or(after.declared.first()).map_or("", |terms| &terms.reason);
        let message = format!("It is now {}. {reason}", now.label().word);
        (ChangeKind::NewDeclaration, message.trim().into())
    })
}

fn outcome(before: &Assertion, after: &Assertion) -> Option<Move> {
    let (was, now) = (before.outcome.as_deref(), after.outcome.as_deref());
    if was != now && now.and_then(verdict) == Some(OutcomeKind::Skipped) {
        return Some((ChangeKind::Vanished, "It is now skipped.".into()));
    }
    movement("It", was, now, OutcomeKind::badness, OutcomeKind::Passed)
}

fn red_proof(before: &Assertion, after: &Assertion) -> Option<Move> {
    let (was, now) = (before.red_proof.as_deref(), after.red_proof.as_deref());
    let tolerated = if was.is_none() { RedProof::Untried } else { RedProof::Proved };
    let (kind, message) = movement("It", was, now, RedProof::badness, tolerated)?;
    // Going from blind to untried is worse: the trial was deleted, and the check is no better.
    let is_hidden = was.and_then(verdict) == Some(RedProof::Blind)
        && now.and_then(verdict) == Some(RedProof::Untried);
    Some((if is_hidden { ChangeKind::Worse } else { kind }, message))
}

fn freshness(before: &Assertion, after: &Assertion) -> Option<Move> {
    let (was, now) = (before.freshness.as_deref(), after.freshness.as_deref());
    let moved = movement("Its red-proof", was, now, Freshness::badness, Freshness::Current);
    moved.filter(|(kind, _)| matches!(kind, ChangeKind::Worse | ChangeKind::Fixed))
}

fn flakiness(before: &Assertion, after: &Assertion) -> Option<Move> {
    let outcomes = [before, after].map(|check| check.outcome.as_deref().and_then(verdict));
    let (kind, message) = match (is_flaky(before)?, is_flaky(after)?) {
        _ if outcomes != [Some(OutcomeKind::Passed); 2] => return None,
        (false, true) => (ChangeKind::Weaker, "It has turned flaky: it passed only on a retry."),
        (true, false) => (ChangeKind::Fixed, "It was flaky, and now passes at the first try."),
        _ => return None,
    };
    Some((kind, message.into()))
}

/// The change, if the check entered or left one of [`HIDDEN_STATES`]. `None` unless both snapshots store states.
fn hidden_state(before: &Assertion, after: &Assertion) -> Option<Move> {
    let stored = |check: &Assertion| verdict::<State>(check.state.as_deref()?);
    let (was, now) = (stored(before)?, stored(after)?);
    if HIDDEN_STATES.contains(&now) && is_sound(was) {
        return Some((ChangeKind::Weaker, format!("Now it {}.", now.predicate())));
    }
    // If the red-proof was renewed, that change is already reported and is not repeated here.
    let is_mended =
        HIDDEN_STATES.contains(&was) && is_sound(now) && freshness(before, after).is_none();
    let word = was.label().word;
    is_mended.then(|| (ChangeKind::Fixed, format!("It is no longer marked “{word}”.")))
}

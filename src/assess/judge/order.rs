//! Sorts a subject's checks for display. New failures come before old ones, and repeats of one error come later.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::steady;
use crate::assess::model::{Check, Listing, Statement};
use crate::verdict::{Cause, Outcome, State};

/// Tests that fail in the same way are shown as one group only if there are at least this many.
const SMALLEST_GROUP: usize = 3;

/// Sorts the checks. For each cause that several tests share, returns the positions of those tests.
pub fn settle(checks: &mut [Check]) -> Vec<Vec<usize>> {
    let has_history = checks.iter().any(|check| check.history.outcomes.marks().len() > 1);
    let mut by_cause = HashMap::<_, Vec<_>>::default();
    for (at, check) in checks.iter_mut().enumerate() {
        let is_test = || check.deciding().and_then(Statement::case).is_some();
        check.listing = match check.state() {
            State::Failed | State::Unproven if !is_test() => continue,
            State::Failed if !has_history => Listing::Failure,
            State::Failed if check.history.was_failing_before() => Listing::OldFailure,
            State::Failed => Listing::NewFailure,
            State::Unproven => Listing::Unproven,
            _ if check.is_brief() => Listing::Brief,
            _ => continue,
        };
        if let Some(cause) = cause(check) {
            by_cause.entry((check.state() as u8, cause)).or_default().push(at);
        }
    }
    let mut groups: Vec<_> = by_cause.into_values().collect();
    groups.retain(|members| members.len() >= SMALLEST_GROUP);
    groups.sort_by_key(|members| (Reverse(members.len()), members[0]));
    for (number, members) in groups.iter_mut().enumerate() {
        // If any of the tests is a new failure, the whole group is listed with the new failures.
        members.sort_by_key(|at| checks[*at].listing);
        members.iter().for_each(|at| checks[*at].cause = Some(number));
        members[1..].iter().for_each(|at| checks[*at].listing = Listing::Repeat);
    }
    let group = |check: &Check| check.cause.unwrap_or(usize::MAX);
    checks.sort_by_cached_key(|check| (check.listing, group(check), check.state() as u8));
    groups.iter_mut().for_each(Vec::clear);
    for (at, check) in checks.iter().enumerate() {
        let Some(number) = check.cause else { continue };
        groups[number].push(at);
    }
    groups
}

/// One cause is one message from one place.
fn cause<'a>(check: &Check<'a>) -> Option<(String, Option<&'a str>)> {
    let statement = check.deciding().filter(|_| check.listing != Listing::Brief)?;
    // A test that fails only because its subtests do has no cause of its own.
    let failure = statement.case().filter(|case| !case.fails_with_subtests)?.failures.first();
    let message = match &statement.outcome {
        Outcome::Failed(Cause::Assertion, _) => steady::cause(failure?),
        Outcome::Unproven(why) => steady::of_text(why),
        _ => return None,
    };
    (!message.is_empty()).then(|| (message, failure.and_then(|failure| failure.origin.as_deref())))
}

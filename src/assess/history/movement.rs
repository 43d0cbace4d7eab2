//! Classifies and describes a change in a verdict between two snapshots, as in "It passed before, and now fails."

use serde::de::DeserializeOwned;

use super::change::ChangeKind;
use crate::evidence::facts::snapshot::verdict;

/// A kind of change, and the sentences that describe it.
pub type Move = (ChangeKind, String);

/// Describes a change between two stored verdicts of type `V`, such as "passed" and "failed", in a sentence that starts
/// with `who`. An unknown verdict counts as the worst. A change to `good`, or to a better verdict, is a fix.
pub fn movement<V: DeserializeOwned>(
    who: &str,
    before: Option<&str>,
    after: Option<&str>,
    badness: fn(V) -> u8,
    good: V,
) -> Option<Move> {
    let (good, rank) = (badness(good), |word| verdict(word).map_or(u8::MAX, badness));
    Some(match (before, after) {
        _ if before == after => return None,
        (Some(before), Some(after)) => {
            let kind = match rank(after) {
                now if now > rank(before) => ChangeKind::Worse,
                now if now <= good => ChangeKind::Fixed,
                _ => ChangeKind::Other,
            };
            (kind, format!("{who} {}, and {}.", then(before), now(after)))
        }
        (Some(before), None) => {
            (ChangeKind::Vanished, format!("{who} {}, and that verdict is gone.", then(before)))
        }
        (None, after) => (
            if rank(after?) <= good { ChangeKind::Other } else { ChangeKind::Worse },
            format!("{who} {}.", now(after?)),
        ),
    })
}

/// Merges several changes of one check into one. The most serious change decides the kind, and its text comes first.
pub fn joined(moves: impl IntoIterator<Item = Move>) -> Option<Move> {
    let mut moves: Vec<_> = moves.into_iter().collect();
    moves.sort_by_key(|(kind, _)| *kind);
    moves.dedup();
    moves.into_iter().reduce(|(kind, first), (_, next)| (kind, format!("{first} {next}")))
}

fn then(word: &str) -> String {
    match word {
        "passed" | "failed" => format!("{word} before"),
        "no-evidence" => "had no evidence".into(),
        _ => format!("was {}", adjective(word)),
    }
}

fn now(word: &str) -> String {
    match word {
        "passed" => "now passes".into(),
        "failed" => "now fails".into(),
        _ => format!("is now {}", adjective(word)),
    }
}

fn adjective(word: &str) -> String {
    match word {
        "red-proved" => word.into(),
        "proved" => "proved able to fail".into(),
        "inconclusive" => "inconclusive in its red-proof".into(),
        "excepted" => "failing as declared".into(),
        "changed" => "of an earlier form of the check".into(),
        _ => word.replace('-', " "),
    }
}

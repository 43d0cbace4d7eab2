//! A move from one stored verdict to another, in words.

use super::changes::ChangeKind;

/// A kind of change, and the sentences that describe it.
pub type Move = (ChangeKind, String);

/// A move between two words of one scale. A word that this release does not know counts as the worst.
pub fn movement(
    before: Option<&str>,
    after: Option<&str>,
    badness: impl Fn(&str) -> Option<u8>,
    good: u8,
) -> Option<Move> {
    let rank = |word: &str| badness(word).unwrap_or(u8::MAX);
    Some(match (before, after) {
        _ if before == after => return None,
        (Some(before), Some(after)) => {
            let kind = match rank(after) {
                now if now > rank(before) => ChangeKind::Worse,
                now if now <= good => ChangeKind::Fixed,
                _ => ChangeKind::Other,
            };
            (kind, format!("It {}, and {}.", then(before), now(after)))
        }
        (Some(before), None) => {
            (ChangeKind::Vanished, format!("It {}, and that verdict is gone.", then(before)))
        }
        (None, after) => (
            if rank(after?) <= good { ChangeKind::Other } else { ChangeKind::Worse },
            format!("It {}.", now(after?)),
        ),
    })
}

/// Several moves of one check as one, of the most pressing kind, which is also told first.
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

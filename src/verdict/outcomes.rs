//! A check's outcomes in its last builds, one letter for each.

use std::fmt;

use super::{Label, OutcomeKind, State};

/// How many builds a history holds.
const BUILDS_KEPT: usize = 30;

/// A check's outcome in one build. `report.json` stores these letters, so no letter may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Mark {
    Passed = b'P',
    PassedOnRetry = b'R',
    Failed = b'F',
    Declared = b'D',
    Unproven = b'U',
    Skipped = b'S',
}

impl Mark {
    const ALL: [Self; 6] = [
        Self::Passed,
        Self::PassedOnRetry,
        Self::Failed,
        Self::Declared,
        Self::Unproven,
        Self::Skipped,
    ];

    pub fn of(outcome: OutcomeKind, is_flaky: bool) -> Self {
        match outcome {
            OutcomeKind::Passed if is_flaky => Self::PassedOnRetry,
            OutcomeKind::Passed => Self::Passed,
            OutcomeKind::Failed => Self::Failed,
            OutcomeKind::FailingAsDeclared => Self::Declared,
            OutcomeKind::Unproven => Self::Unproven,
            OutcomeKind::Skipped => Self::Skipped,
        }
    }

    pub fn label(self) -> Label {
        let state = match self {
            Self::Passed => State::Passed,
            Self::PassedOnRetry => State::Flaky,
            Self::Failed => State::Failed,
            Self::Declared => State::Declared,
            Self::Unproven => State::Unproven,
            Self::Skipped => State::Skipped,
        };
        state.label()
    }

    pub fn is_failing(self) -> bool {
        matches!(self, Self::Failed | Self::Declared)
    }

    /// Whether the build shows if the check passes. A skipped or unproven build does not.
    pub fn is_decisive(self) -> bool {
        !matches!(self, Self::Unproven | Self::Skipped)
    }
}

/// One check's recent outcomes, oldest first. It is a fixed array, to avoid an allocation for each of 100,000 checks.
#[derive(Clone, Copy)]
pub struct Outcomes {
    marks: [Mark; BUILDS_KEPT],
    count: u8,
}

impl Default for Outcomes {
    fn default() -> Self {
        Self { marks: [Mark::Unproven; BUILDS_KEPT], count: 0 }
    }
}

impl std::str::FromStr for Outcomes {
    /// A letter that is not known.
    type Err = u8;

    fn from_str(letters: &str) -> Result<Self, u8> {
        let mark = |letter| Mark::ALL.into_iter().find(|mark| *mark as u8 == letter).ok_or(letter);
        letters.bytes().try_fold(Self::default(), |all, letter| Ok(all.then(mark(letter)?)))
    }
}

impl Outcomes {
    pub fn marks(&self) -> &[Mark] {
        &self.marks[..self.count.into()]
    }

    /// Adds the newest outcome, and drops the oldest if the history is full.
    pub fn then(mut self, mark: Mark) -> Self {
        if self.marks().len() == BUILDS_KEPT {
            self.marks.rotate_left(1);
            self.count -= 1;
        }
        self.marks[usize::from(self.count)] = mark;
        Self { count: self.count + 1, ..self }
    }

    pub fn without_newest(self) -> Self {
        Self { count: self.count.saturating_sub(1), ..self }
    }

    /// How often the check went between passing and failing. Skipped and unproven builds are passed over.
    pub fn flips(&self) -> usize {
        let decisive = self.marks().iter().filter(|mark| mark.is_decisive());
        let failing = decisive.map(|mark| mark.is_failing());
        failing.clone().zip(failing.skip(1)).filter(|(before, after)| before != after).count()
    }

    /// Whether the check failed in the last build that passed or failed it.
    pub fn ends_failing(&self) -> bool {
        self.marks().iter().rfind(|mark| mark.is_decisive()).is_some_and(|mark| mark.is_failing())
    }

    pub fn retries(&self) -> usize {
        self.marks().iter().filter(|mark| **mark == Mark::PassedOnRetry).count()
    }
}

impl fmt::Display for Outcomes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = self.marks.map(|mark| mark as u8);
        f.write_str(str::from_utf8(&letters[..self.count.into()]).unwrap_or_default())
    }
}

impl PartialEq for Outcomes {
    fn eq(&self, other: &Self) -> bool {
        self.marks() == other.marks()
    }
}

impl<'de> serde::Deserialize<'de> for Outcomes {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let unknown = |_| serde::de::Error::custom("a letter stands for no outcome");
        String::deserialize(from)?.parse().map_err(unknown)
    }
}

impl serde::Serialize for Outcomes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

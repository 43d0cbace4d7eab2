//! One difference between two snapshots, and the kinds and parts into which differences are sorted.

use serde::Serialize;

use super::wording::{self, Piece};
use crate::verdict::Tone;

/// The parts of a comparison, in the order in which a reviewer should read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Answer,
    Loosened,
    Regressions,
    Requirements,
    Decisions,
    Rest,
}

impl Part {
    pub fn title(self) -> &'static str {
        ["The answer", "Loosened", "Regressions", "Requirements", "Decisions", "Other changes"]
            [self as usize]
    }

    /// Whether a change in this part makes `diff` exit with 1.
    pub fn is_regression(self) -> bool {
        matches!(self, Self::Loosened | Self::Regressions)
    }
}

/// Declares [`ChangeKind`], with the part, the tone and the heading of each kind.
macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident: $part:ident, $tone:ident, $title:literal;)*) => {
        /// Where one check has several changes, the kind that is listed first here is the most serious.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum ChangeKind { $($(#[$doc])* $kind,)* }

        impl ChangeKind {
            pub fn part(self) -> Part { [$(Part::$part),*][self as usize] }
            pub fn tone(self) -> Tone { [$(Tone::$tone),*][self as usize] }
            pub fn title(self) -> &'static str { [$($title),*][self as usize] }
        }
    };
}

kinds! {
    NewBlocker: Answer, Bad, "New blockers";
    /// A finding that blocks now, where what blocked before is not known.
    Blocker: Answer, Bad, "What blocks now";
    Unblocked: Answer, Quiet, "No longer blocking";
    DroppedGoal: Loosened, Declared, "Dropped goals";
    DroppedRequirement: Loosened, Declared, "Requirements that were taken out";
    /// A requirement's standing rose because the requirement lost a check.
    DroppedCheck: Loosened, Declared, "Requirements that now rest on less";
    Worse: Regressions, Bad, "Got worse";
    NewDeclaration: Loosened, Declared, "New declarations";
    NewWaiver: Loosened, Declared, "New or extended waivers";
    LooserPolicy: Loosened, Declared, "Looser rules";
    Vanished: Regressions, Doubt, "Vanished or now skipped";
    /// The tests got weaker, as when one turns flaky or a mutation score falls. That is not counted as a regression.
    Weaker: Rest, Doubt, "Weaker tests";
    NewRequirement: Requirements, Quiet, "New requirements";
    RemovedRequirement: Requirements, Doubt, "Removed requirements";
    Reworded: Requirements, Doubt, "Reworded requirements";
    NewDecision: Decisions, Quiet, "New decisions";
    ChangedDecision: Decisions, Doubt, "Changed decisions";
    RemovedDecision: Decisions, Doubt, "Removed decisions";
    Fixed: Rest, Good, "Fixed";
    Other: Rest, Quiet, "Changed, and no worse";
    Added: Rest, Quiet, "New checks";
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub part: Part,
    pub regression: bool,
    pub subject: Option<String>,
    pub assertion: Option<String>,
    /// The id of a requirement, or of a decision.
    pub requirement: Option<String>,
    /// The finding code, the key of `book.toml` or the release that the change is about.
    pub name: Option<String>,
    pub message: String,
    /// The wording before and after, where the change is to the wording of a requirement or a decision.
    pub old_text: Option<String>,
    pub new_text: Option<String>,
}

impl Change {
    pub(super) fn new(kind: ChangeKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            part: kind.part(),
            regression: kind.part().is_regression(),
            subject: None,
            assertion: None,
            requirement: None,
            name: None,
            message: message.into(),
            old_text: None,
            new_text: None,
        }
    }

    /// `ids` are those of the change's subject, check and requirement, in that order.
    pub(super) fn about(self, ids: [Option<&str>; 3]) -> Self {
        let [subject, assertion, requirement] = ids.map(|id| id.map(str::to_owned));
        Self { subject, assertion, requirement, ..self }
    }

    pub(super) fn of(self, requirement: &str) -> Self {
        self.about([None, None, Some(requirement)])
    }

    pub(super) fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    pub(super) fn worded(self, old: Option<&String>, new: Option<&String>) -> Self {
        Self { old_text: old.cloned(), new_text: new.cloned(), ..self }
    }

    pub fn ids(&self) -> [Option<&str>; 3] {
        [&self.subject, &self.assertion, &self.requirement].map(Option::as_deref)
    }

    /// What the change is about: its subject, check and requirement, or else its name.
    pub fn topic(&self) -> String {
        let ids: Vec<_> = self.ids().into_iter().flatten().collect();
        if ids.is_empty() { self.name.clone().unwrap_or_default() } else { ids.join(" · ") }
    }

    /// The wording to quote, with what was taken out and put in marked. Empty if the change is not to any wording.
    pub fn words(&self) -> Vec<Piece> {
        wording::pieces(self.old_text.as_deref(), self.new_text.as_deref())
    }
}

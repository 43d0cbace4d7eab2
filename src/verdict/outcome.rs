//! The outcome of a check, such as passed or failed, and the declarations that can excuse a failure.

use jiff::civil::Date;

use super::label::vocabulary;
use crate::redact::{Filled, Text};

/// A declaration whose constraint has fewer characters than this is loose: it would excuse almost any failure.
pub const SHORTEST_CONSTRAINT: usize = 3;

vocabulary! {
    /// The kind of a check's outcome, without its message or declarations.
    OutcomeKind {
        Passed = "passed", "✓", Good, "passed", "It ran and held.";
        FailingAsDeclared = "failing-as-declared", "◆", Declared, "failing as declared",
            "It failed in the way that its author declared, and in no other. It does not block, and it is never counted as passed.";
        Failed = "failed", "✗", Bad, "failed", "It ran and did not hold, and no declaration excuses that.";
        Unproven = "unproven", "?", Doubt, "unproven", "It did not run, or the report does not tell whether it held.";
        Skipped = "skipped", "–", Quiet, "skipped", "The test runner was told to leave it out.";
    }
}

impl OutcomeKind {
    /// Among several reports of one check, the outcome with the highest precedence decides.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Skipped => 0,
            Self::Passed => 1,
            Self::FailingAsDeclared => 2,
            Self::Unproven => 3,
            Self::Failed => 4,
        }
    }

    /// Whether a check with this outcome counts against the release.
    pub fn is_bad(self) -> bool {
        matches!(self, Self::Failed | Self::Unproven)
    }

    /// A check has regressed if the badness of its outcome is higher than in an earlier snapshot.
    pub fn badness(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::FailingAsDeclared => 1,
            Self::Skipped => 2,
            Self::Unproven => 3,
            Self::Failed => 4,
        }
    }
}

vocabulary! {
    /// The kind of a failure: an ordinary one, or a problem with its declaration.
    Cause {
        Assertion = "assertion", "✗", Bad, "assertion", "The check did not hold, and no declaration is involved.";
        UndeclaredFailure = "undeclared-failure", "✗", Bad, "undeclared failure",
            "It is declared to fail, but it failed on something that the declaration does not name.";
        StaleDeclaration = "stale-declaration", "✗", Bad, "stale declaration",
            "What was declared to fail holds now. Remove the declaration.";
        InvalidDeclaration = "invalid-declaration", "✗", Bad, "invalid declaration",
            "The declaration is incomplete, has expired, or cannot apply here: on a probe, or in a run against a live service.";
    }
}

/// An outcome, with the sentence or the declarations that explain it.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Passed,
    FailingAsDeclared(Excuse),
    Failed(Cause, String),
    Unproven(String),
    Skipped(Text),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Excuse {
    Declared(Declarations),
    /// A failure that the runner itself expects, as with pytest's `xfail`. Nothing says how the test must fail.
    Loose(Text),
}

/// A list of declarations that is never empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Declarations(Vec<Declaration>);

/// A known failure that a check's author has accepted. A declaration always has a constraint and a reason.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub fixture: Option<Text>,
    pub constraint: Filled,
    pub place: Option<Text>,
    pub expected: Option<Text>,
    pub held: Text,
    pub reason: Filled,
    /// Why the declaration would also excuse other failures. `None` if it is specific enough.
    pub looseness: Option<Looseness>,
    /// Whether the declaration is a quarantine, under which the test may pass too.
    pub is_flaky: bool,
    /// The one environment in which the declaration applies. `None` if it applies in all environments.
    pub env: Option<Text>,
    pub decision: Option<Text>,
    pub expires: Option<Date>,
    /// The file and line of the entry in `declarations.toml`. `None` for a plugin's declaration.
    pub entry: Option<(String, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Looseness {
    /// The declaration has no `says`, and its constraint has fewer than [`SHORTEST_CONSTRAINT`] characters.
    ShortConstraint,
    /// The declaration's `says` was taken from a failure that the runner had truncated.
    CutShort,
}

impl Outcome {
    /// The outcome "failing as declared". If `declarations` is empty, nothing is excused and the outcome is a failure.
    pub fn declared(declarations: Vec<Declaration>) -> Self {
        if declarations.is_empty() {
            let why = "It is reported as failing as declared, but no declaration is given.";
            return Self::Failed(Cause::InvalidDeclaration, why.into());
        }
        Self::FailingAsDeclared(Excuse::Declared(Declarations(declarations)))
    }

    /// The outcome of a check whose declaration excuses nothing. `flaw` is a clause that says why.
    pub fn invalid(flaw: &str) -> Self {
        Self::Failed(Cause::InvalidDeclaration, format!("Its declaration excuses nothing: {flaw}."))
    }

    pub fn kind(&self) -> OutcomeKind {
        match self {
            Self::Passed => OutcomeKind::Passed,
            Self::FailingAsDeclared(_) => OutcomeKind::FailingAsDeclared,
            Self::Failed(..) => OutcomeKind::Failed,
            Self::Unproven(_) => OutcomeKind::Unproven,
            Self::Skipped(_) => OutcomeKind::Skipped,
        }
    }

    pub fn cause(&self) -> Option<Cause> {
        match self {
            Self::Failed(cause, _) => Some(*cause),
            _ => None,
        }
    }

    pub fn declarations(&self) -> &[Declaration] {
        match self {
            Self::FailingAsDeclared(Excuse::Declared(all)) => &all.0,
            _ => &[],
        }
    }

    /// Whether the outcome is failing as declared, with an excuse that would do for almost any failure.
    pub fn is_loose(&self) -> bool {
        matches!(self, Self::FailingAsDeclared(Excuse::Loose(_)))
            || self.declarations().iter().any(|terms| terms.looseness.is_some())
    }

    /// The outcome with the highest [`OutcomeKind::precedence`]. Ties are broken by cause and looseness, not by order.
    pub fn deciding<'a>(all: impl IntoIterator<Item = &'a Self>) -> Option<&'a Self> {
        all.into_iter().max_by_key(|outcome| {
            let cause = outcome.cause().map(|cause| cause as u8);
            (outcome.kind().precedence(), cause, outcome.is_loose())
        })
    }

    /// Explains the outcome in a sentence or two, such as the failure's message. Empty for a pass.
    pub fn explain(&self) -> String {
        match self {
            Self::Passed => String::new(),
            Self::Failed(_, why) | Self::Unproven(why) => why.clone(),
            Self::Skipped(reason) => reason.to_string(),
            Self::FailingAsDeclared(Excuse::Loose(reason)) if reason.is_empty() => {
                "The runner expects it to fail, and gives no reason.".into()
            }
            Self::FailingAsDeclared(Excuse::Loose(reason)) => {
                format!("The runner expects it to fail: {reason}")
            }
            Self::FailingAsDeclared(Excuse::Declared(all)) => {
                all.0.iter().map(Declaration::explain).collect::<Vec<_>>().join(" ")
            }
        }
    }
}

impl Declaration {
    pub fn explain(&self) -> String {
        let Self { constraint, held, reason, .. } = self;
        if let Some(fixture) = &self.fixture {
            return format!("On {fixture}, {constraint}{} was {held}. {reason}", self.at_place());
        }
        let within = in_env(self.env.as_ref());
        let how = match self.expires.filter(|_| self.is_flaky) {
            Some(day) => format!("Through {day}, it may pass or fail"),
            None => "It fails".into(),
        };
        format!("{how}{within} with {}. {reason}", self.quoted())
    }

    /// The declared JSON path as text for a message, such as " at /items/count". Empty if there is none.
    pub fn at_place(&self) -> String {
        self.place.as_ref().map(|place| format!(" at {place}")).unwrap_or_default()
    }

    /// The constraint for a one-line message. A constraint of two lines becomes: “first”, then “second”.
    pub fn quoted(&self) -> String {
        let constraint = self.constraint.shown();
        let lines = constraint.lines().map(str::trim).filter(|line| !line.is_empty());
        lines.map(|line| format!("“{line}”")).collect::<Vec<_>>().join(", then ")
    }
}

/// Such as " in windows", for the middle of a sentence. Empty if there is no environment.
pub fn in_env(env: Option<impl std::fmt::Display>) -> String {
    env.map(|env| format!(" in {env}")).unwrap_or_default()
}

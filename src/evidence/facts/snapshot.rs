//! A snapshot: the part of `report.json` that is worth comparing later. `report.rs` adds the rest to these same types.
//! Users keep old files of both kinds, so fields may be added but never removed.

use std::borrow::Cow;
use std::str::FromStr;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::stored_policy::StoredPolicy;
use crate::config::DecisionStatus;
use crate::spec::RequirementState;
use crate::verdict::{
    Code, Freshness, Grade, Level, OutcomeKind, Outcomes, RedProof, Standing, State, Status,
};

pub const SNAPSHOT_FORMAT: &str = "proofbook.snapshot/v1";
pub const REPORT_FORMAT: &str = "proofbook.report/v1";

/// A verdict as a string such as "passed". It is not an enum, because a later proofbook may store new verdicts.
pub type Word = Cow<'static, str>;

/// The verdicts of one day, with the wording and the policy behind them.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Snapshot {
    pub format: String,
    #[serde(default)]
    pub label: String,
    /// Orders snapshots that share a date.
    #[serde(default)]
    pub sequence: usize,
    #[schemars(with = "String")]
    pub as_of: Date,
    pub release: Release,
    pub subjects: Vec<Subject>,
    #[serde(default)]
    pub requirements: Vec<Requirement>,
    /// Early snapshots lack this field, `policy` and `commit`.
    pub decisions: Option<Vec<Decision>>,
    pub policy: Option<StoredPolicy>,
    pub commit: Option<Commit>,
    /// The goals of the release that the label names, or else of the gated release. Early snapshots lack goals.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goals: Option<Goals>,
    /// The hash of each evidence file. Only `report.json` has this.
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub evidence: Option<Vec<HashedFile>>,
    #[serde(skip)]
    pub origin: Origin,
    /// The subjects whose results for this code are not at hand. Only `diff` sets this, for a side that is not stored.
    #[serde(skip)]
    pub unknown: Vec<String>,
}

/// Where the verdicts of a [`Snapshot`] come from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Origin {
    /// A file, or the build that is under way.
    #[default]
    Stored,
    WorkingTree,
    /// A git revision, with the stored runs of its code.
    Revision,
    /// A git revision that holds no project.
    NoProject,
}

impl Snapshot {
    /// Whether the gate was ready. `None` for a revision whose answer would rest on results that are not at hand.
    pub fn answer(&self) -> Option<bool> {
        match self.origin {
            Origin::NoProject => None,
            Origin::Revision if !self.unknown.is_empty() => None,
            _ => Some(self.release.ready),
        }
    }
}

/// The commit that was checked out.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Commit {
    pub id: String,
    /// Whether an input differed from the commit.
    pub has_changes: bool,
}

#[derive(Deserialize)]
pub struct HashedFile {
    pub sha256: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Goals {
    pub version: String,
    pub each: Vec<Goal>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Goal {
    pub id: String,
    /// The requirement's standing; or the goal's state, if the requirement is unknown or no longer in force.
    pub standing: Word,
    pub state: Word,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Release")]
pub struct Release<F = Finding> {
    pub version: Option<String>,
    /// Whether the release may ship, because no finding blocks.
    pub ready: bool,
    /// Whether a ready release rests on exceptions or on claims. Early snapshots lack this field.
    #[schemars(with = "Option<Status>")]
    pub status: Option<Word>,
    /// The findings that block come first. Findings are then in order of code and subject.
    #[serde(default = "Vec::<F>::new")]
    pub findings: Vec<F>,
}

impl<F> Default for Release<F> {
    fn default() -> Self {
        Self { version: None, ready: false, status: None, findings: Vec::new() }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Finding", bound = "")]
pub struct Finding<W = Waiver> {
    #[schemars(with = "Code")]
    pub code: Word,
    #[schemars(with = "Level")]
    pub level: Word,
    pub subject: Option<String>,
    pub assertion: Option<String>,
    pub requirement: Option<String>,
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    pub waiver: Option<W>,
    /// Empty in early snapshots.
    #[serde(default)]
    pub message: String,
}

impl Finding {
    /// The ids of the finding's subject, check and requirement.
    pub fn ids(&self) -> [Option<&str>; 3] {
        [&self.subject, &self.assertion, &self.requirement].map(Option::as_deref)
    }

    pub fn blocks(&self) -> bool {
        self.level == Level::Block.key()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Waiver {
    pub reason: String,
    pub expires: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(bound(deserialize = "A: Default + Deserialize<'de>"))]
#[schemars(rename = "Subject", bound = "A: JsonSchema")]
pub struct Subject<A = Vec<Assertion>> {
    pub id: String,
    #[serde(default)]
    #[schemars(!default)]
    pub assertions: A,
    #[serde(default)]
    pub grades: Vec<Graded>,
    /// Early snapshots lack this field. A missing field does not mean that the list was empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutations: Option<Vec<Mutation>>,
}

/// The result of one mutation report.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Mutation {
    pub tool: String,
    pub file: String,
    /// In per cent. Null if the run is inconclusive.
    pub score: Option<f64>,
    pub killed: usize,
    pub timed_out: usize,
    pub survived: usize,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Assertion {
    pub id: String,
    #[schemars(with = "Option<OutcomeKind>")]
    pub outcome: Option<Word>,
    #[serde(default)]
    pub declared: Vec<StoredDeclaration>,
    #[schemars(with = "Option<RedProof>")]
    pub red_proof: Option<Word>,
    #[schemars(with = "Option<Freshness>")]
    pub freshness: Option<Word>,
    /// The check's most urgent label, such as "failed" or "blind". Early snapshots lack this field.
    #[schemars(with = "Option<State>")]
    pub state: Option<Word>,
    /// Whether the check passed only on a retry. Early snapshots lack this field.
    pub flaky: Option<bool>,
    /// Only `report.json` has this field and `failing_since`.
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub history: Stored<Outcomes>,
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub failing_since: Stored<Date>,
    #[serde(default, skip_serializing, deserialize_with = "FirstFailure::unless_damaged")]
    #[schemars(skip)]
    pub first_failure: Option<Box<FirstFailure>>,
}

/// The first failure of a check since the check last passed. Skipped and unproven builds do not end a failure.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FirstFailure {
    #[schemars(with = "String")]
    pub day: Date,
    /// The commit that the run tested. Null if the run was not recorded.
    pub commit: Option<String>,
}

impl FirstFailure {
    pub(super) fn unless_damaged<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<Box<Self>>, D::Error> {
        let is_hash = |commit: &String| commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        let first = Box::<Self>::deserialize(Value::deserialize(from)?).ok();
        Ok(first.filter(|first| first.commit.iter().all(is_hash)))
    }
}

/// A stored field of a test's history. If the field is damaged, the rest of the file is still read.
#[derive(Default)]
pub enum Stored<T> {
    #[default]
    Absent,
    Whole(T),
    Damaged,
}

impl<'de, T: FromStr> Deserialize<'de> for Stored<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Value::deserialize(deserializer)? {
            Value::Null => Self::Absent,
            Value::String(text) => text.parse().map_or(Self::Damaged, Self::Whole),
            _ => Self::Damaged,
        })
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct StoredDeclaration {
    pub fixture: Option<String>,
    /// Null where the test runner itself expects the failure, as with pytest's `xfail`.
    pub constraint: Option<String>,
    /// Where in the answer the constraint applies.
    pub place: Option<String>,
    pub expected: Option<String>,
    /// What was found in place of what was expected.
    pub held: Option<String>,
    pub reason: String,
    pub decision: Option<String>,
    pub expires: Option<String>,
    pub env: Option<String>,
    /// Whether the declaration is a quarantine, under which the test may pass too.
    #[serde(default)]
    pub flaky: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Graded {
    pub version: String,
    pub scenario: String,
    pub provider: String,
    #[serde(default)]
    pub tier: String,
    /// The worse of `stored_grade` and the grade that proofbook works out from wiretruth's rules.
    #[schemars(with = "Grade")]
    pub grade: Word,
    #[serde(default)]
    pub stored_grade: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Requirement {
    pub id: String,
    #[schemars(with = "Standing")]
    pub standing: Word,
    /// A hash of the requirement's wording.
    pub fingerprint: Option<String>,
    /// The wording, without markup. Early snapshots lack this field, `state` and `checks`.
    pub text: Option<String>,
    #[schemars(with = "Option<RequirementState>")]
    pub state: Option<Word>,
    /// How many checks and cells are linked to the requirement.
    pub checks: Option<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    pub id: String,
    pub title: String,
    #[schemars(with = "Option<DecisionStatus>")]
    pub status: Option<Word>,
    pub superseded_by: Vec<String>,
    pub decides: Vec<String>,
    /// A hash of the record's wording. Early reports lack this field and `text`.
    pub fingerprint: Option<String>,
    /// The wording, without markup and without the record's header.
    pub text: Option<String>,
}

/// Parses a stored verdict such as "passed". `None` if this version of proofbook does not know it.
pub fn verdict<T: DeserializeOwned>(word: &str) -> Option<T> {
    T::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(word)).ok()
}

//! The part of `report.json` that is worth comparing later. Users store it, so it only ever grows.

use std::str::FromStr;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::verdict::Outcomes;

pub const SNAPSHOT_FORMAT: &str = "proofbook.snapshot/v1";
pub const REPORT_FORMAT: &str = "proofbook.report/v1";

/// The verdicts of one day. Verdicts are kept as words, because later releases may add some.
#[derive(Serialize, Deserialize, JsonSchema)]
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
    /// Those of the release that its label names; else of the one that was gated. The first snapshots lack them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goals: Option<Goals>,
    /// Only `report.json` has this.
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub evidence: Option<Vec<HashedFile>>,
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
    /// Its standing; or its state, where it was not judged by its own standing.
    pub standing: String,
    pub state: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Release {
    pub version: Option<String>,
    pub ready: bool,
    #[serde(default)]
    pub findings: Vec<Finding>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub code: String,
    pub level: String,
    pub subject: Option<String>,
    pub assertion: Option<String>,
    pub requirement: Option<String>,
    pub waiver: Option<Waiver>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Waiver {
    pub reason: String,
    pub expires: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Subject {
    pub id: String,
    #[serde(default)]
    pub assertions: Vec<Assertion>,
    #[serde(default)]
    pub grades: Vec<Graded>,
    /// The first snapshots lack this, which does not mean that there were none.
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

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Assertion {
    pub id: String,
    pub outcome: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub declared: Vec<StoredDeclaration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub red_proof: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub freshness: Option<String>,
    /// The most pressing thing to know about it. The first snapshots lack this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// Whether it passed only on a retry. The first snapshots lack this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flaky: Option<bool>,
    /// Only `report.json` has these two.
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub history: Stored<Outcomes>,
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    pub failing_since: Stored<Date>,
}

/// A string of the history. If it makes no sense, the rest of its file is still read.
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

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct StoredDeclaration {
    pub fixture: Option<String>,
    pub constraint: Option<String>,
    pub place: Option<String>,
    pub reason: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Graded {
    pub version: String,
    pub scenario: String,
    pub provider: String,
    pub grade: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Requirement {
    pub id: String,
    pub standing: String,
    /// A hash of its wording.
    pub fingerprint: Option<String>,
}

/// The verdict that a stored word names, if this release knows it.
pub fn verdict<T: DeserializeOwned>(word: &str) -> Option<T> {
    T::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(word)).ok()
}

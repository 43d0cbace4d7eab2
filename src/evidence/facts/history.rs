//! `history.json` on the evidence branch: the recent outcomes of each check.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::snapshot::{Assertion, FirstFailure, HashedFile, Snapshot, Stored, Subject};
use crate::verdict::Outcomes;

/// A later version must go in a file of another name, because `push` writes over a `history.json` that it cannot read.
pub const FORMAT: &str = "proofbook.history/v1";

#[derive(Serialize, Deserialize)]
pub struct History {
    pub format: String,
    /// The day of the newest change.
    pub day: Date,
    pub subjects: BTreeMap<String, SubjectHistory>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SubjectHistory {
    /// The SHA-256 of each report and record from which the newest outcomes come.
    pub files: Vec<String>,
    pub checks: BTreeMap<String, CheckHistory>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckHistory {
    pub outcomes: Outcomes,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "FirstFailure::unless_damaged"
    )]
    pub first_failure: Option<Box<FirstFailure>>,
    /// The day of the first push that had no outcome of the check, if no push has had one since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub absent_since: Option<Date>,
}

/// A build carries the history on as it carries on that of an earlier `report.json`.
impl From<History> for Snapshot {
    fn from(History { day, subjects, .. }: History) -> Self {
        let files = subjects.values().flat_map(|subject| &subject.files);
        let evidence = Some(files.map(|hash| HashedFile { sha256: Some(hash.clone()) }).collect());
        let assertion = |(id, CheckHistory { outcomes, first_failure, .. })| Assertion {
            id,
            history: Stored::Whole(outcomes),
            first_failure,
            ..Assertion::default()
        };
        let subjects = subjects.into_iter().map(|(id, SubjectHistory { checks, .. })| {
            let assertions = checks.into_iter().map(assertion).collect();
            Subject { id, assertions, grades: Vec::new(), mutations: None }
        });
        Self { as_of: day, subjects: subjects.collect(), evidence, ..Self::default() }
    }
}

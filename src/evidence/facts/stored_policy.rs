//! The rules by which a snapshot's verdicts were judged. A later comparison uses them to tell what was loosened.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::snapshot::Word;
use crate::source::sha256;

const HASHED: &str = "sha256:";
const HASH_DIGITS: usize = 16;

/// The settings and the hand-written files that decide what blocks. Most fields are named as the keys of `book.toml` are.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Policy")]
pub struct StoredPolicy {
    /// The ids of each release's goals, by version, with ranges and globs expanded where they are valid.
    pub goals: BTreeMap<String, Vec<String>>,
    /// Each release's `goals` as they are written.
    pub written_goals: BTreeMap<String, Vec<String>>,
    /// The level of each finding code that `[proofbook.gate]` names.
    pub levels: BTreeMap<String, Word>,
    pub expect: Vec<String>,
    pub not_code: Vec<String>,
    pub any_commit: Vec<String>,
    /// In `report.json`, each entry is only a hash.
    pub exclude: Vec<String>,
    pub suites: Vec<SavedSuite>,
    /// What is fetched of each other repository, by name, such as "../shop at main".
    pub repositories: BTreeMap<String, String>,
    pub outcome_max_age_days: u16,
    pub red_proof_max_age_days: u16,
    /// The value of `as-of`, if the configuration fixes the date.
    pub as_of: Option<String>,
    pub claims_meet_goals: bool,
    /// The words that `status-aliases` takes to mean "accepted".
    pub accepted_as: Vec<String>,
    /// The subjects that have no say in the release, or that need no red-proof.
    pub exempt: Vec<String>,
    /// For each id or range in `links.toml`, the checks that are linked, as text such as "`*capped` in suite/unit".
    pub links: BTreeMap<String, Vec<String>>,
    /// The entries of `declarations.toml`.
    pub declarations: Vec<StoredExcuse>,
    pub waivers: Vec<StoredExcuse>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SavedSuite {
    pub subject: String,
    /// A hash of all the suite's keys. The hash also changes with a credential that `keys` leaves out.
    pub definition: String,
    /// The value of each key that is set, as text.
    pub keys: BTreeMap<String, String>,
}

/// A declaration or a waiver.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Excuse")]
pub struct StoredExcuse {
    pub subject: Option<String>,
    pub assertion: Option<String>,
    pub requirement: Option<String>,
    /// What is excused: a waiver's finding code, or a hash of the failure that a declaration describes.
    pub excuses: String,
    pub reason: String,
    pub expires: Option<String>,
}

impl StoredPolicy {
    /// The policy as the site may publish it. An entry of `exclude` may name a private file, so only its hash is kept.
    pub fn published(self) -> Self {
        Self { exclude: self.exclude.iter().map(|glob| hashed(glob)).collect(), ..self }
    }
}

/// An entry of `exclude` as the site publishes it. An entry that is already a hash stays the same.
pub fn hashed(entry: &str) -> String {
    match entry.starts_with(HASHED) {
        true => entry.into(),
        false => format!("{HASHED}{}", sha256(entry.as_bytes(), HASH_DIGITS)),
    }
}

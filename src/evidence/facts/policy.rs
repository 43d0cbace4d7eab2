//! What people decided: links, declarations, waivers, accepted wording and release goals.

use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::glob::Pattern;
use crate::redact::Text;
use crate::verdict::Subject;

pub struct Link {
    pub line: usize,
    pub subject: Pattern,
    /// This pattern is made from unredacted text, so it must not be published.
    pub assertion: Pattern,
    /// `assertion`, for display.
    pub assertion_text: Text,
    /// Requirement ids, or ranges such as `A1-R1..R3`.
    pub requirements: Vec<Text>,
    pub decisions: Vec<Text>,
    pub shows: Shows,
}

/// What linked checks are evidence of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shows {
    /// That the requirement holds.
    #[default]
    Outcome,
    /// That the checks can fail.
    #[serde(alias = "red_proof", alias = "red proof")]
    RedProof,
}

/// An entry of `declarations.toml`, which may be incomplete.
pub struct DeclarationEntry {
    /// The index of the entry within its file.
    pub position: usize,
    /// The line of the entry's `says`; or, if it has none, the line on which the entry starts.
    pub line: usize,
    pub subject: Subject,
    pub assertion: Text,
    pub env: Option<Text>,
    pub constraint: Text,
    pub says: Option<Text>,
    pub is_flaky: bool,
    pub reason: Text,
    pub decision: Option<Text>,
    pub expires: Option<Date>,
}

/// An entry of `waivers.toml`, which may be incomplete.
#[derive(Serialize)]
pub struct Waiver {
    #[serde(skip)]
    pub line: usize,
    pub code: Text,
    pub subject: Option<Subject>,
    pub assertion: Option<Text>,
    pub requirement: Option<Text>,
    pub reason: Text,
    pub expires: Option<Date>,
    pub ticket: Option<Text>,
    pub decision: Option<Text>,
}

impl Waiver {
    /// A sentence that gives the waiver's last day and its reason.
    pub fn terms(&self) -> String {
        let until = self.expires.map(|day| format!(" until {day}")).unwrap_or_default();
        format!("Waived{until}: {}", self.reason)
    }
}

/// The wording of requirements when they were last reviewed. `proofbook accept` writes it.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Accepted {
    /// "proofbook.accepted/v1".
    pub format: String,
    /// "sha256-64": the first 64 bits of the SHA-256 of the Markdown, with white space collapsed.
    pub hash: String,
    /// The hash of each requirement or decision, by id.
    #[serde(default)]
    pub requirements: BTreeMap<String, String>,
}

impl Accepted {
    pub const FORMAT: &str = "proofbook.accepted/v1";
    pub const HASH: &str = "sha256-64";
}

impl Default for Accepted {
    fn default() -> Self {
        Self { format: Self::FORMAT.into(), hash: Self::HASH.into(), requirements: BTreeMap::new() }
    }
}

pub struct Release {
    pub version: Text,
    pub status: Option<Text>,
    pub delivers: Option<Text>,
    pub released_on: Option<Text>,
    /// The ids of the requirements that the release must meet, or ranges or globs of ids.
    pub goals: Vec<Text>,
}

impl Release {
    /// Whether the release's file says that it has shipped.
    pub fn is_out(&self) -> bool {
        let says_so =
            |status: &Text| matches!(&*status.to_lowercase(), "released" | "shipped" | "yanked");
        self.released_on.is_some() || self.status.as_ref().is_some_and(says_so)
    }
}

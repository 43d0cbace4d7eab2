//! Plugins: their reports, manifests, recordings and registry.

use serde::Deserialize;
use serde_json::Value;

use crate::diagnostic::Problem;
use crate::redact::Text;
use crate::source::date::Moment;

pub struct ProofReport {
    /// The release or commit of the host (the program that runs the plugin) with which the report was made.
    pub made_with: Option<Text>,
    /// The format has no date, so this comes from the record of the run.
    pub ran_at: Option<Moment>,
    pub against: Against,
    pub entries: Vec<ReportedProof>,
    /// The errors that the host program found in the plugin's manifest.
    pub refusals: Vec<Text>,
}

#[derive(PartialEq, Eq)]
pub enum Against {
    Recordings,
    Live(Text),
    Unstated,
}

pub struct ReportedProof {
    pub id: Text,
    pub role: Option<Role>,
    pub title: Option<Text>,
    pub said: Said,
    pub detail: Text,
    pub declared: Vec<Claimed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Proof,
    Probe,
    Check,
}

impl Role {
    pub fn word(self) -> &'static str {
        ["proof", "probe", "check"][self as usize]
    }
}

pub enum Said {
    Passed,
    FailingAsDeclared,
    Failed,
    Unproven,
    /// The report gives a verdict that we do not know, or gives none.
    Other(Text),
}

/// A declared failure, as a report or a manifest gives it. Any field may be empty.
pub struct Claimed {
    pub fixture: Text,
    pub constraint: Text,
    pub place: Option<Text>,
    pub held: Text,
    pub reason: Text,
}

pub struct Manifest {
    pub id: Option<Text>,
    pub name: Option<Text>,
    pub version: Option<Text>,
    pub description: Option<Text>,
    pub upstream: Option<Text>,
    /// `image:tag@digest` for each service.
    pub images: Vec<Text>,
    pub definitions: Vec<Definition>,
    /// A warning for each key that the manifest format no longer has.
    pub outdated: Vec<Problem>,
}

/// What a manifest says of one assertion.
pub struct Definition {
    pub id: Text,
    pub role: Role,
    pub title: Option<Text>,
    pub why: Option<Text>,
    pub ask: Ask,
    /// `ask`, for display.
    pub asks: Option<Text>,
    pub constraints: Vec<Constraint>,
    pub fixture: Option<Text>,
    /// The declared failures, each with the verdict that it declares.
    pub expected: Vec<(Claimed, Text)>,
    pub remedies: Vec<Remedy>,
    pub image: Pin,
}

/// The container image from which an assertion's recordings must have been made.
pub enum Pin {
    Image(String),
    /// There are several services, and the assertion names none of them.
    Unclear,
    Unstated,
}

pub struct Constraint {
    pub name: Text,
    pub place: Option<Text>,
    /// The wanted value. It is not redacted, so it may be compared and must never be shown.
    pub want: Value,
    /// `want`, for display.
    pub expected: Text,
}

#[derive(serde::Serialize)]
pub struct Remedy {
    pub action: Text,
    pub why: Option<Text>,
    pub detail: Option<Text>,
}

/// The request or command that an assertion makes and a recording answers.
#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Ask {
    pub request: Option<Request>,
    pub run: Option<Run>,
}

#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub accept: Option<String>,
}

#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Run {
    pub args: Vec<String>,
}

/// A recorded answer of a service. It is not redacted, so any part that is shown must pass through the scrubber.
pub struct Recording {
    pub recorded_from: String,
    pub ask: Ask,
    /// The response, or the result of the command.
    pub answer: Value,
}

#[derive(PartialEq)]
pub enum Target {
    Release(Text),
    Commit(Text),
}

#[derive(Clone)]
pub struct Registered {
    pub id: Text,
    pub repo: Option<Text>,
    /// The branch, tag or commit of `repo`.
    pub reference: Option<String>,
    /// The paths of the plugin's files in `repo`, if the registry gives them.
    pub manifest: Option<Text>,
    pub targets: Option<Text>,
    pub report: Option<Text>,
}

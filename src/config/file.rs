//! The keys of `book.toml`. Their comments are the text of the published schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::repository::RepositoryTable;
use super::spec::SpecEntry;
use super::suite::SuiteTable;
use crate::source::date::Moment;
use crate::verdict::{Code, Level};

/// A proofbook project: mdBook's keys, and the table `proofbook`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BookToml {
    pub book: Book,
    pub build: Build,
    pub output: Output,
    pub proofbook: Settings,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Book {
    /// The name of the site.
    pub title: Option<String>,
    pub authors: Vec<String>,
    /// The description for pages that have no opening paragraph.
    pub description: Option<String>,
    /// A language tag, such as "en".
    pub language: Option<String>,
    /// "ltr" or "rtl".
    pub text_direction: Option<String>,
    /// The folder of Markdown.
    pub src: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Build {
    /// Where the site is written. The default is "book".
    pub build_dir: Option<String>,
    /// What a chapter with no file gives: an error if `false`, otherwise a warning. The file is never created.
    pub create_missing: Option<bool>,
    /// More folders for `serve` to watch.
    pub extra_watch_dirs: Vec<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Output {
    pub html: Html,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Html {
    pub git_repository_url: Option<String>,
    /// `{path}` stands for the page's file.
    pub edit_url_template: Option<String>,
    /// The path or URL under which the site is published.
    pub site_url: Option<String>,
    pub cname: Option<String>,
    pub additional_css: Vec<String>,
    pub additional_js: Vec<String>,
    /// Old paths, each with the URL that replaces it.
    pub redirect: BTreeMap<String, String>,
    pub default_theme: Option<String>,
    pub preferred_dark_theme: Option<String>,
    /// On by default in a book with a SUMMARY.md.
    pub smart_punctuation: Option<bool>,

    /// On by default in a book with a SUMMARY.md.
    pub definition_lists: Option<bool>,
    /// Turns TeX between `\\(` and `\\)`, `\\[` and `\\]`, or `$$` into MathML.
    pub mathjax_support: bool,
    pub no_section_label: bool,
    pub fold: Fold,
    pub search: Search,
    pub print: Print,
    pub code: CodeBlocks,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Fold {
    pub enable: bool,
    /// How many levels of the sidebar start open.
    pub level: usize,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Search {
    enable: Option<bool>,
    /// How many results are shown at first.
    pub limit_results: Option<usize>,
}

impl Search {
    pub fn is_enabled(&self) -> bool {
        self.enable != Some(false)
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Print {
    /// `false` leaves out print.html.
    pub enable: Option<bool>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CodeBlocks {
    /// By language, the prefix of lines that are hidden.
    pub hidelines: BTreeMap<String, String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// Folders, files or globs of evidence. The default is ["data"].
    pub data: Option<Vec<String>>,
    /// Globs of files that are neither content nor evidence.
    #[schemars(with = "Vec<String>")]
    pub exclude: Vec<Spanned<String>>,
    /// Files, folders or globs of test plans. They are read, and only `prove` runs them.
    pub plans: Vec<String>,
    /// Pages whose requirements are in another tool's syntax. `[]` says that there are none.
    pub spec: Option<Vec<SpecEntry>>,
    /// Folders, files or globs of code, in which comments cite requirements.
    #[schemars(with = "Vec<String>")]
    pub sources: Vec<Spanned<String>>,
    /// Whether a test is linked to a requirement or decision whose id is in the test's reported name.
    pub link_by_name: bool,
    pub claims: Option<ClaimSettings>,
    /// The release whose goals are required, unless `--release` names another.
    pub release: Option<String>,
    /// The folder of `<version>.toml` files. The default is "data/releases".
    pub releases: Option<String>,
    /// Where generated pages go. The default is "report".
    #[schemars(with = "Option<String>")]
    pub report_dir: Option<Spanned<String>>,
    /// A regular expression for requirement ids.
    #[schemars(with = "Option<String>")]
    pub requirement_id: Option<Spanned<String>>,
    /// The saved test suites, by name. The gate requires results from each.
    pub suite: BTreeMap<String, SuiteTable>,
    /// Other repositories, by name. `proofbook pull` fetches each, and the gate requires results from each.
    pub repository: BTreeMap<String, RepositoryTable>,
    /// Subjects that must have results, such as "suite/unit", or "suite/unit@windows" for one environment.
    #[schemars(with = "Vec<String>")]
    pub expect: Vec<Spanned<String>>,
    /// Globs of files that may change without needing a new run of the tests.
    #[schemars(with = "Vec<String>")]
    pub not_code: Vec<Spanned<String>>,
    /// Subjects, or globs of them, that are tested elsewhere. Each one's newest run is taken to have tested this code.
    #[schemars(with = "Vec<String>")]
    pub any_commit: Vec<Spanned<String>>,
    /// How many days a red-proof counts before it is stale. The default is 35.
    pub red_proof_max_age_days: Option<u16>,
    /// How many days a test's outcome counts before it is stale. The default is 35.
    pub outcome_max_age_days: Option<u16>,
    /// A fixed date that the gate uses in place of today. Normally absent.
    pub as_of: Option<Moment>,
    pub raw_html: RawHtml,
    /// Regular expressions for more credentials to redact.
    #[schemars(with = "Vec<String>")]
    pub redact: Vec<Spanned<String>>,
    /// The level of each finding code.
    #[schemars(with = "BTreeMap<Code, Level>")]
    pub gate: BTreeMap<Code, Spanned<Level>>,
    /// For an outcome, verdict or finding code, the ADR that its label links to.
    #[schemars(with = "BTreeMap<String, String>")]
    pub governed_by: BTreeMap<String, Spanned<String>>,
    /// Your own words for an ADR's status.
    pub status_aliases: BTreeMap<String, DecisionStatus>,
}

/// Where a team says, without a test, that a requirement is done.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ClaimSettings {
    /// Folders, or globs of them, that each hold a tracker.
    pub checkouts: Vec<String>,
    /// The word that starts a line of ids in a commit message, such as "Spec". Without it, the tracker alone decides.
    pub commit_key: Option<String>,
    /// Whether a claim is enough to meet a goal.
    #[serde(default)]
    pub meets_goals: bool,
}

/// What becomes of HTML in Markdown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RawHtml {
    #[default]
    Sanitize,
    Allow,
}

/// The status of an ADR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DecisionStatus {
    Proposed,
    Accepted,
    Rejected,
    Deprecated,
    Superseded,
    Other,
}

impl DecisionStatus {
    pub fn key(self) -> &'static str {
        ["proposed", "accepted", "rejected", "deprecated", "superseded", "other"][self as usize]
    }
}

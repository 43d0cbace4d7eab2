//! The requirements of the whole specification.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::{Index, Range};
use std::sync::LazyLock;

use foldhash::HashMap;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::definition::{Definition, Details, Form, Role};
use super::gaps::Gaps;
use super::ids::{self, Listed};
use super::{DecisionId, Page, RequirementId};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Problem, place};
use crate::route::url;
use crate::source::sha256;
use crate::verdict::{Label, Standing, Tone};
use crate::words::regex;

/// The length of a fingerprint in hexadecimal digits: the first 64 bits of a SHA-256.
const HASH_DIGITS: usize = 16;

#[derive(Default)]
pub struct Requirement {
    pub id: String,
    pub page: usize,
    /// Where the requirement's row, heading, list item or marker starts in the page's text.
    pub offset: usize,
    /// The wording, without markup.
    pub text: String,
    pub state: RequirementState,
    pub superseded_by: Vec<String>,
    /// A hash of the wording that white space does not change.
    pub fingerprint: String,
    /// The other pages that mention the requirement.
    pub cited_by: Vec<usize>,
    /// The decisions that name the requirement under their Decision heading.
    pub decided_by: Vec<DecisionId>,
    /// The decisions that the requirement's own wording mentions.
    pub cites: Vec<DecisionId>,
    pub form: Form,
    /// `None` for a requirement in proofbook's own syntax.
    pub details: Option<Box<Details>>,
    source: Range<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RequirementState {
    #[default]
    Active,
    Superseded,
    Withdrawn,
}

impl RequirementState {
    pub fn key(self) -> &'static str {
        ["active", "superseded", "withdrawn"][self as usize]
    }
}

impl Requirement {
    fn new(definition: Definition, page: usize, page_text: &str) -> Self {
        let Definition { id, offset, source, form, text, is_marked, details } = definition;
        let mut new = Self { id, page, offset, source, form, text, details, ..Self::default() };
        // Only the start of the wording counts, since an active requirement may say "superseded by" further on.
        let opens_with = |word: &str| {
            new.text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        if opens_with("superseded by") {
            new.state = RequirementState::Superseded;
        } else if is_marked && opens_with("withdrawn") || new.details().is_rejected {
            new.state = RequirementState::Withdrawn;
        }
        new.fingerprint = fingerprint(&new.written(page_text));
        new
    }

    /// The details, which are all empty for a requirement in proofbook's own syntax.
    pub(super) fn details(&self) -> &Details {
        static NONE: LazyLock<Details> = LazyLock::new(Details::default);
        self.details.as_ref().map_or(&NONE, |details| details)
    }

    /// The label to show: "superseded" or "withdrawn" for a retired requirement that passes or has no evidence, and
    /// otherwise the label of `standing`. A retired requirement needs no evidence, and an old test that still passes
    /// says nothing about its successors.
    pub fn label(&self, standing: Standing) -> Label {
        let is_quiet = standing == Standing::NoEvidence || standing.label().tone == Tone::Good;
        let word = match self.state {
            RequirementState::Superseded if is_quiet => "superseded",
            RequirementState::Withdrawn if is_quiet => "withdrawn",
            _ => return standing.label(),
        };
        Label { key: word, word, glyph: "–", ..Standing::NoEvidence.label() }
    }

    /// Whether `hash`, from `accepted.toml`, is the hash of the requirement's wording today.
    pub fn is_worded_as(&self, hash: &str, page: &Page) -> bool {
        let former = self.details().former_source.clone().and_then(|source| page.text.get(source));
        hash == self.fingerprint || former.is_some_and(|source| hash == fingerprint(source))
    }

    pub fn revision(&self) -> Option<u32> {
        self.details().revision
    }

    /// The folder of the requirement's feature, from the project's root.
    pub fn feature_folder(&self) -> Option<&str> {
        self.details().folder.as_deref()
    }

    /// The prefix of the Tracey marker that defines the requirement, if one does: `r` in `r[loan.due]`.
    pub fn prefix(&self) -> Option<&str> {
        self.details().prefix.as_deref()
    }

    fn written<'p>(&self, page_text: &'p str) -> Cow<'p, str> {
        let source = page_text.get(self.source.clone()).unwrap_or_default().trim();
        match self.form {
            Form::Row => source.trim_start_matches('|').trim_end_matches('|').trim().into(),
            // The `>` signs of a block quote move when its text is wrapped again, so they are left out.
            Form::Marker(_) => regex!("(?m)^> ?").replace_all(source, ""),
            Form::Heading | Form::Block => source.into(),
        }
    }

    /// The wording as Markdown that can be rendered away from its page. A row's cells are joined with ` · `.
    pub fn markdown(&self, page: &Page) -> String {
        let source = self.written(&page.text);
        match self.form {
            Form::Block | Form::Marker(_) => source.into(),
            Form::Row => source
                .split("\\|")
                .map(|part| part.replace('|', " · "))
                .collect::<Vec<_>>()
                .join("|"),
            Form::Heading => {
                // The heading may be in a call-out or tab, whose indentation is taken off.
                let line =
                    &page.text[page.text[..self.offset].rfind('\n').map_or(0, |at| at + 1)..];
                let margin = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
                source.replace(&format!("\n{margin}"), "\n").replacen('\n', "\n\n", 1)
            }
        }
    }
}

/// Hashes a wording, ignoring changes in white space. `accepted.toml` stores the result as `sha256-64`, so the way it
/// is computed must never change.
pub(super) fn fingerprint(source: &str) -> String {
    let mut folded = String::with_capacity(source.len());
    for word in source.split_whitespace() {
        // Spaces around `|` are dropped, so that realigning a table does not change the hash.
        if !folded.is_empty() && !folded.ends_with('|') && !word.starts_with('|') {
            folded.push(' ');
        }
        folded.push_str(word);
    }
    sha256(folded.as_bytes(), HASH_DIGITS)
}

/// All requirements, in the order of their pages and then as written.
#[derive(Default)]
pub struct Requirements {
    pub all: Vec<Requirement>,
    pub(super) by_id: HashMap<String, RequirementId>,
    /// The requirements of features, by their ids without the feature's name, such as `FR-001`.
    pub(super) by_short_id: HashMap<String, Vec<RequirementId>>,
    /// Kiro's clauses that describe a bug, by their short ids.
    pub(super) defects: HashMap<String, Vec<Requirement>>,
    pub(super) gaps: Gaps,
}

impl Requirements {
    pub(super) fn gather(
        pages: &mut [Page],
        gaps: Gaps,
        config: &Config,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let defined: Vec<Vec<_>> = (pages.par_iter_mut().enumerate())
            .map(|(index, page)| {
                let definitions = std::mem::take(&mut page.outline.definitions).into_iter();
                definitions.map(|defined| Requirement::new(defined, index, &page.text)).collect()
            })
            .collect();
        let count = defined.iter().map(Vec::len).sum();
        let mut found = Self { all: Vec::with_capacity(count), gaps, ..Self::default() };
        found.by_id.reserve(count);

        let features = feature_names(&defined);
        let mut forwards = Vec::new();
        for mut requirement in defined.into_iter().flatten() {
            // Tracey's `r[fee]` and `s[fee]` belong to different specifications, so the second gets the id `s/fee`.
            let is_taken = |prefix: &&str| {
                let first = found.get(&requirement.id).and_then(Requirement::prefix);
                first.is_some_and(|other| other != *prefix)
            };
            let feature = requirement.feature_folder().map(|folder| &*features[folder]);
            if let Some(start) = feature.or(requirement.prefix().filter(is_taken)) {
                requirement.id = url::join(start, &requirement.id);
            }
            let short_id = || url::split(&requirement.id).1.to_owned();
            if requirement.details().role == Role::Forward {
                forwards.push(requirement);
            } else if requirement.details().role == Role::Defect {
                found.defects.entry(short_id()).or_default().push(requirement);
            } else if let Some(first) = found.get(&requirement.id) {
                let first =
                    place(&pages[first.page].file, Some(pages[first.page].line(first.offset)));
                let message = format!("{} is already defined at {first}", requirement.id);
                let page = &pages[requirement.page];
                let problem = Problem::new(message, "Give one of the two a new id.");
                let problem = problem.at(page.line(requirement.offset));
                diagnostics.push(problem.error("duplicate-requirement", &page.file));
            } else {
                let id = RequirementId(found.all.len());
                if requirement.feature_folder().is_some() {
                    found.by_short_id.entry(short_id()).or_default().push(id);
                }
                found.by_id.insert(requirement.id.clone(), id);
                found.all.push(requirement);
            }
        }
        diagnostics.extend(found.forward(forwards, pages));
        for at in 0..found.all.len() {
            found.all[at].superseded_by = found.successors(&found.all[at], pages, config);
        }
        diagnostics.extend(found.gaps.errors(|id| found.position(id).is_some()));
        found
    }

    /// The ids of the successors of `of`. An undefined id is kept, so that a goal on `of` can report it as missing.
    fn successors(&self, of: &Requirement, pages: &[Page], config: &Config) -> Vec<String> {
        let list = match of.state {
            RequirementState::Active => return Vec::new(),
            // What follows a colon is the reason, which may mention other ids.
            // In "Superseded by: A-R2", though, the colon comes before the list.
            RequirementState::Superseded => (of.text.split_once(": "))
                .filter(|(list, _)| list.len() > "Superseded by ".len())
                .map_or(&*of.text, |(list, _)| list),
            RequirementState::Withdrawn => of.text.split_once("carried to").unwrap_or_default().1,
        };
        let mut listed = ids::named(list, &config.requirement_id);
        let foreign = ids::foreign(list, config).filter(|_| of.details.is_some());
        listed.extend(foreign.map(|id| Listed { id: id.into(), is_inside_range: false }));
        let file = &pages[of.page].file;
        let each = listed.into_iter().filter_map(|next| match self.resolve(&next.id, file) {
            Ok(named) => Some(self[named.id].id.clone()),
            Err(_) => self.is_missing(&next).then_some(next.id),
        });
        let mut seen = BTreeSet::from([of.id.clone()]);
        each.filter(|id| seen.insert(id.clone())).collect()
    }

    pub fn position(&self, id: &str) -> Option<RequirementId> {
        self.by_id.get(id).copied()
    }

    pub fn get(&self, id: &str) -> Option<&Requirement> {
        self.position(id).map(|found| &self[found])
    }

    /// The requirements that are neither superseded nor withdrawn.
    pub fn active(&self) -> impl Iterator<Item = RequirementId> {
        let all = (0..self.all.len()).map(RequirementId);
        all.filter(|id| self[*id].state == RequirementState::Active)
    }

    /// The indices of the requirements that one page defines.
    pub fn on_page(&self, page: usize) -> Range<usize> {
        let before = |page| self.all.partition_point(|requirement| requirement.page < page);
        before(page)..before(page + 1)
    }

    /// The requirement whose wording holds this offset of a page's text.
    pub fn at_offset(&self, page: usize, offset: usize) -> Option<RequirementId> {
        let after = self.all.partition_point(|rule| (rule.page, rule.offset) <= (page, offset));
        let at = RequirementId(after.checked_sub(1)?);
        (self[at].page == page && offset < self[at].source.end).then_some(at)
    }
}

/// The name of each feature, by its folder. The name is the shortest ending of the path that no other
/// feature shares: `shop/specs/login` is `login`, unless there is also a `bank/specs/login`.
fn feature_names<'r>(by_page: &'r [Vec<Requirement>]) -> HashMap<String, String> {
    let folders: BTreeSet<_> =
        by_page.iter().flatten().filter_map(Requirement::feature_folder).collect();
    let endings = |folder: &'r str| {
        folder.rmatch_indices('/').map(move |(at, _)| &folder[at + 1..]).chain([folder])
    };
    let mut counts = HashMap::<&str, usize>::default();
    for ending in folders.iter().copied().flat_map(endings) {
        *counts.entry(ending).or_default() += 1;
    }
    let name = |folder| endings(folder).find(|ending| counts[ending] == 1).unwrap_or(folder);
    folders.into_iter().map(|folder| (folder.into(), name(folder).into())).collect()
}

impl Index<RequirementId> for Requirements {
    type Output = Requirement;

    fn index(&self, id: RequirementId) -> &Requirement {
        &self.all[id.0]
    }
}

//! Architecture decision records. Nothing is invented: no status, no date, no number.

mod force;
mod header;
pub mod name;
mod relation;

use std::ops::{Index, Range};

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;

pub use force::{Effect, Force};
pub use header::Header;
use name::Naming;
use relation::Reference;
pub use relation::Relation;

use super::RequirementId;
use super::links::Local;
use super::markdown::plain_text;
use super::requirement::fingerprint;
use super::{Page, Requirements, ids};
use crate::config::{Config, DecisionStatus};
use crate::diagnostic::{Diagnostic, Problem};
use crate::id::typed_id;
use crate::route::url;
use crate::source::{date, keyword, regex};

typed_id! {
    /// A decision record's place in [`Decisions`].
    DecisionId
}

pub struct Decision {
    pub id: String,
    pub page: usize,
    pub title: String,
    pub status: Option<DecisionStatus>,
    /// The author's own words for the status, as Markdown.
    pub status_words: String,
    /// The same, without markup.
    pub status_text: String,
    pub date: Option<Date>,
    /// The rest of the header: keys as keywords, and values as Markdown.
    pub fields: Vec<(String, String)>,
    /// The parts of the page's text that the header replaces.
    pub header_blocks: Vec<Range<usize>>,
    /// The requirements named under its Decision heading, unless it was rejected.
    pub decides: Vec<RequirementId>,
    /// The ids that are named there too, and that no page defines.
    pub undefined: Vec<String>,
    /// A hash of its wording, apart from its header.
    pub fingerprint: String,
    /// Other pages that mention it.
    pub cited_by: Vec<usize>,
    /// The requirements whose own wording mentions it.
    pub cited_in: Vec<RequirementId>,
    relations: Vec<(Relation, Effect, DecisionId)>,
}

impl Decision {
    /// Its id, unless that is only a file name, which is not worth showing beside its title.
    pub fn shown_id(&self) -> Option<&str> {
        self.id.starts_with("ADR-").then_some(&self.id)
    }

    /// The records to which it has this relation in fact, and not only in a proposal.
    pub fn related(&self, relation: Relation) -> impl Iterator<Item = DecisionId> + '_ {
        self.related_with(relation, Effect::Taken)
    }

    pub fn related_with(
        &self,
        relation: Relation,
        effect: Effect,
    ) -> impl Iterator<Item = DecisionId> + '_ {
        self.relations.iter().filter(move |it| (it.0, it.1) == (relation, effect)).map(|it| it.2)
    }
}

#[derive(Clone, Copy)]
pub enum Lookup {
    One(DecisionId),
    Several,
    None,
}

#[derive(Default)]
pub struct Decisions {
    pub all: Vec<Decision>,
    by_number: HashMap<u32, Vec<DecisionId>>,
    by_name: HashMap<String, Vec<DecisionId>>,
    by_source: HashMap<String, DecisionId>,
}

impl Decisions {
    pub(super) fn gather(
        pages: &[Page],
        requirements: &Requirements,
        config: &Config,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let records: Vec<_> = pages
            .iter()
            .enumerate()
            .filter_map(|(at, page)| Some((at, page, page.header.as_deref()?)))
            .collect();
        let mut found = Self::default();
        for (index, (_, page, header)) in DecisionId::each(&records) {
            if let Naming::Numbered(number) = header.name.naming {
                found.by_number.entry(number).or_default().push(index);
            }
            found.by_name.entry(header.name.stem.clone()).or_default().push(index);
            found.by_source.insert(page.source.clone(), index);
        }
        for (index, &(at, page, header)) in DecisionId::each(&records) {
            let mut warn =
                |code, problem: Problem| diagnostics.push(problem.warning(code, &page.file));
            let mut id = header.name.stem.clone();
            if let Naming::Numbered(number) = header.name.naming {
                let other = found.by_number[&number].iter().find(|other| **other != index);
                match other {
                    None => id = format!("ADR-{number:04}"),
                    Some(other) => {
                        let message =
                            format!("{} has the number {number} too", records[other.0].1.file);
                        warn("duplicate-adr", Problem::new(message, "Renumber the later record. Until then each is known by its file name.").at(1));
                    }
                }
            }
            if !id.starts_with("ADR-") && found.by_name[&id].len() > 1 {
                id = page.source.rsplit_once('.').unwrap_or_default().0.into();
                found.by_name.insert(id.clone(), vec![index]);
            }
            let status_words = header.get("status").unwrap_or_default();
            let status_text = plain_text(&without_struck(status_words));
            let status = status(&status_text, config);
            let listed = ids::named(&header.decision, &config.requirement_id);
            let undefined = listed.iter().filter(|it| requirements.is_missing(it));
            let mut undefined: Vec<_> = undefined.map(|it| it.id.clone()).collect();
            let words = ids::find(&header.decision, config).into_iter();
            let words = words.filter(|(_, kind)| *kind == ids::IdKind::Possible);
            let mut decided: Vec<_> = listed.into_iter().map(|it| it.id).collect();
            decided.extend(words.map(|(range, _)| header.decision[range].to_owned()));
            if status == Some(DecisionStatus::Rejected) {
                decided.clear();
                undefined.clear();
            }
            undefined.sort();
            undefined.dedup();
            let decided = decided.iter().filter_map(|id| requirements.resolve(id, &page.file).ok());
            let mut seen = HashSet::default();
            found.all.push(Decision {
                id,
                page: at,
                title: title(page, header, &mut warn),
                status,
                status_words: status_words.into(),
                status_text,
                date: day(page, header, &mut warn),
                fields: header
                    .fields
                    .iter()
                    .filter(|(key, value)| key != "status" && !value.is_empty())
                    .cloned()
                    .collect(),
                header_blocks: header.blocks.clone(),
                decides: decided.map(|named| named.id).filter(|id| seen.insert(*id)).collect(),
                undefined,
                fingerprint: wording_hash(page, header),
                cited_by: Vec::new(),
                cited_in: Vec::new(),
                relations: Vec::new(),
            });
        }
        for (index, (_, page, header)) in DecisionId::each(&records) {
            for (relation, reference) in &header.relations {
                if let Some(other) =
                    found.referenced(page, reference).filter(|other| *other != index)
                {
                    let effect = found.effect(index, *relation, other);
                    found.relate(index, *relation, effect, other);
                    found.relate(other, relation.reverse(), effect, index);
                }
            }
        }
        found
    }

    /// The newer record's status decides, unless the older one's own status says that it is superseded.
    fn effect(&self, author: DecisionId, relation: Relation, other: DecisionId) -> Effect {
        match relation {
            Relation::SupersededBy if self[author].status == Some(DecisionStatus::Superseded) => {
                Effect::Taken
            }
            Relation::SupersededBy | Relation::AmendedBy => self[other].effect(),
            Relation::Supersedes | Relation::Amends => self[author].effect(),
        }
    }

    /// Where both records state a relation, it has taken effect if either shows that.
    fn relate(&mut self, record: DecisionId, relation: Relation, effect: Effect, to: DecisionId) {
        let relations = &mut self.all[record.0].relations;
        match relations.iter_mut().find(|it| (it.0, it.2) == (relation, to)) {
            Some(known) if effect == Effect::Taken => known.1 = effect,
            Some(_) => {}
            None => relations.push((relation, effect, to)),
        }
    }

    fn referenced(&self, page: &Page, reference: &Reference) -> Option<DecisionId> {
        match reference {
            Reference::Name(name) => self.named(name),
            Reference::Link(text, destination) => self
                .linked(page, destination)
                .or_else(|| self.named(url::split(destination).1))
                .or_else(|| self.named(text)),
        }
    }

    /// The record to which a link written on `page` leads.
    pub(super) fn linked(&self, page: &Page, written: &str) -> Option<DecisionId> {
        self.by_source.get(&Local::new(page.folder(), written)?.path).copied()
    }

    pub fn on_page(&self, page: &Page) -> Option<DecisionId> {
        self.by_source.get(&page.source).copied()
    }

    pub fn numbered(&self, number: u32) -> Lookup {
        match self.by_number.get(&number).map(Vec::as_slice) {
            Some([only]) => Lookup::One(*only),
            Some(_) => Lookup::Several,
            None => Lookup::None,
        }
    }

    /// The one record that "ADR-7", "0007" or a file's stem names.
    pub fn named(&self, name: &str) -> Option<DecisionId> {
        let name = name.trim().trim_end_matches(".md");
        if let Some([only]) = self.by_name.get(name).map(Vec::as_slice) {
            return Some(*only);
        }
        let number = regex!("^(?:(?:[A-Z]+-)?(?i-u:adr)[- #]*)?([0-9]{1,5})$").captures(name)?[1]
            .parse()
            .ok()?;
        match self.numbered(number) {
            Lookup::One(only) => Some(only),
            _ => None,
        }
    }
}

impl Index<DecisionId> for Decisions {
    type Output = Decision;

    fn index(&self, id: DecisionId) -> &Decision {
        &self.all[id.0]
    }
}

/// A new status or date is no new wording. `accepted.toml` stores this, so it must never change.
fn wording_hash(page: &Page, header: &Header) -> String {
    let is_wording = |at: &usize| !header.blocks.iter().any(|block| block.contains(at));
    let kept = page.text.char_indices().filter(|(at, _)| is_wording(at));
    fingerprint(&kept.map(|(_, c)| c).collect::<String>())
}

/// The page's title without its number. Where the two numbers differ, the file name is trusted.
fn title(page: &Page, header: &Header, warn: &mut impl FnMut(&'static str, Problem)) -> String {
    let numbered =
        regex!(r"^(?:(?:[A-Z]+-)?ADR[- #]*(?:[A-Za-z]+-)?([0-9]+) *[:.—–-]?|([0-9]+)[.:]) +(.+)$");
    let Some(found) = numbered.captures(&page.title) else { return page.title.clone() };
    let stated =
        found.get(1).or(found.get(2)).and_then(|number| number.as_str().parse::<u32>().ok());
    if let (Naming::Numbered(number), Some(stated)) = (header.name.naming, stated)
        && number != stated
    {
        let message = format!("the title gives the number {stated}, and the file name {number}");
        warn(
            "adr-number-mismatch",
            Problem::new(message, "Correct one of them; the file name is trusted.")
                .at(page.line_finder()(0)),
        );
    }
    found[3].into()
}

/// What is struck out no longer holds: `~~Accepted~~ Deprecated` is deprecated.
fn without_struck(markdown: &str) -> String {
    let struck = regex!(r"(?s)~~.*?~~|\B~[^~\s][^~]*~\B|<(?:del|s|strike)>.*?</(?:del|s|strike)>");
    struck.replace_all(markdown, "").trim_start_matches([' ', '\n', ',', '-', '>', '→']).into()
}

/// Only the opening word counts: "Accepted. Amended by…" is accepted, and "Partly superseded" is neither.
fn status(words: &str, config: &Config) -> Option<DecisionStatus> {
    if words.is_empty() || words.starts_with('{') {
        return None;
    }
    let words = words.trim_start_matches(|c: char| !c.is_alphanumeric());
    let first = words.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
    let alias = config
        .status_aliases
        .get(&keyword(words.trim_end_matches('.')))
        .or(config.status_aliases.get(&first));
    Some(alias.copied().unwrap_or(match &*first {
        // A template's list of choices, left as it was.
        _ if words.contains(" | ") => DecisionStatus::Other,
        "proposed" | "pending" | "draft" => DecisionStatus::Proposed,
        "accepted" | "approved" => DecisionStatus::Accepted,
        "rejected" => DecisionStatus::Rejected,
        "deprecated" => DecisionStatus::Deprecated,
        "superseded" | "superceded" => DecisionStatus::Superseded,
        _ => DecisionStatus::Other,
    }))
}

fn day(page: &Page, header: &Header, warn: &mut impl FnMut(&'static str, Problem)) -> Option<Date> {
    let Some(written) =
        ["date", "start-date", "created"].into_iter().find_map(|key| header.get(key))
    else {
        let named = if let Naming::Dated(day) = header.name.naming { Some(day) } else { None };
        let in_status = header
            .get("status")
            .and_then(|words| date::find_iso(words.split(['[', '.', ';']).next()?));
        return in_status.or(named);
    };
    let words = plain_text(written.lines().next().unwrap_or_default());
    match date::parse(&words) {
        Ok(moment) => Some(moment.day),
        Err(problem) => date::find_iso(&words).or_else(|| {
            warn("unclear-date", problem.at(page.text.find(&words).map_or(1, page.line_finder())));
            None
        }),
    }
}

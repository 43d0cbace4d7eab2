//! What surrounds a decision record's text, and the log of all records.

use std::ops::Range;

use pulldown_cmark::{HeadingLevel, Tag};
use serde::Serialize;
use tera::context;

use crate::config::DecisionStatus;
use crate::diagnostic::Fallible;
use crate::evidence::facts::policy::Waiver;
use crate::site::Site;
use crate::site::frame::Frame;
use crate::site::prose::Prose;
use crate::site::view::{
    Bar, Cited, Evidence, Filter, FindingView, Listed, PageLink, RequirementView, decision_link,
    page_links,
};
use crate::spec::decision::Relation;
use crate::spec::markdown::{Spanned, blocks};
use crate::spec::{Decision, DecisionId, Spec};
use crate::verdict::{Label, Standing, Text, abridge};

const SHOWN: usize = 100;

#[derive(Serialize)]
struct Related {
    verb: &'static str,
    /// Whether it means that this record is not the last word.
    is_warning: bool,
    links: Vec<PageLink>,
}

#[derive(Serialize)]
struct Declared<'a> {
    subject: &'a str,
    assertion: &'a Text,
    reason: &'a Text,
}

#[derive(Serialize)]
pub struct Record<'a> {
    id: Option<&'a str>,
    title: &'a str,
    /// The id of the heading that the title replaces.
    title_anchor: Option<&'a str>,
    status: Option<DecisionStatus>,
    status_word: String,
    /// The author's own words as HTML, where they say more.
    status_html: Option<String>,
    /// Names, and values as HTML.
    fields: Vec<(String, String)>,
    related: Vec<Related>,
    /// `None` without evidence.
    standing: Option<Label>,
    is_reworded: bool,
    cautions: Vec<&'a String>,
    cited: Cited<'a>,
    decides: Vec<RequirementView<'a>>,
    linked: Listed<Evidence<'a>>,
    governs: &'a [&'static str],
    governed_checks: Listed<Evidence<'a>>,
    governed_findings: Listed<FindingView<'a>>,
    declarations: Vec<Declared<'a>>,
    waivers: &'a [&'a Waiver],
    cited_by: Listed<PageLink>,
    /// The blocks of the page that the header stands in for.
    #[serde(skip)]
    pub replaces: Vec<Range<usize>>,
}

impl<'a> Record<'a> {
    pub fn new(prose: Prose<'a>, index: DecisionId, events: &[Spanned<'_>]) -> Self {
        let site = prose.site;
        let (spec, trace) = (&site.project.spec, &site.assessment.trace);
        let (decision, dependents) = (&spec.decisions[index], &trace.dependents[index.0]);
        let first_heading = blocks(events).find(|block| matches!(block.tag, Tag::Heading { .. }));
        let title = first_heading
            .filter(|block| matches!(block.tag, Tag::Heading { level: HeadingLevel::H1, .. }));
        let findings = site.assessment.gate.findings();
        let status_word = status_word(decision);
        let says_more =
            !decision.status_text.trim_end_matches('.').eq_ignore_ascii_case(&status_word);
        let field = |(key, value): &(String, String)| (key.replace('-', " "), prose.excerpt(value));
        let mut fields: Vec<_> = decision
            .fields
            .iter()
            .filter(|(key, _)| key != "date" || decision.date.is_none())
            .map(field)
            .collect();
        fields.splice(..0, decision.date.map(|day| ("date".into(), day.to_string())));
        Self {
            id: decision.shown_id(),
            title: &decision.title,
            title_anchor: spec.pages[decision.page]
                .outline
                .headings
                .first()
                .filter(|_| title.is_some())
                .map(|it| &*it.id),
            status: decision.status,
            status_html: (decision.status.is_some()
                && says_more
                && !decision.header_blocks.is_empty())
            .then(|| prose.excerpt(&decision.status_words)),
            related: related(spec, decision),
            standing: standing(site, index),
            is_reworded: dependents.linked.is_reworded,
            cautions: dependents.linked.cautions().take(SHOWN).collect(),
            cited: Cited::new(site, &dependents.linked),
            decides: decision.decides.iter().map(|at| RequirementView::new(site, *at)).collect(),
            linked: Listed::new(&dependents.items, SHOWN, |item| Evidence::new(site, *item)),
            governed_checks: Listed::new(&dependents.governed, SHOWN, |item| {
                Evidence::new(site, *item)
            }),
            governed_findings: Listed::new(&dependents.governed_findings, SHOWN, |at| {
                FindingView::new(site, &findings[*at])
            }),
            declarations: dependents
                .declarations
                .iter()
                .map(|it| Declared {
                    subject: it.subject.id(),
                    assertion: &it.assertion,
                    reason: &it.reason,
                })
                .collect(),
            waivers: &dependents.waivers,
            cited_by: page_links(spec, &decision.cited_by),
            replaces: title
                .map(|block| block.range)
                .into_iter()
                .chain(decision.header_blocks.iter().cloned())
                .collect(),
            status_word,
            fields,
            governs: &dependents.governs,
        }
    }

    pub fn has_dependents(&self) -> bool {
        !(self.decides.is_empty()
            && self.linked.items.is_empty()
            && self.cautions.is_empty()
            && self.cited.is_empty()
            && self.governs.is_empty()
            && self.waivers.is_empty()
            && self.cited_by.items.is_empty())
    }
}

fn standing(site: &Site, at: DecisionId) -> Option<Label> {
    let standing = site.assessment.trace.decision_standings[at.0];
    (standing != Standing::NoEvidence).then(|| standing.label())
}

fn status_word(decision: &Decision) -> String {
    match decision.status {
        None => "No status".into(),
        Some(DecisionStatus::Other) => abridge(&decision.status_text, 60).into(),
        Some(status) => format!("{status:?}"),
    }
}

fn related(spec: &Spec, decision: &Decision) -> Vec<Related> {
    let all = Relation::ALL.into_iter().map(|relation| Related {
        verb: relation.words(),
        is_warning: matches!(relation, Relation::SupersededBy | Relation::AmendedBy),
        links: decision.related(relation).map(|other| decision_link(spec, other)).collect(),
    });
    all.filter(|related| !related.links.is_empty()).collect()
}

pub fn log(site: &Site) -> Fallible<()> {
    #[derive(Serialize)]
    struct Row<'a> {
        id: &'a str,
        title: &'a str,
        url: &'a str,
        status: Option<DecisionStatus>,
        status_word: String,
        date: Option<jiff::civil::Date>,
        related: Vec<Related>,
        decided: Bar,
        standing: Option<Label>,
    }
    let spec = &site.project.spec;
    let rows = DecisionId::each(&spec.decisions.all).map(|(at, it)| Row {
        standing: standing(site, at),
        id: it.shown_id().unwrap_or_default(),
        title: &it.title,
        url: &spec.pages[it.page].url,
        status: it.status,
        status_word: status_word(it),
        date: it.date,
        related: related(spec, it),
        decided: Bar::of_requirements(site, it.decides.iter().copied()),
    });
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return Ok(());
    }
    let filters: Vec<_> =
        Filter::new("status", rows.iter().map(|row| &row.status_word)).into_iter().collect();
    let context = context! { rows => &rows, filters => &filters, any_decides => &rows.iter().any(|row| row.decided.total > 0) };
    site.page("decisions.html", Frame::new("Decision log", &site.routes.decisions()), context)
}

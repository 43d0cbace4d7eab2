//! What can be found: sections of pages, requirements, decisions and checks.

use pulldown_cmark::{Event, Tag};
use rayon::prelude::*;

use super::{BatchId, Document};
use crate::assess::{Check, Verdicts};
use crate::diagnostic::Fallible;
use crate::route::url;
use crate::site::Site;
use crate::spec::markdown::{Spanned, inside, is_inline};
use crate::spec::{Spec, html};

const CHECKS_PER_BATCH: usize = 2000;

/// Adds a document for the top of a page, for each heading down to level 3, and for each requirement.
pub fn sections(spec: &Spec, index: usize, events: &[Spanned<'_>], documents: &mut Vec<Document>) {
    let (page, requirements) =
        (&spec.pages[index], &spec.requirements.all[spec.requirements.on_page(index)]);
    let defines =
        |offset: usize| requirements.binary_search_by_key(&offset, |it| it.offset).is_ok();
    let id =
        spec.decisions.on_page(page).map(|at| spec.decisions[at].id.clone()).unwrap_or_default();
    let mut open = Document {
        id,
        url: page.url.clone(),
        title: page.title.clone(),
        is_page: true,
        ..Document::default()
    };
    let (first, mut headings, mut at) = (documents.len(), page.outline.headings.iter(), 0);
    while let Some((event, range)) = events.get(at) {
        match event {
            Event::Start(Tag::Heading { .. }) => match headings.next() {
                Some(heading) if heading.level == 1 && open.is_page && open.text.is_empty() => {
                    at += inside(events, at).len()
                }
                Some(heading) if heading.level <= 3 => {
                    let url = format!("{}#{}", page.url, url::encode(&heading.id));
                    let next = Document {
                        url,
                        title: heading.text.clone(),
                        context: page.title.clone(),
                        ..Document::default()
                    };
                    documents.push(std::mem::replace(&mut open, next));
                    at += inside(events, at).len();
                }
                _ => {}
            },
            Event::Start(Tag::TableRow) if defines(range.start) => at += inside(events, at).len(),
            Event::Text(text) | Event::Code(text) => open.text.push_str(text),
            Event::Html(markup) => open.text.push_str(&html::words(markup)),
            Event::End(end) if is_inline(*end) => {}
            Event::End(_) | Event::SoftBreak | Event::HardBreak
                if !open.text.is_empty() && !open.text.ends_with(' ') =>
            {
                open.text.push(' ')
            }
            _ => {}
        }
        at += 1;
    }
    documents.push(open);
    // A page may open with metadata alone, which would make a poor excerpt.
    let (top, summary) = (&mut documents[first], &page.outline.summary);
    if !top.text.starts_with(summary.trim_end_matches('…')) {
        top.text.insert_str(0, &format!("{summary} "));
        top.unindexed = summary.len();
    }
    documents.extend(requirements.iter().map(|it| Document {
        id: it.id.clone(),
        url: spec.url_of(it),
        title: it.id.clone(),
        context: page.title.clone(),
        text: it.text.clone(),
        ..Document::default()
    }));
}

/// Indexes every subject and check.
pub fn checks(site: &Site) -> Fallible<()> {
    if !site.search.is_enabled() {
        return Ok(());
    }
    let subjects = site.assessment.subjects.iter();
    let all: Vec<_> = subjects
        .flat_map(|it| {
            [None].into_iter().chain(it.checks.iter().map(Some)).map(move |check| (it, check))
        })
        .collect();
    all.par_chunks(CHECKS_PER_BATCH).enumerate().try_for_each(|(number, batch)| {
        let documents: Vec<_> = batch
            .iter()
            .map(|(verdicts, check)| {
                check.map_or_else(|| subject(verdicts), |it| check_of(verdicts, it))
            })
            .collect();
        site.search.add(site, BatchId::Checks(number), &documents)
    })
}

fn subject(verdicts: &Verdicts) -> Document {
    let description =
        verdicts.dossier.manifests.first().and_then(|(_, it)| it.description.as_ref());
    Document {
        id: verdicts.subject.to_string(),
        url: verdicts.url.clone(),
        title: verdicts.subject.to_string(),
        text: description.map(ToString::to_string).unwrap_or_default(),
        context: verdicts.subject.kind().title().into(),
        is_page: true,
        ..Document::default()
    }
}

fn check_of(verdicts: &Verdicts, check: &Check) -> Document {
    let said = [
        check.title().map(ToString::to_string),
        check.outcome().map(|it| it.explain()),
        check.deciding_trials().next().map(|it| it.why.clone()),
    ];
    Document {
        id: check.id.to_string(),
        url: check.url.clone(),
        title: check.id.to_string(),
        context: format!("{} · {}", verdicts.subject, check.state().label().word),
        text: said.into_iter().flatten().collect::<Vec<_>>().join(" "),
        ..Document::default()
    }
}

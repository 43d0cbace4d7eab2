//! What can be found on a written page: its sections, and the requirements or decision that it defines.

use pulldown_cmark::{Event, Tag};

use super::document::{Document, Role};
use crate::route::url;
use crate::spec::decision::Force;
use crate::spec::markdown::{Spanned, inside, is_inline};
use crate::spec::{Decision, Requirement, RequirementState, Spec, html};

/// Adds a document for the top of a page, for each heading down to level 3, and for each requirement.
pub fn sections(spec: &Spec, index: usize, events: &[Spanned<'_>], documents: &mut Vec<Document>) {
    let (page, requirements) =
        (&spec.pages[index], &spec.requirements.all[spec.requirements.on_page(index)]);
    let defined_at =
        |offset: usize| requirements.binary_search_by_key(&offset, |defined| defined.offset);
    let mut is_section = vec![false; requirements.len()];
    let document_of = |requirement: &Requirement| Document {
        id: requirement.id.clone(),
        url: spec.url_of(requirement),
        title: requirement.id.clone(),
        context: page.title.clone(),
        role: match requirement.state {
            RequirementState::Active => Role::Requirement,
            _ => Role::RetiredRequirement,
        },
        ..Document::default()
    };
    let decision = spec.decisions.on_page(page).map(|at| &spec.decisions[at]);
    let mut open = Document {
        id: decision.map(|decision| decision.id.clone()).unwrap_or_default(),
        url: page.url.clone(),
        title: page.title.clone(),
        role: decision.map_or(Role::Page, role_of),
        ..Document::default()
    };
    let (first, mut headings, mut at) = (documents.len(), page.outline.headings.iter(), 0);
    while let Some((event, range)) = events.get(at) {
        match event {
            Event::Start(Tag::Heading { .. }) => match headings.next() {
                Some(heading)
                    if heading.level == 1 && open.role.is_page() && open.text.is_empty() =>
                {
                    at += inside(events, at).len()
                }
                Some(heading) if heading.level <= 3 => {
                    let title = heading.text.clone();
                    // A heading that defines a requirement gives one search result, for both the
                    // section and the requirement.
                    let next = if let Ok(defined) = defined_at(range.start) {
                        is_section[defined] = true;
                        Document { title, ..document_of(&requirements[defined]) }
                    } else {
                        let url = format!("{}#{}", page.url, url::encode(&heading.id));
                        Document { url, title, context: page.title.clone(), ..Document::default() }
                    };
                    documents.push(std::mem::replace(&mut open, next));
                    at += inside(events, at).len();
                }
                _ => {}
            },
            Event::Start(Tag::TableRow) if defined_at(range.start).is_ok() => {
                at += inside(events, at).len()
            }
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
    // A page may start with metadata, which would make a poor excerpt, so the page's summary is put in front.
    let (top, summary) = (&mut documents[first], &page.outline.summary);
    if !top.text.starts_with(summary.trim_end_matches('…')) {
        top.text.insert_str(0, &format!("{summary} "));
        top.unindexed = summary.len();
    }
    let others = requirements.iter().zip(is_section).filter(|(_, is_section)| !is_section);
    documents
        .extend(others.map(|(row, _)| Document { text: row.text.clone(), ..document_of(row) }));
}

fn role_of(decision: &Decision) -> Role {
    match decision.force() {
        Force::InForce | Force::Unknown => Role::Decision,
        Force::Replaced | Force::Deprecated | Force::Proposed | Force::Rejected => {
            Role::RetiredDecision
        }
    }
}

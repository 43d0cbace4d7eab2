//! The pages of the specification, and the 404 page.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;
use tera::{Context, context};

use super::decisions::Record;
use crate::diagnostic::Fallible;
use crate::route::url;
use crate::site::context::Site;
use crate::site::frame::Frame;
use crate::site::hosting;
use crate::site::prose::Prose;
use crate::site::search::{self, BatchId};
use crate::site::view::shown_status;
use crate::source::walk;
use crate::spec::markdown::{self, Spanned};
use crate::spec::{HOME, NOT_FOUND, Origin, Page, Provision, RequirementId};

#[derive(Serialize)]
struct Section<'a> {
    level: u8,
    id: &'a str,
    title: &'a str,
}

#[derive(Serialize)]
struct Child<'a> {
    title: &'a str,
    url: &'a str,
    summary: &'a str,
    /// The status of the page's decision, if the page is a decision record.
    status: Option<String>,
}

#[derive(Serialize)]
struct Provenance<'a> {
    commit: Option<&'a str>,
    date: Option<&'a str>,
    is_changed: bool,
    source: Option<String>,
    edit: Option<String>,
}

type Folders<'a> = HashMap<&'a str, Vec<&'a Page>>;

pub fn pages(site: &Site) -> Fallible<()> {
    let spec = &site.project.spec;
    let mut folders = Folders::new();
    for page in spec.pages.iter().filter(|page| page.url != HOME && page.is_listed()) {
        folders.entry(page.listed_in()).or_default().push(page);
    }
    // Pages are rendered in batches, so that the search text of several small pages can share one file.
    let indices: Vec<_> = (0..spec.pages.len()).collect();
    let batches =
        search::by_size(&indices, site.search.shard_bytes(), |at| spec.pages[*at].text.len() + 200);
    // A diagram takes as long as dozens of pages. Batches with diagrams go first, so that the build does not end with
    // every thread waiting for one diagram.
    let mut batches: Vec<_> = batches.into_iter().enumerate().collect();
    batches.sort_by_cached_key(|(_, batch)| {
        !batch.iter().any(|at| spec.pages[*at].text.contains("```mermaid"))
    });
    batches.into_par_iter().with_max_len(1).try_for_each(|(number, batch)| {
        let mut documents = Vec::new();
        for &index in batch {
            let page = &spec.pages[index];
            let events = markdown::parse(&page.text, spec.dialect);
            render(site, index, &page.url, &events, &folders)?;
            if site.search.is_enabled() && page.is_listed() {
                search::sections(spec, index, &events, &mut documents);
            }
        }
        site.search.add(&site.files, BatchId::Pages(number), &documents)
    })?;

    let has =
        |url: &str| spec.pages.iter().any(|page| page.url == url) || spec.assets.contains_key(url);
    // A book with no `index.html` shows its first chapter there too, rendered again so that its links work.
    let first_chapter = spec.nav.nodes.iter().find_map(|node| node.url.as_ref());
    let first = spec.pages.iter().position(|page| Some(&page.url) == first_chapter);
    let first = first.or_else(|| spec.pages.iter().position(|page| !page.is_unlisted()));
    if let Some(first) = first.filter(|_| !has(HOME)) {
        render(
            site,
            first,
            HOME,
            &markdown::parse(&spec.pages[first].text, spec.dialect),
            &folders,
        )?;
    }
    if has(NOT_FOUND) {
        Ok(())
    } else {
        site.page("404.html", Frame::new("Page not found", NOT_FOUND), context! {})
    }
}

fn render(
    site: &Site,
    index: usize,
    at: &str,
    events: &[Spanned<'_>],
    folders: &Folders,
) -> Fallible<()> {
    let (spec, page) = (&site.project.spec, &site.project.spec.pages[index]);
    let prose = Prose { site, page: index, at };
    let record = spec.decisions.on_page(page).map(|decision| Record::new(prose, decision, events));
    let sections = page
        .outline
        .headings
        .iter()
        .filter(|heading| matches!(heading.level, 2 | 3))
        .map(|heading| Section { level: heading.level, id: &heading.id, title: &heading.text });
    let mut sections: Vec<_> = sections.collect();
    sections.extend(record.as_ref().filter(|record| record.has_dependents()).map(|_| Section {
        level: 2,
        id: "pb-dependents",
        title: "What depends on this",
    }));
    let defined =
        spec.requirements.on_page(index).map(|at| Provision::Requirement(RequirementId(at)));
    let good_until = site.expiry.of_standings(defined).into_iter();
    let mut context = context! {
        has_title => &page.outline.title.is_some(),
        sections => &sections,
        children => &[(); 0],
        pager => &None::<()>,
        good_until => &good_until.chain(record.as_ref().and_then(|record| record.good_until)).min(),
        has_dependents => &record.as_ref().is_some_and(Record::has_dependents),
        record => &record,
        provenance => &provenance(site, page),
        unreadable => &if let Origin::Unreadable(problem) = &page.origin { Some(&problem.message) } else { None },
        moves => &hosting::moves_from(&url::decode(at), &site.project.config),
    };
    let hidden = record.as_ref().map_or(&[][..], |record| &record.replaces);
    let content = prose.body(events, hidden);
    context.insert_value("content", tera::Value::safe_string(&content));
    let description = page.front_matter.get("description").unwrap_or(&page.outline.summary);
    let frame = Frame {
        title: &page.title,
        url: at,
        description,
        under: Some(&page.url),
        is_unlisted: page.is_unlisted(),
    };
    if let Origin::Generated = page.origin {
        return folder_index(
            site,
            frame,
            &context,
            folders.get(page.folder()).map_or(&[], Vec::as_slice),
        );
    }
    let template = if record.is_some() { "decision.html" } else { "page.html" };
    site.put_page(frame, &site.framed(template, frame, &mut context)?)?;
    if let Some(print) = site.print.as_ref().filter(|_| at == page.url) {
        print.add(at, &site.theme.render_main(template, &context).unwrap_or(content));
    }
    Ok(())
}

fn folder_index(site: &Site, frame: Frame, context: &Context, pages: &[&Page]) -> Fallible<()> {
    let children: Vec<_> = pages.iter().map(|page| child(site, page)).collect();
    site.list("page.html", frame, &children, |children| {
        let mut context = context.clone();
        context.insert("children", children);
        context
    })
}

fn child<'a>(site: &Site, page: &'a Page) -> Child<'a> {
    let (decisions, summary) = (&site.project.spec.decisions, &*page.outline.summary);
    let decision = decisions.on_page(page).map(|at| &decisions[at]);
    // An ADR's first paragraph may be just its status, such as "Accepted". It is not shown as a summary, because it
    // does not describe the ADR, and a later ADR may have made it untrue.
    let is_status = decision
        .is_some_and(|decision| decision.status.is_some() && decision.status_text == summary);
    Child {
        title: &page.title,
        url: &page.url,
        summary: if is_status { "" } else { summary },
        status: decision.map(|decision| shown_status(decision).1),
    }
}

fn provenance<'a>(site: &'a Site, page: &Page) -> Option<Provenance<'a>> {
    let (config, checkout) = (&site.project.config, site.checkout.as_ref());
    let has_any = checkout.is_some()
        || config.html.git_repository_url.is_some()
        || config.html.edit_url_template.is_some();
    if !has_any || matches!(page.origin, Origin::Generated) {
        return None;
    }
    let file = page.path.clone();
    let is_changed = checkout.is_some_and(|git| page.files().any(|file| git.has_changed(file)));
    let edit = config.html.edit_url_template.as_ref().filter(|template| url::is_web(template)).map(
        |template| {
            // In mdBook, `{path}` is relative to the book's root, so a book in `guide/` has a template like
            // `…/guide/{path}`. For any other template, the path is taken from the top of the repository.
            let within = walk::relative(&config.layout.root, &config.layout.repository);
            let path = if template.contains(&format!("/{within}/{{path}}")) {
                page.file.clone()
            } else {
                walk::relative(&file, &config.layout.repository)
            };
            template.replace("{path}", &url::encode(&path))
        },
    );
    Some(Provenance {
        commit: checkout.and_then(|git| git.commit.get(..7)),
        date: checkout.map(|git| &*git.date),
        source: config
            .source_url(&file, checkout.filter(|_| !is_changed).map_or("HEAD", |git| &git.commit)),
        is_changed,
        edit,
    })
}

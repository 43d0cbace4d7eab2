//! The table of all requirements.

use foldhash::HashMap;
use serde::Serialize;
use tera::context;

use crate::diagnostic::Fallible;
use crate::site::context::Site;
use crate::site::frame::Frame;
use crate::site::view::{Bar, Filter, RequirementView, bar_of_requirements};
use crate::spec::{RequirementId, RequirementState};
use crate::verdict::{Label, Standing};

/// A table of up to this many requirements is in the specification's order. A longer table starts with the requirements
/// that have evidence, and of those, first the ones whose standing is too poor to meet a goal.
const IN_READING_ORDER: usize = 1300;
/// With more areas than this, there is no summary by area. An area is the folder or chapter above a page.
const AREAS_SHOWN: usize = 250;

/// The requirements of one page of the specification.
#[derive(Serialize)]
struct Group<'a> {
    title: &'a str,
    url: &'a str,
    area: &'a str,
    /// The standings of all the page's active requirements, such as "2 passing, 6 no evidence".
    totals: String,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    url: String,
    /// The whole text, so that the filter can search all of it.
    text: &'a str,
    /// `None` if the requirement has no evidence. Most rows have none, and show only `word`, with no colour.
    standing: Option<Label>,
    word: &'static str,
    /// The ids of the requirements that this requirement covers.
    covers: String,
}

#[derive(Serialize)]
struct Area<'a> {
    title: &'a str,
    bar: Bar,
}

pub fn pages(site: &Site) -> Fallible<()> {
    let (spec, standings) = (&site.project.spec, &site.assessment.trace.standings);
    let mut order: Vec<_> = (0..standings.len()).map(RequirementId).collect();
    if order.is_empty() {
        return Ok(());
    }
    let is_sorted = order.len() > IN_READING_ORDER;
    if is_sorted {
        let rank = |of: Standing| (of == Standing::NoEvidence, of.meets_a_goal());
        order.sort_by_key(|at| rank(standings[at.0]));
    }
    // A page's area is the folder or chapter above it.
    let areas = spec.pages.iter().map(|page| {
        let parent = spec.nav.find(&page.url).and_then(|node| spec.nav.nodes[node].parent);
        parent.map_or(&page.title, |parent| &spec.nav.nodes[parent].title).as_str()
    });
    let areas: Vec<_> = areas.collect();
    let filters = [
        Filter::new("standing", order.iter().map(|at| site.assessment.label_of(*at).word)),
        Filter::new("area", spec.requirements.all.iter().map(|own| areas[own.page])),
    ];
    let (url, good_until) = (site.routes.traceability(), site.expiry.of_subjects(|_| true));
    site.list("requirements.html", Frame::new("Requirements", &url), &order, |rows| {
        let by_page =
            rows.chunk_by(|a, b| spec.requirements[*a].page == spec.requirements[*b].page);
        let groups = by_page.map(|run| {
            let index = spec.requirements[run[0]].page;
            let (page, rows) = (&spec.pages[index], run.iter().map(|at| row(site, *at)).collect());
            Group {
                title: &page.title,
                url: &page.url,
                area: areas[index],
                totals: totals(site, index),
                rows,
            }
        });
        let is_first = rows[0] == order[0];
        context! {
            groups => &groups.collect::<Vec<_>>(),
            filters,
            is_sorted,
            bar => &is_first.then(|| bar_of_requirements(site, spec.requirements.active())),
            areas => &if is_first { by_area(site, &areas) } else { Vec::new() },
            matrix => &site.routes.matrix(),
            good_until,
        }
    })
}

fn totals(site: &Site, page: usize) -> String {
    let requirements = &site.project.spec.requirements;
    let all = requirements.on_page(page).map(RequirementId);
    let active = all.filter(|at| requirements[*at].state == RequirementState::Active);
    let parts = bar_of_requirements(site, active).parts.into_iter();
    parts.map(|part| format!("{} {}", part.count, part.label.word)).collect::<Vec<_>>().join(", ")
}

fn by_area<'a>(site: &Site, areas: &[&'a str]) -> Vec<Area<'a>> {
    let requirements = &site.project.spec.requirements;
    let mut members = HashMap::<&str, Vec<RequirementId>>::default();
    for at in requirements.active() {
        members.entry(areas[requirements[at].page]).or_default().push(at);
    }
    if members.len() > AREAS_SHOWN {
        return Vec::new();
    }
    let area = |title| Some(Area { title, bar: bar_of_requirements(site, members.remove(title)?) });
    areas.iter().copied().filter_map(area).collect()
}

fn row<'a>(site: &Site<'a>, at: RequirementId) -> Row<'a> {
    let (requirements, trace) = (&site.project.spec.requirements, &site.assessment.trace);
    let label = site.assessment.label_of(at);
    let parents = trace.linked.get(&at).into_iter().flat_map(|linked| &linked.parents);
    let covers: Vec<_> = parents.map(|parent| &*requirements[*parent].id).collect();
    Row {
        id: &requirements[at].id,
        url: RequirementView::url(site, at),
        text: &requirements[at].text,
        standing: (trace.standings[at.0] != Standing::NoEvidence).then_some(label),
        word: label.word,
        covers: covers.join(", "),
    }
}

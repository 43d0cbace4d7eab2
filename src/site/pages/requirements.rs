//! The traceability table, and a page for each requirement of which there is something to show.

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;
use tera::context;

use crate::assess::{Assessment, Claim, Linked};
use crate::diagnostic::{Fallible, place};
use crate::evidence::facts::policy::Shows;
use crate::site::Site;
use crate::site::frame::Frame;
use crate::site::prose::Prose;
use crate::site::view::{
    Bar, Cited, Evidence, Filter, Listed, MutantsView, PageLink, Pager, RequirementView,
    decision_link, page_links,
};
use crate::spec::{Provision, RequirementId};
use crate::verdict::{Label, Standing, abridge};

/// Enough for a large real specification to be filtered as one table.
const ROWS_PER_PAGE: usize = 1300;
/// Of each list on a requirement's page.
const SHOWN: usize = 200;

/// The requirements of one page of the specification.
#[derive(Serialize)]
struct Group<'a> {
    title: &'a str,
    url: &'a str,
    area: &'a str,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    url: String,
    text: Cow<'a, str>,
    /// `None` without evidence: most rows have none, and stay quiet.
    standing: Option<Label>,
    word: &'static str,
    /// The ids of the requirements that it covers.
    covers: String,
}

#[derive(Serialize)]
struct Area<'a> {
    title: &'a str,
    bar: Bar,
}

pub fn traceability(site: &Site) -> Fallible<()> {
    let (spec, standings) = (&site.project.spec, &site.assessment.trace.standings);
    let mut order: Vec<_> = (0..standings.len()).map(RequirementId).collect();
    if order.len() > ROWS_PER_PAGE {
        order.sort_by_key(|at| {
            (standings[at.0] == Standing::NoEvidence, standings[at.0].meets_a_goal())
        });
    }
    // A page's area is the folder or chapter above it.
    let areas: Vec<_> = (spec.pages.iter())
        .map(|page| {
            spec.nav
                .find(&page.url)
                .and_then(|node| spec.nav.nodes[node].parent)
                .map_or(&page.title, |parent| &spec.nav.nodes[parent].title)
                .as_str()
        })
        .collect();
    let (count, first) = (order.len().div_ceil(ROWS_PER_PAGE), site.routes.traceability(0));
    order.par_chunks(ROWS_PER_PAGE).enumerate().try_for_each(|(number, chunk)| {
        let groups = chunk
            .chunk_by(|a, b| spec.requirements[*a].page == spec.requirements[*b].page)
            .map(|run| {
                let index = spec.requirements[run[0]].page;
                let page = &spec.pages[index];
                Group {
                    title: &page.title,
                    url: &page.url,
                    area: areas[index],
                    rows: run.iter().map(|at| row(site, *at)).collect(),
                }
            });
        let groups: Vec<_> = groups.collect();
        let filters = [
            Filter::new(
                "standing",
                groups.iter().flat_map(|group| &group.rows).map(|row| row.word),
            ),
            Filter::new("area", groups.iter().map(|group| group.area)),
        ];
        let context = context! {
            groups => &groups,
            filters => &filters.into_iter().flatten().collect::<Vec<_>>(),
            pager => &Pager::new(number, count, |page| site.routes.traceability(page)),
            bar => &(number == 0).then(|| Bar::of_requirements(site, spec.requirements.active())),
            areas => &if number == 0 { by_area(site, &areas) } else { Vec::new() },
        };
        let url = site.routes.traceability(number);
        site.page(
            "requirements.html",
            Frame { under: (number > 0).then_some(&first), ..Frame::new("Requirements", &url) },
            context,
        )
    })
}

fn by_area<'a>(site: &Site, areas: &[&'a str]) -> Vec<Area<'a>> {
    let requirements = &site.project.spec.requirements;
    let mut all = Vec::<(&str, Vec<RequirementId>)>::new();
    for at in requirements.active() {
        let title = areas[requirements[at].page];
        match all.iter_mut().rfind(|(known, _)| *known == title) {
            Some((_, members)) => members.push(at),
            None => all.push((title, vec![at])),
        }
    }
    all.into_iter()
        .map(|(title, members)| Area { title, bar: Bar::of_requirements(site, members) })
        .collect()
}

fn row<'a>(site: &Site<'a>, at: RequirementId) -> Row<'a> {
    let (RequirementView { id, url, standing, .. }, requirement) =
        (RequirementView::new(site, at), &site.project.spec.requirements[at]);
    let trace = &site.assessment.trace;
    let has_evidence = trace.standings[at.0] != Standing::NoEvidence;
    let word = requirement.label(trace.standings[at.0]).word;
    let parents = trace.linked.get(&at).into_iter().flat_map(|linked| &linked.parents);
    let covers: Vec<_> = parents.map(|it| &*site.project.spec.requirements[*it].id).collect();
    Row {
        id,
        url,
        text: abridge(&requirement.text, 150),
        standing: has_evidence.then_some(standing),
        word,
        covers: covers.join(", "),
    }
}

pub fn dossiers(site: &Site) -> Fallible<()> {
    let mut releases = HashMap::<_, Vec<_>>::default();
    for it in &site.assessment.releases {
        let link = PageLink {
            title: it.release.version.to_string(),
            url: site.routes.release(&it.release.version),
        };
        for of in it.goals.iter().filter_map(|goal| goal.of) {
            releases.entry(of).or_default().push(link.clone());
        }
    }
    site.assessment.trace.linked.par_iter().try_for_each(|(&at, linked)| {
        let goal_of = releases.get(&Provision::Requirement(at)).map_or(&[][..], Vec::as_slice);
        dossier(site, at, linked, goal_of)
    })
}

fn dossier(site: &Site, at: RequirementId, linked: &Linked, releases: &[PageLink]) -> Fallible<()> {
    let (spec, Assessment { subjects, trace, .. }) = (&site.project.spec, site.assessment);
    let (requirement, standing) = (&spec.requirements[at], trace.standings[at.0].label());
    let (page, url) = (&spec.pages[requirement.page], site.routes.requirement(&requirement.id));
    let mut items = linked.items.clone();
    items.sort_by_cached_key(|(item, shows)| {
        std::cmp::Reverse(item.standing(subjects, *shows).badness())
    });
    let evidence = Listed::new(&items, SHOWN, |(item, shows)| {
        Evidence::new(site, *item).showing(*shows == Shows::RedProof)
    });
    let through_checks: Vec<_> =
        items.iter().flat_map(|(item, _)| item.decisions(subjects)).copied().collect();
    let decisions = site.decisions_behind(&[at], &through_checks).into_iter();
    let decisions =
        decisions.map(|it| (decision_link(spec, it), requirement.decided_by.contains(&it)));
    let related = |all: &[RequirementId]| {
        all.iter().take(SHOWN).map(|it| RequirementView::new(site, *it)).collect::<Vec<_>>()
    };
    let claim = trace.claims.get(&at);
    let context = context! {
        id => &requirement.id,
        name => &requirement.details.as_ref().map(|it| &it.title),
        standing => &standing,
        meaning => if linked.is_derived { "It has no check of its own, so it has the worst standing of those that cover it." } else { standing.meaning },
        state => &requirement.state,
        successors => &requirement.superseded_by.join(", "),
        text_html => &Prose { site, page: requirement.page, at: &url }.excerpt(&requirement.markdown(page)),
        defined_in => &PageLink { title: page.title.clone(), url: spec.url_of(requirement) },
        is_reworded => &linked.is_reworded,
        gaps => &linked.cautions().take(SHOWN).collect::<Vec<_>>(),
        evidence => &evidence,
        decisions => &decisions.collect::<Vec<_>>(),
        releases => releases,
        cited_by => &page_links(spec, &requirement.cited_by),
        revision => &requirement.revision(),
        claim => &claim.map(Claim::clause),
        claimed_at => &claim.and_then(|it| it.marked_at).map(|(file, line)| place(file, Some(line))),
        covers => &related(&linked.parents),
        covered_by => &related(&linked.children),
        cited => &Cited::new(site, linked),
        mutants => &MutantsView::new(site, &linked.mutants),
    };
    let (description, table) = (abridge(&requirement.text, 200), site.routes.traceability(0));
    let frame =
        Frame { title: &requirement.id, url: &url, description: &description, under: Some(&table) };
    site.page("requirement.html", frame, context)
}

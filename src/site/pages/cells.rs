//! A page for each cell of each version that a library's table shows.

use rayon::prelude::*;
use serde::Serialize;
use tera::context;

use super::method::grade_label;
use crate::assess::{Certainty, Graded, Verdicts, Version};
use crate::diagnostic::Fallible;
use crate::evidence::each_fact;
use crate::evidence::facts::Fact;
use crate::evidence::facts::grading::{Fixture, Met, Reported, Scenario, Status};
use crate::redact::Text;
use crate::site::context::Site;
use crate::site::frame::Frame;
use crate::site::view::{PageLink, Traces};
use crate::verdict::{Grade, Label};

#[derive(Serialize)]
struct Requirement<'a> {
    id: &'a Text,
    level: &'static str,
    status: Label,
    wording: Option<&'a Text>,
    evidence: &'a Text,
}

/// One field of a response: its true value in the fixture, beside the value that the library reported.
#[derive(Serialize)]
struct Field<'a> {
    name: &'static str,
    truth: Option<&'a Text>,
    observed: Option<&'a Text>,
    surface: Option<&'a Text>,
    differs: bool,
}

pub fn pages(site: &Site) -> Fallible<()> {
    site.assessment.subjects.par_iter().try_for_each(|verdicts| {
        shown_versions(verdicts).iter().try_for_each(|version| {
            version.cells.par_iter().try_for_each(|graded| page(site, verdicts, version, graded))
        })
    })
}

/// The last versions of a library, oldest first. Its table shows them side by side, and their cells have pages.
pub fn shown_versions<'v, 'a>(verdicts: &'v Verdicts<'a>) -> &'v [Version<'a>] {
    const SHOWN: usize = 6;
    let all = &verdicts.library.versions;
    &all[all.len().saturating_sub(SHOWN)..]
}

pub fn is_newest(verdicts: &Verdicts, version: &Version) -> bool {
    verdicts.library.versions.last().is_some_and(|newest| std::ptr::eq(newest, version))
}

/// The page of the cell `id` of one version. `None` if the version has no such cell, or is too old to have pages.
pub fn url(site: &Site, verdicts: &Verdicts, version: &Version, id: &str) -> Option<String> {
    let (library, cell) = (&verdicts.subject, version.cell(id)?.cell);
    if is_newest(verdicts, version) {
        return Some(site.routes.cell(library, &cell.scenario, &cell.provider));
    }
    let has_pages = shown_versions(verdicts).iter().any(|shown| std::ptr::eq(shown, version));
    let number = &version.results.version;
    has_pages.then(|| site.routes.older_cell(library, number, &cell.scenario, &cell.provider))
}

fn page(site: &Site, verdicts: &Verdicts, version: &Version, graded: &Graded) -> Fallible<()> {
    let (cell, scenario) = (graded.cell, site.scenario(&graded.cell.scenario));
    let mut fixtures = each_fact!(site.project.evidence, Fact::Fixture).map(|(_, fact)| &**fact);
    let fixture = fixtures.find(|fixture| fixture.id == cell.fixture);
    let (versions, observation) = (&verdicts.library.versions, cell.observation.as_ref());
    let Some(own_url) = url(site, verdicts, version, &graded.id) else { return Ok(()) };
    let history = versions.iter().rev().map(|other| {
        let link = url(site, verdicts, other, &graded.id).filter(|link| *link != own_url);
        (&other.results.version, grade_label(other.cell(&graded.id)), link)
    });
    let is_older = !is_newest(verdicts, version);
    let scenario_title = scenario.map_or(&cell.scenario, |scenario| &scenario.title);
    let context = context! {
        library => verdicts.subject.name(),
        version => &version.results.version,
        is_older => &is_older,
        provider => &cell.provider,
        scenario => &PageLink::new(scenario_title, site.routes.scenario(&cell.scenario)),
        summary => &scenario.map(|scenario| &scenario.summary),
        grade => &graded.grade.label(),
        meaning => graded.grade.label().meaning,
        rule => &(graded.rule.number(), graded.rule.wording()),
        is_verified => &(graded.certainty == Certainty::Verified),
        mismatch => &graded.mismatch(),
        requirements => &cell.requirements.iter().map(|met| requirement(met, scenario)).collect::<Vec<_>>(),
        notes => &cell.notes,
        fields => &fields(observation.map_or(&[], |seen| &seen.values), fixture),
        api => &observation.and_then(|seen| seen.api.as_ref()),
        requests => &cell.request_count,
        tier => &cell.tier,
        fixture => &cell.fixture,
        has_fixture => &fixture.is_some(),
        provenance => &fixture.map_or(&[][..], |fixture| &fixture.provenance),
        wire => &fixture.map_or(&[][..], |fixture| &fixture.wire),
        upstream => &graded.upstream,
        is_fault => &(graded.grade.is_fault() && !is_older),
        history => &history.collect::<Vec<_>>(),
        traces => &Traces::new(site, &graded.requirements, &graded.decisions),
        file => &graded.file.name,
    };
    let number = if is_older { format!(" {}", version.results.version) } else { String::new() };
    let title = format!("{}{number} on {}", verdicts.subject.name(), graded.id);
    let frame = Frame { is_unlisted: is_older, ..Frame::new(&title, &own_url) };
    let library = site.addresses.subject(verdicts.at);
    site.page("cell.html", frame.under(&library), context)
}

fn requirement<'a>(met: &'a Met, scenario: Option<&'a Scenario>) -> Requirement<'a> {
    let (like, word) = match met.status {
        Status::Satisfied => (Grade::Pass, "satisfied"),
        Status::Contradicted => (Grade::Wrong, "contradicted"),
        Status::NotObservable => (Grade::Lossy, "not observable"),
    };
    let mut wordings = scenario.into_iter().flat_map(|scenario| &scenario.requirements);
    Requirement {
        id: &met.id,
        level: if met.is_must { "MUST" } else { "SHOULD" },
        status: Label { key: word, word, ..like.label() },
        wording: wordings.find(|wording| wording.id == met.id).map(|wording| &wording.text),
        evidence: &met.evidence,
    }
}

fn fields<'a>(observed: &'a [Reported], fixture: Option<&'a Fixture>) -> Vec<Field<'a>> {
    let truths = fixture.map_or(&[][..], |fixture| &fixture.truth);
    let find = |all: &'a [Reported], name: &str| all.iter().find(|value| value.field == name);
    let only_true = truths.iter().filter(|truth| find(observed, truth.field).is_none());
    let fields = observed.iter().chain(only_true).map(|&Reported { field: name, .. }| {
        let surface = find(observed, name).and_then(|seen| seen.surface.as_ref());
        let value = |all| Some(&find(all, name)?.value).filter(|value| !value.is_empty());
        let (truth, observed) = (value(truths), value(observed));
        // A fixture and a library write errors and tool calls differently, so JSON objects and arrays are not compared.
        let is_plain = truth.is_some_and(|truth| !truth.starts_with(['{', '[']));
        let differs = is_plain && observed.is_some() && truth != observed;
        Field { name, truth, observed, surface, differs }
    });
    fields.collect()
}

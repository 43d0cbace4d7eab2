//! The readiness page: the answer first, then its reasons.

use serde::Serialize;
use tera::{Context, context};

use super::answer;
use super::releases::{bar_of_goals, release_link};
use crate::assess::{Finding, Group};
use crate::diagnostic::Fallible;
use crate::site::context::Site;
use crate::site::frame::Frame;
use crate::site::lists::fitting;
use crate::site::view::{FindingGroup, SubjectRow, bar_of_requirements};
use crate::verdict::Kind;

const RUNS_SHOWN: usize = 100;
const FINDINGS_SHOWN: usize = 400;

#[derive(Serialize)]
struct Section<'a> {
    title: &'static str,
    url: String,
    rows: Vec<SubjectRow<'a>>,
}

pub fn page(site: &Site) -> Fallible<()> {
    let gate = &site.assessment.gate;
    let url = site.routes.readiness();
    let description = format!("{}. {}", gate.answer(), gate.because());
    let frame = Frame { description: &description, ..Frame::new("Readiness", &url) };
    let render = |most| site.framed("readiness.html", frame, &mut context(site, most));
    let pages = fitting(FINDINGS_SHOWN, |most| Ok(vec![render(most)?]))?;
    pages.iter().try_for_each(|html| site.put_page(frame, html))
}

/// At most `most` findings of each group are shown.
fn context<'a>(site: &Site<'a>, most: usize) -> Context {
    let (assessment, project, gate) = (site.assessment, site.project, &site.assessment.gate);
    let groups = |wanted: fn(&Finding<'a>) -> bool| {
        let chosen = gate.groups().filter(|group: &Group| group.findings.iter().all(wanted));
        chosen.map(|group| FindingGroup::new(site, &group, most)).collect::<Vec<_>>()
    };
    let sections = Kind::ALL.into_iter().map(|kind| Section {
        title: kind.title(),
        url: site.routes.kind(kind),
        rows: SubjectRow::of_kind(site, kind),
    });
    let link = |goals| release_link(site, goals);
    let are_goals_unchecked =
        project.config.policy.release.is_none() && !assessment.releases.is_empty();
    let next = assessment.next_release().filter(|_| are_goals_unchecked);

    let mut context = answer::context(site, RUNS_SHOWN);
    context.extend(context! {
        blockers => &groups(Finding::blocks),
        exceptions => &groups(Finding::is_excused),
        doubts => &groups(Finding::is_doubt),
        notices => &groups(Finding::is_plain_notice),
        data_files => &site.routes.data_files(),
        ignored => &project.evidence.ignored.len(),
        subjects => &sections.filter(|section| !section.rows.is_empty()).collect::<Vec<_>>(),
        requirements => &bar_of_requirements(site, project.spec.requirements.active()),
        traceability => &site.routes.traceability(),
        release => &assessment.gated_release().map(link),
        are_goals_unchecked => &are_goals_unchecked,
        next_release => &next.map(link),
        next_goals => &next.map(bar_of_goals),
        changes => &project.evidence.earlier().map(|_| site.routes.changes()),
        report => &site.routes.report(),
        matrix => &site.routes.matrix(),
        files => &answer::evidence_files(project),
    });
    context
}

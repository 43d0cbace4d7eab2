//! The readiness page: the answer first, then its reasons.

use serde::Serialize;
use tera::context;

use super::sign_off;
use crate::assess::{Finding, Gate, Group, ReleaseGoals};
use crate::diagnostic::Fallible;
use crate::site::Site;
use crate::site::frame::Frame;
use crate::site::paging::{PAGE_BYTES, html_bytes};
use crate::site::view::{Bar, FindingGroup, PageLink, SubjectRow};
use crate::verdict::Kind;

const RUNS_SHOWN: usize = 100;

#[derive(Serialize)]
struct Section<'a> {
    title: &'static str,
    url: String,
    rows: Vec<SubjectRow<'a>>,
}

pub fn page<'a>(site: &Site<'a>) -> Fallible<()> {
    let (assessment, project, gate) = (site.assessment, site.project, &site.assessment.gate);
    let most = findings_that_fit(gate);
    let groups = |wanted: fn(&Finding<'a>) -> bool| {
        let chosen = gate.groups().filter(|group: &Group| group.findings.iter().all(wanted));
        chosen.map(|group| FindingGroup::new(site, &group, most)).collect::<Vec<_>>()
    };
    let sections = Kind::ALL.into_iter().map(|kind| Section {
        title: kind.title(),
        url: site.routes.kind(kind),
        rows: SubjectRow::of_kind(site, kind),
    });
    let policy = &project.config.policy;
    let link = |it: &ReleaseGoals| PageLink {
        title: it.release.version.to_string(),
        url: site.routes.release(&it.release.version),
    };
    let are_goals_unchecked = policy.release.is_none() && !assessment.releases.is_empty();
    let next = assessment.next_release().filter(|_| are_goals_unchecked);
    let (answer, because) = (gate.answer(), gate.because());
    let mut context = sign_off::context(site, RUNS_SHOWN);
    context.extend(context! {
        blockers => &groups(Finding::blocks),
        exceptions => &groups(Finding::is_excused),
        doubts => &groups(Finding::is_doubt),
        notices => &groups(|it| !it.blocks() && !it.is_excused() && !it.is_doubt()),
        data_files => &site.routes.data_files(),
        ignored => &project.evidence.ignored.len(),
        subjects => &sections.filter(|section| !section.rows.is_empty()).collect::<Vec<_>>(),
        requirements => &Bar::of_requirements(site, project.spec.requirements.active()),
        traceability => &site.routes.traceability(),
        release => &assessment.gated_release().map(link),
        are_goals_unchecked => &are_goals_unchecked,
        next_release => &next.map(link),
        next_goals => &next.map(|it| Bar::new(it.goals.iter().map(|goal| goal.state.label()))),
        changes => &project.evidence.earlier().map(|it| PageLink { title: it.label.clone(), url: site.routes.changes() }),
        report => &site.routes.report(),
        matrix => &site.routes.matrix(),
        files => &sign_off::evidence_files(project),
    });
    let (url, description) = (site.routes.readiness(), format!("{answer}. {because}"));
    site.page(
        "readiness.html",
        Frame { description: &description, ..Frame::new("Readiness", &url) },
        context,
    )
}

/// How many findings of each group the page has room for.
fn findings_that_fit(gate: &Gate) -> usize {
    // Generous guesses at the markup around a finding, and around an exception with its terms.
    let bytes = |it: &Finding| {
        let markup = if it.is_excused() { 700 } else { 200 };
        markup
            + it.url.len()
            + html_bytes(&it.topic())
            + 2 * html_bytes(&it.message)
            + html_bytes(&it.difference.concat())
    };
    let fits = |most: &usize| {
        let shown = gate.groups().flat_map(|group| group.findings.iter().take(*most));
        shown.map(bytes).sum::<usize>() <= PAGE_BYTES
    };
    [400, 200, 100, 50, 20, 10, 5].into_iter().find(fits).unwrap_or(2)
}

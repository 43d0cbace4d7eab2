//! The readiness page: the answer first, then its reasons. Printed, it is the sign-off record.

use serde::Serialize;
use tera::context;

use crate::assess::{Finding, Group, ReleaseGoals};
use crate::diagnostic::Fallible;
use crate::evidence::Reading;
use crate::site::Site;
use crate::site::frame::Frame;
use crate::site::view::{Bar, FindingGroup, Listed, PageLink, RunView, SubjectRow};
use crate::verdict::{Kind, first_few};

const RUNS_SHOWN: usize = 300;

#[derive(Serialize)]
struct Section<'a> {
    title: &'static str,
    url: String,
    rows: Vec<SubjectRow<'a>>,
}

#[derive(Serialize)]
struct FileRow<'a> {
    name: &'a str,
    sha256: &'a str,
    note: &'static str,
}

pub fn page<'a>(site: &Site<'a>) -> Fallible<()> {
    let (assessment, project, gate) = (site.assessment, site.project, &site.assessment.gate);
    let groups = |wanted: fn(&Finding<'a>) -> bool| {
        let chosen = gate.groups().filter(|group: &Group| group.findings.iter().all(wanted));
        chosen.map(|group| FindingGroup::new(site, &group)).collect::<Vec<_>>()
    };
    let sections = Kind::ALL.into_iter().map(|kind| Section {
        title: kind.title(),
        url: site.routes.kind(kind),
        rows: assessment
            .subjects
            .iter()
            .filter(|it| it.subject.kind() == kind)
            .map(|it| SubjectRow::new(site, it))
            .collect(),
    });
    let files = project.evidence.files.iter().map(|file| FileRow {
        name: &file.name,
        sha256: &file.sha256,
        note: match file.reading {
            Reading::Fact(_) => "",
            Reading::Unreadable(_) => "unreadable",
            Reading::Unrecognised(_) => "not recognised",
        },
    });
    let (layout, policy) = (&project.config.layout, &project.config.policy);
    let inputs = (project.evidence.files.iter().map(|file| file.path.clone()))
        .chain(project.spec.pages.iter().map(|page| page.path.clone()))
        .chain([layout.root.join(project.config.file_name())]);
    let link = |it: &ReleaseGoals| PageLink {
        title: it.release.version.to_string(),
        url: site.routes.release(&it.release.version),
    };
    let are_goals_unchecked = policy.release.is_none() && !assessment.releases.is_empty();
    let next = assessment.next_release().filter(|_| are_goals_unchecked);
    let runs = assessment
        .subjects
        .iter()
        .flat_map(|verdicts| verdicts.runs.iter().map(move |run| (verdicts, run)));
    let (recorded, unrecorded): (Vec<_>, Vec<_>) =
        runs.partition(|(_, it)| it.run.folder.is_some());
    let mut unrecorded: Vec<_> =
        unrecorded.iter().map(|(verdicts, _)| verdicts.subject.id()).collect();
    unrecorded.dedup();
    let (answer, because) = (gate.answer(), gate.because());
    let context = context! {
        status => &gate.status().label(),
        answer => &answer,
        because => &because,
        is_forecast => &gate.is_forecast(),
        as_of => &policy.as_of,
        blockers => &groups(Finding::blocks),
        exceptions => &groups(Finding::is_excused),
        doubts => &groups(Finding::is_doubt),
        other_doubts => &gate.doubts_without_findings().collect::<Vec<_>>(),
        notices => &groups(|it| !it.blocks() && !it.is_excused() && !it.is_doubt()),
        runs => &Listed::new(&recorded, RUNS_SHOWN, |(verdicts, run)| RunView::new(verdicts, run)),
        unrecorded => &first_few(&unrecorded),
        data_files => &site.routes.data_files(),
        ignored => &project.evidence.ignored.len(),
        lowered => &policy.lowered().map(|code| code.key()).collect::<Vec<_>>(),
        subjects => &sections.filter(|section| !section.rows.is_empty()).collect::<Vec<_>>(),
        requirements => &Bar::of_requirements(site, project.spec.requirements.active()),
        traceability => &site.routes.traceability(0),
        release => &assessment.gated_release().map(link),
        are_goals_unchecked => &are_goals_unchecked,
        next_release => &next.map(link),
        next_goals => &next.map(|it| Bar::new(it.goals.iter().map(|goal| goal.state.label()))),
        changes => &project.evidence.earlier().map(|it| PageLink { title: it.label.clone(), url: site.routes.changes() }),
        commit => &site.checkout.as_ref().map(|it| [&it.commit, &it.date]),
        is_changed => &site.checkout.as_ref().is_some_and(|it| inputs.into_iter().any(|path| it.has_changed(&path))),
        files => &files.collect::<Vec<_>>(),
        report => &site.routes.report(),
    };
    let (url, description) = (site.routes.readiness(), format!("{answer}. {because}"));
    site.page(
        "readiness.html",
        Frame { description: &description, ..Frame::new("Readiness", &url) },
        context,
    )
}

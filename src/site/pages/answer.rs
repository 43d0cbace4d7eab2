//! What the readiness page and the sign-off record both state: the gate's answer, and the inputs behind it.

use std::borrow::Cow;

use serde::Serialize;
use tera::{Context, context};

use crate::evidence::Reading;
use crate::project::{Project, Uncommitted};
use crate::site::context::Site;
use crate::site::view::{Listed, RunView};
use crate::words::first_few;

/// An input file with its hash.
#[derive(Serialize)]
pub struct Hashed<'a> {
    pub name: Cow<'a, str>,
    /// Empty if the file could not be opened.
    pub sha256: Cow<'a, str>,
    pub note: &'static str,
}

/// Another repository that the answer rests on.
#[derive(Serialize)]
struct RepositoryRow<'a> {
    name: &'a str,
    /// `None` if the repository does not count.
    commit: Option<&'a str>,
    url: Option<String>,
}

fn repositories(project: &Project) -> Vec<RepositoryRow<'_>> {
    let needed = project.evidence.needed_repositories();
    let rows = needed.map(|other| RepositoryRow {
        name: other.name(),
        commit: other.commit(),
        url: other
            .web_view
            .as_ref()
            .zip(other.commit())
            .map(|(view, id)| format!("{view}/commit/{id}")),
    });
    rows.collect()
}

pub fn context(site: &Site, runs_shown: usize) -> Context {
    let (project, gate) = (site.project, &site.assessment.gate);
    let (policy, subjects) = (&project.config.policy, site.assessment.subjects.iter());
    let runs = subjects.flat_map(|verdicts| verdicts.runs.iter().map(move |run| (verdicts, run)));
    let (recorded, unrecorded): (Vec<_>, Vec<_>) =
        runs.partition(|(_, verdict)| verdict.run.folder.is_some());
    let mut unrecorded: Vec<_> =
        unrecorded.iter().map(|(verdicts, _)| verdicts.subject.id()).collect();
    unrecorded.dedup();
    let uncommitted = site.checkout.as_ref().map(|checkout| project.uncommitted(checkout));
    let Uncommitted { changes, sign_off } = uncommitted.unwrap_or_default();
    context! {
        status => &gate.status().label(),
        answer => &gate.answer(),
        because => &gate.because(),
        is_forecast => &gate.is_forecast(),
        as_of => &policy.as_of,
        lowered => &policy.lowered().map(|code| code.key()).collect::<Vec<_>>(),
        runs => &Listed::new(&recorded, runs_shown, |(verdicts, run)| RunView::new(site, verdicts, run)),
        unrecorded => &first_few(&unrecorded),
        commit => &site.checkout.as_ref().map(|checkout| [&checkout.commit, &checkout.date]),
        repositories => &repositories(project),
        is_changed => &!changes.is_empty(),
        uncommitted => &first_few(&changes),
        unsaved_sign_off => &first_few(&sign_off),
    }
}

pub fn evidence_files(project: &Project) -> Vec<Hashed<'_>> {
    let hashed = project.evidence.files.iter().map(|file| Hashed {
        name: file.name.as_str().into(),
        sha256: file.sha256.as_str().into(),
        note: match file.reading {
            Reading::Fact(_) => "",
            Reading::Unreadable(_) => "unreadable",
            Reading::Unrecognised(_) => "not recognised",
        },
    });
    hashed.collect()
}

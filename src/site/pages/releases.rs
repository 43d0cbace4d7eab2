//! A page for each release, and their index.

use foldhash::HashSet;
use rayon::prelude::*;
use serde::Serialize;
use tera::context;

use crate::assess::{Past, ReleaseGoals};
use crate::diagnostic::Fallible;
use crate::evidence::facts::policy::Waiver;
use crate::site::Site;
use crate::site::frame::Frame;
use crate::site::view::{Bar, RequirementView};
use crate::verdict::{Code, GoalState, Label, Text};

#[derive(Serialize)]
struct Summary<'a> {
    version: &'a Text,
    url: String,
    status: Option<&'a Text>,
    delivers: Option<&'a Text>,
    released_on: Option<&'a Text>,
    bar: Bar,
    /// Whether this build's gate was asked about it.
    is_gated: bool,
    past: Option<Past<'a>>,
    /// How its goals stood then.
    past_bar: Option<Bar>,
}

#[derive(Serialize)]
struct GoalView<'a> {
    id: &'a str,
    label: Label,
    /// Its label in the release's snapshot.
    then: Option<Label>,
    requirement: Option<RequirementView<'a>>,
    why: &'a str,
    waiver: Option<&'a Waiver>,
}

pub fn pages(site: &Site) -> Fallible<()> {
    let releases = &site.assessment.releases;
    if releases.is_empty() {
        return Ok(());
    }
    let summaries: Vec<_> = releases.iter().rev().map(|it| summary(site, it)).collect();
    site.page(
        "releases.html",
        Frame::new("Releases", &site.routes.releases()),
        context! { releases => &summaries },
    )?;
    releases
        .par_iter()
        .rev()
        .zip(&summaries)
        .try_for_each(|(release, summary)| page(site, release, summary))
}

fn summary<'a>(site: &Site<'a>, goals: &'a ReleaseGoals<'a>) -> Summary<'a> {
    let (release, past) = (goals.release, Past::of(goals, &site.project.evidence));
    Summary {
        past_bar: past.as_ref().map(|it| Bar::new(it.goals.values().map(|goal| goal.state))),
        past,
        version: &release.version,
        url: site.routes.release(&release.version),
        status: release.status.as_ref(),
        delivers: release.delivers.as_ref(),
        released_on: release.released_on.as_ref(),
        bar: Bar::new(goals.goals.iter().map(|goal| goal.state.label())),
        is_gated: site.project.config.policy.gates(&release.version),
    }
}

fn page(site: &Site, release: &ReleaseGoals, summary: &Summary) -> Fallible<()> {
    let (gate, past) = (&site.assessment.gate, summary.past.as_ref());
    let waived: Vec<_> = gate
        .findings()
        .iter()
        .filter(|it| summary.is_gated && it.code == Code::GoalUnmet && it.waiver.is_some())
        .collect();
    let groups = GoalState::ALL.iter().map(|state| {
        let goals = release.goals.iter().filter(|goal| goal.state == *state).map(|goal| GoalView {
            id: &goal.id,
            label: goal.label,
            then: past.and_then(|it| it.label_of(&goal.id)),
            requirement: goal.of.map(|of| RequirementView::of(site, of)),
            why: &goal.why,
            waiver: waived
                .iter()
                .find(|it| it.requirement.as_ref() == Some(&goal.id))
                .and_then(|it| it.waiver),
        });
        (state.label(), goals.collect::<Vec<_>>())
    });
    let today: HashSet<_> = release.goals.iter().map(|goal| &*goal.id).collect();
    let context = context! {
        release => summary,
        groups => &groups.filter(|(_, goals)| !goals.is_empty()).collect::<Vec<_>>(),
        former_goals => &past.iter().flat_map(|it| &it.goals).filter(|(id, _)| !today.contains(*id)).map(|(id, goal)| (id, goal.label)).collect::<Vec<_>>(),
        answer => &gate.answer(),
        because => &gate.because(),
    };
    site.page(
        "release.html",
        Frame::new(&format!("Release {}", summary.version), &summary.url),
        context,
    )
}

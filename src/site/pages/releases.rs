//! A page for each release, and their index.

use foldhash::HashSet;
use jiff::civil::Date;
use rayon::prelude::*;
use serde::Serialize;
use tera::context;

use crate::assess::{Goal, Past, ReleaseGoals, Wording};
use crate::diagnostic::Fallible;
use crate::evidence::facts::policy::Waiver;
use crate::redact::Text;
use crate::site::context::Site;
use crate::site::frame::Frame;
use crate::site::view::{Bar, Listed, PageLink, RequirementView};
use crate::verdict::{Code, GoalState, Label};

const FORMER_GOALS_SHOWN: usize = 200;

#[derive(Serialize)]
struct Summary<'a> {
    version: &'a Text,
    url: String,
    status: Option<&'a Text>,
    delivers: Option<&'a Text>,
    released_on: Option<&'a Text>,
    bar: Bar,
    /// Whether this is the release whose goals the gate requires in this build.
    is_gated: bool,
    past: Option<Past<'a>>,
    /// How the release's goals stood in the snapshot that `past` is from.
    past_bar: Option<Bar>,
    good_until: Option<Date>,
}

#[derive(Serialize)]
struct GoalView<'a> {
    id: &'a str,
    label: Label,
    /// The goal's label in the release's snapshot.
    then: Option<Label>,
    /// How the goal was worded in that snapshot.
    wording: Option<Wording<'a>>,
    requirement: Option<RequirementView<'a>>,
    why: &'a str,
    waiver: Option<&'a Waiver>,
    #[serde(skip)]
    state: GoalState,
}

pub fn release_link(site: &Site, goals: &ReleaseGoals) -> PageLink {
    PageLink::new(&goals.release.version, site.routes.release(&goals.release.version))
}

pub fn bar_of_goals(release: &ReleaseGoals) -> Bar {
    Bar::new(release.goals.iter().map(|goal| goal.state.label()))
}

/// The release's goals by state, with the unmet goals first.
pub fn worst_first<'a>(release: &'a ReleaseGoals) -> impl Iterator<Item = &'a Goal> {
    GoalState::ALL.iter().flat_map(|state| release.goals.iter().filter(|goal| goal.state == *state))
}

pub fn pages(site: &Site) -> Fallible<()> {
    let releases = &site.assessment.releases;
    if releases.is_empty() {
        return Ok(());
    }
    let summaries: Vec<_> = releases.iter().rev().map(|goals| summary(site, goals)).collect();
    let good_until = summaries.iter().filter_map(|summary| summary.good_until).min();
    let url = site.routes.releases();
    site.list("releases.html", Frame::new("Releases", &url), &summaries, |rows| {
        context! { releases => rows, good_until }
    })?;
    let each = releases.par_iter().rev().zip(&summaries);
    each.try_for_each(|(release, summary)| page(site, release, summary))
}

fn summary<'a>(site: &Site<'a>, goals: &'a ReleaseGoals<'a>) -> Summary<'a> {
    let (release, past) = (goals.release, Past::of(goals, &site.project.evidence));
    let judged_by = goals.goals.iter().flat_map(|goal| goal.through.iter().copied());
    let is_gated = site.project.config.policy.gates(&release.version);
    let days = [site.expiry.of_standings(judged_by), site.expiry.of_answer().filter(|_| is_gated)];
    Summary {
        good_until: days.into_iter().flatten().min(),
        past_bar: past.as_ref().map(|past| Bar::new(past.goals.values().map(|goal| goal.state))),
        past,
        version: &release.version,
        url: site.routes.release(&release.version),
        status: release.status.as_ref(),
        delivers: release.delivers.as_ref(),
        released_on: release.released_on.as_ref(),
        bar: bar_of_goals(goals),
        is_gated,
    }
}

fn page(site: &Site, release: &ReleaseGoals, summary: &Summary) -> Fallible<()> {
    let (gate, past, spec) = (&site.assessment.gate, summary.past.as_ref(), &site.project.spec);
    let unmet = gate.findings.iter().filter(|finding| finding.code == Code::GoalUnmet);
    let waived: Vec<_> = unmet.filter(|goal| summary.is_gated && goal.waiver.is_some()).collect();
    let waiver = |id| waived.iter().find(|goal| goal.requirement.as_ref() == Some(id))?.waiver;
    let goals = worst_first(release).map(|goal| GoalView {
        id: &goal.id,
        label: goal.label,
        then: past.and_then(|past| past.label_of(&goal.id)),
        wording: past
            .and_then(|past| past.wording_of(&goal.id, goal.of.map(|of| spec.fingerprint_of(of)))),
        requirement: goal.of.map(|of| RequirementView::of(site, of)),
        why: &goal.why,
        waiver: waiver(&goal.id),
        state: goal.state,
    });
    let today: HashSet<_> = release.goals.iter().map(|goal| &*goal.id).collect();
    let former = past.iter().flat_map(|past| &past.goals).filter(|(id, _)| !today.contains(*id));
    let former: Vec<_> = former
        .map(|(id, goal)| (id, goal.label, past.and_then(|past| past.wording_of(id, None))))
        .collect();
    let title = format!("Release {}", summary.version);
    let frame = Frame::new(&title, &summary.url);
    site.list("release.html", frame, &goals.collect::<Vec<_>>(), |goals| {
        // A group is a state, the goals on this page that have the state, and the number of such goals on all pages.
        let groups = goals.chunk_by(|a, b| a.state == b.state).map(|alike| {
            let count = release.goals.iter().filter(|goal| goal.state == alike[0].state).count();
            (alike[0].state.label(), alike, count)
        });
        context! {
            release => summary,
            groups => &groups.collect::<Vec<_>>(),
            former_goals => &Listed::new(&former, FORMER_GOALS_SHOWN, |goal| goal),
            answer => &gate.answer(),
            because => &gate.because(),
        }
    })
}

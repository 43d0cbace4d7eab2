//! What changed since the last snapshot and between earlier snapshots, and the trend across all of them.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;
use tera::{Context, context};

use crate::assess::snapshot::snapshot;
use crate::assess::{CellId, Change, Comparison, Part, Piece, Section, See, Verdicts};
use crate::diagnostic::Fallible;
use crate::evidence::facts::Snapshot;
use crate::evidence::facts::stored_policy::StoredPolicy;
use crate::route::file_stem;
use crate::site::context::Site;
use crate::site::frame::Frame;
use crate::site::view::{RequirementView, trend};
use crate::verdict::Tone;

/// How many pairs of earlier snapshots have a page of their changes. The trend shows all snapshots.
const STEPS_SHOWN: usize = 10;

/// A link to the changes from one snapshot to the next.
#[derive(Serialize)]
struct Step {
    title: String,
    url: String,
    summary: String,
}

/// The changes of one kind that are on one page.
#[derive(Serialize)]
struct Group {
    /// The title of the part that starts with this group, if a part does.
    part: Option<&'static str>,
    title: &'static str,
    tone: Tone,
    /// The number of such changes on all pages.
    count: usize,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    topic: String,
    url: Option<String>,
    message: String,
    words: Vec<Piece>,
}

pub fn page(site: &Site) -> Fallible<()> {
    let evidence = &site.project.evidence;
    let Some(newest) = evidence.earlier() else { return Ok(()) };
    let (now, history) = (snapshot(site.assessment, "this build"), evidence.history());
    let now = Snapshot { policy: now.policy.map(StoredPolicy::published), ..now };
    let (mut latest, mut steps) = (Comparison::new(newest, &now), &history[..]);
    // Just after a sign-off, the newest snapshot is of this very build. The news is what changed since the one before.
    let mut same_as = None;
    if let [.., before, _] = history[..]
        && latest.changes.is_empty()
        && evidence.previous().is_none()
    {
        (latest, steps) = (Comparison::new(before, &now), &history[..history.len() - 1]);
        same_as = Some(&newest.label);
    }
    let targets = targets(site);
    let pairs = steps.par_windows(2).rev().take(STEPS_SHOWN);
    let earlier = pairs.map(|pair| step(site, &Comparison::new(pair[0], pair[1]), &targets));
    let all: Vec<_> = history.iter().copied().chain(evidence.previous()).chain([&now]).collect();
    let columns = trend::columns(&all);
    let context = context! {
        same_as,
        earlier => &earlier.collect::<Fallible<Vec<_>>>()?,
        shows_flaky => &columns.iter().any(|column| column.flaky > Some(0)),
        shows_score => &columns.iter().flat_map(|column| &column.score).any(|score| !score.is_empty()),
        columns => &columns,
    };
    write(site, Frame::new("Changes", &site.routes.changes()), &latest, &targets, &context)
}

fn step(site: &Site, comparison: &Comparison, targets: &Targets) -> Fallible<Step> {
    let (title, parent) = (format!("Changes {}", comparison.span()), site.routes.changes());
    let url = site.routes.file(&format!("changes/{}.html", file_stem(&comparison.new.label)));
    write(site, Frame::new(&title, &url).under(&parent), comparison, targets, &Context::new())?;
    let title = format!("{} → {}", comparison.old.label, comparison.new.label);
    Ok(Step { title, url, summary: comparison.summary() })
}

/// Writes a comparison on as many pages as it needs. `more` has the trend's variables, if the first page shows a trend.
fn write(
    site: &Site,
    frame: Frame,
    comparison: &Comparison,
    targets: &Targets,
    more: &Context,
) -> Fallible<()> {
    let sections = comparison.sections();
    let rows =
        sections.iter().flat_map(|section| section.lines.iter().map(move |line| (section, line)));
    let (summary, caveats) = (comparison.summary(), comparison.caveats());
    site.list("changes.html", frame, &rows.collect::<Vec<_>>(), |rows: &[(&Section, &Change)]| {
        let mut last_part = Part::Answer;
        let groups = rows.chunk_by(|a, b| a.0.kind == b.0.kind).map(|alike| {
            let Section { kind, count, .. } = alike[0].0;
            let starts_a_part = std::mem::replace(&mut last_part, kind.part()) != kind.part();
            let lines = alike.iter().map(|(_, change)| line(site, change, targets)).collect();
            let part = starts_a_part.then(|| kind.part().title());
            Group { part, title: kind.title(), tone: kind.tone(), count: *count, lines }
        });
        let mut context = context! {
            groups => &groups.collect::<Vec<_>>(),
            headline => &comparison.headline(),
            summary,
            caveats,
            from => &comparison.old.label,
            since => &comparison.old.as_of,
        };
        context.extend(more.clone());
        context
    })
}

fn line(site: &Site, change: &Change, targets: &Targets) -> Line {
    let spec = &site.project.spec;
    let key = change.subject.as_deref().zip(change.assertion.as_deref().or(Some("")));
    let check = key.and_then(|key| Some(site.addresses.of(*targets.get(&key)?)));
    let provision = |id: &String| match spec.requirements.position(id) {
        Some(at) => Some(RequirementView::url(site, at)),
        None => Some(spec.pages[spec.decisions[spec.decisions.named(id)?].page].url.clone()),
    };
    let url = check.or_else(|| change.requirement.as_ref().and_then(provision));
    Line { topic: change.topic(), url, message: change.message.clone(), words: change.words() }
}

/// The pages to which a listed change can link in this build. The key is a subject's id, and the id of its check or
/// cell. An empty second id stands for the subject itself.
type Targets<'a> = HashMap<(&'a str, &'a str), See<'a>>;

fn targets<'a>(site: &Site<'a>) -> Targets<'a> {
    let mut all = HashMap::new();
    for Verdicts { subject, at, checks, library, .. } in &site.assessment.subjects {
        all.insert((subject.id(), ""), See::Subject(*at));
        all.extend(checks.iter().map(|check| ((subject.id(), &*check.id), See::Check(check.at))));
        for (place, cell) in library.cells().iter().enumerate() {
            all.insert((subject.id(), &cell.id), See::Cell(CellId(*at, place)));
        }
    }
    all
}

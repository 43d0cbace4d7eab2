//! Releases and requirements as they were when snapshots were taken.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;
use serde::Serialize;

use crate::assess::model::ReleaseGoals;
use crate::evidence::Evidence;
use crate::evidence::facts::snapshot::{Commit, Goal, Requirement, Snapshot, verdict};
use crate::verdict::{Code, GoalState, Label, Standing};
use crate::version;

#[derive(Serialize)]
pub struct Past<'a> {
    /// The snapshot's label.
    label: &'a str,
    as_of: Date,
    was_ready: bool,
    /// Whether the snapshot was taken with this release named, so that the gate checked this release's goals.
    was_gated: bool,
    commit: Option<&'a Commit>,
    #[serde(skip)]
    pub goals: BTreeMap<&'a str, PastGoal>,
    #[serde(skip)]
    requirements: HashMap<&'a str, &'a Requirement>,
}

pub struct PastGoal {
    pub label: Label,
    pub state: Label,
}

impl<'a> Past<'a> {
    /// Reads the snapshot whose label is the release's version, or else the newest that checked the release's goals.
    pub fn of(release: &'a ReleaseGoals, evidence: &'a Evidence) -> Option<Self> {
        let is_this = |other: &str| version::same(other, &release.release.version);
        let is_gated = |old: &&Snapshot| old.release.version.as_deref().is_some_and(is_this);
        let history = evidence.history().into_iter();
        let named = history.clone().rfind(|old| is_this(&old.label));
        let snapshot = named.or_else(|| history.clone().rfind(is_gated))?;
        let was_gated = is_gated(&snapshot);
        let goals = match snapshot.goals.as_ref().filter(|goals| is_this(&goals.version)) {
            Some(stored) => stored.each.iter().map(from_goal).collect(),
            None => from_standings(release, snapshot, was_gated),
        };
        let Snapshot { label, as_of, .. } = snapshot;
        let (was_ready, commit) = (snapshot.release.ready, snapshot.commit.as_ref());
        let requirements = by_id(snapshot);
        Some(Self { label, as_of: *as_of, was_ready, was_gated, commit, goals, requirements })
    }

    /// How a goal was worded. `today` is the hash of its wording now. `None` if the goal was no requirement then.
    pub fn wording_of(&self, goal: &str, today: Option<&str>) -> Option<Wording<'a>> {
        Some(Wording::of(self.requirements.get(goal)?, today))
    }

    pub fn label_of(&self, goal: &str) -> Option<Label> {
        Some(self.goals.get(goal)?.label)
    }
}

/// A requirement's wording in a snapshot.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Wording<'a> {
    pub is_as_today: bool,
    /// `None` in an early snapshot, which has only a hash of the wording.
    text: Option<&'a str>,
}

impl<'a> Wording<'a> {
    fn of(stored: &'a Requirement, today: Option<&str>) -> Self {
        let is_as_today = today.is_some() && stored.fingerprint.as_deref() == today;
        Self { is_as_today, text: stored.text.as_deref().filter(|_| !is_as_today) }
    }
}

/// The requirements of every snapshot, newest snapshot first.
pub struct Wordings<'a>(Vec<(&'a str, HashMap<&'a str, &'a Requirement>)>);

/// The labels of some snapshots in a row, oldest first, and the wording that a requirement had in them all.
#[derive(Serialize)]
pub struct Era<'a> {
    labels: Vec<&'a str>,
    pub wording: Wording<'a>,
}

impl<'a> Wordings<'a> {
    pub fn new(evidence: &'a Evidence) -> Self {
        Self(evidence.history().into_iter().rev().map(|old| (&*old.label, by_id(old))).collect())
    }

    /// How the requirement `id` read in each snapshot that has it, newest first. `today` is the hash of its wording now.
    pub fn of(&self, id: &str, today: &str) -> Vec<Era<'a>> {
        let mut eras = Vec::<Era>::new();
        for (label, requirements) in &self.0 {
            let Some(stored) = requirements.get(id) else { continue };
            let wording = Wording::of(stored, Some(today));
            match eras.last_mut().filter(|last| last.wording == wording) {
                Some(last) => last.labels.insert(0, label),
                None => eras.push(Era { labels: vec![label], wording }),
            }
        }
        eras
    }
}

fn by_id(snapshot: &Snapshot) -> HashMap<&str, &Requirement> {
    snapshot.requirements.iter().map(|old| (&*old.id, old)).collect()
}

fn from_goal(goal: &Goal) -> (&str, PastGoal) {
    let state = verdict(&goal.state).unwrap_or(GoalState::Unmet).label();
    (&goal.id, PastGoal { label: verdict(&goal.standing).map_or(state, Standing::label), state })
}

/// Works out the goals for the oldest snapshots, which store only standings and the findings of unmet goals.
fn from_standings<'a>(
    release: &'a ReleaseGoals,
    snapshot: &'a Snapshot,
    was_gated: bool,
) -> BTreeMap<&'a str, PastGoal> {
    let requirements = by_id(snapshot);
    let findings = snapshot.release.findings.iter().filter(|_| was_gated);
    let findings = findings.filter(|finding| finding.code == Code::GoalUnmet.key());
    let unmet: HashSet<_> = findings.filter_map(|finding| finding.requirement.as_deref()).collect();
    let ids = release.goals.iter().map(|goal| &*goal.id).chain(unmet.iter().copied());
    let each = ids.filter_map(|id| {
        let standing: Standing = verdict(&requirements.get(id)?.standing)?;
        let state = match standing {
            _ if unmet.contains(id) || !standing.meets_a_goal() => GoalState::Unmet,
            Standing::Excepted => GoalState::MetWithException,
            _ => GoalState::Met,
        };
        Some((id, PastGoal { label: standing.label(), state: state.label() }))
    });
    each.collect()
}

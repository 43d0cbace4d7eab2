//! What is linked to each requirement and decision, and how each release stands with its goals.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{CellId, Check, CheckId, SubjectId, Verdicts};
use crate::cite::{Citation, SourceFile};
use crate::evidence::DataFile;
use crate::evidence::facts::mutation::Mutant;
use crate::evidence::facts::policy::{DeclarationEntry, Release, Shows, Waiver};
use crate::spec::{DecisionId, Provision, RequirementId};
use crate::verdict::{Fate, GoalState, Label, Standing};

/// A check or a cell, as evidence that can be linked to a requirement or decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    Check(CheckId),
    Cell(CellId),
}

impl Item {
    pub fn subject(self) -> SubjectId {
        let (Self::Check(CheckId(subject, _)) | Self::Cell(CellId(subject, _))) = self;
        subject
    }

    pub fn id<'s>(self, subjects: &'s [Verdicts]) -> &'s str {
        match self {
            Self::Check(check) => &subjects[check].id,
            Self::Cell(cell) => &subjects[cell].id,
        }
    }

    pub fn requirements<'s>(self, subjects: &'s [Verdicts]) -> &'s [RequirementId] {
        match self {
            Self::Check(check) => &subjects[check].requirements,
            Self::Cell(cell) => &subjects[cell].requirements,
        }
    }

    /// A check's state, or a cell's grade.
    pub fn label(self, subjects: &[Verdicts]) -> Label {
        match self {
            Self::Check(check) => subjects[check].state().label(),
            Self::Cell(cell) => subjects[cell].grade.label(),
        }
    }

    pub fn check<'s, 'a>(self, subjects: &'s [Verdicts<'a>]) -> Option<&'s Check<'a>> {
        if let Self::Check(check) = self { Some(&subjects[check]) } else { None }
    }

    pub fn decisions<'s>(self, subjects: &'s [Verdicts]) -> &'s [DecisionId] {
        match self {
            Self::Check(check) => &subjects[check].decisions,
            Self::Cell(cell) => &subjects[cell].decisions,
        }
    }

    /// The standing that this check or cell would give a requirement by itself.
    pub fn standing(self, subjects: &[Verdicts], shows: Shows) -> Standing {
        match (self, shows) {
            (Self::Check(check), Shows::Outcome) => subjects[check].summary.as_outcome,
            (Self::Check(check), Shows::RedProof) => subjects[check].summary.as_red_proof,
            (Self::Cell(cell), Shows::Outcome) => subjects[cell].standing,
            (Self::Cell(_), Shows::RedProof) => Standing::Unproven,
        }
    }
}

/// The evidence for one requirement or decision.
#[derive(Default)]
pub struct Linked<'a> {
    pub items: Vec<(Item, Shows)>,
    /// Why the linked evidence may be incomplete, as sentences. With any gap, the standing is unproven at best.
    pub gaps: Vec<String>,
    /// More reasons why evidence may be missing. Unlike `gaps`, they do not turn "no evidence" into "unproven".
    pub doubts: Vec<String>,
    /// Whether the wording has changed since `proofbook accept` recorded it.
    pub is_reworded: bool,
    /// A sentence for each place that names an older revision of the requirement.
    pub outdated: Vec<String>,
    /// Whether the source shows that a cited test has a body, when its report could also be that of a `test.todo`.
    pub has_written_test: bool,
    /// The positions in [`Trace::citations`] of the citations of this requirement or decision.
    pub citations: Vec<usize>,
    /// The requirements that say they cover (refine) this one. `parents` are the requirements that this one covers.
    pub children: Vec<RequirementId>,
    pub parents: Vec<RequirementId>,
    /// Whether the requirement takes its standing from its children.
    pub is_derived: bool,
    pub mutants: Mutants<'a>,
}

impl Linked<'_> {
    pub fn worst_first(&self, subjects: &[Verdicts]) -> Vec<(Item, Shows)> {
        let badness = |(item, shows): &(Item, Shows)| item.standing(subjects, *shows).badness();
        let mut items = self.items.clone();
        items.sort_by_cached_key(|linked| Reverse(badness(linked)));
        items
    }

    /// The first linked check or cell that would give this standing by itself.
    pub fn first_with(&self, standing: Standing, subjects: &[Verdicts]) -> Option<Item> {
        let mut items = self.items.iter();
        items.find(|(item, shows)| item.standing(subjects, *shows) == standing).map(|found| found.0)
    }

    /// Every warning to show with the linked checks: `gaps`, `doubts` and `outdated`.
    pub fn cautions(&self) -> impl Iterator<Item = &String> {
        self.missing().chain(&self.outdated)
    }

    /// The sentences that say that some evidence is missing.
    pub fn missing(&self) -> impl Iterator<Item = &String> {
        self.gaps.iter().chain(&self.doubts)
    }
}

/// The mutants in the code that implements one requirement.
#[derive(Default)]
pub struct Mutants<'a> {
    /// Each mutant, with what the tests did to it and its file. Those that survived come first.
    pub all: Vec<(Fate, &'a SourceFile, &'a Mutant)>,
    /// A sentence for each mutation report that has mutants in the requirement's files, and was not used.
    pub unused: Vec<String>,
    /// The names of the functions and files that implement the requirement, and that no usable report mutated.
    pub untouched: Vec<&'a str>,
}

impl Mutants<'_> {
    /// Whether there is at least one mutant, and each mutant has one of these fates.
    fn are_all(&self, fates: &[Fate]) -> bool {
        !self.all.is_empty() && self.all.iter().all(|(fate, ..)| fates.contains(fate))
    }

    /// Whether the mutants show that the requirement's own tests can fail.
    pub fn are_a_proof(&self) -> bool {
        self.are_all(&[Fate::KilledByOwn]) && self.untouched.is_empty()
    }

    pub fn have_all_survived(&self) -> bool {
        self.are_all(&[Fate::Survived, Fate::Unreached])
    }
}

/// A citation in code, joined to the verdicts of its test.
pub struct Traced<'a> {
    pub file: &'a SourceFile,
    pub citation: &'a Citation,
    pub of: Provision,
    pub checks: Vec<CheckId>,
    /// A sentence on why the cited test has no verdict, or why some tests of the cited group have none.
    pub lack: Option<String>,
}

/// What commits and trackers say about whether a requirement is done.
#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Claim<'a> {
    /// Whether a commit cites it, or the commit that its tracker names under `landed` is in the history.
    pub cited: bool,
    /// Whether a tracker marks it done.
    pub done: bool,
    /// Whether a commit that cited the requirement, or that its tracker names under `landed`, was reverted.
    #[serde(skip)]
    pub has_reverted_commit: bool,
    /// Whether the requirement is marked done, and is cited by a commit too if the configuration asks for that.
    #[serde(skip)]
    pub is_whole: bool,
    /// The file and line that mark the requirement done.
    #[serde(skip)]
    pub marked_at: Option<(&'a str, usize)>,
}

impl Claim<'_> {
    /// What the claim has and lacks, as words to follow "It is".
    pub fn clause(&self) -> &'static str {
        match (self.cited, self.done) {
            (true, true) => "cited, and marked done",
            (false, true) if self.is_whole => "marked done",
            (false, true) if self.has_reverted_commit => "marked done, but its commit was reverted",
            (false, true) => "marked done, and not cited",
            (true, false) => "cited, and not marked done",
            (false, false) => "not marked done",
        }
    }
}

/// What depends on one decision.
#[derive(Default)]
pub struct Dependents<'a> {
    /// The evidence that the decision's standing rests on, besides the requirements that it decides.
    pub linked: Linked<'a>,
    /// The linked checks and cells, and the checks whose declarations cite the decision.
    pub items: Vec<Item>,
    pub declarations: Vec<&'a DeclarationEntry>,
    pub waivers: Vec<&'a Waiver>,
    /// The verdict labels and finding codes, such as `blind`, that the `governed-by` setting links to this decision.
    pub governs: Vec<&'static str>,
    /// The checks and cells that carry a label in `governs`, and are not in `items`.
    pub governed: Vec<Item>,
    /// Indices in the gate's findings of those whose code is in `governs`, unless their check has a label in `governs`.
    pub governed_findings: Vec<usize>,
}

#[derive(Default)]
pub struct Trace<'a> {
    /// The standing of each requirement, in the order of the specification.
    pub standings: Vec<Standing>,
    /// The standing of each decision, in the order of the specification.
    pub decision_standings: Vec<Standing>,
    /// The evidence for each requirement that has something to show.
    pub linked: BTreeMap<RequirementId, Linked<'a>>,
    /// What depends on each decision, in the order of the specification.
    pub dependents: Vec<Dependents<'a>>,
    /// The `governed-by` setting: for a verdict label or finding code, the decision record that explains it.
    pub governors: BTreeMap<&'static str, DecisionId>,
    pub citations: Vec<Traced<'a>>,
    pub claims: BTreeMap<RequirementId, Claim<'a>>,
}

impl<'a> Trace<'a> {
    pub fn standing(&self, of: Provision) -> Standing {
        match of {
            Provision::Requirement(at) => self.standings[at.0],
            Provision::Decision(at) => self.decision_standings[at.0],
        }
    }

    pub fn linked_of(&self, of: Provision) -> Option<&Linked<'a>> {
        match of {
            Provision::Requirement(at) => self.linked.get(&at),
            Provision::Decision(at) => Some(&self.dependents[at.0].linked),
        }
    }

    pub fn linked_to(&mut self, of: Provision) -> &mut Linked<'a> {
        match of {
            Provision::Requirement(at) => self.linked.entry(at).or_default(),
            Provision::Decision(at) => &mut self.dependents[at.0].linked,
        }
    }
}

pub struct ReleaseGoals<'a> {
    pub file: &'a DataFile,
    pub release: &'a Release,
    pub goals: Vec<Goal>,
}

pub struct Goal {
    pub id: String,
    /// The requirement or decision that is the goal. `None` if `id` matches neither.
    pub of: Option<Provision>,
    /// The goal itself, and the successors by which a superseded goal is judged.
    pub through: Vec<Provision>,
    pub state: GoalState,
    /// The label shown for the goal: its standing, or `state` if it does not apply, as when withdrawn or superseded.
    pub label: Label,
    /// Sentences that explain the state. Empty where the label says it all.
    pub why: String,
}

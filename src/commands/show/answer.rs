//! What `show` says. Its JSON has every field for every kind of id, null or empty where the field does not apply.

use std::borrow::Cow;

use serde::Serialize;

use crate::assess::{Assessment, Item, Linked, rerun, why};
use crate::cite::Verb;
use crate::diagnostic::place;
use crate::spec::decision::Relation;
use crate::spec::{DecisionId, Provision, RequirementId};
use crate::verdict::{Label, Outcome};

const FORMAT: &str = "proofbook.show/v1";

/// A verdict, which JSON gives as its key.
#[derive(Clone, Copy)]
pub struct Verdict(pub Label);

impl Serialize for Verdict {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.key)
    }
}

#[derive(Serialize)]
pub struct Answer<'a> {
    format: &'static str,
    /// "requirement", "decision" or "check".
    pub kind: &'static str,
    pub id: &'a str,
    /// A requirement's whole wording as Markdown, a decision's title, or a check's title.
    pub text: Cow<'a, str>,
    pub file: Option<&'a str>,
    pub line: Option<usize>,
    /// For a check, its state.
    pub standing: Verdict,
    pub why: String,
    /// Whether a decision is in force, such as "in force" or "replaced".
    pub force: Option<&'static str>,
    /// The worst come first. For a check, this holds the check itself.
    pub checks: Vec<CheckLine<'a>>,
    pub implemented_in: Vec<Code<'a>>,
    /// What a decision decides, what covers a requirement, or what a check is evidence for.
    pub requirements: Vec<Related<'a>>,
    pub decisions: Vec<Related<'a>>,
    pub releases: Vec<GoalOf<'a>>,
    /// The command that runs a failed test again; or else the command that runs a check's suite.
    pub command: Option<String>,
}

#[derive(Serialize)]
pub struct CheckLine<'a> {
    pub subject: &'a str,
    pub id: &'a str,
    /// A check's outcome, or a cell's grade. A pass may be stale or blind, which only `state` shows.
    outcome: Option<Verdict>,
    pub state: Verdict,
    pub location: Option<String>,
    /// Why the check did not simply pass.
    pub message: String,
}

#[derive(Serialize)]
pub struct Code<'a> {
    pub location: String,
    pub item: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Related<'a> {
    pub id: &'a str,
    pub text: &'a str,
    pub standing: Verdict,
    pub force: Option<&'static str>,
}

#[derive(Serialize)]
pub struct GoalOf<'a> {
    pub version: &'a str,
    pub state: Verdict,
}

impl<'a> Answer<'a> {
    pub fn of_provision(assessment: &'a Assessment, of: Provision) -> Self {
        let (spec, Assessment { subjects, trace, .. }) = (&assessment.project.spec, assessment);
        let (page, nothing) = (spec.page_of(of), Linked::default());
        let linked = trace.linked_of(of).unwrap_or(&nothing);
        let items = linked.worst_first(subjects);
        let mut decisions: Vec<_> =
            items.iter().flat_map(|(item, _)| item.decisions(subjects)).copied().collect();
        let (kind, text, offset, requirements) = match of {
            Provision::Requirement(at) => {
                let requirement = &spec.requirements[at];
                decisions.extend(requirement.decided_by.iter().chain(&requirement.cites));
                let title = requirement.details.iter().map(|details| details.title.clone());
                let parts =
                    title.chain([requirement.markdown(page)]).filter(|part| !part.is_empty());
                let text = parts.collect::<Vec<_>>().join("\n\n");
                ("requirement", text.into(), Some(requirement.offset), &linked.children)
            }
            Provision::Decision(at) => {
                decisions = spec.decisions[at].related(Relation::SupersededBy).collect();
                ("decision", spec.text_of(of).into(), None, &spec.decisions[at].decides)
            }
        };
        let citations = linked.citations.iter().map(|at| &trace.citations[*at]);
        let code =
            citations.filter(|traced| traced.citation.verb != Verb::Verifies).map(|traced| Code {
                location: place(&traced.file.name, Some(traced.citation.line)),
                item: traced.file.item_name(traced.citation),
            });
        let goals = assessment.goals_by_provision().remove(&of).unwrap_or_default();
        let releases = goals.into_iter().map(|(release, goal)| GoalOf {
            version: &release.release.version,
            state: Verdict(goal.state.label()),
        });
        let Related { id, standing, force, .. } = related(assessment, of);
        Self {
            format: FORMAT,
            kind,
            id,
            text,
            file: Some(&page.file),
            line: Some(offset.map_or(1, page.line_finder())),
            standing,
            why: why(assessment, of),
            force,
            checks: items.iter().map(|(item, _)| check_line(assessment, *item)).collect(),
            implemented_in: code.collect(),
            requirements: of_requirements(assessment, requirements),
            decisions: of_decisions(assessment, decisions),
            releases: releases.collect(),
            command: None,
        }
    }

    pub fn of_item(assessment: &'a Assessment, item: Item) -> Self {
        let subjects = &assessment.subjects;
        let (check, line) = (item.check(subjects), check_line(assessment, item));
        let place = check.and_then(|check| check.place()).map(|(_, place)| place);
        let why = match check {
            Some(check) => format!("It {}. {}", check.state().predicate(), line.message),
            None => format!("It is graded {}. {}", line.state.0.word, line.message),
        };
        let of_suite = |check| Some(rerun(&subjects[item.subject()], check)?.line(""));
        let command = check
            .and_then(|check| check.command().map(ToString::to_string).or_else(|| of_suite(check)));
        Self {
            format: FORMAT,
            kind: "check",
            id: line.id,
            text: check.and_then(|check| check.title()).map_or("", |title| title).into(),
            file: place.map(|place| &*place.path.name),
            line: place.and_then(|place| place.line).map(|line| line as usize),
            standing: line.state,
            why: why.trim_end().into(),
            force: None,
            checks: vec![line],
            implemented_in: Vec::new(),
            requirements: of_requirements(assessment, item.requirements(subjects)),
            decisions: of_decisions(assessment, item.decisions(subjects).to_vec()),
            releases: Vec::new(),
            command,
        }
    }
}

fn check_line<'a>(assessment: &'a Assessment, item: Item) -> CheckLine<'a> {
    let subjects = &assessment.subjects;
    let (check, state) = (item.check(subjects), Verdict(item.label(subjects)));
    let (outcome, message) = match item {
        Item::Check(at) => {
            let declared = subjects[at].declarations().iter();
            let declared = declared
                .map(|terms| format!("{} (constraint: {})", terms.reason, terms.constraint));
            let mut said: Vec<_> = declared.collect();
            if said.is_empty() {
                said.extend(subjects[at].outcome().map(Outcome::explain));
            }
            (subjects[at].kind().map(|kind| Verdict(kind.label())), said.join(" "))
        }
        Item::Cell(at) => (Some(state), subjects[at].evidence()),
    };
    CheckLine {
        subject: subjects[item.subject()].subject.id(),
        id: item.id(subjects),
        outcome,
        state,
        location: check.and_then(|check| check.place()).map(|(_, place)| place.to_string()),
        message,
    }
}

fn related<'a>(assessment: &'a Assessment, of: Provision) -> Related<'a> {
    let spec = &assessment.project.spec;
    let (standing, force) = match of {
        Provision::Requirement(at) => (assessment.label_of(at), None),
        Provision::Decision(at) => {
            (assessment.trace.standing(of).label(), Some(spec.decisions[at].force().word()))
        }
    };
    Related { id: spec.id_of(of), text: spec.text_of(of), standing: Verdict(standing), force }
}

fn of_requirements<'a>(assessment: &'a Assessment, all: &[RequirementId]) -> Vec<Related<'a>> {
    all.iter().map(|at| related(assessment, Provision::Requirement(*at))).collect()
}

fn of_decisions<'a>(assessment: &'a Assessment, mut all: Vec<DecisionId>) -> Vec<Related<'a>> {
    all.sort_unstable();
    all.dedup();
    all.into_iter().map(|at| related(assessment, Provision::Decision(at))).collect()
}

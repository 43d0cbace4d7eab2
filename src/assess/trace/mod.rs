//! The third phase, which follows links and citations to give each requirement, decision and goal its standing.

mod citations;
mod claims;
pub mod decisions;
pub mod goals;
mod join;
mod links;
pub mod matcher;
mod mutants;
mod names;
mod needs;
pub mod reasons;
mod sentences;
mod standings;
pub mod suggestions;
mod unparsed;
mod unplaced;

use super::model::{CellId, CheckId, Dependents, Finding, Item, Trace, Verdicts};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::spec::{DecisionId, RequirementId};
use crate::verdict::Standing;
use join::Joins;

pub fn all<'a>(
    project: &'a Project,
    subjects: &mut [Verdicts<'a>],
    findings: &mut Vec<Finding<'a>>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Trace<'a> {
    let spec = &project.spec;
    let mut trace = Trace {
        standings: vec![Standing::NoEvidence; spec.requirements.all.len()],
        decision_standings: vec![Standing::NoEvidence; spec.decisions.all.len()],
        dependents: spec.decisions.all.iter().map(|_| Dependents::default()).collect(),
        ..Trace::default()
    };
    links::follow(project, subjects, &mut trace, findings);
    let joins = Joins::new(&project.sources.files, subjects);
    citations::follow(project, subjects, &joins, &mut trace, findings, diagnostics);
    decisions::cited(project, subjects, &mut trace, diagnostics);
    claims::gather(project, &mut trace, diagnostics);
    standings::cover(project, &mut trace, findings);
    let of_decisions = trace.dependents.iter_mut().map(|dependents| &mut dependents.linked);
    for linked in trace.linked.values_mut().chain(of_decisions) {
        linked.items.sort_unstable();
        linked.items.dedup();
    }
    mutants::gather(project, subjects, &joins, &mut trace);
    standings::settle(project, subjects, &mut trace, findings);
    claims::contradicted(project, subjects, &trace, findings);
    link_back(&mut trace, subjects);
    trace
}

/// Tells each check and cell which requirements and decisions it is evidence for.
fn link_back(trace: &mut Trace, subjects: &mut [Verdicts]) {
    for (requirement, linked) in &trace.linked {
        for same in linked.items.chunk_by(|a, b| a.0 == b.0) {
            let Some((requirements, _)) = back_links(subjects, same[0].0) else { continue };
            requirements.push(*requirement);
        }
    }
    for (at, dependents) in trace.dependents.iter_mut().enumerate() {
        dependents.items.extend(dependents.linked.items.iter().map(|(item, _)| *item));
        dependents.items.sort_unstable();
        dependents.items.dedup();
        for item in &dependents.items {
            let Some((_, decisions)) = back_links(subjects, *item) else { continue };
            decisions.push(DecisionId(at));
        }
    }
}

fn back_links<'s>(
    subjects: &'s mut [Verdicts],
    item: Item,
) -> Option<(&'s mut Vec<RequirementId>, &'s mut Vec<DecisionId>)> {
    match item {
        Item::Check(CheckId(subject, at)) => {
            let check = subjects[subject.0].checks.get_mut(at)?;
            Some((&mut check.requirements, &mut check.decisions))
        }
        Item::Cell(CellId(subject, at)) => {
            let cell = subjects[subject.0].library.versions.last_mut()?.cells.get_mut(at)?;
            Some((&mut cell.requirements, &mut cell.decisions))
        }
    }
}

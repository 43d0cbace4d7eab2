//! Finds what refers to each decision besides its links: declarations, waivers and the `governed-by` setting.

use std::cell::LazyCell;

use crate::assess::model::{Gate, Item, Trace, Verdicts};
use crate::diagnostic::{Diagnostic, Problem};
use crate::evidence::each_fact;
use crate::evidence::facts::Fact;
use crate::project::Project;
use crate::verdict::{Cause, Outcome, OutcomeKind, RedProof};

/// Notes the decisions that the configuration, declarations and waivers cite.
pub fn cited<'a>(
    project: &'a Project,
    subjects: &[Verdicts<'a>],
    trace: &mut Trace<'a>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let Project { config, spec, evidence, .. } = project;
    let mut find = |name: Option<&str>, file: &str, line: Option<usize>| {
        let (name, hint) = (name?, "Correct the id, or add the record.");
        spec.decisions.named(name).or_else(|| {
            let problem = Problem::new(format!("{name} is not one decision record"), hint);
            diagnostics.push(problem.at(line).warning("unknown-id", file));
            None
        })
    };
    for governed in &config.policy.governed_by {
        let found = find(Some(&governed.decision), config.file_name(), Some(governed.line));
        trace.governors.extend(found.map(|at| (governed.key, at)));
    }
    for verdicts in subjects {
        let by_spelling = LazyCell::new(|| verdicts.checks_by_spelling());
        // Another repository numbers its decisions by itself, so its ADR-0003 need not be ours.
        let declarations = verdicts.dossier.declarations.iter();
        for (file, declared) in
            declarations.filter(|(file, _)| evidence.repository_at(&file.path).is_none())
        {
            let Some(at) = find(declared.decision.as_deref(), &file.name, None) else { continue };
            let check = by_spelling.get(declared.assertion.written()).copied();
            trace.dependents[at.0].items.extend(check.map(Item::Check));
            trace.dependents[at.0].declarations.push(declared);
        }
    }
    for (file, waivers) in each_fact!(evidence, Fact::Waivers) {
        for waiver in waivers {
            if let Some(at) = find(waiver.decision.as_deref(), &file.name, Some(waiver.line)) {
                trace.dependents[at.0].waivers.push(waiver);
            }
        }
    }
}

/// For each decision, lists the checks, cells and findings whose label or code `governed-by` links to it. This needs
/// the findings, so it runs after the gate is decided.
pub fn governed(subjects: &[Verdicts], gate: &Gate, trace: &mut Trace) {
    for (key, decision) in &trace.governors {
        trace.dependents[decision.0].governs.push(key);
    }
    for dependents in trace.dependents.iter_mut().filter(|record| !record.governs.is_empty()) {
        let mut items = labelled(subjects, &dependents.governs);
        let is_listed = |check| items.binary_search(&Item::Check(check)).is_ok();
        let findings = gate.findings.iter().enumerate().filter(|(_, finding)| {
            dependents.governs.contains(&finding.code.key())
                && !finding.check.is_some_and(is_listed)
        });
        dependents.governed_findings = findings.map(|(at, _)| at).collect();
        items.retain(|item| dependents.items.binary_search(item).is_err());
        dependents.governed = items;
    }
}

/// The checks and cells whose state, outcome, cause, red-proof or grade is one of `keys`, such as `blind`.
fn labelled(subjects: &[Verdicts], keys: &[&str]) -> Vec<Item> {
    let mut items = Vec::new();
    for verdicts in subjects {
        let checks = verdicts.checks.iter().filter(|check| {
            let labels = [
                Some(check.state().label()),
                check.kind().map(OutcomeKind::label),
                check.outcome().and_then(Outcome::cause).map(Cause::label),
                check.red_proof().map(RedProof::label),
            ];
            labels.into_iter().flatten().any(|label| keys.contains(&label.key))
        });
        items.extend(checks.map(|check| Item::Check(check.at)));
        let cells = verdicts.cells().filter(|(_, graded)| keys.contains(&graded.grade.label().key));
        items.extend(cells.map(|(at, _)| Item::Cell(at)));
    }
    items.sort_unstable();
    items
}

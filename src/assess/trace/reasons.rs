//! Why one requirement or decision has its standing.

use std::collections::BTreeSet;

use super::sentences::{REWORDED, describe};
use crate::assess::model::{Assessment, Linked, Trace, Verdicts};
use crate::cite::Verb;
use crate::spec::{Provision, RequirementState, Spec};
use crate::verdict::{Standing, Tone};
use crate::words::first_few;

pub struct Reasons<'r> {
    pub spec: &'r Spec,
    pub subjects: &'r [Verdicts<'r>],
    pub trace: &'r Trace<'r>,
}

/// The cause of this one standing, in sentences. The standing's label only lists every possible cause.
pub fn why(assessment: &Assessment, of: Provision) -> String {
    let (spec, Assessment { subjects, trace, .. }) = (&assessment.project.spec, assessment);
    let (reasons, standing) = (Reasons { spec, subjects, trace }, trace.standing(of));
    let nothing = Linked::default();
    let linked = trace.linked_of(of).unwrap_or(&nothing);
    if let Provision::Requirement(at) = of
        && assessment.label_of(at) != standing.label()
    {
        return match (spec.requirements[at].state, &spec.requirements[at].superseded_by[..]) {
            (RequirementState::Superseded, all @ [_, ..]) => {
                format!("It is superseded by {}.", first_few(all))
            }
            _ => format!("It is {}, and needs no evidence.", assessment.label_of(at).word),
        };
    }
    if standing.label().tone == Tone::Good {
        return why_it_passes(linked, standing);
    }
    let alike =
        linked.items.iter().filter(|(item, shows)| item.standing(subjects, *shows) == standing);
    let others = match alike.count() {
        0 | 1 => String::new(),
        count => {
            format!(" In all, {count} of its {} checks give it this standing.", linked.items.len())
        }
    };
    let is_implemented =
        || linked.citations.iter().any(|at| trace.citations[*at].citation.verb != Verb::Verifies);
    match reasons.cause(of, standing) {
        Some(cause) => cause + &others,
        None if standing == Standing::NoEvidence && is_implemented() => {
            "It is implemented and untested. No check is linked to it.".into()
        }
        None => standing.label().meaning.into(),
    }
}

fn why_it_passes(linked: &Linked, standing: Standing) -> String {
    let checks = match linked.items.len() {
        count if count == 0 || linked.is_derived => {
            return "It has the worst standing of the requirements that it rests on.".into();
        }
        1 => "Its one check passed".into(),
        count => format!("All of its {count} checks passed"),
    };
    match standing {
        Standing::RedProved if linked.mutants.are_a_proof() => {
            format!("{checks}, and noticed every mutant in its code.")
        }
        Standing::RedProved => format!("{checks}, with a current red-proof."),
        _ => format!("{checks}."),
    }
}

impl Reasons<'_> {
    /// Explains why `goal` has this standing, by naming the first cause in the goal or in a requirement that the goal depends on.
    pub fn cause(&self, goal: Provision, standing: Standing) -> Option<String> {
        let (mut of, mut seen) = (goal, BTreeSet::new());
        let mut cause = None;
        while cause.is_none() && seen.insert(of) {
            cause = self.own_cause(of, standing);
            of = self.part_with(of, standing).filter(|_| cause.is_none()).unwrap_or(of);
        }
        if of == goal {
            return cause;
        }
        let (id, word) = (self.spec.id_of(of), standing.label().word);
        let part = match standing {
            Standing::NoEvidence => format!("It rests on {id}, which has none."),
            _ => format!("It rests on {id}, which is {word}."),
        };
        Some(cause.into_iter().fold(part, |part, cause| format!("{part} {cause}")))
    }

    /// The first requirement with this standing that covers the requirement `of`, or that the decision `of` decides.
    fn part_with(&self, of: Provision, standing: Standing) -> Option<Provision> {
        let parts = match of {
            Provision::Requirement(_) => &self.trace.linked_of(of)?.children,
            Provision::Decision(at) => &self.spec.decisions[at].decides,
        };
        let mut parts = parts.iter().flat_map(|at| self.spec.in_place_of(*at));
        parts.find(|part| self.trace.standings[part.0] == standing).map(Provision::Requirement)
    }

    fn own_cause(&self, of: Provision, standing: Standing) -> Option<String> {
        let linked = self.trace.linked_of(of)?;
        Some(match (linked.first_with(standing, self.subjects), linked.cautions().next()) {
            (Some(item), _) => format!("{}.", describe(item, self.subjects)),
            _ if standing == Standing::Suspect && linked.is_reworded => REWORDED.into(),
            (_, Some(caution)) if standing == Standing::Suspect => {
                format!("{caution} If the evidence still shows it, raise the revision there.")
            }
            (_, Some(caution)) => caution.clone(),
            _ if linked.mutants.have_all_survived() => {
                "Its code was changed on purpose, and no test noticed any change.".into()
            }
            _ => return None,
        })
    }
}

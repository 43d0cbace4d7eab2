//! A requirement or a decision: whatever can have evidence, be a goal, or be accepted.

use std::collections::{BTreeMap, BTreeSet};

use super::decision::{Force, Relation};
use super::{DecisionId, Page, RequirementId, RequirementState, Spec};
use crate::config::DecisionStatus;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Provision {
    Requirement(RequirementId),
    Decision(DecisionId),
}

impl Spec {
    /// What an id or a range names. The error is a clause for the user.
    pub fn select(&self, written: &str) -> Result<Vec<Provision>, String> {
        match (self.requirements.select(written), self.decisions.named(written)) {
            (Ok(all), _) => Ok(all.into_iter().map(Provision::Requirement).collect()),
            (Err(_), Some(decision)) => Ok(vec![Provision::Decision(decision)]),
            (Err(why), None) => Err(why),
        }
    }

    pub fn id_of(&self, of: Provision) -> &str {
        match of {
            Provision::Requirement(at) => &self.requirements[at].id,
            Provision::Decision(at) => &self.decisions[at].id,
        }
    }

    pub fn page_of(&self, of: Provision) -> &Page {
        &self.pages[match of {
            Provision::Requirement(at) => self.requirements[at].page,
            Provision::Decision(at) => self.decisions[at].page,
        }]
    }

    pub fn fingerprint_of(&self, of: Provision) -> &str {
        match of {
            Provision::Requirement(at) => &self.requirements[at].fingerprint,
            Provision::Decision(at) => &self.decisions[at].fingerprint,
        }
    }

    /// Whether `accepted`, which holds hashes by id, has other wording for `of` than today's.
    pub fn is_reworded(&self, of: Provision, accepted: &BTreeMap<String, String>) -> bool {
        let hash = accepted.get(self.id_of(of));
        match of {
            Provision::Requirement(at) => {
                hash.is_some_and(|hash| !self.requirements[at].is_worded_as(hash, self.page_of(of)))
            }
            // A record's id changes when another record takes its number. Its review still counts.
            Provision::Decision(at) => hash
                .or_else(|| self.decisions[at].other_ids.iter().find_map(|id| accepted.get(id)))
                .is_some_and(|hash| *hash != self.decisions[at].fingerprint),
        }
    }

    /// If it is superseded, its successors; with the id of each that is not defined as an error.
    pub fn successors_of(&self, of: Provision) -> Option<Vec<Result<Provision, &str>>> {
        match of {
            Provision::Requirement(at) => {
                let requirement = &self.requirements[at];
                let each = requirement.superseded_by.iter().map(|id| {
                    self.requirements.position(id).map(Provision::Requirement).ok_or(&**id)
                });
                (requirement.state == RequirementState::Superseded).then(|| each.collect())
            }
            Provision::Decision(at) => {
                let each = self.decisions[at].related(Relation::SupersededBy);
                let all: Vec<_> = each.map(|next| Ok(Provision::Decision(next))).collect();
                (self.decisions[at].force() == Force::Replaced).then_some(all)
            }
        }
    }

    /// The requirements that are in force in place of this one: itself, or else its successors and theirs.
    pub fn in_place_of(&self, at: RequirementId) -> Vec<RequirementId> {
        let (mut pending, mut seen, mut found) = (vec![at], BTreeSet::new(), Vec::new());
        while let Some(at) = pending.pop() {
            let it = &self.requirements[at];
            match it.state {
                _ if !seen.insert(at) => {}
                RequirementState::Active => found.push(at),
                RequirementState::Withdrawn => {}
                RequirementState::Superseded => pending.extend(
                    it.superseded_by.iter().rev().filter_map(|id| self.requirements.position(id)),
                ),
            }
        }
        found
    }

    /// These requirements and those that replaced them, in order and each once.
    pub fn with_successors(&self, named: &[RequirementId]) -> Vec<RequirementId> {
        let successors = named.iter().flat_map(|at| self.in_place_of(*at));
        let all: BTreeSet<_> = named.iter().copied().chain(successors).collect();
        all.into_iter().collect()
    }

    /// The requirements that a record's standing rests on. A retired record never decided the
    /// successors of its requirements, so those say nothing of it.
    pub fn under_decision(&self, at: DecisionId) -> Vec<RequirementId> {
        let decision = &self.decisions[at];
        if decision.is_retired() {
            decision.decides.clone()
        } else {
            self.with_successors(&decision.decides)
        }
    }

    /// The word for why it binds nobody, if it does not.
    pub fn void_as(&self, of: Provision) -> Option<&'static str> {
        match of {
            Provision::Requirement(at) => {
                (self.requirements[at].state == RequirementState::Withdrawn).then_some("withdrawn")
            }
            Provision::Decision(at) if self.decisions[at].has_only_struck_status() => {
                Some("not known to be accepted, since its status is struck out")
            }
            Provision::Decision(at) => match self.decisions[at].status? {
                DecisionStatus::Rejected => Some("rejected"),
                DecisionStatus::Proposed => Some("only proposed"),
                DecisionStatus::Deprecated => Some("deprecated"),
                DecisionStatus::Other => {
                    Some("not known to be accepted; `status-aliases` can say what its status means")
                }
                DecisionStatus::Accepted | DecisionStatus::Superseded => None,
            },
        }
    }

    /// Whether it, or the page that it is on, calls itself a draft.
    pub fn is_draft(&self, of: Provision) -> bool {
        let status = self.page_of(of).front_matter.get("status");
        status.is_some_and(|status| status.eq_ignore_ascii_case("draft"))
            || matches!(of, Provision::Requirement(at) if self.requirements[at].details.iter().any(|it| it.is_draft))
    }
}

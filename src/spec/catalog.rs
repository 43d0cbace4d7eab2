//! The loaded specification, and the questions that other modules ask of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::decision::{Force, Relation};
use super::markdown::Dialect;
use super::nav::Nav;
use super::requirement::{Requirement, RequirementState, Requirements};
use super::withheld::Withheld;
use super::{DecisionId, Decisions, Page, Provision, RequirementId};

use crate::config::DecisionStatus;
use crate::diagnostic::Diagnostic;
use crate::glob::Pattern;
use crate::route::url;
use crate::words::regex;

#[derive(Default)]
pub struct Spec {
    /// The published pages, in reading order.
    pub pages: Vec<Page>,
    pub nav: Nav,
    pub requirements: Requirements,
    pub decisions: Decisions,
    /// Files that are published as they are, by their path in the site.
    pub assets: BTreeMap<String, PathBuf>,
    pub withheld: Withheld,
    pub dialect: Dialect,
    pub diagnostics: Vec<Diagnostic>,
}

impl Spec {
    /// The page whose file has this path, from the source folder or from the project's root.
    pub fn page_at(&self, path: &str) -> Option<&Page> {
        self.pages.iter().find(|page| page.source == path || page.file == path)
    }

    /// A requirement's permanent address.
    pub fn url_of(&self, requirement: &Requirement) -> String {
        [&self.pages[requirement.page].url, "#", &url::encode(&requirement.id)].concat()
    }

    /// The requirements or the record that an id or range names. An error reads like "A-R9, which no page defines".
    pub fn select(&self, written: &str) -> Result<Vec<Provision>, String> {
        match (self.requirements.select(written), self.decisions.named(written)) {
            (Ok(all), _) => Ok(all.into_iter().map(Provision::Requirement).collect()),
            (Err(_), Some(decision)) => Ok(vec![Provision::Decision(decision)]),
            (Err(why), None) => Err(why),
        }
    }

    /// What one of a release's goals names. Besides an id or a range, a goal may be a glob such as `loans/*`, which
    /// matches requirements and never decisions.
    pub fn select_goal(&self, written: &str) -> Result<Vec<Provision>, String> {
        let glob = Pattern::new(written);
        if glob.literal().is_some() || self.requirements.position(written).is_some() {
            return self.select(written);
        }
        match self.requirements.matching(&glob)? {
            all if all.is_empty() => Err(format!("`{written}`, which matches no requirement")),
            all => Ok(all.into_iter().map(Provision::Requirement).collect()),
        }
    }

    pub fn id_of(&self, of: Provision) -> &str {
        match of {
            Provision::Requirement(at) => &self.requirements[at].id,
            Provision::Decision(at) => &self.decisions[at].id,
        }
    }

    /// A requirement's wording, or a decision's title.
    pub fn text_of(&self, of: Provision) -> &str {
        match of {
            Provision::Requirement(at) => &self.requirements[at].text,
            Provision::Decision(at) => &self.decisions[at].title,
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

    /// Whether the wording of `of` has changed since it was accepted. `accepted` holds hashes by id.
    pub fn is_reworded(&self, of: Provision, accepted: &BTreeMap<String, String>) -> bool {
        let hash = accepted.get(self.id_of(of));
        match of {
            Provision::Requirement(at) => {
                hash.is_some_and(|hash| !self.requirements[at].is_worded_as(hash, self.page_of(of)))
            }
            // A record's id changes when another record takes its number. A hash stored under its other id counts.
            Provision::Decision(at) => hash
                .or_else(|| self.decisions[at].other_ids.iter().find_map(|id| accepted.get(id)))
                .is_some_and(|hash| *hash != self.decisions[at].fingerprint),
        }
    }

    /// The successors of `of`, if it is superseded. A successor that no page defines is an `Err` with its id.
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

    /// The active requirements that stand for `at`: that requirement itself, or its successors at any depth.
    pub fn in_place_of(&self, at: RequirementId) -> Vec<RequirementId> {
        let (mut pending, mut seen, mut found) = (vec![at], BTreeSet::new(), Vec::new());
        while let Some(at) = pending.pop() {
            let Requirement { state, superseded_by, .. } = &self.requirements[at];
            let successors = superseded_by.iter().filter_map(|id| self.requirements.position(id));
            match state {
                _ if !seen.insert(at) => {}
                RequirementState::Active => found.push(at),
                RequirementState::Withdrawn => {}
                RequirementState::Superseded => pending.extend(successors.rev()),
            }
        }
        found
    }

    /// The `named` requirements and the active requirements that replaced them, in order and each once.
    pub fn with_successors(&self, named: &[RequirementId]) -> Vec<RequirementId> {
        let successors = named.iter().flat_map(|at| self.in_place_of(*at));
        let all: BTreeSet<_> = named.iter().copied().chain(successors).collect();
        all.into_iter().collect()
    }

    /// The requirements whose evidence decides a record's standing: those that it names, and their successors. A
    /// retired record gets no successors, since it never decided them and their evidence says nothing about it.
    pub fn under_decision(&self, at: DecisionId) -> Vec<RequirementId> {
        let decision = &self.decisions[at];
        if decision.is_retired() {
            decision.decides.clone()
        } else {
            self.with_successors(&decision.decides)
        }
    }

    /// Why `of` does not apply, such as "withdrawn" or "only proposed", to follow "It is". `None` if it may apply.
    pub fn void_as(&self, of: Provision) -> Option<&'static str> {
        let decision = match of {
            Provision::Decision(at) => &self.decisions[at],
            Provision::Requirement(at) => {
                let is_withdrawn = self.requirements[at].state == RequirementState::Withdrawn;
                return is_withdrawn.then_some("withdrawn");
            }
        };
        if self.page_of(of).front_matter.is_broken() {
            return Some("not known to be accepted, since its front matter does not parse");
        } else if decision.has_only_struck_status() {
            return Some("not known to be accepted, since its status is struck out");
        }
        match decision.status? {
            DecisionStatus::Rejected => Some("rejected"),
            DecisionStatus::Proposed => Some("only proposed"),
            DecisionStatus::Deprecated => Some("deprecated"),
            DecisionStatus::Other => {
                Some("not known to be accepted; `status-aliases` can say what its status means")
            }
            DecisionStatus::Accepted | DecisionStatus::Superseded => None,
        }
    }

    /// Whether `of`, or the page that defines it, has the status "draft".
    pub fn is_draft(&self, of: Provision) -> bool {
        let front_matter = &self.page_of(of).front_matter;
        front_matter.get("status").is_some_and(|status| status.eq_ignore_ascii_case("draft"))
            || front_matter.may_say("status", regex!("^(?i-u:draft)"))
            || matches!(of, Provision::Requirement(at) if self.requirements[at].details().is_draft)
    }
}

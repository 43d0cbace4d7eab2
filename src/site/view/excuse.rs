//! An excuse that has no end date, and that is neither a declaration nor a waiver. Those two show their own terms.

use serde::Serialize;

use super::place::Place;
use crate::assess::{Check, Finding, See};
use crate::evidence::each_fact;
use crate::evidence::facts::Fact;
use crate::site::context::Site;
use crate::verdict::{Code, OutcomeKind};

#[derive(Serialize)]
pub struct OpenEnded {
    /// Where the excuse is written. `None` for a mark in a test whose report gives no file.
    source: Option<Place>,
}

impl OpenEnded {
    /// The excuse of a test that its runner expects to fail, as under pytest's `xfail`.
    pub fn of_check(site: &Site, check: &Check) -> Option<Self> {
        let is_marked =
            check.kind() == Some(OutcomeKind::FailingAsDeclared) && check.declarations().is_empty();
        is_marked.then(|| Self { source: Place::of_test(site, check) })
    }

    pub fn of_finding(site: &Site, finding: &Finding) -> Option<Self> {
        let subjects = &site.assessment.subjects;
        let within = |file: &str| Self { source: Some(Place::in_project(site, file, None)) };
        match (finding.code, finding.see) {
            _ if !finding.is_excused() || finding.waiver.is_some() => None,
            _ if finding.is_lowered() => Some(within(site.project.config.file_name())),
            (Code::FailingAsDeclared, See::Check(at)) => Self::of_check(site, &subjects[at]),
            (Code::KnownBadGrade, See::Cell(at)) => {
                let entry = subjects[at].tracked_by?;
                let (file, _) = each_fact!(site.project.evidence, Fact::Upstream)
                    .find(|(_, entries)| entries.iter().any(|own| std::ptr::eq(own, entry)))?;
                Some(within(&file.name))
            }
            _ => None,
        }
    }
}

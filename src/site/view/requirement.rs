//! A requirement in a line, and many requirements as a bar.

use serde::Serialize;

use super::lists::{Bar, Listed};
use crate::site::context::Site;
use crate::spec::{Provision, RequirementId};
use crate::verdict::Label;
use crate::words::abridge;

#[derive(Serialize)]
pub struct RequirementView<'a> {
    pub id: &'a str,
    pub url: String,
    pub text: std::borrow::Cow<'a, str>,
    pub standing: Label,
}

impl<'a> RequirementView<'a> {
    pub fn new(site: &Site<'a>, at: RequirementId) -> Self {
        let requirement = &site.project.spec.requirements[at];
        Self {
            id: &requirement.id,
            url: Self::url(site, at),
            text: abridge(&requirement.text, 200),
            standing: site.assessment.label_of(at),
        }
    }

    pub fn list(site: &Site<'a>, all: &[RequirementId], limit: usize) -> Listed<Self> {
        Listed::new(all, limit, |at| Self::new(site, *at))
    }

    /// The URL of the requirement's own page. If there is no such page, its place in the specification.
    pub fn url(site: &Site, at: RequirementId) -> String {
        let spec = &site.project.spec;
        match site.has_page[at.0] {
            true => site.routes.requirement(&spec.requirements[at].id),
            false => spec.url_of(&spec.requirements[at]),
        }
    }

    /// The line of a requirement, or of a decision. A decision's title takes the place of the text.
    pub fn of(site: &Site<'a>, of: Provision) -> Self {
        let (spec, standing) = (&site.project.spec, site.assessment.trace.standing(of).label());
        match of {
            Provision::Requirement(at) => Self::new(site, at),
            Provision::Decision(at) => {
                let (decision, url) = (&spec.decisions[at], spec.page_of(of).url.clone());
                Self { id: &decision.id, url, text: decision.title.as_str().into(), standing }
            }
        }
    }
}

pub fn bar_of_requirements(site: &Site, all: impl IntoIterator<Item = RequirementId>) -> Bar {
    Bar::new(all.into_iter().map(|at| site.assessment.label_of(at)))
}

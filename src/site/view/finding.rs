//! Findings, grouped as a reviewer reads them.

use std::borrow::Cow;

use serde::Serialize;

use super::{DeclarationView, Listed, PageLink, decision_link};
use crate::assess::{Finding, Group};
use crate::evidence::facts::policy::Waiver;
use crate::site::Site;
use crate::verdict::{Cause, Code, Label, Outcome, Tone, abridge};

/// More blockers than this help nobody. The record has every finding.
const BLOCKERS_SHOWN: usize = 100;
const EXCEPTIONS_SHOWN: usize = 400;

#[derive(Serialize)]
pub struct FindingGroup<'a> {
    anchor: String,
    code: &'static str,
    title: &'static str,
    remedy: &'static str,
    label: Label,
    count: usize,
    findings: Listed<FindingView<'a>>,
}

impl<'a> FindingGroup<'a> {
    pub fn new(site: &Site<'a>, group: &Group<'a, 'a>, most: usize) -> Self {
        let (label, is_waived) =
            (group.label(), group.findings.iter().any(|it| it.waiver.is_some()));
        let limit = if label.tone == Tone::Declared { EXCEPTIONS_SHOWN } else { BLOCKERS_SHOWN };
        Self {
            anchor: format!("{}{}", if is_waived { "waived-" } else { "" }, group.code.key()),
            code: group.code.key(),
            title: group.code.title(),
            remedy: group.code.remedy(),
            count: group.count(),
            findings: Listed::new(group.findings, limit.min(most), |it| FindingView::new(site, it)),
            label,
        }
    }
}

#[derive(Serialize)]
pub struct FindingView<'a> {
    code: &'static str,
    blocks: bool,
    topic: String,
    title: Option<Cow<'a, str>>,
    url: &'a str,
    message: Cow<'a, str>,
    cause: Option<Label>,
    declared: Vec<DeclarationView<'a>>,
    waiver: Option<&'a Waiver>,
    decisions: Vec<PageLink>,
}

impl<'a> FindingView<'a> {
    pub fn new(site: &Site<'a>, finding: &'a Finding<'a>) -> Self {
        let check = finding.check.map(|id| &site.assessment.subjects[id]);
        let decisions = check
            .map(|it| site.decisions_behind(&it.requirements, &it.decisions))
            .unwrap_or_default();
        let cause = check.and_then(|it| it.outcome()).and_then(Outcome::cause);
        Self {
            code: finding.code.key(),
            blocks: finding.blocks(),
            topic: finding.topic(),
            title: check.and_then(|it| it.title()).map(|title| title.first_line()),
            url: &finding.url,
            message: abridge(&finding.message, if finding.is_excused() { 2000 } else { 500 }),
            cause: cause
                .filter(|cause| finding.code == Code::Failed && *cause != Cause::Assertion)
                .map(Cause::label),
            declared: check
                .filter(|_| finding.code == Code::FailingAsDeclared)
                .map(DeclarationView::all)
                .unwrap_or_default(),
            waiver: finding.waiver,
            decisions: decisions
                .into_iter()
                .map(|at| decision_link(&site.project.spec, at))
                .collect(),
        }
    }
}

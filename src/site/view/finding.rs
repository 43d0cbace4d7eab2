//! Findings, grouped as a reviewer reads them.

use std::borrow::Cow;

use serde::Serialize;

use super::alike::Alike;
use super::excuse::OpenEnded;
use super::place::Place;
use super::{DeclarationView, Listed, PageLink, decision_link};
use crate::assess::{Check, Finding, Group, See, Trouble};
use crate::evidence::facts::policy::Waiver;
use crate::redact::Text;
use crate::site::context::Site;
use crate::verdict::{Cause, Code, Label, Tone, Trait};
use crate::words::abridge;

/// The most blocking findings that one group shows. More would not help, and the sign-off record has them all.
const BLOCKERS_SHOWN: usize = 100;
const EXCEPTIONS_SHOWN: usize = 400;

#[derive(Serialize)]
pub struct FindingGroup<'a> {
    anchor: String,
    code: &'static str,
    title: &'static str,
    /// `None` if the findings have different remedies. Each finding then has its own.
    remedy: Option<&'static str>,
    label: Label,
    count: usize,
    findings: Listed<FindingView<'a>>,
}

impl<'a> FindingGroup<'a> {
    pub fn new(site: &Site<'a>, group: &Group<'a, 'a>, most: usize) -> Self {
        let label = group.label();
        let is_waived = group.findings.iter().any(|finding| finding.waiver.is_some());
        let limit = if label.tone == Tone::Declared { EXCEPTIONS_SHOWN } else { BLOCKERS_SHOWN };
        let remedy = group.shared_remedy();
        let view = |Trouble { finding, alike }: &Trouble<'a, 'a>| {
            let others: Vec<_> = alike.iter().filter_map(|other| other.check).collect();
            FindingView {
                remedy: remedy.is_none().then_some(finding.remedy),
                alike: Alike::new(site, &others),
                ..FindingView::new(site, finding)
            }
        };
        Self {
            anchor: format!("{}{}", if is_waived { "waived-" } else { "" }, group.code.key()),
            code: group.code.key(),
            title: group.code.title(),
            remedy,
            count: group.count(),
            findings: Listed::new(&group.troubles(), limit.min(most), view),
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
    url: String,
    /// The text of a separate link to `url`. `None` if `url` is the page of what the finding is
    /// about, whose name is then the link.
    see: Option<&'static str>,
    /// The line to edit, for a finding about a file that people write.
    source: Option<Place>,
    message: Cow<'a, str>,
    difference: &'a [String],
    /// When to choose each command, and the command.
    commands: Vec<(&'static str, String)>,
    cause: Option<Label>,
    declared: Vec<DeclarationView<'a>>,
    waiver: Option<&'a Waiver>,
    open_ended: Option<OpenEnded>,
    decisions: Vec<PageLink>,
    /// `remedy` and `alike` are set only for a finding in a [`FindingGroup`].
    remedy: Option<&'static str>,
    alike: Option<Alike>,
}

impl<'a> FindingView<'a> {
    pub fn new(site: &Site<'a>, finding: &'a Finding<'a>) -> Self {
        let check = finding.check.map(|id| &site.assessment.subjects[id]);
        let behind = |check: &Check| site.decisions_behind(&check.requirements, &check.decisions);
        let decisions = check.into_iter().flat_map(behind);
        let steps = finding.commands.iter().filter(|_| finding.blocks());
        let failed = check.filter(|_| finding.code == Code::Failed);
        let cause = failed.and_then(|check| check.outcome()?.cause());
        let declared = check.filter(|_| finding.code.has(Trait::Declaration));
        let title = check.and_then(Check::title).map(Text::first_line);
        Self {
            code: finding.code.key(),
            blocks: finding.blocks(),
            commands: steps.map(|step| (step.when_or_run(), step.line(""))).collect(),
            topic: finding.topic(),
            title: title.or(finding.wording.map(|text| abridge(text, 300))),
            see: see(finding),
            source: source(site, finding),
            url: site.addresses.of(finding.see),
            message: abridge(&finding.message, if finding.is_excused() { 2000 } else { 500 }),
            difference: &finding.difference,
            cause: cause.filter(|cause| *cause != Cause::Assertion).map(Cause::label),
            declared: declared.map(|check| DeclarationView::all(site, check)).unwrap_or_default(),
            waiver: finding.waiver,
            open_ended: OpenEnded::of_finding(site, finding),
            remedy: None,
            alike: None,
            decisions: decisions.map(|at| decision_link(&site.project.spec, at)).collect(),
        }
    }
}

fn see(finding: &Finding) -> Option<&'static str> {
    if finding.see == See::Rules {
        Some("How the gate decides")
    } else if finding.code == Code::SweepSilent {
        Some("When each service was last tried")
    } else {
        finding.topic().is_empty().then_some("More about this")
    }
}

fn source(site: &Site, finding: &Finding) -> Option<Place> {
    let (config, file) = (&site.project.config, finding.file?);
    let is_written_by_hand =
        file == config.file_name() || finding.code.has(Trait::InHandWrittenFile);
    is_written_by_hand.then(|| Place::in_project(site, file, finding.line))
}

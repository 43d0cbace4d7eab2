//! One check as a line in a list, and the parts that this line shares with the check's full card.

use std::borrow::Cow;

use serde::Serialize;

use super::{About, Listed, PageLink, Place, RequirementView, decision_link};
use crate::assess::{Check, Item, Source};
use crate::evidence::facts::plugin::Against;
use crate::evidence::facts::policy::Shows;
use crate::redact::Text;
use crate::site::context::Site;
use crate::spec::{DecisionId, RequirementId};
use crate::verdict::{Declaration, Label, Outcome};
use crate::words::abridge;

const EXPLANATION_BYTES: usize = 500;

/// A check or a graded cell in one line. Each list of checks shows the fields that it needs.
#[derive(Serialize)]
pub struct CheckLine<'a> {
    pub label: Label,
    pub id: Cow<'a, str>,
    explanation: String,
    pub subject: &'a str,
    pub url: String,
    title: Option<&'a Text>,
    against: &'static str,
    declared: Vec<DeclarationView<'a>>,
    /// Whether the check is linked for its red-proof, and not for its outcome.
    shows_red_proof: bool,
    /// `anchor`, `about` and `traces` are set only for a line on the page of the check's subject.
    anchor: String,
    about: Option<About>,
    traces: Option<Traces<'a>>,
}

impl<'a> CheckLine<'a> {
    /// The line of a check or cell that is evidence for a requirement or a decision.
    pub fn new(site: &Site<'a>, (item, shows): (Item, Shows)) -> Self {
        let subjects = &site.assessment.subjects;
        let line = Self { shows_red_proof: shows == Shows::RedProof, ..Self::bare(site, item) };
        let check = match item {
            Item::Check(at) => &subjects[at],
            Item::Cell(at) => return Self { explanation: subjects[at].evidence(), ..line },
        };
        let declared = DeclarationView::all(site, check);
        let outcome = check.outcome().filter(|_| declared.is_empty()).map(Outcome::explain);
        let worst_trial = check.deciding_trials().max_by_key(|judged| judged.verdict.badness());
        let said: Vec<_> =
            outcome.into_iter().chain(worst_trial.map(|judged| judged.why.clone())).collect();
        Self {
            title: check.title(),
            against: match check.deciding().map(|statement| statement.source) {
                Some(Source::Proof(report, _)) => against(&report.against),
                _ => "",
            },
            explanation: abridge(said.join(" ").trim(), EXPLANATION_BYTES).into(),
            declared,
            ..line
        }
    }

    /// The line on the page of the check's subject. This line has links back to the specification.
    pub fn on_its_page(site: &Site<'a>, check: &'a Check) -> Self {
        let explanation = match check.outcome().map(Outcome::explain).unwrap_or_default() {
            reason if reason.is_empty() && check.summary.may_not_have_run => {
                "It took no time, so it may never have run.".into()
            }
            reason => abridge(&reason, EXPLANATION_BYTES).into(),
        };
        let line = Self::bare(site, Item::Check(check.at));
        Self {
            anchor: line.url.rsplit('#').next().unwrap_or_default().into(),
            about: About::new(site, check),
            traces: Traces::new(site, &check.requirements, &check.decisions),
            explanation,
            ..line
        }
    }

    /// A line with only the label, the names and the URL.
    pub fn bare(site: &Site<'a>, item: Item) -> Self {
        let subjects = &site.assessment.subjects;
        Self {
            label: item.label(subjects),
            subject: subjects[item.subject()].subject.id(),
            url: site.addresses.item(item),
            id: match item {
                Item::Check(at) => subjects[at].id.shown(),
                Item::Cell(at) => subjects[at].id.as_str().into(),
            },
            explanation: String::new(),
            title: None,
            against: "",
            declared: Vec::new(),
            shows_red_proof: false,
            anchor: String::new(),
            about: None,
            traces: None,
        }
    }
}

/// Links from a check or a cell to the requirements and decisions for which it is evidence.
#[derive(Serialize)]
pub struct Traces<'a> {
    requirements: Listed<RequirementView<'a>>,
    decisions: Listed<PageLink>,
}

impl<'a> Traces<'a> {
    pub fn new(
        site: &Site<'a>,
        requirements: &[RequirementId],
        decisions: &[DecisionId],
    ) -> Option<Self> {
        if requirements.is_empty() && decisions.is_empty() {
            return None;
        }
        let link = |at: &DecisionId| decision_link(&site.project.spec, *at);
        let decisions = site.decisions_behind(requirements, decisions);
        Some(Self {
            requirements: RequirementView::list(site, requirements, Check::SHOWN),
            decisions: Listed::new(&decisions, Check::SHOWN, link),
        })
    }
}

impl Site<'_> {
    /// The `linked` decisions and the decisions that decide `requirements`, in order and each once.
    pub(in crate::site) fn decisions_behind(
        &self,
        requirements: &[RequirementId],
        linked: &[DecisionId],
    ) -> Vec<DecisionId> {
        let deciding =
            requirements.iter().flat_map(|at| &self.project.spec.requirements[*at].decided_by);
        let mut all: Vec<_> = linked.iter().chain(deciding).copied().collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}

#[derive(Serialize)]
pub struct DeclarationView<'a> {
    reason: &'a Text,
    constraint: &'a Text,
    place: Option<&'a Text>,
    expected: Option<&'a Text>,
    held: Cow<'a, str>,
    fixture: Option<&'a Text>,
    env: Option<&'a Text>,
    decision: Option<&'a Text>,
    expires: Option<jiff::civil::Date>,
    is_flaky: bool,
    /// Where the declaration is written.
    source: Option<Place>,
}

impl<'a> DeclarationView<'a> {
    pub fn all(site: &Site, check: &'a Check) -> Vec<Self> {
        // A plugin declares a failure in its manifest. With no manifest at hand, only the plugin's report has the declaration.
        let manifest = site.assessment.subjects[check.at.0].dossier.manifests.first();
        let of_plugin = || manifest.map(|(file, _)| *file).or(Some(check.deciding()?.file));
        let view = |declaration: &'a Declaration| Self {
            reason: &declaration.reason,
            constraint: &declaration.constraint,
            place: declaration.place.as_ref(),
            expected: declaration.expected.as_ref(),
            held: abridge(&declaration.held, 300),
            fixture: declaration.fixture.as_ref(),
            env: declaration.env.as_ref(),
            decision: declaration.decision.as_ref(),
            expires: declaration.expires,
            is_flaky: declaration.is_flaky,
            source: match &declaration.entry {
                Some((file, line)) => Some(Place::in_project(site, file, Some(*line))),
                None => of_plugin().map(|file| Place::in_project(site, &file.name, None)),
            },
        };
        check.declarations().iter().map(view).collect()
    }
}

/// Says what a plugin's checks ran against, so that nobody mistakes a run on recordings for one on the live service.
pub fn against(against: &Against) -> &'static str {
    match against {
        Against::Recordings => "against recordings",
        Against::Live(_) => "against the live service",
        Against::Unstated => "against something unstated",
    }
}

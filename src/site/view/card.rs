//! A card: the box that shows one check in full, on its subject's page.

use std::borrow::Cow;

use serde::Serialize;

use super::alike::{Alike, check_link};
use super::excuse::OpenEnded;
use super::trial::{TrialLine, TrialView, asked, beside_state, unless_doubtful};
use super::{About, DeclarationView, Excerpts, Listed, PageLink, Traces, against};
use crate::assess::{Check, Judged, Listing, Source, Statement, Verdicts};
use crate::diagnostic::place;
use crate::evidence::facts::plugin::Remedy;
use crate::redact::Text;
use crate::route::check_anchor;
use crate::site::context::Site;
use crate::verdict::{Cause, Label, Outcome, OutcomeKind, RedProof};
use crate::words::abridge;

#[derive(Serialize)]
pub struct Card<'a> {
    anchor: String,
    id: &'a Text,
    title: Option<&'a Text>,
    role: Option<&'static str>,
    state: Label,
    /// The outcome and the red-proof, if they differ from the state.
    also: Vec<Label>,
    cause: Option<Label>,
    explanation: String,
    declared: Vec<DeclarationView<'a>>,
    open_ended: Option<OpenEnded>,
    mismatches: &'a [String],
    why: Vec<&'a str>,
    asks: Option<&'a Text>,
    expectations: Vec<Expectation<'a>>,
    is_rejudged: bool,
    remedies: &'a [Remedy],
    texts: Excerpts<'a>,
    /// The command that runs only this test again.
    command: Option<&'a Text>,
    /// What each report says of the check. Empty if that would only repeat the rest of the card.
    reports: Listed<Reported<'a>>,
    trials: Vec<TrialView<'a>>,
    /// The trials that no longer count.
    history: Vec<TrialLine<'a>>,
    is_untried: bool,
    /// The things that the check's plan says to break, and that no trial has broken yet.
    untried: Vec<&'a str>,
    is_smoke: bool,
    is_changed: bool,
    signs: &'a [String],
    /// The file and line of the check in its plan.
    place: Option<String>,
    traces: Option<Traces<'a>>,
    about: Option<About>,
    /// If several tests fail with one cause, the card of the first test links to the others here.
    alike: Option<Alike>,
    /// The cards of the other tests with that cause link back to the first test here.
    repeats: Option<PageLink>,
}

#[derive(Serialize)]
struct Expectation<'a> {
    constraint: &'a Text,
    place: Option<&'a Text>,
    expected: &'a Text,
    held: Option<Cow<'a, str>>,
    fixture: Option<&'a Text>,
    result: Option<Label>,
}

#[derive(Serialize)]
struct Reported<'a> {
    file: &'a str,
    env: Option<&'a Text>,
    outcome: Label,
    against: &'static str,
    explanation: String,
}

impl<'a> Card<'a> {
    pub fn new(site: &Site<'a>, verdicts: &Verdicts, check: &'a Check) -> Self {
        let group = check.cause.and_then(|at| verdicts.causes[at].split_first());
        let is_repeat = check.listing == Listing::Repeat;
        let first = group.filter(|_| is_repeat).map(|(first, _)| verdicts.checks[*first].at);
        let others = group.filter(|_| !is_repeat).into_iter().flat_map(|(_, others)| others);
        let others: Vec<_> = others.map(|at| verdicts.checks[*at].at).collect();
        let (state, definition) = (check.state().label(), check.definition);
        let also = [check.kind().map(OutcomeKind::label), check.red_proof().map(RedProof::label)];
        let also = also.into_iter().flatten().filter(|label| label.key != state.key);
        let declared = DeclarationView::all(site, check);
        let texts = Excerpts::new(site, check);
        let cause = check.outcome().and_then(Outcome::cause);
        let is_explained_below = cause == Some(Cause::Assertion) && texts.failures.total > 0;
        let unexplained = check.outcome().filter(|_| declared.is_empty() && !is_explained_below);
        let all = &check.statements[..];
        let has_baseline = all.iter().any(|said| matches!(said.source, Source::Baseline(_)));
        let has_news = all.len() > 1 || has_baseline && check.trials.is_empty();
        let mut deciding: Vec<_> = check.deciding_trials().collect();
        deciding.sort_by_key(|judged| std::cmp::Reverse(judged.verdict.badness()));
        let is_history = |judged: &&Judged| !judged.decides && judged.verdict != RedProof::Untried;
        let untried = check.untried.iter().map(|(_, broke)| broke.map(|name| &**name));
        let why = definition.and_then(|definition| definition.why.as_ref());
        let asks = definition.and_then(|definition| definition.asks.as_ref());
        Self {
            anchor: check_anchor(&check.id),
            id: &check.id,
            title: check.title(),
            role: definition.map(|definition| definition.role.word()),
            also: also.map(|label| beside_state(label, check)).collect(),
            cause: cause.filter(|cause| *cause != Cause::Assertion).map(Cause::label),
            explanation: unexplained.map(Outcome::explain).unwrap_or_default(),
            mismatches: &check.mismatches,
            why: why.into_iter().flat_map(|why| why.split("\n\n")).collect(),
            asks: asks.or_else(|| check.task?.check.as_ref()).or(asked(check)),
            expectations: expectations(check),
            is_rejudged: check.rejudged.is_some(),
            remedies: definition.map_or(&[], |definition| &definition.remedies),
            command: check.command(),
            open_ended: OpenEnded::of_check(site, check),
            reports: Listed::new(if has_news { all } else { &[] }, Check::SHOWN, Reported::new),
            trials: deciding.iter().map(|judged| TrialView::new(site, check, judged)).collect(),
            history: check.trials.iter().filter(is_history).map(TrialLine::new).collect(),
            is_untried: check.red_proof() == Some(RedProof::Untried),
            untried: untried.map(|name| name.unwrap_or("its known-bad state")).collect(),
            is_smoke: check.is_smoke,
            is_changed: check.is_changed,
            signs: &check.signs,
            place: check.planned.map(|planned| place(&planned.file.name, planned.check.line)),
            traces: Traces::new(site, &check.requirements, &check.decisions),
            about: About::new(site, check),
            alike: Alike::new(site, &others),
            repeats: first.map(|first| check_link(site, first)),
            texts,
            state,
            declared,
        }
    }
}

/// The constraints of a plugin's check. If the check was judged again from recordings, each has its result.
fn expectations<'a>(check: &'a Check) -> Vec<Expectation<'a>> {
    let comparisons = check.rejudged.as_ref().map_or(&[][..], |rejudged| &rejudged.comparisons);
    if comparisons.is_empty() {
        let constraints = check.definition.into_iter().flat_map(|check| &check.constraints);
        let unjudged = constraints.map(|constraint| Expectation {
            constraint: &constraint.name,
            place: constraint.place.as_ref(),
            expected: &constraint.expected,
            held: None,
            fixture: None,
            result: None,
        });
        return unjudged.collect();
    }
    let judged = comparisons.iter().map(|comparison| Expectation {
        constraint: &comparison.constraint,
        place: comparison.place.as_ref(),
        expected: &comparison.expected,
        held: Some(abridge(&comparison.held, 200)),
        fixture: Some(&comparison.fixture),
        result: Some(match (comparison.holds, comparison.is_declared) {
            (true, _) => Label { word: "holds", key: "holds", ..OutcomeKind::Passed.label() },
            (false, true) => Label { word: "declared", ..OutcomeKind::FailingAsDeclared.label() },
            (false, false) => Label { word: "fails", ..OutcomeKind::Failed.label() },
        }),
    });
    judged.collect()
}

impl<'a> Reported<'a> {
    fn new(statement: &'a Statement) -> Self {
        let is_doubtful = statement.is_doubtful() || statement.is_set_aside;
        Self {
            file: &statement.file.name,
            env: statement.env.as_ref(),
            outcome: unless_doubtful(statement.outcome.kind().label(), is_doubtful),
            against: match statement.source {
                Source::Proof(report, _) => against(&report.against),
                Source::Baseline(_) => "baseline",
                Source::Test(_) if statement.has_twin => "one of several tests with this id",
                Source::Test(_) | Source::Silence => "",
            },
            explanation: abridge(&statement.outcome.explain(), 300).into(),
        }
    }
}

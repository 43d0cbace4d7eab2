//! Where a requirement is implemented and tested, and the mutants in that code. No source text is shown.

use serde::Serialize;

use super::place::Place;
use super::{Bar, Listed};
use crate::assess::{Assessment, Linked, Mutants, Traced};
use crate::cite::Verb;
use crate::redact::Text;
use crate::site::context::Site;
use crate::verdict::{Fate, Label, Standing};
use crate::words::first_few;

const SHOWN: usize = 100;

#[derive(Serialize)]
struct CitationView<'a> {
    place: Place,
    item: Option<&'a str>,
    /// For a test that cites the requirement, the worst standing that its checks give. `None` for
    /// code that implements it.
    label: Option<Label>,
    checks: usize,
}

#[derive(Serialize)]
pub struct Cited<'a> {
    implemented: Listed<CitationView<'a>>,
    tested: Listed<CitationView<'a>>,
}

impl<'a> Cited<'a> {
    pub fn new(site: &Site<'a>, linked: &Linked) -> Self {
        let Assessment { subjects, trace, .. } = site.assessment;
        let citations = linked.citations.iter().map(|at| &trace.citations[*at]);
        let (tests, code): (Vec<&'a Traced>, Vec<_>) =
            citations.partition(|traced| traced.citation.verb == Verb::Verifies);
        let view = |&traced: &&'a Traced| {
            let of_checks = traced.checks.iter().map(|at| subjects[*at].summary.as_outcome);
            let standings = of_checks.chain(traced.lack.iter().map(|_| Standing::Unproven));
            CitationView {
                place: Place::in_code(site, traced.file, traced.citation.line),
                item: traced.file.item_name(traced.citation),
                label: Standing::worst(standings).map(Standing::label),
                checks: traced.checks.len(),
            }
        };
        Self {
            implemented: Listed::new(&code, SHOWN, view),
            tested: Listed::new(&tests, SHOWN, view),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.implemented.items.is_empty() && self.tested.items.is_empty()
    }
}

#[derive(Serialize)]
struct MutantView<'a> {
    label: Label,
    place: Place,
    change: &'a Text,
}

#[derive(Serialize)]
pub struct MutantsView<'a> {
    answer: &'static str,
    bar: Bar,
    each: Listed<MutantView<'a>>,
    unused: &'a [String],
    /// The names of the cited functions that have no mutant.
    untouched: String,
}

impl<'a> MutantsView<'a> {
    /// `None` if no mutation report covers the code that implements the requirement.
    pub fn new(site: &Site, mutants: &'a Mutants<'a>) -> Option<Self> {
        let has = |fate: Fate| mutants.all.iter().any(|mutant| mutant.0 == fate);
        let answer = if mutants.all.is_empty() {
            "That is not known."
        } else if mutants.have_all_survived() {
            "No. Its code was changed on purpose, and no test noticed any change."
        } else if has(Fate::Survived) || has(Fate::Unreached) {
            "In part. Its code was changed on purpose, and no test noticed some of the changes."
        } else if !mutants.untouched.is_empty() {
            "In part. The tests noticed each change, but some of its code was not changed."
        } else if mutants.are_a_proof() {
            "Yes. Its code was changed on purpose, and its own tests noticed each change."
        } else {
            "The suite caught every change to its code, but the report does not show that its own tests did."
        };
        (!mutants.all.is_empty() || !mutants.unused.is_empty()).then(|| Self {
            answer,
            bar: Bar::new(mutants.all.iter().map(|(fate, ..)| fate.label())),
            each: Listed::new(&mutants.all, SHOWN, |(fate, file, mutant)| MutantView {
                label: fate.label(),
                place: Place::in_code(site, file, mutant.line as usize),
                change: &mutant.change,
            }),
            unused: &mutants.unused,
            untouched: first_few(&mutants.untouched),
        })
    }
}

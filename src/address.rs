//! Where the site shows each thing that an assessment names. This module renders nothing, so `gate`
//! can use it to link to checks.

use std::ops::Range;
use std::sync::OnceLock;

use crate::assess::{Assessment, CellId, Check, CheckId, Item, Listing, See, SubjectId};
use crate::redact::Text;
use crate::route::{Routes, cause_anchor, check_anchor};
use crate::spec::Provision;
use crate::verdict::{Kind, Mark, State};

/// The size limit of one page of a subject's checks, in rows. A test that simply passed takes one row.
const ROWS: usize = 600;

pub struct Addresses<'a> {
    assessment: &'a Assessment<'a>,
    routes: &'a Routes,
    /// For each subject, the checks on each of its pages. These are counted when first asked for.
    pages: Vec<OnceLock<Vec<Range<usize>>>>,
}

impl<'a> Addresses<'a> {
    pub fn new(assessment: &'a Assessment<'a>) -> Self {
        let pages = vec![OnceLock::new(); assessment.subjects.len()];
        Self { assessment, routes: &assessment.project.config.routes, pages }
    }

    /// Every subject has a first page, even with no checks.
    pub fn pages_of(&self, subject: SubjectId) -> &[Range<usize>] {
        self.pages[subject.0].get_or_init(|| {
            let (mut pages, mut start, mut filled) = (Vec::new(), 0, 0);
            let checks = &self.assessment.subjects[subject].checks;
            for (at, rows) in checks.iter().map(rows_taken).enumerate() {
                if filled > 0 && filled + rows > ROWS {
                    pages.push(start..at);
                    (start, filled) = (at, 0);
                }
                filled += rows;
            }
            pages.push(start..checks.len());
            pages
        })
    }

    pub fn subject(&self, at: SubjectId) -> String {
        self.routes.subject(&self.assessment.subjects[at].subject, 0)
    }

    /// The page that shows a check, without the check's anchor.
    pub fn page_of(&self, CheckId(subject, at): CheckId) -> String {
        let page = self.pages_of(subject).partition_point(|page| page.end <= at);
        self.routes.subject(&self.assessment.subjects[subject].subject, page)
    }

    pub fn check(&self, at: CheckId) -> String {
        [&self.page_of(at), "#", &check_anchor(&self.assessment.subjects[at].id)].concat()
    }

    /// The list of the tests that fail with the same cause as the test `at`. If the test has none, the test itself.
    pub fn same_cause(&self, at: CheckId) -> String {
        let verdicts = &self.assessment.subjects[at.0];
        match self.assessment.subjects[at].cause.map(|cause| &verdicts.causes[cause][..]) {
            Some(&[first, second, ..]) => {
                let anchor = cause_anchor(&verdicts.checks[first].id);
                [&self.page_of(CheckId(at.0, second)), "#", &anchor].concat()
            }
            _ => self.check(at),
        }
    }

    pub fn cell(&self, at: CellId) -> String {
        let (library, cell) = (&self.assessment.subjects[at.0], self.assessment.subjects[at].cell);
        self.routes.cell(&library.subject, &cell.scenario, &cell.provider)
    }

    pub fn item(&self, item: Item) -> String {
        match item {
            Item::Check(at) => self.check(at),
            Item::Cell(at) => self.cell(at),
        }
    }

    /// The page that explains a finding.
    pub fn of(&self, see: See) -> String {
        let (spec, routes) = (&self.assessment.project.spec, self.routes);
        match see {
            See::Check(at) => self.check(at),
            See::Cell(at) => self.cell(at),
            See::Subject(at) => self.subject(at),
            See::Evidence(of @ Provision::Requirement(_)) => routes.requirement(spec.id_of(of)),
            See::Evidence(of @ Provision::Decision(_)) => spec.page_of(of).url.clone(),
            See::Definition(at) => spec.url_of(&spec.requirements[at]),
            See::Release(version) => routes.release(version),
            See::Diagnostics => routes.problems(),
            See::DataFiles => routes.data_files(),
            See::Changes => routes.changes(),
            See::Services => routes.kind(Kind::Service),
            See::Rules => routes.method() + "#gate",
        }
    }
}

/// Estimates a check's size on its page, in rows: one, and more for each detail that is shown. A row stands for under
/// 800 bytes of HTML, and the site cuts each text to a fixed size, so a page of `ROWS` rows stays under 500 kB.
fn rows_taken(check: &Check) -> usize {
    const CARD: usize = 6;
    const ALIKE: usize = 12;
    let has_strip = check.history.outcomes.marks().iter().any(|mark| *mark != Mark::Passed);
    let named =
        check.requirements.len().min(Check::SHOWN) + check.decisions.len().min(Check::SHOWN);
    let place =
        check.cases().filter_map(|case| Some(plain_rows(&case.place.as_ref()?.path.name))).max();
    let line = 1 + plain_rows(&check.id) + place.unwrap_or(0) + named + check.statements.len() / 8;
    let explained = match check.state() {
        State::Passed => 0,
        _ => check.outcome().map_or(0, |outcome| linked_rows(&outcome.explain())),
    };
    let line = line + explained + 2 * usize::from(has_strip);
    if check.is_brief() {
        return line;
    }
    let failures = check.failures().into_iter().take(Check::SHOWN);
    let output = check.output().into_iter().take(Check::SHOWN).map(|(.., text)| text);
    let trials = check.deciding_trials().map(|judged| &judged.trial.output);
    let texts =
        failures.flat_map(|failure| [&failure.message, &failure.trace]).chain(output).chain(trials);
    let texts: usize = texts.map(|text| 1 + linked_rows(text)).sum();
    let reports = check.statements.iter().take(Check::SHOWN).filter(|_| check.statements.len() > 1);
    let reports: usize = reports.map(|report| linked_rows(&report.outcome.explain())).sum();
    let declared = check
        .declarations()
        .iter()
        .map(|terms| 4 + linked_rows(&terms.reason) + plain_rows(&terms.constraint));
    // Besides its heading, a card may have the id in its summary, in a table's row and in its command.
    let ids =
        2 * plain_rows(&check.id) + check.command().map_or(0, |command| 1 + plain_rows(command));
    let alike = check.cause.map_or(0, |_| if check.listing == Listing::Repeat { 2 } else { ALIKE });
    line + CARD + 2 * check.trials.len() + texts + reports + declared.sum::<usize>() + ids + alike
}

/// The rows for a text that is only escaped, which makes one byte into six at most.
fn plain_rows(text: &Text) -> usize {
    text.shown().len() / 120
}

/// The rows for a text in which each id becomes a link. However long the text is, the site keeps its HTML to 12 rows.
fn linked_rows(text: &str) -> usize {
    (text.len() / 10).min(12)
}

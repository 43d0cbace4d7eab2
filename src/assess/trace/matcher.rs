//! Which subjects, checks and cells a link names.

use std::mem::replace;

use foldhash::HashMap;

use crate::assess::model::{CheckId, Item, SubjectId, Verdicts};
use crate::evidence::facts::policy::Link;
use crate::glob::{GlobIndex, Pattern};

/// The checks and cells that one link names.
pub fn named_by(link: &Link, subjects: &[Verdicts]) -> Vec<Item> {
    let mut matcher = Matcher::new(subjects, [link].into_iter());
    matcher.subjects(link).into_iter().flat_map(|verdicts| matcher.items(verdicts, link)).collect()
}

pub struct Matcher<'m> {
    subjects: &'m [Verdicts<'m>],
    subject_index: GlobIndex<'m>,
    /// An index of the checks of all subjects, which are numbered in one sequence.
    check_index: GlobIndex<'m>,
    /// The number of each subject's first check in `check_index`.
    starts: Vec<usize>,
    /// Each subject's checks by id. A subject is added when a link first names one of its checks without a wildcard.
    checks_by_id: HashMap<SubjectId, HashMap<&'m str, CheckId>>,
}

impl<'m> Matcher<'m> {
    pub fn new(subjects: &'m [Verdicts<'m>], links: impl Iterator<Item = &'m Link>) -> Self {
        let (of_subjects, mut of_checks): (Vec<_>, Vec<&Pattern>) =
            links.map(|link| (&link.subject, &link.assertion)).unzip();
        of_checks.retain(|pattern| pattern.literal().is_none());
        let checks = subjects.iter().flat_map(|verdicts| &verdicts.checks).enumerate();
        let spellings = checks.flat_map(|(at, check)| check.spellings().map(move |id| (at, id)));
        let counts = subjects.iter().map(|verdicts| verdicts.checks.len());
        let ids = subjects.iter().map(|verdicts| verdicts.subject.id());
        Self {
            subject_index: GlobIndex::new(of_subjects, ids.enumerate()),
            check_index: GlobIndex::new(of_checks, spellings),
            starts: counts.scan(0, |next, count| Some(replace(next, *next + count))).collect(),
            checks_by_id: HashMap::default(),
            subjects,
        }
    }

    pub fn subjects(&self, link: &Link) -> Vec<&'m Verdicts<'m>> {
        let candidates = self.subject_index.candidates(&link.subject, 0..self.subjects.len());
        let candidates = candidates.into_iter().map(|at| &self.subjects[at]);
        candidates.filter(|verdicts| link.subject.matches(verdicts.subject.id())).collect()
    }

    pub fn items(&mut self, verdicts: &'m Verdicts<'m>, link: &Link) -> Vec<Item> {
        let (Verdicts { at, checks, .. }, pattern) = (verdicts, &link.assertion);
        let cells = verdicts.cells().filter(|(_, graded)| pattern.matches(&graded.id));
        let cells = cells.map(|(at, _)| Item::Cell(at));
        if let Some(id) = pattern.literal() {
            let by_id =
                self.checks_by_id.entry(*at).or_insert_with(|| verdicts.checks_by_spelling());
            return cells.chain(by_id.get(id).copied().map(Item::Check)).collect();
        }
        let start = self.starts[at.0];
        let candidates = self.check_index.candidates(pattern, start..start + checks.len());
        let matching = (candidates.into_iter().map(|number| &checks[number - start]))
            // A smoke check's pass proves nothing, so a wildcard skips it. A link must give its exact id.
            .filter(|check| !check.is_smoke || check.has_verdict())
            .filter(|check| check.spellings().any(|id| pattern.matches(id)));
        cells.chain(matching.map(|check| Item::Check(check.at))).collect()
    }
}

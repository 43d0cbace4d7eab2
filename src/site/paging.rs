//! Which of its subject's pages shows each check.

use rayon::prelude::*;

use crate::assess::{Check, Listing};
use crate::route::{Routes, check_anchor};
use crate::verdict::{Mark, Subject};

/// About how much of a long list goes on one page.
pub(super) const PAGE_BYTES: usize = 300_000;

/// Gives each check its page and its URL. It renders nothing, so `gate` can link to checks too.
pub fn address(checks: &mut [Check], subject: &Subject, routes: &Routes) {
    let sizes: Vec<_> = checks.par_iter().map(bytes_shown).collect();
    let (mut pages, mut filled) = (vec![routes.subject(subject, 0)], 0);
    for (check, bytes) in checks.iter_mut().zip(sizes) {
        if filled > 0 && filled + bytes > PAGE_BYTES {
            pages.push(routes.subject(subject, pages.len()));
            filled = 0;
        }
        filled += bytes;
        check.page = pages.len() - 1;
    }
    checks.par_iter_mut().for_each(|check| {
        check.url = [&pages[check.page], "#", &check_anchor(&check.id)].concat();
    });
}

/// A generous guess at how much HTML a check takes.
fn bytes_shown(check: &Check) -> usize {
    let outcomes =
        check.statements.iter().take(Check::SHOWN).map(|it| html_bytes(&it.outcome.explain()));
    let cells = check.statements.iter().filter(|it| it.env.is_some()).count() * 70;
    // A place is written twice, once in a link; each run of one outcome in a history is too.
    let about = check.place().map_or(0, |(_, place)| 220 + 4 * place.path.name.len())
        + check.duration_ms().map_or(0, |_| 50)
        + match check.history.outcomes.marks() {
            marks if marks.iter().all(|it| *it == Mark::Passed) => 0,
            marks => 330 + 70 * marks.chunk_by(|a, b| a == b).count(),
        };
    let always = 280 + about + cells + html_bytes(&check.id.shown()) + outcomes.sum::<usize>();
    if check.is_brief() {
        return always;
    }
    let failures = check.cases().flat_map(|case| &case.failures).take(Check::SHOWN);
    let failures =
        failures.map(|it| 100 + html_bytes(&it.message.shown()) + html_bytes(&it.trace.shown()));
    let trials = check
        .trials
        .iter()
        .map(|it| if it.decides { 1500 + html_bytes(&it.trial.output.shown()) } else { 400 });
    always
        + 1000
        + check.cause.map_or(0, |_| if check.listing == Listing::Repeat { 600 } else { 3000 })
        + check.planned.map_or(0, |it| 1500 + html_bytes(&it.check.asked.shown()))
        + check.definition.map_or(0, |_| 2000)
        + failures.chain(trials).sum::<usize>()
}

/// The most bytes that `text` takes as HTML.
pub(super) fn html_bytes(text: &str) -> usize {
    text.len() + 5 * text.bytes().filter(|byte| b"<>&\"'".contains(byte)).count()
}

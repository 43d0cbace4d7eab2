//! What a subject's pages have for working through many tests: sections, rankings, and a list of names to filter.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::Serialize;

use crate::assess::{Check, Listing, Verdicts};
use crate::diagnostic::Fallible;
use crate::route::{cause_anchor, check_anchor};
use crate::site::context::Site;
use crate::site::view::{Card, CheckLine, PageLink, check_link};
use crate::verdict::Label;
use crate::words::abridge;

/// A subject with fewer checks can be read at a glance, so its page has no filter and no ranking by time.
const MANY_CHECKS: usize = 10;
const RANKED: usize = 8;
const NAMES_ON_A_PAGE: usize = 40;
const NAME_BYTES_ON_A_PAGE: usize = 6000;
const NAMES_IN_A_FILE: usize = 2000;

#[derive(Serialize)]
pub struct Section<'a> {
    listing: Listing,
    /// For tests that repeat an earlier test's failure: the anchor of their heading, and a link to the earlier test.
    cause: Option<(String, PageLink)>,
    cards: Vec<Card<'a>>,
}

/// Where a section starts, and how many checks it has on all pages.
#[derive(Serialize)]
pub struct SectionStart {
    listing: Listing,
    page: String,
    count: usize,
}

pub fn section_starts(site: &Site, verdicts: &Verdicts) -> Vec<SectionStart> {
    let start = |all: &[Check]| SectionStart {
        listing: all[0].listing,
        page: site.addresses.page_of(all[0].at),
        count: all.len(),
    };
    verdicts.checks.chunk_by(|a, b| a.listing == b.listing).map(start).collect()
}

/// The cards of one page, under their headings. A card is the box that shows one check in full.
pub fn sections<'a>(site: &Site<'a>, verdicts: &Verdicts, full: &[&'a Check]) -> Vec<Section<'a>> {
    let repeated = |check: &Check| check.cause.filter(|_| check.listing == Listing::Repeat);
    let section = |alike: &[&'a Check<'a>]| Section {
        listing: alike[0].listing,
        cause: repeated(alike[0]).map(|cause| {
            let first = &verdicts.checks[verdicts.causes[cause][0]];
            (cause_anchor(&first.id), check_link(site, first.at))
        }),
        cards: alike.iter().map(|check| Card::new(site, verdicts, check)).collect(),
    };
    full.chunk_by(|a, b| a.listing == b.listing && repeated(a) == repeated(b))
        .map(section)
        .collect()
}

pub fn flakiest<'a>(site: &Site<'a>, verdicts: &'a Verdicts) -> Vec<CheckLine<'a>> {
    ranked(site, verdicts, |check| check.history.unsteadiness())
}

pub fn slowest<'a>(site: &Site<'a>, verdicts: &'a Verdicts) -> Vec<CheckLine<'a>> {
    let has_many = verdicts.checks.len() >= MANY_CHECKS;
    ranked(site, verdicts, |check| check.duration_ms().filter(|_| has_many).unwrap_or(0) as usize)
}

/// The checks with the highest `score`, such as the slowest tests. A check whose score is zero is left out.
fn ranked<'a>(
    site: &Site<'a>,
    verdicts: &'a Verdicts,
    score: impl Fn(&Check) -> usize,
) -> Vec<CheckLine<'a>> {
    let scored = verdicts.checks.iter().map(|check| (score(check), check));
    let mut scored: Vec<_> = scored.filter(|(score, _)| *score > 0).collect();
    scored.sort_by_key(|(score, _)| Reverse(*score));
    let line = |(_, check): (_, &'a Check<'a>)| {
        let mut line = CheckLine::on_its_page(site, check);
        line.id = abridge(&check.id, 200);
        line
    };
    scored.into_iter().take(RANKED).map(line).collect()
}

/// How many scripts hold the names of the subject's checks, for the filter.
pub fn name_files(verdicts: &Verdicts) -> usize {
    let count = verdicts.checks.len();
    let bytes = || verdicts.checks.iter().map(|check| check.id.len()).sum::<usize>();
    let fits_on_page = count <= NAMES_ON_A_PAGE && bytes() <= NAME_BYTES_ON_A_PAGE;
    if count < MANY_CHECKS || fits_on_page { 0 } else { count.div_ceil(NAMES_IN_A_FILE) }
}

/// The data that the name filter searches. Consecutive checks with the same page, state and file form one
/// entry, which lists their ids and anchors.
fn names<'c>(site: &Site, checks: &'c [Check<'c>]) -> impl Serialize + use<'c> {
    let page = |check: &Check| site.addresses.page_of(check.at);
    let file =
        |check: &Check<'c>| check.cases().find_map(|case| Some(&case.place.as_ref()?.path.name));
    let stretches =
        checks.chunk_by(|a, b| a.state() == b.state() && file(a) == file(b) && page(a) == page(b));
    let stretches = stretches.map(|alike| {
        let names = alike.iter().map(|check| (check.id.shown(), check_anchor(&check.id)));
        let file = file(&alike[0]).map(|name| abridge(name, 200)).unwrap_or_default();
        let Label { tone, glyph, word, .. } = alike[0].state().label();
        (page(&alike[0]), tone, format!("{glyph} {word}"), names.collect::<Vec<_>>(), file)
    });
    stretches.collect::<Vec<_>>()
}

/// The name filter's data as JSON to embed in the page, for a subject with too few checks to need a separate script.
pub fn names_on_page(site: &Site, verdicts: &Verdicts) -> Option<String> {
    let has_few = verdicts.checks.len() >= MANY_CHECKS && name_files(verdicts) == 0;
    has_few.then(|| serde_json::to_string(&names(site, &verdicts.checks)).unwrap_or_default())
}

pub fn write_names(site: &Site, verdicts: &Verdicts) -> Fallible<()> {
    let chunks = verdicts.checks.par_chunks(NAMES_IN_A_FILE).take(name_files(verdicts));
    chunks.enumerate().try_for_each(|(number, checks)| {
        let url = format!("{}{number}.js", site.routes.names(&verdicts.subject));
        site.files.put_call(&url, "proofbookNames", &(number, names(site, checks)))
    })
}

//! The other tests that fail with the same cause as one test.

use serde::Serialize;

use super::{Listed, PageLink};
use crate::assess::{CheckId, same_cause};
use crate::site::context::Site;
use crate::words::abridge;

const NAMED: usize = 5;

#[derive(Serialize)]
pub struct Alike {
    /// Such as "9 other tests have the same cause".
    words: String,
    tests: Listed<PageLink>,
    /// The heading under which all those tests are listed.
    url: String,
}

impl Alike {
    /// `None` if `others` is empty.
    pub fn new(site: &Site, others: &[CheckId]) -> Option<Self> {
        Some(Self {
            url: site.addresses.same_cause(*others.first()?),
            words: same_cause(others.len()),
            tests: Listed::new(others, NAMED, |at| check_link(site, *at)),
        })
    }
}

pub fn check_link(site: &Site, at: CheckId) -> PageLink {
    PageLink::new(abridge(&site.assessment.subjects[at].id, 200), site.addresses.check(at))
}

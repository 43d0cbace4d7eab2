//! What every page needs while it is rendered.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::files::Files;
use super::ids::Ids;
use super::print::Print;
use super::search::Search;
use super::theme::Theme;
use crate::address::Addresses;
use crate::assess::{Assessment, Expiry, Finding};
use crate::project::Project;
use crate::route::Routes;
use crate::source::git::Checkout;
use crate::spec::nav::Nav;
use crate::verdict::Subject;

pub struct Site<'a> {
    pub project: &'a Project,
    pub assessment: &'a Assessment<'a>,
    pub routes: &'a Routes,
    pub addresses: Addresses<'a>,
    pub ids: Arc<Ids>,
    pub theme: Theme,
    pub expiry: Expiry<'a>,
    pub checkout: Option<Checkout>,
    /// The sidebar that generated pages show, such as the readiness page.
    pub report_nav: Nav,
    pub findings: BTreeMap<&'a Subject, Vec<&'a Finding<'a>>>,
    /// The most checks that are named for one requirement, on its page and in `matrix.csv`.
    pub checks_per_requirement: usize,
    /// For each requirement, whether the requirement has a page of its own.
    pub has_page: Vec<bool>,
    pub search: Search,
    /// `None` if there is to be no print page.
    pub print: Option<Print>,
    pub files: Files<'a>,
    /// The URL of each page, and whether the sitemap is to leave the page out.
    pub pages: Mutex<Vec<(String, bool)>>,
    /// The drawn diagrams, by URL. They are written after the pages.
    pub diagrams: Mutex<BTreeMap<String, String>>,
}

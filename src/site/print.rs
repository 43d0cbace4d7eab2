//! `print.html`: every page of the specification on one page.
//!
//! A page is rendered once. Its HTML is kept, with its ids and links changed to suit their new place.

use std::collections::BTreeMap;
use std::sync::Mutex;

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;
use serde::Serialize;

use super::files::lock;
use crate::project::Project;
use crate::publish::Sink;
use crate::route::{OutPath, PRINT, url};
use crate::source::git::Checkout;
use crate::source::limits;
use crate::spec::{Origin, Page, Spec, dead_ends, html};

pub struct Print {
    /// The position of each page on the print page, counted from 1, by the page's URL.
    places: HashMap<String, usize>,
    /// Links to anchors that do not exist. On the print page, such a link still leads to the
    /// separate page that it names.
    dead_ends: HashSet<String>,
    chapters: Mutex<BTreeMap<usize, String>>,
}

/// The first sheet, which says what this is a print of.
#[derive(Serialize)]
pub struct Cover<'a> {
    as_of: Date,
    commit: Option<&'a str>,
    short_commit: Option<&'a str>,
    /// The day of the commit.
    date: Option<&'a str>,
    /// Whether a printed page differs from what the commit holds.
    is_changed: bool,
    contents: Vec<ContentsLine<'a>>,
}

#[derive(Serialize)]
struct ContentsLine<'a> {
    title: &'a str,
    depth: usize,
    /// The page's position on the print page. `None` for a heading that only groups pages, such as a folder's name.
    place: Option<usize>,
}

impl Print {
    /// `None` if printing is turned off, the pages are too large, or another file has the print page's address.
    pub fn new(project: &Project, sink: &dyn Sink) -> Option<Self> {
        let spec = &project.spec;
        let bytes: usize = spec.pages.iter().map(|page| page.text.len()).sum();
        let is_taken = spec.pages.iter().any(|page| page.url.eq_ignore_ascii_case(PRINT))
            || sink.is_taken(&OutPath::new(PRINT)?);
        let is_off = project.config.html.print.enable == Some(false);
        if is_off || is_taken || bytes as u64 > limits::PRINT_BYTES {
            return None;
        }
        let written = spec.pages.iter().filter(|page| !matches!(page.origin, Origin::Generated));
        let listed = written.filter(|page| page.is_listed());
        let mut urls: Vec<_> = listed.map(|page| &page.url).collect();
        // A page that a book's summary leaves out comes last.
        urls.sort_by_key(|url| spec.nav.find(url).unwrap_or(usize::MAX));
        let places = urls.into_iter().cloned().zip(1..).collect();
        let dead_ends = dead_ends(spec).cloned().collect();
        Some(Self { places, dead_ends, chapters: Mutex::default() })
    }

    /// `main` is the HTML of the page at `from`, without its frame.
    pub fn add(&self, from: &str, main: &str) {
        let Some(&place) = self.places.get(from) else { return };
        let link = |url: &str| self.link(from, url).or_else(|| Some(url.into()));
        let moved = html::replace_tags(main, |tag| tag.rewritten(|id| anchor(place, id), link));
        lock(&self.chapters).insert(place, moved);
    }

    /// The HTML of each page, with the page's place.
    pub fn take_chapters(&self) -> Vec<(usize, String)> {
        std::mem::take(&mut *lock(&self.chapters)).into_iter().collect()
    }

    pub fn cover<'a>(&self, project: &'a Project, checkout: Option<&'a Checkout>) -> Cover<'a> {
        let Spec { pages, nav, .. } = &project.spec;
        let printed = || pages.iter().filter(|page| self.places.contains_key(&page.url));
        let in_menu = nav.nodes.iter().filter_map(|node| {
            let place = node.url.as_ref().and_then(|url| self.places.get(url)).copied();
            let line =
                ContentsLine { title: &node.title, depth: nav.trail(node.parent).len(), place };
            let is_heading = !node.children.is_empty() || node.is_divider && !node.title.is_empty();
            (place.is_some() || is_heading).then_some(line)
        });
        let others =
            printed().filter(|page| nav.find(&page.url).is_none()).map(|page| ContentsLine {
                title: &page.title,
                depth: 0,
                place: self.places.get(&page.url).copied(),
            });
        Cover {
            as_of: project.config.policy.as_of,
            commit: checkout.map(|git| &*git.commit),
            short_commit: checkout.and_then(|git| git.commit.get(..7)),
            date: checkout.map(|git| &*git.date),
            is_changed: checkout.is_some_and(|git| {
                printed().flat_map(Page::files).any(|file| git.has_changed(file))
            }),
            contents: in_menu.chain(others).collect(),
        }
    }

    /// Where a link on the page at `from` must lead from the print page. `None` if the link needs no change.
    fn link(&self, from: &str, href: &str) -> Option<String> {
        if href.starts_with('/') || url::scheme(href).is_some() {
            return None;
        }
        let (path, rest) = href.split_at(href.find(['#', '?']).unwrap_or(href.len()));
        let target =
            if path.is_empty() { from.into() } else { url::join(url::split(from).0, path) };
        let whole = [&target, rest].concat();
        let place = self.places.get(&target).filter(|_| !self.dead_ends.contains(&whole));
        Some(match (place, rest.split_once('#')) {
            (Some(place), None | Some((_, "" | "top"))) => format!("#page-{place}"),
            (Some(place), Some((_, id))) => format!("#{}", anchor(*place, id)),
            (None, _) => whole,
        })
    }
}

/// The id on the print page has the page's position in it, because two pages may each have a heading "Context".
fn anchor(place: usize, id: &str) -> String {
    format!("page-{place}-{id}")
}

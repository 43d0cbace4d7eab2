//! The files in the source folder that must stay off the site: drafts, and what git ignores or MkDocs excludes.
//!
//! No diagnostic names such a file unless a page names it, because diagnostics are published too.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::markdown::Dialect;
use super::other_sites::OtherSites;
use super::summary::Item;
use super::{Page, nav};
use crate::config::Config;
use crate::diagnostic::{Fallible, Problem};
use crate::source::walk::{FoundPath, Listing, is_markdown};

#[derive(Default)]
pub struct Withheld {
    /// The files that git ignores, by their path in the site. A page may still show such a file as an image.
    pub ignored: BTreeMap<String, PathBuf>,
    /// The paths of the pages that their authors keep off the site.
    pub drafts: HashSet<String>,
    pub(super) sites: OtherSites,
    /// Pages that were left out unread, and that git may track. `take_drafts` reads them to learn their ids.
    unread: Vec<FoundPath>,
}

impl Withheld {
    /// Takes out of `listing` what git ignores and what MkDocs leaves out. An ignored page stays if the
    /// navigation or the configuration names it, since such a page is generated and not private.
    pub fn take(
        listing: &mut Listing,
        summary: Option<&[Item]>,
        config: &Config,
    ) -> Fallible<Self> {
        let layout = &config.layout;
        let mut withheld = Self { sites: OtherSites::find(listing, layout)?, ..Self::default() };
        let chapters = summary.into_iter().flatten().flat_map(|item| item.path.clone());
        let mut named: HashSet<_> = chapters.collect();
        named.extend(config.mkdocs.iter().flat_map(|mkdocs| nav::mkdocs::paths(&mkdocs.keys.nav)));
        let is_named = |file: &FoundPath| {
            named.contains(&file.relative) && is_markdown(&file.relative)
                || layout.specs.iter().any(|spec| layout.root.join(&spec.glob) == file.path)
        };
        let is_private = listing.files.par_iter().map(|file| layout.is_private(&file.path));
        let is_private: Vec<_> = is_private.collect();
        for (file, is_private) in std::mem::take(&mut listing.files).into_iter().zip(is_private) {
            let is_ignored = is_private && !is_named(&file);
            let is_excluded = withheld.sites.exclude(&file.path);
            if !is_ignored && !is_excluded {
                listing.files.push(file);
                continue;
            }
            let is_page = is_markdown(&file.relative);
            if is_page && !(is_ignored && layout.ignores.is_certain()) {
                withheld.unread.push(file.clone());
            }
            if is_excluded {
                withheld.drafts.extend(is_page.then_some(file.relative));
            } else {
                withheld.ignored.insert(file.relative, file.path);
            }
        }
        listing.refused.retain(|(file, _)| {
            !layout.is_private(&file.path) && !withheld.sites.exclude(&file.path)
        });
        Ok(withheld)
    }

    /// Removes the pages that say `draft: true`, and Docusaurus's partials, such as `_intro.md`.
    /// Returns the ids that unpublished pages define, since a range of goals must not skip them.
    pub fn take_drafts(
        &mut self,
        pages: &mut Vec<Page>,
        dialect: Dialect,
        config: &Config,
    ) -> HashSet<String> {
        let mut drafts =
            Vec::from_iter(pages.extract_if(.., |page| page.front_matter.is_set("draft")));
        let lost = warn_of_lost_requirements(pages);
        let partials =
            Vec::from_iter(pages.extract_if(.., |page| self.sites.is_partial(&page.path)));
        // A partial that a page shows is published as a part of that page, which defines the partial's requirements.
        let includes = pages.iter().flat_map(|page| &page.includes);
        let shown: HashSet<_> =
            includes.filter(|file| file.is_partial).map(|file| &file.path).collect();
        drafts.extend(partials.into_iter().filter(|page| !shown.contains(&page.path)));
        self.drafts.extend(drafts.iter().map(|page| page.source.clone()));
        let read = |file| Page::read(file, dialect, &self.sites, config);
        drafts.par_extend(self.unread.par_drain(..).map(read));
        let defined = drafts.into_iter().flat_map(|page| page.outline.definitions);
        defined.map(|rule| rule.id).chain(lost).collect()
    }

    /// How many pages git ignores.
    pub fn ignored_pages(&self) -> usize {
        self.ignored.keys().filter(|name| is_markdown(name)).count()
    }
}

/// Warns of each requirement that a partial defines, and that a page which shows the partial does not define, as when
/// the partial's tag is in a comment. Returns the ids of those requirements.
fn warn_of_lost_requirements(pages: &mut [Page]) -> Vec<String> {
    let by_path = LazyCell::new(|| HashMap::from_iter(pages.iter().map(|page| (&page.path, page))));
    let mut lost = Vec::new();
    for (at, page) in pages.iter().enumerate().filter(|(_, page)| !page.includes.is_empty()) {
        let mut seen: HashSet<_> = page.outline.definitions.iter().map(|rule| &rule.id).collect();
        for file in page.includes.iter().filter(|file| file.is_partial) {
            let own = by_path
                .get(&file.path)
                .into_iter()
                .flat_map(|partial| &partial.outline.definitions);
            lost.extend(
                own.filter(|rule| seen.insert(&rule.id))
                    .map(|rule| (at, file.range.start, rule.id.clone())),
            );
        }
    }
    for (at, offset, id) in &lost {
        let problem = Problem::new(
            format!("this partial defines {id}, which is not read as a requirement here"),
            "Put the partial's tag at the start of a line, outside any comment; or remove the tag and its import.",
        );
        let warning = pages[*at].warning("unread-syntax", *offset, problem);
        pages[*at].diagnostics.push(warning);
    }
    lost.into_iter().map(|(_, _, id)| id).collect()
}

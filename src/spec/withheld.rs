//! The files beside the pages that were never meant for the site.
//!
//! No diagnostic names one unless a page does, because diagnostics are published too.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::excluded_docs::ExcludedDocs;
use super::summary::Item;
use super::{Page, nav};
use crate::config::Config;
use crate::diagnostic::Fallible;
use crate::route::url;
use crate::source::regex;
use crate::source::walk::{Entry, Listing, is_markdown};

#[derive(Default)]
pub struct Withheld {
    /// The files that git ignores, by their place in the site. A page may still show one as an image.
    pub ignored: BTreeMap<String, PathBuf>,
    /// The places of the pages that their authors keep off the site.
    pub drafts: HashSet<String>,
    pub(super) excluded: ExcludedDocs,
}

impl Withheld {
    /// Takes out of `listing` what git ignores and what MkDocs leaves out. An ignored page stays if
    /// the author has named it, since it is then a generated one.
    pub fn take(
        listing: &mut Listing,
        summary: Option<&[Item]>,
        config: &Config,
    ) -> Fallible<Self> {
        let (layout, mut withheld) = (&config.layout, Self::default());
        withheld.excluded = ExcludedDocs::read(layout)?;
        let mut named: HashSet<_> =
            summary.into_iter().flatten().flat_map(|it| it.path.clone()).collect();
        named.extend(config.mkdocs.iter().flat_map(|mkdocs| nav::mkdocs::paths(&mkdocs.keys.nav)));
        let is_named = |entry: &Entry| {
            named.contains(&entry.relative) && is_markdown(&entry.relative)
                || layout.specs.iter().any(|spec| layout.root.join(&spec.glob) == entry.path)
        };
        let is_private = listing.files.par_iter().map(|entry| layout.is_private(&entry.path));
        let is_private: Vec<_> = is_private.collect();
        for (entry, is_private) in std::mem::take(&mut listing.files).into_iter().zip(is_private) {
            if withheld.excluded.has(&entry.path) {
                withheld.drafts.extend(Some(entry.relative).filter(|name| is_markdown(name)));
            } else if is_private && !is_named(&entry) {
                withheld.ignored.insert(entry.relative, entry.path);
            } else {
                listing.files.push(entry);
            }
        }
        listing.refused.retain(|(entry, _)| {
            !layout.is_private(&entry.path) && !withheld.excluded.has(&entry.path)
        });
        Ok(withheld)
    }

    /// Takes out the pages that say `draft: true`, and those that Docusaurus gives no address.
    pub fn take_drafts(&mut self, pages: &mut Vec<Page>, config: &Config) {
        let is_docusaurus = config.layout.src.ancestors().take(2).any(has_docusaurus);
        // An imported page is part of another, and its requirements must not leave the gate.
        let imported: HashSet<_> = (pages.iter().filter(|page| is_docusaurus && !page.is_draft()))
            .flat_map(|page| regex!(r#"from\s+['"]([^'"\n]+)"#).captures_iter(&page.text))
            .map(|import| url::split(&import[1]).1.to_owned())
            .collect();
        let is_partial = |page: &Page| {
            page.source.split('/').any(|name| name.starts_with('_'))
                && page.path.starts_with(&config.layout.src)
                && !imported.contains(url::split(&page.source).1)
        };
        let drafts =
            pages.extract_if(.., |page| page.is_draft() || is_docusaurus && is_partial(page));
        self.drafts.extend(drafts.map(|page| page.source));
    }

    /// How many pages git ignores.
    pub fn ignored_pages(&self) -> usize {
        self.ignored.keys().filter(|name| is_markdown(name)).count()
    }
}

fn has_docusaurus(folder: &Path) -> bool {
    let extensions = ["js", "ts", "mjs", "cjs", "mts", "cts"];
    extensions.iter().any(|it| folder.join(format!("docusaurus.config.{it}")).is_file())
}

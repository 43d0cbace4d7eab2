//! One page of the specification.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::decision::Header;
use super::front_matter::FrontMatter;
use super::gaps::Gaps;
use super::include::Included;
use super::line_map::LineMap;
use super::markdown::PageText;
use super::paths::{HOME, NOT_FOUND};
use super::scan::Outline;
use crate::config::Syntax;
use crate::diagnostic::{Diagnostic, Problem};
use crate::route::url;
use crate::source::text::Lines;

#[derive(Default)]
pub struct Page {
    /// The page's path in the site. For most pages this is the file, from the source folder.
    /// For a generated index, it is the folder and a `/`.
    pub source: String,
    /// The file, from the project's root.
    pub file: String,
    /// The path of a README or index beside the page that is only a symbolic link to the page.
    pub(super) alias: Option<String>,
    pub path: PathBuf,
    /// The hash of the file's bytes. Empty if the file could not be opened.
    pub sha256: String,
    pub url: String,
    pub title: String,
    /// The page's name in menus, if that is not its title, as when `sidebar_label` sets it.
    pub(super) label: Option<String>,
    pub origin: Origin,
    /// The Markdown, without front matter and with includes expanded.
    pub text: PageText,
    pub front_matter: FrontMatter,
    pub outline: Outline,
    pub includes: Vec<Included>,
    pub diagnostics: Vec<Diagnostic>,
    /// Another tool's syntax in which the page seems to define requirements, when no syntax is turned on for the page.
    pub(super) unread_syntax: Option<Syntax>,
    pub(super) gaps: Gaps,
    /// The pieces of code that were left out of the page's MDX, each with its offset.
    pub(super) left_out: Vec<(String, usize)>,
    pub(super) header: Option<Box<Header>>,
    /// Where each link leads, sorted by how the link is written.
    pub(super) targets: Vec<(String, Target)>,
    pub(super) line_map: LineMap,
    /// The line breaks of `text`, which are found when the first line number is needed.
    pub(super) lines: OnceLock<Lines>,
}

#[derive(Default)]
pub enum Origin {
    Written,
    /// An index that we make for a folder whose author wrote no index.
    #[default]
    Generated,
    Unreadable(Problem),
}

/// Where a link leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A URL relative to the site's root.
    Site(String),
    /// The URL of a page that proofbook generates, relative to the site's root.
    Generated(String),
    /// A URL that is used as it stands.
    Verbatim(String),
    Broken,
}

impl Page {
    pub fn folder(&self) -> &str {
        url::split(&self.source).0
    }

    pub fn is_index(&self) -> bool {
        url::split(&self.url).1 == HOME
    }

    /// Whether the page is only for readers who have its address: no menu or search leads to the page.
    pub fn is_unlisted(&self) -> bool {
        self.front_matter.is_set("unlisted")
    }

    /// Whether menus, search and the print page have the page.
    pub fn is_listed(&self) -> bool {
        self.url != NOT_FOUND && !self.is_unlisted()
    }

    /// Whether the page is a `spec.md` that defines the requirements of the feature that its folder names.
    pub fn is_feature_spec(&self) -> bool {
        let mut details = self.outline.definitions.iter().flat_map(|defined| &defined.details);
        url::split(&self.source).1 == "spec.md" && details.any(|details| details.folder.is_some())
    }

    /// The page's own file, and the files whose text the page includes.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.path].into_iter().chain(self.includes.iter().map(|included| &included.path))
    }

    /// The path that the page stands for in navigation. An index stands for its folder.
    pub(super) fn place(&self) -> &str {
        if self.is_index() { self.folder() } else { &self.source }
    }

    /// The folder under which the page is listed. An index is listed in the folder above its own.
    pub fn listed_in(&self) -> &str {
        url::split(self.place()).0
    }

    /// The line of the page's file that has this offset of `text`.
    pub(super) fn line(&self, offset: usize) -> usize {
        self.line_map.source_line(self.lines.get_or_init(|| Lines::new(&self.text)).at(offset))
    }

    pub fn line_finder(&self) -> impl Fn(usize) -> usize + '_ {
        |offset| self.line(offset)
    }

    /// A warning about what is at this offset of `text`.
    pub(super) fn warning(
        &self,
        code: &'static str,
        offset: usize,
        problem: Problem,
    ) -> Diagnostic {
        problem.at(self.line(offset)).warning(code, &self.file)
    }

    /// Whether the page embeds the file at the address `written` as an image, video or audio.
    pub(super) fn shows(&self, written: &str) -> bool {
        self.outline.links.iter().any(|link| link.is_shown && link.written == written)
    }

    /// Where a link written on this page leads. `None` for a link that was not scanned.
    pub fn target(&self, written: &str) -> Option<&Target> {
        let index = self.targets.binary_search_by(|(known, _)| known.as_str().cmp(written)).ok()?;
        Some(&self.targets[index].1)
    }

    /// Each link to a generated page, with its line. These are checked later, once the generated pages are known.
    pub fn links_to_generated(&self) -> Vec<(&str, usize)> {
        let generated = self.outline.links.iter().filter_map(|link| {
            let Target::Generated(url) = self.target(&link.written)? else { return None };
            Some((url.as_str(), self.line(link.offset)))
        });
        generated.collect()
    }
}

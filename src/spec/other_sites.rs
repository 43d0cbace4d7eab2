//! What MkDocs and Docusaurus would keep off their own sites.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;

use crate::config::{Layout, MKDOCS_FILES};
use crate::diagnostic::{Fallible, Problem};
use crate::source::walk::{self, Listing, slashes};
use crate::source::{self, limits};
use crate::words::regex;

#[derive(Default)]
pub struct OtherSites {
    /// The patterns of each `exclude_docs` and each `draft_docs`.
    excluded: Vec<Vec<Gitignore>>,
    /// The folders that may hold the pages of each Docusaurus site: the site's own folder, and `docs/` beside that.
    docusaurus: Vec<[PathBuf; 2]>,
}

#[derive(Default, Deserialize)]
struct Keys {
    docs_dir: Option<String>,
    exclude_docs: Option<String>,
    draft_docs: Option<String>,
    #[serde(rename = "INHERIT")]
    inherit: Option<String>,
}

impl OtherSites {
    /// Finds and reads each `mkdocs.yml` and `docusaurus.config.*` near the pages: in the source folder, in a folder
    /// above it, or in a direct subfolder of one above, such as `website/` beside `docs/`.
    ///
    /// # Errors
    /// If a configuration file may keep pages off the site and cannot be read. To go on would publish those pages.
    pub fn find(listing: &Listing, layout: &Layout) -> Fallible<Self> {
        let above = layout.src.ancestors().chain([&*layout.root]);
        let above =
            above.filter(|folder| folder.starts_with(&layout.repository)).map(PathBuf::from);
        let children = |folder: PathBuf| {
            folder.read_dir().into_iter().flatten().flatten().map(|child| child.path())
        };
        let beside = above.clone().filter(|folder| *folder != layout.src).flat_map(children);
        let near: Vec<_> = beside.chain(above).flat_map(children).collect();
        let is_configuration = |file: &&PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            (MKDOCS_FILES.contains(&&*name) || name.starts_with("docusaurus.config."))
                && !file.ancestors().any(|path| layout.is_excluded(path))
                && !file.parent().is_some_and(|folder| layout.is_private(folder))
        };
        let files = near.iter().chain(listing.files.iter().map(|file| &file.path));
        let mut sites = Self::default();
        for file in files.filter(is_configuration).collect::<BTreeSet<_>>() {
            if MKDOCS_FILES.iter().any(|name| file.ends_with(name)) {
                sites.excluded.extend(patterns(file, layout)?);
            } else {
                let folders = ["", "../docs"].map(|name| walk::resolve(&file.with_file_name(name)));
                sites.docusaurus.push(folders);
            }
        }
        Ok(sites)
    }

    /// Whether MkDocs leaves out `file`. In a list of patterns, the last pattern that matches decides.
    pub fn exclude(&self, file: &Path) -> bool {
        self.excluded.iter().any(|list| {
            let rules = || list.iter().rev().filter(|rule| file.starts_with(rule.path()));
            let by_file = rules().map(|rule| rule.matched(file, false));
            let by_folder = rules().map(|rule| rule.matched_path_or_any_parents(file, false));
            // A file that a pattern matches directly stays excluded, even if a later `!folder/` brings its folder back.
            by_file.fold(Match::None, Match::or).is_ignore()
                || by_folder.fold(Match::None, Match::or).is_ignore()
        })
    }

    /// The folder of the Docusaurus site that has `file`. Of nested sites, the inner site has the file.
    pub fn docusaurus_of(&self, file: &Path) -> Option<&Path> {
        let holding = self
            .docusaurus
            .iter()
            .filter(|both| both.iter().any(|folder| file.starts_with(folder)));
        holding
            .map(|[site, _]| &**site)
            .max_by_key(|site| (file.starts_with(site), site.as_os_str().len()))
    }

    /// Whether Docusaurus gives `file` no address, because its name or a folder's starts with `_`.
    pub fn is_partial(&self, file: &Path) -> bool {
        let within =
            self.docusaurus.iter().flatten().filter_map(|folder| file.strip_prefix(folder).ok());
        within.flatten().any(|name| name.as_encoded_bytes().starts_with(b"_"))
    }
}

/// The two lists of patterns in one `mkdocs.yml`: `exclude_docs` and `draft_docs`.
fn patterns(file: &Path, layout: &Layout) -> Fallible<Vec<Vec<Gitignore>>> {
    let keys = Keys::read(file, layout, 0)?;
    let folder = slashes(keys.docs_dir.as_deref().unwrap_or("docs"));
    let folder = walk::resolve(&file.with_file_name(folder));
    // MkDocs always leaves out `/templates/`, and applies that pattern first.
    let excluded = format!("/templates/\n{}", keys.exclude_docs.unwrap_or_default());
    let each = |list: String| -> Result<_, ignore::Error> {
        // A comment may follow a pattern, as in some versions of MkDocs's manual.
        let lines = list.lines().map(|line| regex!(r"\s+#.*").replace(line.trim(), ""));
        lines.map(|line| GitignoreBuilder::new(&folder).add_line(None, &line)?.build()).collect()
    };
    let lists = [excluded, keys.draft_docs.unwrap_or_default()].into_iter().map(each);
    lists.collect::<Result<_, _>>().map_err(|error| {
        let hint = "Correct the pattern in `exclude_docs` or `draft_docs`.";
        Problem::new(error.to_string(), hint).error("bad-config", &layout.name(file))
    })
}

impl Keys {
    /// `depth` counts the files that have led here by `INHERIT`.
    fn read(file: &Path, layout: &Layout, depth: usize) -> Fallible<Self> {
        let unreadable = |problem: Problem| {
            let message = format!("this file may keep pages off the site, and {}", problem.message);
            let hint = format!(
                "{} `exclude_docs` and `draft_docs` must be plain text, with a pattern on each line.",
                problem.hint
            );
            Problem { message, hint, ..problem }.error("bad-config", &layout.name(file))
        };
        let text = source::text::read(file).map_err(unreadable)?;
        let own = match source::yaml::parse::<Option<Self>>(&text) {
            Err(_) if !regex!("exclude_docs|draft_docs|INHERIT").is_match(&text) => None,
            parsed => parsed.map_err(unreadable)?,
        };
        let own = own.unwrap_or_default();
        let parent = own.inherit.filter(|_| depth < limits::INCLUDE_DEPTH);
        let parent = parent.map(|name| Self::read(&file.with_file_name(name), layout, depth + 1));
        let parent = parent.transpose()?.unwrap_or_default();
        Ok(Self {
            docs_dir: own.docs_dir.or(parent.docs_dir),
            exclude_docs: own.exclude_docs.or(parent.exclude_docs),
            draft_docs: own.draft_docs.or(parent.draft_docs),
            inherit: None,
        })
    }
}

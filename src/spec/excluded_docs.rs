//! The files that `exclude_docs` and `draft_docs` in `mkdocs.yml` keep off a site.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;

use crate::config::{Layout, MKDOCS_FILES};
use crate::diagnostic::{Fallible, Problem};
use crate::source::{self, limits, regex, walk};

/// A list of patterns for each of the two keys. In a list, the last pattern that matches decides.
#[derive(Default)]
pub struct ExcludedDocs(Vec<Vec<Gitignore>>);

#[derive(Default, Deserialize)]
struct Keys {
    docs_dir: Option<String>,
    exclude_docs: Option<String>,
    draft_docs: Option<String>,
    #[serde(rename = "INHERIT")]
    inherit: Option<String>,
}

impl ExcludedDocs {
    /// # Errors
    /// If the file may leave out pages and cannot be read. To go on would publish those pages.
    pub fn read(layout: &Layout) -> Fallible<Self> {
        let Some(name) = MKDOCS_FILES.into_iter().find(|it| layout.root.join(it).is_file()) else {
            return Ok(Self::default());
        };
        let keys = Keys::read(&layout.root.join(name), layout, 0)?;
        let folder = keys.docs_dir.as_deref().unwrap_or("docs").replace('\\', "/");
        let folder = walk::resolve(&layout.root.join(folder));
        // MkDocs puts a pattern of its own first.
        let excluded = format!("/templates/\n{}", keys.exclude_docs.unwrap_or_default());
        let patterns = |list: String| -> Result<_, ignore::Error> {
            // MkDocs's manual once had a comment after each pattern.
            let lines = list.lines().map(|line| regex!(r"\s+#.*").replace(line.trim(), ""));
            lines
                .map(|line| GitignoreBuilder::new(&folder).add_line(None, &line)?.build())
                .collect()
        };
        let lists = [excluded, keys.draft_docs.unwrap_or_default()].into_iter().map(patterns);
        lists.collect::<Result<_, _>>().map(Self).map_err(|error| {
            let hint = "Correct the pattern in `exclude_docs` or `draft_docs`.";
            Problem::new(error.to_string(), hint).error("bad-config", name)
        })
    }

    pub fn has(&self, file: &Path) -> bool {
        self.0.iter().any(|list| {
            let patterns = list.iter().rev().filter(|it| file.starts_with(it.path()));
            let mut matches = patterns.map(|it| it.matched_path_or_any_parents(file, false));
            matches.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
        })
    }
}

impl Keys {
    /// `depth` counts the files that have led here by `INHERIT`.
    fn read(file: &Path, layout: &Layout, depth: usize) -> Fallible<Self> {
        let unreadable = |problem: Problem| {
            let message = format!("this file may keep pages off the site, and {}", problem.message);
            Problem { message, ..problem }.error("bad-config", &layout.name(file))
        };
        let text = source::text::read(file).map_err(unreadable)?;
        let own = match source::yaml::parse::<Option<Self>>(&text) {
            Err(_) if !regex!("exclude_docs|draft_docs|INHERIT").is_match(&text) => None,
            parsed => parsed.map_err(unreadable)?,
        };
        let own = own.unwrap_or_default();
        let parent = own.inherit.filter(|_| depth < limits::INCLUDE_DEPTH);
        let parent =
            parent.map(|name| Self::read(&file.with_file_name("").join(name), layout, depth + 1));
        let parent = parent.transpose()?.unwrap_or_default();
        Ok(Self {
            docs_dir: own.docs_dir.or(parent.docs_dir),
            exclude_docs: own.exclude_docs.or(parent.exclude_docs),
            draft_docs: own.draft_docs.or(parent.draft_docs),
            inherit: None,
        })
    }
}

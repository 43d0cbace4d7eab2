//! The tracked files that are not code, so that changing them leaves a run standing.

use std::path::Path;

use globset::{Glob, GlobSet};

use crate::config::{Layout, RUN_FILES, is_run_folder, matches_everything};
use crate::route::url;
use crate::source::git::Tree;
use crate::source::walk;

/// Globs from the top of a repository.
pub struct LeftOut(GlobSet);

impl LeftOut {
    /// A glob that is not valid, or that would leave out the whole repository, leaves out nothing.
    pub fn new(globs: &[String]) -> Self {
        let globs = globs.iter().filter_map(|glob| Glob::new(glob).ok());
        Self(
            GlobSet::new(globs.filter(|glob| !matches_everything(glob.glob()))).unwrap_or_default(),
        )
    }

    pub fn keep_code(&self, mut paths: Vec<String>) -> Vec<String> {
        paths.retain(|path| !self.0.is_match(path));
        paths
    }

    /// The hash of the code in `tree`.
    pub fn hash(&self, tree: &Tree) -> String {
        tree.hash(|path| !self.0.is_match(path))
    }
}

/// The glob for one file or folder. `None` if it is the whole repository at `top`, or outside it.
pub fn glob_for(path: &Path, top: &Path) -> Option<String> {
    (path.starts_with(top) && path != top).then(|| globset::escape(&walk::relative(path, top)))
}

/// What a project leaves out of the repository at `top`: its data, pages, configuration, output and `not-code`.
pub fn of_project(layout: &Layout, top: &Path) -> Vec<String> {
    let under = |folder: &Path, glob: &str| {
        folder.starts_with(top).then(|| url::join(&glob_for(folder, top).unwrap_or_default(), glob))
    };
    let whole = |path: &Path| {
        glob_for(path, top).map(|glob| if path.is_file() { glob } else { glob + "/**" })
    };
    let is_in_data = |path: &Path| !layout.has_data_elsewhere && path.starts_with(&layout.runs);
    let roots = layout.data.iter().map(|root| &root.path);
    let roots = roots.filter(|path| !is_in_data(path) && !is_run_folder(&layout.name(path)));
    let places = Some(&layout.runs).filter(|path| is_in_data(path)).into_iter();
    let places = places.chain([&layout.build_dir]).chain(roots);
    let mut globs: Vec<_> = places.filter_map(|path| whole(path)).collect();
    globs.extend(glob_for(&layout.accepted, top).filter(|_| !is_in_data(&layout.accepted)));
    globs.extend(
        under(&layout.releases, "*.toml")
            .filter(|_| !is_in_data(&layout.releases) && layout.releases != top),
    );
    // Another project in the same repository may commit its runs too.
    globs.push(RUN_FILES.into());
    for folder in [&layout.src].into_iter().chain(layout.specs.iter().map(|spec| &spec.base)) {
        globs.extend(
            ["**/*.md", "**/*.markdown", "**/*.mdx"]
                .into_iter()
                .filter_map(|pages| under(folder, pages)),
        );
    }
    globs.extend(glob_for(&layout.config_file, top));
    for glob in &layout.not_code {
        // It may be written from the project's root or from the repository's top, and may name a folder.
        for spelling in under(&layout.root, glob)
            .into_iter()
            .chain([glob.clone()])
            .filter(|it| !it.starts_with(".."))
        {
            globs.extend(
                [spelling.clone()]
                    .into_iter()
                    .chain((!spelling.ends_with('*')).then(|| spelling + "/**")),
            );
        }
    }
    let mut seen = std::collections::HashSet::new();
    globs.retain(|glob| seen.insert(glob.clone()));
    globs
}

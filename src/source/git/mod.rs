//! What git knows: a few calls for a whole build, and never one for each file.

mod command;
mod ignored;
mod remote;
mod tree;

pub use ignored::{Ignores, is_unreadable};
pub use remote::{Repositories, repository_at};
pub use tree::Tree;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use command::git;

pub struct Checkout {
    pub commit: String,
    pub date: String,
    top: PathBuf,
    changed: HashSet<PathBuf>,
}

/// The top folder of the repository that holds `folder`.
pub fn top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| is_top(above))
}

fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The names of the files in `folder` that git ignores.
pub fn ignored_in(folder: &Path) -> Vec<String> {
    let listed = git(folder, &["ls-files", "--others", "--ignored", "--exclude-standard", "-z"]);
    listed.unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
}

/// The files of the repository at `top` that are tracked, or that could be added.
pub fn not_ignored(top: &Path) -> Option<BTreeSet<PathBuf>> {
    listed(top, &["--cached", "--others"])
}

/// Whether git tracks a file that matches `pathspec`, from `folder`.
pub fn tracks_any(folder: &Path, pathspec: &str) -> bool {
    git(folder, &["ls-files", "--", pathspec]).is_some_and(|listed| !listed.is_empty())
}

/// The files that git neither tracks nor ignores.
pub fn untracked(top: &Path) -> Option<BTreeSet<PathBuf>> {
    listed(top, &["--others"])
}

fn listed(top: &Path, which: &[&str]) -> Option<BTreeSet<PathBuf>> {
    let listed = git(top, &[&["ls-files", "--exclude-standard", "-z"], which].concat())?;
    Some(listed.split_terminator('\0').map(|name| top.join(name)).collect())
}

pub fn is_shallow(folder: &Path) -> bool {
    git(folder, &["rev-parse", "--is-shallow-repository"]).is_some_and(|it| it.trim() == "true")
}

/// Each commit that HEAD can reach, with its whole message.
pub fn messages(folder: &Path) -> Option<Vec<(String, String)>> {
    let log = git(folder, &["log", "-z", "--no-show-signature", "--format=%H %B", "HEAD", "--"])?;
    let entries = log.split('\0').filter_map(|entry| entry.split_once(' '));
    Some(entries.map(|(commit, message)| (commit.into(), message.into())).collect())
}

impl Checkout {
    /// `None` outside a repository, before its first commit, or without git.
    pub fn of(root: &Path) -> Option<Self> {
        let top = top(root)?;
        let head = git(root, &["log", "-1", "--no-show-signature", "--format=%H %cs"])?;
        let (commit, date) = head.trim().split_once(' ')?;
        let status =
            git(root, &["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules"]);
        let status = status.unwrap_or_default();
        // Two letters and a space come before each path.
        const STATUS_COLUMNS: usize = 3;
        let changed = status
            .split('\0')
            .filter_map(|entry| entry.get(STATUS_COLUMNS..))
            .map(|path| top.join(path))
            .collect();
        Some(Self { commit: commit.into(), date: date.into(), top: top.into(), changed })
    }

    /// Whether `path` is not what the commit holds.
    pub fn has_changed(&self, path: &Path) -> bool {
        let mut within = path.ancestors().take_while(|above| above.starts_with(&self.top));
        !self.changed.is_empty() && within.any(|above| self.changed.contains(above))
    }
}

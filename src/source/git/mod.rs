//! What git knows: a few calls for a whole build, and never one for each file.

mod command;
mod database;
mod ignored;
mod lfs;
mod remote;
mod revision;
mod transport;
mod tree;

pub use database::{Blob, Content, Database};
pub use ignored::{Ignores, is_unreadable};
pub use remote::{Repositories, beside, repository_at, without_credentials};
pub use revision::{Revision, has_ref};
pub use transport::{Direction, Refs, Remote};
pub use tree::Tree;

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use command::{command, git, ls_files, output};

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
    names(folder, "--others --ignored").unwrap_or_default()
}

/// The files of the repository at `top` that are tracked, or that could be added.
pub fn not_ignored(top: &Path) -> Option<BTreeSet<PathBuf>> {
    listed(top, "--cached --others")
}

/// The files of [`not_ignored`], as paths from `top`.
pub fn names_not_ignored(top: &Path) -> Option<Vec<String>> {
    names(top, "--cached --others")
}

/// What git ignores in the repository at `top`. A wholly ignored folder is listed once, without its files.
pub fn ignored_whole(top: &Path) -> BTreeSet<PathBuf> {
    listed(top, "--others --ignored --directory").unwrap_or_default()
}

/// The files in `folder` that git tracks.
pub fn tracked_in(folder: &Path) -> BTreeSet<PathBuf> {
    listed(folder, "--cached").unwrap_or_default()
}

/// Whether git tracks a file that matches `pathspec`, from `folder`.
pub fn tracks_any(folder: &Path, pathspec: &str) -> bool {
    output(command(folder, "ls-files --").arg(pathspec)).is_ok_and(|listed| !listed.is_empty())
}

/// The files that git neither tracks nor ignores.
pub fn untracked(top: &Path) -> Option<BTreeSet<PathBuf>> {
    listed(top, "--others")
}

fn listed(folder: &Path, flags: &str) -> Option<BTreeSet<PathBuf>> {
    Some(names(folder, flags)?.iter().map(|name| folder.join(name)).collect())
}

/// What `git ls-files` lists in `folder` with `flags`, under git's usual rules for ignoring.
fn names(folder: &Path, flags: &str) -> Option<Vec<String>> {
    ls_files(folder, &format!("--exclude-standard {flags}"))
}

/// The file that holds a checkout's id. It is inside `.git`, so neither `git clone` nor a CI artifact copies it.
fn id_file(top: &Path) -> PathBuf {
    let link = fs::read_to_string(top.join(".git")).unwrap_or_default();
    top.join(link.trim().strip_prefix("gitdir: ").unwrap_or(".git")).join("proofbook-checkout")
}

/// The id that tells the checkout at `top` from every other. `None` until a run has been made there.
pub fn checkout_id(top: &Path) -> Option<String> {
    fs::read_to_string(id_file(top)).ok()?.lines().next().map(str::to_owned)
}

/// Gives the checkout the id `new`, unless it already has an id. `None` if git's folder cannot be written.
pub fn ensure_checkout_id(top: &Path, new: &str) -> Option<String> {
    checkout_id(top).or_else(|| {
        // If two first runs start at once, both append an id, and both then use the first line.
        let mut file = File::options().create(true).append(true).open(id_file(top)).ok()?;
        file.write_all(format!("{new}\n").as_bytes()).ok()?;
        checkout_id(top)
    })
}

/// The commit of each local branch and each tag, with the second at which it was made, oldest first.
pub fn tips(top: &Path) -> Option<Vec<(String, i64)>> {
    let log = "log --no-walk --reverse --no-show-signature --format=%H%x20%ct --branches --tags --";
    let listed = git(top, log)?;
    let tips = listed.lines().filter_map(|line| line.split_once(' '));
    Some(tips.map(|(commit, second)| (commit.into(), second.parse().unwrap_or(0))).collect())
}

/// The newest of the commits that HEAD can reach.
pub fn recent_commits(top: &Path) -> HashSet<String> {
    let listed = git(top, "rev-list --max-count=500 HEAD --").unwrap_or_default();
    listed.lines().map(str::to_owned).collect()
}

/// The commits of other branches that HEAD cannot reach. The answer is wrong in a shallow clone.
pub fn commits_elsewhere(top: &Path) -> HashSet<String> {
    let listed = git(top, "rev-list --all --not HEAD --").unwrap_or_default();
    listed.lines().map(str::to_owned).collect()
}

/// The oldest commits that HEAD can reach. In a shallow clone, the history is cut off at these commits.
pub fn first_commits(top: &Path) -> Vec<String> {
    let listed = git(top, "rev-list --max-parents=0 HEAD --").unwrap_or_default();
    listed.lines().map(str::to_owned).collect()
}

/// The reference of the branch that is checked out, such as `refs/heads/main`. `None` if HEAD is detached.
pub fn current_branch(top: &Path) -> Option<String> {
    Some(git(top, "symbolic-ref --quiet HEAD")?.trim().into())
}

/// Whether no file has been changed or added in the checkout at `top`.
pub fn has_no_changes(top: &Path) -> bool {
    git(top, "status --porcelain --untracked-files=normal --ignore-submodules")
        .is_some_and(|changes| changes.is_empty())
}

pub fn is_shallow(folder: &Path) -> bool {
    git(folder, "rev-parse --is-shallow-repository").is_some_and(|answer| answer.trim() == "true")
}

pub struct Commit {
    pub hash: String,
    pub parents: Vec<String>,
    pub message: String,
}

/// Each commit that HEAD can reach. A commit comes before its parents.
pub fn commits(folder: &Path) -> Option<Vec<Commit>> {
    let log = git(folder, "log -z --date-order --no-show-signature --format=%H%x20%P%n%B HEAD --")?;
    let commits = log.split('\0').filter_map(|entry| {
        let (hashes, message) = entry.split_once('\n')?;
        let mut hashes = hashes.split_whitespace().map(str::to_owned);
        Some(Commit { hash: hashes.next()?, parents: hashes.collect(), message: message.into() })
    });
    Some(commits.collect())
}

impl Checkout {
    /// `None` outside a repository, before its first commit, or without git.
    pub fn of(root: &Path) -> Option<Self> {
        let top = top(root)?;
        let head = git(root, "log -1 --no-show-signature --format=%H%n%cs")?;
        let (commit, date) = head.trim().split_once('\n')?;
        let status = git(root, "status --porcelain -z --no-renames --ignore-submodules");
        let status = status.unwrap_or_default();
        // Two letters and a space come before each path.
        const STATUS_COLUMNS: usize = 3;
        let paths = status.split('\0').filter_map(|entry| entry.get(STATUS_COLUMNS..));
        let unchanged = lfs::unchanged(top, paths.clone().map(str::as_bytes));
        let paths = paths.filter(|path| !unchanged.contains(path.as_bytes()));
        let changed = paths.map(|path| top.join(path)).collect();
        Some(Self { commit: commit.into(), date: date.into(), top: top.into(), changed })
    }

    pub fn is_clean(&self) -> bool {
        self.changed.is_empty()
    }

    /// Whether `path` differs from what the commit holds.
    pub fn has_changed(&self, path: &Path) -> bool {
        let mut within = path.ancestors().take_while(|above| above.starts_with(&self.top));
        !self.is_clean() && within.any(|above| self.changed.contains(above))
    }
}

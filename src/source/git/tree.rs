//! The present files of a checkout. Each tracked file has the id that git would give its content.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::command::{command, output, text};
use super::database::unwritable;
use super::{lfs, remote};
use crate::source::{ALL_DIGITS, sha256, walk};

/// The number of fields in a line of `git status --porcelain=v2`. The last field is a path, which may hold spaces.
const CHANGE_FIELDS: usize = 9;
const CONFLICT_FIELDS: usize = 11;
const STATUS: &str = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames --untracked-files=all --ignore-submodules=untracked";
const LIST_INDEX: &str = "ls-files --stage -v -z";
pub(super) const LIST_COMMIT: &str = "ls-tree -r -z --full-tree";
const EXECUTABLE: &[u8] = b"100755";

/// A path from the top of the repository, as git spells it. It need not be UTF-8.
type GitPath = Vec<u8>;

#[derive(Default)]
pub struct Tree {
    pub top: PathBuf,
    pub commit: String,
    /// Each tracked path's blob id. For a submodule, its commit id, followed by `+HASH` if it has uncommitted changes.
    pub files: BTreeMap<GitPath, String>,
    /// The files that git's index marks as executable. A `chmod` that is not staged does not count.
    pub executables: BTreeSet<GitPath>,
    /// The files that git neither tracks nor ignores.
    pub untracked: Vec<String>,
    /// The names that the remotes give the repository. The name from `origin` comes first.
    pub names: Vec<String>,
    /// The blob id in the commit for each path that may have changed. `None` if the commit lacks the path.
    committed: BTreeMap<GitPath, Option<String>>,
}

impl Tree {
    /// Reads the checkout at `top`. The error says that git is missing, refuses the repository, or finds no commit.
    pub fn of(top: &Path) -> Result<Self, String> {
        let (status, tree) =
            rayon::join(|| output(&mut command(top, STATUS)), || Self::of_index(top));
        let (status, mut tree) = (status?, tree?);
        let changed_submodules = tree.take_status(&status);
        if tree.commit.is_empty() {
            return Err("the repository has no commit yet".into());
        }
        tree.take_changes_from_disk()?;
        for path in changed_submodules {
            // If the submodule cannot be read, its changes are unknown, so it gets an id that matches no other.
            let unknown = |_| format!("unread at {}", jiff::Timestamp::now());
            let id = Self::of(&top.join(text(&path))).map_or_else(unknown, Self::id_with_changes);
            tree.files.insert(path, id);
        }
        Ok(tree)
    }

    fn of_index(top: &Path) -> Result<Self, String> {
        let index = output(&mut command(top, LIST_INDEX))?;
        let mut tree = Self { top: top.into(), names: remote::names(top), ..Self::default() };
        let mut files = Vec::new();
        for (path, [tag, mode, blob]) in listed(&index) {
            // `git status` skips `assume-unchanged` and `skip-worktree` files, so they are noted for hashing from disk.
            if tag != b"H" && (tag == b"h" || top.join(text(path)).symlink_metadata().is_ok()) {
                tree.committed.insert(path.into(), Some(text(blob)));
            }
            tree.executables.extend((mode == EXECUTABLE).then(|| path.into()));
            files.push((path.into(), text(blob)));
        }
        Ok(Self { files: files.into_iter().collect(), ..tree })
    }

    /// The files in `commit`, which must be a hexadecimal id.
    pub fn at(top: &Path, commit: &str) -> Option<Self> {
        Self::listed_by(command(top, LIST_COMMIT), top, commit)
    }

    /// `list` is git with [`LIST_COMMIT`].
    pub(super) fn listed_by(mut list: Command, top: &Path, commit: &str) -> Option<Self> {
        let listing = output(list.env("GIT_NO_LAZY_FETCH", "1").arg(commit)).ok()?;
        let programs = listed(&listing).filter(|(_, [mode, ..])| *mode == EXECUTABLE);
        Some(Self {
            top: top.into(),
            commit: commit.into(),
            files: listed(&listing).map(|(path, [.., blob])| (path.into(), text(blob))).collect(),
            executables: programs.map(|(path, _)| path.into()).collect(),
            ..Self::default()
        })
    }

    /// Reads what `git status` printed, and gives the submodules that have changes of their own.
    fn take_status(&mut self, status: &[u8]) -> Vec<GitPath> {
        let (mut changed, mut submodules) = (BTreeMap::new(), Vec::new());
        for entry in status.split(|byte| *byte == 0) {
            if let Some(path) = entry.strip_prefix(b"? ") {
                self.untracked.push(text(path));
                continue;
            }
            // A changed path's entry starts with `1`, and a conflict's with `u`. See git-status(1) for the fields.
            let count = if entry.starts_with(b"u") { CONFLICT_FIELDS } else { CHANGE_FIELDS };
            match entry.splitn(count, |byte| *byte == b' ').collect::<Vec<_>>()[..] {
                [b"#", b"branch.oid", b"(initial)"] => {}
                [b"#", b"branch.oid", commit] => self.commit = text(commit),
                [b"1", _, submodule, _, _, _, in_commit, _, path]
                | [b"u", _, submodule, _, _, _, _, _, in_commit, _, path] => {
                    let has_changes = matches!(submodule, [b'S', _, b'M', _]);
                    submodules.extend(has_changes.then(|| path.to_vec()));
                    changed.entry(path.to_vec()).or_insert(blob(in_commit));
                }
                _ => {}
            }
        }
        self.committed.extend(changed);
        submodules
    }

    fn take_changes_from_disk(&mut self) -> Result<(), String> {
        // A tracked file that was replaced by a folder counts as deleted. `git update-index` would fail on it.
        let is_plain_folder = |path: &[u8]| {
            let path = self.top.join(text(path));
            path.symlink_metadata().is_ok_and(|kind| kind.is_dir()) && !path.join(".git").exists()
        };
        let is_as_committed =
            |(path, id): &(&GitPath, &Option<String>)| self.files.get(*path) == id.as_ref();
        let unstaged = self.committed.iter().filter(is_as_committed).map(|(path, _)| &**path);
        let unchanged = lfs::unchanged(&self.top, unstaged);
        self.committed.retain(|path, _| !unchanged.contains(path));
        let changed = self.committed.keys().filter(|path| self.files.remove(*path).is_some());
        let changed = changed.map(Vec::as_slice).filter(|path| !is_plain_folder(path)).collect();
        self.files.extend(self.blobs_on_disk(changed)?);
        Ok(())
    }

    /// The id that git would give each of these files, if it exists. Nothing is stored in the repository.
    pub fn blobs_on_disk(&self, paths: Vec<&[u8]>) -> Result<Vec<(GitPath, String)>, String> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let scratch = tempfile::tempdir().map_err(unwritable)?;
        let (index, list) = (scratch.path().join("index"), scratch.path().join("list"));
        fs::write(&list, [paths.join(&0), vec![0]].concat()).map_err(unwritable)?;
        let update = "-c core.safecrlf=false update-index --no-split-index --add --remove --info-only -z --stdin";
        let list = File::open(list).map_err(unwritable)?;
        output(command(&self.top, update).env("GIT_INDEX_FILE", &index).stdin(list))?;
        let hashed = output(command(&self.top, LIST_INDEX).env("GIT_INDEX_FILE", &index))?;
        Ok(listed(&hashed).map(|(path, [.., blob])| (path.into(), text(blob))).collect())
    }

    /// The tracked paths, in order.
    pub fn paths(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.files.keys().map(|path| String::from_utf8_lossy(path))
    }

    /// The extensions of the tracked files that `counts` accepts. `counts` is given a file's index in [`Self::paths`].
    pub fn extensions(&self, counts: impl Fn(usize) -> bool) -> HashSet<String> {
        let paths = self.files.keys().enumerate().filter(|(at, _)| counts(*at));
        // Each path is cut to a tail such as `n.rs` for `src/main.rs`, so that only the few distinct tails are decoded.
        let ends =
            paths.filter_map(|(_, path)| path.get(memchr::memrchr(b'.', path)?.checked_sub(1)?..));
        let ends: foldhash::HashSet<_> = ends.collect();
        let extensions = ends.into_iter().map(|end| walk::extension(&text(end)));
        extensions.filter(|extension| !extension.is_empty()).collect()
    }

    /// The hash of the tracked files whose index `counts` accepts. Records store this hash, so it must never change.
    pub fn hash(&self, counts: impl Fn(usize) -> bool) -> String {
        let mut listing = Vec::new();
        for (_, (path, blob)) in self.files.iter().enumerate().filter(|(at, _)| counts(*at)) {
            listing.extend_from_slice(path);
            listing.push(0);
            listing.extend_from_slice(blob.as_bytes());
            listing.push(b'\n');
        }
        sha256(&listing, ALL_DIGITS)
    }

    /// The tree's commit, followed by the hash of the tree's files if the files differ from the commit.
    fn id_with_changes(self) -> String {
        let hash = (!self.modified().is_empty()).then(|| format!("+{}", self.hash(|_| true)));
        format!("{}{}", self.commit, hash.unwrap_or_default())
    }

    /// The files of this tree that have other content in `later`, or are missing from `later`.
    pub fn changed_in(&self, later: &Self) -> Vec<String> {
        if self.files == later.files {
            return Vec::new();
        }
        let changed = self.files.iter().filter(|(path, id)| later.files.get(*path) != Some(id));
        changed.map(|(path, _)| text(path)).collect()
    }

    /// The tracked files that differ from the commit.
    pub fn modified(&self) -> Vec<String> {
        self.differing(&self.committed)
    }

    /// The tracked files that differ from `commit`, which must be a hexadecimal id. `None` if git lacks the commit.
    pub fn changed_since(&self, commit: &str) -> Option<Vec<String>> {
        if self.commit.starts_with(commit) {
            return Some(self.modified());
        }
        let diff = "diff-tree -r -z --no-renames --no-abbrev --ignore-submodules=none";
        let diff = output(command(&self.top, diff).args([commit, &self.commit, "--"])).ok()?;
        let (mut then, mut entries) = (self.committed.clone(), diff.split(|byte| *byte == 0));
        while let (Some(modes_and_ids), Some(path)) = (entries.next(), entries.next()) {
            then.insert(path.into(), blob(modes_and_ids.split(|byte| *byte == b' ').nth(2)?));
        }
        Some(self.differing(&then))
    }

    fn differing(&self, then: &BTreeMap<GitPath, Option<String>>) -> Vec<String> {
        let differing = then.iter().filter(|(path, blob)| self.files.get(*path) != blob.as_ref());
        differing.map(|(path, _)| text(path)).collect()
    }
}

/// Each path that `git ls-files` or `git ls-tree` printed, with the first three fields before it.
fn listed(listing: &[u8]) -> impl Iterator<Item = (&[u8], [&[u8]; 3])> {
    listing.split(|byte| *byte == 0).filter_map(|entry| {
        let (fields, path) = entry.split_at(memchr::memchr(b'\t', entry)?);
        let mut fields = fields.split(|byte| *byte == b' ');
        Some((&path[1..], [fields.next()?, fields.next()?, fields.next()?]))
    })
}

/// A blob id as text. `None` for the zeros that git writes for a file that is not there.
fn blob(id: &[u8]) -> Option<String> {
    id.iter().any(|digit| *digit != b'0').then(|| text(id))
}

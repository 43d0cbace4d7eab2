//! The tracked files of a checkout as they are now, each with the id that git would give its content.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::command::{command, output};
use super::remote;
use crate::source::{ALL_DIGITS, sha256};

/// The fields of a line of `git status --porcelain=v2`. The last is a path, which may hold spaces.
const CHANGE_FIELDS: usize = 9;
const CONFLICT_FIELDS: usize = 11;

/// A path from the top of the repository, as git spells it. It need not be UTF-8.
type GitPath = Vec<u8>;

pub struct Tree {
    pub top: PathBuf,
    pub commit: String,
    /// Each path's blob id; for a submodule, its commit, and a hash if it has changes. Modes play no part.
    pub files: BTreeMap<GitPath, String>,
    /// The names that its remotes give it, that of `origin` first.
    pub names: Vec<String>,
    /// What the commit holds at each path that git calls changed. `None` if it holds nothing.
    committed: BTreeMap<GitPath, Option<String>>,
}

impl Tree {
    /// `None` before the first commit, without git, or if git refuses the repository.
    pub fn of(top: &Path) -> Option<Self> {
        let status = [
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=no",
            "--ignore-submodules=untracked",
        ];
        let (status, (files, names)) = rayon::join(
            || output(&mut command(top, &status)),
            || (staged(top, None), remote::names(top)),
        );
        let mut tree = Self {
            top: top.into(),
            commit: String::new(),
            files: files?,
            names,
            committed: BTreeMap::new(),
        };
        let mut changed_submodules = Vec::new();
        for entry in status?.split(|byte| *byte == 0) {
            // git-status(1) gives the fields of a changed path (1) and of one in conflict (u).
            let fields: Vec<_> = entry
                .splitn(
                    if entry.starts_with(b"u") { CONFLICT_FIELDS } else { CHANGE_FIELDS },
                    |byte| *byte == b' ',
                )
                .collect();
            match fields[..] {
                [b"#", b"branch.oid", commit] if commit != b"(initial)" => {
                    tree.commit = text(commit)
                }
                [b"1", _, submodule, _, _, _, in_commit, _, path]
                | [b"u", _, submodule, _, _, _, _, _, in_commit, _, path] => {
                    if matches!(submodule, [b'S', _, b'M', _]) {
                        changed_submodules.push(path.to_vec());
                    }
                    tree.committed.entry(path.into()).or_insert(blob(in_commit));
                }
                _ => {}
            }
        }
        tree.take_changes_from_disk()?;
        for path in changed_submodules {
            // Changes that cannot be read may be anything, so their id matches no other.
            let unknown = || format!("unread at {}", jiff::Timestamp::now());
            let id =
                Self::of(&top.join(text(&path))).map_or_else(unknown, |it| it.id_with_changes());
            tree.files.insert(path, id);
        }
        (!tree.commit.is_empty()).then_some(tree)
    }

    /// Has git hash the changed files into an index of our own. It stores nothing in the repository.
    fn take_changes_from_disk(&mut self) -> Option<()> {
        let changed: Vec<_> =
            self.committed.keys().filter(|path| self.files.remove(*path).is_some()).collect();
        if changed.is_empty() {
            return Some(());
        }
        // A file that became a plain folder is gone, and git would refuse it.
        let is_plain_folder = |path: &[u8]| {
            let path = self.top.join(text(path));
            path.symlink_metadata().is_ok_and(|it| it.is_dir()) && !path.join(".git").exists()
        };
        let names: Vec<u8> = changed
            .into_iter()
            .filter(|path| !is_plain_folder(path))
            .flat_map(|path| path.iter().copied().chain([0]))
            .collect();
        let scratch = tempfile::tempdir().ok()?;
        let (index, list) = (scratch.path().join("index"), scratch.path().join("list"));
        fs::write(&list, names).ok()?;
        let update = [
            "update-index",
            "--no-split-index",
            "--add",
            "--remove",
            "--info-only",
            "-z",
            "--stdin",
        ];
        output(
            command(&self.top, &update).env("GIT_INDEX_FILE", &index).stdin(File::open(list).ok()?),
        )?;
        self.files.extend(staged(&self.top, Some(&index))?);
        Some(())
    }

    /// The hash of the files whose paths count. Records store it, so it must never change.
    pub fn hash(&self, counts: impl Fn(&str) -> bool) -> String {
        let mut listing = Vec::new();
        for (path, blob) in &self.files {
            if counts(&String::from_utf8_lossy(path)) {
                listing.extend_from_slice(path);
                listing.push(0);
                listing.extend_from_slice(blob.as_bytes());
                listing.push(b'\n');
            }
        }
        sha256(&listing, ALL_DIGITS)
    }

    /// Its commit, followed by the hash of its files if they differ from that.
    fn id_with_changes(&self) -> String {
        let hash = (!self.modified().is_empty()).then(|| format!("+{}", self.hash(|_| true)));
        format!("{}{}", self.commit, hash.unwrap_or_default())
    }

    /// The files of this tree that `later` holds otherwise, or no longer holds.
    pub fn changed_in(&self, later: &Self) -> Vec<String> {
        let changed = self.files.iter().filter(|(path, id)| later.files.get(*path) != Some(id));
        changed.map(|(path, _)| text(path)).collect()
    }

    /// The tracked files that differ from the commit.
    pub fn modified(&self) -> Vec<String> {
        self.differing(&self.committed)
    }

    /// The tracked files that differ from `commit`, which is hexadecimal. `None` if git lacks it.
    pub fn changed_since(&self, commit: &str) -> Option<Vec<String>> {
        if self.commit.starts_with(commit) {
            return Some(self.modified());
        }
        let diff = [
            "diff-tree",
            "-r",
            "-z",
            "--no-renames",
            "--no-abbrev",
            "--ignore-submodules=none",
            commit,
            &self.commit,
            "--",
        ];
        let diff = output(&mut command(&self.top, &diff))?;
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

/// The files in the repository's index, or in another.
fn staged(top: &Path, index: Option<&Path>) -> Option<BTreeMap<GitPath, String>> {
    let mut list = command(top, &["ls-files", "--stage", "-z"]);
    let listed = output(list.envs(index.map(|index| ("GIT_INDEX_FILE", index))))?;
    let entries = listed.split(|byte| *byte == 0).filter_map(|entry| {
        let (mode_and_id, path) = entry.split_at(memchr::memchr(b'\t', entry)?);
        Some((path[1..].into(), text(mode_and_id.split(|byte| *byte == b' ').nth(1)?)))
    });
    Some(entries.collect())
}

/// git writes zeros for a file that is not there.
fn blob(id: &[u8]) -> Option<String> {
    id.iter().any(|digit| *digit != b'0').then(|| text(id))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

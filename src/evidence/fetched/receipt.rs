//! What `proofbook pull` notes of each repository that it tries to fetch.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::config::{Layout, Repository, STORE};
use crate::evidence::pulled::read_json;
use crate::source::{ALL_DIGITS, git, sha256};

/// The folder of receipts in the store.
pub const RECEIPTS: &str = "receipts";

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    /// What was asked for, as [`Repository::terms`] gives it.
    pub terms: String,
    pub day: Date,
    /// The commit that is checked out. `None` after a failure.
    pub commit: Option<String>,
    /// What [`Self::stamp_of`] gave for the new checkout.
    pub stamp: String,
    /// Whether `pull --at` chose the commit.
    pub is_chosen: bool,
    /// Whether the checkout has the commit's ancestors.
    pub has_history: bool,
    /// The repository's host and path. `None` for a folder on this machine.
    pub hosted_at: Option<String>,
    /// Why the last `pull` could not fetch the repository.
    pub failure: Option<String>,
}

impl Receipt {
    /// A hash of the name, size and time of each file of the checkout at `top`.
    pub fn stamp_of(top: &Path) -> String {
        let is_checked_out =
            |entry: &DirEntry| entry.file_name() != ".git" && entry.file_name() != STORE;
        let entries = WalkDir::new(top)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_checked_out)
            .flatten();
        let lines = entries.filter(|entry| !entry.file_type().is_dir()).map(|file| {
            let facts = file.metadata().ok().map(|facts| (facts.len(), facts.modified().ok()));
            format!("{:?} {facts:?}\n", file.path().strip_prefix(top))
        });
        sha256(lines.collect::<String>().as_bytes(), ALL_DIGITS)
    }

    /// Whether the checkout at `top` is at this commit, and nobody has changed it. git is asked only if the stamp differs.
    pub fn describes(&self, top: &Path) -> bool {
        let head = fs::read_to_string(top.join(".git/HEAD")).ok();
        self.commit.is_some()
            && head.as_deref().map(str::trim) == self.commit.as_deref()
            && (Self::stamp_of(top) == self.stamp || git::has_no_changes(top))
    }

    pub fn path(wanted: &Repository, layout: &Layout) -> PathBuf {
        layout.store.join(RECEIPTS).join(format!("{}.json", wanted.name))
    }

    /// `None` if the repository has not been pulled as `wanted` names it.
    pub fn read(wanted: &Repository, layout: &Layout) -> Option<Self> {
        read_json(&Self::path(wanted, layout))
            .ok()
            .filter(|read: &Self| read.terms == wanted.terms())
    }
}

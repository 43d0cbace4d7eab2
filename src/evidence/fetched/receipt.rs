//! What `proofbook pull` notes of each repository that it tries to fetch.

use std::path::PathBuf;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::config::{Layout, Repository};
use crate::evidence::pulled::read_json;

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    /// What was asked for, as [`Repository::terms`] gives it.
    pub terms: String,
    pub day: Date,
    /// The commit that is checked out. `None` after a failure.
    pub commit: Option<String>,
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
    pub fn path(wanted: &Repository, layout: &Layout) -> PathBuf {
        layout.store.join("receipts").join(format!("{}.json", wanted.name))
    }

    /// `None` if the repository has not been pulled as `wanted` names it.
    pub fn read(wanted: &Repository, layout: &Layout) -> Option<Self> {
        read_json(&Self::path(wanted, layout))
            .ok()
            .filter(|read: &Self| read.terms == wanted.terms())
    }
}

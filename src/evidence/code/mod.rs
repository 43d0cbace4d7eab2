//! Which code a run tested, compared with the code at hand.
//!
//! Comparing commits is not enough. Committing the evidence or mending a typo makes a new commit, and a shallow clone
//! lacks the old commit. So a record holds a hash of the files that are code.

mod checkout;
mod memo;
pub mod scope;
mod untracked;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::facts::run::{RunRecord, Tested};
use crate::config::Config;
use crate::glob;
use crate::source::{git, walk};
use memo::Memo;

pub use checkout::Checkout;

/// A checkout; or the reason for which git cannot read it.
type Reading<'c> = Result<Arc<Checkout<'c>>, String>;

/// The git checkouts on this machine with which runs can be compared. Each is read when a record first needs it.
pub struct Checkouts<'c> {
    config: &'c Config,
    /// The top folder of the project's repository, and of each one that its data, `sources` and saved suites lead to.
    tops: Vec<PathBuf>,
    is_exact: bool,
    read: Memo<PathBuf, Reading<'c>>,
}

impl<'c> Checkouts<'c> {
    pub fn new(config: &'c Config) -> Self {
        let layout = &config.layout;
        let named = layout.sources.iter().map(|(entry, _)| entry);
        let named = named.chain(config.policy.suites.iter().map(|suite| &suite.dir));
        // Only an entry that starts with `..`, such as `../*/src`, can match several checkouts.
        let named = named.flat_map(|entry| match entry.starts_with("..") {
            true => glob::find(&layout.root, entry.split("/**").next().unwrap_or_default()),
            false => vec![layout.root.join(entry)],
        });
        let data = layout.data.iter().map(|root| root.path.clone());
        let mut tops = Vec::new();
        for path in [layout.root.clone()].into_iter().chain(data).chain(named) {
            let top = git::top(&walk::resolve(&path)).map(PathBuf::from);
            tops.extend(top.filter(|top| !tops.contains(top)));
        }
        Self { config, tops, is_exact: false, read: Memo::default() }
    }

    /// Makes any untracked source file that is new or gone put a run out of date, even a run from another checkout.
    /// `proofbook run` uses this to choose the suites to run. In the gate, it would block a CI job that runs no tests.
    pub fn exact(self) -> Self {
        Self { is_exact: true, ..self }
    }

    /// Adds a checkout that has just been read, so that it is not read again. Call this before [`Self::at`].
    pub fn with(self, checkout: Checkout<'c>) -> Self {
        drop(self.read.get(checkout.tree.top.clone(), || Ok(Arc::new(checkout))));
        self
    }

    pub fn at(&self, top: &Path) -> Reading<'c> {
        self.read.get(top.into(), || {
            let mut checkout = Checkout::read(top, self.config, false)?;
            checkout.is_exact = self.is_exact;
            Ok(Arc::new(checkout))
        })
    }

    /// The checkout with which to compare the record in the file at `path`; or why there is none.
    pub fn of(&self, record: &RunRecord, path: &Path) -> Result<Arc<Checkout<'c>>, Tested> {
        if record.code.is_none() && record.commit.is_none() {
            let refusal = git::top(path).and_then(|top| self.at(top).err());
            return Err(refusal.map_or(Tested::Unstated, Tested::Refused));
        }
        let tops = || git::top(path).into_iter().chain(self.tops.iter().map(|top| &**top));
        let is_its_own = |checkout: &Arc<Checkout>| {
            checkout.knows(record) || checkout.has_code_of(record, &HashSet::new())
        };
        // A record that lies in a checkout belongs to that checkout, whatever the remote was called during the run.
        let holder = git::top(path).or(tops().next().filter(|_| record.repository.is_none()));
        let holder = holder.filter(|_| !record.is_of_another_repository());
        let is_in_doubt = record.repository.is_some() && tops().any(|top| Some(top) != holder);
        let at_hand = || tops().filter(|_| is_in_doubt).filter_map(|top| self.at(top).ok());
        let named = at_hand().find(|checkout| checkout.is_named_by(record));
        let refusal = || tops().find_map(|top| self.at(top).err());
        match (named.or_else(|| at_hand().find(is_its_own)), holder) {
            (Some(checkout), _) => Ok(checkout),
            (None, Some(top)) => self.at(top).map_err(Tested::Refused),
            (None, None) => Err(refusal().map_or(Tested::Elsewhere, Tested::Refused)),
        }
    }
}

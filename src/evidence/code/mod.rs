//! Which code a run tested, compared with the code at hand.
//!
//! Commits alone will not do. Committing the evidence or mending a typo makes a new one, and a
//! shallow clone lacks the old one. So a record holds a hash of the tracked files that are code.

pub mod left_out;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;

use super::facts::run::{RunRecord, Tested};
use super::file::DataFile;
use super::recorded::RunFolder;
use crate::config::Layout;
use crate::source::git::{self, Tree};
use crate::source::walk;
use left_out::LeftOut;

/// Says of each recorded run whether it tested the code at hand.
pub(super) fn compare_all(runs: &mut [RunFolder], files: &[DataFile], layout: &Layout) {
    // The checkout that holds a run's folder comes first; then the project's, then those of its other data.
    let others = [&layout.root].into_iter().chain(layout.data.iter().map(|root| &root.path));
    let mut others: Vec<_> = others.filter_map(|path| git::top(path)).collect();
    others.dedup();
    let holder = |run: &RunFolder| git::top(&files[run.record?].path);
    let mut checkouts = BTreeMap::<&Path, Option<Checkout>>::new();
    let mut chosen = Vec::new();
    for run in runs.iter() {
        let record = run.record(files).filter(|it| it.commit.is_some() || it.code.is_some());
        let mut candidates = holder(run).into_iter().chain(others.iter().copied());
        chosen.push(record.map(|record| {
            candidates.find(|top| {
                let checkout = checkouts
                    .entry(top)
                    .or_insert_with(|| Tree::of(top).map(|tree| Checkout::new(tree, layout)));
                checkout.as_ref().is_some_and(|checkout| checkout.is_repository_of(record))
            })
        }));
    }
    runs.par_iter_mut().zip(chosen).for_each(|(run, top)| {
        let Some((record, top)) = run.record(files).zip(top) else { return };
        let checkout = top.and_then(|top| checkouts.get(top)?.as_ref());
        run.tested = checkout.map_or(Tested::Elsewhere, |checkout| checkout.compare(record));
    });
}

/// Many runs share a commit and a list of what is left out, so each answer is worked out once.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K: std::hash::Hash + Eq, V: Clone> Memo<K, V> {
    fn get(&self, key: K, work: impl FnOnce() -> V) -> V {
        let answer =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        answer.get_or_init(work).clone()
    }
}

pub struct Checkout<'a> {
    pub tree: Tree,
    layout: &'a Layout,
    hashes: Memo<Vec<String>, String>,
    changes: Memo<String, Option<Vec<String>>>,
}

impl<'a> Checkout<'a> {
    pub fn new(tree: Tree, layout: &'a Layout) -> Self {
        Self { tree, layout, hashes: Memo(Mutex::default()), changes: Memo(Mutex::default()) }
    }

    /// A fork or a mirror has another address, so the same commit or the same code counts too.
    pub fn is_repository_of(&self, record: &RunRecord) -> bool {
        let Some(named) = &record.repository else { return true };
        let named = git::repository_at(named).unwrap_or_else(|| named.to_string());
        let folder = self.tree.top.file_name().map(|name| name.to_string_lossy().into_owned());
        let mut own = self.tree.names.iter().cloned().chain(folder);
        own.any(|own| own.eq_ignore_ascii_case(&named))
            || self.changed_since(record).is_some()
            || self.has_code_of(record)
    }

    pub fn compare(&self, record: &RunRecord) -> Tested {
        if record.code.is_none() && record.commit.is_none() {
            return Tested::Unstated;
        }
        if self.has_code_of(record) {
            return Tested::SameCode;
        }
        let left_out = match record.code {
            Some(_) => LeftOut::new(&record.left_out),
            None => LeftOut::new(
                &[left_out::of_project(self.layout, &self.tree.top), record.left_out.clone()]
                    .concat(),
            ),
        };
        let differing = self.changed_since(record).map(|paths| left_out.keep_code(paths));
        if record.code.is_none() && differing.as_ref().is_some_and(Vec::is_empty) {
            return Tested::SameCode;
        }
        let from_root = |path: &str| walk::relative(&self.tree.top.join(path), &self.layout.root);
        Tested::OtherCode {
            here: self.tree.commit.clone(),
            differing: differing.iter().flatten().map(|path| from_root(path)).collect(),
            modified: record.modified.iter().map(|path| from_root(path)).collect(),
        }
    }

    fn has_code_of(&self, record: &RunRecord) -> bool {
        let Some(code) = &record.code else { return false };
        // Runs differ in the names of their reports, which are seldom tracked.
        let matters = |glob: &&String| {
            glob.contains(['*', '?', '[', '{', '\\'])
                || self.tree.files.contains_key(glob.as_bytes())
        };
        let globs: Vec<_> = record.left_out.iter().filter(matters).cloned().collect();
        *code == self.hashes.get(globs.clone(), || LeftOut::new(&globs).hash(&self.tree))
    }

    fn changed_since(&self, record: &RunRecord) -> Option<Vec<String>> {
        let commit = record.commit.as_ref()?;
        self.changes.get(commit.clone(), || self.tree.changed_since(commit))
    }
}

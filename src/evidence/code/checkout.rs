//! One checkout as it is now, and whether it holds the code that a run tested.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::memo::Memo;
use super::scope::{self, Matcher, Place};
use super::untracked::{self, Untracked};
use crate::config::{Config, Need};
use crate::evidence::content;
use crate::evidence::facts::file_marks::{Mark, Marks};
use crate::evidence::facts::run::{Difference, RunRecord, Scope};
use crate::route::url;
use crate::source::git::{self, Tree};
use crate::source::manifest;
use crate::source::walk::{self, MANIFEST};

pub struct Checkout<'c> {
    pub tree: Tree,
    pub untracked: Vec<Untracked>,
    config: &'c Config,
    /// Whether any untracked source file that is new or gone makes a run out of date, even a run from another checkout.
    pub(super) is_exact: bool,
    /// A random id, which tells this checkout from a clone of it.
    id: Option<String>,
    /// The files of a built proofbook site in this repository, as its manifest lists them. They are not code.
    built: HashSet<String>,
    present: OnceLock<Marks>,
    /// Each tracked file's index and [`Mark`] (hashes of its path and content), by the hash of its path.
    by_path: OnceLock<HashMap<u64, (usize, Mark)>>,
    codes: Arc<Memo<(Scope, bool), Arc<Code>>>,
    is_evidence: Memo<String, bool>,
    changes: Memo<String, Option<Vec<String>>>,
    project_scope: OnceLock<Scope>,
    recent_commits: OnceLock<HashSet<String>>,
}

/// The files of a checkout that are code under one [`Scope`].
pub struct Code {
    /// For each tracked file in order, whether it is code.
    is_code: Vec<bool>,
    /// The untracked files that count as code, because some tracked code has their extension.
    untracked: Vec<Untracked>,
    /// The other untracked files. They count as code only once they are committed.
    untracked_others: Vec<Untracked>,
    /// A cache of hashes of the code. The key lists the tracked files to leave out, as a run had them untracked.
    hashes: Memo<Vec<usize>, String>,
}

impl<'c> Checkout<'c> {
    /// Reads the checkout. `is_for_a_record` also notes the untracked files that would count as code once committed.
    ///
    /// # Errors
    /// git's reason, if git cannot read the checkout.
    pub fn read(top: &Path, config: &'c Config, is_for_a_record: bool) -> Result<Self, String> {
        let tree = Tree::of(top)?;
        let untracked = untracked::of(&tree, is_for_a_record)?;
        Ok(Self { untracked, id: git::checkout_id(&tree.top), ..Self::new(tree, config) })
    }

    /// The tree as a fresh clone would have it: with no untracked files, and no run made in it.
    pub fn new(tree: Tree, config: &'c Config) -> Self {
        let untracked = tree.untracked.iter().map(|path| Cow::Borrowed(&**path));
        let manifests = tree.paths().chain(untracked).filter(|path| path.ends_with(MANIFEST));
        let built = manifests.flat_map(|path| {
            let listed = manifest::read(&tree.top.join(&*path)).unwrap_or_default();
            listed.into_iter().map(move |file| url::join(url::split(&path).0, &file))
        });
        Self {
            built: built.collect(),
            id: None,
            untracked: Vec::new(),
            is_exact: false,
            present: OnceLock::new(),
            by_path: OnceLock::new(),
            codes: Arc::default(),
            is_evidence: Memo::default(),
            changes: Memo::default(),
            project_scope: OnceLock::new(),
            recent_commits: OnceLock::new(),
            tree,
            config,
        }
    }

    /// Reuses the lists and hashes of code that `earlier` has cached, if no file has changed since.
    pub fn reusing(self, earlier: &Self) -> Self {
        let is_same = self.tree.files == earlier.tree.files
            && self.untracked == earlier.untracked
            && self.built == earlier.built;
        if is_same { Self { codes: earlier.codes.clone(), ..self } } else { self }
    }

    /// Whether `path` is code. For a record with the first version of the hash, only the scope's globs decide.
    fn is_code(&self, path: &str, matcher: &Matcher, is_first_version: bool) -> bool {
        let is_evidence = || {
            let file = self.tree.top.join(path);
            self.is_evidence.get(path.into(), || content::is_evidence(&file, &self.config.scrubber))
        };
        match matcher.place(path) {
            Place::LeftOut => false,
            _ if is_first_version => true,
            _ if untracked::is_proofbooks(path) || self.built.contains(path) => false,
            Place::Data => !is_evidence(),
            Place::Code => true,
        }
    }

    /// Keeps only the `paths` that are code.
    pub fn keep_code(&self, mut paths: Vec<String>, scope: &Scope) -> Vec<String> {
        let matcher = Matcher::new(scope);
        paths.retain(|path| self.is_code(path, &matcher, false));
        paths
    }

    fn code(&self, scope: &Scope, is_first_version: bool) -> Arc<Code> {
        self.codes.get((scope.clone(), is_first_version), || {
            let matcher = Matcher::new(scope);
            let counts = |path: &str| self.is_code(path, &matcher, is_first_version);
            let is_code: Vec<_> = self.tree.paths().map(|path| counts(&path)).collect();
            let extensions = self.tree.extensions(|at| is_code[at]);
            let untracked = self.untracked.iter().filter(|file| counts(&file.path)).cloned();
            let (untracked, untracked_others) =
                untracked.partition(|file| extensions.contains(&walk::extension(&file.path)));
            Arc::new(Code { is_code, untracked, untracked_others, hashes: Memo::default() })
        })
    }

    /// The hash of the tracked code, leaving out the files whose indexes are in the sorted list `without`.
    fn hash_without(&self, code: &Code, without: Vec<usize>) -> String {
        let counts = |at: usize| code.is_code[at] && without.binary_search(&at).is_err();
        code.hashes.get(without.clone(), || self.tree.hash(counts))
    }

    /// The hash of the tracked code.
    pub fn hash(&self, scope: &Scope) -> String {
        self.hash_without(&self.code(scope, false), Vec::new())
    }

    /// With `counts`, the untracked files in `scope` that count as code. Without it, the other untracked files there.
    pub fn untracked_marks(&self, scope: &Scope, counts: bool) -> Marks {
        let code = self.code(scope, false);
        let files = if counts { &code.untracked } else { &code.untracked_others };
        files.iter().map(|file| file.mark).collect()
    }

    /// The untracked files in `scope` whose own folder holds tracked code with the same extension.
    pub fn marks_beside_code(&self, scope: &Scope) -> Marks {
        /// For `src/fees.py`, this is `src` and `.py`.
        fn folder_and_extension(path: &[u8]) -> [&[u8]; 2] {
            let last = |byte| memchr::memrchr(byte, path).unwrap_or(0);
            [&path[..last(b'/')], &path[last(b'.')..]]
        }
        let code = self.code(scope, false);
        let tracked = self.tree.files.keys().zip(&code.is_code).filter(|(_, is_code)| **is_code);
        let tracked = tracked.map(|(path, _)| folder_and_extension(path));
        let tracked: foldhash::HashSet<_> = tracked.collect();
        let is_beside = |path: &str| tracked.contains(&folder_and_extension(path.as_bytes()));
        code.untracked.iter().filter(|file| is_beside(&file.path)).map(|file| file.mark).collect()
    }

    /// The [`Mark`] of each untracked file that the checkout has.
    pub fn present(&self) -> &Marks {
        self.present.get_or_init(|| self.untracked.iter().map(|file| file.mark).collect())
    }

    /// Whether some untracked code that the run had is gone.
    pub fn has_lost_untracked(&self, record: &RunRecord, outputs: &HashSet<Mark>) -> bool {
        self.has_lost_any(&record.untracked, record, outputs)
    }

    /// Whether a file in `marks`, a list from `record`, is gone. Files that a run wrote are not considered.
    fn has_lost_any(&self, marks: &Marks, record: &RunRecord, outputs: &HashSet<Mark>) -> bool {
        let is_gone =
            |mark: &Mark| self.present().at(*mark).is_none() && self.tracked(*mark).is_none();
        let mut gone = marks.iter().filter(is_gone);
        gone.any(|mark| !outputs.contains(&mark) && record.written.at(mark).is_none())
    }

    pub fn executable_marks(&self, scope: &Scope) -> Marks {
        let code = self.code(scope, false);
        let files = self.tree.files.iter().zip(&code.is_code);
        let programs =
            files.filter(|((path, _), is_code)| **is_code && self.tree.executables.contains(*path));
        programs.map(|((path, blob), _)| Mark::of(path, blob)).collect()
    }

    /// The files of code in `scope` that differ from the commit: those that are edited, deleted or untracked.
    pub fn uncommitted(&self, scope: &Scope) -> Vec<(String, Mark)> {
        let modified = self.keep_code(self.tree.modified(), scope).into_iter().map(|path| {
            let blob = self.tree.files.get(path.as_bytes()).map_or("", |blob| blob);
            let mark = Mark::of(path.as_bytes(), blob);
            (path, mark)
        });
        let code = self.code(scope, false);
        let untracked = code.untracked.iter();
        let untracked =
            untracked.filter(|file| !self.is_for_this_command(&self.tree.top.join(&file.path)));
        modified.chain(untracked.map(|file| (file.path.clone(), file.mark))).collect()
    }

    /// Whether the tracked files are as `mark` says: with that content at that path, or with no file there.
    pub fn has(&self, mark: Mark) -> bool {
        self.tracked(mark).map_or(mark.deleted(), |(_, now)| now) == mark
    }

    /// Whether git tracks a file at the path of `mark`.
    pub fn tracks(&self, mark: Mark) -> bool {
        self.tracked(mark).is_some()
    }

    /// Finds the tracked file with the same path as `mark`, and gives its index and its current [`Mark`].
    fn tracked(&self, mark: Mark) -> Option<(usize, Mark)> {
        // Most marks name a file that is still untracked, and `by_path` is slow to make.
        if self.present().at(mark).is_some() {
            return None;
        }
        let index = || {
            let marks = self.tree.files.iter().map(|(path, blob)| Mark::of(path, blob));
            marks.enumerate().map(|(at, mark)| (mark.path, (at, mark))).collect()
        };
        self.by_path.get_or_init(index).get(&mark.path).copied()
    }

    /// Whether the record names this repository, or a commit of it. A fork has the same commits at another address.
    pub fn knows(&self, record: &RunRecord) -> bool {
        self.is_named_by(record) || self.changed_since(record).is_some()
    }

    /// Whether `commit` is on this branch: it is the checkout's commit, or a recent ancestor of that commit.
    pub fn descends_from(&self, commit: &str) -> bool {
        let recent = || self.recent_commits.get_or_init(|| git::recent_commits(&self.tree.top));
        commit == self.tree.commit || recent().contains(commit)
    }

    pub fn is_named_by(&self, record: &RunRecord) -> bool {
        let named = record.repository.as_ref();
        let named = named.map(|name| git::repository_at(name).unwrap_or_else(|| name.to_string()));
        let folder = self.tree.top.file_name().map(|name| name.to_string_lossy().into_owned());
        let mut own = self.tree.names.iter().cloned().chain(folder);
        named.is_some_and(|named| own.any(|own| own.eq_ignore_ascii_case(&named)))
    }

    /// Whether this is the code that the run tested. `outputs` are the
    /// untracked files that runs wrote, as left by them.
    pub fn has_code_of(&self, record: &RunRecord, outputs: &HashSet<Mark>) -> bool {
        let Some(hash) = &record.code else {
            return self.changed_code(record).is_some_and(|paths| paths.is_empty());
        };
        let code = self.code(&record.scope, record.is_first_version);
        // The tests may have needed an untracked source file that has since been deleted or stashed. This is asked only
        // of the checkout where the run was made, because no other checkout ever had the file.
        let has_lost_source = || self.has_lost_any(&record.untracked_beside_code, record, outputs);
        if self.changed_untracked(record, &code, outputs).next().is_some()
            || self.is_exact && self.has_lost_untracked(record, outputs)
            || record.checkout == self.id && has_lost_source()
        {
            return false;
        }
        // A file that was untracked during the run, and was then committed unchanged, is not in the record's hash.
        let untracked = record.untracked.iter().chain(record.untracked_others.iter());
        let committed = self.committed(untracked);
        let written = self.committed(record.written.iter());
        // A file that appeared during the run may be a person's edit, and committing it then adds untested code. Such a
        // file is taken for source if some code that was tracked during the run has the same extension.
        let was_tracked = |at| !written.contains(&at) && !committed.contains(&at);
        let of_written = || self.tree.extensions(|at| code.is_code[at] && written.contains(&at));
        let of_tracked = || self.tree.extensions(|at| code.is_code[at] && was_tracked(at));
        if !written.is_empty() && !of_written().is_disjoint(&of_tracked()) {
            return false;
        }
        let mut committed: Vec<_> = committed.union(&written).copied().collect();
        committed.sort_unstable();
        *hash == self.hash_without(&code, committed) && self.no_longer_executable(record).is_empty()
    }

    /// The indexes of the tracked files whose path and content both match one of `marks`.
    fn committed(&self, marks: impl Iterator<Item = Mark>) -> HashSet<usize> {
        let same = marks.filter_map(|mark| self.tracked(mark).filter(|(_, now)| *now == mark));
        same.map(|(at, _)| at).collect()
    }

    /// The untracked files that count as code, and that are new or changed since the run.
    fn changed_untracked<'s>(
        &'s self,
        record: &'s RunRecord,
        code: &'s Code,
        outputs: &'s HashSet<Mark>,
    ) -> impl Iterator<Item = &'s str> {
        // A new file matters only in the checkout where the run was made. Others have their own downloads and tools.
        let is_made_here = self.is_exact || record.checkout.is_none() || record.checkout == self.id;
        let counting = code.untracked.iter().filter(|_| !record.is_first_version);
        let changed = counting.filter(move |file| {
            record.untracked.at(file.mark).map_or(is_made_here, |then| then != file.mark)
                && record.written.at(file.mark) != Some(file.mark)
                && !outputs.contains(&file.mark)
                && !self.is_for_this_command(&self.tree.top.join(&file.path))
        });
        changed.map(|file| &*file.path)
    }

    /// Whether the file is evidence that `--data` names, or proofbook's own output. Neither is a change of code.
    fn is_for_this_command(&self, file: &Path) -> bool {
        let mut named = self.config.layout.data.iter().filter(|root| root.need == Need::Argument);
        named.any(|root| file.starts_with(&root.path))
            && content::is_evidence(file, &self.config.scrubber)
            || untracked::is_our_output(file)
    }

    fn no_longer_executable(&self, record: &RunRecord) -> Vec<String> {
        if record.executable.iter().next().is_none() {
            return Vec::new();
        }
        let now: Marks = self.tree.executables.iter().map(|path| Mark::of(path, "")).collect();
        let lost = record.executable.iter().filter(|mark| now.at(*mark).is_none());
        let places = lost.filter_map(|mark| self.tracked(mark));
        places.filter_map(|(at, _)| Some(self.tree.paths().nth(at)?.into())).collect()
    }

    /// The tracked code that differs from the record's commit. `None` if git lacks that commit.
    fn changed_code(&self, record: &RunRecord) -> Option<Vec<String>> {
        let changed = self.changed_since(record)?;
        if record.code.is_some() || changed.is_empty() {
            return Some(self.keep_code(changed, &record.scope));
        }
        // A handwritten record has only a commit, so the project's configuration says which files are code.
        let of_project = || scope::of_project(self.config, &[], &self.tree.top);
        let mut scope = self.project_scope.get_or_init(of_project).clone();
        scope.left_out.extend_from_slice(&record.scope.left_out);
        Some(self.keep_code(changed, &scope))
    }

    fn changed_since(&self, record: &RunRecord) -> Option<Vec<String>> {
        let commit = record.commit.as_ref()?;
        self.changes.get(commit.clone(), || self.tree.changed_since(commit))
    }

    /// How this checkout differs from the code of a run that tested other code.
    pub fn difference(&self, record: &RunRecord, outputs: &HashSet<Mark>) -> Difference {
        let name = |path: &str| self.config.layout.name(&self.tree.top.join(path));
        let names = |paths: Vec<String>| paths.iter().map(|path| name(path)).collect();
        let code = self.code(&record.scope, record.is_first_version);
        let untracked = self.changed_untracked(record, &code, outputs);
        Difference {
            here: self.tree.commit.clone(),
            has_lost_untracked: self.has_lost_untracked(record, outputs),
            differing: names(self.changed_code(record).unwrap_or_default()),
            modified: record.modified.iter().map(|path| name(path)).collect(),
            untracked: untracked.filter(|_| record.code.is_some()).map(name).collect(),
            no_longer_executable: names(self.no_longer_executable(record)),
        }
    }
}

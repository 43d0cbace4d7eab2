//! What one push adds to the evidence branch, and what it removes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use super::offer::{Offer, Withheld};
use super::{Stop, history, retention};
use crate::assess;
use crate::branch::{self, Branch, DROPPED, Part, README, Store};
use crate::config::{Config, SWEEPS};
use crate::diagnostic::Problem;
use crate::evidence::Evidence;
use crate::evidence::pulled::HISTORY;
use crate::evidence::pulled::sweeps::only_commit;
use crate::route::url;
use crate::source::git::{self, Content, Refs, Remote};
use crate::source::text::read_bytes;
use crate::source::{limits, sha256_of_lines};

/// `[skip ci]` keeps a host from starting a pipeline for the branch.
const MESSAGE: &str = "Keep evidence [skip ci]\n";
const ABOUT: &str =
    "`proofbook push` writes this branch, and `proofbook pull` reads it. Do not merge it.\n";
/// The pipelines of earlier releases unpack `git archive` of the branch into `data`, where only the sweeps belong.
const ONLY_SWEEPS: &str = "/* export-ignore\n/sweeps -export-ignore\n";

/// The branch that a push changes, and the remote that has the branch.
pub struct Place<'p> {
    pub branch: &'p Branch,
    pub part: &'p Part,
    pub remote: &'p Remote,
    pub refs: &'p Refs,
    pub store: &'p Store,
}

/// Where the remote has the checked-out commit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Line {
    /// On the default branch.
    Main,
    /// At a tag, or at the tip of another branch.
    Side,
    Unpublished,
}

impl Place<'_> {
    /// `top` is the top of the user's repository.
    fn line(&self, top: &Path) -> Result<Line, String> {
        let Self { remote, refs, store, .. } = self;
        let Some((default, tip)) = refs.default_tip() else {
            return Ok(Line::Main);
        };
        let is_main = match (&store.head, git::current_branch(top)) {
            (Some(head), _) if head == tip => true,
            (Some(head), None) => remote.history(default, &store.database(None)?)?.contains(head),
            (_, own) => own.as_ref() == Some(default),
        };
        Ok(match &store.head {
            _ if is_main => Line::Main,
            Some(head) if self.has_tip(head) => Line::Side,
            _ => Line::Unpublished,
        })
    }

    /// Whether a tag or a branch of the remote is at `commit`.
    fn has_tip(&self, commit: &str) -> bool {
        self.refs.commits.values().any(|id| id == commit)
    }

    /// Whether the file at `inner` is a sweep of a commit that no tag or branch has any longer.
    fn is_abandoned(&self, inner: &str) -> bool {
        // If the branch moved after the references were listed, a new sweep's tag may be missing from the list.
        let is_current = self.refs.commits.get(branch::REFERENCE) == self.branch.commit.as_ref();
        is_current && only_commit(inner).is_some_and(|commit| !self.has_tip(commit))
    }

    /// The names under which the branch notes what was dropped.
    fn dropped(&self) -> impl Iterator<Item = String> {
        let inner = self.branch.files.iter().filter_map(|file| self.part.inner(&file.path));
        inner.filter_map(|inner| inner.strip_prefix(DROPPED)).map(String::from)
    }
}

#[derive(Default)]
pub struct Change {
    /// The content of each new or changed file, by its path on the branch.
    added: BTreeMap<String, Vec<u8>>,
    /// The paths on the branch that go.
    removed: BTreeSet<String>,
    /// The paths in the project's part of the files that are added, and of those that `--drop` removes.
    pub new_files: Vec<String>,
    pub dropped: Vec<String>,
    /// How many old runs go.
    pub aged_out: usize,
    /// The paths of the links, and the like, that go because no push can have made them.
    pub unsound: Vec<String>,
    pub withheld: Vec<Withheld>,
    /// The runs and sweeps that would count for other commits too, and whose code the default branch lacks.
    pub of_a_side_branch: Vec<String>,
    /// The saved suites that have no run of this commit, here or on the branch.
    pub not_run: Vec<String>,
}

impl Change {
    /// `unwanted` are the values of `--drop`. The branch is unpacked at the `pulled` of `config`.
    pub(super) fn new(place: &Place, unwanted: &[String], config: &Config) -> Result<Self, Stop> {
        let Place { branch, part, .. } = place;
        let (layout, mut change) = (&config.layout, Self::default());
        branch.unpack(part, &layout.pulled)?;
        change.drop_files(place, unwanted)?;
        let name_of = |inner: &String| dropped_name(inner, &layout.pulled);
        let dropped_now: BTreeSet<_> = change.dropped.iter().filter_map(name_of).collect();
        let notes =
            dropped_now.iter().map(|name| (part.path(&format!("{DROPPED}{name}")), Vec::new()));
        change.added.extend(notes);
        change.forget_dropped(&layout.pulled);

        let evidence = Evidence::load(config).map_err(Stop::Other)?;
        let line = place.line(&layout.repository)?;
        let dropped = place.dropped().chain(dropped_now).collect();
        let offer = Offer::new(&evidence, config, place.store.head.as_deref(), line, dropped);
        let retained = retention::choose(&evidence, &offer, place, config);
        let is_old =
            |inner: &str| branch::run_of(inner).is_some_and(|id| retained.old_runs.contains(id));
        let mut aged_out = BTreeSet::new();
        for file in &branch.files {
            let inner = part.inner(&file.path).unwrap_or_default();
            let is_spent =
                is_old(inner) || retained.old_notes.contains(inner) || place.is_abandoned(inner);
            aged_out.extend(branch::run_of(inner).filter(|_| is_spent));
            change.unsound.extend((!branch::is_sound(file)).then(|| file.path.clone()));
            change.removed.extend((is_spent || !branch::is_sound(file)).then(|| file.path.clone()));
        }
        change.aged_out = aged_out.len();

        // A branch that is not merged yet has failures of its own, which are no part of the tests' history.
        let subjects = assess::verdicts(config, &evidence);
        let subjects = subjects
            .iter()
            .filter(|verdicts| line == Line::Main && !offer.partial.contains(&verdicts.subject));
        let history = history::updated(subjects, config).map(|bytes| (HISTORY.to_owned(), bytes));

        let files = offer.files.into_iter().filter(|(inner, _)| !is_old(inner));
        for (inner, bytes) in files.chain(history).chain(retained.notes) {
            change.added.insert(part.path(&inner), bytes);
            change.new_files.push(inner);
        }
        (change.withheld, change.not_run) = (offer.withheld, offer.not_run);
        change.of_a_side_branch = offer.of_a_side_branch;
        change.check_size(branch)?;
        Ok(change)
    }

    fn drop_files(
        &mut self,
        Place { branch, part, .. }: &Place,
        unwanted: &[String],
    ) -> Result<(), Stop> {
        for name in unwanted {
            let paths =
                branch.files.iter().filter_map(|file| Some((&file.path, part.inner(&file.path)?)));
            let named: Vec<_> = paths
                .filter(|(_, inner)| inner == name || branch::run_of(inner) == Some(name))
                .collect();
            if named.is_empty() {
                let hint =
                    "Name a run as `proofbook list runs` does, or a file as in `sweeps/a.json`.";
                let problem = Problem::new(format!("the evidence branch has no `{name}`"), hint);
                return Err(Stop::Other(problem.error("bad-usage", "")));
            }
            self.removed.extend(named.iter().map(|(path, _)| (*path).clone()));
            self.dropped.extend(named.iter().map(|(_, inner)| (*inner).into()));
        }
        Ok(())
    }

    /// Removes what `--drop` names from a folder into which the branch was unpacked.
    pub fn forget_dropped(&self, folder: &Path) {
        for inner in self.dropped.iter().filter(|inner| crate::route::OutPath::new(inner).is_some())
        {
            // The folder may be from an older pull, and lack the file. A run's folder goes with its last file.
            drop(fs::remove_file(folder.join(inner)));
            drop(branch::run_of(inner).map(|_| fs::remove_dir(folder.join(url::split(inner).0))));
        }
    }

    /// Refuses to make a branch that nobody could pull.
    fn check_size(&self, branch: &Branch) -> Result<(), Stop> {
        let staying = branch.files.iter().filter(|file| !self.removed.contains(&file.path));
        let added = self.added.iter().map(|(path, bytes)| (path, bytes.len() as u64));
        let sizes = staying.map(|file| (&file.path, file.bytes)).chain(added);
        let (count, bytes) = sizes.fold((0, 0), |(count, sum), (path, bytes)| {
            (count + 1, sum + bytes + path.len() as u64)
        });
        if bytes < limits::FETCHED_BYTES - limits::MIB && count < limits::FETCHED_FILES - 2 {
            return Ok(());
        }
        let message =
            format!("the evidence branch is not pushed, because {}", limits::too_much_fetched());
        let hint = "The runs of every tag are kept. Delete tags that nobody needs, or remove runs with `--drop`.";
        Err(Stop::Other(Problem::new(message, hint).error("bad-remote", "")))
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }

    /// Commits the branch as this change leaves it. `top` is the top of the user's repository.
    pub fn commit(
        &self,
        branch: &Branch,
        parent: Option<&str>,
        top: &Path,
    ) -> Result<String, String> {
        let staying = branch.files.iter().filter(|file| !self.removed.contains(&file.path));
        let staying = staying.map(|file| (&*file.path, Content::Stored(&file.id)));
        let fixed = [(README, ABOUT), (".gitattributes", ONLY_SWEEPS)];
        let fixed = fixed.map(|(path, text)| (path, Content::New(text.as_bytes())));
        let added = self.added.iter().map(|(path, bytes)| (&**path, Content::New(bytes)));
        branch.database.commit(staying.chain(fixed).chain(added), parent, MESSAGE, top)
    }
}

/// The name under which the branch notes that the file at `inner` was dropped: a run's id, or the hash of a sweep.
/// `folder` has the unpacked branch.
fn dropped_name(inner: &str, folder: &Path) -> Option<String> {
    if !url::is_in(SWEEPS, inner) {
        return branch::run_of(inner).map(String::from);
    }
    let path = folder.join(&*crate::route::OutPath::new(inner)?);
    Some(sha256_of_lines(&read_bytes(&path, limits::EVIDENCE_BYTES).ok()?))
}

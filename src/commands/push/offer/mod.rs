//! The runs and sweeps of this checkout that may be pushed, and why the others may not.
//!
//! A run may be pushed only if a fresh clone of the commit has the very code that the run tested.

mod sweeps;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::change::Line;
use crate::commands::run::folder::can_remove;
use crate::commands::run::mask::Mask;
use crate::config::{Config, RECORD};
use crate::evidence::code::Checkout;
use crate::evidence::facts::file_marks::Mark;
use crate::evidence::facts::run::RunRecord;
use crate::evidence::pulled::{RUNS, SEAL};
use crate::evidence::{Arrival, Evidence, KeptRun};
use crate::route::url;
use crate::source::git::{self, Tree};
use crate::source::text::read_bytes;
use crate::source::{ALL_DIGITS, limits, sha256, sha256_of_lines};
use crate::verdict::Subject;
use crate::words::{counted, first_few};

/// Something that is not pushed.
pub struct Withheld {
    pub name: String,
    pub why: String,
}

#[derive(Default)]
pub struct Offer<'e> {
    /// The files that the branch lacks, by their path in the project's part of the branch.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The runs of the commit's code, both those that are pushed now and those that the branch has.
    pub of_commit: Vec<&'e KeptRun>,
    /// The subjects whose verdicts here rest on a run that the branch will not have.
    pub partial: BTreeSet<Subject>,
    pub withheld: Vec<Withheld>,
    pub of_a_side_branch: Vec<String>,
    pub not_run: Vec<String>,
}

struct Rules<'r> {
    config: &'r Config,
    /// A stored report has lost its credentials already, but `redact` may have gained a pattern since.
    mask: Mask<'r>,
    /// The commit's files, as a fresh clone has them.
    committed: Option<Checkout<'r>>,
    /// The untracked files that runs wrote. They are no code that anyone forgot to commit.
    outputs: HashSet<Mark>,
    line: Line,
    /// The ids of the runs, and the hashes of the sweeps, that someone has dropped from the branch.
    dropped: HashSet<String>,
}

impl<'e> Offer<'e> {
    /// `head` is the commit that is checked out.
    pub fn new(
        evidence: &'e Evidence,
        config: &Config,
        head: Option<&str>,
        line: Line,
        dropped: HashSet<String>,
    ) -> Self {
        let own = || evidence.kept_runs.iter().filter(|run| run.arrival != Arrival::Fetched);
        let rules = Rules {
            config,
            mask: Mask::new(config, &[]),
            committed: head
                .and_then(|id| Tree::at(&config.layout.repository, id))
                .map(|tree| Checkout::new(tree, config)),
            outputs: own().flat_map(|run| run.record.written.iter()).collect(),
            line,
            dropped,
        };
        let (of_commit, others): (Vec<_>, Vec<_>) = own().partition(|run| rules.is_of_commit(run));
        let mut offer = Self { of_commit: of_commit.clone(), ..Self::default() };
        of_commit
            .into_iter()
            .filter(|run| run.arrival == Arrival::Local)
            .for_each(|run| offer.add_run(run, &rules));
        // A run outside the project belongs to another project, which pushes it.
        for run in others
            .into_iter()
            .filter(|run| run.arrival == Arrival::Local && !run.folder.starts_with(".."))
        {
            let counts_here = run.role.is_of_this_code();
            let takes_its_place =
                |other: &&KeptRun| (&other.subject, other.env()) == (&run.subject, run.env());
            let was_tried_here = run.record.commit.as_deref() == head
                && !offer.of_commit.iter().any(takes_its_place);
            if !(counts_here || was_tried_here) || is_committed(run, config) {
                continue;
            }
            offer.partial.insert(run.subject.clone());
            if rules.is_of_a_side_branch(run) {
                offer.of_a_side_branch.push(run.folder.clone());
            } else if !rules.dropped.contains(run.id()) {
                offer.withhold(&run.folder, rules.why_not(run));
            }
        }
        let has_run = |subject: &Subject| {
            offer.partial.contains(subject)
                || offer.of_commit.iter().any(|run| run.subject == *subject)
        };
        let saved = config.policy.suites.iter().map(|suite| &suite.subject);
        offer.not_run =
            saved.filter(|subject| !has_run(subject)).map(ToString::to_string).collect();
        offer.add_sweeps(evidence, &rules);
        offer
    }

    fn withhold(&mut self, name: &str, why: String) {
        self.withheld.push(Withheld { name: name.into(), why });
    }

    /// A report that cannot be pushed is left out, and the run is pushed without it. The run is then incomplete for
    /// everyone, so a failure in that report cannot vanish behind another run's pass.
    fn add_run(&mut self, run: &KeptRun, rules: &Rules) {
        let from = rules.config.layout.root.join(&run.folder);
        let to =
            format!("{RUNS}/{}/{}/{}", run.subject.kind().plural(), run.subject.name(), run.id());
        let listed = run.record.reports.iter().flatten().map(|(name, hash)| (&**name, Some(hash)));
        for (name, hash) in listed.chain([(RECORD, None)]) {
            let path = Some(from.join(name))
                .filter(|path| path.parent() == Some(&from) && !path.is_symlink());
            let bytes = path.and_then(|path| read_bytes(&path, limits::EVIDENCE_BYTES).ok());
            let bytes =
                bytes.filter(|bytes| hash.is_none_or(|hash| sha256_of_lines(bytes) == *hash));
            let (inner, seal) = (url::join(&to, name), url::join(&to, SEAL));
            let sealed = bytes
                .as_ref()
                .filter(|_| hash.is_none())
                .map(|record| sha256(record, ALL_DIGITS).into_bytes());
            self.files.extend(
                sealed
                    .filter(|sealed| rules.on_branch(&seal).as_ref() != Some(sealed))
                    .map(|sealed| (seal, sealed)),
            );
            let why = match bytes {
                Some(bytes) if rules.on_branch(&inner).as_ref() == Some(&bytes) => continue,
                Some(bytes) if hash.is_none() || rules.mask.finds_nothing(name, &bytes) => {
                    self.files.insert(inner, bytes);
                    continue;
                }
                Some(_) => "It holds what looks like a credential",
                None => "It is gone, or was altered after the run",
            };
            self.partial.insert(run.subject.clone());
            let remedy = format!(
                "The branch has the run without it, which blocks. Remove the run with `proofbook push --drop {id}` and `proofbook clean --run {id}`, and run the suite again.",
                id = run.id()
            );
            self.withhold(&url::join(&run.folder, name), format!("{why}. {remedy}"));
        }
    }
}

/// Whether git tracks the run, which then travels with the code.
fn is_committed(run: &KeptRun, config: &Config) -> bool {
    git::tracks_any(&config.layout.root, &format!(":(literal){}", run.folder))
}

impl Rules<'_> {
    fn is_of_commit(&self, run @ KeptRun { record, .. }: &KeptRun) -> bool {
        let may_be_pushed = || {
            self.is_finished_and_ours(run)
                && !self.dropped.contains(run.id())
                && !self.is_of_a_side_branch(run)
        };
        if run.arrival == Arrival::Local && !may_be_pushed() || !record.rewritten.is_empty() {
            return false;
        }
        // Such a suite is not tested on this repository's code, so it need only have tested some commit.
        if record.is_of_another_repository() || self.config.policy.takes_any_commit(&run.subject) {
            return run.role.is_of_this_code()
                && record.modified.is_empty()
                && self.untracked(record).next().is_none();
        }
        self.committed.as_ref().is_some_and(|code| {
            code.has_code_of(record, &self.outputs)
                && !code.has_lost_untracked(record, &self.outputs)
        })
    }

    fn descends_from(&self, commit: &str) -> bool {
        self.committed.as_ref().is_some_and(|code| code.descends_from(commit))
    }

    /// Whether the run would count for every commit, though its own commit is not on the default branch.
    fn is_of_a_side_branch(&self, run @ KeptRun { record, .. }: &KeptRun) -> bool {
        self.config.policy.takes_any_commit(&run.subject)
            && !record.is_of_another_repository()
            && !(self.line == Line::Main
                && record.commit.as_ref().is_none_or(|id| self.descends_from(id)))
    }

    /// A record with the first version of the hash says nothing of untracked code, and its reports were not redacted.
    fn is_finished_and_ours(&self, run: &KeptRun) -> bool {
        can_remove(self.config, run) && !run.record.is_first_version
    }

    /// The untracked code that the run had.
    fn untracked(&self, record: &RunRecord) -> impl Iterator<Item = Mark> {
        let is_committed = |mark: &Mark| {
            !record.is_of_another_repository()
                && self.committed.as_ref().is_some_and(|code| code.tracks(*mark))
        };
        record.untracked.iter().filter(move |mark| {
            !self.outputs.contains(mark)
                && record.written.at(*mark).is_none()
                && !is_committed(mark)
        })
    }

    fn why_not(&self, run @ KeptRun { record, .. }: &KeptRun) -> String {
        if !self.is_finished_and_ours(run) {
            return "Only a finished run that this release of `proofbook run` recorded in a commit can be pushed. Record the run that way, or commit its folder.".into();
        }
        let here = Checkout::read(&self.config.layout.repository, self.config, false)
            .map(|now| now.untracked)
            .unwrap_or_default();
        let name_of = |mark: Mark| {
            here.iter().find(|file| file.mark.path == mark.path).map(|file| &*file.path)
        };
        let untracked: Vec<_> = self.untracked(record).map(name_of).collect();
        let changed = record.modified.iter().chain(&record.rewritten).map(|path| &**path);
        let names = Vec::from_iter(
            changed.chain(untracked.iter().copied().flatten()).collect::<BTreeSet<_>>(),
        );
        let mut sentences = Vec::new();
        if !names.is_empty() {
            sentences.push(format!("It tested code that the commit lacks: {}.", first_few(&names)));
        }
        if let gone @ 1.. = untracked.iter().filter(|name| name.is_none()).count() {
            let files = counted(gone, "untracked file");
            sentences.push(format!("It had {files} of code that this checkout lacks. In CI, the test job's log names them."));
        }
        if sentences.is_empty() {
            sentences.push("It tested other code than the commit has.".into());
        }
        sentences.join(" ")
            + " Commit such files or have git ignore them, and then use `proofbook run` and push again."
    }

    /// The content of a file in the project's part of the branch.
    fn on_branch(&self, inner: &str) -> Option<Vec<u8>> {
        read_bytes(&self.config.layout.pulled.join(inner), limits::EVIDENCE_BYTES).ok()
    }
}

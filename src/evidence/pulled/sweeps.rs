//! Which pulled trials count for the checked-out commit.
//!
//! The branch has the sweeps of the default branch's whole history. A checkout of a tag must not take a proof from
//! later code, and a tag that is proved again must not replace what later code has shown.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;

use jiff::Timestamp;

use crate::config::{Config, Layout, SWEEPS};
use crate::evidence::facts::Fact;
use crate::evidence::facts::trials::{Trial, TriedCode};
use crate::evidence::file::{DataFile, Reading};
use crate::route::url;
use crate::source::date::{self, Moment};
use crate::source::git::{self, Revision};
use crate::source::walk;
use crate::verdict::Subject;

/// A sweep that is not of the default branch lies in this folder, under the one commit for which it counts.
pub const ONLY_AT: &str = "sweeps/only-at";

/// If a clone lacks part of the default branch, `pull` lists here that branch's commits that may not lead up to HEAD.
pub const LACKED: &str = "lacked-commits";

/// The one commit for which the file at `inner` counts, if there is one. `inner` is a path such as `sweeps/a.json`.
pub fn only_commit(inner: &str) -> Option<&str> {
    Some(inner.strip_prefix(ONLY_AT)?.strip_prefix('/')?.split_once('/')?.0)
}

/// Leaves out the pulled trials that the project has too, that are from after the as-of day, or that tried other code.
pub fn sift(files: &mut Vec<DataFile>, Config { layout, policy, .. }: &Config) {
    let folder = layout.pulled.join(SWEEPS);
    let (mut pulled, past) = (
        Vec::from_iter(files.extract_if(.., |file| file.path.starts_with(&folder))),
        LazyCell::new(|| Past::of(layout)),
    );
    pulled.retain(|file| {
        let inner = walk::relative(&file.path, &layout.pulled);
        only_commit(&inner)
            .is_none_or(|commit| past.head.as_ref().is_some_and(|(head, _)| head == commit))
    });
    keep_trials(&mut pulled, |name, trial| {
        let day = trial.ran_at.map(|at| at.day).or_else(|| date::find_iso(url::split(name).1));
        !policy.is_after_its_day(day) && trial.code.as_ref().is_none_or(|code| past.has(code))
    });
    let firsts = FirstTrials::of(&pulled);
    keep_trials(&mut pulled, |_, trial| !firsts.has_overtaken(trial));

    let own = files.iter().filter(|file| matches!(file.fact(), Some(Fact::Trials(_))));
    let mut known: HashSet<_> = own.map(|file| file.sha256_of_lines.clone()).collect();
    files.extend(
        pulled
            .into_iter()
            .filter(|file| file.fact().is_none() || known.insert(file.sha256_of_lines.clone())),
    );
}

/// `counts` is given a file's name and one of its trials. A file that loses all its trials goes too.
fn keep_trials(files: &mut Vec<DataFile>, counts: impl Fn(&str, &Trial) -> bool) {
    files.retain_mut(|DataFile { name, reading, .. }| match reading {
        Reading::Fact(Fact::Trials(trials)) if !trials.is_empty() => {
            trials.retain(|trial| counts(name, trial));
            !trials.is_empty()
        }
        _ => true,
    });
}

/// The commits that lead up to the checked-out commit: those that are no newer, and not known to lie elsewhere.
struct Past {
    /// The checked-out commit, and when it was made.
    head: Option<(String, Timestamp)>,
    elsewhere: HashSet<String>,
}

impl Past {
    fn of(layout: &Layout) -> Self {
        let top = &layout.repository;
        let head = Revision::named(top, "HEAD");
        let head = head.and_then(|head| Some((head.commit.clone(), head.committed_at(top)?)));
        let lacked = fs::read_to_string(layout.pulled.join(LACKED)).unwrap_or_default();
        let mut elsewhere: HashSet<_> = lacked.lines().map(String::from).collect();
        if !elsewhere.is_empty() {
            for own in git::commits(top).unwrap_or_default() {
                elsewhere.remove(&own.hash);
            }
        }
        if !git::is_shallow(top) {
            elsewhere.extend(git::commits_elsewhere(top));
        }
        Self { head, elsewhere }
    }

    fn has(&self, TriedCode { commit, committed_at, uncommitted }: &TriedCode) -> bool {
        self.head.as_ref().is_none_or(|(head, made_at)| match commit == head {
            // What was uncommitted during the trial is in some later commit.
            true => uncommitted.iter().next().is_none(),
            false => committed_at <= made_at && !self.elsewhere.contains(commit),
        })
    }
}

/// For each check, and for the date of each commit, when the check was first tried at that commit.
#[derive(Default)]
struct FirstTrials(HashMap<(Option<Subject>, String), BTreeMap<Timestamp, Moment>>);

impl FirstTrials {
    fn of(files: &[DataFile]) -> Self {
        let mut all = Self::default();
        for file in files {
            let Some(Fact::Trials(trials)) = file.fact() else { continue };
            for trial in trials {
                let Some((code, ran_at)) = trial.code.as_ref().zip(trial.ran_at) else { continue };
                let of_check = all.0.entry(check_of(trial)).or_default();
                let first = of_check.entry(code.committed_at).or_insert(ran_at);
                *first = ran_at.min(*first);
            }
        }
        all
    }

    /// Whether the check had already been tried at a later commit when `trial` ran.
    fn has_overtaken(&self, trial: &Trial) -> bool {
        let Some((code, ran_at)) = trial.code.as_ref().zip(trial.ran_at) else { return false };
        let commits = self.0.get(&check_of(trial)).into_iter().flatten().rev();
        let mut later = commits.take_while(|(made_at, _)| **made_at > code.committed_at);
        later.any(|(_, first)| ran_at.is_after(*first))
    }
}

fn check_of(trial: &Trial) -> (Option<Subject>, String) {
    (trial.subject.clone(), trial.assertion.to_string())
}

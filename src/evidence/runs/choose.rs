//! Gives each run its role among the runs of its subject, from the records alone.

use std::collections::{BTreeMap, BTreeSet};

use super::kept::{Arrival, KeptRun};
use crate::config::Config;
use crate::evidence::facts::run::{RunRecord, Tested};
use crate::verdict::Role;

type Runs<'r> = Vec<&'r mut KeptRun>;

/// A run that gets no role here keeps `Role::OtherCode`. `is_the_projects` says whether this project recorded a run.
pub fn roles(runs: &mut [KeptRun], config: &Config, is_the_projects: impl Fn(&KeptRun) -> bool) {
    for (subject, mut runs) in grouped(runs.iter_mut().collect(), |run| run.subject.clone()) {
        runs.sort_by(|a, b| (a.record.began(), &a.folder).cmp(&(b.record.began(), &b.folder)));
        // The evidence branch has runs of every commit. Those of other code are never owed, and change no other run's role.
        let takes_any_commit = config.policy.takes_any_commit(&subject);
        let is_pulled = |run: &KeptRun| run.arrival == Arrival::Pulled;
        runs.retain(|run| {
            !is_pulled(run) || takes_any_commit || !matches!(run.tested, Tested::OtherCode(_))
        });
        let suite = config.policy.suite(&subject);
        let definition = suite.map(|suite| suite.definition.clone());
        let definition = definition.or_else(|| saved_elsewhere(&mut runs, &is_the_projects));
        runs.retain(|run| run.role != Role::Retired);
        // An entry that `not-code` no longer has may have hidden a change from the run's hash, so the run's code is unknown.
        let is_still_not_code = |glob: &String| config.layout.not_code.contains(glob);
        runs.retain(|run| suite.is_none() || run.record.not_code.iter().all(is_still_not_code));
        for KeptRun { record, is_saved_command, .. } in &mut runs {
            *is_saved_command = definition.is_some()
                && record.definition == definition
                && record.narrowed_by.is_none();
        }
        let (here, mut other) = by_code(runs, takes_any_commit);
        other.retain(|run| !is_pulled(run));
        if definition.is_some() {
            of_saved_suite(here, other, &config.policy.expected_envs(&subject));
        } else {
            of_unsaved_suite(here, other);
        }
    }
}

/// Handles a suite that is not in `book.toml`. If another project saves the suite, this gives the hash of its settings
/// there. Otherwise the suite was removed, and the runs from the time when it was saved get `Role::Retired`.
fn saved_elsewhere(runs: &mut Runs, is_the_projects: impl Fn(&KeptRun) -> bool) -> Option<String> {
    let last_saved = runs.iter().rposition(|run| run.record.is_of_saved_suite)?;
    if last_saved + 1 == runs.len() && !is_the_projects(runs[last_saved]) {
        let saved = runs.iter().filter(|run| run.record.definition.is_some());
        let newest = saved.max_by_key(|run| run.has_this_code());
        return Some(newest.and_then(|run| run.record.definition.clone()).unwrap_or_default());
    }
    for run in &mut runs[..=last_saved] {
        if run.record.is_of_saved_suite || !run.has_this_code() {
            run.role = Role::Retired;
        }
    }
    None
}

/// Splits the runs into those of this code and the rest. "This code" is that of the newest run if `takes_any_commit` is
/// set, or if no run can be compared with a checkout.
fn by_code(runs: Runs, takes_any_commit: bool) -> (Runs, Runs) {
    let is_compared =
        |run: &&mut KeptRun| matches!(run.tested, Tested::SameCode | Tested::OtherCode(_));
    let newest = runs.last().filter(|_| takes_any_commit || !runs.iter().any(is_compared));
    let newest = newest.map(|run| run.record.clone());
    runs.into_iter().partition(|run| match &newest {
        Some(newest) => run.record.has_same_code_as(newest) != Some(false),
        None => run.has_this_code(),
    })
}

fn grouped<K: Ord>(runs: Runs, key: impl Fn(&KeptRun) -> K) -> BTreeMap<K, Runs> {
    let mut groups = BTreeMap::<_, Runs>::new();
    runs.into_iter().for_each(|run| groups.entry(key(run)).or_default().push(run));
    groups
}

/// Gives `role` to the newest run of each part of a suite, and returns those runs. Runs that overlap in time are not
/// reruns of one another, so each of them counts as the newest.
fn newest_of_each_part(runs: Runs, role: Role) -> Runs {
    let mut newest = Vec::new();
    for runs in grouped(runs, KeptRun::part).into_values() {
        let with_results = runs.iter().rfind(|run| !run.record.is_idle());
        let last = with_results.or(runs.last()).map(|run| run.record.clone());
        let Some(last) = last else { continue };
        for run in runs {
            run.role = match run.record.is_idle() && !last.is_idle() {
                true => Role::NoReport,
                false if last.follows(&run.record) => Role::Superseded,
                false => role,
            };
            newest.extend((run.role == role).then_some(run));
        }
    }
    newest
}

/// `envs` are the environments in which the suite is expected to run.
fn of_saved_suite(here: Runs, mut other: Runs, envs: &[String]) {
    let is_saved_command = |run: &&mut KeptRun| run.is_saved_command;
    let (here, not_the_suite): (Runs, Runs) = here.into_iter().partition(is_saved_command);
    other.retain(is_saved_command);
    not_the_suite.into_iter().for_each(|run| run.role = Role::NotTheSuite);

    let here = grouped(here, KeptRun::env);
    let nearest = |runs: &Runs| {
        runs.iter().max_by_key(|run| run.is_on_this_branch).map(|run| run.record.clone())
    };
    let last = nearest(&other).filter(|_| here.is_empty());
    let mut other = grouped(other, KeptRun::env);
    other.retain(|env, _| !here.contains_key(env));
    for (env, runs) in other {
        let is_expected = env.is_some_and(|env| envs.contains(&env));
        let shown = if is_expected { nearest(&runs) } else { last.clone() };
        if let Some(shown) = shown {
            mark_owed(runs, &shown);
        }
    }
    here.into_values().for_each(|runs| choose_a_split(newest_of_each_part(runs, Role::Counts)));
}

/// Among the runs with the same code and shard count as `last`, gives `Role::Owed` to the newest of each shard.
fn mark_owed(mut runs: Runs, last: &RunRecord) {
    runs.retain(|run| run.record.has_same_code_as(last) != Some(false));
    let mut newest = BTreeMap::new();
    for run in runs.into_iter().filter(|run| run.record.split().of == last.split().of) {
        if !run.record.is_idle() || !newest.contains_key(&run.record.split()) {
            newest.insert(run.record.split(), run);
        }
    }
    newest.into_values().for_each(|run| run.role = Role::Owed);
}

/// If a suite ran both in 2 shards and in 4, one full set is enough. `runs` are the newest of each shard in one env.
fn choose_a_split(runs: Runs) {
    let mut splits: Vec<_> = grouped(runs, |run| run.record.split().of).into_iter().collect();
    let last_of =
        |runs: &Runs| runs.iter().map(|run| run.record.clone()).max_by_key(|run| run.began());
    splits.sort_by_key(|(count, runs)| {
        let numbers: BTreeSet<_> = runs.iter().map(|run| run.record.split().number).collect();
        (numbers.len() == usize::from(*count), last_of(runs).and_then(|last| last.began()))
    });
    let Some((_, chosen)) = splits.pop() else { return };
    let Some(last) = last_of(&chosen) else { return };
    chosen.into_iter().for_each(|run| run.needs_its_shards = true);
    let others = splits.into_iter().flat_map(|(_, runs)| runs);
    others.filter(|run| last.follows(&run.record)).for_each(|run| run.role = Role::Superseded);
}

/// In a suite that `book.toml` does not save, each command that was recorded is one part of the suite.
fn of_unsaved_suite(here: Runs, other: Runs) {
    let is_whole = |run: &&mut KeptRun| run.record.narrowed_by.is_none();
    let (whole, partial): (Runs, Runs) = here.into_iter().partition(is_whole);
    let (other_whole, other_partial): (Runs, Runs) = other.into_iter().partition(is_whole);
    if whole.is_empty() && other_whole.is_empty() {
        let last = other_partial.into_iter().last().filter(|_| partial.is_empty());
        last.into_iter().for_each(|run| run.role = Role::Owed);
        newest_of_each_part(partial, Role::Partial);
        return;
    }
    partial.into_iter().for_each(|run| run.role = Role::NotTheSuite);

    let mut owed = grouped(other_whole, KeptRun::part);
    whole.iter().for_each(|run| drop(owed.remove(&run.part())));
    // A run with results is preferred, because a run that found no test does not say which tests its command has.
    let has_results = |run: &&mut KeptRun| run.record.may_have_results();
    for run in owed.into_values().filter_map(|runs| runs.into_iter().max_by_key(has_results)) {
        (run.role, run.needs_its_shards, run.could_be_owed) = (Role::Owed, true, true);
    }
    let counting = newest_of_each_part(whole, Role::Counts);
    counting.into_iter().for_each(|run| run.needs_its_shards = true);
}

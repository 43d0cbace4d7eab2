//! Which plans were asked for, and which of their checks are to be tried.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::output;
use super::task::Task;
use crate::assess::{self, Verdicts};
use crate::config::{Config, DataRoot, Need, Options, is_run_folder};
use crate::diagnostic::{Fallible, Problem};
use crate::evidence::Evidence;
use crate::output::terminal::shown;
use crate::plan::{self, Check, Loader, Plan};
use crate::route::url;
use crate::source::{date, git, walk};

/// The project that holds `plan`, or else the project in the current folder. That project's `redact` patterns apply.
pub fn project_of(plan: &Path) -> Fallible<Config> {
    let (plan, here) = (walk::resolve(plan), walk::resolve(Path::new(".")));
    let root = plan.ancestors().find(|above| above.join("book.toml").is_file()).unwrap_or(&here);
    Config::load(&Options { root: root.into(), as_of: Some(date::today()), ..Options::default() })
}

/// The project's plans, as paths from the current folder.
pub fn all(config: &Config) -> Fallible<Vec<PathBuf>> {
    let plans: Vec<_> = plan::of_project(config).iter().map(|path| shown(path).into()).collect();
    let hint = "Name a plan, or list the plans under `plans` in book.toml.";
    let none = || Problem::new("the project has no plan", hint).error("bad-plan", "");
    if plans.is_empty() { Err(none()) } else { Ok(plans) }
}

/// Each plan, with its name for messages. A faulty plan stops the command before any trial starts.
pub fn load(paths: &[PathBuf], config: &Config) -> Fallible<Vec<(String, Plan)>> {
    let (mut loader, mut plans) = (Loader::new(config), Vec::<(String, Plan)>::new());
    for given in paths {
        for path in files(given, config)? {
            let (name, path) = (path.to_string_lossy().into_owned(), walk::resolve(&path));
            if plans.iter().all(|(_, plan)| plan.path != path) {
                let plan = loader.load_one_of_many(&path).and_then(with_its_files);
                plans.push((
                    name.clone(),
                    plan.map_err(|problem| problem.error("bad-plan", &name))?,
                ));
            }
        }
    }
    Ok(plans)
}

fn files(given: &Path, config: &Config) -> Fallible<Vec<PathBuf>> {
    if !given.is_dir() {
        return Ok(vec![given.into()]);
    }
    let mut found = plan::in_folder(given);
    found.retain(|path| !config.layout.is_excluded(&walk::resolve(path)));
    if found.is_empty() {
        let hint = "A plan is a .toml file with a `[[check]]`.";
        let problem = Problem::new("this folder holds no plan", hint);
        return Err(problem.error("bad-plan", &given.to_string_lossy()));
    }
    Ok(found)
}

fn with_its_files(plan: Plan) -> Result<Plan, Problem> {
    if !plan.root.value.is_dir() {
        let hint = "Write it as seen from the plan's own folder.";
        return Err(Problem::new("`root` is not a folder", hint).at(plan.root.line));
    }
    let Some(entry) = plan.unmatched.first() else { return Ok(plan) };
    let message = format!("`{}` in `watch` matches nothing", entry.value);
    Err(Problem::new(message, "Write it as seen from `root`, or remove it.").at(entry.line))
}

/// Whether book.toml lists one of `plans`, or lists no plan at all. Otherwise trying `plans` does not count as a sweep.
pub fn has_a_listed_plan(plans: &[&Plan], config: &Config) -> bool {
    let entries = &config.layout.plans;
    let mut listed = entries.iter().flat_map(|entry| plan::listed_by(entry, config));
    entries.is_empty()
        || listed.any(|path| plans.iter().any(|plan| plan.path == walk::resolve(&path)))
}

/// Warns of each untracked file that a check of a tracked plan uses, since a fresh checkout would lack that file.
pub fn warn_of_untracked_files(tasks: &[Task], config: &Config) {
    let (mut by_top, mut found) = (HashMap::new(), BTreeSet::new());
    for Task { plan, chosen, .. } in tasks {
        let Some(top) = git::top(&plan.path) else { continue };
        let list = || git::untracked(top).unwrap_or_default();
        let untracked = by_top.entry(top).or_insert_with(list);
        let files = chosen.iter().flat_map(|check| &check.files);
        found.extend(
            files.filter(|file| untracked.contains(*file) && !untracked.contains(&plan.path)),
        );
    }
    for file in found.into_iter().map(|file| config.layout.name(file)) {
        let hint = "Commit it or ignore it, or the proof will not hold in another checkout.";
        output::warn(&format!("{file} is part of a check, and git does not track it. {hint}"));
    }
}

/// For each plan, the checks that have no current proof in `results`, as the gate's own rules judge them.
pub fn unproved<'a>(
    plans: &[&'a Plan],
    results: &Path,
    config: &mut Config,
) -> Vec<Vec<&'a Check>> {
    config.layout.data = vec![DataRoot { path: walk::resolve(results), need: Need::Optional }];
    config.layout.plans = plans.iter().map(|plan| config.layout.name(&plan.path)).collect();
    let evidence = Evidence::load_some(config, |name| !is_run_folder(url::split(name).0));
    let subjects = assess::verdicts(config, &evidence);
    plans.iter().map(|plan| unproved_in(plan, &subjects)).collect()
}

fn unproved_in<'a>(plan: &'a Plan, subjects: &[Verdicts]) -> Vec<&'a Check> {
    let verdicts = subjects.iter().find(|known| known.subject == plan.subject);
    let judged = |check: &Check| verdicts?.checks.iter().find(|known| *known.id == *check.id);
    let is_due = |check: &Check| {
        judged(check).is_none_or(|judged| {
            // A result from an older proofbook still counts, but its fingerprint does not cover folders of tests.
            let mut stamps = judged.trials.iter().filter_map(|tried| tried.trial.stamp.as_ref());
            assess::is_due_a_trial(judged)
                || !stamps.any(|stamp| stamp.fingerprint == check.fingerprint)
        })
    };
    // A smoke check that did not pass would block the gate until the next sweep, so its whole plan is tried again.
    let smoke = plan.checks.iter().filter(|check| check.is_smoke);
    let has_bad_smoke = smoke.filter_map(judged).any(assess::Check::has_bad_baseline);
    if !has_bad_smoke && !plan.checks.iter().any(|check| !check.is_smoke && is_due(check)) {
        return Vec::new();
    }
    plan.checks.iter().filter(|check| has_bad_smoke || check.is_smoke || is_due(check)).collect()
}

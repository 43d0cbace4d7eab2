//! Running jobs, and judging what was recorded.

use super::job::{self, Job, Request};
use super::store::{self, Stored};
use super::{code, output, prune, vanished};
use crate::assess;
use crate::commands::shared::Exit;
use crate::config::Config;
use crate::diagnostic::{Fallible, Problem};
use crate::evidence::code::Checkouts;
use crate::evidence::{Evidence, Focus, fetched};
use crate::output::terminal::{BOLD, DIM, inert, note, report, shown};
use crate::runners::command;
use crate::verdict::Role;

pub struct Recorded {
    pub exit: Exit,
    /// Whether proofbook was told to stop while the command ran.
    was_interrupted: bool,
}

/// Runs each saved suite that lacks a whole, fresh and passing run of this code.
pub fn run_what_is_owed(config: &Config, request: &Request) -> Fallible<Exit> {
    if config.policy.suites.is_empty() {
        // A pipeline calls this command in every project, even one whose evidence all comes from elsewhere.
        if config.layout.plans.is_empty() && fetched::named_by(config).is_empty() {
            return Err(job::not_saved(config, None));
        }
        note("No suite is saved here, so there is nothing to run.\n");
        return Ok(Exit::Yes);
    }
    // Every suite's configuration is checked before any suite starts.
    let jobs = config.policy.suites.iter().map(|suite| Job::new(config, &suite.subject, request));
    let jobs = jobs.collect::<Fallible<Vec<_>>>()?;
    jobs.iter().try_for_each(code::check_globs)?;
    let env = request.env.as_deref();
    let runs = Evidence::load_runs(config, &Checkouts::new(config).exact(), None);
    let settled = assess::settled_suites(config, &runs, env);
    drop(runs);
    let mut exit = Exit::Yes;
    for job @ Job { subject, .. } in &jobs {
        if settled.iter().any(|suite| suite.subject == **subject) {
            let within = env.map(|env| format!(" in {}", inert(env))).unwrap_or_default();
            let why = format!("it has a whole, passing run of this code{within}");
            note(&format!("{DIM}Skipped {subject}: {why}.{DIM:#}\n"));
            continue;
        }
        note(&format!("{BOLD}Running {subject}:{BOLD:#} {}\n", inert(&command::line(&job.words))));
        match run(job) {
            Ok(recorded) if recorded.was_interrupted => return Ok(exit.max(Exit::No)),
            Ok(recorded) => exit = exit.max(recorded.exit),
            // One runner that is not installed does not keep the other suites from running.
            Err(diagnostic) => {
                report(&[diagnostic]);
                exit = Exit::CouldNot;
            }
        }
    }
    Ok(exit)
}

/// Runs one job, and prints its summary on standard error, because standard output is the test command's.
pub fn run(job @ &Job { config, subject, .. }: &Job) -> Fallible<Recorded> {
    let Stored { folder, mut record, end, masked, was_interrupted } = store::record(job)?;
    let top = end.as_ref().map(|checkout| checkout.tree.top.clone());
    let untracked = end.as_ref().map(|end| code::untracked_names(end, &record)).unwrap_or_default();
    let checkouts = end.into_iter().fold(Checkouts::new(config), Checkouts::with);
    let name = config.layout.name(&folder.path);
    let focus = |alone| Focus { subject, new: &folder.path, alone };
    let load = |alone| Evidence::load_runs(config, &checkouts, Some(&focus(alone)));
    let evidence = load(false);
    let unread = || {
        let message = "the run was recorded, but the project does not read it";
        Problem::new(message, "Remove what matches it from `exclude`.").error("bad-config", &name)
    };
    let own = evidence.kept_run(&name).ok_or_else(unread)?;
    let in_force = evidence
        .kept_runs
        .iter()
        .filter(|run| run.role == Role::Counts && run.part() == own.part());
    let (answer, vanished) = rayon::join(
        || match (own.role, in_force.max_by_key(|run| run.record.began())) {
            // If the command wrote no report, the earlier run still counts, so that run is judged instead.
            (Role::NoReport, Some(earlier)) => assess::one_run(config, &evidence, &earlier.folder),
            (Role::Counts | Role::Partial, _) => assess::one_run(config, &evidence, &name),
            _ => assess::one_run(config, &load(true), &name),
        },
        || (own.role == Role::Counts).then(|| vanished::since_previous_run(config, &evidence, own)),
    );
    let answer = answer.ok_or_else(unread)?;
    record.vanished = vanished.filter(|_| answer.faults.is_empty()).unwrap_or_default();
    record.empty = answer.has_only_empty_reports;
    if record.empty || !record.vanished.is_empty() {
        folder.amend(&record)?;
    }
    drop(folder);
    prune::prune(config, &evidence.kept_runs, top.as_deref());
    let footer =
        output::footer(&record, &masked, &untracked, &shown(&config.layout.root.join(&name)));
    note(&(output::summary(job, &record, &answer, own.role) + &footer));
    // The process is about to end, and freeing a large report piece by piece takes a while.
    std::mem::forget((evidence, checkouts));
    Ok(Recorded { exit: Exit::yes_if(answer.is_good()), was_interrupted })
}

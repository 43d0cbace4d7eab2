//! `proofbook prove`: trying whether checks can fail, with a dependency taken away or on a known-bad state.

mod choose;
mod clone;
mod env_file;
mod harness;
mod keep;
mod observe;
mod output;
mod ports;
mod quoted;
mod task;
pub mod trial;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use jiff::Timestamp;

use super::shared::Exit;
use crate::diagnostic::Fallible;
use crate::evidence::readers::red_proof::{FORMAT, RedProofFile};
use crate::output::terminal::{json, note, out};
use crate::redact::{self, Values};
use clone::Shared;
use keep::Destination;
use task::Task;

/// Try whether checks can fail: with a dependency severed, or on a known-bad state
#[derive(clap::Args)]
#[command(after_help = "Examples:
  proofbook prove -o data/sweeps/              A sweep of every plan
  proofbook prove --changed -o data/sweeps/    Only checks with no current proof
  proofbook prove plan.toml -o data/shop.json

Exit 1: some check was not proved, or a smoke check did not pass.")]
pub struct Args {
    /// Plans, or folders of them [default: those under `plans` in book.toml]
    plan: Vec<PathBuf>,
    /// A folder to add a results file to, or a results file to update [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Try only the checks that have no current proof in the output, or among the pulled sweeps
    #[arg(long, requires = "output")]
    changed: bool,
    /// How many trials run at once [default: for services, one for each core; else 1]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn execute(Args { plan: paths, output, changed, jobs }: Args) -> Fallible<Exit> {
    let mut config = choose::project_of(paths.first().map_or(".".as_ref(), |first| first))?;
    let is_whole_folders = !changed && paths.iter().all(|path| path.is_dir());
    let paths = if paths.is_empty() { choose::all(&config)? } else { paths };
    let named = choose::load(&paths, &config)?;
    let destination = output.as_deref().map(Destination::open).transpose()?;
    let checkout = output.as_deref().and_then(|output| keep::checkout(output, &config));
    let plans: Vec<_> = named.iter().map(|(_, plan)| plan).collect();
    let sweep = Some(is_whole_folders && choose::has_a_listed_plan(&plans, &config));
    let chosen = match output.as_ref().filter(|_| changed) {
        Some(results) => choose::unproved(&plans, results, &mut config),
        None => plans.iter().map(|plan| plan.checks.iter().collect()).collect(),
    };
    let mut tasks = Vec::new();
    for ((name, plan), chosen) in named.iter().zip(chosen).filter(|(_, chosen)| !chosen.is_empty())
    {
        tasks.push(Task { plan, chosen, env: env_file::of(name, plan)? });
    }
    choose::warn_of_untracked_files(&tasks, &config);

    let known = Values::new(redact::variables(), tasks.iter().flat_map(|task| &task.env));
    let shared = Shared {
        scrub: config.scrubber.knowing(known),
        withheld: plans.iter().flat_map(|plan| plan.env_files()).map(Into::into).collect(),
        ports: Default::default(),
        turn: Default::default(),
        has_failed_to_copy: false.into(),
    };
    let started = Timestamp::now();
    let results = harness::try_all(&shared, &tasks, jobs)?;

    let rows = keep::rows(&results, checkout, &config, &shared.scrub);
    let ran_at = Some(format!("{started:.3}"));
    let file = RedProofFile { format: FORMAT.into(), ran_at, sweep, results: rows };
    let written = destination.filter(|_| !results.is_empty()).map(|to| to.write(&file, started));
    if output.is_none() {
        out(&json(&file))?;
    }
    note(&output::summary(&results, written.transpose()?));
    let exit = Exit::yes_if(results.iter().all(|result| result.judged().is_good));
    Ok(if shared.has_failed_to_copy.into_inner() { Exit::CouldNot } else { exit })
}

//! `proofbook run`: running a test command, and recording what it tested and how it ended.

mod child;
mod ci_job;
mod code;
mod control;
pub(super) mod folder;
mod job;
pub(super) mod mask;
mod output;
mod prune;
mod recording;
mod reports;
mod save;
#[cfg_attr(not(unix), path = "signals_windows.rs")]
mod signals;
mod store;
mod turn;
mod vanished;

use std::path::{Path, PathBuf};

use super::shared::{Exit, outer_project, subject};
use crate::config::{Config, Options};
use crate::diagnostic::{Diagnostic, Fallible, Problem};
use crate::output::terminal::report;
use crate::verdict::Subject;
use job::{Job, Request};

/// Run the tests, and record their results, their exit status and the code that they tested
#[derive(clap::Args)]
#[command(after_help = "Examples:
  proofbook run unit --save -- pytest       Once: say what the whole suite is
  proofbook run                             Each saved suite that has no passing run of this code
  proofbook run web --save -- npm test
  proofbook run api --save --report '*/target/surefire-reports/*.xml' -- mvn verify
  proofbook run api --env windows --shard 2/4

Known runners, which need no --report: pytest, Vitest, Jest, Mocha, Playwright, node --test, go test, cargo test and nextest.

Exit 1: something about the run would block the gate.")]
pub struct Args {
    /// A suite's name, such as unit; or a subject, such as service/api [default: each saved suite that needs a run]
    #[arg(value_parser = subject)]
    subject: Option<Subject>,
    /// Save the command in book.toml as the whole suite, and run it
    #[arg(long, requires = "command")]
    save: bool,
    #[command(flatten)]
    request: Request,
    /// The project's folder [default: the current one; for a saved suite, the nearest with a book.toml]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Read this in place of book.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn execute(Args { subject, save, mut request, root, config }: Args) -> Fallible<Exit> {
    let mut outer = outer_project().filter(|_| root.is_none() && config.is_none());
    // A command given without `--save` is recorded in the current folder, which can be a project without a book.toml.
    // The project above it is then only named in a warning.
    let passed_over = outer.take_if(|_| !save && !request.command.is_empty());
    report(passed_over.as_deref().map(other_project).as_slice());
    let root = root.or(outer).unwrap_or(".".into());
    let options = Options { root, config, ..Options::default() };
    let mut config = Config::load(&options)?;
    let Some(subject) = subject else { return recording::run_what_is_owed(&config, &request) };
    if save {
        config = save::save(&config, &options, &subject, &request)?;
        request = request.as_saved();
    }
    let job = Job::new(&config, &subject, &request)?;
    code::check_globs(&job)?;
    Ok(recording::run(&job)?.exit)
}

/// The warning for a run recorded in a subfolder of the project at `root`. The user may have forgotten `--root`.
fn other_project(root: &Path) -> Diagnostic {
    let root = root.display();
    let message = format!(
        "the run is recorded in a folder with no book.toml, so the project in `{root}` may not read it"
    );
    let hint = format!("If it belongs to that project, pass `--root {root}`.");
    Problem::new(message, hint).warning("other-project", "")
}

//! `proofbook push`: keeping this code's runs, the sweeps and the tests' history on the evidence branch.
//!
//! Each push replaces the branch with one commit, so that what is dropped leaves the clones too. The remote accepts that
//! commit only if nobody has pushed meanwhile. Otherwise the work starts again from the newer branch.

mod change;
mod history;
mod offer;
mod output;
mod retention;

use std::path::PathBuf;
use std::time::Duration;

use super::run::folder::random_digits;
use super::shared::{Exit, Sharing, unreachable};
use crate::branch::{Branch, Part, REFERENCE, Store};
use crate::config::{Config, Options};
use crate::diagnostic::{Diagnostic, Fallible, Problem};
use crate::output::terminal::{out, report};
use crate::source::git::{Direction, Remote};
use change::{Change, Place};

/// An attempt is lost only to another push that has succeeded, so this many pushes can race.
const ATTEMPTS: u64 = 200;

/// Keep this code's runs, the sweeps and the tests' history on the remote's evidence branch
#[derive(clap::Args)]
#[command(after_help = "Examples:
  proofbook run; proofbook push
  proofbook push --drop run-20270104-093012-5f2d459e0c    Remove a run that was a mistake

Exit 1: something was not pushed, such as a run of code that is not committed.")]
pub struct Args {
    #[command(flatten)]
    sharing: Sharing,
    /// Remove this from the branch: a run's id, or a file such as sweeps/a.json (repeatable)
    #[arg(long, value_name = "ID")]
    drop: Vec<String>,
    /// Carry on the tests' history from this report.json, in place of the history on the branch
    #[arg(long, value_name = "FILE")]
    previous: Option<PathBuf>,
}

/// What stops a push.
enum Stop {
    /// The remote cannot be used, for this reason.
    Remote(String),
    Other(Diagnostic),
}

impl From<String> for Stop {
    fn from(why: String) -> Self {
        Self::Remote(why)
    }
}

pub fn execute(Args { sharing, drop, previous }: Args) -> Fallible<Exit> {
    let mut config = Config::load(&Options { previous, ..sharing.options() })?;
    let name = sharing.remote;
    let (store, pulled) = (Store::open(&config.layout)?, config.layout.pulled.clone());
    let change = push(&name, &drop, &mut config, &store).map_err(|stop| match stop {
        Stop::Remote(why) => unreachable("pushed to", &name, &why, &config),
        Stop::Other(diagnostic) => diagnostic,
    })?;
    change.forget_dropped(&pulled);
    out(&output::summary(&change, &name))?;
    Ok(Exit::yes_if(change.withheld.is_empty()))
}

fn push(
    name: &str,
    unwanted: &[String],
    config: &mut Config,
    store: &Store,
) -> Result<Change, Stop> {
    let top = config.layout.repository.clone();
    let (remote, part) =
        (Remote::of(&top, name, Direction::Push)?, Part::of(&config.layout.root, &top));
    let mut refs = remote.refs(&store.empty)?;
    for attempt in 1..=ATTEMPTS {
        let branch = Branch::fetch(&remote, &refs, store)?;
        // The runs are judged together with the branch as it is now. What the last `pull` brought is left alone.
        config.layout.pulled = store.unused_path();
        let change = Change::new(
            &Place { branch: &branch, part: &part, remote: &remote, refs: &refs, store },
            unwanted,
            config,
        )?;
        if change.is_empty() {
            return Ok(change);
        }
        // A remote may forbid rewriting a branch. The same files are then committed on top of the branch.
        let mut refusal = None;
        for parent in [None].into_iter().chain(branch.commit.as_deref().map(Some)) {
            let commit = change.commit(&branch, parent, &top)?;
            let Err(why) =
                remote.replace(REFERENCE, &commit, branch.commit.as_deref(), &branch.database)
            else {
                report(refusal.map(not_rewritten).as_slice());
                return Ok(change);
            };
            wait(attempt);
            (refs, refusal) = (remote.refs(&store.empty)?, Some(why));
            if refs.commits.get(REFERENCE) != branch.commit.as_ref() {
                refusal = None;
                break;
            }
        }
        refusal.map_or(Ok(()), Err)?;
    }
    Err(format!("other pushes came first {ATTEMPTS} times").into())
}

/// Waits for a random time, so that the pushes that lost a race do not start again together.
fn wait(attempt: u64) {
    let random = u64::from_str_radix(&random_digits(), 16).unwrap_or(0);
    std::thread::sleep(Duration::from_millis(100 + random % (200 * attempt.min(10))));
}

fn not_rewritten(why: String) -> Diagnostic {
    let message = format!(
        "the evidence branch could not be rewritten, so it will grow with each push: {why}"
    );
    Problem::new(message, "Allow force-pushes to that one branch.").warning("growing-branch", "")
}

//! `proofbook pull`: bringing back what the evidence branch keeps, and fetching the other repositories.

mod evidence;
mod repository;

use std::collections::HashMap;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::shared::{Exit, Sharing, unreachable};
use crate::branch::{self, Store};
use crate::config::{Config, repository::checked_reference};
use crate::diagnostic::{Fallible, Problem, suggest};
use crate::evidence::pulled::{HISTORY, Unpacked};
use crate::evidence::{Fetched, fetched};
use crate::output::terminal::{entry, inert, out, report};
use crate::source::git::{Direction, Remote, without_credentials};
use crate::version::short;

/// How many remotes are asked at once. An ssh server turns away more than ten new connections.
const AT_ONCE: usize = 10;

/// Bring back the runs, sweeps and history that `push` kept, and fetch the other repositories
#[derive(clap::Args)]
#[command(after_help = "Examples:
  proofbook pull && proofbook gate
  proofbook pull --at shop=v1.2.0    To check an earlier release again, with `build --as-of`

Exit 1: another repository could not be fetched, or a file on the branch was refused. The gate then names it.")]
pub struct Args {
    #[command(flatten)]
    sharing: Sharing,
    /// Fetch another repository at this commit or tag, in place of its `ref` (repeatable)
    #[arg(long, value_name = "NAME=COMMIT", value_parser = choice)]
    at: Vec<(String, String)>,
}

fn choice(raw: &str) -> Result<(String, String), String> {
    let (name, commit) =
        raw.split_once('=').ok_or("write a repository's name, `=`, and a commit or a tag")?;
    Ok((name.into(), checked_reference(commit).map_err(|problem| problem.message)?))
}

pub fn execute(Args { sharing, at }: Args) -> Fallible<Exit> {
    let (config, name) = (&Config::load(&sharing.options())?, sharing.remote);
    let (layout, chosen) = (&config.layout, HashMap::<_, _>::from_iter(at));
    let store = &Store::open(layout)?;
    let others = fetched::named_by(config);
    refuse_unknown(&chosen, &others)?;

    let remote = Remote::of(&layout.repository, &name, Direction::Fetch);
    let origin = remote.clone().unwrap_or_else(|_| Remote::folder(&layout.repository));
    let own = || {
        let remote = remote?;
        evidence::bring(
            &remote,
            &remote.refs(&store.empty)?,
            [&layout.root, &layout.repository],
            store,
        )
    };
    let fetch =
        |other: &Fetched| repository::pull(other, chosen.get(other.name()), &origin, config, store);
    let all =
        || rayon::join(own, || others.par_iter().with_max_len(1).map(fetch).collect::<Vec<_>>());
    let (own, fetched) =
        match ThreadPoolBuilder::new().num_threads(AT_ONCE.min(others.len() + 1)).build() {
            Ok(threads) => threads.install(all),
            Err(_) => all(),
        };

    let shown_name = inert(&without_credentials(&name));
    let mut text = own.as_ref().map(|own| evidence::summary(own, &shown_name)).unwrap_or_default();
    let mut is_whole = own.as_ref().is_ok_and(|own| own.refused.is_empty());
    for (other, result) in others.iter().zip(&fetched) {
        text += &line(other, result);
        is_whole &= result.as_ref().is_ok_and(|(_, unpacked)| unpacked.refused.is_empty());
    }
    out(&text)?;
    if let Err(why) = own {
        report(&[unreachable("pulled from", &name, &why, config)]);
        return Ok(Exit::CouldNot);
    }
    Ok(Exit::yes_if(is_whole))
}

fn refuse_unknown(chosen: &HashMap<String, String>, others: &[Fetched]) -> Fallible<()> {
    let known = || others.iter().map(Fetched::name);
    let Some(name) = chosen.keys().find(|name| !known().any(|own| own == *name)) else {
        return Ok(());
    };
    let hint = suggest(
        name,
        known(),
        "Name a repository from book.toml, or a `repo` from the plugin registry.",
    );
    Err(Problem::new(format!("the project names no repository `{name}`"), hint)
        .error("bad-usage", ""))
}

fn line(other: &Fetched, result: &Result<(String, Unpacked), String>) -> String {
    let name = inert(other.name());
    match result {
        Ok((commit, unpacked)) => {
            let with = branch::contents(unpacked.paths().filter(|path| *path != HISTORY))
                .map(|list| format!(", with {list}"));
            format!(
                "Fetched {name} at {}{}.\n{}",
                short(commit),
                with.unwrap_or_default(),
                evidence::refusals(unpacked)
            )
        }
        Err(why) => format!(
            "Could not fetch {name}, so the gate will block.\n{}",
            entry("", &format!("{why}."))
        ),
    }
}

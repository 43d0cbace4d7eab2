//! Fetching one other repository, with the runs that it has pushed. Nothing from the repository is ever run.

use std::path::Path;

use super::evidence;
use crate::branch::Store;
use crate::config::{Config, STORE};
use crate::evidence::Fetched;
use crate::evidence::fetched::{Lack, Receipt};
use crate::evidence::pulled::Unpacked;
use crate::glob;
use crate::publish::{Existing, write_whole};
use crate::source::git::{Database, Refs, Remote, repository_at, without_credentials};
use crate::source::walk::slashes;
use crate::words::regex;

/// Brings the checkout up to date, and notes how that went. Gives the commit, and what its evidence branch had.
/// `chosen` is the value of `--at` for this repository.
pub fn pull(
    other: &Fetched,
    chosen: Option<&String>,
    origin: &Remote,
    config: &Config,
    store: &Store,
) -> Result<(String, Unpacked), String> {
    if let Some(Lack::Unusable(why)) = &other.lack {
        return Err(why.clone());
    }
    let (wanted, remote) = (&other.wanted, origin.neighbour(&other.wanted.url));
    let (earlier, hosted_at) =
        (Receipt::read(wanted, &config.layout), repository_at(&remote.address()));
    let has_history = has_claims(other, config);
    let usable = earlier.as_ref().filter(|earlier| earlier.has_history == has_history);
    let reference = chosen.or(wanted.reference.as_ref()).map(String::as_str);
    let result = fetch(other, &remote, reference, usable, has_history, store).map_err(|why| {
        // The reason is published, so a folder of this machine is named as `book.toml` names it.
        let folder = Some(remote.address()).filter(|_| hosted_at.is_none());
        let named = |folder: String| {
            why.replace(folder.trim_start_matches("file://"), &without_credentials(&wanted.url))
        };
        config.scrubber.text(&folder.map_or(why.clone(), named)).to_string()
    });
    let receipt = Receipt {
        terms: wanted.terms(),
        day: config.policy.today,
        commit: result.as_ref().ok().map(|(commit, _)| commit.clone()),
        stamp: Receipt::stamp_of(&other.top),
        is_chosen: chosen.is_some(),
        has_history,
        hosted_at,
        failure: result.as_ref().err().cloned(),
    };
    let (path, text) =
        (Receipt::path(wanted, &config.layout), serde_json::to_vec(&receipt).unwrap_or_default());
    if !std::fs::read(&path).is_ok_and(|known| known == text) {
        write_whole(&path, &text, Existing::Replace)
            .map_err(|error| format!("its receipt cannot be written: {error}"))?;
    }
    result
}

/// Whether `[proofbook.claims]` reads the checkout's commits, so that the checkout needs them all.
fn has_claims(other: &Fetched, config: &Config) -> bool {
    let (name, mut entries) =
        (other.name_of(&other.top), config.claims.iter().flat_map(|claims| &claims.checkouts));
    entries.any(|entry| glob::would_find(&crate::route::url::join("", &slashes(entry)))(&name))
}

/// A new checkout takes the place of the old one only once the new one is whole.
fn fetch(
    other: &Fetched,
    remote: &Remote,
    reference: Option<&str>,
    earlier: Option<&Receipt>,
    with_history: bool,
    store: &Store,
) -> Result<(String, Unpacked), String> {
    let refs = remote.refs(&store.empty)?;
    let (what, commit) = resolve(reference, &refs)?;
    let bring_evidence = |top: &Path| {
        let root = top.join(&other.wanted.root);
        Store::ignore(&root.join(STORE))
            .map_err(|error| format!("a folder cannot be written: {error}"))?;
        evidence::bring(remote, &refs, [&root, top], store)
    };
    if earlier.is_some_and(|earlier| {
        earlier.commit.as_ref() == Some(&commit) && earlier.describes(&other.top)
    }) {
        return Ok((commit, bring_evidence(&other.top)?));
    }
    let top = store.unused_path();
    let database = Database::new(&top.join(".git"), &commit)?;
    let commit = remote.fetch(&what, &database, with_history)?;
    database.check_out(&commit)?;
    let root = top.join(&other.wanted.root);
    if !root.is_dir() {
        return Err(format!("it has no folder `{}`, which is its `root`", other.wanted.root));
    } else if root.join(STORE).exists() {
        return Err(format!(
            "it has committed a `{STORE}`, which is where its pushed runs would go"
        ));
    }
    let unpacked = bring_evidence(&top)?;
    store.replace(&other.top, &top).map(|()| (commit, unpacked))
}

/// What to fetch for `reference`, and the commit that the remote has there.
fn resolve(reference: Option<&str>, refs: &Refs) -> Result<(String, String), String> {
    let name = reference.unwrap_or("HEAD");
    if regex!("^(?:[0-9a-fA-F]{40}|[0-9a-fA-F]{64})$").is_match(name) {
        return Ok((name.to_lowercase(), name.to_lowercase()));
    }
    // A branch comes before a tag of the same name, so that a stray tag cannot hold the gate at old code.
    let mut whole =
        [name.into(), format!("refs/heads/{name}"), format!("refs/tags/{name}")].into_iter();
    let found = whole.find_map(|whole: String| Some((refs.commits.get(&whole)?.clone(), whole)));
    found.map(|(commit, whole)| (whole, commit)).ok_or_else(|| match reference {
        Some(name) => format!("it has no branch or tag `{name}`. For a commit, write the whole id"),
        None => "it has no default branch. Name a branch as its `ref`".into(),
    })
}

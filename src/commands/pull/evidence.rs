//! Keeping a folder the same as one project's part of an evidence branch.

use std::collections::HashSet;
use std::path::Path;

use crate::branch::{self, Branch, Part, Store};
use crate::config::{PULLED, SWEEPS};
use crate::evidence::pulled::Unpacked;
use crate::evidence::pulled::sweeps::LACKED;
use crate::output::terminal::{LISTED, entry};
use crate::publish::{Existing, write_whole};
use crate::route::url;
use crate::source::git::{self, Refs, Remote, Revision};

/// Brings the remote's evidence for the project at `root`, in the checkout at `top`.
pub fn bring(
    remote: &Remote,
    refs: &Refs,
    [root, top]: [&Path; 2],
    store: &Store,
) -> Result<Unpacked, String> {
    let folder = root.join(PULLED);
    let unpacked = mirror(remote, refs, &Part::of(root, top), &folder, store)?;
    let lacks_tip =
        || refs.default_tip().is_some_and(|(_, tip)| Revision::named(top, tip).is_none());
    let has_sweeps = unpacked.paths().any(|path| url::is_in(SWEEPS, path));
    if has_sweeps && (git::is_shallow(top) || lacks_tip()) {
        let lacked = Vec::from_iter(lacked_commits(remote, refs, top, store)?).join("\n");
        let written = write_whole(&folder.join(LACKED), lacked.as_bytes(), Existing::Replace);
        written.map_err(|error| format!("a file cannot be written: {error}"))?;
    }
    Ok(unpacked)
}

/// The commits of the default branch that do not lead up to the oldest commits of the clone at `top`.
fn lacked_commits(
    remote: &Remote,
    refs: &Refs,
    top: &Path,
    store: &Store,
) -> Result<HashSet<String>, String> {
    let cuts = git::first_commits(top);
    let Some((default, _)) = refs.default_tip().filter(|(_, tip)| !cuts.contains(tip)) else {
        return Ok(HashSet::new());
    };
    let database = store.database(None)?;
    let mut lacked = remote.history(default, &database)?;
    for cut in &cuts {
        // If the remote no longer has this commit, nothing shows which sweeps are of its history, so none counts.
        let before = remote.history(cut, &database).unwrap_or_default();
        lacked.retain(|commit| !before.contains(commit));
    }
    Ok(lacked)
}

/// Makes `folder` hold what the remote's branch has of `part`. After an error, the folder is as it was.
fn mirror(
    remote: &Remote,
    refs: &Refs,
    part: &Part,
    folder: &Path,
    store: &Store,
) -> Result<Unpacked, String> {
    let tip = refs.commits.get(branch::REFERENCE).map_or("", |commit| commit);
    let is_there = |(path, bytes): &(String, u64)| {
        folder.join(path).metadata().is_ok_and(|file| file.len() == *bytes)
    };
    if let Some(known) = Unpacked::read(folder)
        .filter(|known| known.commit == tip && known.files.iter().all(is_there))
    {
        return Ok(known);
    }
    let new = store.unused_path();
    let unpacked = Branch::fetch(remote, refs, store)?.unpack(part, &new)?;
    store.replace(folder, &new).map(|()| unpacked)
}

pub fn summary(unpacked: &Unpacked, remote: &str) -> String {
    let headline = match branch::contents(unpacked.paths()) {
        Some(list) => format!("Pulled {list} from {remote}.\n"),
        None => format!("No evidence of this project has been pushed to {remote} yet.\n"),
    };
    headline + &refusals(unpacked)
}

pub fn refusals(unpacked: &Unpacked) -> String {
    let why = "It was not unpacked, because it is a link or its name cannot be used. The gate will block.";
    unpacked.refused.iter().take(LISTED).map(|path| entry(path, why)).collect()
}

//! Keeping a folder the same as one project's part of an evidence branch.

use std::path::Path;

use crate::branch::{self, Branch, Part, Store};
use crate::evidence::pulled::Unpacked;
use crate::output::terminal::{LISTED, entry};
use crate::source::git::{Refs, Remote};

/// Makes `folder` hold what the remote's branch has of `part`. After an error, the folder is as it was.
pub fn bring(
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

//! The files that git neither tracks nor ignores, and that may be code all the same.

use std::fs::File;
use std::path::Path;

use foldhash::HashMap;

use crate::config::is_run_folder;
use crate::evidence::facts::file_marks::Mark;
use crate::route::url;
use crate::source::git::Tree;
use crate::source::{limits, text, walk};
use crate::words::regex;

/// A record notes up to this many small untracked files that are not code yet, in case they are committed later.
const MOST_OTHERS: usize = 1000;

#[derive(Clone, PartialEq, Eq)]
pub struct Untracked {
    /// From the top of the repository.
    pub path: String,
    pub mark: Mark,
}

/// The untracked files whose extension some tracked file has. `with_others` adds up to [`MOST_OTHERS`] of the rest.
pub fn of(tree: &Tree, with_others: bool) -> Result<Vec<Untracked>, String> {
    if tree.untracked.is_empty() {
        return Ok(Vec::new());
    }
    let tracked = tree.extensions(|_| true);
    let mut folders = HashMap::default();
    let mut others_left = if with_others { MOST_OTHERS } else { 0 };
    let wanted = tree.untracked.iter().filter(|path| {
        if is_proofbooks(path) || is_output(url::split(path).0, &tree.top, &mut folders) {
            return false;
        }
        let (file, extension) = (tree.top.join(path), walk::extension(path));
        let Ok(metadata) = file.symlink_metadata() else { return false };
        // If git cannot read one file, it refuses to hash any of them.
        let can_be_read =
            || metadata.is_symlink() || metadata.is_file() && File::open(&file).is_ok();
        if tracked.contains(&extension) {
            return can_be_read();
        }
        let is_taken = others_left > 0 && metadata.len() <= limits::MIB && can_be_read();
        others_left -= usize::from(is_taken);
        is_taken
    });
    let blobs = tree.blobs_on_disk(wanted.map(String::as_bytes).collect())?;
    let each = blobs.into_iter().map(|(path, blob)| Untracked {
        mark: Mark::of(&path, &blob),
        path: String::from_utf8_lossy(&path).into(),
    });
    Ok(each.collect())
}

/// Whether the file or a folder above it is named `.proofbook…`, as proofbook and its CI jobs name their own files.
pub fn is_proofbooks(path: &str) -> bool {
    path.starts_with(".proofbook") || path.contains("/.proofbook")
}

fn is_output<'p>(folder: &'p str, top: &Path, known: &mut HashMap<&'p str, bool>) -> bool {
    if folder.is_empty() {
        return false;
    }
    if let Some(answer) = known.get(folder) {
        return *answer;
    }
    let (above, name) = url::split(folder);
    let answer = is_output(above, top, known)
        || is_run_folder(name)
        || walk::is_generated(&top.join(folder));
    known.insert(folder, answer);
    answer
}

/// Whether a file holds proofbook's JSON or a diff's comment, or is still empty, as during `gate --format json > gate.json`.
pub fn is_our_output(file: &Path) -> bool {
    let start = match &*walk::extension(&file.to_string_lossy()) {
        "json" => regex!(r#"^\{\n  "format": "proofbook\."#),
        "md" => regex!("^## .* <!-- proofbook diff -->\n"),
        _ => return false,
    };
    let is_ours =
        |head: Vec<u8>| head.is_empty() || start.is_match(&String::from_utf8_lossy(&head));
    text::read_head(file).is_ok_and(is_ours)
}

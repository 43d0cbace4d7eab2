//! Git LFS commits a small pointer in place of a large file. Without the program `git-lfs`, git compares the large file
//! with that pointer, and calls the file modified whenever its time of modification has changed.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use sha2::{Digest, Sha256};

use super::command::{command, output, text};
use crate::words::regex;

/// Where `git-lfs` is missing, these settings keep git from failing as it tries to start that program.
pub fn settings() -> &'static [&'static str] {
    static IS_INSTALLED: LazyLock<bool> = LazyLock::new(|| which::which("git-lfs").is_ok());
    const OFF: [&str; 6] =
        ["-c", "filter.lfs.process=", "-c", "filter.lfs.clean=", "-c", "filter.lfs.required=false"];
    if *IS_INSTALLED { &[] } else { &OFF }
}

/// Those of the `modified` paths whose file on disk is the very file that the path's committed pointer stands for.
pub fn unchanged<'p>(
    top: &Path,
    modified: impl IntoIterator<Item = &'p [u8]>,
) -> BTreeSet<Vec<u8>> {
    let modified: BTreeSet<_> = modified.into_iter().collect();
    if modified.is_empty() || settings().is_empty() {
        return BTreeSet::new();
    }
    let listed = output(&mut command(top, "ls-files -z -- :(attr:filter=lfs)")).unwrap_or_default();
    let paths = listed.split(|byte| *byte == 0).filter(|path| modified.contains(path));
    paths
        .filter(|path| matches_its_pointer(top, &text(path)) == Some(true))
        .map(Into::into)
        .collect()
}

fn matches_its_pointer(top: &Path, path: &str) -> Option<bool> {
    let pointer = text(&output(command(top, "cat-file blob").arg(format!("HEAD:{path}"))).ok()?);
    let fields =
        regex!(r"\Aversion https://git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize ([0-9]+)\n\z");
    let (_, [hash, size]) = fields.captures(&pointer)?.extract();
    let mut file = File::open(top.join(path)).ok()?;
    if file.metadata().ok()?.len() != size.parse::<u64>().ok()? {
        return Some(false);
    }
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    while let count @ 1.. = file.read(&mut buffer).ok()? {
        hasher.update(&buffer[..count]);
    }
    Some(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>() == hash)
}

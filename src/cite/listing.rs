//! Lists the files to scan for citations: those that `sources` names, less ignored files, prose, data and binaries.

use std::collections::BTreeSet;
use std::iter::repeat;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::language::Language;
use crate::config::{Config, Layout};
use crate::diagnostic::{Diagnostic, Problem};
use crate::evidence::Evidence;
use crate::glob;
use crate::source::walk::{self, Refusal};
use crate::source::{git, limits, text};
use crate::words::regex;

pub fn files(
    config: &Config,
    evidence: &Evidence,
    diagnostics: &mut Vec<Diagnostic>,
) -> BTreeSet<PathBuf> {
    let (layout, mut files) = (&config.layout, BTreeSet::new());
    let counting = evidence.repositories.iter().filter(|other| other.lack.is_none());
    let lists = counting
        .map(|other| (&other.top, &other.wanted.sources))
        .chain([(&layout.root, &layout.sources)]);
    for (root, (entry, line)) in lists.flat_map(|(root, entries)| repeat(root).zip(entries)) {
        let base = walk::resolve(&root.join(glob::fixed_part(entry)));
        let below = entry[glob::fixed_part(entry).len()..].trim_start_matches('/');
        let mut found = under(&base, layout, diagnostics);
        let is_named = glob::would_find(below);
        found.retain(|path| below.is_empty() || is_named(&walk::relative(path, &base)));
        if found.is_empty() {
            let message =
                format!("`{entry}` in `sources` matches no file, so no citation there is read");
            let problem = Problem::new(message, "Correct the entry, or remove it.").at(*line);
            diagnostics.push(problem.warning("unread-source", config.file_name()));
        }
        files.extend(found);
    }
    files
}

pub fn under(base: &Path, layout: &Layout, diagnostics: &mut Vec<Diagnostic>) -> Vec<PathBuf> {
    if !base.exists() {
        return Vec::new();
    }
    let mut builder = WalkBuilder::new(base);
    // Outside a repository, every `.gitignore` applies. Inside one, those above the repository's root must not.
    builder.ignore(false).require_git(git::top(base).is_some());
    builder.filter_entry(|entry| {
        !entry.file_type().is_some_and(|kind| kind.is_dir()) || !walk::is_generated(entry.path())
    });
    let is_excluded = |path: &Path| {
        let mut within_base = path.ancestors().take_while(|above| above.starts_with(base));
        within_base.any(|above| layout.is_excluded(above))
    };
    let mut files = Vec::new();
    for entry in builder.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                files.extend(Some(entry.into_path()).filter(|path| !is_excluded(path)));
            }
            Ok(_) => {}
            Err(error) => {
                let folder = match &error {
                    ignore::Error::WithPath { path, .. } => path,
                    _ => base,
                };
                let Some(cause) = error.io_error().filter(|_| !is_excluded(folder)) else {
                    continue;
                };
                let problem = Refusal::Unreadable(cause.kind().to_string()).problem();
                diagnostics.push(problem.error("unreadable-evidence", &layout.name(folder)));
            }
        }
    }
    files
}

/// Whether a file is prose, data or a copy of code (`.patch`). Any other file may hold tests, in whatever language.
fn is_never_code(name: &str) -> bool {
    regex!(
        r"(?ix-u) \. (?: md | markdown | mdx | mdc | rst | rest | adoc | asciidoc | sdoc | typ | tex | org | txt | html? | svg | pdf
                       | json | jsonl | ndjson | xml | trx | tap | csv | tsv | log | out | lock
                       | map | snap | patch | diff | orig | rej | bak ) $
          | ~ $ | ^ (?: readme | changelog | changes | news | notes | todo ) $"
    )
    .is_match(name)
}

/// The text of a file. `None` if the file is not code.
pub fn read_code(path: &Path) -> Result<Option<String>, Problem> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // With an unknown extension, only the content tells code from a binary file.
    if Language::of(&name).is_none()
        && (is_never_code(&name) || text::is_binary(&text::read_head(path)?))
    {
        return Ok(None);
    }
    text::read_bytes(path, limits::EVIDENCE_BYTES).map(|bytes| Some(text::decode_output(&bytes)))
}

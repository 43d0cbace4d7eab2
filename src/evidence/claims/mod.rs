//! The trackers and the commits of the checkouts that `[proofbook.claims]` names.

mod status_table;
mod status_toml;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::facts::Fact;
use super::facts::claims::{Row, Tracker};
use super::file::{DataFile, Reading};
use crate::config::{ClaimSettings, Config};
use crate::diagnostic::Problem;
use crate::source::{git, text, walk};

const TABLE: &str = "IMPLEMENTATION-STATUS.md";

/// A file for each tracker, and an unreadable one for each checkout that cannot be relied on.
pub fn read(config: &Config) -> Vec<DataFile> {
    let Some(settings) = &config.claims else { return Vec::new() };
    let root = &config.layout.root;
    let mut checkouts = BTreeSet::new();
    for entry in settings.checkouts.iter().map(|entry| entry.replace('\\', "/")) {
        let found = walk::matching(root, &entry);
        let folders = found.iter().filter(|path| path.is_dir()).map(|path| walk::resolve(path));
        let folders: Vec<_> = folders.collect();
        checkouts.extend(folders.is_empty().then(|| walk::resolve(&root.join(&entry))));
        checkouts.extend(folders);
    }
    let each = checkouts.iter().flat_map(|checkout| {
        trackers(checkout, &checkouts, settings, config).unwrap_or_else(|problem| {
            let mut file = DataFile::outside_data(checkout, Reading::Unreadable(problem), config);
            file.name = Some(file.name).filter(|name| !name.is_empty()).unwrap_or(".".into());
            vec![file]
        })
    });
    each.collect()
}

fn trackers(
    checkout: &Path,
    all: &BTreeSet<PathBuf>,
    settings: &ClaimSettings,
    config: &Config,
) -> Result<Vec<DataFile>, Problem> {
    if !checkout.is_dir() {
        let hint = "Check it out there, or remove it from `checkouts`.";
        return Err(Problem::new("this checkout does not exist", hint));
    }
    let mut paths: Vec<_> = ["status.toml", "status/*.toml"]
        .iter()
        .flat_map(|name| walk::matching(checkout, name))
        .collect();
    // The Markdown table is the older format. Where a checkout has both, the table is likely to be
    // out of date, so it is read only if there is no TOML tracker.
    if paths.is_empty() {
        paths = walk::matching(checkout, TABLE);
    }
    if paths.is_empty() {
        let hint = format!("Add `status.toml`, `status/<prefix>.toml` or `{TABLE}`.");
        return Err(Problem::new("this checkout has no tracker", hint));
    }
    let mut history = settings
        .commit_key
        .as_deref()
        .map(|key| History::read(checkout, key))
        .transpose()?
        .unwrap_or_default();
    let mut seen = BTreeSet::new();
    let files = paths.iter().map(|path| {
        let rows = text::read(path).and_then(|text| match path.ends_with(TABLE) {
            true => status_table::rows(&text, &config.scrubber),
            false => status_toml::rows(&text, checkout, all, &mut seen, &config.scrubber),
        });
        let reading = match rows {
            Ok(rows) => Reading::Fact(Fact::Tracker(history.tracker(rows))),
            Err(problem) => Reading::Unreadable(problem.scrubbed(&config.scrubber)),
        };
        DataFile::outside_data(path, reading, config)
    });
    Ok(files.collect())
}

/// The commits that a checkout's HEAD can reach.
#[derive(Default)]
struct History {
    commits: BTreeSet<String>,
    lines: Vec<String>,
}

impl History {
    /// Every line of a message is read, since git takes only the last paragraph for trailers.
    fn read(checkout: &Path, key: &str) -> Result<Self, Problem> {
        if git::is_shallow(checkout) {
            let hint =
                "Fetch all of its history: `git fetch --unshallow`, or `fetch-depth: 0` in CI.";
            return Err(Problem::new(
                "this checkout is shallow, so commits that cite requirements may be missing",
                hint,
            ));
        }
        let log = git::messages(checkout).ok_or_else(|| {
            Problem::new(
                "git can read no commits in this checkout",
                "Clone it with git, or remove `commit-key`.",
            )
        })?;
        let key = key.trim().trim_end_matches(':');
        let lines = log.iter().flat_map(|(_, message)| message.lines());
        let keyed = lines
            .filter_map(|line| line.split_once(':'))
            .filter(|(word, _)| word.eq_ignore_ascii_case(key));
        let lines = keyed.map(|(_, ids)| ids.to_owned()).collect();
        Ok(Self { lines, commits: log.into_iter().map(|(commit, _)| commit).collect() })
    }

    fn tracker(&mut self, mut rows: Vec<Row>) -> Tracker {
        const SHORTEST_HASH: usize = 7;
        for row in &mut rows {
            let named = row
                .landed_in
                .as_ref()
                .filter(|it| it.len() >= SHORTEST_HASH)
                .map(|it| it.to_lowercase());
            row.has_landed = named.is_some_and(|named| {
                self.commits.range(named.clone()..).next().is_some_and(|it| it.starts_with(&named))
            });
        }
        Tracker { rows, commit_lines: std::mem::take(&mut self.lines) }
    }
}

//! Taking the reports that a command wrote, and leaving those that were there before.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::folder::Folder;
use super::mask::Mask;
use crate::config::{Layout, RECORD, is_run_folder};
use crate::diagnostic::{Fallible, Problem};
use crate::publish::{Existing, cannot_write, write_whole};
use crate::source::text::read_bytes;
use crate::source::{keyword, limits, publishable_path, sha256_of_lines, walk};

/// The name under which standard output is kept.
pub const OUTPUT: &str = "stdout.txt";

/// What changes when a file is written again.
type Stamp = (Option<SystemTime>, u64);

pub struct Wanted<'a> {
    patterns: &'a [String],
    here: &'a Path,
    layout: &'a Layout,
    before: HashMap<PathBuf, Stamp>,
}

#[derive(Default)]
pub struct Taken {
    /// By the name of each copy.
    pub hashes: BTreeMap<String, String>,
    /// Where the command wrote them.
    pub origins: BTreeSet<PathBuf>,
    /// A sentence for each report that was asked for and is not there.
    pub faults: Vec<String>,
}

impl<'a> Wanted<'a> {
    /// Notes what `patterns` match before the command starts.
    pub fn new(patterns: &'a [String], here: &'a Path, layout: &'a Layout) -> Fallible<Self> {
        // A name with a stray bracket is no glob, but can still be a file's.
        if let Some((pattern, error)) = patterns
            .iter()
            .filter(|it| it.contains('*'))
            .find_map(|it| Some((it, glob::Pattern::new(it).err()?)))
        {
            let problem = Problem::new(
                format!("`{pattern}` is not a valid glob: {}", error.msg),
                "Correct `--report`.",
            );
            return Err(problem.error("bad-usage", ""));
        }
        let mut wanted = Self { patterns, here, layout, before: HashMap::new() };
        wanted.before = patterns.iter().flat_map(|pattern| wanted.matching(pattern)).collect();
        Ok(wanted)
    }

    pub fn takes_output(&self) -> bool {
        self.patterns.iter().any(|pattern| pattern == "-")
    }

    /// Gives `folder` a copy of `output`, and of each report that is new or was written again.
    pub fn take(&self, output: Option<Vec<u8>>, folder: &Folder, mask: &Mask) -> Fallible<Taken> {
        let mut taken = Taken::default();
        if let Some(output) = output {
            let checked = limits::check_size(output.len() as u64, limits::EVIDENCE_BYTES);
            taken.copy(OUTPUT, checked.map(|()| output), folder, mask)?;
        }
        for pattern in self.patterns.iter().filter(|pattern| *pattern != "-") {
            let (left_over, fresh): (Vec<_>, Vec<_>) = self
                .matching(pattern)
                .into_iter()
                .partition(|(path, stamp)| self.before.get(path) == Some(stamp));
            if fresh.is_empty() {
                let why = if left_over.is_empty() {
                    ""
                } else {
                    " What is there is left over from before, and was not taken."
                };
                taken.faults.push(format!(
                    "The command wrote no report at `{}`.{why}",
                    publishable_path(pattern)
                ));
            }
            for (path, _) in fresh {
                if !taken.origins.insert(path.clone()) {
                    continue;
                }
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let bytes = read_bytes(&path, limits::EVIDENCE_BYTES);
                let masked = taken.copy(&name, bytes, folder, mask)?;
                // A build reads such an original too. It would publish the original's credentials,
                // and take the original for a second report.
                if let Some(masked) = masked.filter(|_| self.layout.would_be_data(&path)) {
                    write_whole(&path, &masked, Existing::Replace)
                        .map_err(|error| cannot_write(&path, &error))?;
                }
            }
        }
        Ok(taken)
    }

    /// The files that `pattern` names, or that lie in a folder which it names.
    fn matching(&self, pattern: &str) -> Vec<(PathBuf, Stamp)> {
        let literal = self.here.join(pattern);
        let found = match pattern {
            "-" => Vec::new(),
            _ if literal.exists() => vec![literal],
            _ => glob::glob(pattern).into_iter().flatten().flatten().collect(),
        };
        let files = found
            .into_iter()
            .flat_map(|path| walkdir::WalkDir::new(walk::resolve(&path)).sort_by_file_name())
            .flatten();
        let stamped = files.filter_map(|entry| {
            let metadata = fs::metadata(entry.path()).ok().filter(fs::Metadata::is_file)?;
            let is_a_copy = is_run_folder(&self.layout.name(entry.path().parent()?));
            (!is_a_copy)
                .then(|| (entry.path().to_owned(), (metadata.modified().ok(), metadata.len())))
        });
        stamped.collect()
    }
}

impl Taken {
    /// Stores a report without its credentials. Gives the copy, if that differs from the report.
    fn copy(
        &mut self,
        name: &str,
        bytes: Result<Vec<u8>, Problem>,
        folder: &Folder,
        mask: &Mask,
    ) -> Fallible<Option<Vec<u8>>> {
        let own = mask.file_name(name);
        let searched = bytes.map_err(|problem| problem.message).and_then(|bytes| {
            let unsearched = |error| format!("it cannot be searched for credentials, as {error}");
            Ok((mask.report(name, &bytes).map_err(unsearched)?, bytes))
        });
        let (masked, original) = match searched {
            Ok(both) => both,
            Err(why) => {
                self.faults.push(format!("The report {own} could not be taken: {why}."));
                return Ok(None);
            }
        };
        // Modules of one build often give their reports the same name, and some disks ignore case.
        let is_free = |name: &String| {
            keyword(name) != RECORD
                && !self.hashes.keys().any(|taken| taken.eq_ignore_ascii_case(name))
        };
        // Uploads often leave hidden files out.
        let own = own.trim_start_matches('.').replace('\\', "-");
        let numbered = (self.hashes.len() + 1..).map(|number| format!("{number}-{own}"));
        let name = [own.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        let bytes = masked.as_ref().unwrap_or(&original);
        let (staged, hash) = rayon::join(|| folder.stage(&name, bytes), || sha256_of_lines(bytes));
        staged?;
        self.hashes.insert(name, hash);
        Ok(masked)
    }
}

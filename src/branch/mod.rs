//! The evidence branch: where each file lies on it, and how it is fetched and unpacked.
//!
//! ```text
//! runs/suites/unit/run-…/    each kept run, with the hash of its record
//! sweeps/                    the results of `prove`
//! sweeps/only-at/<id>/       those of a commit that is not on the default branch
//! history.json               each check's recent outcomes
//! commits/<id>               the hashes of the code that a commit has, so that the runs of a tag can be told
//! dropped/<name>             an empty file for each run or sweep that `--drop` removed, so that no push adds it again
//! projects/<folder>/         the same, for a project that is not at the top of the repository
//! ```

mod store;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

pub use store::Store;

use crate::config::{SWEEPS, is_run_folder};
use crate::evidence::pulled::{HISTORY, RUNS, Unpacked};
use crate::route::{OutPath, url};
use crate::source::git::{Blob, Database, Refs, Remote};
use crate::source::walk;
use crate::words::{counted, listing};

pub const NAME: &str = "proofbook-evidence";
pub const REFERENCE: &str = "refs/heads/proofbook-evidence";
/// This file says what the branch is. It is in `sweeps/`, because the pipelines of earlier releases fail if the branch
/// exists and that folder does not.
pub const README: &str = "sweeps/README.md";

pub const DROPPED: &str = "dropped/";

/// One project's part of the branch.
pub struct Part {
    /// Empty for a project at the top of its repository.
    folder: String,
    /// Whether the sweeps at the top of the branch are this project's. Earlier releases kept every project's there.
    has_top_sweeps: bool,
}

impl Part {
    /// The part of the project at `root`, in the checkout at `top`.
    pub fn of(root: &Path, top: &Path) -> Self {
        let name = url::encode(&walk::relative(root, top)).replace('/', "%2F");
        let folder = if name.is_empty() { name } else { format!("projects/{name}") };
        Self { folder, has_top_sweeps: !top.join("book.toml").exists() }
    }

    /// The path on the branch of a file that is at `inner` in the part.
    pub fn path(&self, inner: &str) -> String {
        url::join(&self.folder, inner)
    }

    /// The path in the part of a file on the branch. `None` if the file is another project's.
    pub fn inner<'p>(&self, path: &'p str) -> Option<&'p str> {
        if self.folder.is_empty() || self.has_top_sweeps && url::is_in(SWEEPS, path) {
            return Some(path);
        }
        path.strip_prefix(&self.folder)?.strip_prefix('/')
    }
}

/// The id of the run that has the file at `inner`, which is a path in a [`Part`].
pub fn run_of(inner: &str) -> Option<&str> {
    match inner.split('/').collect::<Vec<_>>()[..] {
        [RUNS, _, _, id, _] if is_run_folder(id) => Some(id),
        _ => None,
    }
}

/// What some files of a [`Part`] amount to, such as "3 runs and 1 sweep". `None` if they are none of that.
pub fn contents<'p>(mut paths: impl Iterator<Item = &'p str> + Clone) -> Option<String> {
    let runs = paths.clone().filter_map(run_of).collect::<HashSet<_>>().len();
    let sweeps = paths.clone().filter(|path| url::is_in(SWEEPS, path)).count();
    listing([
        (runs > 0).then(|| counted(runs, "run")),
        (sweeps > 0).then(|| counted(sweeps, "sweep")),
        paths.any(|path| path == HISTORY).then(|| "the tests' history".into()),
    ])
}

/// Whether proofbook could have put this file on the branch. Any other file is never unpacked.
pub fn is_sound(file: &Blob) -> bool {
    let is_name =
        |name: &str| !matches!(name, "" | "." | "..") && !name.eq_ignore_ascii_case(".git");
    file.is_ordinary && file.path.split('/').all(is_name)
}

/// The branch as a remote has it now.
pub struct Branch {
    pub database: Database,
    /// `None` if the remote has no such branch yet.
    pub commit: Option<String>,
    pub files: Vec<Blob>,
}

impl Branch {
    /// `refs` are the references of `remote`.
    pub fn fetch(remote: &Remote, refs: &Refs, store: &Store) -> Result<Self, String> {
        let tip = refs.commits.get(REFERENCE);
        let database = store.database(tip)?;
        let fetch = |_| {
            let commit = remote.fetch(REFERENCE, &database, false)?;
            Ok::<_, String>((database.files(&commit)?, commit))
        };
        let (files, commit) = tip.map(fetch).transpose()?.unzip();
        Ok(Self { database, commit, files: files.unwrap_or_default() })
    }

    /// Writes the part's runs, sweeps and history into the new folder `into`.
    pub fn unpack(&self, part: &Part, into: &Path) -> Result<Unpacked, String> {
        let (sound, unsound): (Vec<_>, Vec<_>) = self.files.iter().partition(|file| is_sound(file));
        let is_wanted = |file: &&Blob| {
            let is_evidence =
                |inner| inner == HISTORY || url::is_in(SWEEPS, inner) || run_of(inner).is_some();
            file.path != README && part.inner(&file.path).is_some_and(is_evidence)
        };
        let mut unpacked = Unpacked {
            commit: self.commit.clone().unwrap_or_default(),
            files: Vec::new(),
            refused: unsound.iter().map(|file| file.path.clone()).collect(),
        };
        self.database.read(
            &Vec::from_iter(sound.into_iter().filter(is_wanted)),
            |file, content| {
                let inner = part.inner(&file.path).unwrap_or_default();
                match create(into, inner) {
                    Ok(mut to) => unpacked.files.push((inner.into(), io::copy(content, &mut to)?)),
                    Err(error) if is_about_the_name(&error) => {
                        unpacked.refused.push(file.path.clone())
                    }
                    Err(error) => return Err(error),
                }
                Ok(())
            },
        )?;
        let noted = create(into, Unpacked::FILE)
            .and_then(|to| Ok(serde_json::to_writer(io::BufWriter::new(to), &unpacked)?));
        noted.map(|()| unpacked).map_err(|error| format!("a file cannot be written: {error}"))
    }
}

fn create(folder: &Path, inner: &str) -> io::Result<File> {
    let inner = OutPath::new(inner).ok_or(ErrorKind::InvalidFilename)?;
    fs::create_dir_all(folder.join(url::split(&inner).0))?;
    File::create_new(folder.join(&*inner))
}

fn is_about_the_name(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::InvalidFilename | ErrorKind::AlreadyExists | ErrorKind::NotADirectory
    )
}

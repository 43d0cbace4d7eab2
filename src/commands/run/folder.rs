//! A run's folder. The folder appears with its record already inside, and holds no report that the record does not
//! list. So `proofbook run` always knows which files it wrote.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use crate::config::{Config, EDITED, RECORD, REPLACED, STAGED};
use crate::diagnostic::Fallible;
use crate::evidence::facts::run::RunRecord;
use crate::evidence::readers::run::RunToml;
use crate::evidence::{Arrival, KeptRun};
use crate::publish::{Existing, cannot_write, is_locked, lock, write_whole};
use crate::source::{ALL_DIGITS, git, limits, sha256, sha256_of_lines, text};

/// The name under which standard output is kept, where standard output is the report.
pub const OUTPUT: &str = "stdout.txt";
const REMOVED: &str = "The run that was recorded here has been removed.\n";
const GITIGNORE: &str = ".gitignore";
const KEEP_TOGETHER: &str = "# A run is committed whole.\n!*\n";

pub struct Folder {
    pub path: PathBuf,
    /// The nearest folder above `path` that existed before the run.
    existing: PathBuf,
    /// Held while the command runs, so that nothing removes the run meanwhile.
    _lock: File,
}

impl Folder {
    /// Makes a folder with a unique name under `home`, holding `record`.
    pub fn create(home: &Path, started: jiff::Timestamp, record: &RunToml) -> Fallible<Self> {
        let name = format!("run-{}-{}", started.strftime("%Y%m%d-%H%M%S"), &random_digits()[..10]);
        let existing = home.ancestors().find(|above| above.exists()).unwrap_or(home).to_owned();
        let (staged, path) = (existing.join(format!("{STAGED}{name}")), home.join(name));
        let made = save(&staged, record)
            .and_then(|()| fs::create_dir_all(home))
            .and_then(|()| fs::rename(&staged, &path))
            .and_then(|()| lock(&path));
        let _lock = made.map_err(|error| {
            // If the removal fails too, the staged folder does no harm, because no build reads it.
            let _ = fs::remove_dir_all(&staged);
            cannot_write(home, &error)
        })?;
        Ok(Self { path, existing, _lock })
    }

    /// Writes a report under a name that no build reads, until [`Self::complete`] renames it.
    pub fn stage(&self, name: &str, bytes: &[u8]) -> Fallible<()> {
        fs::write(self.staged(name), bytes)
            .map_err(|error| cannot_write(&self.path.join(name), &error))
    }

    /// The path of a staged report. The name is a hash, because the report's own name may be too long to take a prefix.
    fn staged(&self, name: &str) -> PathBuf {
        self.path.join(format!("{STAGED}{}", sha256(name.as_bytes(), ALL_DIGITS)))
    }

    /// Lists `reports`, each with its hash, in the finished record. Then gives the staged reports their real names.
    pub fn complete(
        &self,
        record: &mut RunToml,
        reports: &BTreeMap<String, String>,
    ) -> Fallible<()> {
        record.report_count = Some(reports.len());
        record.reports = Some(reports.clone());
        self.amend(record)?;
        reports.keys().filter(|name| self.staged(name).exists()).try_for_each(|name| {
            let path = self.path.join(name);
            fs::rename(self.staged(name), &path).map_err(|error| cannot_write(&path, &error))
        })
    }

    /// Writes the record again, with what reading the reports has shown.
    pub fn amend(&self, record: &RunToml) -> Fallible<()> {
        save(&self.path, record).map_err(|error| cannot_write(&self.path.join(RECORD), &error))
    }

    /// Adds a `.gitignore` that un-ignores the run's files, if git would commit the record without its reports. That
    /// happens if the project ignores `junit.xml`, for example.
    pub fn keep_together(&self) -> Fallible<()> {
        let ignored = git::ignored_in(&self.path);
        if ignored.is_empty() || ignored.iter().any(|name| name == RECORD) {
            return Ok(());
        }
        let path = self.path.join(GITIGNORE);
        fs::write(&path, KEEP_TOGETHER).map_err(|error| cannot_write(&path, &error))
    }

    /// Removes the run, and the folders made for it. If that fails, the run stays as unfinished, and blocks the gate.
    pub fn abandon(self) {
        drop(self._lock);
        let _ = discard(&self.path);
        let made = self.path.ancestors().skip(1).take_while(|above| *above != self.existing);
        made.for_each(|above| drop(fs::remove_dir(above)));
        let _ = fs::create_dir(self.existing);
    }
}

fn save(folder: &Path, record: &RunToml) -> io::Result<()> {
    let text = toml::to_string(record).map_err(io::Error::other)?;
    write_whole(&folder.join(RECORD), text.as_bytes(), Existing::Replace)
}

/// A folder outside the checkout, which is removed when the value is dropped.
pub fn scratch_folder() -> Fallible<tempfile::TempDir> {
    let made = tempfile::TempDir::with_prefix("proofbook-");
    made.map_err(|error| cannot_write(&std::env::temp_dir(), &error))
}

/// Sixteen hexadecimal digits.
pub fn random_digits() -> String {
    format!("{:016x}", RandomState::new().hash_one(jiff::Timestamp::now()))
}

/// Whether `proofbook run` recorded this run in this project, and the run has ended.
pub fn can_remove(config: &Config, run: &KeptRun) -> bool {
    let path = config.layout.root.join(&run.folder);
    let is_ours = run.record.is_ours(&run.folder)
        && !run.folder.starts_with("..")
        && run.arrival == Arrival::Local;
    is_ours && path.is_dir() && !is_locked(&path)
}

/// Removes a run whose record is gone or cannot be read. Nothing then says which files `proofbook run` wrote, so each
/// file is kept under a name that no build reads. Returns whether there were any files.
pub fn set_aside(folder: &Path) -> Fallible<bool> {
    let rename_all = || {
        let names = names_in(folder)?;
        if names.is_empty() {
            return discard(folder).map(|()| false);
        }
        let mut visible = names.iter().filter(|name| !name.starts_with(STAGED));
        visible.try_for_each(|name| hide(folder, name))?;
        fs::write(folder.join(REPLACED), REMOVED).map(|()| true)
    };
    rename_all().map_err(|error| cannot_write(folder, &error))
}

/// Removes the files that `proofbook run` wrote in a run's folder. Returns whether other files remain.
pub fn remove(folder: &Path, record: &RunRecord) -> Fallible<bool> {
    match remove_own_files(folder, record) {
        // Another command may have removed this run first.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => removed.map_err(|error| cannot_write(folder, &error)),
    }
}

fn remove_own_files(folder: &Path, record: &RunRecord) -> io::Result<bool> {
    set_edited_aside(folder, record)?;
    let all = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let all = all.collect::<io::Result<Vec<_>>>()?;
    let (mut own, others): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|path| is_own(path, record));
    if others.is_empty() {
        return discard(folder).map(|()| false);
    }
    // Without the `REPLACED` file, the folder would block the gate as a run that has lost its record.
    let mark = folder.join(REPLACED);
    fs::write(&mark, REMOVED)?;
    // The record goes last, so that an interruption leaves no report without its record.
    own.sort_by_key(|path| path.ends_with(RECORD));
    own.iter().filter(|path| **path != mark).try_for_each(fs::remove_file).map(|()| true)
}

/// Whether `proofbook run` wrote this file of a run's folder.
fn is_own(path: &Path, record: &RunRecord) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // A run that never ended lists no reports, but may have stored its standard output.
    let is_listed =
        record.reports.as_ref().map_or(name == OUTPUT, |listed| listed.contains_key(&*name));
    let is_rule = || text::read(path).is_ok_and(|text| text == KEEP_TOGETHER);
    path.is_file()
        && (is_listed
            || name == RECORD
            || name.starts_with(STAGED) && !name.starts_with(EDITED)
            || name == GITIGNORE && is_rule())
}

/// Keeps each report that someone has edited, under a name that no build reads, since the edits are that person's work.
fn set_edited_aside(folder: &Path, record: &RunRecord) -> io::Result<()> {
    let written = |name: &str| folder.join(name).metadata().and_then(|file| file.modified()).ok();
    let recorded = written(RECORD);
    for name in names_in(folder)? {
        let Some(hash) = record.reports.as_ref().and_then(|all| all.get(&name)) else { continue };
        let read = || text::read_bytes(&folder.join(&name), limits::EVIDENCE_BYTES);
        // Reading a large report takes time, and a report that is older than its record has no edits.
        if written(&name) >= recorded && read().is_ok_and(|bytes| sha256_of_lines(&bytes) != *hash)
        {
            hide(folder, &name)?;
        }
    }
    Ok(())
}

fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    fs::read_dir(folder)?.map(|file| Ok(file?.file_name().to_string_lossy().into())).collect()
}

/// Gives a file a name that no build reads.
fn hide(folder: &Path, name: &str) -> io::Result<()> {
    fs::rename(folder.join(name), folder.join(format!("{EDITED}{name}")))
}

fn discard(folder: &Path) -> io::Result<()> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let hidden = folder.with_file_name(format!("{STAGED}{name}-{}", std::process::id()));
    fs::rename(folder, &hidden)?;
    fs::remove_dir_all(hidden)?;
    // A subject's empty folder would make the gate ask for evidence of that subject.
    folder.parent().into_iter().for_each(|home| drop(fs::remove_dir(home)));
    Ok(())
}

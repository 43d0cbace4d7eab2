//! One data file: where it is, and the result of reading it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::facts::Fact;
use super::facts::run::RunRecord;
use super::home::Home;
use crate::config::Config;
use crate::diagnostic::Problem;
use crate::route::url;
use crate::runners::results::TestReport;
use crate::source::walk::slashes;
use crate::source::{self, limits, text};

pub struct DataFile {
    /// Relative to the project's root. A file in an archive is named as if the archive were a folder.
    pub name: String,
    /// For a file in an archive, this is the path of the archive.
    pub path: PathBuf,
    pub home: Home,
    /// Empty if the file could not be opened.
    pub sha256: String,
    /// The SHA-256 of the file with LF line endings, which stays the same when git converts the file to CRLF.
    pub sha256_of_lines: String,
    pub reading: Reading,
    /// The first date in the file that cannot be read. `None` once a run's record has dated the file.
    pub bad_date: Option<Problem>,
}

pub enum Reading {
    Fact(Fact),
    Unreadable(Problem),
    /// The file is not used as evidence. The string is a sentence that says why.
    Unrecognised(String),
}

impl Reading {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Fact(_) => "read",
            Self::Unreadable(_) => "unreadable",
            Self::Unrecognised(_) => "unrecognised",
        }
    }
}

impl DataFile {
    pub fn new(name: String, path: PathBuf, home: Home, hashes: Hashes, reading: Reading) -> Self {
        let Hashes(sha256, sha256_of_lines) = hashes;
        Self { name, path, home, sha256, sha256_of_lines, reading, bad_date: None }
    }

    /// Describes a file that the configuration names and that no search of the data folders finds, such as a plan.
    pub(super) fn outside_data(path: &Path, reading: Reading, config: &Config) -> Self {
        let hashes = Hashes::of_file(path, limits::TEXT_BYTES);
        Self::new(config.layout.name(path), path.into(), Home::default(), hashes, reading)
    }

    pub fn folder(&self) -> &str {
        url::split(&self.name).0
    }

    pub fn tests(&self) -> Option<&TestReport> {
        if let Some(Fact::Tests(report)) = self.fact() { Some(report) } else { None }
    }

    pub fn tests_mut(&mut self) -> Option<&mut TestReport> {
        if let Reading::Fact(Fact::Tests(report)) = &mut self.reading { Some(report) } else { None }
    }

    pub fn fact(&self) -> Option<&Fact> {
        if let Reading::Fact(fact) = &self.reading { Some(fact) } else { None }
    }

    pub fn record(&self) -> Option<&Arc<RunRecord>> {
        if let Some(Fact::Run(record)) = self.fact() { Some(record) } else { None }
    }

    /// If the file is a run's record, gives each report that it lists: its path from the project's root, and its hash.
    pub fn listed_reports(&self) -> impl Iterator<Item = (String, &str)> {
        let listed = self.record().and_then(|record| record.reports.as_ref()).into_iter().flatten();
        listed.map(|(name, hash)| (url::join(self.folder(), &slashes(name)), hash.as_str()))
    }

    pub fn is_unreadable(&self) -> bool {
        matches!(self.reading, Reading::Unreadable(_))
    }

    /// Whether the file holds the results of a run.
    pub fn is_report(&self) -> bool {
        use Fact::{Grades, Mutation, Proofs, Tests, Trials};
        matches!(self.fact(), Some(Tests(_) | Mutation(_) | Proofs(_) | Trials(_) | Grades(_)))
    }
}

/// A file's SHA-256, and the SHA-256 of the same bytes with LF line endings.
#[derive(Default)]
pub struct Hashes(String, String);

impl Hashes {
    pub fn of(bytes: &[u8]) -> Self {
        let exact = source::sha256(bytes, source::ALL_DIGITS);
        let of_lines = bytes.contains(&b'\r').then(|| source::sha256_of_lines(bytes));
        Self(exact.clone(), of_lines.unwrap_or(exact))
    }

    /// Both hashes are empty if the file cannot be read, or has more than `limit` bytes.
    pub fn of_file(path: &Path, limit: u64) -> Self {
        text::read_bytes(path, limit).map(|bytes| Self::of(&bytes)).unwrap_or_default()
    }
}

/// A file or folder in the data that is not evidence.
pub struct Ignored {
    pub name: String,
    pub path: PathBuf,
    /// The reason, as a clause such as "it is a built site".
    pub why: &'static str,
}

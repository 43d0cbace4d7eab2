//! One file of the data: where it lies, and what became of it.

use std::path::{Path, PathBuf};

use super::account::Hashes;
use super::facts::Fact;
use crate::config::Config;
use crate::diagnostic::Problem;
use crate::route::url;
use crate::runners::results::TestReport;
use crate::source::{limits, text};
use crate::verdict::{Kind, Subject};

pub struct DataFile {
    /// Relative to the project's root. A file in an archive is named as if the archive were a folder.
    pub name: String,
    /// For a file in an archive, that of the archive.
    pub path: PathBuf,
    pub home: Home,
    /// Empty if the file could not be opened.
    pub sha256: String,
    /// The same, with line endings made alike.
    pub sha256_of_lines: String,
    pub reading: Reading,
    /// Dates in it that cannot be read.
    pub unclear_dates: Vec<Problem>,
}

pub enum Reading {
    Fact(Fact),
    Unreadable(Problem),
    /// It counts for nothing. The sentence says why.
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
    /// A file that the configuration leads to, and that is not found by searching the data.
    pub(super) fn outside_data(path: &Path, reading: Reading, config: &Config) -> Self {
        let hashes = text::read_bytes(path, limits::TEXT_BYTES).map(|bytes| Hashes::of(&bytes));
        let Hashes(sha256, sha256_of_lines) = hashes.unwrap_or_default();
        Self {
            name: config.layout.name(path),
            path: path.into(),
            home: super::home::default(),
            sha256,
            sha256_of_lines,
            reading,
            unclear_dates: Vec::new(),
        }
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

    /// Whether it holds the results of a run.
    pub fn is_report(&self) -> bool {
        matches!(
            self.fact(),
            Some(
                Fact::Tests(_)
                    | Fact::Mutation(_)
                    | Fact::Proofs(_)
                    | Fact::Trials(_)
                    | Fact::Grades(_)
            )
        )
    }
}

/// A file or folder in the data that is not evidence.
pub struct Ignored {
    pub name: String,
    pub path: PathBuf,
    /// A clause.
    pub why: &'static str,
}

/// Where a file lies, which says whose it is unless the file itself does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Home {
    /// Under `plugins/<id>/`, `services/<id>/` or `suites/<id>/`.
    Filed(Subject),
    /// In a folder of this name, which is the checkout of this registered plugin.
    Checkout(String, Subject),
    /// In any other folder of this name; `default` at the top of the data.
    Folder(String),
}

impl Home {
    /// The subject of a file whose format suggests `kind`.
    pub fn subject(&self, kind: Kind) -> Subject {
        match self {
            Self::Filed(subject) => subject.clone(),
            Self::Checkout(_, plugin) if kind == Kind::Plugin => plugin.clone(),
            Self::Checkout(name, _) | Self::Folder(name) => Subject::new(kind, name),
        }
    }

    /// The subject whose own folder this is, if any.
    pub fn owner(&self) -> Option<&Subject> {
        match self {
            Self::Filed(subject) | Self::Checkout(_, subject) => Some(subject),
            Self::Folder(_) => None,
        }
    }
}

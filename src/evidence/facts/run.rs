//! What the record of a run says: which code a command tested, and how it ended.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use super::file_marks::Marks;
use crate::config::is_run_folder;
use crate::redact::Text;
use crate::runners::{self, Runner};
use crate::source::date::Moment;
use crate::source::sha256;

pub struct RunRecord {
    pub ran_at: Option<Moment>,
    /// Whether `ran_at` is over a day in the future. Such a time is not used to put runs in order.
    pub is_misdated: bool,
    pub took_ms: Option<u32>,
    pub command: Option<Text>,
    /// A hash that tells commands apart, even two that look alike once their credentials are redacted.
    pub command_id: Option<String>,
    /// Where the command ran, from the project's root.
    pub dir: Option<Text>,
    /// The values of `--report`. `None` in a record that does not say.
    pub asked_for: Option<Vec<Text>>,
    /// The known runner that `--runner` named.
    pub runner: Option<Text>,
    pub is_of_saved_suite: bool,
    /// If the run used its suite's saved command, the hash of that suite's keys in `book.toml`.
    pub definition: Option<String>,
    /// The entries of `not-code`, if the run used a saved command.
    pub not_code: Vec<String>,
    /// The argument or variable that kept the command from running the whole suite, such as pytest's `-k`.
    pub narrowed_by: Option<Text>,
    /// This field and the next are the keys `cached` and `retries` of the run's suite.
    pub is_cached: bool,
    pub has_retries: bool,
    /// The command's exit status, or `None` if the command never ended.
    pub exit: Option<i64>,
    pub control: Control,

    pub repository: Option<Text>,
    /// Whether the command ran in a repository other than the one that holds the project.
    pub is_outside: bool,
    pub commit: Option<String>,
    /// A hash of the tracked files in `scope`.
    pub code: Option<String>,
    /// Whether `code` is version 1 of the hash, which leaves files out by path alone and ignores untracked files.
    pub is_first_version: bool,
    pub scope: Scope,
    /// The id of the checkout in which the command ran.
    pub checkout: Option<String>,
    /// For a run in CI, the id of the pipeline and the id of the job.
    pub ci_job: Option<(String, String)>,
    /// The untracked files that count as code, as they were when the command began.
    pub untracked: Marks,
    /// The files of `untracked` whose folder also held tracked code with the same extension.
    pub untracked_beside_code: Marks,
    /// The untracked files whose extension no tracked code has, as they were when the command began.
    pub untracked_others: Marks,
    /// The untracked files that the command wrote, as the command left them.
    pub written: Marks,
    pub executable: Marks,
    /// Tracked files that differed from the commit, named from the top of the repository.
    pub modified: Vec<Text>,
    /// Tracked code files that changed while the command ran, named from the top of the repository.
    pub rewritten: Vec<Text>,

    pub env: Option<Text>,
    pub shard: Option<Shard>,
    /// The reasons why `proofbook run` found the run incomplete, one sentence each.
    pub faults: Vec<Text>,
    /// A sentence for each report that was asked for, and that the command did not write.
    pub unwritten: Vec<Text>,
    /// Whether the run's reports were read, and hold no result.
    pub is_empty: bool,
    /// The tests that the previous run of this command had, and that this run lacks.
    pub vanished: Vec<Text>,
    /// The hash of each report, by name. With `None`, the record describes all the reports in its folder.
    pub reports: Option<BTreeMap<String, String>>,
}

/// How the control ended. The control is a second run of the suite, without the tests that are declared to fail.
pub struct Control {
    /// `None` if the control was not run.
    pub exit: Option<i64>,
    /// Whether the control had no test left to run. A non-zero exit status then means only "no tests".
    pub is_empty: bool,
    /// The problems that keep the control from counting as a success even if it exited with 0, one sentence each.
    pub faults: Vec<Text>,
}

impl RunRecord {
    /// False if the command ran only some tests, or is not the suite's saved one. Only such a run's failures count.
    pub fn can_stand_for_its_suite(&self) -> bool {
        self.narrowed_by.is_none() && (self.definition.is_some() || !self.is_of_saved_suite)
    }

    /// The words of the command, unless it is too long to suggest. A record is untrusted, so quote each word
    /// again before printing.
    pub fn words(&self) -> Option<Vec<String>> {
        const LONGEST_LINE: usize = 1500;
        let line = self.command.as_ref();
        let line =
            line.filter(|line| line.len() < LONGEST_LINE && !line.contains(char::is_control))?;
        shlex::split(line).filter(|words| !words.is_empty())
    }

    pub fn runner(&self) -> Option<&'static Runner> {
        runners::named(self.runner.as_ref()?)
    }

    /// When the run began, for putting runs in order. A run with no usable time comes before all others.
    pub fn began(&self) -> Option<Moment> {
        self.ran_at.filter(|_| !self.is_misdated)
    }

    /// Whether this run began after `earlier` had ended. Two jobs of one pipeline count as running side by side, even
    /// if one job had to wait for a machine.
    pub fn follows(&self, earlier: &Self) -> bool {
        let ended = earlier.began().map(|at| at.plus_milliseconds(earlier.took_ms.unwrap_or(0)));
        let jobs = self.ci_job.as_ref().zip(earlier.ci_job.as_ref());
        let is_beside = jobs.is_some_and(|(own, other)| own.0 == other.0 && own.1 != other.1);
        !is_beside && self.began().is_some_and(|began| ended.is_none_or(|end| began.is_after(end)))
    }

    /// The run's shard. A run that was not split is shard 1 of 1.
    pub fn split(&self) -> Shard {
        self.shard.unwrap_or(Shard::WHOLE)
    }

    /// Whether the command succeeded and wrote no report, as a build tool does when it finds nothing to do.
    pub fn is_idle(&self) -> bool {
        self.exit == Some(0) && self.faults.is_empty() && self.lists_no_report()
    }

    pub fn may_have_results(&self) -> bool {
        self.exit.is_some() && !self.is_empty && !self.lists_no_report()
    }

    fn lists_no_report(&self) -> bool {
        self.reports.as_ref().is_some_and(BTreeMap::is_empty)
    }

    /// Compares the hashes of the code, or else the commits. `None` if the records have neither in common.
    pub fn has_same_code_as(&self, other: &Self) -> Option<bool> {
        let hashes = self.code.as_ref().zip(other.code.as_ref()).map(|(a, b)| a == b);
        let commits = self.commit.as_ref().zip(other.commit.as_ref());
        hashes.or(commits.map(|(a, b)| a.starts_with(b) || b.starts_with(a)))
    }

    /// Whether the run was made outside the project's repository. A record with version 1 of the hash has no
    /// `is_outside`, and shows this by a `repository` that is a folder name, such as `shop`, and not an address.
    pub fn is_of_another_repository(&self) -> bool {
        let names_a_folder = self.repository.as_ref().is_some_and(|name| !name.contains('/'));
        self.is_outside || self.is_first_version && names_a_folder
    }

    /// Whether `proofbook run` wrote this record, which is in `folder`. One
    /// with `exit` but no `reports` is handwritten.
    pub fn is_ours(&self, folder: &str) -> bool {
        is_run_folder(folder) && (self.reports.is_some() || self.exit.is_none())
    }
}

/// A hash that tells one command from another. `place` is the folder where it runs, from the project's root.
pub fn command_id(place: &str, line: &str) -> String {
    const DIGITS: usize = 8;
    sha256(format!("{place}\0{line}").as_bytes(), DIGITS)
}

/// Which files of a repository are a run's code. Each entry is a glob from the top of the repository.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Scope {
    /// The files that are never code.
    pub left_out: Vec<String>,
    /// The pages and images of the specification, which are not code.
    pub prose: Vec<String>,
    /// The data folders. A file in them is code unless it holds evidence or rules, such as links or waivers.
    pub data: Vec<String>,
    /// If this list is not empty, only the files that it matches are code.
    pub only: Vec<String>,
    /// The paths (not globs) of Markdown pages that a report names as tests, as for a doctest. They count as code.
    pub tested_pages: Vec<String>,
}

/// One part of a suite that was split, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    pub number: u16,
    pub of: u16,
}

impl Shard {
    pub const WHOLE: Self = Self { number: 1, of: 1 };
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(raw: &str) -> Result<Self, String> {
        let (number, of) = raw.split_once('/').unwrap_or_default();
        let hint = "write its number, from 1, and their count, as in 2/4";
        match (number.trim().parse(), of.trim().parse()) {
            (Ok(number), Ok(of)) if (1..=of).contains(&number) => Ok(Self { number, of }),
            _ => Err(format!("`{raw}` is not a shard: {hint}")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

/// How the code that a run tested compares with the code that is checked out.
pub enum Tested {
    SameCode,
    /// The `Difference` is filled in only if the gate or the site shows the run.
    OtherCode(Box<Difference>),
    /// git cannot read the checkout, for this reason.
    Refused(String),
    /// The run's repository is not among the checkouts that the project uses.
    Elsewhere,
    /// Nothing says which code the run tested.
    Unstated,
}

/// How a checkout differs from the code that a run tested. Files are named from the project's root.
#[derive(Default)]
pub struct Difference {
    /// The commit of the checkout.
    pub here: String,
    /// The tracked files that differ from the run's commit, if git has that commit.
    pub differing: Vec<String>,
    /// The tracked files that differed from the run's commit when the run was made.
    pub modified: Vec<String>,
    /// The untracked files that are new or changed.
    pub untracked: Vec<String>,
    pub no_longer_executable: Vec<String>,
    /// Whether some untracked code that the run had is gone.
    pub has_lost_untracked: bool,
}

/// Whether two labels name one environment.
pub fn is_same_env(a: Option<&str>, b: Option<&str>) -> bool {
    a.map(str::to_lowercase) == b.map(str::to_lowercase)
}

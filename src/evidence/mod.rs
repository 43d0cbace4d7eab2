//! Reads the data files into facts, and picks the runs that count. Facts are kept as written: nothing here judges them.

mod account;
mod claims;
pub mod code;
mod conflicts;
mod content;
mod dating;
mod discover;
mod empty_logs;
pub mod facts;
pub mod fetched;
mod file;
mod found;
mod home;
mod input;
mod places;
mod plans;
pub mod pulled;
pub mod quotes;
pub mod readers;
mod runs;
mod unlisted;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::config::{Config, RECORD, is_run_folder};
use crate::diagnostic::{Diagnostic, Fallible, Problem};
use crate::redact::Scrubber;
use crate::route::url;
use crate::source::{keyword, walk};
use crate::verdict::{Kind, Role, Subject};
use account::Account;
use code::Checkouts;

use facts::{Fact, Snapshot};
use found::{Found, Promise};
use home::{Home, Registry};

pub use content::test_report;
pub use fetched::Fetched;
pub use file::{DataFile, Ignored, Reading};
pub use runs::{Arrival, Focus, KeptRun, RunFolder};

#[derive(Default)]
pub struct Evidence {
    /// The data files, sorted by name.
    pub files: Vec<DataFile>,
    /// The files and folders that are not evidence, sorted by name.
    pub ignored: Vec<Ignored>,
    /// The runs that count or block.
    pub runs: Vec<RunFolder>,
    /// Every run that has a record, in order of folder.
    pub kept_runs: Vec<KeptRun>,
    /// Subjects that have a folder of their own, such as `suites/unit`, even an empty one.
    pub filed: Vec<Subject>,
    /// The entries in the configuration that match no file, each as its key (`data` or `plans`) and its text.
    pub absent: Vec<(&'static str, String)>,
    /// The other repositories that the project names, whether they were pulled or not.
    pub repositories: Vec<Fetched>,
    /// What holds the history that this build carries on: the report named by `--previous`, or else the pulled history.
    pub last_build: Option<Snapshot>,
    history_only: bool,
    pub diagnostics: Vec<Diagnostic>,
}

/// Every fact of one kind, with its file: `each_fact!(evidence, Fact::Links)`.
macro_rules! each_fact {
    ($evidence:expr, $kind:path) => {
        $evidence.files.iter().filter_map(|file| match &file.reading {
            $crate::evidence::Reading::Fact($kind(fact)) => Some((file, fact)),
            _ => None,
        })
    };
}
pub(crate) use each_fact;

impl Evidence {
    /// Reads every data file. A file that cannot be read is marked as unreadable, and the others are still read.
    pub fn load(config: &Config) -> Fallible<Self> {
        let (history, damage) = match pulled::history(&config.layout) {
            Some(Err(problem)) => (None, Some(problem.scrubbed(&config.scrubber))),
            read => (read.and_then(Result::ok), None),
        };
        let mut more = claims::read(config);
        more.extend(pulled::damaged(&config.layout, damage.as_ref()));
        let mut evidence = Self::with_places(config, more);
        fetched::add(&mut evidence, config);
        evidence.history_only = config.history_only;
        if let Some(path) = &config.previous {
            evidence.last_build =
                readers::snapshot::previous(path, config, &mut evidence.diagnostics)?;
        }
        if evidence.last_build.is_none() {
            let history =
                history.filter(|history| !config.policy.is_after_its_day(Some(history.day)));
            evidence.history_only = true;
            evidence.last_build =
                history.map(|read| readers::snapshot::scrubbed(read.into(), &config.scrubber));
        }
        Ok(evidence)
    }

    /// Reads the data of a fetched repository, without the repositories that it names in turn.
    fn of_one_repository(config: &Config) -> Self {
        Self::with_places(config, pulled::damaged(&config.layout, None))
    }

    fn with_places(config: &Config, more: Vec<DataFile>) -> Self {
        let mut evidence = Self::read(config, |_| true, more, Some(&Checkouts::new(config)), None);
        places::settle(&mut evidence.files, &evidence.runs, config);
        evidence
    }

    /// Reads the plans, and the data files whose names are wanted. It compares no run with the code.
    pub fn load_some(config: &Config, is_wanted: impl Fn(&str) -> bool) -> Self {
        Self::read(config, is_wanted, Vec::new(), None, None)
    }

    /// Reads only what is needed to judge the recorded runs in `focus`, or all recorded runs if `focus` is `None`.
    pub fn load_runs(config: &Config, checkouts: &Checkouts, focus: Option<&Focus>) -> Self {
        // Other subjects need files outside their runs: a plugin needs its recordings, and a red-proof its baselines.
        let needs_all = focus.is_some_and(|focus| focus.subject.kind() != Kind::Suite);
        let is_wanted = |file: &str| {
            needs_all
                || matches!(&*walk::extension(file), "toml" | "yml" | "yaml")
                || is_run_folder(url::split(file).0)
        };
        Self::read(config, is_wanted, Vec::new(), Some(checkouts), focus)
    }

    /// The kept run in the folder with this name.
    pub fn kept_run(&self, folder: &str) -> Option<&KeptRun> {
        let at = self.kept_runs.binary_search_by(|run| (*run.folder).cmp(folder)).ok()?;
        Some(&self.kept_runs[at])
    }

    /// The other repositories that the answer rests on.
    pub fn needed_repositories(&self) -> impl Iterator<Item = &Fetched> {
        self.repositories.iter().filter(|other| other.is_needed())
    }

    /// The repository whose checkout holds `path`.
    pub fn repository_at(&self, path: &Path) -> Option<&Fetched> {
        self.repositories
            .iter()
            .find(|repository| repository.lack.is_none() && path.starts_with(&repository.top))
    }

    /// `more` are files that have been read already, and that no search of the data folders finds.
    fn read(
        config: &Config,
        is_wanted: impl Fn(&str) -> bool,
        more: Vec<DataFile>,
        checkouts: Option<&Checkouts>,
        focus: Option<&Focus>,
    ) -> Self {
        let mut found = discover::discover(config, focus.map(|focus| focus.new));
        found.files.retain(|file| is_wanted(&file.name));
        if let Some(focus) = focus {
            found.files.retain(|file| focus.needs(file));
            found.run_folders.retain(|(_, home)| focus.may_be_in(home));
            // `proofbook run` never lists ignored files. Dropping them saves asking git which names are private.
            found.ignored.clear();
        }
        let (mut ignored, mut diagnostics) = (found.ignored, found.diagnostics);
        let (mut account, recorded, scrub) = read_unrecorded(found.files, &config.scrubber);
        pulled::sift(&mut account.files, &mut found.run_folders, config);
        pulled::sweeps::sift(&mut account.files, config);
        let registry = Registry::new(each_fact!(account, Fact::Registry).flat_map(|(_, all)| all));
        account.files.iter_mut().for_each(|file| registry.rename(&mut file.home));
        let mut kept_runs = runs::choose(&account.files, config, checkouts, focus);
        read_recorded(&mut account, recorded, &kept_runs, &scrub);
        pulled::sift(&mut account.files, &mut found.run_folders, config);
        let Account { mut files, ignored: unread, empty_logs, unread_reports } = account;
        let absent_plans = plans::add(&mut files, config);
        files.retain(|file| more.iter().all(|other| other.path != file.path));
        files.extend(more);
        let names: HashSet<_> = files.iter().map(|file| &file.name).collect();
        ignored.extend(unread.into_iter().filter(|file| !names.contains(&file.name)));
        files.sort_by(|a, b| a.name.cmp(&b.name));

        files.iter_mut().for_each(|file| registry.rename(&mut file.home));
        found.filed.iter_mut().for_each(|home| registry.rename(home));
        found.run_folders.iter_mut().for_each(|(_, home)| registry.rename(home));

        empty_logs::unblock_harmless(&mut files, &empty_logs);
        unlisted::drop_ignored(&mut files, &mut ignored, &unread_reports, &config.layout);
        let mut runs = runs::gather(&files, found.run_folders, &config.layout.root);
        dating::date_reports(&mut files, &runs, &config.policy);
        runs::keep_what_counts(&mut kept_runs, &mut runs, &mut files, &mut ignored);
        ignored.sort_by(|a, b| a.name.cmp(&b.name));
        dating::date_trials(&mut files, config.policy.as_of);
        conflicts::mark_unreadable(&mut files);
        let of_this_code = kept_runs.iter().filter(|run| run.has_this_code());
        let of_this_code = of_this_code.map(|run| &*run.folder).collect();
        places::read_failures_with_source(&mut files, config, &of_this_code);

        diagnostics.extend(files.iter().flat_map(problems));
        // A suite that was removed from the configuration needs no evidence, even if its folder still has runs.
        let retired = kept_runs.iter().filter(|run| run.role == Role::Retired);
        let retired: HashSet<_> = retired.map(|run| &run.subject).collect();
        let filed = found.filed.iter().filter_map(Home::owner);
        let filed = filed.filter(|subject| !retired.contains(subject)).cloned().collect();
        for entry in &absent_plans {
            let message = format!("`{entry}` in `plans` matches nothing");
            let problem = Problem::new(message, "Correct the entry, or remove it.");
            diagnostics.push(problem.warning("missing-data", config.file_name()));
        }
        let absent = found.absent.into_iter().map(|entry| ("data", entry));
        let absent = absent.chain(absent_plans.into_iter().map(|entry| ("plans", entry))).collect();
        Self { files, ignored, runs, kept_runs, filed, absent, diagnostics, ..Self::default() }
    }

    /// Stored snapshots, oldest first.
    pub fn history(&self) -> Vec<&Snapshot> {
        let mut history: Vec<_> =
            each_fact!(self, Fact::Snapshot).map(|(_, snapshot)| &**snapshot).collect();
        history.sort_by_key(|snapshot| (snapshot.as_of, snapshot.sequence));
        history
    }

    /// The report named by `--previous`, unless `--history-only` says not to compare this build with it.
    pub fn previous(&self) -> Option<&Snapshot> {
        self.last_build.as_ref().filter(|_| !self.history_only)
    }

    /// The snapshot that this build is compared with: the previous report, or else the newest stored snapshot.
    pub fn earlier(&self) -> Option<&Snapshot> {
        self.previous().or_else(|| self.history().pop())
    }
}

/// Reads the files that no run's record lists. Also gives the listed files, still unread, and the scrubber for them.
/// Records are read first, because a file that a record lists is evidence whatever it is called. Links, declarations
/// and waivers come next, because they may contain a credential that is needed to match them to a redacted report.
fn read_unrecorded(mut found: Vec<Found>, scrub: &Scrubber) -> (Account, Vec<Found>, Scrubber) {
    let mut all = Account::default();
    let records = found.extract_if(.., |file| keyword(file.file_name()) == RECORD);
    all.add(&Vec::from_iter(records), scrub);
    let listed: HashMap<_, _> = all.files.iter().flat_map(DataFile::listed_reports).collect();
    let as_report = |file| Found { promise: Promise::Usual, is_pointed_at: true, ..file };
    let recorded =
        found.extract_if(.., |file| listed.contains_key(&file.name)).map(as_report).collect();
    all.add(&Vec::from_iter(found.extract_if(.., |file| quotes::may_be_in(&file.name))), scrub);
    let restoring = scrub.restoring(quotes::credentials(&quotes::all(&all.files), scrub));
    all.add(&found, &restoring);
    (all, recorded, restoring)
}

/// Reads the reports of the runs that may count. The reports of runs that tested other code are never opened.
fn read_recorded(all: &mut Account, mut recorded: Vec<Found>, runs: &[KeptRun], scrub: &Scrubber) {
    let may_count = runs.iter().filter(|run| run.role.is_shown() || run.role.is_of_this_code());
    let folders: HashSet<_> = may_count.map(|run| &*run.folder).collect();
    let records = all.files.iter().filter(|file| folders.contains(file.folder()));
    let wanted: HashMap<_, _> = records.flat_map(DataFile::listed_reports).collect();
    recorded.retain(|file| wanted.contains_key(&file.name));
    all.add(&recorded, scrub);
}

fn problems(file: &DataFile) -> Vec<Diagnostic> {
    let mut all = Vec::new();
    if let Some(problem) = &file.bad_date {
        let message = format!("{}, so it is not used", problem.message);
        let hint = "Have the producer write RFC 3339, or record the run with `proofbook run`.";
        all.push(Problem::new(message, hint).warning("unclear-date", &file.name));
    }
    if let Reading::Unreadable(problem) = &file.reading {
        all.push(problem.clone().error("unreadable-evidence", &file.name));
    } else if let Some(Fact::Manifest(manifest)) = file.fact() {
        let outdated = manifest.outdated.iter().cloned();
        all.extend(outdated.map(|problem| problem.warning("outdated-key", &file.name)));
    }
    all
}

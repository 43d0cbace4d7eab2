//! A test command on its way to being started, while its runner's module adds what proofbook needs.

mod arguments;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::command::{self, Found};
use super::written::Written;
use super::{KNOWN, names, output, script};

/// Among the paths of reports, this stands for standard output.
pub const OUTPUT: &str = "-";

/// A runner's helper makes this file in the scratch folder if only declared tests failed, and the
/// runner did not count those in its exit status.
const ONLY_DECLARED: &str = "only-declared";

/// What a project declares of the tests of one suite.
#[derive(Default)]
pub struct Declared {
    /// In order.
    pub ids: Vec<String>,
    /// Whether a constraint quotes a value as a runner shortens it, so that the runner must go on shortening values.
    pub has_shortened_values: bool,
}

#[derive(Clone, Copy)]
pub enum Purpose<'p> {
    Whole(&'p Declared),
    /// The suite without the tests that have these ids.
    Control(&'p [String]),
}

/// Turns each line that a runner prints into what the user is shown of it.
pub type Translator = Box<dyn FnMut(&str) -> String + Send>;
/// Runs when the command has ended, and gives a sentence for each fault that it finds.
type Finisher = fn(&Launch) -> io::Result<Vec<String>>;

pub struct Launch<'a> {
    pub words: Vec<String>,
    /// What is added to the command's environment.
    pub variables: Vec<(String, String)>,
    /// Where the command runs.
    pub folder: &'a Path,
    /// The paths of the reports, from `folder`.
    pub reports: Vec<String>,
    /// The reports that we asked for beside those that the user named. A control needs their ids.
    pub side_reports: Vec<String>,
    /// Whether standard error joins standard output, because the report needs both in their order.
    pub joins_streams: bool,
    pub translator: Option<Translator>,
    /// A folder outside the checkout, which is removed after the run.
    scratch: &'a Path,
    found: Option<Found>,
    /// The arguments that a script of `package.json` gives the runner, followed by the command's own.
    args: Vec<String>,
    /// How many of `args` are the script's. `None` if no script that ends with the runner is in sight.
    of_script: Option<usize>,
    /// Where the runner's arguments start among the words of a wrapper, once we have added a `--` after those.
    hidden_start: Option<usize>,
    pub(super) finishers: Vec<Finisher>,
    pub(super) is_control: bool,
    /// In a control, the runner's filter may also leave out a test whose id has one of these titles.
    pub(super) filtered_titles: Vec<String>,
}

impl<'a> Launch<'a> {
    /// `words` may start with variables. A known runner is asked for a report unless `reports` names one.
    pub fn new(
        words: &[String],
        behind_wrapper: Option<&'static super::Runner>,
        reports: Vec<String>,
        folder: &'a Path,
        scratch: &'a Path,
        purpose: Purpose,
    ) -> io::Result<Self> {
        let (variables, words) = command::split_variables(words);
        let found = command::find(words, behind_wrapper);
        let hidden = found.filter(|it| it.start.is_none()).map(|it| it.runner.key);
        let script =
            script::runner_behind(words, folder).filter(|(runner, _)| Some(runner.key) == hidden);
        let mut launch = Self {
            of_script: script.as_ref().map(|(_, args)| args.len()),
            args: script.map(|(_, args)| args).unwrap_or_default(),
            words: words.to_vec(),
            variables: variables.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
            found,
            joins_streams: false,
            translator: None,
            finishers: Vec::new(),
            side_reports: Vec::new(),
            hidden_start: None,
            is_control: matches!(purpose, Purpose::Control(_)),
            filtered_titles: Vec::new(),
            folder,
            reports,
            scratch,
        };
        launch.note_args();
        launch.prepare(purpose).map(|()| launch)
    }

    fn prepare(&mut self, purpose: Purpose) -> io::Result<()> {
        let (ids, has_shortened_values) = match purpose {
            Purpose::Whole(declared) => (&declared.ids[..], declared.has_shortened_values),
            Purpose::Control(ids) => (ids, false),
        };
        // A command that starts no known runner may start any, out of sight.
        let own = self.found.map(|it| it.runner);
        let runners = KNOWN.into_iter().filter(|it| own.is_none_or(|own| own.key == it.key));
        runners.filter(|_| !has_shortened_values).for_each(|it| (it.show_whole_values)(self));
        let Some(runner) = own else { return Ok(()) };
        if !ids.is_empty() {
            (runner.keep_going)(self, ids)?;
        }
        if self.is_control {
            self.filtered_titles = ids.iter().map(|id| names::last_title(id).into()).collect();
            (runner.leave_out)(self, ids)?;
        }
        (runner.guard)(self)?;
        if self.reports.is_empty() {
            (runner.ask_for_report)(self)?;
        } else if !ids.is_empty() && runner.has_many_reporters && self.sees_all_args() {
            let named = std::mem::take(&mut self.reports);
            (runner.ask_for_report)(self)?;
            self.side_reports = std::mem::replace(&mut self.reports, named);
        }
        Ok(())
    }

    /// Whether a control's filter may leave out the test with this id, because of its title.
    pub fn may_also_leave_out(&self, id: &str) -> bool {
        let id = id.to_lowercase();
        self.filtered_titles.iter().any(|title| id.contains(&title.to_lowercase()))
    }

    /// The files that the runner's report flags name.
    pub fn files_of_report_flags(&self) -> impl Iterator<Item = PathBuf> {
        let values = self.args().values(self.found.map_or(&[], |it| it.runner.report_flags));
        let paths = values.into_iter().flat_map(|value| value.split([',', '=']));
        paths.map(|path| self.folder.join(path)).filter(|path| path.is_file())
    }

    /// Whether the command's exit status is a known runner's own, and not that of a wrapper.
    pub fn is_direct(&self) -> bool {
        self.found.is_some_and(|it| it.start.is_some())
    }

    /// Whether `report` is one that proofbook asked the runner for.
    pub fn is_ours(&self, report: &str) -> bool {
        Path::new(report).starts_with(self.scratch)
    }

    /// Completes the reports once the command has ended. Gives a sentence for each fault that the
    /// runner's helpers or the end of the output, `printed`, show.
    pub fn faults(&self, exit: i64, printed: &str) -> Vec<String> {
        let each = self.finishers.iter().map(|finisher| finisher(self));
        let failed = |error| vec![format!("Its report could not be made: {error}.")];
        let mut faults: Vec<_> = each.flat_map(|faults| faults.unwrap_or_else(failed)).collect();
        faults.extend(self.started_twice(printed));
        // A wrapper such as `jest | tee log` can hide a runner's exit status, and a runner's own is believed.
        if exit != 0 || !self.is_direct() {
            faults.extend(output::faults(printed));
        }
        if faults.is_empty() && exit != 0 && Path::new(&self.scratch(ONLY_DECLARED)).exists() {
            faults.push(format!(
                "It exited with {exit}, although the runner was told not to count its declared failures. Something failed outside the tests: read the runner's output."
            ));
        }
        faults
    }

    /// A sentence, if a wrapper's `output` shows that it started the runner more than once.
    /// The report that we asked for is then that of only one start.
    fn started_twice(&self, output: &str) -> Option<String> {
        let is_wrapped = !self.is_direct() || script::is_package_manager(&self.words[0]);
        let summary = self
            .found?
            .runner
            .summary
            .filter(|_| is_wrapped && self.reports.iter().any(|it| self.is_ours(it)))?;
        let count =
            regex::Regex::new(&format!("(?m)^(?:{summary})")).ok()?.find_iter(output).count();
        (count > 1).then(|| {
            format!("The command started the runner {count} times, and the report has only one of those. Save each as a suite of its own, or name all their reports with `report`.")
        })
    }

    /// The value that the command will see in a variable.
    pub(super) fn variable(&self, name: &str) -> String {
        let own = self.variables.iter().rfind(|it| it.0 == name).map(|it| it.1.clone());
        own.or_else(|| std::env::var(name).ok()).unwrap_or_default()
    }

    /// The path of a file in the scratch folder.
    pub(super) fn scratch(&self, name: &str) -> String {
        self.scratch.join(name).to_string_lossy().into_owned()
    }

    /// Writes a helper file into the scratch folder, and gives its path.
    pub(super) fn helper(&self, name: &str, text: &str) -> io::Result<String> {
        fs::write(self.scratch(name), text).map(|()| self.scratch(name))
    }

    /// Says that the report will be a JUnit file in the scratch folder, and gives its path.
    pub(super) fn expect_junit(&mut self) -> String {
        self.reports.push(self.junit());
        self.junit()
    }

    pub(super) fn junit(&self) -> String {
        self.scratch("junit.xml")
    }

    /// Has a helper's `results.json` turned into the report when the command has ended.
    pub(super) fn expect_results(&mut self) {
        self.expect_junit();
        self.finishers.push(|launch| {
            let Ok(bytes) = fs::read(launch.scratch("results.json")) else { return Ok(Vec::new()) };
            launch.write_junit(&serde_json::from_slice(&bytes)?)
        });
    }

    pub(super) fn write_junit(&self, results: &Written) -> io::Result<Vec<String>> {
        fs::write(self.junit(), results.to_junit()).map(|()| Vec::new())
    }

    /// `path` from the folder of the command, with `/` between its names.
    pub(super) fn relative(&self, path: &str) -> String {
        crate::source::walk::relative(&self.folder.join(path), self.folder)
    }

    /// The nearest of `names` in the command's folder or above it.
    pub(super) fn nearest(&self, names: &[&str]) -> Option<PathBuf> {
        let paths = self.folder.ancestors().flat_map(|above| names.iter().map(|it| above.join(it)));
        paths.into_iter().find(|path| path.is_file())
    }
}

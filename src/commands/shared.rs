//! What several commands have in common: their flags, their exit codes, and loading a project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::civil::Date;

use crate::assess::{Assessment, assess};
use crate::branch;
use crate::config::{Config, Options};
use crate::diagnostic::{Diagnostic, Fallible, Problem};
use crate::output::terminal::report;
use crate::project::Project;
use crate::publish::{cannot_write, lock};
use crate::runners::command::quoted;
use crate::runners::names::last_title;
use crate::source::git::{self, without_credentials};
use crate::source::{date, limits, walk};
use crate::verdict::{Kind, Subject};
use crate::words::{abridge, one_line};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Yes = 0,
    /// Blocked, or an input had an error.
    No = 1,
    CouldNot = 2,
}

impl Exit {
    pub fn yes_if(condition: bool) -> Self {
        if condition { Self::Yes } else { Self::No }
    }

    pub fn for_problems(diagnostics: &[Diagnostic], strict: bool) -> Self {
        Self::yes_if(!diagnostics.iter().any(|diagnostic| strict || diagnostic.is_error()))
    }
}

/// The flags that name a project, for a command whose positional arguments are not the project's folder.
#[derive(clap::Args)]
pub struct ProjectArgs {
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// Read this in place of book.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl From<ProjectArgs> for Options {
    fn from(ProjectArgs { root, config }: ProjectArgs) -> Self {
        Self { root, config, ..Self::default() }
    }
}

/// The flags of `push` and `pull`.
#[derive(clap::Args)]
pub struct Sharing {
    /// The remote that has the evidence branch: its name, or its URL
    #[arg(long, value_name = "NAME", default_value = "origin")]
    pub remote: String,
    #[command(flatten)]
    project: ProjectArgs,
}

impl Sharing {
    /// The project whose evidence is shared. In a subfolder, this is the project into which `proofbook run` records.
    pub fn options(&self) -> Options {
        let ProjectArgs { root, config } = &self.project;
        let is_named = root != Path::new(".") || config.is_some() || root.join("data").is_dir();
        let root = outer_project().filter(|_| !is_named).unwrap_or_else(|| root.clone());
        Options { root, config: config.clone(), ..Options::default() }
    }
}

/// If the current folder has no book.toml, the path to the nearest folder above it in the repository that has one.
pub fn outer_project() -> Option<PathBuf> {
    let here = walk::resolve(Path::new("."));
    let top = git::top(&here)?;
    let mut within = here.ancestors().take_while(|above| above.starts_with(top));
    let nearest = within.find(|above| above.join("book.toml").is_file())?;
    (nearest != here).then(|| walk::relative(nearest, &here).into())
}

/// The error for a remote that cannot be used. `done` is "pulled from" or "pushed to".
pub fn unreachable(done: &str, remote: &str, why: &str, config: &Config) -> Diagnostic {
    let message = without_credentials(&format!("the evidence cannot be {done} {remote}: {why}"));
    let hint = match why == limits::too_much_fetched() {
        true => format!("Remove files from the branch `{}` with git, and try again.", branch::NAME),
        false => "Nothing was lost. Check that git can use this remote without asking for a password, or name another with `--remote`.".into(),
    };
    Problem::new(message, hint).scrubbed(&config.scrubber).error("bad-remote", "")
}

/// The flags of a command that is given ids, and that looks them up in a project and its evidence.
#[derive(clap::Args)]
pub struct Question {
    #[command(flatten)]
    project: ProjectArgs,
    /// Judge the evidence as of this day [default: today, in UTC]
    #[arg(long, value_name = "DATE", value_parser = day)]
    as_of: Option<Date>,
    /// More evidence: a file or a folder (repeatable)
    #[arg(long, value_name = "PATH")]
    data: Vec<PathBuf>,
}

impl From<Question> for Options {
    fn from(Question { project, as_of, data }: Question) -> Self {
        Self { as_of, data, ..project.into() }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Inputs {
    /// The project's folder
    #[arg(default_value = ".")]
    root: PathBuf,
    /// Judge the evidence as of this day [default: today, in UTC]
    #[arg(long, value_name = "DATE", value_parser = day)]
    as_of: Option<Date>,
    /// Require the goals of this release [default: `release` in book.toml]
    #[arg(long, value_name = "VERSION")]
    release: Option<String>,
    /// Read this in place of book.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// More evidence: a file or a folder (repeatable)
    #[arg(long, value_name = "PATH")]
    data: Vec<PathBuf>,
    /// An earlier report.json: carry on its history, and compare with it in place of the newest snapshot
    #[arg(long, value_name = "FILE")]
    previous: Option<PathBuf>,
    /// Use --previous only for history: it changes no verdict, and the file may be missing
    #[arg(long, requires = "previous")]
    history_only: bool,
}

impl From<Inputs> for Options {
    fn from(Inputs { root, as_of, release, config, data, previous, history_only }: Inputs) -> Self {
        Self { root, config, data, previous, history_only, as_of, release, ..Self::default() }
    }
}

pub fn day(raw: &str) -> Result<Date, String> {
    let explain = |problem: Problem| format!("{}. {}", problem.message, problem.hint);
    Ok(date::parse(raw).map_err(explain)?.day)
}

pub fn subject(raw: &str) -> Result<Subject, String> {
    let subject =
        if raw.contains('/') { Subject::parse(raw)? } else { Subject::new(Kind::Suite, raw) };
    let refusal = "a library's results name it themselves: put them in the data as they are";
    if subject.kind() == Kind::Library { Err(refusal.into()) } else { subject.with_a_folder() }
}

/// The error for an id that names nothing. `what` reads like "A-R9, which no page defines".
pub fn unknown_id(verb: &str, what: &str) -> Diagnostic {
    let hint = "Check the id. `proofbook list requirements` shows them all.";
    Problem::new(format!("cannot {verb} {what}"), hint).error("unknown-id", "")
}

/// "Did you mean…?" with the few of `known` that are most like `given`, or else `otherwise`. An id that holds `given`
/// comes first, because people often give only a test's name.
pub fn nearest<'k>(given: &str, known: impl Iterator<Item = &'k str>, otherwise: &str) -> String {
    const NAMED: usize = 3;
    const LEAST_LIKENESS: f64 = 0.5;
    let given = abridge(given, 300).to_lowercase();
    let likeness = |id: &str| {
        let id = abridge(id, 300).to_lowercase();
        let holds = id.contains(&given) || id.ends_with(last_title(&given));
        strsim::normalized_levenshtein(&given, &id) + f64::from(holds)
    };
    let mut near: Vec<_> =
        known.map(|id| (likeness(id), id)).filter(|(like, _)| *like >= LEAST_LIKENESS).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    near.dedup();
    let names: Vec<_> = near.iter().take(NAMED).map(|(_, id)| format!("`{id}`")).collect();
    if names.is_empty() {
        otherwise.into()
    } else {
        format!("Did you mean {}?", names.join(" or "))
    }
}

pub fn label(raw: &str) -> Result<String, &'static str> {
    Some(one_line(raw)).filter(|label| !label.is_empty()).ok_or("a label cannot be empty")
}

/// Loads and assesses a project, and calls `work`. Neither value is freed, so call this only once in a process.
pub fn with_assessment<T>(
    config: Config,
    work: impl FnOnce(&Arc<Project>, &Assessment) -> Fallible<T>,
) -> Fallible<T> {
    let project = Arc::new(Project::load(config)?);
    let assessment = assess(&project)?;
    let result = work(&project, &assessment);
    // The process is about to end, and freeing a large project piece by piece takes a while.
    std::mem::forget(assessment);
    std::mem::forget(project);
    result
}

/// Keeps `value` until the process ends. Freeing a large project piece by piece takes a while.
pub fn never_freed<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// Prints the errors, and the warnings that mean that requirements, citations, dates or history went unread.
pub fn report_losses(assessment: &Assessment) {
    const LOSSES: [&str; 7] = [
        "no-requirements",
        "unread-layout",
        "unread-source",
        "bad-citation",
        "lost-history",
        "unclear-date",
        "unclear-ignore",
    ];
    let is_loss = |problem: &&Diagnostic| problem.is_error() || LOSSES.contains(&problem.code);
    report(&assessment.diagnostics.iter().filter(is_loss).cloned().collect::<Vec<_>>());
}

/// Locks the project, so that commands that read a stored file and then write it take turns.
/// Take the lock before reading the file.
pub fn take_turn(config: &Config) -> Fallible<std::fs::File> {
    lock(&config.layout.root).map_err(|error| cannot_write(&config.layout.root, &error))
}

/// The flags that a suggested command needs to find the same project. Each flag has a space before it.
pub fn project_flags(options: &Options, with_data: bool) -> String {
    let root = (options.root != Path::new(".")).then_some(("--root", &options.root));
    let config = options.config.iter().map(|path| ("--config", path));
    let data = options.data.iter().filter(|_| with_data).map(|path| ("--data", path));
    let paths = root.into_iter().chain(config).chain(data);
    let flags = paths.map(|(flag, path)| format!("{flag}={}", path.display()));
    flags.map(|flag| format!(" {}", quoted(&flag))).collect()
}

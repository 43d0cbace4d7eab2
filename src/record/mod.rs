//! `proofbook run`: running a test command, and recording what it tested and how it ended.

mod child;
mod clean;
mod code;
mod folder;
mod job;
mod mask;
mod prune;
mod reports;
mod save;
#[cfg_attr(not(unix), path = "signals_windows.rs")]
mod signals;
mod turn;
mod vanished;

pub use clean::{Cleaned, clean};
pub use job::{Job, Request, not_saved};
pub use save::save;

use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::assess::{self, RunAnswer};
use crate::config::{Config, Layout, Suite};
use crate::diagnostic::{Diagnostic, Fallible, Problem};
use crate::evidence::code::{Checkout, Checkouts};
use crate::evidence::facts::run::command_id;
use crate::evidence::readers::run::{FORMAT, RunToml};
use crate::evidence::{Evidence, Focus};
use crate::publish::cannot_write;
use crate::runners::launch::Launch;
use crate::runners::{command, output};
use crate::source::{git, walk};
use crate::verdict::Role;
use folder::Folder;
use mask::Mask;
use reports::Wanted;
use signals::Signals;

pub struct Recorded {
    /// From the project's root.
    pub folder: String,
    pub record: RunToml,
    /// If the command wrote no report, this is the answer of the earlier run that stays in force.
    pub answer: RunAnswer,
    pub role: Role,
    /// Whether proofbook was told to stop while the command ran.
    pub was_interrupted: bool,
    /// The variables whose values were taken out of its reports.
    pub masked: Vec<String>,
}

/// Refuses a job whose suite is wrongly configured, so that several can be checked before any starts.
pub fn check(config: &Config, job: &Job) -> Fallible<()> {
    code::check_globs(config, job)
}

/// The saved suites that have a whole, fresh and passing run of this code in the environment `env`.
pub fn settled_suites<'c>(config: &'c Config, env: Option<&str>) -> Vec<&'c Suite> {
    let evidence = Evidence::load_runs(config, &Checkouts::new(config).exact(), None);
    assess::settled_suites(config, &evidence, env)
}

/// `on_wait` is told the folder of each other run for which this one has to wait.
pub fn run(config: &Config, job: &Job, on_wait: &dyn Fn(&str)) -> Fallible<Recorded> {
    let Stored { folder, mut record, end, masked, was_interrupted } = record(config, job, on_wait)?;
    let top = end.as_ref().map(|checkout| checkout.tree.top.clone());
    let checkouts = end.into_iter().fold(Checkouts::new(config), Checkouts::with);
    let (name, subject) = (config.layout.name(&folder.path), &job.request.subject);
    let load = |alone| {
        Evidence::load_runs(config, &checkouts, Some(&Focus { subject, new: &folder.path, alone }))
    };
    let evidence = load(false);
    let unread = || {
        let hint = "Remove what matches it from `exclude`.";
        Problem::new("the run was recorded, but the project does not read it", hint)
            .error("bad-config", &name)
    };
    let own = evidence.kept_run(&name).ok_or_else(unread)?;
    let in_force =
        evidence.kept_runs.iter().filter(|it| it.role == Role::Counts && it.part() == own.part());
    let (answer, vanished) = rayon::join(
        || match (own.role, in_force.max_by_key(|it| it.record.began())) {
            (Role::NoReport, Some(earlier)) => assess::one_run(config, &evidence, &earlier.folder),
            (Role::Counts | Role::Partial, _) => assess::one_run(config, &evidence, &name),
            _ => assess::one_run(config, &load(true), &name),
        },
        || (own.role == Role::Counts).then(|| vanished::since_previous_run(config, &evidence, own)),
    );
    let answer = answer.ok_or_else(unread)?;
    record.vanished = vanished.filter(|_| answer.faults.is_empty()).unwrap_or_default();
    record.empty = answer.has_only_empty_reports;
    if record.empty || !record.vanished.is_empty() {
        folder.amend(&record)?;
    }
    drop(folder);
    prune::prune(config, &evidence.kept_runs, top.as_deref());
    let role = own.role;
    // The process is about to end, and freeing a large report piece by piece takes a while.
    std::mem::forget((evidence, checkouts));
    Ok(Recorded { folder: name, record, answer, role, was_interrupted, masked })
}

/// A run that has ended, and has not been judged.
struct Stored<'c> {
    folder: Folder,
    record: RunToml,
    /// The checkout as the command left it.
    end: Option<Checkout<'c>>,
    masked: Vec<String>,
    was_interrupted: bool,
}

/// Runs the command, and stores its record and its reports in a new folder.
fn record<'c>(config: &'c Config, job: &Job, on_wait: &dyn Fn(&str)) -> Fallible<Stored<'c>> {
    let (layout, subject) = (&config.layout, &job.request.subject);
    let no_scratch = |error| cannot_write(&std::env::temp_dir(), &error);
    let scratch = tempfile::Builder::new().prefix("proofbook-").tempdir().map_err(no_scratch)?;
    let mut launch =
        Launch::new(&job.words, job.runner, job.reports.clone(), &job.folder, scratch.path())
            .map_err(no_scratch)?;
    let shared = reports::in_shared_places(&launch);
    let turn = turn::wait_for(config, &shared, on_wait)?;

    let (start, mask) =
        rayon::join(|| code::Start::read(config, job), || Mask::new(config, &job.words));
    let wanted = Wanted::new(&launch, job.saved.is_some_and(|suite| suite.is_cached), config)?;
    let (started, clock) = (jiff::Timestamp::now(), Instant::now());
    let mut record = opening(layout, &mask, job, started);
    start.iter().for_each(|start| start.describe(&mut record));
    let mut signals = Signals::catch()?;
    let folder = Folder::create(
        &layout.runs.join(subject.kind().plural()).join(subject.name()),
        started,
        &record,
    )?;
    turn::claim(&folder.path, &shared).map_err(|error| cannot_write(&folder.path, &error))?;
    drop(turn);
    let ended = match child::start(&mut launch, &signals) {
        Ok(child) => child.finish(&mut signals, wanted.takes_output())?,
        Err(problem) => {
            folder.abandon();
            return Err(problem);
        }
    };
    record.took_ms = clock.elapsed().as_millis().try_into().ok();

    let (mut seen, printed) = (launch.finish(), output::plain(&ended.last_output));
    seen.extend(launch.started_twice(&printed));
    // A wrapper such as `jest | tee log` can hide a runner's exit status, and a runner's own is believed.
    if ended.exit != 0 || !launch.is_direct() {
        seen.extend(output::faults(&printed));
    }
    seen.extend(command::fail_fast_flag(&job.words).filter(|_| ended.exit != 0).map(|flag| {
        format!("`{flag}` stops it at its first failure, so later tests may not have run. Leave that out.")
    }));
    let mut end = None;
    let taken = rayon::in_place_scope(|scope| {
        scope.spawn(|_| end = start.as_ref().and_then(code::Start::read_again));
        wanted.take(ended.output, &folder, &mask)
    })?;
    if ended.exit == 0 && !launch.is_direct() && output::counts_a_failure(&printed) {
        seen.extend(wanted.lost_failure(&taken));
    }
    let seen = seen.iter().chain(&taken.faults).map(|fault| mask.words(fault));
    let was_interrupted = ended.interruption.is_some();
    record.faults.extend(ended.interruption.into_iter().chain(seen));
    record.unwritten = taken.unwritten.iter().map(|sentence| mask.words(sentence)).collect();
    start.into_iter().for_each(|start| start.complete(&mut record, &taken, end.as_ref(), &mask));
    (record.exit, record.report_count) = (Some(ended.exit), Some(taken.hashes.len()));
    record.reports = Some(taken.hashes);
    folder.complete(&record)?;
    turn::release(&folder.path);
    end.as_ref().map(|_| folder.keep_together()).transpose()?;
    let masked = mask.variables.take().into_iter().collect();
    Ok(Stored { folder, record, end, masked, was_interrupted })
}

/// The record as it stands before the command starts, without its code.
fn opening(layout: &Layout, mask: &Mask, job: &Job, started: jiff::Timestamp) -> RunToml {
    let (words, place) = (job.with_variables(), layout.name(&job.folder));
    let written = command::line(&words);
    // The record is uploaded or committed, so it holds no credential.
    let masked = |all: &[String]| all.iter().map(|word| mask.words(word)).collect::<Vec<_>>();
    let command = mask.words(&command::line(&masked(&words)));
    RunToml {
        format: Some(FORMAT.into()),
        ran_at: format!("{started:.3}").parse().ok().map(toml::Value::Datetime),
        command_id: (command != written || !place.is_empty()).then(|| command_id(&place, &written)),
        command: Some(command),
        dir: (!place.is_empty()).then(|| mask.file_name(&place)),
        asked_for: Some(masked(&job.reports)),
        runner: job.runner.map(|runner| runner.key.into()),
        saved: job.suite.is_some(),
        definition: job.saved.map(|suite| suite.definition.clone()),
        narrowed_by: job.narrowed_by().map(|by| mask.words(&by)),
        cached: job.saved.is_some_and(|suite| suite.is_cached),
        not_code: job.saved.map(|_| layout.not_code.clone()).unwrap_or_default(),
        retries: job.saved.is_some_and(|suite| suite.has_retries),
        env: job.request.env.clone(),
        shard: job.request.shard.map(|shard| shard.to_string()),
        faults: job.flaw_of_saved_command().into_iter().collect(),
        ..RunToml::default()
    }
}

/// If the current folder has no configuration, the way to the nearest folder of its repository that has.
pub fn outer_project() -> Option<PathBuf> {
    let here = walk::resolve(Path::new("."));
    let top = git::top(&here)?;
    let mut within = here.ancestors().take_while(|above| above.starts_with(top));
    let nearest = within.find(|above| above.join("book.toml").is_file())?;
    (nearest != here).then(|| walk::relative(nearest, &here).into())
}

/// The warning for a run that is recorded below the project that `way` leads to: `--root` may be forgotten.
pub fn other_project(way: &Path) -> Diagnostic {
    let way = way.display();
    let problem = Problem::new(
        format!(
            "the run is recorded in a folder with no book.toml, so the project in `{way}` may not read it"
        ),
        format!("If it belongs to that project, pass `--root {way}`."),
    );
    problem.warning("other-project", "")
}

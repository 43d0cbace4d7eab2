//! `proofbook run`: running a test command, and recording what it tested and how it ended.

mod child;
mod command;
mod console;
mod folder;
mod mask;
mod replace;
mod reports;
#[cfg_attr(not(unix), path = "signals_windows.rs")]
mod signals;

pub use command::quoted;
pub use replace::Earlier;

use std::ffi::OsString;
use std::path::Path;

use crate::assess::{self, RunAnswer};
use crate::config::{Config, Layout, RECORD, is_run_folder};
use crate::diagnostic::{Diagnostic, Fallible, Problem};
use crate::evidence::Evidence;
use crate::evidence::code::Checkout;
use crate::evidence::code::left_out::{self, LeftOut};
use crate::evidence::facts::run::Shard;
use crate::evidence::readers::run::{FORMAT, RunToml};
use crate::route::url;
use crate::source::git::{self, Tree};
use crate::source::walk;
use crate::verdict::{Kind, Subject};
use folder::Folder;
use mask::Mask;
use reports::Wanted;
use signals::Signals;

/// A record names at most this many modified files.
const MODIFIED_NAMED: usize = 100;

pub struct Request {
    pub subject: Subject,
    pub env: Option<String>,
    pub shard: Option<Shard>,
    /// Paths or globs from the current folder; `-` is standard output.
    pub reports: Vec<String>,
    /// The program and its arguments.
    pub command: Vec<OsString>,
}

pub struct Recorded {
    /// From the project's root.
    pub folder: String,
    pub record: RunToml,
    pub answer: RunAnswer,
    pub earlier: Earlier,
    /// The variables whose values were taken out of its reports.
    pub masked: Vec<String>,
}

pub fn run(config: &mut Config, request: &Request) -> Fallible<Recorded> {
    let home =
        config.layout.runs.join(request.subject.kind().plural()).join(request.subject.name());
    let earlier: Vec<_> = folder::list(&home).iter().map(|path| config.layout.name(path)).collect();
    // A build folder may lie outside the repository whose code it tests.
    let here = walk::resolve(Path::new("."));
    let top = git::top(&here).or(git::top(&config.layout.root));
    let (tree, mask) =
        rayon::join(|| top.and_then(Tree::of), || Mask::new(config, &request.command));
    let (folder, record) = record(&config.layout, &mask, request, &home, &here, tree.as_ref())?;
    let masked = mask.variables.take().into_iter().collect();

    config.layout.add_run(&folder.path);
    let name = config.layout.name(&folder.path);
    let evidence =
        Evidence::load_some(config, |file| bears_on(file, &name, request.subject.kind()));
    let answer = assess::one_run(config, &evidence, &name).ok_or_else(|| {
        Problem::new(
            "the run was recorded, but the project does not read it",
            "Remove what matches it from `exclude`.",
        )
        .error("bad-config", &name)
    })?;
    let checkout = tree.map(|tree| Checkout::new(tree, &config.layout));
    let earlier = replace::earlier_runs(config, &name, &earlier, &evidence, checkout.as_ref())?;
    // The process is about to end, and freeing a large report piece by piece takes a while.
    std::mem::forget(evidence);
    Ok(Recorded { folder: name, record, answer, earlier, masked })
}

/// Runs the command in `here`, and stores its record and its reports in a new folder under `home`.
fn record(
    layout: &Layout,
    mask: &Mask,
    request: &Request,
    home: &Path,
    here: &Path,
    tree: Option<&Tree>,
) -> Fallible<(Folder, RunToml)> {
    let wanted = Wanted::new(&request.reports, here, layout)?;
    let started = jiff::Timestamp::now();
    let mut record = opening(layout, mask, request, here, tree, started);
    let signals = Signals::catch()?;
    let folder = Folder::create(home, started, &record)?;
    let ended = match child::start(&request.command, signals) {
        Ok(child) => child.finish(wanted.takes_output())?,
        Err(problem) => {
            folder.abandon();
            return Err(problem);
        }
    };

    let mut later = None;
    let taken = rayon::in_place_scope(|scope| {
        scope.spawn(|_| later = tree.and_then(|tree| Tree::of(&tree.top)));
        wanted.take(ended.output, &folder, mask)
    })?;
    let mut seen = Vec::new();
    if ended.exit != 0 {
        seen.extend(console::faults(&ended.last_output));
        seen.extend(command::stops_at_a_failure(&request.command));
    }
    let of_reports = taken.faults.iter().map(|fault| mask.words(fault));
    record.faults = ended.interruption.into_iter().chain(seen).chain(of_reports).collect();
    (record.exit, record.report_count) = (Some(ended.exit), Some(taken.hashes.len()));
    record.reports = Some(taken.hashes);
    if let Some(tree) = tree {
        let own = taken.origins.iter().filter(|path| !path.starts_with(&layout.runs));
        let own = own.filter_map(|path| left_out::glob_for(path, &tree.top));
        // A report's path may hold a credential too.
        record.left_out.extend(own.filter(|glob| mask.file_name(glob) == *glob));
        describe_code(&mut record, tree);
        let changed = later.map(|later| tree.changed_in(&later)).unwrap_or_default();
        record.rewritten = LeftOut::new(&record.left_out).keep_code(changed);
        record.rewritten.truncate(MODIFIED_NAMED);
    }
    folder.complete(&record)?;
    tree.map(|_| folder.keep_together()).transpose()?;
    Ok((folder, record))
}

/// A warning if the project's folder has no configuration and one above it has: `--root` may be forgotten.
pub fn outer_project(config: &Config) -> Option<Diagnostic> {
    let Layout { root, repository, config_file, .. } = &config.layout;
    let mut above = root.ancestors().skip(1).take_while(|above| above.starts_with(repository));
    let outer =
        above.find(|above| above.join("book.toml").is_file()).filter(|_| !config_file.exists())?;
    let way = walk::relative(outer, &walk::resolve(Path::new(".")));
    let problem = Problem::new(
        format!(
            "the run is recorded in a folder with no book.toml, so the project in `{way}` may not read it"
        ),
        format!("If it belongs to that project, pass `--root {way}`."),
    );
    Some(problem.warning("other-project", ""))
}

/// The record as it stands before the command starts.
fn opening(
    layout: &Layout,
    mask: &Mask,
    request: &Request,
    here: &Path,
    tree: Option<&Tree>,
    started: jiff::Timestamp,
) -> RunToml {
    let written = command::line(&request.command, str::to_owned);
    // The record is uploaded or committed, so it holds no credential.
    let command = mask.words(&command::line(&request.command, |word| mask.words(word)));
    let place = layout.name(here);
    let mut record = RunToml {
        format: Some(FORMAT.into()),
        ran_at: format!("{started:.0}").parse().ok().map(toml::Value::Datetime),
        command_id: (command != written || !place.is_empty())
            .then(|| command::id(&place, &written)),
        command: Some(command),
        env: request.env.clone(),
        shard: request.shard.map(|shard| shard.to_string()),
        ..RunToml::default()
    };
    if let Some(tree) = tree {
        // Without a name, a run in another checkout would be compared with the project's.
        let folder_name = || {
            tree.top
                .file_name()
                .filter(|_| tree.top != layout.repository)
                .map(|name| name.to_string_lossy().into())
        };
        record.repository = tree.names.first().cloned().or_else(folder_name);
        record.commit = Some(tree.commit.clone());
        record.left_out = left_out::of_project(layout, &tree.top);
        describe_code(&mut record, tree);
    }
    record
}

fn describe_code(record: &mut RunToml, tree: &Tree) {
    let left_out = LeftOut::new(&record.left_out);
    record.code = Some(left_out.hash(tree));
    record.modified = left_out.keep_code(tree.modified());
    record.modified.truncate(MODIFIED_NAMED);
}

/// Whether a data file is needed to judge the run in `folder`. Reading the rest would only take time.
fn bears_on(file: &str, folder: &str, kind: Kind) -> bool {
    let (above, name) = url::split(file);
    // A plugin is judged with its recordings, and a red-proof with its baselines.
    let is_context =
        matches!(&*walk::extension(name), "toml" | "yml" | "yaml") || kind != Kind::Suite;
    url::is_in(folder, file) || name == RECORD || is_context && !is_run_folder(above)
}

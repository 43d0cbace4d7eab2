//! Plans: which checks to try, and what to break for each. Reading a plan runs nothing.

mod covered;
mod file;
mod fingerprint;
mod model;
mod named;
mod parse;
pub mod placeholder;
mod unreadable;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::config::Config;
use crate::diagnostic::Problem;
use crate::glob;
use crate::redact::Text;
use crate::source::{self, git, walk};
use crate::verdict::Subject;
use crate::words::regex;
use covered::Covered;

pub use file::PlanFile;
pub use model::{
    Ask, Breakage, Check, Method, Network, Plan, Probe, Program, Ready, Request, Service,
};

/// Reads all the plans that one proofbook command needs, and shares file hashes among them.
pub struct Loader<'a> {
    config: &'a Config,
    covered: Covered,
    /// For each subject, check id and `breaks`, the path of the first plan that has such a check.
    claimed: HashMap<(Subject, Text, Option<Text>), PathBuf>,
}

impl<'a> Loader<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { config, covered: Covered::default(), claimed: HashMap::new() }
    }

    /// `path` is absolute.
    pub fn load(&mut self, path: &Path) -> Result<Plan, Problem> {
        if let Some(why) = path.is_dir().then(|| unreadable::why(path)).flatten() {
            let message = format!("this folder may hold plans, and cannot be listed ({why})");
            let hint = "Make it readable, or list it under `exclude` in book.toml.";
            return Err(Problem::new(message, hint));
        }
        let (scrub, top) = (&self.config.scrubber, top_of(path, self.config));
        let loaded = source::text::read(path).and_then(|text| {
            let mut plan = parse::plan(path, &text, scrub)?;
            fingerprint::stamp(&mut plan, top, &mut self.covered).map(|()| plan)
        });
        loaded.map_err(|problem| problem.scrubbed(scrub))
    }

    /// As [`Self::load`], but refuses a check that an earlier plan has, as their results would replace each other.
    pub fn load_one_of_many(&mut self, path: &Path) -> Result<Plan, Problem> {
        let plan = self.load(path)?;
        for check in &plan.checks {
            let breaks = check.breaks.clone().filter(|_| plan.service.is_none());
            let key = (plan.subject.clone(), check.id.clone(), breaks);
            let first = self.claimed.entry(key).or_insert_with(|| path.into());
            if first != path {
                let other = walk::relative(first, &path.with_file_name(""));
                let Plan { subject, .. } = &plan;
                let message = format!("the check `{}` of {subject} is in {other} too", check.id);
                return Err(Problem::new(message, "Give each its own `id`.").at(check.line));
            }
        }
        Ok(plan)
    }
}

/// The folder that a plan's path in results is relative to: its repository's top, or without git the project's root.
pub fn top_of<'a>(path: &'a Path, config: &'a Config) -> &'a Path {
    git::top(path).unwrap_or(&config.layout.root)
}

/// The plan files that one entry of the `plans` setting matches, and the folders that could not be searched. Such a
/// folder is included so that [`Loader::load`] reports it as an error.
pub fn listed_by(entry: &str, config: &Config) -> Vec<PathBuf> {
    let matches = glob::find(&config.layout.root, entry).into_iter();
    let files = matches.flat_map(|path| if path.is_dir() { in_folder(&path) } else { vec![path] });
    let closed = unreadable::on_the_way(&config.layout.root, entry);
    files.chain(closed).filter(|path| !config.layout.is_excluded(path)).collect()
}

/// The plans that the `plans` setting lists; or, without that setting, the plans in the folder `plans`.
pub fn of_project(config: &Config) -> Vec<PathBuf> {
    match &config.layout.plans[..] {
        [] => listed_by("plans", config),
        entries => entries.iter().flat_map(|entry| listed_by(entry, config)).collect(),
    }
}

/// The plans in `folder` and below it, in order, and the folders there that cannot be listed.
/// Other programs' TOML files may lie among the plans.
pub fn in_folder(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !walk::is_clutter(entry.file_name(), entry.file_type().is_dir())
    });
    let is_plan = |entry: &walkdir::DirEntry| {
        let text = source::text::read(entry.path()).ok();
        let table = text.as_ref().and_then(|text| source::toml::parse::<toml::Table>(text).ok());
        let has_checks = text.is_some_and(|text| regex!(r"(?m)^\s*\[\[\s*check").is_match(&text));
        let keys = ["service", "subject", "start"];
        // A file that does not parse may be a damaged plan, which must be refused and not passed over.
        let may_be_plan = table.is_none_or(|table| keys.iter().any(|key| table.contains_key(*key)));
        match entry.depth() {
            1 => has_checks || may_be_plan,
            _ => has_checks && may_be_plan || std::fs::File::open(entry.path()).is_err(),
        }
    };
    let is_toml = |entry: &walkdir::DirEntry| {
        walk::extension(&entry.file_name().to_string_lossy()) == "toml" && !entry.path().is_dir()
    };
    let found = entries.filter_map(|entry| match entry {
        Ok(entry) => (is_toml(&entry) && is_plan(&entry)).then(|| entry.into_path()),
        Err(error) => Some(error.path().unwrap_or(folder).into()),
    });
    found.collect()
}

//! The files that `proofbook pull` brought from the evidence branch, and how they differ from the project's own data.
//!
//! The branch is not reviewed as the code is, so it gives only results. It also holds runs of all kinds of code, so no
//! subject must report just because the branch has a folder for that subject.

pub mod sweeps;

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::discover::Discovery;
use super::facts::history::{self, History};
use super::file::{DataFile, Hashes, Reading};
use super::home::Home;
use crate::config::{Config, Layout, is_run_folder};
use crate::diagnostic::Problem;
use crate::route::url;
use crate::runners::command::quoted;
use crate::source::text::{decode, read_bytes};
use crate::source::{json, limits, walk};

/// The names of a project's folder of runs, and of its history, on the branch and in [`Layout::pulled`].
pub const RUNS: &str = "runs";
pub const HISTORY: &str = "history.json";
/// The name of a file beside a pushed run's record, which holds the record's SHA-256. Without it, a record that was cut
/// short could pass for that of other code, and the run's failures would go unseen.
pub const SEAL: &str = "run.sha256";

/// What was unpacked from the branch. It lies beside the unpacked files.
#[derive(Default, Serialize, Deserialize)]
pub struct Unpacked {
    pub commit: String,
    /// The path and the size of each file.
    pub files: Vec<(String, u64)>,
    /// The paths on the branch that were not unpacked, because they are links or lead out of the folder.
    pub refused: Vec<String>,
}

impl Unpacked {
    pub const FILE: &str = "unpacked.json";

    pub fn paths(&self) -> impl Iterator<Item = &str> + Clone {
        self.files.iter().map(|(path, _)| &**path)
    }

    pub fn read(folder: &Path) -> Option<Self> {
        read_json(&folder.join(Self::FILE)).ok()
    }
}

pub(super) fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, Problem> {
    json::parse(&decode(&read_bytes(path, limits::EVIDENCE_BYTES)?)?)
}

/// The history of the tests. `None` if the branch has none.
pub fn history(layout: &Layout) -> Option<Result<History, Problem>> {
    let path = Some(layout.pulled.join(HISTORY)).filter(|path| path.exists())?;
    Some(read_json(&path).and_then(|read: History| match &*read.format {
        history::FORMAT => Ok(read),
        other => Err(Problem::new(format!("its format is `{other}`"), "")),
    }))
}

/// The pulled run's folder that holds the file called `name`, or that is called `name`.
fn run_of<'n>(name: &'n str, layout: &Layout) -> Option<&'n str> {
    let folder = [name, url::split(name).0].into_iter().find(|folder| is_run_folder(folder))?;
    url::is_in(&layout.name(&layout.pulled), folder).then_some(folder)
}

/// Leaves out each pulled run that the project's own data has too.
pub(super) fn leave_out_copies(found: &mut Discovery, layout: &Layout) {
    let own = found.run_folders.iter().filter(|(name, _)| run_of(name, layout).is_none());
    let own: HashSet<_> = own.map(|(name, _)| url::split(name).1.to_owned()).collect();
    let is_copy =
        |name: &str| run_of(name, layout).is_some_and(|run| own.contains(url::split(run).1));
    found.files.retain(|file| !is_copy(&file.name));
    found.run_folders.retain(|(name, _)| !is_copy(name));
}

/// Leaves out the pulled files that hold no results, and the pulled runs that are from after the as-of day.
pub(super) fn sift(
    files: &mut Vec<DataFile>,
    run_folders: &mut Vec<(String, Home)>,
    config: &Config,
) {
    let Config { layout, policy, .. } = config;
    let is_pulled = |file: &DataFile| file.path.starts_with(&layout.pulled);
    for file in files.iter_mut().filter(|file| is_pulled(file) && file.record().is_some()) {
        if std::fs::read_to_string(file.path.with_file_name(SEAL)).ok().as_ref()
            != Some(&file.sha256)
        {
            file.reading =
                Reading::Unreadable(Problem::new("it is not the record that was pushed", ""));
        }
    }
    let is_later = |file: &&DataFile| {
        is_pulled(file)
            && policy.is_after_its_day(file.record().and_then(|record| Some(record.ran_at?.day)))
    };
    let later: HashSet<_> =
        files.iter().filter(is_later).map(|file| file.folder().to_owned()).collect();
    run_folders.retain(|(name, _)| !later.contains(name));
    files.retain_mut(|file| {
        if !is_pulled(file) {
            return true;
        } else if later.contains(file.folder()) {
            return false;
        }
        match &mut file.reading {
            Reading::Fact(fact) => fact.is_of_results(),
            Reading::Unreadable(problem) => {
                problem.hint = remedy(&walk::relative(&file.path, &layout.pulled));
                true
            }
            Reading::Unrecognised(_) => true,
        }
    });
}

/// An unreadable file for each path that `pull` refused, and one for a damaged history.
pub(super) fn damaged(layout: &Layout, history: Option<&Problem>) -> Vec<DataFile> {
    const REPAIR: &str =
        "The next `proofbook push` removes it from the evidence branch. Then run `proofbook pull`.";
    let refused = Unpacked::read(&layout.pulled).unwrap_or_default().refused.into_iter();
    let refused = refused.map(|path| (path, "it is a link, or its name cannot be used".to_owned()));
    let history = history.map(|problem| (HISTORY.to_owned(), problem.message.clone()));
    let file = |(name, cause): (String, String)| {
        let name = format!("{}/{}", layout.name(&layout.pulled), crate::words::one_line(&name));
        let reading = Reading::Unreadable(Problem::new(cause, REPAIR));
        DataFile::new(
            name,
            layout.pulled.join(HISTORY),
            Home::default(),
            Hashes::default(),
            reading,
        )
    };
    refused.chain(history).map(file).collect()
}

/// `path` is from the folder of pulled files.
fn remedy(path: &str) -> String {
    let folder = url::split(path).0;
    let name = if is_run_folder(folder) { url::split(folder).1 } else { path };
    format!(
        "Push it again from where it is whole, or remove it from the evidence branch with `proofbook push --drop {}`.",
        quoted(name)
    )
}

//! Writing the results to the file or folder that `-o` names. No earlier result is lost.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::output::warn;
use super::task::Finished;
use crate::config::Config;
use crate::diagnostic::{Fallible, Problem};
use crate::evidence::code::{Checkout, scope};
use crate::evidence::facts::file_marks::Marks;
use crate::evidence::facts::trials::Method;
use crate::evidence::readers::red_proof::{FORMAT, RedProofFile, Row, RowCheckout};
use crate::plan::top_of;
use crate::publish::{Existing, cannot_write, lock, write_whole};
use crate::redact::Scrubber;
use crate::source::git::Revision;
use crate::source::text::{decode, read_bytes};
use crate::source::{self, git, limits, walk};
use crate::words::first_few;

/// The code that is about to be tried, if the results will be written into that code's own repository.
pub fn checkout(output: &Path, config: &Config) -> Option<RowCheckout> {
    let top = &config.layout.repository;
    let is_inside = git::top(&walk::resolve(output)) == Some(top);
    let now = is_inside.then(|| Checkout::read(top, config, false).ok())??;
    let uncommitted = now.uncommitted(&scope::of_project(config, &[], top));
    // The job that pushes the results has only hashes of these names.
    if !uncommitted.is_empty() && std::env::var_os("CI").is_some() {
        let names = first_few(&Vec::from_iter(uncommitted.iter().map(|(name, _)| name)));
        warn(&format!(
            "`proofbook push` will refuse these results, until you commit these files or have git ignore them: {names}."
        ));
    }
    Some(RowCheckout {
        committed_at: Revision { commit: now.tree.commit.clone() }.committed_at(top)?.to_string(),
        uncommitted: Marks::from_iter(uncommitted.into_iter().map(|(_, mark)| mark)).written(),
        commit: now.tree.commit,
    })
}

/// The results, as the rows of a red-proof file.
pub fn rows(
    results: &[Finished],
    checkout: Option<RowCheckout>,
    config: &Config,
    scrub: &Scrubber,
) -> Vec<Row> {
    let mut repositories = git::Repositories::default();
    let rows = results.iter().map(|Finished { plan, check, baseline, broken, output }| {
        let asked = Some(scrub.text(check.asked.written()).to_string());
        let row = Row::recording(broken, *baseline);
        Row {
            service: plan.says_service.then(|| plan.subject.name().into()),
            subject: (!plan.says_service).then(|| plan.subject.id().into()),
            assertion: check.id.to_string(),
            output: Some(output.to_string()),
            command: if broken.method == Method::Sever { asked.clone() } else { row.command },
            asked,
            smoke: check.is_smoke.then_some(true),
            plan: Some(walk::relative(&plan.path, top_of(&plan.path, config))),
            fingerprint: Some(check.fingerprint.clone()),
            repository: git::top(&plan.path)
                .and_then(|top| Some(repositories.name_of(top)?.into())),
            checkout: checkout.clone(),
            ..row
        }
    });
    rows.collect()
}

/// The path that `-o` names.
pub struct Destination<'a> {
    path: &'a Path,
    /// A folder gets a new file from each `prove` command.
    is_folder: bool,
}

impl<'a> Destination<'a> {
    /// Refuses a path that could not be written, before any trial starts.
    pub fn open(path: &'a Path) -> Fallible<Self> {
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let mut folders = path.ancestors().skip(usize::from(!is_folder));
        let nearest = folders.find_map(|folder| fs::metadata(folder.components().as_path()).ok());
        if nearest.is_some_and(|nearest| !nearest.is_dir()) {
            return Err(cannot_write(path, &ErrorKind::NotADirectory.into()));
        } else if !is_folder {
            earlier(path)?;
        }
        Ok(Self { path, is_folder })
    }

    /// Returns the path of the file that was written.
    pub fn write(self, file: &RedProofFile, started: Timestamp) -> Fallible<PathBuf> {
        if self.is_folder {
            return add_to(self.path, file, started);
        }
        let unwritable = |error| cannot_write(self.path, &error);
        let folder = walk::resolve(self.path).with_file_name("");
        let _turn = fs::create_dir_all(&folder).and_then(|()| lock(&folder)).map_err(unwritable)?;
        let text = format!("{:#}\n", merged(file, earlier(self.path)?));
        write_whole(self.path, text.as_bytes(), Existing::Replace).map_err(unwritable)?;
        Ok(self.path.into())
    }
}

fn add_to(folder: &Path, file: &RedProofFile, started: Timestamp) -> Fallible<PathBuf> {
    let kind = if file.sweep == Some(true) { "sweep" } else { "partial" };
    let stem = format!("{}-{kind}", started.strftime("%Y-%m-%dT%H%M%SZ"));
    let (mut path, mut number) = (folder.join(format!("{stem}.json")), 1);
    loop {
        match write_whole(&path, format!("{:#}\n", json!(file)).as_bytes(), Existing::Keep) {
            Ok(()) => return Ok(path),
            Err(error) if error.kind() == ErrorKind::AlreadyExists && path.exists() => {
                number += 1;
                path = folder.join(format!("{stem}-{number}.json"));
            }
            Err(error) => return Err(cannot_write(&path, &error)),
        }
    }
}

/// The results already in the file at `path`, each parsed and as raw JSON. The JSON gets the result's `ran_at` date.
fn earlier(path: &Path) -> Fallible<Vec<(Row, Value)>> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let text = read_bytes(path, limits::EVIDENCE_BYTES).and_then(|bytes| decode(&bytes));
    text.and_then(|text| dated_rows(&text)).map_err(|Problem { line, message, .. }| {
        let message = format!("its results cannot be kept, so it is not overwritten: {message}");
        let hint = "Mend the file or delete it, or name another with `-o`.".into();
        Problem { line, message, hint }.error("unwritable-output", &path.to_string_lossy())
    })
}

fn dated_rows(text: &str) -> Result<Vec<(Row, Value)>, Problem> {
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let file: RedProofFile = source::json::parse(text)?;
    let whole: Value = source::json::parse(text)?;
    if file.format != FORMAT {
        return Err(Problem::new(format!("its format is `{}`", file.format), ""));
    }
    let rows = file.results.into_iter().zip(whole["results"].as_array().cloned().unwrap_or(vec![]));
    let dated = rows.filter(|(_, value)| value.is_object()).map(|(row, mut value)| {
        if let Some(ran_at) = row.ran_at.as_ref().or(file.ran_at.as_ref()) {
            value["ran_at"] = json!(ran_at);
        }
        value["sweep"] = json!(row.sweep.or(file.sweep).unwrap_or_else(|| row.has_severed()));
        (row, value)
    });
    Ok(dated.collect())
}

fn merged(file: &RedProofFile, mut kept: Vec<(Row, Value)>) -> Value {
    kept.retain(|(old, _)| !file.results.iter().any(|new| new.replaces(old)));
    let mut whole = json!(file);
    let mut results: Vec<_> = file.results.iter().map(|row| json!(row)).collect();
    // A result without `ran_at` inherits the file's, which would date an old result today. So in that case the date
    // moves from the file to each new result.
    if kept.iter().any(|(_, value)| value["ran_at"].is_null()) {
        results.iter_mut().for_each(|value| value["ran_at"] = json!(file.ran_at));
        whole.as_object_mut().map(|keys| keys.shift_remove("ran_at"));
    }
    results.extend(kept.into_iter().map(|(_, value)| value));
    whole["results"] = results.into();
    whole
}

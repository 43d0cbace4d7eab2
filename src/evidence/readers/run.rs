//! `run.toml`: the record of a run; or, without `format`, only the date of the red-proofs beside it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reader::{Fact, Input, Read, Reader, texts, unknown_format};
use crate::config::RECORD;
use crate::diagnostic::{Problem, closest};
use crate::evidence::facts::file_marks::Marks;
use crate::evidence::facts::run::{Control, RunRecord, Scope, command_id};
use crate::runners::command;
use crate::source::date::{self, Moment};
use crate::source::keyword;
use crate::source::text::line_at;
use crate::words::regex;

pub const FORMAT: &str = "proofbook.run/v1";

pub const CODE_VERSION: u8 = 2;

pub const READER: Reader = Reader::new(|_| false, read).named(&[RECORD]).of_results();

/// The record of one run of a test command. `proofbook run` writes it.
// Keys are written in this order. The keys that can only count against a run come before `exit`, so that a record which
// was cut short never looks better than the whole record did.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct RunToml {
    /// "proofbook.run/v1". Without it, the file only dates the red-proofs in its folder.
    pub format: Option<String>,
    /// When the command started. It dates each report that has no date of its own.
    #[serde(rename = "ran_at", alias = "ran-at")]
    #[schemars(with = "Moment", required)]
    pub ran_at: Option<toml::Value>,
    /// How long the command took, in milliseconds.
    pub took_ms: Option<u32>,
    pub command: Option<String>,
    /// Tells apart commands that differ only in a credential, or in the folder where they ran.
    pub command_id: Option<String>,
    /// Where the command ran, from the project's root.
    pub dir: Option<String>,
    /// The values of `--report`.
    pub asked_for: Option<Vec<String>>,
    /// The known runner that `--runner` named.
    pub runner: Option<String>,
    /// Whether `book.toml` had this suite.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub saved: bool,
    /// If the command is the suite's saved one, a hash of the suite's settings in `book.toml`.
    pub definition: Option<String>,
    /// The entries of `not-code`, for a run of a saved command.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_code: Vec<String>,
    /// The argument or variable that kept the command from running the whole suite, such as `-k`.
    pub narrowed_by: Option<String>,
    /// The suite's `cached` setting in `book.toml`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
    /// The suite's `retries` setting in `book.toml`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retries: bool,
    /// A label for the environment, such as "windows".
    pub env: Option<String>,
    /// Which part of the suite this is, such as "2/4".
    pub shard: Option<String>,
    /// Where the code came from, such as "forge.example/team/shop".
    pub repository: Option<String>,
    /// Whether that is another repository than the one that holds the project.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub outside: bool,
    pub commit: Option<String>,
    /// A hash of the paths and blob ids of the tracked files when the command started.
    pub code: Option<String>,
    /// The version of the `code` hash: 2. If absent, only `left-out` excludes files, and untracked files are ignored.
    pub code_version: Option<u8>,
    /// Globs, from the top of the repository, of the files that `code` leaves out.
    #[serde(default, alias = "left_out", skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// Globs of the specification's pages and images, which `code` leaves out too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prose: Vec<String>,
    /// Globs of the data folders. In them, `code` leaves out evidence and rules, such as links and waivers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub data: Vec<String>,
    /// Globs from the suite's key `code`. If there are any, no other file is code.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
    /// The Markdown pages that a report names as tests, as for a doctest. They count as code.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tested_pages: Vec<String>,
    /// A random id of the checkout in which the command ran.
    pub checkout: Option<String>,
    /// In CI, a hash of the pipeline's id; `job` hashes the job's. Jobs of one pipeline are not reruns of each other.
    pub pipeline: Option<String>,
    pub job: Option<String>,
    /// For each untracked code file when the command started, 12 digits of a hash of its path and 12 of its blob id.
    pub untracked: Option<String>,
    /// The entries of `untracked` whose folder held tracked code with the same extension.
    pub untracked_beside_code: Option<String>,
    /// The same as `untracked` for other untracked files, which count only once they are committed.
    pub untracked_others: Option<String>,
    /// Like `untracked`, for each untracked file that the command wrote, as the command left it.
    pub written: Option<String>,
    /// Like `untracked`, for each tracked code file that was executable.
    pub executable: Option<String>,
    /// Tracked files that differed from the commit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modified: Vec<String>,
    /// Tracked files, other than those left out, that changed while the command ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rewritten: Vec<String>,
    /// The reasons why the run is incomplete, one sentence each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
    /// A sentence for each report that was asked for, and that the command did not write.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unwritten: Vec<String>,
    /// Whether the reports hold no result.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub empty: bool,
    /// The tests that the previous run of this command had, and that this run lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub vanished: Vec<String>,
    /// The problems that keep the control from counting as a success even if it exited with 0.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub control_faults: Vec<String>,
    /// How many entries `reports` has.
    pub report_count: Option<usize>,
    /// The command's exit status: 128 + N for a signal, and absent if it never ended.
    pub exit: Option<i64>,
    /// The exit status of the control, which is the same suite without its declared tests.
    #[serde(alias = "control_exit")]
    pub control_exit: Option<i64>,
    /// Whether the control had no test left to run, so that a non-zero exit status means only "no tests".
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub control_empty: bool,
    /// The SHA-256 of each report, with LF line endings. If absent, the record covers all reports in its folder.
    pub reports: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
struct DateOnly {
    #[serde(alias = "ran-at")]
    ran_at: Moment,
}

fn read(input: &Input) -> Read {
    match input.format_name() {
        FORMAT => record(input).map(|record| Fact::Run(record.into())),
        other if other.starts_with("proofbook.") => Err(unknown_format(other)),
        _ => {
            refuse_misspelt(input, &["format"])?;
            Ok(Fact::RunDate(input.toml::<DateOnly>()?.ran_at))
        }
    }
}

fn record(input: &Input) -> Result<RunRecord, Problem> {
    refuse_misspelt(input, &["commit", "shard", "env", "exit", "reports", "repository"])?;
    let (file, scrub): (RunToml, _) = (input.toml()?, input.scrub);
    let hint = "Correct the record; or remove the run with `proofbook clean --run` and the name of its folder.";
    let refuse = |key: &str, message: String| Problem::new(message, hint).at(line_of(key, input));
    let listed = file.reports.as_ref().map_or(0, BTreeMap::len);
    if let Some(count) = file.report_count.filter(|count| *count != listed) {
        let message = format!("the record is cut short: it lists {listed} of its {count} reports");
        return Err(refuse("report-count", message));
    }
    let filled = |text: Option<String>| {
        text.map(|text| text.trim().to_lowercase()).filter(|text| !text.is_empty())
    };
    let commit = filled(file.commit);
    if commit.as_ref().is_some_and(|commit| !regex!("^[0-9a-f]{7,64}$").is_match(commit)) {
        return Err(refuse("commit", "`commit` is not what `git rev-parse HEAD` prints".into()));
    }
    let ran_at =
        file.ran_at.ok_or_else(|| refuse("ran_at", "the record has no `ran_at`".into()))?;
    let ran_at = ran_at.as_str().map_or_else(|| ran_at.to_string(), str::to_owned);
    let ran_at = date::timestamp(&ran_at).map_err(|problem| refuse("ran_at", problem.message))?;
    let texts = |all: &[String]| texts(all, scrub);
    let damaged = |key: &str| refuse(key, format!("`{key}` is damaged"));
    let marks = |key, text: Option<String>| {
        Marks::parse(&text.unwrap_or_default()).ok_or_else(|| damaged(key))
    };
    // `proofbook run` records whether its command ran only some tests. For other records, the command is parsed.
    let words = file.command.as_deref().filter(|_| file.asked_for.is_none()).and_then(shlex::split);
    let narrowed_by = file.narrowed_by.or_else(|| Some(command::narrowing(&words?, None)?.by));
    let shard = filled(file.shard).map(|shard| shard.parse()).transpose();
    let RunToml { left_out, prose, data, only, tested_pages, .. } = file;
    Ok(RunRecord {
        is_misdated: ran_at.is_some_and(|at| at.is_in_the_future(date::today())),
        ran_at,
        took_ms: file.took_ms,
        command_id: file.command_id.or_else(|| Some(command_id("", file.command.as_ref()?))),
        command: scrub.optional(file.command),
        dir: scrub.optional(file.dir),
        asked_for: file.asked_for.as_deref().map(texts),
        runner: scrub.optional(file.runner),
        is_of_saved_suite: file.saved,
        definition: file.definition,
        narrowed_by: scrub.optional(narrowed_by),
        is_cached: file.cached,
        has_retries: file.retries,
        exit: file.exit,
        control: Control {
            exit: file.control_exit,
            is_empty: file.control_empty,
            faults: texts(&file.control_faults),
        },
        is_outside: file.outside,
        code: filled(file.code),
        is_first_version: file.code_version.is_none(),
        scope: Scope { left_out, prose, data, only, tested_pages },
        checkout: file.checkout,
        ci_job: file.pipeline.zip(file.job),
        untracked: marks("untracked", file.untracked)?,
        untracked_beside_code: marks("untracked-beside-code", file.untracked_beside_code)?,
        untracked_others: marks("untracked-others", file.untracked_others)?,
        not_code: file.not_code,
        written: marks("written", file.written)?,
        executable: marks("executable", file.executable)?,
        modified: texts(&file.modified),
        rewritten: texts(&file.rewritten),
        unwritten: texts(&file.unwritten),
        is_empty: file.empty,
        vanished: texts(&file.vanished),
        repository: scrub.optional(file.repository),
        env: scrub.optional(file.env),
        shard: shard.map_err(|why| refuse("shard", why))?,
        faults: texts(&file.faults),
        reports: file.reports,
        commit,
    })
}

/// Refuses a key that looks like a misspelling of one of `keys`. Other unknown keys are ignored.
fn refuse_misspelt(input: &Input, keys: &[&str]) -> Result<(), Problem> {
    for key in input.outline.as_object().into_iter().flat_map(|table| table.keys()) {
        let meant = closest(&keyword(key), keys.iter().copied());
        if let Some(meant) = meant.filter(|meant| meant != key) {
            let hint = format!("Did you mean `{meant}`?");
            return Err(Problem::new(format!("unknown key `{key}`"), hint).at(line_of(key, input)));
        }
    }
    Ok(())
}

fn line_of(key: &str, input: &Input) -> Option<usize> {
    format!("\n{}", input.text).find(&format!("\n{key}")).map(|at| line_at(&input.text, at))
}

//! `run.toml`: the record of a run; or, without `format`, only the date of the red-proofs beside it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Fact, Input, Read, Reader, unknown_format};
use crate::config::RECORD;
use crate::diagnostic::{Problem, closest};
use crate::evidence::facts::run::RunRecord;
use crate::source::date::Moment;
use crate::source::text::line_at;
use crate::source::{keyword, regex};

pub const FORMAT: &str = "proofbook.run/v1";

pub const READER: Reader = Reader::new(|_| false, read).named(&[RECORD]).of_results();

/// The record of one run of a test command. `proofbook run` writes it.
// Keys are written in this order. What can only speak against a run comes before `exit`, so that
// a record which was cut short never says less than the whole one did.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct RunToml {
    /// "proofbook.run/v1". Without it, the file only dates the red-proofs in its folder.
    pub format: Option<String>,
    /// When the command started. It dates each report that has no date of its own.
    #[serde(rename = "ran_at", alias = "ran-at")]
    #[schemars(with = "Moment", required)]
    pub ran_at: Option<toml::Value>,
    pub command: Option<String>,
    /// Tells apart commands that differ only in a credential, or in the folder where they ran.
    pub command_id: Option<String>,
    /// A label for the environment, such as "windows".
    pub env: Option<String>,
    /// Which part of the suite this is, such as "2/4".
    pub shard: Option<String>,
    /// Where the code came from, such as "forge.example/team/shop".
    pub repository: Option<String>,
    pub commit: Option<String>,
    /// A hash of the paths and blob ids of the tracked files when the command started.
    pub code: Option<String>,
    /// Globs, from the top of the repository, of the files that `code` leaves out.
    #[serde(default, alias = "left_out", skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// Tracked files that differed from the commit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modified: Vec<String>,
    /// Tracked files, other than those left out, that changed while the command ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rewritten: Vec<String>,
    /// What was seen that shows the run not to be whole, as sentences.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
    /// How many entries `reports` has.
    pub report_count: Option<usize>,
    /// The command's exit status: 128 + N for a signal, and absent if it never ended.
    pub exit: Option<i64>,
    /// The SHA-256 of each report, with LF line endings. Without it, the record describes the reports in its folder.
    pub reports: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
struct DateOnly {
    #[serde(alias = "ran-at")]
    ran_at: Moment,
}

fn read(input: &Input) -> Read {
    match input.format_name() {
        FORMAT => record(input).map(|record| Fact::Run(Box::new(record))),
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
    let refuse = |key: &str, message: String| {
        Problem::new(message, "Correct the record; or delete its folder, and run the tests again.")
            .at(line_of(key, input))
    };
    let listed = file.reports.as_ref().map_or(0, BTreeMap::len);
    if let Some(count) = file.report_count.filter(|count| *count != listed) {
        return Err(refuse(
            "report-count",
            format!("the record is cut short: it lists {listed} of its {count} reports"),
        ));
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
    let texts = |all: &[String]| all.iter().map(|text| scrub.text(text)).collect();
    Ok(RunRecord {
        ran_at: input.date(&ran_at.as_str().map_or_else(|| ran_at.to_string(), str::to_owned)),
        command: scrub.optional(file.command),
        command_id: file.command_id,
        exit: file.exit,
        code: filled(file.code),
        left_out: file.left_out,
        modified: texts(&file.modified),
        rewritten: texts(&file.rewritten),
        repository: scrub.optional(file.repository),
        env: scrub.optional(file.env),
        shard: filled(file.shard)
            .map(|shard| shard.parse())
            .transpose()
            .map_err(|why| refuse("shard", why))?,
        faults: texts(&file.faults),
        reports: file.reports,
        commit,
    })
}

/// Refuses a key that looks like a misspelling of one of `keys`. Other unknown keys are ignored.
fn refuse_misspelt(input: &Input, keys: &[&str]) -> Result<(), Problem> {
    for key in input.outline.as_object().into_iter().flat_map(|table| table.keys()) {
        if let Some(meant) =
            closest(&keyword(key), keys.iter().copied()).filter(|meant| meant != key)
        {
            let problem =
                Problem::new(format!("unknown key `{key}`"), format!("Did you mean `{meant}`?"));
            return Err(problem.at(line_of(key, input)));
        }
    }
    Ok(())
}

fn line_of(key: &str, input: &Input) -> Option<usize> {
    format!("\n{}", input.text).find(&format!("\n{key}")).map(|at| line_at(&input.text, at))
}

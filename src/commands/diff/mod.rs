//! `proofbook diff`: what a change does to the gate, the rules, the specification and the verdicts.

mod copy;
mod markdown;
mod revision;
mod sides;
mod text;

use std::path::PathBuf;

use clap::ValueEnum;
use jiff::civil::Date;
use serde_json::json;

use super::shared::{Exit, day};
use crate::assess::{Comparison, Part};
use crate::config::Options;
use crate::diagnostic::Fallible;
use crate::evidence::facts::Snapshot;
use crate::output::terminal::{json, out};

/// Show what a change does: to the gate, the rules, the specification and the verdicts
#[derive(clap::Args)]
#[command(after_help = "Examples:
  proofbook diff main                             From where this branch left main, to the working tree
  proofbook diff v1.2.0 HEAD --format markdown    A comment for a pull request
  proofbook diff 1.1 book/report/report.json

Exit 1: the gate is now blocked and was not, something was loosened, or there is a regression.")]
pub struct Args {
    /// A file; or else the label of a snapshot; or else a git revision
    old: PathBuf,
    /// As for OLD [default: the working tree]
    new: Option<PathBuf>,
    #[arg(long, default_value = "text")]
    format: Format,
    /// The project's folder [default: .]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Read this in place of book.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Require the goals of this release [default: `release` in each side's book.toml]
    #[arg(long, value_name = "VERSION")]
    release: Option<String>,
    /// Judge the evidence as of this day [default: today; for a revision as OLD, the day of its commit or its last run]
    #[arg(long, value_name = "DATE", value_parser = day)]
    as_of: Option<Date>,
    /// More evidence: a file or a folder (repeatable)
    #[arg(long, value_name = "PATH")]
    data: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

pub fn execute(args: Args) -> Fallible<Exit> {
    let Args { old, new, format, root, config, release, as_of, data } = args;
    let names_a_project = root.is_some() || config.is_some();
    let root = root.unwrap_or(".".into());
    let options = Options { root, config, release, as_of, data, ..Options::default() };
    let [before, after] = sides::load(&old, new.as_deref(), &options, names_a_project)?;
    let notes = sides::hidden_branches([(Some(&old), before), (new.as_deref(), after)], &options)?;
    let comparison = Comparison { notes, ..Comparison::new(before, after) };
    out(&match format {
        Format::Text => text::of(&comparison),
        Format::Markdown => markdown::of(&comparison),
        Format::Json => as_json(&comparison),
    })?;
    Ok(Exit::yes_if(!comparison.is_regression()))
}

fn as_json(comparison: &Comparison) -> String {
    let Comparison { old, new, changes, .. } = comparison;
    let (findings, changes) =
        changes.split_at(changes.partition_point(|change| change.part == Part::Answer));
    let commit = |side: &Snapshot| side.commit.as_ref().map(|commit| commit.id.clone());
    json(&json!({
        "format": "proofbook.diff/v1",
        "old": old.label,
        "new": new.label,
        "old_commit": commit(old),
        "new_commit": commit(new),
        "regression": comparison.is_regression(),
        "answer": { "was_ready": old.answer(), "is_ready": new.answer(), "findings": findings },
        "not_compared": comparison.caveats(),
        "changes": changes,
    }))
}

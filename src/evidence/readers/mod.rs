//! One module per format. To add a format, write its module and add it to [`READERS`].

mod accepted;
mod cargo_mutants;
mod ctrf;
pub mod declarations;
mod grading_results;
mod grading_suite;
mod junit;
pub mod lifecycle;
pub mod links;
mod pit;
mod plugin_files;
mod plugin_manifest;
mod proofs;
pub mod red_proof;
pub mod release;
pub mod ringer;
mod runner_marks;
pub mod snapshot;
mod stryker;
pub mod waivers;

use super::facts::Fact;
use super::input::{Format, Input};
use crate::diagnostic::Problem;
use crate::source::xml;

/// `Ok(None)` means "not my format".
type Read = Result<Option<Fact>, Problem>;

/// Tried in order. Formats that name themselves come before those known by their shape.
const READERS: &[fn(&Input) -> Read] = &[
    release::read,
    snapshot::read,
    red_proof::read,
    accepted::read,
    grading_results::read,
    grading_suite::read,
    proofs::read,
    plugin_manifest::read,
    plugin_files::read,
    ringer::read,
    lifecycle::read,
    junit::read,
    ctrf::read,
    stryker::read,
    cargo_mutants::read,
    pit::read,
    links::read,
    declarations::read,
    waivers::read,
];

/// TOML and YAML files that must parse. Others are read only if their content is recognised.
pub const HANDWRITTEN: &[&str] = &[
    crate::config::ACCEPTED,
    "declarations.toml",
    "links.toml",
    "plugin.toml",
    "plugins.toml",
    "run.toml",
    "service-lifecycle.yaml",
    "service-lifecycle.yml",
    "targets.toml",
    "waivers.toml",
];

/// The lines by which those others are known when they do not parse.
pub const TOML_SIGNS: &str = r"(?m)^[ \t]*(?:\[\[[ \t]*(?:link|declaration|waiver|plugin)[ \t]*\]\]|without_it[ \t]*=|format[ \t]*=.*proofbook\.)";

pub(super) fn read(input: &Input) -> Read {
    if let Some(read) = READERS.iter().find_map(|reader| reader(input).transpose()) {
        return read.map(Some);
    }
    let format = input.format_name();
    if format.starts_with("proofbook.") || format.starts_with("wiretruth.") {
        return Err(unknown_format(format));
    }
    if input.format == Format::Xml {
        // A report that was cut before its root element is not merely unrecognised.
        xml::walk(&input.text, |_| ())?;
    }
    Ok(None)
}

fn unknown_format(format: &str) -> Problem {
    Problem::new(
        format!("the format `{format}` is not one that this version reads"),
        "Upgrade proofbook, or write the file in a version that it knows.",
    )
}

/// The entries of an array of tables, each with its line.
fn with_lines<T>(text: &str, entries: Vec<toml::Spanned<T>>) -> impl Iterator<Item = (usize, T)> {
    let lines = crate::source::text::Lines::new(text);
    entries.into_iter().map(move |entry| (lines.at(entry.span().start), entry.into_inner()))
}

/// The subject that a person wrote on `line`.
fn subject_at(
    input: &Input,
    raw: &str,
    line: Option<usize>,
) -> Result<crate::verdict::Subject, Problem> {
    crate::verdict::Subject::parse(&input.scrub.text(raw))
        .map_err(|why| Problem::new(why, "For example: \"suite/unit\".").at(line))
}

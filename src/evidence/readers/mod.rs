//! One module per format. To add a format, write its module and add it to [`READERS`].

mod accepted;
mod cargo_mutants;
mod ctrf;
pub mod declarations;
mod dotnet;
mod failsafe;
mod grading_results;
mod grading_suite;
mod junit;
pub mod lifecycle;
pub mod links;
mod nunit;
mod pit;
mod plugin_files;
mod plugin_manifest;
mod printed;
mod proofs;
pub(super) mod reader;
pub mod red_proof;
pub mod release;
pub mod ringer;
pub mod run;
mod runner_output;
pub mod snapshot;
mod stryker;
pub mod tap;
mod trx;
mod unread;
pub mod waivers;
mod xunit;

use std::sync::LazyLock;

use regex::Regex;

use reader::{Format, Input, Reader, unknown_format};

/// Tried in order. Formats with an explicit `format` field come before those that are guessed from their structure.
const READERS: &[Reader] = &[
    release::READER,
    snapshot::READER,
    run::READER,
    red_proof::JSON,
    red_proof::CSV,
    accepted::READER,
    grading_results::READER,
    grading_suite::READER,
    grading_suite::UPSTREAM,
    grading_suite::BUG_CLASSES,
    proofs::READER,
    plugin_manifest::READER,
    plugin_files::RECORDING,
    plugin_files::TARGET,
    plugin_files::REGISTRY,
    ringer::MANIFEST,
    ringer::LOG,
    lifecycle::READER,
    junit::READER,
    failsafe::READER,
    ctrf::READER,
    trx::READER,
    nunit::READER,
    xunit::READER,
    runner_output::EVENTS,
    stryker::READER,
    cargo_mutants::COMPANIONS,
    cargo_mutants::READER,
    pit::READER,
    links::READER,
    declarations::READER,
    waivers::READER,
    runner_output::CONSOLE,
    tap::READER,
    unread::READER,
    LATER_VERSION,
];

/// Whether the file name alone selects a reader, as `plugin.toml` does.
pub(super) fn claims_name(name: &str) -> bool {
    READERS.iter().any(|reader| reader.has_name(name))
}

/// Whether text that does not parse still shows that it was meant to be in a format that we read.
pub(super) fn shows_sign(format: Format, text: &str) -> bool {
    static SIGNS: LazyLock<Vec<(Format, Regex)>> = LazyLock::new(|| {
        let compile = |sign| Regex::new(sign).expect("a built-in pattern is valid");
        let signs = READERS.iter().filter_map(|reader| reader.sign);
        signs.map(|(format, sign)| (format, compile(sign))).collect()
    });
    SIGNS.iter().any(|(of, sign)| *of == format && sign.is_match(text))
}

/// The reader that recognises `input`. With `results_only`, only the readers of results are asked.
pub(super) fn find(input: &Input, results_only: bool) -> Option<&'static Reader> {
    let mut asked = READERS.iter().filter(|reader| reader.holds_results || !results_only);
    asked.find(|reader| reader.has_name(input.name) || (reader.recognises)(input))
}

/// Refuses a file whose `format` starts with `proofbook.`, and that no other reader recognises.
const LATER_VERSION: Reader = Reader::new(
    |input| input.format_name().starts_with("proofbook."),
    |input| Err(unknown_format(input.format_name())),
);

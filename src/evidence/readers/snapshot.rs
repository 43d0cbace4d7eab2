//! Snapshots, and earlier `report.json` files. They are history, never evidence.

use std::path::Path;

use super::reader::{Read, Reader, unknown_format};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Fallible, Problem};
use crate::evidence::facts::Fact;
use crate::evidence::facts::snapshot::{REPORT_FORMAT, SNAPSHOT_FORMAT, Snapshot, Stored};
use crate::evidence::input::{Format, Input};
use crate::redact::Scrubber;
use crate::source::text::{decode, read_bytes};
use crate::source::{json, limits};
use crate::verdict::{Code, Level, Trait};

pub const READER: Reader = Reader::new(
    |input| {
        input.format == Format::Json
            && matches!(input.format_name(), SNAPSHOT_FORMAT | REPORT_FORMAT)
    },
    read,
);

fn read(input: &Input) -> Read {
    Ok(Fact::Snapshot(scrubbed(input.json()?, input.scrub).into()))
}

/// Reads a snapshot or a `report.json` that the command line names.
pub fn load(path: &Path, scrub: &Scrubber) -> Fallible<Snapshot> {
    let snapshot = read_bytes(path, limits::EVIDENCE_BYTES).and_then(|bytes| {
        let text = decode(&bytes)?;
        // A large report is parsed only once. It is parsed again only if that fails, to give a better error.
        let whole = json::parse::<Snapshot>(&text).ok();
        if let Some(whole) =
            whole.filter(|read| matches!(&*read.format, SNAPSHOT_FORMAT | REPORT_FORMAT))
        {
            return Ok(whole);
        }
        match json::outline(&text)?["format"].as_str() {
            Some(SNAPSHOT_FORMAT | REPORT_FORMAT) => json::parse(&text),
            Some(other) => Err(unknown_format(other)),
            None => Err(Problem::new(
                "it is neither a snapshot nor a report.json",
                "Name a file that `build` or `snapshot` wrote.",
            )),
        }
    });
    snapshot
        .map(|snapshot| scrubbed(snapshot, scrub))
        .map_err(|problem| problem.error("bad-snapshot", &path.to_string_lossy()))
}

/// Reads the file that `--previous` names. If it is damaged, the tests' history usually restarts with a warning.
///
/// # Errors
/// If the file is missing, or if it is damaged and a finding that needs it (such as `vanished-check`) is set to block.
/// Neither is an error under `--history-only`.
pub fn previous(
    path: &Path,
    config: &Config,
    diagnostics: &mut Vec<Diagnostic>,
) -> Fallible<Option<Snapshot>> {
    let is_needed = Code::ALL.iter().any(|code| {
        code.has(Trait::NeedsEarlierReport) && config.policy.level(*code) == Level::Block
    });
    let mut warn = |problem: Problem| {
        let name = crate::source::publishable_path(&path.to_string_lossy()).to_owned();
        diagnostics.push(problem.scrubbed(&config.scrubber).warning("lost-history", &name));
    };
    let previous = match load(path, &config.scrubber) {
        Ok(previous) => previous,
        Err(error) if !config.history_only && (is_needed || !path.is_file()) => return Err(error),
        Err(error) => {
            warn(Problem::new(format!("{}, so history starts again", error.message), error.hint));
            return Ok(None);
        }
    };
    if previous.subjects.iter().flat_map(|subject| &subject.assertions).any(|check| {
        matches!(check.history, Stored::Damaged) || matches!(check.failing_since, Stored::Damaged)
    }) {
        warn(Problem::new(
            "the history of some checks cannot be read, so theirs starts again",
            "Pass the `report/report.json` of the last build, unchanged.",
        ));
    }
    Ok(Some(previous))
}

/// Redacts the snapshot again, because a pattern may have been added to `redact` since it was stored.
pub fn scrubbed(mut snapshot: Snapshot, scrub: &Scrubber) -> Snapshot {
    if snapshot.label.is_empty() {
        snapshot.label = format!("report of {}", snapshot.as_of);
    }
    let clean = |text: &mut String| *text = String::from(&*scrub.text(text));
    for subject in &mut snapshot.subjects {
        clean(&mut subject.id);
        for assertion in &mut subject.assertions {
            clean(&mut assertion.id);
            assertion.declared.iter_mut().for_each(|declared| clean(&mut declared.reason));
        }
    }
    for finding in &mut snapshot.release.findings {
        clean(&mut finding.message);
        finding.assertion.iter_mut().for_each(clean);
        finding.waiver.iter_mut().for_each(|waiver| clean(&mut waiver.reason));
    }
    // The specification is published as it is written. But a secret that was taken out of a page, and added to
    // `redact`, must not live on in the page's old wording.
    if scrub.has_patterns() {
        let requirements = snapshot.requirements.iter_mut().map(|old| &mut old.text);
        let decisions = snapshot.decisions.iter_mut().flatten().map(|old| &mut old.text);
        requirements.chain(decisions).flatten().for_each(clean);
    }
    if let Some(policy) = &mut snapshot.policy {
        policy.suites.iter_mut().flat_map(|suite| suite.keys.values_mut()).for_each(clean);
        policy.links.values_mut().flatten().for_each(clean);
        for excuse in policy.declarations.iter_mut().chain(&mut policy.waivers) {
            clean(&mut excuse.reason);
            excuse.assertion.iter_mut().for_each(clean);
        }
    }
    snapshot
}

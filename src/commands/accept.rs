//! `proofbook accept`: recording in `accepted.toml` that some wording was reviewed.

use std::path::{Path, PathBuf};

use super::shared::{Exit, take_turn, unknown_id, with_assessment};
use crate::assess::Assessment;
use crate::config::{ACCEPTED, Config, Options};
use crate::diagnostic::Fallible;
use crate::evidence::facts::Fact;
use crate::evidence::{Reading, each_fact};
use crate::output::terminal::{out, shown};
use crate::project::Project;
use crate::publish::{Existing, cannot_write, write_whole};
use crate::route::url;
use crate::spec::{DecisionId, Provision};
use crate::verdict::Standing;
use crate::words::counted;

/// Record that the wording of requirements or ADRs was reviewed against their evidence
#[derive(clap::Args)]
#[command(
    override_usage = "proofbook accept [OPTIONS] [ROOT] [ID]...",
    after_help = "Examples:
  proofbook accept                 Every requirement that has evidence
  proofbook accept A1-R2 B2-R1..R4 ADR-0003"
)]
pub struct Args {
    /// Ids and ranges of ids; the project's folder may come before them
    #[arg(value_name = "ID")]
    words: Vec<String>,
    /// Read this in place of book.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// More evidence: a file or a folder (repeatable)
    #[arg(long, value_name = "PATH")]
    data: Vec<PathBuf>,
}

pub fn execute(Args { words, config, data }: Args) -> Fallible<Exit> {
    let (root, ids) = match &words[..] {
        [first, rest @ ..] if Path::new(first).is_dir() => (first.as_str(), rest),
        all => (".", all),
    };
    let config = Config::load(&Options { root: root.into(), config, data, ..Options::default() })?;
    let _turn = take_turn(&config)?;
    with_assessment(config, |_, assessment| out(&accept(assessment, ids)?).map(|()| Exit::Yes))
}

/// Records the present wording of `ids`, and returns what to print. With no id, it records every requirement
/// that has evidence, and every decision that has evidence and was accepted before.
fn accept(assessment: &Assessment, ids: &[String]) -> Fallible<String> {
    let Project { config, spec, evidence, .. } = assessment.project;
    // Writing over an `accepted.toml` that could not be read would lose the reviews in that file.
    let is_accepted = |name: &str| url::split(name).1.eq_ignore_ascii_case(ACCEPTED);
    for file in evidence.files.iter().filter(|file| is_accepted(&file.name)) {
        if let Reading::Unreadable(problem) = &file.reading {
            return Err(problem.clone().error("unreadable-evidence", &file.name));
        }
    }
    let mut files = each_fact!(evidence, Fact::Accepted);
    let own = files.find(|(file, _)| file.path.starts_with(&config.layout.root));
    let path = own.map_or(&config.layout.accepted, |(file, _)| &file.path).clone();
    let mut accepted = own.map(|(_, accepted)| accepted.clone()).unwrap_or_default();
    let mut chosen = Vec::new();
    if ids.is_empty() {
        let requirements = assessment.trace.linked.keys().copied().map(Provision::Requirement);
        let decisions = DecisionId::each(&spec.decisions.all)
            .filter(|(_, decision)| accepted.requirements.contains_key(&decision.id));
        chosen.extend(requirements.chain(decisions.map(|(at, _)| Provision::Decision(at))));
        chosen.retain(|of| assessment.trace.standing(*of) != Standing::NoEvidence);
    }
    for id in ids {
        chosen.extend(spec.select(id).map_err(|what| unknown_id("accept", &what))?);
    }
    let (mut new, mut reworded) = (Vec::new(), Vec::new());
    for of in chosen {
        let (id, fingerprint) = (spec.id_of(of), spec.fingerprint_of(of));
        match accepted.requirements.insert(id.into(), fingerprint.into()) {
            None => new.push(id),
            Some(before) if before != fingerprint => reworded.push(id),
            Some(_) => {}
        }
    }
    if !new.is_empty() || !reworded.is_empty() {
        let toml = toml::to_string(&accepted).unwrap_or_default();
        let text = format!("# Written by `proofbook accept`. Commit it.\n{toml}");
        write_whole(&path, text.as_bytes(), Existing::Replace)
            .map_err(|error| cannot_write(&path, &error))?;
    }
    Ok(summary(&new, &reworded, &shown(&path)))
}

fn summary(new: &[&str], reworded: &[&str], path: &str) -> String {
    let mut ids = new.iter().chain(reworded);
    let noun = if ids.any(|id| id.starts_with("ADR-")) { "item" } else { "requirement" };
    let count = counted(new.len() + reworded.len(), noun);
    match (new, reworded) {
        ([], []) => "Nothing to accept: no such requirement is new or reworded.\n".into(),
        (_, []) => format!("Accepted {count} in {path}.\n"),
        _ => format!("Accepted {count} in {path}. Reworded: {}.\n", reworded.join(", ")),
    }
}

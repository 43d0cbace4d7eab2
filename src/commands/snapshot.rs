//! `proofbook snapshot`: storing today's verdicts in the project's data.

use std::io::ErrorKind;
use std::path::PathBuf;

use super::shared::{Exit, Inputs, label, report_losses, take_turn, with_assessment};
use crate::assess::Assessment;
use crate::assess::snapshot::snapshot;
use crate::config::Config;
use crate::diagnostic::{Fallible, Problem};
use crate::evidence::each_fact;
use crate::evidence::facts::{Fact, Snapshot};
use crate::output::terminal::{headline, out, shown};
use crate::publish::{Existing, cannot_write, write_whole};
use crate::route::file_stem;
use crate::source::git::Checkout;

/// Store today's verdicts, wording and policy in data/history
#[derive(clap::Args)]
#[command(after_help = "Example:\n  proofbook snapshot --label 1.2.0 --release 1.2.0")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Its name, which no other snapshot may have
    #[arg(long, value_name = "NAME", value_parser = label)]
    label: String,
}

pub fn execute(Args { inputs, label }: Args) -> Fallible<Exit> {
    let config = Config::load(&inputs.into())?;
    let _turn = take_turn(&config)?;
    with_assessment(config, |_, assessment| {
        report_losses(assessment);
        let path = save_snapshot(assessment, &label)?;
        out(&format!("Stored {}. Commit it.\n{}", shown(&path), headline(&assessment.gate)))
            .map(|()| Exit::Yes)
    })
}

/// Stores today's verdicts under `label`, which must be new, and returns the path of the file.
fn save_snapshot(assessment: &Assessment, label: &str) -> Fallible<PathBuf> {
    let project = assessment.project;
    let path = snapshot_path(&project.config, label);
    let taken = |file: &str| {
        let message = format!("there is already a snapshot labelled `{label}`");
        let hint = "Choose another label: a snapshot is never replaced.";
        Problem::new(message, hint).error("label-taken", file)
    };
    let mut stored = each_fact!(project.evidence, Fact::Snapshot);
    if let Some((file, _)) = stored.find(|(_, snapshot)| snapshot.label == label) {
        return Err(taken(&file.name));
    }
    let commit = Checkout::of(&project.config.layout.root).map(|here| project.commit(&here));
    let stored = Snapshot { commit, ..snapshot(assessment, label) };
    let json = serde_json::to_string_pretty(&stored).unwrap_or_default() + "\n";
    match write_whole(&path, json.as_bytes(), Existing::Keep) {
        Ok(()) => Ok(path),
        Err(error) if error.kind() == ErrorKind::AlreadyExists && path.exists() => {
            Err(taken(&project.config.layout.name(&path)))
        }
        Err(error) => Err(cannot_write(&path, &error)),
    }
}

pub fn snapshot_path(config: &Config, label: &str) -> PathBuf {
    config.layout.history.join(format!("{}.json", file_stem(label)))
}

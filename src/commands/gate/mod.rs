//! `proofbook gate`: whether the release may ship.

use clap::ValueEnum;

use super::shared::{Exit, Inputs, report_losses, with_assessment};
use crate::address::Addresses;
use crate::assess::narrowed;
use crate::config::Config;
use crate::diagnostic::Fallible;
use crate::glob::Pattern;
use crate::output::terminal::{json, out};
use crate::output::{github, markdown};
use crate::report::Answer;

mod text;

/// Say whether the release may ship
#[derive(clap::Args)]
#[command(after_help = "Examples:
  proofbook gate --release 1.2.0
  proofbook gate --subject 'service/*'
  proofbook gate --format markdown >> \"$GITHUB_STEP_SUMMARY\"

Exit 1: blocked.")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Gate only the subjects that match (repeatable)
    #[arg(long, value_name = "GLOB")]
    subject: Vec<String>,
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Github,
}

pub fn execute(Args { inputs, subject: subjects, format }: Args) -> Fallible<Exit> {
    let options = &inputs.into();
    with_assessment(Config::load(options)?, |project, assessment| {
        let patterns: Vec<_> = subjects.iter().map(|glob| Pattern::of_subjects(glob)).collect();
        let narrowed = (!patterns.is_empty())
            .then(|| narrowed(&assessment.gate, &patterns, &assessment.subjects));
        let (gate, config) = (narrowed.as_ref().unwrap_or(&assessment.gate), &project.config);
        let addresses = Addresses::new(assessment);
        report_losses(assessment);
        out(&match format {
            Format::Text => text::gate(gate, assessment, &subjects, options),
            Format::Json => json(&Answer::new(gate, assessment, &addresses)),
            Format::Markdown => markdown::gate(gate, config, &addresses, &subjects),
            Format::Github => github::gate(gate, assessment),
        })?;
        Ok(Exit::yes_if(gate.is_ready()))
    })
}

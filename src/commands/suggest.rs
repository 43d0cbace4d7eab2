//! `proofbook suggest`: the recorded tests that may show each requirement that has no evidence.

use serde::Serialize;

use super::shared::{
    Exit, Question, TextOrJson, project_flags, report_losses, unknown_id, with_assessment,
};
use crate::assess::Assessment;
use crate::assess::suggestions::{Candidate, Ranker};
use crate::config::{Config, Options};
use crate::diagnostic::{Fallible, Problem};
use crate::output::terminal::{BOLD, DIM, inert, json, out, style};
use crate::runners::command::quoted;
use crate::spec::{Provision, RequirementId};
use crate::verdict::{Label, Standing};
use crate::words::{abridge, counted};

const TEXT_BYTES: usize = 200;

/// Rank the tests that may show each requirement that has no evidence
#[derive(clap::Args)]
#[command(after_help = "Examples:
  proofbook suggest
  proofbook suggest FEE-R2 'loans/*'

A suggestion is never evidence. Read the test, and then run its `proofbook link` command.")]
pub struct Args {
    /// Ids, ranges or globs of requirements [default: all that have no evidence]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    question: Question,
}

#[derive(Serialize)]
struct Suggestions<'a> {
    format: &'static str,
    suggestions: Vec<Suggestion<'a>>,
}

#[derive(Serialize)]
struct Suggestion<'a> {
    requirement: &'a str,
    text: &'a str,
    candidates: Vec<Ranked<'a>>,
}

#[derive(Serialize)]
struct Ranked<'a> {
    subject: &'a str,
    assertion: &'a str,
    score: f64,
    /// The most serious state of the test's cases.
    state: &'static str,
    cases: usize,
    location: Option<String>,
    command: String,
    #[serde(skip)]
    label: Label,
}

pub fn execute(Args { ids, format, question }: Args) -> Fallible<Exit> {
    let options = Options::from(question);
    with_assessment(Config::load(&options)?, |project, assessment| {
        report_losses(assessment);
        let (chosen, ranker) = (choose(assessment, &ids)?, Ranker::new(assessment));
        if ranker.candidates.is_empty() {
            let hint = "Record a run first, as in `proofbook run unit --save -- pytest`.";
            return Err(
                Problem::new("there are no tests to suggest", hint).error("no-evidence", "")
            );
        }
        let flags = project_flags(&options, true);
        let each = chosen.iter().zip(ranker.rank(&chosen)).map(|(at, best)| {
            let requirement = &project.spec.requirements[*at];
            let ranked = |(place, score): (usize, f32)| {
                ranked(assessment, &ranker.candidates[place], score, [&requirement.id, &flags])
            };
            let candidates = best.into_iter().map(ranked).collect();
            Suggestion { requirement: &requirement.id, text: &requirement.text, candidates }
        });
        let suggestions: Vec<_> = each.collect();
        out(&match format {
            TextOrJson::Text => text(&suggestions),
            TextOrJson::Json => json(&Suggestions { format: "proofbook.suggest/v1", suggestions }),
        })?;
        Ok(Exit::Yes)
    })
}

fn choose(assessment: &Assessment, ids: &[String]) -> Fallible<Vec<RequirementId>> {
    let spec = &assessment.project.spec;
    if ids.is_empty() {
        let is_untested = |at: &RequirementId| {
            matches!(assessment.trace.standings[at.0], Standing::NoEvidence | Standing::Claimed)
        };
        return Ok(spec.requirements.active().filter(is_untested).collect());
    }
    let mut chosen = Vec::new();
    for id in ids {
        for of in spec.select_goal(id).map_err(|what| unknown_id("suggest tests for", &what))? {
            match of {
                Provision::Requirement(at) => chosen.push(at),
                Provision::Decision(_) => {
                    return Err(unknown_id(
                        "suggest tests for",
                        &format!("{id}, which is a decision"),
                    ));
                }
            }
        }
    }
    chosen.sort_unstable();
    chosen.dedup();
    Ok(chosen)
}

/// `flags` are those with which `proofbook link` finds the same project.
fn ranked<'a>(
    assessment: &'a Assessment,
    candidate: &'a Candidate,
    score: f32,
    [requirement, flags]: [&str; 2],
) -> Ranked<'a> {
    let (subjects, first) = (&assessment.subjects, candidate.checks[0]);
    let subject = &subjects[first.0].subject;
    let states = candidate.checks.iter().map(|at| subjects[*at].state());
    let label = states.min_by_key(|state| *state as u8).unwrap_or(subjects[first].state()).label();
    let words = [requirement, subject.as_typed(), &candidate.assertion];
    let end_of_flags = if words.iter().any(|word| word.starts_with('-')) { " --" } else { "" };
    Ranked {
        subject: subject.id(),
        assertion: &candidate.assertion,
        score: (f64::from(score) * 1000.0).round().max(1.0) / 1000.0,
        state: label.key,
        cases: candidate.checks.len(),
        location: subjects[first].place().map(|(_, place)| place.to_string()),
        command: format!("proofbook link{flags}{end_of_flags} {}", words.map(quoted).join(" ")),
        label,
    }
}

fn text(suggestions: &[Suggestion]) -> String {
    let mut text = String::new();
    for Suggestion { requirement, text: wording, candidates } in suggestions {
        text += &format!(
            "{BOLD}{}{BOLD:#} {}\n",
            inert(requirement),
            inert(&abridge(wording, TEXT_BYTES))
        );
        for Ranked { score, label, command, cases, .. } in candidates {
            let (style, glyph) = (style(label.tone), label.glyph);
            let notes = [
                (*cases > 1).then(|| counted(*cases, "case")),
                (label.glyph != "✓").then(|| label.word.into()),
            ];
            let notes: Vec<_> = notes.into_iter().flatten().collect();
            let notes = if notes.is_empty() {
                String::new()
            } else {
                format!("  {DIM}# {}{DIM:#}", notes.join(", "))
            };
            text += &format!("  {score:.2} {style}{glyph}{style:#} {}{notes}\n", inert(command));
        }
        text += if candidates.is_empty() {
            "  No test's name shares a word with it.\n\n"
        } else {
            "\n"
        };
    }
    match suggestions.len() {
        0 => "No requirement lacks evidence. Name a requirement to see more tests for it.\n".into(),
        count => {
            text + &format!(
                "{}. These are guesses from names, so read a test before you link it.\n",
                counted(count, "requirement")
            )
        }
    }
}

//! `proofbook show`: all that is known of one requirement, decision or check.

mod answer;
mod text;

use super::shared::{Exit, Question, TextOrJson, nearest, report_losses, with_assessment};
use crate::assess::{Assessment, Item};
use crate::config::Config;
use crate::diagnostic::{Fallible, Problem};
use crate::glob::Pattern;
use crate::output::terminal::{json, out};
use crate::spec::{Provision, Unresolved};
use crate::words::first_few;
use answer::Answer;

/// Show one requirement, decision or check: its text, its standing, and why
#[derive(clap::Args)]
#[command(after_help = "Examples:
  proofbook show FEE-R2
  proofbook show ADR-0003 --format json
  proofbook show tests.test_fees::test_rounds_down")]
pub struct Args {
    /// The id of a requirement, a decision or a check
    id: String,
    /// Look only at this subject's checks, such as unit or plugin/mail
    #[arg(long, value_name = "GLOB")]
    subject: Option<String>,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    question: Question,
}

pub fn execute(Args { id, subject, format, question }: Args) -> Fallible<Exit> {
    with_assessment(Config::load(&question.into())?, |project, assessment| {
        report_losses(assessment);
        let answer = find(assessment, id.trim(), subject.as_deref());
        let answer = answer.map_err(|problem| {
            problem.scrubbed(&project.config.scrubber).error("unknown-id", "")
        })?;
        out(&match format {
            TextOrJson::Text => text::of(&answer),
            TextOrJson::Json => json(&answer),
        })?;
        Ok(Exit::Yes)
    })
}

fn find<'a>(
    assessment: &'a Assessment,
    id: &str,
    subject: Option<&str>,
) -> Result<Answer<'a>, Problem> {
    let (spec, subjects) = (&assessment.project.spec, &assessment.subjects);
    match (spec.requirements.resolve(id, ""), spec.decisions.named(id)) {
        _ if subject.is_some() => {}
        (Ok(named), _) => {
            return Ok(Answer::of_provision(assessment, Provision::Requirement(named.id)));
        }
        (_, Some(at)) => return Ok(Answer::of_provision(assessment, Provision::Decision(at))),
        (Err(Unresolved::Unknown), None) => {}
        (Err(why), None) => {
            return Err(Problem::new(
                format!("cannot show {}", spec.requirements.explain(id, why)),
                "Give a whole id.",
            ));
        }
    }
    let wanted = Pattern::of_subjects(subject.unwrap_or("*"));
    let chosen = subjects.iter().filter(|verdicts| wanted.matches(verdicts.subject.id()));
    let items = chosen.flat_map(|verdicts| {
        let cells = verdicts.cells().map(|(at, _)| Item::Cell(at));
        verdicts.checks.iter().map(|check| Item::Check(check.at)).chain(cells)
    });
    let items: Vec<_> = items.collect();
    let is_named = |item: &Item| match item.check(subjects) {
        Some(check) => check.spellings().any(|spelling| spelling == id),
        None => item.id(subjects) == id,
    };
    match items.iter().copied().filter(is_named).collect::<Vec<_>>()[..] {
        [item] => Ok(Answer::of_item(assessment, item)),
        [] => {
            let requirements = spec.requirements.all.iter().map(|requirement| &*requirement.id);
            let decisions = spec.decisions.all.iter().map(|decision| &*decision.id);
            let known =
                requirements.chain(decisions).chain(items.iter().map(|item| item.id(subjects)));
            let hint = nearest(
                id,
                known,
                "`proofbook list requirements` and `proofbook list checks` show the ids.",
            );
            Err(Problem::new(format!("no requirement, decision or check has the id `{id}`"), hint))
        }
        ref several => {
            let owners: Vec<_> =
                several.iter().map(|item| subjects[item.subject()].subject.id()).collect();
            let hint = format!("Choose with `--subject`: {}.", first_few(&owners));
            Err(Problem::new(format!("several subjects have a check `{id}`"), hint))
        }
    }
}

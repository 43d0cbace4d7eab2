//! `proofbook declare`: turning a test's failure into entries of `declarations.toml`.

mod file;
mod terms;

use super::shared::{
    Exit, Question, project_flags, report_losses, subject, take_turn, with_assessment,
};
use crate::assess::{self, Assessment, Check, Verdicts, declarable};
use crate::config::{Config, Options};
use crate::diagnostic::{Fallible, Problem, suggest};
use crate::evidence::each_fact;
use crate::evidence::facts::Fact;
use crate::output::terminal::{BOLD, inert, out, shown};
use crate::verdict::Subject;
use crate::words::counted;
use terms::Terms;

/// How many lines of the new declarations are printed.
const LINES_SHOWN: usize = 100;

/// Declare that a check fails, in the way that it fails now
#[derive(clap::Args)]
#[command(after_help = "Examples:
  proofbook declare unit tests.test_fees::test_rounds --reason 'Fees are not yet whole coins.'
  proofbook declare unit c::t --reason 'A bug upstream.' --constraint 'timed out' --expires 2027-02-28")]
pub struct Args {
    /// A suite's name, such as unit; or a subject, such as service/api
    #[arg(value_parser = subject)]
    subject: Subject,
    /// The check's id, as `proofbook list checks` shows it
    check: String,
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    question: Question,
}

pub fn execute(Args { subject, check, terms, question }: Args) -> Fallible<Exit> {
    let options = Options::from(question);
    let config = Config::load(&options)?;
    let _turn = take_turn(&config)?;
    with_assessment(config, |project, assessment| {
        report_losses(assessment);
        let Config { layout, scrubber, .. } = &project.config;
        let refuse = |problem: Problem| problem.scrubbed(scrubber).error("cannot-declare", "");
        let (verdicts, check) = find(assessment, &subject, &check).map_err(refuse)?;
        let mut replaced = declarable::earlier(verdicts, check, terms.env.as_deref());
        replaced.retain(|_| terms.update);
        let earlier: Vec<_> = replaced.iter().map(|(_, old)| *old).collect();
        let new = terms.declarations(project, verdicts, check, &earlier).map_err(refuse)?;

        let mut files =
            each_fact!(project.evidence, Fact::Declarations).map(|(file, _)| &file.path);
        let own =
            files.find(|path| path.starts_with(&layout.root) && !path.starts_with(&layout.store));
        let usual = own.filter(|_| !layout.declarations.exists()).unwrap_or(&layout.declarations);
        let path = replaced.first().map_or(usual, |(file, _)| &file.path);
        if let Some((other, _)) = replaced.iter().find(|(file, _)| file.path != *path) {
            let message = format!("`{}` is also declared in {}", check.id, other.name);
            return Err(refuse(Problem::new(message, "Keep its declarations in one file.")));
        }
        let positions: Vec<_> = earlier.iter().map(|old| old.position).collect();
        file::write(path, &layout.name(path), &new, &positions)?;

        let done = if terms.update { "Updated" } else { "Added to" };
        let mut text = format!("{done} {}:\n\n{}", inert(&shown(path)), excerpt(&file::text(&new)));
        text += "\nNow run the suite again, to show that the failure repeats and hides no other";
        let rerun =
            assess::rerun(verdicts, check).map(|step| step.line(&project_flags(&options, false)));
        text += &rerun.map_or(".\n".into(), |line| format!(": {BOLD}{}{BOLD:#}\n", inert(&line)));
        out(&text).map(|()| Exit::Yes)
    })
}

fn find<'a>(
    assessment: &'a Assessment,
    subject: &Subject,
    id: &str,
) -> Result<(&'a Verdicts<'a>, &'a Check<'a>), Problem> {
    const LISTED: &str = "`proofbook list checks` shows them all.";
    let Some(verdicts) = assessment.subjects.iter().find(|known| known.subject == *subject) else {
        let known = assessment.subjects.iter().map(|known| known.subject.id());
        let hint = suggest(subject.id(), known, LISTED);
        return Err(Problem::new(format!("there is no evidence of {subject}"), hint));
    };
    if let Some(other) = verdicts.dossier.repository {
        let message =
            format!("{subject} is judged by the declarations of the repository {}", other.name());
        return Err(Problem::new(
            message,
            "Declare the failure there, and then run `proofbook pull` here.",
        ));
    }
    let check = verdicts.checks.iter().find(|check| check.spellings().any(|known| known == id));
    check.map(|check| (verdicts, check)).ok_or_else(|| {
        let hint = suggest(id, verdicts.checks.iter().map(|check| &*check.id), LISTED);
        Problem::new(format!("{subject} has no check `{id}`"), hint)
    })
}

fn excerpt(text: &str) -> String {
    let shown: String = text.lines().take(LINES_SHOWN).map(|line| inert(line) + "\n").collect();
    match text.lines().skip(LINES_SHOWN).count() {
        0 => shown,
        left_out => format!("{shown}… and {}.\n", counted(left_out, "more line")),
    }
}

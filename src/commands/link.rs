//! `proofbook link`: adding an entry to `links.toml`.

use std::path::PathBuf;

use toml_edit::{Array, Table, value};

use super::shared::{
    Exit, Question, nearest, report_losses, take_turn, unknown_id, with_assessment,
};
use super::table_file::TableFile;
use crate::assess::{Assessment, Item, named_by};
use crate::config::Config;
use crate::diagnostic::{Fallible, Problem, suggest};
use crate::evidence::facts::Fact;
use crate::evidence::facts::policy::{Link, Shows};
use crate::evidence::{DataFile, Reading, each_fact};
use crate::glob::Pattern;
use crate::output::terminal::{inert, out, shown};
use crate::project::Project;
use crate::route::url;
use crate::runners::cases;
use crate::source::walk;
use crate::spec::Provision;
use crate::verdict::{Kind, Subject};
use crate::words::{counted, first_few};

const FILE: &str = "links.toml";
const CANNOT_LINK: &str = "cannot-link";
const LISTED: &str = "`proofbook list checks` shows them all.";

/// Record in links.toml that a check is evidence for a requirement or a decision
#[derive(clap::Args)]
#[command(after_help = "Examples:
  proofbook link FEE-R2 unit tests.test_fees::test_rounds_down
  proofbook link FEE-R1..R3 unit 'tests.test_fees::*'

`proofbook suggest` prints this command for the tests that may fit.")]
pub struct Args {
    /// A requirement's id, a range of ids, or a decision's id
    id: String,
    /// A suite's name, such as unit; or a subject, such as plugin/mail
    subject: String,
    /// The check's id, as `proofbook list checks` shows it; or a glob
    check: String,
    #[command(flatten)]
    question: Question,
}

pub fn execute(Args { id, subject, check, question }: Args) -> Fallible<Exit> {
    let config = Config::load(&question.into())?;
    let _turn = take_turn(&config)?;
    with_assessment(config, |project, assessment| {
        report_losses(assessment);
        let Project { config, spec, .. } = &**project;
        // A check's own id means that check alone, even if the id looks like a glob.
        let mut checks = assessment.subjects.iter().flat_map(|verdicts| &verdicts.checks);
        let is_an_id = checks.any(|known| known.spellings().any(|spelling| spelling == check));
        // But `test[*]` means all the test's cases, even if one case is named `*`.
        let is_an_id = is_an_id && cases::glob(&check).as_ref() != Some(&check);
        let check = &if is_an_id { Pattern::for_check(&check) } else { check.trim().into() };
        let id = id.trim();
        let provisions = spec.select(id).map_err(|what| unknown_id("link", &what))?;
        let subject = match Subject::parse(&subject) {
            Ok(whole) => whole.to_string(),
            Err(_) if subject.contains('/') => subject,
            Err(_) => Subject::new(Kind::Suite, subject.trim()).to_string(),
        };
        let link = Link {
            line: 0,
            subject: Pattern::new(&subject),
            assertion: Pattern::of_checks(check),
            assertion_text: config.scrubber.text(check),
            requirements: Vec::new(),
            decisions: Vec::new(),
            shows: Shows::Outcome,
        };
        let items = named_by(&link, &assessment.subjects);
        if items.is_empty() {
            return Err(no_match(assessment, &link)
                .scrubbed(&config.scrubber)
                .error(CANNOT_LINK, ""));
        }
        let what = inert(&format!("{id} to {}", described(assessment, &items)));
        let path = links_file(project)?;
        if is_written(project, &link, &provisions) {
            return out(&format!("Nothing to add: a link already ties {what}.\n"))
                .map(|()| Exit::Yes);
        }
        let file = TableFile {
            path: &path,
            name: &config.layout.name(&path),
            table: "link",
            code: CANNOT_LINK,
        };
        file.rewrite(|old| Some(old.into()), &entry(&link, id, &provisions))?;
        out(&format!("Linked {what}, in {}.\n", inert(&shown(&path)))).map(|()| Exit::Yes)
    })
}

/// The checks in words, each with its state, worst first.
fn described(assessment: &Assessment, items: &[Item]) -> String {
    let subjects = &assessment.subjects;
    let name = |item: &Item| format!("`{}` ({})", item.id(subjects), item.label(subjects).word);
    let mut worst_first = items.to_vec();
    worst_first
        .sort_by_key(|item| std::cmp::Reverse(item.standing(subjects, Shows::Outcome).badness()));
    match &worst_first.iter().map(name).collect::<Vec<_>>()[..] {
        [one] => one.clone(),
        all => format!("{}: {}", counted(all.len(), "check"), first_few(all)),
    }
}

fn no_match(assessment: &Assessment, link: &Link) -> Problem {
    let (subject, check) = (link.subject.as_str(), link.assertion.as_str());
    let named: Vec<_> = assessment
        .subjects
        .iter()
        .filter(|known| link.subject.matches(known.subject.id()))
        .collect();
    if named.is_empty() {
        let known = assessment.subjects.iter().map(|known| known.subject.id());
        return Problem::new(
            format!("there is no evidence of {subject}"),
            suggest(subject, known, LISTED),
        );
    }
    let ids = named.iter().flat_map(|verdicts| &verdicts.checks).map(|known| &*known.id);
    Problem::new(format!("no check of {subject} matches `{check}`"), nearest(check, ids, LISTED))
}

/// Whether an entry with the same globs already names all of `provisions`.
fn is_written(project: &Project, new: &Link, provisions: &[Provision]) -> bool {
    let links = each_fact!(project.evidence, Fact::Links).flat_map(|(_, links)| links);
    let same = links.filter(|old| {
        (old.subject.as_str(), old.assertion.as_str(), old.shows)
            == (new.subject.as_str(), new.assertion.as_str(), new.shows)
    });
    let ids = same.flat_map(|old| old.requirements.iter().chain(&old.decisions));
    let named: Vec<_> = ids.flat_map(|id| project.spec.select(id).unwrap_or_default()).collect();
    provisions.iter().all(|of| named.contains(of))
}

/// The project's own `links.toml`; or else a new file beside the other files that proofbook writes.
fn links_file(project: &Project) -> Fallible<PathBuf> {
    let layout = &project.config.layout;
    let is_own = |file: &&DataFile| {
        url::split(&file.name).1.eq_ignore_ascii_case(FILE)
            && file.path.starts_with(&layout.root)
            && file.path.ends_with(url::split(&file.name).1)
    };
    let usual = layout.declarations.with_file_name(FILE);
    let own = project.evidence.files.iter().filter(is_own).min_by_key(|file| file.path != usual);
    if let Some(file) = own {
        return match &file.reading {
            Reading::Unreadable(_) => {
                let problem = Problem::new(
                    "this file cannot be read, so no link was added",
                    "Mend the file first.",
                );
                Err(problem.error(CANNOT_LINK, &file.name))
            }
            _ => Ok(walk::resolve(&file.path)),
        };
    }
    if !layout.would_be_data(&usual) || layout.is_excluded(&usual) {
        let hint = "List this file under `data` in book.toml, and not under `exclude`.";
        return Err(Problem::new("a link in this file would not be read", hint)
            .error(CANNOT_LINK, &layout.name(&usual)));
    }
    Ok(usual)
}

fn entry(link: &Link, id: &str, provisions: &[Provision]) -> String {
    let key =
        if matches!(provisions, [Provision::Decision(_)]) { "decisions" } else { "requirements" };
    let mut table = Table::new();
    table["subject"] = value(link.subject.as_str());
    // The redacted id matches the check too, and keeps a credential in the check's name out of the repository.
    table["assertion"] = value(&*link.assertion_text);
    table[key] = value(Array::from_iter([id]));
    format!("[[link]]\n{table}")
}

//! `proofbook declare`: adding to `declarations.toml`, and changing nothing that is there.

use std::io::ErrorKind;
use std::path::PathBuf;

use jiff::civil::Date;

use crate::assess::{Assessment, Check, Verdicts, declarable};
use crate::diagnostic::{Fallible, Problem, suggest};
use crate::evidence::each_fact;
use crate::evidence::facts::Fact;
use crate::publish::{Existing, cannot_write, write_whole};
use crate::source;
use crate::verdict::{SHORTEST_CONSTRAINT, Subject};

const CAUTION: &str = "# This constraint leaves out some values, so another fault may fit it. Name the value that is wrong.\n";

pub struct Request {
    pub subject: Subject,
    pub check: String,
    pub reason: String,
    pub constraint: Option<String>,
    pub env: Option<String>,
    pub decision: Option<String>,
    pub expires: Option<Date>,
}

/// Gives the file, and the text that was added to it.
pub fn declare(assessment: &Assessment, request: &Request) -> Fallible<(PathBuf, String)> {
    let project = assessment.project;
    let entries = entries(assessment, request)
        .map_err(|it| it.scrubbed(&project.config.scrubber).error("cannot-declare", ""))?;
    let layout = &project.config.layout;
    let files = each_fact!(project.evidence, Fact::Declarations).map(|(file, _)| &file.path);
    let mut own = files.filter(|path| path.starts_with(&layout.root));
    let path = own.next().filter(|_| !layout.declarations.exists()).unwrap_or(&layout.declarations);
    let old = match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read.map_err(|error| cannot_write(path, &error))?,
    };
    let gap = ["", "\n", "\n\n"]
        [usize::from(!old.is_empty()) + usize::from(!old.is_empty() && !old.ends_with('\n'))];
    let added = format!("{gap}{entries}");
    let new =
        format!("{old}{}", if old.contains("\r\n") { added.replace('\n', "\r\n") } else { added });
    // The file may be damaged already, or hold its declarations in an inline array.
    source::toml::parse::<serde_json::Value>(new.trim_start_matches('\u{feff}')).map_err(
        |problem| {
            let hint = "Mend the file, and write each of its entries as a `[[declaration]]` table.";
            Problem {
                message: format!("nothing can be added to this file: {}", problem.message),
                hint: hint.into(),
                ..problem
            }
            .error("cannot-declare", &layout.name(path))
        },
    )?;
    write_whole(path, new.as_bytes(), Existing::Replace)
        .map_err(|error| cannot_write(path, &error))?;
    Ok((path.clone(), entries))
}

fn entries(assessment: &Assessment, request: &Request) -> Result<String, Problem> {
    let Request { subject, reason, constraint, env, decision, expires, .. } = request;
    let project = assessment.project;
    if reason.trim().is_empty() {
        return Err(Problem::new(
            "the reason is empty",
            "Say why the release may ship with this failure.",
        ));
    } else if constraint.as_ref().is_some_and(|it| it.trim().chars().count() < SHORTEST_CONSTRAINT)
    {
        return Err(Problem::new(
            "the constraint is too short to tell one failure from another",
            "Give more of what the failure says.",
        ));
    } else if let Some(day) = expires.filter(|day| *day < project.config.policy.as_of) {
        return Err(Problem::new(
            format!("{day} has already passed"),
            "Give a later day to `--expires`.",
        ));
    } else if let Some(id) =
        decision.as_ref().filter(|id| project.spec.decisions.named(id).is_none())
    {
        return Err(Problem::new(
            format!("`{id}` is not a decision record"),
            "Give its id, such as ADR-0003.",
        ));
    }
    let (verdicts, check) = find(assessment, request)?;
    let constraints = declarable::constraints(
        verdicts,
        check,
        env.as_deref(),
        constraint.as_deref().map(str::trim),
    )?;
    let entry = |constraint: &str, is_partial| {
        let keys = [
            ("subject", Some(subject.id())),
            ("assertion", Some(&*check.id)),
            ("env", env.as_deref()),
            ("constraint", Some(constraint)),
            ("reason", Some(reason)),
            ("decision", decision.as_deref()),
        ];
        let lines = keys
            .into_iter()
            .filter_map(|(key, value)| Some(format!("{key} = {}\n", toml::Value::from(value?))));
        let lines: String = lines.chain(expires.map(|day| format!("expires = {day}\n"))).collect();
        format!("[[declaration]]\n{}{lines}", if is_partial { CAUTION } else { "" })
    };
    Ok(constraints.iter().map(|it| entry(&it.text, it.is_partial)).collect::<Vec<_>>().join("\n"))
}

fn find<'a>(
    assessment: &'a Assessment,
    Request { subject, check, .. }: &Request,
) -> Result<(&'a Verdicts<'a>, &'a Check<'a>), Problem> {
    const LISTED: &str = "`proofbook list checks` shows them all.";
    let verdicts =
        assessment.subjects.iter().find(|it| it.subject == *subject).ok_or_else(|| {
            let known = assessment.subjects.iter().map(|it| it.subject.id());
            Problem::new(
                format!("there is no evidence of {subject}"),
                suggest(subject.id(), known, LISTED),
            )
        })?;
    let found = verdicts.checks.iter().find(|it| it.spellings().any(|id| id == check)).ok_or_else(
        || {
            Problem::new(
                format!("{subject} has no check `{check}`"),
                suggest(check, verdicts.checks.iter().map(|it| &*it.id), LISTED),
            )
        },
    )?;
    Ok((verdicts, found))
}

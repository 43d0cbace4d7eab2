//! Annotations for GitHub Actions.

use super::terminal::inert;
use crate::assess::{Assessment, Finding, Gate};
use crate::config::{Layout, STORE};
use crate::diagnostic::Diagnostic;
use crate::route::url;
use crate::source::walk;

/// GitHub shows only the first few annotations; more would just flood the log.
const MOST: usize = 200;

pub fn gate(gate: &Gate, assessment: &Assessment) -> String {
    let level = |blocks| if blocks { "error" } else { "notice" };
    let answer = format!("{}. {}", gate.answer(), gate.because());
    let mut text = annotation(level(!gate.is_ready()), None, "proofbook gate", &answer);
    for trouble in gate.groups().flat_map(|group| group.troubles().into_iter().take(MOST)) {
        let finding = trouble.finding;
        let place = place_of(finding, assessment);
        let (topic, remedy) = (finding.topic(), finding.remedy);
        let more = match (finding.waiver, finding.commands.first()) {
            (Some(waiver), _) => waiver.terms(),
            _ if !finding.blocks() => String::new(),
            (_, Some(step)) => format!("{remedy} {}: {}", step.when_or_run(), step.line("")),
            (_, None) => remedy.into(),
        };
        let colon = if topic.is_empty() { "" } else { ": " };
        let others = trouble.others().map(|others| format!(" {others}")).unwrap_or_default();
        let message = format!("{topic}{colon}{}{others} {more}", finding.message);
        text += &annotation(level(finding.blocks()), place, finding.code.key(), &message);
    }
    text
}

pub fn diagnostics(diagnostics: &[Diagnostic], layout: &Layout) -> String {
    let each = diagnostics.iter().map(|diagnostic| {
        let Diagnostic { code, file, line, message, hint, .. } = diagnostic;
        let level = if diagnostic.is_error() { "error" } else { "warning" };
        annotation(level, place(file, *line, layout), code, &format!("{message}. {hint}"))
    });
    each.collect()
}

/// A finding that points at a test's report is placed at the test itself, since that is what a pull request shows.
fn place_of(finding: &Finding, assessment: &Assessment) -> Option<String> {
    let (file, subjects) = (finding.file?, &assessment.subjects);
    let own = finding.check.filter(|at| subjects[at.0].dossier.repository.is_none());
    let reported = own
        .map(|at| &subjects[at])
        .filter(|check| check.statements.iter().any(|said| said.file.name == file));
    match reported.and_then(|check| check.place()).filter(|(_, test)| test.path.can_be_linked) {
        Some((_, test)) => Some(from_top(&test.path.name, test.line.map(|line| line as usize))),
        None => place(file, finding.line, &assessment.project.config.layout),
    }
}

/// `None` for a file that no commit of the repository can have. `file` is from the project's root.
fn place(file: &str, line: Option<usize>, layout: &Layout) -> Option<String> {
    let path = url::join(&walk::relative(&layout.root, &layout.repository), file);
    let is_elsewhere = path.starts_with("../")
        || url::is_in(STORE, file)
        || layout.ignores.has(&layout.root.join(file));
    (!file.is_empty() && !is_elsewhere).then(|| from_top(&path, line))
}

fn from_top(path: &str, line: Option<usize>) -> String {
    format!(
        "file={},{}",
        property(path),
        line.map(|line| format!("line={line},")).unwrap_or_default()
    )
}

fn annotation(level: &str, place: Option<String>, title: &str, message: &str) -> String {
    format!("::{level} {}title={}::{}\n", place.unwrap_or_default(), property(title), data(message))
}

fn data(text: &str) -> String {
    inert(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

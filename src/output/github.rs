//! Annotations for GitHub Actions.

use super::terminal::inert;
use crate::assess::Gate;
use crate::config::Layout;
use crate::diagnostic::Diagnostic;
use crate::source::walk;

/// GitHub shows only the first few annotations; more would just flood the log.
const MOST: usize = 200;

pub fn gate(gate: &Gate, layout: &Layout) -> String {
    let level = |blocks| if blocks { "error" } else { "notice" };
    let answer = format!("{}. {}", gate.answer(), gate.because());
    let mut text = annotation(level(!gate.is_ready()), None, "proofbook gate", &answer);
    for trouble in gate.groups().flat_map(|group| group.troubles().into_iter().take(MOST)) {
        let finding = trouble.finding;
        let place = finding.file.and_then(|file| place(file, finding.line, layout));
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

/// GitHub wants paths from the top of the repository.
fn place(file: &str, line: Option<usize>, layout: &Layout) -> Option<String> {
    let path = crate::route::url::join(&walk::relative(&layout.root, &layout.repository), file);
    let line = line.map(|line| format!("line={line},")).unwrap_or_default();
    (!file.is_empty() && !path.starts_with("../"))
        .then(|| format!("file={},{line}", property(&path)))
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

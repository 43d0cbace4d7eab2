//! A comparison for a terminal.

use anstyle::AnsiColor;

use crate::assess::{Change, Comparison, Edit, Headline, Part, Piece, Section};
use crate::output::terminal::{BOLD, LISTED, entry, inert, left_out, style};
use crate::verdict::Tone;

pub fn of(comparison: &Comparison) -> String {
    let Headline { glyph, tone, words } = comparison.headline();
    let (lead, summary, span) = (style(tone), comparison.summary(), inert(&comparison.span()));
    let mut text = format!("{lead}{glyph} {words}.{lead:#} {summary}, {span}.\n");
    let doubt = style(Tone::Doubt);
    for caveat in comparison.caveats() {
        text += &format!("{doubt}?{doubt:#} {}\n", inert(&caveat));
    }
    for part in comparison.sections().chunk_by(|a, b| a.kind.part() == b.kind.part()) {
        let title = part[0].kind.part();
        if title != Part::Answer {
            text += &format!("\n{BOLD}── {} ──{BOLD:#}\n", title.title());
        }
        text.extend(part.iter().map(section));
    }
    text
}

fn section(Section { kind, count, lines }: &Section) -> String {
    let limit = if kind.part().is_regression() { usize::MAX } else { LISTED };
    let style = style(kind.tone());
    let listed: String = lines.iter().take(limit).map(line).collect();
    format!(
        "\n{style}{} ({count}){style:#}\n{listed}{}",
        kind.title(),
        left_out(lines.len(), limit)
    )
}

fn line(change: &Change) -> String {
    let words: Vec<_> = change.words().iter().map(marked).collect();
    let quote =
        if words.is_empty() { String::new() } else { format!("    “{}”\n", words.join(" ")) };
    entry(&change.topic(), &change.message) + &quote
}

/// Edits are marked as `git diff --word-diff` marks them, so that they show without colour too.
fn marked(Piece { edit, text }: &Piece) -> String {
    let (text, red, green) =
        (inert(text), AnsiColor::Red.on_default(), AnsiColor::Green.on_default());
    match edit {
        Edit::Same => text,
        Edit::Removed => format!("{red}[-{text}-]{red:#}"),
        Edit::Added => format!("{green}{{+{text}+}}{green:#}"),
    }
}

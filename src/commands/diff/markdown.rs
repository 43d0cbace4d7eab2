//! A comparison as a comment on a pull request.

use crate::assess::{Change, Comparison, Edit, Headline, Part, Piece};
use crate::output::markdown::{escape, item, shorten, with_code};

/// A list of more lines than this is folded.
const UNFOLDED: usize = 8;
/// A quotation stops at the first edit that begins past this size.
const QUOTE_BYTES: usize = 4000;

pub fn of(comparison: &Comparison) -> String {
    let Headline { glyph, words, .. } = comparison.headline();
    let (summary, span) = (comparison.summary(), escape(&comparison.span()));
    // The HTML comment lets a script find its earlier comment, and keeps a saved copy from counting as new code.
    let mut text = format!("## {glyph} {words} <!-- proofbook diff -->\n\n{summary}, {span}.\n");
    text.extend(comparison.caveats().iter().map(|caveat| format!("\n> {}\n", with_code(caveat))));
    let sections = comparison.sections();
    let mut lists: Vec<Vec<_>> =
        sections.iter().map(|section| section.lines.iter().map(line).collect()).collect();
    shorten(lists.iter_mut());
    let mut last_part = Part::Answer;
    for (section, lines) in sections.iter().zip(lists) {
        let (part, title, count) = (section.kind.part(), section.kind.title(), section.count);
        if std::mem::replace(&mut last_part, part) != part {
            text += &format!("\n### {}\n", part.title());
        }
        let list = lines.concat();
        text += &match lines.len() > UNFOLDED {
            true => format!(
                "\n<details><summary><b>{title} ({count})</b></summary>\n\n{list}\n</details>\n"
            ),
            false => format!("\n**{title} ({count})**\n\n{list}"),
        };
    }
    text
}

fn line(change: &Change) -> String {
    let mut quote = String::new();
    for piece in change.words() {
        if quote.len() > QUOTE_BYTES {
            quote += " …";
            break;
        }
        quote += &format!("{}{}", if quote.is_empty() { "" } else { " " }, marked(&piece));
    }
    // The quotation mark keeps a wording that starts with `-` or `1.` from becoming a list.
    let quote = if quote.is_empty() { quote } else { format!("  > “{quote}”\n") };
    item(&change.topic(), None, &with_code(&change.message)) + &quote
}

fn marked(Piece { edit, text }: &Piece) -> String {
    match edit {
        Edit::Same => escape(text),
        Edit::Removed => format!("<del>{}</del>", escape(text)),
        Edit::Added => format!("<ins>{}</ins>", escape(text)),
    }
}

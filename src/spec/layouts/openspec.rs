//! OpenSpec: a heading `### Requirement: Name`, with its text and scenarios.

use super::headings;
use crate::source::regex;
use crate::spec::definition::{Definition, Form};
use crate::spec::markdown::{Spanned, plain};
use crate::spec::slug::slug;

/// Whether a file belongs to a proposed or archived change, which defines nothing.
pub fn is_proposal(file: &str) -> bool {
    regex!("(?:^|/)changes/.+/specs/").is_match(file)
}

pub fn define(text: &str, events: &[Spanned<'_>]) -> Vec<Definition> {
    let all: Vec<_> = (headings(events).into_iter())
        .map(|(level, block)| (level, plain(block.inner), block.range))
        .collect();
    let name_in = |title: &str| {
        Some(regex!("^(?i-u:requirement)\\s*:\\s*(.+)").captures(title)?[1].trim().to_owned())
    };
    let (mut definitions, mut is_retired) = (Vec::new(), false);
    for (at, (level, title, range)) in all.iter().enumerate() {
        let Some(name) = name_in(title) else {
            if *level <= 2 {
                is_retired = title.starts_with("REMOVED ") || title.starts_with("RENAMED ");
            }
            continue;
        };
        let mut later = all[at + 1..].iter();
        let next = later.find(|(level, title, _)| *level <= 2 || name_in(title).is_some());
        let source = range.end..next.map_or(text.len(), |(_, _, next)| next.start);
        let first_scenario = all.get(at + 1).map_or(source.end, |(_, _, next)| next.start);
        let opening = &text[source.start..first_scenario];
        let definition = Definition::foreign(&slug(&name), range.start, Form::Block, source, text);
        definitions.extend((!is_retired).then(|| definition.titled(&name, opening)));
    }
    definitions
}

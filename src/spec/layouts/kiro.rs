//! Kiro: each numbered acceptance criterion under a heading `### Requirement 2`.

use pulldown_cmark::Tag;

use super::{level, lines};
use crate::source::regex;
use crate::spec::definition::{Definition, Form};
use crate::spec::markdown::{Block, Spanned, blocks, plain};

/// The requirement whose section is being read.
struct Section {
    number: String,
    level: u8,
    /// The place of its first criterion among the definitions.
    first: usize,
    last_criterion: u64,
    /// The level of its "Acceptance Criteria" heading, once that has been met.
    criteria_level: Option<u8>,
    is_past_criteria: bool,
}

pub fn define(text: &str, events: &[Spanned<'_>]) -> Vec<Definition> {
    let (mut definitions, mut open) = (Vec::new(), None::<Section>);
    for block in blocks(events) {
        if let Tag::List(Some(_)) = block.tag {
            if let Some(section) = open.as_mut().filter(|it| !it.is_past_criteria) {
                let items = blocks(block.inner);
                definitions.extend(items.filter_map(|item| section.criterion(&item, text)));
            }
            continue;
        }
        if let Some(section) = open.as_ref().filter(|it| !it.is_past_criteria) {
            definitions.extend(section.criteria_numbered_in_full(&block, text));
        }
        let (words, level) = (plain(block.inner), level(&block));
        // Kiro writes its headings in the language of its user.
        let titled = regex!(
            r"^(?:(?i-u:requirement|requisito|exigence|anforderung)|[\pL--[A-Za-z]]+)\s*([0-9]+(?:\.[0-9]+)*[A-Za-z]?)\b"
        );
        if let Some((found, level)) = titled.captures(&words).zip(level) {
            open = Some(Section {
                number: found[1].into(),
                level,
                first: definitions.len(),
                last_criterion: 0,
                criteria_level: None,
                is_past_criteria: false,
            });
        } else if let Some(section) = &mut open {
            if regex!("^(?i-u:acceptance criteria)").is_match(&words) {
                section.begin_criteria(level, &mut definitions);
            } else if level.is_some_and(|level| level <= section.level) {
                open = None;
            } else if let Some((level, criteria)) = level.zip(section.criteria_level) {
                section.is_past_criteria = level <= criteria;
            }
        }
    }
    definitions
}

impl Section {
    fn begin_criteria(&mut self, level: Option<u8>, definitions: &mut Vec<Definition>) {
        // A numbered list above the criteria was something else.
        if self.criteria_level.is_none() {
            definitions.truncate(self.first);
            self.last_criterion = 0;
        }
        (self.criteria_level, self.is_past_criteria) = (level.or(Some(u8::MAX)), false);
    }

    /// Some write `2.1` before each, in a bullet or on a line of its own. Markdown sees no numbered list there.
    fn criteria_numbered_in_full(&self, block: &Block, text: &str) -> Vec<Definition> {
        let numbered = |start: usize| {
            let found =
                regex!(r"^(?:[-*+] +)?(([0-9]+)\.[0-9]+)[.:]?\s").captures(&text[start..])?;
            (found[2] == self.number).then(|| (found[1].to_owned(), found[0].trim_end().len()))
        };
        let starts: Vec<_> = match block.tag {
            Tag::List(None) => blocks(block.inner).map(|item| item.range.start).collect(),
            Tag::Paragraph => lines(text, block.range.clone()).map(|line| line.0).collect(),
            _ => Vec::new(),
        };
        let found: Vec<_> = starts.into_iter().filter_map(|at| Some((at, numbered(at)?))).collect();
        let each = found.iter().enumerate().map(|(place, (start, (id, length)))| {
            let end = found.get(place + 1).map_or(block.range.end, |next| next.0);
            let form =
                if *block.tag == Tag::Paragraph { Form::Marker(*length) } else { Form::Block };
            Definition::foreign(id, *start, form, start + length..end, text)
        });
        each.collect()
    }

    /// It has the number that is written before it, unless that was used: some write `1.` throughout.
    fn criterion(&mut self, item: &Block, text: &str) -> Option<Definition> {
        let number = regex!(r"^\s*([0-9]+)[.)]").captures(&text[item.range.clone()])?;
        self.last_criterion = number[1].parse::<u64>().ok()?.max(self.last_criterion + 1);
        let id = format!("{}.{}", self.number, self.last_criterion);
        let source = item.range.start + number[0].len()..item.range.end;
        Some(Definition::foreign(&id, item.range.start, Form::Block, source, text))
    }
}

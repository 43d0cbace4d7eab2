//! mdBook's `SUMMARY.md`.

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

use super::Page;
use super::links::{Local, PageIndex};
use super::markdown::{self, Dialect, inside, plain};
use super::nav::{Nav, Node};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Problem};
use crate::route::url;
use crate::source::limits;
use crate::source::text::Lines;

pub const FILE: &str = "SUMMARY.md";

#[derive(Debug, Default, PartialEq)]
pub struct Item {
    pub title: String,
    /// From the source folder. `None` for a draft or a divider.
    pub path: Option<String>,
    /// How many lists it is in: 0 for a chapter without a number.
    pub depth: usize,
    /// A part's title, or a separator if the title is empty.
    pub is_divider: bool,
    pub line: usize,
}

pub fn parse(text: &str) -> Result<Vec<Item>, Problem> {
    let (events, lines) = (markdown::parse(text, Dialect::default()), Lines::new(text));
    let (mut items, mut depth, mut may_be_title) = (Vec::new(), 0usize, true);
    for (at, (event, range)) in events.iter().enumerate() {
        let item = |title| Item { title, depth, line: lines.at(range.start), ..Item::default() };
        match event {
            Event::Start(Tag::List(_)) => depth += 1,
            Event::End(TagEnd::List(_)) => depth = depth.saturating_sub(1),
            _ if depth > limits::NESTING => {
                return Err(limits::too_deep(limits::NESTING, "Flatten its lists.")
                    .at(lines.at(range.start)));
            }
            Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }) => {
                let is_title = std::mem::take(&mut may_be_title) && items.is_empty();
                if !is_title {
                    items.push(Item { is_divider: true, ..item(plain(inside(&events, at))) });
                }
            }
            Event::Rule => items.push(Item { is_divider: true, ..item(String::new()) }),
            Event::Start(Tag::Link { dest_url, .. }) => {
                let path = Local::new("", dest_url)
                    .map_or_else(|| dest_url.to_string(), |local| local.path);
                items.push(Item {
                    path: Some(path).filter(|path| !path.is_empty()),
                    ..item(plain(inside(&events, at)))
                });
            }
            _ => {}
        }
    }
    Ok(items)
}

pub fn navigation(
    items: &[Item],
    pages: &[Page],
    config: &Config,
    diagnostics: &mut Vec<Diagnostic>,
) -> Nav {
    let (index, file) = (PageIndex::new(pages), config.layout.name(&config.layout.src.join(FILE)));
    let (mut nav, mut open, mut numbers) = (Nav::default(), Vec::new(), Vec::<usize>::new());
    for item in items {
        let mut node =
            Node { title: item.title.clone(), is_divider: item.is_divider, ..Node::default() };
        match item.path.as_ref().map(|path| (path, index.find(path))) {
            Some((path, Some(page))) if nav.find(&pages[page].url).is_some() => {
                diagnostics.push(
                    Problem::new(format!("`{path}` is listed twice"), "Keep one entry.")
                        .at(item.line)
                        .error("duplicate-chapter", &file),
                );
            }
            Some((_, Some(page))) => node.url = Some(pages[page].url.clone()),
            Some((path, None)) => {
                let hint = if url::is_web(path) {
                    "A chapter is a file of the book."
                } else {
                    "Create the file, or write the entry as a draft: `[Title]()`."
                };
                let problem =
                    Problem::new(format!("the chapter `{path}` has no file"), hint).at(item.line);
                let report = if config.build.create_missing == Some(false) {
                    Problem::error
                } else {
                    Problem::warning
                };
                diagnostics.push(report(problem, "missing-chapter", &file));
            }
            None => {}
        }
        if item.depth > 0 && !item.is_divider {
            numbers.resize(item.depth.min(numbers.len() + 1), 0);
            numbers.last_mut().into_iter().for_each(|last| *last += 1);
            if !config.html.no_section_label {
                node.number = numbers.iter().map(|number| format!("{number}.")).collect();
            }
        }
        open.truncate(item.depth.saturating_sub(1));
        let added = nav.push(open.last().copied(), node);
        open.extend((item.depth > 0 && !item.is_divider).then_some(added));
    }
    nav
}

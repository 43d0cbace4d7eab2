//! A requirement or a decision that is written once, and that several pages show.
//!
//! A page repeats a definition by including the same file as another page, or by translating another page.
//! Only one page keeps the definition. Any other second use of an id is still a duplicate.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::definition::Definition;
use super::{Page, translations};
use crate::config::Config;

/// The position of a page, and the offset of a definition on that page.
type At = (usize, usize);

pub fn remove(pages: &mut [Page], config: &Config) {
    let mut translated = HashSet::default();
    for (at, original) in translations::originals(pages, config) {
        let defined: HashSet<_> = pages[original].outline.definitions.iter().map(name).collect();
        let again = pages[at].outline.definitions.iter().filter(|own| defined.contains(&name(own)));
        translated.extend(again.map(|definition| (at, definition.offset)));
        if pages[original].header.is_some() {
            pages[at].header = None;
        }
    }
    // Remove translated definitions before looking for repeated includes. If both were found at once, each step could
    // remove the copy that the other keeps.
    take_out(&translated, pages);
    take_out(&included_again(pages), pages);
}

fn take_out(repeats: &HashSet<At>, pages: &mut [Page]) {
    for (at, page) in pages.iter_mut().enumerate().filter(|_| !repeats.is_empty()) {
        page.outline.definitions.retain(|definition| !repeats.contains(&(at, definition.offset)));
    }
}

/// A definition's id, with the feature or the Tracey prefix that tells it from other definitions of that id.
type Name<'p> = (&'p str, Option<&'p str>);

fn name(Definition { id, details, .. }: &Definition) -> Name<'_> {
    (
        id,
        details
            .as_ref()
            .and_then(|details| details.folder.as_deref().or(details.prefix.as_deref())),
    )
}

/// One copy of a definition: on the page of its own file, or on a page that includes that file.
struct Appearance<'p> {
    at: At,
    include: Option<usize>,
    /// The definition's text, cut off where the included text ends.
    text: &'p str,
}

fn included_again(pages: &[Page]) -> HashSet<At> {
    let has_includes = pages.iter().any(|page| !page.includes.is_empty());
    let mut by_file = HashMap::<(&Path, Name), Vec<Appearance>>::default();
    for (index, page) in pages.iter().enumerate().filter(|_| has_includes) {
        for definition @ Definition { offset, source, .. } in &page.outline.definitions {
            // Take the last match, which is the innermost include, since a nested include is listed after its parent.
            let include = page.includes.iter().rposition(|file| file.range.contains(offset));
            let (file, end) = match include.map(|at| &page.includes[at]) {
                Some(include) => (&include.path, include.range.end),
                None => (&page.path, page.text.len()),
            };
            let text = page.text.get(*offset..end.min(source.end)).unwrap_or_default().trim();
            let appearance = Appearance { at: (index, *offset), include, text };
            by_file.entry((file, name(definition))).or_default().push(appearance);
        }
    }
    let mut repeats = HashSet::default();
    for all in by_file.values() {
        // A page may include only the first lines of a definition, so the longest copy is kept.
        let fullest = all.iter().rev().max_by_key(|one| (one.text.len(), one.include.is_none()));
        let Some(kept) = fullest else { continue };
        let others =
            all.iter().filter(|other| (other.at.0, other.include) != (kept.at.0, kept.include));
        let is_repeat = |other: &&Appearance| {
            without_margins(kept.text).starts_with(&without_margins(other.text))
        };
        repeats.extend(others.filter(is_repeat).map(|other| other.at));
    }
    repeats
}

/// A partial's lines take the margin of the tab, list item or quote that shows them, so copies may differ in margin.
fn without_margins(text: &str) -> String {
    text.split_inclusive('\n').map(|line| line.trim_start_matches([' ', '\t', '>'])).collect()
}

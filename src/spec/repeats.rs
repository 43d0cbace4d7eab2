//! A requirement or a decision that is written once, and that several pages show.
//!
//! A page repeats one by including the same file as another page, or by translating another page.
//! Only one page keeps the definition. Any other second use of an id is still a duplicate.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::definition::Definition;
use super::{Page, translations};
use crate::config::Config;

/// A page, and a definition among those of that page.
type At = (usize, usize);

pub fn remove(pages: &mut [Page], config: &Config) {
    let mut translated = HashSet::default();
    for (at, original) in translations::originals(pages, config).into_iter().enumerate() {
        let Some(original) = original else { continue };
        let defined: HashSet<_> = pages[original].outline.definitions.iter().map(name).collect();
        let own = pages[at].outline.definitions.iter().enumerate();
        translated.extend(own.filter(|(_, it)| defined.contains(&name(it))).map(|it| (at, it.0)));
        if pages[original].header.is_some() {
            pages[at].header = None;
        }
    }
    // One rule after the other, or each could remove the definition that the other one keeps.
    take_out(&translated, pages);
    take_out(&included_again(pages), pages);
}

fn take_out(repeats: &HashSet<At>, pages: &mut [Page]) {
    for (at, page) in pages.iter_mut().enumerate().filter(|_| !repeats.is_empty()) {
        let mut places = 0..;
        let is_kept = |_: &_| places.next().is_none_or(|place| !repeats.contains(&(at, place)));
        page.outline.definitions.retain(is_kept);
    }
}

/// Its id, with the feature or the Tracey prefix that tells it from others of that id.
type Name<'p> = (&'p str, Option<&'p str>);

fn name(definition: &Definition) -> Name<'_> {
    let details = definition.details.as_ref();
    (&definition.id, details.and_then(|it| it.folder.as_deref().or(it.prefix.as_deref())))
}

/// One appearance of a definition, by way of one include or on its file's own page.
struct Appearance<'p> {
    at: At,
    include: Option<usize>,
    /// As much of the definition as comes from its file.
    text: &'p str,
}

fn included_again(pages: &[Page]) -> HashSet<At> {
    let included: HashSet<_> =
        pages.iter().flat_map(|it| &it.includes).map(|it| &*it.path).collect();
    let mut by_file = HashMap::<(&Path, Name), Vec<Appearance>>::default();
    for (index, page) in pages.iter().enumerate().filter(|_| !included.is_empty()) {
        for (place, definition) in page.outline.definitions.iter().enumerate() {
            // A nested include comes after the one that holds it.
            let include =
                page.includes.iter().rposition(|it| it.range.contains(&definition.offset));
            let (file, end) = match include.map(|at| &page.includes[at]) {
                Some(include) => (&include.path, include.range.end),
                None => (&page.path, page.text.len()),
            };
            let text = page.text.get(definition.offset..end.min(definition.source.end));
            let appearance =
                Appearance { at: (index, place), include, text: text.unwrap_or_default().trim() };
            by_file.entry((file, name(definition))).or_default().push(appearance);
        }
    }
    let mut repeats = HashSet::default();
    for all in by_file.values() {
        // One page may include only the first lines, so the fullest stays.
        let Some(kept) = all.iter().rev().max_by_key(|it| (it.text.len(), it.include.is_none()))
        else {
            continue;
        };
        let is_repeat = |it: &&Appearance| {
            (it.at.0, it.include) != (kept.at.0, kept.include) && kept.text.starts_with(it.text)
        };
        repeats.extend(all.iter().filter(is_repeat).map(|it| it.at));
    }
    repeats
}

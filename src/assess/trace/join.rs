//! Which test in the source each reported name is.
//!
//! A name must fit a test exactly, word for word. Where it fits tests in several files, the closest
//! fit has it; and if they fit equally, none does.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::assess::model::{CheckId, SubjectId, Verdicts};
use crate::cite::{ANY, Item, Language, Role, SourceFile, joined};
use crate::source::keyword;

/// A source file's place among the sources, and an item's place in it.
pub type ItemId = (usize, usize);

pub struct Joins<'a> {
    files: &'a [SourceFile],
    /// By language, and then by the words of a name up to any that are computed.
    index: Vec<(Language, HashMap<String, Vec<Entry>>)>,
    /// The checks of each item, in order.
    pub checks: HashMap<ItemId, Vec<CheckId>>,
    /// For an item, another file with a test that fits one of its names as well as it does.
    pub rivals: HashMap<ItemId, usize>,
}

struct Entry {
    item: ItemId,
    /// The rest of its name, if part of that is computed.
    pattern: Option<String>,
    /// How much of its name is not computed.
    length: usize,
    is_whole: bool,
}

/// An item that a name fits.
struct Fit {
    /// How many of the name's words are left for a case, or for a test within the item.
    spare_words: usize,
    /// The higher is the closer.
    rank: (usize, bool, bool),
    item: ItemId,
}

impl<'a> Joins<'a> {
    pub fn new(files: &'a [SourceFile], subjects: &[Verdicts]) -> Self {
        let mut joins = Self {
            files,
            index: index(files),
            checks: HashMap::default(),
            rivals: HashMap::default(),
        };
        for (subject, verdicts) in SubjectId::each(subjects)
            .filter(|_| files.iter().any(|it| !it.verified_items().is_empty()))
        {
            let name = keyword(verdicts.subject.name());
            let found = verdicts.checks.par_iter().map(|check| {
                let files: BTreeSet<_> = check.cases().map(|case| case.file.as_deref()).collect();
                // One report may give the file that another leaves out.
                let named = files.iter().filter(|file| file.is_some() || files.len() == 1);
                named.flat_map(|file| joins.items(check.id.written(), *file, &name)).collect()
            });
            for (at, items) in found.collect::<Vec<Vec<_>>>().into_iter().enumerate() {
                for (item, rival) in items {
                    match rival {
                        Some(rival) => drop(joins.rivals.insert(item, rival)),
                        None => joins.checks.entry(item).or_default().push(CheckId(subject, at)),
                    }
                }
            }
        }
        joins
    }

    /// Those of the files that were parsed.
    pub fn languages(&self) -> impl Iterator<Item = Language> {
        self.index.iter().map(|it| it.0)
    }

    /// The items that `id` names, each with a rival's file if it has one. `subject` reported it.
    // Implements: PB-R37
    pub fn items(
        &self,
        id: &str,
        file: Option<&str>,
        subject: &str,
    ) -> Vec<(ItemId, Option<usize>)> {
        let mut fits = Vec::new();
        for (language, names) in &self.index {
            for reading in language.readings(id, file) {
                self.fit(&reading, names, subject, &mut fits);
            }
        }
        fits.sort_by_key(|fit| (fit.spare_words, std::cmp::Reverse(fit.rank), fit.item));
        let closest = fits.chunk_by(|a, b| a.spare_words == b.spare_words).flat_map(|alike| {
            let best = &alike[..alike.partition_point(|fit| fit.rank == alike[0].rank)];
            best.iter().map(move |fit| {
                let rival = best.iter().find(|other| self.are_rivals(fit, other));
                (fit.item, rival.map(|other| other.item.0))
            })
        });
        closest.collect()
    }

    /// Whether two tests that a name fits equally well are rivals, so that its result counts for
    /// neither.
    fn are_rivals(&self, fit: &Fit, other: &Fit) -> bool {
        let (file, (.., is_whole)) = (&self.files[fit.item.0], fit.rank);
        let verified = |(file, at): ItemId| self.files[file].verified_by(at);
        // A class may be written in several files. Its tests answer for themselves.
        if fit.item == other.item || file.items[fit.item.1].role == Role::Group {
            false
        } else if is_whole && file.language.is_some_and(Language::has_conditional_tests) {
            // Only one of them was compiled. If both cite the same, it does not matter which.
            !verified(fit.item).is_subset(&verified(other.item))
        } else {
            fit.item.0 != other.item.0
        }
    }

    fn fit(
        &self,
        reading: &str,
        names: &HashMap<String, Vec<Entry>>,
        subject: &str,
        fits: &mut Vec<Fit>,
    ) {
        let ends = reading.match_indices(' ').map(|(at, _)| at).chain([0, reading.len()]);
        for end in ends {
            let rest = reading[end..].trim_start();
            for entry in names.get(&reading[..end]).into_iter().flatten() {
                let file = &self.files[entry.item.0];
                let spare_words = match &entry.pattern {
                    Some(pattern) if matches(pattern, rest) => 0,
                    None if rest.is_empty() => 0,
                    None if file.items[entry.item.1].has_cases => rest.split(' ').count(),
                    _ => continue,
                };
                // In a repository of several packages, a suite may be named after its package's folder.
                let is_own_package =
                    file.package.as_deref().is_some_and(|it| keyword(it) == subject);
                let rank = (entry.length, is_own_package, entry.is_whole);
                fits.push(Fit { spare_words, rank, item: entry.item });
            }
        }
    }
}

fn index(files: &[SourceFile]) -> Vec<(Language, HashMap<String, Vec<Entry>>)> {
    let mut all = std::collections::BTreeMap::<_, HashMap<String, Vec<_>>>::new();
    for (place, file) in files.iter().enumerate() {
        let Some(language) = file.language else { continue };
        let verified = file.verified_items();
        let items = file.items.iter().enumerate();
        // A `describe` is not reported by itself.
        let may_be_reported = |item: &Item| item.role != Role::Group || item.has_cases;
        for (at, item) in items.filter(|(at, item)| {
            item.role == Role::Test || verified.contains(at) && may_be_reported(item)
        }) {
            for (home, spelling) in
                file.homes.iter().flat_map(|home| item.spellings.iter().map(move |it| (home, it)))
            {
                let mut name = joined(&home.words, spelling);
                let length = name.len() - name.matches(ANY).count();
                // A name of which nothing is known would fit every test.
                if name.chars().all(|c| c == ANY || c == ' ') {
                    continue;
                }
                let pattern = name.find(ANY).map(|computed| {
                    name.split_off(name[..computed].rfind(' ').unwrap_or(0)).trim_start().into()
                });
                let entry = Entry { item: (place, at), pattern, length, is_whole: home.is_whole };
                all.entry(language.family()).or_default().entry(name).or_default().push(entry);
            }
        }
    }
    all.into_iter().collect()
}

/// Whether `text` is `pattern`, with anything or nothing in place of each [`ANY`].
pub fn matches(pattern: &str, text: &str) -> bool {
    // A computed word may be empty, and then one of the spaces around it is gone.
    let mut pieces = pattern.split(ANY).map(str::trim);
    let inner = text.strip_prefix(pieces.next().unwrap_or_default());
    let inner = inner.and_then(|rest| rest.strip_suffix(pieces.next_back().unwrap_or_default()));
    inner
        .and_then(|inner| pieces.try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}

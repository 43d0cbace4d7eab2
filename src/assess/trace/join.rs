//! Finds the test in the source that each reported name stands for.
//!
//! A name must match a test word for word. If it matches tests in several files, the closest match gets the result.
//! Tests that match equally well are "lookalikes", and none of them gets the result. A title that is computed at run
//! time, such as a template string, could be any text, so it is taken to match as well as any other test.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use rayon::prelude::*;

use crate::assess::model::{CheckId, Verdicts};
use crate::cite::{ANY, Item, Language, Role, SourceFile, is_named_like_a_test, joined};
use crate::evidence::Fetched;
use crate::source::keyword;

/// A source file's position among the sources, and an item's position in that file.
pub type ItemId = (usize, usize);

/// An item that a reported name matches, and its lookalike: another test, if any, that the name matches as well.
type Match = (ItemId, Option<ItemId>);

/// The tests of one language, keyed by name. A name that is partly computed at run time is keyed by its fixed start.
type NameIndex = HashMap<String, Vec<IndexedName>>;

#[derive(Default)]
pub struct Joins<'a> {
    pub files: &'a [SourceFile],
    index: BTreeMap<Language, NameIndex>,
    /// The checks of each item, in order.
    pub checks: HashMap<ItemId, Vec<CheckId>>,
    /// For an item, another test that one of the item's reported names may stand for.
    pub lookalikes: HashMap<ItemId, ItemId>,
}

struct IndexedName {
    item: ItemId,
    /// The rest of the name from its first computed word on. `None` if no part of the name is computed.
    pattern: Option<String>,
    /// How many bytes of the name are fixed text. It is 0 for a wholly computed name, and for a title passed to an
    /// unknown function, as in `itOnLinux('caps')`. A name of length 0 can be a lookalike, but never gets a result.
    length: usize,
    is_whole: bool,
    /// Whether the name starts with its file or module.
    has_home: bool,
}

/// The subject whose report has a name.
pub struct Reporter<'a> {
    name: String,
    /// The other repository that the subject belongs to. Only that repository's tests can have the subject's results.
    repository: Option<&'a str>,
}

impl<'a> Reporter<'a> {
    pub fn of(Verdicts { subject, dossier, .. }: &Verdicts<'a>) -> Self {
        let own_name = dossier.repository.and_then(|other| other.own_name(subject));
        Self {
            name: keyword(own_name.unwrap_or(subject.name())),
            repository: dossier.repository.map(Fetched::name),
        }
    }

    pub fn may_have_run(&self, file: &SourceFile) -> bool {
        file.repository.as_deref() == self.repository
    }
}

/// An item that a reported name fits.
struct Candidate<'e> {
    /// How many words the reported name has after the item's own name, such as the parameter in `test_caps[2]`.
    spare_words: usize,
    is_own_package: bool,
    name: &'e IndexedName,
}

impl Candidate<'_> {
    /// How closely the name fits. A higher rank is a closer fit.
    fn rank(&self) -> (usize, (bool, bool)) {
        (self.name.length, self.rank_of_file())
    }

    fn rank_of_file(&self) -> (bool, bool) {
        (self.is_own_package, self.name.is_whole)
    }
}

impl<'a> Joins<'a> {
    pub fn new(files: &'a [SourceFile], subjects: &[Verdicts]) -> Self {
        let mut joins = Self { files, index: index(files), ..Self::default() };
        let has_cited_tests = files.iter().any(|file| !file.verified_items().is_empty());
        for verdicts in subjects.iter().filter(|_| has_cited_tests) {
            let reporter = Reporter::of(verdicts);
            let found = verdicts.checks.par_iter().map(|check| {
                let files: BTreeSet<_> = check.cases().map(|case| case.file.as_deref()).collect();
                // If only some of the reports give the test's file, match by those reports alone.
                let named = files.iter().filter(|file| file.is_some() || files.len() == 1);
                named.flat_map(|file| joins.items(check.id.written(), *file, &reporter)).collect()
            });
            for (check, items) in verdicts.checks.iter().zip(found.collect::<Vec<Vec<_>>>()) {
                for (item, lookalike) in items {
                    match lookalike {
                        Some(lookalike) => drop(joins.lookalikes.insert(item, lookalike)),
                        None => joins.checks.entry(item).or_default().push(check.at),
                    }
                }
            }
        }
        joins
    }

    /// The languages of the parsed files that have tests.
    pub fn languages(&self) -> impl Iterator<Item = Language> {
        self.index.keys().copied()
    }

    /// The items that the reported name `id` fits best, each with any lookalike.
    // Implements: PB-R37
    pub fn items(&self, id: &str, file: Option<&str>, reporter: &Reporter) -> Vec<Match> {
        let mut fits = Vec::new();
        for (language, names) in &self.index {
            for reading in language.readings(id, file) {
                self.fit(&reading, names, reporter, &mut fits);
            }
        }
        fits.sort_by_key(|fit| (fit.spare_words, std::cmp::Reverse(fit.rank()), fit.name.item));
        let closest = fits.chunk_by(|a, b| a.spare_words == b.spare_words).flat_map(|alike| {
            let best = alike.iter().take_while(|fit| fit.rank() == alike[0].rank());
            best.filter(|fit| fit.name.length > 0).map(move |fit| {
                let lookalike = alike.iter().find(|other| self.is_lookalike(fit, other));
                (fit.name.item, lookalike.map(|other| other.name.item))
            })
        });
        closest.collect()
    }

    /// Whether the reported name that matches `fit` could equally be that of `other`. If so, `fit` gets no result.
    fn is_lookalike(&self, fit: &Candidate, other: &Candidate) -> bool {
        let (own, theirs) = (fit.name.item, other.name.item);
        let file = &self.files[own.0];
        let item = &file.items[own.1];
        let family = |(file, _): ItemId| self.files[file].language.map(Language::family);
        let may_be_computed = (other.name.pattern.is_some() || other.name.length == 0)
            && family(own) == family(theirs)
            && other.name.has_home == fit.name.has_home
            && other.rank_of_file() >= fit.rank_of_file();
        let fits_as_well = other.rank() == fit.rank() || may_be_computed;
        // Of two tests with one name, as under `#[cfg]`, only one may have run. That is fine if they cite the same ids.
        let verified = |(file, at): ItemId| self.files[file].verified_by(at);
        let cites_more = || !verified(own).is_subset(&verified(theirs));
        // A group has no lookalike, because one class may be written in several files. Its tests are compared instead.
        if own == theirs || item.role == Role::Group || !fits_as_well {
            false
        } else if fit.name.is_whole && file.language.is_some_and(Language::has_conditional_tests) {
            cites_more()
        } else {
            // Tests in one file run together, so the report has both. But a test inside an `if` may not have run.
            own.0 != theirs.0 || item.is_conditional && cites_more()
        }
    }

    fn fit<'e>(
        &self,
        reading: &str,
        names: &'e NameIndex,
        reporter: &Reporter,
        fits: &mut Vec<Candidate<'e>>,
    ) {
        let ends = reading.match_indices(' ').map(|(at, _)| at).chain([0, reading.len()]);
        for end in ends {
            let rest = reading[end..].trim_start();
            for name in names.get(&reading[..end]).into_iter().flatten() {
                let file = &self.files[name.item.0];
                let spare_words = match &name.pattern {
                    _ if !reporter.may_have_run(file) => continue,
                    Some(pattern) if matches(pattern, rest) => 0,
                    None if rest.is_empty() => 0,
                    None if file.items[name.item.1].has_cases => rest.split(' ').count(),
                    _ => continue,
                };
                // In a repository of several packages, a suite may be named after its package's folder.
                let is_own_package = file
                    .package
                    .as_deref()
                    .is_some_and(|package| keyword(package) == reporter.name);
                fits.push(Candidate { spare_words, is_own_package, name });
            }
        }
    }
}

fn index(files: &[SourceFile]) -> BTreeMap<Language, NameIndex> {
    let mut all = BTreeMap::<_, NameIndex>::new();
    for (file_at, file) in files.iter().enumerate() {
        let Some(language) = file.language else { continue };
        let verified = file.verified_items();
        // Titles passed to unknown functions count only in test files, because minified code may name anything `it`.
        let has_titles = is_named_like_a_test(&file.name);
        // A group such as a `describe` block has no result of its own in a report.
        let may_be_reported = |item: &Item| item.role != Role::Group || item.has_cases;
        let items = file.items.iter().enumerate().filter(|(at, item)| {
            item.role == Role::Test
                || item.role == Role::Title && has_titles
                || verified.contains(at) && may_be_reported(item)
        });
        for (at, item) in items {
            for (mut name, home) in full_names(file, item) {
                let is_unknown =
                    item.role == Role::Title || name.chars().all(|c| c == ANY || c == ' ');
                let length = if is_unknown { 0 } else { name.len() - name.matches(ANY).count() };
                let pattern = name.find(ANY).map(|computed| {
                    name.split_off(name[..computed].rfind(' ').unwrap_or(0)).trim_start().into()
                });
                let (item, home) = ((file_at, at), &file.homes[home]);
                let (is_whole, has_home) = (home.is_whole, !home.words.is_empty());
                let indexed = IndexedName { item, pattern, length, is_whole, has_home };
                all.entry(language.family()).or_default().entry(name).or_default().push(indexed);
            }
        }
    }
    all
}

/// Each full name that a runner may give to `item`, with the index in `file.homes` of the prefix that names the file.
pub fn full_names(file: &SourceFile, item: &Item) -> impl Iterator<Item = (String, usize)> {
    file.homes.iter().enumerate().flat_map(|(at, home)| {
        item.spellings.iter().map(move |spelling| (joined(&home.words, spelling), at))
    })
}

/// Whether part of the item's name is only known when the test runs, as in a template string.
pub fn is_computed(item: &Item) -> bool {
    item.spellings.iter().any(|spelling| spelling.contains(ANY))
}

/// Whether `text` is `pattern`, with anything or nothing in place of each [`ANY`].
pub fn matches<'t>(pattern: &str, text: &'t str) -> bool {
    // Trim the fixed text between wildcards, because an empty computed word leaves one space where the pattern has two.
    let mut pieces = pattern.split(ANY).map(str::trim);
    let inner = text.strip_prefix(pieces.next().unwrap_or_default());
    let inner = inner.and_then(|rest| rest.strip_suffix(pieces.next_back().unwrap_or_default()));
    let after = |rest: &'t str, piece| Some(rest.split_once(piece)?.1);
    inner.is_some_and(|inner| pieces.try_fold(inner, after).is_some())
}

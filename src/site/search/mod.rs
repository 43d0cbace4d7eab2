//! The search index. Terms and text are split into small files, called shards. Each shard is a script,
//! because a page opened from `file://` can load nothing else.
//!
//! A query loads the directory, one shard for each word, and the text of the results shown.

mod document;
mod documents;

mod interner;
mod postings;
mod spelling;

use std::sync::Mutex;

use rayon::prelude::*;
use serde::Serialize;

use super::files::{Files, lock};
use crate::config::Book;
use crate::diagnostic::Fallible;
use crate::project::Project;
use crate::route::ASSETS;
use crate::terms::Language;
use interner::{Interner, rank};
use postings::{Occurrences, Postings};

pub use document::{Document, Role};
pub use documents::sections;

/// Each result and each word of a query may need another shard, so small shards keep the download small.
const SMALLEST_TEXT_SHARD: usize = 8000;
const SMALLEST_TERM_SHARD: usize = 4000;
/// Each file costs time to write, so a large site gets larger shards. They grow to keep their number at `FEW_SHARDS`,
/// until they reach `USUAL_SHARD` bytes. They grow again, without limit, to keep their number at `MANY_SHARDS`.
const FEW_SHARDS: usize = 256;
const USUAL_SHARD: usize = 16_000;
const MANY_SHARDS: usize = 800;
/// The quotes, commas and brackets in one term's row.
const ROW_MARKUP_BYTES: usize = 14;

/// Gives batches a fixed order, whichever thread finishes first: the specification's pages, then the checks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum BatchId {
    Pages(usize),
    Checks(usize),
}

pub struct Search {
    is_enabled: bool,
    /// How much text the pages have, in bytes.
    text: usize,
    /// One interner for each thread, so that no thread waits for another.
    interners: Vec<Mutex<Interner>>,
    batches: Mutex<Vec<Batch>>,
}

struct Batch {
    id: BatchId,
    occurrences: Occurrences,
    /// Each shard's name, how many documents it holds, and the digits that `document::profiles` gives for them.
    shards: Vec<(String, usize, String)>,
}

impl Search {
    pub fn new(project: &Project) -> Self {
        Self {
            is_enabled: project.config.html.search.is_enabled(),
            text: project.spec.pages.iter().map(|page| page.text.len()).sum(),
            interners: (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect(),
            batches: Mutex::default(),
        }
    }

    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    /// About how much text makes one shard.
    pub fn shard_bytes(&self) -> usize {
        self.shard_of_at_least(SMALLEST_TEXT_SHARD)
    }

    fn shard_of_at_least(&self, smallest: usize) -> usize {
        (self.text / FEW_SHARDS).clamp(smallest, USUAL_SHARD).max(self.text / MANY_SHARDS)
    }

    pub fn add(&self, files: &Files, id: BatchId, documents: &[Document]) -> Fallible<()> {
        let interner = rayon::current_thread_index().unwrap_or(0) % self.interners.len();
        let mut occurrences = Occurrences { interner, ..Occurrences::default() };
        let mut terms = lock(&self.interners[interner]);
        for document in documents {
            terms.index(document, &mut occurrences.all);
            occurrences.ends.push(occurrences.all.len());
        }
        drop(terms);
        occurrences.all.shrink_to_fit();
        let mut batch = Batch { id, occurrences, shards: Vec::new() };

        let size =
            |found: &Document| -> usize { found.row().iter().map(|field| field.len() + 3).sum() };
        // Shards of even size, so that no file is written for a small remainder.
        let (bytes, usual): (usize, _) = (documents.iter().map(size).sum(), self.shard_bytes());
        let count = ((bytes + usual / 2) / usual).max(1);
        for documents in by_size(documents, bytes / count + 1, size) {
            let name = match id {
                BatchId::Pages(batch_number) => format!("p{batch_number}-{}", batch.shards.len()),
                BatchId::Checks(batch_number) => format!("c{batch_number}-{}", batch.shards.len()),
            };
            write(files, &name, &documents.iter().map(Document::row).collect::<Vec<_>>())?;
            batch.shards.push((name, documents.len(), document::profiles(documents)));
        }
        lock(&self.batches).push(batch);
        Ok(())
    }

    /// Writes the shards of terms, and the directory of all shards.
    pub fn finish(&self, files: &Files, book: &Book) -> Fallible<()> {
        if !self.is_enabled {
            return Ok(());
        }
        let interners: Vec<_> = self
            .interners
            .iter()
            .map(|interner| std::mem::take(&mut *lock(interner)).into_terms())
            .collect();
        let (terms, ranks) = rank(&interners);
        let mut batches = std::mem::take(&mut *lock(&self.batches));
        batches.sort_by_key(|batch| batch.id);
        let texts: Vec<_> = batches.iter().flat_map(|batch| batch.shards.clone()).collect();

        let language = Language::of(book.language.as_deref());
        let occurrences = batches.into_iter().map(|batch| batch.occurrences).collect();
        let (postings, (kin, spellings)) = rayon::join(
            || Postings::new(occurrences, &ranks, terms.len()),
            || (language.kin(&terms), spelling::rows(&terms)),
        );

        // The rows for correcting typos have keys such as `!l06`, which sort before every term, so they come first.
        let rows: Vec<_> = (0..spellings.len() + terms.len()).collect();
        let row = |row: &usize| match row.checked_sub(spellings.len()) {
            Some(term) => [terms[term], postings.places(term), &kin[term], postings.emphases(term)],
            None => [&*spellings[*row].0, &spellings[*row].1, "", ""],
        };
        let size = |at: &usize| ROW_MARKUP_BYTES + row(at).map(str::len).iter().sum::<usize>();
        let shards = by_size(&rows, self.shard_of_at_least(SMALLEST_TERM_SHARD), size);
        shards.par_iter().enumerate().try_for_each(|(number, rows)| {
            write(files, &format!("w{number}"), &rows.iter().map(row).collect::<Vec<_>>())
        })?;
        let first_terms: Vec<_> = shards.iter().map(|rows| row(&rows[0])[0]).collect();
        let directory = serde_json::json!({
            "terms": first_terms,
            "texts": texts,
            "stopWords": language.stop_words,
            "ending": language.ending,
        });
        write(files, "index", &directory)
    }
}

/// Splits `items` into runs. A run ends with the item that takes the run's total size to `limit` or beyond.
pub fn by_size<T>(items: &[T], limit: usize, size: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut filled = 0;
    let runs = items.split_inclusive(|item| {
        filled += size(item);
        let is_full = filled >= limit;
        filled = if is_full { 0 } else { filled };
        is_full
    });
    runs.collect()
}

fn write(files: &Files, name: &str, data: &impl Serialize) -> Fallible<()> {
    files.put_call(&format!("{ASSETS}/search/{name}.js"), "proofbookShard", &(name, data))
}

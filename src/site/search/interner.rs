//! Gives each search term a number as documents are read. This is the hottest loop of a build.

use foldhash::HashMap;
use rayon::prelude::*;

use super::document::Document;
use super::postings::{FREQUENT, IN_HEADING, IN_OPENING, IN_TITLE, Occurrence};
use crate::terms;

/// A term is frequent in a document that has it this many times.
const FREQUENT_COUNT: u8 = 4;

#[derive(Default)]
pub struct Interner {
    /// The terms, by their numbers.
    terms: Vec<Box<str>>,
    /// The number of each term, by the term's key, which is the `u64` that `Self::key` gives.
    numbers: HashMap<u64, u32>,
    /// The key of each term that is too long to be its own key.
    long_keys: HashMap<Box<str>, u64>,
    /// For each term, the index of its latest entry in `occurrences`, and how often that entry's document has had the
    /// term so far. An index may be left over from an earlier batch of documents, so it is checked before use.
    latest: Vec<(u32, u8)>,
}

/// The top byte of a long term's key. UTF-8 never has the byte 0xff, so no short term's key has this top byte.
const LONG_KEY: u64 = 0xff << 56;

impl Interner {
    /// Adds an occurrence for each distinct term of `document`.
    pub fn index(&mut self, document: &Document, occurrences: &mut Vec<Occurrence>) {
        let mut keys = Vec::with_capacity(document.text.len() / 4 + 8);
        if (1..200).contains(&document.id.len()) {
            keys.push(self.key(&["=", &document.id.to_lowercase()].concat()));
        }
        let (opening, rest) = document.opening_and_rest();
        let id_end = keys.len();
        let [title_end, opening_end, _] = [&document.title, opening, rest].map(|text| {
            terms::each(text, |term| keys.push(self.key(term)));
            keys.len()
        });
        // The hash lookups have their own loop, so that the processor can overlap their cache misses.
        let numbers: Vec<_> = keys.into_iter().map(|key| self.number(key)).collect();
        let (first, of_title) =
            (occurrences.len(), if document.role.is_page() { IN_TITLE } else { IN_HEADING });
        for (at, term) in numbers.into_iter().enumerate() {
            let emphasis = if (title_end..opening_end).contains(&at) { IN_OPENING } else { 0 };
            let (latest, count) = &mut self.latest[term as usize];
            match occurrences
                .get_mut(*latest as usize)
                .filter(|seen| *latest as usize >= first && seen.term() == term)
            {
                Some(seen) => {
                    *count = count.saturating_add(1);
                    seen.repeat(if *count >= FREQUENT_COUNT { FREQUENT } else { emphasis });
                }
                None => {
                    let place = if at < id_end {
                        IN_TITLE
                    } else if at < title_end {
                        of_title
                    } else {
                        0
                    };
                    (*latest, *count) = (occurrences.len() as u32, 1);
                    occurrences.push(Occurrence::new(term, place, emphasis));
                }
            }
        }
    }

    /// A number that stands for `term`. A term of up to eight bytes is its own key, which is fast to compare.
    fn key(&mut self, term: &str) -> u64 {
        let bytes = term.as_bytes();
        match (bytes.first_chunk(), bytes.last_chunk()) {
            _ if bytes.len() > size_of::<u64>() => self.long_key(term),
            // Reads the first and the last four bytes, which may overlap. A loop is slower, as its end is mispredicted.
            (Some(start), Some(end)) => {
                let [start, end] = [start, end].map(|half| u64::from(u32::from_le_bytes(*half)));
                start | end << (8 * (bytes.len() - size_of::<u32>()))
            }
            _ => bytes.iter().rfold(0, |key, byte| key << 8 | u64::from(*byte)),
        }
    }

    fn long_key(&mut self, term: &str) -> u64 {
        if let Some(key) = self.long_keys.get(term) {
            return *key;
        }
        let key = LONG_KEY | u64::from(self.add(term));
        self.long_keys.insert(term.into(), key);
        key
    }

    fn number(&mut self, key: u64) -> u32 {
        if key >= LONG_KEY {
            return key as u32;
        }
        if let Some(number) = self.numbers.get(&key) {
            return *number;
        }
        let number = self.add(String::from_utf8_lossy(&key.to_le_bytes()).trim_end_matches('\0'));
        self.numbers.insert(key, number);
        number
    }

    fn add(&mut self, term: &str) -> u32 {
        self.terms.push(term.into());
        self.latest.push((0, 0));
        self.terms.len() as u32 - 1
    }

    pub fn into_terms(self) -> Vec<Box<str>> {
        self.terms
    }
}

/// Merges the threads' terms into one sorted list. Also gives, for each thread, each term's index in that list.
pub fn rank(by_thread: &[Vec<Box<str>>]) -> (Vec<&str>, Vec<Vec<u32>>) {
    let mut numbered = Vec::with_capacity(by_thread.iter().map(Vec::len).sum());
    for (thread, terms) in (0_u32..).zip(by_thread) {
        numbered.extend((0_u32..).zip(terms).map(|(number, term)| (&**term, thread, number)));
    }
    numbered.par_sort_unstable();
    let mut ranks: Vec<_> = by_thread.iter().map(|terms| vec![0; terms.len()]).collect();
    let mut terms = Vec::new();
    for (term, thread, number) in numbered {
        terms.extend((terms.last() != Some(&term)).then_some(term));
        ranks[thread as usize][number as usize] = terms.len() as u32 - 1;
    }
    (terms, ranks)
}

//! What search knows of the book's language.
//!
//! Words are stemmed only here, and each distinct word only once. The index keeps each word as it was
//! written, with the word's other forms, so the browser needs no stemmer.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;
use rust_stemmers::{Algorithm, Stemmer};

const ENGLISH_STOP_WORDS: &str = "a about am an and any are aren as at be because been being but by can \
    cannot could d did didn do does doesn doing don for from get gets got had happen happens has have he her here him \
    his how i if in into is isn it its just ll m many may me might much my no not of on or our re s shall \
    she should so some t than that the their them then there these they this those to us ve very was \
    wasn we were what when where whether which while who whom whose why will with won would you your";
const ENGLISH_ENDING: &str =
    "e?s|[ey]|i(e[sdr]|est|ly|ness)|.?(ed|ings?|ers?)|ly|(at)?ions?|ments?|able|ness";
/// In a language other than English, any last one to three letters may be a word's ending.
const ANY_ENDING: &str = ".{1,3}";

pub struct Language {
    algorithm: Option<Algorithm>,
    /// Words such as "the", which are dropped from a query unless the query has no other words.
    pub stop_words: &'static str,
    /// A regular expression for word endings. If the site lacks a word, search tries the word with other endings.
    pub ending: &'static str,
}

impl Language {
    /// `tag` is `book.language`, such as `pt-BR`.
    pub fn of(tag: Option<&str>) -> Self {
        let code = tag.and_then(|tag| tag.split(['-', '_']).next()).unwrap_or("en");
        let algorithm = match &*code.to_lowercase() {
            "ar" => Some(Algorithm::Arabic),
            "da" => Some(Algorithm::Danish),
            "de" => Some(Algorithm::German),
            "el" => Some(Algorithm::Greek),
            "en" => Some(Algorithm::English),
            "es" => Some(Algorithm::Spanish),
            "fi" => Some(Algorithm::Finnish),
            "fr" => Some(Algorithm::French),
            "hu" => Some(Algorithm::Hungarian),
            "it" => Some(Algorithm::Italian),
            "nb" | "nn" | "no" => Some(Algorithm::Norwegian),
            "nl" => Some(Algorithm::Dutch),
            "pt" => Some(Algorithm::Portuguese),
            "ro" => Some(Algorithm::Romanian),
            "ru" => Some(Algorithm::Russian),
            "sv" => Some(Algorithm::Swedish),
            "tr" => Some(Algorithm::Turkish),
            _ => None,
        };
        if algorithm == Some(Algorithm::English) {
            Self { algorithm, stop_words: ENGLISH_STOP_WORDS, ending: ENGLISH_ENDING }
        } else {
            Self { algorithm, stop_words: "", ending: ANY_ENDING }
        }
    }

    /// A function that gives a term's stem, such as "loan" for "loans". A term with a digit is its own stem.
    pub fn stemmer(&self) -> impl Fn(&str) -> Cow<str> + use<> {
        let stemmer = self.algorithm.map(Stemmer::create);
        move |term| match &stemmer {
            Some(stemmer) if term.chars().all(char::is_alphabetic) => stemmer.stem(term),
            _ => term.into(),
        }
    }

    /// For each term, the other terms with the same stem, such as "loans" for "loan". The first term with a stem lists
    /// all the others, and each of the others lists only the first.
    pub fn kin(&self, terms: &[&str]) -> Vec<String> {
        let mut kin = vec![String::new(); terms.len()];
        let stem = self.stemmer();
        let words =
            terms.par_iter().enumerate().filter(|(_, term)| term.chars().all(char::is_alphabetic));
        let stems: Vec<_> = words.map(|(at, word)| (at, stem(word))).collect();
        let mut firsts = HashMap::with_capacity(stems.len());
        for (at, stem) in stems.iter().filter(|(_, stem)| !stem.is_empty()) {
            let first = *firsts.entry(stem).or_insert(*at);
            if first != *at {
                let space = if kin[first].is_empty() { "" } else { " " };
                kin[first].extend([space, terms[*at]]);
                kin[*at].push_str(terms[first]);
            }
        }
        kin
    }
}

#[cfg(test)]
mod tests {
    use super::Language;

    #[test]
    fn the_forms_of_a_word_name_each_other_in_the_language_of_the_book() {
        let english = ["=leaks", "leak", "leaking", "leaks", "lean"];
        assert_eq!(Language::of(None).kin(&english), ["", "leaking leaks", "leak", "leak", ""]);
        assert_eq!(Language::of(Some("de-AT")).kin(&["haus", "hauser"]), ["hauser", "haus"]);
        assert_eq!(Language::of(Some("ja")).kin(&["leak", "leaks"]), ["", ""]);
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]
        #[test]
        fn no_word_upsets_a_stemmer(
            words in proptest::collection::vec("[a-zı]{1,9}|[α-ω]{1,9}|[а-я]{1,9}|[ء-ي]{1,9}|[a-zøα-ωа-я仕𠀀]{1,9}", 50),
        ) {
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            for code in "ar da de el en es fi fr hu it no nl pt ro ru sv tr".split(' ') {
                assert_eq!(Language::of(Some(code)).kin(&words).len(), words.len());
            }
        }
    }
}

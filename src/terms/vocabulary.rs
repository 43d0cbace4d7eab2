//! Numbers the stems of words, so that texts can be compared by the words that they share.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{Language, each};
use crate::words::regex;

type Stemmer = Box<dyn Fn(&str) -> Cow<str>>;

pub struct Vocabulary {
    stem: Stemmer,
    /// The number of each word's stem. `None` for a word such as "the", which tells nothing.
    words: HashMap<String, Option<usize>>,
    stems: HashMap<String, usize>,
}

impl Vocabulary {
    /// `tag` is `book.language`, such as `pt-BR`.
    pub fn new(tag: Option<&str>) -> Self {
        let language = Language::of(tag);
        let words = language.stop_words.split_whitespace().map(|word| (word.into(), None));
        Self {
            stem: Box::new(language.stemmer()),
            words: words.collect(),
            stems: HashMap::default(),
        }
    }

    /// How many stems there are. Each stem's number is below this.
    pub fn len(&self) -> usize {
        self.stems.len()
    }

    /// The number of each word's stem, in order. A name such as `lateFees` or `HTTPServer` is two words.
    pub fn terms(&mut self, text: &str) -> Vec<usize> {
        let joints = regex!("(?-u)([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z]{2})");
        let mut terms = Vec::new();
        each(&joints.replace_all(text, "$1$3 $2$4"), |word| terms.extend(self.number(word)));
        terms
    }

    fn number(&mut self, word: &str) -> Option<usize> {
        if let Some(known) = self.words.get(word) {
            return *known;
        }
        let next = self.stems.len();
        let number = *self.stems.entry((self.stem)(word).into()).or_insert(next);
        self.words.insert(word.into(), Some(number));
        Some(number)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_in_code_has_the_terms_of_its_words() {
        let mut vocabulary = super::Vocabulary::new(None);
        let words = vocabulary.terms("The late fee of an HTTP server was rounded");
        assert_eq!(words.len(), 5);
        assert_eq!(vocabulary.terms("lateFees::HTTPServer_rounds"), words);
    }
}

//! A search document is one possible result: a page, a section, a requirement or a check.

/// The characters that stand for the numbers 0 to 63 in the index.
pub const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// How many bytes of a document's text are kept for excerpts. The whole text is indexed.
const EXCERPT_SOURCE: usize = 6000;
/// An opening sentence is cut at this many bytes.
const LONGEST_OPENING: usize = 120;
/// For ranking, texts fall into eight classes by length: under twice this many bytes, under four times, and so on.
const SHORTEST_TEXT: usize = 40;
const LENGTH_CLASSES: usize = 8;

#[derive(Default)]
pub struct Document {
    /// An id such as `LEND-R4`. A query that equals the id ranks this document first.
    pub id: String,
    pub url: String,
    pub title: String,
    /// Where the document is, shown beside its title: a page's title, or the name of a subject.
    pub context: String,
    pub text: String,
    /// How many bytes at the start of `text` are shown but not indexed, because another document already indexes them.
    pub unindexed: usize,
    pub role: Role,
}

/// What kind of result a document is. `ROLES` in `static/proofbook/search-index.js` must have the same order.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Role {
    Check,
    #[default]
    Section,
    Requirement,
    /// Superseded or withdrawn.
    RetiredRequirement,
    Page,
    Decision,
    /// Known not to be in force: proposed, rejected, deprecated or superseded.
    RetiredDecision,
    Subject,
}

impl Role {
    /// Whether the document stands for a page. The documents that follow it, up to the next page,
    /// are parts of that page.
    pub fn is_page(self) -> bool {
        self >= Self::Page
    }
}

impl Document {
    /// What a result shows.
    pub fn row(&self) -> [&str; 4] {
        let text = &self.text[..self.text.floor_char_boundary(EXCERPT_SOURCE)];
        [&self.url, &self.title, &self.context, text]
    }

    /// The text to index, split after its first sentence, which tends to say what the rest is about.
    /// A requirement, a check and a very short text are not split.
    pub fn opening_and_rest(&self) -> (&str, &str) {
        let text = &self.text[self.unindexed..];
        let is_prose = self.role == Role::Section || self.role.is_page();
        if !is_prose || text.len() <= LONGEST_OPENING {
            return ("", text);
        }
        let start = &text[..text.floor_char_boundary(LONGEST_OPENING)];
        let end = start.find(". ").or_else(|| start.rfind(' '));
        text.split_at(end.unwrap_or(0))
    }

    /// Packs the document's role and length class into one of `DIGITS`, for ranking. A check always
    /// gets the digit for 0.
    fn profile(&self) -> char {
        let length = if self.role == Role::Check { 0 } else { self.text.len() / SHORTEST_TEXT };
        let class = (length.max(1).ilog2() as usize).min(LENGTH_CLASSES - 1);
        DIGITS[self.role as usize * LENGTH_CLASSES + class].into()
    }
}

/// The `profile` digit of each document. Every query loads this text, so the zeros for checks at its end are left out.
pub fn profiles(documents: &[Document]) -> String {
    let last = documents.iter().rposition(|document| document.role != Role::Check);
    documents[..last.map_or(0, |at| at + 1)].iter().map(Document::profile).collect()
}

//! One thing that can be found, and what the ranking is told about it.

/// The characters that stand for the numbers 0 to 63 in the index.
pub const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// How much of one document is kept for excerpts. All of it is indexed.
const EXCERPT_SOURCE: usize = 6000;
/// An opening sentence is cut at this many bytes.
const LONGEST_OPENING: usize = 120;
/// Lengths fall into eight classes: under twice this many bytes, under four times, and so on.
const SHORTEST_TEXT: usize = 40;
const LENGTH_CLASSES: usize = 8;

#[derive(Default)]
pub struct Document {
    /// What a query must equal for this to rank first.
    pub id: String,
    pub url: String,
    pub title: String,
    /// Where it is: a page's title, or a subject.
    pub context: String,
    pub text: String,
    /// How many bytes at the start of `text` are only shown, because another document holds them.
    pub unindexed: usize,
    pub role: Role,
}

/// `ROLES` in `static/proofbook/search-index.js` has the same order.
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
    /// Rejected, deprecated or superseded.
    RetiredDecision,
    Subject,
}

impl Role {
    /// Whether it is the top of a page. The documents that follow one are the parts of that page.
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
    /// That means nothing in a requirement, a check, or a text with little else.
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

    /// Its role and its length, as one digit. Every check gets the digit for zero.
    fn profile(&self) -> char {
        let length = if self.role == Role::Check { 0 } else { self.text.len() / SHORTEST_TEXT };
        let class = (length.max(1).ilog2() as usize).min(LENGTH_CLASSES - 1);
        DIGITS[self.role as usize * LENGTH_CLASSES + class].into()
    }
}

/// A digit for each document. Every query loads these, so the checks at the end are left out.
pub fn profiles(documents: &[Document]) -> String {
    let last = documents.iter().rposition(|it| it.role != Role::Check);
    documents[..last.map_or(0, |at| at + 1)].iter().map(Document::profile).collect()
}

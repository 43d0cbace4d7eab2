//! A requirement as one page writes it.

use std::ops::Range;

use super::markdown::plain_text;

/// Offsets are into the page's text.
pub struct Definition {
    pub id: String,
    /// Where its row, heading, list item or marker starts.
    pub offset: usize,
    /// The source of its wording.
    pub source: Range<usize>,
    pub form: Form,
    pub text: String,
    /// Whether its wording opens with emphasis, as that of a retired requirement does.
    pub is_marked: bool,
    /// `None` in our own syntax.
    pub details: Option<Box<Details>>,
}

/// Where a requirement's id is written, which is where the page shows its anchor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// In the first cell of a row.
    Row,
    /// At the start of a heading.
    Heading,
    /// Nowhere, or only in part. The page adds it to the heading, list item or paragraph.
    Block,
    /// In a marker of this many bytes, at the start of a line. The page shows the id in its place.
    Marker(usize),
}

/// What other tools' syntaxes say beyond the wording.
#[derive(Default)]
pub struct Details {
    pub role: Role,
    /// For a requirement of a feature, that feature's folder, from the project's root.
    pub folder: Option<String>,
    /// The heading that names it, if its syntax has one.
    pub title: String,
    pub revision: Option<u32>,
    /// The letters before a Tracey marker's bracket.
    pub prefix: Option<String>,
    /// The ids of its parents as they are written, each with its offset.
    pub covers: Vec<(String, usize)>,
    /// The types of item that must cite it, such as `utest`.
    pub needs: Vec<String>,
    pub is_draft: bool,
    pub is_rejected: bool,
    /// The source of the wording that `accepted.toml` may hold a hash of, where that is longer. An
    /// OpenSpec requirement once ran on through any heading that lacks `Requirement:`.
    pub former_source: Option<Range<usize>>,
}

/// Two things have an id in another tool's syntax, and are no requirement.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Requirement,
    /// A clause of Kiro's that describes a bug. Tests cite it, and nobody wants it to hold.
    Defect,
    /// A line of OpenFastTrace's that hands a need on. It `covers` one item, and has the new `needs`.
    Forward,
}

impl Definition {
    /// A definition in another tool's syntax, whose wording is `page[source]`.
    pub fn foreign(id: &str, offset: usize, form: Form, source: Range<usize>, page: &str) -> Self {
        let written = page.get(source.clone()).unwrap_or_default().trim_start();
        Self {
            id: id.into(),
            text: plain_text(written),
            is_marked: written.starts_with(['*', '_']),
            details: Some(Box::default()),
            offset,
            source,
            form,
        }
    }

    pub fn with(self, details: Details) -> Self {
        Self { details: Some(Box::new(details)), ..self }
    }

    /// Its words become those of a title and of the Markdown below it.
    pub fn titled(mut self, title: &str, body: &str) -> Self {
        self.details.get_or_insert_default().title = title.into();
        let text = match (title.trim_end_matches('.'), plain_text(body)) {
            ("", words) => words,
            (title, words) if words.is_empty() => title.into(),
            (title, words) => format!("{title}. {words}"),
        };
        Self { text, ..self }
    }
}

//! How a run's record lists untracked files: by hashes, so that their names stay private.

use crate::source::sha256;

/// Stands for a file, by 48 bits of a hash of its path and 48 bits of its git blob id. Records are published, and an
/// untracked file may be private, so no name is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark {
    pub path: u64,
    content: u64,
}

const MARK_DIGITS: usize = 12;

fn number(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok()
}

impl Mark {
    pub fn of(path: &[u8], blob: &str) -> Self {
        let path = number(&sha256(path, MARK_DIGITS)).unwrap_or(0);
        Self { path, content: blob.get(..MARK_DIGITS).and_then(number).unwrap_or(0) }
    }

    /// The mark that stands for no file at this mark's path.
    pub fn deleted(self) -> Self {
        Self { content: 0, ..self }
    }
}

/// A sorted list of marks, which a record holds as one string.
#[derive(Default)]
pub struct Marks(Vec<Mark>);

impl Marks {
    pub fn iter(&self) -> impl Iterator<Item = Mark> {
        self.0.iter().copied()
    }

    /// The mark that this list has for the same path as `mark`.
    pub fn at(&self, mark: Mark) -> Option<Mark> {
        self.0.binary_search_by_key(&mark.path, |own| own.path).ok().map(|at| self.0[at])
    }

    /// `None` if `text` is not a list of marks.
    pub fn parse(text: &str) -> Option<Self> {
        let mark = |word: &str| {
            let (path, content) = word.split_at_checked(MARK_DIGITS)?;
            Some(Mark { path: number(path)?, content: number(content)? })
        };
        text.split_ascii_whitespace().map(mark).collect()
    }

    /// The string that a record holds, or `None` if there are no marks.
    pub fn written(&self) -> Option<String> {
        let words: Vec<_> =
            self.iter().map(|mark| format!("{:012x}{:012x}", mark.path, mark.content)).collect();
        (!words.is_empty()).then(|| words.join(" "))
    }
}

impl FromIterator<Mark> for Marks {
    fn from_iter<T: IntoIterator<Item = Mark>>(marks: T) -> Self {
        let mut marks = Vec::from_iter(marks);
        marks.sort_unstable();
        Self(marks)
    }
}

//! What is kept of a source file: its items, and the citations on them. The file's text is not kept.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use super::language::Language;
use crate::spec::{DecisionId, Named, Provision};

/// A wildcard in one of an item's `spellings`, for text that is known only at run time, such as `${days}` in a title.
pub const ANY: char = '\0';
/// A wildcard for the start of a test's full name, such as its package. It is used in a `Home` or a reported name when
/// only one of the two gives that start.
pub const UNKNOWN_START: &str = "*";

#[derive(Default)]
pub struct SourceFile {
    /// The file's path from the project's root.
    pub name: String,
    pub path: PathBuf,
    /// `None` for a file that could not be parsed.
    pub language: Option<Language>,
    /// Why the file, or a part of it, was not parsed, such as "the code that starts at line 3 does not parse".
    pub why_unparsed: Option<String>,
    /// The hash of the file's text, to compare with the source that a mutation report embeds.
    pub hash: String,
    /// The first item stands for the whole file, and each item comes before the items inside it.
    pub items: Vec<Item>,
    pub citations: Vec<Citation>,
    /// The ways in which a runner may name this file.
    pub homes: Vec<Home>,
    /// The name of the nearest folder above the file that has a package's manifest.
    pub package: Option<String>,
    /// The name of the fetched repository that holds the file.
    pub repository: Option<String>,
}

/// A function, class, test or other named part of a file.
pub struct Item {
    pub name: String,
    pub role: Role,
    pub parent: Option<usize>,
    /// The item's bytes in the file, with its attributes or decorators.
    pub span: Range<usize>,
    /// The offset at which the item's name is written.
    pub name_at: usize,
    pub lines: RangeInclusive<usize>,
    /// Each name that a report may give the item within its file, as words: `TestLate test_caps` for a Python method.
    pub spellings: Vec<String>,
    /// Whether a reported name may go on after the item's own, as with a test's parameter cases or a module's tests.
    pub has_cases: bool,
    /// Whether the item is only a title with no body, as a `test.todo` is.
    pub is_todo: bool,
    /// Whether the file can be loaded without declaring the item, as when the item is inside an `if`.
    pub is_conditional: bool,
    pub docstring: Option<Range<usize>>,
    /// For a Rust module, the file that its `#[path]` names.
    pub mounts: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The item looks like a test. Only a report can show that it really is a test.
    Test,
    /// A title passed to an unknown function, as in `itOnLinux('caps', …)`, which might declare a test. If a cited
    /// test is also called "caps", a passing result could be that of either, so the pass is not credited.
    Title,
    /// A file, module, class or `describe`, which may hold tests.
    Group,
    Function,
    Other,
}

/// A prefix by which a report may name one source file, such as `tests.test_fees` for `tests/test_fees.py`.
#[derive(Clone)]
pub struct Home {
    pub words: String,
    /// Whether `words` is the file's full name. A match on a full name beats a match on a shortened name.
    pub is_whole: bool,
}

impl Home {
    pub fn whole(words: String) -> Self {
        Self { words, is_whole: true }
    }

    pub fn partial(words: String) -> Self {
        Self { words, is_whole: false }
    }
}

pub struct Citation {
    pub line: usize,
    pub verb: Verb,
    pub cited: Cited,
    pub on: On,
    /// The type of an OpenFastTrace citation, such as `utest`.
    pub artifact: Option<String>,
    /// The artifact types after `>>` in an OpenFastTrace tag, which must cover the tagged code in their turn.
    pub needs: Vec<String>,
}

impl Citation {
    fn item(&self) -> Option<usize> {
        if let On::Item(at) = self.on { Some(at) } else { None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Implements,
    Verifies,
    /// A malformed citation, such as `Verifies` with no colon. Its test can count against the requirement, as when it
    /// fails, but a pass is not evidence.
    MayVerify,
    /// Tracey's `depends` and `related`. proofbook checks only that the cited ids exist.
    Mentions,
}

impl Verb {
    pub(super) fn is_about_tests(self) -> bool {
        matches!(self, Self::Verifies | Self::MayVerify)
    }
}

#[derive(Clone)]
pub enum Cited {
    Requirement(Named),
    Decision(DecisionId),
    /// The cited id does not resolve. The text is part of a message, such as "A-R9, which no page defines".
    Nothing(String),
}

impl Cited {
    pub fn provision(&self) -> Option<Provision> {
        match self {
            Self::Requirement(named) => Some(Provision::Requirement(named.id)),
            Self::Decision(decision) => Some(Provision::Decision(*decision)),
            Self::Nothing(_) => None,
        }
    }
}

/// What a citation belongs to.
#[derive(Clone)]
pub enum On {
    Item(usize),
    Nothing,
    /// A tracker names a test that the file does not have.
    Missing(String),
    /// The citation lies in text that was not parsed, so the citation may not even be in a comment.
    Unparsed,
}

impl SourceFile {
    pub fn unparsed(path: &Path, name: String) -> Self {
        Self { name, path: path.into(), ..Self::default() }
    }

    /// The items that have a `Verifies:` citation, or a malformed one.
    pub fn verified_items(&self) -> BTreeSet<usize> {
        let verifying = self.citations.iter().filter(|citation| citation.verb.is_about_tests());
        verifying.filter_map(Citation::item).collect()
    }

    /// The requirements and decisions that the item at `at`, or an item around it, is said to verify.
    pub fn verified_by(&self, at: usize) -> BTreeSet<Provision> {
        let applies =
            |citation: &&Citation| self.outwards(at).any(|at| citation.item() == Some(at));
        let verifying = self.citations.iter().filter(|citation| citation.verb == Verb::Verifies);
        verifying.filter(applies).filter_map(|citation| citation.cited.provision()).collect()
    }

    /// The index `at`, and then the index of each item around that item.
    pub fn outwards(&self, at: usize) -> impl Iterator<Item = usize> + '_ {
        outwards(&self.items, at)
    }

    /// The index `at`, and then the index of each item inside that item.
    pub fn inwards(&self, at: usize) -> Range<usize> {
        inwards(&self.items, at)
    }

    /// The name of the function or test that a citation belongs to.
    pub fn item_name<'s>(&'s self, citation: &'s Citation) -> Option<&'s str> {
        match &citation.on {
            On::Item(at) if *at > 0 => Some(&self.items[*at].name),
            On::Missing(name) => Some(name),
            _ => None,
        }
    }
}

pub fn outwards(items: &[Item], at: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(at), |at| items[*at].parent)
}

pub fn inwards(items: &[Item], at: usize) -> Range<usize> {
    at..at + 1 + items[at + 1..].iter().take_while(|item| item.parent >= Some(at)).count()
}

//! One module for each language. It knows which nodes are tests, and how that language's runners name them.
//!
//! Tests and reported names are compared as lists of words, with three terms:
//!
//! - A *home* is one way in which a runner may name a file, such as `tests test_fees`.
//! - A *spelling* is one way in which it may name a test within its file.
//! - A *reading* is one way to turn a reported name into words.
//!
//! A name fits a test when one of its readings is a home followed by a spelling.

mod classes;
mod go;
mod python;
mod rust;
mod script;

use std::path::Path;

use tree_sitter::Node;

use super::model::{Home, Item, SourceFile};
use super::outline::{Outline, Visit};
use super::packages::Packages;
use crate::source::walk::extension;
pub use rust::mount_modules;
pub use script::is_named_like_a_test;

/// A wildcard at the start of a home or a reading, for words that only the other one has.
const UNKNOWN_START: &str = "*";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    Rust,
    Python,
    /// JavaScript, or TypeScript with JSX.
    Script,
    /// It writes a cast with angle brackets, so it needs a grammar without JSX.
    TypeScript,
    Go,
    Java,
    CSharp,
}

impl Language {
    pub fn of(name: &str) -> Option<Self> {
        Some(match &*extension(name) {
            "rs" => Self::Rust,
            "py" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" | "tsx" => Self::Script,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "go" => Self::Go,
            "java" => Self::Java,
            "cs" => Self::CSharp,
            _ => return None,
        })
    }

    /// The language whose runners report its tests.
    pub fn family(self) -> Self {
        if self == Self::TypeScript { Self::Script } else { self }
    }

    /// Whether a class can have the tests of another.
    pub fn has_inheritance(self) -> bool {
        matches!(self, Self::Python | Self::Java | Self::CSharp)
    }

    /// Whether two tests can have one full name, because the compiler is told to take only one.
    pub fn has_conditional_tests(self) -> bool {
        matches!(self, Self::Rust | Self::Go)
    }

    pub(super) fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Script => tree_sitter_typescript::LANGUAGE_TSX,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::CSharp => tree_sitter_c_sharp::LANGUAGE,
        }
        .into()
    }

    pub(super) fn visit(self) -> Visit {
        match self {
            Self::Rust => rust::visit,
            Self::Python => python::visit,
            Self::Script | Self::TypeScript => script::visit,
            Self::Go => go::visit,
            Self::Java | Self::CSharp => classes::visit,
        }
    }

    /// What can be settled only when all of a file's items are known.
    pub(super) fn finish(self, outline: &mut Outline, root: Node) {
        match self {
            Self::Rust => rust::finish(outline),
            Self::Python => python::finish(outline, root),
            Self::Script | Self::TypeScript => script::finish(outline),
            Self::Go => go::finish(outline),
            Self::Java | Self::CSharp => {}
        }
    }

    pub(super) fn may_have_tests(self, text: &str) -> bool {
        self.family() != Self::Script || script::may_have_tests(text)
    }

    /// Text that any file must hold to have a test that a report could name like `test`.
    pub(super) fn sign_of_namesake(self, test: &Item) -> Option<String> {
        match self.family() {
            // Any title may be computed, so every file with a test has to be parsed.
            Self::Script => Some(String::new()),
            Self::Go => go::sign_of_namesake(test),
            _ => Some(format!(" {}(", test.name)),
        }
    }

    /// The ways in which a runner may name `file`. `top` is that of its repository.
    pub(super) fn homes(self, file: &SourceFile, top: &Path, packages: &mut Packages) -> Vec<Home> {
        match self {
            Self::Rust => rust::homes(&file.path, top, packages),
            Self::Python => python::homes(&file.path, top),
            Self::Script | Self::TypeScript => script::homes(&file.path, top),
            Self::Go => go::homes(&file.path, top, packages),
            // Their tests are spelt with their package or namespace.
            Self::Java | Self::CSharp => vec![Home::whole(String::new())],
        }
    }

    /// The words that a reported `id` may stand for, if a test in this language has it.
    /// `file` is the one that the report gives.
    pub fn readings(self, id: &str, file: Option<&str>) -> Vec<String> {
        match self {
            Self::Rust => rust::readings(id),
            Self::Python => python::readings(id),
            Self::Script | Self::TypeScript => script::readings(id, file),
            Self::Go => go::readings(id),
            Self::Java | Self::CSharp => classes::readings(id),
        }
    }
}

/// `path`, then what is left of it after each `/`.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]))
}

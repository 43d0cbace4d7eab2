//! How much input is too much. `docs/limits.md` lists these for users.

use crate::diagnostic::Problem;

pub const MIB: u64 = 1024 * 1024;

/// A JSON, XML, CSV or log file.
pub const EVIDENCE_BYTES: u64 = 256 * MIB;
/// A TOML or YAML file, a template, or a page with its includes expanded.
pub const TEXT_BYTES: u64 = 16 * MIB;
/// A source file that holds a citation.
pub const SOURCE_BYTES: u64 = 2 * MIB;
/// The time to parse one source file.
pub const PARSE_SECONDS: u64 = 10;
/// An image or other file that is published as it is.
pub const ASSET_BYTES: u64 = 256 * MIB;
/// The bytes unpacked from one archive, together with the archives inside it.
pub const UNPACKED_BYTES: u64 = 256 * MIB;
pub const ARCHIVE_ENTRIES: usize = 10_000;
/// Archives within archives. A `.tar.gz` is two.
pub const ARCHIVE_NESTING: usize = 3;
/// The evidence branch, or another repository at one commit: both as it is sent and once it is unpacked.
pub const FETCHED_BYTES: u64 = 1024 * MIB;
pub const FETCHED_FILES: usize = 500_000;
/// How long a remote may stay silent.
pub const SILENT_SECONDS: u64 = 20;
/// How much of a file's start is looked at to tell whether it may be evidence.
pub const HEAD_BYTES: u64 = 8192;
/// Levels of XML elements, Markdown blocks, chapters or folders.
pub const NESTING: usize = 128;
/// Levels of raw HTML elements. This is higher than `NESTING`, because authors leave tags unclosed.
pub const HTML_NESTING: usize = 512;
/// Includes within includes.
pub const INCLUDE_DEPTH: usize = 10;
/// Includes expanded for one page.
pub const INCLUDES: usize = 1000;
/// Files under the `watch` of one plan.
pub const WATCHED_FILES: usize = 10_000;
/// The bytes that are read of the response body in an HTTP check.
pub const BODY_BYTES: u64 = 16 * MIB;
/// Ids in one range, such as `A1-R1..R9`.
pub const ID_RANGE: u64 = 1000;
/// The source of one diagram.
#[cfg(feature = "diagrams")]
pub const DIAGRAM_BYTES: usize = 50_000;
/// The number of `&` in one diagram. `a & b --> c & d` makes an edge for each pair, so the edges multiply.
#[cfg(feature = "diagrams")]
pub const DIAGRAM_JOINS: usize = 500;
/// The time to draw one diagram.
#[cfg(feature = "diagrams")]
pub const DIAGRAM_SECONDS: u64 = 10;
/// Larger code blocks, and blocks with a longer line, are shown without colours.
pub const HIGHLIGHT_BYTES: usize = 100_000;
pub const HIGHLIGHT_LINE_BYTES: usize = 2000;
/// The Markdown of all pages together, past which there is no print page.
pub const PRINT_BYTES: u64 = 4 * MIB;
/// The stack size for rendering, which recurses into diagrams and formulas. Their limits assume this size.
pub const STACK_BYTES: usize = 64 << 20;

pub fn check_size(bytes: u64, limit: u64) -> Result<(), Problem> {
    if bytes <= limit {
        return Ok(());
    }
    let message = format!("it is larger than the limit of {} MiB", limit / MIB);
    Err(Problem::new(message, "Split it into smaller files, or list it under `exclude`."))
}

pub fn too_much_fetched() -> String {
    format!("it is larger than the limit of {} MiB or {FETCHED_FILES} files", FETCHED_BYTES / MIB)
}

pub fn too_deep(limit: usize, hint: &'static str) -> Problem {
    Problem::new(format!("it is nested past the limit of {limit} levels"), hint)
}

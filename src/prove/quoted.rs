//! Telling what a failure says from the source code that a test runner prints beside it.

use std::path::PathBuf;

use crate::source::text;

/// Whether each line of `output` that holds `sought` only repeats a line of one of `files`.
///
/// For example, pytest prints `assert fee == 5, "wrong fee"` when a later line of that test fails.
pub fn is_only_in_source(sought: &str, output: &str, files: &[PathBuf]) -> bool {
    let mut printed: Vec<_> = output.lines().filter(|line| line.contains(sought)).collect();
    if printed.is_empty() {
        // The text spans several lines.
        return false;
    }
    // Without a quotation mark before the text, the line may be data that a real failure prints.
    let has_it_in_a_string = |line: &&str| {
        line.split_once(sought).is_some_and(|(before, _)| before.contains(['"', '\'', '`']))
    };
    for source in files.iter().filter_map(|file| text::read(file).ok()) {
        for line in source.lines().filter(has_it_in_a_string) {
            printed.retain(|printed| !printed.contains(line.trim()));
        }
    }
    printed.is_empty()
}

//! The parts of a test's id, and patterns that match a test by them.

use crate::words::regex;

/// The flags with which Jest and Vitest choose tests by their full names.
pub(super) const FULL_NAME_FILTERS: &[&str] = &["-t=", "--testNamePattern="];

/// The last part of `id`, such as `c` in `a::b > c`. A runner's filter may also match other tests with this title.
pub fn last_title(id: &str) -> &str {
    regex!("::| > | › ").split(id).last().unwrap_or(id)
}

/// Gives `a::b::c`, `b::c` and `c` for `a::b::c`, because an id does not say where a Rust test's own name starts.
pub(super) fn endings(id: &str) -> impl Iterator<Item = &str> {
    [id].into_iter().chain(id.match_indices("::").map(|(at, _)| &id[at + 2..]))
}

/// A regular expression for `text` in which any white space matches any other, because a report may change white space.
pub(super) fn literally(text: &str) -> String {
    text.split_whitespace().map(regex::escape).collect::<Vec<_>>().join(r"\s+")
}

/// A JavaScript regular expression that matches every name except those that one of `patterns` matches whole.
/// `own` is the user's filter. If there is one, a name must match the user's filter too.
pub(super) fn all_but(patterns: impl Iterator<Item = String>, own: Option<String>) -> String {
    let own = own.map(|own| format!(r"[\s\S]*?(?:{own})")).unwrap_or_default();
    format!(r"^(?!\s*(?:{})\s*$){own}", patterns.collect::<Vec<_>>().join("|"))
}

/// A pattern for the name that Jest and Vitest give the test `file::group > title`.
pub(super) fn full_name(id: &str) -> String {
    let titles = id.split_once("::").map_or(id, |(_, titles)| titles).split(" > ");
    titles.map(literally).collect::<Vec<_>>().join(r"\s+(?:>\s+)?")
}

/// A pattern that matches the whole of the name that Jest, Vitest and Mocha give the test `id`, and no other name.
pub(super) fn only_full_name(id: &str) -> String {
    format!(r"^\s*{}\s*$", full_name(id))
}

/// A filter that may be written as `/pattern/flags`, without the slashes and the flags.
pub(super) fn unslashed(filter: String) -> String {
    regex!("^/(.*)/[a-z]*$").replace(&filter, "$1").into()
}

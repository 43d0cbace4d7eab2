//! Globs over the ids of subjects and checks.

use globset::GlobSet;

use super::syntax::{compile, has_wildcard};
use crate::words::{one_line, regex};

/// A glob in which `*` also matches `/`.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    is_literal: bool,
    globs: Vec<GlobSet>,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        // Test ids hold brackets and braces (`test_rate[*]`), so the glob is also tried with those as plain text.
        let as_text: Vec<_> = text.split('*').map(globset::escape).collect();
        Self::spelt(text, has_wildcard(text), vec![text.to_owned(), as_text.join("*")])
    }

    /// A pattern over subjects. A bare name matches a subject of any kind: `unit` matches `suite/unit`.
    pub fn of_subjects(text: &str) -> Self {
        let of_any_kind = format!("*/{text}");
        match text.contains(['/', '*']) {
            // Some of the choices may be bare names, as in `{suite/unit,api}`.
            true if text.starts_with('{') => {
                Self::spelt(text, true, vec![text.into(), of_any_kind])
            }
            true => Self::new(text),
            false => Self::new(&of_any_kind),
        }
    }

    /// A pattern over checks. With no `*` or `?`, a final `[…]` is plain text: a test's parameter,
    /// as in `test_fee[1-2]`.
    pub fn of_checks(text: &str) -> Self {
        let has_parameter = text.ends_with(']') && !text.contains(['*', '?']);
        let Some(first) = text.find('[').filter(|_| has_parameter) else { return Self::new(text) };
        let (name, parameter) = text.split_at(closing_group(text).unwrap_or(first));
        Self::spelt(text, has_wildcard(name), vec![format!("{name}{}", globset::escape(parameter))])
    }

    /// The text of a pattern for [`Self::of_checks`] that names the check `id`, and that can be printed on one line.
    pub fn for_check(id: &str) -> String {
        if Self::of_checks(id).is_literal && one_line(id) == id {
            return id.into();
        }
        // Printing would merge or drop unusual white space, so a wildcard stands for each byte of it.
        let unusual = regex!(r"^\s+|\s+$|\s\s+|[\s\p{Cc}&&[^ ]]");
        let wildcards = |found: &regex::Captures| "?".repeat(found[0].len());
        let glob = unusual.replace_all(&globset::escape(id), wildcards).into_owned();
        // A final `[…]` would be taken for a test's parameter, so braces go round it.
        regex!(r"\[.\]$").replace(&glob, "{$0}").into()
    }

    fn spelt(text: &str, is_glob: bool, mut spellings: Vec<String>) -> Self {
        spellings.dedup();
        spellings.retain(|_| is_glob && text != "*");
        let globs = spellings.iter().filter_map(|glob| compile(glob, false)).collect();
        Self { text: text.into(), is_literal: !is_glob, globs }
    }

    /// The only id that the pattern matches, if the pattern has no wildcard.
    pub fn literal(&self) -> Option<&str> {
        self.is_literal.then_some(&self.text)
    }

    /// Substrings that every matching id must contain, such as `test_` and `_fee` for `test_*_fee`. None contains a
    /// `/`, because `**/` can match without a `/`. None comes from within brackets or braces.
    pub fn plain_pieces(&self) -> impl Iterator<Item = &str> {
        let is_bracket = |c| "[]{}".contains(c);
        let ends = [self.text.split(is_bracket).next(), self.text.rsplit(is_bracket).next()];
        let pieces = ends.into_iter().flatten().flat_map(|end| end.split(['*', '?', '/', '\\']));
        pieces.filter(|piece| !piece.is_empty())
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn matches(&self, id: &str) -> bool {
        self.text == "*" || self.text == id || self.globs.iter().any(|glob| glob.is_match(id))
    }
}

/// The offset of the `[` that pairs with the `]` at the end of `text`.
fn closing_group(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.rfind(|c| {
        depth += isize::from(c == ']') - isize::from(c == '[');
        depth == 0
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_crosses_slashes_and_brackets_may_be_text() {
        assert!(Pattern::new("*guarded").matches("feed.serve/guarded"));
        assert!(Pattern::new("t::rate[*]").matches("t::rate[0.1]"));
        assert!(Pattern::new("plugin/{a,b}").matches("plugin/b"));
        assert!(!Pattern::new("plugin/a").matches("plugin/ab"));
        let mixed = Pattern::of_subjects("{suite/u,v}");
        assert_eq!(
            ["suite/u", "suite/v", "suite/w"].map(|id| mixed.matches(id)),
            [true, true, false]
        );
    }

    #[test]
    fn the_pattern_for_one_check_matches_no_other() {
        let ids = [
            "a *", "a b", "a ?", "a {b,c}", "a c", "a [b] c", "a b c", "a  b ", "a\u{a0}b", "t[1]",
            "t{1}[1]", "t1[1]",
        ];
        for id in ids {
            let pattern = Pattern::of_checks(&Pattern::for_check(id));
            assert_eq!(
                Vec::from_iter(ids.into_iter().filter(|other| pattern.matches(other))),
                [id]
            );
        }
        assert_eq!(Pattern::for_check("t[1]"), "t[1]");
    }

    #[test]
    fn a_closing_bracket_is_a_parameter() {
        assert_eq!(Pattern::of_checks("t::cap[a[0]]").literal(), Some("t::cap[a[0]]"));
        assert!(!Pattern::of_checks("t::cap[25]").matches("t::cap2"));
        assert!(Pattern::of_checks("t::{cap,fee}[25]").matches("t::fee[25]"));
        assert!(Pattern::of_checks("t::cap[25]*").matches("t::cap2"));
    }
}

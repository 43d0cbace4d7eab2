//! Globs over the ids of subjects and checks.

use globset::{GlobBuilder, GlobMatcher};

/// A glob in which `*` also matches `/`.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    globs: Vec<GlobMatcher>,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let mut pattern = Self { text: text.into(), globs: Vec::new() };
        if pattern.literal().is_none() && text != "*" {
            // Test ids hold brackets and braces (`test_rate[*]`), so try those as text too.
            let as_text: Vec<_> = text.split('*').map(globset::escape).collect();
            let mut spellings = vec![text.to_owned(), as_text.join("*")];
            spellings.dedup();
            pattern.globs = spellings.iter().filter_map(|glob| compile(glob)).collect();
        }
        pattern
    }

    /// The one id that this matches, if it has no wildcard.
    pub fn literal(&self) -> Option<&str> {
        (!self.text.contains(['*', '?', '[', '{'])).then_some(&self.text)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn matches(&self, id: &str) -> bool {
        self.text == "*" || self.text == id || self.globs.iter().any(|glob| glob.is_match(id))
    }
}

fn compile(glob: &str) -> Option<GlobMatcher> {
    // `compile_matcher` panics when the regex outgrows its limits.
    const LONGEST: usize = 1000;
    const MOST_BRACES: usize = 20;
    if glob.len() > LONGEST || glob.matches('{').count() > MOST_BRACES {
        return None;
    }
    Some(GlobBuilder::new(glob).backslash_escape(false).build().ok()?.compile_matcher())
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
    }
}

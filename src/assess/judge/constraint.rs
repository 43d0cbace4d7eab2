//! Whether a failure says what a declaration's constraint names.

use super::gist;
use crate::runners::output::error_lines;
use crate::runners::results::Failure;
use crate::source::regex;

/// How many bytes before a match are looked at, to see whether it starts within a number.
const LOOK_BEHIND: usize = 4;

/// Where a constraint is sought: a failure's message, type and error lines, and not the source printed around them.
pub struct Said<'f> {
    pub failure: &'f Failure,
    written: [String; 3],
    /// Each text as it was written, and also as it is shown if that differs.
    with_gaps: Vec<String>,
}

impl<'f> Said<'f> {
    pub fn new(failure: &'f Failure) -> Self {
        let texts = [&failure.message, &failure.kind, &failure.trace];
        let written = texts.map(|it| error_lines(it.written()));
        let shown = texts.into_iter().filter(|it| it.is_redacted()).map(|it| error_lines(it));
        let with_gaps = written.iter().cloned().chain(shown).map(|it| gist::of_text(&it)).collect();
        Self { failure, written, with_gaps }
    }

    /// A `…` in the constraint stands for one thing that changes between runs, and for nothing else.
    pub fn holds(&self, constraint: &str) -> bool {
        let is_in = |texts: &[String]| texts.iter().any(|text| holds_whole(text, constraint));
        is_in(&self.written) || constraint.contains(gist::GAP) && is_in(&self.with_gaps)
    }
}

/// A number at either end of `constraint` matches only a whole number: `0.37` is not `0.3799`.
fn holds_whole(text: &str, constraint: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let starts_a_number = regex!(r"(?:[0-9]\.?|(?:^|[^A-Za-z0-9_)-])-)\z");
    let ends_a_number = regex!(r"\A(?:\.?[0-9]|[eE][+-]?[0-9])");
    let mut from = 0;
    while let Some(start) =
        text.get(from..).and_then(|rest| rest.find(constraint)).map(|at| from + at)
    {
        let before = &text[text.floor_char_boundary(start.saturating_sub(LOOK_BEHIND))..start];
        let is_cut_before = constraint.starts_with(is_digit) && starts_a_number.is_match(before);
        let is_cut_after = constraint.ends_with(is_digit)
            && ends_a_number.is_match(&text[start + constraint.len()..]);
        if !is_cut_before && !is_cut_after {
            return true;
        }
        from = text.ceil_char_boundary(start + 1);
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::verdict::Scrubber;

    fn says(trace: &str, constraint: &str) -> bool {
        let failure = Failure { trace: Scrubber::default().text(trace), ..Failure::default() };
        Said::new(&failure).holds(constraint)
    }

    #[test]
    fn a_number_matches_only_a_whole_number() {
        for text in ["got 0.3799", "got 10.37", "got -0.37", "got 0.37e5", "v1.0.37"] {
            assert!(!says(text, "0.37"), "{text}");
        }
        for text in ["got 0.37.", "(0.37)", "0.3799 != 0.37", "range 1-0.37", "0.37ms"] {
            assert!(says(text, "0.37"), "{text}");
        }
    }

    #[test]
    fn source_and_stacks_are_not_what_a_failure_says() {
        for trace in [
            "def test_fee():\n>       assert fee() == 1, 'too dear'\nE       OSError: no disk\n\nt.py:2: OSError",
            "OSError: no disk\n\n  1 | // too dear\n> 2 | expect(fee(), 'too dear')\n    |   ^\n    at too dear (a.js:2:1)",
            "Traceback:\n  File \"t.py\", line 2, in test\n    assert fee(), 'too dear'\nOSError: no disk",
        ] {
            assert!(says(trace, "OSError: no disk") && !says(trace, "too dear"), "{trace}");
        }
    }
}

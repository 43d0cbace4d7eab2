//! Finding the ids of requirements and decisions in text.

use std::borrow::Cow;
use std::ops::Range;

use regex::Regex;

use crate::config::Config;
use crate::source::{limits, spaces};
use crate::words::regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdKind {
    Requirement,
    Decision,
    /// A word such as `loan.due`, which may be an id in another tool's syntax. Most such words are not ids.
    Possible,
}

/// The ids in `text`, in order.
pub fn find(text: &str, config: &Config) -> Vec<(Range<usize>, IdKind)> {
    let mut found = ours(text, &config.requirement_id);
    if !config.layout.specs.is_empty() {
        let count = found.len();
        for word in possible(text) {
            let next = found[..count].partition_point(|(known, _)| known.end <= word.start);
            if found[..count].get(next).is_none_or(|(known, _)| known.start >= word.end) {
                found.push((word, IdKind::Possible));
            }
        }
        found.sort_by_key(|(range, _)| range.start);
    }
    found
}

/// The plain character that `c` looks like, or `None` if `c` is invisible. Word processors replace a hyphen with a
/// non-breaking hyphen and a space with a no-break space, and add invisible characters.
fn look_of(c: char) -> Option<char> {
    match c {
        '\u{2010}'..='\u{2012}' | '\u{2212}' | '\u{fe63}' | '\u{ff0d}' => Some('-'),
        _ => spaces::look_of(c),
    }
}

/// `text` with plain hyphens and spaces and no invisible characters, so that ids which look the same are equal.
pub fn as_it_looks(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.chars().filter_map(look_of).collect() }
}

/// The requirement id at the start of `text`: first as [`as_it_looks`] gives it, and then exactly as it was typed.
pub fn leading_as_typed<'a>(text: &'a str, pattern: &Regex) -> Option<(String, &'a str)> {
    if let Some(id) = leading(text, pattern) {
        return Some((id.into(), id));
    }
    let id = leading(as_it_looks(text).trim_start(), pattern)?.to_owned();
    let text = text.trim_start_matches(|c| look_of(c).is_none_or(|seen| seen == ' '));
    let mut seen = text.char_indices().filter(|(_, c)| look_of(*c).is_some());
    let (at, last) = seen.nth(id.chars().count() - 1)?;
    Some((id, &text[..at + last.len_utf8()]))
}

/// The words in `text` that may be ids in another tool's syntax.
pub fn foreign<'t>(text: &'t str, config: &Config) -> impl Iterator<Item = &'t str> {
    let words = find(text, config).into_iter().filter(|(_, kind)| *kind == IdKind::Possible);
    words.map(|(range, _)| &text[range])
}

/// `A-R02` is `A-R` and `02`.
pub fn split_number(id: &str) -> (&str, &str) {
    id.split_at(id.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

/// The id `model` with another number, which is padded with zeros if the model's number is.
pub fn renumbered(model: &str, number: u64) -> String {
    let (series, digits) = split_number(model);
    let width = if digits.starts_with('0') { digits.len() } else { 0 };
    format!("{series}{number:0width$}")
}

/// Whether a character can be part of an id in some syntax.
pub fn is_id_character(c: char) -> bool {
    c.is_alphanumeric() || "_.~/+-".contains(c)
}

/// The words that have a separator within them, as the ids of other tools do.
fn possible(text: &str) -> impl Iterator<Item = Range<usize>> {
    let first_cue = text.find("Requirement");
    let words = regex!(r"\w+(?:[.~/+-]+\w+)+").find_iter(text).map(|word| word.range());
    // A number such as "2.1" may be a Kiro id only if the word "Requirement" comes earlier in the text.
    let is_number = |word: &str| word.chars().all(|c| c.is_ascii_digit() || c == '.');
    let follows_cue = move |start| first_cue.is_some_and(|cue| cue < start);
    words.filter(move |word| !is_number(&text[word.clone()]) || follows_cue(word.start))
}

/// The ids of decisions, and the ids of requirements that match `pattern`.
fn ours(text: &str, pattern: &Regex) -> Vec<(Range<usize>, IdKind)> {
    let mut found: Vec<_> =
        requirements(text, pattern).map(|range| (range, IdKind::Requirement)).collect();
    if text.contains("ADR") {
        found.extend(decisions(text).map(|range| (range, IdKind::Decision)));
        found.sort_by_key(|(range, _)| range.start);
        found.dedup_by(|next, last| next.0.start < last.0.end);
    }
    found
}

/// `ADR-7`, `ADR #7`, or with a series `SHOP-ADR-Till-0007`.
fn decisions(text: &str) -> impl Iterator<Item = Range<usize>> {
    let id = regex!("(?:[A-Z][A-Z0-9]*-)*ADR(?:(?:-[A-Z][A-Za-z0-9]*)+-|[- \u{a0}]?#?)[0-9]{1,5}");
    id.find_iter(text).map(|id| id.range()).filter(|range| stands_alone(text, range.clone()))
}

/// The decision's id with which `text` starts.
pub fn leading_decision(text: &str) -> Option<&str> {
    decisions(text).next().filter(|range| range.start == 0).map(|range| &text[range])
}

fn requirements<'a>(text: &'a str, pattern: &'a Regex) -> impl Iterator<Item = Range<usize>> + 'a {
    // `A-R1.2` is not `A-R1`.
    let goes_on = |end: usize| matches!(text.as_bytes()[end..], [b'.', b'0'..=b'9', ..]);
    let found = pattern.find_iter(text).map(|id| id.range());
    found.filter(move |id| !id.is_empty() && stands_alone(text, id.clone()) && !goes_on(id.end))
}

/// The word with which `text` starts, if that word is an id with a suffix, as `A-R1.2` and `A-R1b` are.
pub fn leading_sub_id<'a>(text: &'a str, pattern: &Regex) -> Option<&'a str> {
    let id = pattern.find(text).filter(|id| id.start() == 0 && !id.is_empty())?;
    let more = regex!(r"^(?:(?:\.[0-9]+)+[a-z]?|[a-z])(?-u:\b)").find(&text[id.end()..])?;
    Some(&text[..id.end() + more.end()])
}

/// The short id with which `text` starts, and the whole id that it stands for: after `A-R1`, `R2` is `A-R2`.
pub fn short_after<'a>(previous: &str, text: &'a str) -> Option<(&'a str, String)> {
    let short = regex!(r"^[A-Z]+[0-9]+(?-u:\b)").find(text)?.as_str();
    let (series, (letters, number)) = (split_number(previous).0, split_number(short));
    let is_of_the_series = series.strip_suffix(letters)?.ends_with(['-', '_']);
    (is_of_the_series && !text[short.len()..].starts_with('-'))
        .then(|| (short, format!("{series}{number}")))
}

/// Whether `range` is a whole word. Only ASCII continues a word: Chinese and Japanese put no space around an id.
fn stands_alone(text: &str, range: Range<usize>) -> bool {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    !text[..range.start].ends_with(in_word) && !text[range.end..].starts_with(in_word)
}

/// The requirement id with which `text` starts.
pub fn leading<'a>(text: &'a str, pattern: &Regex) -> Option<&'a str> {
    requirements(text, pattern).next().filter(|range| range.start == 0).map(|range| &text[range])
}

/// The id, or the range written with `..`, with which `text` starts.
pub fn leading_range<'a>(text: &'a str, pattern: &Regex) -> Option<&'a str> {
    let id = leading(text, pattern)?;
    let rest = regex!(r"^\.\.[A-Z0-9_-]*[0-9]").find(&text[id.len()..]);
    Some(&text[..id.len() + rest.map_or(0, |rest| rest.end())])
}

/// An id that some prose names.
pub struct Listed {
    pub id: String,
    /// Whether the id is between the ends of a range, where the numbering may have a gap.
    pub is_inside_range: bool,
}

/// The requirement ids in prose, with ranges ("A1-R1..R3", "A1-R1 to A1-R3") and lists ("A1-R1 and R2") spelt out.
pub fn named(text: &str, pattern: &Regex) -> Vec<Listed> {
    let range_end = regex!(r"^(?: ?(?:\.\.|…|–) ?| (?:to|through) )([A-Z][A-Z0-9_-]*[0-9])");
    let separator = regex!(r"^(?: ?[,/&+] ?(?:and |or )?| (?:and|or) )");
    let (text, mut ids) = (as_it_looks(text), Vec::new());
    for found in requirements(&text, pattern) {
        let mut next = Some((text[found.clone()].to_owned(), &text[found.end..]));
        while let Some((first, rest)) = next {
            let range = range_end.captures(rest).and_then(|last| {
                Some((between(&first, &last[1]).ok()?, &rest[last.get_match().end()..]))
            });
            let (range, rest) = range.unwrap_or_else(|| (vec![first.clone()], rest));
            let inside = 1..range.len() - 1;
            let each = range.into_iter().enumerate();
            ids.extend(each.map(|(at, id)| Listed { id, is_inside_range: inside.contains(&at) }));
            next = separator.find(rest).and_then(|gap| {
                let (short, id) = short_after(&first, &rest[gap.end()..])?;
                Some((id, &rest[gap.end() + short.len()..]))
            });
        }
    }
    ids
}

/// The one id in `written`, or all ids of a range such as `A1-R1..R3`. An error reads like "not a range such as…".
pub fn expand(written: &str) -> Result<Vec<String>, String> {
    match written.split_once("..") {
        Some((first, last)) => between(first.trim(), last.trim_start_matches(['.', '=']).trim()),
        None => Ok(vec![written.into()]),
    }
}

fn between(first: &str, last: &str) -> Result<Vec<String>, String> {
    let ((prefix, digits), (short, last_digits)) = (split_number(first), split_number(last));
    match (digits.parse::<u64>(), last_digits.parse::<u64>()) {
        (Ok(from), Ok(to)) if prefix.ends_with(short) && from <= to => {
            if to - from >= limits::ID_RANGE {
                return Err(format!("a range past the limit of {} ids", limits::ID_RANGE));
            }
            let width = digits.len();
            Ok((from..=to).map(|number| format!("{prefix}{number:0width$}")).collect())
        }
        _ => Err("not a range such as A1-R1..R3".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern() -> Regex {
        Regex::new("[A-Z]+[0-9]*-R[0-9]+").unwrap()
    }

    #[test]
    fn ids_inside_words_are_not_ids() {
        let text = "xA1-R1 A1-R2x 見るA1-R3を (ADR 7) MADR-4";
        let found: Vec<_> =
            ours(text, &pattern()).into_iter().map(|(range, _)| &text[range]).collect();
        assert_eq!(found, ["A1-R3", "ADR 7"]);
    }

    #[test]
    fn ranges_are_spelt_out_within_a_limit() {
        let listed = named("A1-R1 to A1-R3, B2-R9..R10 and C3-R1 to D4-R2", &pattern());
        assert_eq!(
            listed.iter().map(|named| &named.id).collect::<Vec<_>>(),
            ["A1-R1", "A1-R2", "A1-R3", "A1-R3", "B2-R9", "B2-R10", "C3-R1", "D4-R2"]
        );
        let listed = named("A-R1 and R2, R4..R5/R7 or S3; A-R8.1, B-R1, R2-D2", &pattern());
        assert_eq!(
            listed.iter().map(|named| &named.id).collect::<Vec<_>>(),
            ["A-R1", "A-R2", "A-R4", "A-R5", "A-R7", "B-R1"]
        );
        assert_eq!(expand("REQ-009..010").unwrap(), ["REQ-009", "REQ-010"]);
        assert!(expand("A1-R1..R99999999999").unwrap_err().contains("limit"));
        assert!(expand("A1-R3..R1").is_err());
    }
}

//! Small tools for the text that every module writes or searches.

use std::borrow::Cow;

/// A regular expression that is written in the source code, and compiled on first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new($pattern).expect("a built-in pattern is valid")
        });
        &*REGEX
    }};
}

pub(crate) use regex;

/// At most `limit` bytes of `text`, with an ellipsis if any were dropped.
pub fn abridge(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let kept = &text[..text.floor_char_boundary(limit)];
    let word_end = kept.rfind(' ').filter(|end| *end > limit / 2).unwrap_or(kept.len());
    [&kept[..word_end], "…"].concat().into()
}

/// `text` with each run of white space or control characters as one space.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len() + 1);
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    for word in words.filter(|word| !word.is_empty()) {
        line.extend([word, " "]);
    }
    line.pop();
    line
}

/// The first few of `names` with commas between, and how many more there are.
pub fn first_few<T: AsRef<str>>(names: &[T]) -> String {
    const NAMED: usize = 5;
    const NAME_BYTES: usize = 200;
    let named: Vec<_> =
        names.iter().take(NAMED).map(|name| abridge(name.as_ref(), NAME_BYTES)).collect();
    match names.len().saturating_sub(NAMED) {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// The items that are present, as in "a, b and c". `None` if no item is.
pub fn listing(items: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let mut items: Vec<_> = items.into_iter().flatten().collect();
    let last = items.pop()?;
    Some(if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) })
}

/// "1 page", "2 pages".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// One line of Markdown that shows just `text`, and starts no link, tag, emphasis, formula or directive.
pub fn as_markdown(text: &str) -> String {
    let marks = regex!(r"\]\(|[\\`*\[\]<#~|{}$]|&[#A-Za-z]|(?-u:\b)_+|_+(?-u:\b)");
    let escape = |found: &regex::Captures| match &found[0] {
        "<" => "&lt;".into(),
        entity if entity.starts_with('&') => format!("\\{entity}"),
        marks => marks.chars().flat_map(|mark| ['\\', mark]).collect(),
    };
    marks.replace_all(&one_line(text), escape).into()
}

//! YAML or TOML at the very top of a page.

use regex::Regex;
use serde_json::{Map, Value};

use crate::diagnostic::Problem;
use crate::source::{self, keyword, spaces};
use crate::words::regex;

#[derive(Debug, Default)]
pub struct FrontMatter {
    /// Each key, normalised by [`keyword`], with its value as text. Empty if the front matter does not parse.
    pub fields: Vec<(String, String)>,
    /// For a block that does not parse: each line that looks like a key and a value, with the lines that
    /// continue it, and without quotes. It is empty for any other block.
    pub broken: Vec<String>,
}

impl FrontMatter {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.fields.iter().find(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }

    pub fn is_broken(&self) -> bool {
        !self.broken.is_empty()
    }

    /// Whether front matter that does not parse seems to give `key` a value that matches `pattern`. This is a guess, so
    /// use it only to err on the safe side: a typing mistake must not publish a draft or let a goal pass.
    pub fn may_say(&self, key: &str, pattern: &Regex) -> bool {
        let mut entries = self.broken.iter().filter_map(|entry| entry.split_once([':', '=']));
        entries.any(|(name, value)| keyword(name) == key && pattern.is_match(value.trim()))
    }

    /// Whether `key` is `true`, `yes` or `on`, or seems to be so in front matter that does not parse.
    pub fn is_set(&self, key: &str) -> bool {
        let yes = regex!(r"^(?i-u:true|yes|on)(?:$|\s*#)");
        self.get(key).is_some_and(|value| yes.is_match(value))
            || self.may_say(key, regex!(r"^(?i-u:(?:true|yes|on)\b)"))
    }
}

/// The front matter of a page, the offset at which the rest of the page starts, and the parser's error.
pub fn split(text: &str) -> (FrontMatter, usize, Option<Problem>) {
    let Some((block, end, is_toml)) = fenced(text) else { return Default::default() };
    let parsed: Result<Option<Map<String, Value>>, _> =
        if is_toml { source::toml::parse(block) } else { source::yaml::parse(block) };
    let as_it_looks = || block.chars().filter_map(spaces::look_of).collect::<String>();
    match parsed {
        Ok(Some(table)) => {
            let fields = table.iter().map(|(key, value)| (keyword(key), flatten(value)));
            let fields = fields.filter(|(_, value)| !value.is_empty()).collect();
            (FrontMatter { fields, broken: Vec::new() }, end, None)
        }
        Ok(None) if as_it_looks().trim().is_empty() => (FrontMatter::default(), end, None),
        Err(problem) => {
            let broken = entries(&as_it_looks());
            if broken.is_empty() {
                // No line starts with a key, so the block is prose between two horizontal rules.
                return Default::default();
            }
            let message = format!("the front matter does not parse: {}", problem.message);
            let problem = Problem::new(message, problem.hint).at(problem.line.unwrap_or(0) + 1);
            (FrontMatter { fields: Vec::new(), broken }, end, Some(problem))
        }
        Ok(None) => Default::default(),
    }
}

/// Divides a block that does not parse at each line that starts with a key, however that line is indented.
fn entries(block: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in block.replace(['"', '\''], "").lines().map(str::trim) {
        if regex!("^[A-Za-z][A-Za-z0-9_-]* *[:=]").is_match(line) {
            entries.push(line.into());
        } else if let Some(entry) = entries.last_mut() {
            // A list on the following lines is joined to its key, as in `supersedes: ADR-1, ADR-2`.
            let comma = if entry.ends_with([':', '=', '[', ',']) { " " } else { ", " };
            entry.extend([comma, line.trim_start_matches(['-', ' '])]);
        }
    }
    entries
}

/// The text between the opening and closing fences, the offset after them, and whether they are TOML's.
fn fenced(text: &str) -> Option<(&str, usize, bool)> {
    let mut lines = text.split_inclusive('\n');
    let opening = lines.next()?;
    let fence = Some(opening.trim_end()).filter(|fence| matches!(*fence, "---" | "+++"))?;
    let mut end = opening.len();
    for line in lines {
        if line.trim_end() == fence || fence == "---" && line.trim_end() == "..." {
            return Some((&text[opening.len()..end], end + line.len(), fence == "+++"));
        }
        end += line.len();
    }
    None
}

fn flatten(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().into(),
        Value::Array(items) => items.iter().map(flatten).collect::<Vec<_>>().join(", "),
        // The TOML parser gives a date as a table with one private key. Any other table is a
        // template's `{placeholder}` or another tool's setting, and counts as empty.
        Value::Object(table) => match table.iter().find(|(key, _)| key.starts_with("$__toml")) {
            Some((_, date)) => flatten(date),
            None => String::new(),
        },
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yaml_and_toml_read_alike() {
        for text in [
            "--- \nDate: 2026-01-02\ntags: [a, b]\n---\nBody",
            "+++\ndate = 2026-01-02\ntags = ['a', 'b']\n+++\nBody",
        ] {
            let (found, end, flaw) = split(text);
            assert_eq!(
                (found.get("date"), found.get("tags"), &text[end..], flaw),
                (Some("2026-01-02"), Some("a, b"), "Body", None)
            );
        }
    }

    #[test]
    fn a_no_break_space_is_named_and_its_line_is_not_overlooked() {
        let (found, _, flaw) = split("---\ntitle: a\nstatus\u{a0}:\u{a0}rejected\n---\n");
        let flaw = flaw.unwrap();
        assert_eq!((found.may_say("status", regex!("^rejected$")), flaw.line), (true, Some(3)));
        assert!(flaw.message.contains("U+00A0") && flaw.hint.contains("plain space"), "{flaw:?}");
    }

    #[test]
    fn prose_between_two_rules_is_kept() {
        assert_eq!(split("---\nJust a sentence.\n---\n").1, 0);
        assert_eq!(split("---\n# A heading\n---\n").1, 0);
    }

    #[test]
    fn a_broken_value_is_named_and_no_key_is_read() {
        let (found, _, flaw) = split("---\nstatus: accepted\ntitle: a: b\n---\n");
        assert_eq!((found.get("status"), flaw.unwrap().line), (None, Some(3)));
    }

    #[test]
    fn a_draft_stays_a_draft_however_its_block_is_broken() {
        for block in [
            "  title: a: b\n  draft: true",
            "title: a: b\n\"draft\": true",
            "draft:\n  yes\ntitle: a: b",
        ] {
            assert!(split(&format!("---\n{block}\n---\n")).0.is_set("draft"), "{block}");
        }
    }
}

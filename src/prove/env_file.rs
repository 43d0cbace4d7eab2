//! The env-file, and a pattern that finds its values wherever a service prints them.

use std::cmp::Reverse;
use std::path::Path;

use percent_encoding::percent_decode_str;
use regex::{Regex, RegexBuilder};

use crate::diagnostic::Problem;
use crate::source::regex;
use crate::source::text::{self, line_at};
use crate::verdict::names_a_secret;

/// The memory that the compiled pattern may take.
const PATTERN_BYTES: usize = 256 << 20;
/// Only a value of at least this length is also looked for in shortened form.
const SHORTEST_TO_BE_CUT: usize = 4 * SHORTEST;

pub type Env = Vec<(String, String)>;

/// A shorter value, unless its name says that it is a secret, would be found in ordinary words.
const SHORTEST: usize = 4;
/// The digits of a port. A longer number may be a secret.
const HARMLESS_DIGITS: usize = 5;

/// No error quotes the file.
pub fn read(path: &Path) -> Result<Env, Problem> {
    let text = text::read(path)?;
    dotenvy::from_read_iter(text.as_bytes()).collect::<Result<_, _>>().map_err(|error| {
        let start = match &error {
            dotenvy::Error::LineParse(rest, _) => text.find(rest.trim()),
            _ => None,
        };
        Problem::new(
            "this line is not NAME=value",
            "Put a value in single quotes if it holds a space, a quote, `#`, `$` or `\\`.",
        )
        .at(start.map(|start| line_at(&text, start)))
    })
}

/// Matches each value that could be a secret: whole, by line, and the password within an address.
pub fn secrets<'e>(
    variables: impl Iterator<Item = &'e (String, String)>,
) -> Result<Option<Regex>, Problem> {
    let mut all = Vec::<String>::new();
    for (name, value) in variables {
        let is_named = names_a_secret(name);
        let parts = [value.trim()].into_iter().chain(value.lines().map(str::trim));
        all.extend(parts.filter(|part| could_be_secret(part, is_named)).map(str::to_owned));
        let within =
            regex!(r"://[^\s/:@]*:([^\s/]+)@|(?i:password|pwd|token|secret|key)=([^\s;&]+)");
        for found in within.captures_iter(value) {
            let (_, [password]) = found.extract();
            let spellings = [password.into(), percent_decode_str(password).decode_utf8_lossy()];
            all.extend(
                spellings.into_iter().filter(|it| could_be_secret(it, true)).map(Into::into),
            );
        }
    }
    // The longest comes first, so that a value which holds another is removed whole.
    all.sort_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
    all.dedup();
    let whole = all.iter().map(|value| in_any_escaping(value));
    let patterns: Vec<_> = whole.chain(all.iter().filter_map(|value| shortened(value))).collect();
    let built = (!all.is_empty())
        .then(|| RegexBuilder::new(&patterns.join("|")).size_limit(PATTERN_BYTES).build());
    built.transpose().map_err(|_| {
        Problem::new("the env-files are too large to be redacted", "Keep large values in files.")
    })
}

fn could_be_secret(value: &str, is_named: bool) -> bool {
    let is_switch = regex!("^(?i:true|false|yes|no|on|off|null|none|[01]?)$").is_match(value);
    let is_small_number =
        value.len() <= HARMLESS_DIGITS && value.bytes().all(|byte| byte.is_ascii_digit());
    !is_switch && (is_named || value.len() >= SHORTEST && !is_small_number)
}

/// The start or the end of a long value, beside the dots with which a test runner shortens it.
fn shortened(value: &str) -> Option<String> {
    const LONGEST_PIECE: usize = 128;
    let cuts = || value.char_indices().map(|(at, _)| at);
    let either = |pieces: Vec<&str>| {
        let pieces = pieces.into_iter().filter(|it| (SHORTEST..=LONGEST_PIECE).contains(&it.len()));
        pieces.map(regex::escape).collect::<Vec<_>>().join("|")
    };
    let starts = either(cuts().rev().map(|at| &value[..at]).collect());
    let ends = either(cuts().map(|at| &value[at..]).collect());
    let dots = r"(?:\.\.\.|…)";
    (value.len() >= SHORTEST_TO_BE_CUT)
        .then(|| format!("(?:{starts}){dots}(?:{ends})?|{dots}(?:{ends})"))
}

/// A pattern for `value`, in which punctuation may be escaped as in JSON, a URL, HTML or source
/// code.
fn in_any_escaping(value: &str) -> String {
    let spell = |sign: char| {
        let escaped = regex::escape(sign.encode_utf8(&mut [0; 4]));
        if sign.is_ascii_alphanumeric() {
            return escaped;
        }
        let bytes = sign.len_utf8();
        let plus = if sign == ' ' { r"|\+" } else { "" };
        format!(
            r"(?:(?:(?:%|\\x)[[:xdigit:]]{{2}}){{{bytes}}}|(?:\\u[[:xdigit:]]{{4}}){{1,2}}|&#?[[:alnum:]]+;|\\*{escaped}|\\[nrt]{plus})"
        )
    };
    value.chars().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(variables: &[(&str, &str)], text: &str) -> String {
        let env: Env =
            variables.iter().map(|(name, value)| ((*name).into(), (*value).into())).collect();
        secrets(env.iter()).unwrap().unwrap().replace_all(text, "#").into()
    }

    #[test]
    fn a_value_is_found_in_the_spellings_of_json_urls_and_html() {
        let printed =
            r#"é"b&c d é\"b&c d %C3%A9%22b%26c+d &#233;&quot;b&amp;c d \u00e9\"b\u0026c d"#;
        assert_eq!(redacted(&[("LOGIN", "é\"b&c d")], printed), "# # # # #");
    }

    #[test]
    fn a_value_that_a_runner_has_shortened_is_found() {
        let printed = "'alpha-br...lie-delta' alpha… ...delta alpha";
        assert_eq!(redacted(&[("A", "alpha-bravo-charlie-delta")], printed), "'#' # # alpha");
    }

    #[test]
    fn parts_of_a_value_are_found_and_harmless_values_are_left() {
        let variables = [
            ("URL", "db://u:tw%21ne@h/x"),
            ("PEM", "first-line\nsecond-line"),
            ("PIN_SECRET", "731"),
            ("PORT", "8080"),
            ("DEBUG", "true"),
            ("ZONE", "eu"),
        ];
        let printed = "db://u:tw%21ne@h/x tw!ne second-line 731 8080 true queue";
        assert_eq!(redacted(&variables, printed), "# # # # 8080 true queue");
    }
}

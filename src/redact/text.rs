//! Text from evidence. Only a [`Scrubber`] can make a [`Text`], so no such text reaches a page unredacted.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use anstream::adapter::strip_str;
use regex::Regex;
use serde::{Serialize, Serializer};

use super::marks::change_digests;
use crate::redact::{self, Secret, Values};
use crate::words::{abridge, regex};

/// How many bytes of one text are published.
const SHOWN: usize = 4000;
/// How many of the published bytes come from the end of a text that is too long.
const SHOWN_OF_END: usize = 1000;
/// The most bytes that [`Text::first_line`] gives, for showing a text in a list.
const FIRST_LINE: usize = 300;

/// Text without terminal escapes. It reads, prints and serialises with its credentials redacted.
/// Two texts are equal only if they were equal before redaction. A long text is shortened for display and JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text {
    redacted: Arc<str>,
    /// The text before redaction. It is kept only if redaction changed something.
    written: Option<Arc<String>>,
}

impl Text {
    /// The text before redaction. It is for comparing with links and declarations, and must never be published.
    pub fn written(&self) -> &str {
        self.written.as_deref().map_or(&self.redacted, String::as_str)
    }

    pub fn is_redacted(&self) -> bool {
        self.written.is_some()
    }

    /// Whether `name` equals this text, either before or after this text was redacted.
    pub fn is_named_by(&self, name: &Self) -> bool {
        name.written() == self.written() || name.written() == &**self
    }

    /// A copy with `mark` appended to the published form only, to tell apart two ids that look alike once redacted.
    pub fn marked(&self, mark: &str) -> Self {
        Self { redacted: format!("{} {mark}", &**self).into(), written: self.written.clone() }
    }

    /// Whether [`Self::shown`] leaves out a part of the text.
    pub fn is_shortened(&self) -> bool {
        self.len() > SHOWN
    }

    /// The text to publish. A long text keeps only its start and its end, with a line that says how much was left out.
    pub fn shown(&self) -> Cow<'_, str> {
        if !self.is_shortened() {
            return Cow::Borrowed(self);
        }
        let head = &self[..self.floor_char_boundary(SHOWN - SHOWN_OF_END)];
        let tail = &self[self.ceil_char_boundary(self.len() - SHOWN_OF_END)..];
        let left_out = self.len() - head.len() - tail.len();
        format!("{head}\n[… truncated: {left_out} bytes left out …]\n{tail}").into()
    }

    pub fn first_line(&self) -> Cow<'_, str> {
        let line = self.lines().map(str::trim).find(|line| !line.is_empty());
        abridge(line.unwrap_or_default(), FIRST_LINE)
    }

    pub fn filled(&self) -> Option<Filled> {
        (!self.trim().is_empty()).then(|| Filled(self.clone()))
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.redacted
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown())
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.shown())
    }
}

/// A [`Text`] that is not blank.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Filled(Text);

impl Deref for Filled {
    type Target = Text;

    fn deref(&self) -> &Text {
        &self.0
    }
}

impl fmt::Display for Filled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// `raw` without terminal sequences, control characters, or characters that change the direction of text.
fn visible(raw: &str) -> Cow<'_, str> {
    // pytest writes `#x1B` for the character that starts a terminal sequence.
    let hidden =
        regex!(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u{202a}-\u{202e}\u{2066}-\u{2069}]|#x1B[\[(]");
    if !hidden.is_match(raw) {
        return raw.into();
    }
    let raw = raw.replace("#x1B[", "\x1b[").replace("#x1B(", "\x1b(");
    // Each line is stripped alone, so that a sequence that never ends cannot hide the lines after it.
    let lines: Vec<_> = raw.split('\n').map(|line| strip_str(line).to_string()).collect();
    hidden.replace_all(&lines.join("\n"), "").into_owned().into()
}

/// Strips terminal escapes, then redacts: an escape must not hide a credential.
#[derive(Clone, Default)]
pub struct Scrubber {
    /// The patterns of the project's `redact`.
    extra: Vec<Regex>,
    known: Option<Arc<Values>>,
    /// The credentials that are written out in the project's own links and declarations, keyed by their digests.
    quoted: HashMap<String, String>,
}

impl Scrubber {
    pub fn new(extra: Vec<Regex>) -> Self {
        Self { extra, ..Self::default() }
    }

    /// A scrubber that also redacts these values.
    pub fn knowing(&self, known: Values) -> Self {
        Self { known: Some(known.into()), ..self.clone() }
    }

    /// A scrubber that also has the `redact` patterns of `other`.
    pub fn with_patterns_of(&self, other: &Self) -> Self {
        Self { extra: [&self.extra[..], &other.extra].concat(), ..self.clone() }
    }

    /// A scrubber that turns `[redacted~DIGEST]` in a stored report back into the one of `quoted` that has this digest.
    /// Only [`Text::written`] is restored. So a link or declaration that contains a credential matches the stored
    /// report as it would match the original.
    pub fn restoring(&self, quoted: impl Iterator<Item = String>) -> Self {
        let quoted = quoted.map(|secret| (redact::digest(&secret), secret)).collect();
        Self { quoted, ..self.clone() }
    }

    pub fn text(&self, raw: &str) -> Text {
        if raw.is_empty() {
            return Text::default();
        }
        let plain = visible(raw);
        let stored = plain.trim_end().trim_start_matches('\n');
        let written = change_digests(stored, |digest, _| self.quoted.get(digest).cloned());
        let shown = change_digests(stored, |_, plain_mark| Some(plain_mark.into()));
        let redacted = redact::with_marks(&shown, &self.secrets(&shown));
        let written = (redacted != written).then(|| Arc::new(written.into()));
        Text { redacted: redacted.into(), written }
    }

    /// The credentials in `text`, in order.
    pub fn secrets(&self, text: &str) -> Vec<Secret<'_>> {
        let shaped = redact::shaped(text).into_iter().chain(self.named_by_the_project(text));
        let known = self.known.iter().flat_map(|known| known.find(text));
        let mut secrets = shaped.map(Secret::with_shape).chain(known).collect();
        redact::join(&mut secrets);
        secrets
    }

    pub fn has_patterns(&self) -> bool {
        !self.extra.is_empty()
    }

    /// The matches of the project's `redact` patterns in `text`, apart from any match that lies within a mark.
    pub fn named_by_the_project(&self, text: &str) -> Vec<Range<usize>> {
        let found = self.extra.iter().flat_map(|pattern| pattern.find_iter(text));
        let mut found = Vec::from_iter(found.filter(|hit| !hit.is_empty()).map(|hit| hit.range()));
        if !found.is_empty() {
            let marks: Vec<_> = redact::marks(text).collect();
            found.retain(|hit| {
                let before = marks[..marks.partition_point(|mark| mark.start <= hit.start)].last();
                before.is_none_or(|mark| mark.end < hit.end)
            });
        }
        found
    }

    /// Scrubs and trims `raw`. `None` if `raw` is absent or blank.
    pub fn optional(&self, raw: Option<impl AsRef<str>>) -> Option<Text> {
        raw.map(|raw| self.text(raw.as_ref().trim())).filter(|text| !text.is_empty())
    }

    /// Scrubs `raw`. The result is empty if `raw` is absent.
    pub fn or_empty(&self, raw: Option<impl AsRef<str>>) -> Text {
        raw.map(|raw| self.text(raw.as_ref())).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scrub(raw: &str) -> String {
        Scrubber::default().text(raw).to_string()
    }

    #[test]
    fn credentials_go_and_their_context_stays() {
        assert_eq!(scrub("dial amqp://app:p@ss@queue/x"), "dial amqp://app:[redacted]@queue/x");
        assert_eq!(scrub("Authorization: Basic abc\nnext"), "Authorization: [redacted]\nnext");
        assert_eq!(scrub(r#"{"authorization": "t"}"#), r#"{"authorization": "[redacted]"}"#);
        assert_eq!(scrub("a -----BEGIN EC PRIVATE KEY-----\ncut short"), "a [redacted]");
        assert_eq!(scrub(&format!("key ghp_{}.", "a".repeat(36))), "key [redacted].");
        assert_eq!(scrub("authorization:Basic abc"), "authorization:Basic [redacted]");
        assert_eq!(scrub("api::authorization::denies"), "api::authorization::denies");
        assert_eq!(scrub("http://localhost:8080/a@b"), "http://localhost:8080/a@b");
    }

    #[test]
    fn an_escape_cannot_hide_a_credential() {
        assert_eq!(scrub("x:\x1b[1m//u:secret#x1B[0m@h"), "x://u:[redacted]@h");
    }

    #[test]
    fn a_terminal_sequence_hides_nothing_beyond_its_line() {
        let raw = "\x1b]8;;x\x07a\x1b(B\u{202e}\r\n\x1b]cut é\n\tb #x1Bc";
        assert_eq!(scrub(raw), "a\n\n\tb #x1Bc");
    }

    #[test]
    fn redaction_comes_before_shortening_and_the_cut_is_stated() {
        let shown =
            scrub(&format!("{} x://u:{}@h {}", "é".repeat(1490), "s".repeat(50), "z".repeat(9000)));
        assert!(!shown.contains("ss") && shown.contains("truncated") && shown.len() < SHOWN + 100);
    }
}

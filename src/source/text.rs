//! From a path to clean text: any Unicode encoding, any line ending.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::Reader;
use quick_xml::events::Event;

use super::limits;
use crate::diagnostic::Problem;
use crate::words::regex;

/// Opens an ordinary file.
pub fn open(path: &Path) -> Result<File, Problem> {
    // The kind of file is checked first, because opening a named pipe waits for ever.
    if !fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err(Problem::new("it is not an ordinary file", "Name a file instead."));
    }
    File::open(path).map_err(unreadable)
}

/// The first bytes of an ordinary file.
pub fn read_head(path: &Path) -> Result<Vec<u8>, Problem> {
    let mut head = Vec::with_capacity(limits::HEAD_BYTES as usize);
    open(path)?.take(limits::HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
    Ok(head)
}

/// The bytes of an ordinary file of at most `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Problem> {
    let file = open(path)?;
    let length = file.metadata().map_err(unreadable)?.len();
    limits::check_size(length, limit)?;
    let mut bytes = Vec::with_capacity(length as usize + 1);
    file.take(limit).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

fn unreadable(error: io::Error) -> Problem {
    match error.kind() {
        io::ErrorKind::NotFound => Problem::new("the file does not exist", "Check its path."),
        _ => Problem::new(format!("cannot read it: {error}"), "Check the file's permissions."),
    }
}

/// Reads a file that people write by hand.
pub fn read(path: &Path) -> Result<String, Problem> {
    decode(&read_bytes(path, limits::TEXT_BYTES)?)
}

/// Decodes UTF-8, or UTF-16 with its byte-order mark, and refuses anything else.
/// The result has no byte-order mark, and every line ends with `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, Problem> {
    let (text, _, has_stray_byte) = UTF_8.decode(bytes);
    let text = with_plain_line_ends(text);
    // Real text has no zero byte. UTF-16 without a byte-order mark has many, and so is refused too.
    let fault = if has_stray_byte {
        text.find(['\u{fffd}', '\0'])
    } else {
        memchr::memchr(0, text.as_bytes())
    };
    let Some(offset) = fault else { return Ok(text) };
    let problem = match text[offset..].starts_with('\0') {
        true => Problem::new("it has a zero byte", "Save it as UTF-8, with no zero byte in it."),
        false => Problem::new("it is not UTF-8", "Save it as UTF-8."),
    };
    Err(problem.at(line_at(&text, offset)))
}

/// As [`decode`], for a report, a log or source code, which may hold any byte that a test printed. Each invalid byte
/// becomes U+FFFD. XML that is not UTF-8 is read in the encoding that it declares. Zero bytes are dropped, so that a
/// failure, citation or credential is still found in UTF-16 that has no byte-order mark.
pub fn decode_output(bytes: &[u8]) -> String {
    let declared = declared_encoding(bytes).filter(|_| str::from_utf8(bytes).is_err());
    let mut text = declared.unwrap_or(UTF_8).decode(bytes).0;
    if text.contains('\0') {
        text = text.replace('\0', "").into();
    }
    with_plain_line_ends(text)
}

/// Whether `bytes` are a picture, a program or the like: the bytes hold a zero, and do not start with plain text.
pub fn is_binary(bytes: &[u8]) -> bool {
    const BYTES_JUDGED: usize = 128;
    let start = decode_output(&bytes[..bytes.len().min(BYTES_JUDGED)]);
    let is_odd = |c: char| c == '\u{fffd}' || c.is_control() && !"\t\n\x1b".contains(c);
    // The last character may have been cut in two.
    bytes.contains(&0) && start.chars().rev().skip(1).any(is_odd)
}

/// The encoding that the XML declaration names, unless that encoding is UTF-8 or UTF-16.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(bytes).read_event() else { return None };
    let encoding = Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?;
    (encoding.output_encoding() != UTF_8).then_some(encoding)
}

fn with_plain_line_ends(text: Cow<str>) -> String {
    let line_end = || regex!("\r\r\n|\r\n?");
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        line_end().replace_all(&text, "\n").into()
    } else {
        text.into()
    }
}

/// The line, from 1, that holds the byte at `offset`.
pub fn line_at(text: impl AsRef<[u8]>, offset: usize) -> usize {
    let text = text.as_ref();
    memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count() + 1
}

/// Answers [`line_at`] for many offsets into one text.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn new(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    pub fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|end| *end < offset) + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf8_and_marked_utf16_give_the_same_text() {
        let saved = "\u{feff}größe\r\nzwei\r\n";
        let little = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [Vec::from(saved), little, big] {
            assert_eq!(decode(&bytes).unwrap(), "größe\nzwei\n");
        }
    }

    #[test]
    fn a_stray_byte_is_refused_with_its_line_unless_it_is_in_output() {
        assert_eq!(decode(b"a\r\ncaf\xe9").unwrap_err().line, Some(2));
        assert_eq!(decode(b"a\0b\0").unwrap_err().message, "it has a zero byte");
        assert_eq!(decode_output(b"a\0\r\0\n\0"), "a\n");
        assert!(is_binary(b"\x89PNG\r\n\x1a\n\0\0") && !is_binary(b"o\0k\0\n\0"));
        let output = ["支払い ".as_bytes(), b"caf\xe9"].concat();
        assert_eq!(decode_output(&output), "支払い caf\u{fffd}");
    }

    #[test]
    fn xml_is_read_as_it_declares_unless_its_bytes_are_utf8() {
        let xml = "<?xml version='1.0' encoding='ISO-8859-2'?><a n='żółć'/>";
        assert_eq!(decode_output(&encoding_rs::ISO_8859_2.encode(xml).0), xml);
        assert_eq!(decode_output(xml.as_bytes()), xml);
    }
}

//! From a path to clean text: any Unicode encoding, any line ending.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{limits, xml};
use crate::diagnostic::Problem;

/// What to do with bytes that are not UTF-8.
#[derive(Clone, Copy)]
pub enum Stray {
    Refuse,
    /// Use the encoding that an XML declaration names, or else Windows-1252.
    Tolerate,
    /// Work out the encoding: a spreadsheet saves CSV in that of its user's language.
    Detect,
}

/// Opens an ordinary file.
pub fn open(path: &Path) -> Result<File, Problem> {
    // Asked before opening, because opening a named pipe waits for ever.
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

/// A file that people write by hand.
pub fn read(path: &Path) -> Result<String, Problem> {
    decode(read_bytes(path, limits::TEXT_BYTES)?, Stray::Refuse)
}

/// Text without a byte-order mark, in which every line ends with `\n`.
pub fn decode(mut bytes: Vec<u8>, stray: Stray) -> Result<String, Problem> {
    // Some Windows tools write UTF-16 without a mark, which neither encoding_rs nor chardetng detects.
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or(match bytes[..] {
        [1..=255, 0, 1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, 0, 1..=255, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    bytes.drain(..mark);
    let mut text = if encoding == UTF_8 {
        String::from_utf8(bytes).or_else(|error| not_utf8(&error, stray))?
    } else {
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
        text.ok_or_else(|| Problem::new("it is not valid UTF-16", "Save it as UTF-8."))?
            .into_owned()
    };
    if text.contains('\r') {
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    }
    // DOS tools end a file with Ctrl-Z.
    text.truncate(text.trim_end_matches('\x1a').len());
    Ok(text)
}

fn not_utf8(error: &std::string::FromUtf8Error, stray: Stray) -> Result<String, Problem> {
    let bytes = error.as_bytes();
    let encoding = match stray {
        Stray::Refuse => {
            let problem = Problem::new("it is neither UTF-8 nor UTF-16", "Save it as UTF-8.");
            return Err(problem.at(line_at(bytes, error.utf8_error().valid_up_to())));
        }
        Stray::Tolerate => xml::declared_encoding(bytes).unwrap_or(WINDOWS_1252),
        // chardetng rules out UTF-8 at the first stray byte, however much else is valid.
        Stray::Detect if is_mostly_utf8(bytes) => WINDOWS_1252,
        Stray::Detect => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            // A few accents fit many encodings. A Western domain settles that for Windows-1252.
            detector.guess(Some(b"fr"), Utf8Detection::Deny)
        }
    };
    if encoding != WINDOWS_1252 {
        return Ok(encoding.decode(bytes).0.into());
    }
    // Captured output can put stray bytes into a UTF-8 report. Decoding all of it as Windows-1252
    // would change the names of its tests.
    let chunks = bytes
        .utf8_chunks()
        .map(|it| [it.valid().into(), encoding.decode_without_bom_handling(it.invalid()).0]);
    Ok(chunks.flatten().collect())
}

fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let stray: usize = bytes.utf8_chunks().map(|it| it.invalid().len()).sum();
    2 * stray < bytes.iter().filter(|byte| !byte.is_ascii()).count()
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
    fn every_common_encoding_gives_the_same_text() {
        let saved = "größe\r\nzwei\r\n";
        let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> =
            format!("\u{feff}{saved}").encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [format!("\u{feff}{saved}").into_bytes(), little, big] {
            assert_eq!(decode(bytes, Stray::Refuse).unwrap(), "größe\nzwei\n");
        }
    }

    #[test]
    fn stray_bytes_are_refused_with_their_line_or_read_as_windows_1252() {
        assert_eq!(decode(b"a\ncaf\xe9".to_vec(), Stray::Refuse).unwrap_err().line, Some(2));
        assert_eq!(decode(b"caf\xe9".to_vec(), Stray::Tolerate).unwrap(), "café");
    }

    #[test]
    fn a_stray_byte_does_not_change_the_utf8_around_it() {
        let mixed = ["service;assertion;observed\n支払い;".as_bytes(), b"caf\xe9"].concat();
        for stray in [Stray::Tolerate, Stray::Detect] {
            assert_eq!(
                decode(mixed.clone(), stray).unwrap(),
                "service;assertion;observed\n支払い;café"
            );
        }
    }

    #[test]
    fn xml_is_read_as_it_declares_unless_its_bytes_are_unicode() {
        let xml = |label: &str| format!("<?xml version='1.0' encoding='{label}'?><a n='żółć'/>");
        let declared = xml("ISO-8859-2");
        let bytes = encoding_rs::ISO_8859_2.encode(&declared).0;
        assert_eq!(decode(bytes.into(), Stray::Tolerate).unwrap(), declared);
        for label in ["ISO-8859-2", "UTF-16", "UTF-8"] {
            assert_eq!(decode(xml(label).into(), Stray::Tolerate).unwrap(), xml(label));
        }
        for label in ["UTF-16", "UTF-8", "ISO-2022-KR", "unheard-of"] {
            let bytes = [xml(label).as_bytes(), b"\xe9"].concat();
            assert_eq!(decode(bytes, Stray::Tolerate).unwrap(), xml(label) + "é");
        }
    }

    #[test]
    fn a_spreadsheet_is_read_in_the_encoding_of_its_language() {
        let western = "café crème señal größe ação blåbær þjónn Ærø œuvre à É 5€ 20°C µs a–b “x” …";
        let cases = western.split(' ').map(|name| (WINDOWS_1252, name)).chain([
            (encoding_rs::WINDOWS_1251, "платежи и возвраты"),
            (encoding_rs::SHIFT_JIS, "支払いのテスト"),
        ]);
        for (encoding, name) in cases {
            let csv = format!("service;assertion;observed\n{name};smoke;check-failed\n");
            assert_eq!(decode(encoding.encode(&csv).0.into(), Stray::Detect).unwrap(), csv);
        }
    }
}

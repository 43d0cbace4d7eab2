//! What a failure says, without what changes from one run to the next.

use super::constraint::error_lines;
use crate::evidence::facts::tests::Failure;
use crate::source::regex;
use crate::verdict::REDACTED;

const MOST_LINES: usize = 6;
const MOST_BYTES: usize = 300;
/// A piece this long says enough to be a constraint, even if a later one is longer.
const TELLING_BYTES: usize = 20;

/// Addresses, ids, times, ports, temporary and absolute paths, and places in the source.
fn changing() -> &'static regex::Regex {
    regex!(&format!(
        r#"(?x) 0x[0-9a-fA-F]{{4,}} | (?-u:\b)[0-9a-f]{{8}}(?:-?[0-9a-f]{{4}}){{2,}} | [0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}[T\ ][0-9:.,]+
        | (?:localhost|[0-9]+(?:\.[0-9]+){{3}}|\]):[0-9]+ | [0-9]+\.[0-9]+\ ?m?s(?-u:\b)
        | (?:/(?:tmp|var|private|home|Users|builds)/|[A-Z]:\\)[^\s'"]* | \.[a-z]+:[0-9]+(?::[0-9]+)? | ,?\ line\ [0-9]+ | {}"#,
        regex::escape(REDACTED)
    ))
}

/// Its first lines, as they are published. Many runners put the values on the lines after the first.
fn opening(failure: &Failure) -> String {
    let said = error_lines(failure.words());
    let said = said.trim_start().trim_start_matches("E ").trim_start();
    // pytest's first line has the values, and the rest depends on how verbose it was told to be.
    let most = if regex!(r"^(?:\w+: )?assert ").is_match(said) { 1 } else { MOST_LINES };
    let length = said.split_inclusive('\n').take(most).map(str::len).sum::<usize>();
    said[..length].trim_end().into()
}

/// Failures with one cause have the same.
pub fn cause(failure: &Failure) -> String {
    of_text(&opening(failure))
}

pub fn of_text(text: &str) -> String {
    changing().replace_all(text, "…").into()
}

/// Text that this failure says, and is likely to say again.
pub fn constraint(failure: &Failure) -> String {
    let opening = opening(failure);
    let pieces = || changing().split(&opening).map(str::trim);
    let piece = pieces()
        .find(|it| it.len() >= TELLING_BYTES)
        .or_else(|| pieces().max_by_key(|it| it.len()));
    let piece = piece.unwrap_or_default();
    match piece.len() > MOST_BYTES {
        true => piece[..piece.floor_char_boundary(MOST_BYTES)]
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
            .trim_end(),
        false => piece,
    }
    .into()
}

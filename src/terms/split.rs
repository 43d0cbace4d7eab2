//! Text as search terms. `static/proofbook/search-words.js` must split a query in the same way.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Longer words are cut, and still match as prefixes.
const LONGEST: usize = 32;

/// Whether `c` is Chinese, Japanese or Korean. Such text is indexed as overlapping pairs of characters, because spaces
/// cannot be relied on to separate its words.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{2ffff}')
}

/// Calls `found` with each term of `text`, in lower case and without accents.
pub fn each(text: &str, mut found: impl FnMut(&str)) {
    let (bytes, mut word, mut at) = (text.as_bytes(), String::new(), 0);
    while at < bytes.len() {
        let (start, mut has_capitals, mut is_ascii) = (at, false, true);
        while at < bytes.len() {
            match bytes[at] {
                b'a'..=b'z' | b'0'..=b'9' => {}
                b'A'..=b'Z' => has_capitals = true,
                0x80.. => is_ascii = false,
                _ => break,
            }
            at += 1;
        }
        // Nearly every word is ASCII, and needs none of Unicode's slower tables.
        if !is_ascii {
            folded(&text[start..at], &mut word, &mut found);
        } else if has_capitals {
            word.push_str(&text[start..at.min(start + LONGEST)]);
            word.make_ascii_lowercase();
            found(&word);
            word.clear();
        } else if at > start {
            found(&text[start..at.min(start + LONGEST)]);
        }
        at += 1;
    }
}

fn folded(run: &str, word: &mut String, found: &mut impl FnMut(&str)) {
    let mut flush = |word: &mut String| {
        if !word.is_empty() {
            found(word.char_indices().nth(LONGEST).map_or(word, |(end, _)| &word[..end]));
            word.clear();
        }
    };
    let mut chars = run.chars().peekable();
    while let Some(c) = chars.next() {
        if is_unspaced(c) {
            flush(word);
            word.extend(
                [c].into_iter().chain(chars.peek().copied().filter(|next| is_unspaced(*next))),
            );
            flush(word);
            continue;
        }
        decompose_compatible(c, |part| match part {
            _ if is_combining_mark(part) => {}
            'ß' => word.push_str("ss"),
            _ if part.is_alphanumeric() => word.extend(part.to_lowercase()),
            _ => flush(word),
        });
    }
    flush(word);
}

#[cfg(test)]
mod tests {
    #[test]
    fn case_and_accents_go_and_unspaced_scripts_become_pairs() {
        let mut terms = Vec::new();
        super::each("Café—Größe A1-R2 Выпуск 仕様書x", |term| {
            terms.push(term.to_owned())
        });
        assert_eq!(terms, ["cafe", "grosse", "a1", "r2", "выпуск", "仕様", "様書", "書", "x"]);
    }
}

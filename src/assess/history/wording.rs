//! Marks the words that differ between two wordings.

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::words::abridge;

/// How many unchanged words are kept on each side of an edit, in a long wording.
const CONTEXT: usize = 12;
/// Comparing takes quadratic time. If more words than this lie between the first edit and the last, they are one edit.
const MOST_COMPARED: usize = 6000;
/// How much is quoted of a wording that is wholly new or wholly gone.
const QUOTED_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    Same,
    Removed,
    Added,
}

/// Some words that share one fate. Pieces are shown with a space between them.
#[derive(Debug, Serialize)]
pub struct Piece {
    pub edit: Edit,
    pub text: String,
}

/// With both wordings, the edits from `old` to `new` in their context. With only one, the start of that wording.
pub fn pieces(old: Option<&str>, new: Option<&str>) -> Vec<Piece> {
    let (Some(old), Some(new)) = (old, new) else {
        let quote = |text| Piece { edit: Edit::Same, text: abridge(text, QUOTED_BYTES).into() };
        return old.or(new).filter(|text| !text.is_empty()).map(quote).into_iter().collect();
    };
    let [old, new] = [old, new].map(|text| text.split_whitespace().collect::<Vec<_>>());
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let backwards = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = backwards.take_while(|(a, b)| a == b).count();
    let (gone, come) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let mut runs = vec![(Edit::Same, &old[..start])];
    if gone.len() + come.len() > MOST_COMPARED {
        runs.extend([(Edit::Removed, gone), (Edit::Added, come)]);
    } else {
        for step in capture_diff_slices(Algorithm::Myers, gone, come) {
            let (before, after) = (&gone[step.old_range()], &come[step.new_range()]);
            match step.tag() {
                DiffTag::Equal => runs.push((Edit::Same, before)),
                _ => runs.extend([(Edit::Removed, before), (Edit::Added, after)]),
            }
        }
    }
    runs.push((Edit::Same, &old[old.len() - end..]));
    runs.retain(|(_, words)| !words.is_empty());
    let piece = |(at, (edit, words)): (usize, &(Edit, &[&str]))| {
        let text = match edit {
            Edit::Same => shortened(words, at > 0, at + 1 < runs.len()),
            _ => words.join(" "),
        };
        Piece { edit: *edit, text }
    };
    runs.iter().enumerate().map(piece).collect()
}

/// Unchanged words, with an ellipsis in place of those that are far from any edit.
fn shortened(words: &[&str], follows_an_edit: bool, precedes_an_edit: bool) -> String {
    if words.len() <= 3 * CONTEXT {
        return words.join(" ");
    }
    let head = if follows_an_edit { &words[..CONTEXT] } else { &[] };
    let tail = if precedes_an_edit { &words[words.len() - CONTEXT..] } else { &[] };
    [head, &["…"], tail].concat().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(old: &str, new: &str) -> String {
        let each =
            pieces(Some(old), Some(new)).into_iter().map(|Piece { edit, text }| match edit {
                Edit::Same => text,
                Edit::Removed => format!("-({text})"),
                Edit::Added => format!("+({text})"),
            });
        each.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn only_the_words_that_differ_are_marked() {
        assert_eq!(
            marked("A fee MUST be low.", "A fine MUST NOT be low."),
            "A -(fee) +(fine) MUST +(NOT) be low."
        );
        assert_eq!(marked("a a", "a a a"), "a a +(a)");
        assert_eq!(marked("", "new"), "+(new)");
    }

    #[test]
    fn words_far_from_an_edit_are_left_out() {
        let filler = "w ".repeat(100);
        let shown = marked(&format!("{filler}old {filler}"), &format!("{filler}new {filler}"));
        let context = "w ".repeat(CONTEXT);
        assert_eq!(shown, format!("… {context}-(old) +(new) {context}…"));
    }
}

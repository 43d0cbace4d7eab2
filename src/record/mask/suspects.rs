//! A quick look at a whole report, so that only the few passages that may hold a credential are searched.

use std::ops::Range;

use crate::redact::{self, Values};
use crate::verdict::Scrubber;

/// The places in a report that are worth a closer look, in order. `None` stands for all places.
pub struct Suspects(Option<Vec<usize>>);

impl Suspects {
    pub fn of(text: &str, values: &Values, scrub: &Scrubber) -> Self {
        // A project's pattern may match only the start of a text, and so not the report as a whole.
        if scrub.has_patterns() {
            return Self(None);
        }
        let (mut places, known) =
            rayon::join(|| Vec::from_iter(redact::hints(text)), || values.find(text));
        places.extend(known.iter().map(|secret| secret.range.start));
        // An escape or a colour can hide anything, unless it only ends the line in a JSON string.
        let bytes = text.as_bytes();
        let escapes = memchr::memchr3_iter(b'&', b'\\', 0x1b, bytes);
        places.extend(escapes.filter(|at| !bytes[*at..].starts_with(br#"\n""#)));
        places.extend(memchr::memmem::find_iter(bytes, "#x1B"));
        places.sort();
        Self(Some(places))
    }

    pub fn any_in(&self, range: &Range<usize>) -> bool {
        self.0.as_ref().is_none_or(|places| {
            let first = places.get(places.partition_point(|place| *place < range.start));
            first.is_some_and(|place| *place < range.end)
        })
    }
}

//! A test's place, time and history, in one line.

use serde::Serialize;

use super::place::Place;
use crate::assess::Check;
use crate::site::context::Site;
use crate::verdict::{Mark, Tone};
use crate::version::short;
use crate::words::counted;

#[derive(Serialize)]
pub struct About {
    place: Option<Place>,
    time: Option<String>,
    strip: Option<Strip>,
    /// Phrases such as "failing since 2026-12-01, at 1a2b3c4" and "3 flips".
    remarks: Vec<String>,
}

/// A row of glyphs, one for the test's outcome in each of the last builds.
#[derive(Serialize)]
struct Strip {
    /// The tone and the glyphs of each stretch of builds that have the same outcome.
    runs: Vec<(Tone, String)>,
    /// The outcomes in words, for someone who cannot see the glyphs.
    words: String,
}

impl About {
    /// `None` if there is nothing to say. A test that has only ever passed gets no `Strip` of past outcomes.
    pub fn new(site: &Site, check: &Check) -> Option<Self> {
        let (outcomes, since) = (check.history.outcomes, check.history.failing_since());
        let commit = check.history.first_failure.as_ref().and_then(|first| first.commit.as_deref());
        let at = commit.map(|commit| format!(", at {}", short(commit))).unwrap_or_default();
        let has_past = outcomes.marks().len() > 1;
        let is_steady = outcomes.marks().iter().all(|mark| *mark == Mark::Passed);
        let (flips, retries) = (outcomes.flips(), outcomes.retries());
        let remarks = [
            since.filter(|_| has_past).map(|day| format!("failing since {day}{at}")),
            (flips > 1).then(|| counted(flips, "flip")),
            (retries > 1).then(|| format!("passed on a retry {retries} times")),
        ];
        let about = Self {
            place: Place::of_test(site, check),
            time: check.duration_ms().filter(|ms| *ms > 0).map(time),
            strip: (has_past && !is_steady).then(|| Strip::new(outcomes.marks())),
            remarks: remarks.into_iter().flatten().collect(),
        };
        (about.place.is_some() || about.time.is_some() || about.strip.is_some()).then_some(about)
    }
}

impl Strip {
    fn new(marks: &[Mark]) -> Self {
        let runs = || marks.chunk_by(|a, b| a == b).map(|run| (run[0].label(), run.len()));
        let words: Vec<_> = runs().map(|(label, n)| format!("{n} {}", label.word)).collect();
        Self {
            runs: runs().map(|(label, count)| (label.tone, label.glyph.repeat(count))).collect(),
            words: format!("Last {} builds, oldest first: {}", marks.len(), words.join(", ")),
        }
    }
}

fn time(milliseconds: u32) -> String {
    match milliseconds {
        ..1000 => format!("{milliseconds} ms"),
        1000..60_000 => format!("{:.1} s", f64::from(milliseconds) / 1000.0),
        _ => format!("{} min {} s", milliseconds / 60_000, milliseconds / 1000 % 60),
    }
}

//! What runners say that reaches us alike through several formats.

use crate::evidence::facts::tests::Ended;
use crate::verdict::{Scrubber, Text, counted};

/// An expected failure, unless it was marked as not to be run.
pub fn expected_failure(reason: &str, scrub: &Scrubber) -> Ended {
    match reason.trim_start_matches("reason: ").strip_prefix("[NOTRUN]") {
        Some(reason) => Ended::NeverRan(
            scrub.text(&format!("It is expected to fail, and was not run:{reason}")),
        ),
        None => Ended::ExpectedFailure(scrub.text(reason)),
    }
}

/// A failure whose message says that a strict expected failure passed.
pub fn unexpected_pass(message: &str, scrub: &Scrubber) -> Option<Ended> {
    message
        .strip_prefix("[XPASS(strict)]")
        .map(|reason| Ended::UnexpectedPass(scrub.text(reason.trim())))
}

/// How a report's total and its cases disagree, as a clause.
pub fn unlisted(total: usize, listed: usize, scrub: &Scrubber) -> Text {
    scrub.text(&format!("counts {} and lists {listed}", counted(total, "test")))
}

/// An ending that says neither that the test passed, nor that it failed or was skipped.
pub fn undecided(word: &str, message: &str, scrub: &Scrubber) -> Ended {
    Ended::NeverRan(scrub.text(&format!("The runner's status is `{word}`. {}", message.trim())))
}

/// A sentence, if a report's totals have more failures than it shows.
pub fn unshown(total: usize, shown: usize, scrub: &Scrubber) -> Option<Text> {
    let hidden = total.checked_sub(shown).filter(|it| *it > 0)?;
    Some(
        scrub.text(&format!(
            "The summary counts {} that no test shows.",
            counted(hidden, "failure")
        )),
    )
}

/// `None` for what is no length of time.
pub fn milliseconds(number: f64) -> Option<u32> {
    (0.0..f64::from(u32::MAX)).contains(&number).then(|| number.round() as u32)
}

/// Surefire writes `1,234.5`, and some runners write the decimal comma of their locale.
pub fn seconds_as_ms(written: &str) -> Option<u32> {
    let mended = || written.replace(',', if written.contains('.') { "" } else { "." }).parse();
    milliseconds(written.parse().or_else(|_| mended()).map(|seconds: f64| seconds * 1000.0).ok()?)
}

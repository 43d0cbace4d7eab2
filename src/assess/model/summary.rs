//! What is settled about a check once it has been judged: its state, its history, and where it is listed.

use jiff::civil::Date;
use serde::Serialize;

use crate::evidence::facts::snapshot::FirstFailure;
use crate::verdict::{Outcomes, Standing, State};

/// A check's overall state and the standings that it gives. They are worked out once, after the check is judged.
#[derive(Clone, Copy)]
pub struct Summary {
    pub state: State,
    /// The standing that the check gives to a requirement that is linked to the check's outcome.
    pub as_outcome: Standing,
    /// The standing that the check gives to a requirement that is linked to the check's red-proof.
    pub as_red_proof: Standing,
    /// Whether all the check's passes took no time, which is how some runners write a test that never ran. Such a check
    /// cannot meet a goal alone.
    pub may_not_have_run: bool,
}

/// Until it has been judged, a check is unproven.
impl Default for Summary {
    fn default() -> Self {
        Self {
            state: State::Unproven,
            as_outcome: Standing::Unproven,
            as_red_proof: Standing::Unproven,
            may_not_have_run: false,
        }
    }
}

/// A check's outcomes in the last builds, including this build.
#[derive(Default)]
pub struct History {
    pub outcomes: Outcomes,
    /// The first failure since the check last passed.
    pub first_failure: Option<Box<FirstFailure>>,
}

impl History {
    pub fn was_failing_before(&self) -> bool {
        self.outcomes.without_newest().ends_failing()
    }

    /// If the check is failing in this build, the day on which it began to fail.
    pub fn failing_since(&self) -> Option<Date> {
        let is_failing = self.outcomes.marks().last()?.is_failing();
        self.first_failure.as_ref().filter(|_| is_failing).map(|first| first.day)
    }

    /// How flaky the history looks: the retries, plus the flips after the first. One flip is just a break or a fix.
    pub fn unsteadiness(&self) -> usize {
        self.outcomes.flips().saturating_sub(1) + self.outcomes.retries()
    }
}

/// The section in which a subject's pages list a check. The sections come in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Listing {
    NewFailure,
    OldFailure,
    /// A failed test, in a suite with no history.
    Failure,
    Unproven,
    /// Any other check that is not simply passed or skipped.
    #[default]
    Other,
    /// The check fails in the same way as a check that is listed above.
    Repeat,
    Brief,
}

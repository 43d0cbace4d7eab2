//! The vocabulary that every other module speaks. Nothing here does I/O.

mod code;
mod grade;
mod label;
mod outcome;
mod outcomes;
mod pattern;
mod red_proof;
mod sieve;
mod standing;
mod subject;
mod text;
pub mod version;

pub use code::{Code, Level};
pub use grade::{Grade, GradingRule};
pub use label::{Label, Tone, counted, first_few};
pub use outcome::{
    Cause, Declaration, Excuse, Looseness, Outcome, OutcomeKind, SHORTEST_CONSTRAINT,
};
pub use outcomes::{Mark, Outcomes};
pub use pattern::Pattern;
pub use red_proof::{Freshness, RedProof};
pub use sieve::Sieve;
pub use standing::{Fate, GoalState, Role, RunState, Standing, State, Status};
pub use subject::{Kind, Subject};
pub use text::{Filled, Scrubber, Text, abridge, one_line};

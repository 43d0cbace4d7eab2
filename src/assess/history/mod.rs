//! Assessments over time: storing one as a snapshot, and comparing snapshots.

mod answer;
pub mod change;
mod checks;
pub mod comparison;
mod decisions;
mod excuses;
mod folding;
mod links;
mod loosened;
mod movement;
mod pairs;
pub mod past;
pub mod policy;
mod requirements;
mod scores;
pub mod snapshot;
pub mod subjects;
pub mod trend;
pub mod wording;

//! Assessments over time: storing one as a snapshot, and comparing snapshots.

pub mod changes;
mod checks;
mod movement;
pub mod past;
mod scores;
pub mod snapshot;
pub mod trend;

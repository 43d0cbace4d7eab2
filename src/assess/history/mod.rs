//! Assessments over time: storing one as a snapshot, and comparing snapshots.

pub mod changes;
pub mod past;
pub mod snapshot;
pub mod trend;

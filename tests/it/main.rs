//! The binary, driven as its users drive it. One module for each feature.
#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod books;
mod changes;
mod ci;
mod decisions;
// The example has diagrams.
#[cfg(feature = "diagrams")]
mod example;
mod gate;
mod grades;
mod input;
mod limits;
mod output;
mod pages;
mod plugins;
mod project;
#[cfg(unix)]
mod prove;
mod red_proofs;
mod serve;
mod stored;
mod suites;
mod trace;

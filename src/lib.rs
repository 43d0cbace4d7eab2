//! proofbook turns a Markdown specification and the verdicts of its tests into one static site
//! and one release gate.
//!
//! The command line is the interface; this library exports only [`run`]. `docs/architecture.md`
//! in the repository says how the modules fit together.

mod address;
mod assess;
mod branch;
mod cite;
mod cli;
mod commands;
mod config;
mod diagnostic;
mod evidence;
#[cfg(any(fuzzing, test))]
pub mod fuzz;
mod glob;
mod id;
mod output;
mod plan;
mod project;
mod publish;
mod redact;
mod report;
mod route;
mod runners;
mod sheet;
mod site;
mod source;
mod spec;
mod terms;
mod verdict;
mod version;
mod words;

pub use cli::run;

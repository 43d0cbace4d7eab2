//! proofbook turns a Markdown specification and the verdicts of its tests into one static site
//! and one release gate.

mod diagnostic;
mod source;
mod verdict;

//! proofbook turns a Markdown specification and the verdicts of its tests into one static site
//! and one release gate.

mod assess;
mod config;
mod diagnostic;
mod evidence;
mod init;
mod prove;
mod publish;
mod report;
mod route;
mod serve;
mod site;
mod source;
mod spec;
mod store;
mod verdict;

//! What proofbook knows of each test runner. Each has one module, and the rest of the program asks here.
//!
//! To add a runner, write a module that fills in a [`Runner`], and list it in [`KNOWN`].

mod args;
mod cargo;
pub mod cases;
pub mod command;
mod go;
pub mod habits;
mod jest;
mod known;
pub mod launch;
pub mod marks;
mod mocha;
pub mod names;
mod nextest;
mod node;
pub mod one_test;
mod others;
pub mod output;
mod playwright;
mod project_files;
mod pytest;
pub mod results;
mod runner;
pub mod script;
mod vitest;
pub mod written;

pub use known::{KNOWN, all, named, usual_command};
pub use runner::{OwnFormat, Runner};

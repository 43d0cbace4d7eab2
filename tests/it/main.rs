//! The binary, driven as its users drive it. One module for each feature.
#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod asking;
#[cfg(unix)]
mod bad_remotes;
mod books;
#[cfg(unix)]
mod branch_changes;
#[cfg(unix)]
mod captured;
mod cargo_test;
mod causes;
mod changes;
mod ci;
mod citations;
#[cfg(unix)]
mod claims;
#[cfg(unix)]
mod code;
#[cfg(unix)]
mod control;
#[cfg(unix)]
mod covered;
#[cfg(unix)]
mod credentials;
mod decisions;
mod declarations;
mod declare;
mod docusaurus;
mod dotnet;
// The example has diagrams.
#[cfg(feature = "diagrams")]
mod example;
mod failing_tests;
mod files;
#[cfg(unix)]
mod fleet;
mod force;
mod gaps;
mod gate;
mod go_test;
mod grades;
#[cfg(unix)]
mod harness;
mod history;
mod input;
mod joins;
#[cfg(unix)]
mod kept_runs;
mod layouts;
mod limits;
mod list;
#[cfg(unix)]
mod loosened;
mod misplaced;
mod mkdocs;
mod mutants;
mod new_adr;
mod other_tracers;
mod output;
#[cfg(unix)]
mod own_files;
mod pages;
mod paging;
mod partials;
mod pictures;
mod pipelines;
mod places;
#[cfg(unix)]
mod plans;
mod plugins;
mod project;
#[cfg(unix)]
mod properties;
#[cfg(unix)]
mod prove;
mod quarantine;
#[cfg(unix)]
mod recorder;
mod red_proofs;
mod releases;
#[cfg(unix)]
mod remotes;
mod repeats;
#[cfg(unix)]
mod repositories;
mod reviewing;
#[cfg(unix)]
mod revisions;
#[cfg(unix)]
mod runs;
#[cfg(unix)]
mod saved;
#[cfg(unix)]
mod saved_properties;
mod says;
mod serve;
#[cfg(unix)]
mod shared_sweeps;
#[cfg(unix)]
mod sharing;
mod sign_off;
#[cfg(unix)]
mod signals;
mod test_reports;
#[cfg(unix)]
mod trial_failures;
// The example has diagrams.
mod finding_messages;
#[cfg(feature = "diagrams")]
mod snapshots;
#[cfg(unix)]
mod stand_in;
mod statuses;
mod stored;
mod suites;
mod tap;
mod trace;
#[cfg(unix)]
mod under_review;
mod unread_syntax;
#[cfg(unix)]
mod untracked;
mod whole;
#[cfg(unix)]
mod withheld;

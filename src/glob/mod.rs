//! Globs. All of them have one syntax: `*`, `**`, `?`, `[a-z]` and `{a,b}`.
//!
//! A glob that finds files on the disk goes folder by folder, so its `*` stops at `/`. A glob that
//! chooses among known paths or ids matches the whole text, so its `*` also matches `/`.

mod files;
mod ids;
mod index;
mod syntax;

pub use files::{find, fixed_part, matches_by_step, would_find};
pub use ids::Pattern;
pub use index::GlobIndex;
pub use syntax::{WILDCARDS, any_of, check, escape, has_wildcard, matches_everything};

//! Markdown in; pages, navigation, requirements and decisions out.
//!
//! Pages are scanned into a catalog of ids, anchors and references, and links are
//! checked against that catalog, never against HTML.

mod addresses;
mod catalog;
mod citations;
mod collect;
pub mod decision;
pub mod definition;
pub mod extensions;
mod forwards;
pub mod front_matter;
mod gaps;
pub mod html;
pub mod ids;
pub mod include;
pub mod layouts;
mod line_map;
mod links;
mod lookup;
pub mod markdown;
pub mod nav;
pub mod other_formats;
mod other_sites;
mod page;
mod paths;
mod provision;
mod read;
mod repeats;
mod requirement;
pub mod scan;
mod slug;
pub mod summary;
mod translations;
mod unread;
mod withheld;
mod wording;

pub use catalog::Spec;
pub use decision::{Decision, Decisions};
pub use definition::Form;
pub use layouts::recognise;
pub use links::dead_ends;
pub use lookup::{Named, Unresolved};
pub use page::{Origin, Page, Target};
pub use paths::{HOME, NOT_FOUND};
pub use provision::{DecisionId, Provision, RequirementId};
pub use requirement::{Requirement, RequirementState, Requirements};

use crate::config::Config;
use crate::diagnostic::Fallible;

impl Spec {
    pub fn load(config: &Config) -> Fallible<Self> {
        let (mut spec, gaps) = collect::collect(config)?;
        let Self { pages, requirements, decisions, diagnostics, .. } = &mut spec;
        diagnostics.extend(extensions::left_out::warning(pages));
        repeats::remove(pages, config);
        *requirements = Requirements::gather(pages, gaps, config, diagnostics);
        diagnostics.extend(layouts::warnings::of(pages, requirements, config));
        *decisions = Decisions::gather(pages, requirements, config, diagnostics);
        citations::record(&mut spec);
        links::resolve_all(&mut spec, config);
        Ok(spec)
    }
}

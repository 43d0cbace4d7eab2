//! Markdown in; pages, navigation, requirements and decisions out.
//!
//! Pages are scanned into a catalog of ids, anchors and references, and links are
//! checked against that catalog, never against HTML.

mod addresses;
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
mod links;
mod lookup;
pub mod markdown;
pub mod nav;
pub mod other_formats;
mod other_sites;
mod page;
mod provision;
mod repeats;
mod requirement;
pub mod scan;
mod slug;
pub mod summary;
mod translations;
mod withheld;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use decision::{Decision, DecisionId, Decisions};
pub use definition::Form;
pub use layouts::recognise;
pub use links::{Target, dead_ends};
pub use lookup::{NEAREST, Named, Unresolved};
pub use page::{Origin, Page};
pub use provision::Provision;
pub use requirement::{Requirement, RequirementId, RequirementState, Requirements};

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Fallible};
use markdown::Dialect;
use nav::Nav;
use withheld::Withheld;

/// The page whose text, if there is one, is shown for an address that does not exist.
pub const NOT_FOUND: &str = "404.html";
pub const HOME: &str = "index.html";

pub struct Spec {
    pub pages: Vec<Page>,
    pub nav: Nav,
    pub requirements: Requirements,
    pub decisions: Decisions,
    /// Files that are published as they are, by their path in the site.
    pub assets: BTreeMap<String, PathBuf>,
    pub withheld: Withheld,
    pub dialect: Dialect,
    pub diagnostics: Vec<Diagnostic>,
}

impl Spec {
    pub fn load(config: &Config) -> Fallible<Self> {
        let collect::Collected {
            mut pages,
            files,
            withheld,
            gaps,
            summary,
            dialect,
            mut diagnostics,
        } = collect::collect(config)?;
        let nav = match &summary {
            Some(items) => {
                let listed = summary::navigation(items, &pages, config, &mut diagnostics);
                // A summary cannot list the pages that `[[proofbook.spec]]` brings from elsewhere.
                let is_joined = |page: &&Page| {
                    !config.layout.specs.is_empty()
                        && !config.layout.src.join(page.folder()).is_dir()
                };
                nav::infer(listed, pages.iter().filter(is_joined))
            }
            None => match config.mkdocs.as_ref().filter(|it| it.keys.nav.is_array()) {
                Some(mkdocs) => {
                    nav::mkdocs::navigation(mkdocs, &pages, &withheld.drafts, &mut diagnostics)
                }
                None => nav::infer(Nav::default(), pages.iter()),
            },
        };
        diagnostics.extend(extensions::left_out::warning(&pages));
        repeats::remove(&mut pages, config);
        let mut requirements = Requirements::gather(&mut pages, gaps, config, &mut diagnostics);
        diagnostics.extend(requirements.unread_rows());
        diagnostics.extend(layouts::warnings::of(&pages, &requirements, config));
        let mut decisions = Decisions::gather(&pages, &requirements, config, &mut diagnostics);
        citations::record(&mut pages, &mut requirements, &mut decisions, &mut diagnostics);
        let assets = links::resolve_all(
            &mut pages,
            files,
            &withheld,
            &requirements,
            config,
            &mut diagnostics,
        );
        Ok(Self { pages, nav, requirements, decisions, assets, withheld, dialect, diagnostics })
    }

    /// The page whose file has this path, from the source folder or from the project's root.
    pub fn page_at(&self, path: &str) -> Option<&Page> {
        self.pages.iter().find(|page| page.source == path || page.file == path)
    }

    /// A requirement's permanent address.
    pub fn url_of(&self, requirement: &Requirement) -> String {
        format!(
            "{}#{}",
            self.pages[requirement.page].url,
            crate::route::url::encode(&requirement.id)
        )
    }
}

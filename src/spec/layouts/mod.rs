//! Requirements as other tools write them. One module for each syntax finds a page's definitions.

mod kiro;
mod kiro_bugfix;
mod openfasttrace;
mod openspec;
pub mod recognise;
mod spec_kit;
mod tracey;
pub mod warnings;

use pulldown_cmark::Tag;

use super::definition::Definition;
use super::markdown::{Block, Spanned, blocks, lines};
use crate::config::Syntax;
use crate::route::url;

/// The definitions on the page in `file`. A feature's name is not yet part of their ids.
pub fn define(syntax: Syntax, file: &str, text: &str, events: &[Spanned<'_>]) -> Vec<Definition> {
    let is_named = |name: &str| url::split(file).1.eq_ignore_ascii_case(name);
    let mut definitions = match syntax {
        Syntax::OpenSpec if is_named("spec.md") && !openspec::is_proposal(file) => {
            openspec::define(text, events)
        }
        Syntax::SpecKit if is_named("spec.md") => spec_kit::define(text, events),
        Syntax::Kiro if is_named("requirements.md") => kiro::define(text, events),
        Syntax::Kiro if is_named("bugfix.md") => kiro_bugfix::define(text, events),
        Syntax::Tracey => tracey::define(text, events),
        Syntax::OpenFastTrace => openfasttrace::define(text, events),
        Syntax::OpenSpec | Syntax::SpecKit | Syntax::Kiro => Vec::new(),
    };
    if syntax.has_features() {
        let details = definitions.iter_mut().flat_map(|it| &mut it.details);
        details.for_each(|it| it.folder = Some(url::split(file).0.into()));
    }
    definitions
}

/// What a requirement looks like, for someone whose pages seem to have none.
fn sought(syntax: Syntax) -> &'static str {
    match syntax {
        Syntax::OpenSpec => "a heading `### Requirement: Name` in `<capability>/spec.md`",
        Syntax::SpecKit => "a list item `- **FR-001**: …` in `<feature>/spec.md`",
        Syntax::Kiro => "a numbered list under `### Requirement 1` in `<feature>/requirements.md`",
        Syntax::Tracey => "a paragraph that opens with a marker such as `r[loan.due-date]`",
        Syntax::OpenFastTrace => "a line that starts with an id such as `req~due-date~1`",
    }
}

/// The level of a block that is a heading.
fn level(block: &Block) -> Option<u8> {
    if let Tag::Heading { level, .. } = block.tag { Some(*level as u8) } else { None }
}

/// Each outermost heading, after its level.
fn headings<'e, 'a>(events: &'e [Spanned<'a>]) -> Vec<(u8, Block<'e, 'a>)> {
    blocks(events).filter_map(|block| Some((level(&block)?, block))).collect()
}

//! What MkDocs and Docusaurus add to Markdown: call-outs, tabs and MDX.
//!
//! A page's own text never changes, since line numbers and the hashes in `accepted.toml` come from that text. A copy is
//! rewritten as plain Markdown and parsed, and each event's byte range is then mapped back to the original.

mod edge;
pub mod hidden;
mod jsx;
pub mod left_out;
mod marks;
pub mod mdx;
mod panels;
pub mod partials;
mod rewrite;

pub use edge::{Edge, Panel, Shape};

use super::markdown::{self, Dialect, Spanned};

/// Parses `text` with these extensions. `None` if it uses none, so that its plain Markdown events, `common`, serve.
pub fn parse(
    text: &str,
    is_mdx: bool,
    common: &[Spanned<'_>],
    dialect: Dialect,
) -> Option<Vec<Spanned<'static>>> {
    if !is_mdx {
        return marks::may_be_among(common).then(|| panels::parse(text, dialect))?;
    }
    let copy = mdx::read(text).copy;
    let events = panels::parse(&copy.text, dialect)
        .unwrap_or_else(|| markdown::parse_common(&copy.text, dialect));
    Some(events.into_iter().map(|(event, at)| (event.into_static(), copy.original(at))).collect())
}

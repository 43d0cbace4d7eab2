//! What MkDocs and Docusaurus add to Markdown: call-outs, tabs and MDX.
//!
//! A page's own text never changes, since lines are counted in it and `accepted.toml` stores hashes
//! of it. A copy is rewritten as common Markdown and parsed, and each event is then given its place
//! in the original.

mod edge;
pub mod hidden;
mod jsx;
pub mod left_out;
mod marks;
pub mod mdx;
mod panels;
mod rewrite;

pub use edge::{Edge, Panel, Shape};

use super::markdown::{self, Dialect, Spanned};

/// `None` for a text that is only common Markdown. `common` is what it is when read as that.
pub fn parse(
    text: &str,
    is_mdx: bool,
    common: &[Spanned<'_>],
    dialect: Dialect,
) -> Option<Vec<Spanned<'static>>> {
    if !is_mdx {
        return marks::may_be_among(common).then(|| panels::parse(text, dialect))?;
    }
    let copy = mdx::read(text).markdown;
    let events = panels::parse(copy.text(), dialect)
        .unwrap_or_else(|| markdown::parse_common(copy.text(), dialect));
    Some(events.into_iter().map(|(event, at)| (event.into_static(), copy.original(at))).collect())
}

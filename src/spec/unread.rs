//! Finds other tools' syntax that proofbook does not read, such as `{% include … %}`. Such a line stands for text that
//! the site lacks, so each gets a warning.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};
use regex::Regex;

use super::extensions::Edge;
use super::include::{self, Included};
use super::markdown::{Spanned, covers};
use crate::diagnostic::Problem;
use crate::words::{abridge, regex};

/// The most bytes of a line that a warning quotes.
const QUOTED_BYTES: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Brings in a Markdown file, which may define requirements: Jekyll, MkDocs's plugins, VitePress, Hugo or MyST.
    Include,
    /// An import of a Markdown file that `partials` did not take out.
    Import,
    /// VitePress's `<<< file`, which shows a file as code.
    Snippet,
    /// A `:::` line that is no call-out or tab, such as mkdocstrings's `::: module.name`.
    Block,
    /// `{props.name}` in a partial.
    Property,
}

impl Kind {
    /// In the order in which they are tried.
    const ALL: [Self; 5] =
        [Self::Include, Self::Import, Self::Snippet, Self::Block, Self::Property];

    /// Matches a line that has this syntax. The first group starts where the syntax does.
    fn pattern(self) -> &'static Regex {
        match self {
            Self::Include => regex!(
                r"(\{%-? *include|\{\{[<%] *include|<!-- *@include)|^[ \t>]*(-+8<-+(?: *$| +[^\[])|\{! *(?:[^ !]|$)|:{3,} *\{include\})"
            ),
            Self::Import => regex!(r#"^[ \t>]*((?:import|\}) .*from +['"][^'"!]*\.mdx?['"])"#),
            Self::Snippet => regex!(r"^[ \t>]*(<<< *[\w@./~])"),
            Self::Block => regex!(r"^(?:[ \t>]|[-*+] )*(:{3,} *[\w{])"),
            Self::Property => regex!(r"(\{props\.\w)"),
        }
    }

    fn hint(self) -> &'static str {
        match self {
            Self::Include => "Bring the file in with `{{#include FILE}}`.",
            Self::Import => {
                "Import the file by a path that starts with `./`, `../` or `@site/`, and show it with a tag such as `<Terms />`."
            }
            Self::Snippet => "Put `{{#include FILE}}` in a block of code.",
            Self::Block => {
                "Write the text as Markdown, or generate a file and bring it in with `{{#include FILE}}`. For a call-out, write `:::note`."
            }
            Self::Property => "MDX code is not run, so write the value in the partial.",
        }
    }
}

pub struct Unread<'t> {
    pub kind: Kind,
    pub offset: usize,
    /// The line, from `offset` on.
    written: &'t str,
}

impl Unread<'_> {
    pub fn may_hide_requirements(&self) -> bool {
        matches!(self.kind, Kind::Include | Kind::Import)
    }

    pub fn problem(&self) -> Problem {
        let written = abridge(self.written.trim_end(), QUOTED_BYTES);
        let message = format!("`{written}` is not read, so the page lacks what it stands for");
        let hint = format!("{} If it is only an example, put it in backticks.", self.kind.hint());
        Problem::new(message, hint)
    }
}

/// The first piece of unread syntax on each line of a page that has any.
pub fn find<'t>(text: &'t str, events: &[Spanned<'_>], includes: &[Included]) -> Vec<Unread<'t>> {
    // This runs on every page, so it only searches for fixed strings. Most pages have none of them.
    let sign = regex!(r#"\{%|\{\{[<%]|\{!|@include|8<-|<<<|:::|\{props\.|\.mdx?['"]"#);
    let (mut found, mut exempt, mut end) = (Vec::new(), None, 0);
    while let Some(sign) = sign.find_at(text, end) {
        let start = text[..sign.start()].rfind('\n').map_or(0, |before| before + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        end = (start + line.len()).max(sign.end());
        let exempt = exempt.get_or_insert_with(|| exempt_ranges(text, events));
        let matches = Kind::ALL.into_iter().flat_map(|kind| {
            let groups = kind.pattern().captures_iter(line);
            let columns = groups.filter_map(|groups| Some(groups.iter().flatten().nth(1)?.start()));
            columns.map(move |at| Unread { kind, offset: start + at, written: &line[at..] })
        });
        let mut counted = matches.filter(|Unread { kind, offset, .. }| {
            !covers(exempt, *offset)
                && !text[..*offset].ends_with('\\')
                && (*kind != Kind::Property || include::partial_at(includes, *offset).is_some())
        });
        found.extend(counted.next());
    }
    found
}

/// Where syntax gets no warning, in order: in code, in comments, and on the first line of a call-out or tab.
fn exempt_ranges(text: &str, events: &[Spanned<'_>]) -> Vec<Range<usize>> {
    let literal = regex!(r"(?si)<!--.*?(?:-->|$)|<(?:pre|code)\b.*?(?:</(?:pre|code)>|$)");
    let (mut ranges, mut open_code) = (Vec::<Range<usize>>::new(), None);
    for (event, range) in events {
        match event {
            Event::Start(Tag::CodeBlock(_)) | Event::Code(_) => ranges.push(range.clone()),
            Event::InlineHtml(tag) if tag.starts_with("<code") => open_code = Some(range.start),
            Event::InlineHtml(tag) if tag.starts_with("</code") => {
                ranges.extend(open_code.take().map(|start| start..range.end))
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                // Each range starts after its `<`, since `<!--@include: …-->` is a comment too.
                let parts = literal.find_iter(text.get(range.clone()).unwrap_or_default());
                ranges.extend(parts.map(|at| range.start + at.start() + 1..range.start + at.end()));
            }
            _ if matches!(Edge::of(event), Some(Edge::Open(_))) => ranges.push(range.clone()),
            _ => {}
        }
    }
    // A call-out's title may have code in it, and `covers` needs ranges that do not overlap.
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| next.end <= kept.end);
    ranges
}

//! Turns text into HTML in which each known id and each web address is a link.

use std::ops::Range;
use std::sync::Arc;

use linkify::{LinkFinder, LinkKind};

use crate::assess::Assessment;
use crate::project::Project;
use crate::redact::{MARK_START, Text};
use crate::route::url;
use crate::spec::RequirementState;
use crate::spec::decision::Relation;
use crate::spec::ids::{self, IdKind};
use crate::verdict::Standing;
use crate::words::{abridge, first_few, regex};

/// The size limit for the HTML of one text from evidence. `address::rows_taken` relies on it to keep pages small.
const HTML_BYTES: usize = 7500;

pub struct Ids {
    project: Arc<Project>,
    standings: Vec<Standing>,
}

/// A link within a piece of text.
pub struct Found {
    range: Range<usize>,
    /// `None` for a web address, which is its own target.
    known: Option<Known>,
}

impl Found {
    pub fn is_id(&self) -> bool {
        self.known.is_some()
    }
}

struct Known {
    /// Relative to the site's root.
    url: String,
    /// The text that appears when a reader hovers over the link or focuses the link.
    preview: String,
}

impl Ids {
    pub fn new(project: Arc<Project>, assessment: &Assessment) -> Self {
        Self { project, standings: assessment.trace.standings.clone() }
    }

    /// The links to make in `text`. `file` is the Markdown file that holds the text, or empty for evidence.
    pub fn find(&self, text: &str, file: &str) -> Vec<Found> {
        let known = ids::find(text, &self.project.config).into_iter();
        let mut found: Vec<_> = known
            .filter_map(|(range, kind)| {
                Some(Found { known: Some(self.known(&text[range.clone()], kind, file)?), range })
            })
            .collect();
        if text.contains("://") {
            found.extend(addresses(text).map(|range| Found { range, known: None }));
            found.sort_by_key(|link| link.range.start);
            found.dedup_by(|next, kept| next.range.start < kept.range.end);
        }
        found
    }

    fn known(&self, id: &str, kind: IdKind, file: &str) -> Option<Known> {
        let spec = &self.project.spec;
        match kind {
            IdKind::Requirement | IdKind::Possible => {
                let at = spec.requirements.resolve(id, file).ok()?.id;
                let (requirement, label) = (&spec.requirements[at], self.standings[at.0].label());
                let is_active = requirement.state == RequirementState::Active;
                let text = abridge(&requirement.text, 240);
                let preview = [&text, "\n", label.glyph, " ", label.word];
                let preview = preview[..if is_active { preview.len() } else { 1 }].concat();
                Some(Known { url: spec.url_of(requirement), preview })
            }
            IdKind::Decision => {
                let [at] = spec.decisions.candidates(id, file)[..] else { return None };
                let decision = &spec.decisions[at];
                let successors = decision.related(Relation::SupersededBy);
                let successors: Vec<_> = successors.map(|at| &spec.decisions[at].id).collect();
                let status = match successors[..] {
                    [] => abridge(&decision.status_text, 80),
                    _ => format!("Replaced by {}", first_few(&successors)).into(),
                };
                Some(Known {
                    url: spec.pages[decision.page].url.clone(),
                    preview: format!("{}\n{status}", decision.title).trim().into(),
                })
            }
        }
    }

    /// The hover text for a link, if the whole of `text` is one known id.
    pub fn preview(&self, text: &str) -> Option<String> {
        self.find(text, "")
            .pop()
            .filter(|found| found.range == (0..text.len()))?
            .known
            .map(|known| known.preview)
    }

    /// Text from evidence as HTML. Code spans and bold keep their backticks and asterisks, which the stylesheet hides.
    ///
    /// `root` is the link to the site's root. It is `None` for a file that is read without the site, such as the
    /// sign-off record, and ids are then not linked.
    pub fn evidence_html(&self, text: &str, root: Option<&str>) -> String {
        let (mut html, mut done) = (String::with_capacity(text.len()), 0);
        let linked = |html: &mut String, piece: &str| {
            let mut links = self.find(piece, "");
            links.retain(|link| root.is_some() || !link.is_id());
            write(html, piece, &links, |url| [root.unwrap_or_default(), url].concat())
        };
        for span in regex!(r"`[^`\n]+`|\*\*[A-Za-z][^*`\n]*\*\*").find_iter(text) {
            let (tag, mark) =
                if span.as_str().starts_with('`') { ("code", "`") } else { ("strong", "**") };
            linked(&mut html, &text[done..span.start()]);
            html.extend(["<", tag, "><i class=\"mark\">", mark, "</i>"]);
            linked(&mut html, &text[span.start() + mark.len()..span.end() - mark.len()]);
            html.extend(["<i class=\"mark\">", mark, "</i></", tag, ">"]);
            done = span.end();
        }
        linked(&mut html, &text[done..]);
        if html.len() <= HTML_BYTES { html } else { unlinked_ends(text) }
    }
}

/// Whether [`Ids::evidence_html`] shows all of `text`, once a template has been given that text.
pub fn is_shown_whole(text: &Text) -> bool {
    !text.is_shortened() && escaped(text).len() <= HTML_BYTES
}

/// Links and escapes can make HTML many times as long as its text. This function leaves out the links.
/// If the HTML is still too long, the function also cuts out the middle.
fn unlinked_ends(text: &str) -> String {
    let html = escaped(text);
    if html.len() <= HTML_BYTES {
        return html;
    }
    // No cut may fall within an escape such as `&lt;`.
    let cut = |at: usize| {
        let before = &html[..html.floor_char_boundary(at)];
        before.rfind('&').filter(|start| !before[*start..].contains(';')).unwrap_or(before.len())
    };
    let (head, tail) = (cut(HTML_BYTES / 4 * 3), cut(html.len() - HTML_BYTES / 4));
    format!("{}\n[… truncated …]\n{}", &html[..head], &html[tail..])
}

/// Adds `text` to `html`. `href` turns a URL of the site into one for the current page.
pub fn write(html: &mut String, text: &str, links: &[Found], href: impl Fn(&str) -> String) {
    let mut done = 0;
    for Found { range, known } in links {
        escape(html, &text[done..range.start]);
        match known {
            Some(Known { url, preview }) => {
                html.push_str("<a class=\"id\" href=\"");
                escape(html, &href(url));
                html.push_str("\" title=\"");
                escape(html, preview);
            }
            None => {
                html.push_str("<a href=\"");
                escape(html, &text[range.clone()]);
            }
        }
        html.push_str("\">");
        escape(html, &text[range.clone()]);
        html.push_str("</a>");
        done = range.end;
    }
    escape(html, &text[done..]);
}

pub fn escape(html: &mut String, text: &str) {
    // Writing to a string cannot fail.
    let _ = pulldown_cmark_escape::escape_html(html, text);
}

pub fn escaped(text: &str) -> String {
    let mut html = String::new();
    escape(&mut html, text);
    html
}

/// Where each web address is in `text`. An address with a redacted part leads nowhere, and is left out.
fn addresses(text: &str) -> impl Iterator<Item = Range<usize>> {
    LinkFinder::new().kinds(&[LinkKind::Url]).links(text).filter_map(|link| {
        // linkify treats any character outside ASCII as part of an address, even a closing `”`.
        let address = link.as_str().split(['“', '”', '…']).next()?;
        let is_redacted = link.as_str().contains(MARK_START)
            || text[link.end()..].trim_start_matches(':').starts_with(MARK_START);
        (url::is_web(address) && !is_redacted).then(|| link.start()..link.start() + address.len())
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_ends_before_punctuation_and_holds_nothing_redacted() {
        let text = "(http://localhost:80/a_(b)), “https://a.example/größe” `http://b.example`. \
                    https://u:[redacted]@c.example https://[redacted]@c.example \
                    https://c.example/?sig=[redacted]&a javascript://d.example http://e.example/a…";
        assert_eq!(
            super::addresses(text).map(|range| &text[range]).collect::<Vec<_>>(),
            [
                "http://localhost:80/a_(b)",
                "https://a.example/größe",
                "http://b.example",
                "http://e.example/a"
            ]
        );
    }
}

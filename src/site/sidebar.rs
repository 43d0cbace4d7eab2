//! The sidebar: the current place open, and a bounded number of neighbours.
//!
//! A full sidebar on every page would make a site's size grow with the square of its pages.

use std::borrow::Cow;
use std::fmt::Write;

use serde::Serialize;

use super::ids::escape;
use crate::config::Html;
use crate::route::Routes;
use crate::spec::nav::Nav;

/// How many neighbours are listed in the open level, and in those above it.
const NEAR: usize = 25;
const FAR: usize = 15;
/// A book with no more entries than this is unfolded as its configuration says.
const SMALL: usize = 60;

#[derive(Serialize)]
pub struct Entry<'a> {
    title: Cow<'a, str>,
    url: Option<Cow<'a, str>>,
    number: &'a str,
    depth: usize,
    /// "page", "current", "open", "closed", "draft", "part", "separator" or "more".
    kind: &'static str,
}

/// `trail` leads from the top level to the current node.
pub fn entries<'a>(
    nav: &'a Nav,
    trail: &[usize],
    html: &Html,
    is_report: bool,
    routes: &Routes,
) -> Vec<Entry<'a>> {
    let unfolded = match (is_report || nav.nodes.len() > SMALL, html.fold.enable) {
        (true, _) => 0,
        (false, true) => html.fold.level,
        (false, false) => usize::MAX,
    };
    let mut lister = Lister {
        nav,
        trail,
        unfolded,
        contents: (!is_report).then(|| routes.contents()),
        entries: Vec::new(),
    };
    lister.level(None, 0);
    lister.entries
}

/// The entries as list items. In a template, this loop took a tenth of a large build's time.
pub fn html(entries: &[Entry], root: &str) -> String {
    const USUAL_BYTES: usize = 128;
    let mut html = String::with_capacity(entries.len() * USUAL_BYTES);
    for Entry { title, url, number, depth, kind } in entries {
        let _ = write!(html, "<li class=\"d{depth} {kind}\">");
        if let Some(url) = url {
            html += "<a href=\"";
            escape(&mut html, root);
            escape(&mut html, url);
            html += if *kind == "current" { "\" aria-current=\"page\">" } else { "\">" };
        } else {
            html += "<span>";
        }
        if !number.is_empty() {
            html.extend(["<b>", number, "</b> "]);
        }
        escape(&mut html, title);
        html += if url.is_some() { "</a></li>\n" } else { "</span></li>\n" };
    }
    html
}

struct Lister<'a, 't> {
    nav: &'a Nav,
    trail: &'t [usize],
    unfolded: usize,
    /// Where everything is listed, if not on the parent's own page.
    contents: Option<String>,
    entries: Vec<Entry<'a>>,
}

impl Lister<'_, '_> {
    fn level(&mut self, parent: Option<usize>, depth: usize) {
        let siblings = self.nav.children(parent);
        let here = self.trail.get(depth).and_then(|node| siblings.binary_search(node).ok());
        let room = if self.nav.nodes.len() <= SMALL {
            SMALL
        } else if depth + 1 < self.trail.len() {
            FAR
        } else {
            NEAR
        };
        let start =
            here.unwrap_or(0).saturating_sub(room / 2).min(siblings.len().saturating_sub(room));
        let end = siblings.len().min(start + room);
        self.more(parent, start, depth);
        for &index in &siblings[start..end] {
            let node = &self.nav.nodes[index];
            let is_open = self.trail.get(depth) == Some(&index) || depth < self.unfolded;
            let kind = match &node.url {
                None if node.is_divider => {
                    if node.title.is_empty() {
                        "separator"
                    } else {
                        "part"
                    }
                }
                None => "draft",
                Some(_) if self.trail.last() == Some(&index) => "current",
                Some(_) if node.children.is_empty() => "page",
                Some(_) => {
                    if is_open {
                        "open"
                    } else {
                        "closed"
                    }
                }
            };
            self.entries.push(Entry {
                title: node.title.as_str().into(),
                url: node.url.as_deref().map(Cow::from),
                number: &node.number,
                depth,
                kind,
            });
            if is_open && !node.children.is_empty() {
                self.level(Some(index), depth + 1);
            }
        }
        self.more(parent, siblings.len() - end, depth);
    }

    fn more(&mut self, parent: Option<usize>, count: usize, depth: usize) {
        if count > 0 {
            let url = self.contents.clone().or_else(|| self.nav.nodes[parent?].url.clone());
            self.entries.push(Entry {
                title: format!("{count} more…").into(),
                url: url.map(Cow::from),
                number: "",
                depth,
                kind: "more",
            });
        }
    }
}

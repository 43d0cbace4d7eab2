//! The list of everything that the sidebar may leave out.

use serde::Serialize;
use tera::context;

use crate::diagnostic::Fallible;
use crate::site::Site;
use crate::site::frame::Frame;
use crate::site::paging::html_bytes;

#[derive(Serialize)]
struct Entry<'a> {
    title: &'a str,
    url: Option<&'a str>,
    number: &'a str,
    depth: usize,
}

impl Entry<'_> {
    /// A generous guess at how much HTML it takes.
    fn bytes(&self) -> usize {
        60 + html_bytes(self.title) + self.number.len() + self.url.map_or(0, str::len)
    }
}

pub fn pages(site: &Site) -> Fallible<()> {
    let nav = &site.project.spec.nav;
    let titled = nav.nodes.iter().filter(|node| !node.title.is_empty());
    let entries: Vec<_> = titled
        .map(|it| Entry {
            title: &it.title,
            url: it.url.as_deref(),
            number: &it.number,
            depth: nav.trail(it.parent).len(),
        })
        .collect();
    let generated = site.report_nav.children(None).iter().map(|at| &site.report_nav.nodes[*at]);
    let generated: Vec<_> = generated
        .map(|it| Entry { title: &it.title, url: it.url.as_deref(), number: "", depth: 1 })
        .collect();
    let url = site.routes.contents();
    site.list("contents.html", Frame::new("Contents", &url), &entries, Entry::bytes, |entries| {
        context! { entries => entries, generated => &generated }
    })
}

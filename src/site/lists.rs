//! A long list, on as many pages as it needs.

use std::sync::LazyLock;

use rayon::prelude::*;
use regex::bytes::Regex;
use serde::Serialize;
use tera::Context;

use super::Site;
use super::frame::Frame;
use super::paging::PAGE_BYTES;
use super::search::by_size;
use super::view::Pager;
use crate::diagnostic::Fallible;

/// Users' text cannot be mistaken for this markup, because its `<` and `>` are escaped.
static FILTERED_ROWS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("data-filtered>(?s-u:.*?)<tbody").expect("a built-in pattern is valid")
});

#[derive(Serialize)]
struct ListPager {
    #[serde(flatten)]
    pager: Pager,
    /// The start of the URLs of the scripts with each page's rows.
    rows: String,
}

impl Site<'_> {
    /// `bytes` is a generous guess at the HTML of one row. To `context`, which is for the rows of
    /// one page, this adds `pager` and `is_first`.
    pub(super) fn list<T: Sync>(
        &self,
        template: &str,
        first: Frame,
        rows: &[T],
        bytes: impl Fn(&T) -> usize,
        context: impl Fn(&[T]) -> Context + Sync,
    ) -> Fallible<()> {
        // A project's own template that shows no pager would lose every page but the first.
        let pages = match rows.is_empty() || self.theme.ignores(template, "pager") {
            true => vec![rows],
            false => by_size(rows, PAGE_BYTES, bytes),
        };
        let url_of = |number| self.routes.page_of(first.url, number);
        pages.par_iter().enumerate().try_for_each(|(number, rows)| {
            let pager = Pager::new(number, pages.len(), url_of)
                .map(|pager| ListPager { pager, rows: self.routes.rows_of(first.url) });
            let mut context = context(rows);
            context.insert("pager", &pager);
            context.insert("is_first", &(number == 0));
            let (url, title) = (url_of(number), format!("{}, page {}", first.title, number + 1));
            let frame = match number {
                0 => first,
                _ => Frame { title: &title, url: &url, ..first }.under(first.url),
            };
            let html = self.framed_page(template, frame, &mut context)?;
            pager.map_or(Ok(()), |it| self.rows_script(&it.rows, number, &url, &html))
        })
    }

    /// Copies the rows of a page's filtered table into a script, so that a filter on any page can
    /// cover them. A page that is opened from a disk can fetch nothing but a script.
    fn rows_script(&self, start: &str, number: usize, url: &str, page: &[u8]) -> Fallible<()> {
        let Some(found) = FILTERED_ROWS.find(page) else { return Ok(()) };
        let rows = &page[found.end() - "<tbody".len()..];
        let rows = &rows[..memchr::memmem::find(rows, b"</table>").unwrap_or(rows.len())];
        let mut script = b"proofbookRows(".to_vec();
        // Strings and numbers always serialise.
        let _ = serde_json::to_writer(&mut script, &(number, url, String::from_utf8_lossy(rows)));
        script.extend(b")\n");
        self.put(&format!("{start}{number}.js"), &script).map(drop)
    }
}

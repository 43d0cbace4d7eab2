//! A page for each trace, message or output that is too long for its check's card.

use rayon::prelude::*;
use tera::context;

use crate::assess::Check;
use crate::diagnostic::Fallible;
use crate::site::context::Site;
use crate::site::frame::Frame;
use crate::site::view::{Excerpt, Excerpts, check_link};

/// The most HTML that the text may take. This leaves room for the page's frame within 500 kB.
const HTML_BYTES: usize = 400_000;

pub fn pages(site: &Site) -> Fallible<()> {
    let checks = site.assessment.subjects.par_iter().flat_map(|verdicts| &verdicts.checks);
    checks.filter(|check| !check.is_brief()).try_for_each(|check| {
        Excerpts::new(site, check).each().try_for_each(|excerpt| page(site, check, excerpt))
    })
}

fn page(site: &Site, check: &Check, excerpt: &Excerpt) -> Fallible<()> {
    let Excerpt { name, env, text, url: Some(url), .. } = excerpt else { return Ok(()) };
    let (start, end) = ends(text);
    let (link, left_out) = (check_link(site, check.at), text.len() - start.len() - end.len());
    let title = format!("{name} of {}", link.title);
    let frame = Frame { is_unlisted: true, ..Frame::new(&title, url) };
    let context = context! { name, env, start, end, left_out, check => &link, state => &check.state().label() };
    site.page("long_text.html", frame.under(&site.addresses.subject(check.at.0)), context)
}

/// The start and the end of `text` that together fit in `HTML_BYTES`. If all of the text fits, the end is empty.
fn ends(text: &str) -> (&str, &str) {
    if bytes_within(text.chars(), HTML_BYTES) == text.len() {
        return (text, "");
    }
    let start = bytes_within(text.chars(), HTML_BYTES / 2);
    let end = bytes_within(text.chars().rev(), HTML_BYTES / 2);
    (&text[..start], &text[text.len() - end..])
}

/// How many bytes of `characters` can be escaped into `room` bytes of HTML.
fn bytes_within(characters: impl Iterator<Item = char>, room: usize) -> usize {
    const LONGEST_ESCAPE: usize = "&quot;".len();
    let mut used = 0;
    let fitting = characters.take_while(|character| {
        let is_escaped = matches!(character, '<' | '>' | '&' | '"' | '\'');
        used += if is_escaped { LONGEST_ESCAPE } else { character.len_utf8() };
        used <= room
    });
    fitting.map(char::len_utf8).sum()
}

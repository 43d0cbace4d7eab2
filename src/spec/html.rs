//! What the catalog needs to know of raw HTML: its tags, links and anchors.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Captures;

use crate::source::regex;

/// The elements that survive sanitizing.
pub const TAGS: &[&str] = &[
    "a",
    "abbr",
    "aside",
    "audio",
    "b",
    "bdi",
    "bdo",
    "blockquote",
    "br",
    "caption",
    "center",
    "cite",
    "code",
    "col",
    "colgroup",
    "dd",
    "del",
    "details",
    "dfn",
    "div",
    "dl",
    "dt",
    "em",
    "figcaption",
    "figure",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "i",
    "img",
    "input",
    "ins",
    "kbd",
    "li",
    "mark",
    "ol",
    "p",
    "picture",
    "pre",
    "q",
    "rp",
    "rt",
    "ruby",
    "s",
    "samp",
    "section",
    "small",
    "source",
    "span",
    "strike",
    "strong",
    "sub",
    "summary",
    "sup",
    "table",
    "tbody",
    "td",
    "tfoot",
    "th",
    "thead",
    "time",
    "tr",
    "tt",
    "u",
    "ul",
    "var",
    "video",
    "wbr",
];

pub struct Tag<'a> {
    pub name: String,
    pub is_closing: bool,
    attributes: &'a str,
    attributes_at: usize,
}

impl Tag<'_> {
    /// Each attribute's name in lower case, and where its value is in the HTML.
    fn values(&self) -> impl Iterator<Item = (String, Range<usize>)> {
        let attribute =
            regex!(r#"([A-Za-z-]+)[ \t\n]*=[ \t\n]*(?:"([^"]*)"|'([^']*)'|([^ \t\n"'>]+))"#);
        attribute.captures_iter(self.attributes).filter_map(|found| {
            let value = found.iter().skip(2).flatten().next()?;
            Some((
                found[1].to_lowercase(),
                self.attributes_at + value.start()..self.attributes_at + value.end(),
            ))
        })
    }

    pub fn anchors(&self) -> impl Iterator<Item = Range<usize>> {
        self.values()
            .filter(|(name, _)| name == "id" || name == "name" && self.name == "a")
            .map(|(_, value)| value)
    }

    /// Where each URL is in `html`.
    pub fn urls(&self, html: &str) -> Vec<Range<usize>> {
        let mut urls = Vec::new();
        for (name, value) in self.values() {
            if name == "srcset" {
                let candidates =
                    regex!(r"(?:^|,)[ \n]*([^ \n,]+)").captures_iter(&html[value.clone()]);
                urls.extend(
                    candidates
                        .filter_map(|found| found.get(1))
                        .map(|url| value.start + url.start()..value.start + url.end()),
                );
            } else if matches!(&*name, "href" | "src" | "poster") {
                urls.push(value);
            }
        }
        urls
    }
}

/// The elements that are open, about as a browser sees them. Sanitizing takes the square of their number.
#[derive(Default)]
pub struct Open(Vec<String>);

impl Open {
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn follow(&mut self, tag: &Tag) {
        match &*tag.name {
            "br" | "col" | "hr" | "img" | "input" | "source" | "wbr" => {}
            // A slash closes an SVG element, but not an HTML one.
            name if tag.attributes.ends_with('/') && !TAGS.contains(&name) => {}
            name if tag.is_closing => self.close(name),
            name => self.open(name),
        }
    }

    fn open(&mut self, name: &str) {
        let implied: &[&str] = match name {
            "li" => &["p", "li"],
            "dd" | "dt" => &["p", "dd", "dt"],
            "td" | "th" => &["p", "td", "th"],
            "tr" => &["p", "td", "th", "tr"],
            _ => &["p"],
        };
        self.end(implied, 0);
        self.0.push(name.into());
    }

    fn close(&mut self, name: &str) {
        if let Some(at) = self.0.iter().rposition(|open| open == name) {
            self.end(&["p", "li", "dd", "dt", "td", "th", "tr"], at + 1);
            self.0.remove(at);
        }
    }

    /// Ends the innermost elements while they are among `names`, down to a depth of `floor`.
    fn end(&mut self, names: &[&str], floor: usize) {
        while self.depth() > floor && self.0.pop_if(|top| names.contains(&top.as_str())).is_some() {
        }
    }
}

/// The tags outside comments.
pub fn tags(html: &str) -> impl Iterator<Item = Tag<'_>> {
    let tag = regex!(
        r#"(?s)<!--.*?(?:-->|\z)|<(/?)([A-Za-z][A-Za-z0-9-]*)((?:"[^"]*"|'[^']*'|[^"'>])*)>"#
    );
    tag.captures_iter(html).filter_map(|found| {
        let attributes = found.get(3)?;
        Some(Tag {
            name: found[2].to_lowercase(),
            is_closing: !found[1].is_empty(),
            attributes: attributes.as_str(),
            attributes_at: attributes.start(),
        })
    })
}

/// Whether an inline tag is meant as markup. Scripts and styles are, and go with their content.
pub fn is_markup(tag: &str) -> bool {
    tags(tag)
        .next()
        .is_none_or(|tag| TAGS.contains(&&*tag.name) || tag.name == "script" || tag.name == "style")
}

pub fn is_one_comment(html: &str) -> bool {
    html.trim().strip_prefix("<!--").is_some_and(|rest| {
        rest.find('>').is_some_and(|end| end + 1 == rest.len()) && rest.ends_with("-->")
    })
}

/// The text outside tags, comments, scripts and styles.
pub fn words(html: &str) -> String {
    let markup = regex!(
        r"(?is-u:<script|<style)(?s:.*?)(?:(?i-u:</script>|</style>)|\z)|(?s:<!--.*?-->)|<[^>]*>"
    );
    crate::verdict::one_line(&decoded(&markup.replace_all(html, " ")))
}

/// The value of an attribute, as a browser reads it.
pub fn value_in(html: &str, range: Range<usize>) -> String {
    // In an attribute only a whole entity counts, so that `?a=1&copy=2` stays as it is.
    const LONGEST_MEANING: usize = 2;
    let decode = |entity: &Captures<'_>| {
        let meaning = decoded(&entity[0]);
        String::from(if meaning.chars().count() > LONGEST_MEANING { &entity[0] } else { &*meaning })
    };
    regex!("&#?[A-Za-z0-9]+;").replace_all(&html[range], decode).into()
}

/// Text in which each entity has become its character.
fn decoded(text: &str) -> Cow<'_, str> {
    static READER: LazyLock<ammonia::Builder<'static>> = LazyLock::new(ammonia::Builder::empty);
    if !text.contains('&') {
        return text.into();
    }
    // The sanitizer knows every entity, and writes only these four.
    let read = READER.clean(&text.replace('<', "&lt;")).to_string();
    let written = [("&nbsp;", "\u{a0}"), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
    written.into_iter().fold(read, |text, (entity, meaning)| text.replace(entity, meaning)).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn entities_are_read_once_as_a_browser_reads_them() {
        let heading = "Q&nbsp;&amp;<i>A</i> &copy 1 &#x263A; &hearts; &lt;b&gt; &amp;lt; &nope;";
        assert_eq!(super::words(heading), "Q & A © 1 ☺ ♥ <b> &lt; &nope;");
        let url = "caf&eacute;&#32;.md?a&amp;b&copy=2&notes;";
        assert_eq!(super::value_in(url, 0..url.len()), "café .md?a&b&copy=2&notes;");
    }

    #[test]
    fn only_what_stays_open_counts_as_depth() {
        let cases = [
            ("<ul><li><p>a<li>b<br></ul>", 0),
            ("<table><tr><td>a<td>b<tr><th>c</table>", 0),
            ("<svg><path/></svg>", 0),
            ("<div/><div/>", 2),
            ("<div></b><div></b>", 2),
            ("<li><dd><li><dd>", 4),
        ];
        for (html, depth) in cases {
            let mut open = super::Open::default();
            super::tags(html).for_each(|tag| open.follow(&tag));
            assert_eq!(open.depth(), depth, "{html}");
        }
    }
}

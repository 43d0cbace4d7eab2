//! What the scan of a page needs to know of raw HTML: the tags, links and anchors.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use html5ever::Attribute;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{
    self, BufferQueue, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts,
};
use pulldown_cmark_escape::escape_html;

use crate::words::regex;

/// The elements that survive sanitizing: ammonia's defaults, with a few removed and a few added.
pub static TAGS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let mut tags = ammonia::Builder::default();
    tags.rm_tags(["article", "footer", "header", "hgroup", "nav"]);
    tags.rm_tags(["acronym", "area", "data", "map", "rtc"]);
    tags.add_tags(["audio", "input", "picture", "section", "source", "tfoot", "video"]).clone_tags()
});

pub struct Tag {
    token: tokenizer::Tag,
    /// Where the tag is in the HTML.
    pub range: Range<usize>,
}

impl Tag {
    /// The element's name, in lower case.
    pub fn name(&self) -> &str {
        &self.token.name
    }

    pub fn is_closing(&self) -> bool {
        self.token.kind == TagKind::EndTag
    }

    pub fn anchors(&self) -> impl Iterator<Item = &str> {
        self.token.attrs.iter().filter(|attr| self.is_anchor(attr)).map(|attr| &*attr.value)
    }

    fn is_anchor(&self, attribute: &Attribute) -> bool {
        matches!((self.name(), &*attribute.name.local), (_, "id") | ("a", "name"))
    }

    pub fn urls(&self) -> impl Iterator<Item = &str> {
        let attributes = self.token.attrs.iter();
        attributes.flat_map(|attr| urls_in(attr).into_iter().map(|url| &attr.value[url]))
    }

    /// Whether the page shows the files that the tag's URLs name, and does not only link to them.
    pub fn shows_media(&self) -> bool {
        matches!(self.name(), "img" | "source" | "video" | "audio")
    }

    /// The tag with new anchors and URLs, or `None` if it has neither. An attribute is left out if `url` gives `None`.
    pub fn rewritten(
        &self,
        anchor: impl Fn(&str) -> String,
        mut url: impl FnMut(&str) -> Option<String>,
    ) -> Option<String> {
        self.anchors().chain(self.urls()).next().filter(|_| !self.is_closing())?;
        let mut html = format!("<{}", self.name());
        for attribute in &self.token.attrs {
            let old = &*attribute.value;
            let value = if self.is_anchor(attribute) {
                Some(anchor(old))
            } else {
                let mut urls = urls_in(attribute).into_iter();
                let replaced = urls.try_fold((String::new(), 0), |(new, done), at| {
                    Some((new + &old[done..at.start] + &url(&old[at.clone()])?, at.end))
                });
                replaced.map(|(new, done)| new + &old[done..])
            };
            let Some(value) = value else { continue };
            html.extend([" ", &*attribute.name.local, "=\""]);
            // Writing to a string cannot fail.
            let _ = escape_html(&mut html, &value);
            html.push('"');
        }
        Some(html + if self.token.self_closing { " />" } else { ">" })
    }
}

/// Where each URL is in the value of an attribute.
fn urls_in(attribute: &Attribute) -> Vec<Range<usize>> {
    match &*attribute.name.local {
        "href" | "src" | "poster" => std::iter::once(0..attribute.value.len()).collect(),
        "srcset" => (regex!(r"(?:^|,)[ \n]*([^ \n,]+)").captures_iter(&attribute.value))
            .filter_map(|candidate| Some(candidate.get(1)?.range()))
            .collect(),
        _ => Vec::new(),
    }
}

/// The elements that are open, roughly as a browser sees them. Their number is limited, because the
/// time to sanitize grows with the square of that number.
#[derive(Default)]
pub struct Open(Vec<String>);

impl Open {
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn follow(&mut self, tag: &Tag) {
        let name = tag.name();
        let implied_ends: &[&str] = match name {
            "br" | "col" | "hr" | "img" | "input" | "source" | "wbr" => return,
            // `<path/>` closes itself, as SVG elements do. In HTML the slash is ignored, so `<div/>` stays open.
            _ if tag.token.self_closing && !TAGS.contains(name) => return,
            _ if tag.is_closing() => return self.close(name),
            "li" => &["p", "li"],
            "dd" | "dt" => &["p", "dd", "dt"],
            "td" | "th" => &["p", "td", "th"],
            "tr" => &["p", "td", "th", "tr"],
            _ => &["p"],
        };
        self.end(implied_ends, 0);
        self.0.push(name.into());
    }

    fn close(&mut self, name: &str) {
        if let Some(at) = self.0.iter().rposition(|open| open == name) {
            self.end(&["p", "li", "dd", "dt", "td", "th", "tr"], at + 1);
            self.0.remove(at);
        }
    }

    /// Closes the innermost open element while it is one of `names`, but leaves at least `floor` elements open.
    fn end(&mut self, names: &[&str], floor: usize) {
        while self.depth() > floor && self.0.pop_if(|top| names.contains(&top.as_str())).is_some() {
        }
    }
}

/// Tokenizes `html`, and calls `visit` with each token and the number of bytes read so far. If `visit` returns a
/// `RawKind`, as it may for `<script>`, the text up to the end tag is not searched for tags. At the start and after
/// each `>`, `resume` gets the current offset and returns the offset to go on from, which lets it skip text.
fn tokenize(
    html: &str,
    resume: impl Fn(usize) -> usize,
    visit: impl FnMut(Token, usize) -> Option<RawKind>,
) {
    struct Sink<F>(RefCell<F>, Cell<usize>);

    impl<F: FnMut(Token, usize) -> Option<RawKind>> TokenSink for Sink<F> {
        type Handle = ();

        fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
            let raw = self.0.borrow_mut()(token, self.1.get());
            raw.map_or(TokenSinkResult::Continue, TokenSinkResult::RawData)
        }
    }

    let options = TokenizerOpts { discard_bom: false, ..TokenizerOpts::default() };
    let tokenizer = Tokenizer::new(Sink(RefCell::new(visit), Cell::new(0)), options);
    let input = BufferQueue::default();
    // html5ever gives no offsets. So it is fed up to each `>`, and a tag ends where the input so far ends.
    let mut read = resume(0);
    while let Some(piece) = html[read..].split_inclusive('>').next() {
        tokenizer.sink.1.set(read + piece.len());
        input.push_back(StrTendril::from_slice(piece));
        let _ = tokenizer.feed(&input);
        read = resume(read + piece.len());
    }
    tokenizer.end();
}

/// The tags outside comments.
pub fn tags(html: &str) -> Vec<Tag> {
    tags_except(html, |_| 0)
}

/// After each tag or comment, `skip` is given the rest of `html`, and says how many bytes to pass over.
fn tags_except(html: &str, skip: impl Fn(&str) -> usize) -> Vec<Tag> {
    let (mut tags, done) = (Vec::new(), Cell::new(0));
    let resume = |read: usize| {
        if read == done.get() {
            done.set(read + skip(&html[read..]));
        }
        read.max(done.get())
    };
    tokenize(html, resume, |token, end| {
        match token {
            Token::TagToken(token) => {
                // Only text lies between the last tag or comment and this tag.
                let from = done.replace(end);
                let opens = |at: &usize| match html.as_bytes()[*at..] {
                    [b'<', b'/', next, ..] | [b'<', next, ..] => next.is_ascii_alphabetic(),
                    _ => false,
                };
                tags.push(Tag { token, range: (from..end).find(opens).unwrap_or(from)..end });
            }
            Token::CommentToken(_) | Token::DoctypeToken(_) => done.set(end),
            _ => {}
        }
        None
    });
    tags
}

/// The length of the start of `html` that has only text and simple tags such as `<td class="x">`, with no link, anchor
/// or URL. Callers skip that part, since most of a page is like this and the tokenizer is slow.
fn plain_start(html: &str) -> usize {
    let plain =
        regex!(r#"\A(?:[^<]+|</?(?:[b-z]|a[a-z])[a-z0-9]*(?: (?:class|style)="[^"]*")*>)*"#);
    plain.find(html).map_or(0, |found| found.end())
}

/// `html` with each tag replaced by what `change` gives for that tag. `None` leaves the tag as it is.
/// `change` sees every `<a>` and `</a>`, and every tag with an anchor or a URL.
pub fn replace_tags(html: &str, mut change: impl FnMut(&Tag) -> Option<String>) -> String {
    let (mut changed, mut done) = (String::with_capacity(html.len()), 0);
    for tag in tags_except(html, plain_start) {
        if let Some(new) = change(&tag) {
            changed.extend([&html[done..tag.range.start], &new]);
            done = tag.range.end;
        }
    }
    changed + &html[done..]
}

/// Whether an inline tag is real HTML, and not a placeholder such as `<version>`. `<script>` and `<style>` count as
/// HTML, so that the sanitizer removes their content.
pub fn is_markup(tag: &str) -> bool {
    tags(tag).first().is_none_or(|tag| TAGS.contains(tag.name()) || is_code(tag.name()))
}

fn is_code(element: &str) -> bool {
    matches!(element, "script" | "style")
}

pub fn is_one_comment(html: &str) -> bool {
    regex!("^<!--[^>]*-->$").is_match(html.trim())
}

/// The text outside tags, comments, scripts and styles.
pub fn words(html: &str) -> String {
    let (mut words, mut is_in_code) = (String::new(), false);
    tokenize(
        html,
        |read| read,
        |token, _| {
            match token {
                Token::CharacterTokens(text) if !is_in_code => words.push_str(&text),
                Token::CommentToken(_) => words.push(' '),
                Token::TagToken(tag) => {
                    words.push(' ');
                    is_in_code = tag.kind == TagKind::StartTag && is_code(&tag.name);
                    return is_in_code.then_some(RawKind::Rawtext);
                }
                _ => {}
            }
            None
        },
    );
    crate::words::one_line(&words)
}

#[cfg(test)]
mod tests {
    #[test]
    fn entities_are_read_once_as_a_browser_reads_them() {
        let heading = "Q&nbsp;&amp;<i>A</i> &copy 1 &#x263A; &hearts; &lt;b&gt; &amp;lt; &nope;";
        assert_eq!(super::words(heading), "Q & A © 1 ☺ ♥ <b> &lt; &nope;");
        let link = super::tags("<a href='caf&eacute;&#32;.md?a&amp;b&copy=2&notes;'>");
        assert_eq!(link[0].urls().collect::<Vec<_>>(), ["café .md?a&b&copy=2&notes;"]);
    }

    #[test]
    fn a_new_version_of_ammonia_does_not_widen_the_allowed_tags_unseen() {
        assert_eq!(super::TAGS.len(), 72);
    }

    #[test]
    fn scripts_and_styles_hold_no_words() {
        assert_eq!(super::words("a<script>if (b<c) '<i>'</script>d<STYLE>e</STYLE>f"), "a d f");
    }

    #[test]
    fn only_anchors_and_urls_are_rewritten() {
        let html = "é < <!-- <a href=a> --><<A title='1>\"' HREF=a name=n></a><img src=gone srcset='a 1x, b 2x'/><b id=";
        let url = |url: &str| (url != "gone").then(|| format!("../{url}"));
        assert_eq!(
            super::replace_tags(html, |tag| tag.rewritten(str::to_uppercase, url)),
            "é < <!-- <a href=a> --><<a title=\"1&gt;&quot;\" href=\"../a\" name=\"N\"></a><img srcset=\"../a 1x, ../b 2x\" /><b id="
        );
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]
        #[test]
        fn a_tag_s_range_holds_that_tag_alone(html in "(<a|<a>|<|</|>|<!--|-->|<!|<\\?|a| |=|'|\"|&|&amp|é|\r|\n|\0){0,24}") {
            for tag in super::tags(&html) {
                let alone = super::tags(&html[tag.range.clone()]);
                assert_eq!((&alone[0].token, &alone[0].range), (&tag.token, &(0..tag.range.len())));
            }
        }

        #[test]
        fn passing_over_plain_tags_loses_no_link_or_anchor(
            html in "(<a|<b|<a>|</a>|<td>|<|>|<!--|-->| class=\"| id=x| href=y|'|\"|&|é|\r){0,24}",
        ) {
            let ranges = |tags: Vec<super::Tag>| {
                let matters = |tag: &super::Tag| tag.name() == "a" || tag.anchors().chain(tag.urls()).count() > 0;
                tags.into_iter().filter(matters).map(|tag| tag.range).collect::<Vec<_>>()
            };
            assert_eq!(ranges(super::tags_except(&html, super::plain_start)), ranges(super::tags(&html)));
        }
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
            super::tags(html).iter().for_each(|tag| open.follow(tag));
            assert_eq!(open.depth(), depth, "{html}");
        }
    }
}

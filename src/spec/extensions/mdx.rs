//! Converts MDX to Markdown. Imports, exports and component tags are left out, and what is inside a component is kept.
//! Docusaurus's `<TabItem>` and `<Admonition>` become `:::` lines.

use std::ops::Range;

use pulldown_cmark::Event;

use super::jsx::Tag;
use super::rewrite::Rewrite;
use crate::source::limits;
use crate::source::walk::extension;
use crate::spec::markdown::Spanned;
use crate::words::{one_line, regex};

/// Docusaurus reads `.md` files as MDX too. Such a file is recognised by its imports from Docusaurus.
pub fn is_mdx(file: &str, text: &str, common: &[Spanned<'_>]) -> bool {
    let is_import =
        |event: &Event| matches!(event, Event::Text(words) if words.starts_with("import "));
    extension(file) == "mdx"
        || common.iter().any(|(event, _)| is_import(event))
            && regex!(r#" from ['"]@(?:theme|site|docusaurus)/"#).is_match(text)
            && read(text).left_out.iter().any(|(what, _)| what == "import")
}

/// Reads all of `text`. The results are the reader's `copy`, `left_out` and `modules`.
pub fn read(text: &str) -> Reader<'_> {
    let mut reader = Reader { text, copy: Rewrite::new(text), ..Reader::default() };
    let mut at = 0;
    while at < text.len() {
        at = reader.line(at) + 1;
    }
    reader.copy.finish();
    reader
}

/// An open element whose tag starts a line. MDX allows its content to be indented, which Markdown would read as code.
struct Element<'t> {
    name: &'t str,
    /// The indentation of the element's tag in the copy. The content is brought back to this column.
    column: usize,
    /// How much further than the tag the content is indented.
    excess: usize,
}

#[derive(Default)]
pub struct Reader<'t> {
    text: &'t str,
    /// The text as Markdown.
    pub(super) copy: Rewrite<'t>,
    /// What is left out, each with its offset: `import`, `export`, `<Name>` or `code in <img>`.
    pub left_out: Vec<(String, usize)>,
    /// Each run of `import` and `export` statements.
    pub(super) modules: Vec<Range<usize>>,
    elements: Vec<Element<'t>>,
    /// The run of backticks or tildes that opened the block of code that is being read.
    fence: Option<&'t str>,
    in_paragraph: bool,
    /// Whether the next tab is the first of its `<Tabs>`.
    starts_set: bool,
    /// The offset that a failed search for the end of a tag or comment reached. Text before it is not searched again.
    sought_to: usize,
}

impl<'t> Reader<'t> {
    /// Reads the line at `start`, and any lines that a tag on that line runs on to. Gives the end of the last line.
    fn line(&mut self, start: usize) -> usize {
        let end = self.end_of_line(start);
        let line = &self.text[start..end];
        let words = line.trim_start_matches([' ', '\t']);
        let follows_prose = std::mem::replace(&mut self.in_paragraph, false);
        if words.is_empty() {
            return end;
        }
        let module = regex!(r#"^(?:import +[\w{*'"]|export +[a-z{*])"#);
        if self.fence.is_none() && !follows_prose && module.is_match(line) {
            let end = self.end_of_module(start);
            self.left_out.push((line[.."import".len()].into(), start));
            self.modules.push(start..end);
            self.copy.replace(start..end, "");
            return end;
        }
        let column = self.outdent(start..end - words.len());
        let fence = regex!(r"^(?:[ >]|[-*+] |[0-9]+[.)] )*(?:(`{3,})([^`]*)|(~{3,})(.*))$");
        match (self.fence, fence.captures(words).map(|found| found.extract().1)) {
            (None, None) => {
                self.in_paragraph = !words.starts_with('#');
                return self.inline(end - words.len(), column);
            }
            (None, Some([run, _])) => self.fence = Some(run),
            (Some(open), Some([run, rest])) if run.starts_with(open) && rest.trim().is_empty() => {
                self.fence = None
            }
            (Some(_), _) => {}
        }
        end
    }

    fn end_of_line(&self, from: usize) -> usize {
        self.text[from..].find('\n').map_or(self.text.len(), |length| from + length)
    }

    /// The end of an `import` or `export`: the next blank line, unless a bracket is open and code follows.
    fn end_of_module(&self, start: usize) -> usize {
        let (mut end, mut depth) = (start, 0);
        let mut follows_blank = false;
        for line in self.text[start..].split_inclusive('\n') {
            let goes_on = depth > 0 && line.starts_with([' ', '\t', '\n', '}', ')', ']', '`']);
            if follows_blank && !goes_on || depth <= 0 && line.starts_with(['#', '|']) {
                break;
            }
            let count = |brackets: [char; 3]| line.matches(brackets).count() as isize;
            depth += count(['{', '(', '[']) - count(['}', ')', ']']);
            follows_blank = line.trim().is_empty();
            end += line.len();
        }
        end - usize::from(self.text[..end].ends_with('\n'))
    }

    /// Takes away the indentation that an element gives its content, and gives the width of the remaining indentation.
    fn outdent(&mut self, indentation: Range<usize>) -> usize {
        let Some(element) = self.elements.last_mut() else { return indentation.len() };
        let excess = element.excess.min(indentation.len().saturating_sub(element.column));
        if self.fence.is_none() {
            element.excess = excess;
        }
        self.copy.replace(indentation.start..indentation.start + excess, "");
        indentation.len() - excess
    }

    /// Rewrites the tags and comments from the offset `first` to the end of the line, and gives the end of the line.
    fn inline(&mut self, first: usize, column: usize) -> usize {
        let (text, mut at, mut end) = (self.text, first, self.end_of_line(first));
        let mut starts_with_html = false;
        while let Some(found) = regex!(r"`+|\\.|\]\(<|<|\{/\*").find(&text[at..end]) {
            let (start, sign) = (at + found.start(), found.as_str());
            at = start + sign.len();
            if sign.starts_with('`') {
                let mut runs = regex!("`+").find_iter(&text[at..end]);
                at += runs.find(|run| run.as_str() == sign).map_or(0, |closing| closing.end());
            } else if start < self.sought_to {
                continue;
            } else if sign == "{/*" {
                at = self.comment(start).unwrap_or(at);
            } else if sign == "<" {
                match Tag::at(text, start) {
                    Ok(tag) => {
                        let is_alone = text.get(tag.range.end..end).unwrap_or("").trim().is_empty();
                        let is_html = is_block(&tag) || is_alone && !tag.is_component();
                        starts_with_html |= start == first && is_html;
                        self.tag(&tag, start == first, column);
                        at = tag.range.end;
                    }
                    Err(reached) => self.sought_to = reached,
                }
            }
            if at > end {
                end = self.end_of_line(at);
            }
        }
        if starts_with_html {
            // Add a blank line, since Markdown treats everything from an HTML tag to the next blank line as HTML.
            self.copy.replace(end..end, "\n");
        }
        end
    }

    /// Removes the `{/* … */}` at `start`, and returns its end. A heading's id, `{/* #id */}`, becomes `{#id}`.
    fn comment(&mut self, start: usize) -> Option<usize> {
        let Some(length) = self.text[start..].find("*/}") else {
            self.sought_to = self.text.len();
            return None;
        };
        let whole = start..start + length + "*/}".len();
        let id = regex!(r"^\{/\* *(#[^\s*]+) *\*/\}$").captures(&self.text[whole.clone()]);
        let kept = id.map(|id| format!("{{{}}}", &id[1])).unwrap_or_default();
        self.copy.replace(whole.clone(), &kept);
        Some(whole.end)
    }

    fn tag(&mut self, tag: &Tag<'t>, starts_line: bool, column: usize) {
        if tag.is_closing {
            self.elements.pop_if(|element| element.name == tag.name);
        } else if starts_line && !tag.is_empty && (tag.is_component() || is_block(tag)) {
            self.elements.push(Element { name: tag.name, column, excess: usize::MAX });
        }
        if !tag.is_component() {
            for code in &tag.code {
                self.left_out.push((format!("code in <{}>", tag.name), code.start));
                self.copy.replace(code.clone(), "");
            }
            return;
        }
        let mark = self.mark(tag).map(|mark| {
            let margin = " ".repeat(column.min(limits::NESTING));
            let line_break = if starts_line { String::new() } else { format!("\n{margin}") };
            format!("{line_break}{mark}\n{margin}")
        });
        if mark.is_none() && !tag.is_closing && !matches!(tag.name, "" | "Tabs") {
            self.left_out.push((format!("<{}>", tag.name), tag.range.start));
        }
        self.starts_set |= tag.name == "Tabs";
        // Spaces after a tag that starts a line would become the line's indentation.
        let rest = &self.text[tag.range.end..];
        let is_at_margin = starts_line || mark.is_some();
        let spaces = if is_at_margin { rest.len() - rest.trim_start_matches(' ').len() } else { 0 };
        self.copy.replace(tag.range.start..tag.range.end + spaces, &mark.unwrap_or_default());
    }

    /// The `:::` line that replaces a `<TabItem>` or `<Admonition>` tag. `None` for any other tag.
    fn mark(&mut self, tag: &Tag<'_>) -> Option<String> {
        let (kind, title) = match tag.name {
            "TabItem" | "Admonition" if tag.is_closing => return Some(":::".into()),
            "TabItem" if !tag.is_empty => {
                let first = if std::mem::take(&mut self.starts_set) { "!" } else { "" };
                let chosen = if tag.get("default").is_some() { "+" } else { "" };
                (format!("tab{first}{chosen}"), tag.get("label").or(tag.get("value")))
            }
            "Admonition" if !tag.is_empty => {
                let kind = tag.get("type").filter(|kind| regex!("^[a-z]+$").is_match(kind));
                (kind.unwrap_or("note").into(), tag.get("title"))
            }
            _ => return None,
        };
        let title = title.map(|title| format!("[{}]", one_line(title))).unwrap_or_default();
        Some(format!(":::{kind}{title}"))
    }
}

/// Whether a tag is an HTML tag that holds blocks.
fn is_block(tag: &Tag<'_>) -> bool {
    regex!("^(?:details|summary|div|section|aside|center|figure|blockquote|p|[oud]l|li|t(?:able|head|body|[rdh])|h[1-6])$")
        .is_match(tag.name)
}

//! XML as a stream of nodes. No tree is built, and no entity is ever expanded.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::text::line_at;
use super::{PRODUCE_AGAIN, limits};
use crate::diagnostic::Problem;

pub enum Node<'a> {
    Open(Element<'a>),
    Close(&'a str),
    Text(&'a str),
    Comment(&'a str),
}

pub struct Element<'a> {
    pub name: &'a str,
    /// The offset of the element in its document, for [`text_of`].
    pub start: usize,
    attributes: Vec<(&'a str, Cow<'a, str>)>,
}

impl Element<'_> {
    pub fn has(&self, name: &str) -> bool {
        self.attributes.iter().any(|(key, _)| *key == name)
    }

    /// The sum of the attributes called `names`. An attribute that is absent or not a count adds nothing.
    pub fn sum(&self, names: &[&str]) -> usize {
        let counts = names.iter().filter_map(|name| self.attribute(name).parse().ok());
        counts.fold(0, usize::saturating_add)
    }

    /// The value of an attribute. Empty if the element has no such attribute.
    pub fn attribute(&self, name: &str) -> Cow<'_, str> {
        let found = self.attributes.iter().find(|(key, _)| *key == name);
        found.map_or("".into(), |(_, raw)| unescaped(raw))
    }
}

/// Decodes references such as `&amp;`. Runners also write invalid ones, and text with one of those is left as it is.
fn unescaped(raw: &str) -> Cow<'_, str> {
    unescape(raw).unwrap_or(raw.into())
}

/// The text for which a reference such as `amp` stands.
fn reference(name: &str) -> String {
    let written = format!("&{name};");
    unescape(&written).map(Cow::into_owned).unwrap_or(written)
}

fn lenient_reader(text: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    reader
}

/// The text within the element of `document` that has this [`Element::start`]. With this, a reader can pass over a
/// long text, and come back for the text if it turns out to be needed.
pub fn text_of(document: &str, start: usize) -> String {
    let mut reader = lenient_reader(document.get(start..).unwrap_or_default());
    let (mut text, mut depth) = (String::new(), 0);
    loop {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) if depth > 1 => depth -= 1,
            Ok(Event::Text(content)) => text += &content,
            Ok(Event::CData(content)) => text += &content,
            Ok(Event::GeneralRef(name)) => text += &reference(&name),
            Ok(Event::End(_) | Event::Eof) | Err(_) => return text,
            Ok(_) => {}
        }
    }
}

/// The name of the root element.
pub fn root(text: &str) -> Option<String> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                return Some(tag.local_name().into_inner().into());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// Shows each node to `visit`. Succeeds only if the document is whole.
pub fn walk(text: &str, mut visit: impl FnMut(Node<'_>)) -> Result<(), Problem> {
    let mut reader = lenient_reader(text);
    let line = |offset: u64| line_at(text, offset as usize);
    let fault = |message: String, offset| Problem::new(message, PRODUCE_AGAIN).at(line(offset));
    let invalid = |error, offset| fault(format!("it is not valid XML: {error}"), offset);
    let (mut depth, mut has_root) = (0, false);
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| invalid(error, reader.error_position()))?;
        let here = reader.buffer_position();
        match event {
            Event::Start(_) if depth == limits::NESTING => {
                return Err(limits::too_deep(depth, PRODUCE_AGAIN).at(line(here)));
            }
            Event::Start(tag) => {
                (depth, has_root) = (depth + 1, true);
                visit(Node::Open(element(&tag, start).map_err(|error| invalid(error, here))?));
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                visit(Node::Close(tag.local_name().into_inner()));
            }
            Event::Text(content) => visit(Node::Text(&content)),
            Event::CData(content) => visit(Node::Text(&content)),
            Event::GeneralRef(name) => visit(Node::Text(&reference(&name))),
            Event::Comment(content) => visit(Node::Comment(&content)),
            Event::DocType(content) if content.contains("<!ENTITY") => {
                let message = "it defines XML entities, which are never expanded";
                return Err(Problem::new(message, "Write it without a DOCTYPE.").at(line(here)));
            }
            Event::Eof if depth > 0 => return Err(fault("the XML is cut short".into(), here)),
            Event::Eof if !has_root => return Err(fault("it holds no XML element".into(), here)),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

pub enum Step<'a> {
    Open(&'a Element<'a>),
    Text(&'a str),
    Close,
}

/// As [`walk`], but `visit` also gets the names of the open elements, from the root down to the current element.
pub fn walk_with_path(
    text: &str,
    mut visit: impl FnMut(&[String], Step<'_>),
) -> Result<(), Problem> {
    let mut path = Vec::new();
    walk(text, |node| match node {
        Node::Open(element) => {
            path.push(element.name.to_owned());
            visit(&path, Step::Open(&element));
        }
        Node::Text(text) => visit(&path, Step::Text(text)),
        Node::Close(_) => {
            visit(&path, Step::Close);
            path.pop();
        }
        Node::Comment(_) => {}
    })
}

fn element<'a>(tag: &'a BytesStart<'_>, start: usize) -> Result<Element<'a>, quick_xml::Error> {
    const USUAL_ATTRIBUTES: usize = 8;
    let mut attributes = Vec::with_capacity(USUAL_ATTRIBUTES);
    for attribute in tag.attributes() {
        attributes.push(attribute.map(|pair| (pair.key.into_inner(), pair.value))?);
    }
    Ok(Element { name: tag.local_name().into_inner(), start, attributes })
}

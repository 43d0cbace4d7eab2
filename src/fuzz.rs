//! Entry points for `cargo fuzz`, one for each parser that is our own. None may panic.

use std::sync::LazyLock;

use crate::config::{Config, Options};
use crate::spec::decision::{Header, name};
use crate::spec::markdown::{self, Dialect};
use crate::spec::{self, html, ids};
use crate::verdict::Scrubber;

/// An empty project, so that an include finds nothing to read.
static CONFIG: LazyLock<Config> = LazyLock::new(|| {
    let root = tempfile::tempdir().expect("a temporary folder can be made");
    Config::load(&Options { root: root.path().into(), ..Options::default() })
        .expect("an empty project loads")
});

pub fn ringer(text: &str) {
    let _ = crate::evidence::readers::ringer::parse(text, &Scrubber::default());
}

pub fn front_matter(text: &str) {
    let (_, end, _) = spec::front_matter::split(text);
    assert!(text.is_char_boundary(end));
}

/// Also the scan of headings, ids and raw HTML that every page gets.
pub fn adr_header(text: &str) {
    let events = markdown::parse(text, Dialect { definition_lists: true, ..Dialect::default() });
    let _ = spec::scan::scan(text, &events, &CONFIG);
    let _ = (name::parse(text), html::words(text), ids::named(text, &CONFIG.requirement_id));
    if let Some(name) = name::parse("adr/0001-a.md") {
        for (_, value) in Header::parse(name, Vec::new(), text, &events).fields {
            let _ = crate::source::date::parse(&value);
        }
    }
}

pub fn summary(text: &str) {
    spec::summary::navigation(
        &spec::summary::parse(text).unwrap_or_default(),
        &[],
        &CONFIG,
        &mut Vec::new(),
    );
}

pub fn include(text: &str) {
    let (selector, file) = text.split_once('\n').unwrap_or((text, ""));
    let _ = spec::include::select(file, selector, text.len().is_multiple_of(2));
    let expanded =
        spec::include::expand(text.into(), 1, &CONFIG.layout.root.join("page.md"), &CONFIG);
    assert_eq!(expanded.lines.source_line(1), 1);
}

pub fn place(text: &str) {
    let (place, body) = text.split_once('\n').unwrap_or((text, ""));
    let _ = crate::source::json::outline(body);
    let _ = crate::assess::place::find(&serde_json::from_str(body).unwrap_or_default(), place);
}

#[cfg(test)]
mod tests {
    /// The seeds, and every input that once made a target panic.
    #[test]
    fn no_kept_input_makes_any_parser_panic() {
        let kept = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/kept")).unwrap();
        let inputs: Vec<_> =
            kept.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
        assert!(!inputs.is_empty());
        for input in &inputs {
            for target in [
                super::ringer,
                super::front_matter,
                super::adr_header,
                super::summary,
                super::include,
                super::place,
            ] {
                target(input);
            }
        }
    }
}

//! Entry points for `cargo fuzz`, one for each parser that is our own. None may panic.

use std::sync::LazyLock;

use crate::config::{Config, Options, Syntax};
use crate::redact::Scrubber;
use crate::spec::decision::{Header, name};
use crate::spec::markdown::{self, Dialect};
use crate::spec::{self, Spec, html, ids};

/// An empty project, so that an include finds nothing to read.
static CONFIG: LazyLock<Config> = LazyLock::new(|| {
    let root = tempfile::tempdir().expect("a temporary folder can be made");
    Config::load(&Options { root: root.path().into(), ..Options::default() })
        .expect("an empty project loads")
});

/// A project with one requirement in each layout, so that citations of each kind are looked for.
static LAYOUTS: LazyLock<(Config, Spec)> = LazyLock::new(|| {
    let root = tempfile::tempdir().expect("a temporary folder can be made");
    let pages = [
        (
            "spec.md",
            "### Requirement: Ends\n\n- **FR-001**: It ends.\n\nr[a.b+2]\nIt ends.\n\n`req~a~1`\n",
        ),
        ("requirements.md", "### Requirement 1\n\n1. It ends.\n"),
    ];
    let entries = Syntax::ALL
        .map(|syntax| format!("[[proofbook.spec]]\npath = 'a'\nsyntax = '{}'\n", syntax.key()));
    let written = std::fs::create_dir(root.path().join("a"))
        .and_then(|()| std::fs::write(root.path().join("book.toml"), entries.concat()))
        .and_then(|()| {
            pages
                .iter()
                .try_for_each(|(name, text)| std::fs::write(root.path().join("a").join(name), text))
        });
    written.expect("a temporary folder can be filled");
    let config = Config::load(&Options { root: root.path().into(), ..Options::default() });
    let config = config.expect("the project loads");
    let spec = Spec::load(&config).expect("its pages load");
    (config, spec)
});

pub fn layouts(text: &str) {
    let events = markdown::parse(text, Dialect::default());
    for (syntax, file) in Syntax::ALL
        .into_iter()
        .flat_map(|syntax| [(syntax, "a/spec.md"), (syntax, "a/requirements.md")])
    {
        for definition in spec::layouts::define(syntax, file, text, &events) {
            assert!(text.get(definition.source).is_some());
        }
    }
    let _ = ids::find(text, &LAYOUTS.0);
}

pub fn citations(text: &str) {
    crate::cite::read_as_each_language(text, &LAYOUTS.1, &LAYOUTS.0);
}

pub fn cargo_test(text: &str) {
    let _ = read_output_of("cargo", text);
}

pub fn go_test(text: &str) {
    let _ = read_output_of("go", text);
}

fn read_output_of(runner: &str, text: &str) -> Option<crate::runners::results::TestReport> {
    (crate::runners::named(runner)?.own_format.as_ref()?.read)(text, &Scrubber::default()).ok()
}

pub fn tap(text: &str) {
    let _ = crate::evidence::readers::tap::read(text, &Scrubber::default());
}

pub fn ringer(text: &str) {
    let _ = crate::evidence::readers::ringer::parse(text, &Scrubber::default());
}

pub fn front_matter(text: &str) {
    let (_, end, _) = spec::front_matter::split(text);
    assert!(text.is_char_boundary(end));
}

/// Fuzzes the header of a decision record, and the scan of headings, ids and raw HTML that every page gets.
pub fn adr_header(text: &str) {
    let events = markdown::parse(text, Dialect { definition_lists: true, ..Dialect::default() });
    let _ = spec::scan::scan(text, &events, &CONFIG);
    let _ = (name::parse(text), html::words(text), ids::named(text, &CONFIG.requirement_id));
    if let Some(name) = name::parse("adr/0001-a.md") {
        for (_, value) in Header::parse(name, Vec::new(), text, &events, &CONFIG).fields {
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
    let root = &CONFIG.layout.root;
    let expanded = spec::include::expand(text.into(), 1, &root.join("page.md"), root, &CONFIG);
    assert_eq!(expanded.lines.source_line(1), 1);
}

pub fn place(text: &str) {
    let (place, body) = text.split_once('\n').unwrap_or((text, ""));
    let _ = crate::source::json::outline(body);
    let _ = crate::assess::place::find(&serde_json::from_str(body).unwrap_or_default(), place);
}

#[cfg(test)]
mod tests {
    /// `fuzz/kept` holds the fuzzer's starting inputs, and every input that once made a target panic.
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
                super::layouts,
                super::citations,
                super::cargo_test,
                super::go_test,
                super::tap,
            ] {
                target(input);
            }
        }
    }
}

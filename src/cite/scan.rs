//! Reading one source file. It is parsed only if it may hold a citation, or is asked for.

use std::path::Path;

use super::Language;
use super::attach::Attacher;
use super::model::{Citation, SourceFile, Verb};
use super::outline::{Outline, parse};
use super::written::{Finder, Written, drop_ignored};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Problem};
use crate::source::text::{self, Stray, line_at};
use crate::source::{limits, regex, sha256_of_source};
use crate::verdict::one_line;

/// What became of one file.
#[derive(Default)]
pub struct Scanned {
    pub file: Option<SourceFile>,
    pub warnings: Vec<Diagnostic>,
}

/// Whether a file is code in a language whose comments cannot be read.
fn is_other_code(name: &str) -> bool {
    regex!(r"\.(?:c|cc|cpp|cxx|h|hpp|kt|kts|scala|groovy|swift|m|mm|rb|php|dart|ex|exs|erl|hs|lua|zig|fs|vb|sh|ps1|vue|svelte)$").is_match(name)
}

pub fn read_text(path: &Path) -> Result<String, Problem> {
    text::decode(text::read_bytes(path, limits::TEXT_BYTES)?, Stray::Tolerate)
}

/// With `is_asked_for`, its items are wanted even if it holds no citation.
pub fn scan(path: &Path, is_asked_for: bool, finder: &Finder, config: &Config) -> Scanned {
    let name = config.layout.name(path);
    let language = Language::of(&name);
    if language.is_none() && !is_other_code(&name) {
        return Scanned::default();
    }
    let lost = |problem: Problem| {
        let message = format!("{}, so no citation in it is read", problem.message);
        let warning = Problem { message, ..problem }.warning("unread-source", &name);
        Scanned { file: None, warnings: vec![warning] }
    };
    let text = match read_text(path) {
        Ok(text) => text,
        Err(problem) => return language.map(|_| lost(problem)).unwrap_or_default(),
    };
    let written = finder.find(&text, &name);
    if written.is_empty() && !is_asked_for {
        return Scanned::default();
    }
    let first_line = written.first().map(|it| line_at(&text, it.offset));
    let parsed = match language {
        Some(language) => parsed(path, &text, language, written, config),
        None => Err(Problem::new(
            "it is not in Rust, Python, JavaScript, TypeScript, Go, Java or C#",
            "Link its tests in `links.toml` instead, and list it under `exclude`.",
        )),
    };
    parsed
        .unwrap_or_else(|problem| first_line.map(|line| lost(problem.at(line))).unwrap_or_default())
}

pub fn parsed(
    path: &Path,
    text: &str,
    language: Language,
    mut written: Vec<Written>,
    config: &Config,
) -> Result<Scanned, Problem> {
    let refuse =
        |why: &str| Problem::new(why, "If it is not source code, list it under `exclude`.");
    if text.contains('\0') {
        return Err(refuse("it is binary"));
    } else if text.len() as u64 > limits::SOURCE_BYTES {
        return Err(refuse(&format!(
            "it is larger than the limit of {} MiB",
            limits::SOURCE_BYTES / limits::MIB
        )));
    }
    let too_slow = || {
        refuse(&format!("it could not be parsed within the limit of {} s", limits::PARSE_SECONDS))
    };
    let tree = parse(text, language).ok_or_else(too_slow)?;
    let outline = Outline::new(text, tree.root_node(), language);
    let attacher = Attacher::new(&outline, tree.root_node());
    drop_ignored(&mut written, text, |at| attacher.place(at, Verb::Mentions).is_some());
    let (name, mut citations, mut warnings) = (config.layout.name(path), Vec::new(), Vec::new());
    if let Some(damaged) = attacher.damaged.first().filter(|_| !written.is_empty()) {
        let problem = Problem::new(
            "what starts here does not parse, so no citation on it is read",
            "Correct the code. If it is sound, link its tests in `links.toml` instead.",
        );
        warnings.push(problem.at(outline.lines.at(damaged.start)).warning("unread-source", &name));
    }
    for Written { offset, verb, cited, artifact } in written {
        let line = outline.lines.at(offset);
        let Some(on) = attacher.place(offset, *verb.as_ref().unwrap_or(&Verb::Mentions)) else {
            continue;
        };
        match verb {
            Ok(verb) => citations.extend(cited.into_iter().map(|cited| Citation {
                line,
                verb,
                cited,
                on: on.clone(),
                artifact: artifact.clone(),
            })),
            Err(problem) => warnings.push(problem.at(line).warning("bad-citation", &name)),
        }
    }
    // A test's title is published, and may hold a credential.
    let mut items = outline.items;
    for item in items.iter_mut().filter(|it| it.name.contains([' ', '=', ':'])) {
        item.name = one_line(&config.scrubber.text(&item.name));
    }
    let file = SourceFile {
        language: Some(language),
        hash: sha256_of_source(text),
        items,
        citations,
        ..SourceFile::unparsed(path, name)
    };
    Ok(Scanned { file: Some(file), warnings })
}

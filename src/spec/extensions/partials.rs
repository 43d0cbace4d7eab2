//! Finds partials. A partial is a Markdown file that an MDX page imports, as in `import Terms from './_terms.mdx'`,
//! and shows with a tag, as in `<Terms />`. `include` puts the file's text in the tag's place.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::jsx::Tag;
use super::mdx;
use crate::words::regex;

/// Each tag that shows a partial, with the partial's path as written; and each statement to take out, with `None`.
///
/// The import of a partial is taken out only if a tag shows that partial, so that any other import gets a warning.
/// If `text` is a partial that gets a margin, its other imports and exports go too, since indented code would be shown
/// as text.
pub fn find(text: &str, has_margin: bool) -> Vec<(Range<usize>, Option<&str>)> {
    if !has_margin && (!text.contains("import ") || imports(text, 0..text.len()).next().is_none()) {
        return Vec::new();
    }
    let read = mdx::read(text);
    let all = read.modules.iter().flat_map(|module| imports(text, module.clone()));
    let paths: HashMap<_, _> = all.map(|import| (import.name, import.path)).collect();
    let (mut found, mut shown) = (Vec::new(), HashSet::default());
    for tag in read.left_out.iter().filter_map(|(_, start)| Tag::at(text, *start).ok()) {
        if let Some(path) = paths.get(tag.name) {
            shown.insert(tag.name);
            found.push((tag.range, Some(*path)));
        }
    }
    for module in read.modules {
        let used: Vec<_> =
            imports(text, module.clone()).filter(|import| shown.contains(import.name)).collect();
        let markdown_files = regex!(r#"\.mdx?['"]"#).find_iter(&text[module.clone()]).count();
        if has_margin && used.len() == markdown_files {
            found.push((module, None));
        } else {
            found.extend(used.into_iter().map(|import| (import.range, None)));
        }
    }
    found
}

/// A statement that imports a Markdown file.
struct Import<'t> {
    range: Range<usize>,
    /// The name of the tag that shows the file.
    name: &'t str,
    path: &'t str,
}

fn imports(text: &str, within: Range<usize>) -> impl Iterator<Item = Import<'_>> {
    // Astro calls a file's text `Content`. The path may start with `@site/`, but with no other alias or package.
    let statement = regex!(
        r#"(?m)^import +(?:\{ *(?:(?:default|Content) as +)?)?(\w+)[^;'"]*? from +['"]((?:\.\.?|@site)/[^'"\n]*\.mdx?)['"];?"#
    );
    statement.captures_iter(&text[within.clone()]).map(move |found| {
        let ((whole, [name, path]), start) = (found.extract(), found.get_match().start());
        Import { range: within.start + start..within.start + start + whole.len(), name, path }
    })
}

/// How a partial's text fits into the place of its tag.
pub struct Fit {
    pub before: &'static str,
    pub after: &'static str,
    /// What starts each line of the partial, so that the line stays in the list item, quote or tab that holds the tag.
    pub margin: String,
}

impl Fit {
    /// `line` is what comes before the tag on its line, and `rest` is all that follows the tag.
    pub fn new(line: &str, rest: &str, partial: &str) -> Self {
        let lead = regex!(r"^(?:[ \t>]|[-*+] |[0-9]{1,9}[.)] )*").find(line);
        let lead = lead.map_or("", |lead| lead.as_str());
        let margin: String =
            lead.chars().map(|c| if "\t>".contains(c) { c } else { ' ' }).collect();
        let is_alone = lead == line && regex!(r"^[ \t]*(?:\n|$)").is_match(rest);
        let is_phrase = !partial.contains('\n') && !partial.starts_with(['#', '|']);
        let (before, after) = match is_phrase && !is_alone {
            true => ("", ""),
            // Two blank lines after a bullet would end its item.
            false if lead == line && margin != lead => ("", "\n\n"),
            false => ("\n\n", "\n\n"),
        };
        Self { before, after, margin }
    }
}

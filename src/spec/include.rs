//! Puts other files' text into a page: for mdBook's `{{#include}}`, `{{#rustdoc_include}}` and `{{#playground}}`, and
//! for MDX's partials. It also reads mdBook's `{{#title}}`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::extensions::partials::{self, Fit};
use super::line_map::{LineMap, Shift};
use super::{front_matter, paths};
use crate::config::Config;
use crate::diagnostic::Problem;
use crate::source;
use crate::source::limits::{INCLUDE_DEPTH, INCLUDES, MIB, TEXT_BYTES};
use crate::source::text::Lines;
use crate::words::{one_line, regex};

#[derive(Default)]
pub struct Expanded {
    pub text: String,
    pub lines: LineMap,
    pub title: Option<String>,
    pub files: Vec<Included>,
    pub problems: Vec<Problem>,
}

pub struct Included {
    pub path: PathBuf,
    /// Whether the file needs no page of its own: all of it was included, or it is a partial whose name starts with `_`.
    pub is_fragment: bool,
    /// Whether MDX imported the file. Links in such a file start from the file's own folder.
    pub is_partial: bool,
    /// Where the file's text is in the expanded text.
    pub range: Range<usize>,
}

/// The innermost partial that holds this offset of the expanded text.
pub fn partial_at(files: &[Included], offset: usize) -> Option<&Included> {
    files.iter().rfind(|file| file.is_partial && file.range.contains(&offset))
}

/// Expands the text of the page at `path`. `site` is the folder that `@site/` stands for in an import.
pub fn expand(
    text: String,
    first_line: usize,
    path: &Path,
    site: &Path,
    config: &Config,
) -> Expanded {
    let mut out = Expanded::default();
    out.lines.above = first_line - 1;
    let partials = partials::find(&text, false);
    if partials.is_empty() && !text.contains("{{") {
        return Expanded { text, ..out };
    }
    let (open, margin) = Default::default();
    let mut expander =
        Expander { config, site, out, open, margin, line: 0, read_bytes: 0, is_spent: false };
    expander.expand(&text, path, partials);
    expander.out
}

struct Expander<'a> {
    config: &'a Config,
    site: &'a Path,
    out: Expanded,
    /// The files whose text is being expanded, innermost last. It is empty for the page's own text.
    open: Vec<PathBuf>,
    /// What starts each line of the partial that is being expanded.
    margin: String,
    /// The line in the page's own file whose directive is being expanded. Errors in nested includes point there.
    line: usize,
    read_bytes: u64,
    /// Whether a limit was passed, after which nothing more is included.
    is_spent: bool,
}

enum Directive<'t> {
    /// `{{#name argument}}`.
    MdBook { name: &'t str, argument: &'t str },
    /// The tag that shows the partial at this path.
    Partial(&'t str),
    /// Text to take out: an import, or the backslash of `\{{#include a}}`.
    Omitted,
}

fn mdbook_directives(text: &str) -> impl Iterator<Item = (Range<usize>, Directive<'_>)> {
    let directive =
        regex!(r"(\\?)\{\{\s*#(include|rustdoc_include|playground|playpen|title)\s+([^}]*)\}\}");
    directive.captures_iter(text).filter_map(|found| {
        let ((_, [escape, name, argument]), range) = (found.extract(), found.get_match().range());
        if !escape.is_empty() {
            return Some((range.start..range.start + escape.len(), Directive::Omitted));
        }
        // A directive with no argument is kept as text, since the page is only talking about the directive.
        let argument = Some(argument.trim()).filter(|argument| !argument.is_empty())?;
        Some((range, Directive::MdBook { name, argument }))
    })
}

impl Expander<'_> {
    /// `partials` is what [`partials::find`] gives for `text`.
    fn expand(&mut self, text: &str, path: &Path, partials: Vec<(Range<usize>, Option<&str>)>) {
        let of_mdx = partials
            .into_iter()
            .map(|(range, file)| (range, file.map_or(Directive::Omitted, Directive::Partial)));
        let mut directives: Vec<_> = of_mdx.chain(mdbook_directives(text)).collect();
        directives.sort_by_key(|(range, _)| range.start);
        let (lines, mut done) = (Lines::new(text), 0);
        let (mut all_added, mut all_removed) = (0, 0);
        for (range, directive) in directives {
            // A directive that lies within another went with that other directive.
            let Some(skipped) = text.get(done..range.start) else { continue };
            self.write(skipped);
            done = range.end;
            let (here, before) = (lines.at(range.start), self.out.text.len());
            self.line = if self.open.is_empty() { self.out.lines.above + here } else { self.line };
            let failure = match directive {
                Directive::Omitted => None,
                Directive::MdBook { name: "title", argument } => {
                    self.out.title = Some(one_line(argument));
                    None
                }
                _ if self.is_spent => None,
                Directive::MdBook { name, argument } => {
                    self.include(name, argument, path).err().map(|problem| (argument, problem))
                }
                Directive::Partial(file) => {
                    let line = text[..range.start].rsplit('\n').next().unwrap_or_default();
                    let imported = self.import(file, path, line, &text[range.end..]);
                    imported.err().map(|problem| (file, problem))
                }
            };
            if let Some((file, Problem { message, hint, .. })) = failure {
                let message = format!("cannot include `{}`: {message}", one_line(file));
                self.out.problems.push(Problem::new(message, hint).at(self.line));
                self.write(&text[range.clone()]);
            }
            let added = self.out.text[before..].matches('\n').count();
            let removed = text[range].matches('\n').count();
            if self.open.is_empty() && added != removed {
                let start = here + all_added - all_removed;
                self.out.lines.shifts.push(Shift { start, added, removed });
                (all_added, all_removed) = (all_added + added, all_removed + removed);
            }
        }
        self.write(&text[done..]);
    }

    fn write(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            self.out.text.extend([line, if line.ends_with('\n') { &self.margin } else { "" }]);
        }
    }

    fn include<'w>(&mut self, name: &str, argument: &'w str, from: &Path) -> Result<(), Problem> {
        let fence = &self.config.layout.fence;
        let find = |argument: &'w str| {
            let (file, selector) = argument.split_once(':').unwrap_or((argument, ""));
            fence.admit(&from.with_file_name(file)).map(|path| (path, selector))
        };
        // mdBook ignores the words after the path. If the first word names no file, the path may have spaces.
        let (path, selector) = match find(argument.split_whitespace().next().unwrap_or_default()) {
            Ok((path, selector)) if path.is_file() => (path, selector),
            _ => find(argument).map_err(|refusal| refusal.problem())?,
        };
        let text = self.read(&path)?;
        let at = self.list(path, selector.is_empty(), false);
        let part = select(&text, selector, name == "rustdoc_include")?;
        let part = if name.starts_with("play") { format!("```rust\n{part}\n```\n") } else { part };
        // The file may be an example of MDX in a block of code, so its imports are left alone.
        self.expand_listed(at, &part, Vec::new());
        Ok(())
    }

    /// Shows the partial `file` in the place of its tag. `line` comes before the tag on its line, and `rest` follows it.
    fn import(&mut self, file: &str, from: &Path, line: &str, rest: &str) -> Result<(), Problem> {
        let in_site = file.strip_prefix("@site/").map(|path| self.site.join(path));
        let path = in_site.unwrap_or_else(|| from.with_file_name(file));
        let path = self.config.layout.fence.admit(&path).map_err(|refusal| refusal.problem())?;
        if path == from || self.open.contains(&path) {
            return Err(Problem::new(
                "the file imports itself",
                "Remove one import of the circle.",
            ));
        }
        let text = self.read(&path)?;
        let text = text[front_matter::split(&text).1..].trim_start_matches('\n').trim_end();
        let (fit, outer) = (Fit::new(line, rest, text), self.margin.len());
        // The margin is added to every line, so the margin counts against the limit on bytes too.
        self.read_bytes += ((outer + fit.margin.len()) * (text.lines().count() + 4)) as u64;
        self.check_limits()?;
        self.margin.push_str(&fit.margin);
        self.write(fit.before);
        let at = self.list(path, paths::stem(file).starts_with('_'), true);
        self.expand_listed(at, text, partials::find(text, !self.margin.is_empty()));
        self.write(fit.after);
        self.margin.truncate(outer);
        Ok(())
    }

    fn check_limits(&mut self) -> Result<(), Problem> {
        self.is_spent = self.open.len() == INCLUDE_DEPTH
            || self.out.files.len() == INCLUDES
            || self.read_bytes > TEXT_BYTES;
        if !self.is_spent {
            return Ok(());
        }
        let message = format!(
            "the page is past a limit: includes {INCLUDE_DEPTH} deep, {INCLUDES} includes, or {} MiB of them",
            TEXT_BYTES / MIB
        );
        Err(Problem::new(message, "Check whether a file includes itself."))
    }

    fn read(&mut self, path: &Path) -> Result<String, Problem> {
        self.check_limits()?;
        let mut text = source::text::read(path)?;
        if self.config.layout.is_data(path) {
            text = String::from(&*self.config.scrubber.text(&text));
        }
        self.read_bytes += text.len() as u64;
        Ok(text)
    }

    /// Adds a file to the list of included files, and gives the file's position there.
    fn list(&mut self, path: PathBuf, is_fragment: bool, is_partial: bool) -> usize {
        let range = self.out.text.len()..self.out.text.len();
        self.out.files.push(Included { path, is_fragment, is_partial, range });
        self.out.files.len() - 1
    }

    fn expand_listed(
        &mut self,
        at: usize,
        text: &str,
        partials: Vec<(Range<usize>, Option<&str>)>,
    ) {
        let path = self.out.files[at].path.clone();
        self.open.push(path.clone());
        self.expand(text, &path, partials);
        self.open.pop();
        self.out.files[at].range.end = self.out.text.len();
    }
}

/// The lines of `text` that `selector` names. With `hide_rest`, the other lines are kept too, each after a `# `.
pub fn select(text: &str, selector: &str, hide_rest: bool) -> Result<String, Problem> {
    let marker = regex!(r"ANCHOR(_END)?:\s*([\w-]+)");
    let mut parts = selector.split(':');
    let anchor = parts.next().unwrap_or_default();
    // A range that starts at 0 starts at line 1. If its end is not a number, it runs to the end of the file.
    let first = if anchor.is_empty() { Some(1) } else { anchor.parse::<usize>().ok() };
    let range = first.map(|first| first.max(1)).map(|first| match parts.next() {
        None if !anchor.is_empty() => (first, first),
        last => (first, last.and_then(|last| last.parse().ok()).unwrap_or(usize::MAX)),
    });
    let (mut lines, mut is_inside, mut is_found) = (Vec::new(), false, selector.is_empty());
    for (number, line) in (1..).zip(text.lines()) {
        if let Some((first, last)) = range {
            is_inside = (first..=last).contains(&number);
        } else if let Some(marker) = marker.captures(line) {
            if &marker[2] == anchor {
                is_inside = marker.get(1).is_none();
                // Of regions with the same `ANCHOR` name, `include` shows the first, and `rustdoc_include` all.
                if is_found && !is_inside && !hide_rest {
                    break;
                }
                is_found |= is_inside;
            }
            continue;
        }
        is_found |= is_inside;
        if is_inside {
            lines.push(line.to_owned());
        } else if hide_rest {
            lines.push(format!("# {line}"));
        }
    }
    match range {
        _ if is_found => Ok(lines.join("\n")),
        Some(_) => Err(Problem::new("the file has no such lines", "Correct the range.")),
        None => {
            let message = format!("the file has no `ANCHOR: {anchor}`");
            Err(Problem::new(message, "Correct the name, or add the anchor."))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_count_from_one_and_include_both_ends() {
        for (selector, wanted) in
            [("", "a\nb\nc"), ("2", "b"), (":2", "a\nb"), ("2:", "b\nc"), ("2:9", "b\nc")]
        {
            assert_eq!(select("a\nb\nc\n", selector, false).unwrap(), wanted);
        }
        assert!(select("a\n", "5", false).is_err());
    }

    #[test]
    fn an_anchor_drops_inner_markers() {
        let text = "a\n// ANCHOR: x\nb\n// ANCHOR: xy\nc\n// ANCHOR_END: xy\n// ANCHOR_END: x\nd";
        assert_eq!(select(text, "x", false).unwrap(), "b\nc");
        assert_eq!(select(text, "xy", true).unwrap(), "# a\n# b\nc\n# d");
        assert!(select(text, "z", false).is_err());
    }
}

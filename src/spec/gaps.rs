//! Tells an unused number, such as a missing `A-R2`, from a requirement that someone wrote and proofbook did not read.
//!
//! The goals `A-R1..R3` may skip `A-R2` if nobody wrote `A-R2`. They must not skip it just because its row does not
//! have the id in bold, or because its page is in a format that we do not read.

use std::ops::Range;

use foldhash::HashSet;
use pulldown_cmark::{Event, Tag};
use rayon::prelude::*;

use super::definition::{Definition, Form};
use super::markdown::{Spanned, covers, examples, lines};
use super::{ids, other_formats};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Problem};
use crate::route::url;
use crate::source;
use crate::source::walk::FoundPath;
use crate::words::regex;

/// A cell of at most this many bytes may be one id with spaces in it, such as `A - R2`.
const SHORT_CELL: usize = 24;

/// A file, and a line of that file.
type Place = (String, usize);

/// Text that may be a requirement but was not read as one, for one page or for the whole project.
#[derive(Default)]
pub struct Gaps {
    /// The ids that are defined on unpublished pages, such as drafts, without a feature: `FR-001`, not `login/FR-001`.
    withheld: HashSet<String>,
    /// Each word that [`labels`] finds, normalised by [`outline`]. The whole project's list is sorted.
    labels: Vec<(String, Place)>,
    /// The id of each row that defines nothing, in a table whose other rows define requirements.
    rows: Vec<(String, Place)>,
    /// Each id such as `A-R1.2` that starts a heading or a row, and that the `requirement-id` pattern does not match.
    sub_ids: Vec<(String, Place)>,
    /// The first include directive that proofbook does not expand, such as MkDocs's `--8<--`. Its file may define ids.
    pub(super) inclusion: Option<Place>,
}

impl Gaps {
    /// Finds the gaps of one page. `definitions` are in order, and `place` gives an offset's file and line.
    pub fn on_page(
        text: &str,
        events: &[Spanned<'_>],
        definitions: &[Definition],
        place: impl Fn(usize) -> Place,
        config: &Config,
    ) -> Self {
        let (examples, mut gaps) = (examples(events), Self::default());
        let before = |offset| definitions.partition_point(|defined| defined.offset < offset);
        let within = |range: Range<usize>| &definitions[before(range.start)..before(range.end)];
        let defines_nothing = |&(at, line): &(usize, &str)| within(at..at + line.len()).is_empty();
        let numbered = lines(text, 0..text.len())
            .filter(|(_, line)| line.bytes().any(|byte| byte.is_ascii_digit()));
        for (start, line) in
            numbered.filter(|(at, _)| !covers(&examples, *at)).filter(defines_nothing)
        {
            gaps.labels.extend(labels(line).into_iter().map(|label| (label, place(start))));
            if let Some(opening) = regex!(r"^(?:#+ +|\|? *\*\*)").find(line)
                && (!line.starts_with('*') || line.contains('|'))
                && let Some(id) =
                    ids::leading_sub_id(&line[opening.end()..], &config.requirement_id)
            {
                gaps.sub_ids.push((id.into(), place(start)));
            }
        }
        for (event, table) in events {
            if let Event::Start(Tag::Table(_)) = event
                && let Some(model) = within(table.clone()).iter().find(|row| row.form == Form::Row)
            {
                for (start, line) in lines(text, table.clone()).filter(defines_nothing) {
                    gaps.rows.extend(id_of_row(line, &model.id).map(|id| (id, place(start))));
                }
            }
        }
        gaps.labels.extend(gaps.rows.iter().map(|(id, place)| (outline(id), place.clone())));
        gaps
    }

    /// Joins the gaps of all pages. `files` are the source folder's files that are not Markdown, such as `rules.rst`.
    pub fn of_project(
        pages: impl Iterator<Item = Self>,
        files: &[FoundPath],
        withheld: HashSet<String>,
        config: &Config,
    ) -> Self {
        let mut gaps = Self { withheld, ..Self::default() };
        for page in pages {
            gaps.labels.extend(page.labels);
            gaps.rows.extend(page.rows);
            gaps.sub_ids.extend(page.sub_ids);
            gaps.inclusion = gaps.inclusion.or(page.inclusion);
        }
        for file in files.iter().filter(|file| other_formats::is_unconverted(file)) {
            let name = config.layout.name(&file.path);
            let text = source::text::read(&file.path).unwrap_or_default();
            for (number, line) in (1..).zip(text.lines()) {
                gaps.labels.extend(labels(line).into_iter().map(|id| (id, (name.clone(), number))));
            }
        }
        gaps.labels.par_sort_by(|a, b| a.0.cmp(&b.0));
        gaps
    }

    /// Whether a page that is left out of the site defines `id`.
    pub fn is_withheld(&self, id: &str) -> bool {
        self.withheld.contains(url::split(id).1)
    }

    /// The ids that the pages which are left out of the site define.
    pub fn withheld(&self) -> impl Iterator<Item = &str> {
        self.withheld.iter().map(String::as_str)
    }

    /// If `id` may be written somewhere that was not read, the end of an error message: "which is written at…". With
    /// `feature`, only text in that feature's folder counts.
    pub fn where_unread(&self, id: &str, feature: Option<&str>) -> Option<String> {
        let wanted = outline(url::split(id).1);
        let labels = &self.labels[self.labels.partition_point(|(label, _)| *label < wanted)..];
        for (_, (file, line)) in labels.iter().take_while(|(label, _)| *label == wanted) {
            if feature.is_none_or(|folder| url::is_in(folder, file)) {
                return Some(format!(
                    "which is written at {file}:{line} and is not read as a requirement. Define the \
                     requirement in Markdown, or list the other ids without it"
                ));
            }
        }
        self.unread_file().map(|file| format!("which no page defines, unless it is in {file}"))
    }

    /// If a page includes a file that was not read, the end of an error message: "the file that…".
    pub fn unread_file(&self) -> Option<String> {
        let (file, line) = self.inclusion.as_ref()?;
        Some(format!(
            "the file that {file}:{line} brings in. Bring that file in with `{{{{#include}}}}`, or list \
             the ids one by one"
        ))
    }

    /// The numbers of the `labels` that are in the same series as `id`.
    pub fn numbers_in_series_of(&self, id: &str) -> impl Iterator<Item = u64> {
        let series = ids::split_number(&outline(url::split(id).1)).0.to_owned();
        let labels = &self.labels[self.labels.partition_point(|(label, _)| *label < series)..];
        let ends = labels.iter().map_while(move |(label, _)| label.strip_prefix(&series));
        ends.filter_map(|number| number.parse().ok())
    }

    /// An error for each of `rows` whose id no page defines, and for each of `sub_ids`.
    pub fn errors(&self, is_defined: impl Fn(&str) -> bool) -> impl Iterator<Item = Diagnostic> {
        let rows = self.rows.iter().filter(move |(id, _)| !is_defined(id) && !self.is_withheld(id));
        let rows = rows.map(|(id, (file, line))| {
            let message = format!("this row stands among requirements, and does not define {id}");
            let hint = format!(
                "Type the first cell again as `**{id}**`, with a plain hyphen and nothing else. A row in the table's head defines nothing."
            );
            Problem::new(message, hint).at(*line).error("unread-requirement", file)
        });
        rows.chain(self.sub_ids.iter().map(|(id, (file, line))| {
            let problem = Problem::new(
                format!("{id} stands where a requirement's id would, and `requirement-id` does not match it"),
                "Give the requirement a number of its own, or widen `requirement-id` in book.toml.",
            );
            problem.at(*line).error("unread-requirement", file)
        }))
    }
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

/// Normalises an id to its letters and digits, so that `A-R2`, `a–r2` and `A_R02` all become `AR2`.
fn outline(id: &str) -> String {
    // A separator between two numbers is kept, since `A-1.2` is not `A-12`.
    let id = regex!(r"([0-9])[^\pL\pN]+([0-9])").replace_all(id, "$1\0$2");
    let kept: String = id.chars().filter(|c| c.is_alphanumeric() || *c == '\0').collect();
    let (series, number) = ids::split_number(&kept);
    series.to_uppercase() + number.trim_start_matches('0')
}

/// The words of a line that may be meant to define an id: those that have a digit, and are in a heading or start the
/// line or a table cell. A word that starts a sentence, as in "A-R2 was dropped", is only a mention, and is left out.
fn labels(line: &str) -> Vec<String> {
    if line.trim_start().starts_with(['#', '=']) {
        return line.split(' ').filter_map(label).collect();
    }
    let line = regex!(r"<[^<>]*>|\[[xX]\]").replace_all(line, "|");
    line.split('|').filter_map(label).collect()
}

fn label(cell: &str) -> Option<String> {
    let cell = cell[cell.find(char::is_alphabetic)?..].trim_end();
    let word = cell.split([' ', '\t', ']', '(', ':', ',']).next()?;

    let word = if word.contains(is_digit) || cell.len() > SHORT_CELL { word } else { cell };
    let (word, rest) = cell.split_at(word.rfind(is_digit)? + 1);
    let sentence = regex!(r"^[*_`]*(?:\]\([^)]*\))?,? +(?:[a-z]|[A-Z][A-Z0-9-]*[0-9],? +[a-z])");
    (!sentence.is_match(rest)).then(|| outline(word))
}

/// The id that a table row seems meant to define, if it has the same prefix as `model`, an id from the same table. A
/// mistyped `A-2` counts as `A-R2`. A row that is struck out gives `None`.
fn id_of_row(row: &str, model: &str) -> Option<String> {
    let cell = row.trim_start_matches([' ', '\t', '>', '|']).split('|').next()?;
    let label = labels(cell).into_iter().next().filter(|_| !cell.contains('~'))?;
    let series = ids::split_number(model).0;
    let number_after = |start: &str| label.strip_prefix(start)?.parse::<u64>().ok();
    let number = number_after(ids::split_number(&outline(model)).0)
        .or_else(|| number_after(&outline(&regex!(r"^(\D+)-\pL+$").captures(series)?[1])))?;
    Some(ids::renumbered(model, number))
}

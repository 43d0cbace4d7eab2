//! Version files: `<version>.toml` in the releases folder.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::de::{DeTable, DeValue};

use super::reader::{Fact, Input, Read, Reader};
use crate::diagnostic::Problem;
use crate::evidence::facts::policy::Release;
use crate::source::date::Moment;
use crate::source::keyword;
use crate::source::text::line_at;

/// One release. The file's name is its version; other keys are ignored.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct VersionFile {
    /// The requirements that it must meet: ids, ranges such as "A1-R1..R3", or globs such as "loans/*".
    goals: Vec<String>,
    /// For example "planned" or "released".
    status: Option<String>,
    /// What it brings, in a sentence.
    delivers: Option<String>,
    released_on: Option<Moment>,
}

pub const READER: Reader = Reader::new(|input| input.is_release, read);

fn read(input: &Input) -> Read {
    let (file, scrub): (VersionFile, _) = (input.toml()?, input.scrub);
    let keys = DeTable::parse(&input.text).ok();
    if let Some(problem) = keys.and_then(|keys| lost_goals(keys.get_ref(), None, &input.text)) {
        return Err(problem);
    }
    Ok(Fact::Release(Release {
        version: scrub.text(input.name.rsplit_once('.').unwrap_or_default().0),
        status: scrub.optional(file.status.as_deref().map(in_words)),
        delivers: scrub.optional(file.delivers),
        released_on: scrub.optional(file.released_on.map(|moment| moment.day.to_string())),
        goals: file.goals.iter().map(|goal| scrub.text(goal.trim())).collect(),
    }))
}

/// A status such as `in_progress` as words. A status that already has a space is the author's own phrase, and stays.
fn in_words(status: &str) -> String {
    if status.contains(' ') { status.into() } else { status.replace(['_', '-'], " ") }
}

/// Finds a misspelt or misplaced `goals`. Unknown keys are ignored, so such a key would drop its goals in silence.
/// `within` is the name of `table`, or `None` if `table` is the whole file.
fn lost_goals(table: &DeTable, within: Option<&str>, text: &str) -> Option<Problem> {
    table.iter().find_map(|(key, value)| {
        let (name, value) = (&**key.get_ref(), value.get_ref());
        let is_like_goals = strsim::osa_distance(&keyword(name), "goals") <= 1;
        let problem = match within {
            None if is_like_goals && name != "goals" => Problem::new(
                format!("the key `{name}` is not read"),
                "List every goal under `goals`. If this key holds something else, rename it.",
            ),
            Some(table) if is_like_goals && value.is_array() => Problem::new(
                format!("`{name}` is not read inside the table `{table}`"),
                "List every goal under `goals`, above the first table. If this key holds something else, rename it.",
            ),
            _ => {
                let items = value.as_array().into_iter().flatten().map(|item| item.get_ref());
                let mut tables = items.chain([value]).filter_map(DeValue::as_table);
                return tables.find_map(|inner| lost_goals(inner, Some(name), text));
            }
        };
        Some(problem.at(line_at(text, key.span().start)))
    })
}

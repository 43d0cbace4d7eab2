//! Writing entries into `declarations.toml`, whose other entries, comments and layout stay as they are.

use std::path::Path;

use jiff::civil::Date;
use toml_edit::{DocumentMut, Item, Table, Value};

use crate::commands::table_file::TableFile;
use crate::diagnostic::Fallible;
use crate::source;

const TABLE: &str = "declaration";

#[derive(Clone, Default)]
pub struct Declaration {
    pub subject: String,
    pub assertion: String,
    pub env: Option<String>,
    pub constraint: String,
    pub reason: String,
    pub decision: Option<String>,
    pub is_flaky: bool,
    pub expires: Option<Date>,
    pub says: Option<String>,
}

impl Declaration {
    /// Gives `table` this declaration's keys. A key that the table already has keeps its place and its comments.
    fn fill(&self, table: &mut Table) {
        let keys = [
            ("subject", Some(Value::from(&self.subject))),
            ("assertion", Some(Value::from(&self.assertion))),
            ("env", self.env.as_ref().map(Value::from)),
            ("constraint", Some(Value::from(&self.constraint))),
            ("reason", Some(Value::from(&self.reason))),
            ("decision", self.decision.as_ref().map(Value::from)),
            ("flaky", self.is_flaky.then(|| true.into())),
            ("expires", self.expires.and_then(|day| day.to_string().parse().ok())),
            ("says", self.says.as_ref().map(Value::from)),
        ];
        keys.into_iter().for_each(|(key, value)| source::toml::set(table, key, value));
    }
}

pub fn text(entries: &[Declaration]) -> String {
    let each = entries.iter().map(|entry| {
        let mut table = Table::new();
        entry.fill(&mut table);
        format!("[[{TABLE}]]\n{table}")
    });
    each.collect::<Vec<_>>().join("\n")
}

/// Writes `entries` over the existing tables at the positions `replaced`, one for one, and appends the entries that are
/// left over. `name` is the file's name in error messages.
pub fn write(path: &Path, name: &str, entries: &[Declaration], replaced: &[usize]) -> Fallible<()> {
    let (replacing, added) = entries.split_at(replaced.len().min(entries.len()));
    let edit = |old: &str| match replaced {
        [] => Some(old.to_owned()),
        _ => with_replaced(old, replacing, replaced),
    };
    TableFile { path, name, table: TABLE, code: "cannot-declare" }.rewrite(edit, &text(added))
}

/// `text` with `entries` written over the tables at the positions `replaced`. Surplus tables there are removed.
fn with_replaced(text: &str, entries: &[Declaration], replaced: &[usize]) -> Option<String> {
    let mut document: DocumentMut = text.replace("\r\n", "\n").replace('\r', "\n").parse().ok()?;
    let tables = document.get_mut(TABLE).and_then(Item::as_array_of_tables_mut)?;
    for (entry, at) in entries.iter().zip(replaced) {
        entry.fill(tables.get_mut(*at)?);
    }
    let mut positions = 0..;
    let surplus = &replaced[entries.len()..];
    tables.retain(|_| positions.next().is_some_and(|at| surplus.binary_search(&at).is_err()));
    Some(document.to_string())
}

//! Changing a TOML file that people also edit, such as `links.toml`. Its other entries, comments and layout stay.

use std::io::ErrorKind;
use std::path::Path;

use crate::diagnostic::{Fallible, Problem};
use crate::publish::{Existing, cannot_write, write_whole};
use crate::source;

const BOM: &str = "\u{feff}";

/// A file that holds an array of tables. Lock the project before changing the file.
pub struct TableFile<'f> {
    pub path: &'f Path,
    /// The file's name in error messages.
    pub name: &'f str,
    /// The name of each table, such as `link`.
    pub table: &'f str,
    /// The code of the error, if the file cannot be changed.
    pub code: &'static str,
}

impl TableFile<'_> {
    /// Passes the file's text through `edit`, and appends the tables in `added`. A missing file is empty. `edit` gives
    /// `None` if the entries are not tables.
    pub fn rewrite(&self, edit: impl FnOnce(&str) -> Option<String>, added: &str) -> Fallible<()> {
        let old = match std::fs::read_to_string(self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.map_err(|error| cannot_write(self.path, &error))?,
        };
        let (bom, body) = old.strip_prefix(BOM).map_or(("", &*old), |body| (BOM, body));
        let ending = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let refuse = |problem: Problem| {
            let message = format!("this file cannot be changed: {}", problem.message);
            let hint = format!(
                "Mend the file, and write each of its entries as a `[[{}]]` table.",
                self.table
            );
            Problem { message, hint, ..problem }.error(self.code, self.name)
        };
        let mut new =
            edit(body).ok_or_else(|| refuse(Problem::new("its entries are not tables", "")))?;
        if new != body {
            new = new.replace('\n', ending);
        }
        if !added.is_empty() {
            let breaks = if new.is_empty() { 0 } else { 1 + usize::from(!new.ends_with('\n')) };
            new += &("\n".repeat(breaks) + added).replace('\n', ending);
        }
        // The result is parsed before it is written. It is invalid if the file was damaged already, or if the file holds
        // its entries in an inline array, to which no table can be appended.
        source::toml::parse::<serde_json::Value>(&new).map_err(refuse)?;
        write_whole(self.path, format!("{bom}{new}").as_bytes(), Existing::Replace)
            .map_err(|error| cannot_write(self.path, &error))
    }
}

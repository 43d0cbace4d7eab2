//! OpenFastTrace's `dsn --> itest : req~fee~1`, which hands a need on to other types.
//!
//! The line stands for an item `dsn~fee` that has no wording. So that id becomes another name of
//! `req~fee`, which then needs `itest` in place of `dsn`.

use super::{Page, Requirement, Requirements};
use crate::diagnostic::{Diagnostic, Problem};

impl Requirements {
    /// Gives a warning for each line that names no item.
    pub(super) fn forward(
        &mut self,
        mut lines: Vec<Requirement>,
        pages: &[Page],
    ) -> Vec<Diagnostic> {
        let mut handed_on = Vec::new();
        // One line may name the item that another line stands for.
        loop {
            let count = lines.len();
            lines.retain(|line| {
                let Ok(named) = self.resolve(original(line), "") else { return true };
                let targets = line.details.as_ref().map_or(&[][..], |it| &it.needs);
                let skipped = line.id.split('~').next().unwrap_or_default().to_lowercase();
                // A line that names an older revision excuses nothing of the newer one.
                if named.old_revision.is_none() && !targets.contains(&skipped) {
                    handed_on.push((named.id, skipped));
                }
                self.all[named.id.0]
                    .details
                    .get_or_insert_default()
                    .needs
                    .extend_from_slice(targets);
                self.add_name(&line.id, named.id);
                false
            });
            if lines.len() == count {
                break;
            }
        }
        for (at, skipped) in handed_on {
            self.all[at.0].details.get_or_insert_default().needs.retain(|it| *it != skipped);
        }
        let warning = |line: &Requirement| {
            let why = self.explain(original(line), self.resolve(original(line), "").err()?);
            let page = &pages[line.page];
            let problem = Problem::new(format!("this line forwards {why}"), "Correct the id.");
            Some(problem.at(page.line_finder()(line.offset)).warning("unknown-id", &page.file))
        };
        lines.iter().filter_map(warning).collect()
    }
}

/// The id after the line's colon, with its revision.
fn original(line: &Requirement) -> &str {
    line.details.iter().flat_map(|it| &it.covers).next().map_or("", |(id, _)| id)
}

//! What `proofbook push` prints.

use std::collections::BTreeSet;

use super::change::Change;
use crate::branch;
use crate::output::terminal::{BOLD, entry, inert};
use crate::source::git::without_credentials;
use crate::words::{counted, first_few, listing};

pub fn summary(change: &Change, remote: &str) -> String {
    let remote = inert(&without_credentials(remote));
    let added = branch::contents(change.new_files.iter().map(String::as_str));
    let mut text = match added {
        Some(list) => format!("Pushed {list} to the branch {} of {remote}.\n", branch::NAME),
        None => format!("Nothing new to push to {remote}.\n"),
    };
    let dropped = change.dropped.iter().map(|path| branch::run_of(path).unwrap_or(path));
    let named: BTreeSet<_> = dropped.chain(change.unsound.iter().map(String::as_str)).collect();
    let removed = listing([
        (!named.is_empty()).then(|| inert(&first_few(&Vec::from_iter(named)))),
        (change.aged_out > 0).then(|| counted(change.aged_out, "old run")),
    ]);
    text.extend(removed.map(|list| format!("Removed {list} from the branch.\n")));
    if !change.of_a_side_branch.is_empty() {
        let names = inert(&first_few(&change.of_a_side_branch));
        text += &format!(
            "Kept here, because they are of code that the default branch lacks: {names}.\n"
        );
    }
    if !change.not_run.is_empty() {
        text += &format!(
            "There is no run of this commit for {}.\n",
            inert(&first_few(&change.not_run))
        );
    }
    if !change.withheld.is_empty() {
        text += &format!("\n{BOLD}Not pushed{BOLD:#}\n");
        text.extend(change.withheld.iter().map(|withheld| entry(&withheld.name, &withheld.why)));
    }
    text
}

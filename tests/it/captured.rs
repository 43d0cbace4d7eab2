//! What the real runners wrote for each way of ending, replayed. `tests/runners/` captures it.

use std::path::Path;

use crate::project::*;
use crate::recorder::finish;

#[test]
fn each_captured_run_has_its_outcomes_and_only_a_passed_one_is_ready() {
    let pattern = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/captured/*/*");
    let endings: Vec<_> = glob::glob(pattern).unwrap().flatten().collect();
    assert!(endings.len() > 9 * 3);
    // Only the live watcher can see that a test under node quit after others had reported.
    for folder in endings.iter().filter(|it| !it.ends_with("node/stopped")) {
        replay(folder);
    }
}

fn replay(folder: &Path) {
    let expected = std::fs::read_to_string(folder.join("expected.txt")).unwrap();
    let (exit, outcomes) = expected.split_once('\n').unwrap();
    let script = format!(r#"cat "$0/console.txt"; cp "$0/report.txt" report.txt; {exit}"#);
    let (project, is_good) = (Project::new(), folder.ends_with("passed"));
    let mut command = project.command("run unit --report report.txt -- sh -c");
    finish(command.arg(script).arg(folder), i32::from(!is_good));
    assert_eq!(project.outcomes().join("\n"), outcomes.trim_end(), "{}", folder.display());
    assert_eq!(project.blockers().is_empty(), is_good, "{}", folder.display());
}

//! Whole pages and whole terminal output of the example, against the files in `snapshots/`.
//!
//! After a change that is meant, run `INSTA_UPDATE=always cargo test snapshots`, and read the diff.

use insta::assert_snapshot;

use crate::example;
use crate::project::*;

const AS_OF: &str = "--as-of 2026-12-20";

/// One file of each kind that a build writes.
const FILES: &[(&str, &str)] = &[
    ("page", "10-product/lending.html"),
    ("folder", "20-operations/index.html"),
    ("decision", "30-decisions/0002-collect-from-lockers.html"),
    ("governing_decision", "30-decisions/0004-prove-that-checks-can-fail.html"),
    ("readiness", "report/index.html"),
    ("record", "report/record.html"),
    ("changes", "report/changes.html"),
    ("release", "report/releases/1.4.0.html"),
    ("requirements", "report/requirements/index.html"),
    ("requirement", "report/requirements/LOCK-R3.html"),
    ("decision_log", "report/decisions.html"),
    ("suite", "report/suites/unit.html"),
    ("plugin", "report/plugins/texts.html"),
    ("services", "report/services/index.html"),
    ("service", "report/services/reservations.html"),
    ("libraries", "report/libraries/index.html"),
    ("library", "report/libraries/quillwire.html"),
    ("cell", "report/libraries/quillwire/cells/stream.cut-off/ollama.html"),
    ("data_files", "report/files.html"),
    ("matrix", "report/matrix.csv"),
    ("llms", "llms.txt"),
];

/// A name, a command line and its exit code.
const COMMANDS: &[(&str, &str, i32)] = &[
    ("gate", "gate --release 1.4.0", 1),
    ("gate_markdown", "gate --release 1.4.0 --format markdown", 1),
    ("gate_github", "gate --format github", 1),
    ("gate_of_one_subject", "gate --subject service/search", 0),
    ("list_requirements", "list requirements", 0),
    ("list_checks", "list checks", 0),
    ("check", "check", 0),
];

/// So that a new version does not change every snapshot.
fn unversioned(text: &str) -> String {
    text.replace(concat!("proofbook ", env!("CARGO_PKG_VERSION")), "proofbook VERSION")
}

#[test]
fn each_kind_of_page_is_as_stored() {
    let project = example::copy();
    project.run(&format!("build {AS_OF} --release 1.4.0"), 0);
    for (name, url) in FILES {
        assert_snapshot!(*name, unversioned(&project.read(&format!("book/{url}"))), url);
    }
}

#[test]
fn what_each_command_prints_is_as_stored() {
    let project = example::copy();
    for (name, line, exit) in COMMANDS {
        let Ran { out, err } = project.run(&format!("{line} {AS_OF}"), *exit);
        assert_snapshot!(*name, out + &err, line);
    }
}

#[test]
fn a_diff_and_an_error_are_as_stored() {
    let project = example::copy();
    project.run(&format!("snapshot --label now {AS_OF}"), 0);
    assert_snapshot!("diff", project.run("diff 1.3.0 now", 1).out);
    project.write("data/links.toml", "[[link]]\nsubjet = 'suite/unit'\n");
    project.write("content/new.md", "# New\n\nSee [the fees](10-product/lendng.md).\n");
    let Ran { out, err } = project.run(&format!("check {AS_OF}"), 1);
    assert_snapshot!("errors", err + &out);
}

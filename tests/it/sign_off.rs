//! What a reviewer files: `record.html` and `matrix.csv`.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::project::*;

const WAIVER: &str = "[[waiver]]\ncode = 'blind'\nsubject = 'service/s'\nreason = 'The <b>rig</b> is away.'\nexpires = 2026-07-31\n";

/// A release of two goals. One passes, one fails as declared, and a blind check is waived.
fn release() -> Project {
    let cases = [("fine", ""), ("known", FAILURE)];
    (Project::new().configured("[proofbook]\nrelease = '1.0'"))
        .with("content/rules.md", rules(&["Tea MUST be hot.", "Cups MUST be full.", "Unchecked."]))
        .with(JUNIT, junit(&cases))
        .declaring("c::known", "one short")
        .with("data/s.json", sweep(AS_OF, &["s check-passed"]))
        .with("data/waivers.toml", WAIVER)
        .with("data/links.toml", link(UNIT, "c::fine", "A-R1") + &link(UNIT, "c::known", "A-R2"))
        .with("data/releases/1.0.toml", "goals = ['A-R1', 'A-R2']")
}

fn matrix(project: &Project, columns: &[&str]) -> Vec<String> {
    project.build(0);
    let text = project.read("book/report/matrix.csv");
    assert!(text.starts_with('\u{feff}'));
    let rows = csv::Reader::from_reader(text.as_bytes()).into_deserialize();
    let row = |row: std::collections::HashMap<String, String>| {
        columns.iter().map(|column| &*row[*column]).collect::<Vec<_>>().join(" | ")
    };
    rows.map(|it| row(it.unwrap())).collect()
}

// Verifies: PB-R43
#[test]
fn the_record_has_the_answer_the_exceptions_the_goals_and_the_inputs() {
    let project = release();
    assert_eq!(project.build(0).codes("block"), "");
    let hash = |file| -> String {
        Sha256::digest(project.read(file)).iter().map(|byte| format!("{byte:02x}")).collect()
    };
    let text = project.text("report/record.html");
    assert_in_order(
        &text,
        &[
            "1.0 is ready",
            "Declared failures",
            "c::known",
            "Known.",
            "one short",
            "Waivers",
            "service/s",
        ],
    );
    assert_in_order(&text, &["The <b>rig</b> is away.", "2026-07-31", "The goals of 1.0"]);
    assert_in_order(&text, &["The goals of", "A-R1", "Tea MUST be hot.", "passed", "c::fine"]);
    for file in
        [JUNIT, "data/waivers.toml", "data/releases/1.0.toml", "content/rules.md", "book.toml"]
    {
        assert_holds(&text, &[&format!("{file} {}", hash(file))]);
    }
    let html = project.read("book/report/record.html");
    assert_lacks(&html, &["<script", "<link", "src=", "url(", "href=", "<b>rig"]);
}

// Verifies: PB-R1
#[test]
fn the_record_of_a_blocked_release_lists_what_the_readiness_page_has_no_room_for() {
    let names: Vec<_> = (0..150).map(|number| format!("t{number:03}")).collect();
    let failures: Vec<_> = names.iter().map(|name| FAILURE.replace("one", name)).collect();
    let cases: Vec<_> = names.iter().zip(&failures).map(|(name, how)| (&**name, &**how)).collect();
    let project = Project::new().with(JUNIT, junit(&cases));
    project.build(0);
    assert_holds(&project.text("report/index.html"), &["And 50 more, left out here. The record"]);
    assert_in_order(&project.text("report/record.html"), &["Blocked", "c::t000", "c::t149"]);
}

#[cfg(unix)]
#[test]
fn the_signatures_stand_with_the_answer_and_the_commit() {
    let project = Project::repository();
    project.record("", &[("a", "")], 0, 0);
    project.write("content/README.md", "# Start\n");
    project.build(0);
    let commit = project.git("rev-parse HEAD");
    for page in ["report/index.html", "report/record.html"] {
        let html = project.main(page);
        let (_, signed) = html.split_once(r#"class="signed""#).unwrap();
        assert_in_order(signed, &["Ready", commit.trim(), "uncommitted changes", "Reviewed by"]);
    }
}

#[test]
fn a_tracked_grade_is_signed_off_with_its_upstream_address() {
    let cell = json!({ "scenario": "a", "provider": "p", "grade": "HANG", "requirements": [], "request_count": 1 });
    let results = json!({ "format": "wiretruth.results/v1", "library": { "name": "lib", "version": "1.0.0" }, "cells": [cell] });
    let upstream = json!([{ "library": "lib", "scenarios": ["a"], "providers": ["p"], "status": "confirmed", "issue": "https://forge.example/7" }]);
    let project = Project::new().with("data/results/lib/1.0.0.json", results.to_string());
    project.build(0);
    let cell = project.text("report/libraries/lib/cells/a/p.html");
    assert_holds(&cell, &["No upstream entry covers this fault."]);
    project.write("data/results/upstream.json", upstream.to_string());
    project.build(0);
    for page in ["report/index.html", "report/record.html"] {
        assert_holds(&project.text(page), &["https://forge.example/7"]);
    }
}

#[test]
fn the_matrix_has_a_row_for_each_requirement_and_check() {
    assert_eq!(
        matrix(
            &release(),
            &["requirement", "standing", "check", "outcome", "reason", "constraint"]
        ),
        [
            "A-R1 | passing | c::fine | passed |  | ",
            "A-R2 | excepted | c::known | failing-as-declared | Known. | one short",
            "A-R3 | no-evidence |  |  |  | ",
        ]
    );
}

#[test]
fn the_matrix_never_says_only_passed_or_proved_of_evidence_that_is_too_old() {
    let old =
        junit(&[("a", "")]).replace("<testsuite ", "<testsuite timestamp='2026-01-01T00:00:00' ");
    let project = (Project::new().with("content/rules.md", rules(&["a", "b"])))
        .with(JUNIT, old)
        .with("data/s.json", sweep("2026-01-01", &["s check-failed"]))
        .with("data/links.toml", link(UNIT, "c::a", "A-R1") + &link("service/s", "smoke", "A-R2"));
    assert_eq!(
        matrix(&project, &["standing", "outcome", "red_proof"]),
        ["unproven | passed, but stale | ", "unproven |  | proved, but stale"]
    );
}

// Verifies: PB-R41
#[test]
fn no_cell_of_the_matrix_is_a_formula() {
    let project = (Project::new().with("content/rules.md", rules(&["=SUM(A1), \"é\"; +1"])))
        .with(JUNIT, junit_of_classes(&[("@x", "y", "<failure message='-2+3'/>")]))
        .with("data/links.toml", link(UNIT, "*", "A-R1"));
    assert_eq!(
        matrix(&project, &["check", "reason", "text"]),
        ["'@x::y | '-2+3 | '=SUM(A1), \"é\"; +1"]
    );
}

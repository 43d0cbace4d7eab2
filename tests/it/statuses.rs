//! A decision record's status, where it is not written as a field.

use serde_json::json;

use crate::project::*;

/// Each case is a record's text below its title, and its status and date.
#[track_caller]
fn assert_read(cases: &[(&str, &str)]) {
    let project = Project::new();
    for (number, (text, _)) in (1..).zip(cases) {
        project.write(&format!("content/adr/{number:04}-a.md"), format!("# A\n\n{text}\n"));
    }
    let report = project.build(0);
    for (number, (text, wanted)) in (1..).zip(cases) {
        let record = report.entry("decisions", &format!("ADR-{number:04}"));
        assert_eq!(
            format!("{} {}", plain(&record["status"]), plain(&record["date"])),
            *wanted,
            "{text}"
        );
    }
}

#[test]
fn a_status_column_is_read() {
    assert_read(&[
        (
            "| Status | Date | Author |\n|-|-|-|\n| Rejected | 2026-01-19 | crew |",
            "rejected 2026-01-19",
        ),
        ("| **Status** | Date |\n|-|-|\n| Accepted | 2026-01-19 |", "accepted 2026-01-19"),
        ("| Status | Ticket |\n|-|-|\n| Accepted | 12 |", "accepted null"),
        ("| Status | Accepted |\n|-|-|\n| Date | 2026-01-19 |", "accepted 2026-01-19"),
        (
            "## Status\n\n| Date | Status |\n|-|-|\n| 2026-03-01 | Deprecated |\n| 2026-01-19 | Accepted |",
            "deprecated 2026-03-01",
        ),
        (
            "| Option | Status | Cost |\n|-|-|-|\n| Oars | Accepted | 1 |\n| Poles | Rejected | 2 |",
            "null null",
        ),
    ]);
}

#[test]
fn the_latest_status_of_a_change_log_counts_when_there_is_no_other() {
    assert_read(&[
        (
            "## Change Log\n\n- [proposed](https://a.example/8) (2026-01-28)\n- [approved](https://a.example/9) (2026-02-18)",
            "accepted 2026-02-18",
        ),
        (
            "### History\n\n- 2026-03-01: Deprecated\n- 2026-01-01: Accepted",
            "deprecated 2026-03-01",
        ),
        (
            "## Change Log\n\n- [approved](https://a.example/9) (2026-02-18)\n- [amended](https://a.example/9) (2026-03-18)",
            "accepted 2026-02-18",
        ),
        (
            "## Changelog\n\n- 2026-01-01: Rejected options added\n- 2026-02-01: Accepted edits",
            "null 2026-01-01",
        ),
        ("## Changelog\n\n- 2026-01-01: Draft\n- 2026-02-01: Implemented", "null 2026-01-01"),
        ("## Change Log\n\n- approved\n\n## Status\n\nDeprecated", "deprecated null"),
    ]);
}

#[test]
fn an_opening_call_out_may_give_the_status() {
    assert_read(&[
        (":::note Superseded\n\nNo longer.\n\n:::", "superseded null"),
        ("!!! warning \"Status: Deprecated\"\n    No longer.", "deprecated null"),
        ("## Status\n\n!!! success \"Accepted\"\n    By the crew.", "accepted null"),
        (":::note Rejected options\nPoles.\n:::", "null null"),
        ("## Context\n\n:::warning Deprecated\nThe old flag.\n:::", "null null"),
        ("Status: Accepted\n\n:::warning Deprecated\nThe old flag.\n:::", "accepted null"),
    ]);
}

#[test]
fn such_a_call_out_names_the_successor_in_a_sentence() {
    let old = "# Oars\n\n:::note Superseded\n\nThis has been superseded by [Sails](../0002-sails/).\n\n:::\n";
    let report = Project::new()
        .with("content/adr/0001-oars.md", old)
        .with("content/adr/0002-sails.md", "# Sails\n\nStatus: Accepted\n")
        .build(0);
    assert_eq!(report.entry("decisions", "ADR-0001")["superseded_by"], json!(["ADR-0002"]));
}

use serde_json::json;

use crate::project::*;

fn records(files: &[(&str, &str)]) -> Project {
    files.iter().fold(Project::new(), |project, (name, text)| {
        project.with(&format!("content/adr/{name}"), text)
    })
}

fn header(report: &Report, id: &str) -> String {
    ["title", "status", "date"].map(|field| plain(&report.entry("decisions", id)[field])).join(", ")
}

#[test]
fn every_convention_gives_the_same_header() {
    let conventions = [
        "# 7. Use tea\n\nDate: 2026-03-01\n\n## Status\n\nAccepted\n",
        "# Use tea\n\n* Status: accepted <!-- optional -->\n* Date: 2026-03-01\n",
        "\u{feff}--- \r\nstatus: Approved\r\ndate: 2026-03-01\r\n---\r\n# Use tea\r\n",
        "# ADR-0007: Use tea\n\n**Status:** Accepted\n**Date:** 1 March 2026\n",
        "# ADR-0007: Use tea\n\n**Status**: Accepted (2026-03-01)\n",
        "# Use tea\n\n|  |  |\n|--|--|\n| **Status** | Approved |\n| Date | 2026.03.01 |\n| Superseded by: | N/A |\n",
        "# ADR #007: Use tea\n\n## Changelog\n\n- 2026-03-01: First draft\n\n## Status\n\nAccepted\n",
    ];
    for text in conventions {
        assert_eq!(
            header(&records(&[("0007-tea.md", text)]).build(0), "ADR-0007"),
            "Use tea, accepted, 2026-03-01",
            "{text}"
        );
    }
}

#[test]
fn nothing_is_invented_or_guessed() {
    let project = records(&[
        ("0001-a.md", "# A\n\nDate: 03/04/2026\n\n## Example\n\n* Status: rejected\n"),
        ("0002-b.md", "# B\n\n## Status\n\nIn the drawer\n"),
        ("0000-template.md", "# Title\n"),
    ]);
    let report = project.build(0);
    assert_eq!(
        [header(&report, "ADR-0001"), header(&report, "ADR-0002")],
        ["A, null, null", "B, other, null"]
    );
    assert_eq!(
        (report.diagnostics(), report.0["decisions"].as_array().unwrap().len()),
        (vec!["unclear-date content/adr/0001-a.md:3".to_owned()], 2)
    );
    assert_holds(&project.text("report/decisions.html"), &["In the drawer"]);
    let project = project.configured("[proofbook.status-aliases]\n'in the drawer' = 'deprecated'");
    assert_eq!(header(&project.build(0), "ADR-0002"), "B, deprecated, null");
}

#[test]
fn a_repeated_number_names_both_records_and_resolves_to_neither() {
    let project =
        records(&[("0006-a.md", "# A"), ("0006-b.md", "# B")]).with("content/a.md", "See ADR-6.");
    let report = project.build(0);
    assert_eq!(
        report.diagnostics(),
        [
            "ambiguous-id content/a.md:1",
            "duplicate-adr content/adr/0006-a.md:1",
            "duplicate-adr content/adr/0006-b.md:1"
        ]
    );
    assert_eq!(header(&report, "0006-b"), "B, null, null");
    assert_lacks(&project.main("a.html"), &["href"]);
}

#[test]
fn a_date_in_the_name_is_not_a_number() {
    let report = records(&[
        ("20260101-a.md", "# A\n\n- Status: draft"),
        ("20260202-b.md", "# B\n\n## Links\n\n- Supersedes [a](20260101-a.md)"),
    ])
    .build(0);
    assert_eq!(header(&report, "20260101-a"), "A, proposed, 2026-01-01");
    assert_eq!(report.entry("decisions", "20260101-a")["superseded_by"], json!(["20260202-b"]));
}

#[test]
fn a_relation_shows_on_both_records_and_prose_changes_no_status() {
    let project = records(&[
        (
            "0001-a.md",
            "# A\n\n## Status\n\nAccepted. Amended by ADR-2, after the plan was\nsuperseded by ADR-3.\n",
        ),
        ("0002-b.md", "# B"),
        ("0003-c.md", "# C"),
    ]);
    let report = project.build(0);
    let first = report.entry("decisions", "ADR-0001");
    assert_eq!(
        (&first["status"], &first["amended_by"], &first["superseded_by"]),
        (&json!("accepted"), &json!(["ADR-0002"]), &json!([]))
    );
    assert_holds(&project.text("adr/0002-b.html"), &["Amends ADR-0001: A"]);
}

#[test]
fn only_the_decision_section_decides_requirements() {
    let project = records(&[(
        "0001-a.md",
        "# A\n\n## Decision Drivers\n\nA-R1\n\n## Decision Outcome\n\n### Detail\n\nA-R2 to A-R3.\n\n## Consequences\n\nA-R4\n",
    )]);
    let report = project.with("content/rules.md", rules(&["a", "b", "c", "d"])).build(0);
    assert_eq!(report.entry("decisions", "ADR-0001")["decides"], json!(["A-R2", "A-R3"]));
}

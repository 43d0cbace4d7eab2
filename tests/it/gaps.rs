//! A range of ids skips a number only if nobody wrote that requirement.

use crate::project::*;

/// The goals are A-R1 to A-R3, and the two ends pass. `middle` is written between their rows.
fn with_middle(middle: &str) -> Project {
    let page = format!(
        "# Rules\n\n| ID | Text |\n|---|---|\n| **A-R1** | Tea. |\n{middle}| **A-R3** | Milk. |\n"
    );
    (Project::new().with("content/rules.md", page).with(JUNIT, junit(&[("a", "")])))
        .with("data/links.toml", link(UNIT, "*", "A-R1") + &link(UNIT, "*", "A-R3"))
        .with("data/releases/1.0.toml", "goals = ['A-R1..R3']")
}

fn blockers(project: &Project) -> String {
    project.gate("--release 1.0").codes("block")
}

#[test]
fn a_character_that_cannot_be_seen_does_not_hide_a_requirement() {
    let cells = ["**A\u{2011}R2**", "\u{a0}**A-R2**\u{a0}", "**A-\u{200b}R2**", "**A&#8209;R2**"];
    let rows = cells.map(|cell| with_middle(&format!("| {cell} | Sugar. |\n")));
    let heading = with_middle("").with("content/z.md", "## A\u{2011}R2\u{a0}Sugar.\n");
    for project in rows.into_iter().chain([heading]) {
        assert_eq!(project.build(0).diagnostics(), [""; 0]);
        assert_holds(&project.run("list requirements", 0).out, &["A-R2  Sugar."]);
        assert_eq!(blockers(&project), "goal-unmet");
    }
}

#[test]
fn a_row_that_stands_among_requirements_and_defines_none_is_an_error() {
    for cell in [
        "A-R2",
        "*A-R2*",
        "**A–R2**",
        "**a-r2**",
        "**A-R2:**",
        "**A-R2\u{a0}**",
        "A - R2",
        "**A-2**",
    ] {
        let project = with_middle(&format!("| {cell} | Sugar. |\n"));
        let said = project.run("check", 1).err;
        assert_holds(&said, &["unread-requirement", "content/rules.md:6", "`**A-R2**`"]);
        assert_eq!(blockers(&project), "goal-unmet spec-error", "{cell}");
    }
}

#[test]
fn a_row_may_refer_to_a_requirement_or_head_a_group() {
    let project = with_middle("| A-R7 | See the annex. |\n| **Phase 2** | |\n")
        .with("content/annex.md", "## A-R7 Lemon\n");
    assert_eq!(blockers(&project), "");
}

#[test]
fn a_row_may_head_a_group_by_the_first_of_several_numbers() {
    let rules = "# Rules\n\n| Id | Rule |\n|---|---|\n| **A-1.1** | Tea. |\n| **A-2** | Cups |\n";
    let project = (Project::new().configured("[proofbook]\nrequirement-id = 'A-[0-9]+[.][0-9]+'"))
        .with("content/rules.md", rules);
    assert_eq!(project.build(0).diagnostics(), [""; 0]);
}

#[test]
fn a_row_s_id_may_have_several_numbers() {
    let project = (Project::new().configured("[proofbook]\nrequirement-id = 'A-[0-9]+[.][0-9]+'"))
        .with("content/a.md", "| ID | Text |\n|-|-|\n| **A-1.1** | Tea. |\n| A-1.2 | Milk. |\n");
    assert_holds(&project.run("check", 1).err, &["does not define A-1.2"]);
}

#[test]
fn a_range_does_not_skip_an_id_that_is_written_in_a_form_that_is_not_read() {
    for (file, text) in [
        ("more.md", "- **A-R2**: Sugar.\n"),
        ("more.md", "A-R2 Sugar is served.\n"),
        ("more.md", "## Requirement A-R2\n"),
        ("more.md", "| 7 | A-R2 | sugar |\n"),
        ("more.md", "<table><tr><td>A-R2</td><td>sugar</td></tr></table>\n"),
        ("more.md", "--8<-- \"parts/sugar.md\"\n"),
        ("more.rst", "A-R2 Sugar\n==========\n"),
    ] {
        let report = with_middle("").with(&format!("content/{file}"), text).gate("--release 1.0");
        let message = plain(&report.finding("goal-unmet")["message"]);
        assert_holds(&message, &["A-R2", &format!("content/{file}:1")]);
    }
    assert_eq!(blockers(&with_middle("| **A-R02** | Sugar. |\n")), "goal-unmet");
}

#[test]
fn a_range_skips_a_number_that_is_only_mentioned() {
    let notes =
        "A-R2 was dropped.\n\nWe no longer have A-R2.\n\n```\n| **A-R2** | Sample. |\n```\n";
    assert_eq!(blockers(&with_middle("").with("content/notes.md", notes)), "");
}

#[test]
fn a_successor_or_a_decided_requirement_is_not_skipped_either() {
    for (list, is_met) in
        [("A-R1..R3", true), ("A-R1, A-R2, A-R3", false), ("A-R1, A\u{2011}R2", false)]
    {
        for goal in ["A-R9", "ADR-0001"] {
            let project = with_middle(&format!("| **A-R9** | *Superseded by {list}.* |\n"))
                .with("content/adr/0001-a.md", format!("# A\n\n## Decision\n\nWe take {list}.\n"))
                .with("data/releases/1.0.toml", format!("goals = ['{goal}']"));
            assert_eq!(blockers(&project).is_empty(), is_met, "{goal}: {list}");
            project.write("content/more.md", "- **A-R2**: Sugar.\n");
            assert_eq!(blockers(&project), "goal-unmet", "{goal}: {list}");
        }
    }
}

#[test]
fn a_part_of_a_requirement_is_not_taken_for_the_whole_or_passed_over() {
    for (row, page) in
        [("| **A-R1.1** | Hot. |\n", ""), ("| **A-R1b** | Hot. |\n", ""), ("", "### A-R2a Hot\n")]
    {
        let project = with_middle(row).with("content/z.md", format!("# More\n\n{page}"));
        assert_holds(
            &project.run("check", 1).err,
            &["unread-requirement", "widen `requirement-id`"],
        );
    }
}

#[test]
fn a_citation_reads_a_short_id_and_takes_no_part_for_the_whole() {
    let project = |cited: &str| {
        (Project::new()
            .configured("[proofbook]\nsources = ['t']")
            .with("content/rules.md", rules(&["One.", "Two."])))
        .with("t/test_a.py", format!("# Verifies: {cited}\ndef test_a(): pass\n"))
        .with(JUNIT, junit_of_classes(&[("t.test_a", "test_a", "")]))
    };
    assert_eq!(project("A-R1, R2").build(0).standings(), "passing passing");
    let report = project("A-R1.1").build(0);
    assert_eq!(
        (report.standings(), report.codes("block")),
        ("no-evidence no-evidence".into(), "dangling-link".into())
    );
}

#[test]
fn a_later_clause_of_a_status_ends_an_acceptance() {
    for (words, status) in [
        ("Accepted, then superseded by a contract", "superseded"),
        ("Accepted 2025-01-01. Deprecated 2026-01-01", "deprecated"),
        ("Accepted, partly superseded by a contract", "accepted"),
        ("Accepted. Deprecated calls stay for a year.", "accepted"),
    ] {
        let page = format!("# 1. Tea\n\n## Status\n\n{words}\n\n## Decision\n\nTea.\n");
        let report = Project::new().with("content/decisions/0001-tea.md", page).build(0);
        assert_eq!(report.entry("decisions", "ADR-0001")["status"], status, "{words}");
    }
}

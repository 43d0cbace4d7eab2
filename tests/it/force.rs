//! Whether a decision record is in force, and what the site says of one that is not.

use serde_json::json;

use crate::project::*;

fn record(title: &str, status: &str, decision: &str) -> String {
    format!("# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n")
}

/// ADR-0001 is accepted, and ADR-0002 says that it supersedes it.
fn replaced_by(status: &str) -> Project {
    let newer = record("Coffee", &format!("{status}\n\nSupersedes ADR-0001"), "A-R2.");
    (Project::new().with("content/rules.md", rules(&["Tea.", "Coffee."])))
        .with("content/adr/0001-tea.md", record("Tea", "Accepted", "A-R1."))
        .with("content/adr/0002-coffee.md", newer)
        .with("content/a.md", "See ADR-0001.")
}

#[test]
fn a_record_that_was_not_accepted_replaces_nothing() {
    for (status, on_older, on_newer) in [
        ("Proposed", "A replacement is proposed: ADR-0002", "Would replace ADR-0001"),
        ("Under review", "A replacement is proposed: ADR-0002", "Would replace ADR-0001"),
        ("Rejected", "Accepted", "Would have replaced ADR-0001"),
        ("Withdrawn", "Accepted", "Would have replaced ADR-0001"),
    ] {
        let project = replaced_by(status);
        assert_eq!(project.build(0).entry("decisions", "ADR-0001")["superseded_by"], json!([]));
        assert_holds(&project.text("adr/0001-tea.html"), &[on_older]);
        assert_lacks(&project.text("adr/0001-tea.html"), &["Superseded"]);
        assert_holds(&project.text("adr/0002-coffee.html"), &[on_newer]);
        assert_holds(&project.text("report/decisions.html"), &["1 of 2 records is in force"]);
    }
}

#[test]
fn a_replaced_record_is_not_in_force_though_its_own_status_was_never_edited() {
    let project = replaced_by("Accepted");
    assert_eq!(project.build(0).entry("decisions", "ADR-0001")["status"], "accepted");
    assert_in_order(
        &project.main("report/decisions.html"),
        &[
            r#"data-status="Superseded" data-force="not in force""#,
            "Tea",
            r#"data-status="Accepted" data-force="in force""#,
            "Coffee",
        ],
    );
    assert_holds(&project.main("a.html"), &["Replaced by ADR-0002"]);
    assert_holds(&project.text("adr/0001-tea.html"), &["Requirements that it once decided"]);
}

#[test]
fn a_goal_that_names_a_replaced_record_stands_for_its_successor() {
    let links = link(UNIT, "c::tea", "A-R1") + &link(UNIT, "c::coffee", "A-R2");
    let blockers = |status| {
        let project = (replaced_by(status).with("data/links.toml", &links))
            .with(JUNIT, junit(&[("tea", ""), ("coffee", "<skipped/>")]))
            .with("data/releases/1.0.toml", "goals = ['ADR-0001']");
        project.gate("--release 1.0").codes("block")
    };
    assert_eq!([blockers("Accepted"), blockers("Proposed")], ["goal-unmet", ""]);
}

#[test]
fn a_status_that_is_struck_through_is_not_the_status() {
    for struck in ["~~Accepted~~", "<del>Accepted</del>", "<s>Accepted</s>"] {
        let text = record("Tea", &format!("{struck} Deprecated"), "So.");
        let report = Project::new().with("content/adr/0001-tea.md", text).build(0);
        assert_eq!(report.entry("decisions", "ADR-0001")["status"], "deprecated", "{struck}");
    }
}

#[test]
fn the_log_says_that_a_record_has_no_status_and_is_reachable_without_evidence() {
    let project = Project::new().with("content/adr/0001-tea.md", "# Tea\n");
    assert_eq!(project.build(0).diagnostics(), [""; 0]);
    assert_holds(&project.text("report/decisions.html"), &["1 has no status", "No status"]);
    assert_holds(&project.main("adr/0001-tea.html"), &[r#"href="../report/decisions.html""#]);
    assert_holds(&project.read("book/index.html"), &[r#"href="report/decisions.html""#]);
}

#[test]
fn a_record_lists_the_requirements_that_cite_it_and_a_rejected_one_decides_none() {
    let project = (Project::new().with("content/rules.md", rules(&["Tea (ADR-0001).", "Milk."])))
        .with("content/adr/0001-tea.md", record("Tea", "Accepted", "So."))
        .with("content/adr/0002-milk.md", record("Milk", "Rejected", "A-R2."));
    assert_eq!(project.build(0).entry("decisions", "ADR-0002")["decides"], json!([]));
    assert_in_order(&project.text("adr/0001-tea.html"), &["Requirements that cite it", "A-R1"]);
    assert_lacks(&project.text("adr/0002-milk.html"), &["Requirements that it"]);
}

#[test]
fn a_folders_index_does_not_call_a_replaced_record_accepted() {
    let project =
        Project::new().with("content/adr/0001-tea.md", "# Tea\n\n## Status\n\nAccepted\n").with(
            "content/adr/0002-milk.md",
            "# Milk\n\n## Status\n\nAccepted\n\nSupersedes ADR-0001\n",
        );
    project.build(0);
    let index = project.text("adr/index.html");
    assert_in_order(&index, &["Tea", "Superseded", "Milk", "Accepted"]);
    assert_eq!(index.matches("Accepted").count(), 1, "{index}");
}

#[test]
fn the_successors_of_its_requirement_do_not_turn_a_replaced_record_green() {
    for (status, standing, note) in [
        ("Accepted", "no-evidence", "do not count towards its standing"),
        ("Proposed", "passing", "They count towards its standing"),
    ] {
        let project = replaced_by(status)
            .with("content/rules.md", rules(&["*Superseded by A-R2.*", "Coffee."]))
            .with("data/links.toml", link(UNIT, "*", "A-R1") + &link(UNIT, "*", "A-R2"))
            .with(JUNIT, junit(&[("coffee", "")]));
        assert_eq!(project.build(0).entry("decisions", "ADR-0001")["standing"], standing);
        let page = project.text("adr/0001-tea.html");
        let (before, after) = page.split_once("Successors of those requirements").unwrap();
        assert_holds(after, &[note, "A-R2 Coffee."]);
        assert_lacks(before.rsplit("Requirements that it").next().unwrap(), &["Coffee."]);
        assert_eq!(before.contains("passing"), standing == "passing");
    }
}

#[test]
fn a_record_does_not_pass_while_it_decides_a_requirement_that_nothing_replaced() {
    let project = (Project::new()
        .with("content/rules.md", rules(&["*Superseded by talks.*", "B."])))
    .with("content/adr/0001-tea.md", record("Tea", "Accepted", "A-R1 and A-R2."))
    .with("data/links.toml", link(UNIT, "*", "A-R2"))
    .with(JUNIT, junit(&[("b", "")]));
    assert_eq!(project.build(0).entry("decisions", "ADR-0001")["standing"], "no-evidence");
}

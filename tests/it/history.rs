//! Each check's last outcomes, carried from one `report.json` to the next.

use crate::project::*;

const SKIP: &str = "<skipped/>";
const FIELDS: &str = "history flips failing_since";

/// Builds a run of June's `day`, on the report of the last build if there is one.
fn build(project: &Project, day: usize, cases: &[(&str, &str)]) -> Report {
    let dated = format!("<testsuite timestamp='2026-06-{day:02}T01:00:00Z' ");
    project.write(JUNIT, junit(cases).replace("<testsuite ", &dated));
    rebuild(project)
}

fn rebuild(project: &Project) -> Report {
    project.run(if project.has("last.json") { "build --previous last.json" } else { "build" }, 0);
    project.write("last.json", project.read("book/report/report.json"));
    Report(serde_json::from_str(&project.read("last.json")).unwrap())
}

#[test]
fn each_run_adds_an_outcome_and_a_skip_is_no_flip() {
    let project = Project::new();
    let runs = [
        ("", "P 0 null"),
        (FAILURE, "PF 1 2026-06-02"),
        (FAILURE, "PFF 1 2026-06-02"),
        ("", "PFFP 2 null"),
        (SKIP, "PFFPS 2 null"),
        ("", "PFFPSP 2 null"),
        (FAILURE, "PFFPSPF 3 2026-06-07"),
    ];
    for (day, (inner, expected)) in (1..).zip(runs) {
        assert_eq!(build(&project, day, &[("a", inner)]).check(UNIT, "c::a", FIELDS), expected);
    }
    assert_holds(
        &project.main("report/suites/unit.html"),
        &[
            "Last 7 builds, oldest first: 1 passed, 2 failed, 1 passed, 1 skipped",
            "3 flips",
            "Flakiest",
        ],
    );
}

#[test]
fn the_same_evidence_adds_nothing_even_when_it_is_judged_anew() {
    let project = Project::new();
    build(&project, 1, &[("a", "")]);
    build(&project, 2, &[("a", FAILURE)]);
    project.write("data/suites/unit/other.xml", junit(&[("b", "")]));
    assert_eq!(rebuild(&project).check(UNIT, "c::a", FIELDS), "PF 1 2026-06-02");
    let project = project.declaring("c::a", "one short");
    assert_eq!(rebuild(&project).check(UNIT, "c::a", FIELDS), "PD 1 2026-06-02");
}

#[cfg(unix)]
#[test]
fn a_new_record_of_an_identical_report_is_a_new_run() {
    let project = Project::repository();
    for (command, history) in [("true", "P"), (":", "PP")] {
        project.write("till.py", command);
        project.record("", &[("a", "")], 0, 0);
        assert_eq!(rebuild(&project).check(UNIT, "c::a", "history"), history);
    }
}

#[test]
fn thirty_outcomes_are_kept_and_the_date_of_a_failure_outlasts_them() {
    let project = Project::new();
    build(&project, 1, &[("a", FAILURE)]);
    let full = format!("\"P{}\"", "F".repeat(29));
    project.write("last.json", project.read("last.json").replace("\"F\"", &full));
    assert_eq!(
        build(&project, 9, &[("a", FAILURE)]).check(UNIT, "c::a", FIELDS),
        format!("{} 0 2026-06-01", "F".repeat(30))
    );
}

// Verifies: PB-R42
#[test]
fn a_damaged_history_is_a_warning_and_changes_no_verdict() {
    let project = Project::new();
    build(&project, 1, &[("a", ""), ("b", "")]);
    let whole = project.read("last.json");
    for (damaged, histories) in [
        (whole[..whole.len() / 2].to_owned(), ["F", "P"]),
        (whole.replacen("\"P\"", "\"P?\"", 1), ["F", "PP"]),
        (whole.replacen("\"P\"", "[7]", 1), ["F", "PP"]),
    ] {
        project.write("last.json", damaged);
        let report = build(&project, 2, &[("a", FAILURE), ("b", "")]);
        assert_eq!(["c::a", "c::b"].map(|id| report.check(UNIT, id, "history")), histories);
        assert_eq!(report.diagnostics(), ["lost-history last.json:null"]);
        assert_eq!(report.codes("block"), "failed");
    }
}

// Verifies: PB-R42
#[test]
fn with_history_only_the_snapshot_is_still_what_is_compared_with() {
    let project = Project::new().configured("[proofbook.gate]\nvanished-check = 'block'");
    build(&project, 1, &[("a", ""), ("b", "")]);
    project.run("snapshot --label one", 0);
    build(&project, 2, &[("a", "")]);
    project.write("cut.json", "{");
    assert_eq!(project.gate("--previous last.json").codes("block"), "");
    project.run("gate --previous cut.json", 2);
    for file in ["last.json", "cut.json", "gone.json"] {
        let gate = project.gate(&format!("--previous {file} --history-only"));
        assert_eq!(gate.codes("block"), "vanished-check");
    }
}

#[test]
fn new_failures_stand_apart_from_old_ones() {
    let project = Project::new();
    build(&project, 1, &[("old", FAILURE), ("new", "")]);
    assert_lacks(&project.text("report/suites/unit.html"), &["New failures", "failing since"]);
    build(
        &project,
        2,
        &[("old", FAILURE), ("new", FAILURE), ("added", "<failure message='late'/>")],
    );
    assert_in_order(
        &project.text("report/suites/unit.html"),
        &[
            "New failures",
            "c::new",
            "c::added",
            "Still failing",
            "c::old",
            "failing since 2026-06-01",
        ],
    );
}

#[test]
fn a_skip_does_not_end_a_failure_nor_lose_the_commit_at_which_it_began() {
    let project = Project::new();
    let runs = [
        (FAILURE, "F 0 2026-06-01"),
        (FAILURE, "FF 0 2026-06-01"),
        (SKIP, "FFS 0 null"),
        (FAILURE, "FFSF 0 2026-06-01"),
    ];
    for (day, (inner, expected)) in (1..).zip(runs) {
        let record = format!(
            "format = 'proofbook.run/v1'\nran_at = 2026-06-0{day}\ncommit = '{}'\nexit = {}",
            day.to_string().repeat(40),
            u8::from(inner == FAILURE)
        );
        project.write("data/suites/unit/run.toml", record);
        assert_eq!(
            build(&project, day, &[("a", inner), ("b", "")]).check(UNIT, "c::a", FIELDS),
            expected
        );
    }
    let page = project.text("report/suites/unit.html");
    assert_in_order(&page, &["Still failing", "failing since 2026-06-01, at 1111111"]);
    assert_lacks(&page, &["New failures"]);
    let report = build(&project, 5, &[("a", "")]);
    let check = &report.entry("subjects", UNIT)["assertions"][0];
    assert_eq!(check.get("first_failure"), Some(&serde_json::Value::Null));
}

//! A flaky test ships until a date, and is never a clean pass.

use crate::project::*;

const FILE: &str = "data/declarations.toml";
const QUARANTINE: &str = "declare unit c::b --flaky --expires 2099-01-31 --reason Slow.";

fn ending(inner: &str) -> String {
    junit(&[("a", ""), ("b", inner)])
}

fn quarantined() -> Project {
    let project = Project::new().with(JUNIT, ending(FAILURE));
    project.run(QUARANTINE, 0);
    project
        .with("content/rules.md", rules(&["One."]))
        .with("data/links.toml", link(UNIT, "c::b", "A-R1"))
}

// Verifies: PB-R51
#[test]
fn it_may_pass_or_fail_as_declared_through_its_last_day_and_is_never_a_pass() {
    let project = quarantined();
    for inner in [FAILURE, "", "<flakyFailure message='one short'/>"] {
        project.write(JUNIT, ending(inner));
        let report = project.build(0);
        assert_eq!((report.codes("block"), report.standings()), ("".into(), "excepted".into()));
        assert_eq!(report.check(UNIT, "c::b", "state"), "quarantined");
        assert!(
            report.codes("notice").contains("quarantined")
                && !report.codes("notice").contains("flaky")
        );
        assert_holds(
            &project.run("gate --as-of 2099-01-31", 0).out,
            &["1 test passed, and 1 is quarantined."],
        );
        for page in ["report/index.html", "report/record.html"] {
            assert_holds(
                &project.read(&format!("book/{page}")),
                &["Quarantined tests", "Last day", "2099-01-31"],
            );
        }
        assert_holds(
            &project.run("gate --as-of 2099-02-01", 1).out,
            &["it expired after 2099-01-31"],
        );
    }
}

// Verifies: PB-R51
#[test]
fn another_failure_blocks_until_it_is_quarantined_too() {
    let project = quarantined().with(JUNIT, ending("<failure message='refused'/>"));
    assert_holds(&project.run("gate", 1).out, &["--flaky --expires 2099-01-31 --reason"]);
    project.run(QUARANTINE, 0);
    assert_holds(&project.run(QUARANTINE, 2).err, &["already has"]);
    for inner in [FAILURE, "", "<failure message='refused'/>"] {
        project.write(JUNIT, ending(inner));
        project.run("declare unit c::b --update --expires 2099-02-28", 0);
        assert_eq!(project.read(FILE).matches("expires = 2099-02-28").count(), 2);
        assert_eq!(project.blockers(), "");
    }
    project.write(JUNIT, ending("<flakyFailure message='lost'/>"));
    assert_holds(&project.gate("").codes("notice"), &["flaky"]);
}

#[test]
fn it_needs_a_last_day_and_a_known_failure() {
    let project = Project::new().with(JUNIT, ending(FAILURE));
    assert_holds(
        &project.run("declare unit c::b --flaky --reason Slow.", 2).err,
        &["needs a last day"],
    );
    project.write(JUNIT, ending(""));
    assert_holds(&project.run(QUARANTINE, 2).err, &["no run of this code shows how"]);
    project.run(&format!("{QUARANTINE} --constraint short"), 0);
    assert_eq!(project.blockers(), "");
    project.write(FILE, project.read(FILE).replace("expires = 2099-01-31", ""));
    assert_holds(&project.run("gate", 1).out, &["no last day"]);
}

#[test]
fn a_new_quarantine_is_a_regression_and_its_flips_are_not() {
    let project = Project::new().with(JUNIT, ending(""));
    project.run("snapshot --label before", 0);
    project.run(&format!("{QUARANTINE} --constraint short"), 0);
    project.run("snapshot --label passing", 0);
    project.write(JUNIT, ending(FAILURE));
    project.run("snapshot --label failing", 0);
    assert_holds(&project.run("diff before passing", 1).out, &["It is now quarantined. Slow."]);
    project.run("diff passing failing", 0);
}

#[cfg(unix)]
#[test]
fn the_gate_offers_it_once_the_test_has_flipped() {
    let project = Project::with_saved_suite();
    project.steered("run unit", &[("FAIL", "b")], 1);
    assert_lacks(&project.run("gate", 1).out, &["--flaky"]);
    project.steered("run unit", &[], 0);
    project.steered("run unit", &[("FAIL", "b")], 1);
    assert_holds(&project.run("gate", 1).out, &["c::b --flaky --expires 2026-07-30 --reason"]);
    project.steered("run unit", &[], 0);
    project.run(QUARANTINE, 0);
    assert_holds(&project.read(FILE), &["flaky = true", "one short"]);
    assert_holds(&project.steered("run unit", &[], 0), &["1 passed, 1 quarantined, exit 0"]);
}

#[test]
fn more_time_accepts_no_new_failure() {
    let project = quarantined().with(JUNIT, ending("<failure message='refused'/>"));
    project.run("declare unit c::b --update --expires 2099-02-28", 0);
    assert_lacks(&project.read(FILE), &["refused", "2099-01-31"]);
    assert_eq!(project.blockers(), "failed");
}

#[test]
fn each_attempt_that_failed_in_its_own_way_gets_an_entry() {
    let attempts = "<flakyFailure message='one short'/><flakyFailure message='refused'/>";
    let project = Project::new().with(JUNIT, ending(attempts));
    project.run(QUARANTINE, 0);
    for inner in [FAILURE, "<failure message='refused'/>"] {
        project.write(JUNIT, ending(inner));
        assert_eq!(project.blockers(), "");
    }
}

//! A declared failure hides no other: the suite must exit with 0 without its declared tests.

use crate::project::*;
use crate::stand_in::SAVED;

const CONTROL: &str = "DROP=b sh runner.sh tests.txt";

/// The test `b` fails as declared, and `a` passes.
fn with_control(control: &str) -> Project {
    let key = if control.is_empty() { String::new() } else { format!("control = '''{control}'''") };
    let project = Project::with_saved_suite().configured(&format!("{SAVED}{key}"));
    let project = project.with("tests.txt", "a ok\nb bad\n").declaring("c::b", "one short");
    project.commit();
    project
}

// Verifies: PB-R50
#[test]
fn with_no_control_the_exit_blocks_and_lowering_that_is_an_excuse() {
    let project = with_control("");
    assert_holds(&project.steered("run", &[], 1), &["add `control` to the suite"]);
    assert_eq!((project.blockers(), project.calls()), ("unconfirmed-exit".into(), 1));
    let project =
        project.configured(&format!("{SAVED}[proofbook.gate]\nunconfirmed-exit = 'notice'"));
    assert_holds(&project.run("gate", 0).out, &["Excused: 1 lowered finding."]);
}

// Verifies: PB-R10
#[test]
fn a_control_confirms_the_run_and_leaves_the_users_report_as_the_whole_run_wrote_it() {
    let project = with_control(CONTROL);
    assert_holds(
        &project.steered("run", &[], 0),
        &["1 passed, 1 failing as declared, exit 1, control exit 0."],
    );
    assert_eq!((project.blockers(), project.calls()), ("".into(), 2));
    assert_holds(&project.read("junit.xml"), &["one short"]);
    assert_holds(&project.steered("run", &[], 0), &["Skipped"]);
}

#[test]
fn a_suite_runs_once_unless_only_declared_failures_explain_its_exit() {
    for (variables, exit) in [([("FAIL", "a")], 1), ([("THEN", "status=0")], 0)] {
        let project = with_control(CONTROL);
        project.steered("run", &variables, exit);
        assert_eq!(project.calls(), 1);
    }
}

// Verifies: PB-R50
#[test]
fn a_control_that_shows_nothing_confirms_nothing_and_the_whole_run_is_kept() {
    for (control, why) in [
        ("true", "The control wrote no report."),
        ("sh runner.sh tests.txt none", "The control did not run c::a."),
        ("SKIP=a DROP=b sh runner.sh tests.txt", "The control did not run c::a."),
        ("THEN=status=0 sh runner.sh tests.txt", "The control did not leave out c::b."),
        ("THEN=status=3 DROP=b sh runner.sh tests.txt", "it exited with 3."),
        ("./absent", "The control could not be run"),
        ("sh -c 'rm junit.xml; kill -9 $$'", "The control was stopped"),
    ] {
        let project = with_control(control);
        assert_holds(&project.steered("run", &[], 1), &[why]);
        assert_eq!(project.blockers(), "unconfirmed-exit", "{control}");
        assert_eq!(project.outcomes(), ["c::a passed", "c::b failing-as-declared"]);
        assert_holds(&project.read("junit.xml"), &["one short"]);
    }
}

#[test]
fn killing_proofbook_during_the_control_leaves_the_whole_run_unconfirmed() {
    let project = with_control("sh -c 'kill -9 $PPID'");
    assert_eq!(project.command("run").output().unwrap().status.code(), None);
    assert_eq!(project.blockers(), "unconfirmed-exit");
}

#[test]
fn a_failure_in_the_control_stands_as_any_other_does() {
    let project = with_control("sh -c 'FAIL=$IN_CONTROL DROP=b sh runner.sh tests.txt'");
    project.steered("run", &[("IN_CONTROL", "a")], 1);
    assert_eq!(project.blockers(), "failed");
    assert_holds(
        &project.steered("run", &[], 0),
        &["Flaky, after failing on the same code: c::a."],
    );
}

#[test]
fn a_control_that_changes_the_code_makes_the_run_one_of_other_code() {
    let project = with_control("THEN='echo >> runner.sh' DROP=b sh runner.sh tests.txt");
    project.steered("run", &[], 1);
    assert_eq!(project.blockers(), "other-code");
}

#[test]
fn a_control_with_no_test_left_is_fine_unless_something_else_failed() {
    for (control, blockers) in [
        (CONTROL, ""),
        ("sh -c 'echo 1 deselected in 0.01s; exit 5'", ""),
        ("sh -c 'echo 1 deselected in 0.01s; exit 1'", "unconfirmed-exit"),
        ("true", "unconfirmed-exit"),
    ] {
        let project = with_control(control).with("tests.txt", "b bad\n");
        project.steered("run", &[], i32::from(!blockers.is_empty()));
        assert_eq!(project.blockers(), blockers, "{control}");
    }
}

#[test]
fn a_record_that_a_person_wrote_can_give_the_controls_exit() {
    let project = with_control("").configured("").with(JUNIT, junit(&[("a", ""), ("b", FAILURE)]));
    let commit = project.git("rev-parse HEAD");
    for (key, blockers) in [
        ("", "unconfirmed-exit"),
        ("control-exit = 1", "unconfirmed-exit"),
        ("control-exit = 0", ""),
    ] {
        let keys = format!("ran_at = {AS_OF}\ncommit = '{commit}'\nexit = 1\n{key}");
        project.write("data/suites/unit/run.toml", format!("format = 'proofbook.run/v1'\n{keys}"));
        assert_eq!(project.blockers(), blockers, "{key}");
    }
}

#[test]
fn a_flag_for_fail_fast_blocks_even_where_the_exit_status_is_hidden() {
    let command = "command = \"sh -c 'sh runner.sh tests.txt \\\"\\\" --stop-on-failure || true'\"";
    let project = with_control("")
        .configured(&format!("[proofbook.suite.unit]\n{command}\nreport = 'junit.xml'"));
    assert_holds(&project.steered("run", &[], 1), &["`--stop-on-failure` stops it"]);
}

#[test]
fn a_control_that_is_no_command_is_refused_with_its_line() {
    assert_holds(
        &with_control("a && b").run("gate", 2).err,
        &["`control` has `&&`", "book.toml:6"],
    );
}

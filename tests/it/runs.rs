//! Whether a recorded run is whole.

use serde_json::json;

use crate::fleet::in_days;
use crate::project::*;
use crate::recorder::*;

const WRITE: &str = r#"printf %s "$REPORT" > junit.xml"#;
const UNIT_REPORT: &str = "unit --report junit.xml";

#[test]
fn a_whole_run_is_ready_with_no_doubt_and_every_page_says_what_it_tested() {
    let project = Project::repository();
    let commit = project.git("rev-parse HEAD");
    project.record("--env linux --shard 1/1", &[PASS], 0, 0);
    assert!(project.run("gate", 0).out.starts_with("✓ Ready to ship. 1 test passed.\n"));
    let run = &project.build(0).0["runs"][0];
    let fields = ["subject", "env", "shard", "commit", "exit", "state", "same_code", "files"]
        .map(|key| &run[key]);
    let report = format!("{}/junit.xml", project.run_folders()[0]);
    assert_eq!(json!(fields), json!([UNIT, "linux", "1/1", commit, 0, "complete", true, [report]]));
    assert_holds(
        &project.text("report/index.html"),
        &[&format!("It tested {commit}, the same code"), "It exited with 0."],
    );
    assert_holds(
        &project.text("report/suites/unit.html"),
        &[&format!("It tested {}, the same code", &commit[..7])],
    );
}

// Verifies: PB-R14
#[test]
fn only_a_failure_that_the_runner_did_not_expect_explains_an_exit() {
    let project = Project::repository();
    for (case, status, blockers) in [
        (PASS, 1, "incomplete-run"),
        (("b", "<skipped type='pytest.xfail'/>"), 1, "incomplete-run"),
        (("b", "<flakyFailure/>"), 1, "incomplete-run"),
        (FAIL, 1, "failed"),
        (FAIL, 0, "failed"),
        (FAIL, 123, "failed"),
        (FAIL, 124, "incomplete-run"),
    ] {
        project.record("", &[case], status, 1);
        assert_eq!(project.blockers(), blockers, "{case:?} {status}");
    }
    let report = project.build(0);
    assert_eq!(report.check(UNIT, "c::b", "outcome"), "failed");
    assert_holds(
        &plain(&report.finding("incomplete-run")["message"]),
        &["exit status is 124", "c::b"],
    );
    assert_eq!(project.standing(), "unproven");
}

#[test]
fn a_declared_failure_leaves_an_exit_unconfirmed_and_a_runner_that_stops_there_is_incomplete() {
    let project = Project::repository().with("data/declarations.toml", DECLARE);
    let (report, script) = (junit(&[PASS, FAIL]), format!("{WRITE}; cat said; exit 1"));
    project.write("said", "1 failed, 1 passed\n");
    assert_holds(
        &project.script(UNIT_REPORT, &script, &report, 1),
        &["save the suite, and give it a `control`"],
    );
    assert_eq!(project.blockers(), "unconfirmed-exit");
    project.write("said", "!!!!! stopping after 1 failures !!!!!\n");
    assert_holds(&project.script(UNIT_REPORT, &script, &report, 1), &["is incomplete", "`-x`"]);
    assert_eq!(project.blockers(), "incomplete-run");
}

#[test]
fn the_failures_of_a_run_block_in_its_place_once_it_is_lowered_or_waived() {
    let project = Project::repository();
    project.record("", &[PASS, FAIL], 137, 1);
    let waiver = "[[waiver]]\ncode = 'incomplete-run'\nsubject = 'suite/unit'\nreason = 'Slow.'\nexpires = 2030-01-01";
    project.write("data/waivers.toml", waiver);
    assert_eq!(project.blockers(), "failed");
    project.remove("data/waivers.toml");
    assert_eq!(
        project.configured("[proofbook.gate]\nincomplete-run = 'notice'").blockers(),
        "failed"
    );
}

#[test]
fn a_link_to_a_test_that_an_unsound_run_never_reached_is_not_called_wrong() {
    let project = Project::repository().with("data/links.toml", link(UNIT, "c::later", "A-R1"));
    project.record("", &[PASS], 137, 1);
    assert_eq!(
        (project.blockers(), project.standing()),
        ("incomplete-run".into(), "unproven".into())
    );
    project.record("", &[PASS], 0, 0);
    assert_eq!(project.blockers(), "dangling-link");
    project.write("till.py", "CAP = 6\n");
    assert_eq!(project.blockers(), "other-code");
    assert_eq!(
        project.configured("[proofbook.gate]\nother-code = 'notice'").blockers(),
        "dangling-link"
    );
}

#[test]
fn a_leftover_is_not_taken_and_each_report_that_was_asked_for_is_needed() {
    let project = Project::repository().with("junit.xml", junit(&[PASS]));
    assert_holds(&project.script(UNIT_REPORT, "true", "", 1), &["left over from before"]);
    assert!(!project.has(&format!("{}/junit.xml", project.run_folders()[0])));
    let said =
        project.script("unit --report junit.xml --report other.xml", WRITE, &junit(&[PASS]), 1);
    assert_holds(&said, &["no report at `other.xml`"]);
}

#[test]
fn reports_come_from_globs_folders_and_standard_output_and_keep_apart() {
    let project = Project::repository();
    let script = r#"mkdir -p x y z; printf %s "$REPORT" > x/r.xml; sed s/\'a\'/\'b\'/ x/r.xml > y/r.xml
        sed s/\'a\'/\'c\'/ x/r.xml > z/.r.xml; echo '> npm test'; sed s/\'a\'/\'d\'/ x/r.xml"#;
    let said = project.script(
        "unit --report [xy]/*.xml --report z --report -",
        script,
        &junit(&[PASS]),
        0,
    );
    assert_holds(&said, &["4 passed"]);
}

// Verifies: PB-R16
#[test]
fn a_lost_or_altered_file_blocks_and_other_line_endings_do_not() {
    let project = Project::repository();
    project.record("", &[PASS, ("b", "\n")], 0, 0);
    let [record, report] =
        ["run.toml", "junit.xml"].map(|name| format!("{}/{name}", project.run_folders()[0]));
    let (recorded, reported) = (project.read(&record), project.read(&report));
    let message = || plain(&project.gate("").finding("incomplete-run")["message"]);
    project.write(&report, reported.replace('\n', "\r\n"));
    project.write(&record, recorded.replace('\n', "\r\n"));
    assert_eq!(project.blockers(), "");
    project.write(&report, junit(&[PASS]));
    assert_holds(&message(), &["altered after the run: junit.xml"]);
    project.remove(&report);
    assert_holds(&message(), &["is gone, or git ignores it: junit.xml"]);
    project.write(&report, reported);
    project.remove(&record);
    assert_holds(&message(), &["Its record, run.toml, is gone."]);
}

#[test]
fn a_damaged_record_is_named_with_its_line_and_no_run_removes_it() {
    let start = "format = 'proofbook.run/v1'\nran_at = 2026-06-29\nexit = 0\n";
    for (record, cause) in [
        (format!("{start}shard = '3/2'"), "run.toml:4 cannot be read: `3/2` is not a shard"),
        (format!("{start}comit = 'abcdef1'"), "run.toml:4 cannot be read: unknown key `comit`"),
        (format!("{start}commit = '--help'"), "`commit` is not what"),
        (format!("{start}report-count = 2"), "lists 0 of its 2 reports"),
        (start.replace("v1", "v9"), "is not one that this version reads"),
        (start.replace("format", "fromat"), "unknown key `fromat`"),
    ] {
        let project = Project::repository().with("data/suites/unit/old/run.toml", &record);
        project.record("", &[PASS], 0, 0);
        assert_holds(&plain(&project.gate("").finding("unreadable-evidence")["message"]), &[cause]);
    }
}

#[test]
fn a_command_that_cannot_start_leaves_the_data_as_it_was() {
    let project = Project::repository();
    let (data, line) =
        (project.root.join("data"), "run unit --report junit.xml -- ./no-such-runner");
    assert_holds(&project.run(line, 2).err, &["no-such-runner", "cannot be started", "PATH"]);
    assert!(!project.has("data/suites"));
    project.record("", &[PASS], 0, 0);
    project.write("till.py", "CAP = 6\n");
    let before = files(&data);
    project.run(line, 2);
    assert!(files(&data) == before);
    for subject in ["../x", "library/x", "suite/a/b", ".hidden", "target", "unit@linux"] {
        project.run(&format!("run {subject} --report junit.xml -- true"), 2);
    }
}

// Verifies: PB-R14
#[test]
fn every_shard_is_needed_in_each_environment_and_one_may_be_empty() {
    let project = Project::repository().with("data/declarations.toml", DECLARE);
    // The declared test is another shard's.
    project.record("--shard 1/3", &[PASS], 0, 0);
    project.record("--shard 2/3 --env windows", &[FAIL], 0, 0);
    project.record("--shard 3/3", &[], 0, 0);
    assert_holds(
        &project.run("gate", 1).out,
        &["Shard 2/3 has not reported.", "Shards 1/3, 3/3 in windows have"],
    );
    assert_eq!(
        (project.blockers(), project.standing()),
        ("incomplete-run".into(), "unproven".into())
    );
    for flags in ["--shard 2/3", "--shard 1/3 --env Windows", "--shard 3/3 --env windows"] {
        project.record(flags, &[FAIL], 0, 0);
    }
    assert_eq!(project.blockers(), "");
}

#[test]
fn an_environment_can_be_required_declared_in_and_skipped_in() {
    let project = Project::repository()
        .configured("[proofbook]\nexpect = ['suite/unit@linux', 'suite/unit@windows']")
        .with("data/declarations.toml", format!("{DECLARE}env = 'windows'"));
    project.record("--env linux", &[PASS, ("b", "")], 0, 0);
    assert_eq!(project.blockers(), "missing-evidence");
    project.record("--env windows", &[("a", "<skipped/>"), FAIL], 0, 0);
    let report = project.build(0);
    assert_eq!([report.codes("block"), report.check(UNIT, "c::a", "outcome")], ["", "passed"]);
    assert_holds(&plain(&report.finding("skipped")["message"]), &["skipped in windows"]);
    assert_holds(
        &project.text("report/suites/unit.html"),
        &["Checklinuxwindows", "c::b✓ passed◆ failing as declared"],
    );

    project.record("--env linux", &[PASS, FAIL], 1, 1);
    assert_holds(&plain(&project.gate("").finding("failed")["message"]), &["In linux: one short"]);
    project.record("--env linux", &[PASS, ("b", "")], 0, 0);
    project.record("--env windows", &[PASS, ("b", "")], 0, 1);
    assert_eq!(project.build(0).check(UNIT, "c::b", "cause"), "stale-declaration");
    project.record("--env windows", &[PASS], 0, 0);
    assert_eq!(project.blockers(), "unproven");
}

#[test]
fn a_run_is_read_back_wherever_the_data_lies_and_its_original_is_no_second_report() {
    let project = Project::repository().configured("[proofbook]\ndata = ['data/links.toml']");
    project.record("", &[FAIL], 1, 1);
    assert_eq!(project.blockers(), "failed");

    let project = Project::repository();
    project.script(
        &format!("unit --report {JUNIT}"),
        &format!(r#"printf %s "$REPORT" > {JUNIT}"#),
        &junit(&[PASS]),
        0,
    );
    assert_eq!(project.gate("").codes("notice"), "");
}

#[test]
fn survivors_explain_a_mutation_run_and_a_record_dates_a_plugin() {
    let project = Project::repository();
    let survived = "<mutations><mutation status='SURVIVED'/></mutations>";
    project.script("mutants --report junit.xml", &format!("{WRITE}; exit 2"), survived, 0);
    project.script(
        "mutants --report junit.xml",
        &format!("{WRITE}; exit 2"),
        &survived.replace("SURVIVED", "KILLED"),
        1,
    );

    let project = Project::repository().with("data/links.toml", "");
    project.script("plugin/p --report junit.xml", WRITE, &proofs(&[proof("x", "passed")]), 0);
    assert_eq!(
        [project.blockers(), project.gate("--as-of 2999-01-01").codes("block")],
        ["", "stale-evidence"]
    );
}

#[test]
fn the_signs_in_a_runner_s_output_count_behind_a_masked_exit_status() {
    let (project, script) =
        (Project::repository(), format!("{WRITE}; echo '     Errors  1 error'"));
    assert_holds(&project.script(UNIT_REPORT, &script, &junit(&[PASS]), 1), &["unhandled error"]);
    assert_eq!(project.blockers(), "incomplete-run");
}

#[test]
fn a_report_whose_date_is_unclear_counts_only_with_a_record_whose_date_is_clear() {
    let report = junit(&[PASS]).replace("<testsuite ", "<testsuite timestamp='01/02/2020 10:00' ");
    let link = "[[link]]\nsubject = 'suite/unit'\nrequirements = ['A-R1']\n";
    let loose = Project::reporting("junit.xml", &report)
        .with("content/a.md", "# A\n\n| ID | Text |\n|--|--|\n| **A-R1** | Tea. |\n")
        .with("data/links.toml", link);
    assert_eq!([loose.blockers(), loose.build(0).standings()], ["stale-evidence", "unproven"]);

    let recorded = Project::repository();
    recorded.script(UNIT_REPORT, WRITE, &report, 0);
    assert_eq!(recorded.blockers(), "");

    let record = "format = 'proofbook.run/v1'\nran_at = '01/02/2020'\nexit = 0\n";
    let by_hand = Project::reporting("junit.xml", junit(&[PASS]));
    let gate = by_hand.with("data/suites/unit/run.toml", record).run("gate", 1);
    assert_holds(&gate.out, &["unreadable-evidence", "`01/02/2020` is ambiguous"]);
}

#[test]
fn a_report_that_is_dated_in_the_future_takes_its_record_s_date_or_is_stale() {
    let report =
        junit(&[PASS]).replace("<testsuite ", "<testsuite timestamp='2999-01-01T00:00:00' ");
    assert_eq!(Project::reporting("junit.xml", &report).blockers(), "stale-evidence");
    let project = Project::repository();
    project.script(UNIT_REPORT, WRITE, &report, 0);
    assert_eq!(
        [project.blockers(), project.gate("--as-of 2999-01-02").codes("block")],
        ["", "stale-evidence"]
    );
}

#[test]
fn a_page_for_people_in_a_recorded_folder_is_no_report() {
    let script = r#"mkdir out; printf %s "$REPORT" > out/x.xml; echo '<html><script>i < 3</script>' > out/log.html"#;
    let project = Project::repository();
    project.script("unit --report out", script, &junit(&[PASS]), 0);
    assert_eq!(project.gate("").findings().len(), 0);
}

#[test]
fn a_flag_that_stops_a_quiet_runner_counts_only_if_the_run_failed() {
    let project = Project::repository().with("data/declarations.toml", DECLARE);
    let record = |status: i32, cases: &[(&str, &str)], flag: &str| {
        let script = format!("{WRITE}; exit {status}");
        let mut command = project.recording(UNIT_REPORT, &script, &junit(cases));
        command.args(["mocha", flag]).output().unwrap().status.code()
    };
    assert_eq!(record(0, &[PASS], "--bail"), Some(0));
    assert_eq!(record(0, &[FAIL], "--exit"), Some(0));
    assert_eq!(record(1, &[FAIL], "--bail"), Some(1));
    assert_holds(&plain(&project.gate("").finding("incomplete-run")["message"]), &["`--bail`"]);
}

#[test]
fn run_says_when_no_test_ran_and_when_the_project_may_be_further_up() {
    let project = Project::repository().with("shop/till.py", "");
    project.commit();
    let said = project.script(UNIT_REPORT, &format!("{WRITE}; exit 5"), &junit(&[]), 1);
    assert_holds(&said, &["It exited with 5, and ran no test."]);
    assert_lacks(&said, &["--root"]);
    let mut below = project.recording(UNIT_REPORT, WRITE, &junit(&[PASS]));
    let said = finish(below.current_dir(project.root.join("shop")), 0);
    assert_holds(&said, &["pass `--root ..`"]);
}

/// Whether a command that writes `report` and exits with 1 counts as having finished.
fn explains_its_exit(subject: &str, report: &str) -> bool {
    let project = Project::repository().with("data/links.toml", "");
    let flags = format!("{subject} --report out.json");
    let script = r#"printf %s "$REPORT" > out.json; exit 1"#;
    let exit = project.recording(&flags, script, report).output().unwrap().status.code();
    let blockers = project.blockers_today();
    let is_explained = !blockers.contains("incomplete-run");
    // A run that finished may still have failed, and one that did not always has.
    assert!(exit == Some(1) || exit == Some(0) && is_explained, "{exit:?} {blockers}");
    is_explained
}

#[test]
fn only_a_bad_result_explains_a_failed_exit_whatever_the_kind_of_report() {
    let graded = |grade| {
        grades_of(
            json!([{ "scenario": "a", "provider": "p", "grade": grade, "requirements": [], "request_count": 1 }]),
        )
    };
    let tried = |row| sweep(AS_OF, &[row]);
    let mutated = |status| {
        let mutant =
            json!({ "mutatorName": "M", "status": status, "location": { "start": { "line": 1 } } });
        let files = json!({ "a.js": { "source": "a", "mutants": [mutant] } });
        json!({ "schemaVersion": "2", "files": files }).to_string()
    };
    for (subject, report, explains) in [
        ("plugin/p", proofs(&[proof("x", "failed")]), true),
        ("plugin/p", proofs(&[proof("x", "passed")]), false),
        ("service/s", tried("s check-passed baseline=passed"), true),
        ("service/s", tried("s check-failed baseline=failed"), true),
        ("service/s", tried("s check-failed baseline=passed"), false),
        ("unit", graded("CRASH"), true),
        ("unit", graded("PASS"), false),
        ("unit", mutated("Timeout"), true),
        ("unit", mutated("Killed"), false),
    ] {
        assert_eq!(explains_its_exit(subject, &report), explains, "{report}");
    }
}

#[test]
fn run_fails_for_what_its_own_reports_block_and_for_nothing_else() {
    let project = Project::repository();
    let two = r#"printf %s "$REPORT" > junit.xml; echo '<testsuite' > cut.xml"#;
    let err = project.script("unit --report junit.xml --report cut.xml", two, &junit(&[PASS]), 1);
    assert_holds(&err, &["cut.xml", "cannot be read"]);

    let blind = sweep(&in_days(0)["--as-of ".len()..], &["s check-passed"]);
    let (flags, script) = ("service/s --report s.json", r#"printf %s "$REPORT" > s.json"#);
    Project::repository().script(flags, script, &blind, 1);
    let lowered = Project::repository().configured("[proofbook.gate]\nblind = 'notice'");
    lowered.script(flags, script, &blind, 0);
}

//! Which of the kept runs count, and how old ones go.

use crate::project::*;
use crate::stand_in::SAVED;

/// Records a command of the stand-in that is not the saved one, with `words` after the script's name.
fn other(words: &str) -> String {
    format!("run unit --report junit.xml -- sh runner.sh {words}")
}

fn unsaved() -> Project {
    Project::with_saved_suite().configured("")
}

#[test]
fn a_branch_finds_its_own_run_and_the_reports_of_other_code_are_never_opened() {
    let project = Project::with_saved_suite();
    project.run("run", 0);
    let of_main = project.run_folders().remove(0);
    project.git("switch -qc topic");
    project.write("tests.txt", "a bad\n");
    project.commit();
    project.run("run", 1);
    let of_topic = project.run_folders().into_iter().find(|it| *it != of_main).unwrap();
    project.git("switch -q main");
    project.write(&format!("{of_topic}/junit.xml"), "<cut");
    assert_eq!((project.blockers(), project.roles()), ("".into(), "other-code counts".into()));
    project.build(0);
    assert!(project.publishes(&of_main) && !project.publishes(&of_topic));

    project.write("tests.txt", "a ok\n");
    assert_holds(&project.run("gate", 1).out, &[&of_main]);
    assert_holds(&project.run("run", 0).err, &["Gone since the previous run: c::b."]);
}

// Verifies: PB-R48
#[test]
fn a_failure_stands_until_that_test_passes_and_is_then_flaky() {
    let project = Project::with_saved_suite();
    project.steered("run", &[("FAIL", "b")], 1);
    for way_round in ["SKIP", "DROP"] {
        assert_holds(&project.steered("run", &[(way_round, "b")], 1), &["c::b", "did not pass it"]);
        assert_eq!((project.blockers(), project.standing()), ("failed".into(), "failing".into()));
    }
    project.run(&other("tests.txt b"), 0);
    project.run("run --env arm", 0);
    assert_eq!(project.blockers(), "failed");
    project.obey("gate", "Once the suite runs");
    assert_eq!(project.build(0).check(UNIT, "c::b", "outcome state"), "passed flaky");
    assert_holds(&project.text("report/suites/unit.html"), &["one short"]);
}

#[test]
fn another_command_with_no_results_does_not_say_that_the_saved_one_is_owed() {
    let project = Project::with_saved_suite();
    project.run("run", 0);
    let said = project.steered(&other("tests.txt a"), &[("THEN", "rm junit.xml; exit 4")], 1);
    assert_holds(&said, &["is incomplete: exit 4", "cannot stand"]);
    assert!(!said.contains("has not been run"), "{said}");
    assert_eq!(project.blockers(), "");
}

// Verifies: PB-R17
#[test]
fn another_command_or_a_filter_in_a_variable_can_only_add_failures() {
    let project = Project::with_saved_suite().with("slow.txt", "s bad\n");
    let said = project.run(&other("tests.txt a"), 0).err;
    assert_holds(
        &said,
        &[
            "cannot stand",
            "Saved command: sh runner.sh tests.txt\n",
            "This command: sh runner.sh tests.txt a",
        ],
    );
    for narrowing in [
        ("PYTEST_ADDOPTS", "-k a"),
        ("PYTEST_ADDOPTS", "-m fast"),
        ("NODE_OPTIONS", "--test-name-pattern=a"),
        ("PYTEST_ADDOPTS", "-o python_functions=a"),
        ("MOCHA_OPTIONS", "--grep a"),
        ("GOFLAGS", "-run=A"),
    ] {
        assert_holds(&project.steered("run unit", &[narrowing], 0), &["narrowed it"]);
    }
    assert_eq!(project.blockers(), "missing-evidence no-evidence");
    assert_holds(&project.run("gate", 1).out, &["`GOFLAGS=-run=A` narrowed its last run"]);
    project.steered("run", &[("PYTEST_ADDOPTS", "--color=yes")], 0);
    project.run("run unit --report junit.xml -- sh no-such-script", 1);
    assert_eq!(project.blockers(), "");

    project.run(&other("slow.txt"), 1);
    assert_eq!(project.blockers(), "failed");
    project.obey("gate", "a mistake");
    assert_eq!(project.blockers(), "");
}

#[test]
fn the_newest_run_says_whether_the_suite_finished_and_settles_what_is_no_test_s_own() {
    let project = Project::with_saved_suite();
    project.run("run", 0);
    let stand_ins = "<testsuite><error message='no build'/><testcase name='a.py'><error message='collection failure'/></testcase>\
        <testcase classname='a.test.js' name='a.test.js'><failure/></testcase><testcase name='c'><failure/></testcase></testsuite>";
    for ending in [
        "exit 137",
        "echo '<testsuite' > junit.xml",
        &format!("echo \"{stand_ins}\" > junit.xml; exit 1"),
    ] {
        project.steered("run unit", &[("THEN", ending)], 1);
        assert_ne!(project.blockers(), "", "{ending}");
        project.run("run", 0);
        assert_eq!(project.gate("").findings().len(), 0, "{ending}");
    }
}

#[test]
fn a_report_that_is_lost_from_an_earlier_run_of_this_code_still_blocks() {
    let project = Project::with_saved_suite();
    project.steered("run", &[("FAIL", "b")], 1);
    let failed = project.run_folders().remove(0);
    project.steered("run", &[("DROP", "b")], 1);
    project.remove(&format!("{failed}/junit.xml"));
    assert_eq!(project.blockers(), "incomplete-run");
    project.remove(&format!("{failed}/run.toml"));
    project.write(&format!("{failed}/notes.xml"), "<mine");
    project.obey("gate", "clean --run");
    assert_eq!(project.blockers(), "");
    assert_eq!(project.read(&format!("{failed}/.proofbook-edited-notes.xml")), "<mine");
}

#[test]
fn in_a_tie_the_worse_run_decides_and_a_run_from_the_future_is_the_oldest() {
    for (date, blockers) in [(None, "failed"), (Some("ran_at = 2999-01-01T00:00:00Z"), "")] {
        let project = Project::with_saved_suite();
        project.steered("run", &[("FAIL", "b")], 1);
        let failed = project.run_folders().remove(0);
        project.run("run", 0);
        let passed = project.run_folders().into_iter().find(|it| *it != failed).unwrap();
        let date_in =
            |folder| project.read(&format!("{folder}/run.toml")).lines().nth(1).unwrap().to_owned();
        let record = project.read(&format!("{failed}/run.toml"));
        project.write(
            &format!("{failed}/run.toml"),
            record.replace(&date_in(&failed), date.unwrap_or(&date_in(&passed))),
        );
        assert_eq!(project.blockers(), blockers);
    }
}

// Verifies: PB-R14
#[test]
fn one_full_set_of_shards_is_enough_unless_two_ran_the_same_tests() {
    let project = Project::with_saved_suite();
    project.run("run --shard 1/2", 0);
    assert_holds(&project.run("run --shard 2/2", 1).err, &["ran the same tests"]);
    assert_eq!(project.blockers(), "incomplete-run");

    let project = project.configured(&SAVED.replace("tests.txt", "part{shard}.txt"));
    project.write("part1.txt", "a ok\n");
    project.write("part2.txt", "b ok\n");
    project.run("run --shard 1/3", 0);
    project.run("run --shard 1/2", 0);
    assert_holds(&project.run("gate", 1).out, &["Shard 2/2 has not reported."]);
    project.obey("gate", "--shard 2/2");
    assert_eq!(project.outcomes(), ["c::a passed", "c::b passed"]);
    assert_eq!(project.blockers(), "");
}

#[test]
fn only_expect_makes_an_environment_of_a_saved_suite_required() {
    let project = Project::with_saved_suite();
    project.run("run --env arm", 0);
    project.write("till.py", "CAP = 6\n");
    project.run("run", 0);
    assert_eq!(project.blockers(), "");
    let project = project.configured(&format!("[proofbook]\nexpect = ['suite/unit@arm']\n{SAVED}"));
    assert_eq!(project.blockers(), "other-code");
    project.obey("gate", "--env arm");
    assert_eq!(project.blockers(), "");
}

#[test]
fn under_any_commit_the_newest_run_s_code_is_this_code() {
    let project = Project::with_saved_suite()
        .configured(&format!("[proofbook]\nany-commit = ['suite/unit']\n{SAVED}"));
    project.steered("run", &[("FAIL", "b")], 1);
    project.write("till.py", "CAP = 6\n");
    project.run("run", 0);
    project.git("checkout -q till.py");
    assert_eq!(project.gate("").findings().len(), 0);
}

#[test]
fn each_command_of_an_unsaved_suite_is_owed_and_each_printed_command_clears_that() {
    for way_out in ["Run:", "--save", "clean"] {
        let project = unsaved().with("slow.txt", "s ok\n");
        project.run(&other("slow.txt"), 0);
        project.run(&other("tests.txt"), 0);
        project.write("till.py", "CAP = 6\n");
        project.steered(
            &other("slow.txt"),
            &[("THEN", "echo '<testsuite/>' > junit.xml; exit 5")],
            1,
        );
        project.write("till.py", "CAP = 7\n");
        project.run(&other("tests.txt"), 0);
        assert_eq!(project.blockers(), "other-code");
        project.obey("gate", way_out);
        assert_eq!(project.blockers(), "", "{way_out}");
    }
}

#[test]
fn an_unsaved_suite_with_only_a_partial_run_shows_its_tests_and_is_incomplete() {
    let project = unsaved();
    let partial = format!("{} a --grep a", other("tests.txt"));
    project.run(&partial, 1);
    assert_eq!(
        (project.blockers(), project.outcomes()),
        ("incomplete-run".into(), vec!["c::a passed".into()])
    );
    project.run(&other("tests.txt"), 0);
    assert_eq!(project.blockers(), "");
    project.steered(&partial, &[("FAIL", "a")], 1);
    assert_eq!(project.blockers(), "failed");
    project.run(&other("tests.txt"), 0);
    assert_eq!(project.gate("").codes("notice"), "flaky");
}

#[test]
fn a_test_that_is_gone_is_named_for_as_long_as_the_code_is_the_same() {
    let project = Project::with_saved_suite();
    project.run("run", 0);
    project.write("tests.txt", "a ok\nrenamed ok\n");
    for _ in 0..2 {
        project.run("run unit", 0);
        assert_eq!(project.gate("").finding("vanished-check")["assertion"], "c::b");
    }
    project.write("till.py", "CAP = 6\n");
    project.run("run", 0);
    assert_eq!(project.gate("").findings().len(), 0);
}

// Verifies: PB-R47
#[test]
fn old_runs_are_pruned_apart_from_those_of_a_tag_or_a_branch_and_those_that_git_tracks() {
    let project = Project::with_saved_suite();
    let run_with = |number: usize| {
        project.write("till.py", format!("CAP = {number}\n"));
        project.run("run", 0);
    };
    // This code is tested first, and committed afterwards.
    run_with(100);
    project.commit();
    project.git("tag v1");
    project.git("switch -qc topic");
    let tagged = project.run_folders();
    run_with(101);
    let tracked = project.run_folders().into_iter().find(|it| !tagged.contains(it)).unwrap();
    project.git(&format!("add -f {tracked}"));
    (0..24).for_each(run_with);
    let left = project.run_folders();
    assert!(left.len() == 23 && left.contains(&tagged[0]) && left.contains(&tracked), "{left:?}");
    assert_holds(&project.run("clean", 0).out, &["Removed 22 runs of other code."]);
    assert_eq!((project.blockers(), project.roles()), ("".into(), "counts".into()));
}

#[test]
fn a_tag_keeps_a_run_that_had_untracked_source() {
    let project = Project::with_saved_suite().with("scratch.py", "1");
    project.run("run", 0);
    project.git("tag v1");
    let tagged = project.run_folders().remove(0);
    for number in 0..22 {
        project.write("runner.sh", format!("{}# {number}\n", project.read("runner.sh")));
        project.run("run", 0);
    }
    assert!(project.run_folders().contains(&tagged));
}

#[test]
fn node_options_that_choose_no_test_are_no_part_of_the_command() {
    let project = Project::with_saved_suite();
    project.steered("run", &[("NODE_OPTIONS", "--require /editor/debugger.js")], 0);
    assert!(!project.holds("data/suites", "debugger"));
}

#[test]
fn a_failure_that_a_wrapper_printed_and_then_wrote_over_blocks() {
    for (printed, blockers) in [
        ("=== 1 failed, 2 passed in 0.02s ===", "incomplete-run"),
        ("Tests:       1 failed, 1 total", "incomplete-run"),
        ("      Tests  1 failed | 2 passed (3)", "incomplete-run"),
        ("  1 failing", "incomplete-run"),
        ("ImportError while loading conftest 'b/conftest.py'.", "incomplete-run"),
        ("=== 2 passed, 1 xfailed in 0.02s ===", ""),
    ] {
        let project = Project::with_saved_suite();
        let then = format!("echo \"{printed}\"");
        project.steered("run", &[("THEN", &then)], (!blockers.is_empty()).into());
        assert_eq!(project.blockers(), blockers, "{printed}");
    }
    let project = Project::with_saved_suite();
    project.steered("run", &[("FAIL", "a"), ("THEN", "echo '  1 failing'; exit 0")], 1);
    assert_eq!(project.blockers(), "failed");
}

#[test]
fn the_gate_prints_what_clears_a_failure_in_one_environment_or_of_a_test_that_is_gone() {
    let project = Project::with_saved_suite();
    project.run("run", 0);
    project.steered("run unit --env ci", &[("FAIL", "a")], 1);
    project.obey("gate", "that environment");
    assert_eq!(project.blockers(), "");

    project.steered("run unit", &[("FAIL", "b")], 1);
    project.steered("run unit", &[("DROP", "b")], 1);
    project.obey("gate", "no longer in the suite");
    assert_eq!(project.blockers(), "");
}

// Verifies: PB-R48
#[test]
fn a_later_job_of_the_same_pipeline_is_no_rerun_and_a_retry_of_the_job_is() {
    let project = Project::with_saved_suite();
    let job = |name, failing, exit| {
        let variables = [("CI_PIPELINE_ID", "7"), ("CI_JOB_NAME", name), ("FAIL", failing)];
        project.steered("run unit", &variables, exit);
        project.blockers()
    };
    assert_eq!([job("old", "b", 1), job("new", "", 0)], ["failed", "failed"]);
    assert_eq!(job("old", "", 0), "");
}

//! Reports that look greener, or redder, than their runs were.

use crate::project::*;

fn outcomes(name: &str, report: &str) -> Vec<String> {
    Project::reporting(name, report).outcomes()
}

#[test]
fn a_dry_run_and_a_warning_in_a_test_s_place_are_no_passes() {
    let ginkgo = |is_dry| {
        format!(
            "<testsuite><properties><property name='DryRun' value='{is_dry}'/></properties><testcase classname='c' name='a' status='passed'/></testsuite>"
        )
    };
    assert_eq!(
        [outcomes("r.xml", &ginkgo(true)), outcomes("r.xml", &ginkgo(false))],
        [["c::a unproven"], ["c::a passed"]]
    );
    let phpunit = r"<testsuite><testcase classname='c' name='Warning'><warning type='PHPUnit\Framework\Warning'>No data</warning></testcase></testsuite>";
    assert_eq!(outcomes("r.xml", phpunit), ["c::Warning unproven"]);
}

#[test]
fn a_file_in_which_node_saw_no_test_is_no_pass_and_a_helper_does_not_block() {
    let junit = "<testsuites><testcase name='/p/pay.test.js' classname='test'/><testcase name='/p/test/util.js' classname='test'/></testsuites>";
    let expected = ["/p/pay.test.js unproven", "/p/test/util.js skipped"];
    assert_eq!(outcomes("r.xml", junit), expected);
    assert_eq!(outcomes("r.tap", "ok 1 - /p/pay.test.js\nok 2 - /p/test/util.js\n1..2"), expected);
}

#[test]
fn since_node_22_such_a_file_has_a_relative_path_which_a_test_s_title_may_resemble() {
    let case = |name| format!("<testcase name='{name}' time='0.2' classname='test'/>");
    let cases = ["pay.test.js", "test/util.js", "index.js", "reads a.test.js"].map(case).concat();
    assert_eq!(
        outcomes("r.xml", &format!("<testsuites>{cases}</testsuites>")),
        [
            "index.js passed",
            "pay.test.js unproven",
            "reads a.test.js passed",
            "test/util.js skipped"
        ]
    );
    let tap =
        "ok 1 - by-node.test.js\n  ---\n  duration_ms: 9.5\n  ...\nok 2 - by-shell.test.js\n1..2";
    assert_eq!(outcomes("r.tap", tap), ["by-node.test.js unproven", "by-shell.test.js passed"]);
}

#[test]
fn a_go_package_that_exits_before_its_tests_is_skipped() {
    let package = |name: &str, lines: &[&str]| {
        let event = |more: &str| format!("{{\"Action\":{more},\"Package\":\"{name}\"}}\n");
        let output: String =
            lines.iter().map(|it| event(&format!("\"output\",\"Output\":\"{it}\\n\""))).collect();
        event("\"start\"") + &output + &event("\"pass\"")
    };
    let events = package("gone", &["ok  \\tgone"])
        + &package("none", &["PASS", "ok  \\tnone"])
        + &package("bare", &["coverage: 0.0%"]);
    assert_eq!(outcomes("go.json", &events), ["gone::TestMain skipped"]);
}

#[test]
fn tap_s_skip_may_be_followed_by_anything_and_the_bare_ok_of_prove_is_no_test() {
    let tap = "t/a.t .. \n1..4\nok 1 - a # SKIP, no disk\nok 2 - b # SKIP(no disk)\nok 3 - c # skip.\nok 4 - d\nok\n";
    let project = Project::reporting("a.tap", tap);
    assert_eq!(project.outcomes(), ["a skipped", "b skipped", "c skipped", "d passed"]);
    assert_eq!(project.blockers(), "");
}

#[test]
fn the_lines_of_trybuild_are_not_the_harness_s_tests() {
    let log = "running 1 test\ntest tests/ui/a.rs ... ok\ntest tests/ui/b.rs [should fail to compile] ... ok\ntest ui ... ok\n\n\
        test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n";
    assert_eq!(outcomes("cargo.log", log), ["ui passed"]);
}

#[test]
fn a_case_with_no_name_is_a_test_only_under_jest() {
    let report = |root| {
        format!(
            "<testsuites name='{root}'><testsuite name='a.js'><testcase classname='' name='' time='1'/><testcase classname='c' name='a'/></testsuite></testsuites>"
        )
    };
    let blockers = |root| Project::reporting("r.xml", report(root)).blockers();
    assert_eq!(["jest tests", "pytest tests"].map(blockers), ["", "incomplete-run"]);
}

#[test]
fn an_xunit_case_that_took_no_time_cannot_meet_a_goal_alone() {
    let report = "<testsuite name='Test collection for Till'><testcase classname='c' name='a' time='0.2'/><testcase classname='c' name='b' time='0'/></testsuite>";
    let blockers = |test| {
        let project =
            Project::reporting("r.xml", report).with("content/rules.md", rules(&["It MUST add."]));
        let project = project.with("data/links.toml", link(UNIT, test, "A-R1"));
        project
            .with("data/releases/1.0.0.toml", "goals = ['A-R1']")
            .gate("--release 1.0.0")
            .codes("block")
    };
    assert_eq!(["c::a", "c::b"].map(blockers), ["", "goal-unmet"]);
}

#[test]
fn an_explicit_xunit_test_is_skipped_in_trx_and_nunit_and_one_that_cannot_run_is_not() {
    let trx = "<TestRun><Results><UnitTestResult testName='asked' outcome='NotRunnable'/>\
        <UnitTestResult testName='broken' outcome='NotRunnable'><Output><ErrorInfo><Message>No constructor</Message></ErrorInfo></Output></UnitTestResult>\
        </Results><ResultSummary outcome='Completed'/></TestRun>";
    assert_eq!(outcomes("r.trx", trx), ["asked skipped", "broken unproven"]);
    let nunit = "<test-results><test-suite name='s' result='Success'><results>\
        <test-case name='asked' executed='True' result='' success=''/><test-case name='mute' executed='True'/>\
        </results></test-suite></test-results>";
    assert_eq!(outcomes("r.xml", nunit), ["asked skipped", "mute unproven"]);
}

//! The outcomes that JUnit and CTRF reports give, as each real runner writes them.

use serde_json::{Value, json};

use crate::project::*;

/// A-R1 rests on the checks that `glob` matches.
fn linked(report: &str, glob: &str) -> Project {
    Project::new()
        .with(JUNIT, report)
        .with("content/rules.md", rules(&["It MUST add up."]))
        .with("data/links.toml", link(UNIT, glob, "A-R1"))
}

fn standing(report: &Report) -> String {
    plain(&report.entry("requirements", "A-R1")["standing"])
}

fn ctrf(summary: Value, test: Value) -> String {
    json!({ "reportFormat": "CTRF", "specVersion": "1.0.0", "results": { "summary": summary, "tests": [test] } }).to_string()
}

#[test]
fn each_way_of_writing_a_case_gives_its_outcome() {
    for (root, attributes, inner, outcome) in [
        ("", "status='run' result='Completed'", "", "passed"),
        ("", "status='IGNORED'", "", "skipped"),
        ("", "status='run' result='timeout'", "", "failed"),
        ("", "status='cancelled'", "", "unproven"),
        ("", "status='notrun'", "<skipped message='Unable to find executable'/>", "unproven"),
        ("", "status='notrun'", "<skipped message='Fixture dependency failed'/>", "unproven"),
        ("", "status='notrun'", "<skipped message='SKIP_RETURN_CODE=77'/>", "skipped"),
        ("AllTests", "", "", "unproven"),
        ("AllTests", "status='run' time='0.'", "", "passed"),
        (
            "",
            "",
            "<properties><property name='fail' value='why'/></properties>",
            "failing-as-declared",
        ),
        (
            "",
            "",
            "<skipped message='TEST_CASE tagged with !mayfail'/><failure/>",
            "failing-as-declared",
        ),
        ("", "", "<skipped/><failure/>", "failed"),
    ] {
        let report = format!(
            "<testsuites name='{root}'><testcase classname='t' name='t' {attributes}>{inner}</testcase></testsuites>"
        );
        assert_eq!(
            linked(&report, "*").build(0).check(UNIT, "t::t", "outcome"),
            outcome,
            "{report}"
        );
    }
}

#[test]
fn each_way_of_writing_a_ctrf_test_gives_its_findings() {
    let expected = json!({ "annotations": [{ "type": "fail" }] });
    for (summary, test, outcome, blockers) in [
        (
            json!({ "failed": 1 }),
            json!({ "status": "passed", "rawStatus": "failed", "extra": expected }),
            "failing-as-declared null",
            "",
        ),
        (
            json!({}),
            json!({ "status": "passed", "rawStatus": "passed", "extra": expected }),
            "failed stale-declaration",
            "failed",
        ),
        (
            json!({}),
            json!({ "status": "passed", "stop": 0, "duration": -5 }),
            "unproven null",
            "incomplete-run",
        ),
        (json!({}), json!({ "status": "passed", "stop": 0, "duration": 0 }), "passed null", ""),
        (
            json!({ "other": 1 }),
            json!({ "status": "other", "rawStatus": "todo" }),
            "skipped null",
            "missing-evidence no-evidence",
        ),
        (json!({ "other": 2 }), json!({ "status": "passed" }), "passed null", "unproven"),
    ] {
        let mut test = test;
        test["name"] = "t".into();
        let report = linked(&ctrf(summary, test), "*").build(0);
        assert_eq!(
            [report.check(UNIT, "t", "outcome cause"), report.codes("block")],
            [outcome, blockers]
        );
    }
    let later =
        ctrf(json!({}), json!({ "name": "t", "status": "passed" })).replace("1.0.0", "2.0.0");
    assert_eq!(Project::ready().with(JUNIT, later).blockers(), "unreadable-evidence");
}

#[test]
fn a_report_that_shows_it_was_cut_off_is_an_incomplete_run() {
    let interrupted =
        junit(&[("a", "")]).replace("</testsuite>", "<testcase time='0.000'/></testsuite>");
    let report = linked(&interrupted, "c::a").build(0);
    assert_eq!([report.codes("block"), standing(&report)], ["incomplete-run", "unproven"]);
    assert_eq!(report.entry("subjects", UNIT)["assertions"].as_array().unwrap().len(), 1);
    for (summary, blockers) in [
        ("<failsafe-summary timeout='true'/>", "incomplete-run"),
        (
            "<failsafe-summary><failureMessage>The fork died</failureMessage></failsafe-summary>",
            "incomplete-run",
        ),
        (
            "<failsafe-summary timeout='false'><completed>1</completed><failureMessage/>\n</failsafe-summary>",
            "",
        ),
    ] {
        assert_eq!(
            linked(&junit(&[("a", "")]), "*")
                .with("data/suites/unit/summary.xml", summary)
                .blockers(),
            blockers
        );
    }
}

#[test]
fn a_pass_that_may_never_have_run_cannot_meet_a_goal_alone() {
    let cases = "<testcase name='todo' time='0'/><testcase name='fast' time='0'/><testcase name='slow' time='0.2'/>";
    let jest = format!(
        "<testsuites name='jest tests'><testsuite tests='2'>{cases}</testsuite></testsuites>"
    );
    let bailed = format!(
        "<testsuites name='vitest tests'><testcase name='x'><failure/></testcase>{cases}</testsuites>"
    );
    for (report, glob, wanted) in [
        (&jest, "{todo,fast}", "unproven"),
        (&jest, "*", "passing"),
        (&bailed, "fast", "unproven"),
        (&bailed, "slow", "passing"),
    ] {
        let report = linked(report, glob).build(0);
        assert_eq!(
            [standing(&report), report.codes("notice")],
            [wanted, "unbound-evidence unlisted-tests"],
            "{glob}"
        );
    }
    assert_eq!(
        linked(&jest.replace("'fast' time='0'", "'fast' time='0.1'"), "*")
            .build(0)
            .check(UNIT, "todo", "outcome"),
        "skipped"
    );
    assert_eq!(
        standing(&linked(&jest.replace("tests='2'", "tests='3'"), "fast").build(0)),
        "passing"
    );
}

#[test]
fn totals_that_disagree_with_the_cases_are_a_doubt_unless_the_runner_counts_otherwise() {
    let case = "<testcase name='a'/>";
    for (report, is_doubt) in [
        (format!("<testsuite tests='3'>{case}</testsuite>"), true),
        (format!("<testsuites tests='3'><testsuite>{case}</testsuite></testsuites>"), true),
        (ctrf(json!({ "tests": 3 }), json!({ "name": "a", "status": "passed" })), true),
        (format!("<testsuite tests='3' hostname='tbd'>{case}</testsuite>"), false),
        (format!("<testsuite tests='1' name='pytest'>{case}{case}</testsuite>"), false),
    ] {
        assert_eq!(
            linked(&report, "*").run("gate", 0).out.contains("counts 3 tests and lists 1"),
            is_doubt,
            "{report}"
        );
        assert_eq!(
            linked(&report, "*").gate("").codes("notice").contains("unlisted-tests"),
            is_doubt,
            "{report}"
        );
    }
}

#[test]
fn a_skipped_twin_is_no_pass_but_a_skip_in_another_project_or_report_is_a_notice() {
    let suite = |host: &str, inner: &str| {
        format!(
            "<testsuite hostname='{host}'><testcase classname='c' name='t'>{inner}</testcase></testsuite>"
        )
    };
    let both = |hosts: [&str; 2]| {
        format!("<testsuites>{}{}</testsuites>", suite(hosts[0], ""), suite(hosts[1], "<skipped/>"))
    };
    let twins = linked(&both(["one", "one"]), "*");
    let report = twins.build(0);
    assert_eq!(
        [report.check(UNIT, "c::t", "outcome"), standing(&report), report.codes("block")],
        ["skipped", "unproven", ""]
    );
    assert_eq!(twins.text("report/suites/unit.html").matches("one of several tests").count(), 2);
    let reports =
        linked(&suite("one", ""), "*").with("data/suites/unit/b.xml", suite("one", "<skipped/>"));
    for (project, place) in [(linked(&both(["desk", "kiosk"]), "*"), "kiosk"), (reports, "b.xml")] {
        let report = project.build(0);
        assert_eq!(standing(&report), "passing");
        assert_holds(&plain(&report.finding("skipped")["message"]), &[place]);
    }
}

#[test]
fn a_timestamp_that_is_old_or_unreadable_blocks_and_the_epoch_does_not() {
    for (timestamp, blockers, warnings) in [
        ("1970-01-01T00:00:00", "", 0),
        ("teatime", "stale-evidence", 1),
        ("Tues, 7 Jan 2020 10:00:00", "stale-evidence", 1),
        ("Thu Jan 15 10:00:00 CET 2026", "stale-evidence", 0),
    ] {
        let report = linked(
            &format!("<testsuite timestamp='{timestamp}'><testcase name='a'/></testsuite>"),
            "*",
        )
        .build(0);
        assert_eq!(
            (report.codes("block"), report.diagnostics().len()),
            (blockers.into(), warnings),
            "{timestamp}"
        );
    }
}

#[test]
fn pending_mutants_give_no_score_and_no_mutation_report_stands_in_for_skipped_tests() {
    let pit = |status| {
        format!("<mutations><mutation status='KILLED'/><mutation status='{status}'/></mutations>")
    };
    let mutant = |status| json!({ "mutatorName": "m", "status": status, "location": { "start": { "line": 1 } } });
    let stryker = json!({ "schemaVersion": "2", "files": { "a.js": { "mutants": [mutant("Killed"), mutant("Pending")] } } });
    for report in [pit("NOT_STARTED"), pit("STARTED"), stryker.to_string()] {
        assert_eq!(Project::new().with(JUNIT, report).blockers(), "inconclusive-red-proof");
    }
    let project = Project::new().with("data/suites/unit/pit.xml", pit("KILLED"));
    assert_eq!(project.blockers(), "");
    assert_eq!(project.with(JUNIT, junit(&[("a", "<skipped/>")])).blockers(), "missing-evidence");
}

#[test]
fn what_pytest_lists_while_it_counts_no_test_did_not_pass() {
    let report = "<testsuite name='pytest' tests='0'><testcase classname='c' name='a' time='0.001'/></testsuite>";
    let report = Project::new().with(JUNIT, report).build(0);
    assert_eq!(report.check("suite/unit", "c::a", "outcome"), "unproven");
}

#[test]
fn a_dry_run_and_a_warning_in_a_test_s_place_are_no_passes() {
    let ginkgo = |is_dry| {
        format!(
            "<testsuite><properties><property name='DryRun' value='{is_dry}'/></properties><testcase classname='c' name='a' status='passed'/></testsuite>"
        )
    };
    assert_eq!(
        [outcomes_in("r.xml", &ginkgo(true)), outcomes_in("r.xml", &ginkgo(false))],
        [["c::a unproven"], ["c::a passed"]]
    );
    let phpunit = r"<testsuite><testcase classname='c' name='Warning'><warning type='PHPUnit\Framework\Warning'>No data</warning></testcase></testsuite>";
    assert_eq!(outcomes_in("r.xml", phpunit), ["c::Warning unproven"]);
}

#[test]
fn a_file_in_which_node_saw_no_test_is_no_pass_and_a_helper_does_not_block() {
    let junit = "<testsuites><testcase name='/p/pay.test.js' classname='test'/><testcase name='/p/test/util.js' classname='test'/></testsuites>";
    let expected = ["/p/pay.test.js unproven", "/p/test/util.js skipped"];
    assert_eq!(outcomes_in("r.xml", junit), expected);
    assert_eq!(
        outcomes_in("r.tap", "ok 1 - /p/pay.test.js\nok 2 - /p/test/util.js\n1..2"),
        expected
    );
}

#[test]
fn since_node_22_such_a_file_has_a_relative_path_which_a_test_s_title_may_resemble() {
    let case = |name| format!("<testcase name='{name}' time='0.2' classname='test'/>");
    let cases = ["pay.test.js", "test/util.js", "index.js", "reads a.test.js"].map(case).concat();
    assert_eq!(
        outcomes_in("r.xml", &format!("<testsuites>{cases}</testsuites>")),
        [
            "index.js passed",
            "pay.test.js unproven",
            "reads a.test.js passed",
            "test/util.js skipped"
        ]
    );
    let tap =
        "ok 1 - by-node.test.js\n  ---\n  duration_ms: 9.5\n  ...\nok 2 - by-shell.test.js\n1..2";
    assert_eq!(outcomes_in("r.tap", tap), ["by-node.test.js unproven", "by-shell.test.js passed"]);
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

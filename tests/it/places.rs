//! Where a test is in the repository.

use crate::project::*;

const SOURCES: [&str; 5] = [
    "tests/test_fees.py",
    "till/fees.py",
    "web/src/pay.test.ts",
    "src/test/java/org/till/FeesTest.java",
    "src/test/java/org/shop/FeesTest.java",
];

fn project(attributes: &str, trace: &str) -> Project {
    let report = format!(
        "<testsuite><testcase classname='c' name='t' {attributes}><failure><![CDATA[{trace}]]></failure></testcase></testsuite>"
    );
    SOURCES.iter().fold(Project::new().with(JUNIT, report), |project, path| project.with(path, ""))
}

fn location(attributes: &str, trace: &str) -> String {
    project(attributes, trace).build(0).check(UNIT, "c::t", "location")
}

#[test]
fn a_trace_gives_the_frame_that_is_the_tests_own() {
    for (trace, place) in [
        ("till/fees.py:4: in fee\ntests/test_fees.py:31: AssertionError", "tests/test_fees.py:31"),
        ("File \"/ci/app/tests/test_fees.py\", line 31, in t", "tests/test_fees.py:31"),
        (
            "at x (/ci/node_modules/a/test.js:1:2)\nat file:///ci/web/src/pay.test.ts:8:3",
            "web/src/pay.test.ts:8",
        ),
        ("at src/pay.test.ts:8:3", "web/src/pay.test.ts:8"),
        (
            "at org.junit.Assert.fail(Assert.java:9)\nat org.till.FeesTest.t(FeesTest.java:12)",
            "src/test/java/org/till/FeesTest.java:12",
        ),
        (r"at T.t() in C:\ci\my app\tests\test_fees.py:line 5", "tests/test_fees.py:5"),
        ("It took 12:30 at example.org:80.", "null"),
    ] {
        assert_eq!(location("", trace), place, "{trace}");
    }
}

#[test]
fn attributes_come_first_and_the_trace_may_add_a_line() {
    let trace = "tests/test_fees.py:31: in t\ntill/fees.py:4: Error";
    assert_eq!(location("file='till/fees.py' line='2'", trace), "till/fees.py:2");
    assert_eq!(location("file='till/fees.py'", trace), "till/fees.py:4");
    assert_eq!(location("file='till/fees.py'", ""), "till/fees.py");
}

#[test]
fn a_location_is_never_a_path_of_the_machine_that_ran_the_test() {
    for path in [
        "/home/ci/gone.py",
        r"C:\Users\ci\gone.py",
        "../../gone.py",
        "~/gone.py",
        r"\\host\gone.py",
    ] {
        assert_eq!(
            location(&format!("file='{path}' line='3'"), &format!("{path}:3: Error")),
            "null"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_location_links_to_its_line_at_the_commit_that_was_tested() {
    let project = Project::repository()
        .configured("[output.html]\ngit-repository-url = 'https://github.com/team/till'");
    let tested = project.commit();
    project.record("", &[("a", "<failure>till.py:1: Error</failure>")], 1, 1);
    assert_ne!(project.commit(), tested);
    project.build(0);
    assert_holds(
        &project.main("report/suites/unit.html"),
        &[&format!("href=\"https://github.com/team/till/blob/{tested}/till.py#L1\"")],
    );
}

#[test]
fn a_surviving_mutant_links_too() {
    let mutant = r#"{"id": "1", "mutatorName": "Sign", "status": "Survived", "location": {"start": {"line": 7, "column": 1}}}"#;
    let report = format!(
        r#"{{"schemaVersion": "1", "files": {{"src/pay.ts": {{"mutants": [{mutant}]}}}}}}"#
    );
    let project = Project::reporting("mutation.json", report)
        .configured("[output.html]\ngit-repository-url = 'https://github.com/team/till'")
        .with("web/src/pay.ts", "");
    project.build(0);
    assert_holds(&project.main("report/suites/unit.html"), &["/web/src/pay.ts#L7\""]);
}

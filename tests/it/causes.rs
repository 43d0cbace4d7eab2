//! A suite's page: its failures by cause, and its slowest tests.

use crate::project::*;

const PAGE: &str = "report/suites/unit.html";

fn case(name: &str, seconds: usize, failure: &str) -> String {
    let inner =
        if failure.is_empty() { String::new() } else { format!("<failure message='{failure}'/>") };
    format!("<testcase classname='c' name='{name}' time='{seconds}'>{inner}</testcase>")
}

fn built(cases: impl Iterator<Item = String>) -> Project {
    let report = format!("<testsuite>{}</testsuite>", cases.collect::<String>());
    let project = Project::new().with(JUNIT, report);
    project.build(0);
    project
}

#[test]
fn four_hundred_tests_with_one_error_read_as_one_problem() {
    let refused =
        |n: usize| case(&format!("db{n}"), 0, &format!("refused at 127.0.0.1:{}", 4000 + n));
    let project = built((0..400).map(refused).chain([case("last", 0, "one short")]));
    assert_in_order(
        &project.text(PAGE),
        &[
            "Failures",
            "c::db0",
            "399 other tests have the same cause",
            "c::last",
            "More with the same causes",
        ],
    );
    assert_eq!(project.gate("").findings().iter().filter(|it| it["code"] == "failed").count(), 401);
}

#[test]
fn failures_with_other_values_are_not_folded() {
    let project = built((0..5).map(|n| case(&format!("t{n}"), 0, &format!("assert {n} == 9"))));
    assert_lacks(&project.text(PAGE), &["same cause"]);
}

#[test]
fn the_slowest_are_ranked_once_there_are_many() {
    let timed = |count| built((1..=count).map(|n| case(&format!("t{n}"), n * 10, ""))).text(PAGE);
    assert_in_order(&timed(12), &["Slowest", "c::t12", "2 min 0 s", "c::t11", "c::t5", "50.0 s"]);
    assert_lacks(&timed(3), &["Slowest", "Flakiest"]);
}

#[test]
fn no_page_of_a_suite_with_long_failures_is_over_500_kb() {
    let long = |n: usize| case(&format!("t{n}"), 1, &format!("{n} &lt;wrong&gt; ").repeat(400));
    let largest = built((0..600).map(long))
        .site()
        .into_iter()
        .filter_map(|(path, bytes)| (path.extension()? == "html").then_some(bytes.len()));
    assert!(largest.max().unwrap() < 500_000);
}

/// A case that fails with `assert False`, and has this trace.
fn raising(name: usize, trace: &str) -> String {
    format!(
        "<testcase classname='c' name='t{name}'><failure message='assert False'>{trace}</failure></testcase>"
    )
}

#[test]
fn one_cause_is_one_message_from_one_place() {
    // In each trace, `LINE` is another line for each test.
    for (trace, is_one_cause) in [
        ("tests/test_a.py:LINE: AssertionError", false),
        ("tests/test_a.py:LINE: \nshop/db.py:9: \n/v/site-packages/x.py:LINE: Error", true),
        ("conftest.py:4: \nshop/db.py:LINE: Error", false),
        ("\tat org.junit.Assert.fail(Assert.java:8)\n\tat shop.ATest.t(ATest.java:LINE)", false),
        ("\tat shop.Db.open(Db.java:8)\n\tat shop.ATest.t(ATest.java:LINE)", true),
    ] {
        let project = built((1..=3).map(|n| raising(n, &trace.replace("LINE", &n.to_string()))));
        assert_eq!(
            project.text(PAGE).contains("2 other tests have the same cause"),
            is_one_cause,
            "{trace}"
        );
    }
}

#[test]
fn old_and_new_failures_with_one_cause_are_one_problem_everywhere() {
    let cases = |failing: usize| {
        (0..10).map(move |n| case(&format!("t{n}"), 0, if n < failing { "refused" } else { "" }))
    };
    let project = built(cases(5));
    project.write("last.json", project.read("book/report/report.json"));
    project.write(JUNIT, format!("<testsuite>{}</testsuite>", cases(10).collect::<String>()));
    project.run("build --previous last.json", 0);
    let page = project.text(PAGE);
    assert_in_order(&page, &["New failures", "c::t5", "9 other tests have the same cause"]);
    assert_lacks(&page, &["Still failing"]);
    let gate = |format: &str| project.run(&format!("gate --format {format}"), 1).out;
    for text in [project.text("report/index.html"), gate("text"), gate("markdown"), gate("github")]
    {
        assert_eq!(text.matches("refused").count(), 1, "{text}");
        assert_holds(&text, &["9 other tests have the same cause", "4 more"]);
    }
}

#[cfg(unix)]
#[test]
fn a_run_s_summary_names_one_cause_once() {
    let said =
        Project::repository().record("", &[("a", FAILURE), ("b", FAILURE), ("c", FAILURE)], 1, 1);
    assert_holds(&said, &["3 failed", "c::a (2 other tests have the same cause)"]);
    assert_lacks(&said, &["c::b"]);
}

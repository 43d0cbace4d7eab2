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

//! What a failing test's page gives for fixing the test: its output, its whole trace and its command.

use serde_json::json;

use crate::project::*;

const PAGE: &str = "report/suites/unit.html";
const PAGE_LIMIT: usize = 500_000;
const SAID: &str = "opened the till with password=Made2Up";

fn built(cases: &[(&str, &str)]) -> Project {
    let project = Project::reporting("junit.xml", junit(cases));
    project.build(0);
    project
}

#[track_caller]
fn assert_pages_are_small(project: &Project) {
    let pages = files(&project.root.join("book/report/suites"));
    let pages = pages.iter().filter(|(path, _)| path.extension().is_some_and(|end| end == "html"));
    let large: Vec<_> = pages
        .map(|(path, html)| (path, html.len()))
        .filter(|(_, size)| *size > PAGE_LIMIT)
        .collect();
    assert_eq!(large, []);
}

/// The words of the page to which the first link with this text leads.
#[track_caller]
fn follow(project: &Project, text: &str) -> String {
    let link = regex::Regex::new(&format!(r##"href="\.\./\.\./([^"#]+)[^"]*">{text}<"##)).unwrap();
    project.text(&link.captures(&project.main(PAGE)).unwrap()[1])
}

fn go_events() -> String {
    let events = [
        ("run", "TestA", ""),
        ("output", "TestA", "quiet\n"),
        ("pass", "TestA", ""),
        ("run", "TestB", ""),
        ("output", "TestB", SAID),
    ];
    let line = |(action, test, output)| json!({ "Action": action, "Package": "till", "Test": test, "Output": output });
    events.map(|event| format!("{}\n", line(event))).concat()
}

// Verifies: PB-R29
#[test]
fn every_format_shows_the_redacted_output_of_a_failed_test_and_none_of_a_passed_one() {
    let failed = format!("<system-err><![CDATA[{SAID}]]></system-err>{FAILURE}");
    let ctrf = json!({ "results": { "tests": [
        { "name": "a", "status": "passed", "stdout": ["quiet"] },
        { "name": "b", "status": "failed", "stdout": "first", "stderr": ["second", SAID] },
    ] } });
    let trx = format!(
        "<TestRun><Results><UnitTestResult testName='a' outcome='Passed'><Output><StdOut>quiet</StdOut></Output></UnitTestResult>\
         <UnitTestResult testName='b' outcome='Failed'><Output><StdOut>{SAID}</StdOut></Output></UnitTestResult></Results>\
         <ResultSummary outcome='Failed'><Output><StdOut>quiet</StdOut></Output></ResultSummary></TestRun>"
    );
    let nunit = format!(
        "<test-run><test-suite result='Failed'><output>quiet</output><test-case name='a' result='Passed'><output>quiet</output></test-case>\
         <test-case name='b' result='Failed'><output>{SAID}</output></test-case></test-suite></test-run>"
    );
    let xunit = format!(
        "<assemblies><assembly total='2'><collection><test name='a' result='Pass'><output>quiet</output></test>\
         <test name='b' result='Fail'><output>{SAID}</output></test></collection></assembly></assemblies>"
    );
    let cargo = format!(
        "running 2 tests\ntest a ... ok\ntest b ... FAILED\n\nsuccesses:\n\n---- a stdout ----\nquiet\n\nfailures:\n\n---- b stdout ----\n{SAID}\n\
         thread 'b' panicked at src/lib.rs:3:5:\none short\n\nfailures:\n    b\n\ntest result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured\n"
    );
    for (name, report, label) in [
        (
            "junit.xml",
            junit(&[("a", "<system-out>quiet</system-out>"), ("b", &failed)]),
            "Standard error",
        ),
        ("ctrf.json", ctrf.to_string(), "second\nopened"),
        ("a.trx", trx, "Standard output"),
        ("nunit.xml", nunit, "Output"),
        ("xunit.xml", xunit, "Output"),
        ("a.tap", format!("quiet\n1..2\nquiet\nok 1 - a\n{SAID}\nnot ok 2 - b\n"), "Output"),
        ("go.json", go_events(), "never ended"),
        ("cargo.txt", cargo, "one short"),
    ] {
        let project = Project::reporting(name, report);
        project.build(0);
        let page = project.text(PAGE);
        assert_holds(&page, &[label, "opened the till with password=[redacted]"]);
        assert_lacks(&page, &["quiet"]);
        assert!(!project.publishes("Made2Up"), "{name}");
    }
}

#[test]
fn output_is_folded_and_stays_text() {
    let project = built(&[(
        "a",
        &format!("{FAILURE}<system-out>1 &lt; 2 &amp; &lt;b&gt;</system-out><system-err/>"),
    )]);
    let page = project.main(PAGE);
    assert_in_order(
        &page,
        &["<details class=\"printed\">", "1 &lt; 2 &amp; &lt;b&gt;", "</details>"],
    );
    assert_lacks(&page, &["Standard error", "left out"]);
}

#[test]
fn pytest_s_headings_are_shown_only_above_some_output() {
    let output = "<system-out>--- Captured Log ---\n\n--- Captured Out ---\nopened\n</system-out>\
                  <system-err>--- Captured Err ---\n\n</system-err>";
    let page = built(&[("a", &format!("{FAILURE}{output}"))]).text(PAGE);
    assert_holds(&page, &["--- Captured Out ---\nopened"]);
    assert_lacks(&page, &["Captured Log", "Standard error"]);
}

#[test]
fn a_long_trace_is_whole_on_a_page_of_its_own() {
    let frames: String =
        (0..600).map(|line| format!("\tat shop.Till.pay(Till.java:{line})\n")).collect();
    let trace = format!("refused\n{frames}Caused by: the middle\n{frames}Caused by: the last");
    let project = built(&[("a", &format!("<failure message='refused'>{trace}</failure>"))]);
    assert_lacks(&project.text(PAGE), &["Caused by: the middle"]);
    let whole = follow(&project, "Open the trace");
    assert_holds(&whole, &[&trace, "c::a"]);
    assert_lacks(&whole, &["left out"]);
}

#[test]
fn a_short_text_that_escaping_makes_too_long_has_a_page_too() {
    let quotes = "\"".repeat(3000);
    let project = built(&[("a", &format!("<failure message='refused'>{quotes}</failure>"))]);
    assert_holds(&follow(&project, "Open the trace"), &[&quotes]);
}

#[test]
fn output_that_no_page_can_hold_is_redacted_and_then_cut_with_a_note() {
    let key = format!(
        "-----BEGIN EC PRIVATE KEY-----\n{}-----END EC PRIVATE KEY-----",
        "Zm9v\n".repeat(60_000)
    );
    let output = format!("first\n{key}\n{}\nlast", "\"'/é".repeat(100_000));
    let project = built(&[("a", &format!("{FAILURE}<system-out>{output}</system-out>"))]);
    let page = follow(&project, "Open the standard output");
    assert_in_order(&page, &["first\n[redacted]", "bytes are left out here", "last"]);
    assert!(!project.publishes("Zm9v"));
    assert_pages_are_small(&project);
}

#[test]
fn no_page_of_a_suite_is_too_large_whatever_its_tests_print() {
    let noise = "&quot;".repeat(1300);
    let printing = |number| {
        format!(
            "<failure message='{number}{noise}'>{noise}</failure><system-out>a{noise}</system-out><system-err>b{noise}</system-err>"
        )
    };
    let mut cases = Vec::new();
    for number in 0..60 {
        cases.push((format!("f{number}{noise}"), printing(number)));
        cases.push(("twin".into(), printing(number)));
    }
    cases.extend(
        (0..700).map(|number| (format!("s{number}"), format!("<skipped message='{noise}'/>"))),
    );
    let cases: Vec<_> = cases.iter().map(|(name, inner)| (&**name, &**inner)).collect();
    let outside = format!("<error message='{}'/>", "A-R1 ".repeat(30)).repeat(50);
    let project = Project::reporting(
        "junit.xml",
        junit(&cases).replace("</testsuite>", &(outside + "</testsuite>")),
    )
    .with("content/rules.md", rules(&[&*"It MUST hold. ".repeat(4)]));
    project.build(0);
    assert_pages_are_small(&project);
}

/// The page of a failed pytest test, whose run was recorded with these keys.
fn recorded_page(keys: &str, name: &str) -> String {
    let project = Project::reporting(
        "junit.xml",
        junit_of_classes(&[("tests.test_fees.TestCap", name, FAILURE)]),
    )
    .with(
        "data/suites/unit/run.toml",
        format!("format = 'proofbook.run/v1'\nran_at = {AS_OF}\nexit = 1\n{keys}"),
    )
    .with("tests/test_fees.py", "")
    .with("my api/tests/test_fees.py", "");
    project.build(0);
    project.text(PAGE)
}

#[test]
fn the_command_for_one_test_runs_where_its_suite_ran() {
    let page =
        recorded_page("command = 'uv run pytest -q tests'\ndir = 'my api'", "test_a[$(x) y]");
    assert_holds(
        &page,
        &["(cd 'my api' && uv run pytest 'tests/test_fees.py::TestCap::test_a[$(x) y]' -q)"],
    );
    let page = recorded_page("command = 'pytest'", "test_a");
    assert_holds(&page, &["pytest tests/test_fees.py::TestCap::test_a"]);
}

#[test]
fn no_command_is_shown_that_might_not_run_the_test() {
    for (keys, name) in [
        ("", "test_a"),
        ("command = 'make test'\nrunner = 'pytest'", "test_a"),
        ("command = 'pytest'\ndir = 'elsewhere'", "test_a"),
        ("command = 'TOKEN=Made2Up4Now pytest'", "test_a"),
        ("command = 'pytest'", "test_a[password=Made2Up]"),
    ] {
        let page = recorded_page(keys, name);
        assert_holds(&page, &["It exited with 1"]);
        assert_lacks(&page, &["run this test again", "Made2Up"]);
    }
}

#[test]
fn a_long_page_links_to_each_section_on_whatever_page_it_starts() {
    let names: Vec<_> = (0..200).map(|number| format!("t{number}")).collect();
    let mut cases: Vec<_> = names.iter().map(|name| (&**name, FAILURE)).collect();
    cases.push(PASS);
    let project = built(&cases);
    let (page, link) = (
        project.main(PAGE),
        regex::Regex::new(r##"href="\.\./\.\./([^"#]+)#([^"]+)">([^<]+)"##).unwrap(),
    );
    let mut titles = Vec::new();
    for found in link.captures_iter(&page).filter(|found| !found[2].starts_with("check-")) {
        assert_holds(&project.main(&found[1]), &[&format!("id=\"{}\"", &found[2])]);
        titles.push(found[3].trim().to_owned());
    }
    assert_eq!(titles, ["Failures", "More with the same causes", "Other checks", "194 more"]);
}

#[test]
fn a_blind_or_inconclusive_trial_of_any_tool_has_a_next_step() {
    let rows = [
        "a check-passed broke=postgres",
        "b did-not-boot secrets=dummy",
        "c error",
        "d check-failed",
    ];
    let project = Project::new().with("data/sweep.json", sweep(AS_OF, &rows));
    project.build(0);
    let page = |name: &str| project.text(&format!("report/services/{name}.html"));
    assert_holds(
        &page("a"),
        &["What to do: Make the check ask for something that only postgres can supply"],
    );
    assert_holds(&page("b"), &["What to do: Give the service real secrets"]);
    assert_holds(&page("c"), &["What to do: Remove what kept the trial from giving an answer"]);
    assert_lacks(&page("d"), &["What to do"]);
}

#[test]
fn a_cell_of_an_older_version_shows_what_that_version_reported() {
    let results = |version: &str, grade: &str, status: &str| {
        let cell = json!({
            "scenario": "cut", "provider": "p", "grade": grade, "request_count": 1,
            "observation": { "outcome": "returned" },
            "requirements": [{ "id": "ends", "level": "must", "status": status, "evidence": format!("seen in {version}") }],
        });
        grades_of(json!([cell])).replace("\"version\":\"1\"", &format!("\"version\":\"{version}\""))
    };
    let project = Project::new()
        .with("data/old.json", results("1.0", "WRONG", "contradicted"))
        .with("data/new.json", results("2.0", "PASS", "satisfied"));
    project.build(0);
    let (older, newest) =
        ("report/libraries/lib/versions/1.0/cut/p.html", "report/libraries/lib/cells/cut/p.html");
    assert_holds(&project.main("report/libraries/lib.html"), &[older, newest]);
    assert_holds(&project.text(older), &["WRONG", "lib 1.0", "seen in 1.0", "an older version"]);
    assert_holds(&project.main(newest), &["seen in 2.0", older]);
    assert_lacks(&project.text(newest), &["an older version"]);
}

#[test]
fn an_excuse_with_no_end_date_says_so_and_where_it_is_written() {
    let marked = "<skipped type='pytest.xfail' message='later'>tests/test_a.py:7</skipped>";
    let report = junit(&[("a", FAILURE), ("b", marked)])
        .replace("name='b'", "name='b' file='test_b.py' line='6'");
    let project = Project::reporting("junit.xml", report)
        .declaring("c::a", "one short")
        .with("data/sweep.json", sweep(AS_OF, &["s check-passed"]))
        .configured("[proofbook.gate]\nblind = 'notice'");
    project.build(0);
    let excuse = |place: &str| format!("ExpiresNo end date\nDeclared in{place}");
    let (declared, marked) = (excuse("data/declarations.toml:1"), excuse("test_b.py:7"));
    assert_holds(&project.text(PAGE), &[&declared, &marked]);
    assert_holds(&project.text("report/index.html"), &[&declared, &marked, &excuse("book.toml")]);
    assert_holds(&project.read("book/report/record.html"), &["No end date", "declarations.toml:1"]);

    project.write(
        "data/declarations.toml",
        project.read("data/declarations.toml") + "\nexpires = 2027-01-31",
    );
    project.build(0);
    assert_holds(&project.text(PAGE), &["Expires2027-01-31"]);
    assert_lacks(&project.text(PAGE), &[&declared]);
}

#[test]
fn each_failed_check_has_its_own_remedy_unless_all_share_one() {
    let (fix, remove) = ("Fix the failure.", "remove its declaration or its mark");
    let shown = |project: &Project| {
        project.build(0);
        [
            project.text("report/index.html"),
            project.run("gate", 1).out,
            project.run("gate --format markdown", 1).out,
        ]
    };
    let project = Project::reporting("junit.xml", junit(&[("a", FAILURE), ("b", FAILURE)]));
    for text in shown(&project) {
        assert_eq!(text.matches(fix).count(), 1, "{text}");
    }
    let project =
        project.with(JUNIT, junit(&[("a", FAILURE), ("b", "")])).declaring("c::b", "one short");
    for text in shown(&project) {
        assert_in_order(&text, &["c::a", fix, "c::b", remove]);
    }
}

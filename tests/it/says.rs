//! A declaration's `says`: the next failure must say the same, and no more.

use crate::project::*;

const FILE: &str = "data/declarations.toml";

fn failing(texts: &[&str]) -> String {
    let escaped = texts.iter().map(|it| it.replace('&', "&amp;").replace('<', "&lt;"));
    let failures: String = escaped.map(|it| format!("<failure>{it}</failure>")).collect();
    junit(&[("a", ""), ("b", &failures)])
}

fn declared(texts: &[&str]) -> Project {
    let project = Project::new().with(JUNIT, failing(texts));
    project.run("declare unit c::b --reason Known.", 0);
    project
}

// Verifies: PB-R7
#[test]
fn a_failure_that_says_more_or_less_or_something_else_blocks_and_the_gate_quotes_the_lines() {
    let pytest = |statement| {
        format!("def test():\n>       {statement}\nE       assert False\n\nt.py:2: AssertionError")
    };
    let group = |value| {
        format!(
            "+ Exception Group Traceback (most recent call last):\n  + Exception Group Traceback\n  | ExceptionGroup: two\n    | ValueError: {value}"
        )
    };
    for (before, after, quoted) in [
        ("wrong fields: fee", "wrong fields: fee, role", "now says “wrong fields: fee, role”"),
        ("refused", "refused\nand torn", "now also says “and torn”"),
        ("refused\nand torn", "refused", "no longer says “and torn”"),
        (
            "assert '2030-01-02T10:00Z' == '2030-01-02T11:00Z'",
            "assert '2030-01-02T19:00Z' == '2030-01-02T11:00Z'",
            "T19",
        ),
        (
            "Expected: \"1.5s\"\nReceived: \"2.5s\"",
            "Expected: \"1.5s\"\nReceived: \"9.5s\"",
            "9.5s",
        ),
        (
            "- Expected\n+ Received\n- localhost:80,\n+ localhost:81,",
            "- Expected\n+ Received\n- localhost:80,\n+ localhost:99,",
            ":99",
        ),
        ("got 10.0.0.1:81, want 10.0.0.1:80", "got 10.0.0.1:99, want 10.0.0.1:80", ":99"),
        ("rows\n+ 1\n+ 2", "rows\n+ 2\n+ 1", "in another order"),
        ("rows\n 1 | 38", "rows\n 1 | 39", "“1 | 39”"),
        ("bad byte\n  at position 38", "bad byte\n  at position 39", "position 39"),
        ("> quoted\nrefused", "refused", "no longer says “> quoted”"),
        ("no /home/a/shop/fees.json", "no /home/a/shop/rates.json", "“no …/rates.json”"),
        (&pytest("assert capped"), &pytest("assert rounded"), "“> assert rounded”"),
        (&pytest("assert (\n  capped\n)"), &pytest("assert (\n  rounded\n)"), "( rounded )"),
        (&group(38), &group(39), "ValueError: 39"),
        ("no\n> 4 | expect(a).toBe(1)", "no\n> 5 | expect(b).toBe(1)", "expect(b)"),
        (
            &format!("{} 38 end", "x ".repeat(900)),
            &format!("{} 39 end", "x ".repeat(900)),
            "39 end",
        ),
    ] {
        let project = declared(&[before]);
        assert_eq!(project.blockers(), "", "{before}");
        project.write(JUNIT, failing(&[after]));
        assert_holds(&project.run("gate", 1).out, &[quoted, "--update"]);
    }
}

// Verifies: PB-R10
#[test]
fn what_depends_on_the_machine_or_the_run_changes_nothing() {
    for (before, after) in [
        (&["no /home/a/shop/fees.json"][..], &["no /builds/team/shop/fees.json"][..]),
        (
            &["refused\n    at pay (/home/a/x.js:1:2)"],
            &["refused\n    at async pay (/srv/x.js:9:2)\n    at new Promise (<anonymous>)"],
        ),
        (
            &["refused\n\tat shop.Till.pay(Till.java:4)"],
            &["refused\n\tat shop.Till.pay(Till.java:7)\n\t... 12 more"],
        ),
        (&["no\n  3 | a\n> 4 | b\n    | ^"], &["no\n  8 | c\n> 9 | b\n    | ^\n 10 | d"]),
        (&["late\nCall log:\n  - waiting\n"], &["late\nCall log:\n  - waiting\n    3 × again\n"]),
        (&["refused"], &["refused\n\n    Retry #1 ─────\n\nrefused"]),
        (&["a\nCaused by: b"], &["a\nCaused by: Caused by: b"]),
        (&["assert <A at 0x7f01> == <A at 0x7f02>"], &["assert <A at 0x7f03> == <A at 0x7f04>"]),
        (&["from 10.0.0.1:4001 to 10.0.0.2:4002"], &["from 10.0.0.1:5001 to 10.0.0.2:5002"]),
        (
            &["E   assert 1\nE    +  where get = environ({'A': 'b'}).get"],
            &["E   assert 1\nE    +  where get = environ({'CI': 'true'}).get"],
        ),
        (
            &[">   assert fee('# 1')\nE   assert 0"],
            &[">   assert fee('# 1')  # Known (sadly.\nE   assert 0"],
        ),
        (&["refused", "torn"], &["torn", "refused"]),
        (&["login with password=Made1Up"], &["login with password=Made2Up"]),
        (
            &[
                "E   assert {'a', 'b'} == 1\nE     Extra items in the left set:\nE     'a'\nE     'b'\nE     Full diff:",
            ],
            &[
                "E       assert {'b', 'a'} == 1\nE         Extra items in the left set:\nE         'b'\nE         'a'\nE         Full diff:",
            ],
        ),
    ] {
        let project = declared(before).with(JUNIT, failing(after));
        assert_eq!(project.blockers(), "", "{}", project.run("list findings", 0).out);
    }
}

#[test]
fn the_path_of_the_checkout_is_left_out() {
    let project = Project::new();
    project.write(JUNIT, failing(&[&format!("no {}/fees.json", project.root.display())]));
    project.run("declare unit c::b --reason Known.", 0);
    assert_holds(&project.read(FILE), &["\nno …/fees.json\n"]);
    assert_lacks(&project.read(FILE), &[project.root.to_str().unwrap()]);
}

#[test]
fn several_lines_that_differ_are_listed_in_each_output() {
    let project = declared(&["rows\n- 1\n- 2"]).with(JUNIT, failing(&["rows\n- <b>\n- 4"]));
    assert_in_order(
        &project.run("gate", 1).out,
        &["was: - 1\n", "was: - 2\n", "now: - <b>\n", "now: - 4\n"],
    );
    assert_holds(&project.run("gate --format markdown", 1).out, &["`now: - <b>`"]);
    assert_eq!(project.build(0).finding("failed")["difference"].as_array().unwrap().len(), 4);
    assert_holds(&project.main("report/index.html"), &["now: - &lt;b&gt;"]);
}

#[test]
fn nonsense_excuses_nothing_and_the_finding_gives_its_line() {
    let project = declared(&["one short"]);
    let start = project.read(FILE).split("says =").next().unwrap().to_owned();
    for says in ["''", "'…'", "'short'", "'> a'", "\"> a\\n\\n\"", "'.*'"] {
        project.write(FILE, format!("{start}says = {says}\n"));
        let report = project.gate("");
        let finding = report.finding("failed");
        assert_eq!(
            (plain(&finding["file"]), plain(&finding["line"])),
            (FILE.into(), "6".into()),
            "{says}"
        );
    }
}

#[test]
fn an_update_keeps_the_entrys_other_keys_and_the_rest_of_the_file() {
    let entry = |id, constraint| {
        format!(
            "# On {id}.\n[[declaration]]\nsubject = '{UNIT}'\nassertion = '{id}'\nconstraint = '{constraint}' # Short.\nreason = 'Known.'\nexpires = 2099-01-31\n\n"
        )
    };
    let other = entry("c::x", "one short");
    let old = format!("\u{feff}{}{other}{}", entry("c::b", "first"), entry("c::b", "second"));
    let report = junit(&[("x", FAILURE), ("b", "<failure message='third'/>")]);
    let project = Project::new().with(JUNIT, report).with(FILE, old.replace('\n', "\r\n"));
    project.run("declare unit c::b --update", 0);
    let new = project.read(FILE);
    assert!(new.starts_with("\u{feff}# On c::b.\r\n") && !new.replace("\r\n", "").contains('\n'));
    assert_holds(
        &new.replace("\r\n", "\n"),
        &[other.trim(), "\"third\" # Short.", "Known.", "2099-01-31\nsays = "],
    );
    assert_lacks(&new, &["first", "second"]);
    assert_eq!(project.blockers(), "");
    project.run("declare unit c::b --update --constraint thi", 0);
    assert_lacks(&project.read(FILE), &["says"]);
    project.remove(FILE);
    assert_holds(&project.run("declare unit c::b --update", 2).err, &["no declaration to update"]);
}

#[test]
fn a_failure_that_the_runner_cut_short_is_declared_loosely() {
    let project = declared(&[
        "E   assert [1, ...] == [2, ...]\nE     ...Full output truncated (9 lines hidden), use '-vv' to show",
    ]);
    assert_holds(
        &project.run("gate", 0).out,
        &["loose-declaration", "left out part of its failure"],
    );
}

#[test]
fn a_test_that_fails_in_another_way_in_each_environment_gets_an_entry_for_each() {
    let suite = |host, said| {
        format!(
            "<testsuite hostname='{host}'><testcase classname='c' name='b'><failure message='{said}'/></testcase></testsuite>"
        )
    };
    let report =
        format!("<testsuites>{}{}</testsuites>", suite("east", "refused"), suite("west", "torn"));
    let project = Project::new().with(JUNIT, &report);
    assert_holds(
        &project.run("declare unit c::b --reason Known.", 0).out,
        &["env = \"east\"", "env = \"west\""],
    );
    assert_eq!(project.blockers(), "");
    project.write(JUNIT, report.replace("torn", "refused"));
    assert_eq!(project.blockers(), "failed");
}

#[test]
fn thousands_of_errors_are_one_entry_and_one_more_blocks() {
    let errors: Vec<_> = (0..3000).map(|row| format!("row {row} is wrong")).collect();
    let errors: Vec<_> = errors.iter().map(String::as_str).collect();
    let project = declared(&errors[1..]);
    assert_eq!((project.read(FILE).matches("[[").count(), project.blockers()), (1, "".into()));
    project.write(JUNIT, failing(&errors));
    assert_holds(&project.run("gate", 1).out, &["now also says “row 0 is wrong”"]);
}

#[test]
fn a_retry_may_repeat_the_failure_and_another_row_may_not() {
    let retried = |message| format!("{FAILURE}<rerunFailure message='{message}'/>");
    for (cases, blockers) in [
        ([("b", &*retried("one short")), ("b", "")], ""),
        ([("b", &retried("torn")), ("b", "")], "failed"),
        ([("b", &FAILURE.repeat(2)), ("b", "")], "failed"),
        ([("b", FAILURE), ("b", FAILURE)], "failed"),
        ([("b", ""), ("b", FAILURE)], "failed"),
        ([("b", "<skipped type='pytest.xfail'/>"), ("b", "")], "failed"),
    ] {
        let project = Project::new().with(JUNIT, junit(&[("b", FAILURE), ("b", "")]));
        project.run("declare unit c::b --reason Known.", 0);
        let report = junit(&cases).replace("pytest'>", "rows'>");
        assert_eq!(project.with(JUNIT, report).blockers(), blockers, "{cases:?}");
    }
}

#[test]
fn a_failure_in_one_environment_is_not_declared_for_one_in_which_the_test_passes() {
    let suite = |host, inner| {
        format!(
            "<testsuite hostname='{host}'><testcase classname='c' name='b'>{inner}</testcase></testsuite>"
        )
    };
    let report = |west| {
        format!("<testsuites>{}{}</testsuites>", suite("east", FAILURE), suite("west", west))
    };
    for flags in ["", "--constraint short"] {
        let project = Project::new().with(JUNIT, report(""));
        project.run(&format!("declare unit c::b --reason Known. {flags}"), 0);
        assert_eq!(project.blockers(), "");
        assert_eq!(project.with(JUNIT, report(FAILURE)).blockers(), "failed");
    }
}

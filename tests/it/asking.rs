//! `show`, `suggest` and `link`.

use serde_json::{Value, json};

use crate::project::*;

const LINKS: &str = "data/links.toml";

fn shop() -> Project {
    let failure = "<failure message='one short'/>";
    let tests = [
        ("tests.test_fees", "test_is_capped", ""),
        ("tests.test_fees", "test_rounds_down[0.5]", ""),
        ("tests.test_fees", "test_rounds_down[1.5]", ""),
        ("shop.MailTest", "remindsTheMember", ""),
        ("tests.test_till", "test_opens", failure),
    ];
    let texts = [
        "A fee MUST be capped.",
        "A fee MUST be rounded down.",
        "Members MUST get a reminder.",
        "Zebras MAY graze.",
    ];
    Project::new()
        .with("content/rules.md", rules(&texts))
        .with(JUNIT, junit_of_classes(&tests))
        .with(LINKS, link(UNIT, "*capped", "A-R1"))
}

fn json_of(project: &Project, line: &str) -> Value {
    serde_json::from_str(&project.run(&format!("{line} --format json"), 0).out).unwrap()
}

#[test]
fn show_answers_for_a_requirement() {
    let project = shop()
        .configured("[proofbook]\nsources = ['src']")
        .with("src/fees.py", "# Implements: A-R1\ndef cap():\n    pass\n")
        .with(
            "content/adr/0001-caps.md",
            "# Caps\n\n* Status: accepted\n\n## Decision\n\nA-R1 holds.\n",
        )
        .with("data/releases/1.0.toml", "goals = ['A-R1']")
        .with(LINKS, link(UNIT, "*capped", "A-R1") + &link(UNIT, "*opens", "A-R1"));
    let shown = json_of(&project, "show A-R1");
    let fields = ["id", "text", "file", "line", "standing", "why"].map(|key| plain(&shown[key]));
    let why = "The check `tests.test_till::test_opens` in suite/unit failed.";
    assert_eq!(fields, ["A-R1", "A fee MUST be capped.", "content/rules.md", "5", "failing", why]);
    assert_eq!(
        shown["checks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|check| &check["outcome"])
            .collect::<Vec<_>>(),
        ["failed", "passed"]
    );
    assert_in_order(
        &project.run("show A-R1", 0).out,
        &[
            "✗ failing",
            "content/rules.md:5",
            why,
            "one short",
            "src/fees.py:1 cap",
            "in force  ADR-0001 Caps",
            "1.0  ✗ unmet",
        ],
    );
    assert_in_order(
        &project.run("show ADR-0001", 0).out,
        &["✗ failing, in force", "It rests on A-R1", "Decides"],
    );
    assert_in_order(
        &project.run("show tests.test_till::test_opens", 0).out,
        &["✗ failed", "one short", "Evidence for", "A-R1"],
    );
}

#[test]
fn show_gives_the_scenarios_and_fits_on_a_screen() {
    let spec = "## Requirements\n\n### Requirement: Caps\n\nIt SHALL cap.\n\n#### Scenario: Late\n\n- **WHEN** a tool is late\n";
    let names: Vec<_> = (0..200).map(|number| format!("t{number}")).collect();
    let cases: Vec<_> = names.iter().map(|name| (name.as_str(), "")).collect();
    let project = Project::new()
        .configured("[[proofbook.spec]]\npath = 'specs'\nsyntax = 'openspec'")
        .with("specs/fees/spec.md", spec)
        .with(JUNIT, junit(&cases))
        .with(LINKS, link(UNIT, "*", "fees/caps"));
    let said = project.run("show fees/caps", 0).out;
    assert_in_order(
        &said,
        &["Caps\nIt SHALL cap.", "a tool is late", "All of its 200 checks passed.", "and 194 more"],
    );
    assert!(said.lines().count() <= 24, "{said}");
    assert_eq!(json_of(&project, "show fees/caps")["checks"].as_array().unwrap().len(), 200);
}

#[test]
fn show_names_the_nearest_ids_and_guesses_none() {
    let project = shop().with(
        "data/suites/slow/junit.xml",
        junit_of_classes(&[("shop.MailTest", "remindsTheMember", "")]),
    );
    assert_holds(&project.run("show A-R12", 2).err, &["`A-R1` or `A-R2`"]);
    assert_holds(&project.run("show test_opens", 2).err, &["`tests.test_till::test_opens`"]);
    assert_holds(
        &project.run("show shop.MailTest::remindsTheMember", 2).err,
        &["`--subject`: suite/slow, suite/unit"],
    );
    assert_eq!(
        json_of(&project, "show shop.MailTest::remindsTheMember --subject slow")["checks"][0]["subject"],
        "suite/slow"
    );
}

// Verifies: PB-R54
#[test]
fn a_suggestion_is_no_evidence_until_its_command_is_run() {
    let project = shop();
    let before = files(&project.root);
    let found = json_of(&project, "suggest");
    let best = found["suggestions"].as_array().unwrap().iter();
    let best: Vec<_> =
        best.map(|each| json!([each["requirement"], each["candidates"][0]["assertion"]])).collect();
    let wanted = json!([
        ["A-R2", "tests.test_fees::test_rounds_down[*]"],
        ["A-R3", "shop.MailTest::remindsTheMember"],
        ["A-R4", null]
    ]);
    assert_eq!(json!(best), wanted);
    assert!(files(&project.root) == before);
    assert_eq!(project.build(0).standings(), "passing no-evidence no-evidence no-evidence");

    let command = plain(&found["suggestions"][0]["candidates"][0]["command"]);
    assert_holds(
        &project.run("suggest", 0).out,
        &[&format!("{command}  # 2 cases"), "No test's name shares a word"],
    );
    let words = shlex::split(&command).unwrap();
    assert_holds(&project.run(&words[1..].join(" "), 0).out, &["Linked A-R2 to 2 checks"]);
    assert_eq!(project.build(0).standings(), "passing passing no-evidence no-evidence");
    assert_lacks(&project.run("suggest A-R2", 0).out, &["rounds_down"]);
}

#[test]
fn suggest_says_when_it_has_nothing_to_work_with() {
    assert_holds(&shop().run("suggest A-R9", 2).err, &["A-R9, which no page defines"]);
    let untested = Project::new().with("content/rules.md", rules(&["It MUST hold."]));
    assert_holds(&untested.run("suggest", 2).err, &["no tests", "proofbook run"]);
}

#[test]
fn link_refuses_what_names_nothing_and_changes_no_file() {
    let project = shop();
    let before = project.read(LINKS);
    for (words, why) in [
        ("A-R9 unit *capped", "A-R9, which no page defines"),
        ("A-R2 unot *capped", "Did you mean `suite/unit`?"),
        ("A-R2 unit test_opens", "Did you mean `tests.test_till::test_opens`?"),
    ] {
        assert_holds(&project.run(&format!("link {words}"), 2).err, &[why]);
    }
    assert_holds(&project.run("link A-R1 unit *capped", 0).out, &["Nothing to add"]);
    assert_eq!(project.read(LINKS), before);
    project.write(LINKS, "[[link]\n");
    assert_holds(&project.run("link A-R2 unit *capped", 2).err, &["data/links.toml:1"]);
    assert_eq!(project.read(LINKS), "[[link]\n");
    let elsewhere = shop().configured("[proofbook]\ndata = ['data/suites/unit/junit.xml']");
    assert_holds(&elsewhere.run("link A-R2 unit *capped", 2).err, &["would not be read"]);
}

#[test]
fn a_test_whose_name_looks_like_a_glob_is_linked_alone() {
    let project =
        shop().with(JUNIT, junit(&[("graze*", ""), ("grazes", FAILURE), ("is_capped", "")]));
    assert_holds(&project.run("suggest A-R4", 0).out, &["'c::graze{[*]}'"]);
    assert_holds(
        &project.run("link A-R4 unit c::graze*", 0).out,
        &["Linked A-R4 to `c::graze*` (passed)"],
    );
    assert_eq!(project.build(0).entry("requirements", "A-R4")["standing"], "passing");
    project.write(JUNIT, junit(&[("mask[*]", ""), ("mask[1]", FAILURE)]));
    assert_holds(&project.run("link A-R3 unit c::mask[*]", 0).out, &["2 checks"]);
}

#[test]
fn link_keeps_the_layout_and_concurrent_links_lose_nothing() {
    let own = "\u{feff}# Ours.\r\n[[link]]   # the cap\r\nsubject='suite/unit'\r\nassertion='*capped'\r\nrequirements=[ 'A-R1' ]";
    let project = shop().with(LINKS, own);
    let lines = ["A-R2", "A-R3", "A-R4"]
        .map(|id| ["*capped", "*down*", "*Member"].map(|glob| format!("link {id} unit {glob}")));
    std::thread::scope(|scope| {
        for line in lines.as_flattened() {
            scope.spawn(|| project.run(line, 0));
        }
    });
    let text = project.read(LINKS);
    assert!(text.starts_with(own) && !text.replace("\r\n", "").contains('\n'), "{text}");
    assert_eq!(text.matches("[[link]]").count(), 10);
    assert_eq!(project.build(0).standings(), "passing passing passing passing");
}

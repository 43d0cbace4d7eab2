//! What findings say to someone who has not read the manual, and where they lead.

use serde_json::json;

use crate::project::*;

const RELEASE: &str = "data/releases/1.0.toml";

/// A-R1 is the goal of 1.0, and is linked to the test `c::t`.
fn with_goal(inner: &str) -> Project {
    Project::reporting("junit.xml", junit(&[("t", inner)]))
        .with("content/rules.md", rules(&["Doors MUST lock."]))
        .with("data/links.toml", link(UNIT, "c::t", "A-R1"))
        .with(RELEASE, "goals = ['A-R1']")
}

#[test]
fn an_unmet_goal_shows_its_text_and_names_the_check() {
    let project = with_goal(FAILURE);
    let said = ["Unmet goals", "A-R1", "Doors MUST lock.", "c::t", "in suite/unit failed."];
    assert_in_order(&project.run("gate --release 1.0", 1).out, &said);
    assert_in_order(&project.run("gate --release 1.0 --format markdown", 1).out, &said);
    project.run("build --release 1.0", 0);
    assert_in_order(&project.text("report/index.html"), &said);

    project.write("content/adr/0001-a.md", "# A\n\nStatus: Accepted\n\n## Decision\n\nA-R1.\n");
    project.write(RELEASE, "goals = ['ADR-0001']");
    let said = "It rests on A-R1, which is failing. The check `c::t` in suite/unit failed.";
    assert_holds(&project.run("gate --release 1.0", 1).out, &[said]);
}

#[test]
fn a_suspect_goal_names_the_command_that_clears_it() {
    let project = with_goal("");
    project.run("accept", 0);
    project.write("content/rules.md", rules(&["Doors MUST open."]));
    let report = project.gate("--release 1.0");
    for code in ["goal-unmet", "suspect-requirement"] {
        assert_holds(&plain(&report.finding(code)["message"]), &["`proofbook accept`"]);
    }
}

#[test]
fn goals_with_one_cause_are_one_group_in_the_terminal() {
    let project = with_goal(FAILURE)
        .with("content/rules.md", rules(&["Doors MUST lock."; 48]))
        .with(RELEASE, "goals = ['A-R1..R48']");
    let out = project.run("gate --release 1.0", 1).out;
    let goals = out.split("\n\n").find(|it| it.contains("Unmet goals (48)")).unwrap();
    assert_in_order(
        goals,
        &["c::t", "A-R2, A-R3", "A-R48", "Each of these 47: It has no evidence."],
    );
    assert_eq!(goals.lines().count(), 6, "{goals}");
    assert_eq!(
        project
            .gate("--release 1.0")
            .findings()
            .iter()
            .filter(|it| it["code"] == "goal-unmet")
            .count(),
        48
    );

    project.write(RELEASE, "goals = ['A-R2', 'A-R3']");
    let few = "  A-R2 “Doors MUST lock.”\n  A-R3 “Doors MUST lock.”\n    Each of these 2:";
    assert_holds(&project.run("gate --release 1.0", 1).out, &[few]);
}

#[test]
fn a_stale_declaration_is_not_told_to_declare_it() {
    let project =
        Project::reporting("junit.xml", junit(&[("t", "")])).declaring("c::t", "one short");
    project.build(0);
    let printed =
        ["text", "markdown", "github"].map(|it| project.run(&format!("gate --format {it}"), 1).out);
    for text in printed.iter().chain([&project.text("report/index.html")]) {
        assert_holds(text, &["remove its declaration"]);
        assert_lacks(text, &["declare it", "proofbook declare"]);
    }
    project.write(JUNIT, junit(&[("t", ""), ("u", FAILURE)]));
    assert_in_order(&project.run("gate", 1).out, &["declare it", "remove its declaration"]);
}

#[test]
fn a_constraint_of_several_lines_is_told_by_the_line_that_is_missing() {
    let failure = "<failure message='totals differ&#10;left: 3&#10;right: 5'/>";
    let entry = "[[declaration]]\nsubject = 'suite/unit'\nassertion = 'c::t'\nreason = 'Known.'\n\
                 constraint = \"totals differ\\nleft: 4\\nright: 5\"";
    let project = Project::reporting("junit.xml", junit(&[("t", failure)]))
        .with("data/declarations.toml", entry);
    assert_eq!(
        project.gate("").finding("failed")["message"],
        "It failed with “totals differ”. Its declaration excuses only a failure that says several lines, among them “left: 4”."
    );
    project.write(JUNIT, junit(&[("t", "")]));
    assert_holds(
        &project.run("gate", 1).out,
        &["“totals differ”, then “left: 4”, then “right: 5”"],
    );
}

#[test]
fn what_a_check_expects_is_not_called_declared() {
    let failed =
        json!({ "id": "x", "outcome": "failed", "detail": "/on is false, and it declares true" });
    let report = Project::new().with(REPORT, proofs(&[failed])).gate("");
    assert_eq!(report.finding("failed")["message"], "/on is false, and the check expects true");
}

#[test]
fn findings_about_settings_lead_to_their_file_or_to_an_explanation() {
    let settings = "[proofbook]\nas-of = 2026-06-30\ndata = ['data', 'absent']\n";
    let project = Project::new()
        .configured(settings)
        .with("data/s.json", sweep("2026-01-01", &["s check-failed"]))
        .with("data/links.toml", format!("\n\n{}", link(UNIT, "c::t", "A-R1")))
        .with(
            "data/waivers.toml",
            "[[waiver]]\ncode = 'blind'\nsubject = 'service/s'\nreason = 'Soon.'",
        );
    // With `--as-of`, the date would not be pinned.
    let build = || assert!(project.command("").arg("build").output().unwrap().status.success());
    build();
    let report = Report(serde_json::from_str(&project.read("book/report/report.json")).unwrap());
    for code in ["dangling-link", "stale-waiver", "pinned-date", "missing-evidence"] {
        assert_eq!(report.finding(code)["url"], "report/method.html#gate", "{code}");
    }
    assert_holds(&project.main("report/method.html"), &["id=\"gate\""]);
    let page = project.main("report/index.html");
    assert_holds(
        &page,
        &["data/links.toml:3", "services/index.html\">When each service was last tried"],
    );
    assert_lacks(&page, &["report/index.html\""]);

    let repository = "[output.html]\ngit-repository-url = 'https://example.org/o/r'";
    project.write("book.toml", format!("{settings}{repository}"));
    build();
    let links = ["data/links.toml#L3", "data/waivers.toml#L1", "book.toml"]
        .map(|place| format!("href=\"https://example.org/o/r/blob/HEAD/{place}\""));
    assert_holds(&project.main("report/index.html"), &links.each_ref().map(String::as_str));
}

#[test]
fn the_gate_points_to_the_entry_of_a_code_and_every_code_has_one() {
    let project = with_goal(FAILURE);
    assert!(project.run("gate", 1).out.ends_with("run `proofbook explain failed`.\n"));
    assert_lacks(&Project::ready().run("gate", 0).out, &["explain failed"]);
    for line in project.run("explain", 0).out.lines() {
        let (code, title) = line.split_once(' ').unwrap();
        let entry = project.run(&format!("explain {}", code.to_uppercase()), 0).out;
        assert!(entry.starts_with(&format!("{code}: {}\n\n", title.trim())), "{entry}");
        assert_lacks(&entry, &["](", "\n## "]);
    }
    assert_holds(&project.run("explain other-cod", 2).err, &["Did you mean `other-code`?"]);
}

#[test]
fn the_gate_says_when_it_cannot_tell_a_reports_date() {
    let report = junit(&[("t", "")]).replace("name='pytest'", "timestamp='01/02/2020 10:00'");
    let project = Project::reporting("junit.xml", report);
    assert_holds(&project.run("gate", 1).err, &["unclear-date", "01/02/2020"]);
}

//! The pictures of what a decision or a requirement rests on.

use regex::Regex;

use crate::project::*;

/// Each node as `name: verdict → address`.
fn nodes(project: &Project, page: &str) -> Vec<String> {
    let node = r##"(?s)<a class="\w+" href="(?:\.\./)*([^"#]*)[^"]*" transform.*?y="17">(.*?)</text>.*?y="33">(.*?)</text>"##;
    let html = project.main(page);
    let nodes = Regex::new(node).unwrap();
    nodes.captures_iter(&html).map(|it| format!("{}: {} → {}", &it[2], &it[3], &it[1])).collect()
}

fn decided() -> Project {
    let record = "# Tea\n\nStatus: accepted\n\n## Decision\n\nA-R1.\n";
    Project::new()
        .with("content/rules.md", rules(&["Tea."]))
        .with("content/adr/0001-tea.md", record)
}

#[test]
fn a_picture_leads_from_the_decision_to_the_red_proof() {
    let project = (decided().with("data/s.json", sweep(AS_OF, &["s check-passed"])))
        .with("data/links.toml", link("service/s", "smoke", "A-R1"));
    project.build(0);
    let wanted = [
        "ADR-0001: Tea: ● in force → adr/0001-tea.html",
        "A-R1: ? unproven → report/requirements/A-R1.html",
        "smoke: ⊘ blind → report/services/s.html",
        "1 trial: ⊘ blind → report/services/s.html",
    ];
    assert_eq!(nodes(&project, "adr/0001-tea.html"), wanted);
    assert_eq!(nodes(&project, "report/requirements/A-R1.html"), wanted);
}

#[test]
fn a_large_picture_folds_into_counts_and_hides_no_failure() {
    let names: Vec<_> = (0..40).map(|number| format!("t{number}")).collect();
    let mut cases: Vec<_> = names.iter().map(|name| (&**name, "")).collect();
    cases.push(("&lt;b&gt;", FAILURE));
    let project =
        decided().with(JUNIT, junit(&cases)).with("data/links.toml", link(UNIT, "*", "A-R1"));
    project.build(0);
    assert_eq!(
        nodes(&project, "adr/0001-tea.html")[2..],
        [
            "c::&lt;b&gt;: ✗ failed → report/suites/unit.html",
            "40 checks: ✓ passed → report/requirements/A-R1.html",
        ]
    );
}

#[test]
fn a_record_with_no_links_has_no_picture() {
    let project = Project::new().with("content/adr/0001-tea.md", "# Tea\n");
    project.build(0);
    assert_lacks(
        &(project.main("adr/0001-tea.html") + &project.main("report/decisions.html")),
        &["<svg"],
    );
}

#[test]
fn the_log_draws_what_replaced_what_even_in_a_circle() {
    let record = |older| format!("# T\n\n## Status\n\nAccepted\n\nSupersedes ADR-000{older}\n");
    let project = (Project::new().with("content/adr/0001-a.md", "# T\n\nStatus: accepted"))
        .with("content/adr/0002-b.md", record(1))
        .with("content/adr/0003-c.md", record(4))
        .with("content/adr/0004-d.md", record(3));
    project.build(0);
    assert_eq!(
        nodes(&project, "report/decisions.html"),
        [
            "ADR-0001: T: – replaced → adr/0001-a.html",
            "ADR-0002: T: ● in force → adr/0002-b.html",
            "ADR-0003: T: – replaced → adr/0003-c.html",
            "ADR-0004: T: – replaced → adr/0004-d.html",
        ]
    );
}

/// A-R1 is linked to the test `c::old`, which passes.
fn passing(others: &[(&str, &str)]) -> Project {
    let cases = [&[("old", "")], others].concat();
    decided().with(JUNIT, junit(&cases)).with("data/links.toml", link(UNIT, "c::old", "A-R1"))
}

#[test]
fn an_old_pass_of_a_superseded_requirement_does_not_hide_its_failing_successor() {
    let project = passing(&[("new", FAILURE)])
        .with("content/rules.md", rules(&["*Superseded by A-R2.*", "Coffee."]))
        .with("data/more/links.toml", link(UNIT, "c::new", "A-R2"))
        .with("data/releases/1.0.toml", "goals = ['ADR-0001']");
    project.run("build --release 1.0", 0);
    let picture = nodes(&project, "adr/0001-tea.html").join("\n");
    assert_holds(&picture, &["A-R1: – superseded", "A-R2: ✗ failing", "c::new: ✗ failed"]);
    assert_holds(&project.read("book/llms.txt"), &["A-R1.html): superseded."]);
    assert_holds(&project.text("report/decisions.html"), &["1 failing", "1 superseded"]);
    assert_holds(&project.read("book/report/record.html"), &["Coffee.", "It rests on A-R2"]);
}

#[test]
fn evidence_that_is_missing_has_a_node_and_a_row_of_its_own() {
    let project = passing(&[]).with("data/more/links.toml", link(UNIT, "c::never", "A-R1"));
    project.build(0);
    for page in ["adr/0001-tea.html", "report/requirements/A-R1.html"] {
        assert_holds(&nodes(&project, page).join("\n"), &["1 gap in the evidence: ? unproven"]);
    }
    let rows = ["A-R1,unproven,suite/unit,c::old,passed", "A-R1,unproven,,,unproven", "c::never"];
    assert_in_order(&project.read("book/report/matrix.csv").replace('"', ""), &rows);
}

#[test]
fn a_decision_does_not_pass_while_it_decides_what_no_page_defines() {
    let project = passing(&[]).with("data/releases/1.0.toml", "goals = ['ADR-0001']");
    project.run("gate --release 1.0", 0);
    let record = project.read("content/adr/0001-tea.md");
    project.write("content/adr/0001-tea.md", record.replace("A-R1.", "A-R1 and A-R2."));
    let out = project.run("gate --release 1.0", 1).out;
    assert_holds(&out, &["It decides A-R2, which no page defines."]);
    let elsewhere = record + "\n## Consequences\n\nSee A-R2.\n";
    project.write("content/adr/0001-tea.md", elsewhere);
    project.run("gate --release 1.0", 0);
}

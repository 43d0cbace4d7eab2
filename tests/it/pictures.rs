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

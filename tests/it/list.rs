//! `proofbook list`.

use serde_json::Value;

use crate::project::*;

/// A-R1 passes in `suite/unit`, A-R2 fails in `suite/web`, and A-R3 has no evidence.
fn listed() -> Project {
    Project::new()
        .with("content/rules.md", rules(&["It MUST hold."; 3]))
        .with(JUNIT, junit(&[("a", "")]))
        .with("data/suites/web/junit.xml", junit(&[("b", FAILURE), ("c", "")]))
        .with(
            "data/links.toml",
            link("suite/unit", "*", "A-R1") + &link("suite/web", "c::b", "A-R2"),
        )
        .with("data/releases/1.0.0.toml", "goals = ['A-R1', 'A-R3']")
        .with("data/releases/2.0.0.toml", "goals = ['A-R1', 'A-R9']")
}

#[test]
fn each_list_is_filtered_by_standing_subject_and_release() {
    let project = listed();
    for (line, field, expected) in [
        ("requirements", "id", "A-R1 A-R2 A-R3"),
        ("requirements --standing no-evidence", "id", "A-R3"),
        ("requirements --standing failing --standing passing", "id", "A-R1 A-R2"),
        ("requirements --subject web", "id", "A-R2"),
        ("requirements --release 1.0.0", "id", "A-R1 A-R3"),
        ("requirements --release 2.0.0", "standing", "unmet passing"),
        ("checks", "id", "c::a c::b c::c"),
        ("checks --subject suite/w* --standing passing", "id", "c::c"),
        ("checks --release 1.0.0", "id", "c::a"),
        ("findings --standing failing", "assertion", "c::b"),
        ("findings --release 1.0.0 --standing no-evidence", "code", "goal-unmet"),
    ] {
        let json: Value =
            serde_json::from_str(&project.run(&format!("list {line} --format json"), 0).out)
                .unwrap();
        let rows = json[line.split(' ').next().unwrap()].as_array().unwrap();
        assert_eq!(
            rows.iter().map(|row| plain(&row[field])).collect::<Vec<_>>().join(" "),
            expected,
            "{line}"
        );
        assert_eq!(project.run(&format!("list {line}"), 0).out.lines().count(), rows.len());
    }
}

#[test]
fn a_misspelt_filter_or_unreadable_evidence_is_not_an_empty_list() {
    let project = listed();
    assert_holds(&project.run("list requirements --standing failng", 2).err, &["failing"]);
    assert_holds(&project.run("list checks --subject wbe", 2).err, &["no subject matches"]);
    project.write("data/suites/web/junit.xml", "<testsuite");
    assert_holds(&project.run("list checks --standing failed", 1).err, &["unreadable-evidence"]);
}

// Verifies: PB-R41
#[test]
fn no_cell_is_a_formula() {
    let names = ["=1+1", "+1", "-1", "@SUM(A1)", "&#9;=1", " =1", "a,&quot;;=1"];
    let project = listed().with(JUNIT, junit_of_classes(&names.map(|name| ("", name, FAILURE))));
    project.write("content/rules.md", rules(&["=HYPERLINK(1)"; 3]));
    for (list, kept) in
        [("requirements", "'=HYPERLINK(1)"), ("checks", "'@SUM(A1)"), ("findings", "a,\";=1")]
    {
        let text = project.run(&format!("list {list} --format csv"), 0).out;
        let rows: Vec<_> =
            csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap).collect();
        let cells: Vec<_> = rows.iter().flatten().collect();
        assert!(cells.contains(&kept), "{text}");
        assert!(
            !cells.iter().any(|cell| cell.trim_start().starts_with(['=', '+', '-', '@'])),
            "{text}"
        );
    }
}

#[test]
fn the_gate_takes_a_bare_name_as_the_lists_do() {
    assert_eq!(
        ["unit", "web"].map(|name| listed().gate(&format!("--subject {name}")).codes("block")),
        ["", "failed"]
    );
}

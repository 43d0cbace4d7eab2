use serde_json::json;

use crate::project::*;

#[test]
fn each_kind_of_evidence_gives_its_standing() {
    let targets = [
        ("plugin/p", "ok"),
        ("plugin/p", "known"),
        ("plugin/*", "*"),
        ("service/sharp", "*"),
        ("service/blunt", "*"),
        ("service/bare", "*"),
        ("suite/unit", "*"),
        ("plugin/p", "gone"),
    ];
    let links: String = (1..)
        .zip(targets)
        .map(|(number, (subject, id))| link(subject, id, &format!("A-R{number}")))
        .collect();
    let can_fail = link("service/bare", "*", "A-R9")
        + "shows = 'red-proof'\n"
        + &link("service/*", "*", "A-R10")
        + "shows = 'red-proof'\n";
    let report = Project::new()
        .with("content/rules.md", rules(&["x"; 11]))
        .with(REPORT, proofs(&[proof("ok", "passed"), declared("known"), proof("bad", "failed")]))
        .with(
            "data/s.json",
            sweep(
                "2026-06-29",
                &[
                    "sharp check-failed baseline=passed",
                    "blunt check-passed baseline=passed",
                    "bare check-failed",
                ],
            ),
        )
        .with(JUNIT, junit(&[("t", "<skipped type='pytest.xfail'/>")]))
        .with("data/links.toml", links + &can_fail)
        .build(0);
    assert_eq!(
        report.standings(),
        "passing excepted failing red-proved unproven unproven unproven unproven red-proved failing no-evidence"
    );
}

#[test]
fn a_link_to_nothing_blocks() {
    for links in [
        link("plugin/fine", "ok", "A-R2"),
        link("plugin/fine", "ok", "A-R1..R9"),
        link("plugin/gone", "*", "A-R1"),
        link("plugin/fine", "ok", "A-R1") + "decisions = ['ADR-1']",
    ] {
        assert_eq!(
            Project::ready()
                .with("content/rules.md", rules(&["x"]))
                .with("data/links.toml", &links)
                .blockers(),
            "dangling-link",
            "{links}"
        );
    }
}

// Verifies: PB-R4
#[test]
fn unreadable_evidence_beside_a_pass_makes_it_unproven() {
    let project = Project::ready()
        .with("content/rules.md", rules(&["x"]))
        .with("data/links.toml", link("plugin/fine", "ok", "A-R1"));
    assert_eq!(project.with("data/plugins/fine/live.json", "{").build(1).standings(), "unproven");
}

#[test]
fn rewording_makes_evidence_suspect_until_it_is_accepted_again() {
    let project = Project::ready().with("data/links.toml", link("plugin/fine", "ok", "A-R1"));
    let standing = |text: &str| {
        project.write("content/rules.md", text);
        project.build(0).standings()
    };
    assert_eq!(standing("### A-R1: Speed\n\nIt answers in 5 s.\n\n### Next\n"), "passing");
    assert!(!project.has("data/accepted.toml"), "building accepts nothing");
    project.run("accept", 0);
    assert_eq!(
        standing("### A-R1: Speed\r\n\r\nIt answers\r\nin  5 s.\r\n\r\n### Other\r\n"),
        "passing"
    );
    assert_eq!(standing("### A-R1: Speed\n\nIt answers in 1 s.\n"), "suspect");
    assert_holds(&project.run("accept . A-R1", 0).out, &["Reworded: A-R1"]);
    assert_eq!(project.build(0).standings(), "passing");
    project.run("accept A-R7", 2);
}

#[test]
fn accept_never_writes_over_a_file_that_it_cannot_read() {
    let project = Project::ready()
        .with("content/rules.md", rules(&["x"]))
        .with("data/accepted.toml", "format = 'proofbook.accepted/v9'");
    project.run("accept A-R1", 2);
    assert_holds(&project.read("data/accepted.toml"), &["v9"]);
}

#[test]
fn a_decision_its_requirement_and_its_verdict_lead_to_each_other() {
    let project = Project::new()
        .with("content/rules.md", rules(&["Linked.", "Quiet."]))
        .with("content/adr/0001-a.md", "# A\n\n## Decision\n\nA-R1")
        .with(REPORT, proofs(&[declared("x")]))
        .with("data/links.toml", link("plugin/p", "x", "A-R1"));
    project.build(0);
    assert_holds(&project.main("adr/0001-a.html"), &["report/requirements/A-R1.html"]);
    assert_holds(
        &project.main("report/requirements/A-R1.html"),
        &["adr/0001-a.html", "plugins/p.html#check-x", "It ships unlocked."],
    );
    assert_holds(
        &project.main("report/plugins/p.html"),
        &["requirements/A-R1.html", "adr/0001-a.html"],
    );
    assert_in_order(&project.text("rules.html"), &["A-R1 ◆ excepted", "A-R2 ○ no evidence"]);
}

#[test]
fn a_goal_is_met_through_its_successors_and_never_by_default() {
    let texts = [
        "*Superseded by A-R2 to A-R3: see A-R4.*",
        "Not withdrawn.",
        "c",
        "d",
        "*Withdrawn.*",
        "*Superseded by A-R7.*",
        "*Superseded by A-R6.*",
    ];
    let project = Project::ready().with("content/rules.md", rules(&texts)).with(
        "data/links.toml",
        link("plugin/fine", "ok", "A-R2..R3") + &link("plugin/fine", "ok", "A-R5"),
    );
    assert_eq!(
        project.build(0).entry("requirements", "A-R1")["superseded_by"],
        json!(["A-R2", "A-R3"])
    );
    for (goals, wanted) in [
        ("'A-R1'", ""),
        ("'A-R4'", "goal-unmet"),
        ("'A-R5'", "goal-unmet"),
        ("'A-R6'", "goal-unmet"),
        ("'Z-R1'", "goal-unmet"),
        ("", "goal-unmet"),
    ] {
        project.write("data/releases/1.0.0.toml", format!("goals = [{goals}]"));
        assert_eq!(project.gate("--release v1.0.0").codes("block"), wanted, "{goals}");
    }
    assert_holds(&project.run("gate --release 1.0.1", 2).err, &["Did you mean `1.0.0`?"]);
}

#[test]
fn an_unmet_goal_is_never_green_whatever_its_own_evidence() {
    let project = Project::ready()
        .with("content/rules.md", rules(&["*Withdrawn.*", "*Superseded by A-R3.*", "c"]))
        .with("data/links.toml", link("plugin/fine", "ok", "A-R1..R2"))
        .with("data/releases/1.0.0.toml", "goals = ['A-R1..R3']");
    project.build(0);
    assert_lacks(&project.main("report/releases/1.0.0.html"), &["good"]);
    assert_holds(&project.text("report/releases/1.0.0.html"), &["Unmet 3", "no evidence"]);
}

#[test]
fn concurrent_accepts_lose_nothing() {
    let project = Project::ready().with("content/rules.md", rules(&["It MUST hold."; 8]));
    let running: Vec<_> = (1..=8)
        .map(|number| {
            project
                .command(&format!("accept A-R{number}"))
                .stdout(std::process::Stdio::null())
                .spawn()
                .unwrap()
        })
        .collect();
    running.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
    assert_eq!(project.read("data/accepted.toml").matches("A-R").count(), 8);
}

#[test]
fn a_requirement_about_superseded_things_is_active() {
    let project = Project::ready()
        .with("content/rules.md", rules(&["*Superseded* drafts MUST go, as A-R2 says.", "b"]));
    assert_eq!(project.build(0).entry("requirements", "A-R1")["state"], "active");
}

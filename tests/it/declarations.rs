//! Rules use text as it was written, and only what is published is redacted.

use crate::project::*;

fn declaring(id: &str, constraint: &str) -> String {
    format!(
        "[[declaration]]\nsubject = '{UNIT}'\nassertion = '{id}'\nconstraint = '{constraint}'\nreason = 'Known.'\n"
    )
}

// Verifies: PB-R7, PB-R10
#[test]
fn a_constraint_must_be_what_the_failure_says() {
    for (failure, constraint, blockers, is_loose) in [
        ("<failure type='Timeout' message='late'/>", "Timeout", "", false),
        ("<failure message='got 0.3799'/>", "got 0.37", "failed", false),
        (
            "<failure message='no disk'>&gt; assert fee, 'too dear'\nE   OSError: no disk</failure>",
            "too dear",
            "failed",
            false,
        ),
        ("<failure message='login with password=Made1Up'/>", "password=Made2Up", "failed", false),
        ("<failure message='login with password=Made1Up'/>", "password=Made1", "", false),
        ("<failure message='got 42'/>", "42", "", true),
    ] {
        let project = Project::new()
            .with(JUNIT, junit(&[("t", failure)]))
            .with("data/declarations.toml", declaring("c::t", constraint));
        let report = project.build(0);
        assert_eq!(
            (report.codes("block"), report.codes("notice").contains("loose")),
            (blockers.into(), is_loose),
            "{constraint}"
        );
        assert!(!project.publishes("Made1") && !project.publishes("made1"));
    }
}

// Verifies: PB-R29
#[test]
fn ids_that_redact_alike_stay_apart_and_either_spelling_names_one() {
    let project = Project::new()
        .with(
            JUNIT,
            junit(&[
                ("t[token=Made1Up]", ""),
                ("t[token=Made2Up]", "<failure message='refused'/>"),
            ]),
        )
        .with("content/rules.md", rules(&["One.", "Two."]))
        .with(
            "data/links.toml",
            link(UNIT, "c::t[token=Made1Up]", "A-R1") + &link(UNIT, "c::t[token=Made2Up]", "A-R2"),
        );
    let report = project.build(0);
    assert_eq!(
        ["A-R1", "A-R2"].map(|id| plain(&report.entry("requirements", id)["standing"])),
        ["passing", "failing"]
    );
    assert!(!project.publishes("Made") && !project.publishes("made2"));
    let published = plain(&report.finding("failed")["assertion"]);
    assert!(published.starts_with("c::t[token=[redacted]] ~"), "{published}");
    for id in [&published, "c::t[token=Made2Up]"] {
        project.write("data/declarations.toml", declaring(id, "refused"));
        assert_eq!(project.blockers(), "", "{id}");
    }
    project.run("snapshot --label one", 0);
    assert_lacks(&project.gate("").codes("notice"), &["vanished-check"]);
}

#[test]
fn a_link_to_one_parameter_matches_no_other_test() {
    let project = Project::new()
        .with(JUNIT, junit(&[("cap2", "")]))
        .with("content/rules.md", rules(&["One."]))
        .with("data/links.toml", link(UNIT, "c::cap[25]", "A-R1"));
    assert_eq!(project.blockers(), "dangling-link");
}

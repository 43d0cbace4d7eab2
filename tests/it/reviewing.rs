//! What a reviewer finds on the site: standings with their causes, goals, and the specification as it was.

use crate::project::*;

const GOALS: &str = "data/releases/1.0.toml";

/// A-R1 passes, A-R2 fails, and A-R3 has no evidence. All are goals of 1.0.
fn traced() -> Project {
    Project::new()
        .with(
            "content/rules.md",
            rules(&["A fee MUST be capped.", "It MUST round.", "It MUST mail."]),
        )
        .with(JUNIT, junit(&[("caps", ""), ("rounds", FAILURE)]))
        .with("data/links.toml", link(UNIT, "*caps", "A-R1") + &link(UNIT, "*", "A-R2"))
        .with(GOALS, "goals = ['A-*']\nstatus = 'in_progress'")
}

#[test]
fn a_requirement_s_page_gives_its_own_cause_and_the_release_that_it_holds_up() {
    let project = traced();
    project.build(0);
    let page = |id| project.text(&format!("report/requirements/{id}.html"));
    assert_holds(&page("A-R1"), &["Its one check passed."]);
    assert_lacks(&page("A-R1"), &["holds up"]);
    assert_holds(&page("A-R2"), &["The check `c::rounds` in suite/unit failed."]);
    assert_lacks(&page("A-R2"), &["bad grade"]);
    assert_in_order(
        &page("A-R3"),
        &[
            "no evidence",
            "No check is linked to it.",
            "proofbook suggest A-R3",
            "1.0",
            "It holds up this release.",
        ],
    );
    for url in ["rules.html", "report/requirements/index.html", "report/releases/1.0.html"] {
        assert_holds(&project.main(url), &["requirements/A-R3.html"]);
    }
}

#[test]
fn in_a_large_untraced_specification_only_goals_get_a_page_without_evidence() {
    let many = rules(&["It MUST hold."; 600]).replace("A-R", "B-R");
    let project = traced().with("content/many.md", many);
    project.build(0);
    assert!(
        project.has("book/report/requirements/A-R3.html")
            && !project.has("book/report/requirements/B-R1.html")
    );
}

#[test]
fn an_unmet_goal_leads_to_its_requirement_and_its_failing_check() {
    let project = traced().configured("[proofbook]\nrelease = '1.0'");
    assert_eq!(project.build(0).finding("goal-unmet")["url"], "report/requirements/A-R2.html");
    assert_in_order(
        &project.text("report/requirements/A-R2.html"),
        &["Evidence", "c::rounds", "one short", "c::caps"],
    );
}

#[test]
fn a_goal_may_be_a_glob_and_is_unmet_if_it_matches_nothing_or_what_was_not_read() {
    let project = traced()
        .with("content/more.md", rules(&["It MUST hold.", "*Withdrawn.*"]).replace("A-R", "B-R"));
    project.write("data/links.toml", link(UNIT, "*caps", "B-R1"));
    let unmet = |goals: &str| {
        project.write(GOALS, format!("goals = [{goals}]"));
        let gate = project.gate("--release 1.0");
        let unmet = gate.findings().iter().filter(|finding| finding["code"] == "goal-unmet");
        unmet.map(|finding| plain(&finding["requirement"])).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(unmet("'B-*'"), "");
    assert_eq!(unmet("'*-R{1,3}'"), "A-R1 A-R3");
    assert_eq!(unmet("'B-*', 'loans/*'"), "loans/*");
    for (file, text, wanted) in [
        ("content/other.md", "# Other\n\n{% include rest.md %}\n", "B-*"),
        ("content/other.rst", "B-R9: It MUST wait\n", "B-*"),
        ("content/other.rst", "C-R9: It MUST wait\n\nB-R01: It MUST hold\n", ""),
        ("content/other.md", "# Other\n\nB-R9 was dropped.\n", ""),
    ] {
        project.write(file, text);
        assert_eq!(unmet("'B-*'"), wanted, "{text}");
        project.remove(file);
    }
    project.write("content/draft.md", "---\ndraft: true\n---\n\n## B-R7: It MUST wait\n");
    assert_eq!(unmet("'B-*'"), "B-*");
}

#[test]
fn the_index_has_totals_and_linked_counts_and_a_status_is_in_words() {
    let project = traced();
    project.build(0);
    assert_holds(
        &project.text("report/requirements/index.html"),
        &["1 passing, 1 failing, 1 no evidence"],
    );
    assert_holds(
        &project.main("report/requirements/index.html"),
        &["href=\"index.html?standing=no-evidence\">1 no evidence"],
    );
    assert_holds(
        &project.main("report/index.html"),
        &["requirements/index.html?standing=failing\">1 failing"],
    );
    for url in ["report/releases/index.html", "report/releases/1.0.html"] {
        assert_holds(&project.text(url), &["in progress"]);
    }
}

#[test]
fn the_record_of_no_release_counts_requirements_and_lists_unmet_goals() {
    let project = traced();
    project.build(0);
    assert_in_order(
        &project.text("report/record.html"),
        &[
            "Requirements",
            "1 passing",
            "1 failing",
            "1 no evidence",
            "The goals of each release",
            "1.0",
            "A-R3 It MUST mail.",
            "It has no evidence.",
        ],
    );
}

#[cfg(unix)]
#[test]
fn signing_off_leaves_a_clean_record_and_real_changes_are_named() {
    let project = Project::with_saved_suite().with(".gitignore", "/book\n/junit.xml\n");
    let commit = project.commit();
    for line in ["run", "accept", "snapshot --label 1.0", "build"] {
        project.run(line, 0);
    }
    let record = project.text("report/record.html");
    assert_holds(&record, &["What this review wrote: data/accepted.toml, data/history/1.0.json"]);
    assert_lacks(&record, &["uncommitted"]);
    assert_holds(&project.read("data/history/1.0.json"), &[&commit, "\"has_changes\": false"]);
    project.write("till.py", "CAP = 6\n");
    project.write("content/README.md", "# Start\n");
    project.run("run", 0);
    project.build(0);
    assert_in_order(
        &project.text("report/record.html"),
        &["with uncommitted changes", "content/README.md, till.py"],
    );
}

#[test]
fn after_a_sign_off_the_changes_are_those_since_the_release_before() {
    let project = traced();
    project.run("snapshot --label 0.9", 0);
    project.write(JUNIT, junit(&[("caps", ""), ("rounds", "")]));
    project.run("snapshot --label 1.0", 0);
    project.build(0);
    assert_in_order(
        &project.text("report/changes.html"),
        &["since 0.9", "the same as the snapshot 1.0", "Now ready", "Fixed"],
    );
    project.write(JUNIT, junit(&[("caps", FAILURE), ("rounds", "")]));
    project.build(0);
    assert_in_order(
        &project.text("report/changes.html"),
        &["since 1.0", "Now blocked", "0.9 → 1.0"],
    );
    assert_holds(&project.text("report/changes/1.0.html"), &["It failed before, and now passes."]);
}

#[test]
fn the_changes_page_is_paged_and_not_cut() {
    let project = traced();
    project.run("snapshot --label 1.0", 0);
    project.write("content/many.md", rules(&["It MUST hold."; 700]).replace("A-R", "B-R"));
    project.build(0);
    assert_in_order(
        &project.text("report/changes.html"),
        &["New requirements 700", "B-R500", "Page 1 of 2", "Trend"],
    );
    assert_in_order(
        &project.text("report/changes/page/2.html"),
        &["Requirements", "B-R501", "B-R700"],
    );
}

#[test]
fn pages_show_how_a_requirement_read_at_each_release() {
    let project = traced();
    project.run("snapshot --label 0.9", 0);
    project.run("snapshot --label 1.0", 0);
    project.write("content/rules.md", rules(&["A fee MUST stop at five.", "It MUST round."]));
    project.run("snapshot --label 1.1", 0);
    project.build(0);
    assert_in_order(
        &project.text("report/requirements/A-R1.html"),
        &["How it read", "1.1", "As it reads today.", "0.9 to 1.0", "A fee MUST be capped."],
    );
    assert_holds(&project.text("report/requirements/A-R2.html"), &["Unchanged since 0.9"]);
    assert_in_order(
        &project.text("report/releases/1.0.html"),
        &["it read: A fee MUST be capped.", "No longer goals", "It MUST mail."],
    );
    assert_holds(
        &project.main("report/changes.html"),
        &["<del>be capped.</del> <ins>stop at five.</ins>"],
    );
}

#[test]
fn old_wording_is_redacted_and_the_names_under_exclude_are_not_published() {
    let project = traced().with("content/rules.md", rules(&["It MUST use plum-1234."]));
    project.run("snapshot --label 1.0", 0);
    let project = project
        .configured("[proofbook]\nredact = ['plum-[0-9]+']\nexclude = ['merger-plans']")
        .with("content/rules.md", rules(&["It MUST use a key."]));
    project.build(0);
    assert!(!project.publishes("plum-1234") && !project.publishes("merger-plans"));
    assert_holds(&project.text("report/changes.html"), &["It now lists more files."]);
    assert_holds(&project.run("diff 1.0", 1).out, &["It now lists `merger-plans`."]);
    project.run("snapshot --label 1.1", 0);
    assert_holds(&project.run("diff 1.1 book/report/report.json", 0).out, &["Nothing changed"]);
}

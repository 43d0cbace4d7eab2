//! Which changes `diff` takes as asking for less.

use crate::project::*;
use crate::stand_in::SAVED;
use crate::under_review::*;

// Verifies: PB-R52
#[test]
fn each_way_to_ask_for_less_is_loosened_even_with_no_run_at_hand() {
    let settings = |more: &str| {
        ("book.toml", format!("{RELEASE}expect = ['suite/unit@default']\n{more}\n{SAVED}"))
    };
    let waiver =
        "[[waiver]]\ncode = 'blind'\nsubject = 'service/s'\nreason = 'Soon.'\nexpires = 2099-01-01";
    let declaration = "[[declaration]]\nsubject = 'suite/unit'\nassertion = 'c::b'\nconstraint = 'x'\nreason = 'Known.'";
    let (_, base) = settings("");
    let project =
        Project::under_review().with("book.toml", &base).with(GOALS, "goals = ['A-R1..R2']");
    project.land();
    project.remove("data/suites");
    for ((file, text), wanted) in [
        ((GOALS, "goals = ['A-R1']".into()), "dropped-goal A-R2"),
        (("content/rules.md", rules(&RULES).replace("A-R1", "A-R7")), "dropped-requirement A-R1"),
        (
            ("content/rules.md", rules(&RULES).replace("It MUST add up.", "*Withdrawn.*")),
            "dropped-requirement A-R1",
        ),
        (("data/waivers.toml", waiver.into()), "new-waiver service/s"),
        (("data/declarations.toml", declaration.into()), "new-declaration c::b"),
        (settings("gate.blind = 'notice'"), "looser-policy blind"),
        (settings("not-code = ['till.py']"), "looser-policy not-code"),
        (settings("any-commit = ['suite/unit']"), "looser-policy any-commit"),
        (settings("exclude = ['drafts']"), "looser-policy exclude"),
        (settings("outcome-max-age-days = 90"), "looser-policy outcome-max-age-days"),
        (settings("status-aliases.proposed = 'accepted'"), "looser-policy status-aliases"),
        (settings("as-of = 2026-01-01"), "looser-policy as-of"),
        (settings("claims = { checkouts = [], meets-goals = true }"), "looser-policy meets-goals"),
        (("book.toml", format!("{RELEASE}{SAVED}")), "looser-policy expect"),
        (("book.toml", base.replace("release = '1.0'", "")), "looser-policy release"),
        (("book.toml", base.replace("tests.txt", "tests.txt a")), "looser-policy suite/unit"),
        (("book.toml", base.clone() + "retries = true"), "looser-policy suite/unit"),
        (("book.toml", base.replace(SAVED, "")), "looser-policy suite/unit"),
    ] {
        project.write(file, &text);
        assert_eq!(project.changes(1)[0], wanted, "{text}");
        project.git("stash -q --include-untracked");
    }
}

#[test]
fn asking_for_more_is_not_loosened() {
    let loose = "not-code = ['notes.txt']\noutcome-max-age-days = 90\ngate.blind = 'notice'\n";
    let project = Project::under_review().configured(&format!("{RELEASE}{loose}{SAVED}"));
    project.land();
    project.run("run", 0);
    let project = project.configured(&format!("{RELEASE}expect = ['suite/unit']\n{SAVED}"));
    project.write("data/releases/1.1.toml", "goals = ['A-R2']");
    project.run("run", 0);
    assert_eq!(project.changes(0), [""; 0]);
}

#[test]
fn a_link_that_is_moved_to_another_test_is_listed() {
    let project = Project::under_review().with("data/links.toml", link(UNIT, "*b", "A-R1"));
    let moved =
        "It is no longer linked to `*a` in suite/unit. It is now linked to `*b` in suite/unit.";
    assert_in_order(&project.run("diff main", 0).out, &["Weaker tests (1)", "A-R1", moved]);
}

#[test]
fn a_goal_that_is_met_by_losing_its_check_or_by_being_superseded_is_loosened() {
    let project = Project::under_review()
        .with("data/links.toml", link(UNIT, "*", "A-R1") + &link(UNIT, "*b", "A-R2"));
    project.write("tests.txt", "a ok\nb bad\n");
    project.land();
    project.run("run", 1);
    project.write("data/links.toml", link(UNIT, "*a", "A-R1..R2"));
    assert_eq!(
        project.changes(1),
        ["dropped-check A-R1", "dropped-check A-R2", "weaker A-R1", "weaker A-R2"]
    );
    project.git("checkout -q .");
    project.write("content/rules.md", rules(&["*Superseded by A-R3.*", RULES[1], RULES[2]]));
    assert_eq!(project.changes(1), ["dropped-requirement A-R1"]);
}

#[test]
fn defining_the_requirements_of_a_range_or_a_glob_drops_no_goal() {
    let project = Project::under_review().with(GOALS, "goals = ['A-R3..R4', 'B-*']");
    project.land();
    project.write("content/more.md", "## A-R4: It MUST be late\n\n## B-R1: It MUST be later\n");
    assert_eq!(project.changes(0), ["new-requirement A-R4", "new-requirement B-R1"]);
}

#[test]
fn another_release_is_loosened_only_if_it_is_earlier_or_leaves_a_goal_unmet() {
    let project = Project::under_review().with("data/releases/1.1.toml", "goals = ['A-R1']");
    project.land();
    let next = format!("{RELEASE}{SAVED}").replace("1.0", "1.1");
    project.write("book.toml", &next);
    assert_eq!(project.changes(0), ["other release"]);
    project.write("data/releases/0.9.toml", "goals = ['A-R1']");
    project.write("book.toml", next.replace("1.1", "0.9"));
    assert_eq!(project.changes(1), ["looser-policy release"]);
    project.git("checkout -q book.toml");
    project.write(GOALS, "goals = ['A-R2']");
    project.land();
    project.write("book.toml", &next);
    assert_holds(&project.run("diff main", 1).out, &["Now ready", "These were unmet: A-R2."]);
}

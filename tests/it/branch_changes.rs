//! What `diff` says of a branch, in the terminal and in a pull request's comment.

use crate::project::*;
use crate::under_review::*;

#[test]
fn a_branch_that_changes_nothing_says_so() {
    let project = Project::under_review();
    let said = project.run("diff main", 0).out;
    assert_holds(&said, &["✓ Still ready. Nothing changed, from main (", "to the working tree."]);
}

#[test]
fn requirements_are_added_removed_and_reworded_with_their_words() {
    let project = Project::under_review();
    let reworded = rules(&[RULES[0], "A fee MUST be rounded up."]);
    project.write("content/rules.md", reworded + "| **A-R9** | Staff MUST pay. |\n");
    assert_in_order(
        &project.run("diff main", 0).out,
        &[
            "3 requirements changed",
            "A-R9\n    It is new, and has no evidence.\n    “Staff MUST pay.”",
            "A-R3\n    It is no longer defined. A-R9 is new, and has the same wording.",
            "“A fee MUST be rounded [-down.-] {+up.+}”",
        ],
    );
    assert_holds(
        &project.run("diff main --format markdown", 0).out,
        &["<del>down.</del> <ins>up.</ins>"],
    );
}

// Verifies: PB-R52
#[test]
fn the_answer_turns_with_its_blockers_and_with_its_cause() {
    let project = Project::under_review().with(GOALS, "goals = ['A-R1', 'A-R2']");
    let said = project.run("diff main", 1).out;
    assert_in_order(
        &said,
        &["✗ Now blocked, and was ready", "New blockers (1)", "A-R2", "It has no evidence"],
    );
    project.land();
    assert_holds(&project.run("diff main", 0).out, &["✗ Still blocked. Nothing changed"]);

    project.write(GOALS, "goals = ['A-R1']");
    let cause = "`goal-unmet`: It is no longer a goal of 1.0. It was unmet.";
    assert_in_order(
        &project.run("diff main", 1).out,
        &["△ Now ready", "No longer blocking", cause, "Loosened"],
    );
    project.git("checkout -q .");
    project.run("link A-R2 unit c::b", 0);
    assert_holds(
        &project.run("diff main", 0).out,
        &["✓ Now ready", "It had no evidence, and is now passing."],
    );
}

#[test]
fn decisions_are_listed_with_their_words_and_the_requirements_that_they_touch() {
    let record = |title: &str, header: &str, words: &str| {
        format!(
            "# {title}\n\n{header}\n\n## Decision\n\nA-R2 holds, and we {words}. <!-- aside -->\n"
        )
    };
    let project = Project::under_review()
        .with("content/adr/0001-coins.md", record("Coins", "* Status: accepted", "take coins"))
        .with("content/adr/0002-cards.md", record("Cards", "* Status: proposed", "take cards"))
        .with("content/adr/0003-bills.md", record("Bills", "* Status: accepted", "send bills"));
    project.land();
    project.write("content/adr/0002-cards.md", record("Cards", "* Status: accepted", "take cards"));
    project.write("content/adr/0003-bills.md", record("Bills", "* Status: accepted", "mail bills"));
    project.write(
        "content/adr/0004-notes.md",
        record("Notes", "* Status: accepted\n* Supersedes: ADR-0001", "take notes"),
    );
    let said = project.run("diff main", 0).out;
    assert_in_order(
        &said,
        &[
            "“Notes” is new, and is accepted. It touches A-R2.",
            "“Coins” was accepted, and now is superseded by ADR-0004.",
            "“Cards” was proposed, and now is accepted.",
            "[-send-] {+mail+} bills.",
        ],
    );
    assert_lacks(&said, &["aside"]);
}

#[test]
fn a_renamed_parametrised_test_is_one_line() {
    let cases = |name: &str| (0..42).map(|case| format!("{name}[{case}] ok\n")).collect::<String>();
    let project = Project::under_review().with("tests.txt", cases("fee") + "a ok\n");
    project.land();
    project.run("run", 0);
    project.write("tests.txt", cases("fine") + "a ok\n");
    project.run("run", 0);
    let said = project.run("diff main", 1).out;
    assert_holds(
        &said,
        &[
            "c::fee[*]\n    Its 42 cases are no longer reported. It may have been renamed to `c::fine[*]`",
        ],
    );
    assert_eq!(said.matches("c::f").count(), 2, "{said}");
    assert_eq!(project.changes(1).len(), 84);
}

#[test]
fn the_comment_keeps_authors_text_as_text_and_fits_in_a_comment() {
    let project = Project::under_review();
    let hostile = r"Ask @octo about #12 \<img src=x\> \[a\](b) www.example.org \*now\* \`x @team\`";
    project.write("content/rules.md", rules(&[RULES[0], hostile, RULES[2]]));
    let long = "word ".repeat(70);
    project.write("content/many.md", rules(&[long.as_str(); 900]).replace("A-R", "B-R"));
    let comment = project.run("diff main --format markdown", 0).out;
    assert!(comment.starts_with("## ✓ Still ready ") && comment.len() < 65_536);
    assert_holds(
        &comment,
        &["<details><summary><b>New requirements (900)", "more\n\n</details>", "@&#8203;octo"],
    );
    assert_lacks(&comment, &["@octo", "@team", "#12", "<img", "[a](b)", "www.example"]);
}

//! `diff` against a git revision.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::project::*;
use crate::stand_in::SAVED;

const GOALS: &str = "data/releases/1.0.toml";
const RELEASE: &str = "[proofbook]\nrelease = '1.0'\n";
const RULES: [&str; 3] = ["It MUST add up.", "A fee MUST be rounded down.", "Staff MUST pay."];

impl Project {
    /// `main` is ready, with a passing run and the goal A-R1. The working tree is on the branch `topic`.
    fn under_review() -> Self {
        let project = Self::with_saved_suite()
            .configured(&format!("{RELEASE}{SAVED}"))
            .with("content/rules.md", rules(&RULES))
            .with("data/links.toml", link(UNIT, "*a", "A-R1"))
            .with(GOALS, "goals = ['A-R1']");
        project.commit();
        project.run("run", 0);
        project.git("switch -qc topic");
        project
    }

    /// Commits the working tree to `main`, and goes on from there on the branch.
    fn land(&self) {
        self.commit();
        self.git("branch -f main");
    }

    #[track_caller]
    fn diff(&self, sides: &str, exit: i32) -> Value {
        serde_json::from_str(&self.run(&format!("diff {sides} --format json"), exit).out).unwrap()
    }

    /// Each change from `main`, as its kind and what it is about.
    #[track_caller]
    fn changes(&self, exit: i32) -> Vec<String> {
        let line = |change: &Value| {
            let about = ["assertion", "requirement", "subject", "name"].map(|key| &change[key]);
            let about = about.into_iter().find(|id| !id.is_null()).unwrap();
            format!("{} {}", plain(&change["kind"]), plain(about))
        };
        self.diff("main", exit)["changes"].as_array().unwrap().iter().map(line).collect()
    }
}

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
fn a_project_that_was_moved_is_compared_with_itself() {
    let project = Project::under_review().with("sub/.keep", "");
    project.git("mv book.toml content data sub");
    project.write("sub/data/releases/1.0.toml", "goals = []");
    assert_holds(
        &project.run("diff main --root sub", 1).out,
        &["A-R1\n    It is no longer a goal of 1.0."],
    );
}

#[test]
fn a_snapshot_with_a_branch_s_name_is_not_passed_off_as_the_branch() {
    let project = Project::under_review();
    project.run("snapshot --label main", 0);
    assert_holds(&project.run("diff main", 0).out, &["The branch `main` was not compared"]);
    project.git("update-ref refs/remotes/origin/main main");
    project.run("snapshot --label origin/main", 0);
    assert_holds(&project.run("diff origin/main", 2).err, &["the name of a remote's branch"]);
}

#[test]
fn generated_pages_are_the_same_on_both_sides() {
    let project = Project::under_review()
        .with(".git/info/exclude", "made.txt\n")
        .with("content/made.txt", "## B-R1: It MUST be made\n")
        .with("content/more.md", "# More\n\n{{#include made.txt}}\n");
    project.land();
    assert_holds(&project.run("diff main", 0).out, &["Still ready. Nothing changed"]);
}

#[test]
fn a_run_under_a_wider_not_code_says_nothing_of_the_revision() {
    let project =
        Project::under_review().configured(&format!("{RELEASE}not-code = ['tests.txt']\n{SAVED}"));
    project.write("tests.txt", "a ok\nb bad\n");
    project.run("run unit", 1);
    assert_eq!(project.changes(1), ["looser-policy not-code", "worse c::b"]);
    project.git("checkout -q .");
    project.run("gate --as-of 2026-06-30", 0);
}

#[test]
fn a_passing_run_with_a_scratch_file_speaks_for_the_revision_until_the_file_is_committed() {
    let project = Project::under_review().with("scratch.py", "print(1)\n");
    project.remove("data/suites");
    project.run("run", 0);
    project.write("tests.txt", "a ok\nb bad\n");
    project.run("run", 1);
    assert_eq!(project.changes(1), ["worse c::b"]);
    project.commit();
    assert_holds(&project.run("diff main", 0).out, &["Verdicts were not compared"]);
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
fn each_side_has_the_verdicts_of_its_own_code() {
    let project = Project::under_review().with("tests.txt", "a ok\nb bad\n");
    let said = project.run("diff main", 1).out;
    assert_holds(
        &said,
        &["Now blocked", "`other-code`", "Verdicts were not compared for suite/unit"],
    );
    project.run("run", 1);
    assert_eq!(project.changes(1), ["worse c::b"]);
    project.commit();
    project.git("switch -q main");
    assert_eq!(
        project.diff("main topic", 1)["changes"][0]["message"],
        "It passed before, and now fails."
    );
    assert_eq!(project.diff("topic main", 0)["changes"][0]["kind"], "fixed");
}

#[test]
fn one_revision_is_taken_from_where_the_branch_left_it() {
    let project = Project::under_review();
    let fork = project.git("rev-parse HEAD");
    project.git("switch -q main");
    project.write("content/more.md", rules(&["It MUST be later."]).replace("A-R", "B-R"));
    project.commit();
    project.git("switch -q topic");
    let diff = project.diff("main", 0);
    assert_eq!((&diff["old_commit"], &diff["changes"]), (&fork.into(), &Value::Array(Vec::new())));
    assert_eq!(project.diff("main topic", 0)["changes"][0]["kind"], "removed-requirement");
}

#[test]
fn a_revision_with_no_run_is_not_compared_and_the_rest_is_reported() {
    let project = Project::under_review();
    project.remove("data/suites");
    project.write("tests.txt", "a bad\n");
    project.write("content/rules.md", rules(&RULES).replace("down", "up"));
    project.run("run", 1);
    assert_eq!(project.changes(0), ["reworded A-R2"]);
    let said = project.run("diff main", 0).out;
    assert_in_order(
        &said,
        &[
            "✗ It is blocked.",
            "Verdicts were not compared for suite/unit",
            "What blocks now",
            "c::a",
        ],
    );
    assert_eq!(project.diff("main", 0)["answer"]["was_ready"], Value::Null);
}

#[test]
fn a_run_with_the_untracked_code_of_the_change_does_not_speak_for_the_revision() {
    let project = Project::under_review().with("extra.txt", "new");
    project.steered("run", &[("FAIL", "b")], 1);
    assert_eq!(project.changes(1), ["worse c::b"]);
    let first = project.run_folders().into_iter().find(|run| !project.holds(run, "one short"));
    project.remove(&first.unwrap());
    assert_holds(&project.run("diff main", 0).out, &["Verdicts were not compared"]);
}

#[test]
fn results_that_git_ignores_and_no_run_recorded_are_not_compared() {
    let project = Project::under_review().with(REPORT, proofs(&[declared("known")]));
    assert_eq!(project.changes(1), ["new-declaration known"]);
    project.write(".git/info/exclude", "/data/plugins\n");
    assert_eq!(project.changes(0), [""; 0]);
    assert_holds(&project.run("diff main", 0).out, &["not compared for plugin/p"]);
    project.git("add -f data/plugins");
    project.land();
    project.git("rm -q --cached -r data/plugins");
    project.write(REPORT, proofs(&[proof("known", "failed")]));
    assert_eq!(project.changes(1), ["worse known"]);
}

#[test]
fn the_old_side_is_judged_as_of_its_own_day_and_the_new_side_as_of_today() {
    let report = junit(&[("a", "")]).replace("name='pytest'", "timestamp='2020-03-01'");
    let project = Project::new()
        .configured("[proofbook.gate]\nunbound-evidence = 'notice'")
        .with(JUNIT, report);
    project.git("init -q -b main");
    project.git("add -A");
    let mut commit = Command::new("git");
    commit.args(["-c", "user.name=T", "-c", "user.email=t@example.org", "commit", "-qm", "Old"]);
    commit.env("GIT_COMMITTER_DATE", "2020-03-02T00:00:00Z").env("GIT_CONFIG_GLOBAL", "/dev/null");
    assert!(commit.current_dir(&project.root).status().unwrap().success());
    assert_holds(&project.run("diff main", 1).out, &["Now blocked", "`stale-evidence`"]);
    assert_holds(&project.run("diff main HEAD", 1).out, &["Now blocked", "`stale-evidence`"]);
    assert_holds(&project.run("diff main HEAD --as-of 2020-03-02", 0).out, &["Still ready"]);
    assert_holds(&project.run("diff main --as-of 2021-01-01", 0).out, &["Still blocked"]);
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

#[test]
fn saving_the_comment_in_the_checkout_is_no_change_of_code() {
    let project = Project::under_review().with("NOTES.md", "Code, as far as anyone knows.");
    project.land();
    project.run("run", 0);
    project.write("comment.md", "");
    project.write("comment.md", project.run("diff main --format markdown", 0).out);
    project.run("diff main", 0);
    project.write("comment.md", "A prompt.");
    project.run("diff main", 1);
}

#[test]
fn a_revision_with_no_project_makes_everything_new() {
    let project = Project::empty().with("README.md", "# Shop\n");
    project.git("init -q -b main");
    project.commit();
    let project = project
        .with("docs/book.toml", "[proofbook]\nexclude = ['old']")
        .with("docs/rules.md", rules(&RULES[..1]));
    let said = project.run("diff main --root docs", 0).out;
    assert_holds(
        &said,
        &["There is no project at main, so everything is new.", "A-R1\n    It is new"],
    );
}

#[test]
fn a_revision_that_is_unknown_or_not_fetched_says_how_to_fetch_it() {
    let project = Project::under_review();
    project.commit();
    project.commit();
    assert_holds(
        &project.run("diff trunk", 2).err,
        &["git fetch origin trunk:refs/remotes/origin/trunk"],
    );
    assert_holds(&project.run("diff main...HEAD", 2).err, &["proofbook diff main HEAD"]);
    project.git(&format!(
        "clone -q --depth 1 --no-single-branch file://{} ../clone",
        project.root.display()
    ));
    assert_holds(
        &project.run("diff main --root ../clone", 2).err,
        &["Did you mean `origin/main`?"],
    );
    for name in ["origin/main", "HEAD~1"] {
        assert_holds(
            &project.run(&format!("diff {name} --root ../clone"), 2).err,
            &["git fetch --unshallow"],
        );
    }
    project.run("diff origin/main HEAD --root ../clone", 0);
}

#[test]
fn a_broken_configuration_in_the_revision_is_named_as_the_revision_s() {
    let project = Project::under_review().with("book.toml", "broken");
    project.land();
    let project = project.configured(SAVED);
    assert_holds(&project.run("diff main", 2).err, &["main:book.toml:1"]);
}

// Verifies: PB-R53
#[test]
fn nothing_from_a_revision_is_run_and_nothing_of_the_user_s_is_touched() {
    let project = Project::under_review()
        .with(".gitattributes", "*.md filter=mark\n")
        .with("hooks/post-index-change", "#!/bin/sh\ntouch \"$HOME/ran\"\n");
    project.git("add --chmod=+x hooks");
    project.git("commit -qm hooks");
    project.git("add .gitattributes");
    project.git("commit -qm attributes");
    project.git("branch -f main");
    project.git("rm -qr --force hooks .gitattributes");
    project.write("../home/.gitconfig", "[core]\nhooksPath = hooks\n[filter \"mark\"]\nsmudge = touch $HOME/ran\nclean = touch $HOME/ran\n");
    project.write("../scratch/.keep", "");
    let before = files(&project.root);
    let beside = |name| project.root.with_file_name(name);
    let mut command = project.command("diff main");
    command.env("HOME", beside("home")).env("TMPDIR", beside("scratch"));
    // git sets these for a hook.
    command
        .env("GIT_DIR", project.root.join(".git"))
        .env("GIT_INDEX_FILE", project.root.join(".git/index"));
    assert_holds(&String::from_utf8(command.output().unwrap().stdout).unwrap(), &["from main"]);
    project.run("diff -- --output=../home/ran", 2);
    assert!(files(&project.root) == before && !project.has("../home/ran"));
    assert_eq!(files(&beside("scratch")).len(), 1);
}

#[test]
fn ctrl_c_leaves_no_temporary_checkout() {
    // The command is interrupted while it waits for this stand-in, which holds up only the checkout.
    let git = which::which("git").unwrap();
    let wait = "case \"$*\" in *read-tree*) touch \"$0.reached\"; while [ -e \"$0.reached\" ]; do sleep 0.01; done; exit 1;; esac";
    let project = Project::under_review().with("../scratch/.keep", "");
    project.write("../bin/git", format!("#!/bin/sh\n{wait}\nexec {} \"$@\"\n", git.display()));
    let beside = |name| project.root.with_file_name(name);
    fs::set_permissions(beside("bin/git"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", beside("bin").display(), std::env::var("PATH").unwrap());
    let before = files(&project.root);
    let mut command = project.command("diff main");
    let mut child = command.env("PATH", path).env("TMPDIR", beside("scratch")).spawn().unwrap();
    while !project.has("../bin/git.reached") && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(files(&beside("scratch")).len() > 1);
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let status = child.wait().unwrap();
    project.remove("../bin/git.reached");
    assert_eq!((status.code(), fs::read_dir(beside("scratch")).unwrap().count()), (Some(130), 1));
    assert!(files(&project.root) == before);
}

#[test]
fn a_submodule_s_pages_are_read_at_the_commit_that_the_revision_names() {
    let pages = Project::empty().with("more.md", rules(&["It MUST be old."]).replace("A-R", "B-R"));
    pages.git("init -q");
    pages.commit();
    let project = Project::under_review();
    project.git(&format!("submodule -q add {} content/more", pages.root.display()));
    project.land();
    project.write("content/more/more.md", pages.read("more.md").replace("old", "new"));
    assert_eq!(project.changes(0), ["reworded B-R1"]);
}

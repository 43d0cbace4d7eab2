//! How `diff` finds a git revision, checks the revision out and judges it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::project::*;
use crate::stand_in::SAVED;
use crate::under_review::*;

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

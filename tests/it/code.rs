//! Which code a run tested.

use crate::project::*;
use crate::recorder::*;

fn message(project: &Project, code: &str) -> String {
    plain(&project.gate("").finding(code)["message"])
}

// Verifies: PB-R12, PB-R15
#[test]
fn code_unbinds_a_run_and_nothing_else_does() {
    let project = Project::repository().with(".gitignore", "/book");
    let tested = project.commit();
    project.record("", &[PASS], 0, 0);
    project.write("content/README.md", "# Reworded\n");
    project.write("content/deep/new.md", "# New\n");
    project.write("content/deep/newer.mdx", "# Newer\n");
    let project = project.configured("language = 'de'");
    project.git("update-index --chmod=+x till.py");
    project.git("commit -q -m mode");
    project.commit();
    project.write("content/deep/flow.svg", "<svg/>");
    project.write("gate.log", "");
    assert_eq!((project.blockers(), project.standing()), ("".into(), "passing".into()));

    project.write("till.py", "CAP = 6\n");
    assert_eq!((project.blockers(), project.standing()), ("other-code".into(), "unproven".into()));
    let here = project.commit();
    assert_holds(
        &message(&project, "other-code"),
        &[&tested[..7], &here[..7], "gate.log, till.py"],
    );
    assert_eq!(project.build(0).check(UNIT, "c::a", "outcome state"), "passed other-code");
    assert_eq!(
        project.configured("[proofbook]\nany-commit = ['suite/*']").gate("").findings().len(),
        0
    );
}

#[test]
fn a_run_of_uncommitted_changes_stands_once_they_are_committed_and_in_a_shallow_clone() {
    let project = Project::repository().with("gone.py", "").with("odd \"name\"\n.py", "1");
    std::os::unix::fs::symlink("till.py", project.root.join("link")).unwrap();
    project.commit();
    project.write("odd \"name\"\n.py", "2");
    project.write("staged.py", "");
    project.git("add staged.py");
    project.remove("gone.py");
    project.remove("link");
    std::os::unix::fs::symlink("staged.py", project.root.join("link")).unwrap();
    project.record("", &[PASS], 0, 0);
    project.build(0);
    assert_holds(
        &project.text("report/index.html"),
        &["with uncommitted changes to gone.py, link"],
    );
    project.commit();
    project.git(&format!("clone -q --depth 1 file://{} ../clone", project.root.display()));
    assert_eq!(project.gate("../clone").findings().len(), 0);
    project.write("../clone/staged.py", "changed");
    assert_eq!(project.gate("../clone").codes("block"), "other-code");
}

#[test]
fn a_rewritten_lockfile_is_named_and_not_code_is_the_remedy() {
    let project = Project::repository().with("deps.lock", "1");
    project.commit();
    let install_test_and_check_out = |project: &Project| {
        project.write("deps.lock", "2");
        project.record("", &[PASS], 0, 0);
        project.git("checkout -q deps.lock");
    };
    install_test_and_check_out(&project);
    assert_holds(
        &project.run("gate", 1).out,
        &["Uncommitted when it ran: deps.lock", "`not-code`"],
    );
    let project = project.configured("[proofbook]\nnot-code = ['*.lock']");
    assert_eq!(project.blockers(), "other-code", "the gate uses the record's list");
    install_test_and_check_out(&project);
    assert_eq!(project.blockers(), "");
    assert_holds(
        &project.configured("[proofbook]\nnot-code = ['**']").run("gate", 2).err,
        &["no code at all"],
    );
}

#[test]
fn a_whole_repository_is_never_left_out() {
    let project = Project::repository().configured("src = '.'\n[proofbook]\ndata = ['.']");
    project.record("", &[PASS], 0, 0);
    project.commit();
    assert_eq!(project.blockers(), "");
    project.write("till.py", "CAP = 6\n");
    assert_eq!(project.blockers(), "other-code");
}

#[test]
fn a_submodule_counts_by_its_commit() {
    let (project, part) = (Project::repository(), Project::repository());
    project.git(&format!("submodule add -q {} part", part.root.display()));
    project.commit();
    project.record("", &[PASS], 0, 0);
    project.git("-C part commit -q --allow-empty -m moved");
    assert_holds(&message(&project, "other-code"), &[": part."]);
    project.record("", &[PASS], 0, 0);
    project.commit();
    assert_eq!(project.blockers(), "");
}

// Verifies: PB-R12, PB-R15
#[test]
fn a_record_with_only_a_commit_is_judged_by_what_differs() {
    let project = Project::repository().with("data/suites/unit/ci/r.xml", junit(&[PASS]));
    let record = |more: &str| {
        project.write(
            "data/suites/unit/ci/run.toml",
            format!("format = 'proofbook.run/v1'\nran_at = {AS_OF}\nexit = 0\n{more}"),
        );
        let report = project.gate("");
        [report.codes("block"), report.codes("notice")].concat()
    };
    let tested = format!("commit = '{}'", project.commit());
    project.write("content/README.md", "# Reworded\n");
    project.commit();
    assert_eq!(record(&tested), "");
    assert_eq!(record("commit = 'abcdef012345'"), "other-code");
    assert_eq!(record("commit = ''"), "unbound-evidence");
    assert_eq!(record("commit = 'abcdef012345'\nrepository = 'forge.example/a/b'"), "other-code");
    project.write("till.py", "CAP = 6\n");
    assert_eq!(record(&tested), "other-code");
    assert_eq!(
        record(&format!("{tested}\nrepository = 'forge.example/fork/b'\nleft-out = ['**']")),
        "other-code"
    );
    project.commit();
    project.write("till.py", "CAP = 5\n");
    assert_eq!(record(&tested), "");
}

#[test]
fn a_run_is_compared_with_its_own_checkout_or_outside_any_with_the_project() {
    let tests = Project::repository();
    tests.record("", &[PASS], 0, 0);
    let data = format!("--data {}/data/suites", tests.root.display());
    let project = Project::repository().with("other.py", "");
    project.commit();
    assert_eq!(project.gate(&data).findings().len(), 0);
    tests.remove(".git");
    assert_eq!(project.gate(&data).codes("block"), "other-code");
}

#[test]
fn outside_any_repository_it_still_records_and_unbound_evidence_is_a_notice() {
    let project = Project::new();
    project.record("", &[PASS], 0, 0);
    assert_holds(
        &project.run("gate", 0).out,
        &["Ready to ship. 1 test passed.\n", "names no commit"],
    );
    assert_eq!(
        project.configured("[proofbook.gate]\nunbound-evidence = 'block'").blockers(),
        "unbound-evidence"
    );
}

// Verifies: PB-R15
#[test]
fn uncommitted_changes_in_a_submodule_are_code() {
    let (project, part) = (Project::repository(), Project::repository());
    project.git(&format!("submodule add -q {} part", part.root.display()));
    project.commit();
    project.write("part/till.py", "CAP = 6\n");
    project.record("", &[PASS], 0, 0);
    project.write("part/untracked.py", "");
    assert_eq!(project.blockers(), "");
    project.write("part/till.py", "CAP = 7\n");
    assert_eq!(project.blockers(), "other-code");
    project.git("-C part checkout -q till.py");
    assert_holds(&message(&project, "other-code"), &["Uncommitted when it ran: part."]);
}

#[test]
fn code_that_changes_during_a_run_blocks() {
    let project = Project::repository();
    let script = r#"echo 'CAP = 6' > till.py; echo more >> content/README.md; printf %s "$REPORT" > junit.xml"#;
    let said = project.script("unit --report junit.xml", script, &junit(&[PASS]), 1);
    assert_holds(&said, &["Changed while it ran", ": till.py."]);
    assert_holds(&message(&project, "other-code"), &["Changed while it ran"]);
    project.git("checkout -q till.py");
    assert_holds(
        &message(&project, "other-code"),
        &["Changed while it ran", "till.py", "`not-code`"],
    );
}

#[test]
fn the_data_folder_is_code_once_the_evidence_is_elsewhere() {
    let project = Project::repository()
        .configured("[proofbook]\ndata = ['evidence']")
        .with("evidence/links.toml", link(UNIT, "*", "A-R1"))
        .with("data/prices.txt", "3");
    project.commit();
    project.record("", &[PASS], 0, 0);
    project.run("accept A-R1", 0);
    project.run("snapshot --label one", 0);
    project.commit();
    assert_eq!(project.blockers(), "");
    project.write("data/prices.txt", "4");
    assert_eq!(project.blockers(), "other-code");
}

#[test]
fn the_runs_of_another_project_in_the_repository_are_not_code() {
    let project =
        Project::repository().with("shop/book.toml", "").with("shop/content/README.md", "# Shop\n");
    project.commit();
    project.record("", &[PASS], 0, 0);
    project.record("--root shop", &[PASS], 0, 0);
    project.commit();
    assert_eq!([project.blockers(), project.gate("shop").codes("block")], ["", ""]);
}

#[test]
fn a_run_is_committed_whole_or_not_at_all_whatever_git_ignores() {
    let project = Project::repository().with(".gitignore", "*.xml\n");
    project.commit();
    project.record("", &[PASS], 0, 0);
    project.commit();
    project.git("clone -q . ../clone");
    assert_eq!(project.gate("../clone").findings().len(), 0);

    let project = Project::repository().with(".gitignore", "*.xml\nrun.toml\n");
    project.record("", &[PASS], 0, 0);
    project.commit();
    assert_eq!(project.git("ls-files data/suites"), "");
}

#[test]
fn a_folder_whose_name_only_looks_like_a_runs_is_code() {
    let path = "run-database-schema-migrations/first.sql";
    let project = Project::repository().with(path, "1");
    project.commit();
    project.record("", &[PASS], 0, 0);
    project.write(path, "2");
    assert_eq!(project.blockers(), "other-code");
}

#[test]
#[cfg(target_os = "linux")]
fn a_changed_submodule_that_cannot_be_read_is_other_code() {
    use std::os::unix::ffi::OsStrExt;
    let (project, part) = (Project::repository(), Project::repository());
    let inside = project.root.join(std::ffi::OsStr::from_bytes(b"part\xff"));
    std::fs::rename(&part.root, &inside).unwrap();
    project.commit();
    project.record("", &[PASS], 0, 0);
    assert_eq!(project.blockers(), "");
    std::fs::write(inside.join("till.py"), "CAP = 6\n").unwrap();
    assert_eq!(project.blockers(), "other-code");
    project.record("", &[PASS], 0, 1);
    std::fs::write(inside.join("till.py"), "CAP = 7\n").unwrap();
    assert_eq!(project.blockers(), "other-code");
}

#[test]
fn a_run_of_only_the_test_that_failed_does_not_stand_for_the_run_of_them_all() {
    let project = Project::repository();
    project.record("", &[PASS, FAIL], 1, 1);
    project.write("till.py", "CAP = 6\n");
    project.commit();
    let last_failed = r#"printf %s "$REPORT" > junit.xml # --lf"#;
    project.script("unit --report junit.xml", last_failed, &junit(&[("b", "")]), 0);
    assert_eq!(project.blockers(), "other-code");
    project.record("", &[PASS, ("b", "")], 0, 0);
    assert_eq!(project.blockers(), "");
}

#[test]
fn a_new_test_does_not_let_a_filtered_run_stand_for_the_run_of_them_all() {
    // The first leaves out a failure, and the second has fewer tests.
    for (all, exit) in [(&[PASS, FAIL][..], 1), (&[PASS, ("b", ""), ("c", "")], 0)] {
        let project = Project::repository();
        project.record("", all, exit, exit);
        project.write("till.py", "CAP = 6\n");
        project.commit();
        let filtered = r#"printf %s "$REPORT" > junit.xml # -k"#;
        project.script("unit --report junit.xml", filtered, &junit(&[PASS, ("new", "")]), 0);
        assert_eq!(project.blockers(), "other-code");
        project.record("", &[PASS, ("b", ""), ("c", ""), ("new", "")], 0, 0);
        assert_eq!(project.blockers(), "");
    }
}

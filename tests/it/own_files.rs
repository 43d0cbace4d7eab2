//! `run`, `clean` and `init` leave the user's own files as they are.

use crate::project::*;
use crate::recorder::*;

// Verifies: PB-R47
#[test]
fn a_run_that_was_recorded_by_hand_is_never_removed() {
    for folder in ["linux", "run-20260101-000000-0123456789"] {
        let project = Project::repository();
        let (folder, commit) = (format!("data/suites/unit/{folder}"), project.commit());
        let record =
            format!("format = 'proofbook.run/v1'\nran_at = {AS_OF}\nexit = 0\ncommit = '{commit}'");
        project.write(&format!("{folder}/run.toml"), record);
        project.write(&format!("{folder}/junit.xml"), junit(&[PASS]));
        project.write(&format!("{folder}/minutes.md"), "Mine.");
        let before = files(&project.root.join(&folder));
        project.write("till.py", "CAP = 6\n");
        assert_holds(&project.run("clean", 0).out, &["Removed 0 runs", &folder]);
        assert_holds(&project.run(&format!("clean --run {folder}"), 2).err, &["`exclude`"]);
        assert!(files(&project.root.join(&folder)) == before);
        assert_eq!(project.blockers(), "other-code");
    }
}

// Verifies: PB-R47
#[test]
fn a_removed_run_takes_only_its_own_files_with_it_and_blocks_no_more() {
    let project = Project::repository().with(".gitignore", "/book\njunit.xml\n");
    project.record("", &[PASS, FAIL], 1, 1);
    let folder = project.run_folders().remove(0);
    assert!(project.has(&format!("{folder}/.gitignore")));
    project.write(&format!("{folder}/minutes.json"), "{}");
    project.write(&format!("{folder}/shots/till.png"), "Mine.");
    project.record("", &[PASS], 0, 0);
    assert_holds(&project.run(&format!("clean --run {folder}"), 0).out, &[&folder, "your own"]);
    let left: Vec<_> = files(&project.root.join(&folder)).into_keys().collect();
    assert_eq!(left, [".proofbook-replaced", "minutes.json", "shots/till.png"].map(String::from));
    assert_eq!(project.blockers(), "");
    assert_lacks(&project.run("clean", 0).out, &["your own"]);
}

// Verifies: PB-R47
#[test]
fn a_stored_report_that_someone_has_edited_is_kept_and_no_longer_read() {
    let project = Project::repository();
    project.record("", &[FAIL], 1, 1);
    let folder = project.run_folders().remove(0);
    let edited = junit(&[FAIL]) + "<!-- Mine. -->";
    project.write(&format!("{folder}/junit.xml"), &edited);
    project.record("", &[PASS], 0, 0);
    assert_holds(
        &project.run("gate", 1).out,
        &["altered after the run", "proofbook clean --run run-"],
    );
    project.run(&format!("clean --run {folder}"), 0);
    assert_eq!(project.read(&format!("{folder}/.proofbook-edited-junit.xml")), edited);
    assert_eq!(project.blockers(), "");
}

#[test]
fn run_works_wherever_the_other_evidence_is() {
    for data in ["'evidence'", "'evidence/*.toml'", "'evidence', 'data/suites/other'"] {
        let project = Project::repository()
            .configured(&format!("[proofbook]\nany-commit = ['suite/other']\ndata = [{data}]"))
            .with("evidence/links.toml", link(UNIT, "*", "A-R1"))
            .with("data/suites/other/junit.xml", junit(&[PASS]));
        project.record("", &[FAIL], 1, 1);
        assert_eq!(project.blockers(), "failed");
        assert_holds(&project.record("", &[PASS, ("b", "")], 0, 0), &["Flaky", "c::b"]);
        assert_eq!((project.blockers(), project.standing()), ("".into(), "passing".into()));
    }
}

#[test]
fn init_adds_what_is_missing_to_the_end_of_gitignore_once() {
    for (old, settings, added) in [
        ("# Mine\r\n*.pem", "", "\r\n/book\r\n/data/*/*/run-*/\r\n"),
        ("book/\n", "", "/data/*/*/run-*/\n"),
        ("/data\n", "[build]\nbuild-dir = 'out/site[1]'", "/out/site\\[1\\]\n"),
    ] {
        let project = Project::repository().configured(settings).with(".gitignore", old);
        let first = added.split_whitespace().next().unwrap();
        assert_holds(&project.run("init", 0).out, &["updated  .gitignore", first]);
        assert_holds(&project.run("init", 0).out, &["kept     .gitignore"]);
        assert_eq!(project.read(".gitignore"), format!("{old}{added}"));
    }
}

#[test]
fn init_leaves_runs_that_are_committed_and_a_gitignore_that_git_cannot_read() {
    let project = Project::repository();
    project.record("", &[PASS], 0, 0);
    project.commit();
    project.run("init", 0);
    assert_lacks(&project.read(".gitignore"), &["run-"]);

    let wide = b"\xff\xfea\0\n\0";
    let project = Project::repository().with(".gitignore", wide);
    assert_holds(&project.run("init", 0).err, &["UTF-8", "/book and /data/*/*/run-*/"]);
    assert_eq!(std::fs::read(project.root.join(".gitignore")).unwrap(), wide);
}

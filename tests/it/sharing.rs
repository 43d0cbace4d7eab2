//! `push` and `pull` in one repository.

use std::process::Stdio;

use crate::project::*;
use crate::remotes::*;
use crate::stand_in::SAVED;

fn history(project: &Project, test: &str) -> String {
    project.build_today().check(UNIT, test, "history")
}

// Verifies: PB-R56
#[test]
fn a_pushed_run_counts_in_a_fresh_clone_for_its_own_code_only() {
    let project = Project::shared();
    assert_holds(&project.run("pull", 0).out, &["No evidence of this project has been pushed"]);
    assert_holds(
        &project.run("push", 0).out,
        &["Nothing new", "no run of this commit for suite/unit"],
    );
    project.run("run", 0);
    let state =
        || ["status --porcelain", "for-each-ref", "count-objects"].map(|line| project.git(line));
    let (before, index) = (state(), std::fs::read(project.root.join(".git/index")).unwrap());
    assert_holds(&project.run("push", 0).out, &["Pushed 1 run and the tests' history"]);
    assert_holds(&project.run("pull", 0).out, &["Pulled 1 run"]);
    assert_eq!(std::fs::read(project.root.join(".git/index")).unwrap(), index);
    assert_eq!((state(), project.roles()), (before, "counts".into()));
    let tip = project.in_remote(&format!("rev-parse {BRANCH}"));
    assert_holds(&project.run("push", 0).out, &["Nothing new"]);
    assert_eq!(project.in_remote(&format!("rev-parse {BRANCH}")), tip);

    let job = project.job("");
    assert_eq!(job.blockers_today(), "missing-evidence no-evidence");
    job.run("pull", 0);
    assert_eq!((job.blockers_today(), job.git("status --porcelain")), ("".into(), "".into()));
    assert_holds(&job.steered("run", &[], 0), &["Skipped suite/unit"]);
    job.write("till.py", "CAP = 6\n");
    assert_eq!(job.blockers_today(), "missing-evidence no-evidence");
}

// Verifies: PB-R58
#[test]
fn a_run_of_uncommitted_code_is_pushed_only_once_that_code_is_committed() {
    for file in ["tax.py", "till.py"] {
        let project = Project::shared().with(file, "RATE = 1\n");
        project.run("run", 0);
        assert_holds(
            &project.run("push", 1).out,
            &["Not pushed", &format!("the commit lacks: {file}.")],
        );
        assert_eq!(project.pulled("").blockers_today(), "missing-evidence no-evidence");
        project.publish();
        project.run("push", 0);
        assert_eq!(project.pulled("").blockers_today(), "");
    }
}

// Verifies: PB-R58
#[test]
fn a_job_that_only_pushes_refuses_a_run_that_had_untracked_code() {
    let project = Project::shared().with("generated.py", "RATE = 1\n");
    let said = project.steered("run", &[("CI_PIPELINE_ID", "1"), ("CI_JOB_NAME", "test")], 0);
    assert_holds(&said, &["will refuse this run", "generated.py"]);
    let job = project.job("");
    for (path, bytes) in files(&project.root.join("data")) {
        job.write(&format!("data/{}", path.display()), bytes);
    }
    assert_holds(&job.run("push", 1).out, &["1 untracked file of code that this checkout lacks"]);
    assert_eq!(project.in_remote("branch"), "* main");
}

#[test]
fn a_report_is_pushed_only_as_it_was_stored_and_redacted() {
    let project = Project::shared().with("tests.txt", "a ok\nb bad\n");
    project.publish();
    let leak = "sed -i.old \"s/one short/refused $PARTNER password=hunter2hunter2 member 4711/\" junit.xml; rm junit.xml.old";
    project.steered("run", &[("THEN", leak), ("PARTNER", "Xk29fLq7Zt4m")], 1);
    let run = &project.run_folders()[0];
    project.write(&format!("{run}/notes.txt"), "private");
    project.write("data/suites/other/junit.xml", junit(&[PASS]));
    project.write("book.toml", format!("[proofbook]\nredact = ['member \\d+']\n{SAVED}"));
    assert_holds(&project.run("push", 1).out, &["junit.xml", "looks like a credential"]);
    // The run is there without its report, so that no other run's pass can hide its failure.
    assert_eq!(
        (project.on_branch("runs/").len(), project.pulled("").blockers_today()),
        (2, "incomplete-run no-evidence".into())
    );

    project.git("checkout book.toml");
    project.steered("push", &[("PARTNER", "Xk29fLq7Zt4m")], 0);
    let job = project.pulled("");
    assert_eq!((project.on_branch("runs/").len(), job.blockers_today()), (3, "failed".into()));
    assert!(["Xk29", "hunter2", "private"].iter().all(|secret| !job.holds(".proofbook", secret)));
    project.write(&format!("{run}/junit.xml"), junit(&[PASS]));
    assert_holds(&project.run("push", 1).out, &["was altered after the run"]);
    assert_eq!(project.pulled("").blockers_today(), "failed");
}

// Verifies: PB-R55
#[test]
fn pushes_that_race_lose_nothing() {
    let envs = ["a", "b", "c", "d", "e"];
    let expected = envs.map(|env| format!("'suite/unit@{env}'")).join(", ");
    let project =
        Project::shared().configured(&format!("[proofbook]\nexpect = [{expected}]\n{SAVED}"));
    project.publish();
    let jobs = envs.map(|env| {
        let job = project
            .job("")
            .with("data/sweeps/s.json", sweep(&today(), &[&format!("{env} check-failed")]));
        job.run(&format!("run --env {env}"), 0);
        job
    });
    let pushes =
        jobs.each_ref().map(|job| job.command("push").stdout(Stdio::null()).spawn().unwrap());
    assert!(
        pushes.map(|mut push| push.wait().unwrap().success()).iter().all(|has_pushed| *has_pushed)
    );
    let report = project.pulled("").build_today();
    assert_eq!(
        (report.codes("block"), report.0["subjects"].as_array().unwrap().len()),
        ("".into(), 6)
    );
    assert_holds(&jobs[4].run("push", 0).out, &["Nothing new"]);
}

#[test]
fn history_grows_by_one_for_each_new_run_of_the_default_branch() {
    let project = Project::shared();
    for (version, failing) in ["", "b", ""].into_iter().enumerate() {
        project.job("").ship(version, failing);
    }
    let job = project.pulled("");
    job.run("push", 0);
    assert_eq!([history(&job, "c::a"), history(&project.pulled(""), "c::b")], ["PPP", "PFP"]);

    job.git("switch -qc topic");
    job.write("till.py", "CAP = 1\n");
    job.commit();
    job.steered("run", &[("FAIL", "a")], 1);
    job.run("push", 0);
    job.git("switch -q --detach");
    job.run("push", 0);
    assert_eq!([history(&job, "c::a"), history(&project.pulled(""), "c::a")], ["PPPF", "PPP"]);

    // A push that lacks a test does not wipe that test's history.
    let job = project.job("").with("till.py", "CAP = 2\n");
    job.publish();
    job.steered("run", &[("DROP", "b")], 0);
    job.run("push", 0);
    job.ship(9, "");
    assert_eq!(history(&project.pulled(""), "c::b"), "PFPP");
}

#[test]
fn a_failure_on_the_branch_stands_until_a_rerun_passes_or_someone_drops_it() {
    let project = Project::shared();
    project.steered("run unit --env odd", &[("FAIL", "b")], 1);
    project.run("push", 0);
    let job = project.pulled("");
    job.run("run", 0);
    assert_eq!(job.blockers_today(), "failed");
    let id = project.run_folders()[0].rsplit('/').next().unwrap().to_owned();
    assert_holds(&job.run(&format!("clean --run {id}"), 2).err, &[&format!("push --drop {id}")]);
    assert_holds(&job.run("push --drop run-0", 2).err, &["the evidence branch has no `run-0`"]);

    let rerun = project.pulled("");
    rerun.run("run unit --env odd", 0);
    assert_eq!(["block", "notice"].map(|level| rerun.gate_today().codes(level)), ["", "flaky"]);
    assert_holds(&job.run(&format!("push --drop {id}"), 0).out, &[&format!("Removed {id}")]);
    // The checkout that made the run still has it.
    assert_holds(&project.run("push", 0).out, &["Nothing new"]);
    assert_eq!([job.blockers_today(), project.pulled("").blockers_today()], ["", ""]);
}

#[test]
fn pull_does_not_undo_clean_or_bring_back_a_removed_suite() {
    let project = Project::shared();
    project.script(
        "old --report junit.xml",
        r#"printf %s "$REPORT" > junit.xml"#,
        &junit(&[PASS]),
        0,
    );
    project.run("push", 0);
    project.ship(1, "");
    assert_eq!(project.blockers_today(), "other-code");
    project.run("clean", 0);
    project.run("pull", 0);
    assert_holds(&project.run("clean", 0).out, &["Removed 0 runs of other code.\n"]);
    assert_eq!([project.blockers_today(), project.pulled("").blockers_today()], ["", ""]);

    project.write("book.toml", SAVED.replace(".unit", ".renamed"));
    project.write("data/links.toml", "");
    project.ship(1, "");
    assert_eq!(project.pulled("").blockers_today(), "");
}

#[test]
fn a_suite_under_any_commit_counts_by_its_newest_pulled_run() {
    let project =
        Project::shared().configured(&format!("[proofbook]\nany-commit = ['suite/unit']\n{SAVED}"));
    project.ship(1, "b");
    project.ship(2, "");
    project.write("till.py", "CAP = 3\n");
    project.publish();
    assert_eq!(project.pulled("").blockers_today(), "");

    project.git("switch -qc topic");
    project.write("till.py", "CAP = 4\n");
    project.commit();
    project.steered("run unit", &[("FAIL", "b")], 1);
    assert_holds(&project.run("push", 0).out, &["Nothing new", "Kept here"]);
    assert_eq!(project.pulled("").blockers_today(), "");
}

#[test]
fn push_and_pull_find_the_project_from_a_subfolder() {
    let project = Project::shared();
    project.steered("run", &[("FAIL", "b")], 1);
    let job = project.job("");
    for (checkout, line) in [(&project, "push"), (&job, "pull")] {
        assert!(
            checkout
                .command(line)
                .current_dir(checkout.root.join("content"))
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    assert_eq!(job.blockers_today(), "failed");
}

#[test]
fn diff_finds_the_runs_and_the_sweeps_of_the_base() {
    let project =
        Project::shared().with("data/sweeps/s.json", sweep(&today(), &["shop check-failed"]));
    project.write(".git/info/exclude", "/data/sweeps\n");
    project.ship(1, "");
    let job = project.pulled("").with("tests.txt", "a ok\nb bad\n");
    job.git("switch -qc topic");
    job.run("run", 1);
    let out = job.run("diff main", 1).out;
    assert_holds(&out, &["Now blocked, and was ready"]);
    assert_lacks(&out, &["not compared", "service/shop"]);
}

// Verifies: PB-R56
#[test]
fn a_release_gives_the_same_answer_as_of_its_day() {
    let project = Project::shared();
    let day = day_in(-3);
    project.run("run", 0);
    let record = format!("{}/run.toml", project.run_folders()[0]);
    project.write(
        &record,
        project
            .read(&record)
            .replace(&format!("\"{}", today()), &format!("\"{day}"))
            .replace(&format!("= {}", today()), &format!("= {day}")),
    );
    project.git("tag v1");
    project.git("push -q origin v1");
    project.run("push", 0);
    let hashes = |project: &Project| {
        project.run(&format!("build --as-of {day}"), 0);
        let report: serde_json::Value =
            serde_json::from_str(&project.read("book/report/report.json")).unwrap();
        let mut all: Vec<_> = report["evidence"]
            .as_array()
            .unwrap()
            .iter()
            .map(|file| plain(&file["sha256"]))
            .collect();
        all.sort();
        (report["release"]["ready"].clone(), all)
    };
    let signed = hashes(&project);
    let commands = format!(
        "git checkout {}\nproofbook pull\nproofbook build --as-of {day}",
        project.git("rev-parse HEAD")
    );
    assert_holds(&project.text("report/record.html"), &[&commands]);

    project.write("data/sweeps/later.json", sweep(&today(), &["shop check-passed"]));
    project.steered("run unit", &[("FAIL", "b")], 1);
    project.run("push", 0);
    let audit = project.pulled("--branch=v1");
    assert_eq!((hashes(&audit), &signed.0), (signed.clone(), &true.into()));
    assert_eq!(audit.blockers_today(), "blind failed");
}

// Verifies: PB-R55
#[test]
fn the_branch_keeps_twenty_versions_of_the_code_and_those_of_every_tag_and_branch() {
    let project = Project::shared();
    project.in_remote("config uploadpack.allowFilter true");
    project.ship(0, "");
    // The tag comes after the push, on a later commit with the same code, which no shallow job ever has.
    project.write("content/more.md", "# More\n");
    project.commit();
    project.git("tag -am Release v1");
    project.ship(1, "b");
    project.git("push -q origin HEAD:refs/heads/support");
    (2..20).for_each(|version| project.ship(version, ""));
    (20..=22).for_each(|version| project.job("").ship(version, ""));
    assert_eq!(project.on_branch("run.toml").len(), 22);
    assert_eq!(project.in_remote(&format!("rev-list --count {BRANCH}")), "1");
    assert_eq!(
        ["v1", "support"].map(|at| project.pulled(&format!("--branch={at}")).blockers_today()),
        ["", "failed"]
    );
}

#[test]
fn reruns_of_one_code_do_not_pile_up_and_no_standing_failure_goes() {
    let project = Project::shared();
    project.steered("run", &[("FAIL", "b")], 1);
    for _ in 0..8 {
        project.steered("run unit", &[("SKIP", "b")], 1);
    }
    project.run("push", 0);
    assert_eq!(
        (project.on_branch("run.toml").len(), project.pulled("").blockers_today()),
        (7, "failed".into())
    );
    assert_holds(&project.run("push", 0).out, &["Nothing new"]);
}

#[test]
fn the_failure_that_makes_a_test_flaky_stays_on_the_branch() {
    let project = Project::shared();
    project.steered("run", &[("FAIL", "b")], 1);
    (0..8).for_each(|_| drop(project.run("run unit", 0)));
    project.run("push", 0);
    assert_eq!(project.on_branch("run.toml").len(), 7);
    assert_eq!(project.pulled("").gate_today().codes("notice"), "flaky");
}

#[test]
fn two_projects_of_one_repository_keep_their_evidence_apart() {
    let project = Project::shared()
        .with(".gitignore", "book\njunit.xml\nrun-*/\nsweeps/\n")
        .with("docs/book.toml", format!("{SAVED}dir = '..'\n"))
        .with("docs/README.md", "# Docs\n")
        .with("data/sweeps/s.json", sweep(&today(), &["shop check-failed"]));
    project.ship(1, "b");
    project.run("run --root docs", 0);
    project.run("push --root docs", 0);
    let job = project.pulled("");
    job.run("pull --root docs", 0);
    assert_eq!(
        [job.blockers_today(), job.gate(&format!("docs --as-of {}", today())).codes("block")],
        ["failed", ""]
    );
    assert!(
        job.has(".proofbook/evidence/sweeps/s.json") && !job.has("docs/.proofbook/evidence/sweeps")
    );
}

#[test]
fn git_archive_of_the_branch_still_gives_only_a_folder_of_sweeps() {
    let project = Project::shared();
    project.ship(1, "");
    project
        .in_remote(&format!("archive -o {} {BRANCH}", project.root.join("branch.tar").display()));
    let mut archive =
        tar::Archive::new(std::fs::File::open(project.root.join("branch.tar")).unwrap());
    let names: Vec<_> = archive
        .entries()
        .unwrap()
        .map(|entry| entry.unwrap().path().unwrap().display().to_string())
        .collect();
    assert_eq!(names[1..], ["sweeps/", "sweeps/README.md"]);
}

#[test]
fn the_history_of_a_published_report_can_move_to_the_branch() {
    let project = Project::shared();
    project.steered("run", &[("FAIL", "b")], 1);
    project.build_today();
    project.write("till.py", "CAP = 6\n");
    project.publish();
    project.run("run", 0);
    project.run("push --previous book/report/report.json", 0);
    assert_eq!(history(&project.pulled(""), "c::b"), "FP");
}

#[test]
fn an_abandoned_experiment_does_not_fail_the_push() {
    let project = Project::shared().with("till.py", "CAP = 6\n");
    project.run("run unit --report junit.xml -- sh runner.sh tests.txt a", 0);
    project.git("checkout till.py");
    assert_holds(&project.run("push", 1).out, &["till.py"]);
    project.run("run", 0);
    assert_holds(&project.run("push", 0).out, &["Pushed 1 run and"]);
}

#[test]
fn an_annotation_points_at_the_test_and_never_at_an_ignored_report() {
    let project = Project::shared().with("tests.txt", "a bad\nb bad\n");
    let placed = "sed -i.old \"s/name='a'/& file='till.py' line='7'/\" junit.xml; rm junit.xml.old";
    project.steered("run", &[("THEN", placed)], 1);
    let out = project.run(&format!("gate --format github --as-of {}", today()), 1).out;
    assert_holds(
        &out,
        &[
            "::error file=till.py,line=7,title=failed::suite/unit · c::a",
            "::error title=failed::suite/unit · c::b",
        ],
    );
}

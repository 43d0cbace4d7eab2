//! Which code a pushed sweep counts for.

use std::process::Command;

use crate::project::*;

const PLAN: &str = "subject = 'service/fees'\nroot = '..'\nexclude = ['.git']\n\n\
    [[check]]\nid = 'cap'\nrun = 'sh check.sh'\nknown-bad = 'echo down > db.txt'\n";
/// The check is blind while the service ignores its database.
const CACHED: &str = "echo soup\n";
const HONEST: &str = "cat db.txt\n";

/// A project whose one check is blind or not, as `service` makes it. The project has no remote yet.
fn with_plan(service: &str) -> Project {
    let project = Project::with_saved_suite()
        .configured("[proofbook]\nplans = ['plans/*.toml']\n")
        .with("plans/fees.toml", PLAN)
        .with("data/links.toml", "")
        .with("check.sh", "sh service.sh | grep -q soup\n")
        .with("db.txt", "soup\n")
        .with("service.sh", service)
        .with(".gitignore", "/book\n/data/sweeps\n");
    project.commit();
    project
}

fn published(service: &str) -> Project {
    let project = with_plan(service);
    project.publish_beside(&project, "spec");
    project
}

fn prove(project: &Project) {
    project.command("prove -o data/sweeps/").output().unwrap();
}

/// Publishes `service` in a commit that is dated an hour from now.
fn publish_later(project: &Project, service: &str) {
    project.write("service.sh", service);
    let later = jiff::Timestamp::now().as_second() + 3600;
    let mut git = Command::new("git");
    git.args("-c user.name=Test -c user.email=test@example.org commit -qam later".split(' '));
    git.env("GIT_COMMITTER_DATE", format!("{later} +0000")).env("GIT_CONFIG_GLOBAL", "/dev/null");
    assert!(git.current_dir(&project.root).status().unwrap().success());
    project.git("push -q --tags origin HEAD:refs/heads/main");
}

#[test]
fn a_sweep_of_uncommitted_code_is_pushed_once_that_code_is_on_the_default_branch() {
    let project = published(CACHED);
    project.git("tag v1");
    prove(&project);
    project.run("push", 0);
    project.write("service.sh", HONEST);
    let in_ci = project.steered("prove -o data/sweeps/", &[("CI", "true")], 0);
    assert_holds(&in_ci, &["have git ignore them: service.sh."]);
    assert_holds(
        &project.run("push", 1).out,
        &["It tried code that the commit lacks: service.sh."],
    );
    assert_eq!(project.pulled("").blockers_today(), "blind");

    project.publish();
    assert_holds(&project.run("push", 0).out, &["Pushed 1 sweep"]);
    assert_eq!(["", "--branch=v1"].map(|at| project.pulled(at).blockers_today()), ["", "blind"]);
}

#[test]
fn a_sweep_of_an_unpublished_branch_stays_where_it_was_made() {
    let project = published(HONEST);
    prove(&project);
    project.run("push", 0);
    for switch in ["switch -qc topic", "switch -q --detach"] {
        let job = project.job("").with("service.sh", CACHED);
        job.git(switch);
        job.commit();
        prove(&job);
        assert_holds(&job.run("push", 0).out, &["Nothing new", "Kept here"]);
        job.git("switch -q main");
        assert_holds(&job.run("push", 0).out, &["Nothing new", "Kept here"]);
    }
    assert_eq!(project.pulled("").blockers_today(), "");
}

#[test]
fn a_tag_takes_no_proof_from_later_code_and_gives_none_to_it() {
    for (then, now, blockers) in [(CACHED, HONEST, ["blind", ""]), (HONEST, CACHED, ["", "blind"])]
    {
        let project = published(then);
        project.git("tag v1");
        prove(&project);
        publish_later(&project, now);
        prove(&project);
        project.run("push", 0);
        let answers = || ["--branch=v1", ""].map(|at| project.pulled(at).blockers_today());
        assert_eq!(answers(), blockers);

        let again = project.job("--branch=v1");
        prove(&again);
        assert_holds(&again.run("push", 0).out, &["Pushed 1 sweep"]);
        assert_eq!(answers(), blockers);
    }
}

#[test]
fn a_branch_takes_no_proof_from_commits_that_it_lacks() {
    let project = published(CACHED);
    let old = project.git("rev-parse HEAD");
    prove(&project);
    project.write("service.sh", HONEST);
    project.publish();
    prove(&project);
    project.run("push", 0);
    project.remove("data/sweeps");
    project.git(&format!("switch -qc hotfix {old}"));
    project.commit();
    project.run("pull", 0);
    assert_eq!(project.blockers_today(), "blind");

    // A shallow clone has neither commit that was swept.
    project.git("push -q origin hotfix");
    project.git("switch -q --detach origin/main");
    project.commit();
    project.git("tag v2");
    project.publish();
    let blockers =
        ["hotfix", "v2"].map(|at| project.pulled(&format!("--branch={at}")).blockers_today());
    assert_eq!(blockers, ["blind", ""]);

    let one_branch = project.job("--branch=hotfix");
    one_branch.git("fetch -q --unshallow");
    one_branch.run("pull", 0);
    assert_eq!(one_branch.blockers_today(), "blind");
}

#[test]
fn a_sweep_of_a_published_side_branch_counts_at_its_own_commit_alone() {
    let project = published(CACHED);
    prove(&project);
    project.run("push", 0);
    let job = project.job("").with("service.sh", HONEST);
    job.git("switch -qc support");
    job.commit();
    job.git("push -q origin support");
    prove(&job);
    job.run("push", 0);
    publish_later(&project, "echo soup # still\n");
    assert_eq!(
        ["--branch=support", ""].map(|at| project.pulled(at).blockers_today()),
        ["", "blind"]
    );

    job.git("push -q origin :support");
    project.run("push", 0);
    assert_eq!(project.on_branch("-sweep.json").len(), 1);
}

#[test]
fn only_another_tool_s_sweep_is_searched_for_the_values_of_the_pushing_job() {
    let project = published(HONEST);
    prove(&project);
    let commit = project.git("rev-parse HEAD");
    let variables = [("IMAGE_TAG", &*commit), ("PARTNER", "Xk29fLq7Zt4m")];
    project.steered("push", &variables, 0);
    project.write(
        "data/sweeps/other.json",
        sweep(&crate::remotes::today(), &["Xk29fLq7Zt4m check-failed"]),
    );
    project.steered("push", &variables, 1);
    assert_eq!(["-sweep.json", "other.json"].map(|name| project.on_branch(name).len()), [1, 0]);
}

#[test]
fn a_dropped_sweep_is_not_pushed_again() {
    let project = published(CACHED);
    prove(&project);
    project.run("push", 0);
    let sweep = project.on_branch("-sweep.json").remove(0);
    project.job("").run(&format!("push --drop {sweep}"), 0);
    project.run("push", 0);
    assert_eq!(project.on_branch("-sweep.json"), [""; 0]);
}

#[test]
fn one_repository_s_proof_does_not_hide_another_s_blind_check() {
    let spec = Project::shared().configured(
        "[proofbook.repository.bar]\nurl = '../bar'\n[proofbook.repository.shop]\nurl = '../shop'\n",
    );
    for (name, service) in [("shop", CACHED), ("bar", HONEST)] {
        let other = with_plan(service);
        other.publish_beside(&spec, name);
        prove(&other);
        other.run("push", 0);
    }
    spec.run("pull", 0);
    let message = plain(&spec.gate_today().finding("unreadable-evidence")["message"]);
    assert_holds(&message, &["shop/plans/fees.toml", "bar/plans/fees.toml has the check `cap`"]);
}

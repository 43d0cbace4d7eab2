//! What users have stored must open in every later release. Never edit `tests/stored`: add to it.

use std::path::Path;

use crate::project::*;

fn version_1() -> Project {
    stored("v1")
}

fn stored(name: &str) -> Project {
    let stored = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name));
    stored.iter().fold(Project::empty(), |project, (path, bytes)| {
        project.with(path.to_str().unwrap(), bytes)
    })
}

/// The stored project `name`, after it has pulled an evidence branch whose files are in the stored folder `branch`.
#[cfg(unix)]
fn pulling(name: &str, branch: &str) -> Project {
    let (project, branch) = (stored(name), stored(branch));
    drop(std::fs::remove_dir_all(project.root.join("data/sweeps")));
    for repository in [&project, &branch] {
        repository.git("init -q");
    }
    project.publish_beside(&project, "spec");
    branch.commit();
    branch.git(&format!(
        "push -q {} HEAD:refs/heads/proofbook-evidence",
        project.remote("spec").display()
    ));
    project.run("pull", 0);
    project
}

// Verifies: PB-R34
#[cfg(unix)]
#[test]
fn a_version_1_evidence_branch_opens_whole_and_stays_whole_after_a_push() {
    let subjects = |project: &Project| {
        project.run("build --as-of 2026-12-27", 0);
        let report: serde_json::Value =
            serde_json::from_str(&project.read("book/report/report.json")).unwrap();
        let checks = report["subjects"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|subject| subject["assertions"].as_array().unwrap());
        checks.map(|check| format!("{} {}", check["id"], check["state"])).collect::<Vec<_>>()
    };
    // The pipelines of version 1 kept the folder `data/sweeps` as the folder `sweeps` of the branch.
    let (expected, project) = (subjects(&stored("plans-v1")), pulling("plans-v1", "plans-v1/data"));
    assert!(expected.iter().any(|check| check.contains("proved")), "{expected:?}");
    assert_eq!(subjects(&project), expected);
    project.write("data/sweeps/later.json", sweep("2026-12-30", &["later check-failed"]));
    assert_holds(&project.run("push", 0).out, &["Pushed 1 sweep"]);
    assert_eq!(subjects(&project.pulled("")), expected);
}

// Verifies: PB-R34
#[cfg(unix)]
#[test]
fn a_version_2_evidence_branch_gives_its_runs_and_its_history() {
    let project = pulling("branch-v2/project", "branch-v2/branch");
    project.run("build --as-of 2027-01-01", 0);
    let report = Report(serde_json::from_str(&project.read("book/report/report.json")).unwrap());
    assert_eq!(
        [report.codes("block"), report.check(UNIT, "till::adds_up", "state history")],
        ["", "passed FP"]
    );
}

// Verifies: PB-R34
#[test]
fn a_version_1_snapshot_and_report_open_whole() {
    let project = version_1();
    project.run("build -d now", 0);
    for old in ["data/history/first.json", "report.json"] {
        assert_holds(
            &project.run(&format!("diff {old} now/report/report.json"), 0).out,
            &["No change was found", "Settings were not compared"],
        );
    }
    project.remove("data/plugins");
    assert_eq!(project.gate("").finding("vanished-check")["count"], 2);
}

// Verifies: PB-R34
#[test]
fn version_1_red_proofs_and_accepted_wording_still_count() {
    let project = version_1();
    let report = project.build(0);
    assert_eq!(
        ["json", "csv"].map(|name| report.check(
            &format!("service/{name}"),
            "smoke",
            "outcome red_proof freshness"
        )),
        ["passed proved current", "null blind current"]
    );
    let standings = |report: Report| {
        ["A-R1", "A-R2"].map(|id| plain(&report.entry("requirements", id)["standing"]))
    };
    assert_eq!(standings(report), ["passing", "passing"]);
    project.write("content/rules.md", project.read("content/rules.md").replace("MUST", "MAY"));
    assert_eq!(standings(project.build(0)), ["suspect", "suspect"]);
}

// Verifies: PB-R34
#[test]
fn a_version_1_manifest_still_says_which_files_are_ours() {
    let project = version_1()
        .with("book/index.html", "old")
        .with("book/gone.html", "old")
        .with("book/theirs.html", "theirs");
    project.write("book/.proofbook-manifest.json", project.read("manifest.json"));
    project.build(0);
    assert!(!project.has("book/gone.html") && project.has("book/theirs.html"));
}

/// The commit of the record is not in the new repository, so only the hash of the code can match.
#[cfg(unix)]
// Verifies: PB-R34
#[test]
fn a_version_1_record_of_a_run_still_names_the_same_code() {
    let project = stored("run-v1");
    project.git("init -q");
    project.git("remote add origin https://forge.example/team/shop.git");
    project.commit();
    project.run("build --as-of 2026-12-27", 0);
    let report: serde_json::Value =
        serde_json::from_str(&project.read("book/report/report.json")).unwrap();
    let fields =
        ["env", "shard", "exit", "state", "same_code"].map(|key| plain(&report["runs"][0][key]));
    assert_eq!(fields, ["linux", "1/1", "0", "complete", "true"]);
    assert_holds(
        &project.run("diff data/history/runs.json book/report/report.json", 0).out,
        &["No change was found", "Settings were not compared"],
    );
    project.write("till.txt", "CAP = 6\n");
    assert_eq!(project.gate("--as-of 2026-12-27").codes("block"), "other-code");
}

/// The run was made with `rates.txt` untracked, and `check.sh` executable. Only hashes say so.
#[cfg(unix)]
// Verifies: PB-R34
#[test]
fn a_record_of_a_saved_suite_still_names_the_same_command_and_code() {
    let (project, blockers) =
        (stored("saved-run-v1"), |it: &Project| it.gate("--as-of 2026-12-31").codes("block"));
    project.git("init -q");
    project.commit();
    assert_eq!(blockers(&project), "other-code");
    project.git("update-index --chmod=+x check.sh");
    assert_eq!(blockers(&project), "");
    project.write("rates.txt", "changed");
    assert_eq!(blockers(&project), "other-code");
}

/// If a fingerprint were made in another way, every stored proof would end. Trackers store the key.
// Verifies: PB-R35
#[test]
fn version_1_fingerprints_still_match_their_checks_and_a_finding_has_the_same_key() {
    let project = stored("plans-v1");
    let gate = project.gate("--as-of 2026-12-27");
    let findings: Vec<_> = gate.findings().iter().map(|it| [&it["code"], &it["key"]]).collect();
    // Only `prove` has run the suite, so its report is missing.
    assert_eq!(findings, [["blind", "8a1c9b29aa5a870f"], ["missing-evidence", "fd8c31ba36b82663"]]);
    project.write("data/suites/count/junit.xml", junit(&[("a", "")]));
    assert_eq!(project.gate("--as-of 2026-12-27").codes("block"), "blind");
    project.write("conf/seed.txt", "two");
    assert_eq!(project.gate("--as-of 2026-12-27").codes("block"), "blind changed-check");
}

// Verifies: PB-R34
#[test]
fn a_version_1_history_is_carried_on() {
    let project = stored("history-v1").with(JUNIT, junit(&[("a", FAILURE)]));
    project.run("build --previous report.json", 0);
    let report = Report(serde_json::from_str(&project.read("book/report/report.json")).unwrap());
    assert_eq!(report.check(UNIT, "c::a", "history flips failing_since"), "PRSUFDD 1 2026-06-05");
}

/// If a digest were made in another way, the link and the constraint would no longer find their credentials.
// Verifies: PB-R34
#[test]
fn a_redacted_run_still_matches_the_rules_that_spell_out_its_credentials() {
    let report = stored("redacted-run-v1").gate("--as-of 2026-12-31");
    assert_eq!(report.codes("block"), "");
    assert_eq!(report.finding("failing-as-declared")["assertion"], "c::in[token=[redacted]]");
}

/// If `says` were made in another way, each stored declaration would turn into a failure.
// Verifies: PB-R34
#[test]
fn a_stored_says_still_excuses_the_failure_of_each_known_runner() {
    let gate = stored("says-v1").run("gate", 0).out;
    assert_holds(&gate, &["and 10 fail as declared."]);
}

// Verifies: PB-R34
#[test]
fn a_version_1_snapshot_says_that_its_wording_is_not_known() {
    let project = version_1();
    project.write("content/rules.md", project.read("content/rules.md").replace("MUST", "MAY"));
    project.build(0);
    assert_holds(
        &project.text("report/requirements/A-R1.html"),
        &["first", "wording is not known"],
    );
    assert_holds(
        &project.run("diff first --as-of 2026-06-30", 1).out,
        &["The old wording is not known."],
    );
}

/// If a stored hash were made in another way, every suite and declaration would seem to have changed.
// Verifies: PB-R34
#[test]
fn a_snapshot_s_wording_and_policy_still_compare_as_equal() {
    let project = stored("policy-v1");
    assert_holds(
        &project.run("diff 1.0 --as-of 2027-01-01", 0).out,
        &["◆ Still ready, with exceptions. Nothing changed"],
    );
    project.write("content/rules.md", project.read("content/rules.md").replace("capped", "low"));
    project.write("data/releases/1.0.toml", "goals = ['A-R2']");
    let said = project.run("diff 1.0 --as-of 2027-01-01", 1).out;
    assert_holds(&said, &["[-capped.-] {+low.+}", "no longer a goal of 1.0"]);
}

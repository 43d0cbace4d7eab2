//! What users have stored must open in every later release. Never edit `tests/stored`: add to it.

use std::path::Path;

use crate::project::*;

fn version_1() -> Project {
    let stored = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/v1"));
    stored.iter().fold(Project::empty(), |project, (path, bytes)| {
        project.with(path.to_str().unwrap(), bytes)
    })
}

#[test]
fn a_version_1_snapshot_and_report_open_whole() {
    let project = version_1();
    project.run("build -d now", 0);
    for old in ["data/history/first.json", "report.json"] {
        assert_holds(
            &project.run(&format!("diff {old} now/report/report.json"), 0).out,
            &["Nothing changed"],
        );
    }
    project.remove("data/plugins");
    assert_eq!(project.gate("").finding("vanished-check")["count"], 2);
}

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

use serde_json::Value;

use crate::project::*;

/// The kinds of change from one report to another, and whether `diff` calls that a regression.
fn diff(file: &str, old: &str, new: &str) -> String {
    let project = Project::new().with(file, old);
    project.run("snapshot --label old", 0);
    project.write(file, new);
    project.build(0);
    let output = project
        .command("diff data/history/old.json book/report/report.json --format json")
        .output()
        .unwrap();
    let diff: Value = serde_json::from_slice(&output.stdout).unwrap();
    let kinds: Vec<_> =
        diff["changes"].as_array().unwrap().iter().map(|it| plain(&it["kind"])).collect();
    format!("{} {}", output.status.code().unwrap(), kinds.join(" "))
}

#[test]
fn each_move_is_a_regression_or_not() {
    let [passed, failed, unproven] =
        ["passed", "failed", "unproven"].map(|outcome| proofs(&[proof("x", outcome)]));
    let known = proofs(&[declared("x")]);
    for (old, new, wanted) in [
        (&passed, &passed, "0 "),
        (&known, &known, "0 "),
        (&passed, &failed, "1 worse"),
        (&failed, &known, "1 new-declaration"),
        (&known, &known.replace("\"locked\"", "\"other\""), "1 new-declaration"),
        (&passed, &proofs(&[proof("y", "passed")]), "1 vanished added"),
        (&failed, &passed, "0 fixed"),
        (&failed, &unproven, "0 other"),
    ] {
        assert_eq!(diff(REPORT, old, new), wanted, "{old} to {new}");
    }
    assert_eq!(
        diff(JUNIT, &junit(&[("t", "<failure/>")]), &junit(&[("t", "<skipped/>")])),
        "1 vanished"
    );
    assert_eq!(
        diff(
            "data/s.json",
            &sweep(AS_OF, &["s check-failed"]),
            &sweep("2026-01-01", &["s check-failed"])
        ),
        "1 worse"
    );
}

#[test]
fn the_changes_page_puts_regressions_first_and_history_is_not_evidence() {
    let project = Project::new()
        .with("content/rules.md", rules(&["Old."]))
        .with(REPORT, proofs(&[proof("mended", "failed"), proof("dropped", "passed")]));
    project.run("snapshot --label z-first", 0);
    project.write("data/s.json", sweep(AS_OF, &["s check-passed"]));
    project.run("snapshot --label a-second", 0);
    project.write(REPORT, proofs(&[proof("mended", "passed")]));
    project.write("content/rules.md", rules(&["New."]));
    project.write(
        "data/waivers.toml",
        "[[waiver]]\ncode = 'blind'\nsubject = 'service/s'\nreason = 'Soon.'\nexpires = 2027-01-01",
    );
    let report = project.build(0);
    assert_eq!(
        (&*report.codes("block"), &report.finding("vanished-check")["assertion"]),
        ("", &"dropped".into())
    );
    let page = project.text("report/changes.html");
    let places =
        ["since a-second", "waivers", "Vanished", "Reworded", "Fixed", "z-first → a-second"]
            .map(|words| page.find(words).expect(words));
    assert!(places.is_sorted(), "{page}");
}

#[test]
fn the_trend_never_counts_a_stale_pass_as_good() {
    let report = junit(&[("t", "")]).replace("name='pytest'", "timestamp='2026-05-01'");
    let baselines = "service,assertion,method,observed,baseline,ran_at\n\
                     s,old,known-bad,not-tried,passed,2026-05-01\n\
                     s,undated,known-bad,not-tried,passed,\n";
    let project = Project::ready().with(JUNIT, report).with("data/s.csv", baselines);
    project.run("snapshot --label then --as-of 2026-05-02", 0);
    project.build(0);
    // The counts of good, declared, in doubt, bad and left out.
    assert_holds(&project.text("report/changes.html"), &["ready40000", "blocked20200"]);
}

#[test]
fn a_label_is_never_replaced_and_bad_snapshots_are_named() {
    let project = Project::ready()
        .with("cut.json", "{\"format\":")
        .with("future.json", "{\"format\": \"proofbook.snapshot/v2\"}");
    project.run("snapshot --label one", 0);
    let stored = project.read("data/history/one.json");
    assert_holds(
        &project.run("snapshot --label one --as-of 2026-07-01", 2).err,
        &["already a snapshot"],
    );
    assert_eq!(project.read("data/history/one.json"), stored);
    for (file, why, exit) in [
        ("gone.json", "does not exist", 2),
        ("cut.json", "cut short", 0),
        ("future.json", "Upgrade proofbook", 0),
    ] {
        assert_holds(&project.run(&format!("gate --previous {file}"), exit).err, &[file, why]);
        assert_holds(&project.run(&format!("diff {file} {file}"), 2).err, &[file, why]);
    }
}

#[test]
fn what_is_stored_is_read_back_even_when_data_lies_elsewhere() {
    let project = Project::new()
        .configured("[proofbook]\ndata = ['../results']")
        .with("../results/a.xml", junit(&[("a", ""), ("b", "")]));
    project.run("snapshot --label one", 0);
    project.write("../results/a.xml", junit(&[("a", "")]));
    assert_eq!(project.gate("").codes("notice"), "shrunk-suite unbound-evidence vanished-check");
}

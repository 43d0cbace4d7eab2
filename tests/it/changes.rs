use serde_json::{Value, json};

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
    let row = |gate: &str, good: usize, in_doubt: usize| {
        let (declared, bad, left_out) = (0, 0, 0);
        format!("{gate}{good}{declared}{in_doubt}{bad}{left_out}")
    };
    let (then, now) = (row("ready", 4, 0), row("blocked", 2, 2));
    assert_holds(&project.text("report/changes.html"), &[&then, &now]);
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

const MUTATIONS: &str = "data/suites/unit/mutation.json";
const RETRIED: &str = "<flakyFailure message='late'/>";

/// A report of five mutants.
fn mutations(killed: usize) -> String {
    let mutants = (0..5).map(|at| {
        let status = if at < killed { "Killed" } else { "Survived" };
        let location = json!({ "start": { "line": at + 1, "column": 1 } });
        json!({ "id": at.to_string(), "mutatorName": "Flip", "status": status, "location": location })
    });
    let file = json!({ "mutants": mutants.collect::<Vec<_>>() });
    json!({ "schemaVersion": "2", "files": { "a.js": file } }).to_string()
}

#[test]
fn weaker_tests_are_listed_by_label_and_shown_in_the_trend() {
    let project = Project::new().with(JUNIT, junit(&[("t", "")])).with(MUTATIONS, mutations(3));
    project.run("snapshot --label 1.0", 0);
    project.write(JUNIT, junit(&[("t", RETRIED)]));
    project.write(MUTATIONS, mutations(0));
    project.build(0);
    let weaker = ["2 weaker tests", "fell from 60% to 0%", "It has turned flaky"];
    assert_in_order(&project.text("report/changes.html"), &weaker);
    let trend = ["this build", "Flaky\">1<", "score\">0%<", "1.0", "Flaky\">0<", "score\">60%<"];
    let page = project.main("report/changes.html");
    assert_in_order(&page[page.find("numbers stack").unwrap()..], &trend);
    assert_eq!(page.matches("<td ").count(), page.matches(" data-heading=").count());

    project.run("snapshot --label 1.1", 0);
    assert_in_order(&project.run("diff 1.0 1.1", 0).out, &weaker);
    assert_in_order(&project.run("diff 1.0 book/report/report.json", 0).out, &weaker);
    assert_holds(&project.run("diff 1.1 1.0", 0).out, &["at the first try", "rose from 0% to 60%"]);
}

#[test]
fn a_label_is_found_wherever_its_file_is_and_a_wrong_one_lists_the_others() {
    let project = Project::ready().with("one/a folder", "");
    project.run("snapshot --label one", 0);
    project.run("snapshot --label Two/2", 0);
    project.write("data/history/moved.json", project.read("data/history/one.json"));
    project.remove("data/history/one.json");
    assert_holds(&project.run("diff one Two/2", 0).out, &["Nothing changed, from one to Two/2"]);
    assert_holds(&project.run("diff one three", 2).err, &["three", "`one`, `Two/2`"]);
    project.write("book.toml", "broken");
    project.run("diff data/history/moved.json data/history/moved.json", 0);
}

#[test]
fn a_snapshot_that_does_not_say_how_strong_its_tests_were_gives_no_change() {
    let project =
        Project::new().with(JUNIT, junit(&[("t", RETRIED)])).with(MUTATIONS, mutations(1));
    project.run("snapshot --label old", 0);
    let mut old: Value = serde_json::from_str(&project.read("data/history/old.json")).unwrap();
    old["subjects"][0].as_object_mut().unwrap().remove("mutations");
    let check = old["subjects"][0]["assertions"][0].as_object_mut().unwrap();
    check.retain(|key, _| key != "flaky" && key != "state");
    project.write("data/history/old.json", old.to_string());
    project.build(0);
    assert_in_order(
        &project.text("report/changes.html"),
        &["Nothing changed", "20%", "unknownunknown"],
    );
}

#[test]
fn each_check_is_listed_once_in_its_real_state_and_the_numbers_add_up() {
    let project =
        Project::new().with(JUNIT, junit(&[("gone", ""), ("breaks", ""), ("mends", FAILURE)]));
    project.run("snapshot --label old", 0);
    project.write(JUNIT, junit(&[("breaks", FAILURE), ("mends", RETRIED)]));
    project.write("data/s.json", sweep(AS_OF, &["s check-passed baseline=passed"]));
    project.build(0);
    let page = project.text("report/changes.html");
    assert_in_order(
        &page,
        &[
            "3 regressions and 1 other change",
            "Regressions",
            "Got worse 2",
            "It is new, and is blind",
            "Vanished or now skipped 1",
            "Other changes",
            "It failed before, and now passes. But it is flaky",
        ],
    );
    assert_eq!(page.split_once("Regressions").unwrap().1.matches("service/s · smoke").count(), 1);
    assert_lacks(&page, &["new, and passed", "It was passed"]);
}

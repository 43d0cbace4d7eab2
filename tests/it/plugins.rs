use serde_json::{Value, json};

use crate::project::*;

const MANIFEST: &str = r#"
[[service]]
id = "door"
image = "door"
digest = "sha256:1"

[[proof]]
id = "x"
title = "The door is locked"
why = "Tools walk."
request = { method = "GET", path = "/" }
expect = { status = 200, json = { locked = true } }
fixture = "new.json"
expected = [{ fixture = "new.json", verdict = "fails", constraint = "json", place = "locked", reason = "It ships unlocked." }]
"#;

fn verdict(project: &Project) -> String {
    let report = project.build(0);
    format!("{}: {}", report.check("plugin/p", "x", "outcome cause"), report.codes("block"))
}

fn changed(mut value: Value, pointer: &str, to: Value) -> Value {
    *value.pointer_mut(pointer).unwrap() = to;
    value
}

fn with_manifest() -> Project {
    Project::new()
        .with(REPORT, proofs(&[declared("x")]))
        .with("data/plugins/p/plugin.toml", MANIFEST)
}

#[test]
fn each_word_of_a_report_has_its_outcome_and_cause() {
    let failed = |detail: &str| changed(proof("x", "failed"), "/detail", detail.into());
    for (entry, wanted) in [
        (proof("x", "passed"), "passed null: "),
        (declared("x"), "failing-as-declared null: "),
        (proof("x", "fail"), "failed assertion: failed"),
        (
            failed("a is declared to fail on status, and fails on: b"),
            "failed undeclared-failure: failed",
        ),
        (
            failed(
                "a is declared to fail on status, and status holds there, so the declaration is stale",
            ),
            "failed stale-declaration: failed",
        ),
        (proof("x", "green"), "unproven null: unproven"),
        (json!({ "id": "x" }), "unproven null: unproven"),
    ] {
        assert_eq!(verdict(&Project::new().with(REPORT, proofs(&[entry]))), wanted);
    }
}

#[test]
fn a_declaration_that_is_not_whole_and_in_scope_excuses_nothing() {
    let blank = ["fixture", "constraint", "held", "reason"]
        .map(|key| changed(declared("x"), &format!("/declared/0/{key}"), " ".into()));
    let others = [
        ("/declared", json!([])),
        ("/kind", json!("probe")),
        ("/declared/0/constraint", json!("vibes")),
    ]
    .map(|(at, to)| changed(declared("x"), at, to));
    let live = proofs(&[declared("x")]).replace("recordings", "http://door.test");
    for report in blank.into_iter().chain(others).map(|entry| proofs(&[entry])).chain([live]) {
        assert_eq!(
            verdict(&Project::new().with(REPORT, &report)),
            "failed invalid-declaration: failed",
            "{report}"
        );
    }
    for (from, to) in [
        ("place = \"locked\"", "place = \"other\""),
        ("\"fails\"", "\"passes\""),
        ("json = { locked = true }", "exit = 0"),
    ] {
        let project =
            with_manifest().with("data/plugins/p/plugin.toml", MANIFEST.replace(from, to));
        assert_eq!(verdict(&project), "failed invalid-declaration: failed", "{to}");
    }
}

// Verifies: PB-R6
#[test]
fn a_declared_failure_is_shown_whole_and_never_as_a_pass() {
    let project = with_manifest();
    project.build(0);
    for page in ["report/plugins/p.html", "report/index.html"] {
        assert_holds(
            &project.text(page),
            &[
                "failing as declared",
                "Placelocked",
                "Expectedtrue",
                "Heldfalse",
                "new.json",
                "It ships unlocked.",
                "against recordings",
            ],
        );
        assert_lacks(&project.main(page), &["good"]);
    }
    assert_holds(
        &project.text("report/plugins/p.html"),
        &["The door is locked", "Tools walk.", "door@sha256:1", "not re-judged"],
    );
}

#[test]
fn recordings_catch_a_report_that_is_out_of_date() {
    let recording = json!({ "recorded_from": "door@sha256:1", "request": { "method": "GET", "path": "/" }, "response": { "status": 200, "json": { "locked": false } } });
    for (pointer, to, wanted) in [
        ("/response/status", json!(200), "failing-as-declared null: "),
        ("/response/status", json!(503), "failed undeclared-failure: failed report-mismatch"),
        ("/response/json/locked", json!(true), "failed stale-declaration: failed report-mismatch"),
        ("/recorded_from", json!("door@sha256:2"), "unproven null: report-mismatch unproven"),
        ("/request/path", json!("/other"), "unproven null: report-mismatch unproven"),
    ] {
        let project = with_manifest()
            .with("data/plugins/p/new.json", changed(recording.clone(), pointer, to).to_string());
        assert_eq!(verdict(&project), wanted, "{pointer}");
    }
    for (said, wanted) in [
        ("passed", "failing-as-declared null: report-mismatch"),
        ("failed", "failed assertion: failed report-mismatch"),
    ] {
        let project = with_manifest()
            .with("data/plugins/p/new.json", recording.to_string())
            .with(REPORT, proofs(&[proof("x", said)]));
        assert_eq!(verdict(&project), wanted);
    }
}

#[test]
fn what_the_manifest_makes_must_be_reported() {
    let project = with_manifest()
        .with(REPORT, proofs(&[changed(proof("x", "passed"), "/kind", "check".into())]));
    assert_eq!(verdict(&project), "unproven null: unproven");
    project.remove(REPORT);
    assert_eq!(project.blockers(), "missing-evidence no-evidence");
}

#[test]
fn the_claims_output_is_read_wrapped_or_bare() {
    let data = json!({ "against": "recordings", "installable": true, "proofs": [],
        "capabilities": [{ "name": "door.open", "probes": [{ "probe": "guarded", "verdict": { "outcome": "passed" } }] }],
        "checks": [{ "id": "x", "says": "It is shut", "verdict": { "outcome": "failed", "faults": ["ajar"] } }] });
    for file in [json!({ "kind": "plugin-claims", "data": data }), data] {
        let report = Project::new().with("data/plugins/p/claims.json", file.to_string()).build(0);
        assert_eq!(
            [
                report.check("plugin/p", "door.open/guarded", "outcome"),
                report.check("plugin/p", "x", "outcome")
            ],
            ["passed", "failed"]
        );
    }
}

#[test]
fn the_registry_names_checkouts_and_says_who_is_gated() {
    let project = Project::new()
        .configured("[proofbook]\ndata = ['data', '../plugin-*']")
        .with("data/plugins.toml", "[[plugin]]\nid = 'door'\nrepo = 'plugin-door'")
        .with("../plugin-door/proofs.json", proofs(&[proof("x", "passed")]))
        .with("../plugin-stray/proofs.json", proofs(&[proof("x", "failed")]));
    let gate = project.gate("");
    assert_eq!(
        (gate.codes("block"), &gate.finding("not-gated")["subject"]),
        (String::new(), &json!("plugin/plugin-stray"))
    );
    assert_holds(&plain(&gate.finding("not-gated")["message"]), &["1 finding would block"]);
    project.write("../plugin-stray/proofs.json", "{");
    assert_eq!(project.blockers(), "unreadable-evidence");
    project.remove("../plugin-door");
    project.remove("../plugin-stray");
    assert_eq!(project.blockers(), "missing-evidence no-evidence");
}

#[test]
fn evidence_text_stays_text() {
    let markup = "<img src=x onerror=y> {{ 1 + 1 }}";
    let project = Project::new().with(
        REPORT,
        proofs(&[changed(proof(&format!("../{markup}"), "failed"), "/detail", markup.into())]),
    );
    project.build(0);
    assert_holds(&project.text("report/plugins/p.html"), &[markup]);
    assert_lacks(&project.main("report/index.html"), &["<img"]);
}

#[test]
fn an_unknown_constraint_or_schema_blocks_and_the_rest_is_still_rejudged() {
    let misspelt = MANIFEST
        .replace("json = { locked = true }", "json = { locked = true }, json_has_key = ['a']");
    let project = with_manifest().with("data/plugins/p/plugin.toml", misspelt);
    assert_holds(
        &plain(&project.gate("").finding("unproven")["message"]),
        &["Did you mean `json_has_keys`?"],
    );
    let recording = json!({ "recorded_from": "door@sha256:1", "request": { "method": "GET", "path": "/" }, "response": { "status": 503 } });
    project.write("data/plugins/p/new.json", recording.to_string());
    assert_eq!(project.blockers(), "failed report-mismatch");
    project.write("data/plugins/p/plugin.toml", format!("schema_version = 2\n{MANIFEST}"));
    assert_eq!(project.blockers(), "unreadable-evidence");
}

#[test]
fn a_report_must_name_the_target_and_a_second_checkout_cannot_change_that() {
    let project = with_manifest().with("data/plugins/p/targets.toml", "lemonfiber = '1.1.0'");
    let report = project.gate("");
    assert_holds(
        &plain(&report.finding("other-version")["message"]),
        &["with 1.0.0, not with 1.1.0"],
    );
    assert_eq!(
        (report.codes("block"), &report.0["release"]["forecast"]),
        ("".into(), &json!(false))
    );
    project.write("data/plugins.toml", "[[plugin]]\nid = 'p'\nrepo = 'z-p'");
    project.write("data/z-p/targets.toml", "lemonfiber = '2.0.0'");
    assert_eq!(project.blockers(), "unreadable-evidence");
}

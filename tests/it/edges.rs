//! Rules that no other test would miss if they were broken, as mutation testing shows.

use serde_json::{Value, json};

use crate::fleet::*;
use crate::project::*;
use crate::recorder::*;

/// Whether a command that writes `report` and exits with 1 counts as having finished.
fn explains_its_exit(subject: &str, report: &str) -> bool {
    let project = Project::repository().with("data/links.toml", "");
    let flags = format!("{subject} --report out.json");
    let script = r#"printf %s "$REPORT" > out.json; exit 1"#;
    let exit = project.recording(&flags, script, report).output().unwrap().status.code();
    let blockers = project.blockers_today();
    let is_explained = !blockers.contains("incomplete-run");
    // A run that finished may still have failed, and one that did not always has.
    assert!(exit == Some(1) || exit == Some(0) && is_explained, "{exit:?} {blockers}");
    is_explained
}

fn grades(cells: Value) -> String {
    let library = json!({ "name": "lib", "version": "1" });
    json!({ "format": "wiretruth.results/v1", "library": library, "cells": cells }).to_string()
}

#[test]
fn only_a_bad_result_explains_a_failed_exit_whatever_the_kind_of_report() {
    let graded = |grade| {
        grades(
            json!([{ "scenario": "a", "provider": "p", "grade": grade, "requirements": [], "request_count": 1 }]),
        )
    };
    let tried = |row| sweep(AS_OF, &[row]);
    let mutated = |status| {
        let mutant =
            json!({ "mutatorName": "M", "status": status, "location": { "start": { "line": 1 } } });
        let files = json!({ "a.js": { "source": "a", "mutants": [mutant] } });
        json!({ "schemaVersion": "2", "files": files }).to_string()
    };
    for (subject, report, explains) in [
        ("plugin/p", proofs(&[proof("x", "failed")]), true),
        ("plugin/p", proofs(&[proof("x", "passed")]), false),
        ("service/s", tried("s check-passed baseline=passed"), true),
        ("service/s", tried("s check-failed baseline=failed"), true),
        ("service/s", tried("s check-failed baseline=passed"), false),
        ("unit", graded("CRASH"), true),
        ("unit", graded("PASS"), false),
        ("unit", mutated("Timeout"), true),
        ("unit", mutated("Killed"), false),
    ] {
        assert_eq!(explains_its_exit(subject, &report), explains, "{report}");
    }
}

#[test]
fn run_fails_for_what_its_own_reports_block_and_for_nothing_else() {
    let project = Project::repository();
    let two = r#"printf %s "$REPORT" > junit.xml; echo '<testsuite' > cut.xml"#;
    let err = project.script("unit --report junit.xml --report cut.xml", two, &junit(&[PASS]), 1);
    assert_holds(&err, &["cut.xml", "cannot be read"]);

    let blind = sweep(&in_days(0)["--as-of ".len()..], &["s check-passed"]);
    let (flags, script) = ("service/s --report s.json", r#"printf %s "$REPORT" > s.json"#);
    Project::repository().script(flags, script, &blind, 1);
    let lowered = Project::repository().configured("[proofbook.gate]\nblind = 'notice'");
    lowered.script(flags, script, &blind, 0);
}

#[test]
fn an_empty_report_blocks_beside_a_good_one() {
    let project = Project::reporting("junit.xml", junit(&[PASS]));
    assert_eq!(project.blockers(), "");
    assert_eq!(project.with("data/suites/unit/b.xml", junit(&[])).blockers(), "missing-evidence");
    let project = Project::ready().with("data/results/lib/1.json", grades(json!([])));
    assert_holds(&plain(&project.gate("").finding("missing-evidence")["file"]), &["1.json"]);
}

/// A-R1 is cited in `path`. The report has these cases, and `outside` beside them.
fn cited(path: &str, code: &str, cases: &[(&str, &str, &str)], outside: &str) -> String {
    let report = junit_of_classes(cases).replace("</testsuite>", &format!("{outside}</testsuite>"));
    let project = (Project::new().configured("[proofbook]\nsources = ['.']"))
        .with("content/rules.md", rules(&["It MUST hold."]));
    project.with(path, code).with(JUNIT, report).build(0).standings()
}

#[test]
fn a_failure_outside_any_test_casts_doubt_on_a_cited_group_only() {
    let cases = [("test_a.TestA", "test_one", "")];
    let group = "# Verifies: A-R1\nclass TestA:\n    def test_one(self): ...\n";
    let test = "class TestA:\n    # Verifies: A-R1\n    def test_one(self): ...\n";
    let hook = "<error message='a hook failed'/>";
    assert_eq!(cited("test_a.py", group, &cases, ""), "passing");
    assert_eq!(cited("test_a.py", group, &cases, hook), "unproven");
    assert_eq!(cited("test_a.py", test, &cases, hook), "passing");
}

#[test]
fn a_failure_that_may_be_a_cited_tests_keeps_it_from_passing_and_no_other_does() {
    let in_class = "class TestA:\n    # Verifies: A-R1\n    def test_one(self): ...\n";
    let alone = "# Verifies: A-R1\ndef test_one(): ...\n";
    let (own, heir) = (("test_a.TestA", "test_one", ""), ("test_b.TestB", "test_one", FAILURE));
    for (code, cases, standing) in [
        (in_class, [own, heir], "unproven"),
        (in_class, [own, ("test_b.TestB", "test_two", FAILURE)], "passing"),
        (in_class, [own, ("test_b.TestB", "test_one", "<skipped/>")], "passing"),
        (alone, [("test_a", "test_one", ""), heir], "passing"),
    ] {
        assert_eq!(cited("test_a.py", code, &cases, ""), standing, "{cases:?}");
    }

    let group = "// Verifies: A-R1\ndescribe('fares', () => { test('caps', () => {}); more(); });\n\
                 describe('locks', () => { test('shut', () => {}); });\n";
    for (name, inner, standing) in [
        ("fares > made by a helper", FAILURE, "unproven"),
        ("fares > made by a helper", "<skipped/>", "unproven"),
        ("locks > made by a helper", FAILURE, "passing"),
        ("locks > shut", FAILURE, "passing"),
    ] {
        let cases = [("a.test.js", "fares > caps", ""), ("a.test.js", name, inner)];
        assert_eq!(cited("a.test.js", group, &cases, ""), standing, "{name} {inner}");
    }
}

#[test]
fn a_test_is_not_passed_by_one_whose_name_only_starts_or_looks_alike() {
    let fixed = "// Verifies: A-R1\ntest('caps', () => {});\n";
    let computed = "// Verifies: A-R1\ntest(`caps ${taps} taps`, () => {});\n";
    for (code, name, standing) in [
        (fixed, "caps", "passing"),
        (fixed, "caps at night", "unproven"),
        (computed, "caps 9 taps", "passing"),
        (computed, "caps 9 refunds", "unproven"),
    ] {
        assert_eq!(cited("a.test.js", code, &[("a.test.js", name, "")], ""), standing, "{name}");
    }
}

#[test]
fn a_decision_needs_nothing_of_what_is_withdrawn_and_gains_nothing_from_a_circle() {
    let deciding = |texts: &[&str]| {
        let project = Project::reporting("junit.xml", junit(&[PASS]))
            .with("content/rules.md", rules(texts))
            .with(
                "content/adr/0001-a.md",
                "# A\n\nStatus: Accepted\n\n## Decision\n\nA-R1, A-R2.\n",
            )
            .with("data/links.toml", link(UNIT, "c::a", "A-R1"));
        plain(&project.build(0).entry("decisions", "ADR-0001")["standing"])
    };
    assert_eq!(deciding(&["It MUST.", "*Withdrawn.*"]), "passing");
    assert_eq!(deciding(&["It MUST.", "It MUST too."]), "no-evidence");
    assert_eq!(deciding(&["*Superseded by A-R2.*", "*Superseded by A-R1.*"]), "no-evidence");
}

#[test]
fn the_worse_of_two_baselines_of_one_day_decides_for_a_trial_that_has_none() {
    let project = Project::new()
        .with("data/a.json", sweep(AS_OF, &["s not-tried baseline=passed"]))
        .with("data/b.json", sweep(AS_OF, &["s not-tried baseline=failed"]))
        .with("data/c.json", sweep(AS_OF, &["s check-failed"]));
    assert_eq!(project.build(0).check("service/s", "smoke", "red_proof"), "inconclusive");
}

#[test]
fn an_old_baseline_blocks_beside_a_new_trial() {
    let project = Project::new()
        .with("data/a.json", sweep("2026-01-01", &["s not-tried baseline=passed"]))
        .with("data/b.json", sweep(AS_OF, &["s check-failed"]));
    assert_eq!(project.blockers(), "stale-evidence");
}

#[test]
fn a_swept_plan_is_not_untried_and_the_lifecycle_file_cannot_drop_its_trials() {
    let project = fleet(&[START, DB], &[("a", SOUND)]);
    project.sweep(0);
    assert_lacks(&project.gate_today().codes("notice"), &["untried-red-proof"]);

    let project = fleet(&[START, DB], &[("a", CACHED)]);
    project.sweep(1);
    project
        .write("data/lifecycle.yaml", "services:\n  s:\n    stage: accepted\n    dropped: [a]\n");
    assert_holds(&project.blockers_today(), &["blind"]);
    assert_eq!(project.build_today().check("service/s", "a", "red_proof"), "blind");
}

#[test]
fn two_findings_of_one_kind_keep_their_own_keys_when_the_first_is_mended() {
    let keys = |project: &Project| -> Vec<String> {
        project.gate("").findings().iter().map(|it| plain(&it["key"])).collect()
    };
    for (name, first, second) in [
        ("links.toml", link(UNIT, "c::x", "A-R1"), link(UNIT, "c::y", "A-R2")),
        ("report.json", "{".into(), "{".into()),
    ] {
        let project = Project::ready()
            .with(&format!("data/a/{name}"), first)
            .with(&format!("data/b/{name}"), second);
        let before = keys(&project);
        project.remove("data/a");
        let after = keys(&project);
        assert!(after.iter().all(|key| before.contains(key) && !key.contains('-')), "{name}");
        assert!(before.iter().all(|key| !key.contains('-')), "{name}: {before:?}");
    }
}

#[test]
fn a_claim_or_a_tests_name_counts_only_for_the_revision_that_it_names() {
    let settings = "[proofbook]\nlink-by-name = true\n[[proofbook.spec]]\npath = 'doc'\nsyntax = 'openfasttrace'\n";
    let with_claims = format!("{settings}[proofbook.claims]\ncheckouts = ['.']");
    let project = || {
        Project::new().configured(settings).with("doc/a.md", "## Cap\n`req~cap~2`\n\nIt MUST.\n")
    };
    for (id, standing) in [("req~cap~2", "claimed"), ("req~cap~1", "no-evidence")] {
        let tracker = format!("[[requirement]]\nid = '{id}'\nstate = 'done'\n");
        assert_eq!(
            project().configured(&with_claims).with("status.toml", tracker).build(0).standings(),
            standing,
            "{id}"
        );
    }
    for (name, standing) in
        [("holds req~cap~2", "passing"), ("holds req~cap~1", "suspect"), ("req cap", "no-evidence")]
    {
        assert_eq!(
            project().with(JUNIT, junit(&[(name, "")])).build(0).standings(),
            standing,
            "{name}"
        );
    }
}

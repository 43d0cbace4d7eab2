//! Whether a requirement's tests can fail, by the mutants in its own code.

use serde_json::{Value, json};

use crate::project::*;

const CODE: &str = "// Implements: A-R1\nexport function cap(fare) {\n  return Math.min(fare, 5);\n}\n\nexport function other() {\n  return 1;\n}\n";
const TESTS: &str = "// Verifies: A-R1\ntest('caps', () => {});\ntest('another', () => {});\n";
const IN_CAP: u32 = 3;
const IN_OTHER: u32 = 7;

fn mutant(line: u32, status: &str, killers: &[&str]) -> Value {
    json!({ "mutatorName": format!("Was{status}"), "status": status, "killedBy": killers, "location": { "start": { "line": line } } })
}

/// Both tests pass. Stryker calls the cited one `own`.
fn mutated(mutants: &[Value]) -> Project {
    let tests = json!([{ "id": "own", "name": "caps" }, { "id": "other", "name": "another" }]);
    let stryker = json!({
        "schemaVersion": "2",
        "files": { "src/fares.js": { "source": CODE, "mutants": mutants } },
        "testFiles": { "src/fares.test.js": { "source": TESTS, "tests": tests } },
    });
    let cases = ["caps", "another"].map(|name| ("src/fares.test.js", name, ""));
    Project::new()
        .configured("[proofbook]\nsources = ['src']")
        .with("content/rules.md", rules(&["Fares MUST be capped."]))
        .with("src/fares.js", CODE)
        .with("src/fares.test.js", TESTS)
        .with(JUNIT, junit_of_classes(&cases))
        .with("data/suites/unit/mutation.json", stryker.to_string())
}

// Verifies: PB-R39
#[test]
fn the_standing_follows_the_mutants_in_its_own_code() {
    let (own, survived) =
        (mutant(IN_CAP, "Killed", &["other", "own"]), mutant(IN_CAP, "Survived", &[]));
    for (mutants, expected) in [
        (vec![own.clone(), mutant(IN_OTHER, "Survived", &[])], "red-proved"),
        (vec![own.clone(), survived.clone()], "passing"),
        (vec![own.clone(), mutant(IN_CAP, "Killed", &["other"])], "passing"),
        (vec![own, mutant(IN_CAP, "Timeout", &[])], "passing"),
        (vec![mutant(IN_CAP, "Killed", &[])], "passing"),
        (vec![mutant(IN_OTHER, "Killed", &["own"])], "passing"),
        (
            vec![survived, mutant(IN_CAP, "NoCoverage", &[]), mutant(IN_OTHER, "Killed", &["own"])],
            "unproven",
        ),
    ] {
        let report = mutated(&mutants).build(0);
        assert_eq!(report.standings(), expected, "{mutants:?}");
        assert_eq!(report.codes("notice").contains("blind-requirement"), expected == "unproven");
    }
}

#[test]
fn code_that_is_not_parsed_leaves_the_proof_partial() {
    let project = mutated(&[mutant(IN_CAP, "Killed", &["own"])]);
    project.write("src/fares.c", "// Implements: A-R1\nint cap(int fare);\n");
    assert_eq!(project.build(0).standings(), "passing");
    assert_holds(&project.text("report/requirements/A-R1.html"), &["no mutant in src/fares.c"]);
}

#[test]
fn its_page_shows_survivors_first_and_no_mutant_of_other_code() {
    let project = mutated(&[
        mutant(2, "Killed", &[]),
        mutant(IN_CAP, "Survived", &[]),
        mutant(IN_OTHER, "NoCoverage", &[]),
    ]);
    project.build(0);
    let page = project.text("report/requirements/A-R1.html");
    assert!(page.find("WasSurvived").unwrap() < page.find("WasKilled").unwrap(), "{page}");
    assert_holds(&page, &["suite"]);
    assert_lacks(&page, &["WasNoCoverage"]);
}

#[test]
fn mutants_of_an_earlier_text_prove_nothing() {
    let killed = || mutated(&[mutant(IN_CAP, "Killed", &["own"])]);
    let project = killed().with("src/fares.js", CODE.replace('5', "6"));
    assert_eq!(project.build(0).standings(), "passing");
    assert_holds(&project.text("report/requirements/A-R1.html"), &["the file has changed since"]);
    let weakened = killed().with("src/fares.test.js", TESTS.replace("{}", "{ }"));
    assert_eq!(weakened.build(0).standings(), "passing");
    let failing = killed().with(JUNIT, junit_of_classes(&[("src/fares.test.js", "caps", FAILURE)]));
    assert_eq!(failing.build(0).standings(), "failing");
}

#[cfg(unix)]
#[test]
fn a_report_that_embeds_no_source_counts_only_by_its_record() {
    let pit = "<mutations><mutation detected='true' status='KILLED'><sourceFile>Fares.java</sourceFile><mutatedClass>gate.Fares</mutatedClass><lineNumber>5</lineNumber><killingTest>gate.FaresTest.[engine:junit-jupiter]/[class:gate.FaresTest]/[method:caps()]</killingTest></mutation></mutations>";
    let code = "package gate;\nclass Fares {\n  // Implements: A-R1\n  int cap(int fare) {\n    return Math.min(fare, 5);\n  }\n}\n";
    let project = Project::new()
        .configured("[proofbook]\nsources = ['src']\nany-commit = ['suite/unit']")
        .with("content/rules.md", rules(&["Fares MUST be capped."]))
        .with("src/main/gate/Fares.java", code)
        .with(
            "src/test/gate/FaresTest.java",
            "package gate;\nclass FaresTest {\n  // Verifies: A-R1\n  @Test void caps() {}\n}\n",
        )
        .with(JUNIT, junit_of_classes(&[("gate.FaresTest", "caps", "")]))
        .with("data/suites/pit/by-hand.xml", pit);
    assert_eq!(project.build(0).standings(), "passing");
    project.remove("data/suites/pit");
    project.remove("book");
    project.git("init -q");
    project.commit();
    project.script("pit --report pit.xml", r#"printf %s "$REPORT" > pit.xml"#, pit, 0);
    assert_eq!(project.build(0).standings(), "red-proved");
    project.write("src/main/gate/Fares.java", code.replace('5', "6"));
    assert_eq!(project.build(0).standings(), "passing");
}

#[test]
fn code_that_was_never_mutated_keeps_it_from_being_proved() {
    let project = mutated(&[mutant(IN_CAP, "Killed", &["own"])])
        .with("src/night.js", "// Implements: A-R1\nfunction capAtNight() {}\n");
    assert_eq!(project.build(0).standings(), "passing");
    assert_holds(&project.text("report/requirements/A-R1.html"), &["no mutant in capAtNight"]);
}

#[test]
fn a_test_that_was_mended_since_is_no_longer_called_blind() {
    let project = mutated(&[mutant(IN_CAP, "Survived", &[])])
        .with("src/fares.test.js", TESTS.replace("{}", "{ check(); }"));
    assert_eq!(project.build(0).standings(), "passing");
    assert_holds(&project.text("report/requirements/A-R1.html"), &["the tests have changed since"]);
}

#[test]
fn a_report_that_is_old_or_unfinished_proves_nothing() {
    let killed = mutant(IN_CAP, "Killed", &["own"]);
    let unfinished = mutated(&[killed.clone(), mutant(IN_OTHER, "Pending", &[])]);
    assert_eq!(unfinished.build(0).standings(), "passing");

    let project = mutated(&[killed]);
    assert_lacks(&project.build(0).codes("notice"), &["surviving-mutant"]);
    let report = project.read("data/suites/unit/mutation.json");
    project.remove("data/suites/unit/mutation.json");
    project.write("data/suites/stryker/old/mutation.json", report);
    let record = "format = 'proofbook.run/v1'\nran_at = 2020-01-01T00:00:00Z\nexit = 0\n";
    project.write("data/suites/stryker/old/run.toml", record);
    assert_eq!(project.build(0).standings(), "passing");
    assert_holds(&project.text("report/requirements/A-R1.html"), &["it is too old"]);

    let killed_today = record.replace("2020-01-01", AS_OF).replace("exit = 0", "exit = 137");
    project.write("data/suites/stryker/old/run.toml", killed_today);
    assert_eq!(project.build(0).standings(), "passing");
}

#[test]
fn a_second_function_in_the_file_needs_mutants_too_and_a_constant_does_not() {
    for (more, standing) in [("function night() {}", "passing"), ("const CAP = 5;", "red-proved")] {
        let project = mutated(&[mutant(IN_CAP, "Killed", &["own"])]);
        let code = format!("{CODE}\n// Implements: A-R1\n{more}\n");
        let mut report: Value =
            serde_json::from_str(&project.read("data/suites/unit/mutation.json")).unwrap();
        report["files"]["src/fares.js"]["source"] = code.as_str().into();
        project.write("data/suites/unit/mutation.json", report.to_string());
        assert_eq!(project.with("src/fares.js", code).build(0).standings(), standing, "{more}");
    }
}
